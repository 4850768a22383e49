"""Which seats know which cards. Both engines run this source.

Each card in a pile has a token, and each token a *group* for each seat. Group 0 is the cards whose place the seat
knows. Of any other group, the seat knows which cards it holds and which places, but not which card is where.
"""

from collections.abc import Callable
from typing import Any

from kibitz.rules.dialect import rare, shared
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift, Observer
from kibitz.rules.pile import Pile, sort_stretch
from kibitz.rules.value_order import comes_before

KNOWN = 0


class Knowledge(Observer[Pile[Any], Dice]):
    """What a strict one holds follows from the seat's own sights alone. The other kind now and then tells a little
    more, where equal cards come from several groups. That does no harm to a re-deal, and seeds depend on it.
    """

    def __init__(self, players: int, *, is_strict: bool = False) -> None:
        super().__init__()
        self.players, self.is_strict = players, is_strict
        self.groups: list[int] = []  # by token, then by seat
        self.last_group = KNOWN
        self.piles: list[Pile[Any]] = []  # those that may hold a card of some group
        self.cups: list[Dice] = []
        self._lifted: list[int] = []  # the tokens of the cards that are on their way, the next to land last
        self._is_passing_round = False
        self._tipped_out = 0  # seat 0's group of the cards that are on their way from a pile with no order

    @shared
    def knows(self, pile: Pile[Any], place: int, seat: int) -> bool:
        """Whether the seat can tell which card lies there."""
        if pile._is_loose(place):
            return False
        return bool(pile._viewers >> seat & 1) or self.group_of(pile, place, seat) == KNOWN

    @shared
    def group_of(self, pile: Pile[Any], place: int, seat: int) -> int:
        return self.groups[pile._tokens[place] * self.players + seat] if place < len(pile._tokens) else KNOWN

    @rare
    def on_shuffle(self, pile: Pile[Any]) -> None:
        if self.is_paused:
            return
        self._look_at(pile)
        self._enlist(pile)
        self._tipped_out = 0 if pile.ordered or not pile._tokens else self.last_group + 1
        for seat in range(self.players):
            self._mix(pile._tokens, seat)

    @rare
    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        if self.is_paused:
            return
        self._meet(pile, len(pile._cards))
        for token in pile._tokens:
            self._reveal(token, viewers)

    @rare
    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        if self.is_paused:
            return
        self._meet(pile, len(pile._cards))
        for seat in range(self.players):
            # Where a card lies in a stock is plain to see, but not in a hand.
            if viewers >> seat & 1 and (pile._viewers or not pile.ordered):
                self._pick_out(pile, place, seat)
        self._reveal(pile._tokens[place], viewers)

    @rare
    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        if self.is_paused:
            return
        pile, place, to, could_be_any = event
        self._meet(pile, len(pile._cards))
        token = pile._tokens[place]
        for seat in range(self.players):
            if pile._viewers >> seat & 1:
                if not pile._is_loose(place):
                    self.groups[token * self.players + seat] = KNOWN
            elif not could_be_any and not (self.is_strict and pile._viewers):
                continue
            elif to._viewers >> seat & 1:
                self._pick_out(pile, place, seat)
            else:
                self._enlist(pile)
                self._mix(pile._tokens, seat)
        self._lifted.append(pile._tokens.pop(place))

    @rare
    def on_lift_all(self, pile: Pile[Any]) -> None:
        if self.is_paused:
            return
        self._look_at(pile)
        # How the cards of a hand lay must not show in the pile that they go to.
        if self.is_strict and pile._viewers > 0 and not self._is_passing_round:
            for seat in range(self.players):
                if not pile._viewers >> seat & 1 and len(pile._tokens) > 1 and self._tells_places_apart(pile, seat):
                    self._mix(pile._tokens, seat)
        self._is_passing_round = False
        while pile._tokens:
            self._lifted.append(pile._tokens.pop())

    def on_pass_round(self, in_transit: Pile[Any]) -> None:
        self._is_passing_round = True

    @rare
    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        if self.is_paused:
            return
        pile, place, cards_before = event
        token = self._lifted.pop()
        self._meet(pile, cards_before)
        pile._tokens.insert(place, token)
        if pile._viewers != -1 or pile._loose:
            self._enlist(pile)
        if not pile._is_loose(place):
            self._reveal(token, pile._viewers)
        elif self._tipped_out:
            # Those who saw the cards in a pile with no order do not see how they have landed.
            for seat in range(self.players):
                if self.is_strict or not pile._viewers >> seat & 1:
                    self.groups[token * self.players + seat] = self._tipped_out + seat
        self._tipped_out *= len(self._lifted) > 0

    @rare
    def on_throw(self, cup: Dice) -> None:
        """The cup itself keeps track of who has seen its faces."""
        if not cup._is_enlisted:
            cup._is_enlisted = True
            self.cups.append(cup)

    def hand_behind(self, seat: int, options: Any) -> tuple[Pile[Any], list[Any]] | None:
        if isinstance(options, (list, tuple, set, frozenset)) and len(options) > 0:
            for pile in self.piles:
                if pile._viewers > 0 and pile._viewers >> seat & 1 and _are_taken_from(options, pile._cards):
                    return pile, list(pile._cards)
        return None

    @rare
    def _meet(self, pile: Pile[Any], cards: int) -> None:
        """Everybody knows how the table was set."""
        while len(pile._tokens) < cards:
            pile._tokens.append(len(self.groups) // self.players)
            self.groups.extend([KNOWN] * self.players)

    @rare
    def _enlist(self, pile: Pile[Any]) -> None:
        if not pile._is_enlisted:
            pile._is_enlisted = True
            self.piles.append(pile)

    @rare
    def _look_at(self, pile: Pile[Any]) -> None:
        self._meet(pile, len(pile._cards))
        for place, token in enumerate(pile._tokens):
            if not pile._is_loose(place):
                self._reveal(token, pile._viewers)

    @rare
    def _reveal(self, token: int, viewers: int) -> None:
        for seat in range(self.players):
            if viewers >> seat & 1:
                self.groups[token * self.players + seat] = KNOWN

    @rare
    def _mix(self, tokens: list[int], seat: int) -> None:
        """These become one group, with all that share a group with any of them."""
        self.last_group += 1
        for token in tokens:
            old = self.groups[token * self.players + seat]
            self.groups[token * self.players + seat] = self.last_group
            if old != KNOWN and old != self.last_group:
                for index in range(seat, len(self.groups), self.players):
                    if self.groups[index] == old:
                        self.groups[index] = self.last_group

    @rare
    def _pick_out(self, pile: Pile[Any], place: int, seat: int) -> None:
        """The seat is about to see this card, but not where in the pile it lay."""
        if self.is_strict and not pile._viewers and self._has_several_groups(pile, seat, True):
            self._enlist(pile)
            self._mix(pile._tokens, seat)
        is_known = self._take_the_known_twin(pile, place, seat)
        if self.is_strict and not is_known and self._has_several_groups(pile, seat, False):
            self._mix([token for token in pile._tokens if self.groups[token * self.players + seat] != KNOWN], seat)

    @rare
    def _tells_places_apart(self, pile: Pile[Any], seat: int) -> bool:
        return self.group_of(pile, 0, seat) == KNOWN or self._has_several_groups(pile, seat, True)

    @rare
    def _has_several_groups(self, pile: Pile[Any], seat: int, counts_known: bool) -> bool:
        first = -1
        for token in pile._tokens:
            group = self.groups[token * self.players + seat]
            if counts_known or group != KNOWN:
                if first not in (-1, group):
                    return True
                first = group
        return False

    @rare
    def _take_the_known_twin(self, pile: Pile[Any], place: int, seat: int) -> bool:
        """A seat that knew of such a card here cannot tell that another like it has come out."""
        ours = pile._tokens[place] * self.players + seat
        for other, token in enumerate(pile._tokens):
            theirs = token * self.players + seat
            if self.groups[theirs] == KNOWN and pile._cards[other] == pile._cards[place]:
                self.groups[theirs], self.groups[ours] = self.groups[ours], KNOWN
                return True
        return False


class Redeal:
    """Deals afresh what one seat does not know. It is planned once, for a position, and then done many times."""

    def __init__(self) -> None:
        self._piles: list[Pile[Any]] = []  # with `_places`, the cards, group by group
        self._places: list[int] = []
        # Where each starts, where its cards that need a draw end, and its end.
        self._groups: list[tuple[int, int, int]] = []
        self._sorted: list[Pile[Any]] = []
        self._cups: list[Dice] = []

    @rare
    def plan(self, known: Knowledge, seat: int) -> bool:
        """Whether nothing is hidden from the seat, but for the order of shuffled cards."""
        self._piles, self._places, self._groups, self._sorted = [], [], [], []
        cards = []
        for number, pile in enumerate(known.piles):
            for place, token in enumerate(pile._tokens):
                group = known.groups[token * known.players + seat]
                if group != KNOWN and (pile._is_loose(place) or not pile._viewers >> seat & 1):
                    cards.append((group, pile._is_loose(place), number, place))
            if not pile.ordered and not pile._viewers >> seat & 1 and pile._cards:
                self._sorted.append(pile)
        cards.sort()
        first = drawn = 0
        for index, (group, is_loose, number, place) in enumerate(cards):
            self._piles.append(known.piles[number])
            self._places.append(place)
            # The shuffled cards of a group's last pile take what is left, in any order.
            if index == 0 or not is_loose or cards[index - 1][:3] != (group, is_loose, number):
                drawn = index + (not is_loose)
            if index + 1 == len(cards) or cards[index + 1][0] != group:
                self._groups.append((first, min(drawn, index), index + 1))
                first = index + 1
        self._cups = [cup for cup in known.cups if cup._unknown >> seat & 1]
        return not self._cups and all(drawn == first for first, drawn, _ in self._groups)

    def deal(self, below: Callable[[int], int]) -> None:
        for first, drawn, end in self._groups:
            for ours in range(first, drawn):
                theirs = ours + below(end - ours)
                here, there = self._piles[ours]._cards, self._piles[theirs]._cards
                one, other = self._places[ours], self._places[theirs]
                here[one], there[other] = there[other], here[one]
        for pile in self._sorted:
            sort_stretch(pile._cards, 0, len(pile._cards), comes_before)
        for cup in self._cups:
            for place in range(len(cup._faces)):
                cup._faces[place] = 1 + below(cup.sides)


def _are_taken_from(options: Any, cards: list[Any]) -> bool:
    # A few numbers or words may equal some of the cards by chance.
    is_plain = any(isinstance(card, (int, str)) for card in cards)
    return all(option in cards for option in options) and (not is_plain or all(card in options for card in cards))
