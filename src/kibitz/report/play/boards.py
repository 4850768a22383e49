"""Lays a field out as a board, if it has the shape of one."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from kibitz.rules.seen import SeenPile

_LONGEST_SIDE = 40


class Grid(NamedTuple):
    rows: list[str]
    columns: list[str]
    squares: list[tuple[Any, Any]]  # row by row: each one's index in the rules, and its value
    is_by_column: bool


def grid_of(
    value: Any, name: str, fields: Mapping[str, Any], word: Callable[[Any], str], offered: Iterable[Any]
) -> Grid | None:
    """Rows and columns are numbered as the rules index them, or lettered if the rules name squares as chess does.

    A dict may hold only the squares that are taken. Then the board also reaches to the points that are `offered`.
    """
    cells = _cells(value, name, fields, offered)
    if not cells:
        return None
    firsts, seconds = (range(min(0, *each), max(each) + 1) for each in zip(*cells, strict=True))
    if max(len(firsts), len(seconds)) > _LONGEST_SIDE:
        return None
    is_lettered = all(word(key) == f"{chr(ord('a') + key[0] % 26)}{key[1] + 1}" for key in cells)
    first_field = getattr(next(iter(cells)), "_fields", [""])[0]
    if is_lettered or first_field in ("x", "col", "column", "file") or _is_by_column(len(firsts), len(seconds), fields):
        rows = [str(row + is_lettered) for row in seconds[::-1]]
        columns = [chr(ord("a") + column % 26) if is_lettered else str(column) for column in firsts]
        return Grid(rows, columns, [cells.get((x, y), ((x, y), None)) for y in seconds[::-1] for x in firsts], True)
    squares = [cells.get((row, column), ((row, column), None)) for row in firsts for column in seconds]
    return Grid(list(map(str, firsts)), list(map(str, seconds)), squares, False)


def is_point(value: Any) -> bool:
    return isinstance(value, tuple) and list(map(type, value)) == [int, int]


def _cells(
    value: Any, name: str, fields: Mapping[str, Any], offered: Iterable[Any]
) -> dict[Any, tuple[Any, Any]] | None:
    is_named_so = any(word in name.lower() for word in ("board", "grid", "cells", "squares"))
    if isinstance(value, dict):
        if not all(map(is_point, value)) or not (is_named_so or len(value) >= 9):
            return None
        points = (each for option in offered if isinstance(option, tuple) for each in (option, *option))
        free = {key: None for key in points if is_named_so and is_point(key) and key not in value}
        return {key: (key, cell) for key, cell in (value | free).items()}
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(line, list) and len(line) == len(value[0]) for line in value):
        is_grid = min(len(value), len(value[0])) >= 3 and len(value) != fields.get("players")
        holds_piles = any(type(cell) is SeenPile for line in value for cell in line)
        is_board = (is_named_so and len(value[0]) > 1) or (is_grid and not holds_piles)
        return {
            (a, b): ((a, b), cell) for a, line in enumerate(value if is_board else ()) for b, cell in enumerate(line)
        }
    widths = [fields.get(each) for each in ("columns", "cols", "width")] + [math.isqrt(len(value))] * _is_square(value)
    width = next((each for each in widths if type(each) is int and each >= 3 and len(value) % each == 0), None)
    if is_named_so and width is not None and len(value) >= 2 * width:
        return {divmod(index, width): (index, cell) for index, cell in enumerate(value)}
    return None


def _is_square(cells: list[Any]) -> bool:
    return math.isqrt(len(cells)) ** 2 == len(cells)


def _is_by_column(outer: int, inner: int, fields: Mapping[str, Any]) -> bool:
    """Whether it is board[x][y], as far as the game's own measures tell. Then y runs upwards, as pieces stack."""
    wide = {fields[name] for name in ("columns", "cols", "width") if type(fields.get(name)) is int}
    high = {fields[name] for name in ("rows", "height") if type(fields.get(name)) is int}
    heights = fields.get("heights")
    return (outer != inner and (outer in wide or inner in high)) or (
        isinstance(heights, list) and len(heights) == outer
    )
