"""Tent Show: three showmen draft acts for a travelling circus.

There are two seasons. In each, everyone takes 14 coins and is dealt seven acts. Six times, all choose at once: hire
an act from your hand and pay its cost, or busk, which gains 2 coins and throws away the act at the bottom of your
hand. Then the hands are passed on, to the left in the first season and to the right in the second. The last card of
each hand is thrown away. An act pays its takings in coins as soon as it is hired.

After two seasons, score:

- the applause of your acts, and 1 for every 3 coins left;
- for each act with a following, that much for each of your acts of the kind that it follows;
- for each act with variety, that much for each different kind of act in your show;
- 4 for the loudest show, counted in noise (all who tie for it score, if they have any noise);
- minus 1 for each danger, which is what the insurers charge. With a thrill act in your show, each danger also draws
  a crowd worth its thrill. Only your best thrill counts.

The highest score wins.
"""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, choose_together, pass_round


class Act(NamedTuple):
    name: str
    kind: str
    cost: int
    applause: int
    takings: int = 0
    noise: int = 0
    danger: int = 0
    thrill: int = 0
    variety: int = 0
    following: int = 0
    follows: str = ""

    def __str__(self):
        return self.name


ACTS = [
    Act("Juggler", "clown", 1, 3),
    Act("Stilt Walker", "acrobat", 2, 4),
    Act("Barker", "sideshow", 3, 4, noise=1, thrill=3),
    Act("Dancing Dogs", "animal", 2, 3, noise=1),
    Act("Whiteface", "clown", 3, 2, following=1, follows="clown"),
    Act("Trapeze Twins", "acrobat", 5, 8),
    Act("Snake Charmer", "sideshow", 5, 1, following=1, follows="music"),
    Act("Brass Band", "music", 4, 4, noise=3),
    Act("Fortune Teller", "sideshow", 2, 2, takings=2),
    Act("Human Cannonball", "acrobat", 4, 11, danger=5),
    Act("Horse Trainer", "animal", 4, 3, following=1, follows="animal"),
    Act("Organ Grinder", "music", 2, 3, variety=2),
    Act("Elephant", "animal", 6, 9),
    Act("Tumbling Fool", "clown", 3, 5),
]
HAND_SIZE = 7


class TentShow(Game):
    def __init__(self, players=3, purse=14):
        super().__init__(players)
        self.purse = purse
        self.stock = Pile(ACTS * 4, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat) for seat in range(players)]
        self.shows = [Pile() for _ in range(players)]
        self.gone = Pile(seen_by=NOBODY)
        self.coins = [0] * players

    def play(self):
        self.stock.shuffle()
        for direction in (1, -1):
            self.season(direction)
        return [self.score(seat) for seat in range(self.players)]

    def season(self, direction):
        for seat, hand in enumerate(self.hands):
            self.coins[seat] += self.purse
            self.stock.deal(hand, HAND_SIZE)
        for _ in range(HAND_SIZE - 1):
            offers = {seat: self.affordable(seat) + ["busk"] for seat in range(self.players)}
            for seat, act in choose_together(offers, ask="hire").items():
                self.take(seat, act)
            pass_round(self.hands, step=direction)
        for hand in self.hands:
            hand.move_all(self.gone)

    def affordable(self, seat):
        return [act for act in self.hands[seat] if act.cost <= self.coins[seat]]

    def take(self, seat, act):
        hand = self.hands[seat]
        if act == "busk":
            self.coins[seat] += 2
            hand.move(hand[0], self.gone)
        else:
            self.coins[seat] += act.takings - act.cost
            hand.move(act, self.shows[seat])

    def noise(self, seat):
        return sum(act.noise for act in self.shows[seat])

    def score(self, seat):
        show = self.shows[seat]
        kinds = [act.kind for act in show]
        points = self.coins[seat] // 3
        for act in show:
            points += act.applause + act.following * kinds.count(act.follows) + act.variety * len(set(kinds))
        if 0 < self.noise(seat) == max(self.noise(other) for other in range(self.players)):
            points += 4
        thrill = max([act.thrill for act in show] + [0])
        return points + (thrill - 1) * sum(act.danger for act in show)
