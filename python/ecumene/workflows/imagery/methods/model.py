"""A trained network with its bands and their normalisation, stored as a safetensors file."""

from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor

from ecumene.geo.grid import Array
from ecumene.ml.model_file import pack, refusing, unpack
from ecumene.study.base import Positive, Settings, Year
from ecumene.study.workflows.imagery import Network, Training
from ecumene.workflows.imagery.methods.networks import UNet


class Scaling(Settings):
    """A band becomes (asinh(value / knee) − mean) / spread.

    That is a logarithm for all but the darkest cells, so glaring roofs do not swamp the rest.
    """

    knee: Positive
    mean: Annotated[float, Field(allow_inf_nan=False)]
    spread: Positive

    @classmethod
    def of(cls, values: Array) -> Self:
        knee = 0.2 * float(np.abs(values).mean(dtype=float)) or 1
        bent = np.arcsinh(values.astype(float) / knee)
        return cls(knee=knee, mean=bent.mean(), spread=bent.std() if np.ptp(bent) else 1)


def channels(image: Tensor, scalings: list[Scaling]) -> Tensor:
    """A network's input from [image, band, row, column]: each band scaled, then 1 for no data."""
    count, bands, height, width = image.shape
    result = torch.empty(count, bands + 1, height, width, device=image.device)
    for band, scaling in enumerate(scalings):
        values = image[:, band] / scaling.knee
        # asinh, written out because PyTorch's own is not vectorised.
        bent = values.square().add_(1).sqrt_().add_(values.abs()).log_().copysign_(values)
        result[:, band] = bent.sub_(scaling.mean).div_(scaling.spread).nan_to_num_(0)
    result[:, -1] = image[:, 0].isnan()
    return result.contiguous(memory_format=torch.channels_last)


class NetworkCard(Settings):
    """All that is needed, beside the weights, to apply a model."""

    format: Literal["ecumene-unet-1"]
    network: Network
    recipe: Training
    bands: list[str] = Field(min_length=1)
    scalings: list[Scaling]
    cell_metres: Positive
    as_of: Year | None = None  # the latest year of what it learned from, if that is known

    @model_validator(mode="after")
    def _every_band_is_scaled(self) -> Self:
        if len(self.bands) != len(self.scalings):
            raise ValueError("each band needs one scaling")
        return self


class Model(NamedTuple):
    card: NetworkCard
    network: UNet

    def __call__(self, images: Array) -> Tensor:
        """The fractions, as [image, row, column], of images of any one size."""
        height, width = images.shape[2:]
        padding = 0, -width % self.network.stride, 0, -height % self.network.stride
        cells = torch.from_numpy(images).to(self.network.head.weight.device)
        cells = channels(torch.nn.functional.pad(cells, padding, value=np.nan), self.card.scalings)
        return self.network(cells)[:, :height, :width]

    def to_bytes(self) -> bytes:
        return pack_tensors(self.network.state_dict(), self.card.model_dump())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        """Read what `to_bytes` wrote. No code in the file is run."""
        with refusing(
            "the file is not a network saved by Ecumene, or it is damaged. Write one with "
            "`ecumene export STUDY built_fraction -o FILE.safetensors`."
        ):
            weights, about = unpack_tensors(data)
            card = NetworkCard.model_validate(about)
            network = UNet(card.network, len(card.bands) + 1, card.recipe)
            network.load_state_dict(weights)
            if not all(values.isfinite().all() for values in weights.values()):
                raise ValueError
        return cls(card, network.eval())


def pack_tensors(tensors: dict[str, Tensor], about: Any) -> bytes:
    return pack({name: x.detach().cpu().numpy() for name, x in tensors.items()}, about)


def unpack_tensors(data: bytes) -> tuple[dict[str, Tensor], Any]:
    arrays, about = unpack(data)
    return {name: torch.tensor(x) for name, x in arrays.items()}, about
