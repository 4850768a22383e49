"""Five dice: three throws a turn, and thirteen boxes to fill, in the manner of Yahtzee."""

from collections import Counter
from itertools import combinations

from kibitz import Game, Result, choose, roll, strategy, tally

UPPER = {"ones": 1, "twos": 2, "threes": 3, "fours": 4, "fives": 5, "sixes": 6}
BOXES = [*UPPER, "three alike", "four alike", "full house", "short run", "long run", "five alike", "chance"]


def points(box, dice):
    counts = Counter(dice)
    most = counts.most_common(1)[0][1]
    if box in UPPER:
        return UPPER[box] * counts[UPPER[box]]
    if box == "three alike":
        return sum(dice) if most >= 3 else 0
    if box == "four alike":
        return sum(dice) if most >= 4 else 0
    if box == "full house":
        return 25 if sorted(counts.values()) == [2, 3] else 0
    if box == "short run":
        return 30 if any(set(range(low, low + 4)) <= set(dice) for low in (1, 2, 3)) else 0
    if box == "long run":
        return 40 if set(dice) in ({1, 2, 3, 4, 5}, {2, 3, 4, 5, 6}) else 0
    if box == "five alike":
        return 50 if most == 5 else 0
    return sum(dice)


def holds(dice):
    return sorted({kept for size in range(6) for kept in combinations(dice, size)})


class FiveDice(Game):
    def __init__(self, players=2):
        super().__init__(players)
        self.cards = [{} for _ in range(players)]
        self.dice = ()

    def turn(self, seat):
        kept = ()
        for throw in range(3):
            self.dice = tuple(sorted([*kept, *(roll(6) for _ in range(5 - len(kept)))]))
            if throw < 2:
                kept = choose(seat, holds(self.dice), ask="hold")
                if len(kept) == 5:
                    break
        box = choose(seat, [box for box in BOXES if box not in self.cards[seat]], ask="box")
        self.cards[seat][box] = points(box, self.dice)

    def play(self):
        for _ in BOXES:
            for seat in range(self.players):
                self.turn(seat)
        totals = []
        for card in self.cards:
            bonus = 35 if sum(card[box] for box in UPPER) >= 63 else 0
            tally("bonuses", bonus > 0)
            totals.append(sum(card.values()) + bonus)
        return Result(totals)


@strategy
def greedy(game, seat, options, *, ask):
    """Keeps the commonest face, and fills the box that pays most."""
    if ask == "box":
        return max(options, key=lambda box: points(box, game.dice))
    face, count = max(Counter(game.dice).items(), key=lambda pair: (pair[1], pair[0]))
    return (face,) * count
