"""Write a study's model to a folder."""

from pathlib import Path

from pcos_automl.errors import OptionError
from pcos_automl.model.export import require_free, save_model
from pcos_automl.model.fitted import Model
from pcos_automl.search.choice import RULES
from pcos_automl.search.settings import check_choice
from pcos_automl.study.export import fit_trial
from pcos_automl.study.study import Study


def export_model(
    study: Study,
    folder: str | Path,
    *,
    choose: str | None = None,
    trial: int | None = None,
    force: bool = False,
) -> Model:
    """Refit one of a study's pipelines on all of its rows, and write it to `folder`.

    Parameters
    ----------
    choose, trial
        The rule that picks the pipeline, or its trial's number. By default, the study's own rule.
    force
        Replace another model that the folder holds. A file of the user's is never replaced.
    """
    if choose is not None:
        check_choice("choose", choose, RULES)
        if trial is not None:
            raise OptionError("Give --trial or --choose, not both.")
    require_free(Path(folder), force=force)
    model = fit_trial(study, study.chosen(choose) if trial is None else study.trial(trial), choose)
    save_model(model, study.dataset, folder, force=force)
    return model
