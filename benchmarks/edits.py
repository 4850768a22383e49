"""How long a designer waits: from saving the rules to the first figures, and for a sweep over strings."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import kibitz
from benchmarks import scaling
from benchmarks.measuring import ROUNDS, print_table, whole_process

_BUNDLED = Path(kibitz.__file__).parent / "games"
_DUEL = Path(__file__).resolve().parents[2] / "shared" / "games" / "duel.py"
_FACTIONS = "ember,tide,grove,grave"


def report() -> None:
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, KIBITZ_TUNE=""):
        folder = Path(name)
        shutil.copytree(_BUNDLED / "decks", folder / "decks")
        barons = (_BUNDLED / "river_barons.py").read_text(encoding="utf-8")
        rows = [["river_barons, one line edited", _after_edits(folder, barons, "self.on_sale(me.coins", ROUNDS)]]
        for kind, write in scaling.RULES.items():
            text = write(scaling.LINES[-1], folder)[1]
            rows.append([f"3,000 lines: {kind.lower()}", _after_edits(folder, text, "roll(2", 1)])
        if _DUEL.exists():
            with mock.patch.dict(os.environ, KIBITZ_CACHE=str(folder / "cache")):
                sweep = whole_process("sweep", str(_DUEL), f"--vary=first={_FACTIONS}", f"--vary=second={_FACTIONS}")
            rows.append(["duel, a sweep of 16 pairs of factions", f"{sweep.seconds:.1f} s"])
    print_table("A whole command, with nothing compiled yet", ["Work", "Wait"], rows)


_versions = itertools.count(1)


def _after_edits(folder: Path, rules: str, expression: str, edits: int) -> str:
    """The shortest wait for the figures of 1,000 games. Each edit adds to the expression, and changes no game."""
    assert expression in rules
    waits = []
    for _ in range(edits):
        (path := folder / "edited.py").write_text(rules.replace(expression, f"{expression} + 0 * {next(_versions)}"))
        waits.append(whole_process("simulate", str(path), "--games", "1000").seconds)
    return f"{min(waits):.1f} s"
