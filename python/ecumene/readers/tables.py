"""Tables, with every cell of a text file kept as text until its column's use is known."""

from pathlib import Path

import numpy as np
import pandas as pd

from ecumene.errors import InputError, listing
from ecumene.grid import Array
from ecumene.study.references import suggestion
from ecumene.study.sources import TableFormat


class Table:
    """Rows, indexed by their number in the file."""

    def __init__(self, frame: pd.DataFrame, path: Path) -> None:
        self.frame, self.path = frame, path

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, name: str) -> pd.Series:
        if name not in self.frame:
            choices = [str(column) for column in self.frame]
            raise InputError(
                f"{self.path.name} has no column `{name}`. {suggestion(name, choices)}"
            )
        return self.frame[name]

    def texts(self, name: str) -> Array:
        """A column as text, blank where it is missing. A stored 1001.0 reads as `1001`."""
        return np.array([_text(value) for value in self.column(name)], object)

    def numbers(self, name: str) -> Array:
        """A column as finite floats, NaN where it is blank."""
        column = self.column(name)
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        odd = column[~np.isfinite(numbers)]
        if bad := [f"{value!r} (row {row})" for row, value in odd.items() if _text(value)]:
            raise InputError(
                f"`{name}` in {self.path.name} must hold numbers, not {listing(bad, 5)}"
            )
        return numbers


def _text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def read_table(path: Path, form: TableFormat, columns: list[str]) -> Table:
    """Read a table that should hold `columns`."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".parquet":
            frame = pd.read_parquet(path)
        elif suffix == ".xlsx":
            frame = pd.read_excel(path, dtype=object, keep_default_na=False)
        else:
            frame = pd.read_csv(
                path,
                sep="\t" if suffix == ".tsv" else ",",
                dtype=str,
                keep_default_na=False,
                encoding=form.encoding or "utf-8",
            )
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {form.encoding or 'UTF-8'} text. Set `encoding`, such as cp1252."
        ) from None
    except (OSError, ValueError, LookupError) as error:
        raise InputError(f"cannot read {path.name} as a table: {error}") from None
    table = Table(frame.set_axis(range(2, len(frame) + 2)), path)
    for name in columns:
        table.column(name)
    return table
