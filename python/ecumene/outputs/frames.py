"""Queries that take Shapely geometries, and give GeoDataFrames where their rows have shapes."""

from binascii import unhexlify
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import geopandas
import pandas as pd
import psycopg
import shapely
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types import TypeInfo
from psycopg.types.shapely import register_shapely

from ecumene.common.problems import InputError
from ecumene.db.connect import Connection, scalar
from ecumene.geo.shapes import repaired

LONLAT = 4326
# The faults of a statement or of its values, as against those of the server.
BAD_STATEMENTS = (
    psycopg.ProgrammingError,
    psycopg.DataError,
    psycopg.IntegrityError,
    psycopg.InternalError,
)


class _ShapeLoader(Loader):
    """GEOS takes nearly three times as long over hex as over the bytes that it spells."""

    def load(self, data: Buffer) -> shapely.Geometry:
        return shapely.from_wkb(unhexlify(data))


def spatial_frame(connection: Connection, query: str, parameters: Sequence[object]) -> pd.DataFrame:
    geometry = TypeInfo.fetch(connection, "geometry")
    assert geometry is not None
    with connection.cursor() as cursor:
        register_shapely(geometry, cursor)
        cursor.adapters.register_loader(geometry.oid, _ShapeLoader)
        try:
            # Within a snapshot, a fault must not end the transaction.
            with connection.transaction() if connection.info.transaction_status else nullcontext():
                cursor.execute(query, [_located(x) for x in parameters] or None)
        except BAD_STATEMENTS as error:
            raise InputError(str(error)) from error
        columns = cursor.description or []
        rows = cursor.fetchall() if cursor.description is not None else []
    names = [column.name for column in columns]
    frame = pd.DataFrame.from_records(rows, columns=names, coerce_float=True)
    # GeoPandas cannot tell two columns of one name apart.
    shapes = [x.name for x in columns if x.type_code == geometry.oid and names.count(x.name) == 1]
    for name in shapes:
        frame[name] = geopandas.GeoSeries(frame[name], crs=_crs(connection, frame[name]))
    if not shapes:
        return frame
    return geopandas.GeoDataFrame(frame, geometry="geom" if "geom" in shapes else shapes[0])


def _located(value: object) -> object:
    """A shape with an SRID. Without one of its own, it is in longitude and latitude."""
    if isinstance(value, geopandas.GeoSeries | geopandas.GeoDataFrame):
        if value.crs is None:
            raise InputError("these shapes have no CRS; give them one with `set_crs`")
        value = shapely.union_all(repaired(value.geometry.to_crs(LONLAT).to_numpy())[0])
    if isinstance(value, shapely.Geometry) and not shapely.get_srid(value):
        return shapely.set_srid(value, LONLAT)
    return value


def _crs(connection: Connection, shapes: pd.Series) -> Any:
    srids = {*shapely.get_srid(shapes.dropna().to_numpy(object)).tolist()} or {LONLAT}
    query = """
        select case when auth_name = 'EPSG' then 'EPSG:' || auth_srid else srtext end
        from spatial_ref_sys where srid = %s
    """
    return scalar(connection, query, *srids) if len(srids) == 1 else None
