"""The demo's land-use survey, which covers its larger towns, and a method that leaves works out."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import spatial

from ecumene.demo.country import Country
from ecumene.demo.files import outlines, write_shapes

SURVEYED_TOWNS = 8
USES = {1: "works", 2: "flats", 3: "houses"}
PARTS = {1: "west", 2: "middle", 3: "east"}


def write(country: Country, folder: Path) -> dict[str, Any]:
    grid, cells = country.grid, np.indices(country.land.shape)
    nearest_town = spatial.KDTree(country.towns).query(cells.transpose(1, 2, 0))[1]
    surveyed = (country.fraction > 0) & (nearest_town < SURVEYED_TOWNS)
    uses = outlines(grid, np.select([country.industrial, country.height > 9], [1, 2], 3) * surveyed)
    write_shapes(folder / "uses.gpkg", grid.wkt, [*uses.values()], {"use": [USES[x] for x in uses]})

    cuts = np.quantile(cells[1][surveyed & country.industrial], [1 / 3, 2 / 3])
    parts = outlines(grid, (1 + np.searchsorted(cuts, cells[1])) * country.land)
    names = {"name": [PARTS[x] for x in parts]}
    write_shapes(folder / "survey_areas.gpkg", grid.wkt, [*parts.values()], names)
    return {
        "zones": {"survey_areas": {"file": "survey_areas.gpkg", "id": "name"}},
        "layers": {"volume": {"volume_of": {"fraction": "fraction", "height": "height"}}},
        "industrial": {
            "fraction": "fraction",
            "height": "height",
            "labels": {
                "file": "uses.gpkg",
                "column": "use",
                "industrial": "works",
                "dense": "flats",
            },
            "areas": "survey_areas",
            "block": 3000,
            "samples": 300,  # this and the small search keep the demo quick
            "search": {"trees": 40, "max_depth": None},
        },
        "population": {"methods": {"homes": {"weight": "volume", "exclude": "industrial"}}},
    }
