"""Results on standard output. Users' text is never read as markup."""

from collections.abc import Mapping

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text


def console() -> Console:
    printer = Console(markup=False, highlight=False, emoji=False)
    if not printer.is_terminal:
        printer.width = 200  # a pipe has no edge to fold names at
    return printer


def table(
    title: str | None, frame: pd.DataFrame, decimals: Mapping[str, int] | None = None
) -> Table:
    """A frame as a table. Floats get one decimal, unless `decimals` says otherwise."""
    shown = Table(
        title=Text(title, "bold") if title else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        min_width=len(title or ""),
    )
    columns = []
    for name, values in frame.items():
        form = {"f": f"z,.{(decimals or {}).get(name, 1)}f", "i": "d"}.get(values.dtype.kind, "")
        shown.add_column(Text(name), justify="right" if form else "left", overflow="fold")
        columns.append([Text("" if pd.isna(value) else format(value, form)) for value in values])
    for row in zip(*columns, strict=True):
        shown.add_row(*row)
    return shown
