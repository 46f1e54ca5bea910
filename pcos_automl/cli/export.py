"""`pcos-automl export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pcos_automl.cli import options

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
    from pcos_automl.api.export import export_model
    from pcos_automl.cli.output import out
    from pcos_automl.study.store import study_names
    from pcos_automl.study.study import open_study

    stored = open_study(study, storage)
    model = export_model(stored, output, choose=choose, trial=trial, force=force)
    studies = len(study_names(stored.database))
    if study is None and studies > 1 and not as_json:
        out.print(
            f"Took study {stored.name}, the latest of {studies} in {stored.database.label}. "
            "`pcos-automl list` shows the others."
        )
    announce(model, output, as_json=as_json)


def announce(model: "Model", folder: Path, *, as_json: bool) -> None:
    """Say what was written."""
    from pcos_automl.cli.output import out, print_json
    from pcos_automl.model import statements
    from pcos_automl.model.calculator.page import PAGE
    from pcos_automl.model.calculator.terms import TERMS
    from pcos_automl.model.card import calculator_note

    manifest = model.manifest
    features = list(dict.fromkeys(column.feature for column in manifest.schema.columns))
    note = calculator_note(manifest, additive=(folder / TERMS).exists())
    if as_json:
        facts = {
            "study": manifest.origin.study or None,
            "trial": manifest.origin.trial,
            "features": features,
            "threshold": manifest.threshold,
            "calculator": str(folder / PAGE) if (folder / PAGE).exists() else None,
            "calculator_note": note,
        }
        print_json({"model": str(folder), **facts, "caveats": manifest.caveats})
        return
    out.print(f"Wrote {folder}: {manifest.recipe.describe()}")
    out.print(f"It needs: {manifest.recipe.list_features(features)}")
    if not manifest.expected:
        out.print("No estimate of performance applies to this model.")
    out.print(note)
    for sentence in (*statements.criteria(manifest), *manifest.caveats):
        out.print(sentence)
