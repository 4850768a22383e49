"""The strategies that come with a game, and agents as users name them."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from kibitz.players.agent import BEST, WORST, Lesson, Objective, Search
from kibitz.players.lessons import LEARNERS, read_lesson
from kibitz.players.objectives import read_objective
from kibitz.players.search.agents import SEARCHERS, read_search
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.open_rules import Rules
from kibitz.rules.parameters import REQUIRED, Parameter, parameters_of, read_settings
from kibitz.rules.phrases import brief, listed, nearest
from kibitz.rules.source.places import located, place_of
from kibitz.rules.strategies import strategy_mark

RANDOM, OPTIMAL, EQUILIBRIUM = "random", "optimal", "equilibrium"
# A strategy of the game's own may bear one of these names, and then takes its place.
AIMS = {OPTIMAL: BEST, "worst": WORST, EQUILIBRIUM: BEST}

# "hold:at=25", or a strategy itself, perhaps under `functools.partial`.
AgentSource: TypeAlias = str | Callable[..., Any]


@dataclass(frozen=True, slots=True)
class Request:
    name: str
    strategy: Callable[..., Any] | None  # None plays at random
    settings: dict[str, Any]
    aim: int = 0
    search: Search | None = None
    lesson: Lesson | None = None
    objective: Objective = field(default_factory=Objective)


def all_strategies(rules: Rules) -> dict[str, Callable[..., Any]]:
    return {name: value for name, value in rules.namespace.items() if callable(value) and strategy_mark(value)}


def strategies_of(rules: Rules) -> dict[str, Callable[..., Any]]:
    """Each once, and without those whose annotations say that they are for another game in the same file."""
    found: dict[str, Callable[..., Any]] = {}
    for name, strategy in all_strategies(rules).items():
        if strategy not in found.values() and not _is_for_another_game(strategy, rules):
            found[name] = strategy
    return found


def _is_for_another_game(strategy: Callable[..., Any], rules: Rules) -> bool:
    if not inspect.isfunction(strategy):
        return False
    first = next(iter(parameters_of(strategy).values()), None)
    kind = first and first.kind
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        return False
    # By name, since running a notebook's cell again makes a new class.
    names = [(cls.__module__, cls.__qualname__) for cls in rules.game_class.__mro__]
    return (kind.__module__, kind.__qualname__) not in names


def strategy_parameters(strategy: Callable[..., Any]) -> dict[str, Parameter]:
    """Those that the user sets. The others are ours to pass."""
    skip, ours = (0, ("game", "seat")) if isinstance(strategy, type) else (3, ("ask", "about"))
    return {name: each for name, each in parameters_of(strategy, skip).items() if name not in ours}


def read_agent(source: AgentSource, rules: Rules) -> Request:
    if isinstance(source, functools.partial) and not source.args:
        inner = read_agent(source.func, rules)
        settings = ",".join(f"{name}={value}" for name, value in source.keywords.items())
        return Request(f"{inner.name}:{settings}".removesuffix(":"), inner.strategy, dict(source.keywords))
    if callable(source):
        return Request(getattr(source, "__name__", type(source).__name__), source, {})
    if not isinstance(source, str):
        raise KibitzError(f"an agent is a name, such as 'random', or a strategy, not {brief(source)}")
    name, _, text = (part.strip() for part in source.partition(":"))
    title = f"{name}:{text}" if text else name
    strategies = all_strategies(rules)
    if name == RANDOM and RANDOM in strategies:
        cause = "a strategy cannot be named random: that is kibitz's own random player"
        raise KibitzError(located(place_of(strategies[RANDOM]), cause, "Give it another name."))
    if (strategy := strategies.get(name) or strategies.get(name.replace("-", "_"))) is not None:
        return Request(title, strategy, read_settings(text or None))
    if name in SEARCHERS:
        return Request(title, None, {}, search=read_search(name, read_settings(text or None)))
    if (learner := name.removeprefix("kibitz.")) in LEARNERS:
        lesson, search = read_lesson(learner, read_settings(text or None))
        return Request(title, None, {}, search=search, lesson=lesson)
    if name != RANDOM and name not in AIMS:
        raise _unknown(name, rules, dict.fromkeys([RANDOM, *strategies_of(rules), *SEARCHERS, *AIMS, *LEARNERS]))
    if name in (OPTIMAL, EQUILIBRIUM):
        objective = read_objective(name, read_settings(text or None), is_mixed=name == EQUILIBRIUM)
        return Request(title, None, {}, BEST, objective=objective)
    if text:
        raise KibitzError(f"the agent {name} has no parameters, and was given {text!r}")
    return Request(name, None, {}, AIMS.get(name, 0))


def _unknown(name: str, rules: Rules, known: Iterable[str]) -> KibitzError:
    unmarked = rules.namespace.get(name) or getattr(rules.game_class, name, None)
    if callable(unmarked) and getattr(unmarked, "__module__", None) == rules.game_class.__module__:
        hint = "A strategy stands outside the game's class, with @strategy above it."
        return KibitzError(located(place_of(unmarked), f"{name} is not a strategy", hint))
    notes = [nearest(name, known), f"Its agents are: {listed(known)}."]
    return KibitzError(located(None, f"{rules.name} has no agent named {name!r}", *notes))


def required_parameters(strategy: Callable[..., Any]) -> list[str]:
    """Those without a default, so that the strategy cannot play by its name alone."""
    return [name for name, each in strategy_parameters(strategy).items() if each.default is REQUIRED]
