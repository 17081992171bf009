"""A job's covariates and weights, read tile by tile."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self, cast

import numpy as np

from ecumene.common.problems import InputError
from ecumene.db import wkb
from ecumene.db.rows import stream_rows
from ecumene.db.session import Session
from ecumene.geo.grid import Array, Tile
from ecumene.geo.metres import cell_sides, halo_for, row_hectares, usual_cell
from ecumene.ml.forest import Forest
from ecumene.workflows.population.methods.cells import Surroundings
from ecumene.workflows.population.methods.model_card import Feature, Measure, ModelCard
from ecumene.workflows.population.tables_learned import LearnedJob

SCALES_IN_CELLS = (2, 8)
MOST_CLASSES = 50


class Inputs:
    def __init__(self, session: Session, tiles: str, job: LearnedJob) -> None:
        population = session.study.population
        assert population is not None
        self.session, self.job = session, job
        self.level, self.method = population.source, population.methods[job.method]
        layers = {layer.id: layer for layer in session.layers}
        used = {name: layers[x] for name, x in zip(job.names, job.layer_ids, strict=True)}
        self.measures = cast(dict[str, Measure], dict(zip(job.names, job.measures, strict=True)))
        self._readers = {name: session.reader(tiles, layer) for name, layer in used.items()}
        self._kinds = {name: layer.kind for name, layer in used.items()}

    @classmethod
    def of_each_job(cls, session: Session, tiles: str) -> Iterator[Self]:
        return (cls(session, tiles, job) for job in session.plan(LearnedJob))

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
            Feature(name, category, radius)
            for name, measure in self.measures.items()
            for category in (self._classes(name) if measure == "classes" else [None])
            for radius in (0, *self.scales)
        ]

    def fitted(self, fits: str) -> tuple[Forest, ModelCard]:
        forest = self.session.forest(fits, method=self.job.method, year=self.job.year)
        return forest, ModelCard.model_validate(forest.metadata)

    def around(self, tile: Tile, features: list[Feature]) -> Surroundings:
        grid = self.session.grid
        halo = halo_for(grid, max(feature.radius for feature in features))
        names = {feature.covariate for feature in features}
        hectares = row_hectares(grid, grid.window(tile).grown(halo))
        covariates = {name: self._readers[name].tile(tile, halo) for name in names}
        for name in names:
            if self.measures[name] == "amount":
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
