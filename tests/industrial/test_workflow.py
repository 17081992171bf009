"""Three generated towns side by side. Works are wide and low, but in `odd` the homes are."""

from contextlib import contextmanager

import numpy as np
import pytest
import shapely

from ecumene.common.problems import InputError
from ecumene.db.connect import connect, database_url
from ecumene.db.schemas import Schemas
from ecumene.db.session import Session
from ecumene.demo.files import write_shapes
from ecumene.ml.forest import Forest
from ecumene.outputs.report.section import Section
from ecumene.outputs.results import Results
from ecumene.workflows.industrial import report
from ecumene.workflows.industrial.steps import fitting, tiles
from support import LAEA, in_metres

TOWNS = {"a": shapely.box(0, 0, 30, 40), "b": shapely.box(30, 0, 60, 40)}
TOWNS["odd"] = shapely.box(60, 0, 72, 40)
WORKS_ROWS = 10
LABELS = {"file": "uses.gpkg", "column": "use", "industrial": "works", "dense": "flats"}
BUILDINGS = {"fraction": "fraction", "height": "height"}


def write_buildings(project, seed, works, year=""):
    random = np.random.default_rng(seed)
    built = random.random(works.shape) < 0.8
    fraction = np.where(works, 0.7, 0.3) * random.uniform(0.8, 1.2, works.shape) * built
    height = np.where(works, 6, 15) * random.uniform(0.8, 1.2, works.shape)
    return {
        "fraction": project.raster(f"fraction{year}.tif", fraction, "cover"),
        "height": project.raster("height.tif", height, "intensive"),
    }


def write_labels(project, works_rows=WORKS_ROWS):
    edges = [0, works_rows, 20, 35]  # the last five rows have no label
    shapes = in_metres(shapely.box(0, edges[:-1], 72, edges[1:]))
    write_shapes(project.folder / "uses.gpkg", LAEA, shapes, {"use": ["works", "flats", "houses"]})


@pytest.fixture(scope="module")
def towns(new_project):
    project = new_project("industrial_towns")
    row, col = np.indices((40, 72))
    write_labels(project)
    wards = {"works": shapely.box(0, 0, 30, 10), "homes": shapely.box(0, 10, 30, 40)}
    wards["edge"] = shapely.box(30, 8, 55, 22)  # two of its 14 rows are works
    project.write(
        grid={"like": "fraction", "tile": 16},
        zones={
            "towns": project.zones("towns.gpkg", TOWNS, [1000, 1000, 400]),
            "wards": project.zones("wards.gpkg", wards, [10, 990, 330]),
        },
        layers=write_buildings(project, 0, (row < WORKS_ROWS) != (col >= 60)),
        industrial=BUILDINGS
        | {"labels": LABELS, "areas": "towns", "scales": [], "samples": 100}
        | {"search": {"trees": 20, "max_depth": None, "min_leaf": [500, 1]}},
        population={
            "from": "towns",
            "validate_on": "wards",
            "methods": {
                "built": {"weight": "fraction"},
                "homes": {"weight": "fraction", "exclude": "industrial"},
                "lowered": {"weight": "fraction", "exclude": "industrial_probability"},
            },
        },
    )
    return project.run()


@contextmanager
def session_of(project, full_refresh=False):
    """What a Python model gets. Nothing that it stores is kept."""
    connection = connect(database_url(), *Schemas.of(project.name)[1:])
    with connection, connection.transaction(force_rollback=True):
        yield Session(connection, full_refresh)


def exported(project):
    with Results(project.path) as results:
        return results.model("industrial")


def section_of(project):
    section = Section("Industrial")
    with Results(project.path) as results:
        report.write(results, section)
    return section


def test_only_the_external_model_is_fooled_by_the_odd_town(towns):
    query = "select design, area, overall_accuracy from industrial_accuracy"
    scores = {(design, area): score for design, area, score in towns.rows(query)}
    designs = "full", "internal", "external", "blocks"
    assert set(scores) == {(design, area) for design in designs for area in [*TOWNS, None]}
    assert min(scores["internal", area] for area in TOWNS) > 0.95
    assert scores["external", "odd"] < 0.1
    assert scores["full", "a"] > 0.85
    query = "select value from metrics where (model, zone_id, metric) = (%s, %s, %s)"
    assert towns.value(query, "external", "odd", "overall_accuracy") == scores["external", "odd"]


def test_samples_are_stratified_and_capped(towns):
    built = towns.layer("fraction") > 0
    found = towns.frame("select * from industrial_samples").set_index(["area", "class"])
    assert len(found) == 9
    works, houses = found.loc["odd", "industrial"], found.loc["a", "other"]
    assert works.labelled_cells == built[:WORKS_ROWS, 60:].sum()
    assert works.training_cells == int(0.3 * works.labelled_cells)
    assert works.test_cells == works.labelled_cells - works.training_cells
    assert (houses.labelled_cells, houses.training_cells) == (built[20:35, :30].sum(), 100)


def test_the_search_keeps_the_better_forest(towns):
    query = "select min_leaf, is_chosen from industrial_tuning order by oob_error"
    assert towns.rows(query) == [(1, True), (500, False)]
    assert towns.value("select count(*) from industrial_importance") == 16


def test_shares_and_levels_agree_with_the_map(towns):
    mapped, built = towns.map("industrial"), towns.layer("fraction") > 0
    votes = towns.map("industrial_probability")
    assert (np.isnan(votes) == ~built).all()
    assert (mapped == (votes > 0.5)).all()

    query = "select zone_id, industrial_pct from industrial_zones where level = 'towns'"
    columns = {"a": np.s_[:, :30], "b": np.s_[:, 30:60], "odd": np.s_[:, 60:]}
    expected = {town: 100 * mapped[at][built[at]].mean() for town, at in columns.items()}
    assert dict(towns.rows(query)) == pytest.approx(expected)
    query = "select zone_id, industrial_level from industrial_zones where level = 'wards'"
    assert dict(towns.rows(query)) == {"works": "high", "edge": "medium", "homes": "low"}

    row = np.indices(built.shape)[0]
    codes = (1 + mapped + 2 * (row < WORKS_ROWS)) * built * (row < 35)
    assert (towns.map("industrial_agreement") == codes).all()

    truth = (np.indices((35, 72))[0] < WORKS_ROWS)[built[:35]]
    called = mapped[:35][built[:35]]
    query = "select reference_pct, predicted_pct, correlation from industrial_shares"
    assert towns.rows(f"{query} where area is null")[0] == pytest.approx(
        (100 * truth.mean(), 100 * called.mean(), np.corrcoef(truth, called)[0, 1])
    )


def test_the_report_gives_the_accuracy_and_the_confusion_matrix(towns):
    section = section_of(towns)
    query = "select overall_accuracy from industrial_accuracy where area is null and design = %s"
    for design in "full", "blocks":
        assert f"{towns.value(query, design):.0%}" in section.answers[0]
    [matrix] = [x for x in section.blocks if x.get("caption", "").startswith("The confusion")]
    query = """
        select cells from industrial_confusion where design = 'full' and area is null
        order by reference, predicted
    """
    counts = [int(text) for row in matrix["rows"] for text in row[1:]]
    assert counts == [cells for (cells,) in towns.rows(query)]


def test_the_probability_lowers_a_weight_by_its_share(towns):
    kept = np.nan_to_num(towns.layer("fraction") * (1 - towns.map("industrial_probability")))[
        :, :30
    ]
    assert towns.map("lowered")[:, :30] == pytest.approx(1000 * kept / kept.sum(), abs=1e-4)


def test_a_further_layer_tells_works_that_look_like_homes(new_project):
    project, works = new_project("industrial_further"), np.indices((40, 72))[0] < WORKS_ROWS
    write_labels(project)
    layers = write_buildings(project, 0, np.zeros_like(works))
    noise = np.random.default_rng(0).random(works.shape)
    layers["heat"] = project.raster(
        "heat.tif", np.where(noise < 0.1, np.nan, works + noise), "intensive"
    )
    keys = {"layers": "heat", "scales": [], "designs": "full", "search": {"trees": 20}}
    industrial = BUILDINGS | {"labels": LABELS} | keys
    project.write(grid={"like": "fraction", "tile": 16}, layers=layers, industrial=industrial).run()
    assert project.value("select min(overall_accuracy) from industrial_accuracy") > 0.95
    (project.folder / "m.safetensors").write_bytes(exported(project))
    applied = BUILDINGS | {"model": "m.safetensors"}
    with pytest.raises(InputError, match="takes the further layers heat"):
        project.write(grid={"like": "fraction"}, layers=layers, industrial=applied).check()


def test_leaving_industry_out_cuts_the_error_of_industrial_zones(towns):
    assert not towns.map("homes")[towns.map("industrial") == 1].any()
    query = "select method, mean_relative_error_pct from industrial_errors where from_pct >= 60"
    errors = dict(towns.rows(query))
    assert errors["homes"] < errors["built"] / 4


@pytest.mark.parametrize("full_refresh", [False, True])
def test_nothing_is_fitted_again_unless_forced_and_then_it_repeats_exactly(towns, full_refresh):
    query = "select step, fitted_at, md5(payload) from fits order by step"
    before = towns.rows(query)
    with session_of(towns, full_refresh) as session:
        list(fitting.classifier(session, "int_industrial_sampled_cells"))
        list(fitting.tested_cells(session, "int_industrial_forest", "int_industrial_sampled_cells"))
        after = session.rows(query)
    assert [step for step, *_ in after] == ["industrial", "industrial.tests"]
    for old, new in zip(before, after, strict=True):
        assert (new[1] > old[1], new[2]) == (full_refresh, old[2])


def test_another_search_is_fitted_anew(towns):
    with session_of(towns) as session:
        settings = session.study.industrial
        search = settings.search.model_copy(update={"trees": (12,)})
        changed = settings.model_copy(update={"search": search})
        session.study = session.study.model_copy(update={"industrial": changed})
        [(payload,)] = fitting.classifier(session, "int_industrial_sampled_cells")
        assert len(Forest.from_bytes(payload)) == 12


@pytest.mark.parametrize(
    ("scale", "message"), [(1, "industrial, which is too few"), (100, "If it is in percent")]
)
def test_too_few_labelled_cells_and_percentages_are_refused(new_project, scale, message):
    project = new_project("industrial_few")
    write_labels(project, works_rows=1)
    layers = write_buildings(project, 0, np.zeros((40, 20), bool))
    layers["fraction"] |= {"kind": "intensive", "scale": scale}
    industrial = BUILDINGS | {"labels": LABELS}
    project.write(grid={"like": "fraction"}, layers=layers, industrial=industrial).load()
    with session_of(project) as session, pytest.raises(InputError, match=message):
        list(tiles.sampled_cells(session, "tiles"))


@pytest.fixture
def labelled_elsewhere(new_project, towns):
    """Writes a study with the towns' model, and labels to test it on."""

    def write(**keys):
        project = new_project("industrial_tested")
        (project.folder / "towns.safetensors").write_bytes(exported(towns))
        write_labels(project)
        halves = {"north": shapely.box(0, 0, 30, 10), "south": shapely.box(0, 10, 30, 40)}
        return project.write(
            grid={"like": "fraction"},
            zones={"halves": project.zones("halves.gpkg", halves)},
            layers=write_buildings(project, 1, np.indices((40, 30))[0] < WORKS_ROWS),
            industrial=BUILDINGS | {"model": "towns.safetensors", "labels": LABELS} | keys,
        )

    return write


def test_labels_only_test_a_model_from_another_study(labelled_elsewhere, towns):
    project = labelled_elsewhere().run()
    [(design, found)] = project.rows("select design, producers_industrial from industrial_accuracy")
    works = project.map("industrial")[:WORKS_ROWS][project.layer("fraction")[:WORKS_ROWS] > 0]
    assert design == "transfer"
    assert found == pytest.approx(works.mean())  # none was kept back for training
    assert found > 0.5
    assert project.value("select sum(training_cells) from industrial_samples") == 0
    assert exported(project) == exported(towns)
    assert "another study" in str(section_of(project).blocks)


def test_a_model_cannot_be_tested_in_areas_of_one_class(labelled_elsewhere):
    project = labelled_elsewhere(areas="halves").load()
    with session_of(project) as session, pytest.raises(InputError, match="labels of both kinds"):
        list(tiles.sampled_cells(session, "tiles"))


def write_elsewhere(project, towns, **grid):
    (project.folder / "towns.safetensors").write_bytes(exported(towns))
    works = np.indices((30, 30))[1] >= 18
    for year in 2010, 2020:
        layers = write_buildings(project, year, works, year)
    layers["fraction"]["file"] = "fraction{year}.tif"
    project.write(
        grid=grid or {"like": "fraction"},
        zones={"town": project.zones("town.gpkg", {"c": shapely.box(0, 0, 30, 30)})},
        layers=layers,
        industrial=BUILDINGS | {"model": "towns.safetensors"},
    )
    return works


def test_a_model_maps_each_year_of_another_study_without_labels(new_project, towns):
    project = new_project("industrial_elsewhere")
    works = write_elsewhere(project, towns)
    project.run()
    for year in 2010, 2020:
        mapped, built = project.map("industrial", year), project.layer("fraction", year) > 0
        assert not mapped[~built].any()
        assert (mapped == works)[built].mean() > 0.8
    assert project.rows("select * from industrial_accuracy") == []
    assert "was not tested here" in section_of(project).limits[0]


def test_a_model_is_refused_on_cells_of_another_size(files, towns):
    write_elsewhere(files, towns, crs=LAEA, cell=50)
    with pytest.raises(InputError, match="learned from cells of 100 m, and this grid's are 50 m"):
        files.check()


def test_a_zone_off_the_buildings_has_no_cells_in_place_of_none_built(new_project):
    project, works = new_project("industrial_unseen"), np.indices((40, 72))[0] < WORKS_ROWS
    write_labels(project)
    layers = write_buildings(project, 0, works)
    project.raster("fraction.tif", np.where(works, 0.7, 0.3) * (np.arange(72) < 32), "cover")
    zones = {"a": TOWNS["a"], "bare": TOWNS["odd"], "isle": shapely.box(80, 0, 90, 10)}
    project.write(
        grid={"crs": LAEA, "cell": 100, "tile": 16},
        zones={"towns": project.zones("towns.gpkg", zones)},
        layers=layers,
        industrial=BUILDINGS | {"labels": LABELS, "samples": 100, "search": {"trees": 20}},
    ).run()
    rows = project.rows("select zone_id, built_cells, industrial_cells from industrial_zones")
    assert {*rows} == {("a", 1200, 300), ("bare", 0, 0), ("isle", None, None)}
