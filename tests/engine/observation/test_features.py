"""What a seat's features are called, and what they tell."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

import kibitz
from kibitz import NOBODY, Game, Pile, announce, choose, choose_some, roll

LEDUC = Path(__file__).parents[2] / "games" / "leduc.py"
ONE_TRICK = LEDUC.with_name("one_trick.rcy")


def played(game, moves, seed=1, **arguments):
    position = kibitz.start(game, seed, **arguments)
    for move in range(moves):
        position.apply_index(move * 7 % len(position.options))
    return position


def counts(features, holder):
    prefix = f"{holder} has "
    return {name.removeprefix(prefix): value for name, value in features.items() if name.startswith(prefix)}


def test_seats_are_counted_on_from_the_one_that_looks():
    position = played("hearts", 22)
    for seat in range(4):
        view, features = position.view(seat), position.features(seat).view

        assert [features[f"points[{name}]"] for name in ("me", "+1", "+2", "+3")] == (view.points * 2)[seat : seat + 4]
        assert counts(features, "hands[me]").keys() == {f"Card({c.rank}, {c.suit.name})" for c in view.hands[seat]}
        assert len(counts(features, "unseen")) == 52 - 22 - len(view.hands[seat])
        assert bool(position.features(seat).options) == (seat == position.seat)


def test_the_latest_choices_are_remembered_with_who_made_them():
    position = played("hearts", 1)
    card = position.labels[0]
    position.apply(card)
    features = position.features().view

    assert features[f"recent[0] = {card}"] == features["recent[0] is +3"] == 1
    assert features["recent[1] = Card(2, CLUBS)"] == features["recent[1] is +2"] == 1


def test_a_seat_counts_what_each_deck_builder_owns_and_what_is_left_in_its_own_deck():
    for moves in (30, 61, 92):
        position = played("river_barons", moves)
        seat, features = position.seat, position.features().view
        game = position.walk.look(position.seed, position.stop, lambda twin: twin.views.game)
        with position.walk._rules.in_force():
            piles = [[baron.deck, baron.hand, baron.table, baron.discard] for baron in game.barons]
            cards = [[Counter(card.name for card in pile._cards) for pile in each] for each in piles]

        assert counts(features, "all piles[me]") == sum(cards[seat], Counter())
        assert counts(features, "all piles[+1]") == sum(cards[1 - seat], Counter())
        assert counts(features, "barons[me].deck") == cards[seat][0]


def test_plain_cards_are_added_up_in_each_pile_and_richer_ones_for_each_owner():
    hearts, barons = played("hearts", 22), played("river_barons", 92)
    hand, features = hearts.view(1).hands[1], hearts.features(1).view
    suits = {name.rpartition(".")[2]: n for name, n in features.items() if name.startswith("hands[me] total.suit")}

    assert suits == Counter(card.suit.name for card in hand)
    assert features["hands[me] total.rank"] == sum(card.rank for card in hand)
    assert not [name for name in features if name.startswith("hands[+1] total")]

    features, points = barons.features().view, {"Bog": -1, "Croft": 1, "Manor": 3, "Barony": 6}
    for owner in ("all piles[me]", "all piles[+1]"):
        owned = counts(features, owner)
        assert features.get(f"{owner} total.points", 0) == sum(owned.get(name, 0) * n for name, n in points.items())
        assert features[f"{owner} total.kind = money"] == sum(owned.get(n, 0) for n in ("Penny", "Florin", "Ducat"))
    assert not [name for name in features if "discard total" in name]


class Ware(NamedTuple):
    name: str
    cost: int


class Stall:
    def __init__(self, stock):
        self.stock = stock


class Market(Game):
    def __init__(self):
        super().__init__(2)
        self.deck = Pile([Ware("silk", 5), Ware("salt", 1), Ware("tea", 3), Ware("tin", 2)], seen_by=NOBODY)
        self.row, self.stalls, self.prices = Pile(), [], {"north": 1, "south": 2, "east": 3}

    def play(self):
        self.deck.shuffle()
        for turn in range(4):
            self.deck.draw(self.row)
            self.stalls.append(Stall(10 + turn))
            self.stalls[choose(0, range(len(self.stalls)), ask="index")].stock += 100
            choose(0, self.stalls, ask="object").stock += 1000
            self.prices[choose(0, list(self.prices), ask="key")] += 1
            choose(0, [ware.name for ware in self.row], ask="name")
            announce(len(choose_some(0, [4, 4, 6], ask="some")))
        return [0, 0]


@pytest.mark.parametrize("engine", ["native", "python"])
def test_an_option_brings_the_thing_that_it_stands_for(engine):
    position, found = kibitz.start(Market, 1, engine=engine), {}
    for _ in range(13):
        found[position.ask] = position.features()
        position.apply_index(0)
    ware = position.view().row[1]

    assert [each["option(index) → stalls[].stock"] for each in found["index"].options] == [1110, 11]
    assert [each["option(object) → stalls[].stock"] for each in found["object"].options] == [1210, 11]
    assert [each["option(key) → prices[]"] for each in found["key"].options] == [2, 2, 3]
    assert found["name"].options[1] == {f"option(name) = {ware.name}": 1, "option(name).cost": ware.cost}
    assert counts(found["some"].view, "taken so far") == {"4": 1}
    assert counts(found["some"].view, "still to ask about") == {"6": 1}
    assert found["index"].view["recent[0] = 3"] == found["index"].view["recent[0] is nobody"] == 1


def added(first, second, *, third):
    return first + second + third


class Midway(Game):
    def play(self):
        row, base, extra, spent = [roll(6), roll(6)], roll(6), roll(6), roll(6)
        total = row[choose(0, range(2))]
        total += choose(0, [1, 2])
        pair = base, (spent + 1) * choose(0, [1, 2])
        return [added(total, extra, third=choose(0, [1, 2])) + pair[0] + pair[1]]


def test_both_engines_show_the_locals_that_a_statement_has_read_and_not_yet_used():
    for moves, shown in enumerate([{"row", "spent"}, {"total", "spent"}, {"base", "total"}, {"total", "extra"}]):
        native, python = (played(Midway, moves, engine=each).features().view for each in ("native", "python"))
        ours, theirs = ({re.match(r"play\.(\w+)|", name)[1] for name in view} for view in (native, python))
        assert ours == theirs >= shown


@pytest.mark.parametrize("game", ["hearts", "tall_tales", ONE_TRICK])
def test_rules_that_do_not_compile_would_have_the_same_features(game):
    native, python = (played(game, 1 if game == ONE_TRICK else 9, engine=engine) for engine in ("native", "python"))
    ours, theirs = native.features(), python.features()

    assert native.walk._feature_host(natively=True).is_native
    # CPython also lists what never changes, and with fewer trials it may take other numbers for seats.
    assert {item for item in ours.view.items() if " is " not in item[0]} <= theirs.view.items()
    assert all(one.items() <= other.items() for one, other in zip(ours.options, theirs.options, strict=True))


KUHN_ACTIONS = {"check": 0, "fold": 0, "bet": 1, "call": 1}
LEDUC_ACTIONS = {"fold": 0, "call": 1, "raise": 2}


@pytest.mark.parametrize(
    ("game", "theirs", "actions", "count"),
    [("kuhn_poker", "kuhn_poker", KUHN_ACTIONS, 12), (LEDUC, "leduc_poker(suit_isomorphism=True)", LEDUC_ACTIONS, 288)],
)
def test_information_states_are_those_of_openspiels_own_games(game, theirs, actions, count):
    pyspiel, triples = pytest.importorskip("pyspiel"), set()

    def walk(position, state):
        assert position.over == state.is_terminal()
        if position.seat is not None:
            assert position.seat == state.current_player()
            triples.add((state.information_state_string(), str(position.features()), tuple(position.history())))
        for option in position.options:
            child = position.copy()
            child.apply(option)
            walk(child, state.child(int(option) - 1 if position.chance else actions[option]))

    walk(kibitz.start(game, explicit_chance=True), pyspiel.load_game(theirs).new_initial_state())

    assert [len(set(column)) for column in zip(*triples, strict=True)] == [len(triples)] * 3 == [count] * 3


class Stalls(Game):
    def __init__(self):
        super().__init__(players=1)
        self.stalls = {"fig": Pile(["fig"] * 3), "nut": Pile(["nut", "fig", "nut"])}

    def play(self):
        return [len(self.stalls[choose(0, list(self.stalls))])]


def test_an_open_pile_of_copies_of_its_own_key_is_told_by_its_size_alone():
    features = kibitz.start(Stalls, 1).features()
    fig, nut = features.options

    assert {name: value for name, value in features.view.items() if "[fig]" in name} == {"stalls[fig] size": 3}
    assert counts(features.view, "stalls[nut]") == {"nut": 2, "fig": 1}
    assert fig == {"option = fig": 1, "option → stalls[] size": 3}
    assert counts(nut, "option → stalls[]") == {"nut": 2, "fig": 1}


class Partners(Game):
    def __init__(self):
        super().__init__(4)
        self.teams = [[0, 3], [1, 2]]
        self.sheets, self.bags, self.plans = [[], []], {0: 0, 1: 0}, [0, 0]

    def play(self):
        self.plans[1] = roll(6, seen_by=[1, 2])
        for seat in range(4):
            team = seat in self.teams[1]
            self.sheets[team].append(choose(seat, [10 * seat + 1, -200]))
            self.bags[team] += seat
        return [sum(self.sheets[seat in self.teams[1]]) + self.plans[1] for seat in range(4)]


def test_teams_are_counted_on_from_the_seats_own_and_a_list_of_numbers_has_a_total():
    position = kibitz.start(Partners, 1)
    for _ in range(3):
        position.apply_index(0)
    partner, rival = (position.features(seat).view for seat in (3, 2))

    assert partner["sheets[my team] total"] == rival["sheets[team +1] total"] == 1
    assert partner["sheets[team +1] total"] == rival["sheets[my team] total"] == 11 + 21
    assert partner["bags[team +1]"] == rival["bags[my team]"] == 3
    assert 1 <= rival["plans[my team]"] <= 6 and "plans[team +1]" not in partner


class Garden(Game):
    def __init__(self):
        super().__init__(2)
        self.beds = [{(0, 0): "rose"}, {(0, 0): "weed"}]
        self.paths = {(5, 5)}
        self.owners = [[-2, -1, -1, -1] for _ in range(3)]

    def play(self):
        for seat in (0, 1, 0, 1, 0, 1):
            around = {(x + 1, y) for x, y in self.beds[seat]} | {(x, y + 1) for x, y in self.beds[seat]}
            self.beds[seat][choose(seat, sorted(around - self.beds[seat].keys()), ask="plant")] = "iris"
            _, row, column = choose(seat, [("claim", r, c) for r in range(3) for c in range(4)], ask="claim")
            self.owners[row][column] = seat
            self.paths.add(choose(seat, [(x + 1, y) for x, y in sorted(self.paths)], ask="pave"))
        return [len(each) for each in self.beds]


def test_a_square_brings_what_lies_on_it_and_next_to_it():
    def around(label):
        found = position.features().options[position.labels.index(label)]
        position.apply(label)
        return {name.partition(")")[2]: value for name, value in found.items() if "→" in name or " is paths" in name}

    position = kibitz.start(Garden, 1)

    assert around("(1, 0)") == {" above or below → beds[][] = rose": 1}
    assert around("(claim, 0, 1)")[" beside → owners[][] = -2"] == 1
    assert around("(6, 5)") == {" above or below is paths": 1}
    assert around("(0, 1)") == {" beside → beds[][] = weed": 1}
    claim = around("(claim, 1, 1)")
    assert claim[" above or below → owners[][] is +1"] == claim[" → owners[][] = -1"] == 1
    assert " beside → owners[][] is +1" not in claim
