"""dbt's own connections, with Ecumene's session settings."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dbt.adapters.contracts.connection import Connection
from dbt.adapters.postgres import PostgresConnectionManager, PostgresCredentials
from psycopg.conninfo import make_conninfo

from ecumene.common.home import project_files
from ecumene.db.connect import configure


@dataclass
class EcumeneCredentials(PostgresCredentials):
    study: str = ""

    @property
    def type(self) -> str:
        return "ecumene"

    @property
    def url(self) -> str:
        login = {"host": self.host, "port": self.port, "user": self.user, "dbname": self.database}
        return make_conninfo(**login, password=self.password or None)  # type: ignore[arg-type]

    @property
    def models(self) -> int:
        """dbt parses anew if this changes, so that no model misses a file that was added."""
        return zlib.crc32(" ".join(project_files("models/**/*")).encode())

    def _connection_keys(self) -> tuple[str, ...]:
        return (*super()._connection_keys(), "study")

    def connection_info(self, *, with_aliases: bool = False) -> Iterable[tuple[str, Any]]:
        return [*super().connection_info(with_aliases=with_aliases), ("models", self.models)]


class EcumeneConnectionManager(PostgresConnectionManager):
    TYPE = "ecumene"

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        if connection.state != "open":
            super().open(connection)
            with connection.handle.cursor() as cursor:
                configure(cursor, [connection.credentials.schema])
            connection.handle.commit()
        return connection

    def release(self) -> None:
        """Keep a sound connection for the next model: a new one costs more than an empty model."""
        connection = self.get_if_exists()
        if connection and connection.state == "open" and not connection.handle.closed:
            connection.handle.rollback()
            connection.transaction_open = False
        else:
            super().release()
