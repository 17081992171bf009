"""No coordinate of a household reaches the database, a log, an error or an export."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest
import shapely
from shapely import box

from ecumene.common.problems import InputError
from ecumene.db.connect import connect, database_url
from ecumene.db.schemas import Schemas
from ecumene.demo.files import write_shapes
from ecumene.outputs.export.command import export
from ecumene.outputs.results import Results
from support import LAEA, in_metres

CELLS = np.random.default_rng(0).integers(0, 12, (40, 2))
POINTS = {"x": "x", "y": "y", "crs": LAEA}


def write_study(project, file="homes.csv", **keys):
    project.raster("map.tif", np.ones((12, 12)))
    return project.write(
        zones={"all": project.zones("all.gpkg", {"all": box(0, 0, 12, 12)})},
        compare={
            "reference": {"file": file, "value": "n", **keys},
            "maps": {"m": {"file": "map.tif"}},
            "by": "all",
        },
    )


def write_homes(path, cells, seed):
    """Homes at random places within given cells, so that each seed gives the same sums."""
    homes = in_metres(shapely.points(cells + np.random.default_rng(seed).random(cells.shape)))
    if path.suffix == ".gpkg":
        write_shapes(path, LAEA, homes, {"n": np.full(len(homes), 3)})
    else:
        points = pd.DataFrame(shapely.get_coordinates(homes), columns=["x", "y"])
        points.assign(n=3).to_csv(path, index=False)


def stored(project):
    """Every row that a load stores, without the digests that tell whether a file has changed."""
    raw = Schemas.of(project.name).raw
    with connect(database_url(), raw) as connection:
        tables = connection.execute("select tablename from pg_tables where schemaname = %s", [raw])
        return {
            table: sorted(
                re.sub(r"\b[0-9a-f]{64}\b", "", row)
                for (row,) in connection.execute(f"select rows::text from {table} as rows")
            )
            for (table,) in tables.fetchall()
        }


@pytest.mark.parametrize(("file", "keys"), [("homes.csv", POINTS), ("homes.gpkg", {})])
def test_the_database_is_the_same_wherever_in_its_cell_a_home_is(new_project, capfd, file, keys):
    """Results, reports and exports are made from the database alone, so they cannot differ."""
    project = write_study(new_project("households"), file, **keys)

    def after_loading(cells, seed):
        write_homes(project.folder / file, cells, seed)
        return stored(project.dropped().load()), capfd.readouterr()

    first = after_loading(CELLS, seed=1)
    assert after_loading(CELLS, seed=2) == first
    assert after_loading(CELLS[:, ::-1], seed=1) != first  # a move to another cell does show


def found_in(data, coordinates):
    """The coordinates that `data` holds, as text to the centimetre or as doubles."""
    dots = [match.start() for match in re.finditer(rb"\.\d\d", data)]
    texts = {data[at - digits : at + 3] for at in dots for digits in (6, 7)}
    found = {x for x in coordinates if f"{x:.2f}".encode() in texts}
    # A double from 2^17 to 2^33 has 0x41 as its top byte.
    padded = np.frombuffer(bytes(8) + data + bytes(8), np.uint8)
    tops = np.flatnonzero(padded == 0x41)
    for step in 1, -1:
        doubles = padded[tops[:, None] + step * np.arange(8)].view(">f8")
        found.update(np.intersect1d(doubles, list(coordinates)))
    return found


def test_no_log_or_export_of_a_whole_run_holds_a_coordinate(demo, database, tmp_path):
    homes = pd.read_csv(demo.folder / "households.csv", float_precision="round_trip")
    secrets = {x for x in [*homes.x, *homes.y] if x % 0.25}  # a round one could be there by chance
    assert found_in((demo.folder / "households.csv").read_bytes(), secrets) == secrets
    for order in 0, 1:
        wkb = shapely.to_wkb(shapely.multipoints(homes[["x", "y"]]), byte_order=order)
        assert found_in(wkb, secrets) == secrets

    with Results(demo.path) as results:
        export(results, "all", tmp_path / "all.duckdb", None, None, False)
    with duckdb.connect(tmp_path / "all.duckdb") as exported:
        exported.execute(f"export database '{tmp_path}' (format parquet, compression uncompressed)")
    tables = list(tmp_path.glob("*.parquet"))
    assert tmp_path / "map_accuracy.parquet" in tables
    assert not found_in(demo.output.encode(), secrets)
    for file in *tables, database.log, demo.folder / "report.html":
        assert not found_in(file.read_bytes(), secrets), file.name


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("x,y,n\n4000123,2999877,2\n4000123 E,2999877,2\n", {}, "row 3"),
        ("x,y,n\n4000123,2999877,Family Obiang\n", {}, "row 2"),
        ("x,y,n\n4000123,,2\n", {}, "lacks coordinates in rows 2"),
        ("x,y,n\n4000123,2999877,2,Obiang\n", {}, "more cells than its header"),
        ('x,y,n\n4000123,2999877,"Obiang\n', {}, "stray quote"),
        ("4000123,2999877,Obiang\n4000124,2999878,3\n", {}, "no column `x`"),
        ("8,3,Obiang\n", {}, "no column `x`"),
        ("x,y,n\n9000123,2999877,2\n", {}, "fewer than 10"),
        ("x,y,n\n4000123,2999877,2\n", {"crs": "EPSG:4326"}, "not longitudes and latitudes"),
        ("x,y,n\n-4000123,2999877,2\n", {"value": "x"}, "must not be a coordinate"),
        ("x,y,n\n4000123,2999877,-2.99987\n", {}, "cannot be negative"),
    ],
)
def test_errors_never_quote_a_household(files, capfd, text, keys, message):
    (files.folder / "homes.csv").write_text(text)
    with pytest.raises(InputError, match=message) as error:
        write_study(files, **POINTS | keys).check()
    said = str(error.value) + "".join(capfd.readouterr())
    assert not any(private in said for private in ("00012", "99987", "Obiang"))
