"""Kuhn poker: three cards, one each, and one round of betting. With best play the first seat loses 1/18 a hand."""

from enum import IntEnum

from kibitz import NOBODY, Game, Pile, choose


class Card(IntEnum):
    JACK = 1
    QUEEN = 2
    KING = 3


class KuhnPoker(Game):
    def __init__(self) -> None:
        super().__init__(players=2)
        self.deck = Pile(Card, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat) for seat in range(2)]
        self.stakes = [1, 1]

    def play(self) -> list[int]:
        self.deck.shuffle()
        for hand in self.hands:
            self.deck.draw(hand)
        for seat in range(2):
            if choose(seat, ["check", "bet"]) == "bet":
                self.stakes[seat] += 1
                if choose(1 - seat, ["fold", "call"]) == "fold":
                    return self.pay(seat)
                self.stakes[1 - seat] += 1
                break
        for hand in self.hands:
            hand.show()
        return self.pay(0 if self.hands[0].top > self.hands[1].top else 1)

    def pay(self, winner: int) -> list[int]:
        won = self.stakes[1 - winner]
        return [won if seat == winner else -won for seat in range(2)]
