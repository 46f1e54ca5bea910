"""The notes that a study shows in optuna-dashboard. What a user adds to them is kept.

The dashboard is imported late, because it loads scikit-learn, which a search's own process does
not otherwise need.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import optuna
from optuna.storages import BaseStorage

from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model.markdown import markdown_table, markdown_text
from pcos_automl.search.choice import RULES
from pcos_automl.study.dashboard.storage import SEARCHING, SELECTED, STATUS
from pcos_automl.study.scores import NOT_PERFORMANCE
from pcos_automl.study.study import Study

_OWN_TEXT = "*pcos-automl rewrites all above this line. What you write below it is kept.*"
# The dashboard refuses to save a note that has changed meanwhile, so this names no figure.
_SEARCHING = (
    "A search is running, or was interrupted, so there is no estimate of performance to show. "
    "The History page shows the trial that would be selected now."
)
_MARK = "**This trial is the selected model.** The study's note gives its expected performance."


def publish(study: Study, storage: BaseStorage) -> None:
    """Bring the notes, the mark on the selected trial and the figures up to date."""
    from pcos_automl.study.dashboard.figures import save_figures

    view = optuna.Study(study.name, storage)
    searching = view.user_attrs.get(STATUS) == SEARCHING
    if searching or not study.counts()["complete"]:
        withdraw(study, storage)
    else:
        _rewrite(view, [*_opening(study), *_result(study)])
        _mark(view, storage, study.chosen().number)
    if study.counts()["complete"]:
        save_figures(study, view)


def withdraw(study: Study, storage: BaseStorage) -> None:
    """Take back what further trials make untrue."""
    view = optuna.Study(study.name, storage)
    _rewrite(view, [*_opening(study), _SEARCHING])
    _mark(view, storage, None)


@dataclass(frozen=True)
class Notes:
    """A view's note, its attributes and its trials' notes, held while it is rebuilt."""

    study: str
    attributes: dict[str, Any]
    trials: Sequence[str]

    @classmethod
    def read(cls, view: optuna.Study, storage: BaseStorage, numbers: Sequence[int]) -> Self:
        from optuna_dashboard import get_note

        trials = [get_note(_trial(view, storage, number)) for number in numbers]
        return cls(get_note(view), view.user_attrs, trials)

    def save(self, view: optuna.Study, storage: BaseStorage) -> None:
        from optuna_dashboard import save_note

        save_note(view, self.study)
        for name, value in self.attributes.items():
            view.set_user_attr(name, value)
        for number, text in enumerate(self.trials):
            if text:
                save_note(_trial(view, storage, number), text)


def _trial(view: optuna.Study, storage: BaseStorage, number: int) -> optuna.Trial:
    key = storage.get_study_id_from_name(view.study_name)
    return optuna.Trial(view, storage.get_trial_id_from_study_id_trial_number(key, number))


def _rewrite(view: optuna.Study, paragraphs: Sequence[str]) -> None:
    from optuna_dashboard import get_note, save_note

    before = get_note(view)
    own = before.partition(_OWN_TEXT)[2] if _OWN_TEXT in before else f"\n\n{before}"
    after = "\n\n".join([*paragraphs, "---", _OWN_TEXT]) + own
    if after != before:
        save_note(view, after)


def _mark(view: optuna.Study, storage: BaseStorage, number: int | None) -> None:
    """Move the mark to this trial. A finished trial's attributes are fixed, but not its note."""
    from optuna_dashboard import get_note, save_note

    def unmarked(trial: optuna.Trial) -> str:
        return str(get_note(trial)).replace(_MARK, "").strip()

    marked = view.user_attrs.get(SELECTED)
    if marked == number:
        return
    if marked is not None:
        trial = _trial(view, storage, marked)
        save_note(trial, unmarked(trial))
    if number is not None:
        trial = _trial(view, storage, number)
        save_note(trial, f"{_MARK}\n\n{unmarked(trial)}")
    view.set_user_attr(SELECTED, number)


def _opening(study: Study) -> list[str]:
    header = study.header
    return [
        *(f"**{markdown_text(caveat)}**" for caveat in study.data_caveats),
        f"{header.rows:,} rows, {header.positives:,} positive. The trials' values and metrics, "
        f"stability among them, are search scores. {NOT_PERFORMANCE}",
    ]


def _result(study: Study) -> list[str]:
    trial, rule = study.chosen(), study.header.goal.choose
    about = [
        f'The rule "{rule}" takes {RULES[rule].description}.',
        f"Pipeline: {trial.recipe.describe()}.",
        f"Features: {trial.recipe.list_features(trial.features)}.",
        study.criteria_note,
    ]
    checks = [check.describe() for check in (study.hold_out, study.marker) if check]
    return [
        f"### Selected after {len(study.trials):,} trials: "
        f"[trial {trial.number}](trials?numbers={trial.number})",
        *(markdown_text(sentence) for sentence in about if sentence),
        "### Performance to expect on new patients",
        *(f"**{markdown_text(said)}**" for said in study.caveats if said not in study.data_caveats),
        *_estimate(study),
        *map(markdown_text, checks),
    ]


def _estimate(study: Study) -> list[str]:
    estimate = study.estimate
    if not estimate:
        return ["There is no estimate for these trials yet."]
    sentences = [
        estimate.verdict(study.settings.metric),
        estimate.agreement_verdict(),
        estimate.sample_verdict(),
        f"Held-out figures with 95% intervals, from {estimate.design()}:",
    ]
    headers = "Measure", "Selected model", estimate.comparator_title.capitalize()
    rows = [
        (METRICS[name].title, figure, estimate.baseline[name])
        for name, figure in estimate.metrics.items()
    ]
    return [*map(markdown_text, sentences), markdown_table(headers, rows)]
