"""A model's predictors in words."""

from pcos_automl.data.schema import Schema
from pcos_automl.data.wording import counted, listed
from pcos_automl.report.prose import joined

_MOST_NAMED = 30


def feature_names(schema: Schema) -> list[str]:
    """The user's columns that a model reads."""
    return list(dict.fromkeys(column.feature for column in schema.record))


def predictors_in_words(schema: Schema) -> str:
    """Such as "an image and 2 predictors (Age, BMI)"."""
    said = ["an image"] if schema.imaging else []
    if names := feature_names(schema):
        said.append(
            f"{counted(len(names), 'predictor')} ({listed(names, len(names), _MOST_NAMED)})"
        )
    return joined(said)
