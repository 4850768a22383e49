"""Find out how a tabletop game plays before anyone playtests it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kibitz import report as report
from kibitz.released import keep_released_names as _keep_released_names
from kibitz.rules.actions import announce, choose, choose_some, choose_together, pick, roll, tally
from kibitz.rules.dice import Dice
from kibitz.rules.errors import KibitzError, KibitzWarning, RulesError, UsageError
from kibitz.rules.game import Game, Result
from kibitz.rules.loading.languages import READERS as _READERS
from kibitz.rules.pile import Pile, pass_round
from kibitz.rules.seats import EVERYONE, NOBODY
from kibitz.rules.strategies import strategy
from kibitz.version import __version__ as __version__

if TYPE_CHECKING:
    from kibitz.analysis.balance.balance import balance as balance
    from kibitz.analysis.check.check import check as check
    from kibitz.analysis.compare.compare import compare
    from kibitz.analysis.convert import convert
    from kibitz.analysis.dice import dice
    from kibitz.analysis.diff import diff as diff
    from kibitz.analysis.draw import draw
    from kibitz.analysis.games import games
    from kibitz.analysis.learn import learn as learn
    from kibitz.analysis.new import new as new
    from kibitz.analysis.routes.routes import routes as routes
    from kibitz.analysis.runs.study import Interrupted
    from kibitz.analysis.shape.shape import shape
    from kibitz.analysis.simulate.simulate import simulate
    from kibitz.analysis.solve.solve import solve
    from kibitz.analysis.start import start as start
    from kibitz.analysis.sweep import sweep as sweep
    from kibitz.analysis.track.track import track
    from kibitz.rules.decks import read_cards

# The analyses load on first use, so that a rules file imports only what rules need.
_ANALYSES = {
    "Interrupted": "kibitz.analysis.runs.study",
    "balance": "kibitz.analysis.balance.balance",
    "check": "kibitz.analysis.check.check",
    "compare": "kibitz.analysis.compare.compare",
    "convert": "kibitz.analysis.convert",
    "dice": "kibitz.analysis.dice",
    "diff": "kibitz.analysis.diff",
    "draw": "kibitz.analysis.draw",
    "learn": "kibitz.analysis.learn",
    "new": "kibitz.analysis.new",
    "play": "kibitz.cli.human_player",
    "read_cards": "kibitz.rules.decks",
    "routes": "kibitz.analysis.routes.routes",
    "shape": "kibitz.analysis.shape.shape",
    "simulate": "kibitz.analysis.simulate.simulate",
    "solve": "kibitz.analysis.solve.solve",
    "start": "kibitz.analysis.start",
    "sweep": "kibitz.analysis.sweep",
    "track": "kibitz.analysis.track.track",
}

_CALLABLE_PACKAGES = ("cards", "games")

# The loader lies below the languages that are translated for it, so they are joined to it here.
_READERS[".rcy"] = lambda path, undo: import_module("kibitz.recycle.pipeline").run_recycle(path, undo)

_keep_released_names()

# `from kibitz import *` leaves out the commands whose names a rules file is likely to use, such as `play` and `check`.
__all__ = [
    "EVERYONE",
    "NOBODY",
    "Dice",
    "Game",
    "Interrupted",
    "KibitzError",
    "KibitzWarning",
    "Pile",
    "Result",
    "RulesError",
    "UsageError",
    "announce",
    "choose",
    "choose_some",
    "choose_together",
    "compare",
    "convert",
    "dice",
    "draw",
    "games",
    "pass_round",
    "pick",
    "read_cards",
    "roll",
    "shape",
    "simulate",
    "solve",
    "strategy",
    "tally",
    "track",
]


def __getattr__(name: str) -> Any:
    if name in _CALLABLE_PACKAGES:
        return import_module(f"kibitz.{name}")
    if name not in _ANALYSES:
        raise AttributeError(f"module 'kibitz' has no attribute {name!r}")
    return getattr(import_module(_ANALYSES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_ANALYSES, *_CALLABLE_PACKAGES})
