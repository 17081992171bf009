import numpy as np
import pytest
import shapely


@pytest.fixture(scope="session")
def two_towns():
    """Writes a study of 4 × 8 cells: 100 and 300 people in two halves, each of two wards."""

    def write(project, people=(100, 300), **changes):
        halves = {"west": shapely.box(0, 0, 4, 4), "east": shapely.box(4, 0, 8, 4)}
        wards = {str(n): shapely.box(2 * n, 0, 2 * n + 2, 4) for n in range(4)}
        settings = {
            "zones": {
                "towns": project.zones("towns.gpkg", halves, people),
                "wards": project.zones("wards.gpkg", wards, [25, 75, 75, 225]),
            },
            "layers": {"homes": project.raster("homes.tif", np.tile([1.0, 1, 3, 3], (4, 2)))},
            "population": {
                "from": "towns",
                "validate_on": "wards",
                "methods": {"homes": {"weight": "homes"}, "area": {}},
            },
        }
        return project.write(**settings | changes)

    return write


@pytest.fixture(scope="session")
def towns(new_project, two_towns):
    """That study, built. Tests that share it leave its results as they are."""
    return two_towns(new_project("towns")).run()
