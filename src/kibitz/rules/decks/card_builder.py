"""From a table to cards."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from kibitz.rules.card_edits.cards import NAME_FIELDS
from kibitz.rules.card_edits.editor import editor_at_work
from kibitz.rules.decks.advice import with_entry
from kibitz.rules.decks.card_table import CardColumn, CardTable
from kibitz.rules.decks.cell_values import UNSET, ColumnReader, decimal_mark, warn_of_spellings
from kibitz.rules.decks.classes import card_class, declared_type, fields_of
from kibitz.rules.decks.column_types import ColumnType, declared_kind, inferred_kind
from kibitz.rules.decks.grid import written
from kibitz.rules.decks.sheets_read import note_sheet
from kibitz.rules.phrases import brief

MOST_CARDS = 100_000

_DEFAULT: Any = object()  # the user's class fills the field in


@dataclass(frozen=True, slots=True)
class ColumnOptions:
    """What the caller has said of the columns."""

    count: CardColumn | None
    name: str | None
    into: Any
    types: Mapping[str, Any]
    empty: Any
    decimal: str | None


def build_cards(table: CardTable, options: ColumnOptions) -> list[Any]:
    table = replace(table, passed_types=options.types)
    named = table.column(options.name) if options.name else _name_column(table, options.count)
    fields, kinds, empties = _plan(table, options, named)
    mark = options.decimal or decimal_mark(table, {each: kind for each, kind in kinds.items() if kind.has_numbers})
    passed = _passed_empties(options, empties)
    values = {
        column: ColumnReader(
            table, column, kind, mark, empties[column], _advice_on_empty(column, kind, options.count, passed)
        ).values()
        for column, kind in kinds.items()
    }
    for column in fields.values():
        if kinds[column].types == (str,):
            warn_of_spellings(table, column)
    cls = options.into or card_class(tuple(fields), _shown(fields, values, named))
    cards: list[Any] = []
    sheet = note_sheet(table, fields, options.count, mark)
    for place, row in enumerate(table.rows):
        copies = 1 if options.count is None else values[options.count][place]
        if options.count is not None and not (isinstance(copies, int) and 0 <= copies <= MOST_CARDS):
            cause = f"{brief(written(row[options.count.index]))} is not a number of copies from 0 to {MOST_CARDS:,}"
            raise table.grid.error(row, cause, column=options.count.header)
        given = {name: value for name, column in fields.items() if (value := values[column][place]) is not _DEFAULT}
        make = partial(cls, **given)
        if (editor := editor_at_work()) is not None:
            make, wanted = partial(editor.made, make), editor.copies(make()) if options.count else None
            copies = copies if wanted is None else wanted
        if sheet is not None:
            sheet.cards.append(make())
        # The user's class may be one that play changes, and then each copy must be its own.
        cards += [make() for _ in range(copies)] if options.into else [make()] * copies
        if len(cards) > MOST_CARDS:
            raise table.grid.error(row, f"this makes more than {MOST_CARDS:,} cards, which is too many for a deck")
    return cards


def without_unwanted_rows(table: CardTable, wanted: list[str], count: CardColumn | None) -> CardTable:
    """Notes in a column that is not read may run on below the cards. A row with no name or count cannot be a card."""
    names = [each for each in table.columns if each.field in NAME_FIELDS or each.field.endswith("_name")]
    if count is None and not names:
        return table
    columns = [table.column(name) for name in wanted if table.has(name)] + names + ([count] if count else [])
    blank = {row.number: row for row in table.rows if all(row[column.index] == "" for column in columns)}
    table.grid.leave_out(
        [*blank.values()], "it is empty in the columns that are read", "If it is a card, fill them in."
    )
    return replace(table, rows=[row for row in table.rows if row.number not in blank])


def _name_column(table: CardTable, count: CardColumn | None) -> CardColumn | None:
    columns = {column.field: column for column in table.columns if column != count}
    return next((columns[field] for field in NAME_FIELDS if field in columns), None)


def _plan(
    table: CardTable, options: ColumnOptions, named: CardColumn | None
) -> tuple[dict[str, CardColumn], dict[CardColumn, ColumnType], dict[CardColumn, Any]]:
    """Each field's column, and for each column that is read, its kind and the value of an empty cell."""
    declared = {table.column(name): wanted for name, wanted in options.types.items()}
    by_column = isinstance(options.empty, Mapping)
    empties = {table.column(name): value for name, value in options.empty.items()} if by_column else {}
    if options.into is None:
        fields = {
            column.field: column for column in table.distinct([each for each in table.columns if each != options.count])
        }
        if not fields:
            raise table.grid.error(table.header, "the count is the only column, so the cards would have no fields")
    else:
        fields = {}
        for name, field in fields_of(options.into).items():
            if field.default is field.empty or table.has(name):
                column = fields[name] = table.column(name)
                if (wanted := declared_type(field, options.into)) is not Any:
                    declared.setdefault(column, wanted)
                if field.default is not field.empty:
                    empties.setdefault(column, _DEFAULT)
            else:
                table.warn_of_near_miss(name, list(fields_of(options.into)))
    if options.count is not None:
        declared.setdefault(options.count, int)
        empties.setdefault(options.count, UNSET)
    kinds = {
        column: declared_kind(declared[column], column)
        if column in declared
        else inferred_kind(table, column, column == named)
        for column in table.columns
        if column == options.count or column in fields.values()
    }
    for column, kind in kinds.items():
        if kind.has_numbers and not by_column and options.empty is not None:
            empties.setdefault(column, options.empty)
        empties.setdefault(column, UNSET if column == named else _blank(kind))
    return fields, kinds, empties


def _passed_empties(options: ColumnOptions, empties: dict[CardColumn, Any]) -> Mapping[str, Any]:
    """The argument `empty` as a dict that means the same."""
    if options.empty is None or isinstance(options.empty, Mapping):
        return options.empty or {}
    return {column.header: value for column, value in empties.items() if value is options.empty}


def _advice_on_empty(column: CardColumn, kind: ColumnType, count: CardColumn | None, passed: Mapping[str, Any]) -> str:
    def meaning(value: str) -> str:
        return with_entry("empty", passed, column.header, value)

    # Programs that print cards take an empty count for one copy. Many designers mean none.
    if column == count:
        return f"{meaning('1')} for one copy, or {meaning('0')} for none"
    return meaning("0" if kind.has_numbers else "''" if str in kind.types else "None")


def _blank(kind: ColumnType) -> Any:
    if kind.may_be_none:
        return None
    if kind.types == (bool,):
        return False
    return "" if {str, str.lower, str.upper, str.title}.intersection(kind.types) else UNSET


def _shown(
    fields: dict[str, CardColumn], values: dict[CardColumn, list[Any]], named: CardColumn | None
) -> tuple[str, ...]:
    """The fields by which a card prints. With no column of names, as few from the left as tell the cards apart."""
    if named is not None and named.field in fields:
        return (named.field,)
    columns = [[*map(repr, values[column])] for column in fields.values()]
    distinct = len(set(zip(*columns, strict=True)))
    enough = next(
        size for size in range(1, len(columns) + 1) if len(set(zip(*columns[:size], strict=True))) == distinct
    )
    return tuple(fields)[:enough]
