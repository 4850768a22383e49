"""What `routes` returns."""

from dataclasses import dataclass

from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.stats.estimates import Estimate


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    takes: list[str]  # what sets it apart, the most taken first
    times: list[float]  # how often a side on this route takes each of those in a game
    share: float  # of the free players' games
    win: Estimate  # of a side that keeps to it, against free players. Where only the score counts, its score


@dataclass(frozen=True, slots=True)
class Matchup:
    route: str
    opponent: str  # the route of all the other sides
    win: Estimate


@dataclass(frozen=True, slots=True)
class Routes(AnalysisResult):
    topic = "routes"

    game: str
    seed: int
    effort: float
    engine: str
    interrupted: bool
    level: float
    seconds: float
    played_for: str  # "win" or "score"
    even_share: float | None  # None where there are no opponents
    learners: int
    games: int
    routes: list[Route]  # the commonest first
    matchups: list[Matchup]
    dominant: str | None  # the route that is shown to beat every other
    verdict: str
    notes: list[str]
