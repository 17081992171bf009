"""Tables in CSV, TSV, xlsx and Parquet. A text file's cells stay text until their use is known.

Nothing is sniffed. The header is the row, under whichever delimiter or on whichever sheet, that
holds the columns which the study names.
"""

import csv
import itertools
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa

from ecumene.common.problems import InputError, listing, suggestion
from ecumene.ingest.readers import files
from ecumene.ingest.readers.columns import Table, heading, text_of
from ecumene.study.inputs import TableFormat

WORKBOOKS, OLD_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS, *OLD_WORKBOOKS)
NO_TABLES = (".dbf", ".gpkg", ".shp", ".geojson", ".json", ".zip", ".gz", ".tif", ".pdf")
DELIMITERS = ",;\t|"
HEAD = 100  # the header is among so many rows
UNNAMED = 50  # beyond so many columns of a sheet, one without a heading is stray
SHEET_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")


class _Header(NamedTuple):
    """A row that may be the header. The greatest is taken."""

    required: int  # how many of the required columns it holds
    hoped_for: int
    width: int
    height: int  # minus its position, so that the first of equals wins
    where: str  # the delimiter or the sheet
    cells: list[str]


def read_table(
    path: Path, form: TableFormat, columns: list[str], hoped_for: Sequence[str] = ()
) -> Table:
    """Read a table, whose header is the row with most of `columns`, and then of `hoped_for`."""
    suffix = path.suffix.lower()
    if suffix in (*OLD_WORKBOOKS, *NO_TABLES):
        raise InputError(f"{path.name} cannot be read as a table; save it as .xlsx or .csv")
    if form.sheet and suffix not in WORKBOOKS:
        raise InputError(f"{path.name} is not a workbook, so `sheet` does not apply")
    try:
        if suffix == ".parquet":
            frame = to_frame(read_parquet(path))
            table = Table(frame.set_axis(range(1, len(frame) + 1)), path.name, form)
        elif suffix in WORKBOOKS:
            table = _workbook(path, form, columns, hoped_for)
        else:
            table = _text_file(path, form, columns, hoped_for)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {form.encoding or 'UTF-8'} text. "
            "Set `encoding`, such as cp1252 or utf-16."
        ) from None
    except (OSError, ValueError, KeyError, SyntaxError, BadZipFile, csv.Error) as error:
        raise InputError(f"cannot read {path.name} as a table: {str(error).strip()}") from None
    return table


def read_parquet(path: Path) -> Any:
    """An Arrow table."""
    import pyarrow.parquet

    try:
        return pyarrow.parquet.read_table(path, partitioning=None)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path.name} as Parquet: {error}") from None


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Long whole numbers stay whole beside a null, where floats would round them."""
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame = table.to_pandas(ignore_metadata=True, types_mapper=whole.get)
    return frame if len(frame) == len(table) else frame.reindex(range(len(table)))


def _best_header(
    rows: Sequence[Sequence[object]], where: str, columns: list[str], hoped_for: Sequence[str]
) -> _Header:
    required, others = set(map(heading, columns)), set(map(heading, hoped_for))
    found = [_Header(0, 0, 0, 0, where, [])]
    for at, row in enumerate(rows):
        names = set(map(heading, row)) - {""}
        # A header has words in it, which tells it from data when no column is known.
        width = len(names) if any(name[0].isalpha() for name in names) else 0
        cells = list(map(text_of, row))
        found.append(_Header(len(names & required), len(names & others), width, -at, where, cells))
    return max(found)


def _text_file(
    path: Path, form: TableFormat, columns: list[str], hoped_for: Sequence[str]
) -> Table:
    with path.open(encoding=form.encoding or "utf-8", newline="") as file:
        lines = [line.lstrip("\ufeff") for line in itertools.islice(file, HEAD)]
        if not "".join(lines).strip():
            raise InputError(f"{path.name} is empty")
        if "\0" in lines[0]:  # as UTF-16 has
            raise UnicodeError
        splits = {
            mark: csv.reader(lines, delimiter=mark, skipinitialspace=True)
            for mark in form.delimiter or DELIMITERS
        }
        ends = {mark: [(row, rows.line_num) for row in rows] for mark, rows in splits.items()}
        header = max(
            _best_header([row for row, _ in rows], mark, columns, hoped_for)
            for mark, rows in ends.items()
        )
        if header.required < len(set(map(heading, columns))):
            return Table(pd.DataFrame(columns=header.cells), path.name)
        file.seek(0)
        above = ends[header.where][-header.height - 1][1] if header.height else 0
        for _ in range(above):
            file.readline()
        width = len(header.cells)
        try:
            # The header and a spare column are read too, so that no row's extra cell goes unseen.
            frame = pd.read_csv(
                file,
                sep=header.where,
                names=range(width + 1),
                dtype=object,
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            ).iloc[1:]
        except pd.errors.ParserError as error:
            raise InputError(
                f"{path.name} has a stray quote or delimiter. Counting from its header: "
                + str(error).split("error: ")[-1].strip()
            ) from None
    frame.index += above + 1
    spare = frame.pop(width)
    if long := [row for row, cell in spare[spare != ""].items() if cell.strip()]:
        raise InputError(
            f"{path.name} has more cells than its header in rows {listing(long, 5)}. "
            f"Put quotes around any value with a {header.where!r} in it."
        )
    return Table(_filled(frame).set_axis(header.cells, axis=1), path.name, form, header.where)


def _workbook(path: Path, form: TableFormat, columns: list[str], hoped_for: Sequence[str]) -> Table:
    # openpyxl warns of the styles and extensions that it drops.
    with warnings.catch_warnings(action="ignore"), closing(_opened_workbook(path)) as book:
        names = [sheet.title for sheet in book.worksheets]
        if form.sheet and form.sheet not in names:
            raise InputError(
                f"{path.name} has no sheet `{form.sheet}`. {suggestion(form.sheet, names)}"
            )
        for sheet in book.worksheets:  # else one stray cell would pad every row out to it
            sheet.reset_dimensions()
        headers = [
            _best_header([*itertools.islice(book[x].values, HEAD)], x, columns, hoped_for)
            for x in ([form.sheet] if form.sheet else names)
        ]
        header = max(headers)
        rivals = [x.where for x in headers if x[:2] == header[:2]]
        if len(rivals) > 1 and header.required:
            raise InputError(
                f"in {path.name}, the sheets {listing(rivals)} all hold the columns; "
                "name one in `sheet`"
            )
        kept = [at for at, name in enumerate(header.cells) if name or at < UNNAMED]
        rows = {
            number: ["" if at >= len(row) or row[at] is None else row[at] for at in kept]
            for number, row in enumerate(book[header.where].values, 1)
            if row and number > 1 - header.height
        }
    frame = pd.DataFrame(list(rows.values()), list(rows), kept, object)
    frame = frame.mask(frame.isin(SHEET_ERRORS))
    return Table(
        _filled(frame).set_axis([header.cells[at] for at in kept], axis=1), path.name, form
    )


def _opened_workbook(path: Path) -> Any:
    import openpyxl

    files.members(path, [".xml"])  # refuses one that unpacks past the limit
    return openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)


def _filled(frame: pd.DataFrame) -> pd.DataFrame:
    """Without empty rows. Each column is searched only where those before it are blank."""
    empty = frame
    for column in frame:
        empty = empty.loc[np.array([not str(x).strip() for x in empty[column].to_numpy()], bool)]
    return frame.drop(empty.index) if len(empty) else frame
