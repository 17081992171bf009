"""From a map's codes to the study's classes."""

from collections.abc import Iterable

import numpy as np

from ecumene.common.problems import InputError, listing
from ecumene.geo.grid import Array


def classified(codes: Array, classes: Iterable[list[int]], in_regions: Array, layer: str) -> Array:
    """Classes from 1, and 0 for none. A code within the regions must have one."""
    land = np.zeros(codes.shape, np.uint8)
    for number, listed in enumerate(classes, 1):
        land[np.isin(codes, listed)] = number
    if len(unlisted := codes[(land == 0) & ~np.isnan(codes) & in_regions]):
        raise InputError(
            f"land_use.classes: no class has these codes of `{layer}`: "
            f"{listing(f'{code:.10g}' for code in np.unique(unlisted))}. Add them to a "
            "class; list it in `fixed` if it never changes."
        )
    return land
