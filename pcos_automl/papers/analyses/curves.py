"""Curves and confusion matrices of the first seed, for the experiments marked `curves`."""

from collections import defaultdict

from pcos_automl.measures.outcome.metrics import Predictions
from pcos_automl.papers.definition import model_title
from pcos_automl.papers.figures import confusion_figure, curve_figure
from pcos_automl.papers.outcomes import Rerun
from pcos_automl.papers.result import Findings


def _marked(run: Rerun) -> dict[str, dict[str, dict[str, Predictions]]]:
    """Predictions by table, by the title of a panel, and by model."""
    tables: dict[str, dict[str, dict[str, Predictions]]] = defaultdict(dict)
    for index, experiment in enumerate(run.paper.experiments):
        for protocol, outcome in run.first(index).items() if experiment.curves else ():
            tables[experiment.table][
                f"{experiment.selection.describe()}\n{protocol}, first seed"
            ] = {model_title(model): found for model, found in outcome.predictions.items()}
    return tables


def _curves(run: Rerun, name: str, area: str) -> Findings:
    return Findings(
        figures={
            f"{table}-{name}": curve_figure(panels, area) for table, panels in _marked(run).items()
        }
    )


def roc(run: Rerun) -> Findings:
    return _curves(run, "roc", "roc_auc")


def precision_recall(run: Rerun) -> Findings:
    return _curves(run, "precision-recall", "average_precision")


def confusion(run: Rerun) -> Findings:
    figures = {}
    for table, panels in _marked(run).items():
        matrices = {
            f"{model}; {title}": found
            for title, models in panels.items()
            for model, found in models.items()
        }
        figures[f"{table}-confusion"] = confusion_figure(matrices, len(matrices) // len(panels))
    return Findings(figures=figures)
