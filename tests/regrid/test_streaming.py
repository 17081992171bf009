"""Features in batches: the same cells whatever their order, their batches and their files."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from pyproj import CRS

from ecumene.common.problems import InputError
from ecumene.geo import scan
from ecumene.geo.grid import transformer
from ecumene.ingest.layers import tiling_of
from ecumene.ingest.sources import FileSource
from ecumene.study.base import Use
from ecumene.study.layers import FileLayer
from support import LAEA, grid_of, in_metres

GRID = grid_of(9, 13, tile_size=4)


def write(path, shapes, rows_in_group=None, **columns):
    """Shapes in cells, as GeoParquet in degrees with a box for each row."""
    shapes = scan.moved(in_metres(shapes), transformer(CRS(LAEA), CRS(4326)).transform)
    sides = "xmin", "ymin", "xmax", "ymax"
    boxes = pa.StructArray.from_arrays(shapely.bounds(shapes).T, sides)
    about = {"encoding": "WKB", "covering": {"bbox": {x: ["bbox", x] for x in sides}}}
    geo = {"primary_column": "geometry", "columns": {"geometry": about}}
    table = pa.table({"geometry": shapely.to_wkb(shapes), "bbox": boxes, **columns})
    pq.write_table(table.replace_schema_metadata({"geo": json.dumps(geo)}), path, rows_in_group)
    return path


def cells_of(tiling, grid=GRID):
    return grid.paste(grid.extent, dict(tiling.tiles(grid)).get, tiling.kind.fill)


def whole(path, use=Use.NONE, **keys):
    return cells_of(tiling_of(FileSource(path), FileLayer(file=path.name, **keys), use))


def town(seed):
    """Footprints that overlap, repeat, share walls, cross themselves and have courtyards."""
    random = np.random.default_rng(seed)
    centres = random.uniform(-0.5, [13.5, 9.5], (160, 1, 2))
    quads = shapely.polygons(centres + random.normal(0, 0.4, (160, 4, 2)))
    x, y = random.integers(0, [[50], [34]], (2, 150)) / 4
    terraces = shapely.box(x, y, x + random.integers(1, 4, 150) / 4, y + 0.25)
    courts = shapely.Point(*centres[0, 0]).buffer(1.5, 4) - shapely.Point(*centres[0, 0]).buffer(1)
    singles = shapely.multipolygons(quads[:9, None])
    return np.concatenate([quads, quads[:20], singles, terraces, [courts]])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("most_swept", [10**6, 60])
def test_overlaps_count_once(tmp_path, monkeypatch, seed, most_swept):
    monkeypatch.setattr("ecumene.geo.union.MOST_SWEPT", most_swept)
    monkeypatch.setattr("ecumene.geo.union.MOST_NEIGHBOURS", 0)
    shapes, (y, x) = town(seed), np.indices(GRID.extent[2:])
    union = shapely.union_all(shapely.make_valid(shapes, method="structure"))
    right = shapely.area(shapely.intersection(shapely.box(x, y, x + 1, y + 1), union))
    found = whole(write(tmp_path / "b.parquet", shapes), kind="cover")
    np.testing.assert_allclose(found, right, atol=1e-4)


@pytest.mark.parametrize("kind", ["cover", "extensive", "intensive", "categorical"])
def test_order_batches_and_windows_change_nothing(tmp_path, monkeypatch, kind):
    shapes, random = town(0), np.random.default_rng(1)
    values, order = random.integers(1, 9, len(shapes)), random.permutation(len(shapes))
    keys = {"kind": kind} | ({} if kind == "cover" else {"value": "n"})
    right = whole(write(tmp_path / "b.parquet", shapes, n=values), **keys)
    for at, part in enumerate(np.array_split(order, 2)):
        write(tmp_path / f"part-{at}.parquet", shapes[part], n=values[part])
    monkeypatch.setattr("ecumene.ingest.readers.parquet.BATCH", 41)
    monkeypatch.setattr("ecumene.geo.bands.MOST_VERTICES", 100)
    monkeypatch.setattr("ecumene.geo.bands.IN_MEMORY", 1000)
    np.testing.assert_allclose(whole(tmp_path / "part-*.parquet", **keys), right, atol=1e-6)


def test_a_file_is_read_once_and_a_fault_stays_with_its_layer(tmp_path, monkeypatch):
    shapes = shapely.box([0, 1], 0, [0.5, 2], 1)
    source, readings = FileSource(write(tmp_path / "b.parquet", shapes, h=[3, -9], use=[*"ab"])), {}
    layers = [
        {"kind": "cover"},
        {"kind": "intensive", "value": "h", "where": {"use": "a"}},
        {"kind": "extensive", "value": "area"},
        {"kind": "extensive", "value": "h"},
    ]
    tilings = [tiling_of(source, FileLayer(file="b", **x), Use.AMOUNT, readings) for x in layers]
    calls, read = [], source.batches
    monkeypatch.setattr(source, "batches", lambda request: calls.append(1) or read(request))
    found = [cells_of(x)[0, :2] for x in tilings[:3]]
    np.testing.assert_allclose(found, [[0.5, 1], [3, np.nan], [5000, 10_000]], rtol=1e-4)
    with pytest.raises(InputError, match="holds the value -9"):
        cells_of(tilings[3])
    assert len(calls) == 1


def test_row_groups_beyond_the_grid_are_skipped(tmp_path, capsys):
    x = np.array([1, 2, 900, 901, 3, 950])
    path = write(tmp_path / "b.parquet", shapely.box(x, 0, x + 1, 1), 2, use=[*"aabbaa"])
    assert whole(path, kind="cover").sum() == pytest.approx(3, abs=1e-3)
    assert "Skipped 2 rows of b.parquet" in capsys.readouterr().err
    far = tiling_of(FileSource(path), FileLayer(file="b", kind="cover", value="use", classes="b"))
    assert cells_of(far).sum() == 0 and far.found_classes == {"b"}


def test_a_lone_mark_is_judged_against_all_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("ecumene.ingest.readers.parquet.BATCH", 2)
    points, keys = shapely.points(np.arange(4) + 0.5, 0.5), {"kind": "extensive", "value": "n"}
    assert (
        whole(write(tmp_path / "a.parquet", points, n=[1, 65535, 2, 60000]), **keys).max() == 65535
    )
    with pytest.raises(InputError, match="`nodata: 65535`"):
        whole(write(tmp_path / "b.parquet", points, n=[1, 65535, 2, 3]), **keys)


def test_lengths_are_in_true_metres(tmp_path):
    path = write(tmp_path / "roads.parquet", [shapely.LineString([(0, 0.5), (2.5, 0.5)])])
    found = whole(path, kind="extensive", value="length")
    assert found[0, :4] == pytest.approx([100, 100, 50, 0], abs=0.1)
    with pytest.raises(InputError, match="neither a column `area` nor polygons"):
        whole(path, kind="extensive", value="area")
