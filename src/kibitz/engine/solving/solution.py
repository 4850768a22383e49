"""The best play for one lineup, and what follows from it."""

import heapq
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from kibitz.engine.native import resumable
from kibitz.engine.solving.best_play import best_play
from kibitz.engine.solving.best_total import MayNotEnd, best_total
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.endings import SCORE, Means, all_figures
from kibitz.engine.solving.explorer import Explorer, Limits, NeedsASecret, NeedsTotals, Progress
from kibitz.engine.solving.explorer_kernel import ENDLESS, START, TARGET_MASK
from kibitz.engine.solving.goal import DECISIONS, Contest
from kibitz.engine.solving.graph import Graph
from kibitz.engine.solving.solver_program import SolverProgram
from kibitz.engine.solving.within_limits import explored
from kibitz.players.agent import WORST
from kibitz.rules.errors import KibitzError
from kibitz.rules.referee import MOST_MASKED_SEATS

MOST_SEATS = MOST_MASKED_SEATS
_TAIL = 1e-13  # what a distribution may leave out
_MOST_LEVELS, _MOST_LEVEL_WORK = 200_000, 2e10
_HOST_WORK = 10_000  # a few NumPy calls, counted in edges


@dataclass(frozen=True, slots=True)
class Odds:
    """Games that never end count for nothing in any figure."""

    visits: Array
    endings: Array  # the probability of each
    endless: float
    decisions: float
    earned: float
    tallies: dict[str, float]


def rule_out(program: SolverProgram, lineup: tuple[int, ...], limits: Limits) -> None:
    """Raises if a few paths already show that there is no solution."""
    if len(lineup) > MOST_SEATS:
        raise KibitzError(f"the solver takes up to {MOST_SEATS} seats\nUse simulate.")
    contest = Contest(program.setup.game, [program.setup.agents[index] for index in lineup])
    if contest.sides:
        contest.check(explored(program, lineup, limits, Explorer.dive).endings()[1])


class Solution:
    """It keeps the whole graph of positions."""

    exploitability: float | None = None

    def __init__(self, program: SolverProgram, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> None:
        self.program, self.agents = program, [program.setup.agents[index] for index in lineup]
        contest = Contest(program.setup.game, self.agents, has_secrets=program.manner.has_secrets)
        rule_out(program, lineup, limits)
        self.explorer = explorer = explored(program, lineup, limits, lambda each: each.explore(progress))
        self.labels = explorer.labels()
        self.ending_nodes, self.endings = explorer.endings()
        self.seating = self.endings.judged(contest.seating)
        self.goal = contest.goal(self.endings, any(label.earned for label in self.labels))
        self.goal.check_tally(explorer.tallies)
        self.is_choice = explorer.stops >= resumable.FIRST_SEAT
        self.seats = np.where(self.is_choice, explorer.stops - resumable.FIRST_SEAT, 0)
        self.is_audited = self.is_choice & np.array([agent.answer is not None for agent in self.agents])[self.seats]
        probability = np.array([label.probability for label in self.labels])
        first_edge = explorer.first_edge
        self.tick = lambda: progress("Solving", explorer.states)
        self.graph = Graph(first_edge[:-1], first_edge[1:], explorer.edges, probability, self.tick)
        self.values, self.policy = np.zeros(0), self.graph.begin
        if contest.sides:
            self._optimise()

    def amounts(self, tally: str) -> Array:
        """What each label adds to it."""
        if tally == DECISIONS and tally not in self.explorer.tallies:
            return np.array([label.decisions for label in self.labels], float)
        return np.array([label.tallies.get(tally, 0.0) for label in self.labels], float)

    @cached_property
    def gains(self) -> Array:
        """What each label adds to the goal."""
        goal, earned = self.goal, np.array([label.earned for label in self.labels])
        names = goal.counted(self.explorer.tallies) or [DECISIONS] * bool(goal.tally)
        return sum((goal.tally_weight * self.amounts(name) for name in names), goal.reward_weight * earned)

    def _optimise(self) -> None:
        self._check_memories()
        goal, graph, payoffs = self.goal, self.graph, self._payoffs()
        self.sign = np.array(goal.signs)[self.seats] * self.is_choice
        # An audited seat's last edge is its strategy's, and no option. The components found with it still serve.
        graph.end = graph.end - self.is_audited
        if goal.tally or self.gains.any():
            self.values, self.policy = self._best_total(payoffs)
        else:
            self.values, self.policy = best_play(graph, self.sign, self.ending_nodes, payoffs)

    def _payoffs(self) -> Array:
        """Play that never ends is worth 0, and must be no better than the worst score."""
        payoffs = self.goal.payoffs(self.endings)
        return payoffs - (payoffs.min(initial=0) if self.goal.measure == "score" and not self.goal.is_lead else 0)

    def _best_total(self, payoffs: Array) -> tuple[Array, Array]:
        """A game that never ends loses all that it has gathered, which only a position with the total can tell."""
        graph, endings = self.graph, self.ending_nodes
        try:
            if (graph.edges & TARGET_MASK == ENDLESS).any():
                raise MayNotEnd
            if any(agent.aim == WORST for agent in self.agents) and not self.goal.tally:
                ends, _ = best_play(graph, -np.abs(self.sign), endings, np.ones(len(endings)))
                if np.delete(ends, ENDLESS).min() < 0.5:
                    raise MayNotEnd
            return best_total(graph, self.sign, endings, payoffs, self.gains, np.array([ENDLESS]))
        except MayNotEnd:
            if not self.goal.tally:
                raise NeedsTotals("the best score cannot be solved, since play may never end") from None
            word = "fewest" if self.goal.tally_weight < 0 else "most"
            raise KibitzError(
                f"there is no way to play for the {word} {self.goal.tally!r}: play can go on for ever\n"
                "Either it can get to where the game never ends, or one more time round some circle is always better."
            ) from None

    def _check_memories(self) -> None:
        remembers = [agent.name for agent in self.agents if agent.memories and not agent.aim]
        if remembers and self.is_choice.any() and (self.explorer.stops == resumable.STRATEGYS_CHANCE).any():
            raise NeedsASecret(
                f"optimal play cannot be solved against {remembers[0]}, which has a memory and uses chance\n"
                "The solver would read a plan that a real opponent could not. Leave optimal one seat, or use simulate."
            )

    def loss_of(self, nodes: Array, edges: Array) -> Array:
        """What each edge gives away. A lead of one side over the other moves twice as far as its own figure."""
        worth = self.gains[self.graph.labels(edges)] + self.values[self.graph.targets(edges)]
        losses: Array = self.sign[nodes] * (self.values[nodes] - worth) / (2 if self.goal.is_lead else 1)
        return losses

    def losses(self, nodes: Array, visits: Array) -> tuple[Array, Array, Array]:
        """The audited nodes, with what the strategy gives away at each visit, and their visits."""
        return nodes, self.loss_of(nodes, self.graph.end[nodes]), visits

    def best_option(self, node: int) -> int:
        return int(self.policy[node] - self.graph.begin[node])

    def means(self, odds: Odds) -> Means:
        figures = {
            figure: math.fsum((odds.endings * self.endings.of(figure)).tolist()) + odds.earned * (figure.kind == SCORE)
            for figure in all_figures(self.seating)
        }
        size = self.explorer.states, self.explorer.bytes_needed
        return Means(self.endings, figures, min(odds.endless, 1.0), odds.decisions, odds.tallies, *size)

    @cached_property
    def chain(self) -> Graph:
        return self.graph.narrowed(self.policy, self.is_choice) if self.is_choice.any() else self.graph

    def audited_chain(self) -> Graph:
        return self.graph.narrowed(np.where(self.is_audited, self.graph.end, self.policy), self.is_choice)

    def odds(self, chain: Graph) -> Odds:
        mass = at_the_start(chain)
        visits = chain.visits(mass)
        endless, will_end = float(mass.sum() + visits[ENDLESS]), np.ones(chain.nodes)
        if endless:
            will_end[:] = 0
            will_end[self.ending_nodes] = 1
            chain.iterate(will_end, np.zeros(chain.nodes, np.int64))
        decisions, earned, tallies = 0.0, 0.0, dict[str, float]()
        for label, flow in zip(self.labels, chain.label_flows(visits, will_end).tolist(), strict=True):
            decisions += flow * label.decisions
            earned += flow * label.earned
            for name, amount in label.tallies.items() if flow else ():
                tallies[name] = tallies.get(name, 0.0) + flow * amount
        return Odds(visits, visits[self.ending_nodes], endless, decisions, earned, tallies)

    def distribution(self, amounts: Array) -> tuple[dict[float, float], float]:
        """The odds of each total of an amount for each label, and the probability that is left out of the tail."""
        chain, is_cut = self.chain, (amounts != 0).astype(np.int64)
        indexes, owners = chain.edges_of(reached := np.flatnonzero(chain.visits(at_the_start(chain))))
        labels, steps = chain.labels(indexes), []
        for amount in np.unique(amounts[labels][amounts[labels] != 0]).tolist():
            alike = np.flatnonzero(amounts[labels] == amount)
            targets, places = np.unique(chain.targets(indexes[alike]), return_inverse=True)
            steps.append((amount, reached[owners[alike]], chain.probability[labels[alike]], targets, places))
        waiting: dict[float, list[tuple[Array, Array]]] = {0.0: [(np.array([START]), np.ones(1))]}
        weights, found = {0.0: 1.0}, dict[float, float]()
        only_rises = bool((amounts >= 0).all())
        queue, work, unrounded = [0.0], 0, {0.0: Fraction(0)}
        for _ in range(_MOST_LEVELS):
            if all(weight < _TAIL for weight in reversed(weights.values())) and sum(weights.values()) < _TAIL:
                return found, sum(weights.values())
            if (work := work + chain.nodes + len(indexes) + _HOST_WORK * len(steps)) > _MOST_LEVEL_WORK:
                break
            total = heapq.heappop(queue) if only_rises else max(weights, key=weights.__getitem__)
            del weights[total]
            mass = np.zeros(chain.nodes)
            for nodes, arrivals in waiting.pop(total):
                mass[nodes] += arrivals
            visits = chain.visits(mass, is_cut)
            if ended := float(visits[self.ending_nodes].sum()):
                found[total] = found.get(total, 0.0) + ended
            for amount, sources, probabilities, targets, places in steps:
                arrivals = np.bincount(places, visits[sources] * probabilities, len(targets))
                if len(kept := np.flatnonzero(arrivals)):
                    # The same amounts in another order must come to the same total.
                    exact = unrounded[total] + Fraction(amount)
                    later = float(f"{round(float(exact), 12):.13g}") if amount % 1 or total % 1 else total + amount
                    unrounded.setdefault(later, exact)
                    if later not in weights:
                        heapq.heappush(queue, later)
                    waiting.setdefault(later, []).append((targets[kept], arrivals[kept]))
                    weights[later] = weights.get(later, 0.0) + float(arrivals.sum())
        raise KibitzError(
            "that tally takes too many values for an exact distribution\nsimulate --json has a histogram."
        )


def at_the_start(graph: Graph) -> Array:
    mass = np.zeros(graph.nodes)
    mass[START] = 1
    return mass
