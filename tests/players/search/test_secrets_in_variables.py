"""Wherever the rules hold a secret, a search player does no better than its seat's knowledge allows."""

from math import sqrt
from pathlib import Path

import pytest

import kibitz
from kibitz import NOBODY, Game, Pile, announce, choose, choose_some, choose_together, pick, roll, strategy

pytestmark = pytest.mark.filterwarnings("error")

FOLDER = Path(__file__).parents[2] / "games" / "secrets"
GAMES = 2000
LEAKS = {
    "secret_in_expression.py": (1 / 4, 11),
    "secret_in_branch.py": (1 / 2, 11),
    "secret_in_local.py:Exc": (1 / 4, 21),
    "secret_in_local.py:Comp": (1 / 4, 36),
}


def assert_share(found, right, games=GAMES):
    # Sound code misses five standard errors for about one seed in 1.7 million.
    assert found == pytest.approx(right, abs=5 * sqrt(right * (1 - right) / games) + 1e-9)


@pytest.mark.parametrize("name", LEAKS)
def test_a_secret_in_a_variable_gives_no_edge_and_check_names_its_line(name):
    right, line = LEAKS[name]

    result = kibitz.simulate(str(FOLDER / name), "mcts:iterations=100", games=GAMES, seed=1, jobs=1)
    faults = kibitz.check(str(FOLDER / name), games=100, seed=1, jobs=1).faults

    assert_share(result.seats[0].score.mean, right)
    assert [(each.kind, each.line) for each in faults] == [("leak", line)]


@pytest.mark.parametrize("name", LEAKS)
def test_nor_does_it_in_rules_that_do_not_compile(name, tmp_path):
    file, _, cls = name.partition(":")
    text = (FOLDER / file).read_text().replace("self.deck.shuffle()", "self.deck.shuffle(); eval('0')")
    (tmp_path / file).write_text(text)
    source, (right, line) = f"{tmp_path / file}{':' * bool(cls)}{cls}", LEAKS[name]

    with pytest.warns(kibitz.KibitzWarning, match="much slower Python engine"):
        result = kibitz.simulate(source, "mc:rollouts=2", games=100, seed=1)
        faults = kibitz.check(source, games=10, seed=1).faults

    assert result.engine == "python"
    assert_share(result.seats[0].score.mean, right, 100)
    assert [(each.kind, each.line) for each in faults] == [("leak", line)]


def test_check_says_that_a_plain_roll_is_seen():
    notes = kibitz.check(FOLDER / "secret_roll.py", games=100, seed=1, jobs=1).notes

    assert [(each.line, "seat 0 is taken to see this roll" in each.message) for each in notes] == [(6, True)]


def test_a_hidden_question_leaves_one_view_to_the_others_and_its_answer_to_its_seat():
    seen = []
    for spot in range(3):
        position = kibitz.start(FOLDER / "secret_choice.py", 1, hide=["stash"])
        position.apply(spot)
        seen.append((str(position.view(1)), str(position.features(1)), *position.history(1)))
        assert position.view(0).variables["play.spot"] == position.features(0).view["play.spot"] == spot

    assert len(set(seen)) == 1


@pytest.mark.parametrize(("agent", "right"), [("mcts", 1 / 4), ("mcts:infer=true", 1 / 2), ("mc:infer=true", 1 / 2)])
def test_only_a_player_that_infers_learns_from_a_named_suit(agent, right):
    result = kibitz.simulate(FOLDER / "named_suit.py", agent, games=GAMES, seed=1, jobs=1)

    assert_share(result.seats[0].win.mean, right)


DOORS = [1, 2, 3, 4]
# The chance that the best guess is right.
WAYS = {
    "unseen roll": 1 / 4,
    "own roll": 1,
    "other's roll": 1 / 4,
    "weighted pick": 1 / 2,
    "choice": 1 / 4,
    "choice seen by the guesser": 1,
    "subset": 1 / 4,
    "together": 1 / 4,
    "announced in part": 1 / 2,
    "announced to another": 1 / 4,
    "one card shown": 1,
    "one card shown to another": 1 / 4,
    "tipped from a bag": 1 / 4,
    "looked at by a strategy": 1 / 4,
}


class Doors(Game):
    def __init__(self):
        super().__init__(2)
        self.bag, self.deck = Pile(DOORS, ordered=False), Pile(seen_by=NOBODY)
        self.hand = Pile(seen_by=1)

    def hide(self, way):
        if way.endswith("roll"):
            return roll(4, seen_by=NOBODY if way == "unseen roll" else 0 if way == "own roll" else 1)
        if way == "weighted pick":
            return pick(DOORS, [1, 3, 1, 1], seen_by=1)
        if way.startswith("choice"):
            return choose(1, DOORS, seen_by=1 if way == "choice" else [0])
        if way == "subset":
            return choose_some(1, DOORS, at_least=1, at_most=1, seen_by=1)[0]
        if way == "together":
            return choose_together({0: [0], 1: DOORS}, about=way, seen_by=NOBODY)[1]
        if way.startswith("announced"):
            door = roll(4, seen_by=NOBODY)
            announce(door % 2, 0 if way == "announced in part" else 1)
            return door
        self.bag.move_all(self.deck)
        if way == "looked at by a strategy":
            choose(1, [0, 1], ask="look")
        self.deck.deal(self.hand, 2)
        if way.startswith("one card"):
            self.hand.show(0 if way == "one card shown" else 1, card=self.hand[0])
        return self.hand[0] if way.startswith("one card") else 0

    def play(self):
        way = pick(list(WAYS))
        door = self.hide(way)
        is_right = choose(0, DOORS) == (door or self.hand[0])
        kibitz.tally("games", at=way)
        kibitz.tally("right", is_right, at=way)
        return [int(is_right), 0.5]


@strategy(ask="look")
def looker(game, seat, options):
    return options[sum(game.deck) % 2]


@pytest.fixture(scope="module")
def guesses():
    return kibitz.simulate(Doors, ["mcts:iterations=200", looker], games=600 * len(WAYS), seed=1, jobs=1)


@pytest.mark.parametrize("way", WAYS)
def test_a_guess_is_as_good_as_what_the_rules_let_the_seat_see(guesses, way):
    right, games = (guesses.tallies[f"{name}[{way}]"].mean * guesses.games for name in ("right", "games"))

    assert guesses.engine == "native"
    assert_share(right / games, WAYS[way], games)


def test_both_engines_deal_by_replay_alike():
    python, native = (
        kibitz.simulate(Doors, ["mc:rollouts=2", looker], games=60, seed=2, jobs=1, engine=engine)
        for engine in ("python", "native")
    )

    assert (python.tallies, python.seats, python.rollouts) == (native.tallies, native.seats, native.rollouts)


class Prize(Game):
    def play(self):
        return roll(4, seen_by=NOBODY) == choose(0, DOORS)


def test_the_solver_does_not_see_a_secret_outcome():
    assert kibitz.solve(Prize).seats[0].win == pytest.approx(1 / 4)
