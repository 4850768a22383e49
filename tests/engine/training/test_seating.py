"""A learned player sits wherever an agent can, and plays the same games on both engines."""

import json
import warnings
from pathlib import Path

import pytest

import kibitz
from tests.engine.training import toys

pytestmark = pytest.mark.filterwarnings("ignore:.*(still getting stronger|plays worse than)")

BRIEF = "expert:effort=0.01"
RECYCLE = Path(__file__).parents[2] / "games" / "one_trick.rcy"


def figures(game, agents, games, engine, **flags):
    result = kibitz.simulate(game, agents, games=games, seed=3, engine=engine, jobs=1, **flags)
    return (
        [(seat.wins, seat.score) for seat in result.seats],
        result.options,
        result.rollouts,
        result.discarded_rollouts,
    )


@pytest.mark.parametrize(
    ("game", "agents", "games"),
    [
        (toys.Market, [BRIEF, "random", BRIEF, "novice:effort=0.1"], 30),
        (toys.Market, [f"{BRIEF},search=4", f"mc:rollouts=1,playout={BRIEF}", BRIEF], 2),
        (RECYCLE, [BRIEF], 10),
        (toys.Nim, [f"{BRIEF},search=10", "mcts:iterations=10,playout=perfect,for=score"], 2),
    ],
)
def test_both_engines_play_the_same_games(game, agents, games):
    assert figures(game, agents, games, "native") == figures(game, agents, games, "python")


def test_a_search_mends_what_a_short_training_left():
    alone, searching = (
        kibitz.simulate(toys.Nim, [agent, "perfect"], games=20, seed=1).seats[0].wins
        for agent in ("novice:effort=0.01", "novice:effort=0.01,search=2000")
    )

    assert alone < 10 and searching == 20


def test_a_strategy_can_play_the_rollouts():
    result = kibitz.simulate(toys.Nim, ["mc:rollouts=1,playout=perfect", "perfect"], games=20, seed=1)

    assert result.seats[0].wins == 20


@pytest.mark.parametrize("agent", ["mc:rollouts=200", "mcts"])
def test_a_search_can_play_for_the_score(write, agent):
    path = write("""
        class Wager(Game):
            def __init__(self):
                super().__init__(2)

            def play(self):
                won = 1 if choose(0, ["safe", "bold"]) == "safe" else pick([20, -1], [1, 2])
                return [won, -won]
        """)
    for_score = f"{agent},for=score" if ":" in agent else f"{agent}:for=score"

    careful, bold = (kibitz.simulate(path, each, games=100, seed=1).seats[0].score for each in (agent, for_score))

    assert careful.mean == 1 < bold.low


def test_it_meets_the_solver_in_a_game_of_cards(write):
    path = write("""
        from kibitz import NOBODY

        class Stick(Game):
            def __init__(self):
                super().__init__(2)
                self.deck, self.shown = Pile([1, 2, 3, 4, 5, 6], seen_by=NOBODY), Pile(ordered=False)

            def play(self):
                self.deck.shuffle()
                totals = [0, 0]
                for seat in range(2):
                    while self.deck and totals[seat] < 8 and choose(seat, ["draw", "stick"]) == "draw":
                        totals[seat] += self.deck.draw(self.shown)
                return [total * (total < 8) for total in totals]
        """)
    best = kibitz.solve(path).seats[0].win

    win = kibitz.simulate(path, ["expert:effort=0.1", "optimal"], games=5000, seed=1, sigma=5).seats[0].win

    assert win.low < best < win.high


def test_a_trace_retells_the_game_that_was_played():
    played = kibitz.simulate(toys.Market, BRIEF, games=1, seed=5)

    told = kibitz.simulate(toys.Market, BRIEF, trace=0, seed=5)

    assert told.scores == [seat.score.mean for seat in played.seats]


def test_a_person_can_play_it_and_ask_for_hints(run):
    game = f"{toys.__file__}:Nim"

    result = run(f"play {game} -a expert:effort=0.05 --seat 1 --seed 1 --json", "hint\n1\nhint\n1\n1\n1\n1\n")

    assert json.loads(result.stdout)["scores"] == [1, 0]


def test_a_strategy_of_the_same_name_comes_first(write):
    path = write("""
        class Pick(Game):
            def __init__(self):
                super().__init__(1)

            def play(self):
                return [choose(0, [0, 1])]

        @strategy
        def expert(game, seat, options):
            return 0
        """)

    with warnings.catch_warnings(action="ignore"):
        scores = [kibitz.simulate(path, each, games=9).seats[0].score.mean for each in ("expert", f"kibitz.{BRIEF}")]

    assert scores == [0, 1]


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("expert:effort=0", "effort must be from 0.001 to 1,000, not 0"),
        ("expert:for=fun", "needs win or score"),
        ("expert:file=nowhere.player", "nowhere.player: there is no such file"),
        ("expert:file=a,effort=2", "a saved player has done its learning"),
        ("mcts:playout=mc", "playout must be random, a strategy or a learned player, not mc"),
    ],
)
def test_a_faulty_agent_is_refused(agent, cause):
    with pytest.raises(kibitz.KibitzError, match=cause):
        kibitz.simulate(toys.Nim, agent, games=1)


def test_the_command_writes_its_player_tables_and_chart(run, tmp_path):
    result = run(f"learn {toys.__file__}:Nim --effort 0.02 -o nim.player --plot curve.svg --csv figures.csv")
    keys = json.loads(run(f"learn {toys.__file__}:Nim --effort 0.02 --json").stdout)

    assert "-a expert:file=nim.player" in result.stdout
    assert "Millions of decisions" in (tmp_path / "curve.svg").read_text()
    assert "perfect" in (tmp_path / "figures.csv").read_text(encoding="utf-8-sig")
    assert {"decisions", "seconds", "curve", "against"} <= keys.keys()
    assert {"mean", "low", "high"} == keys["against"][0]["win"].keys() == keys["against"][0]["score"].keys()


def test_it_does_not_write_over_another_kind_of_file(run, tmp_path):
    (tmp_path / "deck.csv").write_text("Name\nHag\n")

    result = run("learn pig -o deck.csv")

    assert (result.exit_code, (tmp_path / "deck.csv").read_text()) == (1, "Name\nHag\n")
    assert "not a saved player" in result.stderr
