"""Port: with the Pairs deck, stop on the highest total that holds no pair. Places score, and 21 points win."""

from kibitz import NOBODY, Game, Pile, RulesError, choose, strategy, tally


class Port(Game):
    def __init__(self, players: int = 4, target: int = 21) -> None:
        if not 2 <= players <= 7:
            raise RulesError(f"Port is for 2 to 7 players, not {players}")
        super().__init__(players)
        self.target = target
        self.stock = Pile(seen_by=NOBODY)
        self.burned = Pile(seen_by=NOBODY)
        self.discard = Pile([rank for rank in range(1, 11) for _ in range(rank)])
        self.hands = [Pile() for _ in range(players)]
        self.points = [0] * players

    def play(self) -> list[int]:
        seats = list(range(self.players))
        while len(seats) > 1:
            self.play_round(seats)
            # Players who tie for the win play on by themselves.
            if max(self.points) >= self.target:
                seats = [seat for seat in seats if self.points[seat] == max(self.points)]
        return self.points

    def play_round(self, seats: list[int]) -> None:
        tally("rounds")
        first = self.deal(seats)
        waiting = sorted(seats, key=lambda seat: (seat - first) % self.players)
        while waiting:
            seat = waiting.pop(0)
            if choose(seat, ["lock", "hit"]) == "lock":
                continue
            if self.hands[seat].count(self.draw(seat)) == 1:
                waiting.append(seat)
            else:
                tally("pairs")
                self.hands[seat].move_all(self.discard)
        totals = [sum(hand) for hand in self.hands]
        for seat in seats:
            if totals[seat]:
                self.points[seat] += len(seats) - sum(total > totals[seat] for total in totals)
            self.hands[seat].move_all(self.discard)

    def deal(self, seats: list[int]) -> int:
        """Return who starts. Those who tie for the lowest card get another, and nobody pairs up on the deal."""
        while len(seats) > 1:
            cards = []
            for seat in seats:
                while self.hands[seat].count(card := self.draw(seat)) > 1:
                    self.hands[seat].move(card, self.discard)
                cards.append(card)
            seats = [seat for seat, card in zip(seats, cards, strict=True) if card == min(cards)]
        return seats[0]

    def draw(self, seat: int) -> int:
        if not self.stock:
            for pile in (self.burned, self.discard):
                pile.move_all(self.stock)
            self.stock.shuffle()
            self.stock.deal(self.burned, 5)
        return self.stock.draw(self.hands[seat])


@strategy
def steady(game: Port, seat: int, options: list[str], *, at: int = 15) -> str:
    """Lock on a total of `at` or more."""
    return "lock" if sum(game.hands[seat]) >= at else "hit"


@strategy
def chaser(game: Port, seat: int, options: list[str]) -> str:
    """Hit until nobody's total is higher."""
    return "lock" if sum(game.hands[seat]) == max(sum(hand) for hand in game.hands) else "hit"
