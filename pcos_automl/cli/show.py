"""`pcos-automl show`."""

from pcos_automl.cli import options


def show(
    study: options.StudyName = None,
    storage: options.Storage = None,
    as_json: options.AsJson = False,
) -> None:
    """Show a study's estimate, Pareto front and chosen pipeline."""
    from pcos_automl.cli.summary import show_study
    from pcos_automl.study.study import open_study

    show_study(open_study(study, storage), as_json=as_json)
