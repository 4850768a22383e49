"""Sums up all that each seat has seen, as one word: its information state. This is compiled with the rules.

It notes the same sights as a `Witness` does, but for several seats at once, and within the game's own memory. So a
position that is saved includes them.
"""

from collections.abc import Callable, Sequence
from typing import Any

from kibitz.compiler.intrinsics import in_strategy
from kibitz.engine.core.relay import Relay
from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account.outlines import key_of, users_line
from kibitz.engine.observation.account.records import NO_SEAT, account
from kibitz.engine.observation.account.tracker import TableLayout, Tracker, mixed
from kibitz.engine.observation.account.witness import (
    ANNOUNCED,
    ASKED,
    LAID,
    LIFTED,
    OFFERED,
    ROLLED,
    SETTLED,
    SHOWN,
    SHUFFLED,
    TAKEN,
    THROWN,
)
from kibitz.rules.dialect import add_words, apart, shared
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift, Observer, SealedOffer, SubsetItem
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS


def next_observer() -> Observer[Pile[Any], Dice] | None:
    """Who would be told of each event otherwise."""
    return None


def watched_seats() -> int:
    """A bit for each seat whose information state is wanted."""
    return ALL_SEATS


def outside_strategies(states: "InformationStates") -> Callable[[], "InformationStates | None"]:
    return lambda: None if in_strategy() else states


@apart
def _number_of(holder: Any, from_the_start: list[Any], made_in_play: list[Any]) -> int:
    for number, known in enumerate(from_the_start):
        if known is holder:
            return number
    for number, known in enumerate(made_in_play):
        if known is holder:
            return -1 - number
    made_in_play.append(holder)
    return -len(made_in_play)


class InformationStates(Tracker):
    """It asks its base only who sees an option. Which cards a seat can place is for the next observer to track."""

    def __init__(self, layout: TableLayout) -> None:
        self._is_paused = False
        super().__init__(layout, is_strict=False)
        self.seen = [0] * layout.players
        self.unordered = [
            0
        ] * layout.players  # the sum of the cards that have arrived in no order, since the last sight
        self.of_mover = 0  # at a question
        self.is_plain_roll = True
        self.is_settling = self.is_one_card = self.begins_subset = False
        self.sees_draw = self.leaving = 0  # the seats that see a shuffled card settle, and a card leave its pile
        self.sealed: list[tuple[int, int, int]] = []  # choices that are yet to be shown: the viewers, seat and key

    @property
    def is_paused(self) -> bool:
        return self._is_paused

    @is_paused.setter
    def is_paused(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        if (other := next_observer()) is not None:
            other.is_paused = is_paused

    @apart
    def tell(self, what: int, seats: int, in_the_open: int, viewers: int, secret: int) -> None:
        """The seats see that it happens. Those of them that are viewers see the secret too."""
        for seat in range(0 if self._is_paused else self.players):
            if (seats & watched_seats()) >> seat & 1:
                sight = mixed(mixed(self.unordered[seat], what), in_the_open)
                self.seen[seat] = mixed(self.seen[seat], mixed(sight, mixed(1, secret) if viewers >> seat & 1 else 0))
                self.unordered[seat] = 0

    def _pile_number(self, pile: Pile[Any]) -> int:
        return _number_of(pile, self.layout.piles, self.piles)

    def _cup_number(self, cup: Dice) -> int:
        return _number_of(cup, self.layout.cups, self.cups)

    # Piles.

    def on_shuffle(self, pile: Pile[Any]) -> None:
        if (other := next_observer()) is not None:
            other.on_shuffle(pile)
        self.tell(SHUFFLED, ALL_SEATS, self._pile_number(pile), 0, 0)

    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        if (other := next_observer()) is not None:
            other.on_show(pile, viewers)
        self.tell(SHOWN, ALL_SEATS, self._pile_number(pile), viewers, key_of(pile._cards))

    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        if (other := next_observer()) is not None:
            other.on_show_card(pile, place, viewers)
        where = mixed(self._pile_number(pile), 0 if pile._viewers or not pile.ordered else place)
        self.tell(SHOWN, ALL_SEATS, where, viewers, key_of(pile._cards[place]))

    def on_draw(self, pile: Pile[Any]) -> None:
        if (other := next_observer()) is not None:
            other.on_draw(pile)
        self.is_settling, self.sees_draw = pile.ordered, pile._viewers

    def after_draw(self, key: int) -> None:
        if self.is_settling:
            self.tell(SETTLED, self.sees_draw, key, 0, 0)
        self.is_settling, self.sees_draw = False, 0

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        if (other := next_observer()) is not None:
            other.on_lift(event)
        pile, place, to, could_be_any = event
        self.leaving, self.is_one_card = 0 if pile._is_loose(place) else pile._viewers, True
        self.is_settling, self.sees_draw = False, 0
        self.tell(LIFTED, ALL_SEATS, mixed(mixed(self._pile_number(pile), self._pile_number(to)), could_be_any), 0, 0)

    def on_lift_all(self, pile: Pile[Any]) -> None:
        if (other := next_observer()) is not None:
            other.on_lift_all(pile)
        self.tell(LIFTED, ALL_SEATS, self._pile_number(pile), 0, 0)

    @apart
    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        if (other := next_observer()) is not None:
            other.on_lay(event)
        pile, place, cards_before = event
        viewers, key = self.leaving | (0 if pile._is_loose(place) else pile._viewers), key_of(pile._cards[place])
        number = self._pile_number(pile)
        if pile.ordered or self.is_one_card:
            self.tell(LAID, ALL_SEATS, mixed(number, pile.ordered and place < cards_before), viewers, key)
        elif not self._is_paused:
            for seat in range(self.players):
                if watched_seats() >> seat & 1:
                    sight = mixed(number, key if viewers >> seat & 1 else 0)
                    self.unordered[seat] = add_words(self.unordered[seat], sight)
        self.leaving, self.is_one_card = 0, False

    def on_pass_round(self, in_transit: Pile[Any]) -> None:
        if (other := next_observer()) is not None:
            other.on_pass_round(in_transit)

    # Dice and picks.

    def on_throw(self, cup: Dice) -> None:
        if (other := next_observer()) is not None:
            other.on_throw(cup)
        self.is_plain_roll = False

    def on_show_dice(self, cup: Dice, viewers: int) -> None:
        if (other := next_observer()) is not None:
            other.on_show_dice(cup, viewers)
        self.is_plain_roll = True
        self.tell(THROWN, ALL_SEATS, mixed(self._cup_number(cup), len(cup._faces)), viewers, key_of(cup._faces))

    def on_unseen_roll(self) -> None:
        if (other := next_observer()) is not None:
            other.on_unseen_roll()
        self.next_viewers = 0

    def on_secret(self, viewers: int) -> None:
        if (other := next_observer()) is not None:
            other.on_secret(viewers)
        self.next_viewers, self.is_declared = viewers, True

    def on_pick(self, options: Sequence[Any]) -> None:
        if (other := next_observer()) is not None:
            other.on_pick(options)
        self.is_plain_roll = False

    def on_picked(self, option: Any) -> None:
        if (other := next_observer()) is not None:
            other.on_picked(option)
        line = users_line()
        viewers = self.viewers_of(option, NO_SEAT, line, choice_secrecy.question_secrecy(line, None))
        self.tell(ROLLED, viewers, key_of(option), 0, 0)
        self.is_plain_roll = True
        self.forget_secret()

    @shared
    def after_roll(self, sides: int, index: int) -> None:
        if self.is_plain_roll:
            self.tell(ROLLED, self.next_viewers, mixed(sides, index), 0, 0)
            self.forget_secret()

    def on_announce(self, value: Any, viewers: int) -> None:
        if (other := next_observer()) is not None:
            other.on_announce(value, viewers)
        self.tell(ANNOUNCED, viewers, key_of(value), 0, 0)

    # Choices.

    def on_subset_item(self, event: SubsetItem) -> None:
        if (other := next_observer()) is not None:
            other.on_subset_item(event)
        self.begins_subset = event.place == 0

    def on_sealed_offer(self, event: SealedOffer) -> None:
        if (other := next_observer()) is not None:
            other.on_sealed_offer(event)
        self.seals += 1

    def hand_behind(self, seat: int, options: Any) -> tuple[Pile[Any], list[Any]] | None:
        return None if (other := next_observer()) is None else other.hand_behind(seat, options)

    def before_choice(self, seat: int, options: Sequence[Any], ask: str | None, about: Any, is_subset: bool) -> None:
        own = 1 << seat
        is_private = choice_secrecy.question_secrecy(users_line(), ask) & choice_secrecy.HAS_PRIVATE_ASK
        # How many items another seat is asked about would tell where the chosen ones lie.
        seats = own if is_subset and not self.begins_subset else ALL_SEATS
        self.tell(ASKED, seats, seat, own if is_private else ALL_SEATS, key_of(ask))
        offer = key_of(about)
        if self.layout.offers_unseen_cards:
            self._list_face_down(seat)
        for option in options if not isinstance(options, range) else (options,):
            is_face_down = self.layout.offers_unseen_cards and self.is_face_down(option, account().unknown)
            offer = mixed(offer, 0 if is_face_down else key_of(option))
        self.tell(OFFERED, own, offer, 0, 0)
        self.of_mover = self.seen[seat]

    @apart
    def _list_face_down(self, seat: int) -> None:
        account().unknown.empty()
        for pile in [*self.layout.piles, *self.piles]:
            for card in pile._cards if not pile._viewers >> seat & 1 else ():
                account().unknown.add(key_of(card))

    def after_choice(self, seat: int, index: int, value: Any, ask: str | None, is_subset: bool, sealed: bool) -> None:
        """The value is the option, or for a subset the item."""
        own, line = 1 << seat, users_line()
        viewers = self.viewers_of(value, seat, line, choice_secrecy.question_secrecy(line, ask)) & ~own
        key, self.of_mover = mixed(key_of(value), index if is_subset else 0), 0
        self.forget_secret()
        self.tell(TAKEN, own, index, 0, 0)
        if sealed:
            self._seal(viewers, seat, key)
        else:
            self.tell(TAKEN, viewers if is_subset else ~own, seat, viewers, key)

    @shared
    def _seal(self, viewers: int, seat: int, key: int) -> None:
        """Nobody sees another's sealed choice before all have chosen."""
        self.sealed.append((viewers, seat, key))
        self.seals -= 1
        if self.seals == 0:
            for seats, chooser, chosen in self.sealed:
                self.tell(TAKEN, seats, chooser, seats, chosen)
            self.sealed.clear()


class InformingTable(Relay):
    """Tells the seats of each roll, draw and choice, whoever makes it."""

    def __init__(self, inner: Any, states: InformationStates) -> None:
        super().__init__(inner)
        self.states = states

    def chance(self, outcomes: int) -> int:
        index = super().chance(outcomes)
        if not in_strategy():
            self.states.after_roll(+outcomes, index)
        return index

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        index = super().draw(cards, start, count)
        if not in_strategy():
            self.states.after_draw(key_of(cards[start + index]))
        return index

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        if in_strategy():
            return super().decide(seat, options, ask, about, lean, sealed)
        self.states.before_choice(+seat, options, ask, about, lean is not None)
        index = super().decide(seat, options, ask, about, lean, sealed)
        self.states.after_choice(+seat, index, options[index] if lean is None else about, ask, lean is not None, sealed)
        return index
