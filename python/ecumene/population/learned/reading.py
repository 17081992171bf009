"""A job's covariates and weights, read tile by tile."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ecumene.database import wkb
from ecumene.database.rows import stream_rows
from ecumene.database.session import Session
from ecumene.derived.metres import cell_sides, halo_for, row_hectares, usual_cell
from ecumene.errors import InputError
from ecumene.forest.stored import stored_forest
from ecumene.forest.trees import Forest
from ecumene.grid import Array, Tile
from ecumene.population.learned.cells import Surroundings
from ecumene.population.learned.recipe import Feature, Job, Recipe

SCALES_IN_CELLS = (2, 8)
MOST_CLASSES = 50


class Inputs:
    def __init__(self, session: Session, tiles: str, job: Job) -> None:
        population = session.study.population
        assert population is not None
        self.session, self.job = session, job
        self.level, self.method = population.source, population.methods[job.method]
        layers = {layer.id: layer for layer in session.layers}
        self._readers = {x.name: session.reader(tiles, layers[x.layer_id]) for x in job.covariates}
        self._amounts = {x.name for x in job.covariates if x.measure == "amount"}
        self._kinds = {x.name: layers[x.layer_id].kind for x in job.covariates}

    @cached_property
    def scales(self) -> list[float]:
        """The radii in metres at which covariates are also averaged."""
        if self.method.scales is not None:
            return sorted(set(self.method.scales))
        return [float(np.ceil(cells * usual_cell(self.session.grid))) for cells in SCALES_IN_CELLS]

    @cached_property
    def features(self) -> list[Feature]:
        """All that a fit may choose from."""
        return [
            Feature(covariate.name, category, radius)
            for covariate in self.job.covariates
            for category in (
                self._classes(covariate.name) if covariate.measure == "classes" else [None]
            )
            for radius in (0, *self.scales)
        ]

    def fitted(self) -> tuple[Forest, Recipe]:
        """The job's forest, once `learned_fits` has stored it."""
        forest = stored_forest(self.session, self.job.step)
        return forest, Recipe.model_validate(forest.metadata)

    def around(self, tile: Tile, features: list[Feature]) -> Surroundings:
        grid = self.session.grid
        halo = halo_for(grid, max(feature.radius for feature in features))
        names = {feature.covariate for feature in features}
        hectares = row_hectares(grid, grid.window(tile).grown(halo))
        covariates = {name: self._readers[name].tile(tile, halo) for name in names}
        for name in names & self._amounts:
            covariates[name] /= hectares
        covariates = {
            x: self._kinds[x].as_of(cells, self.job.year) for x, cells in covariates.items()
        }
        return Surroundings(covariates, cell_sides(grid, tile), halo)

    def weights(self, priors: str) -> Iterator[tuple[Tile, Array | None, Array | None]]:
        """Each tile's plain weights after `mask` and `exclude`, and before them."""
        query = (
            "select tile_x, tile_y, st_asbinary(rast), st_asbinary(unmasked) from (select * from "
            f"{priors} where (method, year) = (%s, %s) order by tile_y, tile_x offset 0) as chosen"
        )
        key = self.job.method, self.job.year
        for x, y, kept, unmasked in stream_rows(self.session.connection, query, key):
            yield Tile(x, y), kept and wkb.cells(kept), unmasked and wkb.cells(unmasked)

    def _classes(self, name: str) -> list[float | None]:
        reader, found = self._readers[name], set()
        for tile in reader.stored:
            cells = reader.tile(tile)
            found.update(np.unique(cells[~np.isnan(cells)]).tolist())
            if len(found) > MOST_CLASSES:
                raise InputError(
                    f"population.methods.{self.job.method}: `{name}` has more than {MOST_CLASSES} "
                    "classes. Group them in layers of `kind: cover`, each with its `classes`."
                )
        return sorted(found) or [None]
