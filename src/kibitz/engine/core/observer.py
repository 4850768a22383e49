"""How to watch a game in CPython, and step in: the events of its table, beside those of its piles and dice."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.totals import Totals
from kibitz.rules.dice import Dice
from kibitz.rules.events import Observer
from kibitz.rules.game import Ending
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS

ROLL, PICK, DRAW = "roll", "pick", "draw"


class ChanceEvent(NamedTuple):
    """The last three fields, and a pick's options, are known only while the table tracks who knows what."""

    kind: str
    outcomes: Sequence[Any]  # the faces, the options, or the shuffled cards
    weights: list[float] | None = None
    cards: list[Any] | None = None  # the very list that a draw is made from
    pile: Pile[Any] | None = None  # that holds it
    cup: Dice | None = None  # whose throw the roll belongs to
    seen_by: int = ALL_SEATS  # of a roll or a pick that is no part of a throw


class Question(NamedTuple):
    seat: int
    ask: str | None
    about: Any
    options: Sequence[Any]
    lean: list[float] | None = None  # weights for a random player; only `choose_some` has them
    sealed: bool = False
    seen_by: int = ALL_SEATS  # known only while the table tracks who knows what


class TableObserver(Observer[Pile[Any], Dice]):
    """Observers are asked in the order in which they were added. Of those that give an index, the first is heeded."""

    def during(self, batch: Batch, totals: Totals) -> AbstractContextManager[object]:
        """Surrounds the playing of a batch."""
        return nullcontext()

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        """Surrounds one game. A search plays it many times over, since CPython cannot copy a running game."""
        return play_once()

    def on_start(self) -> None:
        """Each time that the game is played from its start. It is in its starting position."""

    def outcome(self, event: ChanceEvent) -> int | None:
        """The index that chance is to give, or None to leave it to the seed. A strategy's chance comes here too."""
        return None

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        """Chance has fallen."""

    def on_foresee(self, seat: int, options: int) -> None:
        """As `Table.foresee`."""

    def before_question(self, question: Question) -> int | None:
        """The question is not yet counted. An index answers it off the record, as in a rollout."""
        return None

    def on_question(self, question: Question) -> None:
        """It has been counted, and is about to be answered."""

    def answer(self, question: Question) -> int | None:
        """An index or `AT_RANDOM`, or None to leave it to the seat's agent."""
        return None

    def on_choice(self, question: Question, index: int) -> None:
        """It has been answered."""

    def on_tally(self, label: str, amount: float) -> None:
        """It has been added."""

    def on_result(self, game: Batch, scores: list[float], winners: int, terms: int) -> None:
        """A game of the batch has finished, and been judged."""
