"""Sentinel-2 products as a source."""

from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

from ecumene.common.problems import InputError
from ecumene.ingest.readers import sentinel2
from ecumene.ingest.readers.rasters import RasterFile
from ecumene.ingest.sources import FileSource
from ecumene.study.inputs import SpatialInput


class ProductSource(FileSource):
    """One product, or as a composite those that a wildcard matches."""

    is_raster = True

    @cached_property
    def files(self) -> list[Path]:
        return [file for product in sentinel2.products(self.path) for file in product.files]

    def raster(self, spec: SpatialInput) -> AbstractContextManager[RasterFile]:
        if unfit := [x for x in ("crs", "layer") if getattr(spec, x)]:
            raise InputError(f"{self.name} is a Sentinel-2 product, so `{unfit[0]}` does not apply")
        return sentinel2.open_composite(self.path)


def file_source(path: Path, folder: Path) -> FileSource:
    return (ProductSource if sentinel2.is_product(path) else FileSource)(path, folder)
