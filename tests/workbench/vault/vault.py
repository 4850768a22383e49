"""Vault: hide a card, bid and mark in secret, and then buy in the open."""

from kibitz import NOBODY, Game, Pile, choose, choose_some, choose_together, read_cards, roll, strategy

SEATS = range(3)


class Vault(Game):
    def __init__(self, rounds=2, head_start=0):
        super().__init__(3)
        self.rounds, self.head_start = rounds, head_start
        cards = read_cards("cards.csv", count="Qty")
        self.deck = Pile(cards, seen_by=NOBODY)
        self.stalls = {card: Pile([card] * 3) for card in dict.fromkeys(cards)}
        self.hands = [Pile(seen_by=seat) for seat in SEATS]
        self.vaults = [Pile(seen_by=seat) for seat in SEATS]
        self.bought = [Pile() for seat in SEATS]
        self.codes, self.bids, self.marks = [0] * 3, [0] * 3, [0] * 3

    def play(self):
        self.deck.shuffle()
        for seat in SEATS:
            self.deck.deal(self.hands[seat], 2)
            self.codes[seat] = roll(6, seen_by=seat)
        for seat in SEATS:
            card = choose(seat, set(self.hands[seat]), ask="hide")
            self.hands[seat].move(card, self.vaults[seat])
        bids = choose_together({seat: [1, 2, 3] for seat in SEATS}, ask="bid", seen_by=NOBODY)
        for seat in SEATS:
            self.bids[seat] = bids[seat]
            self.marks[seat] = len(choose_some(seat, ["north", "east", "south"], at_most=2, ask="mark", seen_by=seat))
        for _ in range(self.rounds):
            for seat in SEATS:
                card = choose(seat, [card for card, pile in self.stalls.items() if pile], ask="buy")
                self.stalls[card].draw(self.bought[seat])
        return [sum(card.points for card in self.bought[seat]) + self.head_start * (seat == 0) for seat in SEATS]


@strategy
def first(game, seat, options):
    return options[0]
