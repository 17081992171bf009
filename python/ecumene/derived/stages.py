"""The body of each `derived_after_*` model."""

from collections.abc import Iterable
from typing import Any

from ecumene.database.session import Session
from ecumene.study.layers import DerivedLayer


def derive_after(stage: str, session: Session, tiles: str) -> Iterable[Any]:
    study = session.study
    specs = {
        name: spec
        for name, spec in study.layers.items()
        if isinstance(spec, DerivedLayer) and study.stage_of(name) == stage
    }
    if not specs:
        return []
    from ecumene.derived.steps import derived_tiles

    return derived_tiles(session, tiles, specs)
