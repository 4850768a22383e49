"""Numbers, strings and enum members that are left out of a program, so that games which differ only in them share it.

While such a program is compiled, a `Slot` stands where each of the values stood. The compiler never sees the value,
and so cannot fold it. The first block gets it afterwards.
"""

from dataclasses import dataclass
from typing import Any, NoReturn, TypeAlias

NUMBERS = (int, float, bool)

# For each slot, its place among the values that a `ConstantScan` finds, and the strings that it may hold.
Places: TypeAlias = tuple[tuple[int, tuple[str, ...]], ...]

_USES = (
    "bool int float index repr format eq ne lt le gt ge neg pos abs round trunc floor ceil invert"
    " add sub mul truediv floordiv mod pow and or xor lshift rshift"
    " radd rsub rmul rtruediv rfloordiv rmod rpow rand ror rxor rlshift rrshift"
)


class NumberNeeded(BaseException):
    """CPython has tried to compute with a slot. It is no `Exception`, or it might pass for an error of the rules."""


class Slot:
    __slots__ = ("cls", "index", "texts")

    def __init__(self, index: int, cls: type, texts: tuple[str, ...]) -> None:
        self.index, self.cls, self.texts = index, cls, texts


def _refuse(*operands: object) -> NoReturn:
    raise NumberNeeded


for _use in _USES.split():
    setattr(Slot, f"__{_use}__", _refuse)


@dataclass(frozen=True, slots=True, eq=False)
class OpenRange:
    """Stands for a range that has a slot in it."""

    start: Any
    stop: Any
    step: Any


@dataclass(frozen=True, slots=True, eq=False)
class Holder:
    """Gives a slot a place in the block, from which code loads what it would otherwise have folded."""

    number: Slot


@dataclass(frozen=True, slots=True)
class Varying:
    """Which values are slots, of all those that `roots` can reach."""

    roots: tuple[object, ...]
    places: Places


@dataclass(frozen=True, slots=True)
class Patch:
    address: int  # in the first block
    width: int
    slot: int


class SlotWord(int):
    """In place of a word of the first block: the index of the slot that will fill it."""
