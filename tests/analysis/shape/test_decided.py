"""What is said of a game's course rests on no figure that is mostly noise."""

from math import sqrt
from pathlib import Path

import pytest

import kibitz
from kibitz import Game, choose, roll, strategy

COIN = Path(__file__).parents[2] / "games" / "coin.py"


class Early(Game):
    """The winner is drawn after a quarter of the choices."""

    def __init__(self):
        super().__init__(2)

    def play(self):
        winner = 0
        for turn in range(20):
            winner = roll(2) - 1 if turn == 5 else winner
            choose(turn % 2, ["left", "right"])
        return [int(seat == winner) for seat in range(2)]


class Toss(Game):
    def play(self):
        choose(0, range(6))
        return roll(2) == 1


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_last_toss_decides_at_the_very_end(players):
    result = kibitz.shape(COIN, set={"players": players}, games=200, seed=1)

    assert result.decided_at.low > 0.97
    assert "nothing looks decided until the very end" in result.sentences["security"]


def test_an_early_one_decides_early():
    assert kibitz.shape(Early, games=200, seed=1).decided_at.mean == pytest.approx(0.25, abs=0.02)


def test_the_lead_that_is_drawn_is_not_the_best_of_several_guesses():
    games, result = 2000, kibitz.shape(Toss, games=2000, seed=1)

    published, drawn = (
        sum(each.games * each.leads[0] for each in leads) / games
        for leads in (result.mean_leads, result.corrected_leads)
    )

    # No estimate from 0 to 1 spreads more than a coin. Sound code misses five errors for one seed in 1.7 million.
    assert published > 0.65 and drawn == pytest.approx(0.5, abs=5 * sqrt(0.25 / games))


def test_few_games_of_an_even_game_show_no_edge():
    sentences = [kibitz.shape(COIN, games=20, rollouts=1, seed=seed).sentences["fairness"] for seed in range(60)]

    assert all("no seat is shown to have an edge" in each for each in sentences)


class Auction(Game):
    def __init__(self):
        super().__init__(2)

    def play(self):
        return [choose(seat, [0, 1, *[0] * 5000, 2]) for seat in range(2)]


@strategy
def able(game: Auction, seat, options):
    """Bids one."""
    return 1


@strategy
def best(game: Auction, seat, options):
    return 2


def test_the_report_takes_for_skilled_the_strategy_that_beats_the_other(tmp_path):
    result = kibitz.report(Auction, out=(page := tmp_path / "page.html"), games=60, search_games=0, seed=1)

    assert [each.win.mean for each in result.profiles[0].entrants] == [1, 1]
    assert [each.agent for each in result.profiles[0].lineups] == ["random", "best"]
    assert "<b>able</b>: Bids one." in page.read_text(encoding="utf-8")


def test_more_seats_are_no_change_in_a_fair_share(run):
    output = run(f"sweep {COIN} --vary players=2,4 --games 20000 --seed 1").stdout

    *_, gap, _, _, _, _, change, _, _, _ = next(line for line in output.splitlines() if line.startswith("4")).split()
    assert abs(float(gap)) < 2 and abs(float(change)) < 2
