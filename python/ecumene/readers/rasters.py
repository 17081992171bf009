"""Rasters, read window by window as floats with NaN for nodata."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioIOError

from ecumene.errors import InputError, listing
from ecumene.grid import Array, Grid, Window
from ecumene.readers import files
from ecumene.readers.crs import file_crs
from ecumene.readers.mosaic import mosaic
from ecumene.regrid.cells import Raster
from ecumene.study.layers import FileLayer
from ecumene.study.sources import Source

SUFFIXES = {".tif", ".tiff", ".vrt", ".img", ".asc", ".jp2", ".nc", ".bil", ".rst", ".adf", ".grd"}
BLOCK_CACHE_BYTES = 256 * 2**20  # GDAL's default grows with the machine's memory


def is_raster(path: Path) -> bool:
    if path.suffix.lower() != ".zip":
        return path.suffix.lower() in SUFFIXES
    archive = files.matches(path)[0]
    return bool(files.members(archive, SUFFIXES)) and not files.members(archive, (".shp", ".gpkg"))


class RasterFile:
    def __init__(self, dataset: rasterio.DatasetReader, path: Path, source: Source) -> None:
        self.dataset, self.path = dataset, path
        if dataset.transform.is_identity:
            raise InputError(f"{path.name} is not georeferenced")
        if any("complex" in dtype for dtype in dataset.dtypes):
            raise InputError(f"{path.name} holds complex numbers; save their amplitude instead")
        self.crs = file_crs(path, dataset.crs and dataset.crs.to_wkt(), source.crs, dataset.bounds)

    @property
    def files(self) -> list[Path]:
        """Those that the study names, with their sidecars and a VRT's sources."""
        names = [name for name in self.dataset.files if not name.startswith("<")]
        for name in names:  # grows as it goes, as a source has sidecars and sources of its own
            if Path(name).suffix.lower() in SUFFIXES and _on_disk(name).is_file():
                with warnings.catch_warnings(action="ignore"), rasterio.open(name) as part:
                    names.extend(x for x in part.files if x != name and x not in names)
        found = [*files.matches(self.path), *map(_on_disk, names)]
        return sorted({file.absolute() for file in found if file.is_file()})

    def grid(self, tile_size: int) -> Grid:
        at, (height, width) = self.dataset.transform, self.dataset.shape
        if at.b or at.d or at.a < 0:
            raise InputError(f"{self.path.name} is rotated, so it cannot serve as a grid")
        north = max(at.f, at.f + at.e * height)
        return Grid(self.crs.to_wkt(), at.c, north, at.a, abs(at.e), width, height, tile_size)

    def stored(self, layer: FileLayer, value: float) -> float:
        """A value of the layer's band as the file holds it, which is what `nodata` names."""
        at = (layer.band or 1) - 1
        return (value - self.dataset.offsets[at]) / self.dataset.scales[at]

    def band(self, layer: FileLayer) -> Raster:
        """The layer's band, with the file's scale and offset applied."""
        dataset, count = self.dataset, self.dataset.count
        if (layer.band or 1) > count or (layer.band is None and count > 1):
            bands = f"{count} bands; set `band` to one of 1 to {count}"
            raise InputError(f"{self.path.name} has {bands if count > 1 else 'only band 1'}")
        index = layer.band or 1
        scale, offset = dataset.scales[index - 1], dataset.offsets[index - 1]
        has_mask = MaskFlags.per_dataset in dataset.mask_flag_enums[index - 1]
        nodata = [x for x in (dataset.nodatavals[index - 1], layer.nodata) if x is not None]

        def read(window: Window) -> Array:
            block = rasterio.windows.Window(window.col, window.row, window.width, window.height)
            stored = dataset.read(index, window=block)
            values = stored.astype(np.result_type(stored, np.float32))
            for missing in nodata:
                values[is_nodata(stored, missing)] = np.nan
            if not nodata and stored.dtype.name in ("int32", "uint32"):
                _refuse_extreme(stored, self.path)
            if has_mask:
                values[dataset.read_masks(index, window=block) == 0] = np.nan
            return values if (scale, offset) == (1, 0) else values.astype(float) * scale + offset

        return Raster(self.crs, dataset.transform, dataset.height, dataset.width, read)


def is_nodata(stored: Array, nodata: float) -> Array:
    # Programs round float32's extremes differently in the tag and in the cells.
    if stored.dtype.kind == "f" and abs(nodata) > 1e38:
        return stored > 1e38 if nodata > 0 else stored < -1e38
    return stored == nodata


def _refuse_extreme(stored: Array, path: Path) -> None:
    limits = np.iinfo(stored.dtype)
    for extreme in filter(None, (limits.min, limits.max)):
        if (stored == extreme).any():
            raise InputError(
                f"{path.name} holds the value {extreme}, which marks missing data, but has no "
                f"nodata tag. Add `nodata: {extreme}` to the layer."
            )


def _on_disk(name: str) -> Path:
    """The file that one of GDAL's names leads to, which may be a zip archive."""
    return Path(re.sub(r"(?i)^/vsizip/(.*?\.zip)/.*", r"\1", name))


def _name_for_gdal(path: Path) -> str:
    if path.suffix.lower() != ".zip":
        return str(path.absolute())
    if len(inside := files.members(path, SUFFIXES)) != 1:
        raise InputError(
            f"{path.name} holds the rasters {listing(inside)}; unpack it, and name one"
        )
    return files.in_archive(path, inside[0])


@contextmanager
def open_raster(path: Path, source: Source) -> Iterator[RasterFile]:
    """Open a raster, or as one the tiles that a wildcard matches."""
    names = {file: _name_for_gdal(file) for file in files.matches(path) or [path]}
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            dataset = rasterio.open(mosaic(names) if len(names) > 1 else next(iter(names.values())))
        with rasterio.Env(GDAL_CACHEMAX=BLOCK_CACHE_BYTES), dataset:
            yield RasterFile(dataset, path, source)
    except RasterioIOError as error:
        raise InputError(
            f"cannot read {path.name} as a raster: {error.__cause__ or error}"
        ) from None
