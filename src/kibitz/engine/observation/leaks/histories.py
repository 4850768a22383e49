"""Plays a game at random while noting all that one seat sees, and plays it again with one hidden event changed."""

import math
import sys
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from kibitz.engine.core.observer import DRAW, ChanceEvent, Question
from kibitz.engine.core.streams import below
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.leaks.variables import Path, variables
from kibitz.engine.observation.live_variables import site_of
from kibitz.engine.replay.script import Fork, Script
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift, SealedOffer
from kibitz.rules.pile import Pile
from kibitz.rules.seen import is_plain, label
from kibitz.rules.source.call_stack import users_calls
from kibitz.rules.source.places import Place

Outcome = TypeVar("Outcome")

OFFERS = "the options"  # stands as a field's name for what `choose_together` offers to the other seats
_PENDING_PER_SEAT = 8  # a card may be moved this many choices after it was picked


@dataclass(frozen=True, slots=True)
class Picks:
    """The lines of the rules that choose, by what `find_picks` has learnt of them."""

    cards: frozenset[str] = frozenset()  # the option holds a card that then leaves the chooser's hand
    names: Mapping[str, frozenset[str]] = field(default_factory=dict)  # it stands for one, unless it is among these
    others: frozenset[str] = frozenset()  # it equals a card only by chance
    private_asks: frozenset[str] = frozenset()  # `ask` depends on what other seats cannot see


class Choice(NamedTuple):
    """Another seat's."""

    seat: int
    site: str
    ask: str | None
    options: list[Any]
    sights: int  # how many came before its answer
    item: Any  # that `choose_some` asks about, if it is a plain value and no card


class HiddenMove(NamedTuple):
    """The rules have taken a card of their choosing from a pile that the seat does not see."""

    card: Any
    viewers: int


@dataclass(slots=True)
class SeenEvent:
    outcome: Any  # an index, a card or an option
    is_hidden: bool = False  # whether it could have gone another way, with the seat none the wiser
    card: Any = None  # of a hidden choice: the card in the option, which its chooser went on to move
    others: Sequence[Any] = ()  # and the cards that lay with it
    moved_after: int = -1  # this many events
    place: Place | None = None  # of the choice
    is_sealed: bool = False
    is_by_name: bool = False  # the option only stands for the card


@dataclass(slots=True)
class ChoicePoint:
    """A choice of the seat's."""

    events: int  # how many came before
    variables: dict[Path, Any]
    lines: list[Place]  # of each call


@dataclass(slots=True)
class History:
    events: list[SeenEvent] = field(default_factory=list)
    sights: list[Any] = field(default_factory=list)
    moments: list[ChoicePoint] = field(default_factory=list)
    choices: dict[int, Choice] = field(default_factory=dict)  # by the number of the event
    moves: dict[int, HiddenMove] = field(default_factory=dict)  # by the number of the sight


class HistoryScript(Script[SeenEvent]):
    """Notes a game at random or, given an `original`, follows that for as long as the seat sees the same."""

    seat = 0
    original: History | None = None
    changed = -1  # the event that is to go another way
    secrets_from = 0  # variables are noted only after this event
    values_left = math.inf  # that it may still note, in all games
    variant = 0  # a random state, which says what other way
    last_moment = sys.maxsize
    picks = Picks()
    is_probe = False  # whether the event to change is a choice that may go any other way

    def __init__(self, table: PythonTable) -> None:
        super().__init__()
        self._table = table

    def on_start(self) -> None:
        super().on_start()
        players = self._table.players
        self.entries = () if self.original is None else self.original.events
        self.history, self.known = History(), Knowledge(players)
        self._table.track(self.known)
        self._table.keeps_tallies = False  # rules cannot read one
        self._pile_numbers: dict[Pile[Any], int] = {}
        self._is_lifting = False
        self._offers: dict[int, SealedOffer] = {}  # by seat
        self._swapped: tuple[Any, ...] = ()  # the two cards that have changed places
        self._unmoved: deque[tuple[SeenEvent, Choice]] = deque(maxlen=_PENDING_PER_SEAT * min(players, 8))

    @property
    def hides_anything(self) -> bool:
        return bool(self.known.piles or self.known.cups)

    def _see(self, *sight: Any) -> None:
        sights, original = self.history.sights, self.original
        if self.values_left < 0 or (original is not None and original.sights[len(sights) : len(sights) + 1] != [sight]):
            self._table.stop()
        sights.append(sight)

    def _sees(self, holder: Pile[Any] | Dice) -> bool:
        return bool(holder._viewers >> self.seat & 1)

    def _number(self, pile: Pile[Any]) -> int:
        return self._pile_numbers.setdefault(pile, len(self._pile_numbers))

    def _face(self, pile: Pile[Any], place: int) -> Any:
        return pile._cards[place] if self._sees(pile) and not pile._is_loose(place) else None

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        if not self.known.is_paused:
            self._is_lifting = True
            self._see("lift", self._number(event.pile), self._face(event.pile, event.place))
            if event.could_be_any and not self._sees(event.pile):
                self._note_move(event.pile, event.pile._cards[event.place])

    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        if not self.known.is_paused:
            self._is_lifting = False
            self._see("lay", self._number(event.pile), self._face(event.pile, event.place))

    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        if viewers >> self.seat & 1:
            self._see("show", self._number(pile), list(pile._cards))

    def on_throw(self, cup: Dice) -> None:
        self._look_at_dice()

    def _look_at_dice(self) -> None:
        for cup in self.known.cups:
            self._see("dice", len(cup) if cup._unknown >> self.seat & 1 else list(cup))

    def _note_move(self, pile: Pile[Any], card: Any) -> None:
        self.history.moves[len(self.history.sights) - 1] = HiddenMove(card, pile._viewers)
        met: set[int] = set()  # the seats with a later choice
        for event, choice in reversed(self._unmoved):
            is_latest, site = choice.seat not in met, choice.site
            met.add(choice.seat)
            if event.is_hidden:
                continue
            if site in self.picks.names:
                is_pick = bool(choice.options and pile._viewers >> choice.seat & 1)
                is_pick = is_pick and not self._is_open_word(event.outcome, site)
            else:
                may_be = site in self.picks.cards or (is_latest and site not in self.picks.others)
                is_pick = may_be and holds(event.outcome, card) and _are_cards(choice.options, pile._cards)
            if is_pick:
                event.is_hidden, event.card, event.others = True, card, list(pile._cards)
                event.is_by_name, event.moved_after = site in self.picks.names, len(self.history.events)
                if site in self.picks.cards or event.is_by_name:
                    return

    def _is_card(self, value: Any) -> bool:
        return any(value in pile._cards for pile in self.known.piles)

    def _is_open_word(self, option: Any, site: str) -> bool:
        return isinstance(option, str) and label(option) in self.picks.names.get(site, ())

    def outcome(self, event: ChanceEvent) -> int | None:
        self._see(event.kind == DRAW, len(event.outcomes), event.weights and list(event.weights))
        return self.follow(event)

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        outcome, holder = (event.outcomes[index], event.pile) if event.kind == DRAW else (index, event.cup)
        is_hidden = holder is not None and (self._is_lifting or not self._sees(holder))
        if event.kind == DRAW and not is_hidden:
            self._see("look", outcome)
        self.history.events.append(SeenEvent(outcome, is_hidden and len(event.outcomes) > 1))

    def on_sealed_offer(self, event: SealedOffer) -> None:
        self._offers[event.seat] = event

    def on_foresee(self, seat: int, options: int) -> None:
        if seat == self.seat and options > 1:
            self._note_moment()

    def on_question(self, question: Question) -> None:
        seat, ask, about, options, lean, sealed, _ = question
        self._offers, self._calls = {}, users_calls()
        self._site = site = site_of(self._calls)
        if seat == self.seat:
            self._see("offer", _all_as_seen(options), _as_seen(about))
            if not sealed and len(options) > 1:
                self._note_moment()
        else:
            offered = [] if isinstance(options, range) or lean is not None else list(map(_as_seen, options))
            is_word = lean is not None and is_plain(about) and not self._is_card(about)
            choice = Choice(seat, site, ask, offered, len(self.history.sights) + 1, about if is_word else None)
            self.history.choices[len(self.history.events)] = choice
        self._see("choice", seat, None if seat != self.seat and site in self.picks.private_asks else ask)

    def on_choice(self, question: Question, index: int) -> None:
        event = SeenEvent(_as_seen(question.options[index]), is_sealed=question.sealed)
        if question.seat != self.seat and not isinstance(question.options, range):
            self._unmoved.append((event, self.history.choices[len(self.history.events)]))
            event.place = self._calls[-1].line
        self.history.events.append(event)

    def index_of(self, before: SeenEvent, fork: Fork) -> int:
        if isinstance(fork, Question):
            return self._option_like(before, _all_as_seen(fork.options))
        if fork.kind != DRAW:
            index: int = before.outcome
            return self._other(range(len(fork.outcomes)), index) if self._is_changing() else index
        if self._is_changing():
            self._swapped = before.outcome, self._other(fork.outcomes, before.outcome)
        return self._place_of(before, fork.outcomes, may_swap=True)

    def _option_like(self, before: SeenEvent, options: Sequence[Any]) -> int:
        if before.is_by_name or (self.is_probe and self._is_changing()):
            if self._is_changing() or before.outcome not in options:
                stand_ins = [option for option in options if not self._is_open_word(option, self._site)]
                return options.index(self._other(stand_ins, before.outcome))
        elif self._is_changing():
            self._swapped = before.card, self._other(before.others, before.card)
        return self._place_of(before, options, may_swap=before.is_hidden)

    def _note_moment(self) -> None:
        self._look_at_dice()
        self._see("moment")
        events, calls = len(self.history.events), users_calls()
        found = variables(self._table.game, calls, self._table.constants) if events > self.secrets_from else {}
        self.values_left -= len(found)
        for seat, offered, is_from_hand, _ in self._offers.values():
            if seat != self.seat and not is_from_hand and not isinstance(offered, Pile):
                found[OFFERS, seat] = list(map(_as_seen, offered))
        self.history.moments.append(ChoicePoint(events, found, [call.line for call in calls]))
        if len(self.history.moments) > self.last_moment:
            self._table.stop()

    def _is_changing(self) -> bool:
        return len(self.history.events) == self.changed

    def _other(self, outcomes: Sequence[Outcome], former: Outcome) -> Outcome:
        for _ in range(8):
            if outcomes:
                index, self.variant = below(self.variant, len(outcomes))
                if outcomes[index] != former:
                    return outcomes[index]
        self._table.stop()

    def _place_of(self, before: SeenEvent, outcomes: Sequence[Any], may_swap: bool) -> int:
        if not self._is_changing() and before.outcome in outcomes:
            return outcomes.index(before.outcome)
        if not may_swap or (twin := _exchanged(before.outcome, self._swapped)) not in outcomes:
            self._table.stop()
        return outcomes.index(twin)


def _all_as_seen(options: Sequence[Any]) -> Sequence[Any]:
    return options if isinstance(options, range) else list(map(_as_seen, options))


def _as_seen(option: Any) -> Any:
    """Lists and dicts may change after they have been offered."""
    if type(option) in (list, tuple):
        return tuple(map(_as_seen, option))
    return tuple(option.items()) if isinstance(option, dict) else option


def holds(option: Any, card: Any) -> bool:
    return bool(option == card) or (isinstance(option, tuple) and any(holds(part, card) for part in option))


def _are_cards(options: list[Any], cards: list[Any]) -> bool:
    """A bid or a claim may equal a card by chance, but then few of the other options do."""
    strangers = sum(isinstance(option, (int, str)) and option not in cards for option in options)
    return strangers <= 1 or not isinstance(cards[0], (int, str))


def _exchanged(outcome: Any, cards: tuple[Any, ...]) -> Any:
    if outcome in cards:
        return cards[1 - cards.index(outcome)]
    return tuple(_exchanged(part, cards) for part in outcome) if isinstance(outcome, tuple) else outcome
