"""The columns that are recognised by name. `known.toml` lists them."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from pcos_automl.data.spelling import compact
from pcos_automl.data.units import is_unit, split_unit
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError


@cache
def _document() -> dict[str, Any]:
    return tomllib.loads(files("pcos_automl.data.infer").joinpath("known.toml").read_text("utf-8"))


@cache
def _catalogue() -> tuple[dict[str, dict[str, Any]], re.Pattern[str]]:
    document = _document()
    choices = (
        f"(?P<{key}>(?:{entry['spelled']})(?:{document['units']})?)"
        for key, entry in document["columns"].items()
    )
    return document["columns"], re.compile("|".join(choices))


@lru_cache(maxsize=2**17)
def known_name(header: str) -> str | None:
    """The catalogue's name for a column, such as "bmi", if it has one."""
    match = _catalogue()[1].fullmatch(compact(header))
    return match.lastgroup if match else None


def known_facts(header: str) -> dict[str, Any]:
    """The catalogue's entry for a column; empty for one that it lacks."""
    return _catalogue()[0].get(known_name(header) or "", {})


def header_unit(header: str) -> str:
    """The unit that a header states, or "". A known column may run it on, as in "HeightCm"."""
    if (unit := split_unit(header)[1]) or not (facts := known_facts(header)):
        return unit
    key = compact(header)
    ends = (key[cut:] for cut in range(len(key)) if re.fullmatch(facts["spelled"], key[:cut]))
    return next((own for end in ends for own in (end, end.removeprefix("in")) if is_unit(own)), "")


def molar_mass(header: str) -> float | None:
    """The molar mass in g/mol of what a column measures, if the catalogue has it."""
    masses: dict[str, float] = _document()["molar_masses"]
    name = compact(header).removesuffix(compact(header_unit(header)))
    return next((mass for spelled, mass in masses.items() if re.fullmatch(spelled, name)), None)


def members(name: str, headers: tuple[str, ...]) -> list[str]:
    """The columns of a table that are in the named set."""
    sets = sorted({entry["set"] for entry in _catalogue()[0].values() if "set" in entry})
    if name not in sets:
        raise DataError(f"There is no column set {quoted(name)}. The sets are {named(sets)}.")
    found = [header for header in headers if known_facts(header).get("set") == name]
    if not found:
        raise DataError(f"No column is recognised as part of set:{name}. Name each with --drop.")
    return found
