"""The steps that divide zones into work areas, and draw a sample of those."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
import shapely
from affine import Affine
from rasterio import features

from ecumene.common.executor import map_tiles
from ecumene.common.problems import InputError, counted
from ecumene.common.progress import tracked
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo import scan
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Array, Tile, Window, transformer
from ecumene.geo.metres import cell_sides
from ecumene.geo.zone_runs import polygons_of
from ecumene.ingest.zones.shapes import LONLAT
from ecumene.workflows.planning.methods import sampling
from ecumene.workflows.planning.methods.areas import Region, regions_of, work_areas
from ecumene.workflows.planning.methods.partition import TOLERANCE
from ecumene.workflows.planning.methods.plots import Peopled
from ecumene.workflows.planning.steps import covers
from ecumene.workflows.planning.tables import BarrierLayer, BarrierShape

MOST_WORK_AREAS = 1_000_000
ZONE_CELLS = f"""
select tile_x, tile_y, {covers.COVER} from zone_cover
where (grid_id, level, zone_id) = ('study', %s, %s) and tile_x = any(%s) and tile_y = any(%s)
order by tile_y, tile_x
"""


def shapes(session: Session, people: str, tiles: str) -> Rows:
    """Each area's id and zone, its share on the map, and its shape in cells and in degrees."""
    assert session.study.planning and session.study.population
    settings = session.study.planning.areas
    assert settings is not None
    level, grid = settings.within or session.study.population.source, session.grid
    _refuse_overlaps(session, "areas.within", level)
    reader = TileReader(session.connection, people, grid, 0)
    ids, zones = covers.level_shapes(session, level)

    def peopled() -> Iterator[Peopled]:
        return (zone_cells(session, reader, level, *zone) for zone in zip(ids, zones, strict=True))

    _refuse_target(peopled(), settings.people)
    tree, land = shapely.STRtree(_barriers(session, tiles)), _on_land(session)

    def regions() -> Iterator[tuple[str, Region]]:
        for zone, shape, cells in zip(ids, zones, peopled(), strict=True):
            [sides] = cell_sides(grid, Window(int(shape.centroid.y), 0, 1, 1))
            whole = Region(shape, cells, sides, tree.geometries[np.sort(tree.query(shape))])
            yield from ((zone, region) for region in regions_of(whole, settings.people))

    found = groupby(map_tiles(work_areas, regions(), settings.people), lambda x: x[0])
    for zone, parts in tracked(found, "Zones divided into work areas", len(ids)):
        areas = np.concatenate([areas for _, areas in parts])
        names = [f"{zone}-{n:0{max(len(str(len(areas))), 3)}}" for n in range(1, len(areas) + 1)]
        columns = names, land(areas), shapely.to_wkb(areas), _in_degrees(session, areas)
        yield from ((zone, *row) for row in zip(*columns, strict=True))


def sample(session: Session, areas: str, people: str) -> Rows:
    """Each area's stratum and probability, and whether it is drawn. One off the map has no row."""
    assert session.study.planning
    if not (settings := session.study.planning.sample):
        return
    frame = session.frame(
        "select area_id, people, st_asbinary(st_pointonsurface(shape)) as point "
        f"from {areas} join {people} using (area_id) where people is not null "
        'order by area_id collate "C"'
    )
    points = shapely.from_wkb(frame.point.to_numpy())
    zones = [_zone_of(session, level, points) for level in settings.strata]
    names = [" / ".join(x) for x in zip(*zones, strict=True)] or [""] * len(frame)
    known, strata = np.unique(names, return_inverse=True)
    if settings.areas > len(frame):
        raise InputError(
            f"planning.sample: `areas` asks for {settings.areas:,}, and the map has only "
            f"{counted(len(frame), 'work area')}. Ask for fewer, or lower `planning.areas.people`."
        )
    if settings.areas < len(known):
        raise InputError(
            f"planning.sample: each of the {len(known):,} strata needs an area, and `areas` is "
            f"{settings.areas:,}. Raise that, or name a coarser level in `strata`."
        )
    # Where the map has nobody it may be wrong, so such an area keeps a chance.
    chances = sampling.probabilities(np.fmax(frame.people.to_numpy(), 1), strata, settings.areas)
    is_drawn = sampling.systematic(chances, strata, np.random.default_rng(session.study.seed))
    for area, name, *drawn in zip(frame.area_id, names, chances, is_drawn, strict=True):
        yield area, name or None, *drawn, settings.households


def zone_cells(
    session: Session, reader: TileReader, level: str, zone: str, shape: shapely.Geometry
) -> Peopled:
    """A zone's people in each of its cells, by exact cover."""
    size, found = session.grid.tile_size, [np.zeros((3, 0))]
    west, top, east, bottom = (int(x // size) for x in shape.bounds)
    tiles = [*range(west, east + 1)], [*range(top, bottom + 1)]  # so that the index is used
    for x, y, *covered in session.rows(ZONE_CELLS, level, zone, *tiles):
        cells, shares = scan.covered_cells(*covered)
        held = reader.tile(Tile(x, y)).take(cells) * shares
        row, col = np.divmod(cells[held > 0], size)
        found.append(np.array([row + y * size, col + x * size, held[held > 0]]))
    rows, cols, people = np.hstack(found)
    return Peopled(rows.astype(int), cols.astype(int), people)


def _refuse_overlaps(session: Session, key: str, level: str) -> None:
    if covers.overlaps(session, level):
        raise InputError(
            f"planning.{key}: the zones of `{level}` overlap, and each place must be in one. "
            "For catchments, use `nearest` in place of `around`."
        )


def _refuse_target(zones: Iterator[Peopled], target: float) -> None:
    total, crowded = 0.0, []
    for _, _, people in zones:
        total += people.sum()
        crowded.append(people[people > (1 + TOLERANCE) * target])
    if (cells := np.concatenate(crowded)).sum() > total / 2:
        raise InputError(
            f"planning.areas: an area is made of whole cells, and {cells.sum() / total:.0%} of the "
            f"people live in cells of more than {target:,g}. Those hold up to {cells.max():,.0f}. "
            "Raise `people`, or use a finer grid."
        )
    if total > MOST_WORK_AREAS * target:
        raise InputError(
            f"planning.areas: {total:,.0f} people make {total / target:,.0f} areas of {target:,g}, "
            f"and the limit is {MOST_WORK_AREAS:,}. Raise `people`, or plan `within` fewer zones."
        )


def _barriers(session: Session, tiles: str) -> Array:
    found = [shapely.from_wkb(row.shape) for row in session.plan(BarrierShape)]  # which come as hex
    for (layer_id,) in session.plan(BarrierLayer):
        for tile, cells in session.tiles(tiles, layer_id=layer_id):
            window, is_barred = session.grid.window(tile), cells > 0  # however thin the river
            corner = Affine.translation(window.col, window.row)
            outlines = features.shapes(is_barred.astype(np.uint8), is_barred, transform=corner)
            found += [shapely.geometry.shape(outline) for outline, _ in outlines]
    return np.array(found, object)


def _on_land(session: Session) -> Callable[[Array], Array]:
    """Gives the share of each of some shapes that the map covers."""
    tiles = covers.mapped_land(session)
    land = shapely.union_all(tiles)
    shapely.prepare(land)
    tree = shapely.STRtree(tiles)

    def shares(areas: Array) -> Array:
        coastal = np.flatnonzero(~shapely.covers(land, areas))
        area, tile = tree.query(areas[coastal])
        ashore = shapely.area(shapely.intersection(areas[coastal[area]], tiles[tile]))
        found = np.ones(len(areas))
        found[coastal] = np.bincount(area, ashore, len(coastal)) / shapely.area(areas[coastal])
        return found

    return shares


def _in_degrees(session: Session, areas: Array) -> Array:
    grid = session.grid
    moved = scan.moved(
        areas, lambda x, y: transformer(grid.crs, LONLAT).transform(*grid.to_world(x, y))
    )
    parts, area = shapely.get_parts(polygons_of(cut_at_antimeridian(moved)), return_index=True)
    whole = np.full(len(areas), shapely.MultiPolygon())
    return covers.as_geometry(shapely.multipolygons(parts, indices=area, out=whole))


def _zone_of(session: Session, level: str, points: Array) -> list[str]:
    """The id of the zone that holds each point. Land in none is a stratum too."""
    _refuse_overlaps(session, "sample.strata", level)
    ids, zones = covers.level_shapes(session, level)
    zone, point = shapely.STRtree(points).query(zones, "intersects")
    found = np.full(len(points), f"not in {level}", object)
    found[point] = np.array(ids, object)[zone]
    return [*found]
