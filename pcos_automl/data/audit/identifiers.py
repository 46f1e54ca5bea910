"""Columns that say who or which row, and nothing about the patient's health."""

import re
from typing import Literal, TypeAlias

import numpy as np

from pcos_automl.data.audit.registers import register_kind, whole_numbers
from pcos_automl.data.infer.parsing import Parsed
from pcos_automl.data.spelling import compact, words
from pcos_automl.measures.arrays import Floats

# A "patient" column names a person, an "index" counts rows, and a "code" is any other identifier.
Role: TypeAlias = Literal["patient", "index", "code"]

_PERSON = (
    "(patients?|subjects?|subj|participant|person|respondent|individual|woman|volunteer"
    "|client|member|donor|paciente)"
)
_NUMBER = "(id|identifier|no|nr|num|number|nbr|code|key|#)"
_RECORD = (
    "(file|record|medicalrecord|mr|case|chart|hospital|reg|registration|study|sample|nhs|op|ip)"
)
_NAMES: dict[Role, re.Pattern[str]] = {
    "index": re.compile(
        rf"(s|sl|sr|si|ser|serial|row|seq|obs){_NUMBER}|no|nr|sn|#|serial|rows?|rownames|index|idx"
        r"|unnamed0(\.\d+)?|level0|indexlevel\d"
    ),
    "patient": re.compile(
        rf"(pt|pat){_NUMBER}|(unique)?{_PERSON}({_RECORD}?({_NUMBER}|name))?|({_NUMBER}|name)(of)?(the)?{_PERSON}"
        r"|id|identifier|pid|ptid|uhid|mrn|seqn|eid|usubjid"
    ),
    "code": re.compile(
        rf"{_RECORD}(code)?{_NUMBER}|id{_NUMBER}|(first|last|sur|given|family|full)?name|initials"
        rf"|e?mail(address)?|(tele)?phone{_NUMBER}?|(mobile|contact|accession){_NUMBER}|ssn|case|sample|record"
    ),
}
_ID_WORDS = {"id", "ids", "uid", "uuid", "guid", "identifier", "mrn"}
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d_])[\w./#-]+")


def role_by_name(name: str) -> Role | None:
    """What kind of identifier a header names, if it names one."""
    key = compact(name)
    for role, pattern in _NAMES.items():
        if pattern.fullmatch(key):
            return role
    if "id" in key or "mrn" in key:
        parts = words(re.sub(r"\(.*\)", "", name)) or [""]
        if {parts[0], parts[-1]} & _ID_WORDS:
            return "code"
    return None


def identifier_role(name: str, parsed: Parsed) -> Role | None:
    """What kind of identifier a column is, by its name or else by its cells."""
    rows = len(parsed.numbers)
    if role := role_by_name(name):
        return None if _contradicts_name(name, parsed) else role
    # A register may have a few cells such as "lost" or "4107a".
    if parsed.words is None or parsed.strays.mean() <= 0.1:
        role = _role_of_numbers(name, parsed.numbers)
    if role or parsed.words is None:
        return role
    keys = parsed.words.keys
    sample = keys[:: max(len(keys) // 200, 1)]
    if len(keys) >= max(20, rows / 20) and (parsed.words.codes >= 0).mean() > 0.5:
        return "code" if np.mean([bool(_CODE.fullmatch(key)) for key in sample]) > 0.9 else None
    return None


def _contradicts_name(name: str, parsed: Parsed) -> bool:
    """Whether the cells are something else: yes and no under "Patient", nitric oxide under "NO"."""
    if _ID_WORDS.intersection(words(name)):
        return False
    numbers = parsed.numbers[np.isfinite(parsed.numbers)]
    if len(compact(name)) <= 3 and (numbers % 1 > 0).sum() > len(parsed.numbers) / 2:
        return True
    labels = len(np.unique(numbers)) + (len(parsed.words.keys) if parsed.words else 0)
    only_words = not len(numbers) and parsed.words and "".join(parsed.words.keys[:6]).isalpha()
    return labels <= min(5 if only_words else 2, len(parsed.numbers) / 2)


def _role_of_numbers(name: str, cells: Floats) -> Role | None:
    numbers = whole_numbers(cells)
    if numbers is None:
        return None
    if kind := register_kind(name, numbers):
        return kind
    # 1, 1, 1, 2, 2, 3, ...: the visits of numbered patients.
    enough = numbers[0] == 1 and numbers[-1] >= max(20, len(numbers) / 20) and len(numbers) >= 30
    return "code" if enough and np.isin(np.diff(numbers), (0, 1)).all() else None
