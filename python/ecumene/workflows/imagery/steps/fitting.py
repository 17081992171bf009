"""Fitting a study's networks and its baseline. Finished work is kept, and never done twice."""

import json
import math
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.ensemble import RandomForestRegressor

from ecumene.common.executor import cores
from ecumene.common.problems import InputError
from ecumene.common.progress import Step, say, tracked
from ecumene.db.fits import FitStore, fit_fingerprint
from ecumene.db.session import Rows, Session
from ecumene.geo.grid import Array
from ecumene.ml.forest import Forest
from ecumene.study.workflows.imagery import BASELINE, Search, Training
from ecumene.workflows.imagery.methods.model import Model, NetworkCard, Scaling
from ecumene.workflows.imagery.methods.search import candidates, halving
from ecumene.workflows.imagery.methods.training import Trainer
from ecumene.workflows.imagery.steps.scene import Scene
from ecumene.workflows.imagery.steps.split import samples

CHECKPOINT = "imagery.checkpoint"
TREES, CELLS_A_TREE, CELLS_A_LEAF = 60, 30_000, 10


class Checkpoints(NamedTuple):
    """Training's progress, committed as it is made, for an interrupted run to go on from."""

    fits: FitStore
    fingerprint: str

    def read(self, name: str) -> bytes | None:
        return self.fits.read(f"{CHECKPOINT}.{name}", self.fingerprint)

    def save(self, name: str, payload: bytes) -> None:
        self.fits.save(f"{CHECKPOINT}.{name}", self.fingerprint, payload)


def fits(session: Session, tiles: str, patches: str) -> Rows:
    """Rows of model, recipe, epochs, search trials and the fitted model."""
    scene = Scene(session, tiles)
    settings, plan = scene.settings, scene.plan
    if settings.model:
        card = Model.from_bytes(stored := session.applied_model("imagery")).card
        yield card.network, card.recipe.model_dump(), [], [], stored
        return
    data = samples(
        scene, session.rows(f"select patch_x, patch_y, split from {patches} where not in_test_area")
    )
    pixels, labels = data.train.middles()
    cards = [
        NetworkCard(
            format="ecumene-unet-1",
            network=network,
            recipe=settings.training,
            bands=plan.bands,
            scalings=[Scaling.of(band) for band in pixels.T],
            cell_metres=max(scene.grid.cell_metres(scene.grid.extent)),
            as_of=plan.as_of,
        )
        for network in settings.networks
    ]
    trials = {}
    # The networks train side by side. On batches this small a network's own threads gain little,
    # and stall badly if any must wait for a core, so they are added only where there are many.
    threads = min(max(cores() // (2 * len(cards)), 1), 4)
    with (
        session.committed_fits() as store,
        ThreadPoolExecutor(len(cards), "training", torch.set_num_threads, (threads,)) as pool,
    ):
        used = [plan.bands, plan.seed, settings.model_dump(include={"training", "search"})]
        kept = Checkpoints(store, fit_fingerprint(used, [*data.train, *data.validation]))
        if store.refit:
            store.forget(CHECKPOINT)
        start = partial(Trainer, samples=data, seed=plan.seed, stopping=session.stopping)
        if search := settings.search:
            for at, card in enumerate(cards):
                cards[at], trials[card.network] = _searched(card, search, start, pool, kept)
        trainers = [start(card) for card in cards]
        _train(trainers, pool, kept)

    for card, trainer in zip(cards, trainers, strict=True):
        epochs = [_finite(epoch._asdict()) for epoch in trainer.history]
        searched = trials.get(card.network, [])
        yield card.network, card.recipe.model_dump(), epochs, searched, trainer.best.to_bytes()
    forest = session.fits.fitted(
        "imagery.forest",
        [plan.seed, TREES, CELLS_A_TREE, CELLS_A_LEAF],
        [pixels, labels],
        lambda: _forest(pixels, labels, plan.seed).to_bytes(),
    )
    yield BASELINE, None, [], [], forest


def _train(trainers: list[Trainer], pool: Executor, kept: Checkpoints) -> None:
    for trainer in trainers:
        name = trainer.model.card.network
        if checkpoint := kept.read(name):
            trainer.resume(checkpoint)
            if not trainer.is_done:
                say(f"Resuming {name} from step {trainer.step:,}")
    with Step("Training steps", sum(trainer.recipe.steps for trainer in trainers)) as progress:
        while busy := [trainer for trainer in trainers if not trainer.is_done]:
            list(pool.map(Trainer.run_epoch, busy))
            for trainer in busy:
                kept.save(trainer.model.card.network, trainer.checkpoint())
            error = 100 * min(trainer.best_epoch.validation_mse for trainer in trainers) ** 0.5
            done = sum(x.recipe.steps if x.is_done else x.step for x in trainers)
            progress.advance(done - progress.done, f"Training steps (validation RMSE {error:.2f}%)")
    for trainer in trainers:
        if math.isinf(trainer.best_epoch.validation_mse):
            raise InputError(
                f"imagery.training: {trainer.model.card.network} diverged. Lower `learning_rate`."
            )


def _searched(
    card: NetworkCard,
    search: Search,
    start: Callable[[NetworkCard], Trainer],
    pool: Executor,
    kept: Checkpoints,
) -> tuple[NetworkCard, list[dict[str, Any]]]:
    """The card with the recipe that did best on the validation cells, and every trial."""
    name = f"search.{card.network}"
    errors: dict[str, float] = json.loads(kept.read(name) or "{}")

    def trial(recipe: Training) -> float:
        trainer = start(card.model_copy(update={"recipe": recipe}))
        trainer.run_epoch()
        return trainer.best_epoch.validation_mse

    def errors_of(recipes: list[Training]) -> list[float]:
        new = [recipe for recipe in recipes if repr(recipe) not in errors]
        title = f"Trials of {card.network}, {recipes[0].steps:,} steps each"
        for recipe, error in zip(new, tracked(pool.map(trial, new), title, len(new)), strict=True):
            errors[repr(recipe)] = error
            kept.save(name, json.dumps(errors).encode())
        return [errors[repr(recipe)] for recipe in recipes]

    winner, trials = halving(candidates(card.recipe, search), errors_of)
    return card.model_copy(update={"recipe": winner}), [
        _finite(recipe.model_dump() | {"round": number, "validation_mse": error})
        for number, recipe, error in trials
    ]


def _finite(record: dict[str, Any]) -> dict[str, Any]:
    return {key: None if value == math.inf else value for key, value in record.items()}


def _forest(pixels: Array, labels: Array, seed: int) -> Forest:
    """The baseline, which sees a cell's own bands and nothing around it."""
    chosen = np.random.default_rng(seed).permutation(len(labels))[: 10 * CELLS_A_TREE]
    forest = RandomForestRegressor(
        TREES,
        min_samples_leaf=CELLS_A_LEAF,
        max_features=0.5,
        max_samples=min(CELLS_A_TREE, max(len(labels) // 2, 1)),
        random_state=seed,
        n_jobs=cores(),
    )
    return Forest.from_sklearn(forest.fit(pixels[chosen], labels[chosen]))
