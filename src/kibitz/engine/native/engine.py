"""Plays compiled rules. A game that native code cannot finish is played again, whole, in CPython."""

import array
import dataclasses
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from kibitz.compiler import cache, machine
from kibitz.compiler.block import Executable
from kibitz.compiler.program import Source
from kibitz.engine.core import roles
from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.tallies import MOST_TALLIES, GroupKey, belongs_to, group_key
from kibitz.engine.core.totals import Series, Totals
from kibitz.engine.cpython.engine import PythonEngine
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.native import kernel, table
from kibitz.engine.native.host import NativeHost
from kibitz.rules.records import Array, Words, allocate, clear, numbers_of

_LEAST_SLOT_BITS, _SLOTS_PER_SEAT = 16, 256


class NativeEngine:
    name = "native"
    parallel = may_draft = True

    def __init__(self, setup: Setup, python: PythonEngine) -> None:
        """Raises `OutsideSubset` if the rules or a strategy do not compile."""
        began = time.perf_counter()
        self.setup, self.python = setup, python
        with PLAYING:
            self.executable = Executable(cache.compiled(dataclasses.replace(self.source(), may_draft=self.may_draft)))
        self._seconds = time.perf_counter() - began

    @property
    def compile_seconds(self) -> float:
        return self._seconds + self.executable.tuning_seconds

    def source(self) -> Source:
        return kernel.batch_source(self.setup)

    def worker(self) -> "NativeWorker":
        return NativeWorker(self)


class NativeWorker:
    def __init__(self, engine: NativeEngine, services: Mapping[Any, Callable[..., Any]] | None = None) -> None:
        self.python = engine.python.worker()
        self._setup, self._seating = engine.setup, self.python.seating
        self.on_trap: Callable[[Batch, Totals], None] = self._replay  # of a game that native code gives up
        self._is_crowd = kernel.is_crowd(engine.setup)
        self._groups: dict[GroupKey, int] = {}
        self.host = NativeHost(engine.executable, engine.setup, {group_key: self._group_number, **(services or {})})
        self._batch = registers = self.host.block.registers(kernel.BatchRegisters)
        registers.slot_bits = max(_LEAST_SLOT_BITS, (self._seating.players * _SLOTS_PER_SEAT).bit_length())
        registers.slots = allocate(Words, 1 << registers.slot_bits)
        registers.entries = allocate(Array[kernel.SeriesEntry], 1 << registers.slot_bits)
        registers.in_split = allocate(Array[bool], MOST_TALLIES + len(self.host.labels))
        registers.held = allocate(Array[kernel.Held], MOST_TALLIES + len(self.host.labels))
        registers.role_tallies = allocate(Array[kernel.RoleTally], MOST_TALLIES + len(self.host.labels) + 1)
        self._roles: dict[str, tuple[int, set[str]]] = {}  # by a tally's name, its number and its keys
        self.host.on_new_label = self._note_label
        for slot, label in enumerate(self.host.labels):
            self._note_label(slot, label)

    def interrupt(self) -> None:
        self.host.interrupt()
        self.python.interrupt()

    def play(self, batch: Batch) -> Totals:
        host, totals = self.host, Totals(self._seating.players, self._seating.teams)
        host.seat(batch.lineup, batch.seed)
        self._batch.open_roles = 0
        for role, keys in self._roles.values():
            tally = self._batch.role_tallies[role]
            tally.is_refuted, tally.stamp = len(keys) > roles.MOST_ROLES, 0
            self._batch.open_roles += not tally.is_refuted
        number, end = batch.first, batch.first + batch.count
        while number < end and not host.is_interrupted:
            host.block.forget_strings()
            host.table.game, self._batch.end = number, end
            reason = host.run("play_batch")
            number = host.table.game
            if reason is None:
                self._drain(totals)
            elif reason == table.OUT_OF_STEPS:
                totals.note_unfinished(number)
                number += 1
            elif reason == machine.INTERRUPTED and host.ran_draft and not host.is_interrupted:
                # What looks like an endless loop may be a long thought in slow code.
                host.executable.tune()
            elif not host.is_interrupted and not (reason == machine.OUT_OF_MEMORY and host.block.grow()):
                # A loop that has worn out native code needs no long trial in CPython, which only has to find its line.
                self.python.patience = 1.0 if reason == machine.FAULT else 1 / 3
                self.on_trap(Batch(batch.lineup, batch.seed, number, 1), totals)
                number += 1
        self._drain(totals)
        for instrument in host.instruments:
            instrument.drain(totals)
        return totals

    def _replay(self, game: Batch, totals: Totals) -> None:
        try:
            replayed = self.python.play(game)
        except BaseException:
            self._forget_entries()
            raise
        replayed.replayed = replayed.finished + replayed.unfinished
        totals.merge(replayed)

    def _drain(self, totals: Totals) -> None:
        entries, count = self._batch.entries, self._batch.entry_count
        bits = numbers_of(entries, count, "bits")
        words, floats = bits.tolist(), array.array("d", bits.tobytes())
        games, keys = numbers_of(entries, count, "games").tolist(), list(self._groups)
        by_series: dict[int, list[int]] = defaultdict(list)
        for entry, number in enumerate(numbers_of(entries, count, "series")):
            by_series[number].append(entry)
        self._forget_entries()
        for entry in by_series.pop(kernel.MEETINGS, ()):
            slots, won, sharing, terms = kernel.meeting_in(words[entry])
            held: Any = tuple(roles.role_in(self.host.labels[slot]) for slot in slots)
            totals.meetings[roles.meeting(held, won, sharing, terms, totals.players, totals.teams)] += games[entry]
        for number, found in by_series.items():
            group, series = divmod(number, kernel.SERIES_PER_GROUP)
            counts = [games[entry] for entry in found]
            for into in [totals] if self._setup.split_by is None else [totals, totals.group(keys[group])]:
                if series > kernel.CROWD_WINS:
                    self._series_of(into, series).add([floats[entry] for entry in found], counts)
                else:
                    self._add_winners(into, series, [words[entry] for entry in found], counts)

    def _series_of(self, totals: Totals, series: int) -> Series:
        if series < kernel.FIRST_SCORE:
            return totals.decisions if series == kernel.DECISION_COUNTS else totals.options
        if (place := series - kernel.FIRST_SCORE) < totals.players:
            return totals.scores[place]
        return totals.tally(self.host.labels[place - totals.players])

    def _add_winners(self, totals: Totals, series: int, words: list[int], counts: list[int]) -> None:
        add = totals.add_ending if self._is_crowd else totals.add_winners
        for word, games in zip(words, counts, strict=True):
            if series == kernel.CROWD_WINS:
                sharing, seat = divmod(word, totals.players)
                totals.wins_among(sharing)[seat] += games
            else:
                add(word, series - kernel.FIRST_WINNERS, games)

    def _forget_entries(self) -> None:
        if self._batch.entry_count:
            self._batch.entry_count = 0
            clear(self._batch.slots)

    def _note_label(self, slot: int, label: str) -> None:
        self._batch.in_split[slot] = self._setup.split_by is not None and belongs_to(label, self._setup.split_by)
        role = roles.role_in(label)
        if role is not None and role.seat < self._seating.players <= roles.MOST_SEATS:
            self._batch.open_roles += role.tally not in self._roles
            number, keys = self._roles.setdefault(role.tally, (len(self._roles) + 1, set()))
            keys.add(role.key)
            self._batch.held[slot].role, self._batch.held[slot].seat = number, role.seat

    def _group_number(self, totals: list[tuple[int, float]]) -> int:
        key = group_key({self.host.labels[slot]: total for slot, total in totals}, self._setup.split_by or "")
        return self._groups.setdefault(key, len(self._groups))
