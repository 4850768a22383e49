"""Keeps the offer log in native code, and plays each game's trials there. It mirrors `cpython`."""

from typing import Any

from kibitz.compiler import machine
from kibitz.compiler.block import Block
from kibitz.compiler.intrinsics import attempt, by_case, from_word, is_fixed_tuple, restart, trap
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.machine import MACHINE
from kibitz.engine.core.impact_sums import FIELD_WORDS, FRACTION_BITS, MOST_ROWS
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.totals import Totals
from kibitz.engine.impact.figures import OptionSums
from kibitz.engine.impact.labels import Labels, pieces_of
from kibitz.engine.impact.offer_log import REAL_GAME, OfferLog, add_to_row, offer_log
from kibitz.engine.impact.recorder import Recorder
from kibitz.engine.native.instrumentation import HostSide, Instrument, Play
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE, NativeTable
from kibitz.players.search.arena import NO_ROLLOUTS, search_arena
from kibitz.rules.dialect import add_words, multiply_high, multiply_words, shared, shift_word, word_below
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.records import Pointer, Registers, Words, allocate, bytes_of, clear, overlay, size_of
from kibitz.rules.referee import Verdict

_ROW_WORDS = FIELD_WORDS * size_of(OptionSums)


class ImpactRegisters(Registers):
    log: Pointer[OfferLog]
    rows: Pointer[Words]  # by slot, `_ROW_WORDS` each
    real_ending: Pointer[JudgedEnding]


_IMPACT = ImpactRegisters.in_native_code()


class NativeRecorder(Recorder):
    def __init__(self, setup: Setup, native: NativeTable) -> None:
        super().__init__(native, setup.needs_search_arena)
        self.pieces = pieces_of(setup.game)
        self.piece_classes = tuple(dict.fromkeys(type(piece) for piece, _ in self.pieces))

    def question_number(self, ask: str | None) -> int:
        number: int = ask_host(Labels.question_number, int, (ask,))
        return number

    def slot_of(self, question: int, option: Any, is_about: bool) -> int:
        slot: int = ask_host(Labels.slot_of, int, (question, by_case(_named, self, option), is_about))
        return slot


def _named(recorder: NativeRecorder, option: Any) -> Any:
    if isinstance(option, recorder.piece_classes):
        for piece, name in recorder.pieces:
            if option is piece:
                return name
    if type(option) is tuple:
        if not is_fixed_tuple(option):
            return tuple(by_case(_named, recorder, part) for part in option)
        return (by_case(_named, recorder, option[0]), *_named(recorder, option[1:])) if len(option) else ()
    return option


class ImpactInstrument(Instrument):
    def __init__(self) -> None:
        super().__init__({offer_log: lambda: _IMPACT.log, add_to_row: _add_to_row})

    def in_front_of(self, setup: Setup, front: Any) -> NativeRecorder:
        return NativeRecorder(setup, front)

    def around(self, setup: Setup, native: NativeTable, play: Play) -> Play:
        return _with_trials(setup, native, play)

    def host_side(self, setup: Setup) -> HostSide:
        return ImpactHostSide(setup)


@shared
def _add_to_row(slot: int, place: int, amount: float) -> None:
    """A row is one long number in two's complement."""
    bits = from_word(int, amount)
    mantissa, shift = bits & ((1 << 52) - 1) | 1 << 52, (shift_word(bits, 52) & 0x7FF) + (FRACTION_BITS - 1075)
    if shift < 0:
        mantissa, shift = mantissa >> min(-shift, 63), 0
    scale = multiply_words(1 << (shift & 31), 1 << (shift & 32))
    rows, end = _IMPACT.rows, (slot + 1) * _ROW_WORDS
    at = slot * _ROW_WORDS + place * FIELD_WORDS + (shift >> 6)
    part, carry = multiply_words(mantissa, scale), multiply_high(mantissa, scale)
    while (part or carry) and at < end:
        before = rows[at]
        after = add_words(before, multiply_words(part, -1) if bits < 0 else part)
        rows[at] = after
        part, carry = add_words(carry, +word_below(before if bits < 0 else after, part)), 0
        at = add_words(at, 1)


def _with_trials(setup: Setup, native: NativeTable, play: Play) -> Play:
    has_search_arena = setup.needs_search_arena

    def play_pass() -> None:
        _IMPACT.log.begin_pass()
        scores, winners, terms = play()
        _IMPACT.log.end_pass(scores, winners, native.referee)
        if _IMPACT.log.target == REAL_GAME:
            _IMPACT.real_ending.keep(scores, winners, terms)

    def counters() -> tuple[int, int, tuple[int, int, int, int]]:
        return TABLE.decisions, TABLE.options, search_arena().counts.saved() if has_search_arena else NO_ROLLOUTS

    def play_game() -> Verdict:
        log, real = _IMPACT.log, counters()
        log.begin_game()
        while True:
            is_real = log.target == REAL_GAME
            if not attempt(play_pass):
                if is_real or MACHINE.reason != OUT_OF_STEPS:
                    trap(MACHINE.reason)
                MACHINE.depth, MACHINE.frame, MACHINE.reason = 0, 0, machine.FAULT
                log.spoil_trial()
            if is_real:
                real = counters()
            if not log.next_trial(TABLE.seed, TABLE.game):
                break
            TABLE.pulse = add_words(TABLE.pulse, 1)
            restart()
            native.start()
        TABLE.decisions, TABLE.options, rollouts = real
        if has_search_arena:
            search_arena().counts.restore(rollouts)
        judged = _IMPACT.real_ending.judged(native.players)
        log.end_game()
        return judged

    return play_game


class ImpactHostSide(HostSide):
    def __init__(self, setup: Setup) -> None:
        self.labels, self._rows = Labels(setup), allocate(Words, _ROW_WORDS * MOST_ROWS)
        self.services = {
            Labels.question_number: self.labels.question_number,
            Labels.slot_of: self.labels.slot_of,
        }

    def attach(self, block: Block) -> None:
        registers = block.registers(ImpactRegisters)
        registers.log, registers.rows = self.labels.log, self._rows
        registers.real_ending = allocate(JudgedEnding, self.labels.log.players)

    def seat(self, lineup: tuple[int, ...]) -> None:
        self.labels.seat(lineup)

    def drain(self, totals: Totals) -> None:
        totals.impact = self.labels.drain(self._take_row).added_to(totals.impact)

    def _take_row(self, slot: int) -> int:
        words = overlay(Words, self._rows, _ROW_WORDS * slot, _ROW_WORDS * (slot + 1))
        if row := int.from_bytes(bytes_of(words), "little", signed=True):
            clear(words)
        return row
