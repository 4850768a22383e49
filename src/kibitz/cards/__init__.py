"""Parts for card games, which Python converted from RECYCLE imports. Call `kibitz.cards(game)` to judge its cards."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from kibitz.cards.arithmetic import bounded, fibonacci, power, quotient, random_between, remainder, span, triangular
from kibitz.cards.card_game import CardGame, Row, Turns
from kibitz.cards.groups import (
    all_runs,
    end_run,
    few_enough,
    in_every,
    in_only_one,
    largest_runs,
    partition,
    subsets,
    tuples,
)
from kibitz.cards.positions import (
    bottom,
    bottom_cards,
    highest,
    highest_score,
    lowest,
    lowest_score,
    nth,
    put_at,
    shuffle_list,
    take_bottom,
    take_nth,
    take_top,
    top,
    top_cards,
    total,
    unchanging,
)
from kibitz.cards.trials import Trial, Way

__all__ = [
    "CardGame",
    "Row",
    "Trial",
    "Turns",
    "Way",
    "all_runs",
    "bottom",
    "bottom_cards",
    "bounded",
    "end_run",
    "few_enough",
    "fibonacci",
    "highest",
    "highest_score",
    "in_every",
    "in_only_one",
    "largest_runs",
    "lowest",
    "lowest_score",
    "nth",
    "partition",
    "power",
    "put_at",
    "quotient",
    "random_between",
    "remainder",
    "shuffle_list",
    "span",
    "subsets",
    "take_bottom",
    "take_nth",
    "take_top",
    "top",
    "top_cards",
    "total",
    "triangular",
    "tuples",
    "unchanging",
]


class _CallablePackage(ModuleType):
    """`kibitz.cards` is both this package and the function behind the command of that name."""

    def __call__(self, game: Any, **options: Any) -> Any:
        return import_module("kibitz.analysis.cards.cards").cards(game, **options)


sys.modules[__name__].__class__ = _CallablePackage
