"""Plays from one stop to the next, and writes where that is as a row of words. This is compiled with the rules."""

import math

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import attempt, plus, restart, save_position, trap
from kibitz.compiler.machine import MACHINE
from kibitz.compiler.rewards.reward import Reward
from kibitz.engine.native import resumable
from kibitz.engine.native.resumable import FIRST_SEAT, SEALED, STOPPING, SteppingTable
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE
from kibitz.engine.observation.account.information import InformationStates
from kibitz.rules.dialect import add_words, shift_word
from kibitz.rules.records import Array, Record, Registers, Words, address, overlay, size_of

IS_POSITION, IS_ENDING = 0, 1  # a row's lowest bit


class EndingRow(Record):
    kind_and_terms: int  # the kind is its lowest bit
    winners: int
    scores: Array[float]


class EdgeRegisters(Registers):
    earned: float  # for every seat's score, on the latest branch


EDGE = EdgeRegisters.in_native_code()


class Branches:
    def __init__(
        self,
        native: SteppingTable,
        rewards: tuple[Reward, ...],
        in_score: tuple[tuple[Reward, float], ...],
        in_tallies: tuple[tuple[Reward, str, float], ...],
        states: InformationStates | None,
    ) -> None:
        self.native, self.states = native, states
        self.rewards, self._in_score, self._in_tallies = rewards, in_score, in_tallies

    def follow(self, position: int, branch: int, row: Words) -> int:
        """From the row at that address, or with 0 from the start. Gives the new row's length, or 0 if play runs on."""
        STOPPING.branch, TABLE.steps_left, TABLE.decisions = branch, TABLE.max_steps, 0
        if position == 0:
            STOPPING.stop, STOPPING.branches, STOPPING.probability, STOPPING.taken = resumable.CHANCE, 1, 1.0, -1
            restart()
        else:
            resumable.resume_from(add_words(position, 1))
        has_ended = attempt(self.native.play_to_ending)
        if not has_ended and MACHINE.reason != machine.SUSPENDED:
            if MACHINE.reason != OUT_OF_STEPS:
                trap(MACHINE.reason)
            EDGE.earned = 0.0
            return 0
        self._collect_rewards()
        if not has_ended:
            return save_row(row)
        ending, STOPPING.line = overlay(EndingRow, row), 0
        ending.kind_and_terms, ending.winners = IS_ENDING | STOPPING.ending.terms << 1, STOPPING.ending.winners
        for seat in range(self.native.players):
            ending.scores[seat] = STOPPING.ending.scores[seat]
        return size_of(EndingRow, self.native.players)

    def _collect_rewards(self) -> None:
        if self.rewards:
            earned = 0.0
            for reward, weight in self._in_score:
                earned += weight * reward.amount
            if not math.isfinite(earned):
                trap(machine.FAULT)
            EDGE.earned = earned
            for reward, name, weight in self._in_tallies:
                if reward.amount != 0:
                    self.native.count(name, weight * reward.amount, None, None)
            for reward in self.rewards:
                reward.amount = 0


def is_in_the_dark(stop: int, seats_in_the_dark: int) -> bool:
    return stop >= FIRST_SEAT and (stop >= SEALED or seats_in_the_dark >> (stop - FIRST_SEAT) & 1 == 1)


def is_position(row: Words) -> bool:
    return overlay(EndingRow, row).kind_and_terms & 1 == IS_POSITION


def save_row(row: Words) -> int:
    """Write the position as a row, and give its length."""
    resumable.forget_secrets()
    overlay(EndingRow, row).kind_and_terms = IS_POSITION
    return shift_word(add_words(save_position(add_words(address(row), 1), True), plus(7, -address(row))), 3)
