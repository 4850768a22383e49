"""What lists, tuples and deques share: everything that only reads them."""

import operator
from collections import deque
from collections.abc import Iterator
from typing import Any

from kibitz.compiler.heap_intrinsics import load, new, reserve, set_size, size, store
from kibitz.compiler.intrinsics import (
    by_case,
    index_below,
    is_fixed_tuple,
    is_flat,
    is_mixed,
    machine,
    plus,
    select,
    yields_parts,
)
from kibitz.compiler.library.list_simd import (
    are_short_bytes,
    as_one_word,
    count_by_lanes,
    find_by_lanes,
    has_by_lanes,
    underlying,
)
from kibitz.compiler.library.registry import method, overload
from kibitz.compiler.simd_intrinsics import copy_items, has_lanes, holds_bytes, store_last
from kibitz.rules.dialect import add_words, index_of, shared

_ALL = (list, tuple, deque)


def at(items: Any, index: int) -> Any:
    """The item at an index that is known to be in range."""
    return items[index] if is_fixed_tuple(items) else load(items, index)


def length(items: Any) -> Any:
    return len(items) if is_fixed_tuple(items) else size(items)


def as_index(number: Any) -> int:
    return +number if isinstance(number, int) else operator.index(number)


@overload(operator.index)
def _index(number: Any) -> Any:
    if isinstance(number, int):
        return +number
    if hasattr(number, "__index__"):
        return number.__index__()
    raise TypeError


@shared
def place(index: Any, count: int) -> int:
    found = as_index(index)
    if machine("seldom", bool, not index_below(found, count)):
        found = add_words(found, count)
        if not index_below(found, count):
            raise IndexError
    return found


@shared
def push(items: Any, item: Any) -> None:
    count = size(items)
    reserve(items, plus(count, 1))
    store_last(items, count, item)
    set_size(items, plus(count, 1))


def push_all(items: Any, more: Any) -> None:
    more = underlying(more)
    # A subclass may have an `__iter__` of its own.
    if type(more) is list or type(more) is tuple or type(more) is deque or (isinstance(more, list) and more is items):
        push_held(items, more)
    else:
        for item in more:
            push(items, item)


def push_held(items: Any, more: Any) -> None:
    """What a list, a tuple or a deque holds, whatever a loop over it would give."""
    if is_fixed_tuple(more):
        for item in forwards(more):
            push(items, item)
    else:
        push_vector(items, more)


@shared
def push_vector(items: Any, more: Any) -> None:
    count, added = size(items), size(more)
    reserve(items, plus(count, added))
    copy_items(items, count, more, 0, added)
    set_size(items, plus(count, added))


def empty_like(items: Any) -> Any:
    return new(tuple) if isinstance(items, tuple) else new(list)


def slice_bounds(cut: slice, count: int) -> tuple[int, int, int]:
    """The first index, the step, and how many items there are."""
    step = 1 if cut.step is None else as_index(cut.step)
    if step == 0:
        raise ValueError
    low, high = (0, count) if step > 0 else (-1, count - 1)
    start = (low if step > 0 else high) if cut.start is None else _clamped(cut.start, count, low, high)
    stop = (high if step > 0 else low) if cut.stop is None else _clamped(cut.stop, count, low, high)
    return start, step, max(0, (stop - start + step + (-1 if step > 0 else 1)) // step)


def _clamped(index: Any, count: int, low: int, high: int) -> int:
    found = as_index(index)
    return max(found + count, low) if found < 0 else min(found, high)


@method("__getitem__", *_ALL)
def _getitem(items: Any, index: Any) -> Any:
    if not isinstance(index, slice):
        return at(items, place(index, length(items)))
    if isinstance(items, deque):
        raise TypeError
    start, step, count = slice_bounds(index, length(items))
    result = empty_like(items)
    reserve(result, count)
    done = 0
    while done < count:
        store(result, done, at(items, start))
        start, done = add_words(start, step), plus(done, 1)
    set_size(result, count)
    return result


@method("__len__", *_ALL, dict, set, frozenset)
def _len(items: Any) -> Any:
    return length(items)


@method("__iter__", list, tuple)
def forwards(items: Any) -> Iterator[Any]:
    return _forwards(items, 0)


def _forwards(items: Any, index: int) -> Iterator[Any]:
    while index < length(items):
        item = at(items, index)
        index = plus(index, 1)
        yield item


@method("__reversed__", *_ALL)
def _reversed(items: Any) -> Iterator[Any]:
    return _backwards(items, length(items) - 1)


def _backwards(items: Any, index: int) -> Iterator[Any]:
    while index_below(index, length(items)):
        item = at(items, index)
        index = plus(index, -1)
        yield item


@shared
def find(items: Any, wanted: Any, index: int, stop: int) -> int:
    if has_lanes(items, wanted):
        return find_by_lanes(items, wanted, index, stop)
    while index < stop and index < length(items):
        if at(items, index) == wanted:
            return index
        index = plus(index, 1)
    return -1


@overload(index_of)
def _index_or_minus_one(items: Any, wanted: Any) -> Any:
    return by_case(_index_of_one, items, wanted)


def _index_of_one(items: Any, wanted: Any) -> int:
    if has_lanes(items, wanted):
        found = find_by_lanes(items, wanted, 0, size(items))
        if found >= 0 and not is_mixed(load(items, found)):
            # Then whoever goes on to read that item need not wait for the search.
            machine("assume", bool, load(items, found) == (wanted & 255 if holds_bytes(items) else wanted))
        return found
    for index, item in enumerate(items):
        if item == wanted:
            return index
    return -1


@method("__contains__", *_ALL)
def _contains(items: Any, wanted: Any) -> bool:
    if has_lanes(items, wanted):
        return has_by_lanes(items, wanted)
    return find(items, wanted, 0, length(items)) >= 0


@method("index", *_ALL)
def _index_of(items: Any, wanted: Any, start: Any = 0, stop: Any = None) -> int:
    count = length(items)
    found = find(
        items, wanted, _clamped(start, count, 0, count), count if stop is None else _clamped(stop, count, 0, count)
    )
    if found < 0:
        raise ValueError
    return found


@method("count", *_ALL)
def _count(items: Any, wanted: Any) -> int:
    if has_lanes(items, wanted):
        return count_by_lanes(items, wanted)
    total = 0
    for item in forwards(items):
        total = plus(total, bool(item == wanted))
    return total


def _are_alike(items: Any, other: Any) -> bool:
    if isinstance(items, tuple):
        return isinstance(other, tuple)
    return isinstance(other, list) if isinstance(items, list) else isinstance(other, deque)


@method("__add__", list, tuple)
def _add(items: Any, other: Any) -> Any:
    if not _are_alike(items, other):
        return NotImplemented
    result = empty_like(items)
    push_held(result, items)
    push_held(result, other)
    return result


@method("__mul__ __rmul__", list, tuple)
def _multiply(items: Any, times: Any) -> Any:
    if not isinstance(times, int):
        return NotImplemented
    result = empty_like(items)
    reserve(result, max(0, length(items) * times))
    if length(items) > 0:
        for _ in range(times):
            push_held(result, items)
    return result


@method("__eq__", *_ALL)
def _equal(items: Any, other: Any) -> Any:
    if not _are_alike(items, other):
        return NotImplemented
    if length(items) != length(other):
        return False
    if is_flat(items) and not is_fixed_tuple(other):
        return items[:] == unrolled(other, items)
    if is_flat(other) and not is_fixed_tuple(items):
        return unrolled(items, other) == other[:]
    return _compare(operator.eq, items, other)


def _are_ints(items: Any) -> Any:
    """Whether comparing them cannot fail, and so needs no branch."""
    return is_flat(items) and (len(items) == 0 or (type(items[0]) is int and _are_ints(items[1:])))


def unrolled(vector: Any, model: Any, index: int = 0) -> Any:
    """The items of a vector that is as long as the fixed tuple `model`, as another such tuple."""
    return (load(vector, index), *unrolled(vector, model[1:], index + 1)) if len(model) else ()


def _compare(test: Any, items: Any, other: Any) -> Any:
    """The first items that differ decide."""
    if is_fixed_tuple(items) and is_fixed_tuple(other):
        if len(items) == 0 or len(other) == 0:
            return test(len(items), len(other))
        if _are_ints(items) and _are_ints(other):
            return select(items[0] == other[0], _compare(test, items[1:], other[1:]), test(items[0], other[0]))
        if items[0] == other[0]:
            return _compare(test, items[1:], other[1:])
        return test is not operator.eq and test(items[0], other[0])
    if are_short_bytes(items, other):
        return test(as_one_word(items), as_one_word(other))
    index = 0
    while index < length(items) and index < length(other):
        ours, theirs = at(items, index), at(other, index)
        if not ours == theirs:  # noqa: SIM201
            return test is not operator.eq and test(ours, theirs)
        index = plus(index, 1)
    return test(length(items), length(other))


def _ordering(name: str) -> None:
    test = getattr(operator, name)

    @method(name, *_ALL)
    def compare(items: Any, other: Any) -> Any:
        return _compare(test, items, other) if _are_alike(items, other) else NotImplemented


for _name in ("__lt__", "__le__", "__gt__", "__ge__"):
    _ordering(_name)


@overload(tuple)
def _tuple(items: Any = ()) -> Any:
    if type(items) is tuple:
        return items
    if yields_parts(items):
        return items[:]
    result = new(tuple)
    push_all(result, items)
    return result
