"""A study's report: one page to pass on, which holds no identifier and no patient's row."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from pcos_automl.data.dataset import TABLE
from pcos_automl.errors import OptionError
from pcos_automl.explain.shapley import affordable_rows, explain
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model.background import summarise, training_rows
from pcos_automl.model.equation import HEADERS, equation
from pcos_automl.report import cohort
from pcos_automl.report.methods import methods
from pcos_automl.report.pages import require_page_path, write_page
from pcos_automl.report.performance_charts import performance_charts
from pcos_automl.report.search_charts import choice_charts, component_charts
from pcos_automl.report.shap_charts import shap_charts
from pcos_automl.report.subgroups import dataset_column, subgroup_table, subgroups
from pcos_automl.study.export import fit_trial
from pcos_automl.study.scores import NOT_PERFORMANCE
from pcos_automl.study.study import Study

_MOST_TERMS = 500


def write_report(
    study: Study, path: Path, figures: Path | None = None, by: Sequence[str] = ()
) -> None:
    """Write the page, with subgroups `by` these columns, and each figure into `figures`."""
    require_page_path(path)
    dataset, estimate, trial = study.dataset, study.estimate, study.chosen()
    remedy = "pcos-automl resume" + " --estimate nested" * (study.header.goal.estimate == "none")
    if by and not estimate:
        raise OptionError(f"--subgroup needs the study's estimate. `{remedy}` makes one.")
    if estimate and dataset.site:
        by = [dataset.site, *by]
    columns = {typed.column.name: typed for typed in (dataset_column(dataset, n) for n in by)}
    if figures:
        if figures.exists() and not figures.is_dir():
            raise OptionError(f"--figures takes a folder, and {figures} is a file. Name another.")
        figures.mkdir(parents=True, exist_ok=True)

    model = fit_trial(study, trial)
    background = summarise(model, dataset)
    rows = affordable_rows(model, background, len(dataset.labels))
    explanation = explain(model, background, training_rows(model, dataset, rows))
    positive = dataset.labels[rows] == 1
    charts = {
        "choice": choice_charts(study),
        "search": component_charts(study),
        "shap": shap_charts(explanation, {"Truly negative": ~positive, "Truly positive": positive}),
    }
    tables = []
    if estimate:
        pair = study.store.predictions()
        charts["performance"] = performance_charts(estimate, pair)
        tables = [
            subgroup_table(name, subgroups(typed, pair[0], dataset.groups))
            for name, typed in columns.items()
        ]
    caveats, linear = study.caveats, equation(model)
    write_page(
        path,
        "report.html",
        study=study,
        today=date.today().isoformat(),
        caveats=caveats,
        remedy=remedy,
        manifest=model.manifest,
        trial=trial,
        estimate=estimate,
        metrics=METRICS,
        not_performance=NOT_PERFORMANCE,
        equation=linear,
        equation_headers=HEADERS,
        most_terms=_MOST_TERMS,
        charts=charts,
        explanation=explanation,
        candidates=len(dataset.blocks[TABLE].columns),
        most_columns=cohort.MOST_COLUMNS,
        characteristics=list(cohort.characteristics(dataset, model.features)),
        missing=cohort.missing_data(dataset),
        findings=cohort.shareable_findings(dataset),
        subgroup_tables=tables,
        methods=methods(study, model),
    )
    if figures:
        for section in charts.values():
            for chart in section:
                chart.save(figures, caveats)
