"""The whole report: the answers first, a section for each workflow, then inputs and limits."""

import importlib
import warnings
from importlib.resources import files

import jinja2
import matplotlib
import pandas as pd

from ecumene.progress import tracked
from ecumene.report.figures import STYLE
from ecumene.report.section import Section
from ecumene.results import Results
from ecumene.study.layers import FileLayer


def report(results: Results) -> str:
    with results.snapshot(), matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # names in a script the font lacks
        # The main job leads, and the rest follow in the order that they run.
        names = sorted(results.study.workflows, key=lambda name: name != "population")
        names[1:1] = ["groups"] if results.study.groups else []
        sections = [_section(results, name) for name in tracked(names, "Sections", len(names))]
        run = results.published_run()
        inputs = _inputs(results)
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    page = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return page.from_string(template).render(
        study=results.study, run=run, sections=[*sections, inputs]
    )


def _section(results: Results, workflow: str) -> Section:
    section = Section(workflow.replace("_", " ").capitalize())
    importlib.import_module(f"ecumene.{workflow}.report").write(results, section)
    return section


def _inputs(results: Results) -> Section:
    section, run, grid = Section("Inputs"), results.published_run(), results.grid
    across, down = grid.cell_metres(grid.extent)
    section.text(
        f"The grid has {grid.width:,} × {grid.height:,} cells of about {across:,.0f} × "
        f"{down:,.0f} m, in {grid.crs.name}."
    )
    query = 'select level as "Level", count(*) as "Zones" from zones group by level order by 2'
    section.table(results.query(query), "Levels of zones")
    layers = [
        (name, spec.kind, spec.file)
        if isinstance(spec, FileLayer)
        else (name, "derived", " and ".join(spec.sources))
        for name, spec in results.study.layers.items()
    ]
    section.table(pd.DataFrame(layers, columns=["Layer", "Kind", "From"]), "Layers")
    checksums = [(file, digest[:16]) for file, digest in sorted(run["inputs"].items())]
    section.table(pd.DataFrame(checksums, columns=["File", "Start of its SHA-256"]), "Files")
    section.text(
        "Made with " + ", ".join(f"{k} {v}" for k, v in sorted(run["versions"].items())) + "."
    )
    return section
