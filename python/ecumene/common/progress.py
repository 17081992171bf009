"""Progress and notes on standard error: live bars on a terminal, plain lines elsewhere."""

import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

T = TypeVar("T")

SECONDS_BETWEEN_LINES = 10

console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    TimeElapsedColumn(),
    console=console,
    transient=True,
    disable=not console.is_terminal,
)
_bars_lock = threading.Lock()


def say(message: str) -> None:
    console.print(message)


@contextmanager
def muted() -> Iterator[None]:
    """Say nothing within this block."""
    was_quiet, console.quiet = console.quiet, True
    try:
        yield
    finally:
        console.quiet = was_quiet


class Step:
    """A long step, shown while its `with` block runs."""

    def __init__(self, title: str, total: int | None = None) -> None:
        self.title, self.total, self.done = title, total, 0
        self._last_line = time.monotonic()

    def __enter__(self) -> "Step":
        with _bars_lock:
            _bars.start()
            self._task = _bars.add_task(self.title, total=self.total)
        return self

    def advance(self, by: int = 1, title: str | None = None) -> None:
        self.done += by
        self.title = title or self.title
        _bars.update(self._task, completed=self.done, total=self.total, description=self.title)
        if _bars.disable and time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            say(f"{self.title}: {self.done:,}" + (f" of {self.total:,}" if self.total else ""))

    def __exit__(self, *_: object) -> None:
        with _bars_lock:
            _bars.remove_task(self._task)
            if not _bars.tasks:
                _bars.live.stop()


def tracked(items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """Pass items on, and show how many have gone by. A collection is its own total."""
    with Step(title, len(items) if isinstance(items, Sized) else total) as step:
        for item in items:
            yield item
            step.advance()
