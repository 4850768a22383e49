from kibitz import NOBODY, Game, Pile, choose


class Guess(Game):
    def __init__(self):
        super().__init__(1)
        self.deck = Pile([1, 2, 3, 4], seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        return self.deck.top == choose(0, [1, 2, 3, 4])  # 25%
