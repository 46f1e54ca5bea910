"""Sort a table's columns into features, context and identifiers."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from pcos_automl.data.audit.identifiers import Role, identifier_role
from pcos_automl.data.dataset import Dropped, Finding
from pcos_automl.data.infer.derived import derive
from pcos_automl.data.infer.kinds import EMPTY, Typed, infer_kind
from pcos_automl.data.infer.known import known_facts, known_name, members
from pcos_automl.data.infer.parsing import missing_codes, parse
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import SHEET, Table
from pcos_automl.data.schema import Column
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError

MOST_MISSING = 0.3
_NO_HEADER = re.compile(r"Unnamed: [\d.]+")
_UNNAMED = "no header"
_NO_SITE = "(no site)"


@dataclass(frozen=True)
class Requests:
    """The options that name columns, with each name turned into a position."""

    drop: set[int]
    keep: set[int]
    categorical: set[int]
    missing: dict[int, tuple[str, ...]]
    group: int | None
    site: int | None
    codes: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Sorted:
    """What became of each column. `identifiers` is keyed by position."""

    features: list[Typed] = field(default_factory=list)
    context: list[Typed] = field(default_factory=list)
    identifiers: dict[int, Role] = field(default_factory=dict)
    dropped: list[Dropped] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def resolve_requests(table: Table, options: DataOptions) -> Requests:
    """Find the columns that the options name."""
    require = table.header.require
    keep = {require(name, "--keep") for name in options.keep}
    drop = {require(name, "--drop") for name in options.drop if not name.startswith("set:")}
    if both := keep & drop:
        raise DataError(f"Both --keep and --drop name {named(table.names[at] for at in both)}.")
    for name in options.drop:
        if name.startswith("set:"):
            drop |= {require(own, "--drop") for own in members(name[4:], table.names)} - keep
    if options.ids_per_site and not options.site:
        raise DataError("--ids-per-site needs --site to name the column of sites.")
    return Requests(
        drop,
        keep,
        {require(name, "--categorical") for name in options.categorical},
        missing_codes(table, options),
        require(options.group, "--group") if options.group else None,
        require(options.site, "--site") if options.site else None,
    )


def sort_columns(table: Table, requests: Requests, target: int | None) -> Sorted:
    """Type every column but the target, and decide what it is for."""
    result = Sorted()
    typed: dict[int, Typed] = {}
    reasons: dict[int, str] = {}
    remarks: dict[int, list[Finding]] = {}
    for at, name in enumerate(table.names):
        if at == target:
            continue
        gap_codes = requests.missing.get(at, ())
        parsed = parse(table, at, gap_codes)
        declared = at in requests.categorical or at == requests.site
        role = None if declared or at in requests.keep else identifier_role(name, parsed)
        if at in requests.codes:
            role = "code"
        if at == requests.group and at != requests.site:
            role = "patient"
        if role:
            result.identifiers[at] = role
            reasons[at] = "row index" if role == "index" else "identifier"
            continue
        outcome, remarks[at] = infer_kind(
            table,
            at,
            parsed,
            missing_codes=gap_codes,
            categorical=declared or known_facts(name).get("category", False),
            keep=at in requests.keep,
        )
        if outcome == EMPTY and "ratio" in known_facts(name):
            outcome = Typed(Column(name, missing_codes=gap_codes), np.full(len(table), np.nan))
        if isinstance(outcome, Typed):
            typed[at] = outcome
        elif at in requests.keep or at == requests.site:
            raise DataError(
                f"{quoted(name)} cannot be used ({outcome}). Fill it with numbers or categories, "
                "such as an age in place of a date of birth."
            )
        else:
            reasons[at] = outcome

    known = _recognised(typed)
    for at, own in typed.items():
        if "ratio" in known_facts(own.column.name):
            own, said = derive(own, known)
            remarks[at] += said
        if reason := _reason_to_drop(own, at, requests):
            reasons[at] = reason
            result.context.append(_with_every_site(own) if at == requests.site else own)
        else:
            result.features.append(own)
    result.dropped.extend(Dropped(table.names[at], reasons[at]) for at in sorted(reasons))
    for at, said in remarks.items():
        if at not in requests.drop and reasons.get(at) != _UNNAMED:
            result.findings.extend(said)
    return result


def _recognised(typed: dict[int, Typed]) -> dict[str, Typed]:
    """The measurements that the catalogue knows, unless two columns claim one name."""
    names = {at: known_name(own.column.name) for at, own in typed.items() if own.column.spread}
    claims = Counter(names.values())
    return {name: typed[at] for at, name in names.items() if name and claims[name] == 1}


def _reason_to_drop(own: Typed, position: int, requests: Requests) -> str | None:
    if position == requests.site:
        return "the site"
    if position in requests.drop:
        return "--drop"
    present = own.values[~np.isnan(own.values)]
    if not len(present):
        return EMPTY
    if position in requests.keep:
        return None
    if own.column.name == SHEET:
        return "the sheet's name"
    if _NO_HEADER.fullmatch(own.column.name):
        return _UNNAMED
    if (share := 1 - len(present) / len(own.values)) > MOST_MISSING + 1e-9:
        return f"{share:.0%} missing"
    return "constant" if (present == present[0]).all() else None


def _with_every_site(own: Typed) -> Typed:
    """Rows with no site make a site of their own, so that every row has a fold."""
    if not np.isnan(own.values).any():
        return own
    sites = own.column.categories
    values = np.nan_to_num(own.values, nan=len(sites))
    return Typed(replace(own.column, categories=(*sites, _NO_SITE)), values)
