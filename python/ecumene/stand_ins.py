"""Empty views in place of the models of the workflows that a study leaves out.

Such a model gives no rows, yet dbt would spend as long on it as on one that does. So an
installation's first build makes them all and notes their columns, and later ones need not ask dbt.
A model's `needs`, set in dbt_project.yml, is how the names of its workflow's records begin.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from psycopg import sql

from ecumene.database.connect import scalar
from ecumene.database.runs import Run
from ecumene.database.schemas import column_types


class StandIns:
    def __init__(self, run: Run, manifest: Any, folder: Path) -> None:
        self.connection, self.schema = run.connection, run.schemas.work
        self.models = [
            node
            for node in manifest.nodes.values()
            if node.resource_type == "model" and "needs" in node.config.meta
        ]
        code = [macro.macro_sql for macro in manifest.macros.values()] + [
            node.raw_code + str([(x.name, x.data_type) for x in node.columns.values()])
            for node in manifest.nodes.values()
        ]
        version = hashlib.sha256("".join(sorted(code)).encode()).hexdigest()
        self.notes = folder / f"columns_{version[:16]}.json"

    def create(self) -> list[Any]:
        """Create those that the study can do with, and return the models that they stand for."""
        if not self.notes.exists():
            return []
        columns = json.loads(self.notes.read_text())
        names = [name for (name,) in self.connection.execute("select distinct name from records")]
        idle = [
            model
            for model in self.models
            if not any(name.startswith(model.config.meta["needs"]) for name in names)
        ]
        with self.connection.transaction():
            for model in idle:
                self._replace(model.alias, columns[model.alias])
            self.connection.execute(
                "insert into builds select unnest(%s::text[]) on conflict do nothing",
                [[model.unique_id for model in idle]],
            )
        return idle

    def note_columns(self) -> None:
        """Call after a build that succeeded."""
        if not self.notes.exists():
            columns = {
                x.alias: column_types(self.connection, self._name(x.alias)) for x in self.models
            }
            draft = self.notes.with_suffix(f".{self.schema}")  # another study may be reading
            draft.write_text(json.dumps(columns))
            draft.replace(self.notes)

    def _replace(self, model: str, columns: dict[str, str]) -> None:
        name = self._name(model)
        query = "select relkind from pg_class where oid = to_regclass(%s)"
        kind = "table" if scalar(self.connection, query, name) == "r" else "view"
        nulls = ", ".join(f'null::{type_} as "{column}"' for column, type_ in columns.items())
        self.connection.execute(
            f"drop {kind} if exists {name} cascade; "
            f"create view {name} as select {nulls} where false"
        )

    def _name(self, model: str) -> str:
        return sql.Identifier(self.schema, model).as_string()
