"""What the released commit really stores, opened and then rebuilt by the present code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from shapely import box

from ecumene import pipeline
from ecumene.outputs.results import Results

RELEASED = "c05b54c"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Runs the `ecumene` command of that commit."""
    folder, git = tmp_path_factory.mktemp("released"), ["git", "-C", Path(__file__).parents[2]]
    archive = subprocess.run([*git, "archive", RELEASED], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASED}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

    def command(*arguments):
        variables = os.environ | {"PYTHONPATH": str(folder / "python")}
        subprocess.run([sys.executable, "-m", "ecumene", *arguments], env=variables, check=True)

    return command


def test_format_1_is_read_whole_and_then_migrated(released, new_project):
    project, random = new_project("format_one"), np.random.default_rng(0)
    homes = random.gamma(2, 2, (24, 24)).round() + 1
    blocks = {f"{x}.{y}": box(x, y, x + 4, y + 4) for x in range(0, 24, 4) for y in range(0, 24, 4)}
    people = 3 * homes.reshape(6, 4, 6, 4).sum(axis=(1, 3)).T.ravel()
    settings = {
        "zones": {
            "blocks": project.zones("blocks.gpkg", blocks, people),
            "all": project.zones("all.gpkg", {"all": box(0, 0, 24, 24)}, [people.sum()]),
        },
        "layers": {"homes": project.raster("homes.tif", homes)},
    }
    methods = {"homes": {"weight": "homes"}, "forest": {"covariates": ["homes"], "trees": 20}}
    population = {"from": "blocks", "validate_on": "all", "methods": methods}
    released("run", project.write(**settings, population=population).path)
    released("export", project.path, "forest", "-o", project.folder / "forest.safetensors")
    project.rows("create view mine as select method, estimate from zone_population")
    project.rows("grant select on metrics to public")
    assert project.value("select version from format") == 1

    np.testing.assert_allclose(project.map("homes"), 3 * homes, rtol=1e-6)
    forest, first_run = project.map("forest"), project.rows("select started_at, inputs from runs")
    with Results(project.path) as results:
        assert f"{people.sum():,.0f}" in pipeline.report(results)
        assert results.model("forest") == (project.folder / "forest.safetensors").read_bytes()
    project.command("export", project.path, "all", "-o", project.folder / "all.duckdb")
    assert project.value("select version from format") == 1

    methods["forest"] = {"model": "forest.safetensors"}
    project.write(**settings, population=population).run()
    np.testing.assert_allclose(project.map("forest"), forest, rtol=1e-5)
    assert project.rows("select started_at, inputs from runs order by run_id")[:-1] == first_run
    assert project.value("select sum(estimate) from mine") == pytest.approx(4 * people.sum())
    assert project.value("select has_table_privilege('public', 'metrics', 'select')")
