"""The stability of selectors as tables and a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from pcos_automl.components.registry import SELECTORS
from pcos_automl.data.wording import counted
from pcos_automl.model.markdown import markdown_text
from pcos_automl.papers.charts import line_style, panel_chart
from pcos_automl.papers.folder import markdown_list, write_findings
from pcos_automl.papers.stability import FORMS, SelectorAgreement, StabilityDesign
from pcos_automl.papers.tables import Findings, OtherTable, summary_columns
from pcos_automl.report.canvas import Chart

# The measure that each panel shows.
_PANELS: dict[str, str] = {
    **{f"Jensen-Shannon, {form} form": form for form in FORMS},
    **{f"{form.capitalize()} form, corrected for chance": f"{form}_corrected" for form in FORMS},
    "Nogueira's index": "nogueira",
}
_NOTE = (
    "Jensen-Shannon stability of the full ranking, of its top in order (partial) and as a set; "
    "1 is perfect agreement. Raw figures reward short lists even when they are random; corrected "
    "ones and Nogueira's index give chance 0."
)
_SHARED_ROWS = " These samples share rows, which raises every figure."


@dataclass(frozen=True, eq=False)
class SelectorStability:
    """How steadily each selector chose among the features `names` of the table `data`."""

    design: StabilityDesign
    agreements: Sequence[SelectorAgreement]
    names: Sequence[str]
    data: str
    caveats: Sequence[str]

    def table(self, name: str = "stability") -> OtherTable:
        """Each measure's mean over the repeats. The file has their range too."""
        design, records = self.design, []
        for found in self.agreements:
            record: dict[str, Any] = {"selector": found.selector, self._size: found.count}
            for measure, values in found.measures.items():
                record |= summary_columns(measure, values)
            records.append(record)
        frame = pd.DataFrame(records)
        hidden = [column for column in frame.columns if column.endswith(("_low", "_high"))]
        seeds = counted(design.repeats, "seed")
        title = f"Stability over {design.runs} {design.over}, mean of {seeds}"
        note = _NOTE if (design.over, design.runs) == ("folds", 2) else _NOTE + _SHARED_ROWS
        return OtherTable(
            name, title, frame, note, hidden if design.intersect else [*hidden, "kept"]
        )

    def chart(self, name: str = "stability") -> Chart:
        """A panel for each measure, with a line for each selector."""
        design, table = self.design, self.table()

        def draw(axes: Axes, measure: str) -> None:
            for index, (key, rows) in enumerate(table.frame.groupby("selector", sort=False)):
                label, line = SELECTORS[str(key)].title, line_style(index)
                axes.plot(rows[self._size], rows[measure], marker=".", label=label, **line)
            across = f"{self._size.capitalize()}, over {design.runs} {design.over} of the real rows"
            axes.set(xlabel=across, xticks=sorted(set(design.counts)))
            axes.set_ylim(min(0.0, table.frame[measure].min()) - 0.02, 1.02)

        return panel_chart(name, table.title, _PANELS, draw, (4.0, 3.0), 3)

    @property
    def findings(self) -> Findings:
        counts = self.design.counts
        middle = counts[(len(counts) - 1) // 2]
        frequencies = [self._frequencies(count, long=count != middle) for count in counts]
        return Findings([self.table(), *frequencies], [self.chart()])

    def as_json(self) -> dict[str, Any]:
        """The document that `--json` prints: the table's rows, with every feature's frequency."""
        design, records = self.design, self.table().frame.to_dict("records")
        rows = [
            {**record, "frequency": dict(zip(self.names, found.frequency.tolist(), strict=True))}
            for record, found in zip(records, self.agreements, strict=True)
        ]
        samples = {"over": design.over, "runs": design.runs, "repeats": design.repeats}
        return {"data": self.data, **samples, "table": rows, "caveats": list(self.caveats)}

    def save(self, folder: str | Path, *, force: bool = False) -> None:
        """Write the tables, the chart and a README.md. `force` replaces earlier results only."""
        title = f"# Stability of feature selection on {markdown_text(self.data)}"
        opening = [title, markdown_list(self.caveats)]
        write_findings("stability", Path(folder), self.findings, opening, self.caveats, force=force)

    @property
    def _size(self) -> str:
        return "threshold" if self.design.intersect else "features"

    def _frequencies(self, count: int, *, long: bool) -> OtherTable:
        """The share of all runs that kept each feature, for those that some selector ever kept."""
        shares = pd.DataFrame(
            {found.selector: found.frequency for found in self.agreements if found.count == count},
            index=pd.Index(self.names, name="feature"),
        )
        overall = shares.mean(axis=1).sort_values(ascending=False, kind="stable")
        frame = shares.loc[overall.index[overall > 0]].reset_index()
        title = f"How often each feature is kept at {count}"
        return OtherTable(f"frequency-{count}", title, frame, long=long)
