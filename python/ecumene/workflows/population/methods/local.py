"""What an `auto` method learns of its study's places, which no saved model carries elsewhere."""

from typing import Self

import numpy as np

from ecumene.geo.grid import Array
from ecumene.ml.model_file import pack, unpack
from ecumene.workflows.population.methods.auto import ZoneSample
from ecumene.workflows.population.methods.cells import Surroundings, densities
from ecumene.workflows.population.methods.ensemble import Ensemble
from ecumene.workflows.population.methods.model_card import MIN_ZONES, Feature
from ecumene.workflows.population.methods.residuals import (
    POINTS,
    FieldFactors,
    Kriging,
    ResidualField,
    clipped,
    log_ratios,
    wildest,
    zone_points,
)
from ecumene.workflows.population.methods.uncounted import LandFit, LandModel

FEATHERED, MOST_POINTS = 64, 500_000  # points in a zone, and in all. With more, ramps are narrower.
ROUNDS = 2


def field_file(model: Ensemble, sample: ZoneSample) -> bytes | None:
    """The field of residuals of a model on the counted zones, if there are enough of them."""
    if len(sample.people) < MIN_ZONES:
        return None
    held = np.exp(model.log_density(sample.rows, sample.weight), dtype=float) * sample.areas
    points = zone_points(sample.zones, held, sample.places)
    kriging = Kriging(points, sample.people, clipped(_residuals(sample, held)))
    return pack(_feathered(kriging.field(points), sample, held)._asdict(), None)


def _residuals(sample: ZoneSample, held: Array) -> Array:
    weights = np.bincount(sample.zones, held)
    residuals = log_ratios(sample.people, weights * sample.people.sum() / weights.sum())
    return residuals - np.median(residuals)


def _feathered(field: ResidualField, sample: ZoneSample, held: Array) -> ResidualField:
    """A field that also takes up what is left of each zone's residual.

    Sharing the counts out would leave that as a step at the zone's border, and here it becomes a
    ramp. The rest of a wild residual stays a step, as round a town that is a zone of its own.
    """
    count = int(np.clip(MOST_POINTS // len(sample.people), POINTS, FEATHERED))
    places = zone_points(sample.zones, sample.areas, sample.places, count).reshape(-1, 2)
    field = ResidualField(places, smooth := field.at(places))
    blending, own = field.blending(sample.places), np.zeros(len(sample.people))

    def left() -> Array:
        return _residuals(sample, held * np.exp(blending @ (smooth + np.repeat(own, count))))

    limit = wildest(left())
    for _ in range(ROUNDS):
        own = np.clip(own + left(), -limit, limit)
    return field._replace(values=smooth + np.repeat(own, count))


def land_file(fit: LandFit, counted: list[str], modelled: list[str]) -> bytes:
    arrays = fit._asdict()
    about = {"counted": counted, "modelled": modelled, "unlike": arrays.pop("unlike")}
    return pack(arrays.pop("model")._asdict() | arrays.pop("field")._asdict() | arrays, about)


def read_land(data: bytes) -> tuple[LandFit, list[str], list[str]]:
    """A fit, and the ids of its counted and its modelled zones."""
    arrays, about = unpack(data)
    model = LandModel(*map(arrays.pop, LandModel._fields))
    field = ResidualField(*map(arrays.pop, ResidualField._fields))
    fit = LandFit(model, field, **arrays, unlike=about["unlike"])
    return fit, about["counted"], about["modelled"]


class Surface:
    """An `auto` method's people per m². On modelled land they are people indeed, and on counted
    land only weights."""

    def __init__(
        self,
        model: Ensemble,
        features: list[Feature],
        field: ResidualField | None,
        land: LandFit | None,
    ) -> None:
        self.model, self.features, self.land = model, features, land
        self.on_counted = FieldFactors(field) if field else None
        self.on_modelled = FieldFactors(land.field) if land else None

    @classmethod
    def of_files(
        cls, model: Ensemble, features: list[Feature], field: bytes | None, land: bytes | None
    ) -> Self:
        residuals = ResidualField(**unpack(field)[0]) if field else None
        return cls(model, features, residuals, read_land(land)[0] if land else None)

    def __call__(
        self, around: Surroundings, wanted: Array, weight: Array, is_modelled: Array, corner: Array
    ) -> Array:
        """The densities of a tile as [row, column], and 0 in the cells that are not wanted.

        Args:
            around: The tile's covariates.
            wanted: [row, column], true for the cells to score.
            weight: [row, column], the base per m² over the study's mean.
            is_modelled: [row, column], true on land without a count.
            corner: The column and row of the tile's first cell.
        """
        found = densities(around, wanted & ~is_modelled, weight, self._weights, self.features)
        if self.on_counted and found.any():
            found *= self.on_counted(corner, len(wanted))
        if self.on_modelled and (cells := wanted & is_modelled).any():
            people = densities(around, cells, weight, self._people, self.features)
            found += people * self.on_modelled(corner, len(wanted))
        return found

    def _weights(self, rows: Array, weight: Array) -> Array:
        return np.exp(self.model.log_density(rows, weight))

    def _people(self, rows: Array, weight: Array) -> Array:
        assert self.land is not None
        return self.land.model.density(rows, self.model.base(rows, weight))
