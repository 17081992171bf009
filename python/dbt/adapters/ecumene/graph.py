"""Binding dbt's parsed graph to a study.

dbt parses Ecumene's models without knowing the study, so one parse serves all. Before anything is
selected or built, they get the study's schemas, and the edges that no `ref` can state.
"""

import graphlib
from collections.abc import Collection
from typing import Any

from ecumene.db.models import Column, Model
from ecumene.db.schemas import Schemas

PACKAGE = "ecumene"
LOAD, PUBLISH = "model.ecumene.load", "model.ecumene.publish"


def bind(manifest: Any, database: str, schemas: Schemas) -> dict[str, Model]:
    """Point the graph at a study. Returns Ecumene's models, each after its parents."""
    own = {key: x for key, x in manifest.nodes.items() if x.package_name == PACKAGE}
    nodes = {key: x for key, x in own.items() if x.resource_type == "model"}
    for key, node in own.items():
        if key != LOAD:
            # dbt takes a user's model for one of ours with the same name.
            parents = [_own_id(x) if x.startswith("model.") else x for x in node.depends_on.nodes]
            node.depends_on.nodes = list(dict.fromkeys(parents))
    for key, node in nodes.items():
        if key != LOAD and not any(x in nodes for x in node.depends_on.nodes):
            node.depends_on.nodes.append(LOAD)
        if not node.config.materialized.startswith("ecumene_"):
            is_view = node.config.materialized == "view"
            node.config.materialized = "ecumene_view" if is_view else "ecumene_table"
        node.alias = node.name
        _place(node, database, schemas.results if _is_result(node) else schemas.work, node.name)
    for source in manifest.sources.values():
        if source.package_name == PACKAGE:
            _place(source, database, schemas.raw, source.identifier)

    results = {key for key, node in nodes.items() if _is_result(node)}
    for node in manifest.nodes.values():
        parents = getattr(node.depends_on, "nodes", [])
        if node.package_name != PACKAGE and results & {*parents} and PUBLISH not in parents:
            parents.append(PUBLISH)
    if (
        sum(x.name == "__overview__" and x.package_name != "dbt" for x in manifest.docs.values())
        > 1
    ):
        del manifest.docs["doc.ecumene.__overview__"]  # the user's own page stays in front

    edges = {key: [x for x in node.depends_on.nodes if x in nodes] for key, node in nodes.items()}
    order = graphlib.TopologicalSorter(edges).static_order()
    return {nodes[key].name: _model(nodes[key], edges[key]) for key in order}


def asked_results(manifest: Any) -> set[str]:
    """The results that a user's own models and tests read."""
    others = (x for x in manifest.nodes.values() if x.package_name != PACKAGE)
    keys = {key for node in others for key in getattr(node.depends_on, "nodes", ())}
    nodes = (manifest.nodes[key] for key in keys if key.startswith(f"model.{PACKAGE}."))
    return {node.name for node in nodes if _is_result(node)}


def leave_out(manifest: Any, names: Collection[str], unit_tests: bool) -> None:
    """Keep dbt from selecting these models and their tests, and perhaps all of our unit tests.

    dbt spends as long on an empty model as on a small one. A disabled model could not be named by
    `ref`, but one without code can.
    """
    keys = {_own_id(name) for name in names}
    for key in keys:
        manifest.nodes[key].raw_code = ""
    for test in [*manifest.nodes.values(), *manifest.unit_tests.values()]:
        if test.package_name == PACKAGE and test.resource_type in ("test", "unit_test"):
            is_unwanted = unit_tests and test.resource_type == "unit_test"
            if is_unwanted or keys & {*test.depends_on.nodes}:
                test.config.enabled = False


def _own_id(name: str) -> str:
    return f"model.{PACKAGE}.{name.split('.')[2] if '.' in name else name}"


def _is_result(node: Any) -> bool:
    return node.unique_id != PUBLISH and bool({"results", "marts"} & {*node.fqn[:-1]})


def _place(node: Any, database: str, schema: str, name: str) -> None:
    node.database, node.schema = database, schema
    node.relation_name = f'"{database}"."{schema}"."{name}"'


def _model(node: Any, parents: list[str]) -> Model:
    meta = node.config.meta
    return Model(
        node.name,
        node.fqn[1:-1],
        [key.split(".")[2] for key in parents if key != LOAD],
        node.config.materialized == "ecumene_view",
        node.description,
        {name: Column(x.data_type, x.description) for name, x in node.columns.items()},
        [index["columns"] for index in node.config.get("indexes") or ()],
        meta.get("published_as", "table") if _is_result(node) else None,
        meta.get("scope", node.fqn[1]),
        meta.get("own_levels", False),
        meta.get("like_layers", False),
    )
