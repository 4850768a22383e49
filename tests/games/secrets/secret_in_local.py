from kibitz import NOBODY, Game, Pile, choose


class Plain(Game):
    def __init__(self):
        self.deck = Pile([1, 2, 3, 4], seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        card = self.deck[0]
        guess = choose(0, [1, 2, 3, 4])
        return [int(guess == card)]


class Exc(Game):
    def __init__(self):
        self.deck = Pile([1, 2, 3, 4], seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        card = self.deck[0]
        guess = choose(0, [1, 2, 3, 4])
        try:
            score = {}[guess]
        except KeyError:
            score = int(guess == card)
        return [score]


class Comp(Game):
    def __init__(self):
        self.deck = Pile([1, 2, 3, 4], seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        card = self.deck[0]
        guess = choose(0, [1, 2, 3, 4])
        others = [card for card in range(1, 5) if card != guess]
        return [int(card not in others)]
