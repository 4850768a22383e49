"""The best play where amounts are gathered on the way, among the ways of playing that are sure to end the game.

Iteration alone would be misled by a circle that costs nothing, so it only makes a guess. What is returned has been
checked: the policy ends the game, the values are its own, and no option improves on them. No other such policy can do
better than that.
"""

import numpy as np

from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.graph import Graph
from kibitz.engine.solving.graph_kernel import TIE
from kibitz.rules.errors import KibitzError

_MOST_IMPROVEMENTS = 200


class MayNotEnd(Exception):
    """Play can get to where the game never ends, or would rather never end it."""


def best_total(
    graph: Graph, sign: Array, endings: Array, payoffs: Array, gains: Array, idle: Array
) -> tuple[Array, Array]:
    """A value and an edge for each node. `gains` are by label, and no edge leads to the `idle` nodes."""
    values, ends = np.zeros(graph.nodes), np.r_[endings, idle]
    graph.gather(np.zeros(len(gains)))
    ending_policy, can_end = graph.best_policy(values, sign, ends, TIE)
    if not can_end.all():
        raise MayNotEnd
    graph.gather(gains)
    values[endings] = payoffs
    graph.iterate(values, sign)
    policy, can_end = graph.best_policy(values, sign, ends, TIE)
    policy, choices = np.where(can_end, policy, ending_policy), np.flatnonzero(sign)

    def values_of(policy: Array) -> Array:
        found = np.zeros(graph.nodes)
        found[endings] = payoffs
        graph.iterate(found, sign, policy)
        return found

    def worth(edges: Array) -> Array:
        found: Array = sign[choices] * (gains[graph.labels(edges[choices])] + values[graph.targets(edges[choices])])
        return found

    values = values_of(policy)
    for _ in range(_MOST_IMPROVEMENTS):
        best, _ = graph.best_policy(values, sign, ends, 0.0)
        gain, rounding = worth(best) - worth(policy), 2 * TIE * (float(np.abs(values).max()) or 1.0)
        # A gain that looks like rounding adds up, if play comes by a billion times. Only trying it tells.
        is_clear = bool((gain > rounding).any())
        better = choices[gain > (rounding if is_clear or not graph.lingers else 0)]
        if not len(better):
            return values, policy
        tried = policy.copy()
        tried[better] = best[better]
        chain = graph.narrowed(tried, sign != 0)
        ends_surely = chain.best_policy(np.zeros(graph.nodes), np.zeros_like(sign), ends, TIE)[1].all()
        if is_clear and not ends_surely:
            # A policy that has gained by leaving the end out of reach gains each time round.
            raise MayNotEnd
        its_values = values_of(tried) if ends_surely else values
        if not is_clear and (sign * (its_values - values)).max() <= rounding:
            return values, policy
        values, policy = its_values, tried
    raise KibitzError("the best play does not settle\nUse simulate.")
