"""The files in stored/ are in version 1 of their formats, as first released. They are never rewritten."""

import pickle
import warnings
from pathlib import Path

import pytest

import kibitz
from kibitz.games.kuhn_poker import KuhnPoker
from kibitz.games.pig import Pig
from tests.release.playthroughs import play_on, play_on_in_openspiel, seen

STORED = Path(__file__).parent / "stored"


def after(moves, game, seed, **arguments):
    position = kibitz.start(game, seed, **arguments)
    for _ in range(moves):
        position.apply_index(0)
    return position


# How each was made. A file is named with its class, since a bare path would be stored as an absolute one.
POSITIONS = {
    "bundled": lambda: after(1, "kuhn_poker", 1),
    "parameters": lambda: after(2, "pig", 7, set={"players": 3, "target": 30}, max_steps=500, engine="python"),
    "reseeded": lambda: after(1, "race.py:Race", 2).copy(seed=9),
    "chance": lambda: after(1, "race.py:Race", 2, explicit_chance=True, engine="python"),
    "hide": lambda: after(1, "race.py:Race", 2, hide=["stake", "dare"]),
    "reveal": lambda: after(0, "leaky.py:Leaky", 2, reveal=["is_odd"], engine="python"),
    "simultaneous": lambda: after(1, "tricks.py:Tricks", 2),
    "recycle": lambda: after(2, "pairs_recycle", 3, engine="python"),
    "class": lambda: after(1, Pig, 4, set={"target": 12}, engine="python"),
    "instance": lambda: after(1, KuhnPoker(), 5, engine="python"),
    "over": lambda: after(2, "kuhn_poker", 1),
}
VIEWS = {
    "cards": lambda: after(1, "kuhn_poker", 1).view(1),
    "numbers": lambda: after(1, "race.py:Race", 2, hide=["stake", "dare"]).view(0),
}
# The game, its arguments, and how many actions were taken.
STATES = {
    "bundled": ("kuhn_poker", {}, 3),
    "parameters": ("race.py", {"set": {"goal": 4}}, 1),
    "recycle": ("one_trick.rcy", {"trial_games": 40}, 5),
}


def stored(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def registered(case):
    pytest.importorskip("pyspiel")
    from kibitz.adapters import openspiel

    game, arguments, _ = STATES[case]
    return openspiel.load(game, f"stored_{case}", engine="python", **arguments)


@pytest.mark.parametrize("case", POSITIONS)
def test_pickled_position(pin, case):
    # Finding the secrets of a full-sized RECYCLE game takes seconds.
    with_views = case != "recycle"
    for position in (stored(f"position-{case}"), POSITIONS[case]()):
        again = pickle.loads(pickle.dumps(position)).copy()
        for each in (position, again):
            setup = {"seed": each.seed, "max_steps": each.max_steps, "engine": each.engine}
            pin(f"stored/position-{case}", {**setup, **play_on(each, with_views)})


@pytest.mark.parametrize("case", VIEWS)
def test_pickled_view(pin, case):
    for view in (stored(f"view-{case}"), VIEWS[case]()):
        pin(f"stored/view-{case}", {**seen(view), "values": repr(view.fields)})


@pytest.mark.parametrize("case", STATES)
def test_openspiel_state(pin, case):
    pyspiel = pytest.importorskip("pyspiel")
    game = registered(case)
    _, from_text = pyspiel.deserialize_game_and_state((STORED / f"openspiel-{case}.txt").read_text(encoding="utf-8"))
    pickled_game, pickled_state = stored(f"openspiel-{case}")

    assert str(pickled_game) == str(game)
    for state in (from_text, pickled_state):
        assert len(state.history()) == STATES[case][2]
        pin(f"stored/openspiel-{case}", play_on_in_openspiel(state))


def test_saved_player(pin):
    """It was made by: kibitz learn race.py --effort 0.02 --out player-1.player"""
    agents = [f"expert:file={STORED / 'player-1.player'}", "random"]

    with warnings.catch_warnings(action="error"):
        result = kibitz.simulate("race.py", agents, games=200, seed=1, engine="python")

    pin("stored/player-1", {"wins": [seat.wins for seat in result.seats], "decisions": result.decisions.mean})
