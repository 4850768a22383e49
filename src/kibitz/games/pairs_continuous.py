"""Continuous Pairs: one long round, in which only the player who scores loses their cards. Points are bad."""

from typing import Any, NamedTuple

from kibitz import RulesError, choose, pick, strategy, tally
from kibitz.games import pairs


class Offer(NamedTuple):
    card: int
    holder: int


class ContinuousPairs(pairs.Pairs):
    def __init__(self, players: int = 4) -> None:
        if not 2 <= players <= 8:
            raise RulesError(f"Pairs is for 2 to 8 players, not {players}")
        super().__init__(players)

    def play(self) -> list[int]:
        self.reshuffle()
        seat = self.deal()
        while not self.is_over():
            tally("turns")
            seat = self.take_turn(seat)
        return [sum(pile) for pile in self.taken]

    def is_over(self) -> bool:
        return any(sum(pile) >= self.limit for pile in self.taken)

    def deal(self) -> int:
        """Give everyone a card, and return who starts."""
        if len(self.stock) < self.players:
            self.reshuffle()
        cards = [self.stock.draw(hand) for hand in self.hands]
        first = self.opening_card(cards)
        return pick([seat for seat, card in enumerate(cards) if card == first])

    def opening_card(self, cards: list[int]) -> int:
        return min(cards)

    def take_turn(self, seat: int) -> int:
        """Return who goes next. A player with no cards must hit."""
        if not self.stock:
            self.reshuffle()
        hand = self.hands[seat]
        if hand and choose(seat, ["fold", "hit"], ask="turn") == "fold":
            tally("folds")
            self.score(seat, self.fold_for(seat))
            return (seat + 1) % self.players
        card = self.stock.draw(hand)
        if hand.count(card) > 1:
            tally("pairs")
            self.score(seat, Offer(card, seat))
        return self.after_hit(seat, card)

    def after_hit(self, seat: int, card: int) -> int:
        return (seat + 1) % self.players

    def offers(self) -> list[Offer]:
        return sorted(Offer(card, holder) for holder, hand in enumerate(self.hands) for card in hand)

    def fold_for(self, seat: int) -> Offer:
        """Any card in play will do, not only the lowest."""
        return choose(seat, self.offers(), ask="take")

    def score(self, seat: int, offer: Offer) -> None:
        self.hands[offer.holder].move(offer.card, self.taken[seat])
        self.hands[seat].move_all(self.discard)


@strategy
def cautious(game: ContinuousPairs, seat: int, options: list[Any], *, ask: str, nerve: float = 1.0) -> Offer | str:
    """Fold for the lowest card when a hit is expected to cost more than `nerve` times that card."""
    return options[0] if ask == "take" else pairs.cautious(game, seat, options, nerve=nerve)


@strategy(ask="take")
def thrifty(game: ContinuousPairs, seat: int, options: list[Offer]) -> Offer:
    """Hit or fold at random, but fold for a lowest card."""
    return pick([offer for offer in options if offer.card == options[0].card])
