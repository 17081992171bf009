"""dbt's own connections. Those of Ecumene's tests get its session settings, and no others do."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from dbt.adapters.contracts.connection import Connection
from dbt.adapters.factory import get_adapter_by_type
from dbt.adapters.postgres import PostgresConnectionManager, PostgresCredentials
from psycopg.conninfo import make_conninfo

from ecumene.common.home import project_files
from ecumene.db.connect import as_options, configure


def is_own(node: str | None) -> bool:
    """Whether a node's id, which is also the name of its connection, is one of Ecumene's."""
    return (node or "").split(".")[1:2] == ["ecumene"]


@dataclass
class EcumeneCredentials(PostgresCredentials):
    study_file: str = ""  # for `ecumene env`, in place of the var `ecumene_study`

    @property
    def type(self) -> str:
        return "ecumene"

    def url(self, inputs: Sequence[Any] = ()) -> str:
        """`inputs` are the nodes that a study's `table` and `query` may name without a schema."""
        keys = "host", "port", "user", "password", "sslmode", "sslcert", "sslkey", "sslrootcert"
        login: dict[str, Any] = {key: getattr(self, key) or None for key in keys}
        path = ",".join([*(f'"{x.schema}"' for x in inputs), self.search_path or "public"])
        relations = json.dumps({x.name: x.relation_name for x in inputs})
        own = {"search_path": path, "ecumene.inputs": relations} if inputs else {}
        options = as_options({"role": self.role, "search_path": self.search_path} | own)
        return make_conninfo(**login, dbname=self.database, options=options or None)

    def connection_info(self, *, with_aliases: bool = False) -> Iterable[tuple[str, Any]]:
        # dbt parses anew if this changes, so that no model misses a file that was added.
        models = zlib.crc32(" ".join(project_files("models/**/*")).encode())
        return [*super().connection_info(with_aliases=with_aliases), ("models", models)]


class EcumeneConnectionManager(PostgresConnectionManager):
    TYPE = "ecumene"

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        if connection.state != "open":
            super().open(connection)
            if is_own(connection.name):
                adapter: Any = get_adapter_by_type(cls.TYPE)
                with connection.handle.cursor() as cursor:
                    configure(cursor, [adapter.study_schemas().work])
                connection.handle.commit()
        return connection
