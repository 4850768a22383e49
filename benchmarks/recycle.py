"""RECYCLE games on one thread, beside CardStock's recorded rates. `--corpus` measures every game that can be played."""

import argparse
import json
import os
import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import kibitz
from benchmarks.measuring import SHORT_TURNS, best_rates, print_table
from benchmarks.playouts import our_rate

SHARED = Path(__file__).resolve().parents[2] / "shared" / "recycle"
GAMES = ("cardstock/Pairs4.rcy", "cardstock/Agram4.rcy", "cardstock/Hearts4.rcy", "valet/Rummy2.rcy")
TWINS = (("pairs", "cardstock/Pairs4.rcy", 80_000), ("hearts", "cardstock/Hearts4.rcy", 40_000))

_TRIAL_GAMES = 500
_ROW = "{:<42}{:>10}{:>11}{:>8}{:>11}"


def measure(name: str, seconds: float) -> tuple[float, float]:
    """Games a second over about this long, and the seconds to compile with an empty cache."""
    path = SHARED / "corpus" / name
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, KIBITZ_CACHE=cache),
        warnings.catch_warnings(action="ignore", category=kibitz.KibitzWarning),
    ):
        first = kibitz.simulate(path, games=_TRIAL_GAMES, seed=1, jobs=1, engine="native")
        games = max(round(seconds * _TRIAL_GAMES / first.seconds.run), _TRIAL_GAMES)
        timed = kibitz.simulate(path, games=games, seed=1, jobs=1, engine="native")
    return games / timed.seconds.run, first.seconds.compile


def report(corpus: bool = False) -> None:
    if not (SHARED / "reference.json").is_file():
        print("RECYCLE: skipped, because the corpus is not at ../shared/recycle.")
        return
    reference = json.loads((SHARED / "reference.json").read_text())["games"]
    recorded = {name: entry["games_per_second"] for name, entry in reference.items() if "games_per_second" in entry}
    print("RECYCLE, with random players on one thread")
    print(_ROW.format("Game", "Games/s", "CardStock", "Ratio", "Compile"))
    ratios, compiles = [], []
    playable = [name for name, entry in reference.items() if entry.get("playable", True)]
    for name in playable if corpus else GAMES:
        rate, compiling = measure(name, 0.3 if corpus else 1.5)
        beside = ["none", ""]
        if name in recorded:
            ratios.append(rate / recorded[name])
            beside = [f"{recorded[name]:,g}", f"{ratios[-1]:,.0f}×"]
        compiles.append(compiling)
        print(_ROW.format(name.removesuffix(".rcy"), f"{rate:,.0f}", *beside, f"{compiling:.1f} s"), flush=True)
    if corpus:
        print(_ROW.format("Median", "", "", f"{median(ratios):,.0f}×", f"{median(compiles):.1f} s"))
        print(_ROW.format("Worst", "", "", f"{min(ratios):,.0f}×", f"{max(compiles):.1f} s"))
    print("CardStock's rates were recorded in another run on a machine of this kind, so the ratios are a rough guide.")
    if not corpus:
        print()
        _report_twins()


def _report_twins() -> None:
    rows = []
    for name, theirs, games in TWINS:
        sources = name, SHARED / "corpus" / theirs
        with warnings.catch_warnings(action="ignore", category=kibitz.KibitzWarning):
            rates = best_rates([partial(our_rate, each, "random", games, "native", 1) for each in sources], SHORT_TURNS)
        rows.append([name, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.2f}×"])
    title = "Random games per second, as we wrote them in Python and as the corpus has them in RECYCLE"
    print_table(title, ["Game", "Python rules", "RECYCLE", "Time over Python's"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", action="store_true", help="measure every game, and give the medians")
    report(parser.parse_args().corpus)
