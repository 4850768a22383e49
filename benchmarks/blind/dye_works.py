"""Dye Works: two dyers build workshops, and sell to a market that each can spoil for the other.

There are three goods: wool, dye and cloth. Their prices start at 2, 3 and 8 coins, which are also the
highest that they can be. Each player starts with six coins, one wool and one dye. Four workshops from
a shuffled deck lie face up, and one that is bought is replaced at once while the deck lasts.

The game lasts ten rounds, and the players take turns to lead. In a round they act alternately, twice
each. An action is one of these:

- Buy a face-up workshop for its cost.
- Gather one wool and one dye.
- Weave by hand: turn two wool and one dye into one cloth.
- Sell up to three of one good. Its price falls by one after each piece, but never below one.

After the actions, all the workshops run. A fold gives two wool, a vat gives one dye, and a stall gives
two coins. Then each loom turns one wool and one dye into a cloth, if its owner has them. A sign adds
one coin to every cloth that its owner sells. Last, the prices of wool and dye rise by one, and that
of cloth by one to three, as a three-sided die decides.

At the end you score your coins, two for each unsold cloth, and the prestige of your workshops. A hall
does nothing but give prestige. The higher score wins, and a tie goes to the player with more workshops.
"""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, Result, choose, roll, strategy, tally


class Workshop(NamedTuple):
    name: str
    cost: int
    prestige: int


WORKSHOPS = (
    [Workshop("fold", 4, 1)] * 4
    + [Workshop("vat", 4, 1)] * 5
    + [Workshop("loom", 6, 2)] * 5
    + [Workshop("stall", 8, 2)] * 3
    + [Workshop("sign", 5, 2)] * 2
    + [Workshop("hall", 14, 21)] * 3
)
TOP_PRICES = {"wool": 2, "dye": 3, "cloth": 8}


class Dyer:
    def __init__(self):
        self.coins = 6
        self.goods = {"wool": 1, "dye": 1, "cloth": 0}
        self.workshops = Pile()

    def owns(self, name):
        return sum(workshop.name == name for workshop in self.workshops)

    def weave(self, wool):
        self.goods["wool"] -= wool
        self.goods["dye"] -= 1
        self.goods["cloth"] += 1

    def produce(self):
        self.goods["wool"] += 2 * self.owns("fold")
        self.goods["dye"] += self.owns("vat")
        self.coins += 2 * self.owns("stall")
        for _ in range(min(self.owns("loom"), self.goods["wool"], self.goods["dye"])):
            self.weave(1)

    def score(self):
        return self.coins + 2 * self.goods["cloth"] + sum(workshop.prestige for workshop in self.workshops)


class DyeWorks(Game):
    def __init__(self, rounds=10):
        super().__init__(players=2)
        self.rounds_left = rounds
        self.deck = Pile(WORKSHOPS, seen_by=NOBODY)
        self.row = Pile()
        self.prices = dict(TOP_PRICES)
        self.dyers = [Dyer(), Dyer()]

    def play(self):
        self.deck.shuffle()
        self.deck.deal(self.row, 4)
        for lead in range(self.rounds_left):
            for step in range(4):
                self.act((lead + step) % 2)
            for dyer in self.dyers:
                dyer.produce()
            for good, top in TOP_PRICES.items():
                self.prices[good] = min(top, self.prices[good] + (roll(3) if good == "cloth" else 1))
            self.rounds_left -= 1
        return Result([dyer.score() for dyer in self.dyers], tiebreak=[len(dyer.workshops) for dyer in self.dyers])

    def takings(self, dyer, good, count):
        bonus = dyer.owns("sign") if good == "cloth" else 0
        return sum(max(1, self.prices[good] - sold) + bonus for sold in range(count))

    def act(self, seat):
        dyer = self.dyers[seat]
        options = [("gather",)]
        if dyer.goods["wool"] >= 2 and dyer.goods["dye"] >= 1:
            options.append(("weave",))
        options += [("buy", workshop) for workshop in set(self.row) if workshop.cost <= dyer.coins]
        options += [("sell", good, n) for good, held in dyer.goods.items() for n in range(1, min(3, held) + 1)]
        match choose(seat, options, ask="action"):
            case ("gather",):
                dyer.goods["wool"] += 1
                dyer.goods["dye"] += 1
            case ("weave",):
                dyer.weave(2)
            case ("buy", workshop):
                dyer.coins -= workshop.cost
                self.row.move(workshop, dyer.workshops)
                tally("bought", at=workshop.name)
                if self.deck:
                    self.deck.draw(self.row)
            case ("sell", good, count):
                dyer.coins += self.takings(dyer, good, count)
                dyer.goods[good] -= count
                self.prices[good] = max(1, self.prices[good] - count)


def income(dyer, name):
    """A rough guess at the coins that one more such workshop would bring in each round."""
    looms = dyer.owns("loom")
    if name == "loom":
        return 4.0 if looms == 0 else 2.5 if looms == 1 else 1.0
    if name == "fold":
        return 2.0 if 2 * dyer.owns("fold") < max(1, looms) else 0.4
    if name == "vat":
        return 2.0 if dyer.owns("vat") < max(1, looms) else 0.9
    if name == "sign":
        return 0.5 + 0.5 * looms
    return 2.0 if name == "stall" else 0.0


@strategy
def merchant(game, seat, options):
    """Invest while there is time to earn it back, keep the looms fed, and sell when prices are high."""
    dyer = game.dyers[seat]
    left = game.rounds_left
    wool, dye, looms = dyer.goods["wool"], dyer.goods["dye"], dyer.owns("loom")

    def worth(option):
        if option[0] == "buy":
            workshop = option[1]
            return income(dyer, workshop.name) * (left - 1) + workshop.prestige - workshop.cost
        if option[0] == "sell":
            _, good, count = option
            if good == "cloth":
                keeping = 2 if left == 1 else 3.5
            else:
                keeping = 0 if left == 1 or dyer.goods[good] - count > looms else 1.5
            return game.takings(dyer, good, count) - keeping * count
        if option[0] == "weave":
            return 3.2 if wool - 2 >= looms and dye - 1 >= looms else 0.5
        is_short = min(wool + 2 * dyer.owns("fold"), dye + dyer.owns("vat")) < looms
        return 4.0 if is_short else 2.0 if left > 1 else 0.0

    return max(options, key=worth)
