"""Type a column of labels: yes and no, ordered answers, or a category."""

from dataclasses import replace

import numpy as np

from pcos_automl.data.infer.candidate import Candidate, Typed, Verdict
from pcos_automl.data.infer.labels import NO, NO_NUMBER, YES, answer, spaceless
from pcos_automl.data.infer.oddities import spread_of
from pcos_automl.data.infer.parsing import Labels, value_key
from pcos_automl.data.infer.scales import ranks_of
from pcos_automl.data.wording import quoted
from pcos_automl.errors import DataError

_MOST_DECLARED = 1000
_MOST_STEPS = 20
_LONGEST_LABEL = 100


def as_declared(cells: Candidate) -> Verdict | None:
    """A category because the user says so, or because the file says so of more than two codes."""
    is_factor = cells.variable.nominal and not cells.strays and 2 < len(cells.labels.keys) <= 50
    if not cells.categorical and not is_factor:
        return None
    return cells.encoded(cells.column("category", _categories(cells)))


def as_yes_no(cells: Candidate) -> Verdict | None:
    """A column in which nearly every label is a way of saying no or yes."""
    words = cells.parsed.words
    if words is None or not {YES, NO} & set(map(answer, set(words.keys) - {"-"})):
        return None
    labels = cells.labels
    counts = labels.counts
    spellings = {}
    answered = strays = 0
    for code in np.argsort(counts, kind="stable"):
        key = labels.keys[code]
        if answer(key) in (YES, NO) and (key != "-" or "+" in labels.keys):
            spellings[answer(key)] = labels.spellings[code]
            answered += counts[code]
        elif key not in NO_NUMBER:
            strays += counts[code]
    # A third answer that many gave, such as "sometimes", makes a category.
    has_third_answer = strays > min(3, answered / 10) + answered / 100
    if has_third_answer or (spellings.keys() <= {YES} and "none" in labels.keys):
        return None
    pair = spellings.get(NO, "No"), spellings.get(YES, "Yes")
    return cells.encoded(cells.column("binary", pair))


def as_ordered(cells: Candidate) -> Verdict | None:
    """Three or more answers, in the order that the file or a known scale gives them."""
    words = cells.parsed.words
    if words is None or (len(words.keys) > _MOST_STEPS and not cells.variable.order):
        return None
    if cells.variable.order:
        given = set(cells.labels.keys)
        order = tuple(label for label in cells.variable.order if value_key(label) in given)
        return ordered_column(cells, tuple(dict.fromkeys(order))) if len(order) > 2 else None
    if len(cells.labels.keys) > _MOST_STEPS:
        return None
    answers = [
        label for label in _categories(cells) if value_key(label) not in NO_NUMBER - {"none"}
    ]
    ranks = ranks_of([value_key(label) for label in answers]) if len(answers) > 2 else None
    if ranks is None or len(set(ranks)) < len(ranks):
        return None
    return ordered_column(
        cells, tuple(label for _, label in sorted(zip(ranks, answers, strict=True)))
    )


def ordered_column(cells: Candidate, order: tuple[str, ...]) -> Verdict:
    """The column whose numbers count the steps of `order`."""
    if len(order) == 2:
        return cells.encoded(cells.column("binary", order))
    verdict = cells.encoded(cells.column("numeric", order))
    column, values = verdict.typed[0].column, verdict.typed[0].values
    spread = spread_of(np.sort(values[~np.isnan(values)]))
    return replace(verdict, typed=[Typed(replace(column, spread=spread), values)])


def as_categories(cells: Candidate, most: int) -> Verdict | None:
    """Up to `most` labels that recur, as comments do not."""
    if not cells.keep and not _recur(cells.labels, most):
        return None
    categories = _categories(cells)
    return cells.encoded(cells.column("binary" if len(categories) == 2 else "category", categories))


def _recur(labels: Labels, most: int) -> bool:
    counts = labels.counts
    if len(counts) > most:
        return False
    once = [len(key) for key, count in zip(labels.keys, counts, strict=True) if count == 1]
    is_short = max(once, default=0) <= _LONGEST_LABEL
    return is_short and (len(counts) <= 4 or len(once) <= counts.sum() / 5)


def _categories(cells: Candidate) -> tuple[str, ...]:
    """The labels, and of those that differ only in their spaces the commonest."""
    labels = cells.labels
    if len(labels.keys) > _MOST_DECLARED:
        raise DataError(
            f"{quoted(cells.name)} has {len(labels.keys):,} different values, and a category may "
            f"have {_MOST_DECLARED:,}. Merge them into fewer, or --drop the column."
        )
    rarest_first = np.argsort(labels.counts, kind="stable").tolist()
    commonest = {spaceless(labels.keys[code]): code for code in rarest_first}
    if "+" not in commonest:
        commonest.pop("-", None)
    return tuple(labels.spellings[code] for code in sorted(commonest.values()))
