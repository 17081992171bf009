"""Levels of H3 hexagons."""

import h3
import numpy as np
import pandas as pd
import shapely

from ecumene.common.problems import InputError
from ecumene.geo import scan
from ecumene.geo.antimeridian import cut_at_antimeridian
from ecumene.geo.grid import Array, transformer
from ecumene.geo.metres import square_side
from ecumene.ingest.land import Land
from ecumene.ingest.loader import Loader
from ecumene.ingest.readers.columns import Table
from ecumene.ingest.zones.shapes import LONLAT, MOST_POLYGONS, Zones
from ecumene.study.hexagons import Hexagons

DEGREE = 111_700  # metres, at most
LONGEST_EDGE = 20_000  # metres: so short a line of the land's outline is straight in degrees too


def draw_hexagons(loader: Loader, name: str, level: Hexagons) -> None:
    """Add a level of the whole hexagons that hold any of the land."""
    land, grid, cell = Land(loader), loader.grid, square_side(loader.grid)
    count = land.whole.area * cell**2 / h3.average_hexagon_area(level.h3, "m^2")
    if count > MOST_POLYGONS:
        raise InputError(
            f"the land holds about {count:,.0f} hexagons of resolution {level.h3}, and a level "
            f"takes up to {MOST_POLYGONS:,}. Each lower resolution has a seventh as many."
        )
    step = min(h3.average_hexagon_edge_length(level.h3, "m") / 2, LONGEST_EDGE) / cell
    outline = scan.moved(shapely.segmentize([land.whole], step), grid.to_world)
    [whole] = cut_at_antimeridian(scan.moved(outline, transformer(grid.crs, LONLAT).transform))
    shapely.prepare(whole := shapely.make_valid(whole, method="structure", keep_collapsed=False))
    # The library finds hexagons by their centres. The others lie on or beside the outline.
    rim = {h3.latlng_to_cell(y, x, level.h3) for x, y in shapely.get_coordinates(whole).tolist()}
    found = {near for hexagon in rim for near in h3.grid_disk(hexagon)}
    # Its time grows with the outline's vertices, and the rim makes up for a rough outline.
    rough = shapely.segmentize(shapely.simplify(whole, step * cell / 2 / DEGREE), 90)
    ids = np.array(sorted(found.union(h3.geo_to_cells(rough, level.h3))), object)
    shapes = cut_at_antimeridian(_outlines(ids))
    kept = shapely.intersects(whole, shapes)
    loader.zones[name] = Zones(
        ids[kept], ids[kept], shapes[kept], LONLAT, Table(pd.DataFrame(), name)
    )
    loader.zone_fingerprints[name] = loader.fingerprint([], level, *land.rests_on)


def _outlines(ids: Array) -> Array:
    rings = [h3.cell_to_boundary(hexagon) for hexagon in ids]
    owners = np.repeat(np.arange(len(rings)), [*map(len, rings)])
    return shapely.polygons(shapely.linearrings(np.concatenate(rings)[:, ::-1], indices=owners))
