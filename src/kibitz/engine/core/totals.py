"""Running sums over games. Their size does not grow with the number of games, and merging is exact."""

import math
import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from kibitz.engine.core.decision_log import Watched
from kibitz.engine.core.impact_sums import ImpactSums
from kibitz.engine.core.roles import Meeting
from kibitz.engine.core.series import Series
from kibitz.engine.core.tallies import MOST_GROUPS, MOST_TALLIES, GroupKey
from kibitz.rules.errors import RulesError
from kibitz.rules.game import ALL_LOSE, ALL_WIN
from kibitz.rules.referee import LOWEST_WINS, NEW_TEAMS, is_tie

__all__ = ["Series", "Totals"]


class Totals:
    def __init__(self, players: int, teams: Sequence[Sequence[int]] | None = None) -> None:
        self.players = players
        self.teams = tuple(tuple(team) for team in teams or ())
        self.finished = 0
        self.unfinished = 0
        self.first_unfinished: int | None = None
        self.replayed = 0  # games that native code handed to CPython
        self.rollouts = self.discarded = 0  # by search players; those that broke or never ended are discarded
        self.rollout_steps = 0  # in the others
        self.doubtful_searches = 0  # those that could not find enough other deals in time
        self.watched: list[Watched] = []
        self.impact: ImpactSums | None = None
        self.cooperative = 0  # games that ended with a bool
        self.tied = 0  # games with no single winning seat or team
        self.shared_by_all = 0  # games with scores, in which every seat was a winner
        self.with_lowest_wins = 0  # games that ended on these terms
        self.with_new_teams = 0
        self.scores = [Series() for _ in range(players)]
        self.decisions = Series()
        self.options = Series()
        self.tallies: dict[str, Series] = {}  # a game that lacks a tally may be left out of its series
        self.groups: dict[GroupKey, Totals] = {}
        self.meetings = Counter[Meeting]()  # of the seats' roles
        self._won_together = 0
        self._wins: dict[int, list[int]] = {}  # games, by the number of winners and by seat

    def add_winners(self, winners: int, terms: int, games: int) -> None:
        """Count finished games. `winners` and `terms` are as in a `Verdict`."""
        winners, games = int(winners), int(games)
        self.add_ending(winners if winners < 0 else winners.bit_count(), terms, games)
        for seat in range(self.players if winners > 0 else 0):
            if winners >> seat & 1:
                self.wins_among(winners.bit_count())[seat] += games

    def add_ending(self, sharing: int, terms: int, games: int) -> None:
        """`sharing` is the number of winners, or `ALL_WIN` or `ALL_LOSE`. The seats are counted apart."""
        self.finished += games
        self.with_lowest_wins += games * bool(terms & LOWEST_WINS)
        self.with_new_teams += games * bool(terms & NEW_TEAMS)
        if sharing in (ALL_WIN, ALL_LOSE):
            self.cooperative += games
            self._won_together += games * (sharing == ALL_WIN)
        else:
            self.tied += games * is_tie(sharing, terms, self.players)
            self.shared_by_all += games * (sharing == self.players)

    def wins_among(self, sharing: int) -> list[int]:
        """By seat, the games that it won as one of so many winners."""
        if sharing not in self._wins:
            self._wins[sharing] = [0] * self.players
        return self._wins[sharing]

    def wins(self, seats: Iterable[int]) -> Fraction:
        """The wins that went to these seats. A split win counts in part, and a co-operative one counts once."""
        held, parts = set(seats), math.lcm(*self._wins)
        won = sum(games[seat] * (parts // sharing) for sharing, games in self._wins.items() for seat in held)
        return Fraction(won, parts) + self._won_together

    def note_unfinished(self, game_number: int) -> None:
        self.unfinished += 1
        self._note_first(int(game_number))

    def tally(self, label: str) -> Series:
        if label not in self.tallies:
            if len(self.tallies) >= MOST_TALLIES:
                raise too_many_tallies(label)
            self.tallies[label] = Series()
        return self.tallies[label]

    def group(self, key: GroupKey) -> "Totals":
        """The totals of the finished games that had these tallies. A tally at 0 is the same as none."""
        key = tuple((label, float(total)) for label, total in key if total)
        if key not in self.groups:
            if len(self.groups) >= MOST_GROUPS:
                raise RulesError(
                    f"splitting by {key[0][0] if key else 'that tally'} makes more than {MOST_GROUPS:,} groups",
                    "Split by a tally with fewer values.",
                )
            self.groups[key] = Totals(self.players, self.teams)
        return self.groups[key]

    def merge(self, other: "Totals") -> None:
        self.finished += other.finished
        self.unfinished += other.unfinished
        self.replayed += other.replayed
        self.rollouts += other.rollouts
        self.discarded += other.discarded
        self.rollout_steps += other.rollout_steps
        self.doubtful_searches += other.doubtful_searches
        self.watched += other.watched
        self.meetings.update(other.meetings)
        self.cooperative += other.cooperative
        self.tied += other.tied
        self.shared_by_all += other.shared_by_all
        self.with_lowest_wins += other.with_lowest_wins
        self.with_new_teams += other.with_new_teams
        self._won_together += other._won_together
        if other.impact is not None:
            self.impact = other.impact.added_to(self.impact)
        if other.first_unfinished is not None:
            self._note_first(other.first_unfinished)
        for sharing, games in other._wins.items():
            self._wins[sharing] = list(map(operator.add, self.wins_among(sharing), games))
        for ours, theirs in zip(self.scores, other.scores, strict=True):
            ours.merge(theirs)
        self.decisions.merge(other.decisions)
        self.options.merge(other.options)
        for label, series in other.tallies.items():
            self.tally(label).merge(series)
        for key, group in other.groups.items():
            self.group(key).merge(group)

    def _note_first(self, game_number: int) -> None:
        if self.first_unfinished is None or game_number < self.first_unfinished:
            self.first_unfinished = game_number


def too_many_tallies(label: str) -> RulesError:
    return RulesError(
        f"the rules make more than {MOST_TALLIES:,} different tallies, such as {label}",
        "Each key given as at= makes a tally of its own. To measure a number, pass it as the amount.",
    )
