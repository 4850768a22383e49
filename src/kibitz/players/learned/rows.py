"""Arithmetic on rows of single floats, which lie at addresses. These are CPython's twins of vector instructions.

A *term* is one word: the number of a table's row, and a value to multiply it by.
"""

import ctypes
import struct
from typing import Any

from kibitz.compiler.intrinsics import machine

WIDE, NARROW = 128, 64  # the widths of the network's two layers
LANES = 64  # that one word has a bit for


def _row(address: int, width: int) -> Any:
    import numpy as np

    return np.frombuffer(memoryview((ctypes.c_float * width).from_address(address)), np.float32)


def _as_bits(truths: Any) -> int:
    return sum(1 << lane for lane in truths.nonzero()[0].tolist())


def single_at(address: int) -> float:
    return ctypes.c_float.from_address(address).value


def set_single(address: int, value: float) -> None:
    ctypes.c_float.from_address(address).value = value


def term(row: int, value: float) -> int:
    word: int = struct.unpack("<q", struct.pack("<If", row, value))[0]
    return word


def value_of(term: int) -> float:
    value: float = struct.unpack("<If", struct.pack("<q", term))[1]
    return value


def row_of(term: int) -> int:
    return term & 0xFFFFFFFF


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def positive_lanes(address: int) -> int:
    return _as_bits(_row(address, LANES) > 0)


def nonzero_lanes(address: int) -> int:
    return _as_bits(_row(address, LANES))


def clear_row(width: int, address: int) -> None:
    _row(address, width)[:] = 0


def sum_rows(width: int, to: int, table: int, terms: int, count: int) -> None:
    """One after another, in the order of the terms."""
    listed = _row(terms, 2 * count).reshape(-1, 2)
    numbers = listed[:, 0].view("uint32")
    rows = _row(table, width << int(numbers.max(initial=0)).bit_length()).reshape(-1, width)
    _row(to, width)[:] = (rows[numbers] * listed[:, 1:]).sum(axis=0)


def dot(width: int, left: int, right: int) -> float:
    products = _row(left, width) * _row(right, width)
    while (width := width // 2) > 0:
        products = products[:width] + products[width:]
    return float(products[0])


def add_scaled(width: int, to: int, row: int, times: float) -> None:
    _row(to, width)[:] += _row(row, width) * times


def leak(width: int, to: int, gate: int, times: float) -> None:
    """Multiply where the gate is not positive."""
    _row(to, width)[_row(gate, width) <= 0] *= times


def adam(width: int, weights: int, moments: int, rate: float, first: float, second: float, floor: float) -> None:
    """`moments` has the gradient, which is cleared, and the running means of it and of its square."""
    gradient, mean, square = _row(moments, 3 * width).reshape(3, -1)
    gradient += 2.0**-40
    mean += (gradient - mean) * first
    square += (gradient * gradient - square) * second
    _row(weights, width)[:] += mean * rate / (square**0.5 + floor)
    gradient[:] = 0


def _by_width(operation: str, result: type = int) -> Any:
    wide, narrow = f"{operation} {WIDE}", f"{operation} {NARROW}"
    return lambda width, *operands: (
        machine(wide, result, *operands) if width == WIDE else machine(narrow, result, *operands)
    )


_fill = _by_width("fill")

NATIVE_ROWS: dict[Any, Any] = {
    single_at: lambda address: machine("get 1", float, address),
    set_single: lambda address, value: machine("fill 1", int, address, value),
    term: lambda row, value: machine("term 1", int, row, value),
    value_of: lambda term: machine("value 1", float, term),
    lowest_bit: lambda bits: machine("trailing_zeros", int, bits),
    positive_lanes: lambda address: machine("positive 64", int, address),
    nonzero_lanes: lambda address: machine("nonzero 64", int, address),
    clear_row: lambda width, address: _fill(width, address, 0.0),
    sum_rows: _by_width("sum_rows"),
    dot: _by_width("dot", float),
    add_scaled: _by_width("add_scaled"),
    leak: _by_width("leak"),
    adam: _by_width("adam"),
}
