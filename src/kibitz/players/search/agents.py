"""The search players' names and parameters."""

from collections.abc import Callable
from typing import Any

from kibitz.players.agent import Search
from kibitz.players.search.arena import MC, MCTS
from kibitz.rules.errors import KibitzError
from kibitz.rules.parameters import bind, parameters_of

MOST_BUDGET = 10_000_000


def _mc(*, rollouts: int = 10, infer: bool = False) -> Search:
    return Search(MC, _budget("rollouts", rollouts), infers=infer)


def _mcts(*, iterations: int = 1000, exploration: float = 0.7, infer: bool = False) -> Search:
    if not 0 <= exploration <= 100:
        raise KibitzError(f"exploration must be from 0 to 100, not {exploration}")
    return Search(MCTS, _budget("iterations", iterations), float(exploration), infer)


SEARCHERS: dict[str, Callable[..., Search]] = {"mc": _mc, "mcts": _mcts}


def read_search(name: str, settings: dict[str, Any]) -> Search:
    make = SEARCHERS[name]
    return make(**bind(parameters_of(make), settings, f"the agent {name}", None))


def _budget(name: str, number: int) -> int:
    if not 1 <= number <= MOST_BUDGET:
        raise KibitzError(f"{name} must be from 1 to {MOST_BUDGET:,}, not {number}")
    return number
