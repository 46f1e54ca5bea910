"""What Qualtrics and REDCap add to a table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pcos_automl.data.dataset import Finding
from pcos_automl.data.read.cells import filled, texts
from pcos_automl.data.read.table import Table
from pcos_automl.data.spelling import compact
from pcos_automl.data.wording import counted, named
from pcos_automl.measures.arrays import Ints

# Each tool's own columns, after the names by which its exports are known. All are in compact form.
_OWN_COLUMNS = {
    r"responseid": (
        r"(start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished"
        r"|recipient\w+|external(data)?reference|location(latitude|longitude|accuracy)"
        r"|distributionchannel|userlanguage|responsetype|q(recaptcha|relevantid)\w+"
    ),
    r"recordid|redcap\w+|eventname": (
        r"redcap\w+|eventname|repeat(instrument|instance)|complete\d*|\w+complete|\w+timestamp"
    ),
}
_EVENT = re.compile(r"redcapeventname|eventname|(redcap)?repeatinstrument")
_FORM_STATES = {"", "0", "1", "2", "Incomplete", "Unverified", "Complete"}
_QUICK_SIGN = re.compile(r"(?i)response.?id|record.?id|redcap|event.name")


def tidy_survey(table: Table) -> Table:
    """Mark a survey tool's own columns, and join each REDCap record's events."""
    if not _QUICK_SIGN.search("\n".join(table.names)):
        return table
    keys = [compact(name) for name in table.names]
    own = [
        at
        for sign, pattern in _OWN_COLUMNS.items()
        if any(re.fullmatch(sign, key) for key in keys)
        for at, key in enumerate(keys)
        if re.fullmatch(pattern, key) and _is_plausibly_own(table, at, key)
    ]
    table = table.describing([table.names[at] for at in own], bookkeeping=True)
    # An export of labels has no "redcap" in its headers, but has each form's "Complete?".
    is_redcap = any(key.startswith(("redcap", "complete")) for key in keys)
    if is_redcap and any(_EVENT.fullmatch(key) for key in keys[1:]):
        return _join_events(table, [at for at in range(1, len(keys)) if at not in own])
    return table


def _is_plausibly_own(table: Table, at: int, key: str) -> bool:
    """A form's state is told from a question such as "treatment_complete" by its values."""
    if "complete" not in key:
        return True
    states = set(texts(table.cells[at]))
    return states <= _FORM_STATES and bool(states & {"2", "Complete"})


def _join_events(table: Table, answers: list[int]) -> Table:
    """Give each row of a record the answers that the record has only once.

    REDCap puts the record first, and spreads its forms over a row for each event.
    """
    records = pd.factorize(np.array(texts(table.cells[0]), dtype=object))[0]
    firsts = np.unique(records, return_index=True)[1]
    if len(firsts) == len(table) or not filled(table.cells[0]).all():
        return table
    cells, varying = list(table.cells), []
    for at in answers:
        source = _only_answers(np.array(texts(cells[at]), dtype=object), records, firsts)
        if source is None:
            varying.append(table.names[at])
        else:
            cells[at] = cells[at].take(source)
    message = f"The {len(table):,} REDCap events of {counted(len(firsts), 'record')} were joined"
    if varying:
        message += (
            f": each row has the answers that its record gave once. {named(varying)} differ "
            "between a record's events, so each event stays a row with its own values of these."
        )
    else:
        message += ", a row for each record."
    findings = (*table.findings, Finding("events", message, shareable=True))
    table = replace(table, cells=tuple(cells), findings=findings)
    return table if varying else table.take(firsts)


def _only_answers(cells: np.ndarray, records: Ints, firsts: Ints) -> Ints | None:
    """For each row, a row of its record that has the answer; None if a record has two answers."""
    answered = np.flatnonzero(cells != "")
    source = firsts.copy()
    source[records[answered]] = answered
    agree = (cells[source[records[answered]]] == cells[answered]).all()
    return np.asarray(source[records]) if agree else None
