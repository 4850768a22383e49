"""How did my chances go, and which moves cost me most?

At each of the person's choices, what they could not see is dealt afresh, and each option is played out many times. The
moves that look worst are then measured again on new games, so that bad luck in the first look does not count.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from kibitz.analysis.playtest.advice import planner_for, scripted_seats
from kibitz.analysis.playtest.sitting import Sitting, has_learned, live_game
from kibitz.analysis.runs.study import Study, TaskProgress
from kibitz.analysis.stats.estimates import Estimate, negated, plain, share, spread, summed
from kibitz.engine.core.series import Series
from kibitz.engine.search.replays import MOST_DEALS
from kibitz.engine.search.secrecy import replaying
from kibitz.engine.trace.live_game import Made, plans_of
from kibitz.engine.trace.planner import Planner
from kibitz.players.catalogue import RANDOM
from kibitz.rules.errors import KibitzError
from kibitz.rules.referee import LOWEST_WINS

# Decisions in all the games of the first look.
_BUDGET, _EXPERT_BUDGET, _PYTHON_BUDGET = 20_000_000, 1_500_000, 40_000
_LEAST_GAMES, _MOST_GAMES = 10, 1000  # for each option
_MOST_OPTIONS, _MOST_CHOICES = 200, 200
# Where secrets lie outside piles, all the games of a choice start from a few deals, each a little like the one before.
_DEALS_FOR_ONE = 2
_SUSPECTS, _SECOND_LOOK = 5, 6  # so many moves get so many times the games


@dataclass(frozen=True, slots=True)
class Moment:
    step: int
    number: int  # among the person's choices, from 1
    value: Estimate  # once the move was made


@dataclass(frozen=True, slots=True)
class Mistake:
    step: int
    number: int
    taken: int  # these two are indexes of options
    better: int
    cost: Estimate


@dataclass(frozen=True, slots=True)
class Review:
    playout: str  # the agent in every seat of the imagined games
    is_for_score: bool  # whether a value is a final score, and not a chance of winning
    games: int  # for each option
    level: float
    choices: int
    moments: list[Moment]  # of a long game, only some choices have one
    mistakes: list[Mistake]  # those that stand out from chance, the costliest first


def review(study: Study, sitting: Sitting, seat: int, expert: str, progress: TaskProgress) -> Review:
    game = live_game(study, sitting)
    if (verdict := game.play_through()) is None:
        raise KibitzError("Only a finished game can be reviewed.")
    own = [each for each in game.made if each.seat == seat and each.options > 1]
    if not (choices := [each for each in own if each.options <= _MOST_OPTIONS]):
        raise KibitzError(f"This seat had no choice with 2 to {_MOST_OPTIONS} options.")
    playout = expert if has_learned(study, expert) else RANDOM
    judge = _Judge(study, sitting, seat, game.made, playout, is_together=verdict[1] < 0)
    sign = -1 if judge.is_for_score and verdict[2] & LOWEST_WINS else 1
    progress("compiling", 0, 0)
    budget = _PYTHON_BUDGET if not judge.is_native() else _BUDGET if playout == RANDOM else _EXPERT_BUDGET
    # In CPython each imagined game begins with a replay.
    work = sum(each.options * (len(game.made) + 1 - each.step * judge.is_native()) for each in choices)
    choices = choices[:: math.ceil(max(_LEAST_GAMES * work / budget, len(choices) / _MOST_CHOICES))]
    games = min(max(budget // work, _LEAST_GAMES), _MOST_GAMES if judge.is_native() else 2 * _LEAST_GAMES)

    moments, suspects, tail = [], [], study.plan.tail
    for done, made in enumerate(choices):
        progress("playing out each option", done, len(choices) + _SUSPECTS)
        if (results := judge.results(made, games)) is not None:
            moments.append(Moment(made.step, own.index(made) + 1, judge.estimate(results[made.index], tail)))
            means = sign * np.nanmean(results, axis=1)
            if (loss := means.max() - means[made.index]) > 0:
                suspects.append((loss, made, int(means.argmax())))
    if not moments:
        raise KibitzError("The search saw no end to this game.")

    mistakes = []
    for done, (_, made, better) in enumerate(sorted(suspects, reverse=True)[:_SUSPECTS]):
        progress("checking the worst moves", len(choices) + done, len(choices) + _SUSPECTS)
        # A search begins with the games that it has played before.
        if (results := judge.results(made, games * (1 + _SECOND_LOOK), skipped=games)) is not None:
            best, taken = (judge.estimate(results[index], tail) for index in (better, made.index))
            cost = summed([best, negated(taken)] if sign > 0 else [taken, negated(best)])
            mistakes += [Mistake(made.step, own.index(made) + 1, made.index, better, cost)] * (cost.low > 0)
    mistakes.sort(key=lambda each: -each.cost.mean)
    return Review(playout, judge.is_for_score, games, study.plan.level, len(own), moments, mistakes)


class _Judge:
    def __init__(
        self, study: Study, sitting: Sitting, seat: int, made: Sequence[Made], playout: str, is_together: bool
    ) -> None:
        self._study, self._sitting, self._seat, self._made, self._playout = study, sitting, seat, made, playout
        self._side = list(next(side for side in study.seating.sides if seat in side))
        self._is_ranked = not is_together and len(study.seating.sides) > 1
        self.is_for_score = not is_together and not self._is_ranked
        self._planners: dict[int, Planner] = {}

    def _planner(self, games: int) -> Planner:
        if games not in self._planners:
            searcher = f"mc:rollouts={games},playout={self._playout}"
            self._planners[games] = planner_for(self._study, self._sitting, self._seat, searcher, is_watched=True)
            self._has_few_deals = replaying(self._study.setup) is not None
        return self._planners[games]

    def is_native(self) -> bool:
        return self._planner(_LEAST_GAMES).is_native

    def results(self, made: Made, games: int, skipped: int = 0) -> Any:
        """By option and game, the seat's share of the win or its score. NaN where a game broke or never ended."""
        planner, scripted = self._planner(games), scripted_seats(self._study, self._sitting)
        planner.plans[:] = plans_of(self._made[: made.step - 1], scripted, with_forced=True)
        if (standings := planner.standings()) is None or len(standings) != made.options:
            return None
        standings = standings[:, skipped:]
        results = standings[:, :, self._seat]
        if self._is_ranked:
            firsts = standings == 1
            results = firsts[:, :, self._side].sum(2) / np.maximum(firsts.sum(2), 1) + 0 * results
        return None if np.isnan(results).all(axis=1).any() else results

    def estimate(self, results: Any, tail: float) -> Estimate:
        results = results[~np.isnan(results)]
        games = len(results)
        if self._has_few_deals:
            games = max(round(1 / (1 / games + _DEALS_FOR_ONE / MOST_DEALS)), 1)
        if not self.is_for_score:
            return share(Fraction(float(results.mean())) * games, games, tail)
        series, (values, counts) = Series(), np.unique(results, return_counts=True)
        series.add(values.tolist(), counts.tolist())
        return plain(spread(series, tail, games=games))
