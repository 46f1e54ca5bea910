"""A paper as its file in `published/` states it: protocol, grid and published figures."""

from importlib.resources import files
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict

from pcos_automl.components.registry import LEARNERS, NONE, SELECTORS, Step
from pcos_automl.errors import OptionError
from pcos_automl.papers import PAPERS

_STACK = "stack:"


def _step(value: Any) -> Any:
    """Read `name` or `{name: settings}`."""
    if isinstance(value, dict):
        ((name, settings),) = value.items()
        return Step(name, settings)
    return Step(value) if isinstance(value, str) else value


Named = Annotated[Step, BeforeValidator(_step)]


class _Stated(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Selection(_Stated):
    """Which columns an experiment keeps.

    The best `count`; or those that every member of an ensemble ranks within `threshold`; or, with
    neither, the subset that the selector itself prefers.
    """

    selector: Named = NONE
    count: int | None = None
    threshold: int | None = None

    def describe(self) -> str:
        size = f", {self.count}" if self.count else ""
        within = f", threshold {self.threshold}" if self.threshold else ""
        return SELECTORS[self.selector.name].title + size + within


class Experiment(_Stated):
    """One preparation, split and selection, on which several models are tried.

    Attributes
    ----------
    table
        The key of the paper's table that it belongs to.
    steps
        Imputers, clippers, scalers and samplers, in the paper's order.
    test_tenths
        How many tenths of the rows are held out.
    published
        By model, the paper's percentages in the order of its `metrics`. A model is a learner, or
        "stack:" and a meta-learner.
    """

    table: str
    steps: tuple[Named, ...]
    test_tenths: int
    selection: Selection = Selection()
    curves: bool = False
    published: dict[str, list[float | None]]


class Stacking(_Stated):
    """A stack's base: the `best` of the `learners` by cross-validated accuracy, by default all."""

    learners: tuple[str, ...] = ()
    best: int | None = None


class Tuning(_Stated):
    """The learners that TPE tunes, within the settings of the paper's search space."""

    learners: tuple[str, ...] = ()
    trials: int = 0


class Training(_Stated):
    """How models are fitted. The inner folds serve both the tuning and the stack."""

    inner_folds: int = 5
    stacking: Stacking = Stacking()
    tuning: Tuning = Tuning()


class HeadlineRow(_Stated):
    table: str
    selection: Selection
    model: str


class PublishedStability(_Stated):
    """The ensembles whose stability the paper gives, and by selector its percentages and sizes."""

    ensembles: tuple[Named, ...]
    thresholds: tuple[int, ...]
    runs: int
    published: dict[str, list[float]]
    kept: dict[str, list[int]]


class Paper(_Stated):
    """What all papers state.

    Attributes
    ----------
    provenance
        What data the published figures are from.
    guesses
        What the paper leaves open, and how it was settled.
    leak
        What it does to the rows before it splits them.
    average
        How its precision, recall and F1 treat the two classes.
    charts
        What it draws of its models' first seed, for the experiments that are marked `curves`.
    """

    name: str
    citation: str
    provenance: str = "The published figures are from the Kerala table."
    notes: tuple[str, ...] = ()
    guesses: tuple[str, ...]
    leak: str = "resample"
    metrics: tuple[str, ...]
    average: Literal["positive", "macro", "weighted"]
    tables: dict[str, str]
    charts: tuple[Literal["roc", "precision-recall", "confusion"], ...] = ()


class TabularPaper(Paper):
    """A paper on a table of measurements.

    Attributes
    ----------
    width, drop
        How many features the paper selects from, and the catalogue names of those it left out.
    analyses
        What it reports besides its tables, as keys of `ANALYSES`.
    lists
        By selector, the catalogue names of the features that it says were kept.
    facts
        Other figures that it reports, as percentages.
    """

    width: int
    drop: tuple[str, ...] = ()
    training: Training = Training()
    headline: HeadlineRow
    analyses: tuple[str, ...] = ()
    experiments: tuple[Experiment, ...]
    stability: PublishedStability | None = None
    lists: dict[str, list[str]] = {}
    facts: dict[str, float] = {}

    @property
    def leading(self) -> int:
        """The index of the headline's experiment."""
        keys = [(experiment.table, experiment.selection) for experiment in self.experiments]
        return keys.index((self.headline.table, self.headline.selection))


class UltrasoundPaper(Paper):
    """The paper on ovary scans.

    Attributes
    ----------
    side
        The width of the squares that the classical chain and the backbones read.
    kept_share
        The share of the pixels that chi-square and PCA keep.
    headline
        The meta-learner of the headline row.
    published
        By table and model: the `metrics` as shares, then the seconds of training.
    """

    side: int
    test_tenths: int
    kept_share: float
    epochs: int
    pixel_settings: dict[str, dict[str, Any]]
    stack_backbone: str
    stack_learners: tuple[str, ...]
    headline: str
    published: dict[str, dict[str, list[float]]]


def meta_learner(model: str) -> str | None:
    """The learner at the top of a stack; None for a learner on its own."""
    return model.removeprefix(_STACK) if model.startswith(_STACK) else None


def model_title(model: str) -> str:
    meta = meta_learner(model)
    return f"stack under {LEARNERS[meta].title}" if meta else LEARNERS[model].title


def load_paper(name: str) -> TabularPaper | UltrasoundPaper:
    if name not in PAPERS:
        raise OptionError(f"There is no paper {name}. Give one of {', '.join(PAPERS)}.")
    text = files("pcos_automl.papers").joinpath("published", f"{name}.yaml").read_text("utf-8")
    kind = UltrasoundPaper if name == "ultrasound" else TabularPaper
    return kind.model_validate({**yaml.safe_load(text), "name": name})
