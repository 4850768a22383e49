"""The table at which a game is played: what the rules ask of an engine."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

from kibitz.rules.errors import RulesError
from kibitz.rules.events import Observer, Read, Reading


class Table(Protocol):
    """Arguments are checked before they get here. Every answer is an index."""

    players: int

    @property
    def observer(self) -> Observer[Any, Any] | None:
        """Who is to be told now what happens to piles and dice."""

    def chance(self, outcomes: int) -> int:
        """One of `outcomes` equally likely outcomes."""

    def weighted(self, weights: list[float]) -> int:
        """An index, as likely as its weight. No weight is negative, and one is positive."""

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        """Which of the `count` shuffled cards from `cards[start]` on is the top one, counted from `start`."""

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        """The option that the seat's player takes.

        `lean` weights the options for a random player. A `sealed` choice is one of several made at the same time.
        """

    def foresee(self, seat: int, options: int) -> None:
        """This seat is about to make a sealed choice, and none of the choices that go with it has been made."""

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        """Add to a tally of this game."""


class _Current(threading.local):
    """What this thread is playing with. Native code has its own overloads of the functions that read it."""

    table: Table | None = None
    on_read: Callable[[Read], None] | None = None
    search_arena: Any = None
    account: Any = None  # the host's side of the account of what seats know
    # What --impact uses.
    offer_log: Any = None
    option_rows: Any = None


current = _Current()


@contextmanager
def playing_with(**values: Any) -> Iterator[None]:
    """Set fields of `current` for a while. Nothing else sets them."""
    outer = {name: getattr(current, name) for name in values}
    vars(current).update(values)
    try:
        yield
    finally:
        vars(current).update(outer)


def table() -> Table:
    """The table of the game that this thread is playing."""
    if current.table is None:
        raise RulesError(
            "chance, choices and tallies work only while kibitz plays a game",
            "__init__ runs once for all games, so roll, deal and choose in play(). To play, call kibitz.simulate.",
        )
    return current.table


def observer() -> Observer[Any, Any] | None:
    """Who is to be told what the rules do. Native code that has nobody to tell is compiled without the telling."""
    return None if (seated := current.table) is None else seated.observer


def report_read(holder: Any, manner: Reading, argument: Any = None) -> None:
    """Unlike the other events this is told of a strategy, so that `check` can catch one that peeks."""
    if current.on_read is not None:
        current.on_read(Read(holder, manner, argument))
