"""recipe.json: all that a model is, apart from its fitted parameters."""

from dataclasses import dataclass, field

from pcos_automl.data.options import NO_OPTIONS, DataOptions
from pcos_automl.data.schema import Schema
from pcos_automl.measures.intervals import Interval
from pcos_automl.pipeline.recipe import Recipe

FORMAT = 1


@dataclass(frozen=True)
class Origin:
    """Where a recipe came from.

    `estimate` is the study's, and None unless this is the pipeline that the study's rule chose.
    """

    study: str = ""
    trial: int | None = None
    seed: int = 0
    data_options: DataOptions = NO_OPTIONS
    stability: float | None = None
    estimate: dict[str, Interval] | None = None
    verdicts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Manifest:
    """A model's description.

    Attributes
    ----------
    schema
        Lists only the columns that the model needs.
    probe
        The risks of a few made-up patients, which loading checks.
    digest
        The SHA-256 of pipeline.skops.
    """

    recipe: Recipe
    schema: Schema
    origin: Origin
    threshold: float
    rows: int
    positives: int
    synthetic: bool
    caveats: tuple[str, ...]
    versions: dict[str, str] = field(default_factory=dict)
    probe: tuple[float, ...] = ()
    digest: str = ""
    format: int = FORMAT
