"""Rank perturbed samples of a table, and measure how well the rankings agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcos_automl.components.registry import SELECTORS, Step, member_steps
from pcos_automl.data.wording import counted
from pcos_automl.engine.tasks import Work
from pcos_automl.errors import OptionError
from pcos_automl.measures.arrays import Floats, Ints, Mask
from pcos_automl.measures.folds import assign_folds
from pcos_automl.measures.stability import Form, jensen_shannon_stability, nogueira_stability
from pcos_automl.papers.cohort import PaperCohort
from pcos_automl.papers.tasks import ColumnRanks, PreparedRows, rank
from pcos_automl.papers.workers import Workers

FORMS: tuple[Form, ...] = ("full", "partial", "set")
_RANKING_SELECTORS = [name for name, component in SELECTORS.items() if component.path]
_ENSEMBLES = [Step(name) for name, component in SELECTORS.items() if component.members]
_USUAL_COUNTS = (2, 5, 10, 20, 30)


def training_folds(labels: Ints, groups: Ints, runs: int, seed: int) -> list[Ints]:
    """All rows but one fold's, for each fold. Two folds give disjoint halves."""
    if runs > (patients := int(groups.max()) + 1):
        raise OptionError(f"{counted(patients, 'patient')} cannot fill {runs} folds. Lower --runs.")
    folds = assign_folds(labels, groups, runs, seed)
    return [np.flatnonzero(folds != fold) for fold in range(runs)]


def bootstraps(labels: Ints, groups: Ints, runs: int, seed: int) -> list[Ints]:
    """Patients drawn with replacement within each outcome, so that none can lack a class."""
    rng, sizes = np.random.default_rng(seed), np.bincount(groups)
    positives = np.bincount(groups, weights=labels)
    kinds = positives == 0, (positives > 0) & (positives < sizes), positives == sizes
    strata = [np.flatnonzero(kind) for kind in kinds if kind.any()]
    samples: list[Ints] = []
    for _ in range(runs):
        drawn = np.concatenate([rng.choice(patients, len(patients)) for patients in strata])
        times = np.bincount(drawn, minlength=len(sizes))
        samples.append(np.repeat(np.arange(len(labels)), times[groups]))
    return samples


# In both, a patient's rows come and go together.
SAMPLES = {"folds": training_folds, "bootstraps": bootstraps}


@dataclass(frozen=True)
class StabilityDesign:
    """Which selectors are compared, and on what samples.

    Attributes
    ----------
    over, runs
        The rankings of `runs` training folds, or bootstraps, are compared with each other.
    repeats
        How often that is done, with seeds counted from `seed`.
    intersect
        Read each count as a rank threshold: an ensemble keeps what all its members rank within it.
    """

    selectors: Sequence[Step]
    counts: Sequence[int]
    over: str = "folds"
    runs: int = 5
    repeats: int = 3
    seed: int = 0
    intersect: bool = False

    def __post_init__(self) -> None:
        if self.over not in SAMPLES:
            raise OptionError(f"--over must be {' or '.join(SAMPLES)}, not {self.over}.")
        if self.runs < 2 or self.repeats < 1 or self.seed < 0:
            raise OptionError("--runs must be at least 2, --repeats 1, and --seed 0.")

    def kept(self, ranking: ColumnRanks, count: int) -> Mask:
        return ranking.within(count) if self.intersect else ranking.ranks <= count


@dataclass(frozen=True, eq=False)
class SelectorAgreement:
    """One selector at one count: its measures by repeat, and how often it kept each feature."""

    selector: str
    count: int
    measures: dict[str, list[float]]
    frequency: Floats


def with_members(ensembles: Sequence[Step]) -> list[Step]:
    return [step for ensemble in ensembles for step in (*member_steps(ensemble), ensemble)]


def chosen_selectors(names: Sequence[str]) -> list[Step]:
    """The named selectors; by default both ensembles and their members."""
    if unknown := [name for name in names if name not in _RANKING_SELECTORS]:
        raise OptionError(f"--selector {unknown[0]} is not one of {', '.join(_RANKING_SELECTORS)}.")
    return [Step(name) for name in dict.fromkeys(names)] or with_members(_ENSEMBLES)


def chosen_counts(counts: Sequence[int], width: int) -> list[int]:
    """The given feature counts, or the usual ones that leave some feature out."""
    if width < 2:
        raise OptionError("Stability needs at least two features, and this table has one.")
    if wrong := [count for count in counts if not 0 < count < width]:
        raise OptionError(
            f"--features {wrong[0]} selects nothing from {width} features. Give 1 to {width - 1}."
        )
    return sorted(set(counts)) or [count for count in _USUAL_COUNTS if count < width] or [1]


def measure_stability(
    cohort: PaperCohort, design: StabilityDesign, workers: Workers
) -> list[SelectorAgreement]:
    """An agreement for each count within each selector. The workers hold the cohort."""
    samples = [
        PreparedRows.of(rows, (), seed)
        for seed in range(design.seed, design.seed + design.repeats)
        for rows in SAMPLES[design.over](cohort.labels, cohort.groups, design.runs, seed)
    ]
    works: list[Work[ColumnRanks]] = [
        rank(rows, step) for rows in samples for step in design.selectors
    ]
    rankings, agreements = workers.gather(works), []
    shape = design.repeats, design.runs, -1
    for at, step in enumerate(design.selectors):
        own = rankings[at :: len(design.selectors)]
        ranks = np.reshape([ranking.ranks for ranking in own], shape)
        for count in design.counts:
            kept = np.reshape([design.kept(ranking, count) for ranking in own], shape)
            repeats = list(map(_measures, ranks, kept))
            measures = {name: [repeat[name] for repeat in repeats] for name in repeats[0]}
            agreements.append(SelectorAgreement(step.name, count, measures, kept.mean(axis=(0, 1))))
    return agreements


def _measures(ranks: Ints, kept: Mask) -> dict[str, float]:
    # Jensen-Shannon needs lists of one length, so lists that vary are cut at their mean size.
    size = float(kept.sum(axis=1).mean())
    divergences = {
        form + suffix: jensen_shannon_stability(ranks, round(size), form=form, corrected=corrected)
        for corrected, suffix in ((False, ""), (True, "_corrected"))
        for form in FORMS
    }
    return {"kept": size, **divergences, "nogueira": nogueira_stability(kept)}
