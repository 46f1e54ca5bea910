"""Sort a table's columns into features, context and identifiers."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from pcos_automl.data.audit.identifiers import Role, identifier_role
from pcos_automl.data.dataset import Dropped, Finding
from pcos_automl.data.infer.candidate import Candidate, Typed, Verdict
from pcos_automl.data.infer.derived import derive
from pcos_automl.data.infer.kinds import EMPTY, infer_columns
from pcos_automl.data.infer.known import known_facts, known_name, members
from pcos_automl.data.infer.parsing import Parsed, missing_codes, parse
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import SHEET, Table
from pcos_automl.data.wording import named, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints

# With more than this share of empty cells, a column needs this many filled ones in each class.
_SPARSE, FEWEST_OF_A_CLASS = 0.3, 15
_TOO_FEW = "and rare in one class"
_BOOKKEEPING = "the survey tool's own"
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


def sort_columns(table: Table, requests: Requests, target: int | None, labels: Ints) -> Sorted:
    """Type every column but the target, and decide what it is for."""
    result = Sorted()
    verdicts: dict[int, Verdict] = {}
    for at, name in enumerate(table.names):
        if at == target:
            continue
        parsed = parse(table, at, requests.missing.get(at, ()))
        if role := _role(name, at, parsed, requests):
            result.identifiers[at] = role
            verdicts[at] = Verdict(reason="row index" if role == "index" else "identifier")
        else:
            verdicts[at] = _type(table, at, parsed, requests)

    known = _recognised(verdicts.values())
    for at, verdict in verdicts.items():
        name, typed, findings = table.names[at], list(verdict.typed), list(verdict.findings)
        if len(typed) == 1 and "ratio" in known_facts(name):
            as_typed = table.verbatim or at in requests.keep
            typed[0], said = derive(typed[0], known, screen=not as_typed)
            findings += said
        reasons = [_reason_to_drop(table, own, at, requests, labels) for own in typed]
        if not all(reasons):
            result.features.extend(own for own, why in zip(typed, reasons, strict=True) if not why)
        else:
            result.dropped.append(Dropped(name, reasons[0] if typed else verdict.reason))
            result.context.extend(map(_with_every_site, typed) if at == requests.site else typed)
        if at not in requests.drop and not {_UNNAMED, _BOOKKEEPING}.intersection(reasons):
            result.findings.extend(findings)
            if typed and reasons[0].endswith(_TOO_FEW):
                result.findings.append(_sparse_finding(name, reasons[0]))
    return result


def _role(name: str, at: int, parsed: Parsed, requests: Requests) -> Role | None:
    if at == requests.group and at != requests.site:
        return "patient"
    if at in requests.codes:
        return "code"
    is_declared = at in requests.categorical or at in requests.keep or at == requests.site
    return None if is_declared else identifier_role(name, parsed)


def _type(table: Table, at: int, parsed: Parsed, requests: Requests) -> Verdict:
    name = table.names[at]
    facts = known_facts(name)
    categorical = at in requests.categorical or at == requests.site or facts.get("category", False)
    missing = requests.missing.get(at, ())
    cells = Candidate(table, at, parsed, missing, categorical, keep=at in requests.keep)
    verdict = infer_columns(cells)
    if verdict.reason == EMPTY and "ratio" in facts:
        return Verdict([Typed(cells.column("numeric"), np.full(len(table), np.nan))])
    if not verdict.typed and (at in requests.keep or at == requests.site):
        raise DataError(
            f"{quoted(name)} cannot be used ({verdict.reason}). Fill it with numbers or "
            "categories, such as an age in place of a date of birth."
        )
    return verdict


def _recognised(verdicts: Iterable[Verdict]) -> dict[str, Typed]:
    """The measurements that the catalogue knows, unless two columns claim one name."""
    measurements = (own for verdict in verdicts for own in verdict.typed if own.column.spread)
    claims = [(name, own) for own in measurements if (name := known_name(own.column.name))]
    counts = Counter(name for name, _ in claims)
    return {name: own for name, own in claims if counts[name] == 1}


def _reason_to_drop(
    table: Table, own: Typed, position: int, requests: Requests, labels: Ints
) -> str:
    """Why a column is no feature; "" if it is one."""
    if position == requests.site:
        return "the site"
    if position in requests.drop:
        return "--drop"
    spread = own.column.spread
    filled = ~np.isnan(own.values)
    present = own.values[filled]
    if not len(present):
        return EMPTY
    if position in requests.keep:
        return ""
    if own.column.name == SHEET:
        return "the sheet's name"
    if _NO_HEADER.fullmatch(own.column.name):
        return _UNNAMED
    if table.variable(position).bookkeeping:
        return _BOOKKEEPING
    if (share := 1 - len(present) / len(filled)) > _SPARSE + 1e-9 and (
        np.bincount(labels[filled], minlength=2).min() < FEWEST_OF_A_CLASS
    ):
        return f"{share:.0%} missing, {_TOO_FEW}"
    varies = spread.minimum < spread.maximum if spread else (present != present[0]).any()
    return "" if varies else "constant"


def _sparse_finding(name: str, reason: str) -> Finding:
    message = (
        f"{quoted(name)} is left out: it is {reason}, where {FEWEST_OF_A_CLASS} rows of each are "
        f"needed. To use it, pass --keep {quoted(name)}."
    )
    return Finding("sparse", message, column=name, shareable=True)


def _with_every_site(own: Typed) -> Typed:
    """Rows with no site make a site of their own, so that every row has a fold."""
    if not np.isnan(own.values).any():
        return own
    sites = own.column.categories
    values = np.nan_to_num(own.values, nan=len(sites))
    return Typed(replace(own.column, categories=(*sites, _NO_SITE)), values)
