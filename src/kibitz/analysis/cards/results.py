"""What `cards` returns."""

from dataclasses import dataclass, field
from typing import Any

from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.stats.estimates import Estimate

STRONG, WEAK, FINE, UNCLEAR = "strong", "weak", "fine", "unclear"
COMBO = "combo"
MUCH = 0.4  # of log-odds. In an even game of two sides, that is ten points of the win share
STAPLE = "a staple: it is much needed, but its kind has too few cards to compare it with"


@dataclass(frozen=True, slots=True)
class Card:
    """The figures are of the games in which it was on offer to the seat. `worth` and `excess` are in log-odds."""

    card: str
    kind: str | None
    cost: float | None
    offered: float  # the share of all games
    taken: float  # at least once
    usual: float  # the win share of a free seat. Where only the score counts, these three are scores
    without: Estimate
    forced: Estimate | None  # of a seat that must take it at the first chance, if that was tried
    worth: Estimate
    expected: float  # the worth of the other cards of its kind, at its cost
    excess: Estimate
    verdict: str
    reason: str
    games: int  # without it
    cost_field: str | None = field(default=None, repr=False)

    def values_to_try(self) -> str | None:
        """Of its cost, as `--vary` takes them."""
        if self.cost_field is None or self.cost is None or self.cost % 1:
            return None
        cost = int(self.cost)
        least, most = (0, cost) if self.verdict == WEAK else (cost, max(2 * cost, cost + 5))
        return f"{self.card}.{self.cost_field}={least}..{most}" if least < most else None


@dataclass(frozen=True, slots=True)
class Pair:
    cards: list[str]
    together: Estimate  # the worth of each alone, less the worth of both
    verdict: str  # "combo", "fine" or "unclear"
    games: int


@dataclass(frozen=True, slots=True)
class Price:
    """One value of a card's field, played by learners that have adapted to it."""

    setting: str
    value: Any
    learners: int
    card: Card | None  # None if it was never on offer


@dataclass(frozen=True, slots=True)
class Cards(AnalysisResult):
    topic = "cards"

    game: str
    seed: int
    effort: float
    engine: str
    interrupted: bool
    level: float
    seconds: float
    played_for: str  # "win" or "score"
    asks: list[str | None]  # the questions in which a card counts as taken
    other_asks: list[str | None]
    learners: int
    decisions: int  # that they learned from, in all
    games: int  # that they then played
    cards: list[Card]  # the most overpowered first
    pairs: list[Pair]  # the strongest first
    never_offered: list[str]
    notes: list[str]
    prices: list[Price] = field(default_factory=list)
    suggested: dict[str, Any] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)  # a sentence for each field that was varied

    def is_grave(self, pair: Pair) -> bool:
        """Many games are built on mild combos."""
        return pair.together.low > MUCH or any(
            each.verdict == STRONG and each.card in pair.cards for each in self.cards
        )
