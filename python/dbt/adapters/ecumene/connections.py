"""dbt's own connections, with Ecumene's session settings."""

from dataclasses import dataclass

from dbt.adapters.contracts.connection import Connection
from dbt.adapters.postgres import PostgresConnectionManager, PostgresCredentials

from ecumene.database.connect import configure


@dataclass
class EcumeneCredentials(PostgresCredentials):
    @property
    def type(self) -> str:
        return "ecumene"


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
