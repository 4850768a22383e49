"""The table that notes a game, and that plays it again: as it was, or as a twin. Both engines run this source."""

from collections.abc import Sequence
from typing import Any

from kibitz.compiler.outline import TEXT
from kibitz.engine.core.relay import Relay
from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account.outcomes import next_look, next_outcome
from kibitz.engine.observation.account.outlines import begin_outline, key_of, outline_value, users_line
from kibitz.engine.observation.account.records import (
    BY_SCRIPT,
    CHOICE,
    DRAW,
    MOST_FORKS,
    MOST_KEYS,
    RECORDING,
    ROLL,
    account,
)
from kibitz.engine.observation.account.tracker import Tracker, mixed
from kibitz.engine.observation.account.witness import (
    ASKED,
    ENDED,
    OFFERED,
    Witness,
    is_replay,
    latest_fork,
    list_keys,
    remember_value,
)
from kibitz.rules.dialect import shared
from kibitz.rules.table import current

TO_THE_END = -1


def wait_here() -> None:
    """The replay has come to its stop. If this returns, the game goes on from there."""
    current.account.at_stop()


def give_up() -> None:
    """Leave the game."""
    current.account.table.stop()


def is_in_strategy() -> bool:
    return current.account.table.thinking is not None


class Follower(Relay):
    def __init__(self, inner: Any, witness: Witness) -> None:
        super().__init__(inner)
        self.witness = witness
        self.tracker: Tracker = witness  # of the real game

    @property
    def observer(self) -> Any:
        return self.witness if is_replay() else self.inner.observer

    def begin_replay(self) -> None:
        """The game must be in its starting position."""
        notes = account()
        notes.seen = notes.cursor = notes.causes = notes.twin.length = notes.twin.note_count = notes.choices = 0
        notes.has_strayed = notes.has_stopped = False
        notes.odds = 1.0
        self.witness.start()

    def reaches_the_end(self) -> bool:
        """After a replay has returned."""
        self.witness.see(ENDED, self.witness.layout.revealed_key(), 0)
        return account().stop_at == TO_THE_END and not account().has_strayed

    def chance(self, outcomes: int) -> int:
        if is_in_strategy() or not is_replay():
            return self._noted(super().chance(outcomes))
        return self._follow_chance(+outcomes, None)

    def weighted(self, weights: list[float]) -> int:
        if is_in_strategy() or not is_replay():
            return self._noted(super().weighted(weights))
        return self._follow_chance(len(weights), weights)

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        if is_in_strategy():
            return self._noted_look(cards, super().draw(cards, start, count))
        if not is_replay():
            return self._noted(super().draw(cards, start, count))
        return self._follow_draw(cards, start, count)

    def foresee(self, seat: int, options: int) -> None:
        if not is_replay():
            _note_line()
            super().foresee(seat, options)
        elif seat == account().seat and account().stops_before_sealed:
            self._stop_if_due()

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        if is_replay() and not is_in_strategy():
            secrecy = choice_secrecy.question_secrecy(users_line(), ask)
            self._follow_looks()
            keys = self._see_question(+seat, options, about, key_of(ask), secrecy, lean is not None)
            account().mover, account().line = +seat, users_line()
            self._stop_if_due()
            if is_replay():
                index = self._follow(CHOICE, len(options), keys, lean)
                self._note_choice(+seat, users_line(), key_of(ask), key_of(about), sealed, lean is not None)
                value = options[index] if lean is None else about
                viewers = self.witness.viewers_of(value, +seat, users_line(), secrecy)
                if account().is_probing:
                    begin_outline()
                    _remember_if_in_words(outline_value(value, 0), key_of(value))
                self.witness.after_choice(viewers, key_of(value) if keys == 0 or lean is not None else 0)
                return index
        _note_line()
        return self._noted_choice(super().decide(seat, options, ask, about, lean, sealed))

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        if not is_replay():
            super().count(name, amount, at, seat)

    # The real game.

    def _noted(self, index: int) -> int:
        if not is_in_strategy():
            _add_to_script(index, 0)
        return index

    def _noted_choice(self, index: int) -> int:
        if not is_in_strategy():
            account().choices_made += account().mode == RECORDING
            _add_to_script(index, 0)
        return index

    def _noted_look(self, cards: list[Any], index: int) -> int:
        for number, pile in enumerate(self.tracker.piles):
            if pile._cards is cards:
                _add_to_script(index, number + 1)
        return index

    # Replays.

    @shared
    def _follow(self, kind: int, count: int, keys: int, weights: list[float] | None) -> int:
        notes = account()
        if notes.has_strayed or notes.twin.length >= notes.most_forks:
            give_up()
        index = next_outcome(kind, count, keys, weights)
        if notes.has_strayed:
            give_up()
        return index

    @shared
    def _follow_chance(self, count: int, weights: list[float] | None) -> int:
        witness = self.witness
        index = self._follow(witness.next_kind, count, witness.next_keys, weights)
        witness.next_kind, witness.next_keys = ROLL, 0
        witness.after_roll()
        return index

    @shared
    def _follow_draw(self, cards: list[Any], start: int, count: int) -> int:
        keys, listed = account().keys, count if count <= MOST_KEYS else 0
        for place in range(listed):
            keys[place] = key_of(cards[start + place])
        account().steps += listed // 32
        index = self._follow(DRAW, count, listed, None)
        self.witness.after_draw(key_of(cards[start + index]))
        return index

    @shared
    def _follow_looks(self) -> None:
        """A strategy that has read a shuffled pile has settled some of it."""
        while 0 < (number := next_look()) <= len(self.witness.piles) and self.witness.piles[number - 1]._loose:
            self.witness.piles[number - 1]._settle_one()
            latest_fork().holder = number

    def _see_question(
        self, seat: int, options: Sequence[Any], about: Any, ask: int, secrecy: int, is_subset: bool
    ) -> int:
        """Gives the number of the options' keys."""
        notes, witness = account(), self.witness
        is_ours = seat == notes.seat
        keys = list_keys(options)
        if is_ours and witness.layout.offers_unseen_cards:
            witness.list_unknown(seat, notes.unknown)
            for index in range(keys):
                if witness.is_face_down(options[index], notes.unknown):
                    notes.keys[index] = mixed(0, index)
        # How many items another seat is asked about would tell where the chosen ones lie.
        if is_ours or not is_subset or witness.begins_subset:
            is_heard = is_ours or not (notes.is_probing or secrecy & choice_secrecy.HAS_PRIVATE_ASK)
            witness.see(ASKED, mixed(seat, ask if is_heard else 0), witness.layout.revealed_key())
        if is_ours:
            witness.see(OFFERED, _key_of_keys(keys) if keys else key_of(options), key_of(about))
        return keys

    @shared
    def _note_choice(self, seat: int, line: int, ask: int, about: int, is_sealed: bool, is_subset: bool) -> None:
        fork = latest_fork()
        fork.seat, fork.line, fork.ask, fork.about = seat, line, ask, about
        fork.is_sealed, fork.is_subset = is_sealed, is_subset
        account().choices += 1

    @shared
    def _stop_if_due(self) -> None:
        notes = account()
        if notes.has_strayed:
            give_up()
        is_due = notes.choices == notes.stop_at if notes.mode == BY_SCRIPT else notes.seen == notes.sight_count
        if is_due and notes.stop_at != TO_THE_END:
            notes.has_stopped = True
            if notes.mode == BY_SCRIPT:
                self.witness.list_unknown(notes.seat, notes.unplaced)
            wait_here()


def _note_line() -> None:
    if account().mode == RECORDING:
        account().line = users_line()


@shared
def _add_to_script(index: int, look: int) -> None:
    script = account().script
    if account().mode == RECORDING:
        if script.length < MOST_FORKS:
            script.steps[script.length].index, script.steps[script.length].look = index, look
        script.length += 1


@shared
def _key_of_keys(count: int) -> int:
    key = 0
    for index in range(count):
        key = mixed(key, account().keys[index])
    return key


@shared
def _remember_if_in_words(tokens: int, key: int) -> None:
    if any(account().tokens[at].kind == TEXT for at in range(tokens)):
        remember_value(key)
