"""The `imagery` section of a study."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from ecumene.study.base import Name, Names, Positive, Reference, Settings, Use, Workflow, Year
from ecumene.study.inputs import SpatialInput

Network = Literal["unet", "res_unet", "attention_unet"]
Activation = Literal["relu", "tanh", "sigmoid"]
Optimizer = Literal["rmsprop", "adam", "sgd"]
Loss = Literal["huber", "mse", "mae"]

BASELINE = "forest"


def _file_alone(value: object) -> object:
    return {"file": value} if isinstance(value, str) else value


def _switched(value: object) -> object:
    return ({} if value else None) if isinstance(value, bool) else value


class Label(SpatialInput):
    buffer: Positive | None = None  # metres


class Training(Settings):
    """A network's size, and how it is trained."""

    steps: int = Field(default=4000, ge=1)
    epochs: int = Field(default=20, ge=1)  # parts of the steps, each ending in a validation
    patience: int = Field(default=10, ge=1)  # epochs
    batch: int = Field(default=8, ge=2, le=1024)
    learning_rate: Positive = 0.004
    optimizer: Optimizer = "rmsprop"
    loss: Loss = "huber"
    activation: Activation = "relu"
    augment: bool = True
    width: int = Field(default=32, ge=2, le=128)
    depth: int = Field(default=1, ge=1, le=4)
    max_cells: int = Field(default=16_000_000, ge=100_000)


class Search(Settings):
    """The values to try; by default those of the paper's table 1."""

    learning_rate: list[Positive] = Field([0.0001, 0.001, 0.01, 0.1], min_length=1)
    activation: list[Activation] = Field(list(get_args(Activation)), min_length=1)
    optimizer: list[Optimizer] = Field(list(get_args(Optimizer)), min_length=1)
    loss: list[Loss] = Field(list(get_args(Loss)), min_length=1)


class Imagery(Workflow):
    output_layers = ("built_fraction",)
    output_maps = ("built_fraction", "built_fraction_labels")

    image: Name
    offset: float = Field(default=0, ge=0, allow_inf_nan=False)
    exclude: Names = Field(default_factory=list)
    year: Year | None = None  # that of the labels; by default the image's latest
    labels: list[Annotated[Label, BeforeValidator(_file_alone)]] = Field(default_factory=list)
    labelled_area: Annotated[SpatialInput | None, BeforeValidator(_file_alone)] = None
    test_area: Annotated[SpatialInput | None, BeforeValidator(_file_alone)] = None
    patch: Literal[8, 16, 32, 64, 128, 256, 512] | None = None
    networks: list[Network] = Field(list(get_args(Network)), min_length=1)
    training: Training = Field(default_factory=Training)
    search: Annotated[Search | None, BeforeValidator(_switched)] = None
    rivals: Names = Field(default_factory=list)
    model: str | None = Field(None, min_length=1)
    floor: float = Field(default=0.02, ge=0, le=0.5)
    window: int | None = Field(None, ge=16, le=4096)  # cells a side that are scored at once

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if not (self.labels or self.model):
            raise ValueError("give `labels` to train on, or a stored `model` to apply")
        if self.model and (idle := given & {"networks", "training", "search", "test_area"}):
            raise ValueError(f"a stored `model` is not trained again, so remove `{min(idle)}`")
        if not self.labels and (idle := given & {"labelled_area", "rivals", "patch", "year"}):
            raise ValueError(f"`{min(idle)}` needs `labels`")
        for key in "networks", "rivals":
            if len(set(getattr(self, key))) < len(getattr(self, key)):
                raise ValueError(f"`{key}` names one twice")
        if taken := {BASELINE, *get_args(Network)}.intersection(self.rivals):
            raise ValueError(f"the rival `{min(taken)}` has a model's name; rename the layer")
        return self

    def references(self) -> Iterator[Reference]:
        yield Reference("image", self.image)
        for key, use in ("exclude", Use.SPARSE | Use.CLOUD), ("rivals", Use.SPARSE):
            yield from (Reference(key, name, use=use) for name in getattr(self, key))
