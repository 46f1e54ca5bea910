"""What the selected model was chosen among, and what the alternatives would give."""

from pcos_automl.report.alternatives import alternative_charts, alternative_tables
from pcos_automl.report.document import Gallery, Heading, Paragraph, Part
from pcos_automl.report.procedure import choice_in_words
from pcos_automl.report.search_charts import choice_charts
from pcos_automl.report.subject import Subject
from pcos_automl.study.scores import NOT_PERFORMANCE


def choice(subject: Subject) -> list[Part]:
    study, estimate = subject.study, subject.study.estimate
    parts: list[Part] = [
        Paragraph(
            f"A trial is one pipeline that the search tried. {choice_in_words(study)} That was "
            f"trial {subject.trial.number}."
        )
    ]
    if estimate and (tables := list(alternative_tables(study, estimate))):
        parts += [
            Heading("What the alternatives would give"),
            Paragraph(
                "The same outer searches serve every rule and limit. The best of these figures, "
                "if it is picked after seeing them, is a little optimistic."
            ),
            *tables,
            Gallery(alternative_charts(estimate)),
        ]
    parts += [Heading("Search scores"), Paragraph(NOT_PERFORMANCE, "caveat")]
    return [*parts, Gallery(choice_charts(study))]
