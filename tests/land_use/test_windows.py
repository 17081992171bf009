import numpy as np
import pytest

from ecumene.geo import window_gaps as windows
from ecumene.geo.window_gaps import whole_grid, window_gaps
from support import grid_of


class Held:
    """An array, read like a stored map."""

    fill = 0

    def __init__(self, cells):
        self.cells, self.grid = cells.astype(np.float32), grid_of(*cells.shape, tile_size=8)
        self.stored = {tile for tile, values in self.grid.split(self.cells) if values.any()}

    def read(self, window):
        return self.cells[self.grid.extent.overlap(window)].copy()


def slow_gap(difference, size):
    rows, cols = (np.arange(0, side, size) for side in difference.shape)
    return np.abs(np.add.reduceat(np.add.reduceat(difference, rows, 0), cols, 1)).sum()


def test_a_person_in_the_next_cell_is_forgiven_once_a_block_holds_both():
    estimate, observed = Held(np.array([[0, 1, 0, 0]])), Held(np.array([[0, 0, 1, 0]]))
    gaps = window_gaps({"map": (estimate, observed)}, [1, 2, 3])
    assert [gap.gap for gap in gaps] == [2, 2, 0]


@pytest.mark.parametrize("piece", [7, 16, 1024])
def test_gaps_equal_plain_block_sums_in_every_area(monkeypatch, piece):
    monkeypatch.setattr(windows, "PIECE", piece)
    random = np.random.default_rng(piece)
    maps = random.poisson(2, (2, 45, 61)).astype(float)
    maps[:, 8:40, 16:48] = 0
    maps[random.random(maps.shape) < 0.02] = np.nan
    areas = np.where(random.random((45, 61)) < 0.1, -1, np.arange(61) // 25)
    areas[30:33, 3:9] = 3
    readers = Held(maps[0]), Held(maps[1])
    zonings = {
        "all": whole_grid,
        "part": lambda window: (range(4), areas[readers[0].grid.extent.overlap(window)]),
    }
    found = list(window_gaps({"map": readers}, range(1, 71), zonings))
    assert len(found) == 5 * 70
    for gap in found:
        estimate, observed = np.nan_to_num(maps) * (gap.area is None or areas == gap.area)
        assert gap.gap == slow_gap(estimate - observed, gap.size)
        assert (gap.estimate, gap.observed) == (estimate.sum(), observed.sum())
