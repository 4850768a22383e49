"""The win share of each faction, role or character, and of each against or beside each other."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

from kibitz.analysis.stats.estimates import Estimate, share
from kibitz.engine.core.roles import ITSELF, MOST_ROLES, PARTNERS, RIVALS, Meeting, role_in
from kibitz.engine.core.totals import Totals
from kibitz.rules.phrases import natural_order


@dataclass(frozen=True, slots=True)
class Matchup:
    role: str
    opponent: str  # where all play together, its partner
    win: Estimate  # of the role
    games: int  # the independent games that its figure is worth


@dataclass(frozen=True, slots=True)
class Roles:
    """Those of one tally."""

    wins: dict[str, Estimate]  # with two rivals, of the games in which they held different roles
    matchups: list[Matchup]
    mean: float  # the win share of a seat, whatever it holds
    together: bool  # whether no two seats were ever rivals
    games: dict[str, int] = field(repr=False)  # as in a match-up


@dataclass(slots=True)
class RoleSums:
    """Over the seats that held a role. The last three are over pairs of them in one game, each seat with itself too."""

    seats: int = 0
    wins: Fraction = Fraction()
    pairs: int = 0
    pair_wins: Fraction = Fraction()
    pair_products: Fraction = Fraction()

    def add(self, seats: int, win: Fraction) -> None:
        self.seats, self.wins = self.seats + seats, self.wins + seats * win
        self.add_pairs(seats, win, win)

    def add_pairs(self, pairs: int, first: Fraction, second: Fraction) -> None:
        self.pairs += pairs
        self.pair_wins += pairs * (first + second) / 2
        self.pair_products += pairs * first * second

    @property
    def crowding(self) -> Fraction:
        """How many seats hold it, in the game of one that does."""
        return Fraction(self.pairs, self.seats)

    @property
    def games(self) -> int:
        """Seats of one game win or lose together, or at each other's cost, so they are not so many trials."""
        mean = self.wins / self.seats
        spread = self.pair_products - 2 * mean * self.pair_wins + mean * mean * self.pairs
        most = self.seats if spread and 0 < mean < 1 else self.seats / self.crowding
        return max(int(min(mean * (1 - mean) * self.seats**2 / spread, most) if spread else most), 1)


def role_sums(totals: Totals) -> dict[str, dict[str, RoleSums]]:
    """By tally and key, whether or not every seat had one in every game. A duel of a role with itself says nothing."""
    found: dict[str, dict[str, RoleSums]] = defaultdict(lambda: defaultdict(RoleSums))
    for each, games in totals.meetings.items():
        if each.first == each.second:
            sums, first, second = found[each.tally][each.first], Fraction(*each.first_win), Fraction(*each.second_win)
            if each.relation == ITSELF:
                sums.add(games, first)
            elif each.relation == RIVALS and totals.players == 2:
                sums.add(-games, first)
                sums.add(-games, second)
            else:
                sums.add_pairs(2 * games, first, second)
    return {name: {key: each for key, each in sums.items() if each.seats} for name, sums in found.items()}


def roles_of(totals: Totals, tail: float) -> dict[str, Roles]:
    found = {}
    for name, sums in sorted(role_sums(totals).items()):
        meetings = {each: games for each, games in totals.meetings.items() if each.tally == name}
        seats = sum(games for each, games in meetings.items() if each.relation == ITSELF)
        mean = Fraction(sum(each.wins for each in sums.values()), sum(each.seats for each in sums.values()) or 1)
        every_key = {role.key for role in map(role_in, totals.tallies) if role and role.tally == name}
        is_for_score = mean == 1 and not totals.cooperative
        is_role = seats == totals.finished * totals.players and len(sums) > 1 and len(every_key) <= MOST_ROLES
        if is_role and not is_for_score:
            keys = sorted(sums, key=natural_order)
            together = all(each.relation in (ITSELF, PARTNERS) for each in meetings)
            found[name] = Roles(
                {key: estimate(sums[key].wins / sums[key].seats, sums[key].games, tail) for key in keys},
                _matchups(meetings, sums, together, totals.players, tail),
                float(mean),
                together,
                {key: sums[key].games for key in keys},
            )
    return found


def estimate(mean: Fraction | float, games: int, tail: float) -> Estimate:
    return share(Fraction(mean) * games, games, tail)


def _matchups(
    meetings: dict[Meeting, int], sums: dict[str, RoleSums], together: bool, players: int, tail: float
) -> list[Matchup]:
    met, wins = Counter[tuple[str, str]](), defaultdict[tuple[str, str], Fraction](Fraction)
    for each, games in meetings.items():
        if each.relation != ITSELF and (each.relation == PARTNERS) == together:
            for pair, win in (
                ((each.first, each.second), each.first_win),
                ((each.second, each.first), each.second_win),
            ):
                met[pair] += games
                wins[pair] += games * Fraction(*win)
    found = []
    for role, other in sorted(met, key=lambda pair: (natural_order(pair[0]), natural_order(pair[1]))):
        # One game may hold the same pair several times.
        repeats = (1 + (role == other)) * (1 if players == 2 else sums[role].crowding * sums[other].crowding)
        games = max(int(met[role, other] / repeats), 1)
        if together or role != other:
            found.append(Matchup(role, other, estimate(wins[role, other] / met[role, other], games, tail), games))
    return found
