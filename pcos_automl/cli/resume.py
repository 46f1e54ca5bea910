"""`pcos-automl resume`."""

from pcos_automl.cli import options


def resume(
    study: options.StudyName = None,
    trials: options.Trials = None,
    time_limit: options.TimeLimit = None,
    choose: options.Choose = None,
    estimate: options.EstimateMethod = None,
    storage: options.Storage = None,
    jobs: options.Jobs = -1,
    cluster: options.Cluster = None,
    task_timeout: options.TaskTimeout = 900.0,
    as_json: options.AsJson = False,
) -> None:
    """Go on with a study from storage alone. What is not given stays as it was."""
    from pcos_automl.api.search import next_goal
    from pcos_automl.cli.progress import run_and_show
    from pcos_automl.search.settings import Resources
    from pcos_automl.study.study import open_study

    stored = open_study(study, storage)
    goal = next_goal(stored, trials, time_limit, choose, estimate)
    run_and_show(stored, goal, Resources(jobs, cluster, task_timeout), as_json=as_json)
