"""The errors that users see. Each message names the place, the cause and the fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class EcumeneError(Exception):
    """A failure that the command line prints without a traceback."""

    exit_code = 1


class InputError(EcumeneError):
    """Something is wrong in a study, its files or the command."""

    exit_code = 2

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        return "\n- ".join([f"{len(self.problems)} problems:", *self.problems])


class Problems:
    """Gathers input errors, so that one check reports all of them."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, *problems: str) -> None:
        self.found.extend(problem for problem in problems if problem not in self.found)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note any input error in the block under `place`, and go on after it."""
        try:
            yield
        except InputError as error:
            self.add(*(f"{place}: {problem}" for problem in error.problems))

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def listing(items: Iterable[object], most: int = 10) -> str:
    """Join items for a message, cutting a long list short."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
