"""Estate Sale: an auction game for three or four antique dealers.

Each dealer has a secret purse of 24 to 36 coins, and a secret client who pays double for one kind of antique.
Sixteen of the twenty lots are sold, one at a time, and the next lot is always on view. The gavel passes to the left.
Starting left of the gavel, dealers raise the price by 1, 2 or 4, or drop out. The last one in pays, and the holder of
the gavel gets half of the price, unless they are the buyer. A lot that gets no bid is thrown away.
At the end, score your antiques, 6 for each set of all four kinds, 5 for each kind of which you alone have the most,
and 1 for every two coins left. Coins break ties.
"""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, Result, choose, strategy

KINDS = ["clock", "map", "rug", "vase"]
RAISES = [1, 2, 4]
SET_BONUS = 6
MAJORITY_BONUS = 5


class Lot(NamedTuple):
    kind: str
    value: int


class EstateSale(Game):
    def __init__(self, players=4, lots=16):
        super().__init__(players)
        self.lots_left = lots
        self.attic = Pile([Lot(kind, value) for kind in KINDS for value in (2, 3, 4, 5, 7)], seen_by=NOBODY)
        self.on_view = Pile()
        self.block = Pile()
        self.unsold = Pile()
        self.address_book = Pile(KINDS * 2, seen_by=NOBODY)
        self.bank = Pile([24, 27, 30, 30, 33, 36], seen_by=NOBODY)
        self.clients = [Pile(seen_by=seat) for seat in range(players)]
        self.purses = [Pile(seen_by=seat) for seat in range(players)]
        self.shops = [Pile() for _ in range(players)]
        self.spent = [0] * players
        self.gavel = 0
        self.price = 0

    def coins(self, seat):
        return self.purses[seat].top - self.spent[seat]

    def owned(self, seat, kind):
        return sum(1 for lot in self.shops[seat] if lot.kind == kind)

    def best_rival(self, seat, kind):
        return max(self.owned(other, kind) for other in range(self.players) if other != seat)

    def worth(self, seat, lot):
        return lot.value * 2 if lot.kind in self.clients[seat] else lot.value

    def auction(self):
        self.price = 0
        leader = None
        bidders = [(self.gavel + step) % self.players for step in range(1, self.players + 1)]
        while bidders and bidders != [leader]:
            seat = bidders.pop(0)
            bids = [self.price + step for step in RAISES if self.price + step <= self.coins(seat)]
            bid = choose(seat, ["pass", *bids], ask="bid")
            if bid != "pass":
                self.price = bid
                leader = seat
                bidders.append(seat)
        if leader is None:
            self.block.move_all(self.unsold)
            return
        self.block.move_all(self.shops[leader])
        self.spent[leader] += self.price
        if leader != self.gavel:
            self.spent[self.gavel] -= self.price // 2

    def score(self, seat):
        points = sum(self.worth(seat, lot) for lot in self.shops[seat])
        points += SET_BONUS * min(self.owned(seat, kind) for kind in KINDS)
        for kind in KINDS:
            if self.owned(seat, kind) > self.best_rival(seat, kind):
                points += MAJORITY_BONUS
        return points + self.coins(seat) // 2

    def play(self):
        for pile in (self.attic, self.address_book, self.bank):
            pile.shuffle()
        for seat in range(self.players):
            self.address_book.draw(self.clients[seat])
            self.bank.draw(self.purses[seat])
        self.attic.draw(self.on_view)
        while self.lots_left > 0:
            self.on_view.draw(self.block)
            self.lots_left -= 1
            if self.lots_left > 0:
                self.attic.draw(self.on_view)
            self.auction()
            self.gavel = (self.gavel + 1) % self.players
        seats = range(self.players)
        return Result([self.score(seat) for seat in seats], tiebreak=[self.coins(seat) for seat in seats])


@strategy
def appraiser(game, seat, options):
    """Work out what the lot adds to my shop, and creep up to a limit that leaves money for the lots to come."""
    bids = [option for option in options if option != "pass"]
    if not bids:
        return "pass"
    lot = game.block.top
    points = game.worth(seat, lot)

    mine, theirs = game.owned(seat, lot.kind), game.best_rival(seat, lot.kind)
    progress = 1 - game.lots_left / 16
    if mine == theirs:
        points += MAJORITY_BONUS * (0.4 + 0.6 * progress)
    elif abs(mine - theirs) == 1:
        points += MAJORITY_BONUS * 0.3

    missing = [kind for kind in KINDS if game.owned(seat, kind) == 0]
    if lot.kind in missing and game.lots_left >= 3 * (len(missing) - 1):
        points += SET_BONUS / len(missing)

    # Leftover coins are worth half a point, so pay up to two a point once there is little else to buy.
    coins = game.coins(seat)
    fair_share = 1 + game.lots_left / game.players
    rate = min(1.9, max(0.7, coins / (fair_share * 7)))
    limit = points * rate
    if seat == game.gavel:
        limit *= 0.8  # Losing the lot earns me a commission.
    if game.on_view and game.worth(seat, game.on_view.top) >= points + 3:
        limit = min(limit, coins - game.worth(seat, game.on_view.top))
    return min(bids) if min(bids) <= limit else "pass"
