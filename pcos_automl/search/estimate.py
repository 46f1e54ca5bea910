"""The performance to expect on new patients, as it is reported and stored."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pcos_automl.data.dataset import Dataset
from pcos_automl.data.wording import counted, named
from pcos_automl.measures.intervals import (
    Interval,
    bootstrap,
    interval,
    performance,
    refit_widening,
)
from pcos_automl.measures.outcome.metrics import METRICS, Predictions
from pcos_automl.measures.outcome.sample_size import cox_snell_r2, riley_minimum

# Riley's criteria ask for ever more patients as the fit falls to nothing, so it has a floor.
_LEAST_SHARE_OF_MAXIMUM_R2 = 0.05


@dataclass(frozen=True)
class SampleSize:
    """The cohort against Riley's criteria, at the fit that the estimate found."""

    patients: int
    events: int
    events_per_column: float
    riley_minimum: int

    @property
    def too_small(self) -> bool:
        return self.patients < self.riley_minimum


@dataclass(frozen=True)
class Site:
    """Performance at one site, of the model that was built without it."""

    name: str
    rows: int
    positives: int
    metrics: dict[str, Interval]


@dataclass(frozen=True)
class Estimate:
    """Performance of the whole procedure on rows that it never saw.

    Attributes
    ----------
    method, trials, choose
        What it is an estimate for. It is stale once the study differs in any of them.
    outer_trials, outer_features
        For each outer fold: the trials that its search ran, and the columns that it chose.
    baseline, difference
        A plain logistic regression on the same folds, and ours less that, paired by patient.
    cut_short
        A time limit stopped an outer search before the budget that the method asks for.
    """

    method: str
    trials: int
    choose: str
    outer_trials: tuple[int, ...]
    outer_features: tuple[tuple[str, ...], ...]
    metrics: dict[str, Interval]
    baseline: dict[str, Interval]
    difference: dict[str, Interval]
    sample_size: SampleSize
    sites: tuple[Site, ...] = ()
    cut_short: bool = False

    def design(self) -> str:
        """The outer loop in words."""
        fewest, most = min(self.outer_trials), max(self.outer_trials)
        folds = "sites, each left out in turn" if self.sites else "outer folds"
        trials = counted(most, "trial") if fewest == most else f"{fewest} to {most} trials"
        return f"{len(self.outer_trials)} {folds}, with a search of {trials} in each"

    def caveats(self) -> list[str]:
        """What must be said beside its figures."""
        said = []
        if self.cut_short:
            said.append(
                f"Time ran out: the estimate rests on {self.design()}, where the study has "
                f"{self.trials}. It describes a shorter search than the one that chose the model. "
                f"`pcos-automl resume --trials {self.trials}` completes it."
            )
        if unmixed := [site for site in self.sites if site.positives in (0, site.rows)]:
            rest = sum(site.rows for site in self.sites if site not in unmixed)
            said.append(
                f"The AUC compares patients within a site, so it rests on {rest:,} rows only. "
                f"These sites have one outcome alone: {named(site.name for site in unmixed)}."
            )
        return said

    def beats_baseline(self, metric: str) -> bool:
        """Whether the whole interval of the difference is on the better side."""
        gap = self.difference[metric]
        return gap.low > 0 if METRICS[metric].higher_is_better else gap.high < 0

    def verdict(self, metric: str) -> str:
        """One sentence on the comparison, by the study's metric."""
        gap = f"{METRICS[metric].title}, ours less theirs: {self.difference[metric]}"
        if self.beats_baseline(metric):
            return f"The search beat a plain logistic regression. {gap}."
        return f"The search did not beat a plain logistic regression by more than chance. {gap}."

    def sample_verdict(self) -> str:
        size = self.sample_size
        return (
            f"{size.patients} distinct patients, {size.events_per_column:.1f} events per candidate "
            f"column. Riley's criteria ask for {size.riley_minimum} patients, so the sample is "
            f"{'too small' if size.too_small else 'large enough'}."
        )

    def as_json(self, metric: str) -> dict[str, Any]:
        fields = asdict(self)
        fields["sample_size"]["too_small"] = self.sample_size.too_small
        return {**fields.pop("metrics"), **fields, "beats_baseline": self.beats_baseline(metric)}


def compare(
    ours: Predictions, baseline: Predictions, dataset: Dataset
) -> tuple[dict[str, Interval], dict[str, Interval], dict[str, Interval]]:
    """Our metrics, the baseline's and their paired differences, allowing for refitting."""
    groups, widening = dataset.groups, refit_widening(len(np.unique(ours.folds)))
    our_draws, their_draws = bootstrap(ours, groups), bootstrap(baseline, groups)
    own = performance(ours, groups, widening=widening, draws=our_draws)
    theirs = performance(baseline, groups, widening=widening, draws=their_draws)
    gaps = {
        name: interval(own[name].value - theirs[name].value, draws - their_draws[name], widening)
        for name, draws in our_draws.items()
    }
    return own, theirs, gaps


def by_site(predictions: Predictions, dataset: Dataset) -> tuple[Site, ...]:
    if dataset.sites is None or dataset.context is None:
        return ()
    names = dataset.context.columns[dataset.context.names.index(str(dataset.site))].categories
    results = []
    for site in np.unique(dataset.sites):
        rows = dataset.sites == site
        metrics = performance(predictions.take(rows), dataset.groups[rows])
        results.append(Site(names[site], int(rows.sum()), int(dataset.labels[rows].sum()), metrics))
    return tuple(results)


def sample_size(dataset: Dataset, log_loss: float) -> SampleSize:
    columns = max(
        (dataset.features(backbone).levels for backbone in [None, *dataset.backbones]), key=len
    )
    patients, rate = int(dataset.groups.max()) + 1, float(dataset.labels.mean())
    events = min(len(np.unique(dataset.groups[dataset.labels == label])) for label in (0, 1))
    fit = max(cox_snell_r2(rate, log_loss), _LEAST_SHARE_OF_MAXIMUM_R2 * cox_snell_r2(rate, 0.0))
    parameters = sum(max(1, levels - 1) for levels in columns)
    return SampleSize(patients, events, events / len(columns), riley_minimum(parameters, rate, fit))
