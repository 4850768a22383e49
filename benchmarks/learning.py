"""How fast `expert` learns: beside a trial in C, and on two threads. And how fast it plays, beside `mcts`."""

import json
import shutil
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import kibitz
from benchmarks.measuring import print_table, whole_process

GAME, STRATEGY, TARGET = "river_barons", "raider", 0.6
TRIAL = Path(__file__).parent / "limits" / "learning" / "river_barons.c"
# Each length is a whole training of its own, and the first that reaches the target counts.
SECONDS_IN_C, EFFORTS = (2, 3, 4, 5, 7, 10, 14, 20, 28, 40), (0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4)
SEEDS, TEST_GAMES = (0, 1, 2), 4000


class Run(NamedTuple):
    seconds: float
    win: float
    teacher: str | None = None


def report() -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        player = str(Path(folder) / "player")
        runs = {"kibitz": [_ours(player, seed) for seed in SEEDS]}
        if shutil.which("gcc"):
            runs["C"] = [_theirs(Path(folder), seed) for seed in SEEDS]
        rows = [[name, *(f"{run.seconds:.1f} s, {run.win:.1%}" for run in its)] for name, its in runs.items()]
        title = f"Learning {GAME} on one thread, to {TARGET:.0%} against {STRATEGY}"
        print_table(title, ["Learner", *(f"Seed {seed}" for seed in SEEDS)], rows)
        if copies := sum(run.teacher is not None for run in runs["kibitz"]):
            print(f"\nIn {copies} of these kibitz fell behind a strategy and then copied it, which C cannot do.")
        if any(run.win < TARGET for its in runs.values() for run in its):
            print("Even the longest training fell short of the target, so the times cannot be compared.")
        elif "C" in runs:
            ours, theirs = (sum(run.seconds for run in its) for its in runs.values())
            print(f"kibitz takes {ours / theirs:.2f} times as long as C.")
        one, two = (whole_process("learn", GAME, f"--jobs={jobs}", "--out", player) for jobs in (1, 2))
        print(f"The usual training takes {two.result['seconds']:.0f} s and {two.megabytes:,.0f} MB on two threads.")
        print(f"That is {one.result['seconds'] / two.result['seconds']:.2f} times as fast as on one.")
        expert, mcts = (_seconds_per_game(*each) for each in ((f"expert:file={player}", 10_000), ("mcts", 10)))
        print(f"A game takes {expert * 1000:.2f} ms between experts, and {mcts / expert:,.0f} times as long with mcts.")


def _ours(player, seed):
    """Its closing tests of strength are not timed, as C's are not."""
    told = {}

    def note(share, words):
        told[words] = time.perf_counter()

    for effort in EFFORTS:
        learned = kibitz.learn(GAME, effort=effort, seed=seed, jobs=1, out=player, progress=note)
        agents = [f"expert:file={player}", STRATEGY]
        win = kibitz.compare(GAME, agents, round_robin=True, games=TEST_GAMES, seed=1).matchups[0].win.mean
        if win >= TARGET:
            break
    return Run(learned.seconds - (told[""] - told["measuring its strength"]), win, learned.caught_up_with)


def _theirs(folder, seed):
    flags = ["-O3", "-march=native", "-ffast-math", "-mprefer-vector-width=512"]
    subprocess.run(["gcc", *flags, TRIAL, "-lm", "-o", folder / "trial"], check=True)
    for seconds in SECONDS_IN_C:
        command = [folder / "trial", str(seconds), str(TEST_GAMES), str(seed + 1)]
        if (win := json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["win"]) >= TARGET:
            break
    return Run(seconds, win)


def _seconds_per_game(agent, games):
    return kibitz.simulate(GAME, agent, games=games, seed=1, jobs=1).seconds.run / games
