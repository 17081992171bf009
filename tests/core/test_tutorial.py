"""The tutorial's study and commands, as they are written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import rasterio

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def test_the_tutorial_runs(demo, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "ecumene_demo")
    (folder / "first.yml").write_text("".join(blocks("yaml")))
    script = f'ecumene() {{ "$0" -m ecumene "$@"; }}\n{"".join(blocks("sh"))}'
    done = subprocess.run(
        ["bash", "-ec", script, sys.executable], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Generated ward") == 5
    everyone = "select sum(population) from census where (level, year) = ('districts', 2020)"
    with rasterio.open(folder / "people.tif") as people:
        assert people.read(1).sum() == demo.value(everyone)
    assert "Everyone was placed" in (folder / "first.html").read_text()
