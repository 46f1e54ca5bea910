"""`pcos-automl list`."""

from pcos_automl.cli import options


def list_studies(storage: options.Storage = None, as_json: options.AsJson = False) -> None:
    """Name the stored studies, latest first."""
    from pcos_automl.cli.output import print_json, table
    from pcos_automl.study.database import Database
    from pcos_automl.study.store import study_names
    from pcos_automl.study.study import Study

    database = Database(storage)
    rows = [
        {
            "study": study.name,
            "rows": study.header.rows,
            "metric": study.settings.metric,
            "trials": study.store.trial_count(),
            "synthetic": study.header.synthetic,
        }
        for study in (Study(database, name) for name in study_names(database))
    ]
    if as_json:
        print_json({"storage": database.label, "studies": rows})
    else:
        table(("Study", "Rows", "Metric", "Trials", "Synthetic"), [[*row.values()] for row in rows])
