"""A search space as its YAML file states it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PositiveInt,
    Tag,
    ValidationError,
    model_validator,
)

from pcos_automl.errors import OptionError
from pcos_automl.pipeline.stages import STAGES

# The wheel carries the spaces inside the package; a clone has them beside it.
_PACKAGE = Path(__file__).parents[1]
BUNDLED = next(
    folder / "search_spaces"
    for folder in (_PACKAGE, _PACKAGE.parent)
    if (folder / "search_spaces").is_dir()
)

Value = bool | int | float | str | None


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Range(_Strict):
    """A hyperparameter that takes any value between two, whole if both are whole."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("low must not exceed high, and must be above 0 on a log scale")
        return self


def _listed(value: Any) -> Any:
    return [_number(item) for item in (value if isinstance(value, list) else [value])]


def _number(value: Any) -> Any:
    """YAML 1.1 reads 1e-3 as text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _by_name(value: Any) -> Any:
    """Accept a name, a list of names, or names with or without settings."""
    if isinstance(value, str) or (isinstance(value, list) and all(map(_is_name, value))):
        return {name: {} for name in _listed(value)}
    return {key: item or {} for key, item in value.items()} if isinstance(value, dict) else value


def _is_name(value: Any) -> bool:
    return isinstance(value, str)


def _choices(key: str) -> AfterValidator:
    def known(chosen: Any) -> Any:
        names = [chosen] if isinstance(chosen, str) else chosen
        if unknown := [name for name in names if name not in STAGES[key].components]:
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(STAGES[key].components)}")
        return chosen

    return AfterValidator(known)


Setting = Annotated[
    Annotated[Range, Tag("range")]
    | Annotated[list[Value], Field(min_length=1), BeforeValidator(_listed), Tag("values")],
    Discriminator(lambda value: "range" if isinstance(value, dict | Range) else "values"),
]
Choices = Annotated[dict[str, dict[str, Setting]], Field(min_length=1), BeforeValidator(_by_name)]
Names = Annotated[list[str], BeforeValidator(lambda value: _listed(value) if value else [])]


class Start(_Strict):
    """A recipe to try first. What it leaves out takes the space's first entry or value."""

    learners: Annotated[list[str], Field(min_length=1), _choices("learners")]
    imputer: Annotated[str, _choices("imputer")] | None = None
    outliers: Annotated[str, _choices("outliers")] | None = None
    scaler: Annotated[str, _choices("scaler")] | None = None
    sampler: Annotated[str, _choices("sampler")] | None = None
    selector: Annotated[str, _choices("selector")] | None = None
    meta: Annotated[str, _choices("meta")] | None = None
    feature_count: PositiveInt | None = None
    settings: dict[str, Value] = {}
    default_for: list[Literal["stable", "score", "small", "readable"]] = []


class Favoured(_Strict):
    """What usually does best: TPE's prior. Entries that the space lacks are passed over."""

    learners: Annotated[Names, _choices("learners")] = []
    imputer: Annotated[Names, _choices("imputer")] = []
    outliers: Annotated[Names, _choices("outliers")] = []
    scaler: Annotated[Names, _choices("scaler")] = []
    sampler: Annotated[Names, _choices("sampler")] = []
    selector: Annotated[Names, _choices("selector")] = []
    meta: Annotated[Names, _choices("meta")] = []


class Space(_Strict):
    """The components that a search may combine, each with the settings that it may take."""

    description: str = ""
    imputer: Annotated[Choices, _choices("imputer")] = {"median": {}}
    outliers: Annotated[Choices, _choices("outliers")] = {"none": {}}
    scaler: Annotated[Choices, _choices("scaler")] = {"zscore": {}}
    sampler: Annotated[Choices, _choices("sampler")] = {"none": {}}
    selector: Annotated[Choices, _choices("selector")] = {"none": {}}
    learners: Annotated[Choices, _choices("learners")]
    meta: Annotated[Choices, _choices("meta")] = {"average": {}}
    feature_count: Annotated[list[PositiveInt], BeforeValidator(_listed)] = []
    max_learners: PositiveInt | None = None
    rank_after_sampling: bool = False
    distil: bool = False
    calibration: Literal["sigmoid", "shrunk"] = "sigmoid"
    backbones: list[str] = []
    favoured: Favoured = Favoured()
    portfolio: list[Start] = []

    def choices(self, key: str) -> dict[str, dict[str, Range | list[Value]]]:
        return dict(getattr(self, key))


def load_space(source: str | Path | Mapping[str, Any]) -> Space:
    """A bundled space by name, a YAML file, or the same content as a mapping."""
    label = "The space" if isinstance(source, Mapping) else f"The space {source}"
    content = dict(source) if isinstance(source, Mapping) else _read(source)
    own = content.keys() & STAGES.keys()
    if (parent := content.pop("extends", None)) is not None:
        if parent not in bundled_spaces():
            raise OptionError(f"{label}, extends: {parent!r} is not one of {bundled_spaces()}.")
        content = load_space(parent).model_dump() | content
    try:
        space = Space.model_validate(content)
    except ValidationError as error:
        problems = [
            ".".join(str(part) for part in found["loc"] if part not in ("range", "values"))
            + ": "
            + found["msg"].removeprefix("Value error, ").replace("Extra inputs", "such keys")
            for found in error.errors()
        ]
        raise OptionError(f"{label} is not valid. " + "; ".join(problems) + ".") from None
    if source not in bundled_spaces():
        # Imported here because it loads the learners, which a bundled space can do without.
        from pcos_automl.space.rehearsal import rehearse

        for key in sorted(own):
            rehearse(key, space.choices(key), label)
    return space


def bundled_spaces() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.yaml"))


def _read(source: str | Path) -> dict[str, Any]:
    path = BUNDLED / f"{source}.yaml" if source in bundled_spaces() else Path(source)
    if not path.is_file():
        names = ", ".join(bundled_spaces())
        raise OptionError(f"There is no space {source}. Give a YAML file, or one of {names}.")
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise OptionError(f"The space {source} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise OptionError(f"The space {source} must be a mapping with at least the key `learners`.")
    return content
