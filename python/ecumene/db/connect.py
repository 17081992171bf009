"""Connections: to the user's own server if ECUMENE_DATABASE_URL names one, else the embedded."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ecumene.common.problems import EcumeneError, InputError
from ecumene.db.embedded import Embedded

Connection = psycopg.Connection[tuple[Any, ...]]

# Those that a server lacks are passed over.
SESSION_SETTINGS = {
    "jit": "off",
    # Managed servers set these for short queries, and one model may take many minutes.
    "statement_timeout": "0",
    "transaction_timeout": "0",
    "lock_timeout": "0",  # a run waits for another's lock
    "default_toast_compression": "lz4",
    "idle_in_transaction_session_timeout": "0",  # Python models compute inside a transaction
    "idle_session_timeout": "0",  # a run's lock is held by an idle connection
    "client_connection_check_interval": "1000",  # so that a killed run's queries end too
    "client_min_messages": "warning",
    "work_mem": "128MB",
    # A table of tiles looks tiny to the planner, which counts only its pointers.
    "min_parallel_table_scan_size": "8kB",
    "parallel_tuple_cost": "0.01",
    "max_parallel_maintenance_workers": "0",  # or that would start workers for every empty index
}

# The search path that a login starts with, for a query of pg_settings.
OWN_PATH = "coalesce(current_setting('ecumene.search_path', true), reset_val)"

CONFIGURE = """
select set_config(name, wanted, false)
from unnest(%s::text[], %s::text[]) as chosen (name, wanted) join pg_settings using (name)
where (vartype <> 'enum' or wanted = any(enumvals))
    and (name <> 'client_connection_check_interval' or version() like '%%linux%%')
union all
select set_config('search_path', array_to_string(array(
    select quote_ident(unnest(%s::text[]))
) || array(
    select extnamespace::regnamespace::text from pg_extension where extname = 'postgis'
), ', '), false)
"""


def database_url() -> str:
    """The URL of the database to use. The embedded one is started if it is not running."""
    if url := os.environ.get("ECUMENE_DATABASE_URL"):
        try:
            conninfo_to_dict(url)
        except psycopg.Error:
            # libpq's message would repeat the password.
            raise InputError(
                "ECUMENE_DATABASE_URL is malformed. Write it as "
                "postgresql://user:password@host:port/database, with special characters %-encoded."
            ) from None
        return url
    server = Embedded()
    server.start()
    return server.url()


def as_options(settings: Mapping[str, str | None]) -> str:
    """Settings in the form of libpq's `options`."""
    escaped = {name: re.sub(r"[\\\s]", r"\\\g<0>", x) for name, x in settings.items() if x}
    return " ".join(f"-c{name}={x}" for name, x in escaped.items())


def configure(cursor: Any, schemas: Sequence[str]) -> None:
    """Apply the session settings, and search `schemas` before that of PostGIS."""
    cursor.execute(CONFIGURE, [list(SESSION_SETTINGS), list(SESSION_SETTINGS.values()), schemas])


def avoid_nested_loops(connection: Connection) -> None:
    """For the rest of a transaction, join by hashing wherever that is possible.

    The planner expects one row from most joins on several keys, and a loop over thousands of zones
    then takes hours, as may a merge on some of the keys. Before PostgreSQL 18 it shuns those by
    adding a cost of 1e10, which would hide the gain of parallel workers, so all other costs are
    scaled up to match.
    """
    connection.execute(
        "select set_config(unnest(array['enable_nestloop', 'enable_mergejoin']), 'off', true) "
        "union all select set_config(name, (setting::float8 * 1e6)::text, true) from pg_settings "
        "where name ~ '^(cpu|parallel|seq|random)_.*cost$'"
    )


def connect(url: str, *schemas: str) -> Connection:
    """A connection that commits each statement, unless it is in a `transaction()` block."""
    try:
        connection = psycopg.connect(url, autocommit=True, fallback_application_name="ecumene")
    except psycopg.OperationalError as error:
        raise EcumeneError(f"cannot connect to the database: {error}") from None
    configure(connection, list(schemas))
    return connection


def scalar(connection: Connection, query: Any, *parameters: object) -> Any:
    """The first value of a query's first row, or None."""
    row = connection.execute(query, parameters or None).fetchone()
    return row[0] if row else None
