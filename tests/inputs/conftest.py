from collections import defaultdict

import numpy as np
import pytest
from shapely import box

from ecumene.database import wkb
from ecumene.errors import InputError
from ecumene.grid import Tile
from ecumene.load import study
from support import Project


class Keeping(study.Store):
    def __init__(self):
        self.rows = defaultdict(list)

    def insert(self, table, rows):
        self.rows[table] += rows


class Unloaded(Project):
    """Two towns of 2 × 2 cells side by side, checked without a database."""

    def towns(self, **keys):
        shapes = {"west": box(0, 0, 2, 2), "east": box(2, 0, 4, 2)}
        return {"towns": self.zones("towns.gpkg", shapes, [100, 300]) | keys}

    def checked(self, **settings):
        self.write(**{"zones": settings.get("zones") or self.towns()} | settings)
        return study.check_file(self.path)

    def problems(self, **settings):
        with pytest.raises(InputError) as caught:
            self.checked(**settings)
        return caught.value.problems

    def refusal(self, **settings):
        [problem] = self.problems(**settings)
        return problem

    def cells(self, layer, year=None, others=None, **settings):
        """A layer as it would be stored."""
        loader = self.checked(layers={"it": layer} | (others or {}), **settings)
        grid, found = loader.grid, loader.layers.at("it", year)
        cells = np.full((grid.height, grid.width), found.fill)
        for layer_id, x, y, raster in loader.store.rows["tiles"]:
            if layer_id == found.id:
                window = grid.window(Tile(x, y))
                cells[grid.extent.overlap(window)] = wkb.cells(raster)[window.overlap(grid.extent)]
        return cells


@pytest.fixture
def sample(tmp_path, monkeypatch):
    monkeypatch.setattr(study, "Store", Keeping)
    return Unloaded(tmp_path / "study.yml", "unloaded")
