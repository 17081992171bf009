"""The errors that users see. Each message names the place, the cause and the fix."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto

LIKELY = 0.75  # of their letters that two spellings of one word share


class Code(Enum):
    """What other code may need to know of a problem, without reading its words."""

    OTHER = auto()
    FOLLOWS = auto()  # only the result of another problem, which says why
    UNDEFINED = auto()  # a name that the study does not define
    NO_ZONES = auto()  # a grid with nothing to cover
    NO_CRS = auto()
    NO_COLUMN = auto()


@dataclass(frozen=True)
class Problem:
    text: str
    fix: str = ""
    code: Code = Code.OTHER
    place: tuple[str, ...] = ()  # from the outside in, such as a file and then a dotted key
    subject: str = ""  # the name that it is about

    def __str__(self) -> str:
        return ": ".join([*self.place, f"{self.text} {self.fix}".rstrip()])

    def at(self, place: str) -> "Problem":
        return replace(self, place=(place, *self.place))


class EcumeneError(Exception):
    """A failure that the command line prints without a traceback."""

    exit_code = 1


class InputError(EcumeneError):
    """Something is wrong in a study, its files or the command."""

    exit_code = 2

    def __init__(self, *problems: str | Problem) -> None:
        super().__init__(*problems)
        self.problems = tuple(Problem(x) if isinstance(x, str) else x for x in problems)

    def __str__(self) -> str:
        count = [f"{len(self.problems)} problems:"] * (len(self.problems) > 1)
        return "\n- ".join([*count, *map(str, self.problems)])


class Problems:
    """Gathers input errors, so that one check reports all of them."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, *problems: Problem) -> None:
        self.found.extend(problem for problem in problems if problem not in self.found)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Note any input error in the block under `place`, and go on after it."""
        try:
            yield
        except InputError as error:
            self.add(*(problem.at(place) for problem in error.problems))

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*[x for x in self.found if x.code is not Code.FOLLOWS] or self.found)


def likely_meant(word: str, choices: Collection[str]) -> str | None:
    """The one choice that a misspelt word is likely to mean.

    Names that differ in a digit, such as those of two years, are different things.
    """
    word = word.casefold()
    by_case = {x.casefold(): x for x in choices if re.findall(r"\d", x) == re.findall(r"\d", word)}
    close = difflib.get_close_matches(word, by_case, 2, LIKELY)
    ratios = {difflib.SequenceMatcher(None, x, word).ratio() for x in close}
    return by_case[close[0]] if close and len(ratios) == len(close) else None


def near_match(word: str, choices: Collection[str]) -> str | None:
    """A question that offers the choice which a misspelt word may mean."""
    return f"Did you mean `{meant}`?" if (meant := likely_meant(word, choices)) else None


def suggestion(word: str, choices: Collection[str]) -> str:
    """The end of a message about a misspelt word."""
    listed = (
        f"The choices are {listing(dict.fromkeys(choices), 30)}." if choices else "There are none."
    )
    return near_match(word, choices) or listed


def counted(number: float, one: str, several: str = "") -> str:
    """A number with its noun, such as `1 row` or `1,200 rows`."""
    return f"{number:,.10g} {one if number == 1 else several or one + 's'}"


def listing(items: Iterable[object], most: int = 10) -> str:
    """Join items for a message, cutting a long list short."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
