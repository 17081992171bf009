"""Rules between the parts of a study: every name is defined, and before it is used."""

import difflib
import graphlib
from collections import defaultdict
from collections.abc import Collection, Iterator

from ecumene.errors import listing
from ecumene.study.base import Reference, Use
from ecumene.study.layers import DerivedLayer, FileLayer
from ecumene.study.schema import OUTPUT_LAYERS, STAGES, Study

NOUNS = {
    "layer": "layer",
    "method": "method",
    "map": "layer or method",
    "level": "zone level",
    "census": "zone level with a census",
}


def suggestion(word: str, choices: Collection[str]) -> str:
    """The end of a message about a misspelt word."""
    by_case = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(word.casefold(), by_case, n=1):
        return f"Did you mean `{by_case[close[0]]}`?"
    return f"The choices are {listing(choices, 30)}." if choices else "There are none."


def reference_problems(study: Study) -> Iterator[str]:
    problems = [*_undefined(study), *_cycles(study)]
    yield from problems or _out_of_order(study)
    for output, workflow in OUTPUT_LAYERS.items():
        if workflow in study.workflows and output in study.layers:
            yield f"layers.{output}: the {workflow} workflow makes a layer so named; rename yours"
    if study.grid.like is None and not study.zones:
        yield "grid: `crs` and `cell` cover the zones, and there are none; add zones or use `like`"


def layer_uses(study: Study) -> dict[str, Use]:
    """All that each layer is used for, directly or through the layers derived from it."""
    uses: dict[str, Use] = defaultdict(lambda: Use.NONE)
    for _, reference in _uses(study):
        uses[reference.name] |= reference.use
    sources = {name: layer.sources for name, layer in study.layers.items()}
    for name in reversed([*graphlib.TopologicalSorter(sources).static_order()]):
        if isinstance(layer := study.layers.get(name), DerivedLayer):
            for source, use in zip(layer.sources, layer.source_uses(uses[name]), strict=True):
                uses[source] |= use
    return uses


def _uses(study: Study) -> Iterator[tuple[str, Reference]]:
    for stage, workflow in study.workflows.items():
        for reference in workflow.references():
            yield stage, reference._replace(key=f"{stage}.{reference.key}")


def _undefined(study: Study) -> Iterator[str]:
    outputs = [name for name, workflow in OUTPUT_LAYERS.items() if workflow in study.workflows]
    known = {
        "layer": [*study.layers, *outputs],
        "method": study.methods,
        "map": [*study.layers, *outputs, *study.methods],
        "level": list(study.zones),
        "census": [name for name, level in study.zones.items() if level.census],
    }
    references = [reference for _, reference in _uses(study)]
    for name, layer in study.layers.items():
        references += [Reference(f"layers.{name}", source, "map") for source in layer.sources]
    for key, name, to, use in references:
        if name not in known[to]:
            yield f"{key}: there is no {NOUNS[to]} named `{name}`. {suggestion(name, known[to])}"
        elif Use.AMOUNT in use and getattr(study.layers.get(name), "signed", False):
            yield f"{key}: `{name}` is a signed distance, and this key takes no negative values"
    if study.grid.like and not isinstance(study.layers.get(study.grid.like), FileLayer):
        files = [name for name, layer in study.layers.items() if isinstance(layer, FileLayer)]
        yield (
            f"grid.like: there is no raster layer named `{study.grid.like}`. "
            + suggestion(study.grid.like, files)
        )


def _cycles(study: Study) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter({k: v.sources for k, v in study.layers.items()}).prepare()
    except graphlib.CycleError as error:
        yield f"layers: these are derived from each other: {' → '.join(error.args[1])}"


def _out_of_order(study: Study) -> Iterator[str]:
    for stage, (key, name, to, _) in _uses(study):
        if to in ("level", "census") or (to == "method" and stage == "population"):
            continue
        made = "population" if to == "method" else study.stage_of(name)
        if STAGES.index(made) >= STAGES.index(stage):
            yield (
                f"{key}: `{name}` exists only after the {made} workflow, so {stage} cannot use it. "
                f"The order is {', '.join(STAGES[1:])}."
            )
