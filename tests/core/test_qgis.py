"""The results in real QGIS, without a screen. It needs Debian's python3-qgis, and skips without."""

import json
import subprocess
from pathlib import Path

import psycopg
import pytest

import ecumene


@pytest.mark.skipif(not Path("/usr/lib/python3/dist-packages/qgis").exists(), reason="needs QGIS")
def test_qgis_opens_views_maps_and_exports(towns, database, tmp_path):
    login = psycopg.conninfo.conninfo_to_dict(database.url("ecumene_reader"))
    server = " ".join(f"{key}='{value}'" for key, value in login.items())
    with ecumene.open(towns.path) as results:
        results.export("zone_summary", tmp_path / "zones.gpkg")
        results.export("homes", tmp_path / "homes.tif")
    views = {"zone_summary": "row_id", "zone_population": "row_id", "population_cells": "cell_id"}
    layers = [
        *(
            ("postgres", f'{server} key={key} table="towns"."{x}" (geom)')
            for x, key in views.items()
        ),
        ("postgresraster", f"""{server} table="towns"."maps" (rast) sql=map = 'homes'"""),
        ("ogr", str(tmp_path / "zones.gpkg")),
        ("gdal", str(tmp_path / "homes.tif")),
    ]
    done = subprocess.run(
        ["/usr/bin/python3", Path(__file__).with_name("qgis_layers.py"), json.dumps(layers)],
        env={"QT_QPA_PLATFORM": "offscreen", "HOME": tmp_path},
        capture_output=True,
        text=True,
    )
    lonlat, people = "EPSG:4326", ["EPSG:3035", 400]
    wanted = [[lonlat, 6], [lonlat, 12], [lonlat, 64], people, [lonlat, 6], people]
    assert json.loads(done.stdout) == wanted
    assert "Warning" not in done.stderr
