"""The table of cells that hold several values: a blood pressure, or ticked answers."""

import difflib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from pcos_automl.data.infer.labels import NO_NUMBER, label_key, spaceless
from pcos_automl.data.infer.parsing import Labels, Parsed
from pcos_automl.data.schema import Part

_PRESSURE = re.compile(r"(\d{2,3}) ?[/\\] ?(\d{2,3}) ?(?:mm ?(?:of )?hg)?")
_PRESSURES = ("systolic", "diastolic")
# The medians of a blood pressure; a visual acuity or a titre has others.
_USUAL_PRESSURES = ((70, 200), (35, 130))
# A separator that is not inside brackets.
_BETWEEN_ANSWERS = re.compile(r"[,;|](?![^()]*\))")
_NOTHING_TICKED = {"none", "no", "nothing", "nil", "noneoftheabove", "noneofthese", "nosymptoms"}
_FEWEST_TICKS, _MOST_ANSWERS, _LONGEST_ANSWER = 3, 40, 100
_SAMPLED_CELLS = 2000


@dataclass(frozen=True)
class Compound:
    """How to notice such a column, and how to read a part out of one of its cells.

    `read` gives NaN for a cell that it cannot read. `categories` are those of every part.
    """

    meaning: str
    find: Callable[[str, Parsed], list[Part]]
    read: Callable[[str, Part], float]
    categories: tuple[str, ...] = ()
    unit: str = ""


def _pressures(key: str) -> tuple[float, float]:
    cell = _PRESSURE.fullmatch(key)
    if cell and int(cell[1]) >= int(cell[2]):
        return float(cell[1]), float(cell[2])
    return np.nan, np.nan


def _find_pressure(name: str, parsed: Parsed) -> list[Part]:
    cells = [key for key in _sample(parsed) if key not in NO_NUMBER]
    pairs = np.array([_pressures(key) for key in cells]).reshape(-1, 2)
    pairs = pairs[~np.isnan(pairs[:, 0])]
    if len(pairs) <= 0.8 * len(cells):
        return []
    medians = zip(np.median(pairs, axis=0), _USUAL_PRESSURES, strict=True)
    if not all(low <= median <= high for median, (low, high) in medians):
        return []
    return [Part(name, "pressure", key, _PRESSURES) for key in _PRESSURES]


def _read_pressure(key: str, part: Part) -> float:
    return _pressures(key)[part.keys.index(part.key)]


def _answers(cell: str) -> list[str]:
    return [answer.strip() for answer in _BETWEEN_ANSWERS.split(cell) if answer.strip()]


@lru_cache(maxsize=2**16)
def _answer_keys(cell: str) -> frozenset[str]:
    return frozenset(spaceless(label_key(answer)) for answer in _answers(cell))


def _find_ticks(name: str, parsed: Parsed) -> list[Part]:
    """Ticked answers are few, and recur in more combinations than there are answers."""
    words = parsed.words
    assert words is not None
    if not any(_BETWEEN_ANSWERS.search(key) for key in words.keys[:_SAMPLED_CELLS]):
        return []
    ticks: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for cell, count in zip(words.spellings, words.counts, strict=True):
        for answer in _answers(cell):
            key = spaceless(label_key(answer))
            ticks[key] += int(count)
            spellings.setdefault(key, answer)
        if len(ticks) > _SAMPLED_CELLS:
            return []
    usual = {k for k, n in ticks.items() if n >= _FEWEST_TICKS and len(k) <= _LONGEST_ANSWER}
    answers = usual - _NOTHING_TICKED - {spaceless(key) for key in NO_NUMBER}
    combinations = {_answer_keys(key) & answers for key in words.keys} - {frozenset()}
    is_covered = sum(ticks[key] for key in usual) >= 0.85 * ticks.total()
    if not (is_covered and 2 <= len(answers) <= _MOST_ANSWERS and len(combinations) > len(answers)):
        return []
    # Where nobody ticked "none", a form leaves the cell empty to say so.
    empty = (words.codes < 0) & np.isnan(parsed.numbers)
    empty_is_no = bool(empty.any()) and not _NOTHING_TICKED & usual
    keys = tuple(spellings[key] for key in sorted(answers))
    return [Part(name, "ticks", key, keys, empty_is_no) for key in keys]


def _read_tick(key: str, part: Part) -> float:
    """NaN for a cell that names no known answer, or something much like this one."""
    ticked, known = _answer_keys(key), _answer_keys(";".join(part.keys))
    (own,) = _answer_keys(part.key)
    if own in ticked:
        return 1.0
    others = ticked - known - _NOTHING_TICKED
    is_misspelt = any(own in other for other in others) or difflib.get_close_matches(
        own, others, cutoff=0.8
    )
    return np.nan if others == ticked or is_misspelt else 0.0


COMPOUNDS = {
    "pressure": Compound("blood pressures", _find_pressure, _read_pressure, unit="mmHg"),
    "ticks": Compound("ticked answers", _find_ticks, _read_tick, categories=("No", "Yes")),
}


def _sample(parsed: Parsed) -> list[str]:
    labels = parsed.labels()
    return [labels.keys[code] for code in labels.codes[labels.codes >= 0][:_SAMPLED_CELLS]]


def part_of(parsed: Parsed, part: Part) -> Parsed:
    """One part of each cell. The cells that do not give it are left as words."""
    labels = parsed.labels()
    numbers = labels.mapped([COMPOUNDS[part.kind].read(key, part) for key in labels.keys])
    words: Labels | None = labels.without(~np.isnan(numbers))
    if part.empty_is_no:
        numbers[labels.codes < 0] = 0
    return Parsed(numbers, words)
