"""Pairs with Calamities: a 7 goes first, and whoever draws one goes again. Points are bad."""

from kibitz import tally
from kibitz.games import pairs_continuous
from kibitz.games.pairs_continuous import Offer

CALAMITY = 7


class Calamities(pairs_continuous.ContinuousPairs):
    def __init__(self, players: int = 4, continuous: bool = False) -> None:
        super().__init__(players)
        self.continuous = continuous

    def deal(self) -> int:
        tally("rounds")
        for hand in self.hands:
            hand.move_all(self.discard)
        return super().deal()

    def opening_card(self, cards: list[int]) -> int:
        return CALAMITY if CALAMITY in cards else min(cards)

    def take_turn(self, seat: int) -> int:
        following = super().take_turn(seat)
        has_scored = not self.hands[seat]
        return self.deal() if has_scored and not self.continuous and not self.is_over() else following

    def after_hit(self, seat: int, card: int) -> int:
        if card != CALAMITY:
            return super().after_hit(seat, card)
        tally("calamities")
        return seat

    def fold_for(self, seat: int) -> Offer:
        return super().fold_for(seat) if self.continuous else self.offers()[0]


cautious = pairs_continuous.cautious
