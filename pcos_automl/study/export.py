"""From a study's trial to a fitted model."""

from pcos_automl.model.fitted import Model, fit_model
from pcos_automl.model.manifest import Origin
from pcos_automl.search.estimate import Estimate
from pcos_automl.search.trial import Trial
from pcos_automl.study.study import Study


def fit_trial(study: Study, trial: Trial) -> Model:
    """Refit a trial's recipe on all rows. The study's estimate goes only with its own choice."""
    estimate = study.estimate if trial.number == study.chosen().number else None
    origin = Origin(
        study.name,
        trial.number,
        study.settings.seed,
        study.header.data_options,
        stability=trial.stability.corrected if trial.stability else None,
        estimate=estimate.metrics if estimate else None,
        verdicts=_verdicts(estimate, study.settings.metric) if estimate else (),
    )
    return fit_model(trial.recipe, study.dataset, origin)


def _verdicts(estimate: Estimate, metric: str) -> tuple[str, ...]:
    design = f"The estimate comes from {estimate.design()}."
    return design, *estimate.caveats(), estimate.verdict(metric), estimate.sample_verdict()
