"""The games of a vector environment: in native code if the rules compile, and otherwise one `Turn` for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.adapters.features import Array
from kibitz.adapters.native_games import NativeGames
from kibitz.adapters.numbered_game import Numbered, Turn
from kibitz.engine.observation.features.kernel import BEGIN, CUT_SHORT, FAILED, WAITING
from kibitz.engine.observation.features.table import LOOK_AGAIN
from kibitz.rules.records import numbers_of

Numbers = NDArray[np.int64]
Flags = NDArray[np.bool_]


class ManyGames:
    """After each step the arrays are new ones. In a game that is over, action 0 is the only legal one."""

    rows: Array
    masks: NDArray[np.int8]
    legal: NDArray[np.int8]  # the same, out of the caller's reach
    seats: Numbers  # to move, or at the end the one that moved last
    is_over: Flags
    is_cut_short: Flags

    def __init__(self, game: Numbered, count: int) -> None:
        self._game, self._count = game, count
        self._turns: dict[int, Turn] = {}
        self.seats = np.zeros(count, np.int64)

    def step(self, actions: Numbers, begins: Flags, seeds: NDArray[np.uint64]) -> None:
        game, count = self._game, self._count
        for number, action in enumerate(actions.tolist()):
            if begins[number]:
                self._turns[number] = game.begin(int(seeds[number]))
            elif not self._turns[number].position.over:
                self._turns[number] = self._turns[number].after(action)
        self.rows = np.zeros((count, len(game.features)), np.float32)
        self.masks = np.zeros((count, len(game.choices.actions)), np.int8)
        self.seats, self.is_over, self.is_cut_short = np.where(begins, 0, self.seats), *np.zeros((2, count), bool)
        for number, turn in self._turns.items():
            self._fill_in(number, turn)
        self._finish()

    def rewards(self, number: int) -> list[float]:
        return self._turns[number].rewards()

    def _fill_in(self, number: int, turn: Turn) -> None:
        position = turn.position
        self.seats[number] = self.seats[number] if position.seat is None else position.seat
        self.is_over[number], self.is_cut_short[number] = position.over, position.cut_short
        self.rows[number] = turn.array(int(self.seats[number]))
        self._mask(number, turn)

    def _mask(self, number: int, turn: Turn) -> None:
        self.masks[number] = 0
        self.masks[number, list(turn.legal)] = 1

    def _finish(self) -> None:
        self.masks[self.is_over, 0] = 1
        self.legal = self.masks.copy()


class _ManyNativeGames(ManyGames):
    def __init__(self, native: NativeGames, count: int) -> None:
        super().__init__(native.game, count)
        self._native, self._numbers, self._by_turn = native, np.arange(count), list[int]()
        fields = (
            _shared(native.episodes, count, name) for name in ("choice", "seed", "status", "mover", "lacks_actions")
        )
        self._choices, self._seeds, self._statuses, self._movers, self._lack_actions = fields
        self._options = _shared(native.host.registers.options_of_actions).reshape(count, -1)

    def step(self, actions: Numbers, begins: Flags, seeds: NDArray[np.uint64]) -> None:
        native = self._native
        taken = np.where(self._statuses == WAITING, self._options[self._numbers, actions], LOOK_AGAIN)
        self._choices[:] = np.where(begins, BEGIN, taken)
        for number in self._by_turn:
            if not begins[number] and not self.is_over[number]:
                native.choose_by_turn(number, int(actions[number]))
        self._seeds[:] = seeds
        native.forget(lambda number: begins[number])
        native.step()
        self.rows, self.masks, self.seats = native.rows, native.masks, self._movers.copy()
        self.is_over, self.is_cut_short = self._statuses != WAITING, self._statuses == CUT_SHORT
        self._by_turn = ((self._statuses == FAILED) | (self._lack_actions & ~self.is_over)).nonzero()[0].tolist()
        for number in self._by_turn:
            turn = native.turn(number)
            if self._statuses[number] == FAILED:
                self._fill_in(number, turn)
                self._movers[number] = self.seats[number]
            else:
                self.rows[number] += turn.steps_array(int(self.seats[number]))
                self._mask(number, turn)
        self._finish()

    def rewards(self, number: int) -> list[float]:
        return self._native.turn(number).rewards() if self._statuses[number] == FAILED else self._native.rewards(number)


def games_of(game: Numbered, count: int) -> ManyGames:
    host = game.first.walk.native_features()
    return ManyGames(game, count) if host is None else _ManyNativeGames(NativeGames(game, host, count), count)


def _shared(*place: Any) -> NDArray[Any]:
    return np.asarray(numbers_of(*place))
