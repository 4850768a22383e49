"""The product of two tables. It is only ever compiled. A library's would differ in its last bits between processors."""

from kibitz.compiler.intrinsics import machine
from kibitz.rules.records import Registers

TILE_ROWS, TILE_COLUMNS = 4, 16  # a product has at least so many rows, and a multiple of so many columns


class Factors(Registers):
    """Addresses, and steps in bytes. Only the left table may lie in any order."""

    product: int
    left: int
    right: int
    rows: int
    columns: int
    depth: int
    left_row_step: int
    left_column_step: int
    part: int
    parts: int


FACTORS = Factors.in_native_code()


def multiply() -> None:
    given, tiles = FACTORS, -(-FACTORS.rows // TILE_ROWS)
    step, down, across = 4 * given.columns, given.left_row_step, given.left_column_step
    for tile in range(tiles * given.part // given.parts, tiles * (given.part + 1) // given.parts):
        row = min(TILE_ROWS * tile, given.rows - TILE_ROWS)
        to, left = given.product + row * step, given.left + row * down
        for offset in range(0, step, 4 * TILE_COLUMNS):
            machine("four_products 16", int, to + offset, left, down, across, given.right + offset, step, given.depth)
