"""What each released commit really stores, opened and then rebuilt by the present code."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from shapely import box

import ecumene
from ecumene.common.problems import InputError
from ecumene.db.schemas import FORMAT_VERSION

RELEASED = {1: "c05b54c", 2: "bacc9ec"}


@pytest.fixture(scope="module", params=RELEASED, ids="format {}".format)
def released(request, tmp_path_factory):
    """Runs Python on the code of a format's commit."""
    folder, git = tmp_path_factory.mktemp("released"), ["git", "-C", Path(__file__).parents[2]]
    archive = subprocess.run([*git, "archive", RELEASED[request.param]], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this clone lacks the commit {RELEASED[request.param]}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

    def python(*arguments):
        variables = os.environ | {"PYTHONPATH": str(folder / "python")}
        subprocess.run([sys.executable, *arguments], env=variables, check=True, cwd=folder)

    python.format = request.param
    return python


def test_a_study_is_read_whole_and_then_migrated_with_its_views_and_grants(released, new_project):
    project, random = new_project("released"), np.random.default_rng(0)
    homes = random.gamma(2, 2, (24, 24)).round() + 1
    blocks = {f"{x}.{y}": box(x, y, x + 4, y + 4) for x in range(0, 24, 4) for y in range(0, 24, 4)}
    people = 3 * homes.reshape(6, 4, 6, 4).sum(axis=(1, 3)).T.ravel()
    rows = "".join(f"{x},{n / 3},{2 * n / 3}\n" for x, n in zip(blocks, people, strict=True))
    (project.folder / "blocks.csv").write_text("id,young,old\n" + rows)
    census = {"file": "blocks.csv", "population": ["young", "old"], "year": 2020}
    settings = {
        "zones": {
            "blocks": project.zones("blocks.gpkg", blocks) | {"census": census},
            "all": project.zones("all.gpkg", {"all": box(0, 0, 24, 24)}, [people.sum()]),
        },
        "layers": {"homes": project.raster("homes.tif", homes)},
    } | ({"zonal": {"layers": "homes"}} if released.format > 1 else {})
    methods = {"homes": {"weight": "homes"}, "forest": {"covariates": ["homes"], "trees": 20}}
    population = {"from": "blocks", "validate_on": "all", "methods": methods}
    released("-m", "ecumene", "run", project.write(**settings, population=population).path)
    released(
        "-m",
        "ecumene",
        "export",
        project.path,
        "forest",
        "-o",
        project.folder / "forest.safetensors",
    )
    young = "(st_summarystats(rast)).sum as people from group_maps "
    young += "where (method, group_name) = ('homes', 'young')"
    project.rows(f"""
        create view mine as select method, estimate from zone_population;
        create view my_young as select tile_id, {young};
        create materialized view my_copy as select {young};
        create index my_index on my_copy (people);
        create view on_my_copy as table my_copy;
        create view my_trees as select trees_lower from population_intervals;
        create view my_growth as table growth_accuracy;
        grant select on metrics, group_maps, my_young, my_copy to public
    """)
    if released.format > 1:
        project.rows(
            "create view my_sums as select found.* from zones, zonal_stats('homes', geom) as found"
        )
    forest, first_run = project.map("forest"), project.rows("select started_at, inputs from runs")
    np.testing.assert_allclose(project.map("homes:young"), homes, rtol=1e-6)

    broken = settings | {"layers": {"homes": {"file": "absent.tif", "kind": "extensive"}}}
    with pytest.raises(InputError):
        project.write(**broken, population=population).run()
    project.write(**settings, population=population)
    project.command(
        "export", project.path, "homes", "--integer", "-o", project.folder / "whole.tif"
    )
    assert project.value("select version from format") == released.format

    methods["forest"] = {"model": "forest.safetensors"}
    project.write(**settings, population=population).run()
    assert project.value("select version from format") == FORMAT_VERSION
    np.testing.assert_allclose(project.map("forest"), forest, rtol=1e-5)
    np.testing.assert_allclose(project.map("homes"), 3 * homes, rtol=1e-6)
    np.testing.assert_allclose(project.map("homes:young"), homes, rtol=1e-6)
    assert project.rows("select started_at, inputs from runs order by run_id")[:1] == first_run
    assert project.value("select sum(estimate) from mine") == pytest.approx(4 * people.sum())
    for view in "my_young", "my_copy", "on_my_copy":
        assert project.value(f"select sum(people) from {view}") == pytest.approx(homes.sum())
    for name in "metrics", "group_maps", "my_young", "my_copy":
        assert project.value("select has_table_privilege('public', %s, 'select')", name)
    assert project.rows("select distinct * from my_trees") == [(None,)]
    assert project.rows("table my_growth") == [] and project.value("select to_regclass('my_index')")
    indexes = project.rows("select indexdef from pg_indexes where schemaname = 'released'")
    found = Counter(x.split(" ON released.")[1] for (x,) in indexes)
    assert (
        max(found.values())
        == found["population_draw_curves USING btree (method, year, size, knot)"]
        == 1
    )
    with ecumene.open(project.path) as results:
        assert "land_use_ledger" not in results.tables()
        assert "trees_upper" not in results.table("population_intervals")
    if released.format > 1:
        assert project.value("select max(sum) from my_sums") == pytest.approx(homes.sum(), rel=1e-4)


def test_every_reading_command_works_on_every_workflow(released, new_project, tmp_path):
    project = new_project("released_demo")
    write = "import sys, pathlib, ecumene.demo.study as x; x.write_demo(pathlib.Path(sys.argv[1]))"
    released("-c", write, project.folder)
    project.path.write_text(project.path.read_text().replace("name: demo", "name: released_demo"))
    released("-m", "ecumene", "run", project.path)

    assert (
        "228,"
        in project.command(
            "sql",
            project.path,
            "select to_char(sum(census), '999,999') from population_ledger group by method, year",
        ).stdout
    )
    with ecumene.open(project.path) as results:
        results.report(tmp_path / "report.html")
        assert "Land use" in (tmp_path / "report.html").read_text()
        results.export("all", tmp_path / "all.duckdb")
        for name, scenario, year in (
            results.maps().drop_duplicates("map").astype(object).itertuples(index=False)
        ):
            keys = {
                "year": None if year != year else year and int(year),
                "scenario": scenario if isinstance(scenario, str) else None,
            }
            results.export(name, tmp_path / "map.tif", **keys)
        for name in results.study.methods[0], "growth_population", "land_use_population":
            results.export(name, tmp_path / "whole.tif", integer=True)
        for suffix in ".csv", ".xlsx", ".parquet", ".gpkg":
            results.export("zone_population", tmp_path / f"zones{suffix}")
        for name in results.layers():
            assert results.map(f"layer:{name}").cells.size
        assert results.model("industrial")
    project.dropped()
