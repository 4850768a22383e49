"""Works out which seats see each move and each choice. Both engines run this source."""

from collections.abc import Callable
from typing import Any

from kibitz.cards.card_game import CardGame
from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account.outlines import begin_outline, key_of, outline_value
from kibitz.engine.observation.account.records import NO_SEAT, KeySet, account
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.views.labels import OptionLabels
from kibitz.rules.dialect import add_words, apart, multiply_words, shared, shift_word, word
from kibitz.rules.dice import Dice
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS


class TableLayout:
    """What is known of a game before play."""

    def __init__(self, game: Game, revealed: tuple[str, ...] = ()) -> None:
        holders = OptionLabels(game).holders
        self.players = game.players
        self.piles = [holder for holder in holders if isinstance(holder, Pile)]
        self.cups = [holder for holder in holders if isinstance(holder, Dice)]
        self.offers_unseen_cards = isinstance(game, CardGame)  # RECYCLE's options may be cards that lie face down
        self.revealed_key = _key_of_fields(game, revealed)

    def hides_anything(self) -> bool:
        return any(pile._viewers != ALL_SEATS for pile in self.piles) or any(
            cup._viewers != ALL_SEATS for cup in self.cups
        )


def _key_of_fields(game: Game, names: tuple[str, ...]) -> Callable[[], int]:
    if not names:
        return lambda: 0
    name, rest = names[0], _key_of_fields(game, names[1:])
    return lambda: mixed(rest(), key_of(getattr(game, name, None)))


@shared
def mixed(key: int, other: int) -> int:
    bits = multiply_words(add_words(key, word(0x632BE59BD9B4E019)) ^ word(other), word(0x9E3779B97F4A7C15))
    return bits ^ shift_word(bits, 32)


class Tracker(Knowledge):
    def __init__(self, layout: TableLayout, *, is_strict: bool) -> None:
        super().__init__(layout.players, is_strict=is_strict)
        self.layout = layout
        self.next_viewers = ALL_SEATS
        self.is_declared = False  # whether the rules or the user have made the next outcome a secret
        self.kept_from = 0  # the seats that have missed any such outcome
        self.holder_count = 0
        self.seals = 0  # how many choices of the `choose_together` in hand are still to come

    def start(self) -> None:
        for pile in self.layout.piles:
            self.number_of(pile)
        for cup in self.layout.cups:
            self.number_of(cup)

    def number_of(self, holder: Pile[Any] | Dice) -> int:
        if not holder._number:
            self.holder_count += 1
            holder._number = self.holder_count
        return holder._number

    def on_secret(self, viewers: int) -> None:
        self.next_viewers, self.is_declared = viewers, True
        self.kept_from |= ~viewers

    def forget_secret(self) -> None:
        self.next_viewers, self.is_declared = ALL_SEATS, False

    def viewers_of(self, value: Any, seat: int, line: int, secrecy: int) -> int:
        """Who sees that this seat, or chance, takes this option."""
        own = 0 if seat == NO_SEAT else 1 << seat
        if self.is_declared:
            return self.next_viewers
        if secrecy & choice_secrecy.IS_HIDDEN:
            self.is_declared = True
            return own
        if secrecy & choice_secrecy.IS_REVEALED:
            return ALL_SEATS
        if secrecy & choice_secrecy.STANDS_FOR_CARDS and not (
            isinstance(value, str) and choice_secrecy.is_open_word(line, value)
        ):
            return own
        if secrecy & choice_secrecy.NAMES_OPENLY:
            return ALL_SEATS
        begin_outline()
        return own | self._viewers_of_cards(outline_value(value, 0), own)

    def note_held(self, key: int) -> None:
        """The option that `viewers_of` was given holds this hidden card."""

    @apart
    def _viewers_of_cards(self, tokens: int, chooser: int) -> int:
        in_option = account().in_option
        in_option.empty(tokens)
        for at in range(tokens):
            in_option.add(account().tokens[at].key)
        viewers = ALL_SEATS
        for pile in self.layout.piles:
            viewers &= self._viewers_if_it_holds(pile, chooser)
        for pile in self.piles:
            if not 0 < pile._number <= len(self.layout.piles):
                viewers &= self._viewers_if_it_holds(pile, chooser)
        return viewers

    @shared
    def _viewers_if_it_holds(self, pile: Pile[Any], chooser: int) -> int:
        # To ask another seat for a card, one must say which.
        is_within_reach = not chooser or pile._viewers & chooser or self.layout.offers_unseen_cards
        viewers = ALL_SEATS
        if pile._viewers != ALL_SEATS and is_within_reach:
            for card in pile._cards:
                if account().in_option.has(key := key_of(card)):
                    viewers = pile._viewers
                    self.note_held(key)
        return viewers

    @apart
    def list_unknown(self, seat: int, unknown: KeySet) -> None:
        """The cards that lie where the seat cannot tell what they are."""
        unknown.empty()
        for pile in self.piles:
            for place, card in enumerate(pile._cards):
                if not self.knows(pile, place, seat):
                    unknown.add(key_of(card))

    def is_face_down(self, option: Any, unknown: KeySet) -> bool:
        """Whether it is, or holds, one of those cards."""
        begin_outline()
        tokens = account().tokens
        return any(unknown.has(tokens[at].key) for at in range(outline_value(option, 0)))
