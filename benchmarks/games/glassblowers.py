"""Glassblowers: work five dice into a fine piece of glass before it cracks.

On your turn, throw five dice. You may then sell the piece, or reheat it: keep some of the dice and throw the rest.
You may reheat up to three times, but each time you first throw a ten-sided die, and the piece cracks if that shows no
more than the number of this reheat (1, 2 or 3). A cracked piece scores nothing, and gives you a shard.

A piece sells as one shape that its dice fit:

    bead        any dice                            2
    tumbler     two pairs                           6
    flask       three alike                         8
    goblet      four faces in a row                11
    prism       all odd or all even                13
    decanter    three alike and another pair       16
    lantern     five faces in a row                20
    globe       four alike                         22
    chandelier  five alike                         40

Each sale of a shape, by anyone, lowers its price by 1, to no less than half (rounded down). Your shards go into your
next sale, for 2 points each. After six rounds, you gain 2 points for each different shape that you have sold, other
than beads. The highest score wins.
"""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement
from math import factorial, prod

from kibitz import Game, choose, roll, strategy, tally

DICE = 5
REHEATS = 3
VARIETY_BONUS = 2
PRICES = {
    "bead": 2,
    "tumbler": 6,
    "flask": 8,
    "goblet": 11,
    "prism": 13,
    "decanter": 16,
    "lantern": 20,
    "globe": 22,
    "chandelier": 40,
}


def longest_run(dice):
    best = run = 0
    for face in range(1, 7):
        run = run + 1 if face in dice else 0
        best = max(best, run)
    return best


@cache
def shapes(dice):
    """The shapes that a sorted tuple of dice fits."""
    most, second, *_ = [*sorted(Counter(dice).values(), reverse=True), 0]
    run = longest_run(dice)
    fits = {
        "bead": True,
        "tumbler": second >= 2,
        "flask": most >= 3,
        "goblet": run >= 4,
        "prism": len({face % 2 for face in dice}) == 1,
        "decanter": (most, second) == (3, 2),
        "lantern": run == 5,
        "globe": most >= 4,
        "chandelier": most == 5,
    }
    return tuple(shape for shape, ok in fits.items() if ok)


def keeps(dice):
    """Every different way to keep some of the dice, but not all."""
    return sorted({kept for count in range(DICE) for kept in combinations(dice, count)})


class Glassblowers(Game):
    def __init__(self, players=2, rounds=6):
        super().__init__(players)
        self.rounds = rounds
        self.scores = [0] * players
        self.shards = [0] * players
        self.sold = [set() for _ in range(players)]
        self.sales = Counter()
        self.dice = ()
        self.heat = 0

    def price(self, shape):
        return max(PRICES[shape] - self.sales[shape], PRICES[shape] // 2)

    def throw(self, kept=()):
        self.dice = tuple(sorted([*kept, *(roll(6) for _ in range(DICE - len(kept)))]))

    def sell(self, seat):
        shape = choose(seat, shapes(self.dice), ask="shape")
        self.scores[seat] += self.price(shape) + 2 * self.shards[seat]
        self.shards[seat] = 0
        self.sales[shape] += 1
        self.sold[seat].add(shape)
        tally("sold", at=shape)

    def turn(self, seat):
        self.heat = 0
        self.throw()
        while self.heat < REHEATS and choose(seat, ["sell", "reheat"], ask="risk") == "reheat":
            kept = choose(seat, keeps(self.dice), ask="keep")
            self.heat += 1
            if roll(10) <= self.heat:
                self.shards[seat] += 1
                tally("cracked", seat=seat)
                return
            self.throw(kept)
        self.sell(seat)

    def play(self):
        for _ in range(self.rounds):
            for seat in range(self.players):
                self.turn(seat)
        return [
            score + VARIETY_BONUS * len(sold - {"bead"}) for score, sold in zip(self.scores, self.sold, strict=True)
        ]


def throw_odds(count):
    """Each sorted result of throwing so many dice, with its chance."""
    odds = []
    for faces in combinations_with_replacement(range(1, 7), count):
        ways = factorial(count) // prod(factorial(n) for n in Counter(faces).values())
        odds.append((faces, ways / 6**count))
    return odds


ODDS = {count: throw_odds(count) for count in range(1, DICE + 1)}


@strategy
def appraiser(game, seat, options, *, ask, nerve=1.1):
    """Work out what one more reheat is worth on average, and take it if that beats selling now."""
    worth = {shape: game.price(shape) for shape in PRICES}
    for shape in PRICES.keys() - game.sold[seat] - {"bead"}:
        worth[shape] += VARIETY_BONUS

    def best_sale(dice):
        return max(worth[shape] for shape in shapes(dice))

    def expected(kept):
        return sum(chance * best_sale(tuple(sorted(kept + faces))) for faces, chance in ODDS[DICE - len(kept)])

    if ask == "shape":
        return max(options, key=worth.get)
    if ask == "keep":
        return max(options, key=expected)
    crack = (game.heat + 1) / 10
    gamble = (1 - crack) * max(map(expected, keeps(game.dice))) + crack * 2
    return "reheat" if nerve * gamble > best_sale(game.dice) else "sell"
