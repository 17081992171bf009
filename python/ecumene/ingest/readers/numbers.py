"""Numbers as people write them: with a decimal point or comma, and with thousands marked or not.

A column is read in each style that all its cells fit. If two styles disagree, it is ambiguous.
"""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecumene.geo.grid import Array

BLANKS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"]
SPACERS = " '’"  # mark thousands beside either decimal mark
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# What follows a count to say how it came about: letters, signs, or a footnote's number. Letters
# that multiply it, as in `12 k`, are no flag.
FLAG = re.compile(
    r"(?i)(?<=[\d:.…–-])\s*(?:(?!(?:k|m|mn|bn|mio?|mil|mln|tsd|th|tys|cr)\b)[a-z]{1,3}\)?"
    rf"|[*†‡§]+|[{RAISED}⁽⁾]+\)?|\(\w{{1,8}}\)|\[\w{{1,8}}\]|(?<=\s)\d\))$"
)
HUGE = 1e15  # no measurement is so large, and many marks for missing data are
SAMPLE = 200  # cells that are enough to rule most styles out


class Style(NamedTuple):
    decimal: str
    thousands: str  # any of these characters

    @property
    def pattern(self) -> str:
        mark, gap = re.escape(self.decimal), f"[{self.thousands}]"
        # Ungrouped, in threes, or in India's lakhs and crores.
        whole = rf"\d+|[1-9]\d{{0,2}}({gap}\d{{3}})+|[1-9]\d?({gap}\d\d)+{gap}\d{{3}}"
        return rf"^[-+]?(({whole})({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$"


def styles(decimal: str | None, thousands: str | None) -> list[Style]:
    """The styles that the `decimal` and `thousands` settings leave open."""
    return [
        Style(mark, SPACERS + other * (thousands in (None, other)))
        for mark, other in ((".", ","), (",", "."))
        if decimal in (None, mark) and thousands != mark
    ]


def readings(texts: Array, among: list[Style]) -> dict[Style, Array]:
    """The numbers in each of the styles that fit most texts.

    A blank gives NaN, and a text that does not fit gives infinity.
    """
    cells = pc.utf8_trim_whitespace(pa.array(texts, pa.string()))
    if not pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        # Turns no-break spaces and full-width digits into plain ones, but no footnote's mark.
        cells = pc.replace_substring_regex(cells, f"[{RAISED}]", "^")
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    cells = pc.if_else(pc.is_in(cells, pa.array(BLANKS)), None, cells)
    likely = [x for x in among if not np.isinf(_read(cells[:SAMPLE], x)).any()]
    found = {style: _read(cells, style) for style in likely or among}
    misfits = {style: np.isinf(numbers).sum() for style, numbers in found.items()}
    return {style: found[style] for style in found if misfits[style] == min(misfits.values())}


def _read(cells: pa.Array, style: Style) -> Array:
    if style.decimal == "." or not pc.any(pc.match_substring(cells, ".")).as_py():
        with suppress(pa.ArrowInvalid):  # plain numbers, which are ten times as fast
            return _floats(cells)
    fits = pc.match_substring_regex(cells, style.pattern)
    plain = pc.replace_substring_regex(cells, f"[{style.thousands}]", "")
    return _floats(pc.if_else(fits, pc.replace_substring(plain, style.decimal, "."), "inf"))


def _floats(cells: pa.Array) -> Array:
    return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def is_nodata(stored: Array, nodata: float) -> Array:
    # Programs round huge marks differently in the tag and in the cells.
    if stored.dtype.kind == "f" and abs(nodata) > 1e38:
        return stored > 1e38 if nodata > 0 else stored < -1e38
    if stored.dtype.kind == "f" and abs(nodata) >= HUGE:
        return abs(stored / nodata - 1) < 1e-3
    return stored == nodata


def beyond(values: Array, low: float | None, high: float | None) -> Array:
    """Which values lie outside a range, either end of which may be open."""
    return (values < (-np.inf if low is None else low)) | (
        values > (np.inf if high is None else high)
    )
