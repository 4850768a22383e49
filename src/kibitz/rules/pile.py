"""Piles of cards. Both engines run this source."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, Generic, TypeVar, overload

from kibitz.rules.dialect import (
    apart,
    index_of,
    insert_in_order,
    note_secrets,
    packs_before,
    piles_may_be_large,
    piles_may_lag,
    pour,
    report_secrets,
    secrets_matter,
    shared,
    unobserved,
)
from kibitz.rules.errors import RulesError
from kibitz.rules.events import Lay, Lift, Reading
from kibitz.rules.large_piles import Backlog, insert_sorted
from kibitz.rules.numpy_values import plain
from kibitz.rules.seats import EVERYONE, NOBODY, Viewers, check_viewers, viewer_mask
from kibitz.rules.table import observer, report_read, table
from kibitz.rules.value_order import has_fixed_order

Card = TypeVar("Card")
# CPython is slow to look up an enum's member, and piles are read all the time.
_PLACES, _SEARCH, _ALL = Reading.PLACES, Reading.SEARCH, Reading.ALL

_MANY = 64  # up to so many cards, the plainest way is the quickest


class _Whole(Enum):
    PILE = "the whole pile"  # None may be a card


class Pile(Generic[Card]):
    """Cards in order, index 0 at the bottom. Reads like a list, and changes only through its own methods.

    Shuffles are lazy: `_loose` cards, from index `_base` up, are in no order yet. Chance settles them from
    the top, one at a time, when a card is drawn or its place is read.

    In native code a large pile with no order may have a `Backlog`. So `_catch_up` comes before reading its cards.
    """

    _kibitz_conserved = "_cards"
    _number = 0  # by which a `Tracker` knows it

    def __init__(self, cards: Iterable[Card] = (), seen_by: Viewers = EVERYONE, *, ordered: bool = True) -> None:
        self._cards: list[Card] = []
        self._base = 0
        self._loose = 0
        self._viewers = viewer_mask(seen_by)
        self._unknown = 0  # a bit for each seat from which this pile keeps a secret; only the solver tracks it
        self._missed = 0  # likewise, for secrets that were mixed away unseen: a variable may still hold them
        self._tokens: list[int] = []  # these two are the business of `Knowledge`
        self._is_enlisted = False
        self._backlog: Backlog | None = None
        self.seen_by = seen_by
        self.ordered = ordered
        for card in cards:
            self._put(card)

    @shared
    def shuffle(self) -> None:
        if self.ordered:
            if (watcher := observer()) is not None:
                watcher.on_shuffle(self)
            self._mix_away(self._unknown)
            self._base = 0
            self._loose = len(self._cards)

    @shared
    def draw(self, to: "Pile[Card]", *, refill: "Pile[Card] | None" = None) -> Card:
        """Move the top card to another pile, and return it. If there is none, shuffle `refill` in first."""
        _check_pile(to)
        if refill is not None and not self._cards:
            _check_pile(refill)
            refill.move_all(self)
            self.shuffle()
        if not self._cards:
            raise RulesError("cannot draw from an empty pile", "Test the pile first, or pass refill=discards.")
        self._pass_secrets(to, -1 if not self.ordered or self._base + self._loose == len(self._cards) else 0, 1)
        watcher = observer()
        if watcher is not None:
            watcher.on_draw(self)
        index = len(self._cards) - 1 if self.ordered else table().draw(self._cards, 0, len(self._cards))
        if watcher is not None:
            watcher.on_lift(Lift(self, index, to, not self.ordered))
        card = self._take_top() if self.ordered else self._take(index)
        self._drop_spent_secrets()
        place = to._put(card)
        if watcher is not None:
            watcher.on_lay(Lay(to, place, len(to._cards) - 1))
        return card

    @shared
    def deal(self, to: "Pile[Card]", count: int, *, refill: "Pile[Card] | None" = None) -> None:
        """Draw `count` cards to another pile, one at a time."""
        count = count if isinstance(count, int) else plain(count)
        if not isinstance(count, int) or count < 0:
            raise RulesError(f"cannot deal {count!r} cards")
        available = len(self._cards) + (0 if refill is None else len(refill))
        if count > available:
            raise RulesError(
                f"cannot deal {count} card{'s' * (count != 1)} from a pile of {available}",
                "Deal min(count, len(pile)), or pass refill=discards.",
            )
        if refill is None and self._deals_plainly(to):
            pour(self._cards, to._cards, count)
            return
        for _ in range(count):
            self.draw(to, refill=refill)

    @shared
    def move(self, card: Card, to: "Pile[Card]", *, bottom: bool = False) -> None:
        """Move the lowest card that equals `card` onto another pile, or under it. Shuffled cards stay shuffled."""
        _check_pile(to)
        self._catch_up()
        index = self._find(card)
        self._pass_secrets(to, ~self._viewers if len(self._cards) > 1 else 0, 1)
        if (watcher := observer()) is not None:
            watcher.on_lift(Lift(self, index, to, True))
        moved = self._cards.pop(index)
        if self._loose:
            if self._base and index < self._base:
                self._base -= 1
            elif index < self._base + self._loose:
                self._drop_loose()
        self._drop_spent_secrets()
        if bottom and to.ordered:
            to._cards.insert(place := 0, moved)
            if to._loose:
                to._base += 1
        else:
            place = to._put(moved)
        if watcher is not None:
            watcher.on_lay(Lay(to, place, len(to._cards) - 1))

    @shared
    def move_all(self, to: "Pile[Card]") -> None:
        """Put the whole pile on top of another, in the same order."""
        _check_pile(to)
        if to is self:
            return
        self._catch_up()
        self._pass_secrets(to, 0, len(self._cards))
        if (watcher := observer()) is not None:
            if to.ordered and not self.ordered:
                watcher.on_shuffle(self)
            watcher.on_lift_all(self)
        if not to.ordered:
            for card in self._cards:
                place = to._put(card)
                if watcher is not None:
                    watcher.on_lay(Lay(to, place, len(to._cards) - 1))
        else:
            loose = self._loose if self.ordered else len(self._cards)
            if loose:
                to._settle()
                to._base = len(to._cards) + self._base
                to._loose = loose
            to._cards.extend(self._cards)
            if watcher is not None:
                for place in range(len(to._cards) - len(self._cards), len(to._cards)):
                    watcher.on_lay(Lay(to, place, place))
        self._cards.clear()
        if self._loose:
            self._base = self._loose = 0

    def show(self, to: Viewers = EVERYONE, *, card: Card | _Whole = _Whole.PILE) -> None:
        """Those seats see what is here now, or only the highest card that equals `card`."""
        check_viewers(to)
        if not isinstance(card, _Whole):
            place = self._highest(card)
            if (watcher := observer()) is not None:
                watcher.on_show_card(self, place, viewer_mask(to))
            return
        self._settle()
        if (watcher := observer()) is not None:
            watcher.on_show(self, viewer_mask(to))
        if secrets_matter():
            self._hide_from(self._unknown & ~viewer_mask(to))

    @property
    def top(self) -> Card:
        report_read(self, _PLACES, -1)
        self._check_ordered()
        if not self._cards:
            raise RulesError("an empty pile has no top card", "Test the pile first: `if pile:`.")
        if self._loose:
            self._settle_some(len(self._cards) - 1)
        return self._cards[-1]

    def count(self, card: Card) -> int:
        report_read(self, _SEARCH, card)
        self._catch_up()
        return self._cards.count(card)

    def index(self, card: Card) -> int:
        report_read(self, _SEARCH, card)
        self._check_ordered()
        self._settle()
        return self._find(card)

    def __len__(self) -> int:
        return len(self._cards)

    def __contains__(self, card: object) -> bool:
        report_read(self, _SEARCH, card)
        self._catch_up()
        return card in self._cards

    def __iter__(self) -> Iterator[Card]:
        if piles_may_lag():
            return self._keeping_up(iter(self._in_order()))
        return iter(self._in_order())

    def __reversed__(self) -> Iterator[Card]:
        if piles_may_lag():
            return self._keeping_up(reversed(self._in_order()))
        return reversed(self._in_order())

    @overload
    def __getitem__(self, index: int) -> Card: ...
    @overload
    def __getitem__(self, index: slice) -> list[Card]: ...
    def __getitem__(self, index: int | slice) -> Card | list[Card]:
        report_read(self, _PLACES, index)
        self._check_ordered()
        if isinstance(index, slice):
            self._settle()
            return self._cards[index]
        if not -len(self._cards) <= index < len(self._cards):
            raise RulesError(f"a pile of {len(self._cards)} has no card at index {index}")
        if self._loose:
            self._settle_some(index + len(self._cards) if index < 0 else index)
        return self._cards[index]

    def __add__(self, other: Iterable[Card]) -> list[Card]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Card]) -> list[Card]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        """A pile equals a list of its cards, but no other pile: two empty hands are still two hands."""
        if isinstance(other, list):
            return len(other) == len(self._cards) and list(self) == other
        return self is other

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        report_read(self, _ALL)
        self._catch_up()
        return f"Pile({self._cards!r}{', shuffled' if self._loose > 1 else ''})"

    @shared
    def _deals_plainly(self, to: "Pile[Card]") -> bool:
        """Whether a draw would take no chance, and nobody would take note of it."""
        if type(self) is not Pile or type(to) is not Pile or secrets_matter() or observer() is not None:
            return False
        return self.ordered and to.ordered and not self._loose and to._cards is not self._cards

    @shared
    def _put(self, card: Card) -> int:
        index = len(self._cards)
        if self.ordered:
            self._cards.append(card)
            return index
        if piles_may_be_large() and index > _MANY and has_fixed_order(card):
            if not piles_may_lag() or observer() is not None:
                return insert_sorted(self._cards, card)
            self._own_backlog().put(self._cards, card)
            return index
        self._catch_up()
        return insert_in_order(self._cards, card)

    @shared
    def _take(self, index: int) -> Card:
        if piles_may_lag() and len(self._cards) > _MANY and observer() is None:
            card: Card = self._own_backlog().take(self._cards, index)
            return card
        self._catch_up()
        return self._cards.pop(index)

    @shared
    def _own_backlog(self) -> Backlog:
        if self._backlog is None:
            self._backlog = Backlog()
        return self._backlog

    @shared
    def _catch_up(self) -> None:
        if self._backlog is not None:
            self._backlog.catch_up(self._cards)

    def _keeping_up(self, cards: Iterator[Card]) -> Iterator[Card]:
        """The loop's body may change this very pile."""
        self._catch_up()
        for card in cards:
            yield card
            self._catch_up()

    @shared
    def _take_top(self) -> Card:
        cards = self._cards
        if not self._loose or self._base + self._loose != len(cards):
            return cards.pop()
        index = self._base + table().draw(cards, self._base, self._loose)
        card = cards[index]
        cards[index] = cards[-1]
        cards.pop()
        self._drop_loose()
        return card

    @shared
    def _find(self, card: Card) -> int:
        index = index_of(self._cards, card)
        if index < 0:
            raise RulesError(f"{card!r} is not in this pile")
        return index

    def _highest(self, card: Card) -> int:
        self._catch_up()
        self._find(card)
        place = len(self._cards) - 1
        while True:
            self._settle_some(place)
            if self._cards[place] == card:
                return place
            place -= 1

    @shared
    def _is_loose(self, place: int) -> bool:
        return self._base <= place < self._base + self._loose

    def _in_order(self) -> list[Card]:
        report_read(self, _ALL)
        self._catch_up()
        self._settle()
        return self._cards

    @shared
    def _settle(self) -> None:
        if self._loose:
            self._settle_some(0)

    @apart
    def _settle_some(self, index: int) -> None:
        while self._loose and index < self._base + self._loose:
            self._settle_one()

    @unobserved
    def _settle_one(self) -> None:
        cards = self._cards
        highest = self._base + self._loose - 1
        if (watcher := observer()) is not None:
            watcher.on_draw(self)
        index = self._base + table().draw(cards, self._base, self._loose)
        cards[index], cards[highest] = cards[highest], cards[index]
        if secrets_matter() and self._loose > 1:
            self._hide_from(self._unknown | ~self._viewers)
        self._drop_loose()

    @shared
    def _drop_loose(self) -> None:
        self._loose -= 1
        # Positions are compared as bytes, so a settled pile must not remember where its shuffled cards lay.
        if self._base and not self._loose:
            self._base = 0

    def _pass_secrets(self, to: "Pile[Card]", could_be_any_to: int, count: int) -> None:
        """Before cards move. `could_be_any_to` has a bit for each seat that cannot tell which ones do."""
        if secrets_matter() and count:
            unknown = ~to._viewers & (could_be_any_to | self._unknown)
            mixed = 0
            if to.ordered and not self.ordered and count > 1:
                mixed = unknown
            elif to._cards and not to.ordered:
                # A deal that fills a hand card by card mixes nothing that was a secret before.
                mixed = unknown | to._unknown if count > 1 or to is self else unknown & self._unknown
            if count == len(self._cards):
                self._hide_from(0)
            to._hide_from(to._unknown | unknown)
            to._mix_away(mixed)

    def _hide_from(self, seats: int) -> None:
        self._unknown = note_secrets(self._unknown, seats | self._missed)

    def _mix_away(self, seats: int) -> None:
        """Whatever is shown from now on, these seats will not learn which card lay where."""
        if secrets_matter():
            self._missed |= seats & self._unknown

    def _drop_spent_secrets(self) -> None:
        """After a card has left. The order of those that are still shuffled is chance, and no secret."""
        if secrets_matter() and self._loose == len(self._cards):
            self._hide_from(0)

    def _kibitz_tidy(self) -> None:
        """Before a position is saved: sort the shuffled cards, so that equal positions have equal bytes."""
        if secrets_matter():
            report_secrets(~self._viewers if self._cards else 0, self._unknown, not self.ordered, self._missed)
        if self._loose:
            sort_stretch(self._cards, self._base, self._base + self._loose, packs_before)

    def _check_ordered(self) -> None:
        if not self.ordered:
            raise RulesError("a pile with ordered=False has no positions to read", "Loop over it, or draw from it.")


def pass_round(piles: Iterable[Pile[Card]], step: int = 1) -> None:
    """Each pile's cards go to the pile `step` places on. The piles keep their `seen_by`."""
    ring = list(piles)
    in_transit: list[Pile[Card]] = []
    for pile in ring:
        _check_pile(pile)
        in_transit.append(Pile(seen_by=NOBODY, ordered=pile.ordered))
        if (watcher := observer()) is not None:
            watcher.on_pass_round(in_transit[-1])
        pile.move_all(in_transit[-1])
    for place, cards in enumerate(in_transit):
        cards.move_all(ring[(place + step) % len(ring)])


@shared
def sort_stretch(cards: list[Any], start: int, stop: int, goes_before: Callable[[Any, Any], bool]) -> None:
    for end in range(start + 1, stop):
        card, index = cards[end], end
        while index > start and goes_before(card, cards[index - 1]):
            cards[index] = cards[index - 1]
            index -= 1
        cards[index] = card


@shared
def _check_pile(pile: Any) -> None:
    if not isinstance(pile, Pile):
        raise RulesError(f"cards move between piles, and this is a {type(pile).__name__}", "Make it a Pile().")
