"""The measurements by which PCOS is diagnosed, which a model of PCOS cannot be said to predict."""

import re
from collections.abc import Iterable

from pcos_automl.data.infer.known import known_name
from pcos_automl.data.schema import Schema, is_image_feature
from pcos_automl.data.spelling import words
from pcos_automl.data.wording import named

# The syndrome's abbreviations in English, the Romance languages, Turkish and Russian.
_PCOS = re.compile(r"\b(pcos|pcod|sopk?|somp|sopq|pkos|спкя|polycystic ovar\w+)\b")
# The three Rotterdam criteria, each with the words of the headers that measure it. AMH has been
# accepted in place of the scan since the international guideline of 2023.
_CRITERIA = {
    "irregular cycles": r"cycles?|menstrua\w+|menses|periods|\w*(oligo|a)menorrh\w+|\w*ovulat\w+",
    "androgen excess": r"hirsut\w+|ferriman\w*|m?fg|hair (growth|loss)|(excess|facial|body) hair"
    r"|acne|pimples|alopecia|\w*testosteron\w*|\w*androgen\w*|fai|androstenedione|dheas?",
    "polycystic ovaries": r"follicles( left| right)?|(antral|number of) follicles?|afc|fnpo|pcom"
    r"|follicle (count|no|number)|ovar\w+ (volume|morphology)|polycystic|amh",
}


def criteria_note(schema: Schema, features: Iterable[str]) -> str | None:
    """Say which of a model's columns are diagnostic criteria, if its outcome is PCOS."""
    target = schema.target
    if not any(_PCOS.search(" ".join(words(text))) for text in (target.name, *target.positive)):
        return None
    features = list(features)
    backbones = [backbone.name for backbone in schema.imaging.backbones] if schema.imaging else []
    found = []
    for criterion, pattern in _CRITERIA.items():
        expression = re.compile(rf"\b({pattern})\b")
        if names := [name for name in features if expression.search(_spelled_out(name))]:
            found.append(f"{named(names)} ({criterion})")
    if any(is_image_feature(name, backbone) for name in features for backbone in backbones):
        found.append("the image, if it is an ovarian scan (polycystic ovaries)")
    if not found:
        return None
    return (
        f"The model uses criteria by which PCOS is diagnosed: {'; '.join(found)}. Its performance "
        "therefore shows in part how well it reproduces the diagnosis, not that it foresees one."
    )


def _spelled_out(header: str) -> str:
    """The catalogue's name for a column that it knows, and else the header's own words."""
    return " ".join(words(known_name(header) or header))
