"""Sorting, and the one order of sets."""

import sys
from enum import Flag
from typing import Any

from kibitz.compiler.heap_intrinsics import (
    address_of,
    are_interned,
    load,
    reserve,
    set_size,
    size,
    sorts_by_address,
    store,
)
from kibitz.compiler.intrinsics import by_case, compute, is_fixed_tuple, is_flat, plus, select, symbol_number
from kibitz.compiler.library.instances import compared_key
from kibitz.compiler.library.list_simd import are_short_bytes, as_one_word, sort_bytes
from kibitz.compiler.library.lists import insert_at, reverse_between
from kibitz.compiler.library.registry import method, overload
from kibitz.compiler.library.sequences import at, length, unrolled
from kibitz.compiler.library.syntax_support import give_up
from kibitz.compiler.simd_intrinsics import (
    ROW_LANES,
    are_ranked_by_bits,
    has_room_for_row,
    holds_numbers,
    insert_by_lanes,
)
from kibitz.rules import value_order
from kibitz.rules.dialect import insert_in_order, shared

_FEW, _FEW_NUMBERS = 24, 10
# CPython merges longer lists, and from 3.13 on it finds the first run in another way.
_LONGEST_AS_CPYTHON = 63 if sys.version_info < (3, 13) else 0


@overload(sorted)
def _sorted(items: Any, *, key: Any = None, reverse: Any = False) -> Any:
    result = list(items)
    _sort(result, key=key, reverse=reverse)
    return result


@method("sort", list)
def _sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    if key is None:
        if are_short_bytes(items, items) and not reverse:
            sort_bytes(items)
        elif holds_numbers(items) and size(items) <= _FEW_NUMBERS and not reverse:
            _sort_numbers(items)
        elif all(_is_plainly_ordered(item) for item in items):
            _insertion_sort(items, _more if reverse else _less)
        else:
            _sort_as_cpython(items, _less, bool(reverse))
        return
    keyed = [(key(item), item) for item in items]
    if all(_is_plainly_ordered(pair[0]) for pair in keyed):
        _insertion_sort(keyed, _key_more if reverse else _key_less)
    else:
        _sort_as_cpython(keyed, _key_less, bool(reverse))
    if len(keyed) != size(items):
        give_up()
    for index, pair in enumerate(keyed):
        store(items, index, pair[1])


def _comparison_owner(cls: type) -> str:
    """This runs in CPython."""
    owner = next(base for base in cls.__mro__ if "__lt__" in vars(base))
    is_generated = getattr(getattr(vars(owner)["__lt__"], "__code__", None), "co_filename", "") == "<string>"
    return "dataclass" if is_generated and owner is cls else owner.__name__ if owner.__module__ == "builtins" else ""


def _is_plainly_ordered(value: Any) -> Any:
    """Whether any stable sort gives the same result. The types alone nearly always tell."""
    return by_case(_is_ordered_case, value)


@shared
def _is_ordered_case(value: Any) -> Any:
    owner = compute(_comparison_owner, None, type(value))
    if (owner == "dataclass" and sorts_by_address(value)) or holds_numbers(value):
        return True
    if owner == "dataclass":
        return _is_plainly_ordered(compared_key(value))
    if owner not in ("tuple", "list"):
        return owner in ("int", "float", "str", "object")
    if is_fixed_tuple(value):
        return len(value) == 0 or (_is_plainly_ordered(value[0]) and _is_plainly_ordered(value[1:]))
    return all(_is_plainly_ordered(item) for item in value)


@shared
def _sort_as_cpython(items: Any, is_less: Any, is_reversed: bool) -> None:
    """A card that beats only its own suit is in no true order, and then the steps of the sort decide the result."""
    count = size(items)
    if is_reversed:
        reverse_between(items, 0, count)
    run = min(count, 2)
    is_falling = count > 1 and bool(is_less(load(items, 1), load(items, 0)))
    while run < count and bool(is_less(load(items, run), load(items, run - 1))) == is_falling:
        run += 1
    if is_falling:
        reverse_between(items, 0, run)
    _insertion_sort(items, is_less, run, 0)
    if count > _LONGEST_AS_CPYTHON:
        _check_order(items, is_less)
    if is_reversed:
        reverse_between(items, 0, count)


def _check_order(items: Any, is_less: Any) -> None:
    """Give up unless the items fall into ranks, each less than all later ones."""
    ranks = [0]
    for index in range(1, size(items)):
        ranks.append(ranks[-1] + bool(is_less(load(items, index - 1), load(items, index))))
    for ours in range(size(items)):
        for theirs in range(size(items)):
            if ours != theirs and bool(is_less(load(items, ours), load(items, theirs))) != (
                ranks[ours] < ranks[theirs]
            ):
                give_up()


def _less(item: Any, other: Any) -> Any:
    return item < other


def _more(item: Any, other: Any) -> Any:
    return other < item


def _key_less(item: Any, other: Any) -> Any:
    return item[0] < other[0]


def _key_more(item: Any, other: Any) -> Any:
    return other[0] < item[0]


@shared
def _insertion_sort(items: Any, goes_before: Any, done: int = 1, few: int = _FEW) -> None:
    """Stable. A game's lists are short; in a longer one the place is found by halving, and only the moves add up."""
    while done < size(items):
        item, low, high = load(items, done), 0, 0 if done < few else done
        while low < high:
            middle = plus(low, high) >> 1
            if goes_before(item, load(items, middle)):
                high = middle
            else:
                low = plus(middle, 1)
        hole = done
        while hole > low and (done >= few or goes_before(item, load(items, plus(hole, -1)))):
            store(items, hole, load(items, plus(hole, -1)))
            hole = plus(hole, -1)
        store(items, hole, item)
        done = plus(done, 1)


@overload(insert_in_order)
def _insert_in_order(items: Any, item: Any) -> int:
    index: int = size(items)
    reserve(items, plus(index, 1))
    if are_ranked_by_bits(items, item) and index < ROW_LANES and has_room_for_row(items):
        place: int = insert_by_lanes(items, item)
        set_size(items, plus(index, 1))
        return place
    while index > 0 and comes_before(item, load(items, plus(index, -1))):
        index = plus(index, -1)
    insert_at(items, index, item)
    return index


@shared
def _sort_numbers(items: Any) -> None:
    """It takes the same steps whatever the numbers are, so no branch is up to chance."""
    done = 1
    while done < size(items):
        item, index = load(items, done), 0
        while index < done:
            other = load(items, index)
            store(items, index, select(item < other, item, other))
            item, index = select(item < other, other, item), plus(index, 1)
        store(items, done, item)
        done = plus(done, 1)


def family_of(value: Any) -> Any:
    return compute(value_order.family, None, type(value))


@overload(value_order.has_fixed_order)
def _has_fixed_order(value: Any) -> Any:
    return by_case(_is_fixed_case, value)


@shared
def _is_fixed_case(value: Any) -> Any:
    kind = family_of(value)[0]
    if kind == value_order.DATACLASS:
        return compute(value_order.is_frozen, None, type(value)) and _has_fixed_order(compared_key(value))
    if kind != value_order.TUPLE and kind != value_order.FROZENSET:
        return True
    if is_fixed_tuple(value):
        return len(value) == 0 or (_has_fixed_order(value[0]) and _has_fixed_order(value[1:]))
    return all(_has_fixed_order(item) for item in value)


@overload(value_order.comes_before)
def comes_before(left: Any, right: Any) -> Any:
    return by_case(_comes_before, left, right)


@shared
def _comes_before(left: Any, right: Any) -> Any:
    ours, theirs = family_of(left), family_of(right)
    if ours != theirs:
        return ours < theirs
    if ours[0] == value_order.NUMBER:
        return +left < +right
    if ours[0] == value_order.STRING:
        return (left if type(left) is str else left.value) < (right if type(right) is str else right.value)
    if ours[0] == value_order.ENUM:
        if isinstance(left, Flag):
            return getattr(left, "_sort_order_", -1) < getattr(right, "_sort_order_", -1)
        return symbol_number(left) < symbol_number(right)
    if are_interned(left, right):
        return address_of(left) < address_of(right)
    if ours[0] == value_order.TUPLE and are_short_bytes(left, right):
        return as_one_word(left) < as_one_word(right)
    if ours[0] == value_order.DATACLASS:
        return _sequence_before(compared_key(left), compared_key(right))
    return (ours[0] == value_order.TUPLE or ours[0] == value_order.FROZENSET) and _sequence_before(left, right)


def _sequence_before(left: Any, right: Any) -> Any:
    if is_fixed_tuple(left) and is_fixed_tuple(right):
        if len(left) == 0 or len(right) == 0:
            return len(left) < len(right)
        if is_flat(left) and is_flat(right):
            is_level = not comes_before(right[0], left[0])
            return comes_before(left[0], right[0]) | (is_level & _sequence_before(left[1:], right[1:]))
        if comes_before(left[0], right[0]):
            return True
        return not comes_before(right[0], left[0]) and _sequence_before(left[1:], right[1:])
    if is_flat(left) and length(right) == len(left):
        return _sequence_before(left, unrolled(right, left))
    if is_flat(right) and length(left) == len(right):
        return _sequence_before(unrolled(left, right), right)
    index = 0
    while index < length(left) and index < length(right):
        ours, theirs = at(left, index), at(right, index)
        is_before = comes_before(ours, theirs)
        if is_before | comes_before(theirs, ours):
            return is_before
        index = plus(index, 1)
    return length(left) < length(right)
