import numpy as np
import pytest
import shapely

HOME, FARM, WOOD, WATER = 1, 2, 3, 4
CODES = np.array([0, 11, 21, 31, 50], np.uint8)
ODD = "o'hare {{ 1 }}"  # a name that must stay text
DEMAND = f"""scenario,region,year,residential,wood,people
baseline,west,2040,300,,9000
baseline,east,2040,200,300,0
{ODD},west,2040,20,,500
{ODD},east,2040,250,,7000
"""


class Valley:
    """Two regions of 40 × 30 cells, a town in each, a lake, and a corner without data."""

    def __init__(self, project):
        random = np.random.default_rng(3)
        row, col = np.indices((40, 64))  # the last four columns are in no region
        self.project, self.region = project, np.select([col < 30, col < 60], ["west", "east"], "")
        out = np.minimum(np.hypot(row - 20, col - 14), np.hypot(row - 22, col - 45) + 1)
        out += random.normal(0, 1.5, out.shape)
        ground = np.select([(row < 3) & (col < 5), row > 36, row < 12], [0, WATER, WOOD], FARM)
        self.reserve = (col >= 14) & (col < 24)
        self.land, self.people = {}, {}
        for year, radius in (2000, 4), (2010, 5.5), (2020, 7):
            is_home = (out < radius) & np.isin(ground, [FARM, WOOD])
            is_home[20, 14] = year < 2020  # one home is abandoned
            self.land[year] = np.where(is_home, HOME, ground)
            self.people[year] = is_home * np.rint(np.maximum(40 - 3 * out, 5))
            self.people[year][30, ::4] += 2  # farms
        self.slope = random.random(out.shape) * 10
        self.slope[5:8] = np.nan

    def write(self, table=DEMAND, **changes):
        project = self.project
        for year, land in self.land.items():
            project.raster(f"land_{year}.tif", CODES[land], nodata=0)
            project.raster(f"people_{year}.tif", self.people[year])
        (project.folder / "demand.csv").write_text(table)
        rival = np.where(self.land[2010] == HOME, HOME, np.roll(self.land[2020], 1, 1))
        self.rival = np.where(rival > 0, rival, self.land[2010])
        minutes = np.indices(rival.shape)[1] * 1.0
        future = {"start": 2020, "until": 2040, "demand": "demand.csv"}
        settings = {
            "map": "land",
            "classes": {"residential": 11, "farm": [21, 22], "wood": 31, "water": 50},
            "population": "people",
            "regions": "regions",
            "calibrate": [2000, 2010],
            "start": 2010,
            "until": 2020,
            "drivers": "slope",
            "travel_time": "minutes",
            "fixed": "water",
            "largest_window": 12,
            "rivals": {"other": {"map": "guess", "population": "guessed_people"}},
            "scenarios": {
                "open": future,
                "kept": future | {"protected": "reserve", "forbidden": {"wood": "residential"}},
                "dear": future | {"economics": {"residential": {"conversion_cost": 150_000}}},
                "road": future | {"replace": {"minutes": "new_minutes"}},
                ODD: future,
            },
        }
        halves = {"west": shapely.box(0, 0, 30, 40), "east": shapely.box(30, 0, 60, 40)}
        return project.write(
            grid={"like": "land"},
            zones={"regions": project.zones("regions.gpkg", halves)},
            layers={
                "land": {"file": "land_{year}.tif", "kind": "categorical"},
                "people": {"file": "people_{year}.tif", "kind": "extensive"},
                "slope": project.raster("slope.tif", self.slope, "intensive"),
                "minutes": project.raster("minutes.tif", minutes, "intensive"),
                "new_minutes": project.raster("new_minutes.tif", minutes[:, ::-1], "intensive"),
                "reserve": project.raster("reserve.tif", self.reserve, "cover"),
                "guess": project.raster("guess.tif", CODES[rival], "categorical", nodata=0),
                "guessed_people": project.raster("guessed.tif", np.roll(self.people[2020], 1, 1)),
            },
            land_use=settings | changes,
        )


@pytest.fixture(scope="session")
def valley(new_project):
    valley = Valley(new_project("valley"))
    valley.write().run()
    return valley


@pytest.fixture
def new_valley(new_project):
    return Valley(new_project("new_valley"))


@pytest.fixture
def checked_valley(files):
    return Valley(files)
