"""Tells a game that never ends from one that is sometimes long."""

import io
from contextlib import redirect_stdout
from dataclasses import replace

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.select import python_engine
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import counted, listed
from kibitz.rules.source.places import Place, enclosing_loop, located, place_of

_STEPS_TO_SPEND = 800_000
_LONGEST_REPLAY = 1_000_000  # steps; by then an endless game is surely in its loop


class NeverEnds(KibitzError):
    """None of the games that were `tried` finished."""

    tried: Batch
    loops: tuple[Place, ...]  # the outermost that may be to blame, if there is any


def games_to_give_up(max_steps: int) -> int:
    """A run is given up if this many games at its start all run out of steps."""
    return max(8, min(_STEPS_TO_SPEND // max_steps, 1000))


def never_ends(setup: Setup, tried: Batch, replayed: int = _LONGEST_REPLAY) -> NeverEnds:
    # In CPython a search would take hours to get there.
    without_search = tuple(replace(agent, search=None) for agent in setup.agents)
    shortened = Setup(setup.game, without_search, min(setup.max_steps, replayed), opening=setup.opening)
    shortened = replace(shortened, learned=setup.learned)
    with redirect_stdout(io.StringIO()):
        calls = python_engine(shortened).worker().where_stopped(tried)
    loops = [loop for call in calls if (loop := enclosing_loop(call.file, call.line, call.line))]
    agents = listed(dict.fromkeys(setup.agents[index].name for index in tried.lineup))
    last = tried.first + tried.count - 1
    games = f"Game {last}" if tried.count == 1 else f"Each of games {tried.first} to {last}"
    error = NeverEnds(
        located(
            calls[-1] if calls else place_of(setup.game.play),
            f"the game never ends: it was stopped here after {counted(setup.max_steps, 'step')}",
            f"{games} of seed {tried.seed}, played by {agents}, was left unfinished.",
            f"Check what should end the loop at {listed(map(str, dict.fromkeys(loops)), 'or')}." if loops else "",
            "A step is a roll, a draw or a choice. If games really are this long, raise --max-steps.",
        )
    )
    error.tried, error.loops = tried, tuple(loops[:1])
    return error
