"""A game with secrets as each seat's tree of information states, and a sparse table of payoffs."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from kibitz.compiler import cache
from kibitz.compiler.block import Block, Executable
from kibitz.compiler.program import Source
from kibitz.engine.solving import cfr_kernel
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.explorer_kernel import START
from kibitz.engine.solving.graph import Graph
from kibitz.rules import records
from kibitz.rules.errors import KibitzError
from kibitz.rules.records import allocate, array_over

TARGET = 1e-6  # of the largest payoff: how exploitable an equilibrium may be
_FEWEST_ITERATIONS, _MOST_ITERATIONS, _MOST_WORK = 1000, 2_000_000, 2e10  # work is in cells and sequences
_WORK_AT_A_TIME = 2e8


@functools.cache
def cfr_passes() -> Executable:
    entries = cfr_kernel.minimise_regret, cfr_kernel.find_replies
    return Executable(cache.compiled(Source(entries, None, (), {})))  # type: ignore[arg-type]


class Flows:
    """The edges that play can take, and how often it does if every choice is made at random."""

    def __init__(self, graph: Graph) -> None:
        mass = np.zeros(graph.nodes)
        mass[START] = 1
        visits = graph.visits(mass)
        self.is_reached = visits > 0
        self.edges, owners = graph.edges_of(reached := np.flatnonzero(self.is_reached))
        self.sources, self.targets = reached[owners], graph.targets(self.edges)
        self.flows = visits[self.sources] * graph.probability[graph.labels(self.edges)]


class Tree:
    """One seat's information states. The empty tree stands for chance and the fixed strategies."""

    def __init__(self, graph: Graph, flows: Flows, chooses: Array, information: Array) -> None:
        nodes = np.flatnonzero(chooses & flows.is_reached)
        keys, firsts, numbers = np.unique(information[nodes], return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        self.keys, self.nodes = keys[order], nodes[firsts[order]]  # with the first node of each
        self.state_of = np.full(graph.nodes, -1)
        self.state_of[nodes] = np.argsort(order)[numbers]
        self.first = np.r_[1, 1 + np.cumsum((graph.end - graph.begin)[self.nodes])].astype(np.int64)
        self.sequences = int(self.first[-1])
        self.owner = np.repeat(np.arange(len(self.nodes)), np.diff(self.first))  # of each sequence but the first
        is_own = self.state_of[flows.sources] >= 0
        taken = np.where(is_own, self.first[self.state_of[flows.sources]] + flows.edges - graph.begin[flows.sources], 0)
        # A node has the sequence of the last of the seat's own edges on the way to it.
        targets, ways_in = np.unique(flows.targets, return_index=True)
        latest, before = np.zeros(graph.nodes, np.int64), np.arange(graph.nodes)
        latest[targets], before[targets] = taken[ways_in], np.where(is_own[ways_in], targets, flows.sources[ways_in])
        for _ in range(graph.nodes.bit_length()):
            before = before[before]
        latest = latest[before]
        self.parent, self.of_edge = latest[self.nodes], np.where(is_own, taken, latest[flows.sources])
        goes_on, states = (graph.end > graph.begin)[flows.targets], self.state_of[nodes]
        if not (
            (self.of_edge == latest[flows.targets])[goes_on].all()
            and (latest[nodes] == self.parent[states]).all()
            and ((graph.end - graph.begin)[nodes] == np.diff(self.first)[states]).all()
            and (self.parent < self.first[:-1]).all()
        ):
            raise KibitzError("the game cannot be solved: a seat seems to forget what it has chosen\nUse simulate.")

    def uniform(self) -> Array:
        chances: Array = np.r_[1.0, 1 / np.diff(self.first)[self.owner]]
        return chances

    def plan(self, chances: Array) -> Array:
        plan, above = chances.copy(), np.r_[0, self.parent[self.owner]]
        while above.any():
            plan, above = plan * plan[above], above[above]
        return plan

    def chances(self, plan: Array) -> Array:
        """Where the seat itself never goes, all options are alike."""
        totals = np.r_[1.0, np.bincount(self.owner, plan[1:], len(self.nodes))[self.owner]]
        found = np.divide(plan, totals, out=self.uniform(), where=totals > 0)
        found[0] = 1
        return found


class SequenceForm:
    def __init__(self, trees: Sequence[Tree], signs: Sequence[int], flows: Flows, payoffs: Array) -> None:
        """There are two trees. `payoffs` are by edge of the flows, and each side wants them times its sign high."""
        self.trees, paying = trees, np.flatnonzero(payoffs)
        self._largest = float(np.abs(payoffs).max(initial=0))
        ours, theirs = (tree.of_edge[paying] for tree in trees)
        at_random = [tree.plan(tree.uniform()) for tree in trees]
        worth = flows.flows[paying] * payoffs[paying] / at_random[0][ours] / at_random[1][theirs]
        cells, places = np.unique(ours * trees[1].sequences + theirs, return_inverse=True)
        self._block = Block(cfr_passes(), {})
        self._registers = registers = self._block.registers(cfr_kernel.CfrRegisters)
        registers.cells, registers.payoffs = (
            len(cells),
            array_over(np.bincount(places, worth, len(cells)).astype(float)),
        )
        registers.sides = allocate(records.Array[cfr_kernel.Side], 2)
        self._arrays: list[dict[str, Array]] = []
        for number, (side, tree) in enumerate(zip(registers.sides, trees, strict=True)):
            arrays = {name: np.zeros(tree.sequences) for name in ("utility", "regret", "average", "reply")}
            arrays |= {"chance": tree.uniform(), "plan": at_random[number], "parent": tree.parent, "first": tree.first}
            arrays["sequences"] = np.divmod(cells, trees[1].sequences)[number]
            side.sign, side.states = signs[number], len(tree.nodes)
            for name, array in arrays.items():
                setattr(side, name, array_over(array))
            self._arrays.append(arrays)

    def equilibrium(self, tick: Callable[[], None]) -> tuple[list[Array], float]:
        """Each side's chances, and the mean of what best replies to them gain. Its budget is in steps, not seconds."""
        registers = self._registers
        work = registers.cells + 4 * sum(tree.sequences for tree in self.trees)
        most = int(min(max(_MOST_WORK / work, _FEWEST_ITERATIONS), _MOST_ITERATIONS))
        while True:
            more = int(min(50 + registers.iteration // 8, 1 + _WORK_AT_A_TIME / work))
            registers.last_iteration = min(registers.iteration + more, most)
            self._run("minimise_regret")
            self._run("find_replies")
            tick()
            gain = max(float(sum(arrays["utility"][0] for arrays in self._arrays)) / 2, 0.0)
            if gain <= TARGET * self._largest or registers.iteration == most:
                return [
                    tree.chances(each["average"]) for tree, each in zip(self.trees, self._arrays, strict=True)
                ], gain

    def replies(self, chances: Sequence[Array]) -> list[Array]:
        """Each side's best reply to the other's chances."""
        for tree, arrays, its_own in zip(self.trees, self._arrays, chances, strict=True):
            arrays["average"][:] = tree.plan(its_own)
        self._run("find_replies")
        return [np.r_[1.0, arrays["reply"][1:]] for arrays in self._arrays]

    def _run(self, entry: str) -> None:
        reason = self._block.run(entry)
        assert reason is None, reason
