"""Games per second: the native engine, the Python engine, and the same games in hand-written C."""

import json
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import kibitz
from benchmarks.measuring import SHORT_TURNS, best_rates, print_table
from kibitz.engine.core.batches import usable_cores

LIMITS = Path(__file__).parent / "limits"
# Each with the agent that its C program plays, and about an eighth of a second's worth of games.
GAMES = [
    ("orchard", "fullest", 300_000),
    ("pairs", "random", 240_000),
    ("hearts", "random", 100_000),
    ("pig", "random", 240_000),
    ("connect_four", "random", 160_000),
]
WITH_STRATEGIES = [("river_barons", "raider", 10_000), ("tall_tales", "actuary", 800)]


def report() -> None:
    cores, rows = usable_cores(), []
    with tempfile.TemporaryDirectory() as folder:
        for name, agent, games in GAMES:
            contenders = [
                partial(our_rate, name, agent, games // 1000, "python", 1),
                partial(our_rate, name, agent, games, "native", 1),
                partial(our_rate, name, agent, games * cores, "native", cores),
            ]
            if program := _built(name, Path(folder)):
                contenders += [partial(_theirs, program, games, 1), partial(_theirs, program, games, cores)]
            python, one, every, *plain_c = best_rates(contenders, SHORT_TURNS)
            beside = [*(f"{rate:,.0f}" for rate in plain_c), f"{plain_c[0] / one:.2f}×"] if plain_c else [""] * 3
            rows.append([name, f"{python:,.0f}", f"{one:,.0f}", f"{every:,.0f}", f"{every / one:.2f}×", *beside])
        if lanes := _built("orchard_lanes", Path(folder)):
            rates = best_rates([partial(_theirs, lanes, 20_000_000, copies) for copies in (1, cores)])
            rows.append(["orchard, 32 lanes", "", "", "", "", *(f"{rate:,.0f}" for rate in rates), ""])
    headers = ["Game", "Python", "Native", f"Native, {cores}", "Gain", "C", f"C, {cores}", "Time over C's"]
    print_table(f"Games per second, on one thread and on {cores}", headers, rows)
    if shutil.which("gcc"):
        print()
        _report_strategies()
    else:
        print("\nThe C programs were skipped: there is no gcc.")
    print()
    _report_openspiel()


def _report_strategies() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, agent, games in WITH_STRATEGIES:
            program = _built(f"learning/{name}", Path(folder))
            contenders = [partial(our_rate, name, agent, games, "native", 1), partial(_untrained, program, games)]
            ours, theirs = best_rates(contenders, SHORT_TURNS)
            rows.append([f"{name} -a {agent}", f"{ours:,.0f}", f"{theirs:,.0f}", f"{theirs / ours:.2f}×"])
    print_table("With a strategy in every seat, on one thread", ["Game", "Native", "C", "Time over C's"], rows)


def _untrained(program: Path, games: int) -> float:
    """With no seconds to learn in, the strategy plays itself."""
    output = subprocess.run([program, "0", str(games)], capture_output=True, check=True).stdout
    return float(json.loads(output)["test_games_per_second"])


def _report_openspiel() -> None:
    try:
        from benchmarks.limits import openspiel_playouts as theirs
    except ImportError:
        print("OpenSpiel was skipped: it is not installed. It comes with pip install -e '.[bench]'.")
        return
    sizes, rows = {name: games for name, _, games in GAMES}, []
    for name, their_name in theirs.GAMES.items():
        ours = partial(our_rate, name, "random", sizes[name], "native", 1)
        rates = best_rates([ours, partial(theirs.playouts_per_second, their_name)])
        rows.append([name, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.1f}×"])
    print_table("Random games per second, on one thread", ["Game", "kibitz", "OpenSpiel (C++)", "Gain"], rows)


def our_rate(name: str | Path, agent: str, games: int, engine: str, jobs: int) -> float:
    result = kibitz.simulate(name, agent, games=games, seed=1, engine=engine, jobs=jobs)
    return result.games / result.seconds.run


def _built(name: str, folder: Path) -> Path | None:
    source = LIMITS / f"{name}.c"
    if not source.exists() or not shutil.which("gcc"):
        return None
    subprocess.run(["gcc", "-O3", "-march=native", source, "-lm", "-o", folder / source.stem], check=True)
    return folder / source.stem


def _theirs(program: Path, games: int, copies: int) -> float:
    running = [subprocess.Popen([program, str(games)], stdout=subprocess.PIPE) for _ in range(copies)]
    return sum(float(json.loads(each.communicate()[0])["games_per_second"]) for each in running)
