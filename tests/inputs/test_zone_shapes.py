"""Zones' files and geometry: what is repaired, and what is refused by name."""

import zipfile

import numpy as np
import pyogrio.raw
import pytest
import shapely
from shapely import box

from ecumene.demo.files import write_shapes
from support import LAEA, in_metres

SQUARE = box(0, 0, 10, 10)


@pytest.fixture
def level(sample):
    def write(rows, crs=LAEA, people=None, file="z.gpkg", **keys):
        ids, shapes = zip(*rows, strict=True)
        shapes = in_metres(np.array(shapes)) if crs == LAEA else shapes
        write_shapes(sample.folder / file, crs, shapes, {"id": ids, "n": people or [1] * len(ids)})
        return {"z": {"file": file, "id": "id", "census": {"population": "n", "year": 2020}} | keys}

    return write


def hectares(sample, zones):
    found = sample.checked(zones=zones).zones["z"]
    return dict(zip(found.ids, shapely.area(found.shapes) / 1e4, strict=True))


def test_parts_of_one_zone_may_overlap_and_repeat_its_count(sample, level):
    rows = [("a", SQUARE), ("a", box(5, 0, 15, 10))]
    assert hectares(sample, level(rows)) == {"a": 150}
    assert sample.checked(zones=level(rows, people=[7, 7])).census["z"].population.tolist() == [7]
    assert "different counts" in sample.refusal(zones=level(rows, people=[7, 8]))


@pytest.mark.parametrize(
    ("other", "share"),
    [(box(8, 0, 18, 10), "20%"), (SQUARE, "100%"), (box(3.1, 3.1, 3.3, 3.3), "100%")],
)
def test_overlaps_are_refused_by_name(sample, level, other, share):
    rows = [("a", SQUARE), ("b", other), ("c", box(0, 10, 10, 20))]
    assert f"these do: a and b ({share} of the smaller). " in sample.refusal(zones=level(rows))


def test_a_sliver_of_overlap_gives_no_cell_to_two_zones(sample, level):
    loader = sample.checked(
        zones=level([("a", box(0, 0, 10.55, 10)), ("b", box(10.45, 0, 20, 10))])
    )
    assert sum(row[-1].sum() for row in loader.store.rows["zone_runs"] if row[4]) == 200


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (shapely.Polygon([(0, 0), (4, 2), (4, 0), (0, 2)]), 4),
        (shapely.Polygon([(0, 0), (2, 0), (2, 2), (5, 5), (2, 2), (0, 2)]), 4),
        (shapely.MultiPolygon([box(0, 0, 2, 2), shapely.Polygon([(3, 0), (5, 0), (4, 0)])]), 4),
        (shapely.MultiPolygon([box(0, 0, 2, 2), box(1, 0, 3, 2)]), 6),
    ],
    ids=["bow tie", "spike", "collapsed ring", "overlapping parts"],
)
def test_invalid_shapes_are_repaired_whole_and_logged(sample, level, capsys, shape, area):
    assert hectares(sample, level([("odd", shape), ("b", box(6, 6, 7, 7))])) == {
        "odd": area,
        "b": 1,
    }
    assert "Repaired invalid or empty shapes in z.gpkg: odd\n" in capsys.readouterr().err


def test_heights_are_dropped_and_logged(sample, level, capsys):
    raised = shapely.force_3d(in_metres(SQUARE), 50)
    assert hectares(sample, level([("a", raised)], crs="epsg:3035")) == {"a": 100}
    assert "3D coordinates of z.gpkg" in capsys.readouterr().err


@pytest.mark.parametrize(
    "shape",
    [None, shapely.Polygon(), shapely.Polygon([(20, 0), (25, 0), (22, 0)]), shapely.Point(20, 0)],
    ids=["missing", "empty", "collapsed", "a point"],
)
def test_a_zone_without_area_is_refused_by_name(sample, level, shape):
    problem = sample.refusal(zones=level([("a", SQUARE), ("lost", shape)]))
    assert "have no polygon with area: lost. " in problem


def test_a_zipped_shapefile(sample, level):
    zones = level([("São Roque", SQUARE)], file="z.shp")
    with zipfile.ZipFile(sample.folder / "z.zip", "w") as archive:
        for suffix in ".shp", ".shx", ".dbf", ".prj", ".cpg":
            archive.write(sample.folder / f"z{suffix}", f"zones 2020/z{suffix}")
        archive.writestr("__MACOSX/._z.shp", "")
    zones["z"]["file"] = "z.zip"
    assert hectares(sample, zones) == {"São Roque": 100}


def test_a_geopackage_of_several_layers_needs_a_choice(sample, level):
    zones = level([("a", SQUARE)])
    pyogrio.raw.write(
        sample.folder / "z.gpkg", shapely.to_wkb([in_metres(box(0, 0, 2, 1))]),
        [np.array(["b"], object), np.array([1])], ["id", "n"],
        layer="wards", crs=LAEA, geometry_type="Polygon",
    )  # fmt: skip
    assert "holds the layers z, wards; name one in `layer`" in sample.refusal(zones=zones)
    zones["z"]["layer"] = "wards"
    assert hectares(sample, zones) == {"b": 2}


def test_a_shapefile_without_a_crs_needs_one_stated(sample, level):
    zones = level([("a", SQUARE)], file="z.shp")
    (sample.folder / "z.prj").unlink()
    assert "z.shp has no CRS. State it, like `crs: " in sample.refusal(zones=zones)
    zones["z"]["crs"] = LAEA
    assert hectares(sample, zones) == {"a": 100}


@pytest.mark.parametrize(
    ("crs", "shape", "cause"),
    [
        ("EPSG:32631", box(4, 50, 4.1, 50.1), "in metres, but its coordinates look like degrees"),
        ("EPSG:4326", in_metres(SQUARE), "in degrees, but its coordinates are not"),
    ],
)
def test_a_crs_in_the_wrong_unit_is_refused(sample, level, crs, shape, cause):
    assert cause in sample.refusal(zones=level([("a", shape)], crs))


def test_a_zone_across_the_meridian_has_one_area_in_any_crs_that_holds_it(sample, level):
    zones = level([("a", box(810_000, 8_100_000, 830_000, 8_110_000))], "EPSG:32760")
    for crs, cell in ("EPSG:32760", 100), ("EPSG:4326", 0.001), ("EPSG:3832", 100):
        loader = sample.checked(zones=zones, grid={"crs": crs, "cell": cell})
        cells = sum(row[-1].sum() for row in loader.store.rows["zone_runs"] if row[4])
        mean_area = loader.grid.cell_areas(loader.grid.extent).mean()
        assert cells * mean_area == pytest.approx(200e6, rel=0.005)
    problem = sample.refusal(zones=zones, grid={"crs": "ESRI:54009", "cell": 1000})
    assert "cross the edge of the world in World_Mollweide: a. " in problem


def test_counted_zones_outside_the_grid_are_refused(sample):
    layers = {"small": sample.raster("small.tif", np.ones((2, 3)))}
    assert "outside the grid: east. " in sample.refusal(grid={"like": "small"}, layers=layers)
