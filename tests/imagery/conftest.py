import numpy as np
import pytest
from scipy import ndimage

# On arrays this small, further threads only wait for each other.
pytest.importorskip("torch").set_num_threads(1)


@pytest.fixture(scope="session")
def landscape():
    """Makes built fractions in steps of a tenth, and a noisy image of them in two bands."""

    def generate(height, width, seed=0):
        random = np.random.default_rng(seed)
        towns = ndimage.gaussian_filter(random.standard_normal((height, width)), 5)
        houses = random.random((height, width)) < 0.6 * towns / towns.std()
        built = houses * random.integers(3, 11, (height, width)) / 10
        image = np.array([500 + 1500 * built, 3000 - 1200 * built])
        return built.astype("float32"), random.normal(image, 60).astype("float32")

    return generate
