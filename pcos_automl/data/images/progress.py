"""Progress through a long list, on standard error."""

from collections.abc import Collection, Iterable
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track

Item = TypeVar("Item")


def progress(items: Collection[Item], task: str) -> Iterable[Item]:
    console = Console(stderr=True)
    if not console.is_terminal:
        # A log would get the bar only when it is full.
        console.print(f"{task}...", markup=False, highlight=False, soft_wrap=True)
        return items
    return track(items, escape(task), console=console, transient=True)
