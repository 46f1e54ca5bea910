"""`pcos-automl inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pcos_automl.cli.data_options import with_data_options
from pcos_automl.data.options import DataOptions
from pcos_automl.data.wording import counted, listed, named, quoted

if TYPE_CHECKING:
    from pcos_automl.data.dataset import Dataset

_MOST_COLUMNS_SHOWN = 300
_BRIEF_FINDINGS = 4


@with_data_options
def inspect(
    data: Annotated[
        Path | None,
        typer.Argument(help="A table or a folder of images. Default: the demo cohort."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
    *,
    data_options: DataOptions,
) -> None:
    """Show how a file is read, and what is wrong with it."""
    from pcos_automl.api.dataset import load_dataset
    from pcos_automl.api.inspection import inspection
    from pcos_automl.cli.output import out, print_json, table

    dataset = load_dataset(data, data_options, embed=False)
    document = inspection(dataset)
    if as_json:
        print_json(document)
        return
    out.print("\n".join(_summary(dataset)))
    features = [(_title(f), f["kind"], f["missing"], _values(f)) for f in document["features"]]
    dropped = [(column.name, column.reason) for column in dataset.dropped]
    for headers, rows in (
        (("Feature", "Kind", "Missing", "Values"), features),
        (("Left out", "Why"), dropped),
    ):
        if rows:
            out.print()
            table(headers, rows[:_MOST_COLUMNS_SHOWN])
        if len(rows) > _MOST_COLUMNS_SHOWN:
            out.print(f"and {len(rows) - _MOST_COLUMNS_SHOWN:,} more; --json lists them all.")
    out.print("\nFindings" if dataset.findings else "\nNo findings.")
    for finding in dataset.findings:
        out.print(f"- {'STOPS A SEARCH: ' if finding.blocking else ''}{finding.message}")


def describe_briefly(dataset: "Dataset") -> list[str]:
    """A few lines on how the data was read, and the first findings that do not stop a search."""
    lines = _summary(dataset)
    if dropped := dataset.dropped:
        reasons = (f"{quoted(column.name)} ({column.reason})" for column in dropped)
        lines.append(f"Left out: {listed(reasons, len(dropped), 6)}.")
    findings = [finding for finding in dataset.findings if not finding.blocking]
    shown = [finding for finding in findings if finding.kind != "wild_values"][:_BRIEF_FINDINGS]
    lines += [finding.message for finding in shown]
    if rest := len(findings) - len(shown):
        lines.append(f"`pcos-automl inspect` shows {counted(rest, 'more finding')}.")
    return lines


def _summary(dataset: "Dataset") -> list[str]:
    target, rows, positives = dataset.schema.target, len(dataset.labels), int(dataset.labels.sum())
    columns = len(dataset.schema.columns)
    features = ["an image each"] if dataset.scans else []
    if columns or not features:
        features.append(counted(columns, "feature"))
    return [
        f"{dataset.name}{' (synthetic)' if dataset.synthetic else ''}: {dataset.size}, "
        f"{' and '.join(features)}.",
        f"Outcome {quoted(target.name)}: {positives:,} positive ({named(target.positive, 50)}), "
        f"{rows - positives:,} negative ({named(target.negative, 50)}).",
    ]


def _title(feature: dict[str, Any]) -> str:
    return ("{name} ({label})" if feature["label"] else "{name}").format_map(feature)


def _values(feature: dict[str, Any]) -> str:
    if feature["range"] and not feature["allowed"]:
        return "{:g} to {:g} {}".format(*feature["range"], feature["unit"]).strip()
    return listed(feature["allowed"], len(feature["allowed"]), 8)
