"""Fen Causeways: lay paths across a marsh, and link its villages to your home.

The fen is a square grid. Each seat has a home in one corner, and the villages, worth 2 to 5, are placed by chance.
On your turn, either gather 3 timber, or build on a square next to your network. Meadow costs 1 timber, reeds 2, and
bog 3. A square holds two causeways at most, and the second builder pays the first a toll of 1 timber.

The first seat to reach a village scores its worth, and the second scores half, rounded down. After every fourth
round the water rises: a row is picked, and each seat loses 1 timber for each bog square that it has built on there.

After the last round, each quarter of the fen gives 3 points to the one seat with the most causeways in it.
The highest score wins, and timber breaks ties.
"""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum
from itertools import product

from kibitz import Game, Result, choose, pick, roll, strategy, tally


class Ground(Enum):
    MEADOW = 1
    REEDS = 2
    BOG = 3


@dataclass
class Builder:
    network: set = field(default_factory=set)
    timber: int = 4
    points: int = 0


class FenCauseways(Game):
    def __init__(self, players=3, size=6, rounds=16):
        super().__init__(players)
        self.size = size
        self.rounds = rounds
        self.round = 0
        self.squares = list(product(range(size), repeat=2))
        self.ground = {}
        self.villages = {}
        self.owners = {square: [] for square in self.squares}
        self.builders = [Builder() for _ in range(players)]

    def neighbours(self, square):
        row, col = square
        for r, c in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            if 0 <= r < self.size and 0 <= c < self.size:
                yield r, c

    def quarter(self, square):
        return tuple(2 * x // self.size for x in square)

    def is_open(self, square):
        return len(self.owners[square]) < 2

    def price(self, square):
        return self.ground[square].value + len(self.owners[square])

    def prize(self, square):
        """What the next seat to build here would score."""
        worth = self.villages.get(square, 0)
        return worth // 2 if self.owners[square] else worth

    def sites(self, seat):
        builder = self.builders[seat]
        edge = {near for square in builder.network for near in self.neighbours(square)} - builder.network
        return sorted(square for square in edge if self.is_open(square) and self.price(square) <= builder.timber)

    def presence(self, quarter):
        return Counter(
            seat for square, seats in self.owners.items() if self.quarter(square) == quarter for seat in seats
        )

    def set_up(self):
        self.ground = {square: pick(list(Ground), weights=[3, 2, 2]) for square in self.squares}
        last = self.size - 1
        corners = [(0, 0), (last, last), (0, last), (last, 0)]
        for seat, builder in enumerate(self.builders):
            builder.network.add(corners[seat])
            self.owners[corners[seat]].append(seat)
        free = [square for square in self.squares if square not in corners]
        for worth in (2, 2, 3, 3, 4, 4, 5):
            square = pick(free)
            free.remove(square)
            self.villages[square] = worth

    def build(self, seat, square):
        builder = self.builders[seat]
        builder.timber -= self.price(square)
        builder.points += self.prize(square)
        for other in self.owners[square]:
            self.builders[other].timber += 1
            tally("tolls")
        self.owners[square].append(seat)
        builder.network.add(square)
        if square in self.villages:
            tally("villages reached", seat=seat)

    def flood(self):
        row = roll(self.size) - 1
        for builder in self.builders:
            damage = sum(r == row and self.ground[r, c] is Ground.BOG for r, c in builder.network)
            builder.timber = max(0, builder.timber - damage)

    def play(self):
        self.set_up()
        while self.round < self.rounds:
            for seat, builder in enumerate(self.builders):
                move = choose(seat, ["gather", *self.sites(seat)], ask="turn")
                if move == "gather":
                    builder.timber += 3
                else:
                    self.build(seat, move)
            self.round += 1
            if self.round % 4 == 0:
                self.flood()
        for quarter in product((0, 1), repeat=2):
            ranking = self.presence(quarter).most_common(2)
            if len(ranking) == 1 or (ranking and ranking[0][1] > ranking[1][1]):
                self.builders[ranking[0][0]].points += 3
        return Result([b.points for b in self.builders], tiebreak=[b.timber for b in self.builders])


def distances(game, seat, start):
    """The turns that it takes to build from start to each square, counting those spent on gathering."""
    best = {start: 0.0}
    queue = [(0.0, start)]
    while queue:
        turns, square = heapq.heappop(queue)
        if turns > best[square]:
            continue
        for near in game.neighbours(square):
            if near in game.builders[seat].network or not game.is_open(near):
                continue
            total = turns + 1 + game.price(near) / 3
            if total < best.get(near, float("inf")):
                best[near] = total
                heapq.heappush(queue, (total, near))
    return best


@strategy
def surveyor(game, seat, options, *, thrift=0.3):
    """Weigh each site by the villages that it leads to, the contest for its quarter, and its price."""
    turns_left = game.rounds - game.round - 1

    def value(move):
        if move == "gather":
            return 3.0 / (1 + game.builders[seat].timber) if turns_left else 0.0
        routes = distances(game, seat, move)
        pull = sum(game.prize(v) / (1 + routes[v]) ** 2 for v in game.villages if routes.get(v, 99) <= turns_left)
        counts = game.presence(game.quarter(move))
        lead = counts[seat] - max((n for other, n in counts.items() if other != seat), default=0)
        control = {0: 1.5, -1: 1.0, 1: 0.4}.get(lead, 0.0)
        return 2 * pull + control - (thrift * game.price(move) if turns_left else 0.0)

    return max(options, key=value)
