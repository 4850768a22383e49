"""How does the solution of a game with secrets play?"""

from dataclasses import dataclass

import numpy as np

from kibitz.engine.solving.mixed_solution import MixedSolution
from kibitz.engine.solving.solution import Odds

MOST_SITUATIONS = 2000


@dataclass(frozen=True, slots=True)
class Situation:
    """An information state, and what its seat does there."""

    seat: int
    visits: float  # per game
    history: list[str]  # as `Position.history` gives it
    summary: str  # the same in few words
    ask: str | None
    about: str | None
    options: list[str]
    chances: list[float]


@dataclass(frozen=True, slots=True)
class Strategy:
    measure: str  # "win", "score" or "tally"
    information_states: int
    situations: list[Situation]  # the most frequent, by seat and then in the order of play


def strategy_of(solution: MixedSolution, odds: Odds) -> Strategy:
    found = []
    for side, tree in enumerate(solution.trees):
        nodes = np.flatnonzero(tree.state_of >= 0)
        visits = np.bincount(tree.state_of[nodes], odds.visits[nodes], len(tree.nodes))
        found += [(side, state, each) for state, each in enumerate(visits.tolist())]
    kept = sorted(sorted(found, key=lambda each: -each[2])[:MOST_SITUATIONS])
    paths = solution.explorer.paths_to(int(solution.trees[side].nodes[state]) for side, state, _ in kept)
    situations = []
    for (side, state, visited), seen in zip(kept, solution.explorer.replay([]).seen_at(paths), strict=True):
        tree = solution.trees[side]
        chances = solution.chances[side][tree.first[state] : tree.first[state + 1]].tolist()
        if seen is not None and len(seen.options) == len(chances):
            question = seen.ask, seen.about, seen.options
            situations.append(Situation(seen.seat, visited, seen.history, _summary(seen.history), *question, chances))
    return Strategy(solution.goal.measure, len(found), situations)


def _summary(history: list[str]) -> str:
    """Without what every history has, and without the options that the seat once had."""
    words = []
    for line in history:
        if line.startswith("seat ") and " chooses" in line:
            head, _, answer = line.rpartition("]: ") if "]: " in line else line.partition(": ")
            words.append(f"{head.partition(' from ')[0].replace(' chooses', '', 1)}: {answer}")
        elif not line.endswith((" is shuffled", " hidden")) and not line.startswith("? from "):
            words.append(line)
    return "; ".join(words)
