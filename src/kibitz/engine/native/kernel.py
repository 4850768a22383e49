"""The loop that plays a batch natively. It counts how often each figure took each value, and the host does the rest."""

import dataclasses
from collections.abc import Callable
from typing import Any

from kibitz.compiler.intrinsics import from_word, poll, restart
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.shared_programs import varying_in
from kibitz.engine.core.tallies import group_key
from kibitz.engine.native.instrumentation import instrumented_source
from kibitz.engine.native.table import (
    TABLE,
    NativeTable,
    StraightTable,
    clear_tallies,
    is_touched,
    tally_slot,
    used_tallies,
)
from kibitz.rules.dialect import (
    add_words,
    apart,
    multiply_words,
    piles_may_be_large,
    piles_may_lag,
    shared,
    shift_word,
    word,
)
from kibitz.rules.records import Array, Pointer, Record, Registers, Words
from kibitz.rules.referee import MOST_MASKED_SEATS, TERMS, Verdict
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.state.starting_cards import may_have_a_large_bag
from kibitz.rules.table import observer, report_read

# The series: these, then the seats' scores, then the tallies. Each group of games has its own run of them.
# There is a series of winners for each of the terms. In a crowd it has only their number, and CROWD_WINS their seats.
FIRST_WINNERS, CROWD_WINS, DECISION_COUNTS, OPTION_COUNTS, FIRST_SCORE = 0, *range(TERMS, TERMS + 4)
SERIES_PER_GROUP = 1 << 20
MEETINGS = -1  # a series that is in no group. Its bits are as `meeting_in` reads them


class SeriesEntry(Record):
    """How many games gave a series one value."""

    series: int
    bits: int  # of the winners, or of a float
    games: int


class Held(Record):
    """Of a tally's label that has a key and a seat."""

    role: int  # numbers the tally's name, from 1. It is 0 for any other label
    seat: int


class RoleTally(Record):
    is_refuted: bool  # whether a game of this batch has shown that it names no role
    stamp: int  # `seats` is of the game in hand, if this is one more than its number
    seats: int


class BatchRegisters(Registers):
    end: int  # the first game that is not to be played
    slot_bits: int
    entry_count: int  # at most half the slots between games, and one game adds fewer than as many again
    entries: Pointer[Array[SeriesEntry]]
    slots: Pointer[Words]  # a hash table of the entries' numbers, counted from 1
    in_split: Pointer[Array[bool]]  # by tally, whether it sorts the games into groups
    held: Pointer[Array[Held]]  # by tally
    role_tallies: Pointer[Array[RoleTally]]
    open_roles: int  # how many of those are not refuted


BATCH = BatchRegisters.in_native_code()


def source_for(setup: Setup, native: NativeTable, *entries: Any) -> Source:
    memories = tuple(memory for agent in setup.agents for memory in agent.memories)
    overloads: dict[Any, Any] = {observer: lambda: None, report_read: _report_no_read}
    is_large = may_have_a_large_bag(find_reachable([setup.game]))
    overloads[piles_may_be_large] = _yes if is_large else _no
    overloads[piles_may_lag] = _yes if is_large and isinstance(native, StraightTable) else _no
    return instrumented_source(
        setup, native, Source(entries, setup.game, memories, overloads, varying=varying_in(setup))
    )


def _yes() -> bool:
    return True


def _no() -> bool:
    return False


def _report_no_read(holder: Any, manner: Any, argument: Any = None) -> None:
    """Peeks are sought in CPython."""


def batch_source(setup: Setup) -> Source:
    native = StraightTable(setup)
    source = source_for(setup, native, batch_entry(setup, native, native.play))
    return dataclasses.replace(source, merges_equal_objects=True)


def is_crowd(setup: Setup) -> bool:
    """Instruments need a bit for each seat. With one, a game that a seat beyond those bits wins goes to CPython."""
    return setup.game.players > MOST_MASKED_SEATS and not setup.instruments


def batch_entry(setup: Setup, native: NativeTable, play: Callable[[], Verdict]) -> Callable[[], None]:
    for instrument in setup.instruments:
        play = instrument.around(setup, native, play)
    is_split, in_crowd = setup.split_by is not None, is_crowd(setup)

    def play_batch() -> None:
        while TABLE.game < BATCH.end and BATCH.entry_count < 1 << (BATCH.slot_bits - 1):
            poll()
            restart()
            clear_tallies()
            native.start()
            if in_crowd:
                verdict, seats = native.referee.judge_crowd(native.game.play())
                _record_crowd(_group() * SERIES_PER_GROUP if is_split else 0, verdict, seats)
            else:
                scores, winners, terms = play()
                record_game(_group() * SERIES_PER_GROUP if is_split else 0, scores, winners, terms)
                if BATCH.open_roles > 0:
                    _record_roles(winners, terms)
            TABLE.game += 1

    return play_batch


def _group() -> int:
    totals = []
    for index in range(used_tallies()):
        slot = tally_slot(index)
        if BATCH.in_split[slot]:
            totals.append((slot, TABLE.tallies[slot]))
    number: int = ask_host(group_key, int, (totals,))
    return number


def _record_crowd(first: int, verdict: Verdict, seats: list[int]) -> None:
    scores, winners, terms = verdict
    record_game(first, scores, winners, terms)
    for seat in seats:
        _count(first + CROWD_WINS, winners * len(scores) + seat)


def record_game(first: int, scores: list[float], winners: int, terms: int) -> None:
    """Nothing here can trap, or a game would be counted in part."""
    _count(add_words(first, FIRST_WINNERS + terms), winners)
    _count(add_words(first, DECISION_COUNTS), from_word(int, float(TABLE.decisions)))
    _count(add_words(first, OPTION_COUNTS), from_word(int, float(TABLE.options)))
    series = add_words(first, FIRST_SCORE)
    for score in scores:
        _count(series, from_word(int, float(score)))
        series = add_words(series, 1)
    index = 0
    while index < used_tallies():
        slot = tally_slot(index)
        if is_touched(slot):
            _count(add_words(series, slot), from_word(int, TABLE.tallies[slot]))
        index = add_words(index, 1)


def _role_of(slot: int) -> int:
    role = BATCH.held[slot].role
    return role if is_touched(slot) and TABLE.tallies[slot] != 0.0 and not BATCH.role_tallies[role].is_refuted else 0


@apart
def _record_roles(winners: int, terms: int) -> None:
    """As `meetings_in` does."""
    for index in range(used_tallies()):
        if (role := _role_of(slot := tally_slot(index))) != 0:
            tally, seat = BATCH.role_tallies[role], 1 << BATCH.held[slot].seat
            seats = tally.seats if tally.stamp == TABLE.game + 1 else 0
            tally.stamp, tally.seats = TABLE.game + 1, seats | seat
            if seats & seat or TABLE.tallies[slot] != 1.0:
                tally.is_refuted, BATCH.open_roles = True, BATCH.open_roles - 1
    ending = ((winners if winners < 0 else winners.bit_count()) + 2) * TERMS + terms
    for index in range(used_tallies()):
        role, seat = _role_of(first := tally_slot(index)), BATCH.held[tally_slot(index)].seat
        for other in range(used_tallies() if role != 0 else 0):
            if _role_of(second := tally_slot(other)) == role and BATCH.held[second].seat >= seat:
                won = (winners >> seat & 1) * 2 + (winners >> BATCH.held[second].seat & 1)
                _count(MEETINGS, ((ending * 4 + won) * SERIES_PER_GROUP + first) * SERIES_PER_GROUP + second)


def meeting_in(bits: int) -> tuple[tuple[int, int], tuple[int, int], int, int]:
    """The two tallies, whether each one's seat won, the number of winners, and the terms."""
    rest, slots = divmod(bits, SERIES_PER_GROUP**2)
    sharing, terms = divmod(rest // 4, TERMS)
    return divmod(slots, SERIES_PER_GROUP), divmod(rest % 4, 2), sharing - 2, terms


@shared
def _count(series: int, bits: int) -> None:
    mixed = add_words(bits ^ shift_word(bits, 37), multiply_words(series, 0x632BE59BD9B4E019))
    slot = shift_word(multiply_words(mixed, word(0x9E3779B97F4A7C15)), add_words(64, -BATCH.slot_bits))
    while (number := BATCH.slots[slot]) != 0:
        entry = BATCH.entries[add_words(number, -1)]
        if entry.series == series and entry.bits == bits:
            entry.games = add_words(entry.games, 1)
            return
        slot = add_words(slot, 1) & add_words(1 << BATCH.slot_bits, -1)
    entry = BATCH.entries[BATCH.entry_count]
    entry.series, entry.bits, entry.games = series, bits, 1
    BATCH.slots[slot] = BATCH.entry_count = add_words(BATCH.entry_count, 1)
