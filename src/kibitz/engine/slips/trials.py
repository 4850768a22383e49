"""Plays the trial games, with random players and with each strategy."""

import io
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import cache, partial

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.observer import TableObserver
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.cpython.worker import PLAYING, PythonWorker
from kibitz.engine.slips.blank_cells import BlankCellFinder
from kibitz.engine.slips.idle_code import UncalledMethodFinder, plain_slips
from kibitz.engine.slips.idle_parameters import idle_parameters
from kibitz.engine.slips.library_values import LibraryValueFinder
from kibitz.engine.slips.loops import ShrinkingListFinder, SpentIteratorFinder
from kibitz.engine.slips.open_guesses import open_guesses
from kibitz.engine.slips.open_stock import OpenStockFinder
from kibitz.engine.slips.pile_screening import may_move_a_twin, may_shuffle_an_open_pile
from kibitz.engine.slips.probes import ProbingFinder, probing
from kibitz.engine.slips.rules_text import RulesText
from kibitz.engine.slips.set_draws import SetDrawFinder
from kibitz.engine.slips.shallow_copies import ShallowCopyFinder
from kibitz.engine.slips.shared_objects import SharedObjectFinder
from kibitz.engine.slips.text_values import TextValueFinder
from kibitz.engine.slips.wrong_twin import WrongTwinFinder
from kibitz.players.agent import Agent
from kibitz.rules.events import Read
from kibitz.rules.parameters import Settings, read_settings
from kibitz.rules.source.function_text import source_text
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.table import playing_with

# For each agent. No budget is in seconds, so that the same rules always get the same warnings.
_MOST_GAMES, _MOST_STEPS = 100, 1500
_STEPS_IN_A_CONSULTATION = 10  # what it costs CPython to check a strategy
_MORE_IF_THOROUGH = 4


def find_slips(setup: Setup, settings: Settings = None, *, is_thorough: bool = False) -> list[str]:
    """A whole message for each. `is_thorough` plays longer, and allows for agents that have no seat in this setup."""
    # An external agent may learn from every game that it is shown.
    strategies = [each for each in setup.agents if each.answer and each.external is None]
    looks_ahead = any(each.aim or each.search for each in setup.agents)
    with PLAYING:
        found = find_reachable([setup.game, *(each.answer for each in strategies)])
        text = RulesText(found)
        trial = Setup(setup.game, (Agent("random", None), *strategies), setup.max_steps)
        plain = [*plain_slips(text), *idle_parameters(text, setup.game, read_settings(settings))]
        plain += open_guesses(text) if looks_ahead or is_thorough else ()
        finders = _suspicious_finders(text, setup)
        if is_thorough:
            return plain + _try_out(trial, text, finders, _MORE_IF_THOROUGH, looks_ahead=True)
        if not (finders or may_move_a_twin(found) or ((looks_ahead or strategies) and may_shuffle_an_open_pile(found))):
            return plain
        from kibitz.engine.core.disk_cache import cached, rules_digest  # which loads LLVM

        slips = cache(partial(_try_out, trial, text, finders, 1, looks_ahead=looks_ahead))
        digest = rules_digest(setup.game, *(each.answer for each in strategies))
        # The digest is of what the rules do. A verdict also goes by how they are written.
        purpose = "slips", looks_ahead, setup.max_steps, list(map(source_text, text.trees))
        # The messages are not kept, since they name files and the digest does not.
        return plain + (slips() if cached(digest, purpose, lambda: bool(slips())) else [])


def _suspicious_finders(text: RulesText, setup: Setup) -> list[ProbingFinder]:
    kinds = BlankCellFinder, SetDrawFinder, SpentIteratorFinder, ShrinkingListFinder, UncalledMethodFinder
    finders = [SharedObjectFinder(text, setup.game), ShallowCopyFinder(text, setup.game)]
    finders += [kind(text) for kind in (*kinds, LibraryValueFinder, TextValueFinder)]
    return [each for each in finders if each.is_suspicious]


def _try_out(setup: Setup, text: RulesText, finders: list[ProbingFinder], more: int, *, looks_ahead: bool) -> list[str]:
    worker = PythonWorker(replace(setup, max_steps=min(setup.max_steps, more * _MOST_STEPS)))
    worker.observe(_Listener(worker.table))
    twins = worker.observe(WrongTwinFinder())
    stocks = worker.observe(OpenStockFinder(worker.table, text.found, looks_ahead=looks_ahead))
    probes = [probe for each in finders for probe in worker.observe(each).probes]

    def on_read(read: Read) -> None:
        stocks.on_read(read)
        if worker.table.thinking is None:
            twins.on_read(read)

    with redirect_stdout(io.StringIO()), playing_with(on_read=on_read), probing(text, probes):
        for agent in range(len(worker.setup.agents)):
            worker.try_out(partial(_play, worker, finders, agent, more))
    return [*twins.slips(), *stocks.slips(), *(slip for each in finders for slip in each.slips())]


def _play(worker: PythonWorker, finders: list[ProbingFinder], agent: int, more: int) -> None:
    table, steps = worker.table, 0
    for number in range(more * _MOST_GAMES):
        play = partial(_outcome, worker, Batch((agent,) * table.players, 0, number, 1))
        outcome = play()
        steps += table.steps + _STEPS_IN_A_CONSULTATION * table.decisions * bool(agent)
        # A game without chance or choice is the same each time.
        is_last = steps >= more * _MOST_STEPS or not table.steps
        for finder in finders:
            finder.on_end(outcome, play, is_last=is_last)
        if is_last:
            return


def _outcome(worker: PythonWorker, game: Batch) -> object:
    with suppress(Exception):
        return worker.judged(worker.play_once(game, game.first)), worker.table.tallies
    return None


class _Listener(TableObserver):
    """Has the piles report to the table."""

    settles_hands = False

    def __init__(self, table: PythonTable) -> None:
        super().__init__()
        self._table = table

    def on_start(self) -> None:
        self._table.track(TableObserver())
