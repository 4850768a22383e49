"""What the PettingZoo and the Gymnasium environments share: one game after another, with chance left to a seed."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kibitz.adapters.actions import HALVES, UnlistedOption
from kibitz.adapters.features import LARGEST
from kibitz.adapters.numbered_game import Arguments, Legend, Numbered, Turn
from kibitz.adapters.one_game import OneGame
from kibitz.analysis.start import Position
from kibitz.rules.errors import UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.phrases import brief

RENDER_MODES = ["ansi", "human"]


class Episodes(Legend):
    def __init__(self, game: GameSource, render_mode: str | None, arguments: Arguments) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise UsageError(f'render_mode must be "ansi" or "human", not {brief(render_mode)}')
        self.render_mode = render_mode
        self._game = Numbered(game, False, **arguments)
        self._play = OneGame(self._game)
        self._owes_a_step = False  # a game that ends before any choice is still an episode, with one step

    @property
    def position(self) -> Position:
        """A copy of the game in play, with all its secrets."""
        return self._turn.position.copy()

    def render(self) -> Any:
        """What the seat to move can see."""
        if self.render_mode is None:
            return None
        text = self._turn.text(self._seat)
        if self.render_mode == "human":
            print(text, end="\n\n")
        return text if self.render_mode == "ansi" else None

    @property
    def _turn(self) -> Turn:
        return self._play.turn

    @property
    def _seat(self) -> int:
        return self._play.seat

    @property
    def _is_over(self) -> bool:
        return self._play.is_over and not self._owes_a_step

    def _box(self) -> spaces.Space[Any]:
        return spaces.Box(-LARGEST, LARGEST, (len(self._game.features),), np.float32)

    def _begin(self, seed: int | None, generator: np.random.Generator) -> None:
        self._play.begin(int(generator.integers(2**63)) if seed is None else seed)
        self._owes_a_step = self._play.is_over
        if self._owes_a_step and self._game.choices.number(HALVES[0]) is None:
            raise UnlistedOption("this game has ended before any choice, and actions= has no action 'other' to end it")
        self._show()

    def _mask(self, seat: int) -> NDArray[np.int8]:
        if seat == self._seat and not self._owes_a_step:
            return self._play.mask()
        mask = np.zeros(len(self._game.choices.actions), np.int8)
        mask[self._game.choices.number(HALVES[0]) or 0] = seat == self._seat
        return mask

    def _take(self, action: Any) -> None:
        if not self._owes_a_step:
            self._play.take(action)
        elif not self._mask(self._seat)[number := self._game.choices.checked(action)]:
            raise UsageError(f"action {number} is not legal here\nThe only legal one is {self._mask(0).argmax()}.")
        self._owes_a_step = False
        self._show()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _info(self) -> dict[str, Any]:
        return self._play.results() if self._is_over else {}
