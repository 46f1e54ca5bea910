"""The search space, what was tried of it, and the selected pipeline's settings."""

from collections import Counter
from collections.abc import Mapping

from pcos_automl.data.wording import named
from pcos_automl.pipeline.stages import STAGES
from pcos_automl.report.document import Paragraph, Part, Row, Tabulation
from pcos_automl.report.procedure import preset_count, procedure_in_full
from pcos_automl.report.subject import Subject
from pcos_automl.space.definition import Range, Value

_IDLE = "An imputer acts only where a value is missing."


def appendix(subject: Subject) -> list[Part]:
    study = subject.study
    parts: list[Part] = [*map(Paragraph, procedure_in_full(study)), _space(subject)]
    presets = [
        Row([trial.number, trial.recipe.describe(), ", ".join(trial.default_for)])
        for trial in study.trials[: preset_count(study)]
    ]
    headers = ["Trial", "Pipeline", "Default of the rule"]
    parts.append(Tabulation("presets", "The preset pipelines", headers, presets, _IDLE))
    if prices := study.settings.prices:
        rows = [Row([test, f"{price:g}", named(columns, 30)]) for test, price, columns in prices]
        parts.append(Tabulation("prices", "The tests", ["Test", "Price", "Needed by"], rows))
    return parts


def _space(subject: Subject) -> Tabulation:
    study, rows = subject.study, []
    for key, stage in STAGES.items():
        trials = Counter(step.name for trial in study.trials for step in trial.recipe.steps(key))
        selected = {step.name: step.params for step in subject.trial.recipe.steps(key)}
        wish = getattr(study.settings.space.favoured, key, None)
        favoured = wish if isinstance(wish, list) else [wish]
        for name, settings in study.settings.space.choices(key).items():
            taken = "; ".join(f"{k} = {_value(v)}" for k, v in selected.get(name, {}).items())
            title = stage.components[name].title + (" (favoured)" if name in favoured else "")
            cells = [stage.title, title, _settings(settings)]
            if name in selected:
                rows.append(Row([*cells, trials[name], taken or "yes"], "strong"))
            else:
                rows.append(Row([*cells, trials[name], ""]))
    headers = ["Stage", "Option", "Settings on offer", "Trials", "In the selected model"]
    note = (
        "A pipeline takes one option of each stage, and one or more learners. An option with 0 "
        f"trials was never tried. {_IDLE}"
    )
    return Tabulation(
        "search_space", "The options, and how often each was tried", headers, rows, note
    )


def _settings(settings: Mapping[str, Range | list[Value]]) -> str:
    def offer(values: Range | list[Value]) -> str:
        if isinstance(values, Range):
            return f"{values.low:g} to {values.high:g}" + (" (log scale)" if values.log else "")
        return ", ".join(map(_value, values))

    return "; ".join(f"{name}: {offer(values)}" for name, values in settings.items())


def _value(value: Value) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
