"""Typing rules for the intrinsics that work on several items of a vector at once."""

import functools
from typing import Any

from kibitz.compiler import simd_intrinsics
from kibitz.compiler.infer.classes import special_method
from kibitz.compiler.infer.comparisons import is_flat
from kibitz.compiler.infer.heap import ITEMS, Heap
from kibitz.compiler.infer.site import Site, rule
from kibitz.compiler.infer.typed import Expr, Known, Primitive, Read
from kibitz.compiler.infer.types import (
    BOOL,
    BYTE,
    INT,
    NEVER,
    NONE,
    Const,
    Ref,
    Struct,
    Type,
    Union,
    inner_types,
    is_symbol,
    kind,
    python_class,
)
from kibitz.rules.value_order import OTHER, family

ANYTHING = Const(simd_intrinsics.anything)

_MOST_PARTS = 6


def _item(site: Site, vector: Expr) -> Type:
    """NEVER for whatever is no vector in the block."""
    if isinstance(vector.type, Ref) and vector.type.record.is_vector:
        return site.heap.read(vector.type.record, ITEMS).type
    return NEVER


def _leaves(of: Type) -> list[Type]:
    return [leaf for part in inner_types(of) for leaf in _leaves(part)] if isinstance(of, (Struct, Union)) else [of]


def _are_equal_by_bits(heap: Heap, ours: Type, theirs: Type) -> bool:
    if theirs == ANYTHING:
        return not isinstance(ours, Union) and _are_equal_by_bits(heap, ours, ours)
    if isinstance(ours, Union):
        alike = [each for each in ours.members if kind(each) == kind(theirs)]
        others = [each for each in ours.members if each not in alike]
        if isinstance(theirs, Union) or not alike or not all(_never_equal(heap, each, theirs) for each in others):
            return False
        return theirs == NONE or _are_equal_by_bits(heap, alike[0], theirs)
    if isinstance(ours, Ref):
        return _is_equal_by_address(heap, ours) and kind(ours) == kind(theirs)
    if not is_flat(ours) or not is_flat(theirs):
        return False
    if isinstance(ours, Struct) and isinstance(theirs, Struct):
        pairs = zip(ours.parts, theirs.parts, strict=False)
        return len(ours.parts) == len(theirs.parts) and all(_are_equal_by_bits(heap, *pair) for pair in pairs)
    has_a_word = not isinstance(ours, Const) or type(ours.value) in (int, bool) or is_symbol(ours.value)
    return has_a_word and kind(ours) == kind(theirs) and kind(ours) is not float


def _is_equal_by_address(heap: Heap, of: Ref) -> bool:
    cls: Any = of.record.cls
    is_plain = not of.record.is_vector and cls.__eq__ is object.__eq__ and not special_method(cls, "__eq__")
    return is_plain or heap.is_interned(of)


def _never_equal(heap: Heap, ours: Type, theirs: Type) -> bool:
    """Of values of two kinds. An int may equal a float, and a tuple a named tuple."""
    if not all(_is_equal_by_address(heap, each) if isinstance(each, Ref) else is_flat(each) for each in (ours, theirs)):
        return False
    families = [family(python_class(each))[0] for each in (ours, theirs) if not isinstance(each, Ref)]
    return OTHER not in families and len(set(families)) == len(families)


@rule(simd_intrinsics.has_lanes)
def _has_lanes(site: Site, vector: Expr, wanted: Expr) -> Expr:
    item = _item(site, vector)
    return site.known(_are_equal_by_bits(site.heap, item, wanted.type) and len(_leaves(item)) <= _MOST_PARTS)


@rule(simd_intrinsics.are_ranked_by_bits)
def _are_ranked_by_bits(site: Site, vector: Expr, value: Expr) -> Expr:
    item = _item(site, vector)
    if isinstance(item, Ref):
        return site.known(item.known is None and kind(item) == kind(value.type) and site.heap.is_interned(item))
    return site.known(item == BYTE and value.type == BYTE)


@rule(simd_intrinsics.has_room_for_row)
def _has_room_for_row(site: Site, vector: Expr) -> Expr:
    return Primitive("has_room_for_row", (vector,), BOOL)


@rule(simd_intrinsics.insert_by_lanes)
def _insert_by_lanes(site: Site, vector: Expr, item: Expr) -> Expr:
    assert isinstance(vector.type, Ref)
    site.write(vector.type, ITEMS, item)
    return Primitive("insert_by_lanes", (vector, item), INT)


@rule(simd_intrinsics.lane_count)
def _lane_count(site: Site, vector: Expr, is_long: Expr) -> Expr:
    return Primitive("lane_count", (vector,), INT, site.constant(is_long.type))


@rule(simd_intrinsics.equal_lanes)
def _equal_lanes(site: Site, vector: Expr, index: Expr, wanted: Expr, is_long: Expr) -> Expr:
    for leaf in _leaves(_item(site, vector)) + _leaves(wanted.type):
        site.heap.note_look(leaf)
    return Primitive("equal_lanes", (vector, index, wanted), INT, site.constant(is_long.type))


@rule(simd_intrinsics.holds_bytes)
def _holds_bytes(site: Site, vector: Expr) -> Expr:
    return site.known(vector.cls in (list, tuple) and _item(site, vector) == BYTE)


@rule(simd_intrinsics.holds_numbers)
def _holds_numbers(site: Site, vector: Expr) -> Expr:
    return site.known(vector.cls in (list, tuple) and _item(site, vector) in (BYTE, INT, BOOL))


@rule(simd_intrinsics.first_bytes)
def _first_bytes(site: Site, vector: Expr, index: Expr, count: Expr, is_filled: Expr) -> Expr:
    return Primitive("first_bytes", (vector, index, count), INT, site.constant(is_filled.type))


@rule(simd_intrinsics.store_first_bytes)
def _store_first_bytes(site: Site, vector: Expr, word: Expr) -> Expr:
    assert isinstance(vector.type, Ref)
    site.write(vector.type, ITEMS)
    return Primitive("store_first_bytes", (vector, word), NONE)


@rule(simd_intrinsics.may_repeat)
def _may_repeat(site: Site, function: Expr, vector: Expr) -> Expr:
    """The call is typed and never made. Emission looks into it, and gives a constant."""
    return Primitive("may_repeat", (vector,), BOOL, site.call(function, [Read("", _item(site, vector))], {}))


@rule(simd_intrinsics.drop_item, splits=3)
def _drop_item(site: Site, vector: Expr, index: Expr, last: Expr) -> Expr:
    assert isinstance(vector.type, Ref)
    site.write(vector.type, ITEMS)
    return Primitive("drop_item", (vector, index, last), NONE)


def _copy(is_reversed: bool, site: Site, to: Expr, at: Expr, source: Expr, start: Expr, count: Expr) -> Expr:
    assert isinstance(to.type, Ref)
    if (item := _item(site, source)) is NEVER:
        return Known(NONE)
    site.write(to.type, ITEMS, Known(item))
    return Primitive("copy_items", (to, at, source, start, count), NONE, is_reversed)


rule(simd_intrinsics.copy_items, splits=5)(functools.partial(_copy, False))
rule(simd_intrinsics.copy_reversed, splits=5)(functools.partial(_copy, True))
