"""The command that makes a report again."""

import functools
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from kibitz.analysis.variants.grid import Vary, read_vary, value_text
from kibitz.players.catalogue import AgentSource
from kibitz.rules.game import Game
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings, read_settings


def repeat_command(
    games: Sequence[GameSource], agents: Sequence[AgentSource], settings: Settings, vary: Vary, flags: Mapping[str, Any]
) -> str:
    """`flags` are the other arguments by name, None or False where not given. Objects make it a call in Python."""
    given = {name: value for name, value in flags.items() if value is not None and value is not False}
    fixed = read_settings(settings)
    if not all(isinstance(each, (str, os.PathLike)) for each in (*games, *agents)):
        arguments = {"agents": list(agents), "set": fixed, "vary": read_vary(vary)}
        named = {name: value for name, value in arguments.items() if value} | given
        parts = [*map(_as_code, games), *(f"{name}={_as_code(value)}" for name, value in named.items())]
        return f"kibitz.report({', '.join(parts)})"
    words = ["kibitz", "report", *map(str, games)]
    for agent in agents:
        words += ["-a", str(agent)]
    words += _set_flags(fixed)
    if isinstance(vary, Mapping):
        vary = [f"{name}={','.join(map(_as_typed, values))}" for name, values in read_vary(vary).items()]
    for text in [vary] if isinstance(vary, str) else vary or ():
        words += ["--vary", text]
    for name, value in given.items():
        words += [f"--{name.replace('_', '-')}", *[str(value)] * (value is not True)]
    return shlex.join(words)


def game_in_a_command(game: GameSource, settings: Settings) -> str:
    name = os.fspath(game) if isinstance(game, (str, os.PathLike)) else "GAME"
    return shlex.join([name, *_set_flags(read_settings(settings))])


def _set_flags(settings: Mapping[str, Any]) -> list[str]:
    return [word for name, value in settings.items() for word in ("--set", f"{name}={_as_typed(value)}")]


def _as_typed(value: Any) -> str:
    if isinstance(value, (list, tuple, set, frozenset)):
        return f"[{','.join(map(_as_typed, value))}]"
    return value_text(value)


def _as_code(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_code, value))}]"
    if isinstance(value, functools.partial):
        keywords = (f"{name}={each!r}" for name, each in value.keywords.items())
        return f"functools.partial({', '.join([_as_code(value.func), *keywords])})"
    if isinstance(value, Game):
        return f"{type(value).__name__}(...)"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    return str(getattr(value, "__name__", type(value).__name__)) if callable(value) else repr(value)
