"""The steps that draw where people may really be, and sum those draws in zones and groups."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ecumene.common.executor import map_tiles
from ecumene.common.progress import tracked
from ecumene.db import wkb
from ecumene.db.session import Rows, Session, TileReader
from ecumene.geo.grid import Array
from ecumene.workflows.population.methods import draws
from ecumene.workflows.population.steps.pieces import Piece, covers_in, tiles_with_pieces
from ecumene.workflows.population.tables import SourceMember
from ecumene.workflows.population.tables_learned import LearnedJob

MOST_HELD = 30_000  # pieces, beyond which those of finished zones are passed on


class SourceZone(NamedTuple):
    """A source zone as it is drawn. The defaults are for land without people, or in no zone."""

    floor: float = 0
    people: float = 0
    mass: float = np.inf
    table: int = 0  # of curves
    turn: int = 0


class Drawn(NamedTuple):
    """A learned method's map in a year, with its source zones as they are drawn."""

    job: LearnedJob
    level: str
    people: TileReader
    sources: dict[str, SourceZone]
    factors: dict[str, list[float]]  # on each total that is not a count, in each draw

    @property
    def key(self) -> tuple[str, int]:
        return self.job.method, self.job.year

    def columns(self, zones: Iterable[str]) -> Array:
        """Some source zones, as [field of `SourceZone`, zone]."""
        places, names = pd.factorize(np.array([*zones], object))
        return np.array([self.sources.get(x, SourceZone()) for x in names], float).T[:, places]


def curves(session: Session, fits: str, sources: str) -> Rows:
    query = (
        f"select distinct size, scatter from {sources} as zones join {fits} as fits using (method) "
        "where (method, zones.year, fits.year) = (%s, %s, %s) order by size"
    )
    for job in session.plan(LearnedJob):
        for size, scatter in session.rows(query, job.method, job.year, job.census_year):
            for knot, shares in enumerate(draws.curves(scatter, size, session.study.seed)):
                yield job.method, job.year, size, knot, shares


def patches(session: Session, maps: str, sources: str) -> Rows:
    for drawn in _each_map(session, maps, sources):
        yield from _patch_rows(session, drawn)


def departures(
    session: Session,
    maps: str,
    sources: str,
    patches: str,
    curves: str,
    groups: str,
    cover: str = "zone_cover",
    totals: str | None = None,
) -> Rows:
    """The 5th and 95th percentiles of each zone's draws, less the map's people in it.

    The zones are those of `cover`. With `totals`, which holds the draws of source zones' totals,
    they are also the source zones and the zones that consist of those.
    """
    members = [(x.level, x.zone_id, x.source_id) for x in session.plan(SourceMember) if totals]
    for drawn in _each_map(session, maps, sources):
        query = f"select * from {groups} where (method, year) = (%s, %s)"
        ledgers = [*session.frame(query, *drawn.key).set_index("zone_id").groupby("group_name")]
        wholes = [_whole_zones(session, drawn, totals, members)] if totals else []
        others = _piece_draws(session, drawn, patches, curves, cover, {x[:2] for x in members})
        for found in filter(None, itertools.chain(wholes, others)):
            yield from _departure_rows(drawn, found, ledgers)


def _departure_rows(
    drawn: Drawn, found: dict[Piece, Array], ledgers: list[tuple[Any, pd.DataFrame]]
) -> Rows:
    pieces = pd.DataFrame(list(found), columns=["level", "zone_id", "source"])
    zone, names = pd.factorize(pd.MultiIndex.from_frame(pieces[["level", "zone_id"]]))
    levels, ids = zip(*names, strict=True)
    people, at = np.array(list(found.values())), (zone, np.arange(len(zone)))
    _, sizes, *_ = drawn.columns(pieces.source)
    for group, ledger in [(None, None), *ledgers]:
        own = None if ledger is None else ledger.loc[pieces.source]
        shares = np.ones(len(zone)) if own is None else own.share.to_numpy()
        sums = sparse.csr_array((shares, at)) @ people
        tails = draws.tails(sums[:, 1:])
        if own is not None:
            variances = np.bincount(zone, _share_variances(people[:, 0], sizes, own))
            tails = draws.widened(sums[:, 0], tails, variances / np.fmax(sums[:, 0], 1e-9) ** 2)
        keys, ends = map(itertools.repeat, drawn.key), (tails - sums[:, 0]).tolist()
        yield from zip(*keys, levels, ids, itertools.repeat(group), *ends, strict=False)


def _share_variances(people: Array, sizes: Array, ledger: pd.DataFrame) -> Array:
    """The variance of a group's people in pieces of source zones, had everybody's been known.

    A group's share varies as much for each factor of e by which a count is divided as it does
    between source zones, and by chance too. In a modelled zone, even the whole's share is a guess.
    """
    share, part = ledger.share.to_numpy(), np.clip(people / np.fmax(sizes, 1e-9), 1e-9, 1)
    depth = (ledger.basis == "modelled").to_numpy() - np.log(part)
    chance = people * share * (1 - share) * (1 - part)
    return (people * share) ** 2 * ledger.spread.to_numpy() * depth + chance


def _whole_zones(
    session: Session, drawn: Drawn, totals: str, members: list[Piece]
) -> dict[Piece, Array]:
    """Zones that consist of source zones are drawn from their totals, and not from cells."""
    query = f"select zone_id, people, factors from {totals} where (method, year) = (%s, %s)"
    rows = session.connection.execute(query, drawn.key, binary=True)
    wholes = {zone: people * np.append(1, factors) for zone, people, factors in rows}
    uncertain = {(level, zone) for level, zone, source in members if source in wholes}
    certain = {zone: x.people for zone, x in drawn.sources.items()}
    return {
        (level, zone, x): wholes.get(x, np.full(1 + draws.DRAWS, certain.get(x, 0)))
        for level, zone, x in [*members, *((drawn.level, x, x) for x in wholes)]
        if level == drawn.level or (level, zone) in uncertain
    }


def _each_map(session: Session, maps: str, sources: str) -> Iterator[Drawn]:
    assert session.study.population is not None
    for job in session.plan(LearnedJob):
        query = f"select * from {sources} where (method, year) = (%s, %s)"
        zones = session.frame(query, job.method, job.year).set_index("zone_id")
        if len(zones):
            factors = zones.factors.dropna().to_dict()
            zones["table"] = np.unique(zones["size"], return_inverse=True)[1]
            found = {zone: SourceZone(*x) for zone, *x in zones[[*SourceZone._fields]].itertuples()}
            people = TileReader(
                session.connection, maps, session.grid, 0, method=job.method, year=job.year
            )
            yield Drawn(job, session.study.population.source, people, found, factors)


def _patch_rows(session: Session, drawn: Drawn) -> Rows:
    tiles = session.zone_tiles(drawn.level, touched=True)

    def tasks() -> Iterator[Any]:
        for tile in tiles:
            ids, zone = session.zone_cells(drawn.level, tile)
            floors, _, masses, *_ = drawn.columns([*ids, ""])
            people = np.fmax(drawn.people.tile(tile), 0)
            yield (tile, ids), draws.ZonedTile(people, zone, floors, masses)

    reached: dict[str, float] = defaultdict(float)  # a zone's stretch goes on from tile to tile
    found = map_tiles(draws.patches, tasks())
    for (tile, ids), patch in tracked(found, f"Draws of {drawn.job.step}", len(tiles)):
        starts = np.zeros(len(patch.lengths))
        for number, zone in enumerate(ids):
            own = patch.sources == number
            ends = reached[zone] + np.cumsum(patch.lengths[own])
            starts[own], reached[zone] = ends - patch.lengths[own], ends.max(initial=reached[zone])
        firsts = np.flatnonzero(np.diff([patch.sources, patch.blocks], prepend=-2).any(axis=0))
        parts = (
            patch.blocks[firsts],
            patch.sources[firsts] + 1,
            np.add.reduceat(patch.people, firsts),
        )
        arrays = *parts, np.append(firsts, len(starts)) + 1, starts, patch.lengths
        yield *drawn.key, *tile, ids, *arrays, patch.cells.tobytes()


def _piece_draws(
    session: Session,
    drawn: Drawn,
    patches: str,
    curves: str,
    cover: str,
    skipped: set[tuple[str, str]],
) -> Iterator[dict[Piece, Array]]:
    """For each overlap of a zone and a source zone, its people on the map and then in each draw.

    They come in batches of whole zones.
    """
    if not (touched := tiles_with_pieces(session, drawn.level, cover)):
        return
    query = f"select level, zone_id, max(tile_y) from {cover} where grid_id = 'study' group by 1, 2"
    last_rows = {(level, zone): y for level, zone, y in session.rows(query)}
    query = f"select shares from {curves} where (method, year) = (%s, %s) order by size, knot"
    table: Array = np.array(session.connection.execute(query, drawn.key, binary=True).fetchall())
    query = (
        "select zone_ids, array_send(sources), array_send(firsts), array_send(starts), "
        f"array_send(lengths), cells from {patches} "
        "where (method, year, tile_x, tile_y) = (%s, %s, %s, %s)"
    )

    def tasks() -> Iterator[Any]:
        for tile in filter(touched.__contains__, session.zone_tiles(drawn.level, touched=True)):
            zones, shares = covers_in(session, drawn.level, tile, cover)
            [(ids, *arrays, cells)] = session.connection.execute(
                query, (*drawn.key, *tile), binary=True
            )
            sources, firsts, starts, lengths = (wkb.joined([x])[0] for x in arrays)
            sources = np.repeat(sources, np.diff(firsts))
            *columns, _ = drawn.columns(ids := ["", *ids])[:, sources]
            held = np.fmax(drawn.people.tile(tile), 0).ravel(), np.frombuffer(cells, "<u2")
            yield (
                (tile, zones, ids),
                draws.PatchedTile(shares, *held, sources, starts, lengths, *columns),
            )

    found: dict[Piece, Array] = defaultdict(lambda: np.zeros(1 + draws.DRAWS))

    def finished(pieces: list[Piece]) -> dict[Piece, Array]:
        done = {piece: found.pop(piece) for piece in pieces}
        for (*_, source), row in done.items():
            turn = draws.DRAWS - drawn.sources[source].turn % draws.DRAWS
            row[1:] = np.concatenate([row[1 + turn :], row[1 : 1 + turn]])
            row[1:] *= drawn.factors.get(source, 1)
        return done

    summed = map_tiles(draws.drawn_people, tasks(), table.reshape(-1, draws.DRAWS))
    shown = tracked(summed, f"Intervals of {drawn.job.step}")
    for tile_y, tiles in itertools.groupby(shown, lambda x: x[0][0].y):
        for (_, zones, ids), pieces in tiles:
            for zone, source, row in zip(*pieces, strict=True):
                if zones[zone] not in skipped:
                    found[*zones[zone], ids[source]] += row
        if len(found) > MOST_HELD:
            yield finished([x for x in found if last_rows[x[:2]] <= tile_y])
    yield finished([*found])
