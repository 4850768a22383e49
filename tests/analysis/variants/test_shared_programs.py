"""Rows that differ only in numbers share a program, and each still gives what `simulate` gives."""

import pytest

import kibitz
from kibitz.engine.native.engine import NativeWorker

FIGURES = ("games", "unfinished", "seats", "teams", "tied", "decisions", "options", "tallies")

EVERYWHERE = """
    import functools
    from collections import Counter, OrderedDict, deque
    from dataclasses import dataclass
    from typing import NamedTuple

    class Coin(NamedTuple):
        name: str
        worth: int

    @dataclass(frozen=True)
    class Card:
        name: str
        cost: int

    class Slotted:
        __slots__ = ("size",)

    def plus(a, b, *, c=0):
        return a + b + c

    class Everywhere(Game):
        def __init__(self, n: int = 1, rate: float = 0.5):
            global LIMIT
            super().__init__(2)
            LIMIT = n + 1
            self.written, self.fixed, self.derived, self.is_odd = n, n * 100, rate * n, n % 2 == 1
            self.listed, self.long = [n, 7, -n], tuple(range(n, n + 12))
            self.nested, self.mixed = (1, (n, "x")), [None, n, "x", (n, rate), rate]
            self.prices, self.ordered, self.queue = {"a": n, "b": 2}, OrderedDict(a=n), deque([n, 2])
            self.coins, self.faces = Counter({Coin("gold", n): 3, Coin("tin", 1): n}), range(n, n + 4)
            self.supply = {Card("mill", n): n + 1, Card("farm", 2): 1}
            self.deck, self.hand = Pile([*self.supply, Card("well", 3 * n)]), Pile()
            self.slotted = Slotted()
            self.slotted.size = n
            self.closure, self.default = lambda x: x * n, lambda x, by=n: x - by
            self.partial = functools.partial(plus, n, c=2 * n)
            self.twins = Coin("gold", n), Coin("gold", 2)

        def play(self):
            self.written += roll(LIMIT)
            self.queue.append(self.written)
            self.deck.shuffle()
            card, coin, thing = self.deck.draw(self.hand), pick(list(self.coins)), pick(self.mixed)
            tally("card", card.cost + self.supply.get(card, 0), at=card)
            tally("coin", self.coins[coin], at=coin)
            tally("thing", at=thing)
            tally("long", at=self.long)
            tally(f"named {self.fixed}", self.derived + self.is_odd)
            tally("constant keys", self.listed[0] + self.prices["a"] + self.nested[1][0] + self.long[3])
            tally("other keys", pick(self.listed) + self.prices[pick(["a", "b"])] + pick(self.long))
            tally("containers", self.ordered["a"] + self.queue.popleft() + pick(self.faces) + self.slotted.size)
            tally("functions", self.closure(3) + self.default(10) + self.partial(1))
            tally("equal", self.twins[0] == self.twins[1])
            return [self.written + choose(0, [0, 1, 2, 3]), choose(1, [1, 2, 3, 4]) + self.fixed // 100]

    @strategy
    def nth(game, seat, options, *, place: int = 0, word: str = "x"):
        return options[place] if word == "x" else options[0]

    @strategy
    class Keeper:
        def __init__(self, place: int = 0):
            self.place = place

        def choose(self, game, seat, options):
            self.place += 1
            return options[self.place % len(options)]
"""


def figures(result):
    return {name: getattr(result, name) for name in FIGURES}


def check_rows(result, game, agents=lambda values: None, *, engine="python", names=None):
    for row in result.rows:
        settings = {name: value for name, value in row.set.items() if names is None or name in names}
        alone = kibitz.simulate(game, agents(row.set), set=settings, games=row.games, seed=result.seed, engine=engine)
        # A row also lists, at 0, the tallies that only other rows have.
        own = {name: tally for name, tally in row.tallies.items() if name in alone.tallies or tally.mean or tally.sd}
        assert figures(row) | {"tallies": own} == figures(alone), row.set


@pytest.fixture
def no_replays(monkeypatch):
    """A game that CPython plays again would be right whatever the shared program did."""
    monkeypatch.setattr(NativeWorker, "_replay", lambda *_: pytest.fail("a game was replayed"))


def test_numbers_are_slots_wherever_they_lie(write, compiles, no_replays):
    game = write(EVERYWHERE)
    vary = ["n=2,3,300", "rate=0.5,-0.0", "nth.place=0,2", "Keeper.place=1,2"]
    result = kibitz.sweep(game, vary, ["nth:word=x", "Keeper"], games=30, seed=1, engine="native")

    def agents(values):
        return [f"nth:word=x,place={values['nth.place']}", f"Keeper:place={values['Keeper.place']}"]

    assert (len(result.rows), len(compiles)) == (24, 1)
    check_rows(result, game, agents, names=("n", "rate"))


def test_strings_and_enum_members_are_slots_too(write, compiles, no_replays):
    game = write("""
        from dataclasses import dataclass
        from enum import Enum, IntEnum

        class Pace(Enum):
            SLOW, BRISK, FAST = 1, 2, 6

        class Size(IntEnum):
            LARGE, SMALL = 5, 2

        @dataclass(frozen=True)
        class Card:
            name: str
            worth: int

        BONUS = {"ash": 1, "elm": 10, "oak": 100}

        class Woods(Game):
            def __init__(self, wood: str = "ash", pace: Pace = Pace.SLOW):
                super().__init__(1)
                self.wood, self.pace, self.size = wood, pace, Size.LARGE if wood == "elm" else Size.SMALL
                self.mixed, self.changed = [None, 3, (wood, pace), wood.upper()], wood
                self.deck = Pile([Card(wood, 1), Card(wood, 1), Card("elm", 1)])
                self.hand = Pile(ordered=False)

            def play(self):
                self.deck.shuffle()
                self.deck.deal(self.hand, 2)
                if roll(2) == 1:
                    self.changed = "oak"
                tally("thing", at=pick(self.mixed))
                tally(f"{self.changed} {self.pace.name}", len(set(self.hand)) + (self.wood < "f") + self.size)
                return [BONUS[self.changed] * self.pace.value + choose(0, [0, 1])]

        @strategy
        def side(game, seat, options, *, end: str = "low"):
            return options[0 if end == "low" else -1]
    """)
    vary = ["wood=ash,elm,oak", "pace=SLOW,FAST", "side.end=low,high"]
    result = kibitz.sweep(game, vary, "side", games=40, seed=1, engine="native")
    assert (len(result.rows), len(compiles)) == (12, 1)
    check_rows(result, game, lambda values: f"side:end={values['side.end']}", names=("wood", "pace"))


def test_a_row_is_what_simulate_gives_on_both_engines(compiles):
    vary = {"ravens": [5, 9], "fruit": [4, 10]}
    native = kibitz.sweep("orchard", vary, "fullest", games=300, seed=2)
    assert len(compiles) == 1
    check_rows(native, "orchard", lambda _: "fullest")
    assert figures(native.rows[1]) == figures(kibitz.simulate("orchard", "fullest", set="ravens=5", games=300, seed=2))
    python = kibitz.sweep("orchard", vary, "fullest", games=300, seed=2, engine="python")
    assert [(figures(row), row.difference) for row in python.rows] == [
        (figures(row), row.difference) for row in native.rows
    ]


def test_other_values_need_no_new_program(compiles):
    kibitz.sweep("pig", "target=10,20", games=10)
    kibitz.sweep("pig", "target=1000..1003", games=10)
    assert len(compiles) == 1


def test_a_cache_that_cannot_be_written_costs_one_compile(compiles, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "file" / "cache"))
    kibitz.sweep("pig", "target=10..13", games=10)
    assert len(compiles) == 1


def test_each_shape_compiles_once(compiles, no_replays):
    result = kibitz.sweep("pig", ["players=2,3", "target=20,30", "at=10,15"], "hold", games=50, seed=3)
    assert len(compiles) == 2
    check_rows(result, "pig", lambda values: f"hold:at={values['at']}", names=("players", "target"))


def test_recycle_constants_share_a_program(compiles, no_replays):
    result = kibitz.sweep("pairs_recycle", ["LIMIT=8,12", "BURN=0,5"], games=10, seed=4)
    assert len(compiles) == 1
    check_rows(result, "pairs_recycle")


def test_search_players_share_a_program(compiles, no_replays):
    result = kibitz.sweep("pig", ["target=8,12", "rollouts=2,3"], "mc", games=5, seed=5)
    assert len(compiles) == 1
    check_rows(result, "pig", lambda values: f"mc:rollouts={values['rollouts']}", names=("target",))


def test_a_number_that_the_compiler_needs_is_compiled_in(write, compiles):
    game = write("""
        class Talkative(Game):
            def __init__(self, level=0):
                self.level = level
            def play(self):
                if self.level > 5:
                    print("hello")
                return roll(6) > self.level
    """)
    result = kibitz.sweep(game, "level=1,2", games=50, seed=6, engine="native")
    assert [source.varying is not None for source in compiles] == [True, False, False]
    check_rows(result, game)


def test_a_set_whose_order_the_number_decides_is_compiled_in(write):
    game = write("""
        from dataclasses import dataclass

        @dataclass(frozen=True)
        class Card:
            cost: int
            name: str

        class Shop(Game):
            def __init__(self, cost=1):
                self.card = Card(cost, "a")
                self.cards = {self.card, Card(5, "b")}
            def play(self):
                return [next(iter(self.cards)).cost]
    """)
    result = kibitz.sweep(game, "cost=1,9", games=2, engine="native")
    assert [row.seats[0].score.mean for row in result.rows] == [1, 5]


def test_an_init_that_changes_its_module_cannot_reach_the_next_row(write):
    game = write("""
        PRIZES = [1]

        class Greedy(Game):
            def __init__(self, more=0):
                PRIZES[0] += more
            def play(self):
                return [PRIZES[0]]
    """)
    assert [row.seats[0].score.mean for row in kibitz.sweep(game, "more=1..3", games=2).rows] == [2, 3, 4]
