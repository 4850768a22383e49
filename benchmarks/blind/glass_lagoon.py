"""Glass Lagoon: a worker-placement and engine-building game of rival glassworks, for two players."""

from dataclasses import dataclass, field

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally

ROUNDS = 7
GATHERING = {"beach": ("sand", 3), "dunes": ("sand", 2), "forest": ("wood", 3), "driftline": ("wood", 2)}
# name: (wood, coins, fame)
WORKSHOPS = {
    "dredger": (2, 1, 1),  # a sand each round
    "coppice": (1, 2, 1),  # a wood each round
    "crucible": (2, 2, 2),  # two more batches at each firing
    "shopfront": (2, 1, 1),  # a coin more for each glass sold
    "engraver": (1, 4, 2),  # two more fame for each commission
    "dormitory": (3, 5, 0),  # a fourth worker
    "campanile": (3, 7, 10),
}


@dataclass(frozen=True)
class Commission:
    glass: int
    fame: int
    coins: int


COMMISSIONS = [Commission(*terms) for terms in [(1, 2, 1), (2, 5, 0), (2, 3, 3), (3, 8, 0), (3, 6, 3), (4, 11, 0)] * 2]


@dataclass
class Works:
    goods: dict = field(default_factory=lambda: {"sand": 1, "wood": 2, "glass": 0, "coins": 2})
    built: set = field(default_factory=set)
    fame: int = 0

    def batches(self, site):
        """A batch turns a sand into a glass, and one wood fires up to two batches."""
        room = (3 if site == "furnace" else 2) + 2 * ("crucible" in self.built)
        return min(room, self.goods["sand"], 2 * self.goods["wood"])

    def price(self):
        return 3 if "shopfront" in self.built else 2


class GlassLagoon(Game):
    """Take turns to send workers to sites, which hold one worker each. Make glass, build, and fill commissions."""

    def __init__(self):
        super().__init__(players=2)
        self.works = [Works(), Works()]
        self.works[1].goods["coins"] += 1
        self.letters = Pile(COMMISSIONS, seen_by=NOBODY)
        self.board = Pile(ordered=False)
        self.filled = Pile(ordered=False)
        self.occupied = set()
        self.first = 0
        self.round = 0

    def play(self):
        self.letters.shuffle()
        for number in range(1, ROUNDS + 1):
            self.round = number
            self.occupied = set()
            self.letters.deal(self.board, min(3 - len(self.board), len(self.letters)))
            for works in self.works:
                works.goods["sand"] += "dredger" in works.built
                works.goods["wood"] += "coppice" in works.built
            crews = [4 if "dormitory" in works.built else 3 for works in self.works]
            order = [self.first, 1 - self.first]
            for worker in range(max(crews)):
                for seat in order:
                    if worker < crews[seat]:
                        self.place(seat, *choose(seat, self.placements(seat), ask="place"))
        scores = [works.fame + works.goods["glass"] + works.goods["coins"] // 3 for works in self.works]
        return Result(scores, tiebreak=[len(works.built) for works in self.works])

    def placements(self, seat):
        works = self.works[seat]
        goods = works.goods
        moves = [(site, None) for site in [*GATHERING, "guildhall", "odd jobs"]]
        moves += [(site, None) for site in ("furnace", "old kiln") if works.batches(site)]
        moves += [("market", count) for count in range(1, min(3, goods["glass"]) + 1)]
        moves += [("palace", glass) for glass in sorted({c.glass for c in self.board}) if glass <= goods["glass"]]
        for name, (wood, coins, _) in WORKSHOPS.items():
            if name not in works.built and wood <= goods["wood"] and coins <= goods["coins"]:
                moves.append(("yard", name))
        return [move for move in moves if move[0] not in self.occupied]

    def place(self, seat, site, detail):
        works = self.works[seat]
        goods = works.goods
        if site != "odd jobs":
            self.occupied.add(site)
        if site in GATHERING:
            kind, amount = GATHERING[site]
            goods[kind] += amount
        elif site in ("furnace", "old kiln"):
            batches = works.batches(site)
            goods["sand"] -= batches
            goods["wood"] -= (batches + 1) // 2
            goods["glass"] += batches
        elif site == "market":
            goods["glass"] -= detail
            goods["coins"] += detail * works.price()
        elif site == "palace":
            commission = choose(seat, [c for c in self.board if c.glass == detail], ask="commission")
            self.board.move(commission, self.filled)
            goods["glass"] -= commission.glass
            goods["coins"] += commission.coins
            works.fame += commission.fame + 2 * ("engraver" in works.built)
        elif site == "yard":
            wood, coins, fame = WORKSHOPS[detail]
            goods["wood"] -= wood
            goods["coins"] -= coins
            works.fame += fame
            works.built.add(detail)
            tally("built", at=detail)
        elif site == "guildhall":
            goods["coins"] += 2
            self.first = seat
        else:
            goods["coins"] += 1


@strategy
def maestro(game, seat, options, *, ask):
    """Build early, keep the furnace fed, and turn everything into fame before the last round ends."""
    works = game.works[seat]
    goods = works.goods
    left = ROUNDS - game.round
    coin = 0.6 if left >= 2 else 0.35
    unit = {"sand": 0.7, "wood": 0.6, "glass": 1.9} if left else {"sand": 0.1, "wood": 0.1, "glass": 1.0}
    per_round = {"dredger": 0.7, "coppice": 0.6, "crucible": 0.5, "shopfront": 0.2, "engraver": 1.1, "dormitory": 1.8}

    def reward(commission):
        return commission.fame + commission.coins * coin + 2 * ("engraver" in works.built)

    def stock(kind, amount):
        enough = {"sand": 5, "wood": 4, "glass": 5}[kind]
        surplus = 1.0 if kind == "glass" else 0.05
        return min(amount, enough) * unit[kind] + max(0, amount - enough) * surplus

    def change(kind, amount):
        return stock(kind, goods[kind] + amount) - stock(kind, goods[kind])

    def worth(move):
        site, detail = move
        if site in GATHERING:
            return change(*GATHERING[site])
        if site in ("furnace", "old kiln"):
            batches = works.batches(site)
            return change("glass", batches) + change("sand", -batches) + change("wood", -((batches + 1) // 2))
        if site == "market":
            return detail * works.price() * coin + change("glass", -detail)
        if site == "palace":
            return max(reward(c) for c in game.board if c.glass == detail) + change("glass", -detail) + 1.2
        if site == "yard":
            wood, coins, fame = WORKSHOPS[detail]
            return fame + left * per_round.get(detail, 0) + change("wood", -wood) - coins * coin
        if site == "guildhall":
            return 2 * coin + (0.5 if left and game.first != seat else 0)
        return coin

    return max(options, key=reward if ask == "commission" else worth)
