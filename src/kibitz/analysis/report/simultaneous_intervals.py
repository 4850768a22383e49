"""Intervals that hold all at once.

Each figure that a finding may rest on gets an equal part of the page's chance of error (Bonferroni). Findings only
draw consequences from those intervals, so however many are drawn, all are right with the stated probability.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from kibitz.analysis.report.results import Entrant, Lineup, Profile
from kibitz.analysis.runs.roles import estimate
from kibitz.analysis.stats.distributions import student_quantile
from kibitz.analysis.stats.estimates import Estimate, share

_PER_LINEUP = 4  # length, score, ties, and games without a winner
_PER_SHAPE = 1  # when the game is decided


def count_claims(profiles: Sequence[Profile]) -> int:
    def seats(profile: Profile) -> int:
        # With two sides, one share settles the other.
        return len(profile.sides) if len(profile.sides) > 2 else 1

    roles = [roles for each in profiles for lineup in each.lineups for roles in lineup.roles.values()]
    return sum(len(each.wins) + len(each.matchups) for each in roles) + sum(
        len(each.lineups) * (seats(each) + _PER_LINEUP) + len(each.entrants) + _PER_SHAPE * bool(each.shape)
        for each in profiles
    )


@dataclass(frozen=True, slots=True)
class Claims:
    usual_tail: float
    count: int

    def share(self, wins: float, games: int) -> Estimate:
        return share(Fraction(wins), games, self.usual_tail / self.count)

    def role(self, mean: float, games: int) -> Estimate:
        return estimate(mean, games, self.usual_tail / self.count)

    def mean(self, usual: Estimate, games: int) -> Estimate:
        freedom = max(games - 1, 1)
        wider = student_quantile(freedom, self.usual_tail / self.count) / student_quantile(freedom, self.usual_tail)
        low, high = (usual.mean + wider * (end - usual.mean) for end in (usual.low, usual.high))
        return Estimate(usual.mean, low, high)

    def sides(self, lineup: Lineup) -> list[Estimate]:
        return [self.share(side.wins, lineup.decided) for side in lineup.sides]

    def length(self, lineup: Lineup) -> Estimate:
        found = self.mean(lineup.decisions, lineup.finished)
        return Estimate(found.mean, max(found.low, 0.0), found.high)

    def score(self, lineup: Lineup) -> Estimate:
        return self.mean(lineup.score, lineup.finished)

    def standing(self, entrant: Entrant) -> Estimate:
        return self.mean(entrant.score, entrant.games) if entrant.score else self.share(entrant.wins, entrant.games)
