"""Travel time against SciPy's shortest paths, and against what geometry and Tobler give."""

import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from pyproj import CRS
from scipy.sparse import csgraph, dok_array

from ecumene.geo import speeds, travel
from ecumene.geo.grid import Grid, Window
from ecumene.geo.metres import cell_sides
from ecumene.geo.moves import moves_for
from ecumene.geo.surface import Surface
from ecumene.geo.travel import Search, Terrain
from support import grid_of


def terrain_of(speed, heights=None, grid=None):
    grid = grid or grid_of(*speed.shape)

    def reader(cells):
        return lambda window: cells[grid.extent.overlap(window)]

    return Terrain(grid, reader(speed), None if heights is None else reader(heights))


def minutes_from(cell, speed, heights=None, grid=None):
    terrain = terrain_of(speed, heights, grid)
    start = np.array([cell[0] * speed.shape[1] + cell[1]])
    return Search(terrain, start).read(terrain.grid.extent)[0]


@pytest.mark.parametrize(("seed", "limit"), [(0, math.inf), (1, math.inf), (2, 3)])
def test_times_are_those_of_scipys_shortest_paths_across_blocks(seed, limit, monkeypatch):
    monkeypatch.setattr(travel, "BLOCK", 7)
    random, (height, width) = np.random.default_rng(seed), (20, 30)
    speed = random.choice([2, 5, 5, 60], (height, width)).astype(np.float32)
    speed[2::4, 1::3], speed[8, 4:26] = 0, np.nan  # no two meet at a corner alone
    heights = random.uniform(0, 30, speed.shape).astype(np.float32)
    starts = random.choice(np.flatnonzero(speed > 0), 4, replace=False)
    grid = replace(grid_of(height, width), cell_width=50, cell_height=90)

    graph, along = dok_array((speed.size, speed.size)), (np.arange(1680) + 0.5) / 1680
    for step in moves_for(cell_sides(grid, grid.extent)).steps:
        metres = math.hypot(90 * step[0], 50 * step[1])
        under, counts = np.unique(np.rint(np.outer(along, step)).astype(int), False, False, True, 0)
        for a in np.argwhere(speed > 0):
            b = a + step
            if (
                0 <= b[0] < height
                and 0 <= b[1] < width
                and (kmh := speed[*(a + under).T]).min() > 0
            ):
                slope = (heights[*a] - heights[*b]) / metres
                kmh = kmh * np.where(kmh < 7, math.exp(-3.5 * (abs(slope + 0.05) - 0.05)), 1)
                graph[a @ [width, 1], b @ [width, 1]] = (
                    0.06 * metres * np.average(1 / kmh, 0, counts)
                )
    expected = csgraph.dijkstra(graph.tocsr(), indices=starts, limit=limit)

    minutes, nearest = Search(terrain_of(speed, heights, grid), starts, limit).read(grid.extent)
    np.testing.assert_allclose(minutes.ravel(), expected.min(axis=0), rtol=1e-5)
    reached = np.flatnonzero(nearest >= 0)
    assert len(reached) > 20
    np.testing.assert_allclose(
        expected[nearest.flat[reached], reached], minutes.flat[reached], 1e-5
    )


def test_ties_between_starts_fall_alike_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(travel, "BLOCK", 16)
    terrain = terrain_of(np.full((100, 100), 5, np.float32))
    starts, found = np.arange(100**2).reshape(100, 100)[3::10, 3::10].ravel(), []
    for count in 1, 3, 16:
        monkeypatch.setattr(travel, "cores", lambda count=count: count)
        found.append(Search(terrain, starts).read(terrain.grid.extent))
    np.testing.assert_array_equal(found[1:], found[:1] * 2)


@pytest.mark.parametrize(
    "grid",
    [
        grid_of(301, 301),
        Grid(CRS(4326).to_wkt(), 20, 65, 0.001, 0.001, 601, 301),
        Grid(CRS("ESRI:54009").to_wkt(), 10_500_000, 4_500_000, 100, 100, 401, 301),
    ],
    ids=["square", "oblong", "slanted"],
)
def test_even_ground_is_reached_in_a_disc(grid):
    speed = np.full((grid.height, grid.width), 6, np.float32)
    minutes = minutes_from((grid.height // 2, grid.width // 2), speed, grid=grid)
    area = grid.cell_areas(grid.extent)[minutes <= 100].sum()
    assert area == pytest.approx(math.pi * 10_000**2, rel=0.02)


@pytest.mark.parametrize("slope", [1, 0.4, -2.5])
def test_a_river_one_cell_wide_holds_at_its_corners(slope):
    speed, along = np.full((61, 61), 5, np.float32), np.arange(-30, 31)
    across = np.rint(along * min(abs(slope), 1 / abs(slope)) * np.sign(slope)).astype(int)
    speed[(across + 30, along + 30) if abs(slope) <= 1 else (along + 30, across + 30)] = 0
    start = (60, 0) if abs(slope) <= 1 else (0, 0)
    assert np.isfinite(minutes_from(start, speed)).sum() == pytest.approx(61 * 60 / 2, abs=1)


@pytest.mark.parametrize("land", [0, np.nan, 5])
def test_a_road_one_cell_wide_stays_joined_at_its_corners(land):
    speed = np.full((20, 20), land, np.float32)
    speed[np.arange(20), 19 - np.arange(20)] = 0
    speed[np.arange(20), np.arange(20)] = 60
    assert minutes_from((0, 0), speed)[19, 19] == pytest.approx(1.9 * math.sqrt(2))


def test_slope_slows_walkers_on_their_way_to_the_start_and_no_drivers():
    heights = np.arange(21, dtype=np.float32)[None] * 20  # 20% up to the east
    walk, drive = (minutes_from((0, 10), np.full((1, 21), x), heights)[0] for x in (6.0, 60.0))
    assert walk[[0, 20]] == pytest.approx([10 * math.exp(0.7), 10 * math.exp(0.35)])
    assert drive[[0, 20]] == pytest.approx([1, 1])


def test_a_shore_can_be_left_but_not_crossed():
    minutes = minutes_from((0, 0), np.array([[6, 6, -6, 6]], np.float32))
    assert minutes[0].tolist() == pytest.approx([0, 1, 2, np.inf])


def test_a_target_that_is_a_barrier_is_reached_from_both_sides():
    minutes = minutes_from((0, 2), np.array([[6, 6, 0, 6]], np.float32))
    assert minutes[0].tolist() == pytest.approx([2, 1, 0, 1])


@pytest.mark.parametrize("step", [2, 3, 10])
def test_merged_cells_keep_a_thin_river_and_a_thin_road(step):
    speed, cols = np.full((300, 300), 4, np.float32), np.arange(300)
    river = (150 + 40 * np.sin(cols / 45)).astype(int)
    speed[river, cols] = 0
    grid = grid_of(300, 300).in_blocks(step)
    south = minutes_from((0, 0), speeds.merged(speed, step), grid=grid)[-1]
    assert np.isinf(south).all()
    speed[cols, cols] = 60
    bridged = minutes_from((0, 0), speeds.merged(speed, step), grid=grid)[-1, -1]
    assert bridged == pytest.approx(0.1 * (300 - step) * math.sqrt(2), rel=0.02)


def test_memory_follows_the_area_reached():
    grid, read = grid_of(30_000, 30_000), []

    def even(window):
        read.append(window)
        return np.full((window.height, window.width), 6, np.float32)

    surface = Surface(Terrain(grid, even), grid)
    starts = np.array([100 * 30_001, 29_000 * 30_001])
    one = len(surface.reach(starts[0], 20))
    tracemalloc.start()
    assert len(surface.reach_of_all(starts, 20)) == pytest.approx(2 * one, rel=0.01)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert one == pytest.approx(math.pi * 20**2, rel=0.03) and len(read) == 2 and peak < 20e6


def test_the_middles_of_cells_come_back_as_the_same_starts():
    speed = np.full((90, 90), 5, np.float32)
    speed[:, 40:44], speed[:30, :30] = 0, 0
    fine = replace(grid_of(90, 90), cell_width=100 / 3, cell_height=100 / 3)
    surface = Surface(terrain_of(speed, grid=fine), grid_of(30, 30))
    middles = surface.middles(Window(0, 0, 32, 32))
    assert (middles >= 0).sum() == 30 * 30 - 10 * 10
    starts = middles[middles >= 0]
    assert (surface.starts(*surface.places(starts), CRS(4326)).cells == starts).all()
