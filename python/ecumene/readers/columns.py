"""A table's columns, as text or as numbers."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

from ecumene.errors import InputError, listing
from ecumene.grid import Array
from ecumene.readers.numbers import readings, styles
from ecumene.study.references import suggestion
from ecumene.study.sources import TableFormat


def text_of(value: object) -> str:
    """A cell as text, blank where it is missing. A stored 1001.0 reads as `1001`."""
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return unicodedata.normalize("NFC", str(value)).replace("\0", "").strip()


def heading(name: object) -> str:
    """What is left of a column's name without its letter case and spacing."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", text_of(name)).casefold())


class Table:
    """Rows, indexed by their number in the file."""

    def __init__(
        self, frame: pd.DataFrame, path: Path, form: TableFormat | None = None, delimiter: str = ""
    ) -> None:
        self.frame, self.path = frame, path
        self.form, self.delimiter = form or TableFormat(), delimiter

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, name: str) -> bool:
        return heading(name) in map(heading, self.names)

    @property
    def names(self) -> list[str]:
        return [text_of(column) for column in self.frame.columns]

    def column(self, name: str) -> pd.Series:
        """The column of that name or, failing that, of that name in another case or spacing."""
        names = self.names
        found = [at for at, x in enumerate(names) if x == name] or [
            at for at, x in enumerate(names) if heading(x) == heading(name)
        ]
        if not found:
            raise InputError(lacking(self.path, name, names))
        if len(found) > 1:
            raise InputError(
                f"{self.path.name} has {len(found)} columns `{name}`; rename all but one"
            )
        return self.frame.iloc[:, found[0]]

    def texts(self, name: str) -> Array:
        """A column as text, blank where it is missing."""
        try:
            codes, values = pd.factorize(self.column(name))
        except TypeError:
            raise InputError(f"`{name}` in {self.path.name} holds lists, not values") from None
        return np.array([*map(text_of, values), ""], object)[codes]

    def numbers(self, name: str, private: bool = False, small: bool = False) -> Array:
        """A column as finite floats, NaN where it is blank.

        Messages show no value of a `private` column. A `small` one never reaches the thousands.
        """
        column = self.column(name)
        if pd.api.types.is_numeric_dtype(column):
            numbers = column.to_numpy(float, na_value=np.nan, copy=True)
        elif pd.api.types.infer_dtype(column, skipna=False) == "string":
            numbers = self._written(name, column, private, small)
        else:  # a sheet's column may mix numbers with text
            stored = column.map(lambda x: isinstance(x, int | float | Decimal)).to_numpy(bool)
            numbers = np.empty(len(column))
            numbers[stored] = column[stored].to_numpy(float)
            texts = column[~stored].astype(object).map(text_of)
            numbers[~stored] = self._written(name, texts, private, small)
        if len(bad := column[np.isinf(numbers)]):
            raise InputError(
                f"`{name}` in {self.path.name} must hold numbers, all written in one way, "
                f"but see {_cells(bad, private)}"
            )
        return numbers

    def among(self, name: str, classes: Iterable[float | str]) -> Array:
        """Which rows hold one of `classes`. In a column of text, `010` is not `10`."""
        wanted = [text_of(value) for value in classes]
        if pd.api.types.is_numeric_dtype(column := self.column(name)) and column.dtype != bool:
            return column.isin(
                pd.Series(pd.to_numeric(wanted, errors="coerce")).dropna()
            ).to_numpy()
        wanted += [f"{text}.0" for text in wanted if text.isdigit()]
        return pd.Series(self.texts(name)).isin(wanted).to_numpy()

    def _written(self, name: str, column: pd.Series, private: bool, small: bool) -> Array:
        allowed = styles(self.form.decimal, self.form.thousands)
        if small:
            allowed = [style._replace(thousands=" ") for style in allowed]
        first, *others = readings(column.to_numpy(object), allowed).values()
        if others and len(unclear := column[abs(first - others[0]) > 0]):
            mark = "." if "." in unclear.iloc[0] else ","
            if mark == self.delimiter:  # commas between the cells go with a decimal point
                return first
            raise InputError(
                f"`{name}` in {self.path.name} is ambiguous: the `{mark}` in "
                f"{_cells(unclear.iloc[:1], private)} may mark thousands or decimals. "
                f'Set `thousands: "{mark}"` or `decimal: "{mark}"`.'
            )
        return first


def lacking(path: Path, name: str, names: list[str]) -> str:
    """The message for a missing column."""
    # A file without a header would show its first row, which may be somebody's home.
    if any(re.search(r"\d[.,]\d|\d{5}", x) and name not in x for x in names):
        names = [x for x in names if not re.search(r"\d", x)]
        if not names or suggestion(name, names).startswith("The"):
            return f"{path.name} has no column `{name}`. Check that it has a header row."
    return f"{path.name} has no column `{name}`. {suggestion(name, [x for x in names if x])}"


def _cells(cells: pd.Series, private: bool) -> str:
    return listing(
        (f"row {row}" if private else f"{x!r:.40} (row {row})" for row, x in cells.items()), 5
    )
