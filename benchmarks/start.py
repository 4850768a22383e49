"""What a whole process costs: compiling, and a run from the cache."""

import os
import subprocess
import sys
import tempfile
import time
from unittest import mock

import kibitz
from benchmarks.measuring import print_table, whole_process

_RUNS = 7


def report() -> None:
    rows = []
    for game in kibitz.games().games:
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, KIBITZ_CACHE=cache, KIBITZ_TUNE=""):
            cold, *cached = (whole_process("simulate", game.name, "--games", "1000") for _ in range(1 + _RUNS))
        quickest = min(run.seconds for run in cached)
        rows.append([game.name, f"{cold.result['seconds']['compile']:.2f} s", f"{quickest:.2f} s"])
    print_table("A whole process that plays 1,000 games", ["Game", "Compiling", "All of a cached run"], rows)
    print(f"\n--help takes {min(_help_seconds() for _ in range(_RUNS)):.2f} s.")


def _help_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "kibitz", "--help"], capture_output=True, check=True)
    return time.perf_counter() - began
