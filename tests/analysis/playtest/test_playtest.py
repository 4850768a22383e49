"""Games with people in them, without a server."""

import pytest

import kibitz
from kibitz.analysis.playtest.hint import hint
from kibitz.analysis.playtest.review import review
from kibitz.analysis.playtest.sitting import Sitting, live_game, open_table

EXPERT = "expert:effort=0.02"
BET = """
class Bet(Game):
    def __init__(self):
        super().__init__(2)

    def play(self):
        hidden = roll(6, seen_by=1)
        choose(1, ["nod", "shrug"])
        choose(0, ["left", "right"])
        needed = choose(0, [2, 6])
        return [hidden >= needed, hidden < needed]
"""
GOLF = """
class Golf(Game):
    lowest_wins = True

    def play(self):
        taken = choose_some(0, [5, 1, 9, 2], at_least=2)
        return [sum(taken) + roll(2)]
"""


def test_a_strategy_with_chance_plays_as_in_a_simulation_and_again_from_its_picks():
    with open_table("orchard", None, sitting := Sitting(["child"], 5)) as study:
        game = live_game(study, sitting)
        verdict, made = game.play_through(), game.made
        game.picks = {each.step: each.index for each in made[: len(made) // 2]}
        assert (game.play_through(), game.made) == (verdict, made)
    events = kibitz.simulate("orchard", "child", seed=5, trace=0, engine="python").events
    assert [each.chosen for each in made] == [each.chosen for each in events if each.kind == "choice"]


def test_a_review_goes_by_what_the_seat_knew(write):
    sitting = Sitting([None, "random"], 3, {2: 0, 3: 1})
    with open_table(write(BET), None, sitting) as study:
        result = review(study, sitting, 0, EXPERT, lambda *progress: None)

    [mistake] = result.mistakes
    assert (mistake.number, mistake.taken, mistake.better, result.playout) == (2, 1, 0, "random")
    estimates = [*(each.value for each in result.moments), mistake.cost]
    for estimate, exact in zip(estimates, (1 / 2, 1 / 6, 4 / 6), strict=True):
        # An interval is four standard errors wide. Its games rest on 128 deals, so it cannot be narrow.
        assert 0.15 < estimate.high - estimate.low < 0.3
        assert estimate.mean == pytest.approx(exact, abs=estimate.high - estimate.low)


def test_a_hint_and_a_review_of_a_subset_where_the_lowest_score_wins(write):
    with open_table(write(GOLF), None, sitting := Sitting([None], 1)) as study:
        assert hint(study, sitting, 0, EXPERT).pick == [1, 3]
        result = review(study, Sitting([None], 1, {1: [1, 2, 3]}), 0, EXPERT, lambda *progress: None)

    assert result.is_for_score and result.moments[-1].value.mean == pytest.approx(13.5, abs=0.1)
    assert [(each.number, round(each.cost.mean)) for each in result.mistakes] == [(3, 8), (4, 2)]
