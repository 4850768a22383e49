"""A pile's room and its address are fixed before play, which must hold however the rules come by their piles."""

import dataclasses
from pathlib import Path

import pytest

import kibitz
from tests.compiler.engines import figures, play_both, write_rules

RULES = """
import copy


class Hand(Pile):
    def total(self):
        return sum(card for card in self if card > 1)


class Holder:
    def __init__(self, cards):
        self.hand, self.log = Hand(cards, seen_by=0), []


class Piles(Game):
    def __init__(self, bonus: int = 300):
        super().__init__(1)
        self.bonus, self.deck, self.aside = bonus, Pile([1, 2, 3, 250], seen_by=NOBODY), Pile(ordered=False)
        self.holders = [Holder([9] * count) for count in (0, 9, 2)]
        self.same = [self.deck, self.aside, self.deck]

    def play(self):
        self.deck.shuffle()
        for _ in range(2):
            holder = self.holders[choose(0, [0, 1, 2])]
            holder.log.append(self.same[2].draw(holder.hand))
            {twist}
            if roll(2) == 1:
                holder.hand.move_all(self.holders[0].hand)
        self.holders[0].hand.move(choose(0, self.holders[0].hand or [0]), self.aside) if self.holders[0].hand else None
        score = sum(each.hand.total() * place + sum(each.log) for place, each in enumerate(self.holders))
        tally("score", score + sum(self.aside or [self.bonus]) + max(self.aside, default=0))
        return score % 3 == 0
"""

TWISTS = {
    "none": "pass",
    "copied": "copy.deepcopy(holder).hand.move_all(self.holders[1].hand)",
    "made": "Pile([4] * 40).move_all(holder.hand)",
    "swapped": "holder.hand, self.holders[1].hand = self.holders[1].hand, holder.hand",
}


def rules(folder: Path, twist: str) -> Path:
    return write_rules(folder, RULES.format(twist=TWISTS[twist]))


@pytest.mark.parametrize("twist", TWISTS)
def test_games_in_a_row_equal_cpython(twist: str, tmp_path: Path) -> None:
    python, native = play_both(rules(tmp_path, twist), 60)

    assert figures(native) == figures(python)
    assert not native.replayed


def test_a_search_puts_piles_back(tmp_path: Path) -> None:
    path = rules(tmp_path, "none")

    native, python = (
        kibitz.simulate(path, "mcts:iterations=20", games=20, seed=1, jobs=1, engine=name)
        for name in ("native", "python")
    )

    assert dataclasses.replace(native, engine=python.engine, seconds=python.seconds) == python


DEALING = """
class Counting(Pile):
    def draw(self, to, *, refill=None):
        tally("draws")
        return super().draw(to, refill=refill)


class Dealing(Game):
    def __init__(self):
        super().__init__(1)
        self.deck, self.hand, self.counting = Pile(range(40)), Pile([-1]), Counting(range(5))

    def play(self):
        count = roll(41) - 1
        self.deck.deal(self.hand, count)
        is_in_order = self.hand == [-1, *range(39, 39 - count, -1)] and self.deck == list(range(40 - count))
        self.counting.deal(self.hand, 3)
        return is_in_order
"""


@pytest.mark.parametrize("engine", ["native", "python"])
def test_a_deal_is_so_many_draws(engine: str, tmp_path: Path) -> None:
    result = kibitz.simulate(write_rules(tmp_path, DEALING), games=400, seed=1, engine=engine)

    assert result.seats[0].wins == 400
    assert result.tallies["draws"].mean == 3
