"""The performance to expect on new patients, as it is reported and stored."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from pcos_automl.data.wording import counted, named
from pcos_automl.measures.intervals import (
    Interval,
)
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.pipeline.recipe import Recipe

COMPARATOR = "comparator"
Figures = dict[str, Interval]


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
class Capped:
    """Held-out performance when the features or the price are held to `limit`.

    `trial` is what the study itself takes under that limit.
    """

    limit: float
    trial: int
    metrics: Figures
    outer_features: tuple[tuple[str, ...], ...]
    withheld: int


@dataclass(frozen=True, kw_only=True)
class RuleEstimate:
    """Performance of the whole procedure under one rule, on rows that it never saw.

    Attributes
    ----------
    outer_features, outer_recipes
        What each outer search chose.
    agreement
        Nogueira's index of those lists; None where nothing was selected.
    baseline, difference
        The comparator on the same rows, and ours less that, paired by patient.
    withheld
        Rows that got no risk, as too little was known of them. No figure counts them.
    """

    outer_features: tuple[tuple[str, ...], ...]
    metrics: Figures
    baseline: Figures
    difference: Figures
    sample_size: SampleSize
    sites: tuple[Site, ...] = ()
    agreement: float | None = None
    outer_recipes: tuple[Recipe, ...] = ()
    withheld: int = 0

    def times_chosen(self, feature: str) -> int:
        return sum(feature in features for features in self.outer_features)

    def sizes(self) -> str:
        """How many features the outer models have, in words."""
        fewest, most = min(map(len, self.outer_features)), max(map(len, self.outer_features))
        return counted(most, "column") if fewest == most else f"{fewest} to {most} columns"


@dataclass(frozen=True, kw_only=True)
class Estimate(RuleEstimate):
    """The estimate of a study, with the figures of the rule `choose` at its top.

    Attributes
    ----------
    method, trials
        What it is an estimate for. It is stale once the study differs in either.
    outer_trials
        How many trials each outer search ran.
    cut_short
        A time limit stopped the outer searches before the budget that the method asks for.
    comparator
        A logistic regression with a `tuned` penalty, or a `plain` one in a format 1 estimate.
    """

    method: str
    trials: int
    choose: str
    outer_trials: tuple[int, ...]
    cut_short: bool = False
    comparator: str = "plain"
    unit: str = "patient"
    rules: dict[str, RuleEstimate] = field(default_factory=dict)
    by_count: tuple[Capped, ...] = ()
    by_price: tuple[Capped, ...] = ()

    def for_rule(self, rule: str) -> "Estimate | None":
        """The same estimate with another rule's figures at its top, if it has those."""
        if rule == self.choose:
            return self
        return replace(self, choose=rule, **vars(self.rules[rule])) if rule in self.rules else None

    @property
    def shorter(self) -> bool:
        """Whether its outer searches were given fewer trials than the study."""
        return min(self.outer_trials) < self.trials and (self.cut_short or self.method != "full")

    @property
    def comparator_title(self) -> str:
        return (
            "tuned penalised logistic regression"
            if self.comparator == "tuned"
            else "untuned logistic regression"
        )

    def design(self) -> str:
        """The outer loop in words."""
        fewest, most = min(self.outer_trials), max(self.outer_trials)
        folds = "sites, each left out in turn" if self.sites else "outer folds"
        trials = counted(most, "trial") if fewest == most else f"{fewest} to {most} trials"
        return f"{len(self.outer_trials)} {folds}, with a search of {trials} in each"

    def caveats(self) -> list[str]:
        """What must be said beside its figures."""
        said = []
        if self.shorter:
            said.append(
                f"The estimate rests on {self.design()}, where the study has {self.trials}. "
                "It describes a shorter search than the one that chose the model."
            )
        if self.withheld:
            said.append(
                f"The estimate leaves out {counted(self.withheld, 'row')} for which too little "
                "was known to give a risk."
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
        """The comparison by the study's metric, with the difference in AUC too."""
        gap, measure = self.difference[metric], _in_a_sentence(metric)
        if self.beats_baseline(metric):
            finding = "did better than"
        elif gap.low > 0 or gap.high < 0:
            finding = "did worse than"
        else:
            finding = "did not differ by more than chance from"
        names = dict.fromkeys([metric, "roc_auc"])
        gaps = "; ".join(f"in {_in_a_sentence(name)} {self.difference[name]}" for name in names)
        return (
            f"In {measure}, the selected model {finding} the {self.comparator_title}. "
            f"Difference {gaps}."
        )

    def agreement_verdict(self) -> str:
        """The headline for stability, with its limit."""
        models = f"The {len(self.outer_features)} outer models used {self.sizes()}"
        if self.agreement is None:
            return f"{models}."
        return (
            f"{models}, and their lists agree by {self.agreement:.2f} (0 is chance, 1 is perfect). "
            f"They share most of their {self.unit}s, so a new cohort's list would agree less."
        )

    def sample_verdict(self) -> str:
        size = self.sample_size
        return (
            f"{counted(size.patients, self.unit)}, {size.events_per_column:.3g} events per "
            f"candidate column. Riley's criteria ask for {size.riley_minimum} patients, so the "
            f"sample is {'too small' if size.too_small else 'large enough'}."
        )

    def as_json(self, metric: str) -> dict[str, Any]:
        document = _flattened(self)
        document["sample_size"]["too_small"] = self.sample_size.too_small
        return document | {
            "rules": {rule: _flattened(figures) for rule, figures in self.rules.items()},
            "by_count": list(map(_flattened, self.by_count)),
            "by_price": list(map(_flattened, self.by_price)),
            "beats_baseline": self.beats_baseline(metric),
            "shorter_search": self.shorter,
        }


def _flattened(figures: RuleEstimate | Capped) -> dict[str, Any]:
    fields = asdict(figures)
    fields.pop("outer_recipes", None)
    return {**fields.pop("metrics"), **fields}


def _in_a_sentence(metric: str) -> str:
    title = METRICS[metric].title
    return title if title.isupper() or metric == "brier" else title.lower()
