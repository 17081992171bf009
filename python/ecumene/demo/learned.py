"""The demo's learned population methods, and a derived layer for them."""

from pathlib import Path
from typing import Any

from ecumene.demo.country import Country

TREES = 100  # a fifth of the default, which keeps the demo quick


def write(country: Country, folder: Path) -> dict[str, Any]:
    return {
        "layers": {"to_buildings": {"distance_to": "fraction", "max_distance": 2000}},
        "population": {
            "methods": {
                "forest": {"covariates": ["fraction", "height", "to_buildings"], "trees": TREES},
                "occupancy": {
                    "covariates": ["fraction", "height"],
                    "weight": "fraction",
                    "exclude": "industrial",
                    "trees": TREES,
                },
                "blend": {"blend": ["forest", "occupancy"]},
            }
        },
    }
