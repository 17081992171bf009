"""The viewer on 76 million cells, with 34 groups and a level of 10,000 zones."""

import json
import shutil
import threading
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import geopandas
import numpy as np
import rasterio
import shapely
import yaml
from rasterio.enums import Resampling

from benchmarks.country_case import GROUPS, country_case, country_study
from benchmarks.kit import Bench, python, seconds, show
from ecumene.demo.files import write_shapes
from ecumene.outputs.view.server import MapServer

ZONES = 10_000


def measure(bench: Bench) -> None:
    study = _study(country_case(bench.folder, 1))
    bench.run(study)
    measure_built(study)


def measure_built(study: Path) -> None:
    exported = study.with_name("people.tif")
    cost = python("-m", "ecumene", "export", study, "buildings", "-o", exported)
    show("exporting the map as a GeoTIFF", cost.seconds, "s")
    if chromium := shutil.which("chromium"):
        with _served(study) as server:
            _first_picture(server, chromium)
            server.shutdown()
    with _served(study) as server:
        _questions(server, exported)
        server.shutdown()
    cost = python("-m", "ecumene", "view", study, "-o", file := study.with_name("map.html"))
    show("writing it as one file", cost.seconds, "s")
    show("  its size", file.stat().st_size / 1e6, "MB", at_most=15)


def _study(folder: Path) -> Path:
    zones = geopandas.read_file(folder / "zones.gpkg")
    land = shapely.union_all(zones.geometry)
    points = np.random.default_rng(0).uniform(land.bounds[:2], land.bounds[2:], (5 * ZONES, 2))
    points = shapely.multipoints(points[shapely.contains_xy(land, *points.T)][:ZONES])
    shapes = shapely.get_parts(shapely.voronoi_polygons(points, extend_to=land)) & land
    write_shapes(
        folder / "areas.gpkg", zones.crs.to_wkt(), shapes, {"id": np.arange(ZONES).astype(str)}
    )
    study = country_study(folder, groups=True)
    settings = yaml.safe_load(study.read_text())
    settings["zones"]["areas"] = {"file": "areas.gpkg", "id": "id"}
    settings["population"]["methods"] = {"buildings": {"weight": "buildings"}}
    study.write_text(yaml.safe_dump(settings))
    return study


def _served(study: Path) -> MapServer:
    """A server that has read no map yet."""
    server = MapServer(study)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def _first_picture(server: MapServer, chromium: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()

        def load() -> None:
            threading.Thread(target=server.viewer.prepare).start()  # as the command does
            page.goto(f"{server.address}#level=areas", wait_until="commit")
            page.wait_for_selector("body[aria-busy=false] canvas.painted")

        show(f"the first picture in Chromium, with {ZONES:,} zones", seconds(load), "s", at_most=2)


def _questions(server: MapServer, exported: Path) -> None:
    with server.viewer.reading() as (_, pictures):
        run, grid = int(pictures.contents.run["run_id"]), pictures.contents.grids["study"]
        lon, lat = np.reshape(
            pictures.contents.described()["grids"]["study"]["bounds"], (2, 2)
        ).mean(0)

    def ask(what: str, **question: Any) -> None:
        body = {"ask": what, "run": run, "map": "buildings", "year": 2020, **question}
        with urlopen(server.address, json.dumps(body).encode()) as reply:
            reply.read()

    def by_gdal() -> None:
        with rasterio.open(exported, overview_level="NONE") as file:
            file.read(
                1, out_shape=(grid.height // 4, grid.width // 4), resampling=Resampling.average
            )

    ours = seconds(partial(ask, "scale"))
    show("summing a map for the zoomed-out views, once for each map", ours, "s")
    show("  over GDAL's averaging of the same map from a GeoTIFF", ours / seconds(by_gdal), "×")
    show("the same for all its groups", seconds(partial(ask, "scale", group=GROUPS[0])), "s")
    middle = grid.width // grid.tile_size // 2
    for group in None, GROUPS[0]:
        slowest = max(
            seconds(partial(ask, "tile", depth=depth, x=at >> depth, y=at >> depth, group=group))
            for depth in range(8)
            for at in range(middle - 4, middle + 5, 2)
        )
        whose = "a group's" if group else "everybody's"
        show(
            f"the slowest of 40 tiles at 8 zooms, of {whose} map", slowest * 1000, "ms", at_most=100
        )
    circle = shapely.to_geojson(shapely.Point(lon, lat).buffer(0.2, 64))
    counting = seconds(partial(ask, "area", geojson=circle), 3)
    show(f"counting {len(GROUPS)} groups in an area about 40 km across", counting * 1000, "ms")
