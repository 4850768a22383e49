"""Looks up each choice of a learned player in the solution.

Such a player goes by what it remembers, so a position does not settle its choice, and its games must be sampled.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import keep_block, put_block_back, trap
from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.cpython.engine import PythonEngine
from kibitz.engine.learned import choices
from kibitz.engine.native.engine import NativeEngine
from kibitz.engine.native.instrumentation import Instrument, original
from kibitz.engine.native.resumable import AS_USUAL, STOPPING
from kibitz.engine.native.table import TABLE
from kibitz.engine.search.kernel import SEARCH
from kibitz.engine.solving import policy_kernel
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.engine import SolvedEngine
from kibitz.engine.solving.explorer import Limits, NeedsASecret, Progress
from kibitz.engine.solving.policy_kernel import POLICY
from kibitz.engine.solving.solution import Solution
from kibitz.engine.solving.solver_program import Manner
from kibitz.rules import records
from kibitz.rules.errors import KibitzError
from kibitz.rules.records import Pointer, Record, Registers, address, allocate, numbers_of

_MOST_CHOICES, _ENOUGH_CHOICES = 1 << 24, 1 << 20
_FEWEST_GAMES, _MOST_GAMES, _GAMES_AT_A_TIME = 200, 100_000, 100


class Sample(NamedTuple):
    games: int
    # By choice.
    game: Array
    node: Array
    option: Array


class Choice(Record):
    game: int
    node: int
    option: int
    options: int


class AuditRegisters(Registers):
    count: int
    log: Pointer[records.Array[Choice]]


_AUDIT = AuditRegisters.in_native_code()
_note_choice, _follow_policy = original(choices.note_choice), original(policy_kernel.follow_policy)


def _note_choice_in_the_log(seat: int, options: int, index: int) -> None:
    _note_choice(seat, options, index)
    if _AUDIT.count == _MOST_CHOICES:
        trap(machine.FAULT)
    choice, _AUDIT.count = _AUDIT.log[_AUDIT.count], _AUDIT.count + 1
    choice.game, choice.node, choice.option, choice.options = TABLE.game, POLICY.node, index, options


def _follow_the_log() -> None:
    # Looking a position up sorts the shuffled cards, which would change those that are drawn.
    keep_block(address(SEARCH.kept))
    _follow_policy()
    put_block_back(address(SEARCH.kept))
    choice, _AUDIT.count = _AUDIT.log[_AUDIT.count], _AUDIT.count + 1
    if choice.game != TABLE.game or choice.options == 0:
        trap(machine.FAULT)
    choice.node, STOPPING.branch = POLICY.node, choice.option


class LearnedAudit:
    """A network reads every field, so the program in which it plays can have no rewards.

    Where it plays alone, a program that has them plays its games again. Otherwise it sits at the solver's own table.
    """

    def __init__(self, setup: Setup, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> None:
        """Solves the game, so that one that cannot be solved is refused before any training."""
        self._lineup, self._limits, self._progress = lineup, limits, progress
        self._is_alone = all(setup.agents[index].lesson for index in lineup)
        agents = tuple(replace(each, lesson=None) for each in setup.agents)
        plain = replace(setup, agents=agents, instruments=(Instrument({policy_kernel.follow_policy: _follow_the_log}),))
        try:
            self._take(SolvedEngine(plain, PythonEngine(plain, []), Manner(self._is_alone, with_batches=True)))
        except NeedsASecret:
            raise _has_secrets() from None

    def _take(self, engine: SolvedEngine) -> None:
        engine.limits, engine.progress = self._limits, self._progress
        self._engine, solution, self._policy = engine.solved(self._lineup)
        self.solution: Solution = solution
        if solution.program.manner.has_secrets:
            raise _has_secrets()

    def sample(self, trained: Setup, start_engine: Callable[[Setup], NativeEngine]) -> Sample:
        """The seed is always the same."""
        lineup = self._lineup
        setup = replace(trained, instruments=(Instrument({choices.note_choice: _note_choice_in_the_log}),))
        if self._is_alone:
            engine = start_engine(replace(setup, agents=tuple(replace(each, aim=0) for each in setup.agents)))
        else:
            engine = start_engine(setup)
            assert isinstance(engine, SolvedEngine)
            self._take(engine)
            is_learned = np.array([setup.agents[index].lesson is not None for index in lineup])
            learns = self.solution.is_choice & is_learned[self.solution.seats]
            np.asarray(numbers_of(self._policy.branches))[learns] = AS_USUAL
        worker, games = engine.worker(), 0
        audit = worker.host.block.registers(AuditRegisters)
        audit.log = log = allocate(records.Array[Choice], _MOST_CHOICES + 1)
        while games < _FEWEST_GAMES or (games < _MOST_GAMES and audit.count < _ENOUGH_CHOICES):
            totals = worker.play(Batch(lineup, 0, games, _GAMES_AT_A_TIME))
            if totals.unfinished or totals.replayed:
                raise KibitzError("the learned player's regret cannot be found, since some of its games do not end")
            games += _GAMES_AT_A_TIME
            self._progress("Playing", self.solution.explorer.states)
        if self._is_alone:
            again = self._engine.worker()
            again.host.block.registers(AuditRegisters).log = log
            again.play(Batch(lineup, 0, 0, games))
        fields = ("game", "node", "option", "options")
        game, node, option, options = (np.array(numbers_of(log, audit.count, name), np.int64) for name in fields)
        assert ((self.solution.graph.end - self.solution.graph.begin)[node] == options).all()
        return Sample(games, game, node, option)


def _has_secrets() -> KibitzError:
    return KibitzError(
        "a learned player's regret cannot be found in a game with secrets\n"
        "To see what it loses there, compare it with equilibrium."
    )
