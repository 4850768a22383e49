"""Typing rules for the dialect's records and arrays.

One in a buffer is held as its address. One in the registers is known before play, and has a second part to tell so.
"""

from typing import Any

from kibitz.compiler.errors import Unsupported
from kibitz.compiler.infer.site import Site, rule
from kibitz.compiler.infer.typed import Expr, Known, Primitive, part
from kibitz.compiler.infer.types import BOOL, FLOAT, INT, NONE, Const, Struct, Type
from kibitz.rules import records
from kibitz.rules.records import Array, Member, Record

_TYPES: dict[type, Type] = {int: INT, float: FLOAT, bool: BOOL}
# Which classes of number a field takes.
_TAKES: dict[type, tuple[type, ...]] = {int: (int, bool), float: (float, int, bool), bool: (bool,)}


def field_named(cls: type[Record], name: str) -> Member:
    if name not in cls._members:
        raise Unsupported(f"{cls.__name__}.{name}, which is no field", f"It has {', '.join(cls._members)}.")
    return cls._members[name]


def read(site: Site, owner: Expr, member: Member, offset: Expr) -> Expr:
    first = _first_register(site, owner)
    if not member.format and not member.is_pointer:
        if first is not None:
            return site.build(member.cls, [site.known(first + _constant(offset)), Known(NONE)])
        return site.build(member.cls, [_address_after(site, owner, offset)])
    its_type = _TYPES.get(member.cls, INT)
    if first is None:
        word = Primitive("load_word", (part(owner, 0), offset), its_type)
    else:
        word = Primitive("load_register", (site.known(first + _constant(offset)),), its_type)
    return site.build(member.cls, [word]) if member.is_pointer else word


def write(site: Site, owner: Expr, member: Member, offset: Expr, value: Expr) -> Expr:
    def store(one: Expr) -> Expr:
        word = _as_word(member, one)
        if (first := _first_register(site, owner)) is None:
            return Primitive("store_word", (part(owner, 0), offset, word), NONE)
        return Primitive("store_register", (site.known(first + _constant(offset)), word), NONE)

    return site.split(value, store)


def _as_word(member: Member, value: Expr) -> Expr:
    cls = value.cls
    if member.is_pointer and issubclass(cls, member.cls):
        return _address(value)
    if not member.format or cls not in _TAKES[member.cls]:
        raise Unsupported(f"setting {member.name} to a {cls.__name__}", f"It holds a {member.cls.__name__}.")
    return Primitive("machine", (value,), FLOAT, "to_float") if member.cls is float and cls is not float else value


def _first_register(site: Site, owner: Expr) -> int | None:
    match owner.type:
        case Const(registers):
            return site.heap.register_file.first_of(type(registers))
        case Struct(_, (_, _)):
            return _constant(part(owner, 0))
    return None


def _constant(number: Expr) -> int:
    if not isinstance(number.type, Const):
        raise Unsupported("a register that is chosen in play", "Keep it in a buffer.")
    return int(number.type.value)


def _address(region: Expr) -> Expr:
    if not isinstance(region.type, Struct) or len(region.type.parts) != 1:
        raise Unsupported("the address of a register", "Keep it in a buffer.")
    return part(region, 0)


def _address_after(site: Site, region: Expr, words: Expr) -> Expr:
    return Primitive("machine", (_address(region), _times(site, words, site.known(8))), INT, "add_words")


def _times(site: Site, left: Expr, right: Expr) -> Expr:
    if isinstance(left.type, Const) and isinstance(right.type, Const):
        return site.known(left.type.value * right.type.value)
    return left if right.type == Const(1) else Primitive("machine", (left, right), INT, "multiply_words")


def _item_of(array: Expr, index: Expr) -> Member:
    if index.cls not in (int, bool):
        raise Unsupported(f"a {index.cls.__name__} as the index of an array")
    cls: Any = array.cls
    item: Member = cls._item
    return item


@rule(Array.__getitem__, splits=2)
def _getitem(site: Site, array: Expr, index: Expr) -> Expr:
    if (item := _item_of(array, index)).open_array:
        raise Unsupported(f"an index into an array of {item.cls.__name__}, which has no declared size", "Use at().")
    return read(site, array, item, _times(site, index, site.known(item.size)))


@rule(Array.__setitem__, splits=2)
def _setitem(site: Site, array: Expr, index: Expr, value: Expr) -> Expr:
    return write(site, array, _item_of(array, index), index, value)


@rule(Array.at, splits=3)
def _at(site: Site, array: Expr, index: Expr, length: Expr) -> Expr:
    item = _item_of(array, index)
    return read(site, array, item, _times(site, index, _size_of(site, site.known(item.cls), length)))


@rule(records.size_of)
def _size_of(site: Site, cls: Expr, length: Expr | None = None) -> Expr:
    assert isinstance(cls.type, Const)
    if length is None:
        return site.known(records.size_of(cls.type.value))
    if isinstance(length.type, Const):
        return site.known(records.size_of(cls.type.value, length.type.value))
    head = records.size_of(cls.type.value, 0)
    items = _times(site, length, site.known(records.size_of(cls.type.value, 1) - head))
    return Primitive("machine", (site.known(head), items), INT, "add_words")


@rule(records.overlay)
def _overlay(site: Site, cls: Expr, region: Expr, start: Expr | None = None, end: Expr | None = None) -> Expr:
    assert isinstance(cls.type, Const)
    return site.build(cls.type.value, [_address(region) if start is None else _address_after(site, region, start)])


rule(records.address)(lambda site, region: _address(region))
rule(records.at_address)(lambda site, cls, address: site.build(site.constant(cls.type), [_whole_word(address)]))


def _whole_word(number: Expr) -> Expr:
    return Primitive("machine", (number,), INT, "pos")
