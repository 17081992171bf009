"""A draft as YAML, with a comment on each value that had to be guessed."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import yaml

MARK = "# GUESS:"

Keys = dict[str, Any]


class Guess(NamedTuple):
    value: Any
    why: str


class Known(NamedTuple):
    """A value that a recognised product settles."""

    value: Any
    why: str


def value_of(entry: Any) -> Any:
    return entry.value if isinstance(entry, Guess | Known) else entry


def name_for(text: str, taken: Collection[str] = ()) -> str:
    """A free name that serves for a layer, a level or a schema."""
    letters = unicodedata.normalize("NFKD", text.replace("{year}", "").casefold())
    words = re.findall("[a-z0-9]+", "".join(x for x in letters if not unicodedata.combining(x)))
    name = "_".join(words)[:40].rstrip("_")
    if not re.match("[a-z]", name) or re.match("pg_|(public|information_schema)$", name):
        name = f"data_{name}".rstrip("_")
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(x for x in (name, *numbered) if x not in taken)


def comment(text: str) -> str:
    """One line, whatever a file's name or a column's may hold."""
    return "".join(x if x.isprintable() else " " for x in text)


def lines(keys: Keys, indent: str = "") -> Iterator[str]:
    for key, entry in keys.items():
        value = value_of(entry)
        mark = {Guess: MARK, Known: "#"}.get(type(entry))
        why = f"  {mark} {comment(entry.why)}" if mark else ""
        if isinstance(value, dict) and value and not why:
            yield f"{indent}{_inline(key)}:"
            yield from lines(value, indent + "  ")
        else:
            yield f"{indent}{_inline(key)}: {_inline(value)}{why}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)}: {_inline(x)}" for key, x in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return f"{value:.10g}"
    if re.fullmatch(r"(?i)(?!(null|true|false)$)[a-z][a-z0-9_./-]*", value):
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
