"""One game after another, in native code wherever that gives just what a `Turn` would."""

from collections import defaultdict
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.adapters.features import Array
from kibitz.adapters.native_games import NativeGames
from kibitz.adapters.numbered_game import FEATURES, Numbered, Turn
from kibitz.analysis.plan import read_seed
from kibitz.engine.observation.account.records import NO_SEAT
from kibitz.engine.observation.features.kernel import BEGIN, CUT_SHORT, ENDED, FAILED, WAITING
from kibitz.engine.observation.features.table import LOOK_AGAIN
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.game import ALL_LOSE

# By where the rules are waiting and whether the seat is to move: what a view has beyond what native code writes.
Baselines = dict[tuple[int, bool], Array]

_TRIAL_GAMES, _TRIAL_MOVES, _MOST_TRIAL_WORK = 40, 200, 3000  # work is counted in moves
_WORK_PER_VIEW, _ENOUGH_VIEWS = 3, 8


class OneGame:
    def __init__(self, game: Numbered) -> None:
        self._game = game
        self._native: NativeGames | None = None
        self._has_tried_native = False
        self._alone: Turn | None = None  # the game, if native code has no part in it
        self._baselines: Baselines = {}
        self._has_begun = False

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on without native code until its next game."""
        return {"game": self._game, "turn": self.turn if self._has_begun else None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(state["game"])  # type: ignore[misc]
        self._alone, self._has_begun = state["turn"], state["turn"] is not None

    def begin(self, seed: int) -> None:
        if not self._has_tried_native:
            self._has_tried_native = True
            self._start_native()
        self._has_begun, self.seed = True, read_seed(seed)
        if self._native is None:
            self._alone = self._game.begin(seed)
            return
        self._alone, self._episode.seed = None, self.seed
        self._tallies: dict[str, float] = {}
        self._native.forget(lambda number: True)
        self._step(BEGIN)

    def _start_native(self) -> None:
        game, walk = self._game, self._game.first.walk
        if (host := walk.native_features()) is None:
            return
        self._native = NativeGames(game, host, 1)
        self._episode, self._options = self._native.episodes[0], host.registers.options_of_actions
        if game.observation != FEATURES:
            seats = [str(seat) for seat in range(game.seating.players)]
            self._seat_columns = [game.encoder.column(("seat", seat)) for seat in seats]
            self._mover_columns = [game.encoder.column(("to move", seat)) for seat in [*seats, "None"]]
            self._baselines = walk.remembered(("baselines", game.features, walk.recipe.max_steps), self._find_baselines)

    def _step(self, choice: int, viewer: int = NO_SEAT) -> None:
        assert self._native is not None
        episode = self._episode
        episode.choice, episode.viewer = choice, viewer
        self._native.step()
        self._viewer = episode.mover if viewer == NO_SEAT else viewer
        self._tallies = self._native.host.host.with_tallies(self._tallies)
        if episode.status == FAILED:
            self._leave_native()

    def _leave_native(self) -> None:
        assert self._native is not None
        try:
            self._native.turn(0)
        except KibitzError:
            # The game stays as it was, if it has begun.
            self._has_begun = self._episode.choice != BEGIN
            raise
        finally:
            self._alone = self._native.turn(0) if self._has_begun else None

    @property
    def turn(self) -> Turn:
        if not self._has_begun:
            raise UsageError("call reset() first")
        if self._alone is not None:
            return self._alone
        assert self._native is not None
        return self._native.turn(0)

    @property
    def _is_native(self) -> bool:
        return self._alone is None and self._has_begun

    @property
    def seat(self) -> int:
        """0 once the game is over."""
        if self._is_native:
            return self._episode.mover if self._episode.status == WAITING else 0
        return self.turn.position.seat or 0

    @property
    def is_over(self) -> bool:
        return self._episode.status != WAITING if self._is_native else self.turn.position.over

    @property
    def is_cut_short(self) -> bool:
        return self._episode.status == CUT_SHORT if self._is_native else self.turn.position.cut_short

    def mask(self) -> NDArray[np.int8]:
        if self._native is not None and self._is_native and not self._native.needs_turn(0):
            mask: NDArray[np.int8] = self._native.masks[0].copy()
            return mask
        mask = np.zeros(len(self._game.choices.actions), np.int8)
        mask[list(self.turn.legal)] = 1
        return mask

    def take(self, action: Any) -> None:
        native, number = self._native, self._game.choices.checked(action)
        if native is None or not self._is_native:
            self._alone = self.turn.after(number)
        elif native.masks[0, number] and not native.needs_turn(0):
            self._step(self._options[number])
        else:
            native.choose_by_turn(0, number)
            self._step(self._episode.choice)

    def array(self, seat: int) -> Array:
        if (row := self._native_array(seat)) is None:
            return self.turn.array(seat)
        assert self._native is not None
        if self._game.observation == FEATURES:
            return row + self.turn.steps_array(seat) if self._native.needs_turn(0) else row
        baseline = self._baselines.get(self._stop_key(seat))
        is_part_way = self._native.needs_turn(0) and self.turn.steps
        return self.turn.array(seat) if baseline is None or is_part_way else np.add(row, baseline, out=row)

    def _stop_key(self, seat: int) -> tuple[int, bool]:
        return self._episode.stops, seat == self._episode.mover and self._episode.status == WAITING

    def _native_array(self, seat: int) -> Array | None:
        if self._native is None or not self._is_native:
            return None
        episode = self._episode
        if seat != self._viewer:
            self._step(LOOK_AGAIN, seat)
        row: Array = self._native.rows[0].copy()
        if self._game.observation == FEATURES or not self._is_native:
            return row if self._is_native else None
        columns = self._seat_columns[seat], self._mover_columns[episode.mover if episode.status == WAITING else -1]
        if episode.needs_cpython or episode.status == CUT_SHORT or None in columns:
            return None
        row[columns[0]] = row[columns[1]] = 1
        return row

    def _find_baselines(self) -> Baselines:
        """Native code leaves out what never changes. It is trusted only where all the trial views bear that out."""
        found: dict[tuple[int, bool], list[Array]] = defaultdict(list)
        random, work, players = Random(0), 0, self._game.seating.players
        for number in range(_TRIAL_GAMES):
            try:
                self.begin(number)
                for move in range(_TRIAL_MOVES):
                    for seat in (
                        [self.seat, random.randrange(players)] if self.is_over or move % 3 == number % 3 else ()
                    ):
                        if (row := self._native_array(seat)) is not None:
                            found[self._stop_key(seat)].append(self.turn.array(seat) - row)
                            work += _WORK_PER_VIEW
                    if self.is_over or not self._is_native:
                        break
                    self._step(random.randrange(self._episode.option_count))
                    work += 1
            except KibitzError:
                break
            if work > _MOST_TRIAL_WORK:
                break
        steady = {key: each for key, each in found.items() if all(np.array_equal(each[0], other) for other in each)}
        return {key: each[0] for key, each in steady.items() if len(each) >= _ENOUGH_VIEWS}

    def rewards(self) -> list[float]:
        if self._native is not None and self._is_native and self._episode.status == ENDED:
            return self._native.rewards(0)
        return [0.0] * self._game.seating.players if self._is_native else self.turn.rewards()

    def results(self) -> dict[str, Any]:
        """Of a game that is over."""
        if self._native is None or not self._is_native or self._episode.status != ENDED:
            position = self.turn.position
            return {"scores": position.scores, "winners": position.winners, "tallies": position.tallies}
        ending = self._native.host.registers.endings.at(0, players := self._game.seating.players)
        winners = [seat for seat in range(players) if ending.winners != ALL_LOSE and ending.winners >> seat & 1]
        return {"scores": list(ending.scores), "winners": winners, "tallies": dict(self._tallies)}
