"""The table at which a native game can stop, be saved as a position, and go on. It is compiled with the rules.

A stop says what it was only once it has been resumed. That keeps its odds, or its options, alive in the
position, and it needs no list of them: branch 0 always exists, and taking it tells how many others do.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.compiler.heap_intrinsics import address_of
from kibitz.compiler.intrinsics import attempt, in_strategy, load_position, same_bits, suspend, trap, users_line
from kibitz.compiler.machine import FAULT, MACHINE, SUSPENDED
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Setup
from kibitz.engine.native.kernel import source_for
from kibitz.engine.native.table import TABLE, NativeTable, Stream, take_step
from kibitz.rules import dialect
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.records import Pointer, Registers
from kibitz.rules.value_order import comes_before


class StoppingRegisters(Registers):
    stops_at_chance: bool
    stops_at_seats: int  # a bit for each
    audited_seats: int  # their choices have one more branch, in which their agent chooses
    branch: int  # to take at the stop that is resumed
    ending: Pointer[JudgedEnding]
    line: int  # of the rules, at the latest stop. For a choice it is negative
    # What that stop tells of itself.
    stop: int
    branches: int
    probability: float
    taken: int  # the index that the branch stood for, where the two differ


class SecretRegisters(Registers):
    """What the piles and cups have reported of the position being saved. Most have a bit for each seat."""

    hides_one: int  # from whom at least one pile or cup is hidden
    hides_two: int
    secret_order: int
    secret_cards: int
    secrets_found: int  # the sum of all that were reported


STOPPING, SECRETS = StoppingRegisters.in_native_code(), SecretRegisters.in_native_code()

AS_USUAL = -1  # a branch: the streams and the agents decide, as if there had been no stop
# Kinds of stop. A choice is FIRST_SEAT plus the seat, and perhaps plus SEALED.
CHANCE, STRATEGYS_CHANCE, FIRST_SEAT, SEALED = 0, 1, 2, 1 << 16


class SecretTracker:
    """Finds the seats from which a position hides something. Its piles and cups report as it is saved."""

    def __init__(self, players: int) -> None:
        self._seats = (1 << players) - 1
        self._kept = 0  # what `secrets_found` comes to, unless a pile or cup has been dropped with its secret
        self._missed = 0  # the seats that have not seen some roll, pick or choice

    def keep(self, from_seats: int) -> None:
        self._missed |= from_seats & self._seats

    def note(self, before: int, after: int) -> int:
        self._kept = dialect.add_words(self._kept, (after & self._seats) - (before & self._seats))
        return after & self._seats

    def report(self, hidden_from: int, unknown_to: int, is_in_no_order: bool, missed_by: int) -> None:
        SECRETS.secrets_found = dialect.add_words(SECRETS.secrets_found, unknown_to & self._seats)
        SECRETS.hides_two |= SECRETS.hides_one & hidden_from
        SECRETS.hides_one |= hidden_from
        SECRETS.secret_cards |= unknown_to
        SECRETS.secret_order |= missed_by if is_in_no_order else unknown_to

    def seats_in_the_dark(self) -> int:
        """Of the position just saved. A seat can work out which cards a pile holds, if it is the only one hidden."""
        if SECRETS.secrets_found != self._kept:
            return self._seats
        return self._missed | SECRETS.secret_order | (SECRETS.secret_cards & SECRETS.hides_two)


def forget_secrets() -> None:
    SECRETS.hides_one = 0
    SECRETS.hides_two = 0
    SECRETS.secret_order = 0
    SECRETS.secret_cards = 0
    SECRETS.secrets_found = 0


class SteppingTable(NativeTable):
    def __init__(self, setup: Setup, *, may_stop_at_chance: bool = True, may_stop_at_choices: bool) -> None:
        super().__init__(setup)
        self.may_stop_at_chance, self.may_stop_at_choices = may_stop_at_chance, may_stop_at_choices
        self.secrets = SecretTracker(self.players)

    def uniform(self, stream: Stream, bound: int) -> int:
        if bound > 1 and self.may_stop_at_chance and STOPPING.stops_at_chance:
            STOPPING.line = users_line()
            suspend()
            if (branch := STOPPING.branch) != AS_USUAL:
                _tell_chance(+bound, 1 / bound, -1)
                return branch
        return super().uniform(stream, bound)

    def by_weight(self, stream: Stream, weights: list[float]) -> int:
        if len(weights) > 1 and self.may_stop_at_chance and STOPPING.stops_at_chance:
            STOPPING.line = users_line()
            suspend()
            if STOPPING.branch != AS_USUAL:
                return _weighted_branch(weights)
        return super().by_weight(stream, weights)

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        take_step()
        if count > 1 and self.may_stop_at_chance and STOPPING.stops_at_chance:
            STOPPING.line = users_line()
            suspend()
            if STOPPING.branch != AS_USUAL:
                return _card_branch(cards, start, count)
        return super().uniform(TABLE.shuffles, count)

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        self.count_decision(options)
        if self.may_stop_at_choices and len(options) > 1 and STOPPING.stops_at_seats >> seat & 1:
            STOPPING.line = -users_line()
            suspend()
            _tell(FIRST_SEAT + seat + SEALED * sealed, len(options) + (STOPPING.audited_seats >> seat & 1), 1.0, -1)
            if 0 <= (branch := STOPPING.branch) < len(options):
                return branch
        return self.answer(seat, options, ask, about, lean)

    # One copy for all entries, so that they agree on what a position's frames mean.
    @dialect.shared
    def play_to_ending(self) -> None:
        scores, winners, terms = self.play()
        STOPPING.ending.keep(scores, winners, terms)


def has_ended(play: Callable[[], None]) -> bool:
    """Play on to the next stop, or to the end."""
    if attempt_with_views(play):
        return True
    if MACHINE.reason != SUSPENDED:
        trap(MACHINE.reason)
    return False


def attempt_with_views(play: Callable[[], None]) -> bool:
    while not attempt(play):
        if MACHINE.reason != SUSPENDED or not serves_a_view():
            return False
        MACHINE.reason = FAULT
    return True


def serves_a_view() -> bool:
    """If the game has stopped only to be looked at, look. Only a program with a learned player does."""
    return False


def resume_from(position: int) -> None:
    """`position` is the address of a packed one."""
    load_position(position)
    # The shuffled cards have been sorted, so a strategy that is in mid-thought would seem to have changed them.
    TABLE.digest = 0


def stepping_source(setup: Setup, native: SteppingTable, *entries: Any, for_solver: bool) -> Source:
    source = source_for(setup, native, *entries)
    overloads: dict[Any, Any] = {**source.overloads, dialect.packs_before: _packs_before}
    if for_solver and native.may_stop_at_choices:
        secrets = native.secrets
        overloads |= {
            dialect.secrets_matter: _secrets_matter,
            dialect.keep_secret: lambda from_seats: secrets.keep(from_seats),
            dialect.note_secrets: lambda before, after: secrets.note(before, after),
            dialect.report_secrets: lambda *facts: secrets.report(*facts),
        }
        source = dataclasses.replace(source, memories=(*source.memories, secrets))
    return dataclasses.replace(source, overloads=overloads, merges_equal_objects=for_solver, may_draft=not for_solver)


def _tell(stop: int, branches: int, probability: float, taken: int) -> None:
    STOPPING.stop = stop
    STOPPING.branches = branches
    STOPPING.probability = probability
    STOPPING.taken = taken


def _tell_chance(branches: int, probability: float, taken: int) -> None:
    _tell(STRATEGYS_CHANCE if in_strategy() else CHANCE, branches, probability, taken)


def _weighted_branch(weights: list[float]) -> int:
    possible = [index for index, weight in enumerate(weights) if weight > 0]
    taken = possible[STOPPING.branch]
    _tell_chance(len(possible), weights[taken] / sum(weights, 0.0), taken)
    return taken


def _card_branch(cards: list[Any], start: int, count: int) -> int:
    """The cards are sorted, so those that are alike lie together, and make one branch."""
    branch, taken, alike = -1, 0, 0
    for index in range(count):
        if index == 0 or not same_bits(cards[start + index], cards[start + index - 1]):
            branch += 1
        if branch == STOPPING.branch:
            taken, alike = index, alike + 1
    _tell_chance(branch + 1, alike / count, taken)
    return taken


def _packs_before(left: Any, right: Any) -> bool:
    return comes_before(left, right) or (address_of(left) < address_of(right) and not comes_before(right, left))


def _secrets_matter() -> bool:
    return True
