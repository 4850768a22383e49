"""How fast `expert` learns: beside a trial in C, and on two threads. And how fast it plays, beside `mcts`."""

import json
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import kibitz
from benchmarks.measuring import print_table, whole_process

GAME, STRATEGY, TARGET = "river_barons", "raider", 0.6
TRIAL = Path(__file__).parent / "limits" / "learning" / "river_barons.c"
# Each length is a whole training of its own, and the first that reaches the target counts.
SECONDS_IN_C, EFFORTS = (2, 3, 4, 5, 7, 10, 14, 20, 28, 40), (0.025, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4)
TEST_GAMES = 4000


def report() -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        player = str(Path(folder) / "player")
        effort, one, win = _ours(player)
        two = whole_process("learn", GAME, f"--effort={effort}", "--jobs=2")
        rows = [["kibitz, one thread", f"{one.result['seconds']:.1f}", f"{win:.1%}", f"{one.megabytes:,.0f}"]]
        rows.append(["kibitz, two threads", f"{two.result['seconds']:.1f}", f"{win:.1%}", f"{two.megabytes:,.0f}"])
        if shutil.which("gcc"):
            seconds, their_win = _theirs(Path(folder))
            rows.append(["C, one thread", f"{seconds:.1f}", f"{their_win:.1%}", ""])
        print_table(f"Learning {GAME}, to {TARGET:.0%} against {STRATEGY}", ["Learner", "Seconds", "Wins", "MB"], rows)
        print(f"\nTwo threads are {one.result['seconds'] / two.result['seconds']:.2f} times as fast as one.")
        if teacher := one.result["caught_up_with"]:
            print(f"kibitz fell behind {teacher} and then also copied it, which the C program cannot do.")
        if win < TARGET:
            print("Even the longest training fell short of the target, so its time cannot be compared with C's.")
        elif shutil.which("gcc"):
            print(f"One thread takes {one.result['seconds'] / seconds:.2f} times as long as C.")
        expert, mcts = (_seconds_per_game(*each) for each in ((f"expert:file={player}", 1000), ("mcts", 1)))
        print(f"A game takes {expert * 1000:.2f} ms between experts, and {mcts / expert:,.0f} times as long with mcts.")


def _ours(player):
    for effort in EFFORTS:
        run = whole_process("learn", GAME, f"--effort={effort}", "--jobs=1", "--out", player)
        agents = [f"expert:file={player}", STRATEGY]
        win = kibitz.compare(GAME, agents, round_robin=True, games=TEST_GAMES, seed=1).matchups[0].win.mean
        if win >= TARGET:
            break
    return effort, run, win


def _theirs(folder):
    flags = ["-O3", "-march=native", "-ffast-math", "-mprefer-vector-width=512"]
    subprocess.run(["gcc", *flags, TRIAL, "-lm", "-o", folder / "trial"], check=True)
    for seconds in SECONDS_IN_C:
        output = subprocess.run([folder / "trial", str(seconds), str(TEST_GAMES)], capture_output=True, check=True)
        if (win := json.loads(output.stdout)["win"]) >= TARGET:
            break
    return seconds, win


def _seconds_per_game(agent, games):
    return kibitz.simulate(GAME, agent, games=games, seed=1, jobs=1).seconds.run / games
