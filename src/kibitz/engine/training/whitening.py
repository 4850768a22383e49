"""Evens out a table's steps over all directions, in the manner of Shampoo (Gupta and others, 2018).

A game's features go together, and so do a layer's units. Adam's steps then keep to a few directions, where they are
mostly noise, and hardly move in the rest. All the arithmetic is exactly rounded, in a fixed order.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kibitz.players.learned.inputs import Table

Product = Callable[[Table, Table], Table]

RANK = 32  # of the directions among the rows, only so many are damped
_LEAST_DAMPING, _RIDGE = 1e-3, 0.1  # no direction counts as weaker than these shares of the strongest, or of the mean
_FIRST_STEPS, _BETWEEN_SAMPLES, _BETWEEN_ROOTS = 6, 16, 64  # at first it learns from every step
_KEPT = 0.85  # of what the earlier samples have shown
_ROOT_ITERATIONS = 11


class Whitener:
    """For one table. What it gives is as long as what it takes."""

    def __init__(self, rows: int, width: int, product: Product, random: np.random.Generator | None) -> None:
        """Without `random` it evens out only the columns."""
        self._product, self._steps = product, 0
        self._has_basis, self._damping = random is not None, np.zeros((RANK, 1), np.float32)
        if random is not None:
            self._basis = (random.random((rows, RANK), np.float32) - 0.5) / math.sqrt(rows)
            self._image = np.zeros_like(self._basis)
        self._squares, self._root = np.zeros((width, width), np.float32), np.eye(width, dtype=np.float32)

    def whitened(self, rows: NDArray[np.int64], steps: Table) -> Table:
        """Of these rows. `steps` is written over."""
        is_first = self._steps < _FIRST_STEPS
        length = _squared(steps) if is_first or self._steps % _BETWEEN_SAMPLES == 0 else 0.0
        if self._has_basis:
            # A sample is damped by the earlier basis too, or it would be unlike the other steps.
            basis = self._basis[rows]
            excess = self._product(basis, self._damping * (along := self._product(basis.T, steps)))
            if length:
                self._follow_rows(rows, self._product(steps, along.T.copy()) / length)
            steps -= excess
        if length:
            self._squares = _KEPT * self._squares + self._product(steps.T, steps) / length
            if is_first or self._steps % _BETWEEN_ROOTS == 0:
                self._root = self._inverse_root(self._squares)
            self._root *= math.sqrt(length / (_squared(self._product(steps, self._root)) or length))
        self._steps += 1
        return self._product(steps, self._root)

    def _follow_rows(self, rows: NDArray[np.int64], latest: Table) -> None:
        """One round of the power method, on the running mean of the steps' squares."""
        image = self._image
        image *= _KEPT
        image += 1e-6 * self._basis
        image[rows] += latest
        image[np.abs(image) < 1e-15] = 0  # subnormal numbers would make some processors crawl
        strengths, untangler = _cholesky(self._product(image.T, image))
        self._basis = self._product(image, untangler)
        self._image = self._basis * strengths
        level = max(strengths.min(), strengths.max() * _LEAST_DAMPING)
        self._damping[:, 0] = 1 - np.sqrt(np.minimum(level / strengths, 1))

    def _inverse_root(self, squares: Table) -> Table:
        """By the iteration of Newton and Schulz, and up to a factor."""
        identity = np.eye(len(squares), dtype=np.float32)
        total = math.fsum(squares.diagonal().tolist()) or 1.0
        root, inverse = squares / total + identity * (_RIDGE / len(squares)), identity
        for _ in range(_ROOT_ITERATIONS):
            nearer = 1.5 * identity - 0.5 * self._product(inverse, root)
            root, inverse = self._product(root, nearer), self._product(nearer, inverse)
        return inverse


def _squared(table: Table) -> float:
    return float(np.square(table).sum())


def _cholesky(squares: Table) -> tuple[Table, Table]:
    """Of some columns: the length of what is new in each, and the table that makes them orthonormal."""
    size, ridge = len(squares), 1e-4 * squares.diagonal() + 1e-30
    both = np.hstack([squares + np.diag(ridge), np.eye(size)])
    for at in range(size):
        # Rounding may leave less than the ridge, in columns that are nearly alike.
        both[at, at] = max(both[at, at], float(ridge[at]) / 2)
        both[at] /= math.sqrt(both[at, at])
        both[at + 1 :] -= both[at, at + 1 : size, None] * both[at]
    return both.diagonal().astype(np.float32), both[:, size:].T.astype(np.float32, order="C")
