"""Raster tiles as one raster: a VRT, which GDAL reads window by window."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import rasterio
from affine import Affine

from ecumene.errors import InputError

ALIGNED = 0.01  # cells by which a tile's corner may miss the first tile's lattice


class _Part(NamedTuple):
    name: str  # for GDAL
    transform: Affine
    shape: tuple[int, int]
    dtype: str
    nodata: float | None
    shared: dict[str, Any]  # what all tiles must agree on


def mosaic(names: Mapping[Path, str]) -> str:
    """The VRT of tiles on one lattice. Where they overlap, the last with data counts."""
    parts = {path: _part(name) for path, name in names.items()}
    (first_path, first), corners = next(iter(parts.items())), []
    for path, part in parts.items():
        height, width = part.shape
        place = ~first.transform @ part.transform
        found = np.array([place @ (0, 0), place @ (width, 0), place @ (0, height)])
        corners.append(np.rint(found[0]).astype(int))
        unlike = [key for key, value in part.shared.items() if value != first.shared[key]]
        if abs(found - corners[-1] - [(0, 0), (width, 0), (0, height)]).max() > ALIGNED:
            unlike.append("cell size or alignment")
        if unlike:
            raise InputError(
                f"{first_path.name} and {path.name} are not tiles of one raster: they differ in "
                f"{unlike[0]}. Narrow the wildcard, or warp them to one grid."
            )
    origin = np.min(corners, axis=0)
    sizes = np.array([part.shape[::-1] for part in parts.values()])
    width, height = (corners + sizes).max(axis=0) - origin
    places = zip(parts.values(), corners - origin, strict=True)
    root = Element("VRTDataset", rasterXSize=str(width), rasterYSize=str(height))
    if crs := first.shared["CRS"]:
        SubElement(root, "SRS").text = crs.to_wkt()
    transform = first.transform @ Affine.translation(*origin.tolist())
    SubElement(root, "GeoTransform").text = ",".join(map(repr, transform.to_gdal()))
    _add_bands(root, list(places))
    return tostring(root, encoding="unicode")


def _part(name: str) -> _Part:
    with rasterio.open(name) as x:
        shared = {"CRS": x.crs, "bands": x.count, "scale": x.scales, "offset": x.offsets}
        return _Part(name, x.transform, x.shape, x.dtypes[0], x.nodata, shared)


def _add_bands(root: Element, places: list[tuple[_Part, Any]]) -> None:
    shared = places[0][0].shared
    dtype = np.result_type(np.float32, *{part.dtype for part, _ in places})
    tags = {part.nodata for part, _ in places}
    nodata = tags.pop() if len(tags) == 1 else None
    for number, (scale, offset) in enumerate(
        zip(shared["scale"], shared["offset"], strict=True), 1
    ):
        band = SubElement(root, "VRTRasterBand", dataType=dtype.name.title(), band=str(number))
        gaps = np.nan if nodata is None else nodata
        for tag, value in ("NoDataValue", gaps), ("Scale", scale), ("Offset", offset):
            SubElement(band, tag).text = repr(value)
        for part, (col, row) in places:
            source = SubElement(band, "ComplexSource")
            SubElement(source, "SourceFilename").text = part.name
            SubElement(source, "SourceBand").text = str(number)
            SubElement(source, "UseMaskBand").text = "true"
            size = {"xSize": str(part.shape[1]), "ySize": str(part.shape[0])}
            SubElement(source, "SrcRect", size, xOff="0", yOff="0")
            SubElement(source, "DstRect", size, xOff=str(col), yOff=str(row))
