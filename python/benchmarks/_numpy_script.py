"""The peer of a whole run: redistribution in memory, from files to a file, with no checks."""

import sys
from pathlib import Path

import numpy as np
import pyogrio.raw
import rasterio
import rasterio.features
import shapely

folder = Path(sys.argv[1])
_, _, wkb, (_, people) = pyogrio.raw.read(folder / "zones.gpkg")
with rasterio.open(folder / "weights.tif") as source:
    weights, profile = source.read(1), source.profile
numbered = zip(shapely.from_wkb(wkb), range(1, len(wkb) + 1), strict=True)
zone = rasterio.features.rasterize(
    numbered, weights.shape, transform=profile["transform"], dtype="int32"
)
factors = np.append(0, people / np.bincount(zone.ravel(), weights.ravel())[1:])
with rasterio.open(folder / "people.tif", "w", **profile) as target:
    target.write((weights * factors[zone]).astype("float32"), 1)
