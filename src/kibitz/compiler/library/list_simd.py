"""Searches and sums that take several items of a vector at once."""

from typing import Any

from kibitz.compiler.heap_intrinsics import size
from kibitz.compiler.intrinsics import machine, plus, select
from kibitz.compiler.simd_intrinsics import equal_lanes, first_bytes, holds_bytes, lane_count, store_first_bytes
from kibitz.rules.dialect import add_words, apart, multiply_words, shared, shift_word, up_to
from kibitz.rules.pile import Pile

_BYTE_LANES = 7


def underlying(items: Any) -> Any:
    """What a loop over the items would go through."""
    return items._in_order() if type(items) is Pile else items


@shared
def find_by_lanes(items: Any, wanted: Any, index: int, stop: int) -> int:
    """`stop` is at most the size, and `index` too."""
    if machine("seldom", bool, plus(index, lane_count(items, False)) < stop):
        return _find_among_many(items, wanted, index, stop)
    found = plus(index, machine("trailing_zeros", int, equal_lanes(items, index, wanted, False)))
    place: int = select(found < stop, found, -1)
    return place


@apart
def _find_among_many(items: Any, wanted: Any, index: int, stop: int) -> int:
    while index < stop:
        if bits := equal_lanes(items, index, wanted, True):
            found: int = plus(index, machine("trailing_zeros", int, bits))
            return found if found < stop else -1
        index = plus(index, lane_count(items, True))
    return -1


@shared
def has_by_lanes(items: Any, wanted: Any) -> bool:
    if machine("seldom", bool, size(items) > lane_count(items, False)):
        return _find_among_many(items, wanted, 0, size(items)) >= 0
    return bool(equal_lanes(items, 0, wanted, False) & machine("low_bits", int, size(items)))


@shared
def count_by_lanes(items: Any, wanted: Any) -> int:
    if machine("seldom", bool, size(items) > lane_count(items, False)):
        return _count_among_many(items, wanted)
    return _count_first(equal_lanes(items, 0, wanted, False), size(items))


@apart
def _count_among_many(items: Any, wanted: Any) -> int:
    lanes, index, total = lane_count(items, True), 0, 0
    while index < size(items):
        total = plus(total, _count_first(equal_lanes(items, index, wanted, True), _lanes_left(items, index, lanes)))
        index = plus(index, lanes)
    return total


@shared
def _count_first(bits: int, lanes: int) -> int:
    count: int = machine("count_ones", int, bits & machine("low_bits", int, lanes))
    return count


def are_short_bytes(items: Any, other: Any) -> Any:
    return holds_bytes(items) and holds_bytes(other) and size(items) | size(other) <= _BYTE_LANES


def as_one_word(items: Any) -> Any:
    """Short lists of bytes compare as these words do."""
    turned = machine("reverse_bytes", int, first_bytes(items, 0, size(items), False))
    return shift_word(turned, 1) | size(items)


@shared
def sort_bytes(items: Any) -> None:
    if size(items) > 1:
        store_first_bytes(items, machine("sorted_bytes", int, first_bytes(items, 0, size(items), True)))


def sum_of_bytes(items: Any) -> Any:
    if machine("seldom", bool, size(items) > _BYTE_LANES):
        return _sum_of_many(items)
    return machine("sum_of_bytes", int, first_bytes(items, 0, size(items), False))


@apart
def _sum_of_many(items: Any) -> int:
    index = total = 0
    while index < size(items):
        word = first_bytes(items, index, _lanes_left(items, index, _BYTE_LANES), False)
        total, index = plus(total, machine("sum_of_bytes", int, word)), plus(index, _BYTE_LANES)
    return total


def challengers(items: Any, is_least: bool) -> Any:
    """A word whose least or greatest byte is that of the items. If there are none, it beats nothing."""
    if machine("seldom", bool, size(items) > _BYTE_LANES):
        return _least_of_many(items) if is_least else _greatest_of_many(items)
    return first_bytes(items, 0, size(items), is_least)


def better_bytes(word: int, other: int, is_least: bool) -> Any:
    return machine("lesser_bytes" if is_least else "greater_bytes", int, word, other)


def best_byte(word: int, is_least: bool) -> Any:
    return up_to(255, machine("least_byte" if is_least else "greatest_byte", int, word))


@apart
def _least_of_many(items: Any) -> int:
    return _best_of_many(items, True)


@apart
def _greatest_of_many(items: Any) -> int:
    return _best_of_many(items, False)


def _best_of_many(items: Any, is_least: bool) -> int:
    index, word = 0, -1 if is_least else 0
    while index < size(items):
        more = first_bytes(items, index, _lanes_left(items, index, _BYTE_LANES), is_least)
        word, index = better_bytes(word, more, is_least), plus(index, _BYTE_LANES)
    return word


def _lanes_left(items: Any, index: int, lanes: int) -> Any:
    return select(plus(index, lanes) < size(items), lanes, add_words(size(items), multiply_words(index, -1)))
