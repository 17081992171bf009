"""What Ecumene needs to know of its dbt models."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple


class Column(NamedTuple):
    type: str | None
    description: str


class Model(NamedTuple):
    name: str
    folders: Sequence[str]
    parents: Sequence[str]
    is_view: bool
    description: str
    columns: Mapping[str, Column]
    indexes: Sequence[Sequence[str]]
    # A `log` is a table that publishing never empties. Scratch models have None.
    published_as: Literal["table", "view", "log"] | None
    # The rest says what a model rests on. dbt_project.yml explains it.
    scope: str
    has_own_levels: bool
    is_like_layers: bool

    @property
    def is_input(self) -> bool:
        """Whether it gives inputs or layers, of which each scope knows the ones that it uses."""
        return self.folders[0] in ("staging", "layers")

    @property
    def types(self) -> dict[str, str] | None:
        """Each column's type, if the model's YAML gives them all."""
        types = {name: column.type or "" for name, column in self.columns.items()}
        return types if types and all(types.values()) else None

    def is_idle(self, off: Collection[str]) -> bool:
        """Whether one of its folders bears the name of a switch that is off."""
        return any(folder in off for folder in self.folders)


def nulls(types: Mapping[str, str]) -> str:
    return ", ".join(f'null::{kind} as "{column}"' for column, kind in types.items())


def descendants(models: Mapping[str, Model], name: str) -> set[str]:
    """The models that rest on one, given all of them with each after its parents."""
    found = {name}
    for model in models.values():
        if found.intersection(model.parents):
            found.add(model.name)
    return found - {name}


def ancestors(models: Mapping[str, Model], name: str) -> set[str]:
    found = {name}
    for model in reversed([*models.values()]):
        if model.name in found:
            found.update(model.parents)
    return found - {name}
