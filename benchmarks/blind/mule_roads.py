"""Mule Roads: three road builders compete to link ten mountain villages.

The map has nineteen roads, each of which costs one to four stone. Every player starts with two stone
and two secret errands. An errand names two villages and a reward. The game lasts twelve rounds, and
the lead passes to the left after each. On your turn, do one of these things:

- Quarry three stone. You may hold at most seven.
- Build a road that nobody has built. Pay its cost, and score as many points.
- Lease a rival's road. Pay its cost and one more. Its builder scores two points. A road can be leased
  only once.
- Draw another errand, if you hold fewer than four.

At the end, an errand earns its reward if roads that you built or leased link its villages, and costs
three points if they do not. You also score a point for each village in your largest linked network.
The highest score wins, and leftover stone breaks a tie.
"""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally


class Road(NamedTuple):
    start: str
    end: str
    cost: int


class Errand(NamedTuple):
    start: str
    end: str
    reward: int


VILLAGES = ["Alm", "Bruck", "Col", "Dorn", "Egg", "Furka", "Grat", "Horn", "Isel", "Joch"]
NEIGHBOURS = {
    "Alm": {"Bruck": 2, "Dorn": 2, "Egg": 3},
    "Bruck": {"Col": 2, "Egg": 1, "Furka": 3},
    "Col": {"Furka": 2, "Grat": 3},
    "Dorn": {"Egg": 2, "Horn": 2},
    "Egg": {"Furka": 2, "Horn": 3, "Isel": 3},
    "Furka": {"Grat": 1, "Isel": 2, "Joch": 4},
    "Grat": {"Joch": 2},
    "Horn": {"Isel": 2},
    "Isel": {"Joch": 2},
}
REWARDS = {
    "Alm": {"Grat": 9, "Isel": 8, "Joch": 11},
    "Bruck": {"Horn": 6, "Joch": 9},
    "Col": {"Dorn": 7, "Horn": 9, "Isel": 6},
    "Dorn": {"Grat": 7, "Joch": 9},
    "Egg": {"Joch": 7},
    "Grat": {"Horn": 7},
}
ROADS = [Road(start, end, cost) for start, ends in NEIGHBOURS.items() for end, cost in ends.items()]
ERRANDS = [Errand(start, end, reward) for start, ends in REWARDS.items() for end, reward in ends.items()]
FAR = 99


class MuleRoads(Game):
    def __init__(self, rounds=12):
        super().__init__(players=3)
        self.rounds_left = rounds
        self.deck = Pile(ERRANDS, seen_by=NOBODY)
        self.errands = [Pile(seen_by=seat) for seat in range(3)]
        self.users = {road: [] for road in ROADS}  # The builder, and then the leaseholder.
        self.stone = [2] * 3
        self.points = [0] * 3

    def play(self):
        self.deck.shuffle()
        for errands in self.errands:
            self.deck.deal(errands, 2)
        for lead in range(self.rounds_left):
            for step in range(3):
                self.take_turn((lead + step) % 3)
            self.rounds_left -= 1
        for seat in range(3):
            self.errands[seat].show()
            for errand in self.errands[seat]:
                is_done = errand.end in self.network(seat, errand.start)
                self.points[seat] += errand.reward if is_done else -3
                tally("errands done", int(is_done), seat=seat)
            self.points[seat] += max(len(self.network(seat, village)) for village in VILLAGES)
        return Result(self.points, tiebreak=self.stone)

    def price(self, seat, road):
        """The stone that a seat must still pay to use a road."""
        users = self.users[road]
        if seat in users:
            return 0
        return FAR if len(users) == 2 else road.cost + len(users)

    def take_turn(self, seat):
        options = ["quarry"] + [road for road in ROADS if 0 < self.price(seat, road) <= self.stone[seat]]
        if len(self.errands[seat]) < 4:
            options.append("errand")
        action = choose(seat, options, ask="action")
        if action == "quarry":
            self.stone[seat] = min(7, self.stone[seat] + 3)
        elif action == "errand":
            self.deck.draw(self.errands[seat])
        else:
            self.stone[seat] -= self.price(seat, action)
            users = self.users[action]
            users.append(seat)
            self.points[users[0]] += action.cost if len(users) == 1 else 2

    def network(self, seat, village):
        reached = [village]
        for here in reached:
            for road in ROADS:
                if seat in self.users[road] and here in (road.start, road.end):
                    there = road.end if here == road.start else road.start
                    if there not in reached:
                        reached.append(there)
        return reached


def plan(game, seat, errand):
    """The turns that an errand still needs, and the missing roads on its quickest route."""
    best = {errand.start: (0.0, [])}
    queue = [errand.start]
    while queue:
        here = queue.pop(0)
        turns, missing = best[here]
        for road in ROADS:
            price = game.price(seat, road)
            if price < FAR and here in (road.start, road.end):
                there = road.end if here == road.start else road.start
                total = turns + (1 + price / 3 if price else 0)
                if there not in best or total < best[there][0]:
                    best[there] = (total, [*missing, road] if price else missing)
                    queue.append(there)
    return best.get(errand.end, (FAR, []))


@strategy
def surveyor(game, seat, options):
    """Build towards the errands that there is time for, and then grow the network."""
    wanted = {}
    for errand in game.errands[seat]:
        turns, missing = plan(game, seat, errand)
        if turns <= game.rounds_left + game.stone[seat] / 3:
            for road in missing:
                wanted[road] = wanted.get(road, 0) + (errand.reward + 3) / turns
    if wanted:
        ready = [road for road in wanted if road in options]
        return max(ready, key=lambda road: wanted[road] + (not game.users[road])) if ready else "quarry"
    if game.rounds_left >= 4 and "errand" in options:
        return "errand"
    home = max((game.network(seat, village) for village in VILLAGES), key=len)
    free = [road for road in ROADS if road in options and not game.users[road]]
    if not free:
        return "quarry"
    return max(free, key=lambda road: road.cost + ((road.start in home) != (road.end in home)))
