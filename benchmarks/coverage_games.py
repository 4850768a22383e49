"""Games whose figures can be counted, for `benchmarks.coverage`."""

from itertools import product
from statistics import fmean

from kibitz import Game, choose, roll, strategy, tally

D6 = range(1, 7)


class Bets(Game):
    """Each of three seats rolls a die, and the highest wins. Seat 0 adds 1. The tallies are side bets."""

    def __init__(self):
        super().__init__(3)

    def play(self):
        dice = [roll(6), roll(6), roll(6)]
        while choose(0, range(4)) > 0:
            pass
        tally("first die", dice[0])
        tally("skewed", 2 ** roll(8))
        tally("rare", roll(500) == 1)
        tally("prize", roll(100) * (roll(100) == 1))
        tally("jackpot", roll(6) + 1000 * (roll(1000) == 1))
        return [dice[0] + 1, dice[1], dice[2]]


TALLIES = {"skewed": 510 / 8, "rare": 1 / 500, "prize": 50.5 / 100, "jackpot": 3.5 + 1}


def bets(first_die=D6):
    """Seat 0's share of the win, and the share of tied games."""
    ends = [(a + 1, b, c) for a, b, c in product(first_die, D6, D6)]
    win = fmean((end[0] == max(end)) / end.count(max(end)) for end in ends)
    return win, fmean(end.count(max(end)) > 1 for end in ends)


class Teams(Game):
    """A team scores one die, and the first rolls a d8."""

    def __init__(self):
        super().__init__(4)
        self.teams = [[0, 2], [1, 3]]

    def play(self):
        return [roll(8), roll(6)] * 2


TEAM_WIN = fmean((a > b) + (a == b) / 2 for a, b in product(range(1, 9), D6))


class LongShot(Game):
    def __init__(self, odds=1000):
        self.odds = odds

    def play(self):
        return roll(self.odds) == 1


class Aim(Game):
    """Seat 0 names its own chance of winning, in hundredths. Unless luck is shared, each aim meets another roll."""

    def __init__(self, shares_luck=True):
        super().__init__(2)
        self.shares_luck = shares_luck

    def play(self):
        chance = choose(0, range(101))
        for _ in range(0 if self.shares_luck else chance):
            roll(100)
        won = roll(100) <= chance
        return [int(won), int(not won)]


@strategy
def aim(game, seat, options, *, at=50):
    return at
