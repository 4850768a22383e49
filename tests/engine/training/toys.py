"""Games so small that a player learns them in a moment, and whose right play is known."""

from kibitz import NOBODY, Game, Pile, Result, announce, choose, choose_some, choose_together, roll, strategy, tally


class Nim(Game):
    """Take one to three, and whoever takes the last wins. The first seat can always win."""

    def __init__(self, heap=10):
        super().__init__(2)
        self.heap = heap

    def play(self):
        while True:
            for seat in range(2):
                self.heap -= choose(seat, [n for n in (1, 2, 3) if n <= self.heap])
                if not self.heap:
                    return [int(seat == each) for each in range(2)]


@strategy
def perfect(game: Nim, seat, options):
    return game.heap % 4 or 1


class Lopsided(Game):
    """Rock, paper and scissors. A win with rock pays 2, so the unbeatable mix has half paper."""

    def __init__(self):
        super().__init__(2)

    def play(self):
        picks = choose_together({seat: ["rock", "paper", "scissors"] for seat in range(2)})
        tally("picked", at=picks[0])
        pays = {("rock", "scissors"): 2, ("paper", "rock"): 1, ("scissors", "paper"): 1}
        won = pays.get((picks[0], picks[1]), 0) - pays.get((picks[1], picks[0]), 0)
        return [won, -won]


@strategy
def stubborn(game: Lopsided, seat, options):
    return "rock"


class Lock(Game):
    """Ten dials to set as the roll says. Random play opens it once in a million games."""

    def __init__(self):
        super().__init__(2)
        self.opened = self.wanted = 0

    def play(self):
        for dial in range(10):
            self.wanted = roll(4)
            tally("dials tried")
            if choose(dial % 2, [1, 2, 3, 4]) == self.wanted:
                self.opened += 1
                tally("dials opened")
        return self.opened == 10


class Market(Game):
    """Cards in hidden hands and an open row, a subset to choose, and teams."""

    def __init__(self):
        super().__init__(4)
        self.teams = [[0, 2], [1, 3]]
        self.deck = Pile([(rank, suit) for rank in range(1, 7) for suit in "abc"], seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat) for seat in range(4)]
        self.row = Pile()
        self.points = [0] * 4

    def play(self):
        self.deck.shuffle()
        for hand in self.hands:
            self.deck.deal(hand, 3)
        for seat, hand in enumerate(self.hands):
            for card in choose_some(seat, list(hand), at_most=1, ask="swap"):
                hand.move(card, self.row)
                self.deck.draw(hand)
        for _ in range(2):
            picks = choose_together({seat: list(self.hands[seat]) for seat in range(4)}, ask="bid")
            for seat, card in picks.items():
                self.hands[seat].move(card, self.row)
            best = max(picks, key=lambda seat: picks[seat])
            for seat in (best, best ^ 2):
                self.points[seat] += roll(2)
        return self.points


class Dawdle(Game):
    """Each step costs a point, and to wait costs nothing. Nobody should wait for ever."""

    lowest_wins = True

    def __init__(self):
        super().__init__(1)
        self.steps = self.cost = 0

    def play(self):
        while self.steps < 3:
            if choose(0, ["wait", "step"]) == "step":
                self.steps, self.cost = self.steps + 1, self.cost + roll(6)
        return [self.cost]


class Haystack(Game):
    """Thousands of options, of which the largest is best."""

    def __init__(self):
        super().__init__(1)

    def play(self):
        return [choose(0, range(10_000)) + roll(100)]


class Target(Game):
    """Six for sure, or ten two times in five."""

    def __init__(self, target=0):
        super().__init__(1)
        self.target = target

    def play(self):
        score = 6 if choose(0, ["safe", "bold"]) == "safe" else 10 * (roll(5) <= 2)
        return Result([score], winners=[0] if score >= self.target else [])


class Doors(Game):
    def play(self):
        door = roll(4, seen_by=NOBODY)
        announce("odd" if door % 2 else "even")
        announce("high" if door > 2 else "low")
        return choose(0, [1, 2, 3, 4]) == door


class Kitty(Game):
    """Both get what both put in, and the least is best. The rules name no team, and tell of that only in play."""

    def __init__(self):
        super().__init__(2)

    def play(self):
        self.lowest_wins = True
        return [choose(0, range(6)) + choose(1, range(6))] * 2


class Safes(Game):
    """Whoever sets all eight dials as the rolls say wins. Otherwise a coin decides, and self-play learns nothing."""

    def __init__(self):
        super().__init__(2)
        self.wanted = 0

    def cracks(self, seat):
        is_right = True
        for _ in range(8):
            self.wanted = roll(6)
            is_right &= choose(seat, [1, 2, 3, 4, 5, 6]) == self.wanted
        return is_right

    def play(self):
        cracked = [seat for seat in range(2) if self.cracks(seat)]
        return Result([0, 0], winners=cracked if len(cracked) == 1 else [roll(2) - 1])


@strategy
def cracker(game: Safes, seat, options):
    return game.wanted


class ManyDeals(Game):
    """Call the die for a point. The luck of 150 deals drowns what any one call does for the result."""

    def __init__(self):
        super().__init__(2)
        self.points, self.decoys, self.die = [0, 0], [0, 0], 0

    def play(self):
        for _ in range(150):
            for seat in range(2):
                self.die = roll(4)
                self.points[seat] += (choose(seat, [1, 2, 3, 4]) == self.die) + roll(3)
                self.decoys[seat] += roll(3)
        return self.points
