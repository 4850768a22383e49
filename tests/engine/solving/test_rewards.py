"""Numbers that play only adds to, and tallies to play for."""

import itertools
import math
from pathlib import Path

import pytest

import kibitz
from kibitz import Game, KibitzError, choose, roll, strategy, tally
from kibitz.compiler.rewards.finder import RewardFinder
from kibitz.rules.loading.open_rules import open_rules

SHARED = Path(__file__).resolve().parents[4] / "shared" / "games"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="../shared is not beside the checkout")

RULES = """
class Sheet:
    points = 0

class Counting(Game):
    def __init__(self):
        super().__init__({players})
        self.total, self.sheet, self.log = 1, Sheet(), []

    def earn(self):
        self.total += 1
        return 2

    @property
    def final(self):
        return self.total - 1

    def play(self):
        turns = 0
        for _ in range(3):
            {step}
        {end}
"""


CARDS = """
class Cards(Game):
    def __init__(self):
        super().__init__(1)
        self.stock, self.table, self.total = Pile(range(-3, 5)), Pile(ordered=False), 0

    def play(self):
        self.stock.shuffle()
        for _ in range(5):
            self.total += choose(0, [0, 1]) * self.stock.draw(self.table)
        return [self.total]
"""


def rules(step, end, players=1):
    return RULES.format(step=step, end=end.replace("; ", "\n        "), players=players)


@pytest.mark.parametrize(
    ("step", "end", "players", "weights"),
    [
        ("turns += 1", "return [100 - turns * 2]", 1, {"turns": -2, "total": 0}),
        ("self.total = self.total - roll(6)", "return (self.final / 4,)", 1, {"total": 0.25}),
        ("self.sheet.points += roll(6)", "score = self.sheet.points + 1; return [score]", 1, {"points": 1, "total": 0}),
        ("self.earn()", "return [self.total + 5 if self.log else self.total] * 2", 2, {"total": 1}),
        ("self.earn()", "return self.total > 3", 1, {}),
        ("self.earn()", "return [self.total, 4]", 2, {}),
        ("self.earn()", "return [self.total // 2]", 1, {}),
        ("self.earn()", "return [self.total * self.total]", 1, {}),
        ("self.earn()", "return [self.total if roll(2) == 1 else 0]", 1, {}),
        ("self.earn()", "return [self.total + self.earn()]", 1, {}),
        ("self.earn()", "return [self.total + choose(0, [1, 2])]", 1, {}),
        ("self.total += self.earn()", "return [self.total]", 1, {}),
        ("self.total = 0 if roll(2) == 1 else self.earn()", "return [self.total]", 1, {}),
        ("if self.earn() == roll(6): return [0]", "return [self.total]", 1, {}),
        ("turns += 1", "return [turns for turns in range(1)]", 1, {"total": 0}),
        ("self.log += [1]", "return [0]", 1, {"total": 0}),
    ],
)
def test_only_a_term_of_every_score_is_a_reward(write, step, end, players, weights):
    with open_rules(write(rules(step, end, players))) as opened:
        found = RewardFinder(opened.build(None), [])
    assert {each.variable.name: each.score for each in found.taken_out} == weights


@pytest.mark.parametrize("read", ["getattr(self, 'tot' + 'al')", "self.final"])
def test_a_number_that_is_read_by_another_way_stays_in_the_positions(write, read):
    text = rules(f"self.total += roll(2) * {read}", "return [self.final]")
    assert kibitz.solve(write(text.replace("self.total - 1", "self.total"))).seats[0].score == pytest.approx(2.5**3)


def test_a_field_that_an_early_ending_reads_keeps_its_first_value(write):
    end = "if roll(2) == 1: return [self.final]; self.total = 0; self.total += roll(3); return [self.final]"
    assert kibitz.solve(write(rules("pass", end))).seats[0].score == pytest.approx((0 + 1) / 2)


def test_a_total_of_thirds_is_one_outcome_in_whatever_order_they_come(write):
    path = write(rules("self.total += roll(3)", "tally('mean', self.total / 3); return [0]"))
    outcomes = kibitz.solve(path, distribution="mean").distribution.outcomes
    assert [each.value for each in outcomes] == pytest.approx([total / 3 for total in range(4, 11)], abs=1e-12)
    assert [27 * each.p for each in outcomes] == pytest.approx([1, 3, 6, 7, 6, 3, 1])


def test_a_refusal_names_what_multiplies_the_positions_and_why(write):
    path = write(rules("self.total += roll(200)", "return self.total > 300"))
    with pytest.raises(
        KibitzError, match=r"(?s)too large.*values: self.total \(\d+\).*rules.py:\d+: because of this line"
    ):
        kibitz.solve(path, max_states=300)


class Climb(Game):
    """Three steps, each sure and slow or quick and risky. Waiting is free."""

    lowest_wins = True

    def play(self):
        height, turns = 0, 0
        while height < 3:
            way = choose(0, ["wait", "walk", "leap"])
            if way != "wait":
                turns += 1
                tally("turns")
                height = height + 1 if way == "walk" else 3 if roll(3) == 1 or roll(4) == 1 else 0
        return [turns]


@strategy
def walker(game, seat, options):
    return "walk"


def test_a_counter_in_a_circle_is_solved_and_played():
    games = 20_000
    solved = kibitz.solve(Climb, regret=walker)
    assert (solved.seats[0].score, solved.endless) == (pytest.approx(2), 0)
    assert (solved.regret.achieved, solved.regret.loss, solved.regret.mistakes) == (
        pytest.approx(3),
        pytest.approx(1),
        1,
    )
    assert solved.regret.positions[0].cost == pytest.approx(1)
    # The number of leaps is geometric, with a variance of 2.
    for agent in kibitz.compare(Climb, ["optimal", "optimal:fewest=turns"], games=games, seed=1).agents:
        assert agent.score.mean == pytest.approx(2, abs=5 * math.sqrt(2 / games))


def test_the_fewest_and_the_most_of_a_tally():
    assert kibitz.solve(Climb, fewest="turns").tallies == {"turns": pytest.approx(2)}
    assert kibitz.solve(Climb, fewest="decisions").decisions == pytest.approx(2)
    # Two steps up, and then a leap that mostly fails.
    assert kibitz.solve(Climb, most="turns").tallies == {"turns": pytest.approx(6)}
    with pytest.raises(KibitzError, match="most 'decisions': play can go on for ever"):
        kibitz.solve(Climb, most="decisions")
    with pytest.raises(KibitzError, match="Did you mean 'turns'"):
        kibitz.solve(Climb, fewest="trns")
    with pytest.raises(KibitzError, match="takes the name of a tally"):
        kibitz.solve(Climb, "optimal:fewest=")
    with pytest.raises(KibitzError, match="not both"):
        kibitz.solve(Climb, fewest="turns", most="turns")
    with pytest.raises(KibitzError, match="no seat has plain optimal"):
        kibitz.solve(Climb, "random", fewest="turns")


class Swamp(Game):
    """The risk is worth taking only with little to lose, so the best play does depend on the total."""

    def play(self):
        total = 10 * (roll(2) - 1)
        if choose(0, ["stay", "wade"]) == "wade":
            total += 4
            if roll(2) == 1:
                while roll(2):
                    pass
        return [total]


def test_where_play_may_never_end_the_total_is_part_of_the_position():
    solved = kibitz.solve(Swamp)
    assert (solved.seats[0].score, solved.endless) == (pytest.approx((2 + 10) / 2), pytest.approx(1 / 4))


def fewest_turns(sides, lengths):
    """Can't Stop by value iteration: each turn is solved again and again, for the value of starting it afresh."""
    throws = list(itertools.product(range(sides), repeat=4))
    known = {}

    def moves(saved, now, a, b, c, d):
        def after(*columns):
            moved = tuple(height + columns.count(column) for column, height in enumerate(now))
            runners = sum(height > before for height, before in zip(moved, saved, strict=True))
            return [moved] if runners <= 3 and all(map(int.__le__, moved, lengths)) else []

        pairs = (a + b, c + d), (a + c, b + d), (a + d, b + c)
        return [moved for x, y in pairs for moved in after(x, y) or after(x) + after(y)]

    def from_the_start_of_a_turn(saved):
        if sum(map(int.__eq__, saved, lengths)) >= 3:
            return 0.0
        if saved not in known:
            options, guess, before = {}, 1.0, 0.0

            def rolling(now, worth):
                if now not in worth:
                    if now not in options:
                        options[now] = [moves(saved, now, *throw) for throw in throws]
                    worth[now] = sum(
                        min((min(from_the_start_of_a_turn(to), rolling(to, worth)) for to in tos), default=guess)
                        for tos in options[now]
                    ) / len(throws)
                return worth[now]

            while abs(guess - before) > 1e-13:
                before, guess = guess, 1 + rolling(saved, {})
            known[saved] = guess
        return known[saved]

    return from_the_start_of_a_turn((0,) * len(lengths))


@needs_shared
def test_cant_stop_has_the_fewest_turns_of_value_iteration(write):
    small, exact = {"sides": 3, "shortest": 1, "step": 1}, fewest_turns(3, (1, 2, 3, 2, 1))
    text = "\n" + (SHARED / "cant_stop_solo.py").read_text()
    tallied = text.replace("turns += 1", "tally('turns')").replace("[turns]", "True")
    counted = kibitz.solve(SHARED / "cant_stop_solo.py", set=small)
    assert counted.seats[0].score == pytest.approx(exact, abs=1e-11)
    assert counted.states < 50_000  # each throw of four dice is one
    assert kibitz.solve(write(tallied), set=small, fewest="turns").tallies["turns"] == pytest.approx(exact, abs=1e-11)


@needs_shared
def test_yahtzee_with_seven_boxes_has_the_published_mean():
    solved = kibitz.solve(SHARED / "yahtzee.py", set={"boxes": 7, "bonus": 0}, max_memory=20)
    assert solved.seats[0].score == pytest.approx(139.971292, abs=5e-7)


def test_a_learned_players_regret_is_what_it_falls_short_by(write):
    """One program plays its games, and another, which has the rewards, must follow them through the same cards."""
    path, expert = write(CARDS), "expert:effort=0.002"
    regret = kibitz.solve(path, regret=expert, jobs=1).regret
    played = kibitz.simulate(path, expert, games=100_000, seed=1, sigma=5, jobs=1).seats[0].score
    assert regret.loss > 0
    assert played.low - 2.5 * regret.margin < regret.achieved < played.high + 2.5 * regret.margin
    assert regret.positions[0].chosen != regret.positions[0].best
