"""What some games between people show, in the figures that a simulation has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.analysis.stats.estimates import Estimate, plain, spread
from kibitz.analysis.variants.figures import DECISIONS, SCORE, WIN, Figure
from kibitz.engine.core.series import Series
from kibitz.engine.core.totals import Totals
from kibitz.rules.game import ALL_LOSE, ALL_WIN
from kibitz.rules.referee import LOWEST_WINS


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of one finished game. The first three are its `Verdict`."""

    scores: list[float]
    winners: int
    terms: int
    teams: list[list[int]]
    decisions: int

    @property
    def ending(self) -> dict[str, Any]:
        """As the seats may be told it."""
        mask = 0 if self.winners == ALL_LOSE else self.winners
        return {
            "scores": [f"{score:.10g}" for score in self.scores],
            "winners": [seat for seat in range(len(self.scores)) if mask >> seat & 1],
            "is_together": self.winners in (ALL_WIN, ALL_LOSE),
            "lowest_wins": bool(self.terms & LOWEST_WINS),
        }


def figures_of(outcomes: Sequence[Outcome], tail: float) -> dict[str, Estimate]:
    """By the names that they have in a `Diff`. The games are of one version."""
    players, teams = len(outcomes[0].scores), outcomes[0].teams
    totals = Totals(players, teams)
    for each in outcomes:
        totals.add_winners(each.winners, each.terms, 1)
        totals.decisions.add([float(each.decisions)], [1])
        for series, score in zip(totals.scores, each.scores, strict=True):
            series.add([float(score)], [1])
    seats = [(), *((seat,) for seat in range(players))]
    figures = [Figure(WIN, side) for side in [*seats, *totals.teams]] + [Figure(SCORE, side) for side in seats]
    return {each.name: each.estimate(totals, tail) for each in [*figures, Figure(DECISIONS)]}


def mean_of(values: Iterable[float], tail: float) -> Estimate:
    series = Series()
    for value in values:
        series.add([value], [1])
    return plain(spread(series, tail, floor=0))
