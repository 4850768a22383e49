"""The *subjects* of restricted play: the cards, or the options of a question, that a seat may be barred from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.names import Named
from kibitz.rules.card_edits.cards import fields_of, name_of
from kibitz.rules.seen import is_plain
from kibitz.rules.value_text import written

MOST_SUBJECTS = 500
_DEEPEST_CARD = 2  # within an option


class Subject(NamedTuple):
    name: str
    asks: tuple[str | None, ...]  # the questions in which it counts
    is_card: bool  # then any option that holds it counts, and otherwise only the option of that name

    @property
    def bar_feature(self) -> str:
        return f"without({self.asks[0]}) {self.name}"


@dataclass(frozen=True, slots=True)
class Subjects:
    """They are numbered from 1."""

    listed: tuple[Subject, ...] = ()
    cards: tuple[str, ...] = ()  # the names of all the game's cards
    other_asks: tuple[str | None, ...] = ()  # the questions that could be judged instead
    _numbers: dict[tuple[str | None, str, bool], int] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        numbered = enumerate(self.listed, 1)
        numbers = {(ask, each.name, each.is_card): number for number, each in numbered for ask in each.asks}
        object.__setattr__(self, "_numbers", numbers)

    def number_at(self, named: Sequence[Named], node: int) -> int:
        """Of the subject that an option has if it has this node, or 0."""
        how, value = named[node].how, named[node].step
        if not self.listed or how not in (nodes.IS, nodes.EQUALS, nodes.ACTION):
            return 0
        if (question := question_of(named, node)) is None:
            return 0
        card = card_in(value, self.cards)
        number = 0 if card is None else self._numbers.get((question.step, card, True), 0)
        if number or named[named[node].parent] is not question:
            return number
        return self._numbers.get((question.step, option_name(value), False), 0)


def question_of(named: Sequence[Named], node: int) -> Named | None:
    """None unless the node is a part of an option."""
    while (parent := named[node].parent) >= nodes.TOP_NODES:
        node = parent
    return named[node] if parent == nodes.OPTIONS else None


def card_in(value: Any, cards: Collection[str]) -> str | None:
    """The first that it is, or holds."""
    return next((name for name in _names_in(value, _DEEPEST_CARD) if name in cards), None)


def _names_in(value: Any, depth: int) -> Iterator[str | None]:
    yield value if type(value) is str else name_of(value)
    if depth and is_plain(value) and not isinstance(value, Enum):
        for part in value if isinstance(value, tuple) else fields_of(value).values():
            yield from _names_in(part, depth - 1)


def option_name(value: Any) -> str:
    return name_of(value) or written(value)
