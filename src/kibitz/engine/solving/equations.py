"""Solves one component directly, where play stays in it so long that iterating would take for ever."""

from typing import Any

import numpy as np

from kibitz.engine.solving.edges import Array, Edges
from kibitz.engine.solving.elimination import eliminate
from kibitz.rules.errors import KibitzError

_MOST_IMPROVEMENTS = 500
_BETTER = 1e-13
_MOST_POLISHES = 20
_SOUND, _USABLE = 1e-10, 1e-5  # how far rounding may have moved the scale of a solution


class _Component:
    """Some nodes, as a chain. An edge is *inner* if play that takes it stays among them."""

    def __init__(self, graph: Edges, nodes: Array, begin: Array, end: Array, is_cut: Array | None = None) -> None:
        indexes, self.sources = graph.edges_of(nodes, begin, end)
        self.size, self.targets, labels = len(nodes), graph.targets(indexes), graph.labels(indexes)
        self.probabilities = graph.probability[labels]
        self.gains = 0.0 if graph.gains is None else graph.gains[labels]
        self.is_cut = np.zeros(len(labels), bool) if is_cut is None else is_cut[labels]
        by_node = np.argsort(nodes)
        self.places = by_node[np.minimum(np.searchsorted(nodes, self.targets, sorter=by_node), self.size - 1)]
        self.is_inner = (nodes[self.places] == self.targets) & ~self.is_cut
        self.exits = np.bincount(self.sources, self.probabilities * ~self.is_inner, self.size)

    def solve(self, right_side: Array, *, forwards: bool) -> Array:
        """Nodes that play can never leave get 0."""
        from scipy.sparse import coo_matrix, csgraph

        moves = self.is_inner & (self.places != self.sources)
        steps = coo_matrix(
            (self.probabilities[moves], (self.sources[moves], self.places[moves])), (self.size,) * 2
        ).tocsr()
        result = np.zeros(self.size)
        if not self.exits.any():
            return result
        can_leave = np.isfinite(
            csgraph.dijkstra(steps.T, indices=np.flatnonzero(self.exits), min_only=True, unweighted=True)
        )
        lost = self.exits + steps @ (~can_leave).astype(float)
        result[can_leave] = _solve(steps[can_leave][:, can_leave], lost[can_leave], right_side[can_leave], forwards)
        return result

    def values(self, outside: Array) -> Array:
        gains = self.probabilities * (self.gains + outside[self.targets] * ~self.is_inner)
        return self.solve(np.bincount(self.sources, gains, self.size), forwards=False)


def _solve(steps: Any, exits: Array, right_side: Array, forwards: bool) -> Array:
    from scipy.sparse import diags, linalg

    # The diagonal is what leaves the node, which is more exact than one minus what stays.
    matrix = diags(exits + np.asarray(steps.sum(axis=1)).ravel()) - steps
    try:
        factors = linalg.splu(matrix.tocsc())
    except RuntimeError:
        error = np.inf
    else:
        # Rounding mostly errs in the scale, which shows in the chance of leaving at all: that must be 1.
        scale = factors.solve(exits)
        error = np.abs(scale - 1).max()
    if not error <= _SOUND and (careful := eliminate(steps, exits, right_side, forwards=forwards)) is not None:
        return careful
    if not error <= _USABLE:
        raise KibitzError(
            "the game cannot be solved: play goes round in a circle for so long that rounding would spoil the answer\n"
            "Give it a likelier way to end."
        )
    found: Array = factors.solve(right_side, "T") if forwards else factors.solve(right_side) / scale
    return found


def settle_mass(graph: Edges, nodes: Array, is_cut: Array, mass: Array, visits: Array) -> None:
    chain = _Component(graph, nodes, graph.begin[nodes], graph.end[nodes], is_cut)
    found = chain.solve(mass[nodes], forwards=True)
    # Rounding mostly errs in the scale, and all that comes in must go out.
    found *= mass[nodes].sum() / (found @ chain.exits)
    onward = ~chain.is_inner & ~chain.is_cut
    np.add.at(mass, chain.targets[onward], (found[chain.sources] * chain.probabilities)[onward])
    mass[nodes] = 0
    visits[nodes] += found


def settle_values(graph: Edges, nodes: Array, begin: Array, end: Array, sign: Array, values: Array) -> bool:
    """Policy iteration, from the values so far. False, with nothing changed, if it does not come to rest."""
    begin, end, signs, before = begin[nodes], end[nodes], sign[nodes], values[nodes]
    indexes, owners = graph.edges_of(nodes, begin, end)
    targets, firsts = graph.targets(indexes), np.flatnonzero(np.r_[True, owners[1:] != owners[:-1]])
    margin = _BETTER * max(float(np.abs(values).max()), 1e-300)

    def best_edges() -> Array:
        best: Array = indexes[np.lexsort((-signs[owners] * values[targets], owners))[firsts]]
        return best

    def follow(policy: Array) -> None:
        chain = _Component(graph, nodes, np.where(signs != 0, policy, begin), np.where(signs != 0, policy + 1, end))
        values[nodes] = chain.values(values)

    def improved(policy: Array, least_gain: float) -> Array:
        best = best_edges()
        gains = signs * (values[graph.targets(best)] - values[graph.targets(policy)]) > least_gain
        # The minimiser answers in full before the maximiser moves, or the two could go round in a circle.
        return np.where(gains & (signs < 0) if (gains & (signs < 0)).any() else gains, best, policy)

    policy = best_edges()
    for _ in range(_MOST_IMPROVEMENTS):
        follow(policy)
        if ((better := improved(policy, margin)) == policy).all():
            break
        policy = better
    else:
        values[nodes] = before
        return False
    # A gain that looks like rounding adds up, if play comes by often enough. Only trying it tells the two apart.
    for _ in range(_MOST_POLISHES):
        better, before = improved(policy, 0.0), values[nodes]
        if not (switched := better != policy).any():
            break
        follow(better)
        gains = (signs * (values[nodes] - before))[switched]
        if gains.min() < -margin or gains.max() <= margin:
            values[nodes] = before
            break
        policy = better
    return True
