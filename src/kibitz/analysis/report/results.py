"""What `report` returns."""

from dataclasses import dataclass, field
from typing import Any

from kibitz.analysis.cards.results import Card, Cards, Pair
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.routes.results import Routes
from kibitz.analysis.runs.roles import Roles
from kibitz.analysis.shape.results import SCORE, OptionsAt, Shape, Unfolding
from kibitz.analysis.stats.estimates import Estimate, Spread

# A finding's tone: a fault that is shown, a fault that is ruled out, or a plain fact.
PROBLEM, GOOD, NOTE = "problem", "good", "note"


@dataclass(frozen=True, slots=True)
class Side:
    seats: list[int]
    wins: float
    win: Estimate  # of the decided games


@dataclass(frozen=True, slots=True)
class Lineup:
    """The games in which one agent had every seat."""

    agent: str
    players: int
    games: int  # finished or not
    unfinished: int
    decided: int  # that somebody won, or where the seats do not compete, that finished
    tied: int  # that several sides won
    sides: list[Side]  # none if no game was decided
    score: Spread  # of any one seat
    decisions: Spread
    options: Spread
    tallies: dict[str, Spread] = field(repr=False)
    roles: dict[str, Roles] = field(default_factory=dict, repr=False)

    @property
    def finished(self) -> int:
        return self.games - self.unfinished


@dataclass(frozen=True, slots=True)
class Entrant:
    """An agent in each place in turn against random players, or where the seats do not compete, in all of them."""

    agent: str
    games: int  # decided ones
    wins: float
    win: Estimate
    score: Spread | None  # only where the seats play for a score together


@dataclass(frozen=True, slots=True)
class Exact:
    """One agent in every seat. Wins are shares of all games, and games that never end count for nothing."""

    agent: str
    aim: str  # what optimal play went for: "win" or "score"; nothing for other agents
    states: int
    wins: list[float]  # for each side
    score: float  # of any one seat
    decisions: float
    endless: float


@dataclass(frozen=True, slots=True)
class Stall:
    """Games that were given up, because none of the first few ended."""

    agent: str
    message: str


@dataclass(frozen=True, slots=True)
class ExpertReview:
    """What learned players have shown. A part is missing if it makes no sense for the game, or after Ctrl-C."""

    champion: str | None = None  # `expert`, or the strategy that beats it
    rival: str | None = None  # the best of the simple players
    against_rival: Entrant | None = None
    cards: Cards | None = None
    routes: Routes | None = None
    unfolding: Unfolding | None = None
    # The same among casual players. Their cards are only those that were accused.
    casual: Lineup | None = None
    casual_unfolding: Unfolding | None = None
    casual_routes: Routes | None = None
    casual_cards: list[Card] = field(default_factory=list)
    casual_pairs: list[Pair] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Profile:
    """One game at one setting."""

    label: str
    game: str
    summary: str  # the first line of the rules' docstring
    set: dict[str, Any]  # the varied values
    settings: dict[str, Any]  # all that were given, varied or not
    engine: str
    players: int
    sides: list[list[int]]
    played_for: str  # "rank", "win" or "score"
    lowest_wins: bool
    lineups: list[Lineup]  # random first, then the skilled ones
    entrants: list[Entrant]  # the best first
    stalls: list[Stall]
    options_by_decision: dict[str, list[OptionsAt]] = field(repr=False)
    shape: Shape | None = field(repr=False)
    exact: list[Exact]
    why_not_exact: str
    notes: list[str]
    strategies: dict[str, str] = field(default_factory=dict)  # the first line of the docstring of each that played
    expert: ExpertReview | None = field(default=None, repr=False)

    @property
    def can_be_lost(self) -> bool:
        """A game that is played for a score may also name no winner."""
        return self.played_for != SCORE or any(each.sides[0].win.mean < 1 for each in self.lineups)


@dataclass(frozen=True, slots=True)
class Evidence:
    players: str  # none if the words name them
    games: int | None  # None for an exact figure, and for several runs
    words: str
    about: str = ""  # the profile's label, in a finding that compares several


@dataclass(frozen=True, slots=True)
class Finding:
    about: str  # a profile's label, or nothing if it compares several
    kind: str
    tone: str  # "problem", "good" or "note"
    headline: str
    evidence: list[Evidence]
    caution: str = ""  # how it changes with skill
    # The next two are given only with `expert`.
    casual: str = ""  # whether it holds among casual players
    command: str = ""  # to try next
    gravity: float = 0.0  # of a problem: roughly the share of the wins that is at stake
    named: str = ""  # the seat or the role that it accuses


@dataclass(frozen=True, slots=True)
class Report(AnalysisResult):
    topic = "report"

    game: str  # or the names of several
    out: str | None  # where the page was written
    command: str
    version: str
    seed: int
    stream: int
    level: float
    claims: int  # the number of intervals behind the findings, which hold all at once at that level
    interrupted: bool
    findings: list[Finding]
    profiles: list[Profile] = field(repr=False)
    seat_counts: list[Profile] = field(repr=False)  # the one game again, by its number of players
    more_findings: list[Finding] = field(default_factory=list, repr=False)  # with `expert`, those after the first seven
