"""How much does a strategy give away, and where?"""

import math
from dataclasses import dataclass

import numpy as np

from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.endings import SCORE, SHARE, Figure
from kibitz.engine.solving.goal import DECISIONS
from kibitz.engine.solving.graph_kernel import TIE
from kibitz.engine.solving.solution import Odds, Solution

SHOWN = 5
_Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Mistake:
    cost: float  # its part of the whole regret: the loss, times how often play gets here
    loss: float  # each time
    visits: float  # per game
    seat: int
    line: str | None
    position: dict[str, str]  # the game's fields
    ask: str | None
    about: str | None
    options: list[str]
    chosen: str | None  # None if the strategy leaves it to chance
    best: str


@dataclass(frozen=True, slots=True)
class Regret:
    agent: str
    seats: list[int]
    measure: str  # "win", "score" or "tally"
    optimal: float
    achieved: float
    loss: float
    mistakes: int  # positions that the strategy gets to, and in which it gives something away
    positions: list[Mistake]
    tally: str | None = None  # that is the measure
    games: int | None = None  # that were sampled, for a learned player
    margin: float = 0.0  # of the 95% interval of its loss


def regret_of(solution: Solution) -> Regret:
    """The audited seats follow their strategy, and all else is as in the solution."""
    seats = [seat for seat, agent in enumerate(solution.agents) if agent.aim and agent.answer]
    best, theirs = solution.odds(solution.chain), solution.odds(solution.audited_chain())
    optimal, achieved = (_measure(solution, odds, seats[0]) for odds in (best, theirs))
    nodes = np.flatnonzero(solution.is_audited & (theirs.visits > 0))
    nodes, losses, visits = solution.losses(nodes, theirs.visits[nodes])
    is_mistake = losses > _least_mistake(solution)
    gap = (optimal - achieved) * _direction(solution)
    return Regret(
        agent=solution.agents[seats[0]].name,
        seats=seats,
        measure=solution.goal.measure,
        optimal=optimal,
        achieved=achieved,
        loss=gap if is_mistake.any() or abs(gap) > 1e-9 else 0.0,
        mistakes=int(is_mistake.sum()),
        positions=_costliest(solution, nodes[is_mistake], losses[is_mistake], visits[is_mistake], None),
        tally=solution.goal.tally or None,
    )


def sampled_regret(solution: Solution, name: str, seats: list[int], sample: tuple[int, Array, Array, Array]) -> Regret:
    """The losses of a game's choices add up, on average, to the regret. The luck of the dice is no part of them."""
    games, game, nodes, options = sample
    edges = solution.graph.begin[nodes] + options
    losses = solution.loss_of(nodes, edges)
    losses[losses <= _least_mistake(solution)] = 0
    by_game, optimal = np.bincount(game, losses, games), _measure(solution, solution.odds(solution.chain), seats[0])
    _, firsts, counts = np.unique(edges[losses > 0], return_index=True, return_counts=True)
    wrong = np.flatnonzero(losses > 0)[firsts]
    return Regret(
        agent=name,
        seats=seats,
        measure=solution.goal.measure,
        optimal=optimal,
        achieved=optimal - float(by_game.mean()) * _direction(solution),
        loss=float(by_game.mean()),
        mistakes=len(np.unique(nodes[wrong])),
        positions=_costliest(solution, nodes[wrong], losses[wrong], counts / games, options[wrong]),
        tally=solution.goal.tally or None,
        games=games,
        margin=_Z_95 * float(by_game.std(ddof=1)) / math.sqrt(games),
    )


def _least_mistake(solution: Solution) -> float:
    return 10 * TIE * float(np.abs(solution.values).max())


def _direction(solution: Solution) -> int:
    goal = solution.goal
    return goal.tally_weight or (-1 if goal.measure == "score" and solution.seating.lowest_wins else 1)


def _measure(solution: Solution, odds: Odds, seat: int) -> float:
    goal, figures = solution.goal, solution.means(odds).figures
    if goal.tally:
        labels = goal.counted(solution.explorer.tallies)
        is_decisions = goal.tally == DECISIONS and not labels
        return odds.decisions if is_decisions else math.fsum(odds.tallies.get(label, 0.0) for label in labels)
    side = next(tuple(side) for side in solution.seating.sides if seat in side)
    if goal.measure == "score":
        return math.fsum(figures[Figure(SCORE, (each,))] for each in side) / len(side)
    return figures[Figure(SHARE, side)]


def _costliest(solution: Solution, nodes: Array, losses: Array, visits: Array, options: Array | None) -> list[Mistake]:
    """With no options, the strategy is asked."""
    costliest, found = np.argsort(-losses * visits, kind="stable")[:SHOWN].tolist(), []
    for each, path in zip(costliest, solution.explorer.paths_to(nodes[costliest].tolist()), strict=True):
        node, stop = int(nodes[each]), solution.explorer.replay(path).stop()
        count = int(solution.graph.end[node] - solution.graph.begin[node])
        if stop is None or len(stop.options) != count:
            continue
        found.append(
            Mistake(
                cost=float(losses[each] * visits[each]),
                loss=float(losses[each]),
                visits=float(visits[each]),
                seat=int(solution.seats[node]),
                line=None if stop.place is None else str(stop.place),
                position=stop.fields,
                ask=stop.ask,
                about=stop.about,
                options=stop.options,
                chosen=solution.explorer.replay([*path, count]).chosen()
                if options is None
                else stop.options[options[each]],
                best=stop.options[solution.best_option(node)],
            )
        )
    return found
