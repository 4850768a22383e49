"""Sets, as vectors that are kept in the one order of `rules.value_order`."""

from collections.abc import Iterator
from enum import Enum
from typing import Any

from kibitz.compiler.heap_intrinsics import (
    has_direct_table,
    has_links,
    load,
    load_linked,
    new,
    set_size,
    size,
    store,
    store_linked,
)
from kibitz.compiler.intrinsics import by_case, check_hashable, is_mixed, plus, select
from kibitz.compiler.library import direct_tables, lists
from kibitz.compiler.library.hash_tables import CHAINED, find_by_hash
from kibitz.compiler.library.registry import method, overload
from kibitz.compiler.library.sequences import forwards, push, push_vector
from kibitz.compiler.library.sort import comes_before
from kibitz.compiler.library.syntax_support import give_up
from kibitz.rules.deterministic import OrderedFrozenSet, OrderedSet
from kibitz.rules.dialect import apart, shared

_BOTH = (set, frozenset)
_FEW, _FEW_TO_HASH = 12, 4


@shared
def _locate(items: Any, item: Any) -> int:
    """The item's index, or the complement of the index that it would get."""
    check_hashable(item)
    low, count = 0, size(items)
    while count > 0:
        # As many steps for any item, and no branch on the comparison, which no processor could predict.
        half = count >> 1
        low = select(comes_before(load(items, plus(low, half)), item), plus(low, count - half), low)
        count = half
    while low < size(items) and not comes_before(item, load(items, low)):
        if load(items, low) == item:
            return low
        low = plus(low, 1)
    return ~low


@method("__contains__", *_BOTH)
@shared
def _contains(items: Any, wanted: Any) -> bool:
    if has_direct_table(items) and is_mixed(wanted):
        return bool(by_case(_contains, items, wanted))
    if not direct_tables.may_find_directly(items, wanted):
        return _search(items, wanted)
    check_hashable(wanted)
    return (
        direct_tables.find_directly(items, wanted) >= 0
        if direct_tables.is_direct(items)
        else _search_apart(items, wanted)
    )


@shared
def _search(items: Any, wanted: Any) -> bool:
    if isinstance(wanted, (int, str, Enum)) and size(items) <= _FEW:
        found = False
        for item in forwards(items):
            found |= bool(item == wanted)
        return found
    if not has_links(items):
        return _locate(items, wanted) >= 0
    # Any change drops the links, so they are made only once searches have piled up. Those are counted above the size.
    count, linked = size(items), load_linked(items) - CHAINED
    if count > _FEW_TO_HASH and (linked == count or linked > count + count // 4):
        check_hashable(wanted)
        return find_by_hash(items, wanted) >= 0
    if count > _FEW_TO_HASH:
        store_linked(items, CHAINED + max(linked, count) + 1)
    return _locate(items, wanted) >= 0


@apart
def _search_apart(items: Any, wanted: Any) -> bool:
    return _search(items, wanted)


@method("add", set)
@shared
def add(items: Any, item: Any) -> None:
    check_hashable(item)
    if not direct_tables.may_find_directly(items, item):
        _add_by_order(items, item)
    elif not direct_tables.is_direct(items):
        _add_after_clash(items, item)
    elif direct_tables.find_directly(items, item) < 0:
        if direct_tables.clashes(items, item, size(items)):
            _add_after_clash(items, item)
        else:
            _add_directly(items, item)


@shared
def _add_directly(items: Any, item: Any) -> None:
    hole = size(items)
    push(items, item)
    while hole > 0 and comes_before(item, moved := load(items, plus(hole, -1))):
        store(items, hole, moved)
        direct_tables.enter(items, moved, hole)
        hole = plus(hole, -1)
    store(items, hole, item)
    direct_tables.enter(items, item, hole)
    store_linked(items, size(items))


@apart
def _add_after_clash(items: Any, item: Any) -> None:
    _add_by_order(items, item)
    store_linked(items, max(load_linked(items), CHAINED))


@shared
def _add_by_order(items: Any, item: Any) -> None:
    is_last = size(items) == 0 or comes_before(load(items, plus(size(items), -1)), item)
    found = ~size(items) if is_last else _locate(items, item)
    if found < 0:
        lists.insert_at(items, ~found, item)


@shared
def _take_out(items: Any, item: Any) -> bool:
    """Whether it was there."""
    if direct_tables.may_find_directly(items, item) and load_linked(items) == size(items):
        check_hashable(item)
        if (found := direct_tables.find_directly(items, item)) >= 0:
            lists.remove_at(items, found)
            direct_tables.note_removed(items, found)
    elif (found := _locate(items, item)) >= 0:
        lists.remove_at(items, found)
    return found >= 0


@method("discard", set)
def _discard(items: Any, item: Any) -> None:
    _take_out(items, item)


@method("remove", set)
def _remove(items: Any, item: Any) -> None:
    if not _take_out(items, item):
        raise KeyError


@method("pop", set)
def _pop(items: Any) -> Any:
    if size(items) == 0:
        raise KeyError
    item = load(items, 0)
    lists.remove_at(items, 0)
    return item


@method("__iter__", *_BOTH)
def _iter(items: Any) -> Iterator[Any]:
    return forwards(items) if isinstance(items, frozenset) else _while_unchanged(items, lists.copy(items), 0)


def _while_unchanged(items: Any, listed: Any, index: int) -> Iterator[Any]:
    while True:
        if size(items) != size(listed):
            give_up()
        if index == size(listed):
            return
        index = plus(index, 1)
        yield load(listed, plus(index, -1))


def _filled(items: Any, more: Any) -> Any:
    if isinstance(more, _BOTH):
        push_vector(items, more)
    else:
        for item in more:
            add(items, item)
    return items


@overload(set, OrderedSet)
def _set(more: Any = ()) -> Any:
    return _filled(new(set), more)


@overload(frozenset, OrderedFrozenSet)
def _frozenset(more: Any = ()) -> Any:
    return _filled(new(frozenset), more)


def _empty_like(items: Any) -> Any:
    return new(set) if isinstance(items, set) else new(frozenset)


def _as_set(items: Any) -> Any:
    return items if isinstance(items, _BOTH) else set(items)


@method("copy", *_BOTH)
def _copy(items: Any) -> Any:
    return _filled(_empty_like(items), items)


@method("update", set)
def _update(items: Any, *others: Any) -> None:
    for other in others:
        for item in forwards(other) if type(other) is type(items) else other:
            add(items, item)


@method("union", *_BOTH)
def _union(items: Any, *others: Any) -> Any:
    result = _copy(items)
    _update(result, *others)
    return result


def _sifted(items: Any, others: Any, wanted: bool) -> Any:
    result = _copy(items)
    for other in others:
        _sift(result, _as_set(other), wanted)
    return result


@shared
def _sift(items: Any, sieve: Any, wanted: bool) -> None:
    kept = 0
    for item in forwards(items):
        is_kept = (item in sieve) == wanted
        store(items, kept, item)
        kept = plus(kept, is_kept)
    set_size(items, kept)


@method("intersection", *_BOTH)
def _intersection(items: Any, *others: Any) -> Any:
    return _sifted(items, others, True)


@method("difference", *_BOTH)
def _difference(items: Any, *others: Any) -> Any:
    return _sifted(items, others, False)


@method("symmetric_difference", *_BOTH)
def _symmetric_difference(items: Any, other: Any) -> Any:
    theirs = _as_set(other)
    return _union(_difference(items, theirs), _difference(theirs, items))


@method("issubset", *_BOTH)
def _issubset(items: Any, other: Any) -> bool:
    theirs = _as_set(other)
    return all(item in theirs for item in forwards(items))


@method("issuperset", *_BOTH)
def _issuperset(items: Any, other: Any) -> bool:
    return all(item in items for item in other)


@method("isdisjoint", *_BOTH)
def isdisjoint(items: Any, other: Any) -> bool:
    return not any(item in items for item in other)


def _operator(name: str, function: Any, updates: str = "") -> None:
    @method(f"__{name}__", *_BOTH)
    def operate(items: Any, other: Any) -> Any:
        return function(items, other) if isinstance(other, _BOTH) else NotImplemented

    def update(items: Any, *others: Any) -> None:
        result = function(items, *others)
        set_size(items, 0)
        _filled(items, result)

    def operate_in_place(items: Any, other: Any) -> Any:
        if not isinstance(other, _BOTH):
            return NotImplemented
        if function is _union:
            _update(items, other)
        else:
            update(items, other)
        return items

    if updates:
        method(f"__i{name}__", set)(operate_in_place)
    if updates and function is not _union:
        method(updates, set)(update)


_operator("or", _union, "update")
_operator("and", _intersection, "intersection_update")
_operator("sub", _difference, "difference_update")
_operator("xor", _symmetric_difference, "symmetric_difference_update")
_operator("le", _issubset)
_operator("ge", _issuperset)
_operator("lt", lambda items, other: len(items) < len(other) and _issubset(items, other))
_operator("gt", lambda items, other: len(items) > len(other) and _issubset(other, items))
_operator("eq", lambda items, other: len(items) == len(other) and _issubset(items, other))
