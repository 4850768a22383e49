"""Whole games, written with no thought for the compiler, run natively and equal CPython."""

import dataclasses
from pathlib import Path

import pytest

import kibitz
from kibitz.engine.native.engine import NativeWorker

BUNDLED = sorted(path.stem for path in (Path(kibitz.__file__).parent / "games").glob("[a-z]*.py"))
GAMES = Path(__file__).parent.parent / "games"
WRITTEN = sorted(path for folder in ("basic", "wide") for path in (GAMES / folder).glob("[a-z]*.py"))


@pytest.mark.parametrize("game", [*BUNDLED, *WRITTEN], ids=lambda game: Path(game).stem)
def test_every_strategy_plays_natively_as_it_does_in_python(game: str | Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(NativeWorker, "_replay", lambda *_: pytest.fail("a game was handed to CPython"))

    native, python = (kibitz.compare(game, games=12, seed=1, jobs=1, engine=name) for name in ("native", "python"))

    assert dataclasses.replace(native, engine=python.engine, seconds=python.seconds) == python
