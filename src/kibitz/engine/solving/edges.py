"""The edges between a game's positions. Each is one word: the node that it leads to, and above that its label."""

from typing import Any, TypeAlias

import numpy as np

from kibitz.engine.solving.explorer_kernel import LABEL_SHIFT, TARGET_MASK

Array: TypeAlias = np.ndarray[Any, Any]


class Edges:
    """Node `n` has the edges `begin[n]` to `end[n] - 1`. `probability` is by label."""

    def __init__(self, begin: Array, end: Array, edges: Array, probability: Array) -> None:
        self.begin, self.end, self.edges, self.probability = begin, end, edges, probability
        self.gains: Array | None = None  # by label

    def targets(self, indexes: Array) -> Array:
        return self.edges[indexes] & TARGET_MASK

    def labels(self, indexes: Array) -> Array:
        return self.edges[indexes] >> LABEL_SHIFT

    def edges_of(self, nodes: Array, begin: Array | None = None, end: Array | None = None) -> tuple[Array, Array]:
        """The indexes of the nodes' edges, and for each the place of its node in `nodes`."""
        first = self.begin[nodes] if begin is None else begin
        counts = (self.end[nodes] if end is None else end) - first
        owners = np.repeat(np.arange(len(nodes)), counts)
        return np.arange(len(owners)) + (first - (np.cumsum(counts) - counts))[owners], owners
