"""Each side's chance of winning at each choice, from a learned player's values.

A value is what one seat thought, at its own choice, of games with some noise in them. A logistic fit combines the
sides' latest values, and an isotonic one makes the result true of the games in hand. Both are made on other games
than those that are measured.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from kibitz.engine.learned.records import CHOSE, ENDED
from kibitz.engine.training.playtest import Notes, Playtest

Array: TypeAlias = Any

_SUREST = 0.99
_RIDGE, _NEWTON_STEPS = 1.0, 12
_MOST_BINS, _GAMES_IN_A_BIN = 50, 40


class Choices(NamedTuple):
    """Those of some finished games, end to end."""

    notes: Notes
    games: Array  # the number of each game
    starts: Array  # of each game
    lengths: Array
    game_of: Array  # by choice, the place of its game
    movers: Array  # by choice, the side
    results: Array  # by game and side, the share of the win

    @classmethod
    def of(cls, playtest: Playtest, notes: Notes) -> "Choices":
        ends, made = notes[notes["kind"] == ENDED], notes[notes["kind"] == CHOSE]
        made = made[np.isin(made["game"], ends["game"])]
        games, starts, game_of, lengths = np.unique(made["game"], True, True, True)
        ends, results = ends[np.isin(ends["game"], games)], np.zeros((len(games), len(playtest.terms.sides)))
        results[np.searchsorted(games, ends["game"]), playtest.side_of(ends["seat"])] = ends["value"]
        return cls(made, games, starts, lengths, game_of, playtest.side_of(made["seat"]), results)

    @property
    def places(self) -> Array:
        """Of each choice in its game, from 0."""
        return np.arange(len(self.notes)) - self.starts[self.game_of]


class Chances:
    def __init__(self, fitted_to: Choices) -> None:
        clues, won = _clues(fitted_to), fitted_to.results[fitted_to.game_of].ravel()
        clues = clues.reshape(len(won), -1)
        self._weights = np.zeros(clues.shape[1])
        for _ in range(_NEWTON_STEPS):
            said = expit(clues @ self._weights)
            curvature = clues.T @ (clues * (said * (1 - said))[:, None]) + _RIDGE * np.eye(len(self._weights))
            self._weights += np.linalg.solve(curvature, clues.T @ (won - said) - _RIDGE * self._weights)
        scores = clues @ self._weights
        count = min(max(len(fitted_to.games) // _GAMES_IN_A_BIN, 1), _MOST_BINS)
        bins = np.unique(np.searchsorted(np.quantile(scores, np.arange(1, count) / count), scores), True, True)[2]
        sizes = np.bincount(bins)
        self._scores = np.bincount(bins, scores) / sizes
        self._chances = isotonic_regression(np.bincount(bins, won) / sizes, weights=sizes).x

    def of(self, choices: Choices) -> Array:
        """By choice and side."""
        return np.interp(_clues(choices) @ self._weights, self._scores, self._chances)


def _clues(choices: Choices) -> Array:
    """By choice and side: its own latest value, the mover's, and the others', each apart for a side that is to move."""
    sides, rows = choices.results.shape[1], np.arange(len(choices.notes))
    values = logit(np.clip(choices.notes["value"], 1 - _SUREST, _SUREST)) - logit(1 / max(sides, 2))
    is_mover = choices.movers[:, None] == np.arange(sides)
    latest = np.maximum.accumulate(np.where(is_mover, rows[:, None], -1))
    own = np.where(latest >= choices.starts[choices.game_of, None], values[latest], 0.0)
    others = np.where(np.eye(sides, dtype=bool), -np.inf, own[:, None, :]).max(2) if sides > 1 else 0 * own
    parts = [np.ones_like(own), own, own * np.abs(own) / 4, others, own.sum(1, keepdims=True) - own]
    waiting = [*parts, values[:, None] + 0 * own]
    return np.stack([*(each * is_mover for each in parts), *(each * ~is_mover for each in waiting)], -1)
