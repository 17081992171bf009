"""The one record of what is up to date: the table `freshness`, which only this module touches.

Each step writes down a fingerprint of all that it was made from, and is skipped while that holds.
The fingerprints chain. A scope rests on loaded parts, a model on its scope and its parents, and a
published result on its model. Two entries sum up the chain, so that an unchanged study is known
without reading its data or its models.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum, auto
from pathlib import Path

from psycopg import sql

from ecumene.common.checksums import checksum
from ecumene.common.executor import cores
from ecumene.common.problems import InputError
from ecumene.common.version import code_version
from ecumene.db.connect import Connection, scalar
from ecumene.db.models import Model
from ecumene.db.schemas import Schemas, published_relations
from ecumene.study.schema import Study


class Subject(StrEnum):
    """What an entry is about. A crash empties the work tables, and the entries from MODEL on."""

    PART = auto()  # of a load, such as a layer's tiles or a level's index
    FINDING = auto()  # what a pass over a file showed, as JSON, under the fingerprint of that pass
    SCOPE = auto()  # all that a workflow or a stage of derived layers rests on
    FIT = auto()  # a name under which fits are kept
    LOAD = auto()  # the whole load, and the files that it came from
    MODEL = auto()
    RESULT = auto()  # a published relation
    ASKED = auto()  # a result that a user's dbt model reads
    PUBLISHED = auto()  # the load that the results came from, and their state


IDLE = "idle"  # the fingerprint of a model that the study does not use
LEVELS = "levels"  # the scope of all zones
FUNCTIONS = "(functions)"  # stands among models and results for the schema's SQL functions
PATTERN_IN_A_FOLDER = re.compile(r'(?:[*?]|\{year\}|(?<![ \[])\[)[^"]*[/\\]')
# Any edit to a row, a column or a function gives it a new transaction id, `xmin`.
STATE = "select {}, concat(count(*), ':', sum(xmin::text::bigint)) from ({}) as written"


def digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


class Freshness:
    """A study's record, read and written within the connection's transaction."""

    def __init__(self, connection: Connection, schemas: Schemas) -> None:
        self.connection, self.schemas = connection, schemas
        self._table = sql.Identifier(schemas.raw, "freshness").as_string()

    def read(self, subject: Subject) -> dict[str, str]:
        query = f"select name, fingerprint from {self._table} where subject = %s"
        return dict(self.connection.execute(query, [subject.value]).fetchall())

    def write(self, subject: Subject, entries: Mapping[str, str]) -> None:
        self.connection.execute(
            f"insert into {self._table} select %s, * from unnest(%s::text[], %s::text[]) "
            "on conflict (subject, name) do update set fingerprint = excluded.fingerprint",
            [subject.value, [*entries], [*entries.values()]],
        )

    def forget(self, subject: Subject, names: Iterable[str] | None = None) -> None:
        """Delete some entries, or by default all of a subject."""
        self.connection.execute(
            f"delete from {self._table} where subject = %s and coalesce(name = any(%s), true)",
            [subject.value, None if names is None else [*names]],
        )

    def replace(self, subject: Subject, entries: Mapping[str, str]) -> None:
        self.forget(subject)
        self.write(subject, entries)

    def note_load(self, *facts: object) -> bool:
        """Record a load that ended well, and tell whether it differs from the last."""
        is_new = self._load != (load := digest(facts))
        if is_new:
            self.replace(Subject.LOAD, {"load": load})
        return is_new

    def note_files(self, study: Study, folder: Path, loaded_from: float) -> None:
        """Vouch for the study's files, unless a folder has changed since loading began."""
        inputs = self._inputs
        self.forget(Subject.LOAD, ["files"])
        if (
            not PATTERN_IN_A_FOLDER.search(_settings(study))
            and all(os.path.isfile(folder / x) for x in inputs)  # noqa: PTH113 (a query's is long)
            and all(x.stat().st_mtime < loaded_from for x in _folders(folder, inputs))
            and all(os.access(x, os.R_OK) for x in _folders(folder, inputs))
        ):
            self.write(Subject.LOAD, {"files": _surroundings(study, folder, inputs)})

    def has_same_files(self, study: Study, folder: Path) -> bool:
        """Whether the load can be skipped. If this cannot tell, the load finds out by itself."""
        if not (self.exists and (entry := self.read(Subject.LOAD).get("files"))):
            return False
        inputs = self._inputs
        try:
            with ThreadPoolExecutor(cores()) as pool:
                return entry == _surroundings(study, folder, inputs) and [*inputs.values()] == [
                    *pool.map(checksum, (folder / name for name in inputs))
                ]
        except (OSError, InputError):
            return False

    def wanted(self, models: Mapping[str, Model], off: Collection[str]) -> dict[str, str]:
        """What each model would be built from now. `models` has each after its parents."""
        scopes, found = self.read(Subject.SCOPE), dict[str, str]()
        for name, model in models.items():
            if model.is_idle(off):
                found[name] = IDLE
            elif model.is_input and model.scope in model.folders:
                found[name] = digest()
            else:
                levels = None if model.has_own_levels else scopes[LEVELS]
                known = {x for x in model.parents if models[x].is_input or models[x].is_like_layers}
                parents = sorted(found[x] for x in model.parents if x not in known)
                found[name] = digest(scopes[model.scope], levels, parents)
        return found

    def built(self) -> dict[str, str]:
        """What each model was built from. A table that is dropped takes its views along."""
        query = "select relname from pg_class where relnamespace = %s::regnamespace"
        present = {x for (x,) in self.connection.execute(query, [self.schemas.work])}
        present |= {FUNCTIONS} if present else set()  # or the schema itself is new
        return {name: x for name, x in self.read(Subject.MODEL).items() if name in present}

    def states(self) -> dict[str, str]:
        """For each published relation, and for the functions, a text that any edit changes."""
        schema = self.schemas.results
        own = f"select xmin from pg_proc where pronamespace = '{schema}'::regnamespace"
        queries = [STATE.format(sql.quote(FUNCTIONS), own)]
        for name, oid, is_table in published_relations(self.connection, schema):
            table = sql.Identifier(schema, name).as_string()
            rows = table if is_table else f"pg_rewrite where ev_class = {oid}"
            own = f"select xmin from {rows} union all select xmin from pg_attribute where attrelid"
            queries.append(STATE.format(sql.quote(name), f"{own} = {oid}"))
        return dict(self.connection.execute(" union all ".join(queries)).fetchall())

    def note_published(self, states: Mapping[str, str]) -> None:
        state = digest(sorted(states.items()))
        self.replace(Subject.PUBLISHED, {"load": self._load, "state": state})

    def is_built(self) -> bool:
        """Whether every model is that of the present load."""
        is_current = self.exists and self.read(Subject.PUBLISHED).get("load") == self._load
        return is_current and bool(self.built())

    def is_published(self, asked: Collection[str] = ()) -> bool:
        """Whether the results are those of the present load, unedited, and include `asked`."""
        if not self.is_built() or not (states := self.states()).keys() >= {*asked}:
            return False
        return self.read(Subject.PUBLISHED)["state"] == digest(sorted(states.items()))

    @property
    def exists(self) -> bool:
        """A study of an earlier format has no record until it is loaded."""
        return bool(scalar(self.connection, "select to_regclass(%s)", self._table))

    @property
    def _load(self) -> str:
        return self.read(Subject.LOAD).get("load", "")

    @property
    def _inputs(self) -> dict[str, str]:
        return scalar(self.connection, "select inputs from study") or {}


def _settings(study: Study) -> str:
    return json.dumps(study.model_dump(mode="json", by_alias=True))


def _surroundings(study: Study, folder: Path, inputs: Iterable[str]) -> str:
    """The code, the settings, and the names around the inputs, which show any new year or tile."""
    names = [(x, sorted(y.name for y in x.iterdir())) for x in _folders(folder, inputs)]
    return digest(code_version(), _settings(study), folder.absolute(), names)


def _folders(folder: Path, inputs: Iterable[str]) -> list[Path]:
    """The study's folder, and each on the way from there to an input."""
    return sorted({folder.absolute() / x for name in inputs for x in Path(name).parents})
