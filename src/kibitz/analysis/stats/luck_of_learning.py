"""Means over a few learners, with intervals that cover the luck of learning as well as that of play.

Three learners say little of how far learners differ on one figure, but much on all the figures together. So each
figure's own variance is drawn towards what the others suggest, as in a moderated t test (Smyth, 2004).
"""

import math
from collections.abc import Sequence
from statistics import fmean, variance
from typing import NamedTuple

from kibitz.analysis.stats.distributions import student_quantile
from kibitz.analysis.stats.estimates import Estimate

_USUAL_DISCORD, _ITS_FREEDOM = 0.03, 3  # as a variance, in units of a figure's `scale`
_BORROWED_FREEDOM, _MOST_FREEDOM = 8, 100


class Measured(NamedTuple):
    """By one learner."""

    mean: float
    variance: float  # of that, from the luck of play


class Figure(NamedTuple):
    measures: Sequence[Measured]
    scale: float  # learners are taken to differ in proportion to it


class Pooled(NamedTuple):
    mean: float
    error: float
    freedom: int

    def estimate(self, tail: float) -> Estimate:
        margin = student_quantile(self.freedom, tail) * self.error
        return Estimate(self.mean, self.mean - margin, self.mean + margin)

    def less(self, mean: float, error: float) -> "Pooled":
        return Pooled(self.mean - mean, math.hypot(self.error, error), self.freedom)


def pooled(figures: Sequence[Figure]) -> list[Pooled]:
    discord, freedom = _discord(figures)
    found = []
    for measures, scale in figures:
        of_play, own, borrowed = (
            fmean(each.variance for each in measures),
            len(measures) - 1,
            min(freedom, _BORROWED_FREEDOM),
        )
        total = max((borrowed * (of_play + discord * scale**2) + own * _scatter(measures)) / (borrowed + own), of_play)
        # The luck of play is known well, and that of learning is not.
        unsure = max(1 - of_play / total, 0.3) if total else 1.0
        degrees = min(round((borrowed + own) / unsure**2), _MOST_FREEDOM)
        found.append(Pooled(fmean(each.mean for each in measures), math.sqrt(total / len(measures)), degrees))
    return found


def _scatter(measures: Sequence[Measured]) -> float:
    return variance([each.mean for each in measures]) if len(measures) > 1 else 0.0


def _discord(figures: Sequence[Figure]) -> tuple[float, int]:
    """The variance between learners, and its degrees of freedom. A figure counts less, the noisier its play is."""
    total, weights = _USUAL_DISCORD * _ITS_FREEDOM, float(_ITS_FREEDOM)
    for measures, scale in figures:
        if scale:
            of_play = fmean(each.variance for each in measures) / scale**2
            weight = (len(measures) - 1) * (_USUAL_DISCORD / (_USUAL_DISCORD + of_play)) ** 2
            total, weights = total + weight * (_scatter(measures) / scale**2 - of_play), weights + weight
    return max(total / weights, 0.0), round(weights)
