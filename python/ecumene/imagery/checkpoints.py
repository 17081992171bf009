"""Training's progress, committed as it is made, so that an interrupted run can go on from it."""

import hashlib
from collections.abc import Iterable

from ecumene.database.connect import Connection
from ecumene.grid import Array
from ecumene.version import code_version


class Checkpoints:
    """Rows of `fits`. A model's transaction would lose them, so they take another connection."""

    def __init__(self, connection: Connection, inputs: Iterable[Array], settings: object) -> None:
        digest = hashlib.sha256(repr((code_version(), settings)).encode())
        for values in inputs:
            digest.update(repr(values.shape).encode())
            digest.update(values.data)
        self.connection, self.fingerprint = connection, digest.hexdigest()

    def clear(self) -> None:
        self.connection.execute("delete from fits where starts_with(step, 'imagery.checkpoint.')")

    def read(self, name: str) -> bytes | None:
        """What was saved for the same inputs and settings, if anything."""
        row = self.connection.execute(
            "select payload from fits where (step, fingerprint) = (%s, %s)",
            [f"imagery.checkpoint.{name}", self.fingerprint],
            binary=True,
        ).fetchone()
        return bytes(row[0]) if row else None

    def save(self, name: str, payload: bytes) -> None:
        self.connection.execute(
            "insert into fits values (%s, %s, '{}', %b) on conflict (step) do update set "
            "fingerprint = excluded.fingerprint, payload = excluded.payload, fitted_at = now()",
            [f"imagery.checkpoint.{name}", self.fingerprint, payload],
        )
