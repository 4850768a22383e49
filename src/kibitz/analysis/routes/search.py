"""Finds the routes, and sets them against each other.

A side keeps to a route by being barred from what sets the others apart. So a match-up is an experiment: it does not
only show what those who were winning anyway could afford.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from statistics import fmean

import numpy as np

from kibitz.analysis.routes.habits import MOST_ROUTES, Array, Habits, Signature, signature
from kibitz.analysis.runs.learners import finished, results_of
from kibitz.analysis.stats.estimates import Estimate
from kibitz.analysis.stats.luck_of_learning import Figure, Measured, pooled
from kibitz.engine.learned.host import Restriction
from kibitz.engine.training.playtest import Games, Playtest

_FAVOURITES, _MOST_FALLBACKS = 4, 2
_ALIKE = 0.1  # two routes whose results all lie so near are one


@dataclass(frozen=True, slots=True)
class Played:
    habits: Habits
    result: Figure

    @property
    def mean(self) -> float:
        return fmean(each.mean for each in self.result.measures)


@dataclass(frozen=True, slots=True)
class Table:
    """Routes go by their places in `signatures`. The results are as in a `Note`: higher is better."""

    signatures: list[Signature]
    alone: list[Played]  # against free players
    wins: list[Estimate]  # the same
    matchups: dict[tuple[int, int], Estimate]
    even: float

    def beats(self, one: int, other: int) -> bool:
        if not self.matchups:
            return self.wins[one].low > self.wins[other].high
        # Among three sides or more, any route may gain from being the odd one out.
        ours, theirs = self.matchups[one, other], self.matchups[other, one]
        return ours.low > theirs.high and theirs.mean < self.even

    @property
    def dominant(self) -> int | None:
        places = range(len(self.signatures))
        best = (at for at in places if all(self.beats(at, other) for other in places if other != at))
        return next(best, None) if len(places) > 1 else None

    def are_alike(self, one: int, other: int) -> bool:
        """Two that tie, and that fare alike against a third that is no tie."""
        rest = [at for at in range(len(self.signatures)) if at not in (one, other)]
        if not self.matchups or abs(self.matchups[one, other].mean - self.even) > _ALIKE:
            return False
        is_level = all(abs(self.matchups[one, at].mean - self.matchups[other, at].mean) < _ALIKE for at in rest)
        return is_level and any(self.beats(one, at) for at in rest)


class RouteSearch:
    def __init__(self, playtest: Playtest, games: int, tail: float, staples: Collection[int]) -> None:
        """Each figure gets so many games from each player. `staples` are the subjects that any route may need."""
        self._staples = staples
        self._playtest, self._games, self._tail, self._played = playtest, games, tail, 0
        self.free = self._play(Restriction(), 3 * games)

    def _fresh(self, tried: Restriction, others: Restriction, games: int) -> list[Games]:
        numbers, self._played = self._played + np.arange(games), self._played + games
        return [Games(player, numbers, tried, others) for player in range(len(self._playtest.players))]

    def _play(self, tried: Restriction, games: int) -> Played:
        wanted = self._fresh(tried, Restriction(), games)
        played = list(zip(wanted, self._playtest.notes(wanted), strict=True))
        results = [finished(self._playtest, self._playtest.results(*each)) for each in played]
        return Played(Habits(self._playtest, played), self._figure(results))

    def _figure(self, results: Sequence[Array]) -> Figure:
        mean, sd = float(np.mean(results)), float(np.std(results))
        # Games that all agree do not rule out one that differs.
        measures = [Measured(float(each.mean()), (float(each.var()) + 1 / len(each)) / len(each)) for each in results]
        return Figure(measures, sd if self._playtest.terms.for_score else 2 * mean * (1 - mean))

    def run(self) -> Table:
        groups = self.free.habits.groups()
        signatures = [mark for mark, _ in groups]
        likings = [liking for _, liking in groups] or [self.free.habits.liking()]
        for _ in range(min(_MOST_FALLBACKS, MOST_ROUTES - len(groups))):
            if (found := self._fallback(signatures, likings)) is None:
                break
            bars, mark, liking = found
            signatures, likings = [*(signatures or [bars]), mark], [*likings, liking]
        if not signatures:
            return Table([self.free.habits.favourites(3)], [self.free], self._estimates([self.free.result]), {}, 0.0)
        table = self._table(signatures)
        # Where free players vary already, a further route matters only if it holds its own.
        usual = range(len(groups) or len(signatures))
        kept = [at for at in range(len(signatures)) if at in usual or not all(table.beats(each, at) for each in usual)]
        merged = {at: signatures[at] for at in kept}
        for one, other in combinations(kept, 2):
            if one in merged and other in merged and table.are_alike(one, other):
                merged[one] += merged.pop(other)
        return table if len(merged) == len(signatures) else self._table(list(merged.values()))

    def _fallback(self, signatures: list[Signature], likings: list[Array]) -> tuple[Signature, Signature, Array] | None:
        """What good players turn to, once they are barred from the known routes: the bars, and what is new."""
        favourites, tries = self.free.habits.favourites(_FAVOURITES + len(self._staples)), [sum(signatures, ())]
        if not signatures:
            own = tuple(each for each in favourites if each not in self._staples)[:_FAVOURITES]
            tries = [*((each,) for each in own), *(own[:count] for count in range(2, len(own) + 1))]
        # To take more of a favourite is nothing new. But to take nothing in its place is, if there is much to spurn.
        old, found = {*favourites, *self._staples}, []
        spurned = np.count_nonzero(~np.isnan(likings[0])) - len(old)
        for bars in tries if all(signatures) else ():
            played = self._play(Restriction(bars), self._games)
            liking = played.habits.liking()
            mark = tuple(each for each in signature(liking, likings) if each not in old and each not in bars)
            if mark or (not signatures and spurned > 1):
                found.append(((bool(mark), played.mean * (1 if mark else -1)), (bars, mark, liking)))
        return max(found, key=lambda each: each[0])[1] if found else None

    def _table(self, signatures: list[Signature]) -> Table:
        keeps = [Restriction(tuple(at for at in sum(signatures, ()) if at not in own)) for own in signatures]
        alone, sides = [self._play(each, self._games) for each in keeps], len(self._playtest.terms.sides)
        meetings = list(permutations(range(len(keeps)), 2)) if sides > 1 else []
        figures = [
            self._figure(list(results_of(self._playtest, self._fresh(keeps[one], keeps[other], self._games))))
            for one, other in meetings
        ]
        estimates = self._estimates([*(each.result for each in alone), *figures])
        matchups = dict(zip(meetings, estimates[len(alone) :], strict=True))
        return Table(signatures, alone, estimates[: len(alone)], matchups, 1 / sides)

    def _estimates(self, figures: Sequence[Figure]) -> list[Estimate]:
        return [each.estimate(self._tail / len(figures)) for each in pooled(figures)]
