"""Which column is the outcome, and which of its labels is the positive one."""

import re
from collections.abc import Sequence

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.known import known_name
from pcos_automl.data.infer.labels import NO, NO_NUMBER, YES, answer
from pcos_automl.data.infer.parsing import Labels, parse, value_key
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.table import Table
from pcos_automl.data.schema import Target
from pcos_automl.data.spelling import compact, words
from pcos_automl.data.wording import counted, listed, named, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats

_USUAL = re.compile(r"(outcome|target|class|classification|diagnosis|label|classlabel)(yn|01)?")
# These name the outcome only in a yes/no column, and only when no column has a usual name.
_LIKELY = {"y", "status", "result", "disease", "event", "deathevent"}
_OUTCOME_WORDS = {
    *("outcome", "target", "endpoint", "label", "diagnosis", "desenlace", "desfecho", "resultado"),
    *("ergebnis", "endpunkt", "esito", "sonuç", "diagnose", "diagnóstico", "diagnostico"),
}
_HEALTHY = {"normal", "healthy", "control", "controls", "benign"}
_NEGATIONS = ("no", "not", "non", "without")
_MOST_CLASSES = 50


def is_usual_target(name: str) -> bool:
    """Whether a column is plainly an outcome by its name."""
    return known_name(name) == "pcos" or bool(_USUAL.fullmatch(compact(name)))


def find_target(table: Table, options: DataOptions) -> int:
    """The position of the outcome column."""
    if (
        len(table.names) == 1
        and not is_usual_target(table.names[0])
        and table.header.find(options.target or "") is None
    ):
        raise DataError(
            f"The table has one column, {quoted(table.names[0])}. If it should have more, name "
            "the separator with --separator, and check that whole lines are not in quotes."
        )
    if options.target:
        return table.header.require(options.target, "--target")
    if options.no_header:
        return len(table.names) - 1
    taken = {table.header.find(name) for name in (*options.drop, *options.keep)}
    free = [(at, name) for at, name in enumerate(table.names) if at not in taken]
    found = [at for at, name in free if is_usual_target(name)]
    if len(found) == 1:
        found += _rivals(table, found[0], free)
    if not found:
        likely = [at for at, name in free if compact(name) in _LIKELY]
        # As in stroke.csv, whose last column is "stroke".
        likely += [at for at, name in free[-1:] if compact(name) in words(table.name)]
        found = [at for at in set(likely) if _answers(parse(table, at).labels()) == {YES, NO}]
    if len(found) == 1:
        return found[0]
    if found:
        problem = "Several columns could be the outcome"
    else:
        problem = "No column is plainly the outcome"
        start = table.take(np.arange(min(len(table), 2000)))
        ends = [at for at, _ in free if at < 200 or at >= len(free) - 200]
        found = [at for at in reversed(ends) if len(parse(start, at).labels().keys) == 2]
        found.sort(key=lambda at: "pcos" not in words(table.names[at]))
    candidates = named((table.names[at] for at in found or range(len(table.names))), 40)
    raise DataError(f"{problem}. Name it with --target. The candidates are {candidates}.")


def _rivals(table: Table, chosen: int, free: Sequence[tuple[int, str]]) -> list[int]:
    """Other columns of two classes whose headers call them an outcome, as "Outcome (GDM)" does.

    "Diagnosis at referral" is no rival of "Diagnosis": it is named after it.
    """
    subject = set(words(table.names[chosen]))
    return [
        at
        for at, name in free
        if _OUTCOME_WORDS.intersection(words(name))
        and not subject <= set(words(name))
        and len(parse(table, at).labels().keys) == 2
    ]


def _answers(labels: Labels) -> set[str]:
    return {answer(key) for key in labels.keys}


def _key(label: str) -> str:
    return answer(value_key(label))


def choose_classes(name: str, labels: Labels, options: DataOptions) -> Target:
    """Sort the outcome's labels into positive and negative ones."""
    spellings: dict[str, str] = {}
    sizes: dict[str, int] = {}
    given = {_key(label) for label in options.positive + options.negative}
    for key, spelling, count in zip(labels.keys, labels.spellings, labels.counts, strict=True):
        # "Unknown" is no diagnosis, so it must not join "the rest". "None" may well be one.
        unlabelled = key in NO_NUMBER - {"none"} and not (key == "-" and "+" in labels.keys)
        if not unlabelled or answer(key) in given - {NO}:
            spellings.setdefault(answer(key), spelling)
            sizes[answer(key)] = sizes.get(answer(key), 0) + int(count)
    found = listed(
        (f"{quoted(spellings[key])} ({counted(size, 'row')})" for key, size in sizes.items()),
        len(sizes),
        20,
    )
    outcome = f"The outcome {quoted(name)}"
    if len(sizes) < 2:
        held = f"only one class, {found}" if sizes else "no labels"
        raise DataError(f"{outcome} has {held}. A model needs rows of two classes.")
    for label in options.positive + options.negative:
        if _key(label) not in sizes:
            raise DataError(f"{outcome} has no label {quoted(label)}. Its labels are {found}.")
    positive, negative = ({_key(x) for x in side} for side in (options.positive, options.negative))
    if both := positive & negative:
        raise DataError(f"{named(spellings[k] for k in both)} is both --positive and --negative.")
    if len(sizes) > _MOST_CLASSES and not (positive and negative):
        raise DataError(
            f"{outcome} has {len(sizes):,} different values, so it is no class label. Name "
            "another column with --target, or add one that holds two classes."
        )
    if not given:
        if len(sizes) > 2:
            raise DataError(
                f"{outcome} has {len(sizes)} classes: {found}. Make it two with --positive and "
                "--negative; each can be repeated, and one alone means against the rest."
            )
        negative = {a for a in sizes for b in sizes if a != b and _is_plainly_negative(a, b)}
        if len(negative) != 1:
            raise DataError(
                f"{outcome} has the labels {found}. Say which is the condition with --positive."
            )
    positive, negative = positive or sizes.keys() - negative, negative or sizes.keys() - positive
    if not positive or not negative:
        raise DataError(f"{outcome} is left with one class. Its labels are {found}.")
    return Target(
        name,
        tuple(spelling for key, spelling in spellings.items() if key in positive),
        tuple(spelling for key, spelling in spellings.items() if key in negative),
    )


def _is_plainly_negative(key: str, other: str) -> bool:
    if key == NO:
        return other == YES or known_name(other) == "pcos"
    negated = {prefix + compact(other) for prefix in _NEGATIONS}
    return key in _HEALTHY or compact(key) in negated


def outcomes(target: Target, labels: Labels) -> Floats:
    """Each row's 1 or 0; NaN for a row with no label, or with another."""
    classes = dict.fromkeys(map(_key, target.negative), 0) | dict.fromkeys(
        map(_key, target.positive), 1
    )
    if "+" not in labels.keys:
        return labels.mapped(
            [np.nan if k == "-" else classes.get(answer(k), np.nan) for k in labels.keys]
        )
    return labels.mapped([classes.get(answer(key), np.nan) for key in labels.keys])


def left_out(target: Target, labels: Labels, values: Floats) -> Sequence[Finding]:
    """Count the rows that `outcomes` gave no class."""
    codes = labels.codes[np.isnan(values)]
    if not len(codes):
        return []
    empty, others = int((codes < 0).sum()), np.unique(codes[codes >= 0])
    reasons = [f"{empty:,} with no label"] if empty else []
    if len(others):
        spelled = named(labels.spellings[code] for code in others)
        reasons.append(f"{len(codes) - empty:,} with another label ({spelled})")
    message = f"Left out {counted(len(codes), 'row')}: {' and '.join(reasons)}"
    return [Finding("rows_left_out", f"{message} in {quoted(target.name)}.", column=target.name)]
