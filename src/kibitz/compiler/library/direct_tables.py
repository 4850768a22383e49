"""Finds a key in a dict or a set in one step, for as long as no two of its keys agree in the low bits of their hashes.

The table is never cleared, since an index that it gives is checked against the entry there. It is filled when a search
needs it. Once two keys have clashed, the dict or set is searched by its chains, until it loses an entry.
"""

from typing import Any

from kibitz.compiler.heap_intrinsics import (
    are_interned,
    direct_mask,
    has_direct_table,
    load_direct,
    load_linked,
    size,
    store_direct,
    store_linked,
)
from kibitz.compiler.intrinsics import by_case, is_flat, machine, plus, select
from kibitz.compiler.library.hash_tables import CHAINED, hash_of, key_at
from kibitz.compiler.simd_intrinsics import holds_numbers
from kibitz.rules.dialect import apart, shared


def may_find_directly(entries: Any, key: Any) -> Any:
    """The types alone tell. To compare the key with any entry must run no code of the user's."""
    return has_direct_table(entries) and (is_flat(key) or are_interned(key) or holds_numbers(key))


@shared
def is_direct(entries: Any) -> bool:
    """Whether the table has all the entries, or can be given them now."""
    if machine("seldom", bool, load_linked(entries) != size(entries)):
        return bool(load_linked(entries) < CHAINED and _enter_the_rest(entries))
    return True


@apart
def _enter_the_rest(entries: Any) -> bool:
    index = select(load_linked(entries) > size(entries), 0, load_linked(entries))
    while index < size(entries):
        if clashes(entries, key := key_at(entries, index), index):
            store_linked(entries, CHAINED)
            return False
        enter(entries, key, index)
        index = plus(index, 1)
    store_linked(entries, index)
    return True


@shared
def _bits(entries: Any, key: Any) -> int:
    bits: int = by_case(hash_of, key) & direct_mask(entries)
    return bits


@shared
def _suspect(entries: Any, key: Any, count: int) -> int:
    """Of the first `count` entries, the only one that could be the key's. If none could, it is 0."""
    index = load_direct(entries, _bits(entries, key))
    suspect: int = select(index < count, index, 0)
    return suspect


@shared
def find_directly(entries: Any, key: Any) -> int:
    if size(entries) == 0:
        return -1
    index = _suspect(entries, key, size(entries))
    found: int = select(bool(key_at(entries, index) == key), index, -1)
    return found


@shared
def clashes(entries: Any, key: Any, count: int) -> bool:
    """With one of the first `count` entries, which are in the table."""
    is_alike = count > 0 and _bits(entries, key_at(entries, _suspect(entries, key, count))) == _bits(entries, key)
    return bool(machine("seldom", bool, is_alike))


@shared
def enter(entries: Any, key: Any, index: int) -> None:
    store_direct(entries, _bits(entries, key), index)


@shared
def note_added(entries: Any) -> None:
    """After an entry has been put at the end. A later search would do as much, but after a mispredicted branch."""
    last = plus(size(entries), -1)
    if load_linked(entries) == last and not clashes(entries, key := key_at(entries, last), last):
        enter(entries, key, last)
        store_linked(entries, size(entries))


@shared
def note_removed(entries: Any, index: int) -> None:
    """After an entry has been taken out of a whole table, and the later ones have moved down."""
    while index < size(entries):
        enter(entries, key_at(entries, index), index)
        index = plus(index, 1)
    store_linked(entries, size(entries))
