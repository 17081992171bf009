"""How many cells have each class at the start, in an observed map, and in a model's."""

from collections import Counter

import numpy as np

from ecumene.db.session import Rows, Session, TileReader


def class_counts(session: Session, steps: str) -> Rows:
    """Rows of model, year, the three classes, and cells."""
    query = f"""
        select distinct model, scenario, year from {steps}
        where part = 'land' and model not in ('start', 'observed') and (scenario, year) in (
            select scenario, year from {steps} where (model, part) = ('observed', 'land')
        )
    """

    def land(**key: object) -> TileReader:
        return TileReader(session.connection, steps, session.grid, np.nan, part="land", **key)

    for model, scenario, year in session.rows(query):
        later = (land(model=name, scenario=scenario, year=year) for name in ("observed", model))
        maps, counts = [land(model="start", scenario=scenario), *later], Counter[int]()
        for tile in maps[0].stored:
            was, seen, made = (reader.tile(tile) for reader in maps)
            codes = (was * 256 + seen) * 256 + made  # a float32 holds three bytes exactly
            found, cells = np.unique(codes[~np.isnan(codes)].astype(int), return_counts=True)
            counts.update(dict(zip(found.tolist(), cells.tolist(), strict=True)))
        yield from ((model, year, *code.to_bytes(3), cells) for code, cells in counts.items())
