"""How much work a game is. Only the rules and their steps count, so neither a clock nor our own source changes it."""

import io
from contextlib import redirect_stdout, suppress
from dataclasses import replace

from kibitz.engine.checks.line_coverage import LineCoverage
from kibitz.engine.core.interface import Batch, GameFault, Setup
from kibitz.engine.select import python_engine
from kibitz.players.agent import Agent
from kibitz.players.catalogue import RANDOM
from kibitz.rules.pile import Pile
from kibitz.rules.state.reachable import find_reachable

# In units of work, as measured on the bundled games. A step of a card game moves cards, and a roll moves nothing.
_STEP_WITH_CARDS, _PLAIN_STEP = 65, 10
# Steps alone would miss rules and strategies that think long: one step can take ten lines of them, or ten thousand.
_LINE_OF_THE_RULES = 1.2

_MOST_GAMES = 8
_ENOUGH_WORK = 100_000
_MOST_LINES = 2_000_000
_GUESS_FOR_THE_REST = 5  # a game that was cut short is taken to be this many times as long


def work_per_game(setup: Setup, agent: Agent, seed: int) -> float:
    """With this agent in every seat. One that searches, or follows the solver, counts as random play."""
    plain = Agent(RANDOM, None) if agent.search or agent.aim or agent.lesson else agent
    alone = replace(setup, agents=(plain,), is_watched=False, learned=None)
    # The first pass fills whatever the rules memoise, so that the count is the same in a fresh process and a used one.
    work = _count(alone, seed)
    return work if work > _GUESS_FOR_THE_REST * _MOST_LINES else _count(alone, seed)


def _count(setup: Setup, seed: int) -> float:
    has_cards = any(isinstance(each, Pile) for each in find_reachable([setup.game]).values)
    step = _STEP_WITH_CARDS if has_cards else _PLAIN_STEP
    worker, lines, steps, games, work = python_engine(setup).worker(), LineCoverage(), 0, 0, 0.0
    # A fault is for the real run to report.
    with redirect_stdout(io.StringIO()), suppress(GameFault), lines.following(_MOST_LINES, worker.interrupt):
        while games < _MOST_GAMES and work < _ENOUGH_WORK:
            games += 1
            worker.play(Batch((0,) * setup.game.players, seed, games - 1, 1))
            steps += worker.table.steps
            work = step * steps + _LINE_OF_THE_RULES * lines.work
    return work * (_GUESS_FOR_THE_REST if lines.work > _MOST_LINES else 1) / games
