"""Night Ferry: a co-operative game for two or three deckhands, who load a ferry in the dark and may not talk.

Crates weigh 1 to 9 and hold fish, salt or wool, and you keep four in a hidden hand. Each of twelve crossings has a
ticket, which asks for a total weight and for at least one crate of a certain cargo. In turn, each deckhand loads one
crate face down, and the others hear only whether it is light (1-3), middling (4-6) or heavy (7-9). You may burn one of
the crew's six lamps to load yours face up. The crossing succeeds if the cargo is aboard and the weight is within 1 of
the ticket. An exact weight also wins back a lamp. After each crossing everyone draws, the next deckhand starts, and
after a failure everyone may swap a crate. The crew loses on its fourth failure, and otherwise wins.
"""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, announce, choose, strategy

CARGOES = ["fish", "salt", "wool"]
SOUNDS = ["light", "middling", "heavy"]


class Crate(NamedTuple):
    weight: int
    cargo: str


class Ticket(NamedTuple):
    weight: int
    cargo: str


class NightFerry(Game):
    def __init__(self, players=3, crossings=12, lamps=6, lives=4):
        super().__init__(players)
        self.crossings = crossings
        self.lamps = lamps
        self.lives = lives
        self.quay = Pile([Crate(weight, cargo) for cargo in CARGOES for weight in range(1, 10)] * 2, seen_by=NOBODY)
        self.office = Pile(
            [Ticket(5 * players + extra, cargo) for cargo in CARGOES for extra in (-4, -2, 0, 2, 4)], seen_by=NOBODY
        )
        self.tickets = Pile()
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(players)]
        self.dark = [Pile(seen_by=seat) for seat in range(players)]
        self.lit = Pile()
        self.ashore = Pile()
        self.heard = []
        self.still_to_load = 0

    def load(self, seat):
        crate = choose(seat, self.hands[seat], ask="load", seen_by=seat)
        self.hands[seat].move(crate, self.dark[seat])
        if self.lamps > 0 and self.still_to_load > 0 and choose(seat, ["dark", "lamp"], ask="lamp") == "lamp":
            self.lamps -= 1
            self.dark[seat].move_all(self.lit)
        else:
            sound = SOUNDS[(self.dark[seat].top.weight - 1) // 3]
            announce(sound)
            self.heard.append(sound)

    def cross(self, first):
        ticket = self.office.draw(self.tickets)
        self.heard = []
        for step in range(self.players):
            self.still_to_load = self.players - 1 - step
            self.load((first + step) % self.players)
        for pile in self.dark:
            pile.move_all(self.lit)
        error = abs(sum(crate.weight for crate in self.lit) - ticket.weight)
        has_cargo = any(crate.cargo == ticket.cargo for crate in self.lit)
        self.lit.move_all(self.ashore)
        if has_cargo and error == 0:
            self.lamps = min(self.lamps + 1, 6)
        return has_cargo and error <= 1

    def play(self):
        self.quay.shuffle()
        self.office.shuffle()
        for hand in self.hands:
            self.quay.deal(hand, 4)
        for crossing in range(self.crossings):
            is_safe = self.cross(crossing % self.players)
            if not is_safe:
                self.lives -= 1
                if self.lives == 0:
                    return False
            for seat, hand in enumerate(self.hands):
                self.quay.draw(hand, refill=self.ashore)
                if not is_safe:
                    crate = choose(seat, [None, *hand], ask="swap")
                    if crate is not None:
                        hand.move(crate, self.ashore)
                        self.quay.draw(hand, refill=self.ashore)
        return True


@strategy
def bosun(game, seat, options, *, ask):
    """The crew agrees that a crate in the dark is a 2, 5 or 8, and that the first hand tries to bring the cargo."""
    hand, ticket = game.hands[seat], game.tickets.top

    def twins(crate):
        return sum(abs(other.weight - crate.weight) <= 1 for other in hand) - 1

    if ask == "swap":
        crate = max(hand, key=lambda crate: 2 * twins(crate) + abs(crate.weight - 5))
        return crate if twins(crate) > 0 or crate.weight in (1, 9) else None
    if ask == "lamp":
        crate = game.dark[seat].top
        misleads = crate.weight % 3 != 2
        lacks_cargo = not game.heard and not any(c.cargo == ticket.cargo for c in game.lit + game.dark[seat])
        return "lamp" if misleads or (lacks_cargo and game.lamps > 2) else "dark"

    aboard = sum(crate.weight for crate in game.lit) + sum(2 + 3 * SOUNDS.index(sound) for sound in game.heard)
    cargo_seen = any(crate.cargo == ticket.cargo for crate in game.lit)
    cargo_risk = 0 if cargo_seen else 0.35 ** len(game.heard)

    def cost(crate):
        gap = ticket.weight - aboard - crate.weight
        no_cargo = cargo_risk if crate.cargo != ticket.cargo else 0
        if game.still_to_load == 0:
            return [0, 0.5 if game.lamps == 0 else 0.2, 4, 5][min(abs(gap), 3)] + 4 * no_cargo - 0.1 * twins(crate)
        stray = abs(gap / game.still_to_load - 5)
        needs_lamp = crate.weight % 3 != 2
        lamp_cost = 0.4 if game.lamps > 1 else 1.0
        return 0.15 * stray**2 + 3 * no_cargo + lamp_cost * needs_lamp - 0.3 * twins(crate)

    return min(options, key=cost)
