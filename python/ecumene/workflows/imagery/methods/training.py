"""Training one network, an epoch at a time. Each has its own seed, so resuming is exact."""

import copy
import math
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ecumene.geo.grid import Array
from ecumene.workflows.imagery.methods.model import Model, NetworkCard, pack_tensors, unpack_tensors
from ecumene.workflows.imagery.methods.networks import UNet
from ecumene.workflows.imagery.methods.samples import MARGIN, Samples

LOSSES: dict[str, Callable[..., Tensor]] = {
    "huber": partial(functional.huber_loss, delta=0.5),
    "mse": functional.mse_loss,
    "mae": functional.l1_loss,
}
OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "rmsprop": torch.optim.RMSprop,
    "adam": torch.optim.Adam,
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}

CROP = 2 * MARGIN
WARM_UP = 0.05  # the share of steps in which the learning rate rises; it then falls to 0
# Shadows, leaning walls and the image's offset from the labels all point one way. Turned crops
# teach shapes but hide that direction, so only this first share of the steps turns them.
TURNED = 0.6
BRIGHTNESS, TINT = 0.06, 0.02  # the spread of a crop's random gain, in all bands and in each
WEIGHT_DECAY = 0.2


class Epoch(NamedTuple):
    step: int
    train_loss: float
    validation_loss: float
    validation_mse: float  # what every choice goes by, as it means the same under every loss


class Trainer:
    def __init__(
        self, card: NetworkCard, samples: Samples, seed: int, stopping: Event | None = None
    ) -> None:
        self.stopping = stopping or Event()
        self.recipe, self.samples, self.seed = card.recipe, samples, seed
        network = UNet(card.network, len(card.bands) + 1, card.recipe, seed).placed()
        self.model, self.best = Model(card, network), Model(card, copy.deepcopy(network))
        self.optimizer = OPTIMIZERS[card.recipe.optimizer](network.parameters(), foreach=True)
        self.history: list[Epoch] = []

        # Built land is rare and holds most of the error, so its blocks are drawn more often.
        labels = samples.train.labels
        built, known = np.nansum(labels, (1, 2), float), (~np.isnan(labels)).sum((1, 2))
        chances = built / (built.sum() or 1) + 0.5 * known / known.sum()
        self._chances = chances / chances.sum()

    @property
    def step(self) -> int:
        return self.history[-1].step if self.history else 0

    @property
    def best_epoch(self) -> Epoch:
        return min(self.history, key=lambda epoch: epoch.validation_mse)

    @property
    def is_done(self) -> bool:
        if not self.history:
            return False
        waited = len(self.history) - 1 - self.history.index(self.best_epoch)
        return self.step == self.recipe.steps or waited >= self.recipe.patience

    def run_epoch(self) -> None:
        steps = self.recipe.steps
        end = math.ceil(steps * (len(self.history) + 1) / min(self.recipe.epochs, steps))
        random = np.random.default_rng([self.seed, self.step])
        self.model.network.train()
        losses = torch.stack([self._learn(step, random) for step in range(self.step, end)])
        self.history.append(
            Epoch(end, float(losses.mean().nan_to_num(math.inf)), *self._validate())
        )
        if self.best_epoch is self.history[-1]:
            self.best.network.load_state_dict(self.model.network.state_dict())

    def checkpoint(self) -> bytes:
        parts = {"now": self.model.network.state_dict(), "best": self.best.network.state_dict()}
        parts |= {str(at): state for at, state in self.optimizer.state_dict()["state"].items()}
        tensors = {f"{part}/{key}": x for part, state in parts.items() for key, x in state.items()}
        return pack_tensors(tensors, self.history)

    def resume(self, checkpoint: bytes) -> None:
        tensors, history = unpack_tensors(checkpoint)
        parts: dict[str, dict[str, Any]] = {}
        for name, values in tensors.items():
            part, key = name.split("/")
            parts.setdefault(part, {})[key] = values
        self.model.network.load_state_dict(parts.pop("now"))
        self.best.network.load_state_dict(parts.pop("best"))
        # Each state takes its weights' order in memory, as it had before it was stored.
        weights = list(self.model.network.parameters())
        state = {
            int(at): {
                key: torch.empty_like(weights[int(at)]).copy_(x) if x.ndim else x
                for key, x in part.items()
            }
            for at, part in parts.items()
        }
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        self.history = [Epoch(*epoch) for epoch in history]

    def _learn(self, step: int, random: np.random.Generator) -> Tensor:
        if self.stopping.is_set():
            raise InterruptedError("training was stopped, and will go on from its last epoch")
        done = (step + 0.5) / self.recipe.steps
        rate = self.recipe.learning_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        images, labels = self._batch(random, turned=done < TURNED)
        found, wanted = _known(self.model(images), labels)
        loss = LOSSES[self.recipe.loss](found, wanted, reduction="sum") / max(len(wanted), 1)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        for weights in self.model.network.parameters():
            if weights.ndim > 1:
                weights.data.mul_(1 - WEIGHT_DECAY * rate)
        return loss.detach()

    def _batch(self, random: np.random.Generator, turned: bool) -> tuple[Array, Array]:
        images, labels = self.samples.train
        crops = []
        for block in random.choice(len(labels), self.recipe.batch, p=self._chances):
            row, col = random.integers(labels.shape[-1] - CROP, size=2, endpoint=True)
            crop = np.concatenate([images[block], labels[block, None]])
            crop = crop[:, row : row + CROP, col : col + CROP]
            if self.recipe.augment:
                gain = random.normal(0, BRIGHTNESS) + random.normal(0, TINT, (len(crop) - 1, 1, 1))
                crop[:-1] *= np.exp(gain)
            if self.recipe.augment and turned:
                crop = np.rot90(crop, int(random.integers(4)), (1, 2))
                crop = crop[:, :: random.choice([1, -1])]
            crops.append(crop)
        batch = np.stack(crops)
        return batch[:, :-1], batch[:, -1]

    def _validate(self) -> tuple[float, float]:
        """The mean loss and squared error on the validation cells; infinite if it has diverged."""
        images, labels = self.samples.validation
        model = Model(self.model.card, self.model.network.fused())
        middle = slice(MARGIN, -MARGIN)
        found = torch.cat([model(images[at : at + 8]) for at in range(0, len(images), 8)])
        pair = _known(found[:, middle, middle], labels[:, middle, middle])
        loss, mse = (LOSSES[x](*pair).nan_to_num(math.inf) for x in (self.recipe.loss, "mse"))
        return float(loss), float(mse)


def _known(found: Tensor, labels: Array) -> tuple[Tensor, Tensor]:
    wanted = torch.from_numpy(labels).to(found.device)
    return found[~wanted.isnan()], wanted[~wanted.isnan()]
