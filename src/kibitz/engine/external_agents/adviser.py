"""Has search players and the solver think in native code, for a game that CPython plays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.external_agents import kernel
from kibitz.engine.native.engine import NativeEngine
from kibitz.engine.native.instrumentation import Instrument
from kibitz.players.search.arena import search_arena
from kibitz.rules.records import words_holding


class AdviceInstrument(Instrument):
    def in_front_of(self, setup: Setup, front: Any) -> kernel.AdviceTable:
        return kernel.AdviceTable(front, setup.needs_search_arena)


class NativeAdviser:
    def __init__(self, engine: NativeEngine) -> None:
        """The engine has been compiled with an `AdviceInstrument`."""
        self.engine, self._worker = engine, engine.worker()
        # What native code cannot do is left to the game that asked.
        self._worker.on_trap = lambda game, totals: None
        self._request = self._worker.host.block.registers(kernel.AdviceRequest)

    def prepare(self, lineup: tuple[int, ...]) -> None:
        """Solve the game, if this lineup needs it, before CPython has a game on the table."""
        self._worker.play(Batch(lineup, 0, 0, 0))

    def advise(self, game: Batch, seat: int, picks: Sequence[int], streams: tuple[int, int]) -> int | None:
        """The seat's plan after these picks. None if native code cannot get to the same dice and cards."""
        request, arena = self._request, search_arena()
        request.is_open, request.is_answered = True, False
        request.seat, request.pick_count, request.picks = seat, len(picks), words_holding(picks)
        request.step_limit, request.longest = arena.step_limit, arena.longest
        totals = self._worker.play(replace(game, count=1))
        if not request.is_answered or (request.dice, request.shuffles) != streams:
            return None
        arena.step_limit, arena.longest = request.step_limit, request.longest
        arena.counts.played += totals.rollouts
        arena.counts.discarded += totals.discarded
        arena.counts.steps += totals.rollout_steps
        arena.counts.doubtful += totals.doubtful_searches
        return request.answer
