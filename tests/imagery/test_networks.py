import numpy as np
import pytest
import safetensors.numpy
import torch

from ecumene.common.problems import InputError
from ecumene.geo.grid import Window
from ecumene.study.workflows.imagery import Search, Training
from ecumene.workflows.imagery.methods.model import Model, NetworkCard, Scaling, channels
from ecumene.workflows.imagery.methods.networks import UNet
from ecumene.workflows.imagery.methods.samples import Blocks, Samples
from ecumene.workflows.imagery.methods.scoring import fractions, scored
from ecumene.workflows.imagery.methods.search import candidates, halving
from ecumene.workflows.imagery.methods.training import LOSSES, Trainer

NETWORKS = ["unet", "res_unet", "attention_unet"]


def card(network="unet", **recipe):
    return NetworkCard(
        format="ecumene-unet-1",
        network=network,
        recipe=Training(**{"width": 4, "batch": 4, "learning_rate": 0.02} | recipe),
        bands=["red", "nir"],
        scalings=[Scaling(knee=100, mean=2.5, spread=0.5), Scaling(knee=600, mean=2.2, spread=0.1)],
        cell_metres=10,
    )


def restless(network, depth=1):
    """An untrained model whose every layer matters, so that a seam or a wrong fusion would show."""
    about = card(network, depth=depth, activation="tanh")
    model = Model(about, UNet(network, 3, about.recipe).eval())
    random = torch.Generator().manual_seed(1)
    for name, values in model.network.state_dict().items():
        if name.endswith("running_var"):
            values.uniform_(0.1, 0.3, generator=random)
        elif name.endswith(("running_mean", "bias")):
            values.normal_(0, 0.1, generator=random)
    return model


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("network", NETWORKS)
def test_windows_give_what_the_whole_image_gives(landscape, network, depth):
    model, extent = restless(network, depth), Window(0, 0, 131, 157)
    _, image = landscape(extent.height, extent.width)
    image[:, 40:55, 45:70] = np.nan
    whole = fractions(model, image)
    windows = [Window(row, col, 50, 50) for row in (0, 50, 100) for col in (0, 50, 100, 150)]
    tiled = np.zeros((150, 200))
    found = scored(model.to_bytes(), lambda x: image[:, *extent.overlap(x)], extent, windows, 0)
    for (row, col, *_), cells in found:
        tiled[row : row + 50, col : col + 50] = cells
    assert np.nanstd(whole) > 0.02
    np.testing.assert_allclose(tiled[:131, :157], whole, atol=1e-4, rtol=0)
    assert (np.isnan(whole) == np.isnan(image[0])).all()
    assert np.isnan(tiled[131:]).all()


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_halo_is_just_what_a_cell_depends_on(depth):
    network = restless("attention_unet", depth).network.double()
    row = torch.zeros(1, 3, network.stride, 320, dtype=torch.double).repeat(network.stride, 1, 1, 1)
    for at in range(network.stride):
        row[at, 0, :, 160 + at] = np.nan  # spreads to all that depends on it
    images, _, columns = network(row).isnan().nonzero().T
    assert (columns - 160 - images).abs().max() == network.halo


@pytest.mark.parametrize("shape", [(1, 1), (2, 7), (33, 1)])
def test_any_size_is_scored(shape):
    found = fractions(restless("unet", 2), np.full((2, *shape), 900, np.float32))
    assert found.shape == shape
    assert ((found > 0) & (found < 1)).all()


def test_the_floor_gives_zeros_and_leaves_high_fractions(landscape):
    model, (_, image) = restless("unet"), landscape(40, 40)
    raw = fractions(model, image)
    floor = float(np.percentile(raw, 20))
    expected = np.interp(raw, [0, floor, 2 * floor, 2], [0, 0, 2 * floor, 2])
    assert fractions(model, image, floor) == pytest.approx(expected, abs=1e-6)


def test_bands_are_scaled_and_gaps_are_marked():
    values = np.array([-50, 0, 700, 20_000], np.float32)
    scaling = Scaling.of(values)
    found = channels(torch.tensor([[[[*values, np.nan]]]]), [scaling])[0, :, 0].numpy()
    bent = np.arcsinh(values / scaling.knee)
    assert found[0] == pytest.approx([*(bent - bent.mean()) / bent.std(), 0], abs=1e-5)
    assert found[1].tolist() == [0, 0, 0, 0, 1]


def test_a_stored_model_is_plain_safetensors_and_comes_back(landscape):
    model, (_, image) = restless("attention_unet"), landscape(20, 20)
    assert "head.weight" in safetensors.numpy.load(model.to_bytes())
    again = Model.from_bytes(model.to_bytes())
    assert again.card == model.card
    assert (fractions(again, image) == fractions(model, image)).all()


def test_other_files_are_refused():
    model = restless("unet")
    mislabelled = Model(card("attention_unet"), model.network).to_bytes()
    foreign = safetensors.numpy.save({"x": np.zeros(1)})
    for data in b"", model.to_bytes()[:-9], foreign, mislabelled:
        with pytest.raises(InputError, match="not a network saved by Ecumene"):
            Model.from_bytes(data)


def test_losses_by_hand():
    found, wanted = torch.tensor([0.2, 1.0]), torch.zeros(2)
    losses = {name: float(loss(found, wanted)) for name, loss in LOSSES.items()}
    assert losses == pytest.approx({"huber": (0.02 + 0.375) / 2, "mse": 0.52, "mae": 0.6})


@pytest.fixture(scope="module")
def samples(landscape):
    """Half of the training labels are unknown, and built as much as the rest."""
    labels, images = map(np.array, zip(*(landscape(64, 64, x) for x in range(10)), strict=True))
    labels[:6, :, ::2] = np.nan
    return Samples(Blocks(images[:6], labels[:6]), Blocks(images[6:], labels[6:]))


def finished(trainer):
    while not trainer.is_done:
        trainer.run_epoch()
    return trainer


@pytest.mark.parametrize(
    ("network", "loss", "optimizer"),
    [("unet", "huber", "rmsprop"), ("res_unet", "mae", "adam"), ("attention_unet", "mse", "adam")],
)
def test_each_network_learns_and_unknown_is_not_taken_for_unbuilt(
    samples, network, loss, optimizer
):
    about = card(network, steps=80, epochs=2, loss=loss, optimizer=optimizer, augment=False)
    trainer = finished(Trainer(about, samples, 0))
    # Learning 0 for the unknown half would halve the estimates, and give an R² near 0.7.
    assert 1 - trainer.best_epoch.validation_mse / samples.validation.middles()[1].var() > 0.85


def test_resuming_gives_the_same_weights(samples):
    about = card("attention_unet", steps=12, epochs=3)
    stopped, resumed = Trainer(about, samples, 0), Trainer(about, samples, 0)
    stopped.run_epoch()
    resumed.resume(stopped.checkpoint())
    assert resumed.step == 4
    assert finished(resumed).checkpoint() == finished(Trainer(about, samples, 0)).checkpoint()


def test_training_stops_early_and_keeps_the_best_weights(samples):
    images, labels = samples.validation
    contrary = Samples(samples.train, Blocks(images, 1 - labels))  # learning only makes it worse
    trainer = finished(Trainer(card(steps=400, epochs=80, patience=2), contrary, 0))
    assert trainer.step == trainer.best_epoch.step + 10 < 400
    found = np.array([fractions(Model.from_bytes(trainer.best.to_bytes()), x) for x in images])
    error = ((found - (1 - labels))[:, 16:-16, 16:-16] ** 2).mean()
    assert error == pytest.approx(trainer.best_epoch.validation_mse, rel=1e-4)


def test_halving_keeps_a_third_and_triples_the_steps():
    recipes = candidates(Training(steps=4860), Search())
    wanted = {"learning_rate": 0.01, "activation": "tanh", "optimizer": "sgd", "loss": "mae"}

    def errors(tried):
        return [sum(getattr(x, key) != value for key, value in wanted.items()) for x in tried]

    winner, trials = halving(recipes, errors)
    assert winner == Training(steps=4860, **wanted)
    steps, counts = np.unique([recipe.steps for _, recipe, _ in trials], return_counts=True)
    assert (steps.tolist(), counts.tolist()) == ([20, 60, 180, 540, 1620], [108, 36, 12, 4, 2])
