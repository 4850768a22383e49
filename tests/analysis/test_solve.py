import json
import math
from dataclasses import dataclass
from fractions import Fraction

import pytest

import kibitz
from kibitz import NOBODY, Dice, Game, KibitzError, Pile, choose, choose_together, pick, roll, strategy, tally
from kibitz.games.orchard import Orchard


def near(value, within=1e-9):
    return pytest.approx(float(value), abs=within)


@pytest.mark.parametrize(
    ("agent", "win", "rolls", "useful"),
    [
        ("greedy", 0.5323991422, 44.3827346719, 36.4410732130),
        ("favorite", 0.5682784116, 43.4732111178, 36.7764380869),
        ("random", 0.6319980127, 41.6839674168, 37.3982729295),
        ("fullest", 0.6840474981, 40.1234031546, 37.7642626092),
        ("optimal", 0.6840474981, 40.1234031546, 37.7642626092),
        ("worst", 0.5323991422, 44.3827346719, 36.4410732130),
    ],
)
def test_orchard_has_the_figures_of_independent_dynamic_programs(agent, win, rolls, useful):
    solved = kibitz.solve("orchard", agent)
    assert solved.seats[0].win == near(win)
    assert solved.tallies == {"rolls": near(rolls), "useful rolls": near(useful)}


@pytest.mark.parametrize(("ravens", "win"), [(5, 0.6313573066), (6, 0.7684969326)])
def test_first_orchard(ravens, win):
    assert kibitz.solve("orchard", "fullest", set={"fruit": 4, "basket": 1, "ravens": ravens}).seats[0].win == near(win)


def test_a_position_of_interest():
    game = Orchard()
    game.trees, game.ravens_to_come = [1, 0, 0, 0], 1
    assert kibitz.solve(game).seats[0].win == near(Fraction(2, 3), 1e-15)


def test_pig_to_100_is_cyclic_and_a_simulation_of_optimal_agrees():
    win, games = 0.5305927253, 100_000
    assert kibitz.solve("pig").seats[0].win == near(win)
    simulated = kibitz.simulate("pig", "optimal", games=games, seed=1)
    assert simulated.seats[0].win.mean == near(win, 5 * math.sqrt(win * (1 - win) / games))


def test_optimal_and_worst_are_compared_with_strategies():
    small, games = {"fruit": 4, "ravens": 4}, 100_000
    compared = kibitz.compare("orchard", ["optimal", "worst", "random"], set=small, games=games, seed=2)
    for agent in compared.agents:
        exact = kibitz.solve("orchard", agent.agent, set=small).seats[0].win
        assert agent.win.mean == near(exact, 5 * math.sqrt(exact * (1 - exact) / games))
    assert compared.best == "optimal"


def test_regret_is_the_gap_to_optimal_and_names_the_rules_fields():
    small = {"fruit": 3, "ravens": 3}
    best, greedy = (kibitz.solve("orchard", agent, set=small).seats[0].win for agent in ("optimal", "greedy"))
    regret = kibitz.solve("orchard", set=small, regret="greedy").regret
    assert regret.loss == near(best - greedy)
    worst = regret.positions[0]
    trees = json.loads(worst.position["trees"])
    assert trees[int(worst.chosen)] == min(filter(None, trees)) < trees[int(worst.best)] == max(trees)
    flawless = kibitz.solve("orchard", set=small, regret="fullest").regret
    assert (flawless.loss, flawless.positions) == (0, [])


class UntilSix(Game):
    def play(self):
        while roll(6) != 6:
            tally("misses")
        return True


def test_a_distribution_through_a_cycle_is_geometric():
    spread = kibitz.solve(UntilSix, distribution="misses").distribution
    assert [(each.value, each.p) for each in spread.outcomes[:30]] == [
        (n, near((5 / 6) ** n / 6, 1e-15)) for n in range(30)
    ]
    assert (spread.mean, spread.sd) == (near(5), near(math.sqrt(30), 1e-8))
    assert spread.cut_off < 1e-12


class Ruin(Game):
    """Play stays in one component for so long that iterating is hopeless."""

    def play(self):
        purse = 300
        while 0 < purse < 1000:
            tally("bets")
            stake = choose(0, [1, 2]) if 2 <= purse <= 998 else 1
            purse += pick([stake, -stake], weights=[499, 501])
        return purse == 1000


@strategy
def timid(game, seat, options):
    return 1


def test_a_long_random_walk_is_solved_exactly():
    def reaches(purse, target):
        return (1 - (501 / 499) ** purse) / (1 - (501 / 499) ** target)

    solved = kibitz.solve(Ruin, timid)
    assert solved.seats[0].win == near(reaches(300, 1000))
    assert solved.tallies["bets"] == pytest.approx((300 - 1000 * reaches(300, 1000)) / 0.002, rel=1e-9)
    assert kibitz.solve(Ruin).seats[0].win == near(reaches(150, 500))


class MayGetStuck(Game):
    def play(self):
        tally("starts")
        if roll(4) == 1:
            while roll(2):
                tally("spins")
        return roll(3) > 1


def test_a_game_that_may_never_end_says_how_likely_that_is():
    solved = kibitz.solve(MayGetStuck)
    assert (solved.endless, solved.seats[0].win, solved.tallies) == (near(0.25), near(0.5), {"starts": near(0.75)})


class Dawdle(Game):
    def play(self):
        while choose(0, ["wait", "go"]) == "wait":
            pass
        return roll(3) == 1


def test_optimal_makes_progress_and_worst_never_has_to():
    assert (kibitz.solve(Dawdle).seats[0].win, kibitz.solve(Dawdle).endless) == (near(1 / 3), 0)
    assert kibitz.solve(Dawdle, "worst").endless == 1


class Standoff(Game):
    """Whoever strikes first is likelier to lose, but the bad news lies further on than the good."""

    def __init__(self):
        super().__init__(2)

    def play(self):
        seat = 0
        while True:
            if choose(seat, ["strike", "wait"]) == "strike":
                if roll(3) == 1:
                    return [1 - seat, seat]
                if roll(50) > 1 and roll(50) > 1 and roll(50) > 1:
                    return [seat, 1 - seat]
            seat = 1 - seat


def test_two_sides_that_both_do_best_to_wait_never_end():
    assert kibitz.solve(Standoff).endless == 1


class LowRoll(Game):
    lowest_wins = True

    def play(self):
        face = roll(6)
        return [roll(6) if choose(0, ["keep", "again"]) == "again" else face]


def test_a_solo_game_for_a_score_optimises_the_score():
    assert kibitz.solve(LowRoll).seats[0].score == near((1 + 2 + 3 + 3 * 3.5) / 6)


@dataclass(frozen=True)
class Card:
    colour: str


class Guess(Game):
    def __init__(self, how: str):
        self.how = how
        self.stock = Pile([Card(colour) for colour in "AAAB"], seen_by=NOBODY)
        self.face_down, self.face_up, self.cup = Pile(seen_by=NOBODY), Pile(), Dice(2, seen_by=NOBODY)

    def play(self):
        self.stock.shuffle()
        if self.how == "the next card":
            guess = choose(0, ["A", "B"])
            return self.stock.draw(self.face_up).colour == guess
        if self.how == "under a cup":
            return self.cup.roll(1)[0] == choose(0, [1, 2])
        card = self.stock.top if self.how == "the top card" else self.stock.draw(self.face_down)
        if self.how == "shown":
            self.face_down.show(0)
        return card.colour == choose(0, ["A", "B"])


@pytest.mark.parametrize(("how", "win"), [("the next card", 0.75), ("shown", 1)])
def test_the_order_of_a_stock_is_chance_and_a_shown_card_is_no_secret(how, win):
    assert kibitz.solve(Guess(how)).seats[0].win == near(win)


@pytest.mark.parametrize("how", ["face down", "the top card", "under a cup"])
def test_a_fixed_strategy_is_solved_with_secrets_too(how):
    assert kibitz.solve(Guess(how), "random").seats[0].win == near(0.5)


def test_a_secret_is_found_long_before_the_states_run_out():
    with pytest.raises(KibitzError, match=r"hearts.py:\d+: .* hidden"):
        kibitz.solve("hearts", max_states=100_000)


class Pennies(Game):
    def __init__(self):
        super().__init__(2)

    def play(self):
        sides = choose_together({0: "HT", 1: "HT"})
        return [sides[0] == sides[1], sides[0] != sides[1]]


def test_choices_made_together_have_no_optimum_here():
    with pytest.raises(KibitzError, match=r"(?s)same time.*equilibrium"):
        kibitz.solve(Pennies)


def test_three_optimal_rivals_are_refused():
    with pytest.raises(KibitzError, match="-a optimal -a random"):
        kibitz.solve("pig", set={"players": 3, "target": 10})


class Hand(Game):
    def __init__(self, cards, ordered: bool):
        self.stock, self.hand = Pile(cards), Pile(ordered=ordered)

    def play(self):
        self.stock.shuffle()
        self.stock.deal(self.hand, 6)
        return roll(2) == 1 and len(set(self.hand)) > 3


def test_equal_positions_are_one_state():
    subsets = sum(math.comb(12, drawn) for drawn in range(7))
    assert kibitz.solve(Hand(range(12), False), "random").states == subsets + 2
    # Twelve objects, but only the multisets of two colours.
    assert kibitz.solve(Hand([Card(colour) for colour in "AB" * 6], False), "random").states == sum(range(8)) + 1


class Reroll(Game):
    def __init__(self):
        self.dice = []

    def play(self):
        for _ in range(3):
            self.dice.append(roll(6))
        self.dice = [0]
        for _ in range(10):
            self.dice = [roll(6)]
            spare = pick([1, 2])  # noqa: F841
        return self.dice[0] > 3


def test_what_play_can_no_longer_reach_makes_no_states():
    assert kibitz.solve(Reroll, "random").states == 1 + 6 + 36 + 1 + 9 * 6 + 10 * 6 + 2


class RareFault(Game):
    def play(self):
        return [10 // (sum(roll(6) for _ in range(12)) - 72)]


def test_a_fault_on_one_path_in_billions_names_its_line():
    with pytest.raises(KibitzError, match=r"test_solve.py:\d+: ZeroDivisionError"):
        kibitz.solve(RareFault)


@pytest.mark.parametrize(
    ("limit", "flag"), [({"max_states": 1000}, "--max-states"), ({"max_memory": 1}, "--max-memory")]
)
def test_too_many_states_suggest_simulate(limit, flag):
    with pytest.raises(KibitzError, match=f"(?s)too large.*simulate.*{flag}"):
        kibitz.solve("connect_four", "random", **limit)


def test_the_command_prints_plain_numbers(cli):
    run = cli("solve", "orchard", "--set", "fruit=1", "--regret", "random", "--distribution", "rolls", "--json")
    solved = json.loads(run.stdout)
    assert solved["seats"][0]["win"] == near(kibitz.solve("orchard", set={"fruit": 1}).seats[0].win)
    assert sum(each["p"] for each in solved["distribution"]["outcomes"]) == near(1)
    table = cli("solve", "pig", "--set", "target=12", "--regret", "hold:at=4", "--distribution", "decisions")
    assert "hold:at=4 gives away" in table.stdout
    assert "at_stake = " in table.stdout


class OneScore(Game):
    def __init__(self):
        super().__init__(3)

    def play(self):
        return [sum(choose(seat, [1, roll(3)]) for seat in range(3))] * 3


def test_seats_that_share_one_score_play_for_it():
    assert [seat.score for seat in kibitz.solve(OneScore).seats] == [near(6)] * 3
