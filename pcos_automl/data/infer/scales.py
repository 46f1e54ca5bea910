"""Answers that have an order. `scales.toml` lists them."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from pcos_automl.data.infer.labels import spaceless

_ROMAN = ("0", "i", "ii", "iii", "iv", "v")
_STAGE = re.compile(r"(?:stage|grade|class|nyha|level|asa)?(0|i{1,3}|iv|v|\d)([a-c]?)")
# "1 - poor", "2. fair"
_NUMBERED = re.compile(r"\(?(\d\d?) ?[-.=:)] ?[^\W\d].*")
# Stages in Arabic numerals need their word: "1a" and "2b" may be wards.
_BARE_NUMERAL = re.compile(r"\d[a-c]?")


@cache
def _scales() -> list[dict[str, int]]:
    text = files("pcos_automl.data.infer").joinpath("scales.toml").read_text("utf-8")
    return [
        {spaceless(word): rank for rank, step in enumerate(steps) for word in step.split("|")}
        for steps in tomllib.loads(text).values()
    ]


def ranks_of(keys: Sequence[str]) -> list[float] | None:
    """Where each label stands on a scale that has them all; None if there is no such scale."""
    plain = [spaceless(key) for key in keys]
    for scale in _scales():
        if all(key in scale for key in plain):
            return [scale[key] for key in plain]
    stages = [_STAGE.fullmatch(key) for key in plain]
    if all(stages) and not any(_BARE_NUMERAL.fullmatch(key) for key in plain if key != "0"):
        return [_stage_rank(stage[1], stage[2]) for stage in stages if stage]
    numbered = [_NUMBERED.fullmatch(key) for key in keys]
    named = [re.sub(r"^[\W\d]+", "", key) for key in keys]
    # The numbers alone may be arbitrary codes, as in "1 = single", so a word must be a scale's.
    if all(numbered) and any(spaceless(key) in scale for key in named for scale in _scales()):
        return [int(label[1]) for label in numbered if label]
    return None


def _stage_rank(numeral: str, letter: str) -> float:
    number = _ROMAN.index(numeral) if numeral in _ROMAN else int(numeral)
    return number + ("", "a", "b", "c").index(letter) / 10
