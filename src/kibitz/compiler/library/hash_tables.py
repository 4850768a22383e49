"""Finds a key in a dict or a set by its hash.

The table is chained, and lives in spare words of each entry: the heads of four buckets, and the next entry of its
own chain. The links are made when a search needs them, so all else ignores them.
"""

from typing import Any

from kibitz.compiler.heap_intrinsics import (
    address_of,
    are_interned,
    load,
    load_link,
    load_linked,
    size,
    store_link,
    store_linked,
)
from kibitz.compiler.intrinsics import (
    LINKS,
    by_case,
    compute,
    is_fixed_tuple,
    is_flat,
    machine,
    plus,
    select,
    symbol_number,
)
from kibitz.compiler.library.instances import compared_key
from kibitz.compiler.library.sequences import forwards
from kibitz.compiler.library.sort import family_of
from kibitz.rules import value_order
from kibitz.rules.dialect import add_words, multiply_words, shared, shift_word, word

_HEADS = _NEXT = LINKS - 1
CHAINED = 1 << 31  # is added to the count of linked entries. Without it, they are counted in the direct table
# Its low byte sets apart all the squares of a board of 13 by 19, in a direct table.
_MULTIPLIER = 0x2545F4914F6CDD13


def key_at(entries: Any, index: int) -> Any:
    return load(entries, index)[0] if isinstance(entries, dict) else load(entries, index)


def _is_compared_by_identity(cls: Any) -> bool:
    return cls.__eq__ is object.__eq__ and cls.__module__ != "builtins" and not issubclass(cls, type)


@shared
def hash_of(key: Any) -> Any:
    """Equal keys agree, whatever their types."""
    family = family_of(key)[0]
    if family == value_order.NUMBER:
        return +key if isinstance(key, int) else machine("float_to_word", int, +key)
    if family == value_order.STRING:
        return symbol_number(key if type(key) is str else key.value)
    if family == value_order.ENUM:
        return symbol_number(key)
    if family == value_order.DATACLASS:
        return shift_word(address_of(key), 3) if are_interned(key) else hash_of(compared_key(key))
    if family == value_order.FROZENSET:
        bits = 0
        for item in forwards(key):
            mixed = _mixed(item)
            bits = add_words(bits, mixed ^ shift_word(mixed, 29))
        return bits
    if family == value_order.TUPLE:
        return _hash_items(0, key)
    return address_of(key) if compute(_is_compared_by_identity, None, type(key)) else 0


def _hash_items(bits: int, items: Any) -> int:
    if is_fixed_tuple(items):
        return _hash_items(_with_next(bits, items[0]), items[1:]) if len(items) else bits
    for item in forwards(items):
        bits = _with_next(bits, item)
    return bits


def _with_next(bits: int, item: Any) -> int:
    return add_words(multiply_words(bits, _MULTIPLIER), by_case(hash_of, item))


def _mixed(key: Any) -> int:
    return multiply_words(by_case(hash_of, key), word(0x9E3779B97F4A7C15))


def _bucket(key: Any, count: int) -> int:
    return shift_word(_mixed(key), 63 - count.bit_length())


@shared
def _link(entries: Any) -> None:
    count, linked = size(entries), plus(load_linked(entries), -CHAINED)
    if not 0 <= linked <= count or linked.bit_length() != count.bit_length():
        linked = 0
        for index in range(count):
            for head in range(_HEADS):
                store_link(entries, index, head, -1)
    for index in range(linked, count):
        bucket = _bucket(key_at(entries, index), count)
        store_link(entries, index, _NEXT, load_link(entries, bucket // _HEADS, bucket % _HEADS))
        store_link(entries, bucket // _HEADS, bucket % _HEADS, index)
    store_linked(entries, plus(count, CHAINED))


@shared
def find_by_hash(entries: Any, key: Any) -> int:
    if load_linked(entries) != plus(size(entries), CHAINED):
        _link(entries)
    bucket = _bucket(key, size(entries))
    index: int = load_link(entries, bucket // _HEADS, bucket % _HEADS)
    if is_flat(key) and is_flat(key_at(entries, 0)):
        # Most chains have one entry or none, and so need no branch that is up to chance.
        first = select(index < 0, 0, index)
        is_found, following = bool(key_at(entries, first) == key), load_link(entries, first, _NEXT)
        if not machine("seldom", bool, (index >= 0) & (following >= 0) & (not is_found)):
            found: int = select(is_found, first, -1)
            return found
    while index >= 0 and not key_at(entries, index) == key:  # noqa: SIM201
        index = load_link(entries, index, _NEXT)
    return index
