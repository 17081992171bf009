"""The step that chooses new sites, and draws the land that each is the first to reach."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

from ecumene.common.problems import InputError, counted
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo import scan
from ecumene.geo.catchments import circles, isochrones
from ecumene.geo.grid import STUDY_GRID, Array, Grid, Tile, transformer
from ecumene.geo.metres import cell_sides, halo_for
from ecumene.geo.shapes import repaired
from ecumene.geo.zone_runs import polygons_of
from ecumene.ingest.indexing import REACH_GRID
from ecumene.ingest.travel.surfaces import stored_surface
from ecumene.ingest.zones.shapes import LONLAT
from ecumene.study.catchments import Sites
from ecumene.workflows.planning.methods import sites as search
from ecumene.workflows.planning.methods.covering import Demand
from ecumene.workflows.planning.methods.sites import Candidates, Reach
from ecumene.workflows.planning.steps.covers import (
    COVER,
    as_geometry,
    level_shapes,
    overlaps,
)
from ecumene.workflows.planning.tables import SiteCandidate

REACHED = f"""
select tile_x, {COVER} from zone_cover
where (level, tile_y) = (%s, %s) and grid_id = %s
"""
NOBODY = 1e-6  # of a cell's people: what rounding leaves of a cell that is wholly reached


class _Measure(NamedTuple):
    """A level's way of reaching people, for the candidates that can be used."""

    usable: Array  # their positions among all the candidates
    reach: Callable[[Demand, Candidates], Reach]
    drawn: Callable[[Array], tuple[Array, Array]]  # some usable ones' points, and catchments


def new_sites(session: Session, people: str) -> Rows:
    """Each site's rank, candidate and point, and the land that no site before it reaches."""
    assert session.study.planning and session.study.planning.sites
    settings = session.study.planning.sites
    spec, given = session.study.catchments[settings.level].sites, session.plan(SiteCandidate)
    demand, candidates = _unreached(session, people, settings.level)
    points = np.array([x[1:] for x in given]) if given else None
    if points is not None:
        candidates = Candidates(
            *session.grid.to_cells(points[:, 0], points[:, 1], LONLAT), np.ones(len(given))
        )
    measure = (_by_travel if spec.speed else _by_radius)(session, spec, candidates, points)
    if (usable := len(measure.usable)) < settings.add:
        found = (
            f"only {usable:,} of the {len(given):,} candidates can reach the map. Check their CRS."
            if given
            else f"the map has only {counted(usable, 'inhabited cell')} to put them in."
        )
        raise InputError(f"planning.sites: `add` asks for {settings.add:,} sites, and {found}")
    if not len(demand.people):
        return
    if usable < len(candidates.x):
        candidates = Candidates(*(column[measure.usable] for column in candidates))
    reach = measure.reach(demand, candidates)
    if not len(chosen := search.choose_sites(candidates, reach, settings.add, session.study.seed)):
        return
    places, catchments = measure.drawn(chosen)
    ids = [given[x].candidate_id if given else None for x in measure.usable[chosen]]
    gained = _newly_reached(catchments, level_shapes(session, settings.level)[1])
    columns = ids, as_geometry(shapely.points(places)), shapely.to_wkb(gained)
    yield from ((rank, *row) for rank, row in enumerate(zip(*columns, strict=True), 1))


def _unreached(session: Session, people: str, level: str) -> tuple[Demand, Candidates]:
    """The people whom no present site reaches, and the middle of every inhabited cell."""
    grid, on_grid = session.grid, REACH_GRID if overlaps(session, level) else STUDY_GRID
    reader = TileReader(session.connection, people, grid, 0)
    counts, cols, left = [], [], []
    inhabited: list[Array] = []
    for tile_y in range(grid.in_blocks(grid.tile_size).height):
        band = scan.band(grid, tile_y)
        held = np.fmax(reader.read(band), 0)
        reached = {tile: np.zeros((grid.tile_size,) * 2) for tile in grid.tiles(band)}
        for tile_x, *covered in session.rows(REACHED, level, tile_y, on_grid):
            cells, shares = scan.covered_cells(*covered)
            reached[Tile(tile_x, tile_y)].flat[cells] += shares
        beyond = 1 - grid.paste(band, reached.get, 0)
        is_left = (held > 0) & (beyond > NOBODY)
        counts.append(is_left.sum(axis=1))
        cols.append(np.nonzero(is_left)[1].astype(np.int32))
        left.append((held * beyond)[is_left])
        row, col = np.nonzero(held)
        inhabited.append(np.array([col + 0.5, row + band.row + 0.5, held[row, col]], np.float32))
    row_starts = np.append(0, np.cumsum(np.concatenate(counts)))
    demand = Demand(row_starts, np.concatenate(cols), np.concatenate(left))
    return demand, Candidates(*np.hstack(inhabited))


def _by_radius(
    session: Session, spec: Sites, candidates: Candidates, points: Array | None
) -> _Measure:
    grid, radius, (x, y, _) = session.grid, spec.radius or 0, candidates
    halo = halo_for(grid, radius)
    is_near = (x > -halo) & (x < grid.width + halo) & (y > -halo) & (y < grid.height + halo)
    usable = np.flatnonzero(is_near)

    def drawn(chosen: Array) -> tuple[Array, Array]:
        at = usable[chosen]
        places = _in_degrees(grid, x[at], y[at]) if points is None else points[at]
        return places, repaired(scan.in_cells(circles(places, radius), LONLAT, grid))[0]

    sides = cell_sides(grid, grid.extent)
    return _Measure(usable, partial(search.within_radius, sides=sides, radius=radius), drawn)


def _by_travel(
    session: Session, spec: Sites, candidates: Candidates, points: Array | None
) -> _Measure:
    grid, surface, minutes = (
        session.grid,
        stored_surface(session, spec.speed or ""),
        spec.minutes or 0,
    )
    if points is None:  # the cells come row by row
        tops = np.arange(0, grid.height, grid.tile_size)
        bands = zip(
            *(np.split(x, np.searchsorted(candidates.y, tops[1:])) for x in candidates[:2]),
            strict=True,
        )
        starts = np.concatenate(
            [
                surface.middles(scan.band(grid, at))[y.astype(int) - tops[at], x.astype(int)]
                for at, (x, y) in enumerate(bands)
            ]
        )
    else:
        starts = surface.starts(points[:, 0], points[:, 1], LONLAT).cells
    usable = np.flatnonzero(starts >= 0)
    starts = starts[usable]

    def cells_of(candidate: int) -> Array:
        return surface.reach(int(starts[candidate]), minutes)

    def drawn(chosen: Array) -> tuple[Array, Array]:
        own = np.column_stack(surface.places(starts[chosen]))
        places = own if points is None else points[usable[chosen]]
        return places, repaired(isochrones(surface, starts[chosen], minutes))[0]

    return _Measure(
        usable,
        lambda demand, _: search.within_travel(demand, len(starts), grid.width, cells_of),
        drawn,
    )


def _in_degrees(grid: Grid, x: Array, y: Array) -> Array:
    world = grid.to_world(x.astype(float), y.astype(float))
    longitudes, latitudes = transformer(grid.crs, LONLAT).transform(*world)
    return np.column_stack([longitudes - 360 * np.rint(longitudes / 360), latitudes])


def _newly_reached(catchments: Array, present: Array) -> Array:
    """Each catchment without the present ones, and without those before it."""
    every = np.append(present, catchments)
    tree, pieces = shapely.STRtree(every), []
    for at, catchment in enumerate(catchments, len(present)):
        meeting = np.sort(tree.query(catchment))
        pieces.append(
            shapely.difference(catchment, shapely.union_all(every[meeting[meeting < at]]))
        )
    return polygons_of(np.array(pieces))
