"""The search players' names and parameters."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeAlias

from kibitz.players.agent import Search
from kibitz.players.search.arena import MC, MCTS
from kibitz.rules.errors import KibitzError
from kibitz.rules.parameters import Parameter, bind, parameters_of

MOST_BUDGET = 10_000_000

Aim: TypeAlias = Literal["win", "score"]


def _mc(*, rollouts: int = 10, infer: bool = False, playout: str = "random", for_: Aim = "win") -> Search:
    return Search(MC, checked_budget("rollouts", rollouts), 0.0, infer, for_ == "score", playout)


def _mcts(
    *, iterations: int = 1000, exploration: float = 0.7, infer: bool = False, playout: str = "random", for_: Aim = "win"
) -> Search:
    if not 0 <= exploration <= 100:
        raise KibitzError(f"exploration must be from 0 to 100, not {exploration}")
    return Search(MCTS, checked_budget("iterations", iterations), float(exploration), infer, for_ == "score", playout)


SEARCHERS: dict[str, Callable[..., Search]] = {"mc": _mc, "mcts": _mcts}


def read_search(name: str, settings: dict[str, Any]) -> Search:
    search: Search = made_with(SEARCHERS[name], name, settings)
    return search


def agent_parameters(make: Callable[..., Any]) -> dict[str, Parameter]:
    """As users type them: `for` cannot be a name in Python."""
    return {(name := own.removesuffix("_")): replace(each, name=name) for own, each in parameters_of(make).items()}


def made_with(make: Callable[..., Any], name: str, settings: dict[str, Any]) -> Any:
    given = bind(agent_parameters(make), settings, f"the agent {name}", None)
    return make(**{"for_" if key == "for" else key: value for key, value in given.items()})


def checked_budget(name: str, number: int) -> int:
    if not 1 <= number <= MOST_BUDGET:
        raise KibitzError(f"{name} must be from 1 to {MOST_BUDGET:,}, not {number}")
    return number
