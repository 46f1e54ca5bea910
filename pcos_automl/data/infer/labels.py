"""Texts that mean something by themselves: an empty cell, a yes, a no."""

import re

from pcos_automl.data.spelling import fold

MISSING = frozenset(
    {"", "?", "??", "na", "n/a", "n.a", "n\\a", "nan", "<na>", "nat", "null", "\\n", "--", "---"}
)
# These are answers in a column of words ("Exercise: none"), and gaps in a column of numbers.
NO_NUMBER = frozenset(
    {"-", "\N{EM DASH}", "none", "unknown", "missing", "nd", "n/d", "not done", "not available"}
    | {"pending", "awaited", "not measured", "not recorded", "not known", "not answered"}
    | {"refused", "no answer", "don't know", "do not know"}
)
_SPREADSHEET_ERROR = re.compile(r"#[^\W\d][^#]*[?!]|#n/?[advb]|#+|err:\d+")
_GAP = re.compile(r"(?<!\d) | (?!\d)|(?<=[^\W\d])[-_](?=[^\W\d])")

YES, NO = "1", "0"
_ANSWERS = {
    **dict.fromkeys(["yes", "y", "true", "positive", "pos", "present", "+"], YES),
    **dict.fromkeys(["no", "n", "false", "negative", "neg", "absent", "-"], NO),
    "checked": YES,
    "unchecked": NO,
    **dict.fromkeys(["ja", "wahr", "oui", "vrai", "si", "sí", "sim", "verdadero"], YES),
    **dict.fromkeys(["nein", "nee", "falsch", "non", "faux", "não", "nao", "falso"], NO),
}
_ABBREVIATIONS = {"m": "male", "f": "female"}


def label_key(text: str) -> str:
    """What two spellings of one label share."""
    key = fold(text).strip("\"' ").rstrip(".")
    return _ABBREVIATIONS.get(key, key)


def spaceless(key: str) -> str:
    """A key without the gaps that typists differ in: "a +", "every day", "non-smoker"."""
    return _GAP.sub("", key)


def is_missing(key: str) -> bool:
    """Whether a label key stands for an empty cell in any column."""
    return key in MISSING or (key[0] in "#e" and bool(_SPREADSHEET_ERROR.fullmatch(key)))


def answer(key: str) -> str:
    """`YES` or `NO` for any way of saying so; any other key as it is."""
    return _ANSWERS.get(key, key)
