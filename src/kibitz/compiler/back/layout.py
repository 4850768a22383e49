"""How values lie in registers and in memory.

A value is a row of *slots*. Each is a 64-bit word in a register, and as few bytes as it needs in memory.
A reference is an offset into the block.
"""

import functools
import struct
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from enum import Enum
from itertools import zip_longest
from typing import Any

from kibitz.compiler.back.bounds import size_bounds, with_spare_room
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front.code import Yield
from kibitz.compiler.infer import classes, objects
from kibitz.compiler.infer.direct_tables import key_type, suits_direct_table
from kibitz.compiler.infer.heap import ITEMS, SIZE, Heap
from kibitz.compiler.infer.typed import Instance
from kibitz.compiler.infer.types import (
    BOOL,
    BYTE,
    INT,
    NEVER,
    Const,
    Generator,
    HeapRecord,
    Number,
    Ref,
    Struct,
    Symbols,
    Type,
    Union,
    Varied,
    VariedSymbol,
    is_symbol,
    kind,
    members,
)
from kibitz.compiler.intrinsics import LINKS

# The 32-bit words at the start of a vector.
SIZE_AT, CAPACITY_AT, DATA_AT, LINKED_AT = 0, 4, 8, 12
# A frame holds where it stopped, the frame inside it, and then its variables' slots.
POINT_AT, INNER_AT, VARIABLES_AT = 0, 8, 16
HASHED = (dict, set, frozenset)
_VECTOR_HEADER = 16
_TAG_BYTES = 2
_LARGEST_DIRECT = 256  # so that an index in it is a byte

Widths = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class SlotRow:
    """Where the slots of one field or item lie."""

    type: Type
    offsets: tuple[int, ...]
    widths: Widths
    word_bytes: int = 0  # of the one word as which its several slots are loaded and stored, if they fit in one


@dataclass(frozen=True, slots=True)
class RecordLayout:
    """The layout of a record's objects."""

    size: int
    fields: dict[str, SlotRow]
    presence: dict[str, int]  # the byte that says whether a field has been set, where it may not have been
    item: SlotRow
    stride: int
    links_at: int | None  # in each item of a dict or a set, unless its direct table has room for every key
    direct_at: int
    direct_size: int  # of its direct table, or 0


@dataclass(frozen=True, slots=True)
class GeneratorLayout:
    """The layout of a generator's state: which block it resumes at, if it has several, and its variables."""

    blocks: tuple[int, ...]
    places: dict[tuple[str, int], int]  # of each slot of each variable
    widths: Widths


def aligned(size: int, unit: int = 8) -> int:
    return -(-size // unit) * unit


class Layout:
    def __init__(self, heap: Heap) -> None:
        self.heap = heap
        # In order, so that comparing two strings' numbers compares the strings.
        self.strings = sorted(heap.strings)
        self._string_numbers = {text: number for number, text in enumerate(self.strings)}
        self._tags: dict[Hashable, int] = {}
        self._shapes: dict[HeapRecord, RecordLayout] = {}
        self.enum_members = functools.cache(_enum_members)
        self.widths = functools.cache(self._find_widths)
        self.generator_state = functools.cache(self._find_generator_state)
        self._size_bounds = size_bounds(heap, lambda record: self.shape(record).stride)

    def size_bound(self, record: HeapRecord) -> int | None:
        return self._size_bounds.get(record.root())

    def fixed_capacity(self, record: HeapRecord) -> int | None:
        bound = self.size_bound(record)
        return None if bound is None else with_spare_room(bound, self.shape(record).stride)

    def word(self, value: Any) -> int:
        """The slot of a number or a symbol."""
        if isinstance(value, Enum):
            return next(number for number, member in enumerate(self.enum_members(type(value))) if member is value)
        if is_symbol(value):
            return self._string_numbers[value]
        if isinstance(value, float):
            return int(struct.unpack("<q", struct.pack("<d", value))[0])
        if not -(2**63) <= value < 2**63:
            raise Unsupported("a whole number that needs more than 64 bits", "Use math.inf, or a smaller number.")
        return int(value)

    def tag(self, member: Type) -> int:
        return self._tags.setdefault(kind(member), len(self._tags))

    def _find_widths(self, of: Type) -> Widths:
        match of:
            case Number(_, is_byte):
                return (1 if is_byte else 8,)
            case Symbols(cls, values):
                count = 2**32 if values is None else len(self.strings if cls is str else self.enum_members(cls))
                return (1 if count <= 2**8 else 2 if count <= 2**16 else 4,)
            case Struct(_, parts):
                return tuple(width for part in parts for width in self.widths(part))
            case Ref(_, _, None):
                return (4,)
            case Generator(instance):
                return self.generator_state(instance).widths
            case Union(alternatives):
                return _TAG_BYTES, *map(max, zip_longest(*map(self.widths, alternatives), fillvalue=0))
        return ()

    def _find_generator_state(self, generator: Instance) -> GeneratorLayout:
        code = generator.code
        resumes = [block.exit.resume for block in code.blocks if isinstance(block.exit, Yield)]
        blocks = tuple(block for block in dict.fromkeys([code.entry, *resumes]) if block in generator.entries)
        widths: dict[tuple[str, int], int] = {("", 0): 2} if len(blocks) > 1 else {}
        for block in blocks:
            for name, its_type in generator.entries[block].items():
                for slot, width in enumerate(self.widths(its_type)):
                    widths[name, slot] = max(width, widths.get((name, slot), 0))
        places = {slot: place for place, slot in enumerate(widths)}
        return GeneratorLayout(blocks, places, tuple(widths.values()))

    def shape(self, record: HeapRecord) -> RecordLayout:
        record = record.root()
        if record not in self._shapes:
            self._shapes[record] = self._find_shape(record)
        return self._shapes[record]

    def _find_shape(self, record: HeapRecord) -> RecordLayout:
        end = _VECTOR_HEADER if record.is_vector else 0
        fields, presence = {}, {}
        for name, field in sorted(record.fields.items()):
            if name not in (ITEMS, SIZE) and field.type is not NEVER:
                fields[name], end = self._row(field.type, end)
                if _may_be_unset(record, name):
                    presence[name], end = end, end + 1
        item, stride = self._row(record.fields[ITEMS].type if ITEMS in record.fields else NEVER, 0)
        direct, may_clash = (
            self._direct_table(key_type(record.cls, item.type)) if issubclass(record.cls, HASHED) else (0, False)
        )
        links_at = aligned(stride, 4) if may_clash else None
        if links_at is not None:
            stride = aligned(links_at + 4 * LINKS, max((*item.widths, 4)))
        elif stride > 2:
            # So that a wide load holds whole items, each in lanes of its own.
            stride = 4 if stride <= 4 else aligned(stride)
        if stride <= 8 and len(item.widths) > 1:
            item = replace(item, word_bytes=stride)
        return RecordLayout(max(aligned(end + direct), 8), fields, presence, item, stride, links_at, end, direct)

    def _direct_table(self, key: Type) -> tuple[int, bool]:
        """Its size, and whether it may fail to tell the keys apart."""
        if not suits_direct_table(self.heap, key):
            return 0, True
        if isinstance(key, Symbols) and key.values and (key.cls is str or not issubclass(key.cls, (int, str))):
            numbers = [self.word(value) for value in key.values]
            needed = 1 << (max(numbers) - min(numbers)).bit_length()
            return min(needed, _LARGEST_DIRECT), needed > _LARGEST_DIRECT
        return (_LARGEST_DIRECT // 2 if key == INT else _LARGEST_DIRECT), key not in (BYTE, BOOL)

    def _row(self, of: Type, end: int) -> tuple[SlotRow, int]:
        offsets = []
        for width in self.widths(of):
            offsets.append(aligned(end, width))
            end = offsets[-1] + width
        return SlotRow(of, tuple(offsets), self.widths(of)), end

    def constant(self, of: Type, as_type: Type, place: Callable[[Type, Type], int]) -> list[int]:
        """The slots of a value that takes none in its own type, when it is held in a wider one.

        `place` gives the word for an object, and for a number that is left out.
        """
        count = len(self.widths(as_type))
        if count == 0 or of is NEVER:
            return [0] * count
        match of, as_type:
            case _, Union():
                member = member_for(of, as_type)
                slots = [self.tag(member), *self.constant(of, member, place)]
                return slots + [0] * (count - len(slots))
            case Struct(_, ours), Struct(_, theirs):
                return [slot for a, b in zip(ours, theirs, strict=True) for slot in self.constant(a, b, place)]
            case (_, Ref()) | (Varied() | VariedSymbol(), _):
                return [place(of, as_type)]
        assert isinstance(of, Const)
        return [self.word(of.value)]


def member_for(single: Type, of: Type) -> Type:
    """The member that holds it. A tuple of a known length may be held as one of any length."""
    by_kind = {kind(member): member for member in members(of)}
    return by_kind.get(kind(single)) or by_kind[tuple,]


def _enum_members(cls: Any) -> list[Any]:
    return list(dict.fromkeys([*cls.__members__.values(), *cls._value2member_map_.values()]))


def _may_be_unset(record: HeapRecord, name: str) -> bool:
    if objects.class_default(record.cls, name) is not objects.MISSING:
        return False
    if record.is_made_in_play and name not in classes.sets_all_fields(record.cls):
        return True
    return any(objects.field_of(each, name) is objects.MISSING for each in record.objects)
