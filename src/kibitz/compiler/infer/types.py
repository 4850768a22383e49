"""The types of compiled values."""

import functools
import types
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Protocol, TypeAlias

from kibitz.compiler.front.code import Code, Span
from kibitz.compiler.infer.objects import VECTORS


class Special(Enum):
    NEVER = "no value ever gets here"
    UNKNOWN = "comes from a construct outside the subset"


NEVER, UNKNOWN = Special.NEVER, Special.UNKNOWN


class Const:
    """One value, known before play. It takes no memory."""

    __slots__ = ("_identity", "value")
    __match_args__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value, cls = value, type(value)
        self._identity = cls, repr(value) if cls is float else value if cls is int or cls is str else id(value)

    def __eq__(self, other: object) -> bool:
        return type(other) is Const and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"Const({self.value!r})"


@dataclass(frozen=True, slots=True)
class Number:
    cls: type
    is_byte: bool = False


@dataclass(frozen=True, slots=True)
class Varied(Number):
    """A number that is in a slot. Only `Heap.type_of` gives this type. No expression and no field has it."""

    slot: int = 0


INT, BYTE, FLOAT, BOOL = Number(int), Number(int, True), Number(float), Number(bool, True)
NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


@dataclass(frozen=True, slots=True)
class Symbols:
    """Some strings, or some members of one enum. With no `values`, any string at all."""

    cls: type
    values: frozenset[Any] | None
    unmade_at: frozenset[Span] = frozenset()  # the lines whose strings are left unmade until something looks at one


@dataclass(frozen=True, slots=True)
class VariedSymbol(Symbols):
    """As `Varied`."""

    slot: int = 0


TEXT = Symbols(str, None)


@dataclass(frozen=True, slots=True)
class Bound:
    """The class of a method that holds its `self`."""

    function: Any


@dataclass(frozen=True, slots=True)
class Keywords:
    """The class of what `**name` gathers."""

    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Super:
    after: type


@dataclass(frozen=True, slots=True)
class Struct:
    """Parts that are held by value: a tuple of a known length, a range, a closure."""

    cls: type | Code | Bound | Keywords | Super
    parts: tuple["Type", ...]


class Dependent(Protocol):
    """An `Instance` that has read a field's type, and must look again if that widens."""

    code: Code
    is_stale: bool


@dataclass(slots=True, eq=False)
class Field:
    type: "Type" = NEVER
    is_written: bool = False  # on an object that was made before play
    readers: dict[Dependent, None] = field(default_factory=dict)

    def changed(self) -> None:
        for reader in self.readers:
            reader.is_stale = True

    def mark(self) -> None:
        if not self.is_written:
            self.is_written = True
            self.changed()


@dataclass(slots=True, eq=False, repr=False)
class HeapRecord:
    cls: type
    number: int
    merged_into: "HeapRecord | None" = None
    fields: dict[str, Field] = field(default_factory=dict)
    objects: list[Any] = field(default_factory=list)  # those made before play
    names: Field = field(default_factory=Field)  # for those who must hear of a new field
    census: Field = field(default_factory=Field)  # for those who must hear of a new object, or of a changed one
    is_made_in_play: bool = False
    is_touched_by_strategy: bool = False

    def root(self) -> "HeapRecord":
        record = self
        while record.merged_into is not None:
            record = record.merged_into
        return record

    @property
    def is_vector(self) -> bool:
        return issubclass(self.cls, VECTORS)

    @property
    def is_mutable(self) -> bool:
        return any(each.is_written for each in self.root().fields.values())

    def note_made_in_play(self) -> None:
        if not self.is_made_in_play:
            self.is_made_in_play = True
            self.census.changed()

    def is_written(self, name: str) -> bool:
        found = self.root().fields.get(name)
        return found is not None and found.is_written

    def __repr__(self) -> str:
        return f"{self.cls.__name__}#{self.root().number}"


# Where an object may have been made.
BY_RULES, BY_STRATEGY, IN_GAME, IN_MEMORY, IN_MODULE = (1 << bit for bit in range(5))
BEFORE_PLAY = IN_GAME | IN_MEMORY | IN_MODULE


@dataclass(frozen=True, slots=True)
class Ref:
    """A reference to an object in the block."""

    record: HeapRecord
    origins: int
    known: int | None = None  # the id of the one object that it can be


@dataclass(frozen=True, slots=True)
class Generator:
    """An iterator, held by value: the live variables of a paused generator."""

    instance: Any  # an `Instance`, whose body is made of these types


@dataclass(frozen=True, slots=True)
class Union:
    """Two or more types, each of another kind. A tag says which."""

    members: tuple["Type", ...]


Type: TypeAlias = Special | Const | Number | Symbols | Struct | Ref | Generator | Union


def is_symbol(value: object) -> bool:
    return type(value) is str or isinstance(value, Enum)


def kind(of: Type) -> Hashable:
    """Types of one kind have a common type with no tag."""
    match of:
        case Const(value):
            its_class: type = type(value)
            return its_class if its_class in (int, float, bool) or is_symbol(value) else of
        case Number(cls) | Symbols(cls):
            return cls
        case Struct(cls, parts):
            return cls, len(parts)
        case Ref(record):
            return (record.cls,)
    return of


def members(of: Type) -> tuple[Type, ...]:
    return of.members if isinstance(of, Union) else () if of is NEVER else (of,)


def union_of(types_of_other_kinds: list[Type]) -> Type:
    if len(types_of_other_kinds) > 1:
        return Union(tuple(types_of_other_kinds))
    return types_of_other_kinds[0] if types_of_other_kinds else NEVER


def python_class(of: Type) -> type:
    match of:
        case Const(value):
            return type(value)
        case Number(cls) | Symbols(cls) | Struct(type() as cls):
            return cls
        case Struct(Code()):
            return types.FunctionType
        case Struct(Bound()):
            return types.MethodType
        case Struct(Keywords()):
            return dict
        case Struct(Super()):
            return super
        case Ref(record):
            return record.cls
    return types.GeneratorType


def is_tuple(of: Type) -> bool:
    """Whether it is a tuple, named or not, of a known length."""
    return isinstance(of, Struct) and isinstance(of.cls, type) and issubclass(of.cls, tuple)


def shape(of: Type) -> Hashable:
    """What a function is specialised by: the type, less what it knows of particular values."""
    match of:
        case Struct(cls, parts):
            return cls, tuple(map(shape, parts))
        case Ref(record):
            return record.root()
        case Union(members):
            return frozenset(map(shape, members))
    return kind(of)


def inner_types(of: Type) -> tuple[Type, ...]:
    return of.parts if isinstance(of, Struct) else of.members if isinstance(of, Union) else ()


@functools.lru_cache(maxsize=4096)
def depth(of: Type) -> int:
    return isinstance(of, Struct) + max(map(depth, inner_types(of)), default=0)


def holds_generator(of: Type) -> bool:
    return isinstance(of, Generator) or any(map(holds_generator, inner_types(of)))


def references_in(of: Type) -> list[Ref]:
    return [of] if isinstance(of, Ref) else [reference for each in inner_types(of) for reference in references_in(each)]


def with_addresses(of: Type) -> Type:
    """The type, with a slot for each object that it knows, since what that holds may change."""
    match of:
        case Ref(record, origins):
            return Ref(record, origins)
        case Struct(cls, parts):
            return Struct(cls, tuple(map(with_addresses, parts)))
        case Union():
            return union_of(list(map(with_addresses, members(of))))
    return of


def without_slots(of: Type) -> Type:
    """It is `of` itself if that has none."""
    if isinstance(of, Varied):
        return {int: INT, float: FLOAT, bool: BOOL}[of.cls]
    if isinstance(of, VariedSymbol):
        return Symbols(of.cls, of.values)
    if isinstance(of, Struct):
        parts = tuple(map(without_slots, of.parts))
        return of if all(a is b for a, b in zip(parts, of.parts, strict=True)) else Struct(of.cls, parts)
    return of
