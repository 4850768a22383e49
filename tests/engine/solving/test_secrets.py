"""An optimum must use all that its seat has seen, and no secret."""

import pytest

import kibitz
from kibitz import NOBODY, Dice, Game, KibitzError, Pile, choose, pass_round, pick, tally
from kibitz.engine.solving import solver


class Guess(Game):
    """Each way has a card or a face, and then a guess at it."""

    def __init__(self, way: str):
        self.way, self.is_secret = way, way in SECRETS
        self.stock, self.aside = Pile([1, 2, 3], seen_by=NOBODY), Pile(seen_by=NOBODY)
        self.bag = Pile(seen_by=NOBODY, ordered=False)
        self.hand, self.table, self.cup = Pile(seen_by=0), Pile(), Dice(3, seen_by=NOBODY)

    def play(self):
        self.stock.shuffle()
        return self.secret() == choose(0, [1, 2, 3]) if self.is_secret else self.open_game()

    def secret(self):
        stock, aside, bag = self.stock, self.aside, self.bag
        match self.way:
            case "shuffled back":
                card = stock.draw(aside)
                aside.move_all(stock)
                stock.shuffle()
            case "shuffled back, and all dealt face up":
                stock.deal(aside, 1)
                card = aside[0]
                aside.move_all(stock)
                stock.shuffle()
                stock.deal(self.table, 3)
            case "looked at, then shuffled":
                card = stock.top
                stock.shuffle()
            case "back in the bag":
                stock.move_all(bag)
                card = bag.draw(aside)
                aside.move(card, bag)
            case "never out of the bag":
                stock.move_all(bag)
                card = bag.draw(bag)
            case "buried under the rest":
                card = stock.draw(bag)
                stock.move_all(bag)
            case "passed on":
                card = stock.draw(aside)
                pass_round([aside, bag])
            case "in a pile that is gone":
                card = stock.draw(Pile(seen_by=NOBODY))
            case "thrown again":
                card = self.cup.roll(1)[0]
                self.cup.roll(1)
                self.cup.show()
            case _:
                card = Dice(3, seen_by=NOBODY).roll(1)[0]
        return card

    def open_game(self):
        stock, aside = self.stock, self.aside
        match self.way:
            case "the stock is shown":
                stock.show(0)
            case "a seen card lies face down":
                stock.draw(self.hand)
                self.hand.move_all(aside)
            case "the top card is turned up":
                if stock.top:
                    stock.draw(self.table)
                self.table.move_all(aside)
            case "seen cards are shuffled back":
                stock.deal(self.hand, 3)
                self.hand.move_all(aside)
                stock.draw(self.table, refill=aside)
            case _:
                self.cup.roll(1)
                self.cup.show(0)
                self.cup.roll(1)
                self.cup.show(0)
        return choose(0, [1, 2, 3]) == stock.draw(self.table)


SECRETS = (
    "shuffled back",
    "shuffled back, and all dealt face up",
    "looked at, then shuffled",
    "back in the bag",
    "never out of the bag",
    "buried under the rest",
    "passed on",
    "in a pile that is gone",
    "thrown again",
    "under a cup that is gone",
)
WINS = {
    "the stock is shown": 1,
    "a seen card lies face down": 1 / 2,
    "the top card is turned up": 1 / 2,
    "seen cards are shuffled back": 1 / 2,
    "each throw is shown": 1 / 3,
}


@pytest.mark.parametrize("way", SECRETS)
def test_a_secret_that_lives_on_in_a_variable_is_found(way, monkeypatch):
    monkeypatch.setattr(solver, "has_a_reply", lambda agents: False)
    with pytest.raises(KibitzError, match=r"test_secrets.py:\d+: optimal play .* hidden"):
        kibitz.solve(Guess(way))


@pytest.mark.parametrize("way", WINS)
def test_what_the_seat_has_seen_is_no_secret(way):
    assert kibitz.solve(Guess(way)).seats[0].win == pytest.approx(WINS[way], abs=1e-12)


class AnyGuess(Guess):
    def play(self):
        self.way = pick([*SECRETS, *WINS])
        self.is_secret = self.way in SECRETS
        is_right = super().play()
        tally("right", (len(SECRETS) + len(WINS)) * is_right, at=self.way)
        return is_right


def test_a_best_reply_knows_just_what_its_seat_has_seen():
    wins = dict.fromkeys(SECRETS, 1 / 3) | WINS
    assert kibitz.solve(AnyGuess("")).tallies == pytest.approx({f"right[{way}]": win for way, win in wins.items()})
