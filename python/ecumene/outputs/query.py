"""`ecumene sql`: a user's statement, with its rows printed as PostgreSQL spells them."""

import sys
from pathlib import Path

import psycopg

from ecumene.common.problems import InputError
from ecumene.db.connect import configure, connect, database_url
from ecumene.db.ownership import require_own
from ecumene.db.schemas import Schemas, require_results
from ecumene.outputs.export.text import write_csv
from ecumene.outputs.naming import name_and_file


def run_query(file_or_name: Path, query: str) -> None:
    study, path = name_and_file(file_or_name)
    with connect(database_url()) as connection:
        require_results(connection, Schemas.of(study))
        configure(connection, [study, "public"])
        if path:
            require_own(connection, study, path, published=True)
        try:
            cursor = connection.execute(query.encode())
        except psycopg.Error as error:
            if connection.broken:
                raise
            if connection.info.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                connection.close()
                raise InputError(
                    "to `copy` from stdin or to stdout, use psql after `ecumene env`. "
                    "A plain `select` prints CSV in a pipe."
                ) from None
            raise InputError(str(error)) from None
        while True:
            if cursor.description is not None and cursor.pgresult:
                _print([column.name for column in cursor.description], cursor.pgresult)
            if not cursor.nextset():
                break


def _print(names: list[str], result: psycopg.pq.abc.PGresult) -> None:
    rows = (
        [bytes(result.get_value(row, column) or b"").decode() for column in range(len(names))]
        for row in range(result.ntuples)
    )
    if not sys.stdout.isatty():
        write_csv(sys.stdout, names, rows)
        return
    import pandas as pd

    from ecumene.outputs.terminal import console, table

    console().print(table(None, pd.DataFrame(rows, columns=names)))
