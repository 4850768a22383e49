"""Small games in which what has happened tells something of what is hidden."""

from kibitz import NOBODY, Dice, Game, Pile, announce, choose, pick, roll


class Follow(Game):
    """Equal cards, a void, a face-down discard and a card that is still in the deck."""

    def __init__(self):
        super().__init__(3)
        self.deck = Pile(["a1", "a1", "a2", "b1", "b1", "b2", "c1", "c2"], seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat) for seat in range(3)]
        self.down, self.up = Pile(seen_by=NOBODY), Pile()

    def play(self):
        self.deck.shuffle()
        for seat, count in enumerate((1, 3, 3)):
            self.deck.deal(self.hands[seat], count)
        self.hands[2].move(choose(2, self.hands[2]), self.down)
        for seat in (1, 2):
            hand = self.hands[seat]
            hand.move(choose(seat, [card for card in hand if card[0] == "a"] or list(hand)), self.up)
        choose(0, ["stop", "go"])
        return [0, 0, 0]


class Clues(Game):
    """Dice, a weighted pick and a secret choice, of which only a sum is told."""

    def __init__(self):
        super().__init__(2)
        self.cup = Dice(3, seen_by=1)

    def play(self):
        faces = self.cup.roll(2)
        bonus = pick([0, 1, 2], [3, 2, 1], seen_by=NOBODY)
        extra = choose(1, range(faces[0]), seen_by=1)
        announce(sum(faces) + bonus + extra + (roll(2, seen_by=1) if bonus else 0))
        choose(0, ["stop", "go"])
        return [0, 0]


class Needle(Game):
    def play(self):
        digits = [roll(1000, seen_by=NOBODY) for _ in range(4)]
        announce((digits[0] * 7 + digits[1] * 1009 + digits[2] * 999_983 + digits[3] * 31_337) % 1_000_003)
        return choose(0, [0, 1]) == digits[0] % 2
