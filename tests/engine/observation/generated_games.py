"""Writes small games that are full of secrets of every kind, from a seed."""

from random import Random
from textwrap import indent

HEAD = """\
from typing import NamedTuple

from kibitz import *


class Card(NamedTuple):
    rank: int
    suit: str


class Token:
    def __init__(self, worth):
        self.worth = worth


class Generated(Game):
    def __init__(self):
        super().__init__({players})
        self.deck = Pile({cards}, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat, ordered={ordered}) for seat in range({players})]
        self.down, self.up = Pile(seen_by=NOBODY), Pile()
        self.cups = [Dice(3, seen_by=seat) for seat in range({players})]
        self.points, self.plans, self.notes = [0] * {players}, [0] * {players}, {{}}
        self.tokens, self.last = [Token(0)], None

    def refill(self, hand):
        while len(hand) < 2 and (self.deck or self.up):
            self.deck.draw(hand, refill=self.up)

    def play(self):
        self.deck.shuffle()
        kept = 0
        for turn in range(7):
            seat, other = turn % {players}, (turn + 1) % {players}
            hand, theirs = self.hands[seat], self.hands[other]
            self.refill(hand)
            self.refill(theirs)
            way = roll({ways}) if hand and theirs else 0
{body}
            self.points[seat] += choose(seat, [0, 1], ask="gain")
        return [points + kept + self.tokens[-1].worth for points in self.points]
"""
CARDS = ["[Card(rank, suit) for rank in (1, 2, 3) for suit in 'abc']", "[Card(rank, 'a') for rank in (1, 2, 3)] * 3"]
MOVES = [
    "hand.move(choose(seat, hand), self.up)",
    "hand.move(choose(seat, hand), self.down)",
    "hand.move(choose(seat, sorted(set(hand))), theirs)",
    "card = choose(seat, hand)\nchoose(other, ['wait', 'hurry'])\nhand.move(card, self.up)",
    "for card in choose_some(seat, hand, at_most=1):\n    hand.move(card, self.down)",
    "picks = choose_together({seat: hand, other: theirs}, about=turn)\nhand.move(picks[seat], self.up)\n"
    "theirs.move(picks[other], self.down)",
    "pass_round(self.hands)",
    "hand.move_all(self.deck)",
    "self.down.move_all(self.deck)\nself.deck.shuffle()",
    "self.down.move_all(hand)",
    "theirs.draw(hand)",
    "hand.show(other)",
    "hand.show(other, card=choose(seat, hand, seen_by=other))",
    "if self.deck:\n    self.deck.show(seat, card=self.deck.top)",
    "self.cups[seat].roll(2)",
    "self.cups[other].show(seat)",
    "announce(max(hand).rank)",
    # Secrets outside piles and dice.
    "kept = sum(card.rank for card in hand)",
    "self.last = min(theirs)",
    "self.plans[seat] = choose(seat, range(3), ask='plan', seen_by=seat)",
    "self.notes[turn % 2] = roll(3, seen_by=seat)",
    "self.tokens.append(Token(pick([1, 2], [2, 1], seen_by=NOBODY)))",
    "if min(hand).rank == 1:\n    choose(other, ['x', 'y'])\nelse:\n    kept += choose(other, ['x', 'y']) == 'x'",
    "kept += min(hand).rank == choose(other, [1, 2, 3], ask='guess')",
    "self.down.move_all(self.deck)\nif self.deck:\n    self.deck.move(min(self.deck), self.up)",
]


def rules_text(seed):
    random = Random(seed)
    # Three games in a row have every move between them.
    moves = Random(seed // 3).sample(MOVES, len(MOVES))[seed % 3 :: 3]
    branches = [f"if way == {number}:\n{indent(move, '    ')}" for number, move in enumerate(moves, 1)]
    return HEAD.format(
        players=random.choice([2, 3]),
        cards=CARDS[seed % 2],
        ordered=random.random() < 0.5,
        ways=len(moves),
        body=indent("\n".join(branches), " " * 12),
    )
