"""The ways in which a game can end, and the figures that each one gives."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kibitz.engine.solving.branches import IS_ENDING, EndingRow
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.row_index import RowIndex
from kibitz.rules.game import ALL_WIN
from kibitz.rules.records import numbers_of, offset_of
from kibitz.rules.referee import LOWEST_WINS, is_tie
from kibitz.rules.seat_layout import Seating

# Kinds of figure. TOGETHER is 1 where all win or all lose.
SHARE, SCORE, TIED, TOGETHER = range(4)


class Figure(NamedTuple):
    kind: int
    seats: tuple[int, ...] = ()  # a score is of one seat


@dataclass(frozen=True, slots=True)
class Endings:
    winners: Array
    terms: Array
    scores: Array  # a row for each ending

    @classmethod
    def among(cls, index: RowIndex, first: int, players: int) -> tuple[Array, Self]:
        """The numbers of those rows, from the first on, that are endings, and what they say."""
        starts = np.asarray(numbers_of(index.starts, index.count + 1))
        words = np.asarray(numbers_of(index.pool, starts[-1]))
        kinds = words[starts[first:-1] + offset_of(EndingRow, "kind_and_terms")]
        rows = first + np.flatnonzero(kinds & 1 == IS_ENDING)
        winners = words[starts[rows] + offset_of(EndingRow, "winners")]
        scores = words[starts[rows, None] + offset_of(EndingRow, "scores") + np.arange(players)]
        return rows, cls(winners, kinds[rows - first] >> 1, scores.view(np.float64))

    @property
    def is_cooperative(self) -> bool:
        return bool((self.winners < 0).all())

    @property
    def are_shared(self) -> bool:
        """Whether all the seats always get the same score."""
        return bool((self.scores == self.scores[:, :1]).all())

    @property
    def directions(self) -> list[int]:
        found: list[int] = np.unique(self.terms & LOWEST_WINS).tolist()
        return found

    def judged(self, seating: Seating) -> Seating:
        """If all games set `lowest_wins` alike, that holds."""
        return replace(seating, lowest_wins=bool(self.directions[0])) if len(self.directions) == 1 else seating

    def of(self, figure: Figure) -> Array:
        players = self.scores.shape[1]
        if figure.kind == SCORE:
            return self.scores[:, figure.seats[0]]
        if figure.kind == TOGETHER:
            return np.where(self.winners < 0, 1.0, 0.0)
        won = self.winners[:, None] >> np.arange(players) & 1
        if figure.kind == TIED:
            tied: Array = (self.winners >= 0) & is_tie(won.sum(axis=1), self.terms, players)
            return tied.astype(float)
        shares = won[:, figure.seats].sum(axis=1) / np.maximum(won.sum(axis=1), 1)
        return np.asarray(np.where(self.winners < 0, self.winners == ALL_WIN, shares))


def all_figures(seating: Seating) -> list[Figure]:
    seats = [(seat,) for seat in range(seating.players)]
    shares = (Figure(SHARE, tuple(each)) for each in (*seats, *seating.sides))
    return list(dict.fromkeys([*shares, *(Figure(SCORE, each) for each in seats), Figure(TIED), Figure(TOGETHER)]))


@dataclass(frozen=True, slots=True)
class Means:
    """What a solver has found. Games that never end count for nothing in any figure."""

    endings: Endings
    figures: dict[Figure, float]
    endless: float
    decisions: float
    tallies: dict[str, float]
    states: int
    bytes: int
