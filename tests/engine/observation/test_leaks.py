"""A secret in a variable gets a warning that names the line, and nothing else does."""

from pathlib import Path
from textwrap import dedent, indent

import pytest

from kibitz.engine.observation.leaks.twin_trials import find_leaks
from kibitz.rules.loading.game_lookup import bundled_names
from kibitz.rules.loading.open_rules import open_rules

RULES = """from kibitz import *

class Helper:
    def __init__(self):
        self.role = None

class Guess(Game):
    def __init__(self):
        super().__init__(2)
        self.stock = Pile([1, 2, 3, 4], seen_by=NOBODY)
        self.dealt = Pile([1, 2, 3, 4], seen_by=1)
        self.hands = [Pile(seen_by=0), Pile(seen_by=1)]
        self.down, self.up, self.cup = Pile(seen_by=NOBODY), Pile(), Dice(4, seen_by=1)
        self.secret, self.secrets, self.helper = 1, [1, 1], Helper()

    def ask(self, answer):
        return choose(0, [1, 2, 3, 4]) == answer

    def play(self):
        self.stock.shuffle()
"""
GUESS = "choose(0, [1, 2, 3, 4])"

LEAKS = {
    "a drawn card": f"card = self.stock.draw(self.down)  # here\nreturn {GUESS} == card",
    "the top card": f"card = 0\ncard = self.stock.top  # here\nturn = 1\nreturn {GUESS} == card",
    "a field": f"self.secret = self.stock.draw(self.hands[1])  # here\nreturn {GUESS} == self.secret",
    "a list": f"self.secrets[1] = self.stock.top  # here\nself.secrets[0] = 3\nreturn {GUESS} == self.secrets[1]",
    "a helper": f"self.helper.role = self.stock.top  # here\nreturn {GUESS} == self.helper.role",
    "a sum": f"self.stock.deal(self.hands[1], 2)\ntotal = sum(self.hands[1])  # here\nreturn {GUESS} + 2 == total",
    "a flag": f"self.stock.draw(self.down)\nhas = 1 in self.down  # here\nreturn ({GUESS} == 1) == has",
    "a copy": f"self.stock.deal(self.down, 2)\ncards = list(self.down)  # here\nreturn {GUESS} in cards",
    "a branch": f"low = False\nif self.stock.top < 3:\n    low = True  # here\nreturn ({GUESS} < 3) == low",
    "dice": f"faces = self.cup.roll(2)  # here\nreturn {GUESS} in faces",
    "an argument": "return self.ask(self.stock.top)  # here",
    "a closure": f"card = self.stock.top  # here\nguess = {GUESS}\nreturn any(card == each for each in [guess])",
    "a bid": f"bid = choose(1, self.dealt)  # here\nself.dealt.move(bid, self.down)\nreturn {GUESS} == bid",
    "a bid not yet laid": f"bid = choose(1, self.dealt)  # here\nguess = {GUESS}\n"
    "self.dealt.move(bid, self.up)\nreturn guess == bid",
    "a bid, and then a stake": "bid = choose(1, self.dealt)  # here\nstake = choose(1, [1, 2])\n"
    f"guess = {GUESS}\nself.dealt.move(bid, self.up)\nreturn guess + stake == bid",
    "a bid by its name": "name = choose(1, [f'card {card}' for card in self.dealt])  # here\n"
    f"guess = {GUESS}\nself.dealt.move(int(name[-1]), self.up)\nreturn guess in self.up",
    "a dealt card by another name": "self.stock.deal(self.hands[1], 2)\n"
    "name = choose(1, ['-abcd'[card] for card in self.hands[1]])  # here\n"
    f"guess = {GUESS}\nself.hands[1].move('-abcd'.index(name), self.up)\nreturn guess in self.up",
    "picks in a comprehension": "picks = [choose(seat, self.dealt) for seat in (1, 0)]  # here\n"
    "self.dealt.move(picks[0], self.up)\nreturn picks[0] == picks[1]",
    "sealed options": "self.stock.draw(self.hands[1])\n"
    "picks = choose_together({0: [1, 2], 1: [card % 2 + 10 for card in self.hands[1]]})  # here\n"
    "return picks[0] == picks[1] - 9",
}
SOUND = {
    "read after the choice": f"card = self.stock.draw(self.down)\nguess = {GUESS}\ncard = self.down.top\n"
    "return guess == card",
    "one's own card": f"card = self.stock.draw(self.hands[0])\nreturn {GUESS} == card",
    "an open card": f"self.secret = self.stock.draw(self.up)\nreturn {GUESS} == self.secret",
    "a shown card": f"card = self.stock.draw(self.down)\nself.down.show(0)\nreturn {GUESS} == card",
    "seen and shuffled back": "card = self.stock.draw(self.up)\nself.up.move_all(self.stock)\nself.stock.shuffle()\n"
    f"return {GUESS} == card",
    "shown dice": f"faces = self.cup.roll(2)\nself.cup.show()\nself.cup.roll(2)\nreturn {GUESS} in faces",
    "an open die": f"face = roll(4)\nreturn {GUESS} == face",
    "a claim": f"self.stock.deal(self.hands[1], 2)\nclaim = choose(1, self.hands[1])\nreturn {GUESS} == claim",
    "a pile in a local": f"hand = self.hands[1]\nself.stock.draw(hand)\nreturn {GUESS} in hand",
    "sealed picks": "self.stock.deal(self.hands[1], 2)\npicks = choose_together({1: self.hands[1], 0: [1, 2]})\n"
    f"self.hands[1].move(picks[1], self.up)\nreturn {GUESS} == picks[1]",
    "a stake that may equal the card": "self.dealt.move(choose(1, self.dealt), self.hands[1])\n"
    "stake = choose(1, [1, 2])\nself.hands[1].move(self.hands[1][0], self.down)\n"
    f"return {GUESS} == self.down.top + stake",
    "a claim, and then a play": "self.stock.deal(self.hands[1], 2)\nclaim = choose(1, self.hands[1])\n"
    f"self.hands[1].move(choose(1, self.hands[1]), self.down)\nreturn {GUESS} == claim",
    "a place in a hand": "self.stock.deal(self.hands[1], 3)\nplace = choose(1, [0, 1, 2])\n"
    f"guess = {GUESS}\nself.hands[1].move(self.hands[1][place], self.up)\nreturn guess in self.up",
    "a count": f"self.stock.deal(self.down, 2)\nleft = len(self.stock)\nreturn {GUESS} == left",
    "a bid that is read from its pile": "bid = choose(1, self.dealt)\nself.dealt.move(bid, self.down)\n"
    f"return {GUESS} == self.down.top",
}


def written(folder: Path, body: str) -> Path:
    path = folder / "rules.py"
    path.write_text(RULES + indent(dedent(body), " " * 8) + "\n")
    return path


def leaking_lines(game: Path | str, natively: bool = False) -> list[int]:
    with open_rules(game) as rules:
        return [leak.place.original().line for leak in find_leaks(rules.build(None), natively=natively)]


@pytest.mark.parametrize("case", LEAKS)
def test_a_leak_is_found_at_its_line(tmp_path: Path, case: str) -> None:
    path = written(tmp_path, LEAKS[case])
    lines = path.read_text().split("\n")

    assert [lines[number - 1].endswith("# here") for number in leaking_lines(path)] == [True]


@pytest.mark.parametrize("case", SOUND)
def test_what_the_seat_may_know_is_no_leak(tmp_path: Path, case: str) -> None:
    assert leaking_lines(written(tmp_path, SOUND[case])) == []


@pytest.mark.parametrize("game", bundled_names())
def test_the_bundled_games_keep_their_secrets(game: str) -> None:
    assert leaking_lines(game) == []


def test_a_mem_place_that_holds_a_hidden_card_is_a_leak(tmp_path: Path) -> None:
    path = tmp_path / "guess.rcy"
    path.write_text("""(game (setup (create players 2) (create deck (game hloc STOCK) (deck (RANK (A, B, C)))))
        (do ((shuffle (game hloc STOCK))
          (remember (top (game hloc STOCK)) (top (game mem NOTE)))))
        (choice ((any (A, B, C) 'R (set (game str GUESS) 'R))))
        (scoring max (size (filter (game mem NOTE) 'C (== (cardatt RANK 'C) (game str GUESS))))))""")

    assert leaking_lines(path) == [3]
