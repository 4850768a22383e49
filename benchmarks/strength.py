"""How well `expert` plays at its usual effort, for three seeds of learning. It takes over an hour on two cores."""

import tempfile
import warnings
from pathlib import Path

import kibitz
from benchmarks.exploitability import best_reply_gain
from benchmarks.measuring import print_table
from kibitz.players.learned import files

SHARED = Path(__file__).parents[2] / "shared" / "games"
SEEDS, GAMES = (0, 1, 2), 10_000
# Each with the agent in the other seats, or None where there are no opponents.
CONTESTS = [
    ("river_barons", "raider"),
    ("tall_tales", "actuary"),
    ("pig", "optimal"),
    ("orchard", None),
    (SHARED / "duel.py", "sensible"),
    (SHARED / "outbreak.py", None),
    (SHARED / "yahtzee.py", None),
    (SHARED / "cant_stop_solo.py", None),
]
POKERS = ["kuhn_poker", Path(__file__).parents[1] / "tests" / "games" / "leduc.py"]


def report() -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        player, rows = Path(folder) / "player", []
        for game, opponent in CONTESTS:
            if isinstance(game, str) or game.exists():
                figures = [_figure(game, opponent, seed, player) for seed in SEEDS]
                rows.append([Path(game).stem, opponent or "", *figures])
        for game in POKERS:
            rows.append([Path(game).stem, "a best reply", *(_gain(game, seed, player) for seed in SEEDS)])
    print_table("Fresh games, from every seat", ["Game", "Against", *(f"Seed {seed}" for seed in SEEDS)], rows)


def _figure(game, opponent, seed, player):
    learned, agent = kibitz.learn(game, seed=seed, out=player), f"expert:file={player}"
    if opponent is None:
        seat = kibitz.simulate(game, agent, games=10 * GAMES, seed=1).seats[0]
        return f"{seat.win.mean:.1%}" if learned.played_for == "win" else f"{seat.score.mean:.2f}"
    seats, wins = round(1 / learned.even_share), 0.0
    for seat in range(seats):
        lineup = [agent if each == seat else opponent for each in range(seats)]
        wins += kibitz.simulate(game, lineup, games=GAMES // seats, seed=seat).seats[seat].wins
    return f"{wins / GAMES:.1%}"


def _gain(game, seed, player):
    kibitz.learn(game, seed=seed, for_="score", out=player)
    return f"{best_reply_gain(game, files.load(player)):.3f}"
