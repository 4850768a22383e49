"""Belfry Peal: a shedding game for four, played round the face of a clock.

The 48 cards show the hours 1 to 12 in each of four metals. After 12 comes 1 again. There are as many
deals as players, and each player starts one. Deal nine cards each, and turn one up on the chime pile.

On your turn, either rest, which draws a card, or ring a peal. A peal opens with a card that is one or
two hours later than the top of the chime pile, or of the same metal. You may then add cards one at a
time, each of the same hour as the last or exactly one hour later, and stop when you like. A peal has
at most four cards. After a peal of three or more, the next player draws a card before taking a turn.

A deal ends at once when a hand or the stock is empty. Each card left in your hand costs one point, or
two if its hour is 3, 6, 9 or 12. After the last deal the lowest total wins. A tie goes to whoever
emptied their hand most often, and is otherwise shared.
"""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally

METALS = ["brass", "bronze", "iron", "silver"]
LONGEST_PEAL = 4
LOUD_PEAL = 3


class Bell(NamedTuple):
    hour: int
    metal: str


def hours_after(card, top):
    return (card.hour - top.hour) % 12


def opens(card, top):
    return hours_after(card, top) in (1, 2) or card.metal == top.metal


def follows(card, top):
    return hours_after(card, top) <= 1


def penalty(card):
    return 2 if card.hour % 3 == 0 else 1


class BelfryPeal(Game):
    lowest_wins = True

    def __init__(self, players=4, hand_size=9):
        super().__init__(players)
        self.hand_size = hand_size
        self.stock = Pile([Bell(hour, metal) for metal in METALS for hour in range(1, 13)], seen_by=NOBODY)
        self.chimes = Pile()
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(players)]
        self.points = [0] * players
        self.outs = [0] * players

    def play(self):
        for starter in range(self.players):
            self.deal()
            self.play_deal(starter)
            for seat, hand in enumerate(self.hands):
                hand.show()
                self.points[seat] += sum(penalty(card) for card in hand)
                hand.move_all(self.stock)
            self.chimes.move_all(self.stock)
        return Result(self.points, tiebreak=[-outs for outs in self.outs])

    def deal(self):
        self.stock.shuffle()
        for hand in self.hands:
            self.stock.deal(hand, self.hand_size)
        self.stock.draw(self.chimes)

    def play_deal(self, seat):
        while self.stock:
            rung = self.ring(seat)
            if not self.hands[seat]:
                self.outs[seat] += 1
                tally("went out", seat=seat)
                return
            following = (seat + 1) % self.players
            if rung == 0:
                self.stock.draw(self.hands[seat])
            elif rung >= LOUD_PEAL:
                self.stock.draw(self.hands[following])
            seat = following
        tally("stock ran out")

    def ring(self, seat):
        """Let a seat ring a peal, and return its length, which is 0 for a rest."""
        hand = self.hands[seat]
        rung = 0
        while hand and rung < LONGEST_PEAL:
            fits = follows if rung else opens
            playable = [card for card in hand if fits(card, self.chimes.top)]
            card = choose(seat, [*playable, None], ask="ring", about=rung)
            if card is None:
                break
            hand.move(card, self.chimes)
            rung += 1
        tally("peal", at=rung)
        return rung


def best_peal(card, hand, room):
    """The worth of the best peal that goes on from this card, with room for so many more."""
    rest = [other for other in hand if other != card]
    if not rest:
        return 100
    worth = 3 + penalty(card)
    if not any(follows(card, other) for other in rest):
        worth += 1  # No other card leads into this one, so it is hard to shed later.
    if room == 0:
        return worth
    return worth + max((best_peal(other, rest, room - 1) for other in rest if follows(other, card)), default=0)


@strategy
def ringer(game, seat, options, *, about):
    """Ring the peal that sheds most, and prefer a metal of which the hand holds plenty."""
    cards = [card for card in options if card is not None]
    if not cards:
        return None
    hand = list(game.hands[seat])

    def worth(card):
        alike = sum(other.metal == card.metal for other in hand)
        return best_peal(card, hand, LONGEST_PEAL - about - 1) + 0.2 * alike

    return max(cards, key=worth)
