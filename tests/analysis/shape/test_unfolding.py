"""`shape -a`: chances from a learned value, against games whose true chances are known."""

from itertools import product
from math import comb, sqrt
from statistics import fmean, pstdev

import pytest

import kibitz
from kibitz.report.topics import charts_of
from tests.analysis.cards.toys import Kingmaker, Race
from tests.analysis.shape.test_decided import COIN

pytestmark = pytest.mark.filterwarnings("ignore:.*(still getting stronger|plays worse than)")

BRIEF = {"agent": "expert:effort=0.05", "rollouts": 1, "seed": 1}


def test_a_last_toss_of_a_coin_decides_nothing_sooner_and_makes_no_kingmaker():
    result = kibitz.shape(COIN, set={"players": 3}, games=200, seconds_per_choice=30, **BRIEF)

    assert (result.decided_at.mean, result.comebacks.mean, result.kingmaking.mean) == (1, 0, 0)
    pace = result.pace
    assert [each.mean for each in (pace.choices, pace.turns, pace.longest_wait, pace.minutes)] == [20, 20, 2, 10]


def true_chances(steps):
    """Of the winner, before each step."""
    winner, found = sum(steps) > 5, []
    for made in range(11):
        left, needed = 11 - made, 6 - sum(step == winner for step in steps[:made])
        found.append(sum(comb(left, won) for won in range(max(needed, 0), left + 1)) / 2**left)
    return found


def test_a_race_of_coins_is_decided_when_counting_says():
    result = kibitz.shape(Race, games=1500, **BRIEF)

    races = [true_chances(steps) for steps in product((False, True), repeat=11)]

    def decided(above):
        return [max(at + 1 for at, chance in enumerate(each) if chance <= above) / 11 for each in races]

    # A learned chance is a few points off, and some true ones lie that near to the line.
    error = 5 * pstdev(decided(0.9)) / sqrt(1500)
    assert fmean(decided(0.87)) - error < result.decided_at.mean < fmean(decided(0.94)) + error
    assert len(result.unfolding.calibration) >= 9
    for each in result.unfolding.calibration:
        assert each.won.mean == pytest.approx(each.chance, abs=2 * (each.won.high - each.won.low))
    assert all(chart.to_dict() for chart in charts_of(result)[:2])


@pytest.mark.parametrize("crowns", [True, False])
def test_a_loser_is_a_kingmaker_only_if_its_choice_is_what_picks_the_winner(crowns):
    result = kibitz.shape(
        Kingmaker, set={"crowns": crowns}, games=200, **BRIEF | {"agent": ["random", "expert:effort=0.02", "random"]}
    )

    assert result.kingmaking.mean == 1 if crowns else result.kingmaking.mean < 0.02
