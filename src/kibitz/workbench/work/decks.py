"""A game's cards as tables. A cell that has a field can be tried out as `--set Card.field=VALUE`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import Any

from kibitz.analysis.runs.trace_command import as_typed
from kibitz.report.play.faces import PICTURE_FIELDS
from kibitz.rules.card_edits.cards import NAME_FIELDS, fields_of, name_of
from kibitz.rules.card_edits.catalogue import catalogue_of, named_cards
from kibitz.rules.card_edits.editor import COPIES
from kibitz.rules.decks.files import DataFile
from kibitz.rules.decks.grid import written
from kibitz.rules.decks.sheets_read import SheetRead
from kibitz.rules.errors import warn
from kibitz.rules.game import Game
from kibitz.rules.state.reachable import find_reachable
from kibitz.workbench.pictures import is_picture
from kibitz.workbench.snapshots import Source

_MOST_CARDS_IN_CODE = 1000


def decks_of(game: Game, sheets: Sequence[SheetRead]) -> list[dict[str, Any]]:
    """A row has the `cells` that its sheet shows, and the `values` that its card has got from them."""
    decks = list({each.table.grid.title: _of_sheet(each) for each in sheets}.values())
    known, facts = {row["name"] for deck in decks for row in deck["rows"]}, catalogue_of(game)
    others: dict[str, Mapping[str, Any]] = {}
    for name, fields in named_cards(find_reachable([game]).values):
        if name not in known and not facts[name].is_ranked and len(others) < _MOST_CARDS_IN_CODE:
            others.setdefault(name, {key: each for key, each in fields.items() if _is_simple(each)})
    fields_used = dict.fromkeys(key for each in others.values() for key in each if key not in NAME_FIELDS)
    if fields_used:
        columns = [_column("Name", None, []), *(_column(key, key, [*others.values()]) for key in fields_used)]
        values = {
            n: [n, *(as_typed(f[key]) if key in f else None for key in fields_used)] for n, f in others.items() if f
        }
        rows = [{"name": name, "cells": each, "values": each} for name, each in values.items()]
        decks.append({"title": "Cards in the rules", "columns": columns, "rows": rows, "sheet": None})
    return decks


def _is_simple(value: Any) -> bool:
    return value is None or isinstance(value, (int, float, str, Enum))


def _column(header: str, field: str | None, cards: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """`blank` is the value of a cell that is emptied."""
    kinds = {type(each[field]) for each in cards if field and field in each}
    is_number = field == COPIES or (bool(kinds) and kinds <= {int, float, type(None)})
    blank = "None" if type(None) in kinds else "0" if is_number else "False" if kinds == {bool} else ""
    return {"header": header, "field": field, "is_number": is_number, "blank": blank}


def _of_sheet(sheet: SheetRead) -> dict[str, Any]:
    table, cards = sheet.table, [fields_of(card) for card in sheet.cards]
    by_column = {column: name for name, column in sheet.fields.items() if name not in NAME_FIELDS}
    by_column = {
        column: name for column, name in by_column.items() if all(_is_simple(each.get(name, ())) for each in cards)
    }
    if sheet.count is not None and not any(COPIES in each for each in cards):
        by_column.setdefault(sheet.count, COPIES)
    columns = [_column(each.header, by_column.get(each), cards) for each in table.columns]
    rows = []
    for row, card, fields in zip(table.rows, sheet.cards, cards, strict=True):
        cells = [written(row[each.index]) for each in table.columns]
        values = [
            as_typed(fields[c["field"]]) if c["field"] in fields else t for c, t in zip(columns, cells, strict=True)
        ]
        for column, cell, value in zip(columns, cells, values, strict=True):
            column["blank"] = column["blank"] if cell else value
        rows.append({"name": name_of(card), "cells": cells, "values": values, "number": row.number})
    layout = {
        "rows": {row.number: list(map(written, row.cells)) for row in table.grid.rows},
        "indexes": [each.index for each in table.columns],
        "delimiter": table.grid.delimiter or ",",
        "decimal": sheet.decimal or ".",
    }
    return {"title": os.path.basename(table.grid.title), "columns": columns, "rows": rows, "sheet": layout}


def pictures_of(game: Game, sheets: Sequence[SheetRead], source: Source, decks: Sequence[DataFile]) -> dict[str, str]:
    """By card, its picture's path from the rules. A deck may give that from its own folder."""
    folders, found, lacking = [source.file.parent, *(deck.path.parent for deck in decks)], {}, []
    for name, picture in _pictures(game, sheets):
        paths = (os.path.abspath(folder / picture.replace("\\", "/")) for folder in folders)
        if path := next(filter(is_picture, paths), None):
            found[name] = source.name_of(path)
        else:
            lacking.append(picture)
    if lacking:
        others = f", nor {len({*lacking}) - 1} more" * (len({*lacking}) > 1)
        warn(f"there is no picture {lacking[0]}{others}\nIt must be a PNG, JPEG, GIF, WebP or SVG of up to 10 MB.")
    return found


def _pictures(game: Game, sheets: Sequence[SheetRead]) -> Iterator[tuple[str, str]]:
    for name, fields in named_cards(find_reachable([game]).values):
        yield from ((name, text) for key in PICTURE_FIELDS if isinstance(text := fields.get(key), str) and text)
    for sheet in sheets:
        for column in (each for each in sheet.table.columns if each.field in PICTURE_FIELDS):
            for row, card in zip(sheet.table.rows, sheet.cards, strict=True):
                if (title := name_of(card)) and (text := written(row[column.index])):
                    yield title, text
