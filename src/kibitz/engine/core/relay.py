"""A table that stands in front of another. Both engines run this source."""

from collections.abc import Sequence
from typing import Any


class Relay:
    """Passes on whatever the rules ask. A subclass steps in where it needs to."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self.players: int = inner.players

    @property
    def observer(self) -> Any:
        return self.inner.observer

    def chance(self, outcomes: int) -> int:
        index: int = self.inner.chance(outcomes)
        return index

    def weighted(self, weights: list[float]) -> int:
        index: int = self.inner.weighted(weights)
        return index

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        index: int = self.inner.draw(cards, start, count)
        return index

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        index: int = self.inner.decide(seat, options, ask, about, lean, sealed)
        return index

    def foresee(self, seat: int, options: int) -> None:
        self.inner.foresee(seat, options)

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        self.inner.count(name, amount, at, seat)


def is_yes_or_no(options: Sequence[Any]) -> bool:
    if len(options) != 2:
        return False
    return (options[0] is True and options[1] is False) or (options[0] is False and options[1] is True)
