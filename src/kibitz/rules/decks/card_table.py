"""Finds the table in a sheet: its header, its columns, and the rows that are cards."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.rules.card_edits.cards import NAME_FIELDS
from kibitz.rules.decks.advice import with_entry
from kibitz.rules.decks.field_names import field_name
from kibitz.rules.decks.grid import Grid, SheetRow, letters, written
from kibitz.rules.decks.numbers import is_word
from kibitz.rules.phrases import brief, counted, listed, nearest

_USUAL_FIELDS = {*NAME_FIELDS, "id", "text", "type", "suit", "rank", "color", "colour", "description", "effect"}
_COUNT_FIELD = re.compile(
    r"((card|deck|total|n|no|nr|num|number)_?(of_)?)?"
    r"(count|copies|qty|quantity|amount|frequency|anzahl|menge|quantité|exemplaires|cantidad|copias|quantità|aantal)"
    r"(_(in|per)_deck)?|(n|no|nr|num|number)_?(of_cards|cards|in_deck)"
)
_MOST_STRAYS = 3  # columns with no name that each get a warning of their own
_ROWS_ABOVE = 50  # the most that are searched for the header


@dataclass(frozen=True, slots=True)
class CardColumn:
    index: int
    header: str
    field: str


@dataclass(frozen=True, slots=True)
class CardTable:
    grid: Grid
    header: SheetRow
    columns: list[CardColumn]
    rows: list[SheetRow]
    passed_types: Mapping[str, Any] | None = None

    def types_with(self, column: CardColumn, wanted: str) -> str:
        """What to pass to give the column this type."""
        return with_entry("types", self.passed_types or {}, column.header, wanted)

    def has(self, name: str) -> bool:
        return any(field_name(name) == column.field for column in self.columns)

    def warn_of_near_miss(self, field: str, fields: list[str]) -> None:
        """A field with a default needs no column, so a slip in its header would go unseen."""
        spare = {column.field: column for column in self.columns if column.field not in map(field_name, fields)}
        for close in difflib.get_close_matches(field_name(field), spare, n=1, cutoff=0.8):
            cause = f"this column was left out, and every card has the default for {field}"
            self.grid.warn(self.header, cause, f"If it is meant, name it {field}.", column=spare[close].header)

    def warn_of_unused_count(self) -> None:
        """A deck with one of each card plays without a fault, so a forgotten `count` would go unseen."""
        for column in self.columns:
            cells = {written(row[column.index]) for row in self.rows} - {"", "1"}
            if _COUNT_FIELD.fullmatch(column.field) and any(cell[0].isdigit() for cell in cells):
                cause = "this looks like the number of copies, but each row was read as one card"
                fix = f"If it is, pass count={column.header!r}. If not, count=False confirms it."
                self.grid.warn(self.header, cause, fix, column=column.header)

    def distinct(self, columns: list[CardColumn]) -> list[CardColumn]:
        """The columns, unless two would give one field."""
        seen: dict[str, CardColumn] = {}
        for column in columns:
            if (twin := seen.setdefault(column.field, column)) != column:
                places = f"columns {letters(twin.index)} and {letters(column.index)}"
                cause = (
                    f"{places}, {brief(twin.header)} and {brief(column.header)}, would both be the field {twin.field}"
                )
                raise self.grid.error(self.header, cause, "Rename one of them.")
        return columns

    def column(self, name: str) -> CardColumn:
        """By its header or its field, in any letter case."""
        alike = [column for column in self.columns if name == column.header or field_name(name) == column.field]
        # Of Cost and Cost ($), the name cost means the first.
        closest = [
            column for column in alike if column.header.lower().replace(" ", "_") == name.lower().replace(" ", "_")
        ]
        if alike:
            return self.distinct(closest or alike)[0]
        headers = [column.header for column in self.columns]
        known = f"The columns are {listed(map(brief, headers))}."
        raise self.grid.error(self.header, f"there is no column {brief(name)}", nearest(name, headers), known)


def headers_with(grid: Grid, names: list[str]) -> list[SheetRow]:
    """The rows that have the most of these columns' names, if any row has the first."""

    def has(row: SheetRow, name: str) -> bool:
        wanted = field_name(name)
        return any(written(cell) == name or (wanted and field_name(written(cell)) == wanted) for cell in row.cells)

    rows = [row for row in grid.rows[:_ROWS_ABOVE] if names and has(row, names[0])]
    found = [sum(has(row, name) for name in names) for row in rows]
    return [row for row, each in zip(rows, found, strict=True) if each == max(found)]


def find_table(grid: Grid, wanted: list[str], header_row: int | None, reads_all: bool) -> CardTable:
    """`wanted` names the columns that the caller asks for. With `reads_all`, the others are read too."""
    if not grid.rows:
        raise grid.error(None, "it is empty")
    header = _header(grid, wanted, header_row)
    columns = [_column(header, index) for index in header.filled]
    below = [row for row in grid.rows if row.number > header.number]
    dividers = {row.number: row for row in below if _is_divider(row, header)}
    rows = [row for row in below if not _is_comment(row) and row.number not in dividers]
    if header_row is None:
        above = [row for row in grid.rows if row.number < header.number and not _is_comment(row)]
        fix = f"If row {header.number} names the columns, header={header.number} confirms it."
        grid.leave_out(above, "it is above the header", fix)
        if not headers_with(grid, wanted):
            _check_header(grid, header, rows)
    # A comment of one cell is surely no card, unless cards have only one cell.
    comments = [row for row in below if _is_comment(row) and (len(row.filled) > 1 or len(columns) == 1)]
    grid.leave_out(comments, "it starts as a comment does", "If it is a card, rename it. If not, keep only that cell.")
    grid.leave_out([*dividers.values()], "it is a ruled line or repeats the header", "Delete it if it is no card.")
    if grid.delimiter is not None:
        _check_widths(grid, header, rows, reads_all or columns[-1].field in map(field_name, wanted))
    named = set(header.filled)
    strays = {index: row for row in reversed(rows) for index in row.filled if index not in named}
    for place, (index, row) in enumerate(sorted(strays.items())[:_MOST_STRAYS], 1):
        others = [*map(letters, sorted(strays)[place:])] if place == _MOST_STRAYS else []
        cause = f"{brief(written(row[index]))} was left out, as its column has no name in row {header.number}"
        also = f"The same goes for {counted(len(others), 'more column')}: {listed(others)}." if others else ""
        grid.warn(row, cause, "To read the column, give it a name.", also, column=letters(index))
    warned = [row for _, row in sorted(strays.items())[:_MOST_STRAYS]]
    outside = [row for row in rows if named.isdisjoint(row.filled) and row not in warned]
    grid.leave_out(outside, "none of its cells is in a column with a name", "If it is a card, move it into the table.")
    return CardTable(grid, header, columns, [row for row in rows if named.intersection(row.filled)])


def _header(grid: Grid, wanted: list[str], number: int | None) -> SheetRow:
    if number is not None:
        for row in grid.rows:
            if row.number == number:
                return row
        raise grid.error(None, f"header={number} names a row that is empty")
    if rows := headers_with(grid, wanted):
        return max(rows, key=lambda row: sum(is_word(cell) for cell in row.cells))
    return _likely_header(grid)


def _check_header(grid: Grid, header: SheetRow, rows: list[SheetRow]) -> None:
    """In a file with no header, the first card may pass for one, if no number below tells it from the others."""
    is_usual = any(field_name(written(cell)) in _USUAL_FIELDS for cell in header.cells)
    if rows and not is_usual and all(is_word(row[index]) for row in rows for index in row.filled):
        fix = f"If it is a card, name the columns in a row above it. If not, header={header.number} confirms it."
        grid.warn(header, f"{header.title} was read as the header, though it could be a card", fix)


def _likely_header(grid: Grid) -> SheetRow:
    """The first row that is as wide as the table. A title is narrower."""
    rows = [row for row in grid.rows if not _is_comment(row)] or grid.rows
    wide = [row for row in rows if len(row.filled) > 1]
    body = wide if len(wide) > 1 or len(rows) <= 2 else rows
    uses = Counter(index for row in body for index in row.filled)
    dense = {index for index, used in uses.items() if 2 * used > len(body)}
    fix = "Name the columns in a row above the cards. If one does already, pass its number as header=."
    above: SheetRow | None = None
    for row in rows[:_ROWS_ABOVE]:
        missing = dense - set(row.filled)
        # Programs often leave the column of row numbers without a name.
        if not missing or (missing == {0} and len(dense) > 2):
            if not all(is_word(row[index]) for index in row.filled):
                # Shorter cards may come first, and the names must go above those too.
                start = next(each for each in rows if each is row or _could_be_card(each, row))
                raise grid.error(start, "this row has numbers in it, where the columns' names should be", fix)
            if above and above.number + 1 == row.number and _could_be_header(above, row):
                cause = f"the columns' names could be in this row or in row {row.number}"
                raise grid.error(above, cause, f"Pass header={above.number} or header={row.number}.")
            return row
        above = row
    raise grid.error(None, "no row names all of the columns", fix)


def _could_be_header(row: SheetRow, below: SheetRow) -> bool:
    return len(row.filled) > max(len(below.filled) / 2, 1) and all(is_word(row[index]) for index in row.filled)


def _could_be_card(row: SheetRow, below: SheetRow) -> bool:
    return len(row.filled) > max(len(below.filled) / 2, 1) and not _could_be_header(row, below)


def _column(header: SheetRow, index: int) -> CardColumn:
    text = " ".join(written(header[index]).split())
    return CardColumn(index, text, field_name(text) or f"column_{letters(index).lower()}")


def _is_comment(row: SheetRow) -> bool:
    first = written(row[row.filled[0] if len(row.filled) == 1 else 0])
    return first.startswith(("# ", "// ")) and not first.lower().startswith("# of ")


def _is_divider(row: SheetRow, header: SheetRow) -> bool:
    """A ruled line, or the header once more."""
    texts = [written(row[index]).lower() for index in row.filled]
    if row.filled == header.filled and texts == [written(header[index]).lower() for index in header.filled]:
        return len(texts) > 1
    return all(len(text) > 2 and not text.strip("-=_:`") for text in texts)


def _check_widths(grid: Grid, header: SheetRow, rows: list[SheetRow], reads_last: bool) -> None:
    """One separator too many or too few puts every cell after it in the wrong column."""
    width = len(header.cells)
    rows = [row for row in rows if len(row.filled) > 1]
    fix = f"If a cell has {grid.delimiter!r} in it, put that cell in quotes."

    def mismatch(row: SheetRow) -> str:
        return f"this row has {counted(len(row.cells), 'cell')}, and the header has {width}"

    for row in rows:
        if row.filled[-1] >= width and reads_last:
            raise grid.error(row, mismatch(row), fix)
    long = [row for row in rows if row.filled[-1] >= width]
    grid.warn_of_rows(long, "has more cells than the header, so some may be in the wrong column", fix)
    whole = [row for row in rows if len(row.cells) == width]
    # Some programs end every row with a separator, and some leave off all empty cells at the end.
    has_open_ends = any(row[header.filled[-1]] == "" for row in whole)
    odd = [row for row in rows if not header.filled[-1] < len(row.cells) <= width and row.filled[-1] < width]
    if odd and ((has_open_ends and len(odd) <= len(whole)) or len(odd) <= len(whole) / 3):
        grid.warn(odd[0], mismatch(odd[0]), "Check that each of its cells is in the right column.")
