"""The options of one choice as a person sees them, and which of them some typed words mean."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from kibitz.report.formats.safe_text import inert
from kibitz.report.play.tabletop import Tabletop
from kibitz.rules.phrases import brief, listed, nearest
from kibitz.rules.seen import label

_MOST_SHOWN = 300
_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,30}")


class NotAnOption(Exception):
    """Its text says why, and what to type instead."""


class Menu:
    """An option that is a number goes by that number. The others get the lowest numbers that are free."""

    def __init__(self, options: Sequence[Any], tabletop: Tabletop, names: Mapping[Any, str]) -> None:
        """`names` are the author's, for options that are numbers."""
        self._options = options
        self._range = options if isinstance(options, range) and len(options) > _MOST_SHOWN else None
        shown = [] if self._range else list(options)
        self._names = [("no", "yes")[each] if type(each) is bool else inert(tabletop.name(each)) for each in shown]
        self._details = [
            inert(names.get(each, "").removeprefix(f"{each} ") if type(each) is int else tabletop.detail(each))
            for each in shown
        ]
        self._legend = tabletop.legend(shown)
        self._labels = list(map(label, shown))
        own = [int(name) if _WHOLE_NUMBER.fullmatch(name) else None for name in self._names]
        taken = set(own)
        free = (number for number in count(1) if number not in taken)
        self._numbers = [next(free) if number is None else number for number in own]

    def name(self, index: int) -> str:
        return str(self._range[index]) if self._range else self._names[index]

    def lines(self, width: int) -> list[str]:
        if self._range:
            steps = f", in steps of {abs(self._range.step):,}" * (abs(self._range.step) > 1)
            return [f"  a number from {self._range[0]} to {self._range[-1]}{steps}"]
        entries = [
            (name if name == str(number) else f"{number}) {name}") + f" ({detail})" * bool(detail)
            for number, name, detail in zip(self._numbers, self._names, self._details, strict=True)
        ]
        more = [f"  and {len(entries) - _MOST_SHOWN:,} more, which you can name"] * (len(entries) > _MOST_SHOWN)
        return [*_in_columns(entries[:_MOST_SHOWN], width), *more, *(f"  as in {each}" for each in self._legend)]

    def is_named(self, typed: str) -> bool:
        return typed.casefold() in map(str.casefold, self._names)

    def index_of(self, typed: str) -> int:
        if _WHOLE_NUMBER.fullmatch(typed):
            numbers = self._range or self._numbers
            if int(typed) not in numbers:
                raise NotAnOption(f"{typed} is not among the options.")
            return numbers.index(int(typed))
        if typed in self._names:
            return self._names.index(typed)
        if typed[:1] == "#" and _WHOLE_NUMBER.fullmatch(typed[1:]) and 1 <= int(typed[1:]) <= len(self._options):
            return int(typed[1:]) - 1
        words = _words(typed)
        spellings = [(_words(name), _words(text)) for name, text in zip(self._names, self._labels, strict=True)]
        fitting = [index for index, name in enumerate(self._names) if name.casefold() == typed.casefold()]
        fitting = fitting or [index for index, each in enumerate(spellings) if words and words in each]
        for tried in (0, 1):
            fitting = fitting or [index for index, each in enumerate(spellings) if words and _fits(words, each[tried])]
        if len(names := dict.fromkeys(self._names[index] for index in fitting)) > 1:
            raise NotAnOption(f"That could be {listed(names, 'or')}.")
        if not fitting:
            raise NotAnOption(f"{brief(typed)} is not among the options. {nearest(typed[:100], self._names)}".strip())
        return fitting[0]


def _in_columns(entries: Sequence[str], width: int) -> list[str]:
    column = max(map(len, entries)) + 3
    across = max((width - 2) // column, 1)
    return [
        "  " + "".join(entry.ljust(column) for entry in entries[row * across : (row + 1) * across]).rstrip()
        for row in range(math.ceil(len(entries) / across))
    ]


def _words(text: str) -> list[str]:
    return re.findall(r"-?[0-9]+|[^\W\d_]+|[^\w\s,.()'\"=:\[\]{}-]", text.casefold())


def _fits(typed: list[str], words: list[str]) -> bool:
    """The typed words come in this order. A number is whole, and a word may be cut short."""
    rest = iter(words)
    return all(any(word == each or (each.isalpha() and word.startswith(each)) for word in rest) for each in typed)
