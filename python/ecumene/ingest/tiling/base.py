"""One band of one file on its way onto a grid, and what is found on the way."""

from collections.abc import Iterable

from ecumene.common.problems import InputError
from ecumene.geo.grid import Array, Grid, Tile
from ecumene.geo.kinds import SPEED
from ecumene.ingest.sources import Source
from ecumene.ingest.tiling.speeds import Crawls
from ecumene.ingest.tiling.values import kind_for
from ecumene.study.base import Use
from ecumene.study.layers import FileLayer

Tiles = Iterable[tuple[Tile, Array]]


class Tiling:
    """The findings among its attributes are complete once `tiles` has been drawn to its end."""

    is_raster = False

    def __init__(self, source: Source, spec: FileLayer, use: Use = Use.NONE) -> None:
        self.source, self.name, self.spec, self.use = source, source.name, spec, use
        self.kind = kind_for(spec, use)
        self.was_read = False
        self.may_miss = False  # it may lie off the grid, and be of use there
        self.is_sparse = False  # it holds no zero, so its nodata is empty land
        self.took_nodata_as_empty = False
        self.known_shares: dict[Tile, Array] = {}  # of tiles in which a cell is known only in part
        self.found_classes: set[float | str] = set()
        self.values_seen: set[str] = set()  # some of them, while a class has not been found

    def tiles(self, grid: Grid) -> Tiles:
        crawls = Crawls()
        for tile, cells in self._tiles(grid):
            self.was_read = True
            if self.kind is SPEED:
                crawls.add(cells)
            yield tile, cells
        crawls.refuse(self.spec, self.name)
        if not (self.was_read or self.may_miss):
            swapped = ", and that `x` and `y` are not swapped" if self.spec.x else ""
            raise InputError(
                f"{self.name} misses the zones: it has no data where the study's grid lies. "
                f"Check the file's CRS, extent and nodata{swapped}."
            )

    def inspect(self) -> int:
        """Check the source's header against the keys, and tell about how many cells it holds."""
        raise NotImplementedError

    def holds_no_zero(self, grid: Grid) -> bool:
        return not any((cells == 0).any() for _, cells in self.tiles(grid))

    def doubtful_tiles(self, grid: Grid) -> Tiles:
        return ()

    def of_any_feature(self) -> "Tiling | None":
        return None

    def _tiles(self, grid: Grid) -> Tiles:
        raise NotImplementedError
