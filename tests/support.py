"""Small generated studies, and ways to run and read them."""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import shapely
import yaml
from pyproj import CRS

from ecumene import pipeline
from ecumene.db.connect import connect, database_url
from ecumene.db.schemas import Schemas, drop_schemas
from ecumene.db.session import Session
from ecumene.demo.files import write_raster, write_shapes
from ecumene.geo.grid import Grid
from ecumene.outputs.results import Results
from ecumene.study.read import read_study

WEST, NORTH, CELL = 4_000_000, 3_000_000, 100
LAEA = "EPSG:3035"  # equal-area, so every cell is one hectare


def grid_of(height, width, tile_size=256):
    return Grid(CRS(LAEA).to_wkt(), WEST, NORTH, CELL, CELL, width, height, tile_size)


def in_metres(shapes):
    """Shapes drawn in cells from the north-west corner of `grid_of`, moved to LAEA."""
    return shapely.transform(shapes, lambda xy: xy * [CELL, -CELL] + [WEST, NORTH])


def write_vrt(path, source, size=(4, 2), cell=100, band='dataType="Float32"'):
    path.write_text(
        f'<VRTDataset rasterXSize="{size[0]}" rasterYSize="{size[1]}"><SRS>{LAEA}</SRS>'
        f"<GeoTransform>{WEST},{cell},0,{NORTH},0,{-cell}</GeoTransform>"
        f'<VRTRasterBand band="1" {band}>{source}</VRTRasterBand></VRTDataset>'
    )
    return {"file": path.name, "kind": "extensive"}


def vrt_source(name, relative=1, place=""):
    file = f'<SourceFilename relativeToVRT="{relative}">{name}</SourceFilename>'
    return f"<SimpleSource>{file}{place}</SimpleSource>"


class Project:
    """A study file and its folder."""

    def __init__(self, path, name=None):
        self.path, self.folder = path, path.parent
        self.name = name or read_study(path).name

    def raster(self, file, cells, kind="extensive", grid=None, nodata=None):
        """Write a raster, and return its entry for `layers`."""
        cells = np.asarray(cells)
        write_raster(self.folder / file, grid or grid_of(*cells.shape[-2:]), cells, nodata)
        return {"file": file, "kind": kind}

    def zones(self, file, shapes, people=None, year=2020):
        """Write zones given as {id: shape in cells}, and return their entry for `zones`."""
        columns = {"id": list(shapes)} | ({} if people is None else {"people": people})
        write_shapes(self.folder / file, LAEA, in_metres(list(shapes.values())), columns)
        census = {} if people is None else {"census": {"population": "people", "year": year}}
        return {"file": file, "id": "id", **census}

    def write(self, **settings):
        study = {"name": self.name, "grid": {"crs": LAEA, "cell": CELL}} | settings
        self.path.write_text(yaml.safe_dump(study, sort_keys=False))
        return self

    def check(self):
        return pipeline.check(self.path)

    def load(self):
        pipeline.load(self.path)
        return self

    def run(self, full_refresh=False):
        """Load and build in this process, which saves starting dbt each time."""
        pipeline.run(self.path, full_refresh)
        return self

    def dropped(self):
        with connect(database_url()) as connection:
            drop_schemas(connection, Schemas.of(self.name))
        return self

    def command(self, *arguments, code=0):
        """Run the `ecumene` command as a user would."""
        command = [sys.executable, "-m", "ecumene", *map(str, arguments)]
        return _finished(command, code)

    def shell(self, script, code=0):
        """Run a shell command after `eval "$(ecumene env STUDY)"`."""
        env = shlex.join([sys.executable, "-m", "ecumene", "env", str(self.path)])
        return _finished(["bash", "-ec", f'eval "$({env})"; {script}'], code)

    def rows(self, query, *parameters):
        """Rows of a statement that sees the results first, then the raw and work schemas."""
        with connect(database_url(), *Schemas.of(self.name)) as connection:
            cursor = connection.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def value(self, query, *parameters):
        [(value,)] = self.rows(query, *parameters)
        return value

    def frame(self, query, *parameters):
        with Results(self.path) as results:
            return results.query(query, *parameters)

    def map(self, name, year=None, scenario=None):
        with Results(self.path) as results:
            return results.map(name, year, scenario).cells

    def layer(self, name, year=None, tiles="tiles"):
        """A loaded layer or, from a `int_tiles_after_*` view, any other."""
        with connect(database_url(), *Schemas.of(self.name)[1:]) as connection:
            session = Session(connection)
            return session.reader(tiles, session.layers.at(name, year)).whole()


def _finished(command, code):
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).anchor)
    assert done.returncode == code, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done
