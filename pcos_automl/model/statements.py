"""What the card, the page and the workbook all say of a model."""

import re

from pcos_automl.data.criteria import criteria_note
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.infer.labels import NO, YES, answer
from pcos_automl.data.infer.parsing import value_key
from pcos_automl.data.wording import counted
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model.manifest import Manifest

RESEARCH_ONLY = "A research model, not a medical device."
INTERVAL_MEANING = (
    "The 95% interval is the range in which the risk would fall had another cohort of this size "
    "been used. It does not allow for another population, for values that were not measured, or "
    "for the uncertainty of a recalibration."
)
_HEADLINE_METRICS = ("roc_auc", "sensitivity", "specificity")
_YES_NO = re.compile(r"\s*[(\[]\s*y(es)?\s*/\s*no?\s*[)\]]$", re.IGNORECASE)


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def title(manifest: Manifest) -> str:
    """Such as "Risk of PCOS", or "Risk that Diagnosis is malignant"."""
    target = manifest.schema.target
    answers = [
        {answer(value_key(own)) for own in side} for side in (target.negative, target.positive)
    ]
    if answers == [{NO}, {YES}]:
        return f"Risk of {_YES_NO.sub('', target.name)}"
    return f"Risk that {target.name} is {' or '.join(target.positive)}"


def population(dataset: Dataset) -> str:
    """The cohort in words, which name no column and no site."""
    positives, rows = int(dataset.labels.sum()), len(dataset.labels)
    sites = "" if dataset.sites is None else f" from {counted(len(set(dataset.sites)), 'site')}"
    each_once = len(set(dataset.groups)) == rows
    size = counted(rows, dataset.unit) if each_once else dataset.size
    return f"{size}{sites}, with the outcome in {positives:,} ({positives / rows:.0%})"


def criteria(manifest: Manifest) -> list[str]:
    """Which of the columns are diagnostic criteria, if any are."""
    note = criteria_note(manifest.schema, (column.name for column in manifest.schema.columns))
    return [note] if note else []


def fitted_on(manifest: Manifest) -> str:
    cohort = (
        manifest.population or f"{manifest.rows:,} rows, {manifest.positives:,} of them positive"
    )
    return (
        f"The model was fitted on {cohort}. Its risks are meant for similar patients, of whom "
        f"{100 * manifest.prevalence:.2g}% have the outcome."
    )


def decision(manifest: Manifest) -> str:
    """The threshold, and where it comes from unless a recalibration says so."""
    said = f"A risk of {percent(manifest.threshold)} or more counts as positive."
    rule = manifest.recipe.threshold
    if any(change.rule != "kept" for change in manifest.recalibrations):
        return said
    if rule.name == "fixed":
        origin = "set by the user"
    elif rule.name == "sensitivity":
        origin = f"chosen on training folds for a sensitivity of {rule.params['at_least']:g}"
    else:
        origin = "chosen on training folds by Youden's index"
    which = "The original" if manifest.recalibrations else "That"
    return f"{said} {which} threshold was {origin}."


def recalibrations(manifest: Manifest) -> list[str]:
    return [" ".join(change.describe()) for change in manifest.recalibrations]


def source_of_figures(manifest: Manifest) -> str:
    """Which rows the figures of `Manifest.expected` come from."""
    measured = [change for change in manifest.recalibrations if change.performance]
    if measured:
        return (
            f"the {measured[-1].rows:,} new rows, each scored by a recalibration that was fitted "
            "without it"
        )
    return "nested cross-validation of the search, on rows that it never saw"


def study_verdicts(manifest: Manifest) -> list[str]:
    """What the study says beside its figures, unless new rows have taken their place."""
    verdicts, changes = list(manifest.origin.verdicts), manifest.recalibrations
    if not verdicts or any(change.performance for change in changes):
        return []
    return ["Of the study, before the recalibration:", *verdicts] if changes else verdicts


def about(manifest: Manifest, *, has_interval: bool) -> list[str]:
    """A calculator's short form of the card."""
    target, expected = manifest.schema.target, manifest.expected
    said = [
        f"It gives the risk that {target.name} is {' or '.join(target.positive)}. "
        + decision(manifest),
        fitted_on(manifest),
        *(f"Recalibrated. {change}" for change in recalibrations(manifest)),
    ]
    figures = [f"{METRICS[n].title} {expected[n]}" for n in _HEADLINE_METRICS if n in expected]
    if figures:
        said.append(
            f"{'; '.join(figures)}. These figures, with 95% intervals, come from "
            f"{source_of_figures(manifest)}."
        )
    else:
        said.append("No cross-validated estimate of its performance applies.")
    if verdicts := study_verdicts(manifest):
        said.append(" ".join(verdicts))
    said += criteria(manifest)
    return [*said, INTERVAL_MEANING] if has_interval else said
