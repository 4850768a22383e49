"""What a whole process costs: compiling, and a run from the cache."""

import os
import tempfile
from unittest import mock

import kibitz
from benchmarks.measuring import ROUNDS, print_table, whole_process


def report() -> None:
    rows = []
    for game in kibitz.games().games:
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, KIBITZ_CACHE=cache):
            cold, *cached = (whole_process("simulate", game.name, "--games", "1000") for _ in range(1 + ROUNDS))
        quickest = min(run.seconds for run in cached)
        rows.append([game.name, f"{cold.result['seconds']['compile']:.2f} s", f"{quickest:.2f} s"])
    print_table("A whole process that plays 1,000 games", ["Game", "Compiling", "All of a cached run"], rows)
