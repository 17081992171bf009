"""The body of `land_use_coefficients`, which reads the two calibration years and no others."""

from collections.abc import Iterator

import numpy as np

from ecumene.common.executor import run_tasks
from ecumene.common.problems import InputError
from ecumene.common.progress import say, tracked
from ecumene.db.session import Rows
from ecumene.geo.grid import Array
from ecumene.workflows.land_use.methods import calibration
from ecumene.workflows.land_use.methods.calibration import Change, Coefficient
from ecumene.workflows.land_use.steps.world import World

SAMPLE = 100_000  # about the most cells drawn of each kind: inhabited, changed and unchanged


def coefficients(world: World) -> Rows:
    """Rows of equation, class, term, coefficient, standardised and mean."""
    form, years = world.form, world.last - world.first
    before, after = world.state(world.first), world.state(world.last)
    in_regions = world.labels > 0
    mapped = in_regions & (before.land > 0) & (after.land > 0)
    was, became = before.land == form.residential, after.land == form.residential
    if not (mapped & became).any():
        raise InputError(
            f"land_use.classes: no cell of the regions is residential in {world.last} and mapped "
            f"in {world.first}, so nothing can be learned. Check the codes of `residential`."
        )
    if not (mapped & became & ~was).any():
        say(f"No cell became residential from {world.first} to {world.last}; growth is a guess.")

    def changes(title: str) -> Iterator[Change]:
        for region, patch in tracked(world.patches(before, world.first), title, len(world.regions)):
            people = None if after.people is None else world.own(after.people, region)
            yield Change(patch, world.own(after.land, region), people, world.seed(region, title))

    attractiveness = None
    if before.people is not None and after.people is not None:
        chance = _chance(in_regions & (became | (before.people > 0) | (after.people > 0)))
        homes = list(run_tasks(calibration.sample_people, changes("Sampling people"), form, chance))
        fitted = calibration.fit_attractiveness([sample for sample, _ in homes])
        yield from (("attractiveness", None, *term) for term in fitted)
        attractiveness = calibration.as_equation(fitted)
        movers = calibration.fit_movers(homes, attractiveness, years)
        yield "movers", None, *Coefficient("share a year", movers, None, 1)

    is_same = before.land == after.land
    chances = np.array([_chance(mapped & is_same), _chance(mapped & ~is_same)])
    shared = form, chances, attractiveness, years
    samples = list(run_tasks(calibration.sample_land, changes("Sampling land"), *shared))
    logits = calibration.fit_suitability(samples, len(form.classes))
    for name, fitted in zip(form.classes, logits, strict=True):
        yield from (("suitability", name, *term) for term in fitted)


def _chance(cells: Array) -> float:
    return SAMPLE / max(int(np.count_nonzero(cells)), SAMPLE)
