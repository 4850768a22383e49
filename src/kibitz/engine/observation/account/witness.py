"""Notes all that one seat sees of a replay, and which forks it has seen through. Both engines run this source.

A *sight* is one word for one thing seen. Two histories are the same to a seat if they give it the same sights.
"""

from collections.abc import Sequence
from typing import Any

from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account.outlines import begin_outline, key_of, outline_value, users_line
from kibitz.engine.observation.account.records import (
    BY_SCRIPT,
    MOST_KEYS,
    MOST_NOTES,
    MOST_SIGHTS,
    NO_SEAT,
    PICK,
    ROLL,
    TIE_BREAK,
    CardNote,
    Fork,
    account,
)
from kibitz.engine.observation.account.tracker import TableLayout, Tracker, mixed
from kibitz.rules.dialect import add_words, apart, shared
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift, SealedOffer, SubsetItem
from kibitz.rules.pile import Pile
from kibitz.rules.table import current

SHUFFLED, SHOWN, LIFTED, LAID, SETTLED, THROWN, ROLLED, ASKED, OFFERED, TAKEN, ANNOUNCED, ENDED = range(12)

_PENDING_NOTES = 64  # a card may be moved this many hidden cards after it was picked
_NONE = -1


def remember_value(key: int) -> int:
    """Tell the host what the value at the first token is."""
    current.account.remember(key)
    return 0


def is_replay() -> bool:
    return account().mode >= BY_SCRIPT


class Witness(Tracker):
    def __init__(self, layout: TableLayout) -> None:
        super().__init__(layout, is_strict=False)
        self.next_kind = ROLL  # of the next chance
        self.next_keys = 0  # how many of its outcomes have keys
        self.cup = 0  # that is being thrown
        self.is_settling = self.sees_draw = self.begins_subset = False
        self.drawn = _NONE  # the fork of the card that is on its way
        self.leaving = 0  # the seats that see it leave
        self.moved = _NONE  # its note
        self.unordered = 0  # the sum of the cards that the seat has seen arrive in no order, since its last sight
        self.others_offers = 0  # what the `choose_together` in hand offers to other seats, unless that is their hands
        self.first_sealed = 0  # its first fork

    @apart
    def see(self, what: int, first: int, second: int) -> None:
        notes = account()
        sight, self.unordered = mixed(mixed(mixed(self.unordered, what), first), second), 0
        if notes.mode == BY_SCRIPT and notes.seen < MOST_SIGHTS:
            notes.sights[notes.seen] = sight
            notes.sight_count = notes.seen + 1
        elif notes.seen >= notes.sight_count or notes.sights[notes.seen] != sight:
            notes.has_strayed = True
        notes.seen += 1

    def sees(self, viewers: int) -> bool:
        return bool(viewers >> account().seat & 1)

    def is_watching(self) -> bool:
        return is_replay() and not self.is_paused

    # Piles.

    def on_shuffle(self, pile: Pile[Any]) -> None:
        super().on_shuffle(pile)
        if self.is_watching():
            self.see(SHUFFLED, self.number_of(pile), 0)

    @apart
    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        super().on_show(pile, viewers)
        if self.is_watching():
            self.see(SHOWN, self.number_of(pile), key_of(pile._cards) if self.sees(viewers) else 0)

    @apart
    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        super().on_show_card(pile, place, viewers)
        if self.is_watching():
            where = mixed(self.number_of(pile), 0 if pile._viewers or not pile.ordered else place)
            self.see(SHOWN, where, key_of(pile._cards[place]) if self.sees(viewers) else 0)

    def on_draw(self, pile: Pile[Any]) -> None:
        self.is_settling, self.sees_draw = pile.ordered, self.sees(pile._viewers)

    @apart
    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        pile, place, to, could_be_any = event
        if self.is_watching():
            self.leaving = 0 if pile._is_loose(place) else pile._viewers
            self.see(LIFTED, self.number_of(pile), mixed(self.number_of(to), could_be_any))
            if could_be_any and self.drawn == _NONE and not self.sees(pile._viewers) and not account().has_strayed:
                self.moved = self._note(key_of(pile._cards[place]), pile._viewers, True)
                if account().is_probing:
                    begin_outline()
                    outline_value(pile._cards[place], 0)
                    remember_value(key_of(pile._cards[place]))
        self.is_settling = False
        super().on_lift(event)

    def on_lift_all(self, pile: Pile[Any]) -> None:
        super().on_lift_all(pile)
        if self.is_watching():
            self.see(LIFTED, self.number_of(pile), 0)

    @apart
    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        super().on_lay(event)
        pile, place, cards_before = event
        if self.is_watching():
            is_seen = self.sees(self.leaving | (0 if pile._is_loose(place) else pile._viewers))
            key = key_of(pile._cards[place]) if is_seen else 0
            if pile.ordered or self.leaving or self.drawn != _NONE or self.moved != _NONE:
                self.see(LAID, mixed(self.number_of(pile), pile.ordered and place < cards_before), key)
            else:
                self.unordered = add_words(self.unordered, mixed(self.number_of(pile), key))
            if is_seen and self.drawn != _NONE:
                account().twin.forks[self.drawn].is_open = True
            if self.moved != _NONE:
                self._note_landing(account().twin.notes[self.moved], is_seen)
        self.drawn = self.moved = _NONE
        self.leaving = 0

    def after_draw(self, key: int) -> None:
        if not self.is_settling:
            self.drawn = account().twin.length - 1
        elif self.sees_draw and not self.is_paused:
            latest_fork().is_open = True
            self.see(SETTLED, key, 0)

    def note_held(self, key: int) -> None:
        history = account().twin
        for at in range(history.note_count - 1, -1, -1):
            if history.notes[at].fork != history.length - 1:
                break
            if history.notes[at].key == key:
                return
        latest_fork().unshown += self._note(key, 0, False) != _NONE

    @shared
    def _note(self, key: int, viewers: int, is_move: bool) -> int:
        history = account().twin
        if history.note_count == MOST_NOTES:
            return _NONE
        note = history.notes[history.note_count]
        note.key, note.fork, note.sights, note.viewers = key, history.length - 1, account().seen, viewers
        note.is_move, note.is_moved, note.is_seen = is_move, False, False
        history.note_count += 1
        return history.note_count - 1

    @shared
    def _note_landing(self, move: CardNote, is_seen: bool) -> None:
        """A pick whose cards have all been moved in the open is no secret any more."""
        history, move.is_seen = account().twin, is_seen
        for at in range(self.moved - 1, max(self.moved - _PENDING_NOTES, -1), -1):
            note = history.notes[at]
            if note.key == move.key and not note.is_move and not note.is_moved:
                note.is_moved, fork = True, history.forks[note.fork]
                fork.unshown -= is_seen
                fork.is_open |= fork.unshown == 0 and not fork.is_subset
                return

    # Dice and picks.

    def on_throw(self, cup: Dice) -> None:
        super().on_throw(cup)
        self.cup = self.number_of(cup)

    @apart
    def on_show_dice(self, cup: Dice, viewers: int) -> None:
        self.cup = 0
        if not self.is_watching():
            return
        self.see(THROWN, self.number_of(cup), key_of(cup._faces) if self.sees(viewers) else len(cup._faces))
        history, left = account().twin, len(cup._faces) if self.sees(viewers) else 0
        at = history.length
        while left and at:
            at -= 1
            if history.forks[at].kind == ROLL and history.forks[at].holder == cup._number:
                history.forks[at].is_open, left = True, left - 1

    def on_unseen_roll(self) -> None:
        self.next_kind = TIE_BREAK

    def on_pick(self, options: Sequence[Any]) -> None:
        self.next_kind = PICK
        if is_replay():
            self.next_keys = list_keys(options)

    def on_picked(self, option: Any) -> None:
        if is_replay():
            line = latest_fork().line = users_line()
            viewers = self.viewers_of(option, NO_SEAT, line, choice_secrecy.question_secrecy(line, None))
            self.after_outcome(viewers, key_of(option))
        self.forget_secret()

    @shared
    def after_roll(self) -> None:
        fork = latest_fork()
        fork.holder = self.cup
        if fork.kind == ROLL and not self.cup:
            self.after_outcome(self.next_viewers, mixed(fork.count, fork.index))
            self.forget_secret()

    @shared
    def after_outcome(self, viewers: int, key: int) -> None:
        fork = latest_fork()
        fork.is_declared = self.is_declared
        if self.sees(viewers) and not self.is_paused:
            fork.is_open = True
            self.see(ROLLED, key, 0)

    def on_announce(self, value: Any, viewers: int) -> None:
        if is_replay() and self.sees(viewers):
            self.see(ANNOUNCED, key_of(value), 0)

    # Choices.

    def on_subset_item(self, event: SubsetItem) -> None:
        self.begins_subset = event.place == 0

    def on_sealed_offer(self, event: SealedOffer) -> None:
        if not is_replay():
            return
        if self.seals == 0:
            self.others_offers, self.first_sealed = 0, account().twin.length
        self.seals += 1
        key = key_of(event.about)
        for option in event.options if not isinstance(event.options, range) else (event.options,):
            key = mixed(key, key_of(option))
        if event.seat == account().seat:
            self.see(OFFERED, key, 0)
        elif not event.is_from_hand and not isinstance(event.options, Pile):
            self.others_offers = mixed(self.others_offers, key)

    @apart
    def after_choice(self, viewers: int, key: int) -> None:
        """The key is of the option, or for a subset of the item."""
        notes, fork = account(), latest_fork()
        fork.is_declared = self.is_declared
        self.forget_secret()
        fork.is_open = self.sees(viewers) or (notes.is_probing and not fork.is_subset)
        if fork.is_sealed:
            self._seal()
        elif fork.is_open and (fork.seat == notes.seat or not notes.is_probing):
            self.see(TAKEN, mixed(fork.seat, key), fork.key)
        elif not fork.is_subset:
            self.see(TAKEN, fork.seat, 0)

    @shared
    def _seal(self) -> None:
        """Nobody sees another's sealed choice before all have chosen."""
        notes, fork = account(), latest_fork()
        fork.opens_later, fork.is_open = fork.is_open, fork.seat == notes.seat
        self.seals -= 1
        at = notes.twin.length
        while self.seals == 0 and at > self.first_sealed:
            at -= 1
            fork = notes.twin.forks[at]
            if fork.opens_later:
                fork.is_open = True
                self.see(TAKEN, fork.seat, 0 if notes.is_probing else fork.key)


def latest_fork() -> Fork:
    history = account().twin
    return history.forks[max(history.length - 1, 0)]


def list_keys(options: Sequence[Any]) -> int:
    """Put their keys in the account, and give their number. With none, an outcome goes by its index."""
    if isinstance(options, range) or len(options) > MOST_KEYS:
        return 0
    keys = account().keys
    for index, option in enumerate(options):
        keys[index] = key_of(option)
    return len(options)
