"""One learner's games: free ones, and the same again with a card barred or owed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.analysis.runs.learners import Results, finished, results_of
from kibitz.analysis.stats.luck_of_learning import Measured
from kibitz.engine.learned.host import Restriction
from kibitz.engine.learned.records import CHOSE, OFFERED
from kibitz.engine.training.playtest import Games, Numbers, Playtest

# A lead of one standard deviation in the score is about as telling as so much in the log-odds of a win.
_LOG_ODDS_PER_SD = 1.6
_PART = 2000  # games, whose notes are held at once


class Contrast(NamedTuple):
    """The same games, free and restricted."""

    games: int
    free: float
    restricted: Measured
    loss: Measured  # in log-odds
    slope: float  # of the restricted result, against the log-odds


class Trials:
    def __init__(self, playtest: Playtest, player: int, games: int) -> None:
        self._player, self._for_score = player, playtest.terms.for_score
        self.offered, self.taken = np.zeros((2, len(playtest.subjects.listed) + 1, games), bool)
        wanted = [Games(player, np.arange(first, min(first + _PART, games))) for first in range(0, games, _PART)]
        results = []
        for part, notes in zip(wanted, playtest.notes(wanted), strict=True):
            results.append(playtest.results(part, notes))
            own = notes[playtest.is_tried(notes)]
            for table, kind in ((self.offered, OFFERED), (self.taken, CHOSE)):
                table[own["subject"][own["kind"] == kind], own["game"][own["kind"] == kind]] = True
        self.unfinished = int(np.isnan(np.concatenate(results)).sum())
        self.free = finished(playtest, np.concatenate(results))
        self._known: dict[Restriction, Results] = {}  # by game, NaN where it has not been played

    def with_offers(self, subjects: Sequence[int], most: int) -> Numbers:
        """The first games in which all were on offer."""
        return np.flatnonzero(self.offered[list(subjects)].all(0))[:most]

    def play(self, playtest: Playtest, wanted: Sequence[tuple[Restriction, Numbers]]) -> None:
        needed: dict[Restriction, Numbers] = {}
        for restriction, numbers in wanted:
            known = self._known.setdefault(restriction, np.full(len(self.free), np.nan))
            needed[restriction] = np.union1d(needed.get(restriction, numbers[:0]), numbers[np.isnan(known[numbers])])
        games = [Games(self._player, numbers, restriction) for restriction, numbers in needed.items()]
        worst = float(self.free.min()) if self._for_score else 0.0
        for each, results in zip(games, results_of(playtest, games, worst), strict=True):
            self._known[each.tried][each.numbers] = results

    def contrast(self, restriction: Restriction, numbers: Numbers) -> Contrast:
        free, restricted = self.free[numbers], self._known[restriction][numbers]
        loss = self._combined([(1, free), (-1, restricted)])
        slope = self._log_odds(restricted)[1]
        own = Measured(float(restricted.mean()), max(float(restricted.var()), slope**2) / len(numbers))
        return Contrast(len(numbers), float(free.mean()), own, loss, slope)

    def together(self, first: int, second: int, numbers: Numbers) -> Measured:
        """How much less it costs to lose both than to lose each."""
        one, other, both = (self._known[each][numbers] for each in bars_of(first, second))
        free = self.free[numbers]
        # Two cards share no more than either is worth. Two bars cost less if they leave no option, and so lapse.
        terms = [(1, free), (-1, one), (-1, other), (1, both)], [(1, free), (-1, one)], [(1, free), (-1, other)]
        return min(map(self._combined, terms))

    def _combined(self, terms: Sequence[tuple[int, Results]]) -> Measured:
        """By the delta method. The terms share their games, and so much of their luck."""
        games, total, rarity = len(terms[0][1]), 0.0, 0.0
        influence = np.zeros(games)
        for sign, results in terms:
            log_odds, slope = self._log_odds(results)
            total, influence = total + sign * log_odds, influence + sign * results / slope
            # Games that all agree do not rule out one that differs.
            rarity += 1 / (games * slope) ** 2 if not self._for_score else 1 / games**2
        return Measured(total, float(influence.var()) / games + rarity)

    def _log_odds(self, results: Results) -> tuple[float, float]:
        """With the slope of the mean result against them."""
        if self._for_score:
            slope = (float(self.free.std()) or max(abs(float(self.free[0])), 1.0) / 10) / _LOG_ODDS_PER_SD
            return float(results.mean()) / slope, slope
        share = (float(results.sum()) + 0.5) / (len(results) + 1)
        return math.log(share / (1 - share)), share * (1 - share)


def bars_of(first: int, second: int) -> list[Restriction]:
    return [Restriction((first,)), Restriction((second,)), Restriction((first, second))]
