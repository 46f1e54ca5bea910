"""What the selected model was chosen among, and what the alternatives would give."""

from pcos_automl.report.document import Gallery, Heading, Paragraph, Part
from pcos_automl.report.procedure import choice_in_words
from pcos_automl.report.search_charts import choice_charts
from pcos_automl.report.subject import Subject
from pcos_automl.study.scores import NOT_PERFORMANCE


def choice(subject: Subject) -> list[Part]:
    study = subject.study
    return [
        Paragraph(
            f"A trial is one pipeline that the search tried. {choice_in_words(study)} That was "
            f"trial {subject.trial.number}."
        ),
        Heading("Search scores"),
        Paragraph(NOT_PERFORMANCE, "caveat"),
        Gallery(choice_charts(study)),
    ]
