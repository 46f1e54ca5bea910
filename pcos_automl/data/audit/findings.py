"""Leaks, doubtful values, and whether a cohort is large enough to search."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import numpy as np

from pcos_automl.data.dataset import Block, Dataset, Finding
from pcos_automl.data.schema import Column
from pcos_automl.data.spelling import words
from pcos_automl.data.wording import counted, named, quoted
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats, Ints, Mask

LEAK_AUC, SUSPECT_AUC, GAPS_AUC = 0.99, 0.95, 0.7
# Five folds within five folds then leave every training part at least six, and every test part one.
FEWEST_PATIENTS = 10
_MOST_OF_A_KIND = 20
_FILLERS = {"y", "n", "yes", "no", "0", "1", "has", "is", "of", "the", "status", "class"}
# These say what an outcome is only where its header has no other word.
_GENERIC_WORDS = {"result", "event", "outcome", "target", "classification", "diagnosis", "label"}


def require_searchable(dataset: Dataset) -> None:
    """Raise a `DataError` that gives every reason why the dataset must not be searched."""
    # Counted afresh, because images may have joined more rows into one patient since the audit.
    sizes = size_findings(dataset)
    reasons = [finding.message for finding in (*dataset.findings, *sizes) if finding.blocking]
    if not dataset.schema.imaging and not any(block.columns for block in dataset.blocks.values()):
        why = "; ".join(f"{quoted(gone.name)}: {gone.reason}" for gone in dataset.dropped[:10])
        reasons.append(f"No column is left to learn from ({why or 'there is only the outcome'}).")
    if reasons:
        raise DataError("\n".join(dict.fromkeys(reasons)))


def size_findings(dataset: Dataset) -> Iterator[Finding]:
    """Whether each class has enough patients for nested folds, and none outweighs a fold."""
    labels, groups, unit = dataset.labels, dataset.groups, dataset.unit
    if (largest := int(np.bincount(groups).max())) > max(len(groups) / 5, 10):
        message = (
            f"{largest:,} of the {len(groups):,} rows count as one patient. If they share a "
            "placeholder for an unknown identifier, declare it with --missing COLUMN=VALUE."
        )
        yield Finding("large_group", message, shareable=True)
    for label, side in ((1, "positive"), (0, "negative")):
        patients = len(np.unique(groups[labels == label]))
        if patients < FEWEST_PATIENTS:
            message = (
                f"Too few {side}s for the folds: {counted(patients, unit)}, where five folds "
                f"nested in five need {FEWEST_PATIENTS} of each class. Add patients."
            )
            yield Finding("too_few", message, blocking=True, shareable=True)


def auc_of(scores: Floats, positive: Mask) -> float:
    """The AUC of the filled cells, in whichever direction is higher."""
    filled = scores == scores
    cases, controls = np.sort(scores[positive & filled]), np.sort(scores[~positive & filled])
    if not len(cases) or not len(controls):
        return 0.5
    wins = (controls.searchsorted(cases, "left") + controls.searchsorted(cases, "right")).sum()
    auc = float(wins) / (2 * len(cases) * len(controls))
    return max(auc, 1 - auc)


def chance_auc(positive: Mask) -> float:
    """The AUC that is three standard errors above a coin toss."""
    return float(0.5 + 3 * np.sqrt((1 / positive.sum() + 1 / (~positive).sum()) / 12))


def _column_auc(values: Floats, positive: Mask, category: bool) -> float:
    # Codes have no order, so each stands for its share of positives; small whole numbers may be
    # codes too.
    if category or not (values[0] % 1 > 0 or (values % 1 > 0).any()):
        filled = ~np.isnan(values)
        distinct, codes = np.unique(values[filled], return_inverse=True)
        if category or len(distinct) <= min(10, len(codes) / 10):
            rates = np.bincount(codes, positive[filled]) / np.bincount(codes)
            return auc_of(rates[codes], positive[filled])
    return auc_of(values, positive)


def leak_findings(
    block: Block, labels: Ints, target: str, kept: Collection[str]
) -> Iterator[Finding]:
    """Columns that give the outcome away, by their values, their gaps or their names."""
    positive = labels == 1
    named_as = set(words(target)) - _FILLERS
    subject = named_as - _GENERIC_WORDS or named_as
    for column, values in zip(block.columns, np.ascontiguousarray(block.values.T), strict=True):
        auc = _column_auc(values, positive, column.kind == "category")
        gaps = np.isnan(values)
        how = "alone"
        if gaps.any() and (by_gaps := auc_of(gaps.astype(float), positive)) > auc:
            auc, how = by_gaps, "by its empty cells alone"
        if auc >= SUSPECT_AUC:
            yield _leak(column, f"{how} reaches an AUC of {auc:.3f}", auc, column.feature in kept)
        if subject and subject <= set(words(column.feature)):
            name = quoted(column.feature)
            message = (
                f"{name} is named after the outcome. If it is known only after the diagnosis, "
                f"pass --drop {name}."
            )
            yield Finding("named_after_target", message, column=column.feature, shareable=True)


def _leak(column: Column, evidence: str, auc: float, kept: bool) -> Finding:
    fact, name = f"{quoted(column.name)} {evidence}", quoted(column.feature)
    finding = Finding("leak", "", column=column.feature, shareable=True)
    if auc < LEAK_AUC:
        advice = f"If it is known only after the diagnosis, pass --drop {name}."
        return replace(finding, kind="strong_column", message=f"{fact}. {advice}")
    if kept:
        advice = "It was kept by request; if it gives the outcome away, figures are too high."
        return replace(finding, message=f"{fact}. {advice}", caveat=True)
    advice = f"Pass --drop {name}, or --keep {name} if it is truly known before the diagnosis."
    message = f"{fact}, so it seems to leak the outcome. {advice}"
    return replace(finding, message=message, blocking=True)


def gap_findings(block: Block, labels: Ints, kept: Collection[str]) -> Iterator[Finding]:
    """Whether it predicts the outcome that a measurement was taken at all."""
    positive, empty = labels == 1, np.isnan(block.values)
    gaps = {block.columns[at].feature: empty[:, at] for at in np.flatnonzero(empty.any(axis=0))}
    if not gaps or positive.all() or not positive.any():
        return
    alone = {name: auc_of(cells.astype(float), positive) for name, cells in gaps.items()}
    auc = max(auc_of(np.sum(list(gaps.values()), axis=0, dtype=float), positive), *alone.values())
    if auc < max(GAPS_AUC, chance_auc(positive)):
        return
    worst = sorted(alone, key=alone.__getitem__, reverse=True)[:3]
    message = (
        f"Empty cells predict the outcome (AUC {auc:.2f}), most of all in {named(worst)}. A "
        "model may learn which tests were ordered, and that may not hold in another clinic."
    )
    finding = Finding("informative_missing", message, shareable=True)
    # A column whose gaps do so alone has a finding of its own.
    if auc < LEAK_AUC or alone[worst[0]] >= LEAK_AUC:
        yield finding
    elif any(name in kept for name in worst):
        yield replace(finding, caveat=True)
    else:
        advice = f"Pass --drop for such columns, or --keep {quoted(worst[0])} to search anyway."
        yield replace(finding, message=f"{message} {advice}", blocking=True)


def condensed(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The findings, gravest first, and of a kind that very many columns share only the first."""
    seen: Counter[Finding] = Counter()
    shown = []
    for finding in dict.fromkeys(findings):
        kind = replace(finding, message="", column=None)
        seen[kind] += 1
        if seen[kind] <= _MOST_OF_A_KIND:
            shown.append(finding)
    shown += [
        replace(kind, message=f"{count - _MOST_OF_A_KIND:,} more findings of the kind {kind.kind}.")
        for kind, count in seen.items()
        if count > _MOST_OF_A_KIND
    ]
    return tuple(sorted(shown, key=lambda finding: (not finding.blocking, not finding.caveat)))
