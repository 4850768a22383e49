"""Looks up each choice of a learned player in the solution.

Such a player goes by what it remembers, so a position does not settle its choice, and its games must be sampled.
"""

from dataclasses import replace

import numpy as np

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import trap
from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.learned import choices
from kibitz.engine.native.instrumentation import Instrument, original
from kibitz.engine.native.resumable import AS_USUAL
from kibitz.engine.native.table import TABLE
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.engine import SolvedEngine
from kibitz.engine.solving.policy_kernel import POLICY
from kibitz.rules import records
from kibitz.rules.records import Pointer, Record, Registers, allocate, numbers_of

_MOST_CHOICES, _ENOUGH_CHOICES = 1 << 24, 1 << 20
_FEWEST_GAMES, _MOST_GAMES, _GAMES_AT_A_TIME = 200, 100_000, 100


class Choice(Record):
    game: int
    node: int
    option: int


class AuditRegisters(Registers):
    count: int
    log: Pointer[records.Array[Choice]]


_AUDIT = AuditRegisters.in_native_code()
_note_choice = original(choices.note_choice)


def _note_choice_in_the_log(seat: int, options: int, index: int) -> None:
    _note_choice(seat, options, index)
    if _AUDIT.count == _MOST_CHOICES:
        trap(machine.FAULT)
    choice, _AUDIT.count = _AUDIT.log[_AUDIT.count], _AUDIT.count + 1
    choice.game, choice.node, choice.option = TABLE.game, POLICY.node, index


def with_audit(setup: Setup) -> Setup:
    return replace(setup, instruments=(Instrument({choices.note_choice: _note_choice_in_the_log}),))


def sample_choices(engine: SolvedEngine, lineup: tuple[int, ...]) -> tuple[int, Array, Array, Array]:
    """The number of games, and for each choice its game, its node and the option taken. The seed is always the same."""
    _, solution, policy = engine.solved(lineup)
    is_learned = np.array([engine.setup.agents[index].lesson is not None for index in lineup])
    np.asarray(numbers_of(policy.branches))[solution.is_choice & is_learned[solution.seats]] = AS_USUAL
    worker, games = engine.worker(), 0
    audit = worker.host.block.registers(AuditRegisters)
    audit.log = allocate(records.Array[Choice], _MOST_CHOICES)
    while games < _FEWEST_GAMES or (games < _MOST_GAMES and audit.count < _ENOUGH_CHOICES):
        worker.play(Batch(lineup, 0, games, _GAMES_AT_A_TIME))
        games += _GAMES_AT_A_TIME
        engine.progress("Playing", solution.explorer.states)
    game, node, option = (np.array(numbers_of(audit.log, audit.count, name)) for name in ("game", "node", "option"))
    return games, game.astype(np.int64), node.astype(np.int64), option.astype(np.int64)
