"""Large piles that have no order take quicker ways, which must give just what the plain ways give."""

import pytest

import kibitz
from kibitz.engine.native.engine import NativeWorker
from kibitz.rules import dialect, large_piles, pile
from kibitz.rules.loading.open_rules import open_rules
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.state.starting_cards import may_have_a_large_bag

RULES = """
from dataclasses import dataclass

class Token:
    def __init__(self, number):
        self.number = number

@dataclass
class Worn:
    number: int

@dataclass(frozen=True)
class Fixed:
    number: int
    on: object = None

def number(card):
    return {number}

def digest(cards):
    return sum((place + 1) * number(card) for place, card in enumerate(cards))

class Bag(Game):
    def __init__(self):
        super().__init__(1)
        self.bag, self.hand = Pile({cards}, ordered=False), Pile(ordered=False)
        self.row = Pile()

    def note(self, name):
        for each in (self.bag, self.hand, self.row):
            tally(name, digest(each))

    def play(self):
        self.bag.deal(self.hand, 70 + roll(30))
        self.bag.deal(self.hand, 65)
        self.bag.deal(self.row, 129)
        self.note("dealt")
        self.row.shuffle()
        self.row.deal(self.hand, 100)
        self.note("from a deck")
        self.hand.move_all(self.bag)
        for _ in range(180):
            card = self.bag.draw(self.hand)
            {wear}
        self.note("one at a time")
        self.hand.deal(self.bag, len(self.hand))
        self.bag.deal(self.row, len(self.bag))
        self.note("emptied")
        return [roll(1000)]
"""

# Each read comes straight after a long run of draws from the bag to the hand.
READS = """
class Reads(Game):
    def __init__(self):
        super().__init__(1)
        self.bag, self.hand = Pile([n // 2 for n in range(3000)], ordered=False), Pile(ordered=False)
        self.row = Pile()

    def run(self):
        self.bag.deal(self.hand, 99)
        return self.bag.draw(self.hand)

    def play(self):
        tally("count", self.bag.count(self.run()) + 2 * self.hand.count(self.run()))
        self.run()
        tally("in", sum(n in self.bag for n in range(1500)))
        self.run()
        tally("any", sum(any(card == n for card in self.bag) for n in range(1500)))
        self.run()
        tally("extremes", sum(self.bag) + max(self.bag))
        self.run()
        tally("reversed", sum(place * card for place, card in enumerate(reversed(self.hand))))
        self.run()
        tally("text", f"{self.bag}".count("7"))
        self.hand.move(self.run(), self.bag)
        self.run()
        tally("chosen", choose(0, self.hand))
        self.run()
        tally("read by a strategy", choose(0, range(100)))
        for place, card in enumerate(self.bag):
            tally("changed in a loop", card)
            if place < 3:
                self.run()
        self.run()
        self.bag.move_all(self.row)
        self.hand.deal(self.hand, 50)
        return [sum(place * card for place, card in enumerate(self.row + self.hand))]

@strategy
def reader(game, seat, options):
    return options[sum(game.bag) % len(options)]
"""


@pytest.fixture(autouse=True)
def no_replays(monkeypatch):
    monkeypatch.setattr(NativeWorker, "_replay", lambda *_: pytest.fail("native code gave a game up"))


def assert_all_ways_agree(path, monkeypatch, agent="random"):
    def figures(engine):
        result = kibitz.simulate(path, agent, games=3, seed=1, engine=engine)
        return result.seats[0].score.mean, {name: each.mean for name, each in result.tallies.items()}

    native, python = figures("native"), figures("python")
    monkeypatch.setattr(pile, "_MANY", 10**9)
    assert native == python == figures("python")


CARDS = {
    "numbers": ("range(300)", "card", ""),
    "twins": ("[Fixed(n % 7, 'ab'[n % 2]) for n in range(512)]", "card.number", ""),
    "objects that tie": ("[Token(n) for n in range(333)]", "card.number", ""),
    "cards that change": ("[Worn(n) for n in range(300)]", "card.number", "card.number = roll(300)"),
    "some with a part that changes": (
        "[(n % 3, Worn(n) if n % 4 else Fixed(n)) for n in range(300)]",
        "card[1].number",
        "if isinstance(part := card[1], Worn): part.number = roll(300)",
    ),
}


@pytest.mark.parametrize(("cards", "number", "wear"), CARDS.values(), ids=CARDS)
def test_both_engines_give_what_the_plain_way_gives(write, monkeypatch, cards, number, wear):
    assert_all_ways_agree(write(RULES.format(cards=cards, number=number, wear=wear)), monkeypatch)


def test_every_way_to_read_a_pile_sees_the_moves_that_were_put_off(write, monkeypatch):
    assert_all_ways_agree(write(READS), monkeypatch, "reader")


BAG = """
class Bag(Game):
    def __init__(self, tokens=1):
        super().__init__(1)
        self.bag, self.hand = Pile(range(tokens), ordered=False), Pile(ordered=False)

    def play(self):
        tokens = len(self.bag)
        {}
        return [max(self.hand)]
"""
MOVES = [
    "self.bag.deal(self.hand, tokens)",
    "for _ in range(tokens): self.bag.draw(self.hand)",
    "for _ in range(tokens // 100): self.bag.deal(self.hand, 100)",
]


@pytest.mark.parametrize("moves", MOVES)
@pytest.mark.parametrize("lags", [False, True], ids=["as in CPython", "as in native code"])
def test_ten_times_the_tokens_take_far_fewer_than_a_hundred_times_the_comparisons(write, monkeypatch, moves, lags):
    path, made = write(BAG.format(moves)), []
    monkeypatch.setattr(pile, "piles_may_lag", lambda: lags)
    for module in (dialect, large_piles):
        monkeypatch.setattr(module, "comes_before", lambda left, right: made.append(None) or left < right)

    def comparisons(tokens):
        made.clear()
        kibitz.simulate(path, set={"tokens": tokens}, games=1, seed=1, engine="python")
        return len(made)

    # n log n would give 14 times as many.
    assert comparisons(3000) < 20 * comparisons(300)


@pytest.mark.parametrize(
    ("tokens", "moves", "is_large"),
    [
        (30, "pass", False),
        (30, "spare = Pile(ordered=False)", False),
        (30, "spare = Pile(range(9000), ordered=False)", True),
        (9000, "pass", True),
    ],
)
def test_a_game_with_few_cards_is_compiled_without_the_quicker_ways(write, tokens, moves, is_large):
    with open_rules(write(BAG.format(moves)), []) as rules:
        assert may_have_a_large_bag(find_reachable([rules.build({"tokens": tokens})])) is is_large


def test_many_small_deals_from_a_large_bag_stay_native(write):
    result = kibitz.simulate(write(BAG.format(MOVES[-1])), set={"tokens": 50_000}, games=2, seed=1, engine="native")
    assert result.seats[0].score.mean == 49_999
