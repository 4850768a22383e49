"""What `expert` learns, in games whose right play is known."""

from math import sqrt
from pathlib import Path
from types import SimpleNamespace

import pytest

import kibitz
from kibitz.engine.core import learning_progress
from kibitz.engine.core.totals import Totals
from kibitz.engine.training.schedule import Goal
from kibitz.engine.training.teaching import School
from kibitz.engine.training.trainer import Trainer
from kibitz.players.learned import files
from kibitz.rules.seat_layout import seating_of
from tests.engine.training import toys

pytestmark = pytest.mark.filterwarnings("ignore:.*still getting stronger")

SECRETS = Path(__file__).parents[2] / "games" / "secrets"
BRIEF = "expert:effort=0.05"


def against(result, agent):
    return next(each for each in result.against if each.agent == agent)


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    path = tmp_path_factory.mktemp("players") / "nim.player"
    return kibitz.learn(toys.Nim, effort=0.05, out=path, jobs=2), path


def test_it_learns_perfect_play_and_says_so(nim):
    result, path = nim

    played = kibitz.simulate(toys.Nim, [f"expert:file={path}", "perfect"], games=50, seed=1)

    assert played.seats[0].wins == 50
    assert against(result, "perfect").win.mean == 0.5
    assert against(result, "random").win.mean > 0.9 > result.curve[0].against[0].win.low
    assert (result.beaten_by, result.still_rising) == ([], False)
    assert result.decisions == result.curve[-1].decisions > 100_000


def test_one_seed_gives_one_player_on_any_number_of_threads(nim, tmp_path):
    for name, flags in {"one": {"jobs": 1}, "six": {"jobs": 6}, "other": {"seed": 1}}.items():
        kibitz.learn(toys.Nim, effort=0.05, out=tmp_path / name, **flags)

    assert (tmp_path / "one").read_bytes() == (tmp_path / "six").read_bytes() == nim[1].read_bytes()
    assert (tmp_path / "other").read_bytes() != nim[1].read_bytes()


def test_the_agent_is_the_player_that_learn_makes_and_learns_only_once(nim):
    shares = []
    with learning_progress.watching_learning(lambda share, words: shares.append(share)):
        by_name = kibitz.simulate(toys.Nim, [BRIEF, "random"], games=300, seed=4)
    by_file = kibitz.simulate(toys.Nim, [f"expert:file={nim[1]}", "random"], games=300, seed=4)

    assert by_name.decisions == by_file.decisions
    assert shares == []


def test_ctrl_c_keeps_what_was_learned_and_it_goes_on_from_there(nim, tmp_path):
    def press(share, words):
        if 0.3 < share < 1:
            raise KeyboardInterrupt

    with pytest.raises(kibitz.Interrupted) as stop:
        kibitz.learn(toys.Nim, effort=0.05, out=(path := tmp_path / "half"), progress=press)
    finished = kibitz.learn(toys.Nim, effort=0.05, from_=path, out=path)

    # A whole training overshoots its plan by part of a round.
    assert 0.29 < stop.value.result.decisions / nim[0].decisions < 0.45
    assert finished.decisions == pytest.approx(nim[0].decisions, rel=0.15)
    assert against(finished, "perfect").win.mean == 0.5


def test_it_carries_over_to_other_rules_only_on_request(nim, tmp_path):
    with pytest.warns(kibitz.KibitzWarning, match="with other rules, parameters or cards"):
        kibitz.simulate(toys.Nim, f"expert:file={nim[1]}", set="heap=13", games=1)
    with pytest.raises(kibitz.KibitzError, match="learned Nim with 2 seats, not Lopsided with 2 seats"):
        kibitz.simulate(toys.Lopsided, f"expert:file={nim[1]}", games=1)

    refreshed = kibitz.learn(toys.Nim, set="heap=13", effort=0.1, from_=nim[1])

    assert refreshed.decisions < 2 * nim[0].decisions
    assert against(refreshed, "perfect").win.mean == 0.5


def test_the_versions_of_one_run_go_on_from_the_first(nim, monkeypatch):
    teach, starts = School.teach, []
    monkeypatch.setattr(School, "teach", lambda *given: starts.append(given[1].start) or teach(*given))

    result = kibitz.sweep(toys.Nim, "heap=10,11,9", [BRIEF, "perfect"], games=20, seed=1)

    assert [row.seats[0].wins for row in result.rows] == [20, 20, 20]
    assert [start.schooling.decisions for start in starts] == [nim[0].decisions] * 2


def test_every_command_warns_of_a_player_that_a_strategy_beats():
    with pytest.warns(kibitz.KibitzWarning, match="expert:effort=0.001 plays worse than perfect"):
        kibitz.simulate(toys.Nim, "expert:effort=0.001", set="heap=41", games=1)


def test_the_warning_holds_nothing_against_a_search_that_was_not_measured():
    with pytest.warns(kibitz.KibitzWarning, match="Without its search, expert:.* plays worse than perfect"):
        kibitz.simulate(toys.Nim, "expert:effort=0.001,search=20", set="heap=41", games=1)


def test_it_mixes_where_it_must_and_a_best_reply_shows_who_does_not():
    picked = kibitz.simulate(toys.Lopsided, "expert:effort=0.15,for=score", games=10_000, seed=1).tallies
    reply = kibitz.learn(toys.Lopsided, effort=0.02, against="stubborn", for_="score")

    assert [picked[f"picked[{name}]"].mean for name in ("rock", "paper", "scissors")] == pytest.approx(
        [0.25, 0.5, 0.25], abs=0.1
    )
    assert against(reply, "stubborn").score.mean == 1


def test_with_no_early_wins_it_finds_a_tally_to_climb():
    result = kibitz.learn(toys.Lock, effort=0.2)

    assert "dials opened" in result.climbed
    assert {(each.games, each.win) for each in result.earlier} == {(result.against[0].games, result.against[0].win)}
    assert against(result, "random").win.mean > 0.95
    assert [each.win.mean for each in result.trials if not each.climbs] < [0.01]


def test_it_catches_up_with_a_strategy_that_self_play_cannot_find():
    result = kibitz.learn(toys.Safes, effort=0.06)

    assert (result.caught_up_with, result.started_from, result.beaten_by) == ("cracker", None, [])
    assert against(result.curve[0], "cracker").win.mean == 0
    assert against(result, "random").win.mean > 0.95


def test_or_it_copies_a_strategy():
    result = kibitz.learn(toys.Lock, effort=0.1, from_=strategy_for_the_lock)

    assert (result.trials, result.started_from) == ([], "strategy_for_the_lock")
    assert against(result, "random").win.mean > 0.95


@kibitz.strategy
def strategy_for_the_lock(game, seat, options):
    return game.wanted


def test_a_mistyped_tally_is_named():
    with pytest.raises(kibitz.KibitzError, match=r"no tally named 'dials open'\nDid you mean 'dials opened'"):
        kibitz.learn(toys.Lock, toward="dials open")


def test_it_never_learns_to_put_off_the_end():
    assert against(kibitz.learn(toys.Dawdle, effort=0.05), "random").unfinished == 0


def test_a_few_games_that_run_on_and_on_do_not_keep_raising_the_limit():
    trainer = Trainer(SimpleNamespace(is_native=True, seating=seating_of(toys.Dawdle())), 0)
    for _ in range(5):
        played = [Totals(1, None) for _ in range(8)]
        for totals, length in zip(played, [100] * 7 + [trainer.most_choices], strict=True):
            totals.finished = 1
            totals.decisions.add([length], [1])
        trainer._note(played)

    assert trainer.most_choices == 1600


def test_a_losing_seat_that_often_drags_the_game_out_does_not_raise_the_limit():
    trainer = Trainer(SimpleNamespace(is_native=True, seating=seating_of(toys.Nim())), 0)
    trainer.goal = Goal(is_opposed=True)
    for _ in range(5):
        played = [Totals(2, None) for _ in range(8)]
        for totals in played:
            totals.finished = 3
            totals.decisions.add([100, trainer.most_choices], [2, 1])
        trainer._note(played)

    assert trainer.most_choices == 1600


def test_it_takes_thousands_of_options():
    assert against(kibitz.learn(toys.Haystack, effort=0.003), "random").score.mean > 8000


@pytest.mark.parametrize(
    ("name", "right"),
    [
        ("secret_in_expression.py", 1 / 4),
        ("secret_in_branch.py", 1 / 2),
        ("secret_in_local.py:Exc", 1 / 4),
        ("secret_in_local.py:Comp", 1 / 4),
        ("named_suit.py", 1 / 2),
    ],
)
def test_it_gains_nothing_from_a_secret(name, right):
    score = kibitz.simulate(str(SECRETS / name), "expert:effort=0.02", games=4000, seed=1).seats[0].score.mean

    # Sound code misses five standard errors for about one seed in 1.7 million.
    assert score == pytest.approx(right, abs=5 * sqrt(right * (1 - right) / 4000))


@pytest.mark.parametrize(("seen_by", "right"), [("NOBODY", 1 / 3), ("EVERYONE", 1)])
@pytest.mark.parametrize("hiding", ["roll(3, seen_by={})", "choose(1, [1, 2, 3], ask='hide', seen_by={})"])
def test_it_knows_a_roll_or_a_choice_only_if_it_is_open(write, hiding, seen_by, right):
    path = write(f"""
        from kibitz import EVERYONE, NOBODY

        class Hunt(Game):
            def __init__(self):
                super().__init__(2)

            def play(self):
                spot = {hiding.format(seen_by)}
                return [1, 0] if choose(0, [1, 2, 3], ask="seek") == spot else [0, 1]
        """)

    score = kibitz.simulate(path, ["expert:effort=0.01", "random"], games=4000, seed=1).seats[0].score.mean

    assert score == pytest.approx(right, abs=5 * sqrt(2 / 9 / 4000))


def test_rules_that_do_not_compile_are_learned_in_cpython(write, tmp_path):
    path = write("""
        class Higher(Game):
            def __init__(self):
                super().__init__(1)

            def play(self):
                self.die = eval("roll(2)")
                return [int(choose(0, [1, 2]) == self.die)]
        """)

    result = kibitz.learn(path, effort=0.03, out=tmp_path / "player")

    assert (result.engine, against(result, "random").score.mean) == ("python", 1)
    assert "die" in files.load(tmp_path / "player").model.inputs.names


def test_a_version_that_can_be_lost_is_played_for_the_win():
    sure, risky = kibitz.sweep(toys.Target, "target=0,8", BRIEF, games=2000, seed=1, sigma=5).rows

    assert sure.seats[0].score.mean == 6
    assert risky.seats[0].win.low < 0.4 < risky.seats[0].win.high


def test_it_remembers_clues_that_all_have_heard():
    assert against(kibitz.learn(toys.Doors, effort=0.03), "random").win.mean == 1


def test_seats_that_share_a_score_play_together_and_by_the_terms_on_which_games_end():
    result = kibitz.learn(toys.Kitty, effort=0.03)

    assert (against(result, "random").score.mean, result.even_share) == (0, None)
    assert (result.lowest_wins, result.beaten_by) == (True, [])


def test_other_numbers_of_cards_are_other_rules(write, tmp_path):
    game = write("""
        class Bet(Game):
            def __init__(self):
                super().__init__(1)
                self.bag = Pile(["red"] * 6 + ["black"] * 4, ordered=False)

            def play(self):
                return choose(0, ["red", "black"]) == self.bag.draw(Pile())
        """)
    kibitz.learn(game, effort=0.01, out=(path := tmp_path / "player"))

    with pytest.warns(kibitz.KibitzWarning, match="with other rules, parameters or cards"):
        kibitz.simulate(game, f"expert:file={path}", set="red.copies=1", games=1, engine="python")


def test_a_game_that_is_too_long_is_not_called_endless(write):
    game = write("""
        class Long(Game):
            def play(self):
                return [sum(choose(0, [0, 1]) for _ in range(25_000))]
        """)

    with pytest.raises(kibitz.KibitzError, match="too long to learn\nA player can learn only games of up to 20,000"):
        kibitz.learn(game)
