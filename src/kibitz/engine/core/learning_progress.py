"""Tells whoever is watching how far a training has come. Any analysis may start one, by seating `expert`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

# Called with the share of the training that is done, and some words on it. The share is 1 only at the end.
LearningProgress: TypeAlias = Callable[[float, str], None]

_WATCHER = ContextVar[LearningProgress | None]("learning_progress", default=None)


@contextmanager
def watching_learning(watcher: LearningProgress | None) -> Iterator[None]:
    token = _WATCHER.set(watcher or _WATCHER.get())
    try:
        yield
    finally:
        _WATCHER.reset(token)


def report_learning(share: float, words: str) -> None:
    if (watcher := _WATCHER.get()) is not None:
        watcher(share, words)


def within_learning(name: str) -> LearningProgress:
    """A watcher that tells the present one which of several trainings this is."""
    outer = _WATCHER.get() or (lambda share, words: None)
    return lambda share, words: outer(share, f"{name}, {words}" if words else name)
