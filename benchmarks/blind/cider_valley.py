"""Cider Valley: a worker-placement game for two or three farmers, over eight seasons.

Each season, farmers take turns to place their three workers, and each place has room for only so many. Pick apples,
cut wood, do odd jobs, press two apples into a cider, sell cider for coins, ship cider to fill one of three open orders
for points, or buy a building. Buildings improve those actions or produce every season, and the bunkhouse adds a worker.
Whoever does odd jobs first starts the next season. At the end of a season, all but six of your apples rot.
Score your orders and buildings, 1 for each cider left, and 1 for every three coins.
"""

from collections import namedtuple

from kibitz import NOBODY, Game, Pile, choose, strategy

Building = namedtuple("Building", "name wood coins points copies")
Order = namedtuple("Order", "cider points")

BUILDINGS = [
    Building("trees", 1, 2, 1, 5),  # Two apples every season.
    Building("coppice", 0, 3, 1, 2),  # One wood every season.
    Building("screw press", 3, 1, 2, 3),  # Press two more ciders at a time.
    Building("cellar", 2, 3, 2, 2),  # Two more points for every order.
    Building("bunkhouse", 3, 4, 0, 2),  # One more worker, from next season.
    Building("farmhouse", 4, 7, 11, 3),
]
ORDERS = [Order(2, 5), Order(2, 6), Order(3, 8), Order(3, 9), Order(4, 12), Order(5, 16)] * 3
ROOM = {"orchard": 2, "forest": 1, "odd jobs": 99, "press": 2, "market": 1, "dock": 2, "builder": 2}


class Farm:
    def __init__(self, coins):
        self.apples, self.wood, self.cider = 2, 1, 0
        self.coins = coins
        self.points = 0
        self.built = {building.name: 0 for building in BUILDINGS}

    def batch(self):
        return min(self.apples // 2, 2 + 2 * self.built["screw press"])


class CiderValley(Game):
    def __init__(self, players=3, seasons=8):
        super().__init__(players)
        self.seasons_left = seasons
        self.farms = [Farm(coins=2 + seat) for seat in range(players)]
        self.post = Pile(ORDERS, seen_by=NOBODY)
        self.orders = Pile()
        self.shipped = Pile()
        self.taken = {place: 0 for place in ROOM}
        self.first = 0

    def affordable(self, farm):
        in_stock = [b for b in BUILDINGS if sum(other.built[b.name] for other in self.farms) < b.copies]
        return [b for b in in_stock if b.wood <= farm.wood and b.coins <= farm.coins]

    def fillable(self, farm):
        return [order for order in self.orders if order.cider <= farm.cider]

    def open_places(self, farm):
        places = ["orchard", "forest", "odd jobs"]
        if farm.batch() > 0:
            places.append("press")
        if farm.cider > 0:
            places.append("market")
        if self.fillable(farm):
            places.append("dock")
        if self.affordable(farm):
            places.append("builder")
        return [place for place in places if self.taken[place] < ROOM[place]]

    def work(self, seat):
        farm = self.farms[seat]
        place = choose(seat, self.open_places(farm), ask="place")
        is_first = self.taken[place] == 0
        self.taken[place] += 1
        if place == "orchard":
            farm.apples += 4 if is_first else 3
        elif place == "forest":
            farm.wood += 3
        elif place == "odd jobs":
            farm.coins += 2 if is_first else 1
            if is_first:
                self.first = seat
        elif place == "press":
            batch = farm.batch()
            farm.apples -= 2 * batch
            farm.cider += batch
        elif place == "market":
            sold = choose(seat, range(1, min(farm.cider, 3) + 1), ask="sell")
            farm.cider -= sold
            farm.coins += 4 * sold
        elif place == "dock":
            order = choose(seat, self.fillable(farm), ask="ship")
            self.orders.move(order, self.shipped)
            farm.cider -= order.cider
            farm.points += order.points + 2 * farm.built["cellar"]
        else:
            building = choose(seat, self.affordable(farm), ask="build")
            farm.wood -= building.wood
            farm.coins -= building.coins
            farm.points += building.points
            farm.built[building.name] += 1

    def play(self):
        self.post.shuffle()
        while self.seasons_left > 0:
            self.seasons_left -= 1
            self.post.deal(self.orders, min(3 - len(self.orders), len(self.post)))
            self.taken = {place: 0 for place in ROOM}
            workers = [3 + farm.built["bunkhouse"] for farm in self.farms]
            seat = self.first
            while sum(workers) > 0:
                if workers[seat] > 0:
                    workers[seat] -= 1
                    self.work(seat)
                seat = (seat + 1) % self.players
            for farm in self.farms:
                farm.apples = min(farm.apples, 6) + 2 * farm.built["trees"]
                farm.wood += farm.built["coppice"]
        return [farm.points + farm.cider + farm.coins // 3 for farm in self.farms]


@strategy
def steward(game, seat, options, *, ask):
    """Price everything in points. Build the engine early, keep the press full, and turn it all into points late."""
    farm, left = game.farms[seat], game.seasons_left
    coin = 0.7 if left >= 4 else 0.4
    income = {"trees": 1.5, "coppice": 0.4, "cellar": 1.1, "bunkhouse": 2.2, "farmhouse": 0}
    income["screw press"] = 0.2 if farm.built["screw press"] else 0.8 + 0.3 * farm.built["trees"]

    def gain(building):
        return building.points + income[building.name] * left - 0.4 * (building.wood + building.coins)

    if ask == "build":
        return max(options, key=gain)
    if ask == "ship":
        return max(options, key=lambda order: order.points)
    if ask == "sell":
        return min(max(options), 2)

    cider = 2.0 if left > 0 else 1.0
    values = {
        "orchard": 2.6 if farm.apples < 5 and left > 0 else 0.5,
        "forest": 2.7 if farm.wood < 4 and left >= 2 and (left >= 5 or farm.coins >= 5) else 0.2,
        "odd jobs": coin * (2 if game.taken["odd jobs"] == 0 else 1),
        "press": 1.5 * farm.batch(),
        "market": min(farm.cider, 2) * (4 * coin - cider) + (2 if farm.wood >= 3 > farm.coins and left >= 2 else 0),
        "dock": max([o.points + 2 * farm.built["cellar"] - cider * o.cider for o in game.fillable(farm)], default=0),
        "builder": max([gain(building) for building in game.affordable(farm)], default=0),
    }
    return max(options, key=lambda place: values[place])
