"""Products of tables are exact to the bit, and whitening evens out the directions of a table's steps."""

import numpy as np
import pytest

from kibitz.engine.training.optimiser import Optimiser
from kibitz.engine.training.whitening import Whitener
from kibitz.players.learned.player import Model


@pytest.fixture(scope="module")
def product():
    return Optimiser(Model(), 1, np.random.default_rng(0)).product


@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 5, 16), (4, 0, 32), (7, 33, 64), (50, 128, 128)])
@pytest.mark.parametrize("order", "CF")
def test_a_product_adds_its_terms_one_after_another(product, rows, depth, columns, order):
    random = np.random.default_rng(rows)
    left = random.standard_normal((rows, depth), np.float32).copy(order)
    right, expected = random.standard_normal((depth, columns), np.float32), np.zeros((rows, columns), np.float32)
    for at in range(depth):
        expected += left[:, at, None] * right[at]

    assert product(left, right).tobytes() == expected.tobytes()


def share_along(direction, table):
    return np.square(direction @ table).sum() / np.square(direction).sum() / np.square(table).sum()


def test_steps_that_keep_to_one_direction_are_spread_out_and_keep_their_length(product):
    random, rows = np.random.default_rng(1), np.arange(200)
    whitener = Whitener(200, 64, product, random)
    down, across = random.standard_normal(200), random.standard_normal(64)
    for _ in range(70):
        alike = np.outer(down, random.standard_normal(64)) + np.outer(random.standard_normal(200), across)
        steps = (3 * alike + random.standard_normal((200, 64))).astype(np.float32)
        whitened = whitener.whitened(rows, steps.copy())

    assert min(share_along(down, steps), share_along(across, steps.T)) > 0.3
    assert max(share_along(down, whitened), share_along(across, whitened.T)) < 0.05
    assert np.linalg.norm(whitened) == pytest.approx(np.linalg.norm(steps), rel=0.2)
    assert np.vdot(whitened, steps) > 0


@pytest.mark.parametrize(("rows", "size"), [(1, 1.0), (3, 0.0), (20, 1e-15), (5000, 1e-3)])
def test_steps_that_are_all_alike_stay_finite(product, rows, size):
    whitener, steps = Whitener(rows, 64, product, np.random.default_rng(2)), np.full((rows, 64), size, np.float32)

    lengths = [np.linalg.norm(whitener.whitened(np.arange(rows), steps.copy())) for _ in range(70)]

    assert max(lengths) <= 1.5 * np.linalg.norm(steps)
