"""Plays the solved seats of a real game by the solution. This is compiled with the rules."""

from collections.abc import Callable

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import keep_block, put_block_back, trap
from kibitz.compiler.machine import MACHINE
from kibitz.engine.core.streams import next_word, search_state
from kibitz.engine.native.resumable import STOPPING
from kibitz.engine.native.table import TABLE
from kibitz.engine.search.kernel import SEARCH, NativeSearchTable
from kibitz.engine.solving.branches import Branches, save_row
from kibitz.engine.solving.row_index import RowIndex, hash_row
from kibitz.rules.dialect import shift_word
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address


class Policy(Record):
    # With no secrets.
    positions: Pointer[RowIndex]
    branches: Pointer[Words]  # by node
    # With secrets.
    states: int
    information: Pointer[Words]  # in rising order
    first_chance: Pointer[Words]  # of each of those
    chances: Pointer[Array[float]]  # that this option or an earlier one is taken


class PolicyRegisters(Registers):
    policy: Pointer[Policy]
    key: Pointer[Words]  # the row of the position at which the policy is wanted
    node: int  # that it has turned out to be
    information: int


POLICY = PolicyRegisters.in_native_code()


def solved_chooser(branches: Branches) -> Callable[[], None]:
    native, rewards, states = branches.native, branches.rewards, branches.states

    def at_solved_choice() -> None:
        if states is not None:
            POLICY.information = states.of_mover
            follow_policy()
        elif isinstance(native, NativeSearchTable) and native.viewer is not None:
            # Packing sorts the shuffled cards, and a game that is retold counts on that.
            save_row(POLICY.key)
            # The position must be as the solver saw it, and the solver tracked nothing.
            keep_block(address(SEARCH.kept))
            frame, MACHINE.frame = MACHINE.frame, 0
            native.viewer.recall.forget()
            MACHINE.frame = frame
            follow_policy()
            put_block_back(address(SEARCH.kept))
        else:
            amounts = [each.amount for each in rewards]
            for each in rewards:
                each.amount = 0
            follow_policy()
            for place, each in enumerate(rewards):
                each.amount = amounts[place]

    return at_solved_choice


def follow_policy() -> None:
    policy, length = POLICY.policy, save_row(POLICY.key)
    if policy.states:
        STOPPING.branch = mixed_pick()
        return
    POLICY.node = node = policy.positions.find(POLICY.key, length, hash_row(POLICY.key, length))
    if node < 0:
        trap(machine.FAULT)
    STOPPING.branch = policy.branches[node]


def mixed_pick() -> int:
    """It takes nothing from the game's streams, so the game can be retold from its picks alone."""
    policy, low, high = POLICY.policy, 0, POLICY.policy.states - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if policy.information[middle] < POLICY.information else (low, middle)
    if policy.information[low] != POLICY.information:
        trap(machine.FAULT)
    fraction = shift_word(next_word(search_state(TABLE.seed, TABLE.game, TABLE.decisions, 63))[0], 11) * 2.0**-53
    branch = 0
    while policy.chances[policy.first_chance[low] + branch] <= fraction:
        branch += 1
    return branch
