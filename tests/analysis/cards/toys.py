"""Small games whose strong cards, combos and routes are known, because they were put there."""

from dataclasses import dataclass

from kibitz import NOBODY, Game, Pile, choose, choose_together, roll, tally


@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    points: int


NAMES = ["Ash", "Beech", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Oak"]
PLANTS = [Card("Titan", 2, 9), Card("Pebble", 2, 0), Card("Lock", 1, 0), Card("Key", 1, 0)]


class Grove(Game):
    """Each seat draws seven cards, and plays what it can pay for. A fair card has two points for each coin."""

    def __init__(self, planted: bool = True):
        super().__init__(players=2)
        fair = [Card(name, 2, 4) for name in NAMES]
        self.decks = [Pile(fair + PLANTS * planted, seen_by=NOBODY) for _ in range(2)]
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(2)]
        self.tables = [Pile(ordered=False) for _ in range(2)]

    def play(self):
        for seat in range(2):
            self.decks[seat].shuffle()
            self.decks[seat].deal(self.hands[seat], 7)
            coins = 6
            while options := [card for card in self.hands[seat] if card.cost <= coins]:
                if (card := choose(seat, [*options, None], ask="play")) is None:
                    break
                self.hands[seat].move(card, self.tables[seat])
                coins -= card.cost
        return [self.points(seat) + roll(12) for seat in range(2)]

    def points(self, seat):
        names = [card.name for card in self.tables[seat]]
        return sum(card.points for card in self.tables[seat]) + 12 * ("Lock" in names and "Key" in names)


class Stall(Game):
    """One seat buys three times for a score. With `in_three_ways`, the question is put otherwise each time."""

    def __init__(self, in_three_ways: bool = False):
        super().__init__(players=1)
        self.in_three_ways = in_three_ways
        self.deck = Pile([Card(name, 2, 4) for name in NAMES[:5]] * 3 + [Card("Titan", 2, 12)] * 3, seen_by=NOBODY)
        self.row, self.mine = Pile(), Pile(ordered=False)

    def play(self):
        self.deck.shuffle()
        for turn in range(3):
            self.row = Pile()
            self.deck.deal(self.row, 3)
            self.row.move(self.wanted(list(self.row), turn * self.in_three_ways), self.mine)
        return [sum(card.points for card in self.mine) + roll(6)]

    def wanted(self, row, way):
        if way == 0:
            return row[choose(0, range(len(row)), ask="buy")]
        if way == 1:
            return choose(0, [("take", card) for card in row], ask="tuple")[1]
        for card in row[:-1]:
            if choose(0, [True, False], ask="yes", about=card):
                return card
        return row[-1]


WAYS = ["army", "trade", "science"]


class Ways(Game):
    """Each seat goes the way that it has picked most. Each way beats the next, unless the army beats both."""

    def __init__(self, rounds: int = 3, army_is_best: bool = False):
        super().__init__(players=2)
        self.rounds, self.army_is_best = rounds, army_is_best

    def play(self):
        picks = choose_together({seat: WAYS for seat in range(2)}, ask="plan")
        ways = [WAYS.index(picks[seat]) for seat in range(2)]
        strength = [0, 0]
        for _ in range(self.rounds):
            for seat in range(2):
                strength[seat] += choose(seat, WAYS, ask="build") == WAYS[ways[seat]]
        for seat in range(2):
            beats = ways[1 - seat] == (ways[seat] + 1) % 3
            if self.army_is_best and 0 in ways:
                beats = ways[seat] == 0 != ways[1 - seat]
            strength[seat] += 3 * beats
        return [strength[seat] + roll(4) for seat in range(2)]


class Kingmaker(Game):
    """Seat 2 cannot win. At the end it crowns one of the others, or it only watches a die do so."""

    def __init__(self, crowns: bool = True):
        super().__init__(players=3)
        self.crowns = crowns

    def play(self):
        for seat in range(2):
            choose(seat, ["bow", "wave"])
        named = choose(2, [0, 1])
        # The choice moves the dice along, and that is no power.
        for _ in range(named):
            roll(6)
        winner = named if self.crowns else roll(2) - 1
        return [int(seat == winner) for seat in range(3)]


class Race(Game):
    """Ten steps forward or back, by a fair coin. The choices are idle, so the true chances are binomial."""

    def __init__(self):
        super().__init__(players=2)
        self.leads = [0, 0]
        self.left = 11

    def play(self):
        while self.left:
            choose(self.left % 2, ["left", "right"])
            self.leads[roll(2) - 1] += 1
            self.left -= 1
            tally("steps")
        return self.leads
