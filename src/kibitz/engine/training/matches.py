"""Measures a network on fresh games, from every seat in turn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.series import Series
from kibitz.engine.core.streams import first_state
from kibitz.engine.core.totals import Totals
from kibitz.engine.learned.host import Exercise, Seated
from kibitz.engine.learned.records import PLAYS
from kibitz.engine.training.aids import share_one_fate
from kibitz.engine.training.practice import AT_RANDOM, EARLIER, LEARNER, Practice, Task
from kibitz.engine.training.trainer import Trainer
from kibitz.players.learned.player import Model

_TASKS = 8
_SURE = 2.5  # standard errors


@dataclass(slots=True)
class Record:
    """How one player did."""

    games: int = 0  # that finished
    unfinished: int = 0
    wins: Fraction = Fraction()
    scores: Series = field(default_factory=Series)  # of the first of its seats

    def figure(self, for_score: bool) -> tuple[float, float]:
        """Its mean result, and the standard deviation of one game's."""
        games = max(self.games, 1)
        if not for_score:
            return (share := float(self.wins / games)), math.sqrt(share * (1 - share))
        total, squares = self.scores.sums()
        return float(total / games), math.sqrt(max(squares / games - (total / games) ** 2, Fraction()))


@dataclass(frozen=True, slots=True)
class Match:
    """Where there are no opponents, each of the two has played in every seat by itself."""

    agent: str
    ours: Record
    theirs: Record  # in one of the other places


@dataclass(frozen=True, slots=True)
class Terms:
    """As trial games have ended."""

    sides: Sequence[Sequence[int]]
    for_score: bool
    lowest_wins: bool

    @property
    def is_one_side(self) -> bool:
        return len(self.sides) == 1


def terms_of(practice: Practice, totals: Totals, *, for_score: bool = False) -> Terms:
    everyone = tuple(range(totals.players))
    sides = (everyone,) if totals.cooperative == totals.finished or share_one_fate(totals) else practice.seating.sides
    # With nobody to beat and no way to lose, only the score is left to play for.
    always_wins = len(sides) == 1 and not totals.cooperative and totals.wins(everyone) == totals.finished
    return Terms(sides, for_score or always_wins, 2 * totals.with_lowest_wins > totals.finished)


class Examiner:
    def __init__(self, practice: Practice, seed: int, terms: Terms) -> None:
        self._practice, self._seed, self._played = practice, first_state(seed, 1, 0), 0
        self.terms = terms
        self._alone: dict[int, Record] = {}  # by agent, where there are no opponents

    def games(self, trainer: Trainer, share: float, least: int, most: int) -> int:
        """So many as take about that share of the training's time."""
        least = least if self._practice.is_native else least // 10
        return min(max(round(trainer.schedule.decisions * share / trainer.game_length), least), most)

    def against_all(self, trainer: Trainer, model: Model, cut: float, games: int) -> list[Match]:
        """Random play, and the table's other agents."""
        names = [each.name for each in self._practice.setup.agents]
        agents = [agent for agent in range(AT_RANDOM, len(names)) if names[agent] not in names[AT_RANDOM:agent]]
        matches = [self.match(trainer, model, cut, agent, games) for agent in agents]
        return [replace(match, ours=matches[0].ours) for match in matches] if self.terms.is_one_side else matches

    def match(self, trainer: Trainer, model: Model, cut: float, other: int | tuple[Model, float], games: int) -> Match:
        """Against an agent of the table, or another network with its cut."""
        seated = {**self._practice.seated, LEARNER: Seated(model, PLAYS, cut, 2 * trainer.longest)}
        if not isinstance(other, int):
            seated[EARLIER] = Seated(other[0], PLAYS, other[1], 2 * trainer.longest)
        agent, exercise = other if isinstance(other, int) else EARLIER, Exercise(seated, None, trainer.most_choices)
        if agent == EARLIER:
            # Two players that never waver might play one game over and over.
            exercise = replace(exercise, longest_opening=trainer.goal.longest_opening // 2)
        name = self._practice.setup.agents[agent].name
        if not self.terms.is_one_side:
            return Match(name, *self._play(LEARNER, agent, exercise, games))
        if agent == EARLIER or agent not in self._alone or 2 * self._alone[agent].games < games:
            self._alone[agent] = self._play(agent, agent, exercise, games)[0]
        return Match(name, self._play(LEARNER, LEARNER, exercise, games)[0], self._alone[agent])

    def _play(self, agent: int, others: int, exercise: Exercise, games: int) -> tuple[Record, Record]:
        sides, players, tasks = self.terms.sides, range(self._practice.seating.players), []
        count = len(sides) * math.ceil(_TASKS / len(sides))
        for number in range(count):
            lineup = tuple(agent if seat in sides[number % len(sides)] else others for seat in players)
            tasks.append(Task(Batch(lineup, self._seed, self._played, math.ceil(games / count)), exercise))
            self._played += tasks[-1].batch.count
        records = Record(), Record()
        for number, totals in enumerate(self._practice.begin(tasks)()):
            # The other place goes round too, since it may matter who sits after whom.
            other = number + 1 + number // len(sides) % max(len(sides) - 1, 1)
            for record, side in zip(records, (sides[number % len(sides)], sides[other % len(sides)]), strict=True):
                record.games, record.unfinished = record.games + totals.finished, record.unfinished + totals.unfinished
                record.wins += totals.wins(side)
                record.scores.merge(totals.scores[side[0]])
        return records

    def lead(self, match: Match) -> tuple[float, float]:
        """Ours over theirs: in what is played for, and then in points, which still differ if we never win."""
        wins, points = (match.ours.figure(each)[0] - match.theirs.figure(each)[0] for each in (False, True))
        points *= -1 if self.terms.lowest_wins else 1
        return points if self.terms.for_score else wins, points

    def edge(self, match: Match) -> float:
        """How much better we did, in standard deviations of one game's result."""
        (ours, our_sd), (theirs, their_sd) = (each.figure(self.terms.for_score) for each in (match.ours, match.theirs))
        spread = math.sqrt((our_sd * our_sd + their_sd * their_sd) / 2)
        sign = -1 if self.terms.for_score and self.terms.lowest_wins else 1
        return sign * ((ours - theirs) / spread if spread else 5.0 * ((ours > theirs) - (ours < theirs)))

    def is_clear(self, match: Match, direction: int, least: float) -> bool:
        """Whether the edge goes that way by at least so much, and by more than luck would."""
        # Where one side's gain is the other's loss, the two errors add up.
        error = (math.sqrt(2) if self.terms.is_one_side else 2) / math.sqrt(
            max(min(match.ours.games, match.theirs.games), 1)
        )
        return direction * self.edge(match) > max(least, _SURE * error)
