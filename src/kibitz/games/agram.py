"""Agram, from Niger: follow suit, with no trumps. Only the last trick counts."""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, RulesError, choose, strategy, tally

ACE = 11


class Card(NamedTuple):
    rank: int
    suit: str

    def __str__(self) -> str:
        return f"{'A' if self.rank == ACE else self.rank}{self.suit}"


DECK = [Card(rank, suit) for suit in "♣♦♥♠" for rank in range(3, ACE + 1) if (rank, suit) != (ACE, "♠")]


class Agram(Game):
    def __init__(self, players: int = 4, tricks: int = 6) -> None:
        if players < 2 or tricks < 1 or players * tricks > len(DECK):
            raise RulesError(f"Agram's {len(DECK)} cards do not make {tricks} tricks for {players} players")
        super().__init__(players)
        self.tricks = tricks
        self.stock = Pile(DECK, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat) for seat in range(players)]
        self.trick = Pile()
        self.played = Pile()

    def play(self) -> list[int]:
        self.stock.shuffle()
        for hand in self.hands:
            self.stock.deal(hand, self.tricks)
        leader = 0
        for _ in range(self.tricks - 1):
            leader = self.play_trick(leader)
        winner = self.play_trick(leader)
        tally("last trick won by its leader", winner == leader)
        return [int(seat == winner) for seat in range(self.players)]

    def play_trick(self, leader: int) -> int:
        """Return who takes it."""
        order = [(leader + turn) % self.players for turn in range(self.players)]
        for seat in order:
            hand = self.hands[seat]
            hand.move(choose(seat, self.of_suit_led(hand) or list(hand)), self.trick)
        winner = order[self.trick.index(max(self.of_suit_led(self.trick)))]
        tally("tricks", seat=winner)
        self.trick.move_all(self.played)
        return winner

    def of_suit_led(self, pile: Pile[Card]) -> list[Card]:
        return [card for card in pile if self.trick and card.suit == self.trick[0].suit]


@strategy
def hoarder(game: Agram, seat: int, options: list[Card]) -> Card:
    """Play low, and keep the best card for the end."""
    return min(options)


@strategy
def closer(game: Agram, seat: int, options: list[Card], *, last: int = 2) -> Card:
    """Play low, and then high in the `last` tricks, so as to lead the one that counts."""
    return max(options) if len(game.hands[seat]) <= last else min(options)
