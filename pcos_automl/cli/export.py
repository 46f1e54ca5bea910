"""`pcos-automl export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.errors import OptionError

if TYPE_CHECKING:
    from pcos_automl.model.fitted import Model


def export(
    study: options.StudyName = None,
    output: options.NewFolder = Path("model"),
    trial: Annotated[
        int | None, typer.Option(metavar="N", help="Export this trial, not the chosen one.")
    ] = None,
    choose: options.Choose = None,
    force: options.Force = False,
    storage: options.Storage = None,
    as_json: options.AsJson = False,
) -> None:
    """Refit the chosen pipeline on all rows, and write it to a folder."""
    from pcos_automl.model.export import require_free, save_model
    from pcos_automl.search.settings import RULES, check_choice
    from pcos_automl.study.export import fit_trial
    from pcos_automl.study.study import open_study

    if choose is not None:
        check_choice("choose", choose, RULES)
        if trial is not None:
            raise OptionError("Give --trial or --choose, not both.")
    stored = open_study(study, storage)
    require_free(output, force=force)
    model = fit_trial(stored, stored.chosen(choose) if trial is None else stored.trial(trial))
    save_model(model, stored.dataset, output, force=force)
    announce(model, output, as_json=as_json)


def announce(model: "Model", folder: Path, *, as_json: bool) -> None:
    """Say what was written."""
    from pcos_automl.cli.output import out, print_json

    manifest, features = model.manifest, model.features
    if as_json:
        facts = {
            "trial": manifest.origin.trial,
            "features": features,
            "threshold": manifest.threshold,
        }
        print_json({"model": str(folder), **facts, "caveats": manifest.caveats})
        return
    out.print(f"Wrote {folder}: {manifest.recipe.describe()}")
    out.print(f"It needs: {manifest.recipe.list_features(features)}")
    if not manifest.origin.estimate:
        out.print("No estimate of performance applies to this model.")
    for caveat in manifest.caveats:
        out.print(caveat)
