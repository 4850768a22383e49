"""A user's own Python object as an agent."""

import functools
from dataclasses import dataclass, replace

import numpy as np
import pytest

import kibitz
from kibitz import NOBODY, Game, KibitzError, Pile, choose, choose_together, compare, pick, roll, simulate, solve, tally
from kibitz.games.pig import Pig

pytestmark = pytest.mark.filterwarnings("error")

SHORT = {"target": 15}


@dataclass
class Net:
    """Holds at the stake that its weights say, and counts its questions."""

    weights: np.ndarray
    asked: int = 0

    def __call__(self, view):
        self.asked += 1
        return view.options[np.argmax([self.weights.sum() - 0.5, view.at_stake])]

    def peeking(self, game, seat, options):
        self.asked += 1
        return options[int(game.at_stake >= self.weights.sum())]


class Module:
    """Laid out as a neural network library lays out its own."""

    def __call__(self, *arguments, **named):
        return self.forward(*arguments, **named)

    def __iter__(self):
        return iter(["layer"])

    def forward(self, view, options):
        return np.str_("hold" if view.at_stake >= 6 else "roll")


class Wanderer:
    def __init__(self):
        self.dice, self.seen = np.random.default_rng(1), []

    def __call__(self, game, seat, options):
        self.seen.append((seat, *game.banked))
        return options[self.dice.integers(2)]


class Counted(Game):
    def __init__(self):
        super().__init__(2)
        self.at_stake = 0

    def play(self):
        for turn in range(6):
            tally("asked", seat=turn % 2)
            self.at_stake += choose(turn % 2, [1, 3])
        return [self.at_stake % 2, 0.5]


def figures(result):
    seats = [replace(seat, agent="") for seat in result.seats]
    return replace(result, seconds=None, engine=None, seats=seats)


@functools.cache
def by_strategy(opponent, impact=False):
    return figures(simulate(Pig, ["hold:at=6", opponent], set=SHORT, games=40, seed=1, impact=impact))


def by_agent(agent, opponent, **more):
    return figures(simulate(Pig, [agent, opponent], set=SHORT, games=40, seed=1, **more))


@pytest.mark.parametrize("make", [lambda: Net(np.full(3, 2)), lambda: Net(np.full(3, 2)).peeking, Module])
@pytest.mark.parametrize("opponent", ["random", "mc:rollouts=2"])
def test_an_external_agent_plays_the_same_games_as_the_strategy_that_it_mimics(make, opponent):
    assert by_agent(make(), opponent) == by_strategy(opponent)


def test_impact_is_the_same_too():
    assert by_agent(Net(np.full(3, 2)), "mc:rollouts=2", impact=True) == by_strategy("mc:rollouts=2", impact=True)


@pytest.mark.parametrize("engine", [None, "python"])
def test_an_external_agent_is_asked_each_question_once_though_the_search_goes_back_over_the_game(engine):
    agent = Net(np.full(3, 2))

    result = simulate(Counted, [agent, "mc:rollouts=2"], games=10, seed=1, engine=engine)

    assert result.rollouts > 0
    assert agent.asked == round(10 * result.tallies["asked[seat 0]"].mean)


class Nim(Game):
    """The second seat can always win."""

    def __init__(self):
        super().__init__(2)

    def play(self):
        stones, seat = 4 * roll(4), 1
        while stones > 0:
            seat = 1 - seat
            stones -= choose(seat, [1, 2, 3])
        return [seat == 0, seat == 1]


def test_an_external_agent_may_face_the_solver():
    dice = np.random.default_rng(1)

    result = simulate(Nim, [lambda view: dice.choice(view.options), "optimal"], games=200, seed=1)

    assert result.seats[1].wins == 200


def test_an_external_agent_with_state_and_dice_of_its_own_meets_its_games_in_one_order():
    def run(jobs):
        agent = Wanderer()
        result = compare(Pig, [agent, "hold"], set=SHORT, games=400, seed=1, rotate=True, jobs=jobs)
        return agent.seen, result.agents

    assert run(1) == run(3)


def test_two_agents_that_are_equal_are_still_two():
    first, second = Net(np.full(3, 2)), Net(np.full(3, 2))

    result = compare(Pig, [first, second], set=SHORT, games=20, seed=1)

    assert [each.agent for each in result.agents] == ["Net", "Net #2"]
    assert min(first.asked, second.asked) > 0


def test_a_plain_function_that_compiles_still_runs_natively():
    def careful(game, seat, options):
        return options[game.at_stake >= 6]

    assert simulate(Pig, careful, set=SHORT, games=10).engine == "native"


def test_rules_that_do_not_compile_are_still_warned_of_beside_a_plain_function(write):
    rules = write("""
    class Chatty(Game):
        def play(self):
            print("hello")
            return choose(0, [True, False])
    """)

    with pytest.warns(kibitz.KibitzWarning, match="a call of print"):
        simulate(rules, lambda game, seat, options: options[0], games=1)


class Guess(Game):
    def __init__(self):
        super().__init__(2)
        self.deck, self.hands = Pile(range(9), seen_by=NOBODY), [Pile(seen_by=seat) for seat in range(2)]
        self.copied = None

    def play(self):
        self.deck.shuffle()
        for hand in self.hands:
            self.deck.deal(hand, 2)
        self.copied = self.hands[1][0]
        bids = choose_together({seat: list(self.hands[seat]) for seat in range(2)})
        return [bids[0] + (choose(0, range(9), ask="guess") == self.copied), bids[1]]


def test_a_view_is_what_a_position_shows_that_seat_and_holds_no_secret():
    views, firsts = [], []

    def spy(view, first_move):
        views.append(view)
        firsts.append(first_move)
        return view.options[0]

    simulate(Guess, [spy, "random"], games=3, seed=7)

    assert firsts == [True, False] * 3
    with pytest.warns(kibitz.KibitzWarning, match="copied"):
        assert views[0] == kibitz.start(Guess, 7).view()
    for view in views:
        assert all(isinstance(card, int) for card in view.hands[0])
        assert not any(isinstance(card, int) for card in [*view.hands[1], *view.deck, view.copied])


@pytest.mark.filterwarnings("error")
def test_an_external_agent_that_reads_a_shuffled_pile_and_rolls_dice_gets_the_same_games_on_both_engines():
    def run(engine):
        seen = []

        def cheat(game, seat, options):
            seen.append(list(game.deck))
            return pick(options)

        return figures(simulate(Guess, ["mc:rollouts=2", cheat], games=20, seed=7, engine=engine))

    assert run(None) == run("python")


def fails(view):
    return np.zeros(2) @ np.zeros(3)


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (fails, r"agents.py:\d+: ValueError: matmul.*\n.*np.zeros(.|\n)*game 0 of seed 1, with fails in seat 0"),
        (lambda view: 1, r"agents.py:\d+: the agent <lambda> returned 1, which is not one of its options"),
        (lambda view: np.ones(2), r"returned array\(\[1., 1.\]\), which is not one"),
        (lambda game, seat, options: np.array([1, 2]), r"agents.py:\d+: ValueError: The truth value"),
        (lambda view, depth: None, "needs depth, which kibitz cannot give it"),
        (lambda: None, r"must take \(game, seat, options\), \(view, options\) or \(view\)"),
    ],
)
def test_an_external_agents_faults_get_short_messages(agent, message):
    with pytest.raises(KibitzError, match=message) as caught:
        simulate(Pig, agent, games=5, seed=1)

    assert len(str(caught.value).splitlines()) < 9


def test_what_needs_native_code_refuses_a_agent():
    with pytest.raises(KibitzError, match="Module cannot be solved"):
        solve(Pig, Module())
    with pytest.raises(KibitzError, match="Module runs in Python"):
        simulate(Pig, Module(), engine="native")
