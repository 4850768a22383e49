"""Keeps the sheets that rules read, with the card of each row, for whoever wants to show or to export them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from kibitz.rules.decks.card_table import CardColumn, CardTable


@dataclass(frozen=True, slots=True)
class SheetRead:
    table: CardTable
    fields: dict[str, CardColumn]
    count: CardColumn | None
    decimal: str | None
    cards: list[Any] = field(default_factory=list)  # one for each of the table's rows


_kept: ContextVar[list[SheetRead] | None] = ContextVar("sheets read", default=None)


@contextmanager
def sheets_read() -> Iterator[list[SheetRead]]:
    token = _kept.set(sheets := list[SheetRead]())
    try:
        yield sheets
    finally:
        _kept.reset(token)


def note_sheet(
    table: CardTable, fields: dict[str, CardColumn], count: CardColumn | None, decimal: str | None
) -> SheetRead | None:
    """None if nobody wants it."""
    if (sheets := _kept.get()) is None:
        return None
    sheets.append(SheetRead(table, fields, count, decimal))
    return sheets[-1]
