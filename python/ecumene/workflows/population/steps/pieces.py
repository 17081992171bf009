"""The cells that the zones of other levels cover."""

import numpy as np
from scipy import sparse

from ecumene.db import wkb
from ecumene.db.session import Session
from ecumene.geo.grid import Tile
from ecumene.geo.scan import covered_cells

Piece = tuple[str, str, str]  # a level and its zone, and the source zone that it overlaps

COVERS = """
select level, zone_id, array_send(starts), array_send(lengths), array_send(edge_cells),
    array_send(coalesce(people_shares, area_shares))
from {} where (grid_id, tile_x, tile_y) = ('study', %s, %s) and level <> %s order by level, zone_id
"""


def tiles_with_pieces(session: Session, source: str, cover: str = "zone_cover") -> set[Tile]:
    """The tiles that other levels touch."""
    query = f"select tile_x, tile_y from {cover} where grid_id = 'study' and level <> %s"
    rows = session.rows(query, source)
    return {Tile(*row) for row in rows}


def covers_in(
    session: Session, source: str, tile: Tile, cover: str = "zone_cover"
) -> tuple[list[tuple[str, str]], sparse.csr_array]:
    """The other levels' zones in a tile that has some, and their shares as [zone, cell]."""
    rows = session.connection.execute(COVERS.format(cover), [*tile, source], binary=True).fetchall()
    levels, ids, *arrays = zip(*rows, strict=True)
    (starts, runs), (lengths, _), (edge_cells, edges), (shares, _) = map(wkb.joined, arrays)
    cells, shares = covered_cells(starts, lengths, edge_cells, shares)
    zones = np.arange(len(rows), dtype=np.int32)
    owners = np.append(zones.repeat(runs).repeat(lengths), zones.repeat(edges))
    order = np.argsort(owners, kind="stable")
    layout = shares[order], cells[order], np.searchsorted(owners[order], np.arange(len(rows) + 1))
    shape = len(rows), session.grid.tile_size**2
    return [*zip(levels, ids, strict=True)], sparse.csr_array(layout, shape)
