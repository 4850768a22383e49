"""Whiteout Hounds: a co-operative game of mountain rescue with hidden hands, for three players."""

from dataclasses import dataclass

from kibitz import NOBODY, Game, Pile, choose, pick, roll, strategy, tally

TRAILS = {
    "hut": ("pines", "tarn", "scree"),
    "pines": ("hut", "tarn", "gully"),
    "tarn": ("hut", "pines", "scree", "saddle"),
    "scree": ("hut", "tarn", "cornice"),
    "gully": ("pines", "saddle"),
    "saddle": ("tarn", "gully", "cornice"),
    "cornice": ("scree", "saddle"),
}
SLOPES = [place for place in TRAILS if place != "hut"]
GEAR = {"shovel": 6, "flask": 5, "sled": 4}
HAND_LIMIT = 3
ACTIONS = 2


def distance(start, goal):
    reached, steps = {start}, 0
    while goal not in reached:
        reached |= {near for place in reached for near in TRAILS[place]}
        steps += 1
    return steps


DISTANCES = {(start, goal): distance(start, goal) for start in TRAILS for goal in TRAILS}


@dataclass
class Walker:
    snow: int
    warmth: int


class WhiteoutHounds(Game):
    """Dig out enough walkers before the last round ends or three are lost to the cold. A turn is two actions.

    Run along a trail, dig one snow, or use gear: a shovel digs three, a flask gives three warmth, and a sled goes
    anywhere. At the hut you may fill your hand, and each rescue earns a piece of gear. After each turn the snow
    deepens on one slope, or a walker is lost there. After each round every buried walker loses a warmth.
    """

    def __init__(self, goal=13, warmth=3, rounds=10):
        super().__init__(players=3)
        self.goal = goal
        self.warmth = warmth
        self.rounds = rounds
        self.store = Pile([kind for kind, count in GEAR.items() for _ in range(count)], seen_by=NOBODY)
        self.used = Pile()
        self.packs = [Pile(seen_by=seat, ordered=False) for seat in range(3)]
        self.hounds = ["hut"] * 3
        self.buried = {}
        self.saved = 0
        self.lost = 0
        self.actions_left = 0

    def play(self):
        self.store.shuffle()
        for pack in self.packs:
            self.store.deal(pack, 2)
        for _ in range(3):
            self.bury(pick([slope for slope in SLOPES if slope not in self.buried]))
        for _ in range(self.rounds):
            for seat in range(self.players):
                self.actions_left = ACTIONS
                while self.actions_left:
                    self.act(seat, *choose(seat, self.actions(seat), ask="action"))
                    self.actions_left -= 1
                    if self.saved >= self.goal:
                        return True
                slope = pick(SLOPES)
                if slope in self.buried:
                    self.buried[slope].snow += 1
                else:
                    self.bury(slope)
            for slope, walker in list(self.buried.items()):
                walker.warmth -= 1
                if walker.warmth == 0:
                    del self.buried[slope]
                    self.lost += 1
            if self.lost >= 3:
                return False
        return False

    def bury(self, slope):
        self.buried[slope] = Walker(snow=1 + roll(3), warmth=self.warmth)

    def actions(self, seat):
        here, pack = self.hounds[seat], self.packs[seat]
        moves = [("run", place) for place in TRAILS[here]]
        if "sled" in pack:
            moves += [("sled", place) for place in TRAILS if DISTANCES[here, place] > 1]
        if here in self.buried:
            moves += [("dig", here)] + [(gear, here) for gear in ("shovel", "flask") if gear in pack]
        if here == "hut" and len(pack) < HAND_LIMIT:
            moves.append(("restock", here))
        return moves

    def act(self, seat, action, place):
        pack = self.packs[seat]
        if action in GEAR:
            pack.move(action, self.used)
        if action in ("run", "sled"):
            self.hounds[seat] = place
        elif action == "restock":
            self.store.deal(pack, HAND_LIMIT - len(pack), refill=self.used)
        elif action == "flask":
            self.buried[place].warmth += 3
        else:
            self.buried[place].snow -= 3 if action == "shovel" else 1
            if self.buried[place].snow <= 0:
                del self.buried[place]
                self.saved += 1
                tally("rescues", seat=seat)
                if len(pack) < HAND_LIMIT:
                    self.store.draw(pack, refill=self.used)


@strategy
def lead_dog(game, seat, options):
    """Go for the walker who can be reached in time at least cost, and leave to others those whom they have in hand."""
    here, pack = game.hounds[seat], list(game.packs[seat])
    if ("restock", "hut") in options and len(pack) <= 1:
        return ("restock", "hut")

    def time_for(walker):
        return game.actions_left + ACTIONS * (walker.warmth - 1)

    def digs_for(walker):
        shovels = min(pack.count("shovel"), (walker.snow + 1) // 3)
        return shovels + max(0, walker.snow - 3 * shovels)

    def cost(slope):
        walker = game.buried[slope]
        travel = min(DISTANCES[here, slope], 1.3) if "sled" in pack else DISTANCES[here, slope]
        helpers = [other for other in range(3) if other != seat and game.hounds[other] == slope]
        help_coming = sum(ACTIONS * (walker.warmth - (other < seat)) for other in helpers)
        total = 1.5 * travel + 0.6 * digs_for(walker) + 0.9 * walker.warmth
        if help_coming >= walker.snow:
            return total + 3
        in_time = int(travel) + digs_for(walker) <= time_for(walker) + help_coming
        if not in_time and not ("flask" in pack and int(travel) < time_for(walker)):
            return total + 8
        return total

    target = min(game.buried, key=cost) if game.buried else "hut"
    if target == here and here in game.buried:
        walker = game.buried[here]
        if "flask" in pack and digs_for(walker) > time_for(walker):
            return ("flask", here)
        return ("shovel", here) if "shovel" in pack and walker.snow >= 2 else ("dig", here)
    if ("sled", target) in options:
        return ("sled", target)
    runs = [move for move in options if move[0] == "run"]
    return min(runs, key=lambda move: (DISTANCES[move[1], target], move[1] not in game.buried))
