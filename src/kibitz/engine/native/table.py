"""The table at which native code plays. It is compiled with the rules, and mirrors `cpython/table.py`."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import (
    as_strategy,
    constant_slot,
    game_digest,
    in_strategy,
    index_below,
    is_constant,
    plus,
    same_bits,
    trap,
)
from kibitz.compiler.intrinsics import machine as instruction
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.library.strategy_reads import erase_traces
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.streams import DICE, PLAYERS, SHUFFLES, below, below_by, first_state, next_word, weighted_index
from kibitz.engine.core.tallies import tally_label
from kibitz.players.agent import AT_RANDOM
from kibitz.rules.dialect import shared
from kibitz.rules.records import Array, Pointer, Record, Registers, Word, Words
from kibitz.rules.referee import Referee, Verdict
from kibitz.rules.seat_layout import seating_of


class Stream(Record):
    state: Word
    next: Word  # the word that it gives next, where that is worked out ahead


class TableRegisters(Registers):
    dice: Stream
    shuffles: Stream
    players: Stream
    steps_left: int
    decisions: int
    options: int
    digest: int  # of the game, as the running strategy found it; 0 if there is nothing to check
    pulse: int  # a long task that plays no game changes this, to show that it lives
    seed: Word
    game: int
    max_steps: int
    lineup: Pointer[Words]
    tallies: Pointer[Array[float]]  # each tally's total in this game
    constant_tallies: int  # how many have a name that is known before play; they come first
    touched: Pointer[Words]  # the other tallies that this game has added to
    touched_count: int


TABLE = TableRegisters.in_native_code()

OUT_OF_STEPS = machine.FIRST_FREE_REASON

# No sum comes to this, once 0.0 is added to each amount. Only its bits tell it from 0.0.
UNTOUCHED = -0.0


class NativeTable:
    def __init__(self, setup: Setup) -> None:
        seating = seating_of(setup.game)
        self.game = setup.game
        self.players = seating.players
        self.referee = Referee(setup.game, seating)
        self.answers = tuple(agent.answer for agent in setup.agents)
        self.on_random_pick: Callable[[], None] | None = None

    def start(self) -> None:
        seed, number = TABLE.seed, TABLE.game
        TABLE.dice.state = first_state(seed, number, DICE)
        TABLE.shuffles.state = first_state(seed, number, SHUFFLES)
        TABLE.players.state = first_state(seed, number, PLAYERS)
        TABLE.steps_left = TABLE.max_steps
        TABLE.decisions = 0
        TABLE.options = 0

    def play(self) -> Verdict:
        return self.referee.judge(self.game.play())

    def chance(self, outcomes: int) -> int:
        take_step()
        return self.uniform(TABLE.players if in_strategy() else TABLE.dice, outcomes)

    def weighted(self, weights: list[float]) -> int:
        take_step()
        return self.by_weight(TABLE.players if in_strategy() else TABLE.dice, weights)

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        take_step()
        return self.uniform(TABLE.shuffles, count)

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        self.count_decision(options)
        return self.answer(seat, options, ask, about, lean)

    def answer(self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None) -> int:
        index = self.consult(seat, options, ask, about)
        if self.on_random_pick is not None and index == AT_RANDOM:
            self.on_random_pick()
        return self.at_random(len(options), lean) if index == AT_RANDOM else index

    def at_random(self, options: int, lean: list[float] | None) -> int:
        return self.uniform(TABLE.players, options) if lean is None else self.by_weight(TABLE.players, lean)

    def foresee(self, seat: int, options: int) -> None:
        """Only a search player needs to."""

    def uniform(self, stream: Stream, bound: int) -> int:
        index, stream.state = below(stream.state, +bound)
        return index

    def by_weight(self, stream: Stream, weights: list[float]) -> int:
        index, stream.state = weighted_index(stream.state, weights)
        return index

    def count_decision(self, options: Sequence[Any]) -> None:
        if in_strategy():
            trap(machine.FAULT)
        take_step()
        TABLE.decisions = plus(TABLE.decisions, 1)
        total, is_held = TABLE.options, type(options) is list or type(options) is tuple
        # Only a range can be long enough to overflow the total.
        TABLE.options = plus(total, len(options)) if is_held else total + len(options)

    def consult(self, seat: int, options: Sequence[Any], ask: str | None, about: Any) -> int:
        return self.consult_agent_of(+seat, seat, options, ask, about)

    def consult_agent_of(self, owner: int, seat: int, options: Sequence[Any], ask: str | None, about: Any) -> int:
        answer = self.answers[0 if len(self.answers) == 1 else TABLE.lineup[owner]]
        if answer is None:
            return AT_RANDOM
        TABLE.digest = game_digest((options, about))
        index: int = as_strategy(answer, self.game, seat, options, ask, about)
        erase_traces()
        if TABLE.digest != 0 and game_digest((options, about)) != TABLE.digest:
            trap(machine.FAULT)
        return index

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        if type(name) is str and is_constant(name) and at is None and seat is None:
            _add_to_tally(constant_slot(name), amount)
        else:
            _add_to_named_tally(ask_host(tally_label, int, (name, at, seat)), amount)


class StraightTable(NativeTable):
    """For games that never stop. Each stream's next word is ready before it is wanted.

    Chance decides most branches, and the processor learns of a wrong guess that much sooner.
    """

    def start(self) -> None:
        super().start()
        _look_ahead(TABLE.dice)
        _look_ahead(TABLE.shuffles)
        _look_ahead(TABLE.players)

    def uniform(self, stream: Stream, bound: int) -> int:
        index, stream.state = below_by(stream.next, stream.state, +bound)
        _look_ahead(stream)
        instruction("assume", bool, index_below(index, +bound))
        return index

    def by_weight(self, stream: Stream, weights: list[float]) -> int:
        index = super().by_weight(stream, weights)
        _look_ahead(stream)
        return index


def _look_ahead(stream: Stream) -> None:
    stream.next = next_word(stream.state)[0]


def take_step() -> None:
    if not in_strategy():
        left = plus(TABLE.steps_left, -1)
        if left < 0:
            trap(OUT_OF_STEPS)
        TABLE.steps_left = left


@shared
def _add_to_named_tally(slot: int, amount: float) -> None:
    if slot >= TABLE.constant_tallies and not is_touched(slot):
        TABLE.touched[TABLE.touched_count] = slot
        TABLE.touched_count += 1
    _add_to_tally(slot, amount)


def _add_to_tally(slot: int, amount: float) -> None:
    totals = TABLE.tallies
    total = totals[slot] + (amount + 0.0)
    if not (is_constant(amount) and abs(amount) < 1e100) and math.isinf(total):
        trap(machine.FAULT)
    totals[slot] = total


def is_touched(slot: int) -> bool:
    return not same_bits(TABLE.tallies[slot], UNTOUCHED)


def tally_slot(index: int) -> int:
    """The slots that this game may have added to are numbered from 0 to `used_tallies()`."""
    constants = TABLE.constant_tallies
    return index if index < constants else TABLE.touched[index - constants]


def used_tallies() -> int:
    count: int = plus(TABLE.constant_tallies, TABLE.touched_count)
    return count


@shared
def clear_tallies() -> None:
    index = 0
    while index < used_tallies():
        TABLE.tallies[tally_slot(index)] = UNTOUCHED
        index = plus(index, 1)
    TABLE.touched_count = 0
