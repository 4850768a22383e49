"""The solution of a game with secrets: an equilibrium, or one seat's best reply. It goes by information states."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.explorer import Limits, Progress
from kibitz.engine.solving.explorer_kernel import LABEL_SHIFT
from kibitz.engine.solving.graph import Graph
from kibitz.engine.solving.sequence_form import Flows, SequenceForm, Tree
from kibitz.engine.solving.solution import Solution
from kibitz.engine.solving.solver_program import SolverProgram
from kibitz.players.agent import Agent
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import counted

_SEAT_LEFT_OUT = -1


def has_a_reply(agents: Sequence[Agent]) -> bool:
    """Whether one seat is left to find its best play, all others being settled."""
    return sum(bool(agent.aim) and not agent.objective.is_mixed for agent in agents) <= 1


class MixedSolution(Solution):
    def __init__(self, program: SolverProgram, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> None:
        agents = [program.setup.agents[index] for index in lineup]
        mixed = [index for index, agent in zip(lineup, agents, strict=True) if agent.objective.is_mixed]
        if program.setup.opening:
            raise KibitzError(
                "a game with secrets cannot be solved from a position, which has settled the hidden cards and dice\n"
                "Solve it from its start."
            )
        if mixed and len(lineup) != 2:
            raise _not_opposed(f"this game has {counted(len(lineup), 'seat')}")
        if not has_a_reply(agents):
            raise KibitzError(
                "in a run with equilibrium, only one seat of a table can be optimal or worst\n"
                "Play that table in a run of its own."
            )
        self._is_equilibrium = len(mixed) == 2
        self._equilibrium: MixedSolution | None = None
        if len(mixed) == 1:
            self._equilibrium = MixedSolution(program, (mixed[0],) * 2, limits, progress)
        super().__init__(program, lineup, limits, progress)

    def _optimise(self) -> None:
        goal, graph = self.goal, self.graph
        if self._is_equilibrium and not goal.is_lead:
            raise _not_opposed("these two win, lose or score together")
        self.sign = np.array(goal.signs)[self.seats] * self.is_choice
        graph.end = graph.end - self.is_audited
        self.solved = [seat for seat, agent in enumerate(self.agents) if agent.aim]
        seats, flows = [*self.solved, _SEAT_LEFT_OUT][:2], Flows(graph)
        self.trees = [
            Tree(graph, flows, self.is_choice & (self.seats == seat), self.explorer.information) for seat in seats
        ]
        at_the_end = np.zeros(graph.nodes)
        at_the_end[self.ending_nodes] = self._payoffs()
        payoffs = at_the_end[flows.targets] + self.gains[graph.labels(flows.edges)]
        form = SequenceForm(self.trees, [goal.signs[seat] for seat in seats], flows, payoffs)
        if self._is_equilibrium:
            self.chances, gain = form.equilibrium(self.tick)
            # A lead moves twice as far as either side's own figure.
            self.exploitability = gain / 2
            return
        is_mixed = [seat >= 0 and self.agents[seat].objective.is_mixed for seat in seats]
        self.chances = [
            self._from_equilibrium(seat, tree) if is_settled else tree.uniform()
            for seat, tree, is_settled in zip(seats, self.trees, is_mixed, strict=True)
        ]
        replies = form.replies(self.chances)
        self.chances = [self.chances[side] if is_mixed[side] else replies[side] for side in range(2)]
        self.exploitability = None if self._equilibrium is None else self._equilibrium.exploitability

    def _from_equilibrium(self, seat: int, tree: Tree) -> Array:
        assert self._equilibrium is not None
        theirs = self._equilibrium.trees[seat]
        numbers = {key: number for number, key in enumerate(theirs.keys.tolist())}
        states = np.array([numbers.get(key, -1) for key in tree.keys.tolist()], np.int64)
        if (states < 0).any():
            raise KibitzError(
                "equilibrium cannot play against a strategy that looks through a shuffled pile\n"
                "kibitz check names the line."
            )
        sequences = theirs.first[states[tree.owner]] + np.arange(1, tree.sequences) - tree.first[tree.owner]
        chances: Array = np.r_[1.0, self._equilibrium.chances[seat][sequences]]
        return chances

    @cached_property
    def chain(self) -> Graph:
        return self._mixed_chain(audits=False)

    def audited_chain(self) -> Graph:
        return self._mixed_chain(audits=True)

    def _mixed_chain(self, *, audits: bool) -> Graph:
        edges, probability = self._weighted_edges
        is_audited = self.is_audited & audits
        begin, end = np.where(is_audited, self.graph.end, self.graph.begin), self.graph.end + is_audited
        return Graph(begin, end, edges, probability, self.tick)

    @cached_property
    def _weighted_edges(self) -> tuple[Array, Array]:
        """A label says how likely its edge is, so the options get labels of their own."""
        graph, edges, probability = self.graph, self.graph.edges.copy(), [self.graph.probability]
        for seat, tree, chances in zip(self.solved, self.trees, self.chances, strict=False):
            numbers = {key: number for number, key in enumerate(tree.keys.tolist())}
            nodes = np.flatnonzero(self.is_choice & (self.seats == seat))
            # Some are reached only after an audited strategy has chosen.
            for node in nodes[tree.state_of[nodes] < 0].tolist():
                tree.state_of[node] = numbers.get(int(self.explorer.information[node]), -1)
            indexes, owners = graph.edges_of(nodes := nodes[tree.state_of[nodes] >= 0])
            sequences = tree.first[tree.state_of[nodes[owners]]] + indexes - graph.begin[nodes[owners]]
            labels, known = graph.labels(indexes), len(graph.probability)
            pairs, places = np.unique(sequences * known + labels, return_inverse=True)
            edges[indexes] = graph.targets(indexes) | (len(self.labels) + places) << LABEL_SHIFT
            probability.append(chances[pairs // known])
            self.labels = [*self.labels, *(self.labels[label] for label in (pairs % known).tolist())]
        self.__dict__.pop("gains", None)
        return edges, np.concatenate(probability)

    def losses(self, nodes: Array, visits: Array) -> tuple[Array, Array, Array]:
        """A seat cannot tell the nodes of one information state apart, so they make one mistake."""
        chain, self.values = self.chain, np.zeros(self.graph.nodes)
        self.values[self.ending_nodes] = self._payoffs()
        chain.gather(self.gains)
        chain.iterate(self.values, np.zeros(chain.nodes, np.int64))
        nodes, losses, visits = super().losses(nodes, visits)
        _, firsts, states = np.unique(self.explorer.information[nodes], return_index=True, return_inverse=True)
        totals = np.bincount(states, visits, len(firsts))
        return nodes[firsts], np.bincount(states, losses * visits, len(firsts)) / totals, totals

    def best_option(self, node: int) -> int:
        side = self.solved.index(int(self.seats[node]))
        tree = self.trees[side]
        return int(self.chances[side][tree.first[tree.state_of[node]] : tree.first[tree.state_of[node] + 1]].argmax())


def _not_opposed(cause: str) -> KibitzError:
    return KibitzError(
        f"equilibrium is for two seats that play against each other, and {cause}\n"
        "One seat's best reply to fixed strategies can be solved with secrets too: -a optimal -a random."
    )
