"""Seats external agents in CPython. One may learn as it plays, so it is asked each question just once."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import NamedTuple, Protocol

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.observer import Question
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.table import StrategyFailed
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.find_secrets import find_secrets
from kibitz.engine.observation.live_variables import live_variables
from kibitz.engine.observation.views.view import view_of
from kibitz.engine.search.cpython import PythonSearch
from kibitz.rules.errors import RulesError
from kibitz.rules.game import Ending
from kibitz.rules.source.call_stack import users_calls


class Adviser(Protocol):
    """Thinks for the search players and the solver, in native code."""

    def prepare(self, lineup: tuple[int, ...]) -> None: ...
    def advise(self, game: Batch, seat: int, picks: list[int], streams: tuple[int, int]) -> int | None: ...


class _Answered(NamedTuple):
    option: int
    # The streams as the agent left them.
    player_state: int
    shuffle_state: int


class ExternalAgents(PythonSearch):
    def __init__(self, worker: PythonWorker, adviser: Adviser | None = None) -> None:
        super().__init__(worker)
        self._adviser = adviser
        self.needs_knowledge = any(agent.external and agent.external.by_view for agent in worker.setup.agents)
        self._secrets = find_secrets(worker.setup.game, warn=False) if self.needs_knowledge else None

    @contextmanager
    def during(self, batch: Batch, totals: Totals) -> Iterator[None]:
        self._output = sys.stdout  # an agent's own printing is never hushed
        if self._adviser is not None:
            self._adviser.prepare(batch.lineup)
        with super().during(batch, totals):
            yield

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        setup, self._game, self.plans = self.worker.setup, game, []
        self._answers: dict[int, _Answered] = {}  # by decision
        self._seats_asked: set[int] = set()
        self._has_lost_adviser = False
        has_search = any(setup.agents[index].search for index in game.lineup)
        if not setup.is_watched and (self._adviser is not None or not has_search):
            counts = self.arena.counts.saved()
            self.arena.begin_game(setup.max_steps)
            ending = play_once()
            if self.unplanned is None:
                return ending
            # The adviser has dropped out, so CPython does all of this game's thinking.
            self.arena.counts.restore(counts)
        return super().play(game, play_once)

    def plan_at_once(self, seat: int) -> int | None:
        if self._adviser is None or self._has_lost_adviser:
            return None
        streams = self.table.dice_state, self.table.shuffle_state
        plan = self._adviser.advise(self._game, seat, self.table.picks, streams)
        self._has_lost_adviser = plan is None
        return plan

    def answer(self, question: Question) -> int | None:
        table, agent = self.table, self.table.agents[question.seat]
        if agent.aim and self._adviser is not None and len(question.options) > 1:
            if (index := self.plan_at_once(question.seat)) is None:
                raise RulesError(f"the agent {agent.name} cannot follow this game in native code")
            return index
        if agent.external is None:
            return super().answer(question)
        earlier = self._answers.get(table.decisions)
        is_checked = agent.external.is_function and table.is_thorough
        # Only the agent itself can settle again the shuffled piles that it has read.
        if earlier is None or earlier.shuffle_state != table.shuffle_state or is_checked:
            with redirect_stdout(self._output):
                index = self._show_view(question) if agent.external.by_view else table.ask_agent(question)
            fresh = _Answered(index, table.player_state, table.shuffle_state)
            earlier = self._answers.setdefault(table.decisions, fresh)
        table.player_state = earlier.player_state
        return earlier.option

    def _show_view(self, question: Question) -> int:
        table, seat = self.table, question.seat
        external = table.agents[seat].external
        assert external is not None and external.by_view is not None
        view = view_of(table.game, seat, self.known, question, live_variables(users_calls()), self._secrets)
        is_first, table.thinking = seat not in self._seats_asked, seat
        self._seats_asked.add(seat)
        try:
            index = external.by_view(view, is_first)
        except Exception as error:
            table.failure = StrategyFailed()
            raise table.failure from error
        table.thinking = None
        return index
