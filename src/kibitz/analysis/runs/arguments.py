"""What some analyses take as a game and as agents, beyond what every analysis does."""

import functools
import inspect
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from kibitz.analysis.plan import Agents, read_agents
from kibitz.engine.replay.opening import opening_of
from kibitz.players.agent import Agent
from kibitz.players.catalogue import AgentSource
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings

if TYPE_CHECKING:
    from kibitz.analysis.start import Position

GameOrPosition: TypeAlias = "GameSource | Position"


def read_game(game: Any, settings: Settings) -> tuple[GameSource, Settings, tuple[int, ...]]:
    """The rules, their parameters, and for a position the opening that leads to it."""
    module = sys.modules.get("kibitz.analysis.start")
    if module is None or not isinstance(game, module.Position):
        return game, settings, ()
    if settings:
        raise UsageError("parameters cannot be set on a position\nGive them to start.")
    if game.over:
        raise UsageError("the game is over in this position, so there is nothing left to play")
    return game.source, game.settings, opening_of(game.path)


def read_players(agent: Agents, agents: Agents) -> list[AgentSource]:
    """Like `read_agents`. An object that is called is one agent, even if it has items, and is equal only to itself."""
    given: list[Any] = read_agents(*([each] if callable(each) else each for each in (agent, agents)))
    distinct = {id(each): functools.partial(each) for each in given if _is_called_object(each)}
    return [distinct.get(id(each), each) for each in given]


def refuse_live_agents(agents: Iterable[Agent], purpose: str) -> None:
    if live := [agent.name for agent in agents if agent.external and not agent.external.may_compile]:
        raise KibitzError(f"{live[0]} is a live Python object, which is too slow to {purpose}\nMark it with @strategy.")


def _is_called_object(agent: Any) -> bool:
    return callable(agent) and not inspect.isroutine(agent) and not isinstance(agent, (type, functools.partial))
