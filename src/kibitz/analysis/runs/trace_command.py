"""The command that plays one game of a run again, move by move."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import Any, Protocol

from kibitz.engine.core.batches import Run
from kibitz.engine.core.interface import DEFAULT_MAX_STEPS, Batch, Engine, GameFault, Setup
from kibitz.engine.endless_games import NeverEnds
from kibitz.players.catalogue import RANDOM, read_agent
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.game_lookup import bundled_names, rules_file
from kibitz.rules.loading.open_rules import Rules
from kibitz.rules.parameters import Settings, read_settings
from kibitz.rules.source.places import short_path


class Playing(Protocol):
    rules: Rules
    settings: Settings
    setup: Setup
    engine: Engine


def replay_command(
    rules: Rules, settings: Settings, agents: Sequence[str], seed: int, max_steps: int, number: int
) -> str:
    """`agents` names each seat's. For a game or a strategy that no command can name, this is a call in Python."""
    if (words := command_words("simulate", rules, settings, agents, seed, max_steps)) is not None:
        return shlex.join([*words, "--trace", str(number)])
    given, game = read_settings(settings), game_argument(rules)
    named = [repr(agent) if _is_known(rules, agent) else _as_call(agent) for agent in _as_flags(agents)]
    unnamed = "game" if rules._position is not None else rules.game_class.__name__
    parts = [unnamed if game is None else repr(game)]
    parts += [f"[{', '.join(named)}]"] * bool(named) + [f"set={given!r}"] * bool(given) + [f"seed={seed}"]
    parts += [f"max_steps={max_steps}"] * (max_steps != DEFAULT_MAX_STEPS)
    return f"kibitz.simulate({', '.join(parts)}, trace={number})"


def command_words(
    command: str, rules: Rules, settings: Settings, agents: Sequence[str], seed: int, max_steps: int
) -> list[str] | None:
    """None if the game or a strategy exists only in Python."""
    game = game_argument(rules)
    if game is None or not all(_is_known(rules, agent) for agent in agents):
        return None
    words = ["kibitz", command, game]
    for name, value in read_settings(settings).items():
        words += ["--set", f"{name}={as_typed(value)}"]
    for agent in _as_flags(agents):
        words += ["-a", agent]
    return [*words, "--seed", str(seed), *["--max-steps", str(max_steps)] * (max_steps != DEFAULT_MAX_STEPS)]


def _as_flags(agents: Sequence[str]) -> list[str]:
    """The last one repeats by itself, and random play needs no flag."""
    seated = list(agents)
    while len(seated) > 1 and seated[-1] == seated[-2]:
        seated.pop()
    return [] if seated == [RANDOM] else seated


def game_argument(rules: Rules) -> str | None:
    """What names these rules on a command line, if anything does."""
    filename, cls = rules.namespace.get("__file__"), rules.game_class
    if rules._position is not None or not isinstance(filename, str) or rules.namespace.get(cls.__name__) is not cls:
        return None
    if not os.path.isfile(filename):
        # A translation is named after its source.
        filename = filename.removesuffix(".py")
    stem = os.path.splitext(os.path.basename(filename))[0]
    if not os.path.isfile(filename) or rules.namespace.get("__name__") == "__main__":
        return None
    is_bundled = stem in bundled_names() and os.path.samefile(rules_file(stem), filename)
    path = stem if is_bundled else short_path(filename)
    path = os.path.join(os.curdir, path) if path.startswith(("-", "~")) else path
    return path if rules.name == stem else f"{path}:{cls.__name__}"


def to_watch(study: Playing, lineup: Sequence[int], seed: int, number: int) -> str:
    if study.rules.opening:
        return "Only a game that is played from its start can be traced."
    agents = [study.setup.agents[index].name for index in lineup]
    command = replay_command(study.rules, study.settings, agents, seed, study.setup.max_steps, number)
    return f"To watch that game: {command}"


@contextmanager
def replayable(study: Playing, runs: Sequence[Run]) -> Iterator[None]:
    """Add to the message of a faulty or endless game in these runs the command that replays it."""
    try:
        yield
    except NeverEnds as error:
        error.args = (f"{error}\n{to_watch(study, error.tried.lineup, error.tried.seed, error.tried.first)}",)
        raise
    except GameFault as fault:
        # The solver's faults lie on a path, which is no game of any seed.
        met = [run for run in runs if f"game {fault.game} of seed {run.seed}" in str(fault)]
        if run := next((run for run in met if run is met[-1] or _fails(study.engine, run, fault.game)), None):
            fault.args = (f"{fault}\n{to_watch(study, run.lineup, run.seed, fault.game)}",)
        raise


def _fails(engine: Engine, run: Run, number: int) -> bool:
    try:
        engine.worker().play(Batch(run.lineup, run.seed, number, 1))
    except GameFault:
        return True
    return False


def _is_known(rules: Rules, agent: str) -> bool:
    try:
        read_agent(agent, rules)
    except KibitzError:
        return False
    return True


def _as_call(agent: str) -> str:
    name, _, settings = agent.partition(":")
    return f"functools.partial({name}, {settings})" if settings else name


def as_typed(value: Any) -> str:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, (list, tuple, set, frozenset)):
        return f"[{','.join(map(as_typed, value))}]"
    return str(value)
