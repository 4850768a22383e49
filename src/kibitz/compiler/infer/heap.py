"""The types of the objects in the block, and the least type that holds two others.

Objects that may meet in one variable share a `HeapRecord`, and so a layout. Everything here only widens, and
whoever has read something is marked for another look when it does.
"""

import functools
import gc
from collections import defaultdict
from collections.abc import Hashable, Sequence
from enum import Enum
from types import BuiltinMethodType, MappingProxyType, MethodType
from typing import Any

from kibitz.compiler.errors import Unsupported, outliving_change
from kibitz.compiler.front.code import Span
from kibitz.compiler.infer import interning, objects
from kibitz.compiler.infer.objects import MISSING
from kibitz.compiler.infer.typed import Build, Expr, Instance, Known, Primitive
from kibitz.compiler.infer.types import (
    BEFORE_PLAY,
    BOOL,
    BY_RULES,
    BYTE,
    FLOAT,
    IN_GAME,
    IN_MEMORY,
    IN_MODULE,
    INT,
    NEVER,
    TEXT,
    UNKNOWN,
    Bound,
    Const,
    Field,
    HeapRecord,
    Keywords,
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
    union_of,
    without_slots,
)
from kibitz.compiler.intrinsics import Intrinsic
from kibitz.compiler.library import all_modules  # noqa: F401 (it fills the registry)
from kibitz.compiler.library.iterator_objects import stand_in
from kibitz.compiler.library.registry import find_method
from kibitz.compiler.library.strategy_reads import TRACES
from kibitz.compiler.machine import RegisterFile
from kibitz.compiler.slots import NUMBERS, Holder, OpenRange, Slot
from kibitz.rules.records import Registers
from kibitz.rules.value_order import compared_fields

# A vector's items and its size are fields with these names.
ITEMS, SIZE = "[]", "#"
# A class may have a method of this name, which puts in order what play cannot tell the order of.
TIDY = "_kibitz_tidy"

LONGEST_FIXED_TUPLE = 8
MOST_TUPLE_LENGTHS = 4
MOST_STRINGS = 600


class Heap:
    def __init__(self, game: object, memories: Sequence[object], merges_equal_objects: bool) -> None:
        self._first_equal: dict[tuple[object, ...], object] | None = {} if merges_equal_objects else None
        self.merged_classes: set[type] = set()
        self.compared_by_identity: set[type] = set()
        self.records: list[HeapRecord] = []
        self.objects: dict[int, Any] = {}
        self.strings: dict[str, str] = {}  # with the first object that was met of each
        self._looked_at: dict[Span, Field] = defaultdict(Field)
        self.makes_all_strings = False
        self.register_file = RegisterFile()
        self.reader: Instance | None = None
        self.untidy = Field()  # for those who must hear of a new record with a TIDY method
        self._twins: dict[type | str, Field] = {}
        self._named_tuples: dict[Type, object] = {}
        self._in_game = objects.reachable([game])
        self._in_memory = objects.reachable([*memories, TRACES])
        self._references: dict[int, Ref] = {}
        self._replaced: list[object] = []  # kept alive, so that no other object takes their ids
        self._holders: dict[int, Holder] = {}  # by the index of the slot
        self._by_class: dict[type, HeapRecord] = {}
        self._interned: dict[Hashable, list[Any] | None] = {}
        self._tuples_of_any_length: dict[Hashable, HeapRecord] = {}

    def new_record(self, cls: type) -> HeapRecord:
        """Containers have a record for each place that makes them. A user's class has one for all its instances."""
        if cls in self._by_class:
            return self._by_class[cls]
        record = HeapRecord(cls, len(self.records))
        self.records.append(record)
        if hasattr(cls, TIDY):
            self.untidy.changed()
        if not record.is_vector and not cls.__module__.startswith(("kibitz.rules.", "kibitz.compiler.")):
            self._by_class[cls] = record
        return record

    def record_of(self, cls: type) -> HeapRecord | None:
        return self._by_class.get(cls)

    def type_of(self, value: Any) -> Type:
        cls = objects.class_of(value)
        if cls is str:
            if self.strings.setdefault(value, value) is not value:
                self.note_twins(value)
            return Const(value)
        if value is None or cls in (int, float, bool):
            return Const(value)
        if cls is Slot:
            return self._type_of_slot(value)
        if id(value) in self._references:
            return self._references[id(value)]
        if cls is tuple and len(value) <= LONGEST_FIXED_TUPLE:
            return Struct(cls, tuple(map(self.type_of, value)))
        if objects.is_named_tuple(cls):
            named = Struct(cls, tuple(map(self.type_of, value)))
            if self._named_tuples.setdefault(named, value) is not value or without_slots(named) is not named:
                self.note_twins(cls)
            return named
        if cls in (range, slice, OpenRange):
            ends = tuple(map(self.type_of, (value.start, value.stop, value.step)))
            return Struct(slice if cls is slice else range, ends)
        if cls is MappingProxyType and isinstance(shown := gc.get_referents(value)[0], dict):
            return Struct(cls, (self.type_of(shown),))
        if cls is MethodType:
            return Struct(Bound(value.__func__), (self.type_of(value.__self__),))
        if cls is BuiltinMethodType and (method := find_method(objects.class_of(value.__self__), value.__name__)):
            return Struct(Bound(method), (self.type_of(value.__self__),))
        if cls is functools.partial:
            arguments = Struct(tuple, tuple(map(self.type_of, value.args)))
            keywords = Struct(Keywords(tuple(value.keywords)), tuple(map(self.type_of, value.keywords.values())))
            return Struct(cls, (self.type_of(value.func), arguments, keywords))
        if objects.lives_in_block(cls) and not _is_compilers_own(value):
            first = self._first_of_its_equals(value)
            return self._admit(value, cls, self._origin(value)) if first is value else self.type_of(first)
        if (twin := stand_in(value)) is not None:
            self._replaced.append(value)
            self._references[id(value)] = self._admit(twin, type(twin), self._origin(value))
            return self._references[id(value)]
        return Const(value)

    def _type_of_slot(self, slot: Slot) -> Type:
        self._holders.setdefault(slot.index, Holder(slot))
        if slot.cls in NUMBERS:
            return Varied(slot.cls, slot.cls is bool, slot.index)
        for text in slot.texts:
            self.strings.setdefault(text, text)
            self.note_twins(text)
        values = slot.cls.__members__.values() if issubclass(slot.cls, Enum) else slot.texts
        return VariedSymbol(slot.cls, frozenset(values), slot=slot.index)

    def value_of(self, value: Any) -> Expr:
        """A constant, except that each value in a slot is loaded from the block."""
        return self._loaded(self.type_of(value))

    def _loaded(self, of: Type) -> Expr:
        if (plain := without_slots(of)) is of:
            return Known(of)
        if isinstance(of, Struct) and isinstance(plain, Struct):
            return Build(tuple(map(self._loaded, of.parts)), plain)
        assert isinstance(of, (Varied, VariedSymbol))
        holder = self.type_of(self._holders[of.slot])
        assert isinstance(holder, Ref)
        return Primitive("load_field", (Known(holder),), self.read(holder.record, "number").type, "number")

    def _first_of_its_equals(self, value: object) -> object:
        if self._first_equal is None or not getattr(getattr(value, "__dataclass_params__", None), "frozen", False):
            return value
        fields = [(name, objects.field_of(value, name)) for name in objects.own_field_names(value)]
        if compared_fields(type(value)) is None or not all(objects.is_plain_value(held) for _, held in fields):
            return value
        first = self._first_equal.setdefault((type(value), *map(self.type_of, fields)), value)
        if first is not value:
            self.merged_classes.add(type(value))
        return first

    def interned(self, record: HeapRecord) -> list[Any] | None:
        """Its objects in the order of their addresses, if those can stand for their values."""
        if record is not self._by_class.get(record.cls):
            return None
        self.watch(record.census)
        key = record, len(record.objects), record.is_made_in_play, record.is_mutable
        if key not in self._interned:
            self._interned[key] = interning.in_order(record)
        return self._interned[key]

    def is_interned(self, of: Type) -> bool:
        return isinstance(of, Ref) and self.interned(of.record) is not None

    def could_tell_merged_objects(self) -> bool:
        written = {record.cls for record in self.records if record.is_mutable}
        return bool(self.merged_classes & (self.compared_by_identity | written))

    def note_twins(self, of: type | str) -> None:
        """Two named tuples of this class, or two strings with this text, may be equal and yet not one object."""
        self._twins.setdefault(of, Field()).mark()

    def has_twins(self, of: type | str) -> bool:
        return of is tuple or self.watch(self._twins.setdefault(of, Field())).is_written

    def note_look(self, at: Type) -> None:
        """Something depends on which string this is."""
        for line in at.unmade_at if isinstance(at, Symbols) else ():
            self._looked_at[line].mark()

    def is_looked_at(self, line: Span) -> bool:
        return self.makes_all_strings or self.watch(self._looked_at[line]).is_written

    def field_names(self, record: HeapRecord) -> set[str]:
        record = record.root()
        self.watch(record.names)
        own_names = {name for each in record.objects for name in objects.own_field_names(each)}
        return {*record.fields, *own_names} - {ITEMS, SIZE}

    def watch(self, watched: Field) -> Field:
        """The instance that is being typed gets another look if this changes."""
        if self.reader is not None:
            watched.readers[self.reader] = None
        return watched

    def _origin(self, value: object) -> int:
        return IN_GAME if id(value) in self._in_game else IN_MEMORY if id(value) in self._in_memory else IN_MODULE

    def _admit(self, value: object, cls: type, origin: int) -> Ref:
        record = self.new_record(cls).root()
        self.objects[id(value)] = value
        self._references[id(value)] = reference = Ref(record, origin, id(value))
        record.objects.append(value)
        record.census.changed()
        for name in list(record.fields):
            self._take_in(record, name, [value])
        return reference

    def _take_in(self, record: HeapRecord, name: str, owners: list[Any]) -> None:
        if name == SIZE:
            return
        joined: Type = NEVER
        for owner in owners:
            for value in objects.items_of(owner) if name == ITEMS else [objects.field_of(owner, name)]:
                if value is not MISSING:
                    joined = self.join(joined, without_slots(self.type_of(value)))
        self.widen(record, name, joined)

    def field(self, record: HeapRecord, name: str) -> Field:
        """Fields get a type when the code first uses them, so the others may hold anything."""
        record = record.root()
        if name not in record.fields:
            record.fields[name] = Field()
            record.names.changed()
            if (default := objects.class_default(record.cls, name)) is not MISSING:
                self.widen(record, name, self.type_of(default))
            self._take_in(record, name, list(record.objects))
        return record.root().fields[name]

    def read(self, record: HeapRecord, name: str) -> Field:
        return self.watch(self.field(record, name))

    def has_fixed_items(self, record: HeapRecord) -> bool:
        return not any(self.read(record, name).is_written for name in (ITEMS, SIZE))

    def widen(self, record: HeapRecord, name: str, wider: Type) -> None:
        # Joining may merge records, this one too, so look again until it holds.
        while (joined := self.join((old := self.field(record, name).type), wider)) is not old:
            current = self.field(record, name)
            if current.type is old:
                current.type = joined
                current.changed()

    def widen_shared(self, shared: Field, wider: Type) -> None:
        """For a type that belongs to the whole program, and to no record."""
        if (joined := self.join(shared.type, wider)) is not shared.type:
            shared.type = joined
            shared.changed()

    def mark_written(self, reference: Ref, name: str) -> None:
        if reference.origins & IN_MODULE:
            raise outliving_change(f"changing a {reference.record.cls.__name__} of the module or the class")
        found = self.field(reference.record, name)
        if reference.origins & BEFORE_PLAY and not found.is_written:
            found.mark()
            reference.record.root().census.changed()

    def join(self, old: Type, new: Type) -> Type:
        """The least type that holds both. It is `old` itself if that holds `new`."""
        if old is new or new is NEVER or old is UNKNOWN:
            return old
        if old is NEVER or new is UNKNOWN:
            return new
        if not isinstance(old, Union) and not isinstance(new, Union) and kind(old) == kind(new):
            return self._join_alike(old, new)
        by_kind = {kind(member): member for member in members(old)}
        for member in members(new):
            its_kind = kind(member)
            by_kind[its_kind] = self._join_alike(by_kind[its_kind], member) if its_kind in by_kind else member
        joined = self._with_few_tuple_lengths(list(by_kind.values()))
        is_same = len(joined) == len(members(old)) and all(a is b for a, b in zip(joined, members(old), strict=True))
        return old if is_same else union_of(joined)

    def _join_alike(self, old: Type, new: Type) -> Type:
        joined: Type
        match old, new:
            case Struct(cls, ours), Struct(_, theirs):
                parts = tuple(map(self.join, ours, theirs))
                return old if all(a is b for a, b in zip(parts, ours, strict=True)) else Struct(cls, parts)
            case Ref(), Ref():
                self._merge(old.record, new.record)
                known = old.known if old.known == new.known else None
                joined = Ref(old.record, old.origins | new.origins, known)
            case _ if old == new:
                return old
            case _:
                joined = _join_scalars(_general(old), _general(new))
        return old if joined == old else joined

    def _with_few_tuple_lengths(self, types: list[Type]) -> list[Type]:
        fixed = [each for each in types if isinstance(each, Struct) and each.cls is tuple]
        any_length = next((each for each in types if isinstance(each, Ref) and each.record.cls is tuple), None)
        if not fixed or (any_length is None and len(fixed) <= MOST_TUPLE_LENGTHS):
            return types
        if any_length is None:
            if (key := tuple(fixed)) not in self._tuples_of_any_length:
                self._tuples_of_any_length[key] = self.new_record(tuple)
            types.append(any_length := Ref(self._tuples_of_any_length[key], BY_RULES))
        any_length.record.root().is_made_in_play = True
        for each in fixed:
            for part in each.parts:
                self.widen(any_length.record, ITEMS, part)
        wider = self._join_alike(any_length, Ref(any_length.record, BY_RULES))
        return [wider if each is any_length else each for each in types if each not in fixed]

    def _merge(self, one: HeapRecord, other: HeapRecord) -> None:
        kept, dropped = sorted((one.root(), other.root()), key=lambda record: record.number)
        if kept is dropped:
            return
        dropped.merged_into = kept
        kept.names.readers.update(dropped.names.readers)
        if kept.fields.keys() != dropped.fields.keys():
            kept.names.changed()
        kept.is_made_in_play |= dropped.is_made_in_play
        kept.is_touched_by_strategy |= dropped.is_touched_by_strategy
        owed = [(name, dropped.objects) for name in kept.fields if name not in dropped.fields]
        owed += [(name, list(kept.objects)) for name in dropped.fields if name not in kept.fields]
        kept.objects += dropped.objects
        for name, theirs in dropped.fields.items():
            ours = kept.fields.setdefault(name, theirs)
            if theirs.is_written:
                ours.mark()
            if ours.type != theirs.type or ours.is_written != theirs.is_written:
                theirs.changed()
            ours.readers.update(theirs.readers)
        for name, theirs in dropped.fields.items():
            self.widen(kept, name, theirs.type)
        for name, owners in owed:
            self._take_in(kept, name, owners)


def _is_compilers_own(value: object) -> bool:
    is_of_lowering = type(value).__module__.startswith("kibitz.compiler.front")
    return is_of_lowering or isinstance(value, (Intrinsic, Unsupported, Registers))


def _general(of: Type) -> Type:
    if not isinstance(of, Const):
        return of
    if is_symbol(of.value):
        return Symbols(type(of.value), frozenset([of.value]))
    return {bool: BOOL, float: FLOAT}.get(type(of.value)) or (BYTE if 0 <= of.value < 256 else INT)


def _join_scalars(old: Type, new: Type) -> Type:
    if isinstance(old, Number):
        return old if old == new else INT
    assert isinstance(old, Symbols) and isinstance(new, Symbols)
    if old.values is None or new.values is None:
        return Symbols(str, None, old.unmade_at | new.unmade_at)
    values = old.values | new.values
    return TEXT if old.cls is str and len(values) > MOST_STRINGS else Symbols(old.cls, values)
