"""Performance in words and tables, for a study's report and for that of a validation."""

from collections.abc import Mapping

from pcos_automl.data.wording import counted
from pcos_automl.measures.intervals import Interval
from pcos_automl.measures.outcome.marker import MarkerComparison
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.report.document import Headline, Paragraph, Part, Row, Tabulation
from pcos_automl.report.subject import Results

LEADING = ("roc_auc", "sensitivity", "specificity", "calibration_slope")


def headline(metrics: dict[str, Interval]) -> list[Part]:
    return [
        Headline({METRICS[name].title: metrics[name] for name in LEADING}),
        Paragraph(
            "The AUC is the chance that a positive patient gets a higher risk than a negative "
            "one; 0.5 is guessing. A calibration slope of 1 is ideal, and below 1 the risks are "
            "too extreme.",
            "quiet",
        ),
    ]


def in_a_hundred(metrics: dict[str, Interval]) -> str:
    found, passed, true = (metrics[name].value for name in ("sensitivity", "specificity", "ppv"))
    said = (
        f"About {100 * found:.0f} of 100 positive patients are predicted positive, and so are "
        f"about {100 * (1 - passed):.0f} of 100 negative ones."
    )
    if true > 0:
        said += (
            f" Where the outcome is as common as here, about {100 * true:.0f} of 100 positive "
            "predictions are true."
        )
    return said


def withheld(found: Results) -> list[str]:
    """A sentence on the rows without a risk, if there are any."""
    if not found.withheld:
        return []
    return [
        f"Too little was measured to give a risk in {counted(found.withheld, 'row')}. The "
        f"figures are of the other {len(found.groups):,}."
    ]


def measures_table(
    name: str, title: str, columns: Mapping[str, Mapping[str, Interval]], note: str = ""
) -> Tabulation:
    """A row for each measure of the first of the `columns`, which are given by their headers."""
    rows = [
        Row([METRICS[measure].title, *(own.get(measure) for own in columns.values())])
        for measure in next(iter(columns.values()))
    ]
    note = f"Brackets hold 95% intervals. {note}".strip()
    return Tabulation(name, title, ["Measure", *columns], rows, note, 3)


def marker_table(name: str, found: MarkerComparison) -> Tabulation:
    columns = {"Model": found.model, f"{found.name} alone": found.marker}
    note = f"The difference is the model's figure less the marker's. {found.describe()}"
    title = f"The model against {found.name}"
    return measures_table(name, title, columns | {"Difference": found.difference}, note)
