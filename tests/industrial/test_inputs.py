import numpy as np
import pytest
import shapely
from sklearn.ensemble import RandomForestRegressor

from ecumene.common.problems import InputError
from ecumene.demo.files import write_shapes
from ecumene.ingest.sources import FileSource
from ecumene.ml.forest import Forest
from ecumene.study.workflows.industrial import Labels
from ecumene.workflows.industrial.plan_labels import label_tiles
from support import LAEA, grid_of, in_metres

LABELS = {"file": "uses.gpkg", "column": "use", "industrial": "works"}


def strata(folder, values, heights, **keys):
    """The first row of cells, where each value has a column of so many hectares."""
    shapes = in_metres([shapely.box(at, 0, at + 1, height) for at, height in enumerate(heights)])
    write_shapes(folder / "uses.gpkg", LAEA, shapes, {keys.get("column", "code_2018"): values})
    labels = Labels(file="uses.gpkg", **keys)
    [(_, cells)] = label_tiles(FileSource(folder / "uses.gpkg"), labels, grid_of(20, 30))
    return np.nan_to_num(cells[0, : len(values)]).tolist()


def test_urban_atlas_codes_follow_table_3(tmp_path):
    expected = {11100: 2, 12300: 1, 12400: 1, 91000: 0}
    expected |= dict.fromkeys([11210, 11220, 11230, 11240, 11300, 12100, 12210, 12220, 12230], 3)
    expected |= dict.fromkeys([13100, 13300, 13400, 14100, 14200, 21000, 31000, 40000, 50000], 3)
    found = strata(tmp_path, list(expected), [1] * len(expected), scheme="urban_atlas")
    assert found == list(expected.values())


def test_urban_atlas_units_are_industrial_from_a_size(tmp_path):
    units = ["12100"] * 3, [4, 9.9, 10.1]
    assert strata(tmp_path, *units, scheme="urban_atlas") == [3, 3, 1]
    assert strata(tmp_path, *units, scheme="urban_atlas", min_hectares=5) == [3, 1, 1]


def test_blank_and_ignored_values_are_unknown(tmp_path):
    keys = {"column": "use", "industrial": [7, "port"], "dense": "flats", "ignore": "mixed"}
    values = ["7", "port", "flats", "farm", "mixed", ""]
    assert strata(tmp_path, values, [1] * 6, **keys) == [1, 1, 2, 3, 0, 0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"labels": None}, "give `labels` to learn from, or a `model`"),
        ({"labels": {"file": "uses.gpkg"}}, "give `column` and its `industrial` values"),
        ({"labels": LABELS | {"column": "uses"}}, "no column `uses`. Did you mean `use`"),
        ({"labels": LABELS | {"industrial": "work"}}, "'work'.* Did you mean `works`"),
        ({"labels": LABELS | {"ignore": "homes"}}, "no cell of the grid non-industrial"),
        ({"labels": LABELS | {"dense": "works"}}, "'works' is in two"),
        ({"labels": LABELS | {"min_hectares": 1}}, "needs `scheme: urban_atlas`"),
        ({"labels": LABELS | {"file": "far.gpkg"}}, "no label of far.gpkg lies on the grid"),
        ({"labels": LABELS | {"file": "dots.gpkg"}}, "holds no polygons"),
        (
            {"labels": {"file": "uses.gpkg", "column": "use", "scheme": "urban_atlas"}},
            "holds homes, works, but the Urban Atlas has no such codes",
        ),
        ({"areas": "cities"}, "no zone level named `cities`"),
        ({"fraction": "count"}, "industrial.fraction: `count` is extensive"),
        ({"search": {"trees": []}}, "`trees` needs at least one value"),
        ({"window": 1e6}, "a window spans more than 2,000 cells"),
        ({"model": "uses.gpkg"}, "industrial.model: not a forest saved by Ecumene"),
        ({"model": "other.safetensors"}, "no industrial classifier"),
        ({"model": "other.safetensors", "window": 500}, "`window` does not apply"),
    ],
)
def test_check_names_what_is_wrong(files, keys, message):
    boxes = np.array([shapely.box(0, 0, 2, 2), shapely.box(2, 0, 4, 2)])
    shapes = {"uses": boxes, "dots": shapely.centroid(boxes)}
    shapes["far"] = shapely.transform(boxes, lambda xy: xy + 500)
    for name, drawn in shapes.items():
        uses = {"use": ["works", "homes"]}
        write_shapes(files.folder / f"{name}.gpkg", LAEA, in_metres(drawn), uses)
    other = Forest.from_sklearn(RandomForestRegressor(1).fit([[0], [1]], [0, 1]))
    (files.folder / "other.safetensors").write_bytes(other.to_bytes())
    ones = np.ones((4, 1100))
    files.write(
        grid={"like": "built"},
        layers={
            "built": files.raster("a.tif", ones, "cover"),
            "count": files.raster("b.tif", ones),
        },
        industrial={"fraction": "built", "height": "built", "labels": LABELS} | keys,
    )
    with pytest.raises(InputError, match=message):
        files.check()
