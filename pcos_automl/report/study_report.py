"""A study's report, which holds no identifier and no patient's row."""

from collections.abc import Callable
from datetime import date

from pcos_automl.report.document import Document, Part, Section
from pcos_automl.report.sections.appendix import appendix
from pcos_automl.report.sections.choice import choice
from pcos_automl.report.sections.cohort import cohort
from pcos_automl.report.sections.equation import equation, points_chart
from pcos_automl.report.sections.explanations import explanations
from pcos_automl.report.sections.methods import checklist, methods, references
from pcos_automl.report.sections.performance import hold_out, performance
from pcos_automl.report.sections.search import search
from pcos_automl.report.sections.summary import summary
from pcos_automl.report.subject import Subject

# In the order of the page. A section that gives no parts is left out.
_SECTIONS: dict[str, tuple[str, Callable[[Subject], list[Part]]]] = {
    "summary": ("Summary", summary),
    "performance": ("Performance", performance),
    "hold-out": ("The hold-out", hold_out),
    "choice": ("The choice of model", choice),
    "points": ("The model on paper", points_chart),
    "explanations": ("Explanations", explanations),
    "search": ("The search", search),
    "cohort": ("The cohort", cohort),
    "methods": ("Methods", methods),
    "checklist": ("TRIPOD+AI items", checklist),
    "references": ("References", references),
    "appendix": ("Appendix: the search space", appendix),
    "equation": ("Appendix: the equation", equation),
}
# A manuscript begins so, which also makes the cohort's table its Table 1.
_FIRST_IN_A_MANUSCRIPT = ("summary", "methods", "cohort")


def study_document(subject: Subject, *, manuscript: bool = False) -> Document:
    first = _FIRST_IN_A_MANUSCRIPT if manuscript else ()
    sections = []
    for name in dict.fromkeys([*first, *_SECTIONS]):
        title, write = _SECTIONS[name]
        if parts := write(subject):
            sections.append(Section(name, title, parts))
    study = subject.study
    return Document(
        f"Predicting {study.dataset.schema.target.name}",
        f"Study {study.name}, reported on {date.today().isoformat()}.",
        subject.caveats,
        sections,
    )
