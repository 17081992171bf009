"""Empty views in place of the models of the workflows that a study leaves out.

A model is idle if one of its folders bears the name of a switch that is off. dbt spends as long on
an empty model as on a small one, so `ecumene run` leaves idle models out and makes these at once.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from psycopg import sql

from ecumene.db.connect import Connection, scalar

Node = Mapping[str, Any]  # a dbt model, with at least unique_id, alias, fqn and columns


def switched_off(connection: Connection) -> set[str]:
    return {name for (name,) in connection.execute("select name from switches where not is_on")}


def idle_folder(fqn: list[str], off: set[str]) -> str | None:
    """dbt's selector for the folder that makes a model idle, if one does."""
    return next((".".join(fqn[: at + 1]) for at, x in enumerate(fqn[:-1]) if x in off), None)


def declared_types(columns: Mapping[str, Mapping[str, Any]]) -> dict[str, str] | None:
    """Each column's type, if a model's YAML gives them all."""
    types = {name: column.get("data_type") or "" for name, column in columns.items()}
    return types if types and all(types.values()) else None


def nulls(types: Mapping[str, str]) -> str:
    return ", ".join(f'null::{kind} as "{column}"' for column, kind in types.items())


def create_empty(connection: Connection, schema: str, models: Iterable[Node]) -> None:
    """An empty view for each model whose YAML has its types. The others are only dropped."""
    query = """
        select json_object_agg(relname, relkind) from pg_class where relnamespace = %s::regnamespace
    """
    kinds = scalar(connection, query, schema) or {}
    statements: list[str] = []
    models = list(models)
    for model in models:
        name = sql.Identifier(schema, model["alias"]).as_string()
        kind = "table" if kinds.get(model["alias"]) == "r" else "view"
        statements.insert(0, f"drop {kind} if exists {name} cascade")
        if types := declared_types(model["columns"]):
            statements.append(f"create view {name} as select {nulls(types)} where false")
    with connection.transaction():
        connection.execute("; ".join(statements))
        connection.execute(
            "insert into builds select unnest(%s::text[]) on conflict do nothing",
            [[model["unique_id"] for model in models if declared_types(model["columns"])]],
        )
