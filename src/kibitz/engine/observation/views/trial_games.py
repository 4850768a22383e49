"""Plays a trial game, and twins of it that differ only in what one seat cannot see."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from random import Random
from typing import Any, NoReturn

from kibitz.engine.core.observer import DRAW, ChanceEvent, Question
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.observation.views.view import SeatCopier, View
from kibitz.engine.replay.script import Fork, Script
from kibitz.rules.events import Lift
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS

CHOICE = "choice"


@dataclass(slots=True)
class TrialEvent:
    kind: str
    index: int
    count: int
    seen_by: int = ALL_SEATS
    name: str = ""  # of the card or the option
    cards: tuple[str, ...] = ()  # the hidden ones that it is about
    site: str = ""
    as_seen: str = ""  # by the seat that is watched


@dataclass(slots=True)
class TrialMoment:
    view: View
    sights: int  # the length of the seat's log
    offer: str
    unknown: set[str]  # the cards whose place the seat does not know
    hidden: set[Any]


@dataclass(slots=True)
class TrialGame:
    events: list[TrialEvent] = field(default_factory=list)
    moments: dict[int, TrialMoment] = field(default_factory=dict)  # by the number of events before each
    log: list[str] = field(default_factory=list)
    has_ended: bool = False
    diverges_at: int = sys.maxsize  # the first event that went another way than in the original


@dataclass(slots=True)
class Pick:
    seat: int | None
    site: str
    cards: list[Any]
    is_moved: bool = False


class TrialScript(Script[TrialEvent]):
    """Notes a game at random or, given an `original`, follows that but for the events in `varied`."""

    seat = 0
    original: TrialGame | None = None
    watched: Collection[int] = ()
    varied: Collection[int] = ()
    unknown: Collection[str] = ()  # the cards that may change places

    def __init__(self, worker: PythonWorker) -> None:
        super().__init__()
        self.random = Random(0)
        self.sites: dict[str, Counter[str]] = defaultdict(Counter)  # what became of the cards picked at each
        self._table = worker.table
        # It comes first, so that it has noted an event before the seats are told of it.
        worker.observe(self)
        self.views = SeatViews(worker)
        self.views.on_value_picked, self._histories, self._names = self._note_pick, self.views.histories, self.views.names

    def on_start(self) -> None:
        super().on_start()
        self.entries = () if self.original is None else self.original.events
        self.trial = TrialGame()
        self._picked: list[Pick] = []
        self._last_watched = max(self.watched, default=sys.maxsize)

    def covers(self, fork: Fork) -> bool:
        self._close_draw()
        return True

    def past_the_end(self, fork: Fork) -> None:
        if self.original is not None:
            self._stop_game()
        if isinstance(fork, Question):
            self.look(self.views.question)

    def index_of(self, before: TrialEvent, fork: Fork) -> int:
        if before.kind != (CHOICE if isinstance(fork, Question) else fork.kind):
            self._stop_game()
        if isinstance(fork, Question):
            self.look(self.views.question)
            return self._option_like(before, fork)
        if fork.kind != DRAW:
            if before.count != len(fork.outcomes):
                self._stop_game()
            return int(self.random.random() * before.count) if self._is_varying() else before.index
        if not self.varied:
            return before.index
        names = self._names.of(fork.outcomes)
        return self._like(before, names, [at for at, name in enumerate(names) if name in self.unknown])

    def _option_like(self, before: TrialEvent, question: Question) -> int:
        options = question.options
        if not self.varied or isinstance(options, range) or question.lean is not None or question.seat == self.seat:
            if before.index >= len(options):
                self._stop_game()
            return before.index
        names = self._names.of(options, question.seat, self.views.known)
        others = range(len(options)) if before.name not in names or self._is_varying() else ()
        return self._like(before, names, [at for at in others if self._looks_like(before, options[at])])

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        count = len(event.outcomes)
        if event.kind != DRAW:
            self._note(TrialEvent(event.kind, index, count, ALL_SEATS if event.cup is None else event.cup._viewers))
            return
        name = self._names.of([event.outcomes[index]])[0]
        self._histories.last_seen_by = 0
        self._note(TrialEvent(DRAW, index, count, 0, name, (name,)))

    def on_choice(self, question: Question, index: int) -> None:
        views, option = self.views, question.options[index]
        name = views.name(option, question.seat)
        event = TrialEvent(CHOICE, index, len(question.options), name=name, site=views.site)
        event.as_seen = views.concealed(option, self.seat, views.site)
        if event.as_seen != event.name and question.seat != self.seat:
            event.seen_by, event.cards = 0, tuple(self._hidden_cards_in(option))
        self._note(event)

    def look(self, question: Question | None) -> None:
        """Keep the seat's view, if this moment is watched."""
        self._close_draw()
        number, log = len(self.trial.events), self.views.log(self.seat)
        if self.original is not None and self.varied and log != self.original.log[: len(log)]:
            self._stop_game()
        if number not in self.watched:
            return
        offer = "" if question is None else f"{question.seat} {self.views.offer(question, self.seat)}"
        copier = SeatCopier(self._table.game, self.seat, self.views.known)
        unknown = set(self._names.of([card for card, _, _ in copier.unknown_cards()]))
        view = self.views.view(self.seat)
        self.trial.moments[number] = TrialMoment(view, len(log), offer, unknown, copier.hidden_cards())
        if number >= self._last_watched and question is not None:
            self._stop_game()

    def _note_pick(self, seat: int | None, value: Any, site: str) -> None:
        if self.original is None and (parts := list(self.views.hidden_parts(value))):
            hands = [pile for pile in self._histories.holders.values() if isinstance(pile, Pile) and _holds(seat, pile)]
            self.sites[site]["named"] += 1
            self.sites[site]["held"] += any(card in hand for card, _ in parts for hand in hands)
            self._picked.append(Pick(seat, site, [card for card, _ in parts]))

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        """A card that is moved by name was picked to be moved, if its last picker holds it."""
        pile, place, to, could_be_any = event
        if not could_be_any or pile._viewers == ALL_SEATS or self.views.known.is_paused:
            return
        card, recent = pile._cards[place], self._picked[-4 * self._table.players - 16 :]
        picks = [each for each in recent if not each.is_moved and any(_same(part, card) for part in each.cards)]
        if picks and (_holds(picks[-1].seat, pile) or pile._viewers == 0):
            by_site = {each.site: each for each in picks if each.seat == picks[-1].seat}
            for site, each in by_site.items():
                each.is_moved = True
                self.sites[site]["moved"] += 1
                self.sites[site]["face down"] += to._viewers != ALL_SEATS
                self.sites[site]["moved by it alone"] += len(by_site) == 1

    def _hidden_cards_in(self, option: Any) -> list[str]:
        return self._names.of([card for card, _ in self.views.hidden_parts(option)])

    def _looks_like(self, before: TrialEvent, option: Any) -> bool:
        is_unknown = all(card in self.unknown for card in self._hidden_cards_in(option))
        return is_unknown and self.views.concealed(option, self.seat, self.views.site) == before.as_seen

    def _like(self, before: TrialEvent, names: list[str], stand_ins: list[int]) -> int:
        """The same card or option as in the original, unless it is to vary or has gone."""
        others = [at for at in stand_ins if names[at] != before.name]
        if before.name in names and not (self._is_varying() and others):
            is_there = before.index < len(names) and names[before.index] == before.name
            return before.index if is_there else names.index(before.name)
        if not others or before.seen_by >> self.seat & 1:
            self._stop_game()
        return others[int(self.random.random() * len(others))]

    def _close_draw(self) -> None:
        """Who sees a card is known only once it has landed."""
        if self.trial.events and self.trial.events[-1].kind == DRAW:
            self.trial.events[-1].seen_by |= self._histories.last_seen_by

    def _note(self, event: TrialEvent) -> None:
        number = len(self.trial.events)
        before = event if self.original is None else self.original.events[number]
        if (event.name or event.index) != (before.name or before.index):
            self.trial.diverges_at = min(self.trial.diverges_at, number)
        self.trial.events.append(event)

    def _is_varying(self) -> bool:
        return len(self.trial.events) in self.varied

    def _stop_game(self) -> NoReturn:
        self._table.max_steps = 0
        self._table.stop()


def _holds(seat: int | None, pile: Pile[Any]) -> bool:
    return pile._viewers != ALL_SEATS and (seat is None or bool(pile._viewers >> seat & 1))


def _same(part: Any, card: Any) -> bool:
    return type(part) is type(card) and bool(part == card)
