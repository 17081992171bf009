"""Maps spread over the study's grid by shared area: for the composite, and to meet a risk layer."""

from collections.abc import Callable, Iterator

import numpy as np

from ecumene.common.progress import tracked
from ecumene.db.session import Rows
from ecumene.geo.grid import STUDY_GRID, Array, Grid, Tile, Window
from ecumene.geo.kinds import COVER, EXTENSIVE, Kind
from ecumene.geo.metres import cell_sides, halo_for
from ecumene.geo.regrid import Raster, regrid
from ecumene.study.workflows.compare import COMPOSITE, REFERENCE
from ecumene.workflows.compare.methods import tallies
from ecumene.workflows.compare.methods.coasts import Read, onto_land
from ecumene.workflows.compare.methods.grids import is_coarser
from ecumene.workflows.compare.steps.views import Comparison, View


def composite(comparison: Comparison) -> Rows:
    session, settings = comparison.session, comparison.settings.composite
    if settings is None:
        return
    urban, elsewhere = comparison.view(settings.urban), comparison.view(settings.elsewhere)
    year = comparison.entries[COMPOSITE].year

    def is_urban(window: Window) -> Array:
        return _density(urban, window) > settings.threshold * (1 + tallies.TOLERANCE)

    parts = zip(
        session.grid.tiles(),
        _spread(urban.grid, lambda w: urban.estimate.read(w) * is_urban(w), session.grid),
        _spread(urban.grid, lambda w: is_urban(w) * 1.0, session.grid, COVER),
        _spread(elsewhere.grid, elsewhere.estimate.read, session.grid),
        strict=True,
    )
    for tile, in_towns, urban_share, others in tracked(parts, "Tiles of the composite"):
        if (people := in_towns + (1 - urban_share) * others).any():
            yield year, settings.rescale_to, *tile, session.raster(tile, people), None


def counted_people(comparison: Comparison) -> Rows:
    """Each map's people in the cells that count, and the reference's."""
    session = comparison.session
    if comparison.settings.risk is None:
        return
    for name in tracked(comparison.entries, "Maps laid over the risk", len(comparison.entries)):
        view = comparison.view(name)

        def read(window: Window, view: View = view) -> Array:
            piece = view.read(window)
            return np.where(piece.counted, piece.estimate, np.nan)

        for tile, people in _on_study_grid(comparison, view, read):
            yield name, *tile, session.raster(tile, people)


def points_at_risk(comparison: Comparison, level: str) -> Rows:
    """The reference's points in each zone of the study's grid, spread as its people are."""
    view, entry = comparison.view(REFERENCE), comparison.entries[REFERENCE]
    counts = comparison.reader(entry.points_id or "", entry.grid_id)
    for tile, points in _on_study_grid(comparison, view, counts.read):
        ids, zones = comparison.session.zone_cells(level, tile)
        found = np.bincount(zones.ravel() + 1, points.ravel())
        yield from (("risk", [None, *ids][at], found[at]) for at in np.flatnonzero(found))


def _on_study_grid(comparison: Comparison, view: View, read: Read) -> Iterator[tuple[Tile, Array]]:
    """The tiles that hold any of a map's people. Those of a coarser map's coast come ashore."""
    grid = comparison.session.grid
    if is_coarser(view.grid, grid):
        tiles = onto_land(view.grid, read, grid, comparison.zoned(STUDY_GRID).read)
    else:
        tiles = regrid(Raster.on(view.grid, read), grid, EXTENSIVE)
    return ((tile, np.fmax(cells, 0)) for tile, cells in tiles if (cells > 0).any())


def _density(view: View, window: Window) -> Array:
    """Land is taken from the zones and the map alone, so the reference has no part in it."""
    halo = halo_for(view.grid, tallies.DISC_RADIUS)
    people = view.estimate.read(window.grown(halo))
    is_land = view.zoned.read(window.grown(halo)) | (people > 0)
    km2 = view.grid.cell_areas(window) / 1e6
    return tallies.density(people, is_land, cell_sides(view.grid, window), km2, halo)


def _spread(
    source: Grid, read: Callable[[Window], Array], grid: Grid, kind: Kind = EXTENSIVE
) -> Iterator[Array]:
    """The cells of every tile of `grid` in turn, with 0 for nodata."""
    found = regrid(Raster.on(source, read), grid, kind)
    ahead = next(found, None)
    for tile in grid.tiles():
        if ahead and ahead[0] == tile:
            yield np.fmax(ahead[1], 0)
            ahead = next(found, None)
        else:
            yield np.zeros((grid.tile_size,) * 2, np.float32)
