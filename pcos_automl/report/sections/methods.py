"""The Methods of a manuscript, the TRIPOD+AI items that they answer, and their references."""

from pcos_automl.report.document import Items, Paragraph, Part, Row, Tabulation
from pcos_automl.report.methods import sentences
from pcos_automl.report.prose import without_advice
from pcos_automl.report.subject import Subject

# Each paragraph is the keys of its sentences.
_PARAGRAPHS = (
    "cohort hold_out candidates scans missing",
    "search limits folds stability price choice",
    "selection learners reference imputation preparation imbalance output",
    "validation inner shorter withheld comparator marker measures intervals agreement drift sample",
    "explanation software",
)
# An item, its topic, and the sentences that answer it.
_CHECKLIST = (
    ("7", "Data preparation", "audit"),
    ("9a", "Choice of predictors", "candidates selection"),
    ("10", "Sample size", "sample size"),
    ("11", "Missing data", "missing imputation withheld"),
    ("12a", "Use and partition of the data", "hold_out folds validation inner shorter"),
    ("12b", "Handling of predictors", "preparation"),
    ("12c", "Model building and tuning", "search stability price choice learners"),
    ("12e", "Measures of performance", "measures comparator intervals objective"),
    ("12f", "Model updating", "updating"),
    ("12g", "How predictions were calculated", "predictions"),
    ("13", "Class imbalance", "imbalance balance"),
    ("15", "Model output", "output"),
    ("20", "Participants", "cohort characteristics"),
    ("21", "Participants and events in each analysis", "events fold_events"),
    ("22", "Model specification", "selection learners specification"),
    ("23a", "Model performance", "performance"),
    ("24", "Results of model updating", "updating"),
)


def methods(subject: Subject) -> list[Part]:
    said = sentences(subject)
    parts: list[Part] = [Paragraph(_text(subject, said, keys)) for keys in _PARAGRAPHS]
    caveats = map(without_advice, subject.study.data_caveats + subject.study.validation_caveats)
    return parts + [Paragraph(f"To be stated too: {line}", "caveat") for line in caveats]


def checklist(subject: Subject) -> list[Part]:
    said = sentences(subject)
    rows = [
        Row([item, topic, _text(subject, said, keys) or "Does not apply."])
        for item, topic, keys in _CHECKLIST
    ]
    introduction = (
        "These are the items of TRIPOD+AI [@tripod] that software can fill. The rest, such as the "
        "source of the data, who was eligible and how the outcome was defined, are for the authors."
    )
    return [
        Paragraph(subject.bibliography.numbered(introduction)),
        Tabulation("checklist", "", ["Item", "Topic", "In this study"], rows),
    ]


def references(subject: Subject) -> list[Part]:
    """The works that the sections before this one cite."""
    return [Items(subject.bibliography.references(), numbered=True)]


def _text(subject: Subject, said: dict[str, str], keys: str) -> str:
    return subject.bibliography.numbered(" ".join(filter(None, map(said.get, keys.split()))))
