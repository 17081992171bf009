"""Where a load goes. `check` uses the plain Store, which draws every row and keeps none."""

import json
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from psycopg import sql
from pyproj import CRS
from xxhash import xxh3_128

from ecumene.common.version import code_version
from ecumene.db.connect import scalar
from ecumene.db.freshness import Freshness, Subject
from ecumene.db.plan_tables import PlanTable, plan_columns, plan_name
from ecumene.db.rows import Row, insert_rows
from ecumene.db.statistics import analyze
from ecumene.geo.grid import Tile, same_crs

# A part is loaded or skipped whole. Its name is `kind:key`, and it owns the rows with that key.
PARTS = {
    "layer": ("layer_id", ["tiles"]),
    "zones": ("level", ["zones"]),
    "index": (
        "level || ':' || replace(grid_id, 'study:reach', 'study')",
        ["zone_runs", "zone_cover"],
    ),
    "land": ("grid_id", ["land"]),
    "areas": ("grid_id", ["cell_areas"]),
    "buildings": ("layer_id", ["plan_buildings", "plan_building_cells"]),
    "cells": ("", []),  # a digest of a layer's tiles, which other settings may well leave the same
    "code": ("", []),  # new code may have other plan tables
}
IN_PARTS = [table for _, tables in PARTS.values() for table in tables]
LOADED = [table for table in IN_PARTS if not table.startswith("plan_")]
# Cell areas are stored for the tiles that zones touch. This deletes others, and lists the missing.
LACKING_AREAS = """
with wanted as (
    select tile_x, tile_y from zone_cover where grid_id = %(grid)s and level = any(%(levels)s)
    union select tile_x, tile_y from zones where %(grid)s = 'study' and level = any(%(levels)s)
    union select unnest(%(x)s::integer[]), unnest(%(y)s::integer[])
), spare as (
    delete from cell_areas where grid_id = %(grid)s and (tile_x, tile_y) not in (table wanted)
)
table wanted except select tile_x, tile_y from cell_areas where grid_id = %(grid)s order by 1, 2
"""
REWRITTEN = "study", "grids", "layers", "census", "switches", "applied_models"


class Store:
    def finding(self, fingerprint: str, find: Callable[[], Any]) -> Any:
        """What `find` gives, as JSON holds it, unless the last load found it out already."""
        return find()

    def srid(self, crs: CRS) -> int:
        return 0

    def renew(self, part: str, fingerprint: str) -> bool:
        """Keep a part as it is, or clear it and return True if it has to be loaded."""
        return True

    def insert(self, table: str, rows: Iterable[Row]) -> None:
        deque(rows, maxlen=0)

    def add_tiles(self, layer: str, fingerprint: str, rows: Callable[[], Iterable[Row]]) -> str:
        """Store a layer's tiles unless it has this fingerprint. Gives their digest, or ''."""
        self.insert("tiles", rows())
        return ""

    def create_plan_tables(self, tables: Iterable[PlanTable]) -> None:
        """Have these tables, and no rows in them but those of parts."""

    def lacking_areas(self, grid_id: str, levels: list[str], tiles: list[Tile]) -> list[Tile]:
        """Of these tiles and those of these levels, the ones whose cell areas are not stored."""
        return []

    def finish(self, fit_owners: Collection[str], scopes: Mapping[str, str]) -> None:
        """End a load that had no problems."""


class DatabaseStore(Store):
    """Writes to the raw schema, within the caller's transaction."""

    def __init__(self, record: Freshness, everything: bool = False) -> None:
        self.connection, self._record = record.connection, record
        self._stored = {} if everything else record.read(Subject.PART)
        self._earlier_findings = {} if everything else record.read(Subject.FINDING)
        if not self._stored:  # a table that is emptied so needs no log of what then fills it
            self.connection.execute(f"truncate {', '.join(LOADED)}")
        self._parts: dict[str, str] = {}
        self._findings: dict[str, str] = {}
        self._columns: dict[str, dict[str, str]] = {}
        self._plans: list[str] = []
        self.connection.execute("; ".join(f"delete from {table}" for table in REWRITTEN))

    def finding(self, fingerprint: str, find: Callable[[], Any]) -> Any:
        found = self._findings.get(fingerprint) or self._earlier_findings.get(fingerprint)
        self._findings[fingerprint] = found or json.dumps(find())
        return json.loads(self._findings[fingerprint])

    def create_plan_tables(self, tables: Iterable[PlanTable]) -> None:
        is_new_code, statements = self.renew("code:", code_version()), []
        for table in tables:
            self._plans.append(name := plan_name(table))
            columns = ", ".join(f'"{x}" {kind}' for x, kind in plan_columns(table).items())
            fresh = f"drop table if exists {name} cascade; create table {name} ({columns})"
            if is_new_code or name not in IN_PARTS:
                statements.append(fresh if is_new_code else f"delete from {name}")
        self.connection.execute("; ".join(statements))

    def srid(self, crs: CRS) -> int:
        """The CRS's row in spatial_ref_sys, or 0: an ordinary login cannot add one."""
        authority = ("EPSG", "4326") if same_crs(crs, CRS(4326)) else crs.to_authority()
        if not (authority and same_crs(crs, CRS.from_authority(*authority))):
            return 0
        query = "select srid from spatial_ref_sys where auth_name = %s and auth_srid::text = %s"
        return scalar(self.connection, query, *authority) or 0

    def renew(self, part: str, fingerprint: str) -> bool:
        self._parts[part] = fingerprint
        if self._stored.get(part) == fingerprint:
            return False
        self._clear(part)
        return True

    def insert(self, table: str, rows: Iterable[Row]) -> None:
        if table not in self._columns:
            query = (
                "select attname, replace(atttypid::regtype::text, 'double precision', 'float8') "
                "from pg_attribute where attrelid = %s::regclass and attnum > 0 order by attnum"
            )
            self._columns[table] = dict(self.connection.execute(query, [table]).fetchall())
        insert_rows(
            self.connection, sql.Identifier(table), self._columns[table], rows, overlap=True
        )

    def add_tiles(self, layer: str, fingerprint: str, rows: Callable[[], Iterable[Row]]) -> str:
        part, content = f"cells:{layer}", xxh3_128()

        def digested() -> Iterator[Row]:
            for row in rows():
                content.update(row[-1])  # which holds the tile's place too
                self._parts[part] = content.hexdigest()
                yield row

        is_new = self.renew(f"layer:{layer}", fingerprint)
        self._parts[part] = "" if is_new else self._stored[part]
        if is_new:
            self.insert("tiles", digested())
        return self._parts[part]

    def lacking_areas(self, grid_id: str, levels: list[str], tiles: list[Tile]) -> list[Tile]:
        given = {"x": [tile.x for tile in tiles], "y": [tile.y for tile in tiles]}
        rows = self.connection.execute(LACKING_AREAS, given | {"grid": grid_id, "levels": levels})
        return [Tile(*row) for row in rows]

    def finish(self, fit_owners: Collection[str], scopes: Mapping[str, str]) -> None:
        for part in self._stored.keys() - self._parts.keys():
            self._clear(part)
        self._record.replace(Subject.PART, self._parts)
        self._record.replace(Subject.FINDING, self._findings)
        self._record.replace(Subject.SCOPE, scopes)
        self._record.replace(Subject.FIT, dict.fromkeys(fit_owners, ""))
        study = scalar(self.connection, "select settings::text || inputs from study")
        is_new = self._record.note_load(study, sorted(self._parts.items()))
        if is_new or not self._stored:
            analyze(self.connection, *REWRITTEN, *self._plans, *LOADED)

    def _clear(self, part: str) -> None:
        kind, key = part.split(":", 1)
        column, tables = PARTS[kind]
        for table in tables:
            self.connection.execute(f"delete from {table} where {column} = %s", [key])
