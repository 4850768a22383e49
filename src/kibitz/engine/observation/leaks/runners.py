"""Plays trial games and their twins: natively if the rules compile, and otherwise in CPython."""

import dataclasses
import io
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import redirect_stdout

from kibitz.compiler import cache, machine
from kibitz.compiler.block import Executable
from kibitz.compiler.intrinsics import attempt, restart, trap
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.machine import MACHINE
from kibitz.compiler.program import Source
from kibitz.compiler.slots import Varying
from kibitz.engine.core.interface import Setup
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.native.host import NativeHost
from kibitz.engine.native.kernel import source_for
from kibitz.engine.native.table import TABLE, NativeTable
from kibitz.engine.observation.account.follower import Follower
from kibitz.engine.observation.account.host import NATIVE_OVERLOADS, AccountHost, new_tokens
from kibitz.engine.observation.account.records import account
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.account.twins import Replayable, replay_changed
from kibitz.engine.observation.account.witness import Witness
from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy
from kibitz.engine.observation.leaks import kernel
from kibitz.engine.observation.leaks.kernel import Onlooker, Trial
from kibitz.players.agent import Agent
from kibitz.rules.dialect import add_words, shared
from kibitz.rules.game import Game
from kibitz.rules.records import Pointer, Registers, allocate
from kibitz.rules.referee import Verdict
from kibitz.rules.table import observer, playing_with, table

Task = Callable[[Replayable], object]

_MOST_FORKS = 600  # in a trial game
_STEPS_PER_QUESTION = 100  # what it costs native code to ask the host


class TrialRegisters(Registers):
    trial: Pointer[Trial]
    result: bool


_REGISTERS = TrialRegisters.in_native_code()


class Runner(AccountHost, ABC):
    # In steps. No budget is in seconds, so that the same rules always get the same verdict.
    budget_for_choices: int
    budget_for_twins: int
    note_difference: Callable[..., None]

    def __init__(self, game: Game, secrecy: ChoiceSecrecy) -> None:
        super().__init__(secrecy)
        self.game, self.layout = game, TableLayout(game, secrecy.revealed)
        self.is_stuck = False  # in a loop that never ends
        self.trial = allocate(Trial)
        self.trial.ours, self.trial.players = new_tokens(), game.players
        self.record.most_forks = _MOST_FORKS

    @property
    def steps(self) -> int:
        return self.record.steps

    @abstractmethod
    def run(self, task: Task) -> bool:
        """The task is one of `TASKS`."""

    def during(self, work: Callable[[], object]) -> None:
        work()


def _try_twins(game: Replayable) -> bool:
    kernel.try_twins(game)
    return True


TASKS: tuple[Task, ...] = kernel.play_at_random, replay_changed, _try_twins
PLAY_AT_RANDOM, REPLAY_CHANGED, TRY_TWINS = TASKS


class _NativeReplays:
    def __init__(self, setup: Setup, layout: TableLayout) -> None:
        self.game, self.witness = setup.game, Witness(layout)
        self.follower, self.onlooker = Follower(NativeTable(setup), self.witness), Onlooker(setup.game, self.witness)

    @shared
    def play(self) -> None:
        self.game.play()

    @shared
    def replay(self) -> bool:
        restart()
        TABLE.pulse = add_words(TABLE.pulse, 1)
        self.follower.begin_replay()
        has_returned = attempt(self.play)
        if not has_returned and MACHINE.reason == machine.INTERRUPTED:
            trap(MACHINE.reason)
        MACHINE.depth, MACHINE.reason = 0, machine.FAULT
        has_stopped = self.follower.reaches_the_end() if has_returned else account().has_stopped
        if has_stopped and not account().is_probing:
            self.onlooker.look()
        MACHINE.frame = 0
        return has_stopped


def _source(setup: Setup, layout: TableLayout, varying: Varying | None) -> Source:
    replays = _NativeReplays(setup, layout)

    def play_at_random() -> None:
        _REGISTERS.result = kernel.play_at_random(replays)

    def replay_another_way() -> None:
        _REGISTERS.result = replay_changed(replays)

    def try_twins() -> None:
        kernel.try_twins(replays)

    source = source_for(setup, replays.follower.inner, play_at_random, replay_another_way, try_twins)
    overloads = {
        **source.overloads,
        **NATIVE_OVERLOADS,
        table: lambda: replays.follower,
        observer: lambda: replays.witness,
        kernel.trial: lambda: _REGISTERS.trial,
        kernel.note_difference: lambda *facts: ask_host(kernel.note_difference, int, facts),
    }
    return dataclasses.replace(
        source,
        overloads=overloads,
        memories=(replays.witness,),
        varying=varying,
        merges_equal_objects=True,
        is_outlined=True,
        makes_all_strings=True,
        may_draft=True,
    )


class NativeRunner(Runner):
    budget_for_choices, budget_for_twins = 150_000, 3_000_000

    def __init__(self, game: Game, secrecy: ChoiceSecrecy, varying: Varying | None) -> None:
        """Raises `OutsideSubset` if the rules do not compile."""
        super().__init__(game, secrecy)
        setup = Setup(game, (Agent("random", None),))
        program = cache.compiled(_source(setup, self.layout, varying))
        self._entries = dict(zip(TASKS, program.entries, strict=True))
        services = {**self.services(), kernel.note_difference: self._note_difference}
        self._host = NativeHost(Executable(program), setup, services)
        self.attach(self._host.block, program.legend)
        self._registers = self._host.block.registers(TrialRegisters)
        self._registers.trial = self.trial

    @property
    def steps(self) -> int:
        return self.record.steps + _STEPS_PER_QUESTION * self._host.block.questions

    def _note_difference(self, *facts: int) -> int:
        self.note_difference(*facts)
        return 0

    def run(self, task: Task) -> bool:
        reason = self._host.run(self._entries[task])
        self.is_stuck |= reason == machine.INTERRUPTED
        return reason is None and self._registers.result


class PythonRunner(Runner):
    budget_for_choices, budget_for_twins = 5000, 15_000

    def __init__(self, game: Game, secrecy: ChoiceSecrecy) -> None:
        super().__init__(game, secrecy)
        self._worker = trial_worker(game, _MOST_FORKS)
        self.sit_at(self._worker.table)
        self._worker.front = self.follower = Follower(self.table, Witness(self.layout))
        self._worker.on_start = self.follower.begin_replay
        self.number = 0  # of the game whose streams are used, if it goes on from its stop
        self.verdict: Verdict | None = None
        self.at_stop = self._look

    def during(self, work: Callable[[], object]) -> None:
        with redirect_stdout(io.StringIO()), playing_with(account=self):
            self._worker.try_out(work)

    def run(self, task: Task) -> bool:
        return bool(task(self))

    def replay(self) -> bool:
        self.follower.witness = Witness(self.layout)
        self.verdict = self._worker.play_trial(self.number)
        if self.verdict is None or self.record.has_stopped:
            return self.record.has_stopped
        if has_ended := self.follower.reaches_the_end():
            self.outliner.calls = []
            self._look()
            self.outliner.calls = None
        return has_ended

    def _look(self) -> None:
        if not self.record.is_probing:
            Onlooker(self.game, self.follower.witness).look()
        if self.outliner.calls is None:
            self.table.stop()
