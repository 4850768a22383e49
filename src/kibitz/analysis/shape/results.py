"""What `shape` returns."""

from dataclasses import dataclass, field

from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.study import Seconds
from kibitz.analysis.simulate.simulate import SeatResult, TeamResult
from kibitz.analysis.stats.estimates import Estimate, Spread

MEASURES = ("fairness", "convergence", "spread", "drama", "security", "order")
PRESENT, LEGACY = SCALES = ("present", "legacy")
# What the seats play for: to beat each other, to win together, or to score as one side.
RANK, WIN, SCORE = "rank", "win", "score"


@dataclass(frozen=True, slots=True)
class Corrected:
    spread: Estimate | None
    drama: Estimate | None
    order: Estimate | None


@dataclass(frozen=True, slots=True)
class OptionsAt:
    decision: int  # from 0
    games: int  # that lasted so long
    mean: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Play:
    """The games in which one agent had every seat."""

    agent: str
    games: int  # finished or not
    unfinished: int
    seats: list[SeatResult]
    teams: list[TeamResult]
    tied: Estimate
    fairness: Estimate | None  # of the side that is furthest from a fair share
    decisions: Spread
    options_by_decision: list[OptionsAt] = field(repr=False)


@dataclass(frozen=True, slots=True)
class LeadPoint:
    decision: int
    seat: int
    options: int
    chosen: int
    leads: list[float]  # for each side
    corrected: list[float] = field(default_factory=list)  # without the luck for which the option was picked


@dataclass(frozen=True, slots=True)
class LeadHistory:
    game: int
    decisions: int
    ranks: list[int]  # for each side, at the end; the winners have 1
    points: list[LeadPoint]


@dataclass(frozen=True, slots=True)
class MeanLead:
    rank: int
    games: int
    leads: list[float]  # at even steps from the first decision to the last
    lows: list[float]
    highs: list[float]


@dataclass(frozen=True, slots=True)
class Rung:
    agent: str
    games: int  # behind `win`, finished or not
    win: Estimate | None  # against the lowest rung, or where there are no opponents, in every seat
    step: Estimate | None  # against the rung below
    rating: Estimate | None
    score: Spread | None  # only where one side plays for a score


@dataclass(frozen=True, slots=True)
class Ladder:
    rungs: list[Rung]
    sentence: str


@dataclass(frozen=True, slots=True)
class Pace:
    """Of one game. Only a choice among two options or more counts."""

    choices: Estimate
    turns: Estimate | None  # runs of choices by one seat. These two are None with one seat
    longest_wait: Estimate | None  # the others' choices between two of one seat's
    seconds_per_choice: float
    minutes: Estimate


@dataclass(frozen=True, slots=True)
class Calibration:
    chance: float  # the mean of those that were given, within a tenth
    won: Estimate
    positions: int


@dataclass(frozen=True, slots=True)
class ChanceCurve:
    """The chance that the outcome had, at one point of the games. Eight in ten lie between the last two."""

    time: float
    median: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Unfolding:
    """The games of given players, with each side's chance taken from a learned value."""

    agent: str
    games: int
    decided_at: Estimate | None
    comebacks: Estimate | None
    kingmaking: Estimate | None
    pace: Pace
    calibration: list[Calibration]
    sentences: dict[str, str]
    reasons: dict[str, str]
    notes: list[str]
    curves: list[ChanceCurve] = field(default_factory=list, repr=False)


@dataclass(frozen=True, slots=True)
class Shape(AnalysisResult):
    topic = "shape"

    game: str
    games: int  # among skilled players, finished or not
    seed: int
    stream: int
    engine: str
    unfinished: int  # in all runs
    interrupted: bool
    cooperative: bool
    level: float
    seconds: Seconds
    played_for: str  # "rank", "win" or "score"
    sides: list[list[int]]
    rollouts: int
    scale: str
    threshold: float | None
    fairness: Estimate | None
    convergence: Estimate | None
    spread: Estimate | None
    drama: Estimate | None
    security: Estimate | None
    order: Estimate | None
    corrected: Corrected
    sentences: dict[str, str]  # for each measure that has a figure
    reasons: dict[str, str]  # for each that has none
    notes: list[str]
    random: Play
    skilled: Play
    histories: list[LeadHistory] = field(repr=False)
    mean_leads: list[MeanLead] = field(repr=False)
    ladder: Ladder | None
    corrected_leads: list[MeanLead] = field(default_factory=list, repr=False)
    decided_at: Estimate | None = None  # the part of a game that passes before its winner is all but sure
    # These need an agent. Then `decided_at` is of its games too.
    comebacks: Estimate | None = None
    kingmaking: Estimate | None = None
    pace: Pace | None = None
    unfolding: Unfolding | None = field(default=None, repr=False)

    def best_figure(self, measure: str) -> Estimate | None:
        """The one that its sentence rests on."""
        corrected = getattr(self.corrected, measure) if measure in ("spread", "drama") else None
        figure: Estimate | None = corrected or getattr(self, measure)
        return figure
