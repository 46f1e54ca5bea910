"""The flags that say how to read DATA, written once for every command that takes it."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from pcos_automl.data.options import NO_OPTIONS, DataOptions

# For each field of DataOptions: what its flag takes, and its help.
_FLAGS = {
    "target": ("COLUMN", "The outcome column."),
    "positive": ("LABEL", "A label that means the condition. Repeatable."),
    "negative": ("LABEL", "A label that means its absence. Repeatable."),
    "group": ("COLUMN", "The column that names the patient, whose rows share a fold."),
    "group_pattern": ("REGEX", "The part of that column, in brackets, that names the patient."),
    "site": ("COLUMN", "The column that says where a patient was seen. Never a feature."),
    "ids_per_site": (None, "Each site numbers its own patients."),
    "drop": ("COLUMN", "Leave out a column, set:ultrasound or set:laboratory. Repeatable."),
    "keep": (
        "COLUMN",
        "Use a column as it is, or pass a stop: resampled, similar-rows. Repeatable.",
    ),
    "categorical": ("COLUMN", "Read a column's values as categories. Repeatable."),
    "missing": ("COLUMN=VALUE", "A code that means not measured. Repeatable."),
    "sheet": ("NAME", "The sheet or R data frame to read. Repeat it to stack sheets."),
    "no_header": (None, "The first row is a patient. The last column is the outcome."),
    "separator": ("CHARACTER", "A text file's separator, or tab or space, if it is misjudged."),
    "decimal": ("point|comma", "The decimal mark, where 1,234 could be read two ways."),
    "encoding": ("NAME", "A text file's encoding, such as cp1251, if not Unicode or Western."),
}

Command = Callable[..., None]


def _parameter(name: str) -> inspect.Parameter:
    metavar, text = _FLAGS[name]
    default = getattr(NO_OPTIONS, name)
    kind: Any = {(): list[str] | None, False: bool, None: str | None}[default]
    flag = typer.Option(
        "--" + name.replace("_", "-"), metavar=metavar, help=text, rich_help_panel="Data"
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind, flag],
    )


def with_some_data_options(*names: str) -> Callable[[Command], Command]:
    """Like `with_data_options`, for a command to which only these fields apply."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            given = {name: value for name in names if (value := arguments.pop(name))}
            fields: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in given.items()
            }
            command(**arguments, data_options=DataOptions(**fields))

        own = inspect.signature(command, eval_str=True).parameters
        parameters = [own[name] for name in own if name != "data_options"]
        parameters += map(_parameter, names)
        # Typer reads both the signature and the annotations.
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def with_data_options(command: Command) -> Command:
    """Give a command the data flags, and pass them to it as its parameter `data_options`."""
    return with_some_data_options(*_FLAGS)(command)
