"""What the native engine adds to the compiler: threads, exact sums, replays and the cache."""

import dataclasses
import json
import math
import os
from pathlib import Path
from types import FunctionType, SimpleNamespace

import pytest

import kibitz
from kibitz import Game, Result, choose, choose_some, pick, roll, strategy, tally
from kibitz.compiler import pipeline
from kibitz.engine.core.streams import below
from kibitz.engine.native import host as native_host


def figures(result):
    return {key: value for key, value in dataclasses.asdict(result).items() if key not in ("engine", "seconds")}


def near(share, games):
    """Five standard errors."""
    return pytest.approx(share, abs=5 * math.sqrt(share * (1 - share) / games))


class Measures(Game):
    """So many different floats that the table of counts fills up in mid-batch."""

    def __init__(self):
        super().__init__(3)

    def play(self):
        tally("size", roll(10**9) / 7)
        tally("by", at=(roll(2), pick("ab")), seat=roll(3) - 1)
        tally("side", at=pick(["north", "south"]))
        if roll(1000) == 1:
            tally("huge", 2 ** (60 + roll(10)) % 1001)
        return [roll(10**6) / 3, roll(10**6) / 3, choose(2, [0, 10**6])]


@pytest.mark.parametrize("by", [None, "side"])
def test_figures_do_not_depend_on_the_engine_or_the_threads(by):
    expected = figures(kibitz.simulate(Measures, games=30_000, seed=2**64 - 1, engine="python", by=by))
    for jobs in (1, 2, 5):
        assert (
            figures(kibitz.simulate(Measures, games=30_000, seed=2**64 - 1, engine="native", jobs=jobs, by=by))
            == expected
        )


class IdleChoice(Game):
    def play(self):
        choose(0, ["left", "right", "stay"])
        return [roll(10**9)]


@strategy
def dithers(game, seat, options):
    return options[sum(roll(3) for _ in range(roll(5))) % 3]


@pytest.mark.parametrize("engine", ["native", "python"])
def test_one_seed_gives_the_same_rolls_whichever_agent_plays(engine):
    compared = kibitz.compare(IdleChoice, ["random", dithers], games=500, seed=3, engine=engine)
    assert compared.agents[0].score == compared.agents[1].score


class HugeDie(Game):
    def play(self):
        return roll(3 << 60) % 3 == 1


def test_draws_have_no_bias():
    """Of the 16 values of a word's top four bits, a multiply and shift alone would give 6 to one residue."""
    games, state, thirds = 40_000, 0, 0
    for _ in range(games):
        number, state = below(state, 3 << 60)
        thirds += number % 3 == 0
    assert thirds / games == near(1 / 3, games)
    assert kibitz.simulate(HugeDie, games=games, seed=1, engine="native").seats[0].win.mean == near(1 / 3, games)


class CoinForTeams(Game):
    def __init__(self):
        super().__init__(4)
        self.teams = [[0, 2], [1, 3]]

    def play(self):
        return Result([0] * 4, winners=pick(self.teams))


def test_a_coin_between_two_teams():
    result = kibitz.simulate(CoinForTeams, games=100_000, seed=1, engine="native")
    assert [team.win.mean for team in result.teams] == [near(0.5, 100_000)] * 2
    assert result.tied.mean == 0


class Noughts(Game):
    def __init__(self):
        super().__init__(2)
        self.lines = [{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}]

    def play(self):
        marks = [set(), set()]
        for turn in range(9):
            seat = turn % 2
            marks[seat].add(choose(seat, set(range(9)) - marks[0] - marks[1]))
            if any(line <= marks[seat] for line in self.lines):
                return [1 - seat, seat]
        return [0, 0]


def test_random_noughts_and_crosses_is_tied_8_times_in_63():
    assert kibitz.simulate(Noughts, games=200_000, seed=1, engine="native").tied.mean == near(8 / 63, 200_000)
    assert kibitz.solve(Noughts, "random").tied == pytest.approx(8 / 63, abs=1e-12)


class Discard(Game):
    def play(self):
        return [len(choose_some(0, range(20)))]


def test_any_subset_of_20_cards_averages_10():
    score = kibitz.simulate(Discard, games=100_000, seed=1, engine="native").seats[0].score
    assert score.mean == pytest.approx(10, abs=5 * math.sqrt(5 / 100_000))


RULES = """
    import prices

    class Shop(Game):
        def play(self):
            return [prices.cost(roll(1))]
"""


@pytest.fixture
def shop(write, tmp_path, monkeypatch):
    """A function that sets a price in a second module, and gives the score and the number of compiles so far."""
    monkeypatch.setitem(os.environ, "KIBITZ_CACHE", str(tmp_path / "cache"))
    path, compiles, compile_program = write(RULES), [], pipeline.compile_program
    monkeypatch.setattr(pipeline, "compile_program", lambda source: compiles.append(1) or compile_program(source))

    def score(price):
        (tmp_path / "prices.py").write_text(f"PRICES = {{1: {price}}}\ndef cost(item):\n    return PRICES[item]\n")
        return kibitz.simulate(path, games=5, engine="native").seats[0].score.mean, len(compiles)

    return score


def test_the_cache_serves_again_and_is_never_stale(shop):
    assert [shop(3), shop(3), shop(4), shop(3)] == [(3, 1), (3, 1), (4, 2), (3, 2)]


def test_a_damaged_entry_is_compiled_again(shop, tmp_path):
    shop(3)
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-200])
    assert [shop(3), shop(3)] == [(3, 2), (3, 2)]


def test_a_cache_that_cannot_be_written_only_costs_time(shop, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert [shop(3), shop(3)] == [(3, 1), (3, 2)]


def test_another_process_finds_the_entry_and_its_tally_names(cli, tmp_path):
    game = Path(__file__).parents[2] / "games" / "basic" / "crazy_eights.py"
    cache, runs = tmp_path / "cache", []
    for hash_seed in ("1", "2"):
        run = cli("simulate", str(game), "--seed", "1", "--json", KIBITZ_CACHE=str(cache), PYTHONHASHSEED=hash_seed)
        runs.append(json.loads(run.stdout) | {"seconds": None})
    assert runs[0] == runs[1]
    assert len([entry for entry in cache.iterdir() if ".tuned" not in entry.name]) == 1


def test_one_long_pause_is_not_taken_for_an_endless_loop():
    def is_stopped(times):
        host = SimpleNamespace(progress=lambda: 1, block=SimpleNamespace(machine=SimpleNamespace(interrupt=False)))
        hosts = iter([host] * (len(times) - 1) + [None])
        clock = SimpleNamespace(monotonic=iter(times).__next__, sleep=lambda seconds: None)
        # A copy, since the watchers of other tests' hosts must keep the real clock.
        FunctionType(native_host._watch.__code__, {**vars(native_host), "time": clock})(hosts.__next__, 3.0)
        return host.block.machine.interrupt

    assert not is_stopped([0, 0.1, 60, 60.1])
    assert is_stopped([step / 2 for step in range(9)])
