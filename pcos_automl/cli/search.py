"""`pcos-automl search`."""

from pathlib import Path
from typing import Annotated

import typer

from pcos_automl.cli import options
from pcos_automl.cli.data_options import with_data_options
from pcos_automl.data.options import DataOptions


@with_data_options
def search(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Argument(help="A table or a folder of images. Default: a synthetic demo cohort."),
    ] = None,
    trials: options.Trials = None,
    time_limit: options.TimeLimit = None,
    space: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE", help="A bundled space or a YAML file. Default: default, or images."
        ),
    ] = None,
    metric: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The first objective: log_loss, roc_auc, average_precision, accuracy, "
            "balanced_accuracy, f1, mcc or brier.",
        ),
    ] = "log_loss",
    stability: Annotated[
        bool, typer.Option(help="Make the stability of the features a second objective.")
    ] = True,
    max_features: Annotated[
        int | None, typer.Option(metavar="N", help="The most columns that a model may use.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column that every model must use. Repeatable."),
    ] = None,
    sensitivity: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Set the threshold for this, not by Youden's index."),
    ] = None,
    prices: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Make the price an objective: a table of test, price, column; a row a column.",
        ),
    ] = None,
    max_price: Annotated[
        float | None, typer.Option(metavar="N", help="The most that a model's tests may cost.")
    ] = None,
    choose: options.Choose = None,
    estimate: options.EstimateMethod = None,
    hold_out: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="Keep these patients from everything, and test on them: the latest by --date, "
            "else any.",
        ),
    ] = None,
    date: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Orders the rows for --hold-out and the drift check."),
    ] = None,
    baseline: options.Baseline = None,
    backbone: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=FILE]", help="For images: a timm network and its weights. Repeatable."
        ),
    ] = None,
    study: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: a name made from the data and the settings."),
    ] = None,
    storage: options.Storage = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the sequence of trials.")] = 0,
    jobs: options.Jobs = -1,
    cluster: options.Cluster = None,
    window: Annotated[
        int, typer.Option(metavar="N", help="Trials in flight at once. Raise it for many workers.")
    ] = 8,
    pruning: Annotated[bool, typer.Option(help="Stop trials that fall behind.")] = True,
    proposals: Annotated[
        str, typer.Option(metavar="tpe|random", help="How recipes are proposed.")
    ] = "tpe",
    task_timeout: options.TaskTimeout = 900.0,
    as_json: options.AsJson = False,
    *,
    data_options: DataOptions,
) -> None:
    """Search for a pipeline and estimate its performance. The same command again resumes."""
    from pcos_automl.api.search import SearchRequest, begin_search
    from pcos_automl.cli.inspect import describe_briefly
    from pcos_automl.cli.output import err
    from pcos_automl.cli.progress import run_and_show
    from pcos_automl.search.settings import Resources

    request = SearchRequest.of(context.params, data_options)
    resources = Resources(jobs, cluster, task_timeout)
    begun, cohort = begin_search(data, request)
    if begun.is_format_1:
        err.print("This study goes on with the rows and the space that an earlier release stored.")
    else:
        err.print("\n".join(describe_briefly(cohort.dataset)))
    if cohort.held:
        err.print(f"Another {len(cohort.held.labels):,} rows are held out.")
    run_and_show(begun, request.goal, resources, as_json=as_json)
