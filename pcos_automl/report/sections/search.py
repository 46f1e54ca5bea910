"""How the search went."""

from pcos_automl.report.document import Gallery, Paragraph, Part
from pcos_automl.report.search_charts import component_charts, history_chart
from pcos_automl.report.subject import Subject


def search(subject: Subject) -> list[Part]:
    charts, parts = component_charts(subject.study), list[Part]()
    if charts:
        parts.append(
            Paragraph(
                "A dot is a trial that holds the component, and the diamond is their median; the "
                "number of trials is in brackets. The worst scores are drawn at the edge. Trials "
                "differ in several parts at once, so these are hints and no fair comparison: a "
                "component that was tried with few features looks worse than it is."
            )
        )
    return [*parts, Gallery([*charts, history_chart(subject.study)])]
