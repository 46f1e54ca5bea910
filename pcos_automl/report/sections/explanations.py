"""What the selected model does, over the rows that it was fitted on."""

import numpy as np

from pcos_automl.explain.shapley import affordable_rows, explain
from pcos_automl.model.background import summarise, training_rows
from pcos_automl.report.document import Part
from pcos_automl.report.overview import overview_parts
from pcos_automl.report.subject import Subject


def explanations(subject: Subject) -> list[Part]:
    model, dataset = subject.model, subject.study.dataset
    background = summarise(model, dataset)
    values = training_rows(model, dataset, np.arange(len(dataset.labels)))
    rows = affordable_rows(model, background, values)
    explanation = explain(model, background, values[rows])
    positive = dataset.labels[rows] == 1
    cohorts = {"Observed negative": ~positive, "Observed positive": positive}
    return overview_parts(explanation, len(dataset.labels), cohorts)
