"""The table at which a native game stops, and tells the host what it waits for. It is compiled with the rules."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from kibitz.compiler.intrinsics import restart, save_position, suspend, tell_host
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.observer import DRAW, PICK, ROLL
from kibitz.engine.native.kernel import source_for
from kibitz.engine.native.resumable import STOPPING, SteppingTable, has_ended, resume_from
from kibitz.engine.native.table import TABLE, clear_tallies, take_step
from kibitz.engine.stepper.stops import CHOICE
from kibitz.rules import actions
from kibitz.rules.errors import RulesError
from kibitz.rules.events import Observer
from kibitz.rules.records import Pointer, Registers, Words, address
from kibitz.rules.seats import EVERYONE, Viewers, check_viewers
from kibitz.rules.table import observer


class StepperRegisters(Registers):
    is_started: bool
    packed: Pointer[Words]  # the position
    packed_bytes: int  # 0 once the game has ended
    message_words: int


STEPPER = StepperRegisters.in_native_code()


class PausingTable(SteppingTable):
    def __init__(self, setup: Setup, explicit_chance: bool) -> None:
        super().__init__(setup, may_stop_at_chance=False, may_stop_at_choices=False)
        self.explicit_chance = explicit_chance

    def chance(self, outcomes: int) -> int:
        take_step()
        if self.explicit_chance and outcomes > 1:
            return _wait((ROLL, +outcomes, None))
        return self.uniform(TABLE.dice, outcomes)

    def pick(self, options: Sequence[Any], weights: list[float] | None) -> int:
        take_step()
        if len(options) > 1:
            return _wait((PICK, options, weights))
        return 0

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        take_step()
        if self.explicit_chance and count > 1:
            return _wait((DRAW, cards[start : start + count], None))
        return self.uniform(TABLE.shuffles, count)

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        self.count_decision(options)
        return _wait((CHOICE, options, (+seat, ask, about)))


def _wait(message: Any) -> int:
    STEPPER.message_words = tell_host(message)
    suspend()
    return STOPPING.branch


def pausing_source(setup: Setup, explicit_chance: bool) -> Source:
    native = PausingTable(setup, explicit_chance)
    # It notes nothing. But with any observer `choose_together` settles hands sooner, and so it does in CPython.
    idle: Observer[Any, Any] = Observer()

    def advance() -> None:
        clear_tallies()
        if STEPPER.is_started:
            resume_from(address(STEPPER.packed))
        else:
            restart()
            native.start()
        STEPPER.packed_bytes = 0
        if not has_ended(native.play_to_ending):
            STEPPER.packed_bytes = save_position(address(STEPPER.packed), False) - address(STEPPER.packed)

    def pick(options: Iterable[Any], weights: Iterable[float] | None = None, *, seen_by: Viewers = EVERYONE) -> Any:
        """The rules' own tells the table only how many options there are."""
        check_viewers(seen_by)
        listed = actions._indexable(options)
        if len(listed) == 0:
            raise RulesError("pick has nothing to pick from")
        return listed[native.pick(listed, None if weights is None else actions._checked_weights(weights, len(listed)))]

    source = source_for(setup, native, advance)
    overloads: dict[Any, Any] = {**source.overloads, observer: lambda: idle}
    if explicit_chance:
        overloads[actions.pick] = pick
    return dataclasses.replace(source, overloads=overloads, memories=(*source.memories, idle))
