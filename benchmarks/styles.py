"""Games that were written with no thought for the compiler: how long they take to compile, and what they gain."""

from functools import partial
from pathlib import Path

import kibitz
from benchmarks import playouts
from benchmarks.measuring import best_rates, print_table
from kibitz.players.catalogue import strategies_of
from kibitz.rules.loading.open_rules import open_rules

_BUNDLED = Path(kibitz.__file__).parent / "games"
_ROOT = Path(__file__).resolve().parents[1]
_IN_PLAYOUTS = {name for name, _, _ in playouts.GAMES}
_OTHERS = [*sorted(_BUNDLED.glob("[a-z]*.py")), *sorted((_ROOT.parent / "shared" / "games").glob("*.py"))]
_OWN = sorted((_ROOT / "benchmarks" / "games").glob("*.py"))
WITH_STRATEGIES = [*_OWN, *sorted((_ROOT / "benchmarks" / "blind").glob("*.py"))]
GAMES = [
    *(path for path in _OTHERS if path.stem not in _IN_PLAYOUTS),
    *sorted((_ROOT / "tests" / "games" / "wide").glob("*.py")),
    *_OWN,
]
_SECONDS = 0.2
_HEADERS = ["Game", "Compiling", "Python", "Native", "Gain"]


def report() -> None:
    print_table("Random games a second, on one thread", _HEADERS, [_row(path, "random") for path in GAMES])
    print()
    rows = [_row(path, _strategy_of(path)) for path in WITH_STRATEGIES]
    print_table("Games a second with the game's strategy in every seat, on one thread", _HEADERS, rows)


def _strategy_of(path: Path) -> str:
    with open_rules(path) as rules:
        return next(iter(strategies_of(rules)))


def _row(path: Path, agent: str) -> list[str]:
    first = kibitz.simulate(path, agent, games=200, seed=1, engine="native", jobs=1)
    games = max(int(_SECONDS * first.games / first.seconds.run), 200)
    python, native = best_rates(
        [partial(playouts.our_rate, path, agent, *run, 1) for run in ((games // 50, "python"), (games, "native"))]
    )
    return [path.stem, f"{first.seconds.compile:.1f} s", f"{python:,.0f}", f"{native:,.0f}", f"{native / python:.0f}×"]
