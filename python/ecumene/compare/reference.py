"""The reference, summed onto a grid. Its points are personal data, and go no further than here."""

import re

from ecumene.compare.settings import GoldStandard
from ecumene.errors import InputError
from ecumene.load.layers import load_layer
from ecumene.load.loader import Loader
from ecumene.readers.rasters import is_raster
from ecumene.study.layers import FileLayer

# Readers never show a coordinate column. They do quote other cells, and list a file's columns,
# which without a header are its first row.
QUOTED_CELL = re.compile(r"""(['"]).*?\1 \((row [\d,]+)\)""")
FIRST_ROW = re.compile(r"The choices are (.*, )?-?\d.*", re.DOTALL)
COORDINATE = re.compile(r"-?\d+\.\d{3,}")


def load_reference(loader: Loader, spec: GoldStandard, grid_id: str) -> str:
    """Load the reference onto a grid, and return the layer's id."""
    name = f"compare.reference.{grid_id}"
    layer = FileLayer(kind="extensive", **spec.model_dump(exclude={"year"}))
    try:
        load_layer(loader, name, layer, grid_id, is_amount=True)
    except InputError as error:
        if is_raster(loader.path(spec.file)):
            raise
        raise InputError(*map(without_rows, error.problems)) from None
    return name


def without_rows(message: str) -> str:
    """A reader's message, with row numbers in place of what the rows hold."""
    message = QUOTED_CELL.sub(r"what is in \2", message)
    message = FIRST_ROW.sub("Its first row must name the columns.", message)
    return COORDINATE.sub("…", message)
