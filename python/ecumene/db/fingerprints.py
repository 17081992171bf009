"""What each model would be built from now, and the table `builds` of what it was built from.

A load leaves a fingerprint for each scope. A model's own joins that of its scope with those of its
parents. A model that is `per` method also has one for each method, whose rows it can then keep.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping

from ecumene.db.connect import Connection
from ecumene.db.models import Model

Fingerprints = dict[str, str]  # by part, which is a method or WHOLE

WHOLE = ""
LEVELS = "levels"  # the scope of all zones
# Two entries hold only until a load changes anything. One vouches for the study's files, and the
# other for all models and results.
FILES, COMPLETE = "(files)", "(complete)"
IDLE = {WHOLE: "idle"}
# A table that is dropped takes its views along, so a model's entry counts only while it exists.
ENTRIES = """
select model, part, fingerprint from builds
where starts_with(model, '(') or to_regclass(format('%%I.%%I', %s::text, model)) is not null
"""


def digest(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def wanted(
    connection: Connection, models: Mapping[str, Model], off: Collection[str]
) -> dict[str, Fingerprints]:
    """The fingerprints of models, which come each after its parents."""
    scopes = _grouped(connection.execute("select scope, part, fingerprint from scopes").fetchall())
    found: dict[str, Fingerprints] = {}
    for name, model in models.items():
        if model.is_idle(off):
            found[name] = IDLE
        elif model.only_passes_on and model.scope in model.folders:
            found[name] = {WHOLE: digest(sorted(off))}
        else:
            levels = None if model.has_own_levels else scopes[LEVELS]
            methods = scopes["method"] if model.per else {}
            parts = {method: digest(x, levels) for method, x in sorted(methods.items())}
            parents = [found[x][WHOLE] for x in model.parents if not models[x].only_passes_on]
            assert scopes[model.scope], f"{name} is in no scope"
            found[name] = parts | {
                WHOLE: digest(scopes[model.scope], levels, parts, sorted(parents))
            }
    return found


def built(connection: Connection, work: str) -> dict[str, Fingerprints]:
    """The entries of models, and of other things under names in brackets. Any other is empty."""
    return _grouped(connection.execute(ENTRIES, [work]).fetchall())


def record(connection: Connection, entries: Mapping[str, Fingerprints]) -> None:
    rows = [(name, *part) for name, parts in entries.items() for part in parts.items()]
    connection.execute("delete from builds where model = any(%s)", [[*entries]])
    connection.execute(
        "insert into builds select * from unnest(%s::text[], %s::text[], %s::text[])",
        [[row[column] for row in rows] for column in range(3)],
    )


def kept(before: Fingerprints, now: Fingerprints) -> list[str]:
    """The methods whose rows are still right."""
    return [part for part in now if part != WHOLE and before.get(part) == now[part]]


def _grouped(rows: list[tuple[str, str, str]]) -> dict[str, Fingerprints]:
    grouped: dict[str, Fingerprints] = defaultdict(dict)
    for name, part, fingerprint in rows:
        grouped[name][part] = fingerprint
    return grouped
