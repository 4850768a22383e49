"""The figures of a run, each under one name."""

from dataclasses import dataclass

from kibitz.analysis.runs.roles import RoleSums, estimate, role_sums
from kibitz.analysis.stats.estimates import Estimate, plain, share, spread
from kibitz.engine.core.totals import Series, Totals
from kibitz.rules.phrases import listed

WIN, TIED, SCORE, DECISIONS, OPTIONS, TALLY = "win", "tied", "score", "decisions", "options", "tally"
ROLE = "role"  # a win share too, whose label is as "faction[ember]"


@dataclass(frozen=True, slots=True)
class Figure:
    kind: str
    seats: tuple[int, ...] = ()  # whose wins or score; none if all have the same
    label: str = ""  # of a tally

    @property
    def role(self) -> tuple[str, str]:
        """The tally and the key."""
        tally, _, key = self.label[:-1].partition("[")
        return tally, key

    @property
    def is_share(self) -> bool:
        return self.kind in (WIN, TIED, ROLE)

    @property
    def name(self) -> str:
        """As a column's header, and as a target names it."""
        if self.kind == ROLE:
            return f"{WIN}[{self.role[1]}]"
        if self.seats:
            return f"{self.kind}[seat{'s' * (len(self.seats) > 1)} {'+'.join(map(str, self.seats))}]"
        return self.label or self.kind

    @property
    def words(self) -> str:
        """As a sentence names it."""
        if self.kind == ROLE:
            return f"the win share of {' '.join(self.role)}"
        if self.kind in (WIN, SCORE):
            whose = f" of seat{'s' * (len(self.seats) > 1)} {listed(map(str, self.seats))}" if self.seats else ""
            return f"the {'win share' if self.kind == WIN else 'mean score'}{whose}"
        return "the share of tied games" if self.kind == TIED else f"the mean of {self.name}"

    def weight(self, totals: Totals) -> int:
        """How many values its mean is taken over."""
        return self._held(totals).seats if self.kind == ROLE else totals.finished

    def _held(self, totals: Totals) -> RoleSums:
        return role_sums(totals)[self.role[0]][self.role[1]]

    def mean(self, totals: Totals) -> float:
        if self.kind == ROLE:
            return float((held := self._held(totals)).wins / held.seats)
        if self.is_share:
            return float((totals.wins(self.seats or (0,)) if self.kind == WIN else totals.tied) / totals.finished)
        return self._series(totals).mean_over(totals.finished)

    def estimate(self, totals: Totals, tail: float) -> Estimate:
        if self.kind == ROLE:
            return estimate((held := self._held(totals)).wins / held.seats, held.games, tail)
        if self.is_share:
            return share(totals.wins(self.seats or (0,)) if self.kind == WIN else totals.tied, totals.finished, tail)
        series = self._series(totals).padded(totals.finished)
        found = spread(series, tail, floor=0) if self.kind in (DECISIONS, OPTIONS) else spread(series, tail)
        return plain(found)

    def histogram(self, totals: Totals) -> list[tuple[float, int]]:
        return self._series(totals).padded(totals.finished).histogram()

    def _series(self, totals: Totals) -> Series:
        if self.kind == TALLY:
            return totals.tallies.get(self.label) or Series()
        if self.kind == SCORE:
            return totals.scores[self.seats[0] if self.seats else 0]
        return totals.decisions if self.kind == DECISIONS else totals.options


def role_figure(tally: str, key: str) -> Figure:
    return Figure(ROLE, label=f"{tally}[{key}]")


def every_figure(totals: Totals) -> list[Figure]:
    seats = [(seat,) for seat in range(totals.players)]
    return [
        *(Figure(WIN, side) for side in dict.fromkeys([(), *seats, *totals.teams])),
        *(Figure(SCORE, side) for side in [(), *seats]),
        *map(Figure, (TIED, DECISIONS, OPTIONS)),
        *(Figure(TALLY, label=label) for label in totals.tallies),
    ]


def in_words(value: float, is_share: bool, precision: float) -> str:
    """A figure with the digits that an interval of this width earns."""
    scaled, width = (100 * value, 100 * precision) if is_share else (value, precision)
    if abs(scaled) >= 1e9 or 0 < abs(scaled) < 1e-4:
        return f"{scaled:.3g}{'%' * is_share}"
    places = next((places for places in range(6) if width >= 10.0 ** (1 - places)), 6)
    return f"{scaled:z,.1f}%" if is_share and places < 3 else f"{scaled:z,.{places}f}{'%' * is_share}"
