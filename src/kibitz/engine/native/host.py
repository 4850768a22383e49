"""The host's side of a native table: its block, its buffers and the names of its tallies."""

import math
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from kibitz.compiler import machine
from kibitz.compiler.block import Block, Executable
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.tallies import MOST_TALLIES, tally_label
from kibitz.engine.native import table
from kibitz.engine.native.instrumentation import HostSide, OpeningRegisters
from kibitz.engine.replay.opening import opening_steps
from kibitz.rules.records import Array, Words, allocate, numbers_of
from kibitz.rules.source.watchdog import loop_seconds

_WATCH_SECONDS = 0.25


class NativeHost:
    def __init__(
        self, executable: Executable, setup: Setup, services: Mapping[Any, Callable[..., Any]] | None = None
    ) -> None:
        self.labels = list(executable.program.constant_slots)
        self._slots: dict[str, int] = dict(executable.program.constant_slots)
        self.instruments: list[HostSide] = [instrument.host_side(setup) for instrument in setup.instruments]
        theirs = {name: service for each in self.instruments for name, service in each.services.items()}
        self.block = Block(executable, {tally_label: self._slot_of, **theirs, **(services or {})})
        self.on_new_label: Callable[[int, str], None] = lambda slot, label: None
        self.is_interrupted = self.ran_draft = False
        self.executable = executable
        self._runs = 0  # odd while native code runs
        self.table = registers = self.block.registers(table.TableRegisters)
        registers.max_steps, registers.constant_tallies = min(setup.max_steps, 2**62), len(self.labels)
        registers.lineup = allocate(Words, setup.game.players)
        registers.tallies = allocate(Array[float], MOST_TALLIES + len(self.labels))
        registers.touched = allocate(Words, MOST_TALLIES)
        self._totals = numbers_of(registers.tallies)
        for each in self.instruments:
            each.attach(self.block)
        if setup.opening:
            self.block.registers(OpeningRegisters).steps = opening_steps(setup.opening)
        threading.Thread(target=_watch, args=(weakref.ref(self), loop_seconds() / 2), daemon=True).start()

    def seat(self, lineup: tuple[int, ...], seed: int) -> None:
        for seat, agent in enumerate(lineup):
            self.table.lineup[seat] = agent
        self.table.seed = seed
        for each in self.instruments:
            each.seat(lineup)

    def run(self, entry: str) -> int | None:
        """Like `Block.run`. Code that makes no progress for some time is stopped as `INTERRUPTED`."""
        self.executable.tune_if_due()
        self.block.machine.interrupt = False
        if self.is_interrupted:
            return machine.INTERRUPTED
        self._runs, self.ran_draft, began = self._runs + 1, self.executable.draft is not None, time.perf_counter()
        try:
            return self.block.run(entry)
        finally:
            self._runs += 1
            if self.ran_draft:
                self.executable.note_run(time.perf_counter() - began)

    def interrupt(self) -> None:
        self.is_interrupted = True
        self.block.machine.interrupt = True

    def progress(self) -> object:
        return (self._runs, self.table.game, self.table.steps_left, self.table.pulse) if self._runs % 2 else None

    def with_tallies(self, earlier: dict[str, float]) -> dict[str, float]:
        """The earlier totals, with what the latest run has added."""
        totals = zip(self.labels, self._totals, strict=False)
        added = {name: earlier.get(name, 0.0) + total for name, total in totals if total or math.copysign(1, total) > 0}
        return earlier | added if added else earlier

    def _slot_of(self, name: str, at: Any, seat: int | None) -> int:
        label = tally_label(name, at, seat)
        if label not in self._slots:
            self._totals[len(self.labels)] = table.UNTOUCHED
            self.on_new_label(len(self.labels), label)
            self._slots[label] = len(self.labels)
            self.labels.append(label)
        return self._slots[label]


def _watch(reference: "weakref.ref[NativeHost]", patience: float) -> None:
    last, now, stalled = None, time.monotonic(), 0.0
    while (host := reference()) is not None:
        before, now, progress = now, time.monotonic(), host.progress()
        # One long pause is no loop: in a large process, a garbage collection can take seconds.
        stalled += min(now - before, patience / 3)
        if progress is None or progress != last:
            last, stalled = progress, 0.0
        elif stalled > patience:
            host.block.machine.interrupt = True
        del host
        time.sleep(min(_WATCH_SECONDS, patience))
