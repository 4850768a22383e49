"""A person's seat at a game. After each pick CPython plays the game again from its start, up to their next choice."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.observer import Question
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.find_secrets import find_secrets
from kibitz.engine.observation.leaks.origins import Leak, locate_leaks
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.observation.views.view import View
from kibitz.engine.trace.planned_choices import sort_shuffled_cards
from kibitz.engine.trace.planner import Planner
from kibitz.players.agent import Agent, Search
from kibitz.players.search.arena import MCTS
from kibitz.rules.game import Ending

# The search is the one that gives hints.
PERSON = Agent("you", None, search=Search(MCTS, 3000, 0.7))


@dataclass(frozen=True, slots=True)
class HumanTurn:
    view: View  # its options are empty if the game is over
    news: list[str]  # what the seat has seen since its last turn
    named: list[Any]  # the options that the log has named
    totals: Totals | None  # of this game alone, once it is over or has been stopped


class HumanSeat:
    def __init__(self, setup: Setup, game: Batch, seat: int, engine: str | None) -> None:
        self._setup, self._game, self._seat = setup, game, seat
        self.secrets = find_secrets(setup.game)
        self._planner = Planner(setup, game, engine, seat)
        self._worker = PythonWorker(setup)
        self._views = _PersonsViews(self._worker, self.secrets, self._planner, seat)
        self._news_told = 0
        if any(setup.agents[index].aim for index in game.lineup):
            # A game that the solver refuses is refused before the first move.
            self._planner.play_on()

    def next_turn(self) -> HumanTurn:
        """Raises `GameFault` if the rules fail on the way."""
        views, waited_at = self._views, None
        while True:
            # What the rules print is meant for their author, and may be secret.
            with redirect_stdout(io.StringIO()):
                totals = self._worker.play(self._game)
            if views.waiting_for in (None, self._seat) or waited_at == views.table.decisions:
                break
            waited_at = views.table.decisions
            self._planner.play_on()
        log = views.log(self._seat)
        news, self._news_told = log[self._news_told :], len(log) + 1
        return HumanTurn(views.seen, news, views.named, None if views.waiting_for == self._seat else totals)

    def choose(self, index: int) -> None:
        self._planner.plans.append(index)

    @cached_property
    def leaks(self) -> list[Leak]:
        """The stores in which a search would see hidden cards. Other secrets are dealt afresh for it."""
        return locate_leaks(self._setup.game, self._setup.secrecy.open_stores)

    def hint(self) -> int | None:
        """What a search would choose, which knows only what the seat does. None if there can be no such search."""
        return None if self.leaks else self._planner.advice()


class _PersonsViews(SeatViews):
    """Plays by the planner's plans, and stops the game at the first choice for which there is none."""

    seen: View

    def __init__(self, worker: PythonWorker, secrets: Secrets, planner: Planner, person: int) -> None:
        super().__init__(worker, secrets)
        self._planner, self._person = planner, person

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        ending = play_once()
        if self.waiting_for is None:
            self.question = None
            self.seen = self.view(self._person)
        return ending

    def on_start(self) -> None:
        super().on_start()
        self.waiting_for: int | None = None
        self.named: list[Any] = []
        self._searches = 0
        self._plan_of: dict[int, int] = {}  # each seat's latest search

    def on_foresee(self, seat: int, options: int) -> None:
        super().on_foresee(seat, options)
        self._number_search(seat, options)

    def _number_search(self, seat: int, options: int) -> None:
        if self.table.thinking is None and self.table.agents[seat].search and options > 1:
            self._plan_of[seat], self._searches = self._searches, self._searches + 1

    def before_question(self, question: Question) -> None:
        if not question.sealed:
            self._number_search(question.seat, len(question.options))

    def answer(self, question: Question) -> int | None:
        agent, plans, is_forced = self.table.agents[question.seat], self._planner.plans, len(question.options) == 1
        if agent.search and (is_forced or self._plan_of[question.seat] < len(plans)):
            return 0 if is_forced else plans[self._plan_of[question.seat]]
        if not agent.search and (is_forced or not (agent.aim or agent.lesson)):
            return None
        if not agent.search and (index := self._planner.solved(self.table.decisions)) is not None:
            if agent.aim:
                sort_shuffled_cards(self.known, self._planner.addresses)
            return index
        self.waiting_for, self.seen = question.seat, self.view(self._person)
        self.table.stop()

    def name(self, value: Any, seat: int) -> str:
        if seat == self._person:
            self.named.append(value)
        return super().name(value, seat)

    def offer(self, question: Question, seen_by: int) -> str:
        if seen_by != question.seat:
            return super().offer(question, seen_by)
        return "(you) has only one option" if len(question.options) == 1 else "(you) chooses"
