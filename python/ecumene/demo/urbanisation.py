"""The demo's degree of urbanisation, from one of its population methods."""

from pathlib import Path
from typing import Any

from ecumene.demo.country import Country
from ecumene.demo.files import write_raster


def write(country: Country, folder: Path) -> dict[str, Any]:
    write_raster(folder / "dry_land.tif", country.grid, country.land)
    return {
        "layers": {"dry_land": {"file": "dry_land.tif", "kind": "cover"}},
        "urbanisation": {
            "population": "mask",
            "land_surface": "dry_land",
            "zones": "districts",
        },
    }
