"""Frozen dataclasses whose objects all exist before play, no two of them equal, as a deck's cards mostly do.

The first block has them in the order of sets, so their addresses can be compared in place of their fields.
"""

from itertools import pairwise
from typing import Any

from kibitz.compiler.infer import objects
from kibitz.compiler.infer.types import HeapRecord
from kibitz.rules.value_order import compared_fields, is_frozen, order_key


def in_order(record: HeapRecord) -> list[Any] | None:
    """The record's objects, or None if it is not interned."""
    if record.is_made_in_play or record.is_mutable or record.is_vector or not record.objects:
        return None
    names = compared_fields(record.cls)
    if names is None or not is_frozen(record.cls):
        return None
    if not all(_is_orderly(objects.field_of(each, name)) for each in record.objects for name in names):
        return None
    held = (objects.field_of(each, name) for each in record.objects for name in objects.own_field_names(each))
    if not all(map(objects.is_plain_value, held)):
        return None
    keyed = sorted(((order_key(each), each) for each in record.objects), key=lambda pair: pair[0])
    return (
        [each for _, each in keyed] if all(a[0] < b[0] and not a[1].__eq__(b[1]) for a, b in pairwise(keyed)) else None
    )


def sorts_as_sets_do(record: HeapRecord) -> bool:
    """Whether `<` between its fields can neither fail nor give another order."""
    columns = ({type(getattr(each, name)) for each in record.objects} for name in compared_fields(record.cls) or ())
    return all(classes == {str} or classes <= {int, float, bool} for classes in columns)


def _is_orderly(value: Any) -> bool:
    """A NaN equals nothing, and an enum's own `__eq__` could do anything."""
    if isinstance(value, (tuple, frozenset)):
        return not hasattr(type(value).__eq__, "__code__") and all(map(_is_orderly, value))
    return objects.is_plain_value(value) and not hasattr(type(value).__eq__, "__code__") and value == value
