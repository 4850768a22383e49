"""Which dicts and sets have a direct table: a byte in their header for each value of the low bits of a key's hash."""

from kibitz.compiler import heap_intrinsics
from kibitz.compiler.infer.comparisons import is_flat
from kibitz.compiler.infer.heap import ITEMS, Heap
from kibitz.compiler.infer.site import Site, rule
from kibitz.compiler.infer.typed import Expr
from kibitz.compiler.infer.types import Const, Number, Ref, Struct, Symbols, Type, Union

_MOST_PARTS = 3


def key_type(cls: type, item: Type) -> Type:
    return item.parts[0] if issubclass(cls, dict) and isinstance(item, Struct) else item


def suits_direct_table(heap: Heap, key: Type) -> bool:
    """Whether a game's keys of this type, such as its seats, goods, squares or cards, seldom agree in those bits."""
    if isinstance(key, Union):
        return all(
            suits_direct_table(heap, each) or (isinstance(each, Const) and is_flat(each)) for each in key.members
        )
    if isinstance(key, Struct):
        parts = [part for part in key.parts if not isinstance(part, Const)]
        return is_flat(key) and 0 < len(parts) <= _MOST_PARTS and all(map(_is_discrete, parts))
    return _is_discrete(key) or heap.is_interned(key)


def _is_discrete(of: Type) -> bool:
    return isinstance(of, (Number, Symbols)) and of.cls is not float and is_flat(of)


@rule(heap_intrinsics.has_direct_table, splits=1)
def _has_direct_table(site: Site, entries: Expr) -> Expr:
    assert isinstance(entries.type, Ref)
    record = entries.type.record
    return site.known(suits_direct_table(site.heap, key_type(record.cls, site.heap.read(record, ITEMS).type)))
