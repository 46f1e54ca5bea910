"""A paper's experiment as it was rerun: the published figures beside ours, leaky and leak-free."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pcos_automl.model.markdown import markdown_text
from pcos_automl.papers.definition import Paper
from pcos_automl.papers.folder import markdown_list, markdown_section, write_findings
from pcos_automl.papers.protocol import PROTOCOLS
from pcos_automl.papers.scores import ACCURACY
from pcos_automl.papers.tables import Findings, OtherTable, PaperRow, PaperTable


def protocol_headings(paper: Paper) -> tuple[str, str]:
    """The headings of our two columns."""
    leak = paper.leak
    return f"As published (leaky: {leak}, then split)", f"Leak-free (split, then {leak})"


@dataclass(frozen=True)
class Replication:
    """It holds figures only, and never a model. `caveats` are those of the data."""

    paper: Paper
    data: str
    headline: PaperRow
    findings: Findings
    caveats: Sequence[str]

    @property
    def protocols(self) -> tuple[str, str]:
        return protocol_headings(self.paper)

    @property
    def headline_table(self) -> PaperTable:
        return PaperTable("headline", "Headline", [self.headline])

    @property
    def warnings(self) -> list[str]:
        """What goes wherever the columns are shown, besides the caveats."""
        return [
            f'"As published" ({self.paper.leak}, then split) lets test rows shape the training '
            "data. It is no estimate of performance on new patients.",
            self.paper.provenance,
        ]

    def as_json(self) -> dict[str, Any]:
        """The document that `--json` prints: `table` holds the accuracies."""
        tables = self.findings.tables
        records = [
            {"table": table.name, **row.record()}
            for table in tables
            if isinstance(table, PaperTable)
            for row in table.rows
        ]
        by_seed = {protocol: getattr(self.headline, protocol) for protocol in PROTOCOLS}
        return {
            "paper": self.paper.name,
            "data": self.data,
            "headline": {**self.headline.record(), "by_seed": by_seed},
            "table": [record for record in records if record["metric"] == ACCURACY],
            "other_measures": [record for record in records if record["metric"] != ACCURACY],
            "listings": {
                table.name: table.frame.to_dict("records")
                for table in tables
                if isinstance(table, OtherTable)
            },
            "protocols": dict(zip(PROTOCOLS, self.protocols, strict=True)),
            "notes": [*self.warnings, *self.findings.notes],
            "guesses": list(self.paper.guesses),
            "caveats": list(self.caveats),
        }

    def save(self, folder: str | Path, *, force: bool = False) -> None:
        """Write the tables, the figures and a README.md. `force` replaces earlier results only."""
        footer = [*self.warnings, *self.caveats]
        opening = [
            f"# {self.paper.name} on {markdown_text(self.data)}",
            markdown_text(self.paper.citation),
            markdown_section(self.headline_table.sections(self.protocols)[0]),
            markdown_list([*footer, *self.findings.notes]),
            "## What the paper leaves open",
            markdown_list(self.paper.guesses),
        ]
        write_findings(
            "replicate", Path(folder), self.findings, opening, footer, self.protocols, force=force
        )
