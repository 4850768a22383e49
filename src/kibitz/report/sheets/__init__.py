"""Results as plain tables of numbers and words, for CSV and pandas. A topic's module has `sheets(result)`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import TypeAlias

Cell: TypeAlias = str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class Sheet:
    """A result's first sheet is its main one. An estimate takes three columns: `win`, `win_low` and `win_high`."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def sheets_of(result: object) -> list[Sheet]:
    """A topic without sheets has none."""
    topic = getattr(result, "topic", None)
    module = f"{__name__}.{topic}"
    return list(import_module(module).sheets(result)) if topic and find_spec(module) else []
