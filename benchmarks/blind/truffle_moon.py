"""Truffle Moon: a push-your-luck game of digging tokens from a shared bag, for three players."""

from collections import Counter

from kibitz import NOBODY, Game, Pile, Result, choose, roll, strategy, tally

FOREST = {"summer": 12, "black": 7, "white": 3, "acorn": 4, "twig": 9, "boar": 3}
PRICES = {"summer": 1, "black": 3, "white": 6}
NOISE = {"twig": 1, "boar": 2}
BANQUET = 4  # the bonus for each set of all three truffles in one basket
ALARM = 3  # this much noise wakes the gamekeeper
FENCE = 5  # a die must show this to get away from him
MAX_ACORNS = 2


def basket_worth(tokens):
    counts = Counter(tokens)
    return sum(price * counts[kind] for kind, price in PRICES.items()) + BANQUET * min(counts[k] for k in PRICES)


class TruffleMoon(Game):
    """Dig until you go home or wake the gamekeeper. What is dug stays out of the bag until the night is over.

    Acorns are kept from night to night: feed one to your pig to hush the twig or boar that you have just drawn.
    If the gamekeeper wakes, roll for the fence: clear it and you keep half of your haul, otherwise nothing.
    The richest hunter goes out first each night, and the best haul of a night earns two more.
    """

    def __init__(self, nights=6):
        super().__init__(players=3)
        self.nights = nights
        tokens = [kind for kind, count in FOREST.items() for _ in range(count)]
        self.bag = Pile(tokens, seen_by=NOBODY, ordered=False)
        self.basket = Pile(ordered=False)
        self.dug = Pile(ordered=False)
        self.money = [0] * 3
        self.acorns = [1] * 3
        self.hauls = {}
        self.noise = 0
        self.night = 0

    def play(self):
        for night in range(1, self.nights + 1):
            self.night = night
            self.hauls = {}
            for seat in sorted(range(3), key=lambda seat: (-self.money[seat], (seat + night) % 3)):
                self.hauls[seat] = self.hunt(seat)
                self.money[seat] += self.hauls[seat]
                self.basket.move_all(self.dug)
            best = max(self.hauls.values())
            for seat, haul in self.hauls.items():
                if haul == best and haul > 0:
                    self.money[seat] += 2
            self.dug.move_all(self.bag)
        return Result(self.money, tiebreak=self.acorns)

    def hunt(self, seat):
        self.noise = 0
        while self.bag:
            token = self.bag.draw(self.basket)
            if token == "acorn":
                self.acorns[seat] = min(MAX_ACORNS, self.acorns[seat] + 1)
            elif token in NOISE:
                if self.acorns[seat] and choose(seat, ["hush", "let it be"], ask="noise", about=token) == "hush":
                    self.acorns[seat] -= 1
                else:
                    self.noise += NOISE[token]
            if self.noise >= ALARM:
                tally("alarms", seat=seat)
                return basket_worth(self.basket) // 2 if roll(6) >= FENCE else 0
            if self.bag and choose(seat, ["dig", "home"], ask="press on") == "home":
                break
        return basket_worth(self.basket)


@strategy
def old_nose(game, seat, options, *, ask, about, acorn_worth=3.0):
    """Count what is left in the bag, and dig while the likely gain outweighs the likely loss."""
    basket = list(game.basket)
    haul = basket_worth(basket)
    is_last_night = game.night == game.nights
    acorn = 0 if is_last_night else acorn_worth
    if ask == "noise":
        if game.noise + NOISE[about] >= ALARM:
            return "hush" if haul >= 2 or is_last_night else "let it be"
        return "hush" if about == "boar" and game.acorns[seat] == MAX_ACORNS else "let it be"

    if is_last_night:
        lead = game.money[seat] + haul - max(game.money[other] for other in range(3) if other != seat)
        to_beat = max(game.hauls.values(), default=0)
        lead += 2 if haul > to_beat else 0
        if lead <= 0:
            return "dig"
        if len(game.hauls) == 2 and lead > 2:
            return "home"

    left = Counter(FOREST) - Counter(basket) - Counter(game.dug)
    outlook = 0.0
    for token, count in left.items():
        if token in PRICES:
            change = basket_worth(basket + [token]) - haul
        elif token == "acorn":
            change = acorn if game.acorns[seat] < MAX_ACORNS else 0
        elif game.noise + NOISE[token] < ALARM:
            change = 0
        else:
            loss = haul * 5 / 6
            change = -min(loss, acorn) if game.acorns[seat] else -loss
        outlook += count * change
    return "dig" if outlook >= 0 else "home"
