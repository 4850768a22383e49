"""Small random games, which offer each of the solver's savings a chance to go wrong."""

import random

RULES = """
from kibitz import Game, Pile, Result, choose, choose_some, pick, roll, strategy, tally

class Generated(Game):
    lowest_wins = {lowest_wins}

    def __init__(self):
        super().__init__({players})
        self.stock, self.hand = Pile([1, 2, 2]), Pile(ordered=False)
        self.place, self.total, self.spent, self.word = 0, 3, 0.5, ""

    def bonus(self):
        return self.total + (4 if self.place > 1 else 0)

    def play(self):
        turns = 0
        for turn in range({rounds}):
            seat = turn % self.players
            turns += 1
{moves}
        {last}
        return {ending}

@strategy
def moody(game, seat, options):
    return options[-1] if game.place % 2 else pick(options, weights=range(1, len(options) + 1))
"""

MOVES = [
    "dice = sorted([roll(2), roll(2), roll(2)]); self.total += sum(choose_some(seat, dice, at_most=2)) - 2",
    "a, b, c = [roll(2) for _ in range(3)]; self.place = (self.place + choose(seat, [a * b, c])) % 3",
    "self.total += roll(3) if choose(seat, ['dare', 'keep']) == 'dare' else self.place + 1",
    "self.spent = self.spent + pick([0, 0.25], weights=[1, 2.5]) * choose(seat, [1, -self.place])",
    "self.hand.move_all(self.stock); self.stock.shuffle(); self.total -= self.stock.draw(self.hand)",
    "tally('seen', at=self.place, seat=seat); tally('effort', choose(seat, [1, 2 - self.place]))",
    "self.word = f'{self.place}{roll(2)}'; self.total += self.word == '11'",
]
# Chance that comes back to itself, and a circle that a choice can leave.
LOOPS = [
    "while roll(3) == 1: self.total += 0",
    "while choose(seat, [0, 1]) and roll(2) == 1: self.place = 2 - self.place",
]

# The last step, the result, and the numbers that are rewards then.
ENDINGS = [
    ("pass", "[self.total - 2 * turns + self.spent / 2] * self.players", {"total", "turns", "spent"}),
    ("tally('effort', turns - self.spent)", "Result([-self.bonus()] * self.players)", {"total", "turns", "spent"}),
    ("pass", "self.total > 4", {"turns", "spent"}),
    (
        "pass",
        "[self.total * self.place + self.spent + (seat == self.place) for seat in range(self.players)]",
        {"turns", "spent"},
    ),
]
AGENTS = [["optimal"], ["moody"], ["worst"], ["optimal:most=effort"]]


def generated(seed):
    """The rules, the names of their rewards, and the agents."""
    chance = random.Random(seed)
    moves = [MOVES[seed % 2], MOVES[5], *chance.sample([*MOVES[2:5], MOVES[6]], 2), *LOOPS[seed % 4 : seed % 4 + 1]]
    chance.shuffle(moves)
    last, ending, rewards = ENDINGS[seed % len(ENDINGS)]
    lines = "\n".join(f"            {move}" for move in moves)
    players = 1 + seed // 2 % 2
    text = RULES.format(
        lowest_wins=chance.random() < 0.5, players=players, rounds=3, moves=lines, last=last, ending=ending
    )
    grown = {name for name in rewards if name == "turns" or f"self.{name} " in lines}
    return text, grown, AGENTS[seed // 4 % len(AGENTS)] if seed % 3 else ["optimal", "moody"][:players]
