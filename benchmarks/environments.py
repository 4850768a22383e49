"""What views cost: the environments beside OpenSpiel's and the last release's, and search with inference."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np

from benchmarks import timed_loops
from benchmarks.measuring import SHORT_TURNS, best_rates, print_table
from benchmarks.timed_loops import Timer, timer

ROOT = Path(__file__).parent.parent
RELEASE = "88ed2c1"
WIDTHS = (16, 64, 256, 1024)
# Each simulation is about a tenth of a second's worth of games.
BESIDE_THE_RELEASE = {
    "PettingZoo, hearts: steps": ("pettingzoo", "hearts"),
    "`apply_index`, hearts: steps": ("moves", "hearts"),
    "`simulate hearts`: games": ("simulate", "hearts", "random", "80000"),
    "`simulate pig`: games": ("simulate", "pig", "random", "200000"),
    "`simulate hearts -a mc`: games": ("simulate", "hearts", "mc", "50"),
    "`simulate hearts -a mcts`: games": ("simulate", "hearts", "mcts:iterations=200", "10"),
}
INFERRING = {"kuhn_poker": 200, "agram": 10, "hearts": 2}
ITERATIONS = 200


def report() -> None:
    try:
        import pettingzoo  # noqa: F401
    except ImportError:
        print("The environments were skipped: PettingZoo is not installed. It comes with pip install -e '.[dev]'.")
    else:
        _report_vector()
        print()
        _report_release()
    print()
    _report_inference()


def _report_vector() -> None:
    contenders = {f"kibitz, {width:,} games at once": _vector(width) for width in WIDTHS}
    try:
        contenders["OpenSpiel, `set_from`"] = _openspiel(is_in_place=True)
        contenders["OpenSpiel, `information_state_tensor`"] = _openspiel(is_in_place=False)
    except ImportError:
        print("OpenSpiel was skipped: it is not installed. It comes with pip install -e '.[bench]'.\n")
    rates = best_rates(list(contenders.values()), SHORT_TURNS)
    rows = [[name, f"{rate:,.0f}", f"{rate / rates[-1]:.1f}×"] for name, rate in zip(contenders, rates, strict=True)]
    print_table("Hearts with observations and masks, on one thread", ["Environment", "Steps per second", "Ratio"], rows)


def _vector(width: int) -> Timer:
    """The time includes picking the actions. The step that begins a game again is not counted."""
    from kibitz.adapters.vector import env

    games, random = env("hearts", width), np.random.default_rng(1)
    masks = games.reset(seed=1)[1]["action_mask"]

    def step() -> int:
        nonlocal masks
        weights = np.frombuffer(random.bytes(masks.size), np.uint8).reshape(masks.shape) | 1
        _, _, has_ended, is_cut_short, info = games.step((weights * masks.view(np.uint8)).argmax(axis=1))
        masks = info["action_mask"]
        return width - int(np.count_nonzero(has_ended | is_cut_short))

    return timer(step)


def _openspiel(*, is_in_place: bool) -> Timer:
    """Its tensor comes as a list, or is written over one array. The deal is timed, but its steps are not counted."""
    import pyspiel
    from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

    game, random = pyspiel.load_game("hearts(pass_cards=False)"), Random(1)
    observation = make_observation(game, INFO_STATE_OBS_TYPE)

    def play() -> int:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                steps += 1
                if is_in_place:
                    observation.set_from(state, state.current_player())
                else:
                    state.information_state_tensor()
            state.apply_action(random.choice(state.legal_actions()))
        return steps

    return timer(play)


def _report_release() -> None:
    try:
        archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        print(f"The release was skipped: git does not have {RELEASE} here.")
        return
    rows = []
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        for name, loop in BESIDE_THE_RELEASE.items():
            with _in_process(Path(folder), loop) as released, _in_process(ROOT, loop) as present:
                before, now = best_rates([released, present], SHORT_TURNS)
            rows.append([name, f"{before:,.0f}", f"{now:,.0f}", f"{now / before:.2f}×"])
    print_table("Per second, on one thread", ["Run", RELEASE, "Now", "Gain"], rows)


@contextmanager
def _in_process(checkout: Path, loop: tuple[str, ...]) -> Iterator[Timer]:
    command, variables = [sys.executable, "-P", timed_loops.__file__, *loop], {"PYTHONPATH": str(checkout / "src")}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | variables) as child:

        def rate() -> float:
            assert child.stdin and child.stdout
            print(file=child.stdin, flush=True)
            return float(child.stdout.readline())

        yield rate


def _report_inference() -> None:
    rows, agent = [], f"mcts:iterations={ITERATIONS}"
    for name, games in INFERRING.items():
        plain, inferring = best_rates(
            [timed_loops.simulate(name, each, str(games)) for each in (agent, f"{agent},infer=true")]
        )
        rows.append([name, f"{plain:,.1f}", f"{inferring:,.1f}", f"{plain / inferring:.1f}×"])
    title = f"Games per second with {ITERATIONS} iterations a move in every seat, on one thread"
    print_table(title, ["Game", "mcts", "With infer=true", "Cost"], rows)
