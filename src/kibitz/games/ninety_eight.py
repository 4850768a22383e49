"""Ninety-Eight: add a card to the running total. Whoever takes it past 98 loses, and all the others win."""

from kibitz import NOBODY, Game, Pile, RulesError, choose, strategy, tally

LIMIT = 98
CHANGES = {"A": 1, **{str(pips): pips for pips in range(2, 10)}, "10": -10, "J": 0, "Q": 0}


def total_after(total: int, card: str) -> int:
    return LIMIT if card == "K" else total + CHANGES[card]


class NinetyEight(Game):
    def __init__(self, players: int = 4) -> None:
        if not 2 <= players <= 12:
            raise RulesError(f"Ninety-Eight is for 2 to 12 players, not {players}")
        super().__init__(players)
        self.stock = Pile([*CHANGES, "K"] * 4, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat) for seat in range(players)]
        self.played = Pile()
        self.total = 0

    def play(self) -> list[int]:
        self.stock.shuffle()
        for hand in self.hands:
            self.stock.deal(hand, 4)
        seat = 0
        while self.survives_turn(seat):
            seat = (seat + 1) % self.players
        tally("losses", seat=seat)
        return [int(other != seat) for other in range(self.players)]

    def survives_turn(self, seat: int) -> bool:
        hand = self.hands[seat]
        card = choose(seat, list(hand))
        hand.move(card, self.played)
        tally("kings played", card == "K")
        self.total = total_after(self.total, card)
        self.stock.draw(hand, refill=self.played)
        return self.total <= LIMIT


@strategy
def careful(game: NinetyEight, seat: int, options: list[str]) -> str:
    """Shed the highest number that is safe, and keep the other cards until they are needed."""
    safe = [card for card in options if total_after(game.total, card) <= LIMIT]
    return max(safe or options, key=lambda card: CHANGES.get(card, 0))


@strategy
def ambusher(game: NinetyEight, seat: int, options: list[str], *, spare: int = 2) -> str:
    """Play carefully, but jump to 98 with a king when `spare` other cards in hand are safe there."""
    is_ready = sum(total_after(LIMIT, card) <= LIMIT for card in options) > spare
    return "K" if "K" in options and is_ready else careful(game, seat, options)
