"""Rasters that once gave a wrong map in silence."""

import gzip
import http.server
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from affine import Affine
from pyproj import CRS
from rasterio.enums import ColorInterp
from scipy.io import netcdf_file

from ecumene.geo.grid import Grid, transformer
from ecumene.geo.kinds import EXTENSIVE
from ecumene.geo.regrid import Raster, regrid
from ecumene.ingest.sources import FileSource
from support import LAEA, NORTH, WEST, grid_of, vrt_source, write_vrt

FINE = replace(grid_of(8, 16), cell_width=25, cell_height=25)


def weighted(**keys):
    return {"population": {"from": "towns", "methods": {"m": keys or {"weight": "it"}}}}


def write_netcdf(path, cells, order=("y", "x"), **attributes):
    with netcdf_file(path, "w") as file:
        for name, values in (
            ("x", WEST + 50 + 100 * np.arange(4)),
            ("y", NORTH - 150 + 100 * np.arange(2)),
        ):
            file.createDimension(name, len(values))
            axis = file.createVariable(name, "d", [name])
            axis[:], axis.units, axis.standard_name = values, "m", f"projection_{name}_coordinate"
        variable = file.createVariable("v", "f", order)
        variable[:] = cells
        for key, value in attributes.items():
            setattr(variable, key, np.float32(value))
    return {"file": path.name, "kind": "extensive", "crs": LAEA}


@pytest.mark.parametrize(
    ("kind", "built"), [("categorical", 1), ("year_built", 2000), ("cover", 1)]
)
def test_a_built_map_is_the_same_with_0_tagged_as_nodata(sample, kind, built):
    cells = np.zeros((8, 16), "int16")
    cells[:4, :4] = cells[5, 9] = built
    plain, tagged = (
        sample.cells(sample.raster("b.tif", cells, kind, FINE, nodata), **weighted(mask="it"))
        for nodata in (None, 0)
    )
    assert (tagged == plain).all()
    assert (tagged > 0.5).sum() == 1


def test_nodata_beside_zeros_is_refused_once_it_is_over_a_quarter_of_a_zone(sample):
    cells = np.array([[0, 1, 1, 1], [-1, 1, 1, 1.0]])
    assert sample.cells(sample.raster("w.tif", cells, nodata=-1), **weighted())[1, 0] == 0
    cells[1, 1] = -1
    layer = sample.raster("w.tif", cells, nodata=-1)
    assert "zones of towns: west. If" in sample.refusal(layers={"it": layer}, **weighted())
    assert sample.cells(layer | {"missing": "empty"}, **weighted())[1, 1] == 0
    assert np.isnan(sample.cells(layer | {"missing": "unknown"}, **weighted())[1, 1])


@pytest.mark.parametrize("nothing", [0, -1])
def test_a_mean_height_leaves_out_what_is_no_building(sample, nothing):
    heights = np.full((8, 16), float(nothing))
    heights[0, :2] = 6, 10
    layers = {
        "it": sample.raster("h.tif", heights, "intensive", FINE),
        "built": sample.raster("f.tif", 1.0 * (heights > 0), "cover", FINE),
        "volume": {"volume_of": {"fraction": "built", "height": "it"}},
    }
    assert sample.cells(layers.pop("it"), others=layers)[0, 0] == 8


@pytest.mark.parametrize("fill", [1e20, 9.969209968386869e36, -1e30, 1e25])
def test_an_undeclared_fill_is_refused_and_a_declared_one_is_missing(sample, fill):
    layer = sample.raster("w.tif", np.array([[1, 2, 3, 4], [5, 6, 7, fill]], "f4"))
    assert "add `nodata: " in sample.refusal(layers={"it": layer})
    assert np.nansum(sample.cells(layer | {"nodata": float(f"{fill:.3g}")})) == 28


def test_netcdfs_missing_value_counts_beside_its_fill_value(sample):
    cells = [[1, 2, 3, -5], [5, 6, 7, -7]]
    layer = write_netcdf(sample.folder / "a.nc", cells, _FillValue=-5, missing_value=-7)
    assert np.nansum(sample.cells(layer)) == 24


def test_netcdf_with_x_first_is_refused_with_that_cause(sample):
    layer = write_netcdf(sample.folder / "a.nc", np.ones((4, 2)), order=("x", "y"))
    assert "axes in the order (longitude, latitude)" in sample.refusal(layers={"it": layer})


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_an_alpha_band_cuts_cells_out_of_any_type(sample, dtype):
    cells = np.full((2, 8, 16), 10, dtype)
    cells[:, 0, :2] = 0
    layer = sample.raster("a.tif", cells, "intensive", FINE)
    with rasterio.open(sample.folder / "a.tif", "r+") as file:
        file.colorinterp = ColorInterp.gray, ColorInterp.alpha
    assert (sample.cells(layer, **weighted()) == 10).all()


def test_each_file_of_a_mosaic_loses_its_nodata_before_they_merge(sample):
    west = np.array([[1, 2, -9999, -9999]] * 2)
    sample.raster("p_1.tif", west)
    sample.raster("p_2.tif", np.array([[-9999, 2, 3, 4]] * 2))
    layer = {"file": "p_*.tif", "kind": "extensive", "nodata": -9999}
    assert sample.cells(layer).tolist() == [[1, 2, 3, 4]] * 2
    sample.raster("p_3.tif", west * (west != 2))
    assert "p_2.tif and p_3.tif overlap with different" in sample.refusal(layers={"it": layer})


def test_classes_that_no_cell_holds(sample, capfd):
    layer = sample.raster("c.tif", np.array([[1, 2, 41, 41]] * 2, "uint8"), "cover")
    refusal = sample.refusal(layers={"it": layer | {"classes": [511, 512]}})
    assert "511, 512. It holds 1, 2, 41" in refusal
    assert sample.cells(layer | {"classes": [41, 44]}).sum() == 4
    assert "No cell of c.tif has the class `44`" in capfd.readouterr().err


def test_years_built_must_be_years(sample):
    layer = sample.raster("y.tif", np.array([[0, 19, 4, 4]] * 2, "uint8"), "year_built")
    assert "four-digit years" in sample.refusal(layers={"it": layer})


@pytest.mark.parametrize(
    "target", [("EPSG:4326", 179, -15, 0.01), ("EPSG:32760", 720_000, 8_340_000, 1000)]
)
def test_mollweide_cells_on_the_180th_meridian_keep_their_people(target):
    mollweide = CRS("ESRI:54009")
    rim, north = np.round(transformer(CRS(4326), mollweide).transform(180, -16), -3)
    x, y = rim - 20_000 + 1000 * np.arange(30), north - 1000 * np.arange(1, 21)
    ashore = np.isfinite(
        transformer(mollweide, CRS(4326)).transform(*np.meshgrid(x + 100, y + 900))[0]
    )
    people = 1.0 * ashore
    source = Raster(
        mollweide, Affine(1000, 0, x[0], 0, -1000, north), 20, 30,
        lambda w: people[w.row : w.row + w.height, w.col : w.col + w.width],
    )  # fmt: skip
    crs, west, top, cell = target
    grid = Grid(CRS(crs).to_wkt(), west, top, cell, cell, 200, 200)
    placed = sum(np.nansum(cells) for _, cells in regrid(source, grid, EXTENSIVE))
    assert placed == pytest.approx(people.sum(), rel=1e-5)


def test_a_crs_without_a_datum_shift_is_noted(sample, capfd):
    layer = sample.raster("w.tif", np.ones((2, 4)))
    sample.checked(layers={"it": layer})
    assert "datum" not in capfd.readouterr().err
    old = "+proj=laea +lat_0=52 +lon_0=10 +x_0=4321000 +y_0=3210000 +ellps=intl"
    sample.checked(layers={"it": layer | {"crs": old}})
    assert "likely to lie 100 to 500 m" in capfd.readouterr().err


def test_every_file_behind_a_vrt_is_an_input(sample):
    folder = sample.folder
    write_netcdf(folder / "a.nc", np.ones((2, 4)))
    sample.raster("b.tif", np.ones((2, 4)))
    (folder / "c.tif.gz").write_bytes(gzip.compress((folder / "b.tif").read_bytes()))
    write_vrt(folder / "inner.vrt", vrt_source('NETCDF:"a.nc":v'))
    write_vrt(
        folder / "outer.vrt", vrt_source("inner.vrt") + vrt_source(f"/vsigzip/{folder}/c.tif.gz", 0)
    )
    found = FileSource(folder / "outer.vrt").files
    assert {path.name for path in found} == {"outer.vrt", "inner.vrt", "a.nc", "c.tif.gz"}


@pytest.mark.parametrize("file", ["raw.vrt", "raw.tif", "nested.vrt"])
def test_a_vrt_cannot_read_raw_bytes(sample, file):
    (sample.folder / "secret").write_text("12345678")
    raw = '<SourceFilename relativeToVRT="1">secret</SourceFilename>'
    for name in "raw.vrt", "raw.tif":
        write_vrt(sample.folder / name, raw, band='dataType="Byte" subClass="VRTRawRasterBand"')
    write_vrt(sample.folder / "nested.vrt", vrt_source("raw.tif"))
    refusal = sample.refusal(layers={"it": {"file": file, "kind": "extensive"}})
    assert "any file's bytes" in refusal


@pytest.fixture
def server():
    """The address of a loopback server, and the paths that it has been asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_no_file_makes_a_request(sample, server, monkeypatch):
    url, asked = server
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = [
        f"/vsicurl/{url}/a.tif",
        f"{url}/a.tif",
        f'NETCDF:"{url}/a.nc":v',
        f"/vsizip//vsicurl/{url}/a.zip/a.tif",
    ]
    layers = {
        f"v{n}": write_vrt(sample.folder / f"{n}.vrt", vrt_source(x, 0))
        for n, x in enumerate(names)
    }
    (sample.folder / "linked.geojson").write_text(
        '{"type": "FeatureCollection", "features": [], "crs": {"type": "link", "properties": '
        f'{{"href": "{url}/crs", "type": "proj4"}}}}}}'
    )
    (sample.folder / "ogr.gpkg").write_text(
        f'<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>{url}/a.geojson</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    layers |= {x[:3]: {"file": x, "kind": "cover"} for x in ("linked.geojson", "ogr.gpkg")}
    problems = sample.problems(layers=layers)
    assert sum("not a file on this machine" in x for x in problems) == 4
    assert asked == []


def test_a_raster_and_an_archive_past_their_limits_are_refused(sample, monkeypatch):
    vast = write_vrt(sample.folder / "vast.vrt", "", (4_000_000, 2_000_000), 0.0001)
    assert "which is the limit" in sample.refusal(layers={"it": vast})
    monkeypatch.setattr("ecumene.ingest.readers.files.MOST_UNPACKED", 1_000_000)
    with zipfile.ZipFile(sample.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.geojson", " " * 2_000_000)
    assert "unpacks to 2 MB" in sample.refusal(layers={"it": {"file": "a.zip", "kind": "cover"}})
