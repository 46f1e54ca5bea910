"""Which rows are one patient's, and so must share a fold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcos_automl.data.audit.identifiers import Role
from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.labels import NO_NUMBER, is_missing, label_key
from pcos_automl.data.infer.parsing import missing_codes, parse
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.cells import EXACT_INTEGERS, texts
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import compact
from pcos_automl.data.wording import counted, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Ints

_FAMILY_PATTERNS = (
    r"^(.+)[-_./ ][^-_./ ]+$",
    r"^(.*\d)[A-Za-z]+\d*$",
)
# Paths of images: a folder for each patient, or names such as P07_2.png.
_PATH_PATTERNS = (r"^(.+)/[^/]+[.]\w+$", r"^(.*\d)[-_ ][^-_/ ]+[.]\w+$")
_FEWEST_FAMILIES = 10
MOST_VISITS = 8


@dataclass(frozen=True, eq=False)
class Families:
    """Each row's family. Unless they are `plain`ly patients, they may as well be sites or years."""

    codes: Ints
    count: int
    plain: bool


def connect(links: Sequence[Ints], rows: int) -> Ints:
    """Number the groups of rows that share a code in any of `links`. Code -1 links nothing."""
    alone = np.arange(rows)
    firsts = []
    for codes in links:
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        if ((linked := np.where(codes < 0, alone, first[inverse])) != alone).any():
            firsts.append(linked)
    if len(firsts) < 2:
        return pd.factorize(firsts[0] if firsts else alone)[0]
    from scipy.sparse import coo_array, csgraph

    edges = np.tile(alone, len(firsts)), np.concatenate(firsts)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(rows, rows))
    components: Ints = csgraph.connected_components(graph, directed=False)[1]
    return pd.factorize(components)[0]


def patient_links(
    table: Table,
    roles: Mapping[int, Role],
    options: DataOptions,
    sites: Ints | None = None,
    given: Sequence[Ints] = (),
) -> tuple[list[Ints], list[Finding]]:
    """The codes of each identifier that ties rows together, and what there is to say of them."""
    chosen = _group_column(table, roles, options)
    # A bare "id" may just as well number the rows, so other codes still count beside it.
    patients = [at for at in roles if roles[at] == "patient" and compact(table.names[at]) != "id"]
    has_patient = chosen is not None or bool(given) or bool(patients)
    missing = missing_codes(table, options)
    links = list(given)
    findings = [finding for codes in given for finding in travellers("groups", codes, sites)]
    for at, role in {**roles, **({} if chosen is None else {chosen: "patient"})}.items():
        column, name = table.names[at], quoted(table.names[at])
        pattern = options.group_pattern if at == chosen else None
        codes = (
            _pattern_codes(table, at, pattern)
            if pattern
            else identifier_codes(table, at, missing.get(at, ()))
        )
        unsettled = chosen is None and not given and (role == "patient" or not has_patient)
        families = identifier_families(table, at) if unsettled and role != "index" else None
        if families and families.plain:
            codes = families.codes
        if sites is not None and (options.ids_per_site or role == "index"):
            codes = within_sites(codes, sites)
        if families and families.plain:
            links.append(codes)
            findings += [_family_finding(column, families), *travellers(column, codes, sites)]
            continue
        sizes = np.bincount(codes[codes >= 0])
        sizes = sizes[sizes > 0]
        if (sizes < 2).all() or (len(sizes) == 1 and at != chosen):
            continue
        # A ward's code has few values. Grouping by a code that has many is safe, whatever it is.
        personal = len(sizes) >= 20 and sizes.max() <= max(5, len(table) / 10)
        if at == chosen or role == "patient" or (personal and not has_patient):
            links.append(codes)
            message = (
                f"{counted(int(sizes.sum()), 'row')} have only {len(sizes):,} different values of "
                f"{name}. Rows that share one stay in one fold."
            )
            findings += [
                Finding("repeated_patients", message, column=column, shareable=True),
                *travellers(column, codes, sites),
            ]
        elif not has_patient:
            message = f"{name} repeats. If it names the patient, pass --group {name}."
            findings.append(Finding("possible_groups", message, column=column, shareable=True))
    return links, findings


def _group_column(table: Table, roles: Mapping[int, Role], options: DataOptions) -> int | None:
    if options.group:
        return table.header.require(options.group, "--group")
    if not options.group_pattern:
        return None
    candidates = [at for at, role in roles.items() if role != "index"]
    if len(candidates) != 1:
        raise DataError("--group-pattern needs --group to name the column that it applies to.")
    return candidates[0]


def identifier_codes(table: Table, position: int, placeholders: Sequence[str]) -> Ints:
    """A code for each different value, in their order; -1 for an empty cell."""
    parsed = parse(table, position, placeholders, unit="")
    if (np.abs(parsed.numbers) >= EXACT_INTEGERS).any():
        return _pattern_codes(table, position, ".+")
    codes, numbers = pd.factorize(parsed.numbers, sort=True)
    if parsed.words is None:
        return codes
    said = parsed.words.mapped([key not in NO_NUMBER for key in parsed.words.keys]) > 0
    return np.where(said, parsed.words.codes + len(numbers), codes)


def _pattern_codes(table: Table, position: int, pattern: str) -> Ints:
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise DataError(f"--group-pattern is not a regular expression: {error}.") from None
    cells = [text.strip() for text in texts(table.cells[position])]
    found = [expression.search(text) for text in cells]
    empty = np.array([is_missing(label_key(text)) for text in cells])
    if (unmatched := np.array([not match for match in found]) & ~empty).any():
        raise DataError(
            f"--group-pattern does not match {table.quote(position, unmatched)}. It must match "
            "every identifier, with the patient's part in brackets."
        )
    parts = [label_key("\t".join(filter(None, m.groups())) or m[0]) if m else "" for m in found]
    return np.where(empty, -1, pd.factorize(np.array(parts, dtype=object))[0])


def identifier_families(table: Table, position: int) -> Families | None:
    """Identifiers such as S01_1, S01_2, S02_1, by the part that several of them share."""
    cells = table.cells[position]
    if isinstance(cells, np.ndarray):
        return None
    names = pd.Series(cells.unique().drop_null(), dtype="str").str.strip()
    numbered = names.str.contains(r"\d")
    if not all(is_missing(label_key(name)) for name in names[~numbered]):
        return None
    names = names[numbered]
    for pattern in (*_FAMILY_PATTERNS, *_PATH_PATTERNS):
        if names[:20].str.match(pattern).all() and names.str.match(pattern).all():
            families = names.str.replace(pattern, r"\1", regex=True).nunique()
            if _FEWEST_FAMILIES <= families < 0.9 * len(names):
                plain = pattern in _PATH_PATTERNS or len(names) <= MOST_VISITS * families
                return Families(_pattern_codes(table, position, pattern), families, plain)
    return None


def _family_finding(column: str, families: Families) -> Finding:
    name = quoted(column)
    message = (
        f"The values of {name} come in {families.count:,} families, like a patient's number "
        "followed by a visit's. Each family stays in one fold. If every value is another patient, "
        f"pass --group {name}."
    )
    return Finding("identifier_families", message, column=column, shareable=True)


def within_sites(codes: Ints, sites: Ints) -> Ints:
    """The codes, told apart by site."""
    return np.where(codes < 0, -1, pd.factorize(codes * (sites.max() + 1) + sites)[0])


def travellers(column: str, codes: Ints, sites: Ints | None) -> list[Finding]:
    """Stop the search if a patient was seen at two sites."""
    if sites is None:
        return []
    seen = pd.Series(sites[codes >= 0]).groupby(codes[codes >= 0]).nunique()
    if not (count := int((seen > 1).sum())):
        return []
    message = (
        f"{quoted(column)} has {counted(count, 'value')} at more than one site, so a held-out "
        "site would share patients with the others. Give each patient one site, or pass "
        "--ids-per-site if each site numbers its own patients."
    )
    return [Finding("patient_at_two_sites", message, blocking=True, column=column, shareable=True)]
