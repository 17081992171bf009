"""Fitted models, kept between runs under a fingerprint of all that they were fitted from.

A step is `method@year`, or starts with the name of a workflow or its layer. A model that fits gives
the result as a row too, so later models reach it by `ref`, and only exports read it from here.
"""

import json
from collections.abc import Callable, Collection, Iterable
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb
from xxhash import xxh3_128

from ecumene.common.version import code_version
from ecumene.db.connect import Connection
from ecumene.geo.grid import Array


def fit_fingerprint(settings: Any, inputs: Iterable[Array]) -> str:
    """A digest of the code's version, of settings that JSON can hold, and of arrays."""
    digest = xxh3_128(json.dumps([code_version(), settings], sort_keys=True).encode())
    for values in inputs:
        digest.update(f"{values.dtype}{values.shape}".encode())
        digest.update(
            values.data if values.flags.c_contiguous and values.size else values.tobytes()
        )
    return digest.hexdigest()


class FitStore:
    """With `refit`, nothing stored is reused. Without `schema`, the search path finds `fits`."""

    def __init__(
        self, connection: Connection, refit: bool = False, schema: str | None = None
    ) -> None:
        self.connection, self.refit = connection, refit
        self._table = sql.Identifier(*filter(None, [schema, "fits"])).as_string()

    def fitted(
        self, step: str, settings: Any, inputs: Iterable[Array], fit: Callable[[], bytes]
    ) -> bytes:
        """What `fit` gives, unless it is stored already for the same settings and inputs."""
        fingerprint = fit_fingerprint(settings, inputs)
        payload = None if self.refit else self.read(step, fingerprint)
        if payload is None:
            self.save(step, fingerprint, payload := fit(), settings)
        return payload

    def read(self, step: str, fingerprint: str | None = None) -> bytes | None:
        row = self.connection.execute(
            f"select payload from {self._table} "
            "where step = %s and coalesce(fingerprint = %s, true)",
            [step, fingerprint],
            binary=True,
        ).fetchone()
        return bytes(row[0]) if row else None

    def save(self, step: str, fingerprint: str, payload: bytes, settings: Any = None) -> None:
        with self.connection.transaction():
            self.connection.execute(f"delete from {self._table} where step = %s", [step])
            self.connection.execute(
                f"insert into {self._table} values (%s, %s, %s, %b)",
                [step, fingerprint, Jsonb(settings or {}), payload],
            )

    def steps(self) -> list[str]:
        return [x for (x,) in self.connection.execute(f"select step from {self._table} order by 1")]

    def forget(self, step: str) -> None:
        """Delete a step, and any named `<step>.<more>`."""
        query = f"delete from {self._table} where starts_with(step || '.', %s)"
        self.connection.execute(query, [f"{step}."])

    def keep_only(self, owners: Collection[str]) -> None:
        """Delete the fits of anything else, and the tiles that those scored."""
        query = f"delete from {self._table} where split_part(step, '.', 1) <> all(%s)"
        self.connection.execute(query, [list(owners)])
        query = "delete from learned_weights where method || '@' || year <> all(%s)"
        self.connection.execute(query, [list(owners)])
