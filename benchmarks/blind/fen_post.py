"""Fen Post, for 2 to 4 players. Postmen row between nine villages, joined by channels of length 1 to 3, and all start
at Minster. Five parcels lie face up, each waiting at one village and addressed to another, and each pays 1 more than
the shortest distance between the two. On your turn roll two dice and row, by the shortest way, to any village no
further off than the higher die, or stay put. You may spend one flask of tea to add the lower die; you start with one,
and gain one (up to three) whenever you stay put or roll a double. Where you stop, deliver your parcels for that
village, with 2 extra points if you deliver more than one, and then load any parcels waiting there, up to three in your
boat. Loaded parcels are replaced from the deck at the end of your turn. The game ends after twelve rounds, or after the
round in which someone reaches 25 points. Each parcel still aboard costs 1 point. The highest score wins, and ties go
to the player with more tea."""

from dataclasses import dataclass
from itertools import permutations

from kibitz import NOBODY, Game, Pile, Result, choose, choose_some, roll, strategy, tally

CHANNELS = {
    ("Minster", "Eelbrook"): 2,
    ("Minster", "Sedge"): 2,
    ("Minster", "Toft"): 3,
    ("Minster", "Quay"): 2,
    ("Eelbrook", "Heron"): 2,
    ("Eelbrook", "Withy"): 3,
    ("Heron", "Sedge"): 3,
    ("Sedge", "Peat End"): 2,
    ("Peat End", "Toft"): 2,
    ("Toft", "Lode"): 1,
    ("Lode", "Quay"): 3,
    ("Quay", "Withy"): 2,
}
VILLAGES = sorted({village for channel in CHANNELS for village in channel})
CAPACITY = 3
ON_OFFER = 5
MAX_TEA = 3


def shortest_ways():
    far = {a: {b: 0 if a == b else 99 for b in VILLAGES} for a in VILLAGES}
    for (a, b), length in CHANNELS.items():
        far[a][b] = far[b][a] = length
    for via in VILLAGES:
        for a in VILLAGES:
            for b in VILLAGES:
                far[a][b] = min(far[a][b], far[a][via] + far[via][b])
    return far


DISTANCE = shortest_ways()


@dataclass(frozen=True)
class Parcel:
    origin: str
    address: str

    @property
    def fee(self):
        return DISTANCE[self.origin][self.address] + 1


class Postman:
    def __init__(self):
        self.village = "Minster"
        self.boat = Pile(ordered=False)
        self.tea = 1
        self.points = 0

    def brew(self):
        self.tea = min(MAX_TEA, self.tea + 1)


class FenPost(Game):
    def __init__(self, players=3, rounds=12, goal=25):
        super().__init__(players)
        self.goal = goal
        self.rounds_left = rounds
        parcels = [Parcel(a, b) for a, b in permutations(VILLAGES, 2) if 3 <= DISTANCE[a][b] <= 7]
        self.deck = Pile(parcels, seen_by=NOBODY)
        self.waiting = Pile(ordered=False)
        self.delivered = Pile(ordered=False)
        self.postmen = [Postman() for _ in range(players)]
        self.dice = (1, 1)

    def play(self):
        self.deck.shuffle()
        self.restock()
        while self.rounds_left and all(p.points < self.goal for p in self.postmen):
            self.rounds_left -= 1
            tally("rounds")
            for seat, postman in enumerate(self.postmen):
                self.row(seat, postman)
                self.deliver(postman)
                self.load(seat, postman)
                self.restock()
        return Result([p.points - len(p.boat) for p in self.postmen], tiebreak=[p.tea for p in self.postmen])

    def restock(self):
        while self.deck and len(self.waiting) < ON_OFFER:
            self.deck.draw(self.waiting)

    def row(self, seat, postman):
        low, high = sorted((roll(6), roll(6)))
        self.dice = (low, high)
        if low == high:
            postman.brew()
        reach = high + low if postman.tea else high
        far = DISTANCE[postman.village]
        village = choose(seat, [v for v in VILLAGES if far[v] <= reach], ask="row")
        if village == postman.village:
            postman.brew()
        elif far[village] > high:
            postman.tea -= 1
            tally("tea drunk")
        postman.village = village

    def deliver(self, postman):
        due = [parcel for parcel in postman.boat if parcel.address == postman.village]
        for parcel in due:
            postman.points += parcel.fee
            postman.boat.move(parcel, self.delivered)
            tally("delivered", at=parcel.address)
        if len(due) > 1:
            postman.points += 2

    def load(self, seat, postman):
        here = [parcel for parcel in self.waiting if parcel.origin == postman.village]
        room = CAPACITY - len(postman.boat)
        if here and room:
            for parcel in choose_some(seat, here, at_most=min(room, len(here)), ask="load"):
                self.waiting.move(parcel, postman.boat)


def turns_for(distance):
    """About how many turns a trip takes, allowing for poor dice."""
    return 0.0 if distance == 0 else 1 + 0.25 * max(0, distance - 3)


def turns_to_go(game):
    leader = max(p.points for p in game.postmen)
    if leader >= game.goal:
        return 0
    return min(game.rounds_left, 1 + (game.goal - leader) / 4)


def round_worth(start, cargo, turns):
    """The worth of the best order in which to deliver this cargo. Later fees count for less."""
    best = -len(cargo)
    for route in permutations(sorted({parcel.address for parcel in cargo})):
        place, clock, total = start, 0.0, 0.0
        for stop in route:
            clock += turns_for(DISTANCE[place][stop])
            place = stop
            fees = [parcel.fee for parcel in cargo if parcel.address == stop]
            if clock <= turns + 0.3:
                total += (sum(fees) + 2 * (len(fees) > 1)) * 0.8**clock
            else:
                total -= len(fees)
        best = max(best, total)
    return best


def stop_worth(game, me, village):
    turns = turns_to_go(game)
    due = [parcel.fee for parcel in me.boat if parcel.address == village]
    earned = sum(due) + 2 * (len(due) > 1)
    if me.points + earned >= game.goal:
        turns, earned = 0, earned + 6
    cargo = [parcel for parcel in me.boat if parcel.address != village]
    onward = round_worth(village, cargo, turns)
    for parcel in sorted(game.waiting, key=lambda p: -p.fee):
        if parcel.origin == village and len(cargo) < CAPACITY:
            loaded = round_worth(village, cargo + [parcel], turns)
            if loaded > onward:
                cargo, onward = cargo + [parcel], loaded

    # It is good to end up near more work, though a rival may get there first.
    nearby = 0.0
    if len(cargo) < CAPACITY and turns >= 2:
        leads = [p.fee * 0.6 ** turns_for(DISTANCE[village][p.origin]) for p in game.waiting if p.origin != village]
        nearby = 0.4 * max(leads, default=0)

    flask = 0.9 if turns >= 1 else 0.1
    if village == me.village:
        tea = flask if me.tea < MAX_TEA else 0
    else:
        tea = -flask if DISTANCE[me.village][village] > game.dice[1] else 0
    return earned + onward + nearby + tea


@strategy
def postmaster(game, seat, options, *, ask, about):
    me = game.postmen[seat]
    if ask == "row":
        return max(options, key=lambda village: stop_worth(game, me, village))
    cargo, turns = list(me.boat), turns_to_go(game)
    return round_worth(me.village, cargo + [about], turns) > round_worth(me.village, cargo, turns)
