"""The field of residuals, tapered discs and the draws of totals, on generated arrays."""

import numpy as np
import pytest

from ecumene.workflows.population.methods import draws
from ecumene.workflows.population.methods.auto import Fitter, ZoneSample
from ecumene.workflows.population.methods.cells import Surroundings
from ecumene.workflows.population.methods.local import Surface, field_file
from ecumene.workflows.population.methods.model_card import Feature
from ecumene.workflows.population.methods.residuals import FieldFactors, Kriging, zone_points

ROWS, COLUMNS = np.indices((64, 64))
ZONES = ROWS // 8 * 8 + COLUMNS // 8


def field_of(residuals):
    order = np.lexsort([np.random.default_rng(0).random(ZONES.size), ZONES.ravel()])
    places = np.column_stack([COLUMNS.take(order), ROWS.take(order)])
    points = zone_points(ZONES.take(order), np.ones(ZONES.size), places)
    return Kriging(points, np.full(64, 1000), residuals).field(points)


def zone_means(cells):
    return np.bincount(ZONES.ravel(), cells.ravel()) / 64


def test_a_slope_across_zones_leaves_no_steps_at_their_borders():
    truth = np.exp((COLUMNS - 32) / 20)
    factors = FieldFactors(field_of(np.log(zone_means(truth))))(np.zeros(2), 64)
    placed = factors * (zone_means(truth) / zone_means(factors))[ZONES]
    steps = np.abs(np.diff(np.log(placed), axis=1))[:, 15:55:8]
    assert steps.mean() < 0.25 * 8 / 20  # without the field, each border takes the whole rise
    assert np.abs(placed - truth).sum() < 0.6 * np.abs(zone_means(truth)[ZONES] - truth).sum()


def test_residuals_that_are_noise_move_few_people():
    factors = FieldFactors(field_of(np.random.default_rng(0).normal(0, 0.3, 64)))(np.zeros(2), 64)
    assert np.log(factors / zone_means(factors)[ZONES]).std() < 0.3 / 4


def test_tiles_of_the_field_join_without_a_seam():
    field = field_of(np.sin(np.arange(64.0)))
    whole, part = FieldFactors(field)(np.zeros(2), 64), FieldFactors(field)(np.array([32, 16]), 32)
    assert part == pytest.approx(whole[16:48, 32:], rel=1e-6)


def test_a_taper_keeps_a_village_and_takes_the_edge_off_its_disc():
    cells = np.zeros((65, 65), np.float32)
    cells[32, 32] = 1
    around = Surroundings({"villages": cells}, np.tile([100.0, 100, 0], (41, 1)), 12)
    disc, soft = (around.plane(Feature("villages", None, 800, x)) for x in (0, 400))
    assert soft.sum() == pytest.approx(1)
    assert np.abs(np.diff(soft)).max() < 0.2 * np.abs(np.diff(disc)).max()


def test_a_group_is_widened_by_the_variance_of_its_share_and_by_nothing_else():
    estimates, tails = np.array([100.0, 100]), np.array([[80.0, 100], [125, 100]])
    found = draws.widened(estimates, tails, np.array([0, 0.04]))
    assert found[:, 0] == pytest.approx([80, 125])
    assert found[:, 1] == pytest.approx(100 * np.exp(np.array([-1.645, 1.645]) * 0.2 - 0.02))


def test_counts_that_differ_by_chance_leave_ramps_and_not_steps():
    order = np.lexsort([np.random.default_rng(0).random(ZONES.size), ZONES.ravel()])
    zones, ones = ZONES.take(order), np.ones(ZONES.size, np.float32)
    places = 4 * np.column_stack([COLUMNS.take(order), ROWS.take(order)])
    people = np.random.default_rng(1).uniform(1000, 3000, 64)
    sample, features = ZoneSample(people, zones, ones, places, ones, ones[:, None]), [Feature("x")]
    model = Fitter(sample, features, 0).fit(True, []).model
    field = Surface.of_files(model, features, field_file(model, sample), None).on_counted
    factors, owner = field(np.zeros(2), 256), np.kron(ZONES, np.ones((4, 4), int))

    def steps(weights):
        placed = weights * (people / np.bincount(owner.ravel(), weights.ravel()))[owner]
        return np.abs(np.diff(np.log(placed), axis=1))[:, 31::32].mean()

    assert steps(factors) < 0.3 * steps(np.ones(owner.shape))
