"""Salvage Tide, for 3 or 4 players. On each of twelve tides a crate of rum, silk, tea or brass washes up on each of
three reefs, unless that reef already holds three. Everyone then secretly picks an order: send one of their rested
boats (strength 1 to 4) to a reef, or stay in harbour. At each reef, boats of equal strength foul each other and get
nothing; the strongest of the rest takes every crate, and any weaker ones earn a coin for towing. A boat that went out
is tired. Players in harbour rest all their boats, share the pilot's purse (which grows by a coin each tide; odd coins
stay), and may each sell all their crates of one kind: 2, 5, 9 or 14 coins for one to four, and 5 for each beyond that.
Crates and tired boats are open to view. Unsold crates are worth a coin each at the end. The richest player wins, and
ties go to the one with the stronger rested boats."""

from collections import Counter

from kibitz import NOBODY, Game, Pile, Result, choose_together, pick, strategy, tally

GOODS = ("rum", "silk", "tea", "brass")
REEFS = ("Anvil", "Widow", "Teeth")
BOATS = (1, 2, 3, 4)
HARBOUR = ("harbour", 0)
REEF_LIMIT = 3


def price(crates):
    """What the chandler pays for so many crates of one kind."""
    if crates <= 4:
        return (0, 2, 5, 9, 14)[crates]
    return 14 + 5 * (crates - 4)


class Skipper:
    def __init__(self):
        self.coins = 0
        self.rested = set(BOATS)
        self.hold = Pile(ordered=False)

    def orders(self):
        return [HARBOUR] + [(reef, boat) for reef in REEFS for boat in sorted(self.rested)]


class SalvageTide(Game):
    def __init__(self, players=4, tides=12):
        super().__init__(players)
        self.tides = tides
        self.tides_left = tides
        self.purse = 0
        self.sea = Pile([good for good in GOODS for _ in range(10)], seen_by=NOBODY)
        self.sold = Pile(ordered=False)
        self.reefs = {reef: Pile(ordered=False) for reef in REEFS}
        self.skippers = [Skipper() for _ in range(players)]

    def play(self):
        self.sea.shuffle()
        while self.tides_left:
            self.tides_left -= 1
            self.purse += 1
            for crates in self.reefs.values():
                if self.sea and len(crates) < REEF_LIMIT:
                    self.sea.draw(crates)
            orders = choose_together({seat: s.orders() for seat, s in enumerate(self.skippers)}, ask="order")
            for reef in REEFS:
                self.salvage(reef, {seat: boat for seat, (place, boat) in orders.items() if place == reef})
            self.dock([seat for seat, order in orders.items() if order == HARBOUR])
        scores = [s.coins + len(s.hold) for s in self.skippers]
        return Result(scores, tiebreak=[sum(s.rested) for s in self.skippers])

    def salvage(self, reef, boats):
        strengths = Counter(boats.values())
        clear = []
        for seat, boat in boats.items():
            self.skippers[seat].rested.remove(boat)
            if strengths[boat] == 1:
                clear.append(seat)
            else:
                tally("boats fouled")
        if not clear:
            return
        winner, *towing = sorted(clear, key=boats.get, reverse=True)
        self.reefs[reef].move_all(self.skippers[winner].hold)
        for seat in towing:
            self.skippers[seat].coins += 1

    def dock(self, seats):
        if not seats:
            return
        share, self.purse = divmod(self.purse, len(seats))
        for seat in seats:
            self.skippers[seat].coins += share
            self.skippers[seat].rested = set(BOATS)
        wares = {seat: [None] + sorted(set(self.skippers[seat].hold)) for seat in seats}
        for seat, good in choose_together(wares, ask="sell").items():
            if good is None:
                continue
            skipper = self.skippers[seat]
            crates = skipper.hold.count(good)
            skipper.coins += price(crates)
            tally("sales", at=crates)
            for _ in range(crates):
                skipper.hold.move(good, self.sold)


def haul_worth(game, skipper, reef):
    """Crates are worth more when they match the hold, so long as there is time left to sell them."""
    crates = game.reefs[reef]
    if game.tides_left == 0:
        return len(crates)
    gain = 0
    for good in set(crates):
        held = skipper.hold.count(good)
        gain += price(held + crates.count(good)) - price(held)
    return 0.4 * len(crates) + 0.6 * gain


def harbour_worth(game, skipper):
    biggest = max(skipper.hold.count(good) for good in GOODS)
    urgency = 1.0 if game.tides_left == 0 else 0.55 if game.tides_left <= 2 else 0.2
    rest = 0.22 * (sum(BOATS) - sum(skipper.rested)) if game.tides_left >= 2 else 0
    return 0.6 * game.purse + urgency * (price(biggest) - biggest) + rest


def guess_orders(game, rival):
    """Suppose that a rival goes to each place about as often as it would pay, and return those chances."""
    if not rival.rested:
        return {reef: 0.0 for reef in REEFS}
    appeal = {reef: haul_worth(game, rival, reef) for reef in REEFS}
    total = sum(appeal.values()) + harbour_worth(game, rival)
    return {reef: worth / total for reef, worth in appeal.items()}


@strategy
def old_salt(game, seat, options, *, ask):
    me = game.skippers[seat]
    if ask == "sell":
        best = max(GOODS, key=me.hold.count)
        worth_selling = me.hold.count(best) >= (1 if game.tides_left <= 4 else 2)
        return best if worth_selling else None

    rivals = [(s, guess_orders(game, s)) for s in game.skippers if s is not me]

    def worth(order):
        if order == HARBOUR:
            return harbour_worth(game, me)
        reef, boat = order
        wins = 1.0
        for rival, goes in rivals:
            if rival.rested:
                wins *= 1 - goes[reef] * sum(b >= boat for b in rival.rested) / len(rival.rested)
        wear = 0.15 * boat if game.tides_left > 1 else 0
        return wins * haul_worth(game, me, reef) + 0.5 * (1 - wins) - wear

    # Mix among the nearly best orders, so as not to foul a rival who thinks alike.
    values = {order: worth(order) for order in options}
    floor = max(values.values()) - 0.7
    shortlist = [order for order in options if values[order] > floor]
    return pick(shortlist, weights=[values[order] - floor for order in shortlist])
