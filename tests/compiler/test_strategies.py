"""Strategies that search, and what they and the rules do with memory."""

from pathlib import Path
from textwrap import dedent

import pytest

from kibitz.compiler import block
from tests.compiler.engines import figures, play_both, write_rules

RULES = """
import copy
from collections import defaultdict

class Heaps(Game):
    def __init__(self):
        super().__init__(2)
        self.heaps = [[], []]
        self.history = []
        self.taken = defaultdict(int)
        self.marks = defaultdict(list)

    def moves(self):
        return [(index, count) for index, heap in enumerate(self.heaps) for count in (1, 2) if count <= len(heap)]

    def take(self, index, count):
        self.history.append((index, [self.heaps[index].pop() for _ in range(count)]))

    def undo(self):
        index, stones = self.history.pop()
        self.heaps[index].extend(reversed(stones))

    def play(self):
        for heap in self.heaps:
            heap += [roll(9) for _ in range(1 + roll(2))]
        seat = 0
        while moves := self.moves():
            self.take(*choose(seat, moves))
            self.taken[seat] += sum(self.history[-1][1])
            tally("keys", len(self.taken) + len(self.marks))
            self.marks[roll(3)].append(seat)
            seat = 1 - seat
        return [self.taken[0], self.taken[1]]

def worth(game, move):
    game.take(*move)
    gain = sum(game.history[-1][1]) - max((worth(game, reply) for reply in game.moves()), default=0)
    game.undo()
    return gain

@strategy
def undoing(game, seat, options):
    return max(options, key=lambda move: worth(game, move))

@strategy
def copying(game, seat, options):
    return max(options, key=lambda move: worth(copy.deepcopy(game), move))

@strategy
def peeking(game, seat, options):
    return options[(game.taken[7] + len(game.marks[seat]) + len(game.taken)) % len(options)]

def churn(size):
    rows = [[size] * 1000 for _ in range(size)]
    return sum(row[-1] for row in sorted(rows, key=len))

@strategy
def wasteful(game, seat, options):
    return options[sum(churn(20 + roll(5)) for _ in range(40)) % len(options)]

def note(notes, options):
    notes.append([list(move) for move in sorted(options, key=sum)])
    return churn(3)

@strategy
class Remembering:
    def __init__(self):
        self.notes = []

    def choose(self, game, seat, options):
        note(self.notes, options)
        churn(4)
        return options[sum(sum(move) for moves in self.notes for move in moves) % len(options)]
"""


@pytest.mark.parametrize("agent", ["undoing", "copying", "peeking", "wasteful", "Remembering"])
def test_a_strategy_plays_natively_in_little_memory(
    agent: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    for limit in ("FIRST_HEAP", "LARGEST_HEAP"):
        monkeypatch.setattr(block, limit, 1 << 19)

    python, native = play_both(write_rules(tmp_path, RULES), 10, agent)

    assert figures(native) == figures(python)
    assert native.replayed == 0


def test_the_rules_queries_give_their_memory_back_and_other_calls_keep_theirs(tmp_path, monkeypatch):
    for limit in ("FIRST_HEAP", "LARGEST_HEAP"):
        monkeypatch.setattr(block, limit, 1 << 19)
    rules = """
    from collections import Counter

    class Shop(Game):
        def __init__(self):
            super().__init__(1)
            self.purse, self.sums, self.bills = Counter(), [], []

        def lacks(self, price):
            return (Counter(list(range(price)) * 2) - self.purse).total()

        def note(self, price):
            self.sums.append((Counter(list(range(price)) * 3) - self.purse).total())

        def bill(self, price):
            self.bills.append(Counter(list(range(price)) * 4) - self.purse)

        def play(self):
            for turn in range(3000):
                self.purse[roll(9)] = self.lacks(roll(9)) % 3
                if turn % 100 == 0:
                    self.note(roll(9))
                    self.bill(roll(9))
            return [sum(self.sums) + 1000 * sum(bill.total() for bill in self.bills)]
    """

    python, native = play_both(write_rules(tmp_path, dedent(rules)), 2)

    assert figures(native) == figures(python)
    assert native.replayed == 0
