"""`pcos-automl list`."""

from dataclasses import asdict

from pcos_automl.cli import options


def list_studies(storage: options.Storage = None, as_json: options.AsJson = False) -> None:
    """List the stored studies, latest first, with their AUC and what sets each apart."""
    from pcos_automl.api import studies
    from pcos_automl.cli.output import out, print_json, table
    from pcos_automl.study.database import Database

    entries = studies.list_studies(storage)
    if as_json:
        print_json({"storage": Database(storage).label, "studies": [*map(asdict, entries)]})
        return
    table(
        ("Study", "Rows", "Trials", "AUC (95% interval)", "Features", "What sets it apart"),
        [
            (
                f"{entry.study} *" if entry.caveats else entry.study,
                f"{entry.rows:,}",
                entry.trials,
                entry.roc_auc or "-",
                entry.feature_count or "-",
                ", ".join(entry.sets_apart),
            )
            for entry in entries
        ],
    )
    if noted := [(entry.study, caveat) for entry in entries for caveat in entry.caveats]:
        out.print("\n" + "\n".join(f"* {study}: {caveat}" for study, caveat in noted))
