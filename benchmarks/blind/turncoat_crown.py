"""Turncoat Crown: a trick-taking game of exact promises and shifting trumps, for four players with hidden hands."""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, choose, strategy, tally

HOUSES = ("boar", "heron", "otter", "wasp")
TOP_RANK = 9
HAND = 8


class Card(NamedTuple):
    house: str
    rank: int


DECK = [Card(house, rank) for house in HOUSES for rank in range(1, TOP_RANK + 1)]


def strength(card, led, crown):
    if card.house == crown:
        return 20 + card.rank
    return card.rank if card.house == led else 0


class TurncoatCrown(Game):
    """Promise a number of tricks, and take exactly that many. Follow the house that was led if you can.

    The crowned house is trumps. Whoever loses a trick with a 1 or a 2 is a turncoat, and the last turncoat of the
    trick crowns any house. A trick is worth a point, a kept promise five, and a broken one costs two for each trick
    of difference. Everybody deals once.
    """

    def __init__(self, deals=4):
        super().__init__(players=4)
        self.deals = deals
        self.stock = Pile(DECK, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(4)]
        self.trick = Pile()
        self.played = Pile(ordered=False)
        self.crown = HOUSES[0]
        self.promises = {}
        self.taken = [0] * 4
        self.scores = [0] * 4

    def play(self):
        for deal in range(self.deals):
            self.play_deal(leader=deal % 4)
        return self.scores

    def play_deal(self, leader):
        self.played.move_all(self.stock)
        self.stock.shuffle()
        for hand in self.hands:
            self.stock.deal(hand, HAND)
        self.crown = self.stock.draw(self.played).house
        self.taken = [0] * 4
        self.promises = {}
        for step in range(4):
            seat = (leader + step) % 4
            self.promises[seat] = choose(seat, range(6), ask="promise")
        for _ in range(HAND):
            leader = self.play_trick(leader)
        for seat, promise in self.promises.items():
            miss = abs(self.taken[seat] - promise)
            self.scores[seat] += self.taken[seat] + (5 if miss == 0 else -2 * miss)
            tally("kept", int(miss == 0), seat=seat)

    def play_trick(self, leader):
        order = [(leader + step) % 4 for step in range(4)]
        for seat in order:
            hand = self.hands[seat]
            following = [card for card in hand if self.trick and card.house == self.trick[0].house]
            hand.move(choose(seat, following or list(hand), ask="card"), self.trick)
        cards = dict(zip(order, self.trick))
        winner = max(order, key=lambda seat: strength(cards[seat], self.trick[0].house, self.crown))
        self.taken[winner] += 1
        self.trick.move_all(self.played)
        turncoats = [seat for seat in order if seat != winner and cards[seat].rank <= 2]
        if turncoats and self.hands[winner]:
            self.crown = choose(turncoats[-1], HOUSES, ask="crown")
        return winner


def likely_tricks(hand, unseen, crown):
    """A rough count of the tricks in a hand, from how many higher cards are still out."""
    total = 0.0
    for card in hand:
        above = sum(other.house == card.house and other.rank > card.rank for other in unseen)
        total += (0.75, 0.5, 0.25, 0.1)[above] if above < 4 else 0.03
        if card.house == crown:
            total += 0.25
    return total


@strategy
def courtier(game, seat, options, *, ask):
    """Count the cards, win tricks until the promise is met, and then duck with the highest card that is safe."""
    hand = list(game.hands[seat])
    seen = set(hand) | set(game.played) | set(game.trick)
    unseen = [card for card in DECK if card not in seen]
    expected = likely_tricks(hand, unseen, game.crown)
    if ask == "promise":
        return min(options, key=lambda promise: abs(promise - expected + 0.1))
    need = game.promises[seat] - game.taken[seat]
    if ask == "crown":
        aim = need + 0.3 if need > 0 else 0
        return min(options, key=lambda house: abs(likely_tricks(hand, unseen, house) - aim))

    def power(card):
        return likely_tricks([card], unseen, game.crown) + card.rank / 100

    if not game.trick:
        return max(options, key=power) if need > 0 else min(options, key=power)
    led = game.trick[0].house
    to_beat = max(strength(card, led, game.crown) for card in game.trick)
    winners = [card for card in options if strength(card, led, game.crown) > to_beat]
    losers = [card for card in options if card not in winners]
    is_last = len(game.trick) == 3
    if need <= 0:
        if losers:
            return max(losers, key=power)
        return max(winners, key=power) if is_last else min(winners, key=power)
    has_spare = expected > need + 0.6
    if not winners:
        return max(losers, key=power) if has_spare else min(losers, key=power)
    if has_spare or (not is_last and winners[0].house == led):
        return max(winners, key=power)
    return min(winners, key=power)
