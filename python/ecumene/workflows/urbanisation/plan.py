"""The grid of 1 km cells, and the layers to classify in each year."""

import math

import numpy as np
from pyproj import CRS

from ecumene.common.problems import InputError, listing
from ecumene.common.progress import say
from ecumene.geo.grid import Grid, Window, snapped, transformer
from ecumene.geo.kinds import COVER, EXTENSIVE
from ecumene.geo.metres import square_side
from ecumene.ingest.loader import Loader
from ecumene.study.workflows.urbanisation import GRID, Urbanisation
from ecumene.workflows.urbanisation.methods.classify import NAMES
from ecumene.workflows.urbanisation.tables import ClassifiedLevel, UrbanClass, UrbanisationMap

KM = 1000
MOLLWEIDE = "ESRI:54009"


def plan(settings: Urbanisation, loader: Loader) -> None:
    layers, study = loader.layers, loader.study
    if (kind := layers.at(settings.population).kind) != EXTENSIVE:
        raise InputError(
            f"`population` must count people, so it needs `kind: extensive`, "
            f"but `{settings.population}` is {kind}"
        )
    surfaces = {"built": settings.built_surface, "land": settings.land_surface}
    for key, name in surfaces.items():
        if name and (kind := layers.at(name).kind) not in (EXTENSIVE, COVER):
            raise InputError(
                f"`{key}_surface` must be m² (`kind: extensive`) or a share of the cell "
                f"(`kind: cover`), but `{name}` is {kind}"
            )
    known = layers.years(settings.population)
    if known and (unknown := set(settings.years or ()) - set(known)):
        raise InputError(f"`years`: `{settings.population}` has no map for {listing(unknown)}")
    years: list[int | None] = [*sorted(set(settings.years or known))] or [None]
    names = settings.population, *surfaces.values()
    maps = [
        UrbanisationMap._make([year, *(name and layers.at(name, year).id for name in names)])
        for year in years
    ]
    if (side := square_side(loader.grid)) > 1.5 * KM:
        say(f"The degree of urbanisation needs 1 km cells; cells of {side:,.0f} m blur its towns")
    loader.add_grid(GRID, kilometre_grid(loader.grid))
    loader.add_plan(UrbanisationMap, maps)
    loader.add_plan(UrbanClass, map(UrbanClass._make, NAMES.items()))
    validated = study.population.validate_on if study.population else []
    levels = dict.fromkeys([*(settings.zones or study.zones), *validated])
    loader.add_plan(ClassifiedLevel, map(ClassifiedLevel, levels))


def kilometre_grid(grid: Grid) -> Grid:
    """Equal-area cells of 1 km around a grid: in its own CRS if that will do, else Mollweide."""
    if _keeps_areas(grid):
        corner = snapped(np.array([grid.west / grid.cell_width, grid.north / grid.cell_height]))
        if not (corner % 1).any():
            return Grid.covering(grid.bounds, grid.crs, KM, grid.tile_size)
        sides = snapped(
            np.array([grid.width * grid.cell_width, grid.height * grid.cell_height]) / KM
        )
        width, height = map(math.ceil, sides)
        return Grid(grid.wkt, grid.west, grid.north, KM, KM, width, height, grid.tile_size)
    to_lonlat = transformer(grid.crs, CRS(4326))
    west, _, east, _ = to_lonlat.transform_bounds(*grid.bounds)
    crs = CRS(MOLLWEIDE)
    if not -180 <= west < east <= 180:  # Mollweide's seam would cut the grid in two
        lon, lat = to_lonlat.transform(*grid.to_world(grid.width / 2, grid.height / 2))
        crs = CRS(proj="laea", lon_0=round(lon), lat_0=round(lat), datum="WGS84")
    bounds = transformer(grid.crs, crs).transform_bounds(*grid.bounds, densify_pts=200)
    return Grid.covering(bounds, crs, KM, grid.tile_size)


def _keeps_areas(grid: Grid) -> bool:
    """Whether it is in metres and true to area within 1%, as Mollweide is on the ellipsoid."""
    if grid.crs.is_geographic or grid.crs.axis_info[0].unit_conversion_factor != 1:
        return False
    areas = [
        grid.cell_areas(Window(row, col, 1, 1))
        for row in (0, grid.height // 2, grid.height - 1)
        for col in (0, grid.width // 2, grid.width - 1)
    ]
    return np.allclose(areas, grid.cell_width * grid.cell_height, rtol=0.01)
