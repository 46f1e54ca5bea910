"""From a study's trial to a fitted model, with what the study knows of it."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcos_automl.data.wording import counted, listed, quoted
from pcos_automl.model.calculator.refits import MOST_RIVALS
from pcos_automl.model.fitted import Model, fit_model
from pcos_automl.model.manifest import Origin
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.search.choice import RULES, choose, eligible
from pcos_automl.search.estimate import Estimate
from pcos_automl.search.trial import Trial, loss_of
from pcos_automl.study.study import Study

_READABLE = "readable"
_MOST_NAMED = 30


def fit_trial(study: Study, trial: Trial, rule: str | None = None) -> Model:
    """Refit a trial's recipe on all rows. It carries the estimate of the `rule` that chose it.

    By default that is the study's own rule, or else the first that chooses this trial.
    """
    rule = rule or _rule_choosing(study, trial)
    estimate = _estimate(study, rule)
    origin = Origin(
        study.name,
        trial.number,
        study.settings.seed,
        study.header.data_options,
        stability=trial.stability.corrected if trial.stability else None,
        estimate=estimate.metrics if estimate else None,
        verdicts=tuple(_verdicts(study, trial, estimate)),
        selection=tuple(_selection(trial, estimate)),
        readable="" if trial.recipe.additive else _readable(study, estimate),
        rivals=tuple(_rivals(study, trial, rule)) if rule and trial.recipe.additive else (),
    )
    return fit_model(trial.recipe, study.dataset, origin)


def _rule_choosing(study: Study, trial: Trial) -> str | None:
    for rule in (study.header.goal.choose, *RULES):
        if eligible(study.trials, rule) and study.chosen(rule).number == trial.number:
            return rule
    return None


def _estimate(study: Study, rule: str | None) -> Estimate | None:
    return study.estimate.for_rule(rule) if study.estimate and rule else None


def _verdicts(study: Study, trial: Trial, estimate: Estimate | None) -> list[str]:
    """What goes beside the figures. A drift is the cohort's, and the hold-out is one model's."""
    said = []
    if estimate:
        said += [
            f'The estimate is of the rule "{estimate.choose}", from {estimate.design()}.',
            *estimate.caveats(),
            estimate.verdict(study.settings.metric),
            estimate.sample_verdict(),
        ]
    if trial.number == study.chosen().number:
        said += [study.hold_out.describe()] if study.hold_out else []
        said += study.validation_caveats
    elif study.drift and study.drift.found:
        said.append(f"Of the study's own choice of model: {study.drift.describe()}")
    return said


def _selection(trial: Trial, estimate: Estimate | None) -> list[str]:
    if estimate is None:
        return []
    said = [estimate.agreement_verdict()]
    if estimate.agreement is not None and trial.recipe.backbone is None:
        counts = (f"{quoted(name)} {estimate.times_chosen(name)}" for name in trial.features)
        shown = listed(counts, len(trial.features), _MOST_NAMED)
        said.append(f"How many of them chose each of this model's columns: {shown}.")
    return said


def _rivals(study: Study, trial: Trial, rule: str) -> Iterator[Recipe]:
    """The other additive recipes that the rule takes when the scores get a new cohort's noise.

    The trials' jackknife values give that noise, and how it is shared between them.
    """
    trials = eligible(study.trials, rule)
    losses, blocks = np.array([loss_of(t) for t in trials]), np.array([t.jackknife for t in trials])
    count = blocks.shape[1]
    noise = (blocks - blocks.mean(axis=1, keepdims=True)) * np.sqrt((count - 1) / count)
    rng = np.random.default_rng(study.settings.seed)
    for _ in range(MOST_RIVALS):
        drawn = losses + np.nan_to_num(noise) @ rng.standard_normal(count)
        taken = choose([replace(t, loss=loss) for t, loss in zip(trials, drawn, strict=True)], rule)
        if taken.number != trial.number and taken.recipe.additive:
            yield taken.recipe


def _readable(study: Study, estimate: Estimate | None) -> str:
    """How to get a model that has a calculator, and what that would cost."""
    lacks = "This model is not additive, so it has no calculator."
    if not eligible(study.trials, _READABLE):
        return (
            f"{lacks} The study completed no additive model, so the cost of one is not known. "
            "Search again with --choose readable, in the default space or with --space logistic."
        )
    command = f"pcos-automl export {shlex.quote(study.name)} --choose {_READABLE} -o NEW_FOLDER"
    columns = counted(len(study.chosen(_READABLE).features), "column")
    cost = _cost(study, estimate)
    return f"{lacks} The study's additive one needs {columns}. {cost} To export it: `{command}`"


def _cost(study: Study, estimate: Estimate | None) -> str:
    readable = _estimate(study, _READABLE)
    if readable is None:
        return "The study has no estimate for it, so its cost in performance is not known."
    said = []
    for name, title in (("roc_auc", "AUC"), ("log_loss", "log loss")):
        against = f" against this model's {estimate.metrics[name].value:.3f}" if estimate else ""
        said.append(f"{title} {readable.metrics[name].value:.3f}{against}")
    shorter = ", by searches shorter than the study" if readable.shorter else ""
    return f"Its estimate on held-out rows{shorter}: {'; '.join(said)}."
