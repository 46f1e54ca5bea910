"""What the engine asks of a task, and how a worker runs a batch of them."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

from pcos_automl.errors import LibraryError

T = TypeVar("T")


class Task(Protocol):
    """A pure function of its fields and the bench. It is hashable, and its own cache key."""

    @property
    def cached(self) -> bool:
        """Whether its result, which must then have `nbytes`, is kept for later requests."""

    @property
    def batch(self) -> Hashable:
        """Tasks with the same batch that are asked for together run together."""

    def run(self, bench: Any, shared: dict[str, Any]) -> Any:
        """`bench` is what every worker holds. `shared` lasts as long as the batch."""


# A generator that yields the tasks that it needs, and is sent their results.
Work: TypeAlias = Generator[Sequence[Task], list[Any], T]


@dataclass(frozen=True)
class Failure:
    """Why a task has no result. A `lost` task may succeed if it is tried again.

    A `fatal` cause lies in the installation: it stops the search and is held against no recipe.
    """

    reason: str
    lost: bool = False
    fatal: bool = False


def run_batch(bench: object, tasks: list[Task]) -> list[Any]:
    """Run tasks of one batch, giving a result or a `Failure` for each."""
    results: list[Any] = []
    shared: dict[str, Any] = {}
    for task in tasks:
        try:
            result = task.run(bench, shared)
        except LibraryError as error:
            result = Failure(str(error), fatal=True)
        except MemoryError:
            result = Failure("a worker ran out of memory", lost=True)
        except Exception as error:  # Whatever a library raises fails one trial, not the study.
            result = Failure(f"{type(error).__name__}: {error}".strip()[:500])
        results.append(result)
    return results
