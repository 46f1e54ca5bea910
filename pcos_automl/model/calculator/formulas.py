"""The formulas of a patient's row in calculator.xlsx, and the tables that they read.

They use only functions that Excel 2013 and LibreOffice share. A user's text is never part of one.
"""

from dataclasses import dataclass, field

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from pcos_automl.model.calculator.fields import Field
from pcos_automl.model.calculator.form import Form

# A formula has this in place of its row's number.
ROW = "§"
RESULTS = ("probability", "prediction", "low", "high", "notes")
Table = list[list[float | str]]
_LIMIT_SIGNS = ("<", ">", "=", "\N{LESS-THAN OR EQUAL TO}", "\N{GREATER-THAN OR EQUAL TO}")
# Beyond these log odds a risk is 0 or 1 to every digit, and EXP would overflow.
_EXTREME = 300


@dataclass
class PatientRow:
    """Cells from the column `start` on, each with a heading, and named tables of constants."""

    start: int
    headings: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)

    def add(self, heading: str, formula: str, *, array: bool = False) -> str:
        """Append a cell, and give its address."""
        address = f"{xl_col_to_name(self.start + len(self.formulas))}{ROW}"
        self.headings.append(heading)
        self.formulas.append(f"{{={formula}}}" if array else f"={formula}")
        return address

    def add_each(self, heading: str, formulas: list[str]) -> list[str]:
        return [self.add(f"{heading} {at}", own) for at, own in enumerate(formulas, start=1)]

    def table(self, name: str, values: object) -> str:
        """Store a number, a row or a matrix, and give the name by which a formula reads it."""
        self.tables[name] = np.atleast_2d(np.array(values, dtype=object)).tolist()
        return name


def patient_row(form: Form, spellings: list[dict[str, float]], remark: str) -> PatientRow:
    """The results, then their working. Column A is the patient's, and the fields follow it."""
    row = PatientRow(1 + len(form.fields) + len(RESULTS))
    # INDEX keeps a formula on its own row when a user cuts and pastes the cells that it reads.
    letters = [xl_col_to_name(1 + at) for at in range(len(form.fields))]
    cells = [f"INDEX(${letter}:${letter},ROW())" for letter in letters]
    texts = row.add_each("text", [f'IFERROR(LOWER(TRIM({cell}&"")),"?")' for cell in cells])
    typed = _read(row, form, cells, texts, spellings)
    values = row.add_each("value", [_derived(form, t.field, typed) for t in form.terms])
    known = row.add("known", f"COUNT({_span(values)})")
    fills = [f"IF(ISNUMBER({x}),{x},{_n(t.fill)})" for x, t in zip(values, form.terms, strict=True)]
    pieces = _pieces(row, form, _span(row.add_each("filled", fills)))
    risk, withheld = _risk(row, form, values, known, pieces)
    low, high = _interval(row, form, pieces, risk)
    notes = _notes(row, form, letters, texts, typed, values, withheld)
    threshold = row.table("threshold", form.threshold)
    results = [
        f'=IF({withheld},"",{result})'
        for result in (risk, f"IF({risk}>={threshold},1,0)", low, high)
    ]
    results.append(f'=IF({"&".join(texts)}="","",{notes}&{row.table("remark", remark)}&"")')
    start = row.start - len(RESULTS)
    return PatientRow(start, [*RESULTS, *row.headings], [*results, *row.formulas], row.tables)


def _n(number: float) -> str:
    return f"({float(number)!r})".upper()


def _span(addresses: list[str]) -> str:
    return f"{addresses[0]}:{addresses[-1]}"


def _possible(own: Field, number: str) -> str:
    low, high = _clear_floor(own.possible[0]), -_clear_floor(-own.possible[1])
    return f"AND({number}>={_n(low)},{number}<={_n(high)})"


def _clear_floor(floor: float) -> float:
    """A lower limit that a spreadsheet compares with a typed number as Python does.

    A spreadsheet takes numbers that agree to 15 digits for equal, so 3.2 would reach a limit of
    3.2000000000000006. The limit is moved clear of the number that could be typed.
    """
    typed = float(f"{floor:.11g}")
    margin = abs(typed) * 1e-12
    return typed - margin if typed >= floor else typed + margin


def _read(
    row: PatientRow,
    form: Form,
    cells: list[str],
    texts: list[str],
    spellings: list[dict[str, float]],
) -> list[str]:
    """For each field, a cell with the model's number, or with "" if it counts as not measured."""
    typed = []
    for at, (own, cell, text) in enumerate(zip(form.fields, cells, texts, strict=True), start=1):
        if own.choices:
            names = row.table(f"spellings_{at}", list(spellings[at - 1]))
            codes = row.table(f"codes_{at}", list(spellings[at - 1].values()))
            # MATCH would take * and ? in a label for wildcards.
            same = f"EXACT({text},{names})"
            formula = f'IF(SUMPRODUCT({same}*1)=1,SUMPRODUCT({same}*{codes}),"")'
        else:
            number = _number(row, at, cell, text, in_percent=own.unit == "%")
            checks = [_possible(own, number), *(f"{number}<>{_n(c)}" for c in own.missing_codes)]
            formula = f'IF(ISNUMBER({number}),IF(AND({",".join(checks)}),{number},""),"")'
        typed.append(row.add(f"read {at}", formula))
    return typed


def _number(row: PatientRow, at: int, cell: str, text: str, *, in_percent: bool) -> str:
    """A number, or a text such as "<0.5". NUMBERVALUE would also take dates, times and "1,250"."""
    number = cell
    if in_percent:  # A spreadsheet stores a typed 48% as 0.48, and marks the cell's format.
        number = f'{cell}*IF(IFERROR(LEFT(CELL("format",{cell}),1),"")="P",100,1)'
    for sign in (*_LIMIT_SIGNS, "%") if in_percent else _LIMIT_SIGNS:
        text = f'SUBSTITUTE({text},"{sign}","")'
    bare = row.add(f"digits {at}", f"TRIM({text})")
    unclear = (
        f'OR({bare}="",LEFT(RIGHT({bare},4),1)=",",ISNUMBER(FIND("-",{bare},2)),'
        f'COUNT(FIND({{"/",":","%"," "}},{bare}))>0)'
    )
    parsed = f'IF({unclear},"",IFERROR(_xlfn.NUMBERVALUE(SUBSTITUTE({bare},",","."),"."),""))'
    return row.add(f"number {at}", f"IF(ISNUMBER({cell}),{number},{parsed})")


def _derived(form: Form, at: int, typed: list[str]) -> str:
    own, ratio = form.fields[at], form.fields[at].ratio
    if ratio is None:
        return typed[at]
    above, below = typed[ratio.numerator], typed[ratio.denominator]
    value = f"{_n(ratio.factor)}*{above}/{below}^{ratio.power}"
    computed = f'IFERROR(IF({_possible(own, value)},{value},""),"")'
    return f'IF(ISNUMBER({typed[at]}),{typed[at]},IF(COUNT({above},{below})=2,{computed},""))'


def _pieces(row: PatientRow, form: Form, filled: str) -> str:
    """An expression for `Equation.pieces`."""
    owners = np.repeat(np.arange(len(form.terms)), [len(term.slopes) for term in form.terms])
    low = np.concatenate([term.knots[:-1] for term in form.terms])
    high = np.concatenate([term.knots[1:] for term in form.terms])
    typical = np.array([term.typical for term in form.terms])[owners]
    row.table("piece_from", low)
    row.table("piece_to", high)
    row.table("piece_typical", np.clip(typical, low, high))
    row.table("piece_column", np.eye(len(form.terms))[:, owners])
    x = f"MMULT({filled},piece_column)"
    return f"(IF({x}<piece_from,piece_from,IF({x}>piece_to,piece_to,{x}))-piece_typical)"


def _risk(
    row: PatientRow, form: Form, values: list[str], known: str, pieces: str
) -> tuple[str, str]:
    """The cells of the risk, averaged over what is unknown, and of whether it is withheld."""
    slopes = row.table("piece_slope", np.concatenate([term.slopes for term in form.terms]))
    total = f"{row.table('baseline', form.baseline)}+SUM({pieces}*{slopes})"
    log_odds = row.add("log odds", f"MEDIAN(-{_EXTREME},{_EXTREME},{total})", array=True)
    unusual = f"IF({len(values)}-{known}>{form.usual_gaps},1,0)"
    flags = [
        f"IF(ISNUMBER({value}),0,{unusual if term.often_empty else 1})"
        for value, term in zip(values, form.terms, strict=True)
    ]
    unknown, weights = _span(row.add_each("unknown", flags)), _class_weights(row, form, values)
    row.table("completions", [term.completions for term in form.terms])
    row.table("class_members", np.eye(len(form.classes))[:, form.class_of])
    shares = f"MMULT({weights},class_members)"
    risks = f"(1/(1+EXP(-{log_odds}-MMULT({unknown},completions))))"
    risk = row.add("mean risk", f"SUM({shares}*{risks})/SUM({shares})", array=True)
    variance = row.add("variance", f"SUM({shares}*({risks}-{risk})^2)/SUM({shares})", array=True)
    absolute, relative = map(_n, form.variance_limits)
    limit = f"MAX({absolute},{relative}*{risk}*(1-{risk}),1E-20)"
    return risk, row.add("withheld", f"OR({known}=0,{variance}>{limit})")


def _class_weights(row: PatientRow, form: Form, values: list[str]) -> str:
    """The cells of `Mixture.class_weights`, not yet summing to 1. Bin 0 is an empty cell's."""
    bins, first = [], 1
    for at, (value, term) in enumerate(zip(values, form.terms, strict=True), start=1):
        below = "0"
        if len(term.edges):
            edges = row.table(f"edges_{at}", [_clear_floor(edge) for edge in term.edges])
            below = f"SUMPRODUCT(({edges}<={value})*1)"
        bins.append(f"IF(ISNUMBER({value}),{first}+{below},0)")
        first += len(term.log_chances)
    own = _span(row.add_each("bin", bins))
    chances = np.vstack([term.log_chances for term in form.terms]).T
    numbers = row.table("bin_numbers", np.arange(1, first))
    weights = [
        f"{_n(share)}*EXP(SUMPRODUCT(SUMIF({numbers},{own},{row.table(f'chances_{at}', table)})))"
        for at, (share, table) in enumerate(zip(form.classes, chances, strict=True), start=1)
    ]
    return _span(row.add_each("class", weights))


def _interval(row: PatientRow, form: Form, pieces: str, risk: str) -> tuple[str, str]:
    if form.interval is None:
        return '""', '""'
    floor = row.table("interval_floor", form.interval.floor)
    shifts = row.table("interval_shifts", form.interval.shifts)
    loadings = row.table("interval_loadings", form.interval.loadings)
    reach = f"SQRT({floor}+SUM(({shifts}+MMULT({pieces},{loadings}))^2))"
    odds = row.add("interval factor", f"EXP(MIN({_EXTREME},{reach}))", array=True)
    return f"{risk}/({risk}+(1-{risk})*{odds})", f"{risk}/({risk}+(1-{risk})/{odds})"


def _notes(
    row: PatientRow,
    form: Form,
    letters: list[str],
    texts: list[str],
    typed: list[str],
    values: list[str],
    withheld: str,
) -> str:
    """An expression for the notes, which take the columns' names from the headings."""
    used = {term.field: value for term, value in zip(form.terms, values, strict=True)}
    notes = []
    for at, own in enumerate(form.fields):
        name, value = f"${letters[at]}$1", used.get(at, typed[at])
        outside = '""'
        if own.seen:
            beyond = f"OR({value}<{_n(own.seen[0])},{value}>{_n(own.seen[1])})"
            outside = f'IF({beyond},{name}&" is outside the cohort\'s range. ","")'
        empty = '""' if own.optional else f'{name}&" not measured. "'
        absent = f'IF({texts[at]}="",{empty},{name}&" cannot be used: counted as not measured. ")'
        notes.append(f"IF(ISNUMBER({value}),{outside},{absent})")
    needed = '""'
    # Excel nests at most 64 functions, and a form has fewer columns than that.
    for term in sorted(form.terms, key=lambda term: -term.priority):
        needed = f'IF({used[term.field]}="",${letters[term.field]}$1,{needed})'
    most = row.add("most needed", needed)
    advice = f'IF({withheld},"Too little is known: "&{most}&" would help most. ","")'
    return "&".join([advice, *row.add_each("note", notes)])
