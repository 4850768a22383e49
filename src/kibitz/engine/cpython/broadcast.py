"""Passes the events of piles and dice on to a table's observers."""

from collections.abc import Sequence
from typing import Any

from kibitz.engine.core.observer import DRAW, PICK, ROLL, ChanceEvent
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift, Observer, SealedOffer, SubsetItem
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS


class Broadcast(Observer[Pile[Any], Dice]):
    """`known` tracks who knows which card, and hears of each event last. It lasts for one game."""

    def __init__(self, observers: Sequence[Observer[Pile[Any], Dice]], known: Observer[Pile[Any], Dice]) -> None:
        self._all, self._known = [*observers, known], known
        self.settles_hands = all(each.settles_hands for each in observers)
        # What the rules have said of the next chance.
        self._options: Sequence[Any] | None = None
        self._pile: Pile[Any] | None = None
        self._cup: Dice | None = None
        self._seen_by = ALL_SEATS

    def hand_over(self, known: Observer[Pile[Any], Dice]) -> None:
        self._all[-1] = self._known = known

    @property
    def is_paused(self) -> bool:
        return self._known.is_paused

    @is_paused.setter
    def is_paused(self, is_paused: bool) -> None:
        self._known.is_paused = is_paused

    def described(self, event: ChanceEvent) -> ChanceEvent:
        """With all that the rules have said of it."""
        options, self._options, seen_by = self._options, None, self.next_seen_by()
        if event.kind == DRAW:
            return ChanceEvent(DRAW, event.outcomes, cards=event.cards, pile=self._pile)
        if options is not None:
            return ChanceEvent(PICK, options, event.weights, seen_by=seen_by)
        return ChanceEvent(ROLL, event.outcomes, cup=self._cup, seen_by=seen_by)

    def next_seen_by(self) -> int:
        """Who sees the outcome that is about to be asked for."""
        seen_by, self._seen_by = self._seen_by, ALL_SEATS
        return seen_by

    def on_pick(self, options: Sequence[Any]) -> None:
        self._options = options
        self._known.on_pick(options)

    def on_draw(self, pile: Pile[Any]) -> None:
        self._pile = pile

    def on_unseen_roll(self) -> None:
        self._seen_by = 0
        self._known.on_unseen_roll()

    def on_secret(self, viewers: int) -> None:
        self._seen_by = viewers
        self._known.on_secret(viewers)

    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        for each in self._all:
            each.on_show_card(pile, place, viewers)

    def on_announce(self, value: Any, viewers: int) -> None:
        for each in self._all:
            each.on_announce(value, viewers)

    def on_throw(self, cup: Dice) -> None:
        self._cup = cup
        for each in self._all:
            each.on_throw(cup)

    def on_show_dice(self, cup: Dice, viewers: int) -> None:
        self._cup = None
        for each in self._all:
            each.on_show_dice(cup, viewers)

    def on_shuffle(self, pile: Pile[Any]) -> None:
        for each in self._all:
            each.on_shuffle(pile)

    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        for each in self._all:
            each.on_show(pile, viewers)

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        for each in self._all:
            each.on_lift(event)

    def on_lift_all(self, pile: Pile[Any]) -> None:
        for each in self._all:
            each.on_lift_all(pile)

    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        for each in self._all:
            each.on_lay(event)

    def on_pass_round(self, in_transit: Pile[Any]) -> None:
        for each in self._all:
            each.on_pass_round(in_transit)

    def on_sealed_offer(self, event: SealedOffer) -> None:
        for each in self._all:
            each.on_sealed_offer(event)

    def on_picked(self, option: Any) -> None:
        self._known.on_picked(option)

    def on_subset_item(self, event: SubsetItem) -> None:
        for each in self._all:
            each.on_subset_item(event)

    def hand_behind(self, seat: int, options: Any) -> tuple[Pile[Any], list[Any]] | None:
        return self._known.hand_behind(seat, options)
