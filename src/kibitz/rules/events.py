"""What piles, dice and `pick` report as the rules use them. Both engines run this source."""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import Any, Generic, NamedTuple, TypeVar

# `Pile` and `Dice` import this module, so it cannot name them. An observer fills these in.
P = TypeVar("P")
D = TypeVar("D")


class Lift(NamedTuple, Generic[P]):
    """The card at this place is about to leave its pile."""

    pile: P
    place: int
    to: P
    could_be_any: bool  # it is not taken by its place, so those who cannot see the pile cannot tell where it lay


class Lay(NamedTuple, Generic[P]):
    """A card that was lifted has arrived at this place."""

    pile: P
    place: int
    cards_before: int  # that the pile held; if the place is lower, the card has gone in under them


class SealedOffer(NamedTuple):
    """One seat's part in a `choose_together`, before any of the seats has chosen."""

    seat: int
    options: Collection[Any]
    is_from_hand: bool  # whether the options were copied from the seat's own hidden pile
    about: Any


class SubsetItem(NamedTuple):
    """How far a `choose_some` has got."""

    items: list[Any]
    place: int  # of the item that is about to be asked about
    taken: list[Any]
    at_least: int
    at_most: int


class Reading(Enum):
    """How much of a pile or of some dice is read."""

    ALL = "all"
    PLACES = "places"  # an index or a slice
    SEARCH = "search"  # for one card or face


class Read(NamedTuple):
    holder: Any  # a pile or some dice
    manner: Reading
    argument: Any


class Observer(Generic[P, D]):
    """Is told what the rules do, but not what a strategy or a rollout tries out. Each method is an event."""

    # Whether `choose_together` settles all shuffled hands before any seat chooses, as a search needs it to.
    settles_hands = True

    def __init__(self) -> None:
        self.is_paused = False  # while the rules try out moves that they will take back

    def on_shuffle(self, pile: P) -> None:
        """Before the pile's cards lose their order."""

    def on_show(self, pile: P, viewers: int) -> None:
        """Those seats see the cards, whose order is settled."""

    def on_show_card(self, pile: P, place: int, viewers: int) -> None:
        """Those seats see this one card."""

    def on_announce(self, value: Any, viewers: int) -> None:
        """Those seats learn it."""

    def on_lift(self, event: Lift[P]) -> None:
        """`on_lay` follows."""

    def on_lift_all(self, pile: P) -> None:
        """`on_lay` follows for each card, from the bottom one up."""

    def on_lay(self, event: Lay[P]) -> None:
        """A move is complete."""

    def on_pass_round(self, in_transit: P) -> None:
        """This pile is none of the game's: it holds some cards on their way round the table."""

    def on_throw(self, cup: D) -> None:
        """Before the rolls of one throw. `on_show_dice` follows them."""

    def on_show_dice(self, cup: D, viewers: int) -> None:
        """Those seats see the faces, which have just been thrown or shown."""

    def on_pick(self, options: Sequence[Any]) -> None:
        """The next chance is among these."""

    def on_picked(self, option: Any) -> None:
        """That chance has fallen."""

    def on_draw(self, pile: P) -> None:
        """The next chance is among this pile's shuffled cards."""

    def on_unseen_roll(self) -> None:
        """The next chance is a roll that only settles an order or a tie, and that no seat sees."""

    def on_secret(self, viewers: int) -> None:
        """Only those seats see how the next roll, pick or choice turns out."""

    def on_subset_item(self, event: SubsetItem) -> None:
        """The next choice is part of a `choose_some`."""

    def on_sealed_offer(self, event: SealedOffer) -> None:
        """The table's `foresee` follows, once each seat's offer has been told."""

    def hand_behind(self, seat: int, options: Any) -> tuple[P, list[Any]] | None:
        """The seat's hidden pile that the options were copied from, if that is known, and its cards as they are now."""
        return None
