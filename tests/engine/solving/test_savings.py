"""No saving may change a figure. `KIBITZ_GENERATED=200` tries more games than CI has time for."""

import os
from dataclasses import replace

import numpy as np
import pytest

import kibitz
from kibitz import Game, KibitzError, choose, choose_some, roll, tally
from kibitz.engine.solving import explorer, explorer_kernel, induction, savings, solver
from kibitz.engine.solving.induction_kernel import LINES
from tests.engine.solving.generated_games import generated


def figures(solved):
    seats = {(name, n): getattr(seat, name) for n, seat in enumerate(solved.seats) for name in ("win", "score")}
    return seats | solved.tallies | {name: getattr(solved, name) for name in ("tied", "endless", "decisions")}


@pytest.fixture
def without(monkeypatch):
    """The savings begin at once, where they would otherwise wait for a game to prove large."""
    monkeypatch.setattr(solver, "SMALL", 0)
    monkeypatch.setattr(explorer_kernel, "EVIDENCE", 1)
    monkeypatch.setattr(explorer, "_WIDE_ENOUGH", 2)
    monkeypatch.setattr(induction, "PILOTS", (100,))
    monkeypatch.setattr(induction, "_LONGEST_ROUND", 50)
    return lambda *names: monkeypatch.setenv(savings.SWITCH, ",".join(names))


@pytest.mark.filterwarnings("ignore:.*no rule depends on")
@pytest.mark.parametrize("seed", range(int(os.environ.get("KIBITZ_GENERATED", "4"))))
def test_a_generated_game_has_the_same_figures_with_each_saving(write, without, monkeypatch, seed):
    text, rewards, agents = generated(seed)
    path = write(text)
    without(*savings.SAVINGS)
    plain = kibitz.solve(path, agents, jobs=1)
    expected = pytest.approx(figures(plain), abs=1e-11)

    programs, compile_solver = [], solver.compile_solver
    monkeypatch.setattr(
        solver, "compile_solver", lambda *given: programs.append(compile_solver(*given)) or programs[-1]
    )
    for names in [
        (savings.INDUCTION, savings.MERGING),
        (savings.INDUCTION,),
        (savings.MERGING, savings.FORGETTING),
        (),
    ]:
        without(*names)
        solved = kibitz.solve(path, agents, jobs=1)
        assert figures(solved) == expected, names
        assert replace(kibitz.solve(path, agents, jobs=3), seconds=solved.seconds) == solved
        assert {each.variable.name for each in programs[0].taken_out} == rewards

    # Whatever a pilot might advise: each class of edges is kept, forgotten or merged at random.
    for advice in range(3):
        treatments = np.random.default_rng(advice).choice(3, LINES * LINES, p=[0.5, 0.25, 0.25])
        monkeypatch.setattr(induction, "_treatments", lambda *_, given=treatments: given)
        alone, together = (kibitz.solve(path, agents, jobs=jobs) for jobs in (1, 3))
        assert figures(alone) == expected
        assert replace(together, seconds=alone.seconds) == alone


class Boxes(Game):
    """A small Yahtzee."""

    def __init__(self, target=None):
        self.open, self.total, self.target = [1, 2, 3, 4], 0, target

    def play(self):
        while self.open:
            dice = sorted(roll(4) for _ in range(4))
            kept = choose_some(0, dice)
            dice = sorted(kept + [roll(4) for _ in range(4 - len(kept))])
            box = choose(0, self.open)
            self.open.remove(box)
            tally("boxes")
            self.total += box * dice.count(box)
        return [self.total]


def test_turns_are_found_and_forgotten_and_throws_are_merged(without, monkeypatch):
    monkeypatch.setattr(induction, "PILOTS", (6000,))
    solved = {}
    for names in [(savings.INDUCTION, savings.MERGING), (savings.INDUCTION,), (savings.FORGETTING,), ()]:
        without(*names)
        solved[names] = kibitz.solve(Boxes, jobs=2)
    graph, throws, kept, forgotten = solved.values()
    assert all(figures(each) == pytest.approx(figures(graph), abs=1e-12) for each in solved.values())
    assert throws.states < graph.states
    assert forgotten.states <= graph.states
    assert 4 * forgotten.bytes < kept.bytes < graph.bytes / 3


class RareFault(Game):
    def play(self):
        for turn in range(3):
            faces = [roll(3) for _ in range(4)]
            tally("share", 1 / (faces != [3, 1, 2, 2] or turn < 2))
        return True


@pytest.mark.parametrize("names", [(), (savings.INDUCTION,)])
def test_a_fault_inside_a_merged_throw_names_its_line(without, names):
    without(*names)
    with pytest.raises(KibitzError, match=r"test_savings.py:\d+: ZeroDivisionError"):
        kibitz.solve(RareFault)


class WideDice(Game):
    def play(self):
        faces = [roll(sides) for sides in (2, 2, 2, 1500)]
        return [sum(faces) % 2 + (roll(300_000) > 100_000 if faces == [1, 1, 1, 1] else 0)]


def test_dice_too_wide_to_merge_or_to_fit_a_tape_are_still_solved(without):
    without(savings.INDUCTION)
    assert kibitz.solve(WideDice, jobs=2).seats[0].score == pytest.approx(1 / 2 + 2 / 3 / 12_000, abs=1e-11)


def test_a_misspelt_saving_is_refused(without):
    without("reward")
    with pytest.raises(KibitzError, match="not 'reward'"):
        kibitz.solve(RareFault)
