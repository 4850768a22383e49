"""Searches and sums that take several items of a vector at once."""

from typing import Any

from kibitz.compiler.intrinsics import equal_lanes, fold_lanes, holds_bytes, lane_count, machine, plus, select, size
from kibitz.rules.dialect import add_words, apart, multiply_words, shared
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


def fold_bytes(way: str, items: Any) -> Any:
    """Their sum, min or max."""
    if not machine("seldom", bool, size(items) > _BYTE_LANES):
        return fold_lanes(way, items, 0, size(items))
    if way == "sum":
        return _sum_of_many(items)
    return _best_of_many(items, way == "min")


@apart
def _sum_of_many(items: Any) -> int:
    index = total = 0
    while index < size(items):
        total = plus(total, fold_lanes("sum", items, index, _lanes_left(items, index, _BYTE_LANES)))
        index = plus(index, _BYTE_LANES)
    return total


@apart
def _best_of_many(items: Any, is_least: bool) -> Any:
    index, least, most = 0, 255, 0
    while index < size(items):
        count = _lanes_left(items, index, _BYTE_LANES)
        least = min(least, fold_lanes("min", items, index, count))
        most = max(most, fold_lanes("max", items, index, count))
        index = plus(index, _BYTE_LANES)
    return least if is_least else most


def _lanes_left(items: Any, index: int, lanes: int) -> Any:
    return select(plus(index, lanes) < size(items), lanes, add_words(size(items), multiply_words(index, -1)))


def condensed(way: str, items: Any) -> Any:
    """An iterable that has the same min or max."""
    vector = underlying(items)
    return _extreme(way, vector) if holds_bytes(vector) else vector


def _extreme(way: str, items: Any) -> Any:
    if size(items):
        yield fold_bytes(way, items)
