"""`--set Hag.cost=7` gives the game that the designer would get by writing the card so."""

import pickle
from collections import Counter
from typing import NamedTuple

import pytest

import kibitz
from kibitz import Game, KibitzError, KibitzWarning, Pile
from kibitz.rules.loading.open_rules import open_rules

KINDS = {
    "dataclass": "@dataclass(frozen=True, order=True)\nclass Card:\n    name: str\n    cost: int = 1",
    "slots": "@dataclass(slots=True)\nclass Card:\n    name: str\n    cost: int = 1",
    "named tuple": "class Card(NamedTuple):\n    name: str\n    cost: int = 1",
    "object": "class Card:\n    def __init__(self, title, cost=1):\n        self.title, self.cost = title, cost",
    "printed": "@dataclass(frozen=True)\nclass Card:\n    word: str\n    cost: int = 1\n"
    "    def __str__(self):\n        return self.word",
}
CARDS = "(Card('Old Hag', 5), Card('Imp'), Card('Old Hag', 5))"


def rules(write, kind, top, init):
    return write(
        f"\nfrom dataclasses import dataclass\nfrom enum import Enum\nfrom typing import NamedTuple\n{kind}\n{top}\n"
        "class Shop(Game):\n"
        f"    def __init__(self):\n        super().__init__(1)\n        {init}\n"
        "    def play(self):\n        return [self.total]\n"
    )


def score(game, settings=None):
    return kibitz.simulate(game, set=settings, games=1, engine="python").seats[0].score.mean


@pytest.mark.parametrize("kind", KINDS)
def test_init_sees_the_change_in_cards_from_the_top_of_the_file(write, kind):
    game = rules(write, KINDS[kind], f"DECKS = {{'a': {CARDS}}}", "self.total = sum(c.cost for c in DECKS['a'])")

    assert [score(game, each) for each in (None, "old_hag.cost=7", ["Old Hag.Cost=0", "imp.cost=2"])] == [11, 15, 2]


@pytest.mark.parametrize("kind", list(KINDS)[:-1])
def test_and_in_cards_that_it_makes(write, kind):
    game = rules(write, KINDS[kind], "", f"self.total = sum(c.cost for c in {CARDS})")

    assert score(game, "Old Hag.cost=7,Imp.cost=3") == 17


@pytest.mark.parametrize(
    ("top", "total"),
    [
        ("CARDS = [{'name': 'Hag', 'cost': 5}]", "CARDS[0]['cost']"),
        ("CARDS = {'Hag': {'cost': 5}, 'Imp': {'cost': 1}}", "CARDS['Hag']['cost']"),
        (
            "class Card(Enum):\n    HAG = 5, 0\n    def __init__(self, cost, points):\n        self.cost = cost",
            "Card.HAG.cost",
        ),
        (f"{KINDS['dataclass']}\nHAG = Card('Hag', 5)\nSTOCK = {{HAG: 0}}", "STOCK[HAG] + HAG.cost"),
    ],
)
def test_other_ways_to_write_a_card(write, top, total):
    assert score(rules(write, "", top, f"self.total = {total}"), "Hag.cost=7") == 7


def test_a_sheet_is_read_as_if_it_had_been_edited():
    with open_rules("river_barons") as opened:
        game = opened.build("Hag.cost=7,Penny.copies=20,Levee.copies=0,Echo.effect=none")

    supply = {card.name: (card.cost, len(pile), card.effect) for card, pile in game.supply.items()}
    assert (supply["Hag"], supply["Penny"], supply["Echo"]) == ((7, 10, "curse"), (0, 6, None), (4, 10, None))
    assert "Levee" not in supply


class Card(NamedTuple):
    cost: int
    name: str


DECK = [Card(5, "Hag")] * 3 + [Card(6, "Imp")]


class Piles(Game):
    def __init__(self):
        super().__init__(1)
        self.deck, self.bag, self.tokens = Pile(DECK), Pile(DECK * 2, ordered=False), Pile(["gem", "ore"])
        self.deck.shuffle()

    def play(self):
        kibitz.choose(0, [0, 1])
        return [DECK[0].cost + 10 * len(self.deck)]


@pytest.mark.parametrize("copies", [0, 1, 5])
def test_each_pile_gets_so_many_copies_and_the_module_is_put_back(copies):
    with open_rules(Piles) as opened:
        game = opened.build({"Hag.copies": copies, "Hag.cost": 9, "gem.copies": 2})

    assert Counter(game.deck._cards) == Counter({Card(9, "Hag"): copies, Card(6, "Imp"): 1})
    assert game.deck._loose == copies + 1
    assert list(game.bag) == [Card(6, "Imp")] * 2 + [Card(9, "Hag")] * copies
    assert list(game.tokens) == ["gem", "gem", "ore"]
    assert DECK[0] == Card(5, "Hag")


def test_a_position_keeps_its_cards():
    position = kibitz.start(Piles, 1, set="Hag.cost=9,Hag.copies=1", engine="python")

    for each in (pickle.loads(pickle.dumps(position)), position):
        each.apply_index(0)
        assert each.scores == [29]


def test_a_sweep_varies_a_card():
    result = kibitz.sweep(Piles, ["Hag.cost=3..4", "hag.copies=0,2"], games=2, seed=1)

    assert [(*row.set.values(), row.seats[0].score.mean) for row in result.rows] == [
        (3, 0, 13),
        (3, 2, 33),
        (4, 0, 14),
        (4, 2, 34),
    ]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("Hog.cost=1", "no card named 'Hog'\nDid you mean 'Hag'"),
        ("Hag.cots=1", "the card Hag has no field 'cots'\nDid you mean 'cost'"),
        ("Hag.cost=dear", "the card Hag needs a whole number for cost, not 'dear'"),
        ("Hag.copies=-1", "Hag.copies must be a whole number from 0 to 100,000"),
        ("Hag.cost=1,hag.cost=2", "Hag.cost and hag.cost are the same setting"),
    ],
)
def test_a_faulty_setting_is_refused(setting, cause):
    with pytest.raises(KibitzError, match=cause):
        score(Piles, setting)


def test_a_line_that_the_change_cannot_reach_is_named(write):
    game = write("""
        from typing import NamedTuple
        class Card(NamedTuple):
            name: str
            cost: int
        DECK = [Card("Hag", 5)]
        PRICES = [card.cost for card in DECK]

        class Shop(Game):
            def play(self):
                return [DECK[0].cost + PRICES[0] + self.summon().cost]

            def summon(self):
                return Card("Hag", 5)
        """)

    with pytest.warns(KibitzWarning) as caught:
        score(game, "Hag.cost=7")

    assert [str(each.message).partition("rules.py:")[2][:22] for each in caught] == [
        "7: this line read each",
        "14: a card that is mad",
    ]
