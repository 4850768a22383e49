"""Finds the features that keep the score during a long game, such as one of many deals.

A training has too few such games to learn from their results alone. The points that each deal brings tell far more.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from kibitz.players.learned.experience import Experience, PlayedGame
from kibitz.players.learned.inputs import Inputs
from kibitz.players.learned.network import FIRST_INPUT, Decision
from kibitz.rules.records import numbers_of, overlay

_LEAST_ENDINGS, _MOST_ENDINGS = 100, 600
# Shares of the variance of the final lead: of all of it, and for one feature of what the others have left.
_WELL_EXPLAINED, _WORTH_ADDING = 0.75, 0.15

Numbers = NDArray[np.float64]


class RunningScore:
    def __init__(self, players: int) -> None:
        self._players, self._rows = players, list[tuple[str, float]]()
        self._endings: deque[tuple[dict[str, float], float]] = deque(maxlen=_MOST_ENDINGS)
        self.weights: dict[str, float] = {}  # by feature. Their sum is a seat's lead so far

    def fit(self, inputs: Inputs) -> Numbers:
        """For new inputs. Gives what a term of each row of the wide table adds to the lead."""
        names = inputs.names
        if len(self._endings) >= _LEAST_ENDINGS:
            views = np.array([[view.get(name, 0.0) for name in names] for view, _ in self._endings])
            found = _few_that_explain(views, np.array([lead for _, lead in self._endings]), 2 * self._players)
            self.weights = {names[column]: weight for column, weight in found.items()}
        # By row: its feature, and what it adds to the value of that. One that has had only one value counts as 0.
        self._rows = [("", 0.0)] * FIRST_INPUT
        for each in inputs.listed:
            self._rows += [(each.name, each.centre)] * each.buckets + [(each.name, each.scale)] * (each.scale != 0)
        return np.array([self.weights.get(name, 0.0) * amount for name, amount in self._rows])

    def note(self, experiences: Iterable[Experience]) -> None:
        """Keeps each seat's last view of each game, with its final lead."""
        for experience in experiences:
            at = 0
            while at < experience.used:
                game = overlay(PlayedGame, experience.words, at)
                for seat in range(self._players if game.is_finished else 0):
                    if (result := game.results[seat]).last_decision:
                        decision = overlay(Decision, experience.words, result.last_decision)
                        self._endings.append((self._view_at(decision), result.lead))
                at = game.end

    def _view_at(self, decision: Decision) -> dict[str, float]:
        view = defaultdict[str, float](float)
        for row, value in np.frombuffer(numbers_of(decision.terms, decision.inputs), "<u4,<f4").tolist():
            name, amount = self._rows[row]
            view[name] += amount * value
        return view


def _few_that_explain(views: Numbers, leads: Numbers, most: int) -> dict[int, float]:
    """Weights by column, by forward selection. A library's least squares would differ between processors."""
    table = np.column_stack([views, leads])
    table -= table.mean(axis=0)
    whole, picks = np.square(table).sum(axis=0), list[tuple[int, Numbers]]()
    for _ in range(most):
        squares = np.square(table).sum(axis=0) + 1e-9 * (whole + 1)
        gains = (np.square((table * table[:, -1:]).sum(axis=0)) / squares)[:-1]
        if gains.max(initial=0) <= _WORTH_ADDING * squares[-1]:
            break
        picked = table[:, (column := int(gains.argmax())), None].copy()
        picks.append((column, slopes := (table * picked).sum(axis=0) / squares[column]))
        table -= picked * slopes
    weights: dict[int, float] = {}
    for column, slopes in reversed(picks):
        weights[column] = float(slopes[-1]) - math.fsum(slopes[other] * each for other, each in weights.items())
    return weights if np.square(table[:, -1]).sum() < (1 - _WELL_EXPLAINED) * whole[-1] else {}
