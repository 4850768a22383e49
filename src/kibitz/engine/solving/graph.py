"""A graph of positions, and the values and flows on it."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from kibitz.compiler import cache
from kibitz.compiler.block import Block, Executable
from kibitz.compiler.program import Source
from kibitz.engine.solving import equations, induction_kernel
from kibitz.engine.solving import graph_kernel as kernel
from kibitz.engine.solving.edges import Array, Edges
from kibitz.rules import records
from kibitz.rules.records import allocate, array_over, numbers_of

_NODES_AT_A_TIME = 1 << 23
_LARGEST_DIRECT = 300_000  # nodes


@functools.cache
def graph_passes() -> Executable:
    entries = (
        kernel.find_components,
        kernel.iterate_values,
        kernel.choose_policy,
        kernel.push_mass,
        kernel.sum_label_flows,
        induction_kernel.move_slots,
    )
    return Executable(cache.compiled(Source(entries, None, (), {})))  # type: ignore[arg-type]


class Graph(Edges):
    def __init__(self, begin: Array, end: Array, edges: Array, probability: Array, tick: Callable[[], None]) -> None:
        super().__init__(begin, end, edges, probability)
        self.nodes, self._tick = len(begin), tick
        self.lingers = False  # whether `iterate` has met a cycle that play takes very long to leave
        self._block = Block(graph_passes(), {})
        self._registers = registers = self._block.registers(kernel.GraphRegisters)
        self._order, self._bounds = np.zeros(self.nodes + 1, np.int64), np.zeros(self.nodes + 1, np.int64)
        registers.nodes, registers.rank = self.nodes, array_over(np.zeros(self.nodes + 1, np.int64))
        registers.edges, registers.probability = array_over(edges), array_over(probability)
        registers.order, registers.bounds = array_over(self._order), array_over(self._bounds)
        calls = allocate(records.Array[kernel.TarjanCall], self.nodes)
        self._run("find_components", stack=np.zeros(self.nodes, np.int64), calls=calls)
        self._components = registers.components

    def narrowed(self, policy: Array, is_choice: Array) -> "Graph":
        """The chain that is left when each choice takes the policy's edge."""
        begin, end = np.where(is_choice, policy, self.begin), np.where(is_choice, policy + 1, self.end)
        return Graph(begin, end, self.edges, self.probability, self._tick)

    def gather(self, gains: Array) -> None:
        """From now on values include these, by label."""
        self.gains, self._registers.gain, self._registers.gathers = gains, array_over(gains), True

    def members(self, component: int) -> Array:
        return self._order[self._bounds[component] : self._bounds[component + 1]]

    def iterate(self, values: Array, sign: Array, policy: Array | None = None) -> None:
        """Make `values`, which holds the endings' payoffs and a first guess, those of the best play or of a policy."""
        begin, end = self.begin, self.end
        if policy is not None:
            begin, end = np.where(sign != 0, policy, begin), np.where(sign != 0, policy + 1, end)
        self._registers.cursor = self._registers.sweeps = 0
        self._registers.tolerance = kernel.SETTLED * _scale(values)
        while (component := self._registers.cursor) < self._components:
            self.lingers |= self._registers.sweeps == kernel.PATIENCE
            # With gains the best play may be worth no end of them, and `best_total` wants only a guess.
            is_guess = self.gains is not None and policy is None and self._registers.sweeps == kernel.PATIENCE
            if is_guess or (
                self._is_slow(component)
                and equations.settle_values(self, self.members(component), begin, end, sign, values)
            ):
                self._registers.cursor, self._registers.sweeps = component + 1, 0
            self._run("iterate_values", value=values, sign=sign, begin=begin, end=end)

    def best_policy(self, values: Array, sign: Array, endings: Array, tie: float) -> tuple[Array, Array]:
        """An edge for each node, and whether the game can end from there."""
        policy, can_end = self.begin.copy(), np.zeros(self.nodes, np.int64)
        can_end[endings] = 1
        self._registers.tolerance = tie * _scale(values)
        self._run("choose_policy", value=values, sign=sign, policy=policy, can_end=can_end)
        return policy, can_end != 0

    def visits(self, mass: Array, is_cut: Array | None = None) -> Array:
        """How often each node is visited by play that starts as `mass` says. What never ends is left in `mass`."""
        visits, cut = np.zeros(self.nodes), np.zeros(len(self.probability), np.int64) if is_cut is None else is_cut
        self._registers.cursor, self._registers.sweeps = self._components - 1, 0
        while (component := self._registers.cursor) >= 0:
            if self._is_slow(component):
                equations.settle_mass(self, self.members(component), cut != 0, mass, visits)
                self._registers.cursor, self._registers.sweeps = component - 1, 0
            self._run("push_mass", mass=mass, visits=visits, is_cut=cut)
        return visits

    def label_flows(self, visits: Array, weights: Array) -> Array:
        """How often each label is passed, each time by the weight of the node that it leads to."""
        sums = allocate(records.Array[kernel.KahanSum], len(self.probability))
        self._run("sum_label_flows", visits=visits, value=weights, label_flow=sums)
        flows: Array = np.add(numbers_of(sums, field="total"), numbers_of(sums, field="lost"))
        return flows

    def _is_slow(self, component: int) -> bool:
        return self._registers.sweeps == kernel.PATIENCE and len(self.members(component)) <= _LARGEST_DIRECT

    def _run(self, entry: str, **arrays: Any) -> None:
        """The arrays are lent to the registers of their names."""
        lent = {"begin": self.begin, "end": self.end} | arrays
        for name, array in lent.items():
            setattr(self._registers, name, array_over(array) if isinstance(array, np.ndarray) else array)
        self._registers.work_left = _NODES_AT_A_TIME
        reason = self._block.run(entry)
        assert reason is None, reason
        for name in lent:
            setattr(self._registers, name, None)
        self._tick()


def _scale(values: Array) -> float:
    return float(max(values.max(), -values.min())) or 1.0
