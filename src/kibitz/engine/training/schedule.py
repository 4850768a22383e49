"""How long a training is, and its settings on the way. They follow from measures of the game, and suit every game."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kibitz.engine.core.totals import Totals
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.training.optimiser import Rewards, Step

RATE = 2.8e-3  # of Adam, at first. It fades
SHORT_TRAINING = 1_000_000  # decisions. Against opponents, whose choices add noise, a longer one takes smaller steps
ROUND, LEAST_ROUND, MINIBATCH = 8192, 512, 512  # decisions
# How much of a later decision's advantage goes to the one before. It falls as the values come to be trusted. A seat
# with few choices goes by its result, which is hardly noisier than a value, and has no bias.
# Opponents' choices add noise to all that comes later, so against them it is lower.
DECAYS, OPPOSED_DECAYS, LOSS_FOR_A_CHOICE = (0.95, 0.8), (0.82, 0.72), 0.02  # at first and at last
VALUE_WEIGHT = 4.0
# The entropy bonus at first, for a seat with one choice a game. Over more choices it adds up, so each gets less.
ENTROPY, LEAST_ENTROPY = 0.2, 0.035
TAUGHT_ENTROPY = 0.5  # the share of it that is kept with a teacher and no opponents. More would undo the lesson
LASTING_ENTROPY = 0.1  # the share of it that stays to the end, where a player must mix its choices
BARRIER = 0.15  # as a share of the entropy bonus
# Mixed play goes round in circles. They shrink under a firm pull to the middle and to the recent past, and when what
# is learned is soon played. A small game can afford all that, and is taught with such care.
CAREFUL_BARRIER, CAREFUL_RESTRAINT, CAREFUL_ROUND, LASTING_RATE = 0.5, 0.05, 2048, 0.15
# A lead in points, or a tally, shows the way early. They fade, and the win takes over.
LEAD_WEIGHT = TALLY_WEIGHT = SCORE_WEIGHT = 0.5
# So do the points that soon follow a choice, but they make for greed. They count only in a game of more than so many
# decisions, whose results are too few to learn from, and fully from twice as many.
GAIN_WEIGHT, LONG_GAME = 1.0, 150
TAUGHT_UNTIL = 0.5  # the weight of a teacher's games fades to nothing by here

# The usual training has so many decisions for each row of its network, unless they would take too much work.
DECISIONS_PER_ROW, LEAST_DECISIONS = 60_000, 3_000_000
_MOST_WORK = 120e9  # in the units of `Survey.work`
_PYTHON_SLOWNESS = 400
# A short training has smaller rounds, not fewer, as each is played by the network of two rounds before.
_LEAST_ROUNDS = LEAST_DECISIONS // ROUND
_MOST_SURVEYED, _SURVEY_SHARE = 6000, 1 / 75  # decisions, and of a training's. A smaller survey misses features


class Survey(NamedTuple):
    """What some games have shown. The first three are for each decision."""

    tokens: float
    features: float
    traits: float
    rows: int  # of the network's inputs and traits
    totals: Totals

    @property
    def work(self) -> float:
        """Of one decision, played and learned from. A unit is about a nanosecond of one core."""
        return 1800 + 25 * self.tokens + 32 * self.features + 22 * self.traits


@dataclass(frozen=True, slots=True)
class Goal:
    for_score: bool = False
    tallies: tuple[str, ...] = ()  # climbed early on
    opponent: int | None = None  # the agent in the other seats, for a best reply
    teacher: int | None = None  # the agent that it copies early on, or while it is behind
    climbs_score: bool = False  # where all seats get one score, so that none has a lead
    subjects: Subjects = field(default_factory=Subjects)  # that it learns to do without, and to be made to take
    longest_opening: int = 0  # of random choices
    is_opposed: bool = False
    is_behind: bool = False  # its teacher, which then plays half of the games
    has_running_score: bool = False


@dataclass(frozen=True, slots=True)
class Schedule:
    decisions: int = 0  # of a whole training
    begin: float = 0.0  # the share of it that is taken to be done already
    round: int = ROUND
    must_mix: bool = False  # whether there are opponents, and secrets that a set way of playing would give away
    ease: float = 0.0  # from 0 for a game that needs all the work that it is allowed, to 1
    surveyed: int = _MOST_SURVEYED  # decisions

    @classmethod
    def before_planning(cls, *, is_native: bool) -> "Schedule":
        return cls() if is_native else cls(round=LEAST_ROUND, surveyed=2 * LEAST_ROUND)

    @classmethod
    def of(cls, survey: Survey, effort: float, begin: float, *, must_mix: bool, is_native: bool) -> "Schedule":
        work = survey.work * (1 if is_native else _PYTHON_SLOWNESS)
        usual = min(max(DECISIONS_PER_ROW * survey.rows, LEAST_DECISIONS) * (1 + 2 * must_mix), _MOST_WORK / work)
        decisions = int(usual * effort) if survey.features else 0
        schedule = cls(decisions, begin, ROUND, must_mix, 1 - usual * work / _MOST_WORK)
        largest = round(ROUND + (CAREFUL_ROUND - ROUND) * schedule.care)
        surveyed = min(max(int(decisions * _SURVEY_SHARE), 2 * LEAST_ROUND), 2 * largest, _MOST_SURVEYED)
        return replace(schedule, round=min(max(decisions // _LEAST_ROUNDS, LEAST_ROUND), largest), surveyed=surveyed)

    @property
    def care(self) -> float:
        return min(2 * self.ease, 1.0) * self.must_mix

    def progress(self, decisions: int) -> float:
        return min(self.begin + decisions / self.decisions, 1.0) if self.decisions else 1.0

    def is_settling(self, decisions: int) -> bool:
        """Mixed play circles round its equilibrium, so the finished player is the mean of its networks from here on."""
        return self.must_mix and self.progress(decisions) > 1 - self.ease / 2

    def step(self, decisions: int, goal: Goal, length: float, players: int, *, imitates: bool) -> Step:
        """`length` is that of a game, in decisions."""
        left, choices = 1 - self.progress(decisions), length / players
        tally, lead = TALLY_WEIGHT * left * bool(goal.tallies), LEAD_WEIGHT * left
        gain = GAIN_WEIGHT * math.sqrt(left) * min(max(length / LONG_GAME - 1, 0.0), 1.0) * goal.has_running_score
        aims = Rewards(score=SCORE_WEIGHT) if goal.for_score else Rewards(1, lead * goal.climbs_score, lead)
        rewards = replace(aims, tally=tally, gain=gain)
        entropy = 0.0 if imitates else max(ENTROPY / math.sqrt(max(choices, 1)), LEAST_ENTROPY)
        entropy *= TAUGHT_ENTROPY if goal.teacher is not None and not goal.is_opposed else 1.0
        care = self.care
        fading = left * (1 - care + care * left * left)
        entropy *= fading + (1 - fading) * LASTING_ENTROPY * (1 + care) * self.must_mix
        barrier = (BARRIER + (CAREFUL_BARRIER - BARRIER) * care) * entropy
        minibatch = min(MINIBATCH, self.round // 4)
        first, last = OPPOSED_DECAYS if goal.is_opposed else DECAYS
        decay = max(last + (first - last) * left, 1 - LOSS_FOR_A_CHOICE * choices)
        copying = 1.0 if imitates or goal.is_behind else max(1 - (1 - left) / TAUGHT_UNTIL, 0.0)
        slower = math.sqrt(math.sqrt(SHORT_TRAINING / max(self.decisions, SHORT_TRAINING))) if goal.is_opposed else 1.0
        rate, restraint = RATE * max(slower, care) * max(left, LASTING_RATE * care), CAREFUL_RESTRAINT * care
        return Step(rewards, rate, entropy, barrier, VALUE_WEIGHT, decay, minibatch, copying, care, restraint)
