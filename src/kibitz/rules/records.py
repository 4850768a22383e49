"""The dialect's records: named, typed fields in memory that outlasts a game, and that native code shares with its host.

    class Seat(Record):
        iterations: int
        exploration: float

    class Arena(Record):
        is_watched: bool
        counts: Counts                      # a record within this one
        path: Annotated[Array[Step], 256]   # so many items, within this record
        tree: Pointer[Tree]                 # lies elsewhere
        seats: Array[Seat]                  # the last field may be as long as `allocate` is told

    arena = allocate(Arena, players)
    arena.seats[seat].iterations = 1000

A number or a pointer takes one word, and the fields lie in their order. In native code a record is its address, and
no index is checked. An address means nothing to another worker, so no variable may hold a record across a `suspend`.
"""

import array
import ctypes
import functools
import inspect
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar, get_args, get_origin

from kibitz.rules.buffer import Buffer, zeroed

Item = TypeVar("Item")
AnyRegion = TypeVar("AnyRegion", bound="Region")

Word: TypeAlias = Annotated[int, "unsigned"]  # for the dialect's words, which CPython holds as unsigned
Pointer: TypeAlias = Annotated[Item, "pointer"]

_FORMATS = {int: "q", Word: "Q", float: "d", bool: "?"}


class Member(NamedTuple):
    """A record's field, or the first item of an array."""

    name: str
    cls: Any
    offset: int  # these two in words
    size: int  # less its open array
    format: str = ""  # of a number
    is_pointer: bool = False
    open_array: Any = None  # the class of the array at its end whose length is not declared, if there is one


class _Slotted(type):
    """A field that was not declared cannot be set."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "_Slotted":
        return super().__new__(cls, name, bases, {"__slots__": ()} | namespace)


class Region(metaclass=_Slotted):
    """Some of a buffer's words: a record or an array."""

    __slots__ = ("_buffer", "_end", "_numbers", "_parts", "_start")
    _size: ClassVar[int] = 0
    _open_array: ClassVar[Any] = None

    def __init__(self, buffer: Buffer, start: int, end: int) -> None:
        if not 0 <= start <= end - self._size:
            raise IndexError(f"a {type(self).__name__} does not fit in the words {start} to {end}")
        self._buffer, self._numbers, self._start, self._end = buffer, buffer.numbers, start, end
        self._parts: dict[Any, Any] = {}  # the regions within it that have been asked for, which are slow to make

    def _part(self, key: Any, member: Member, place: int) -> Any:
        """The record or array that lies at the place, or that the pointer there leads to."""
        if member.is_pointer:
            word, target = self._buffer.targets.get(place, (None, None))
            if word != self._numbers["q"][place] or target is None:
                raise ValueError(f"{member.name} is a pointer that was not set in CPython")
            return target
        end = self._end if member.open_array else place + member.size
        return self._parts.setdefault(key, member.cls(self._buffer, place, end))

    def _point(self, member: Member, place: int, target: Any) -> None:
        if not member.is_pointer or not (target is None or isinstance(target, member.cls)):
            raise TypeError(f"{member.name} cannot be set to a {type(target).__name__}")
        self._numbers["q"][place] = word = 0 if target is None else address(target)
        self._buffer.targets[place] = word, target


class Record(Region):
    """Its fields are the annotations of a subclass."""

    _members: ClassVar[dict[str, Member]] = {}

    def __init_subclass__(cls) -> None:
        cls._members = dict(cls._members)
        for name, annotation in inspect.get_annotations(cls).items():
            if cls._open_array or hasattr(cls, name):
                cause = "follows an array of no declared length" if cls._open_array else "is declared twice"
                raise TypeError(f"{cls.__name__}.{name} {cause}")
            cls._members[name] = member = _member(f"{cls.__name__}.{name}", annotation, cls._size)
            cls._size, cls._open_array = cls._size + member.size, member.open_array
            setattr(cls, name, _accessor(member))


class Registers(Record):
    """A record at the start of the block, where native code needs no address to find it.

    Compiled code reaches it through an instance in a module. The compiler gives each class that a program uses its own
    region, and the host asks `Block.registers` for that.
    """

    @classmethod
    def in_native_code(cls) -> Self:
        return object.__new__(cls)


class Array(Region, Generic[Item]):
    _item: ClassVar[Member]

    @classmethod
    @functools.cache
    def __class_getitem__(cls, annotation: Any) -> Any:
        item = _member("an array's item", annotation, 0)
        made: Any = _Slotted(f"Array[{item.cls.__name__}]", (cls,), {"_item": item, "__module__": __name__})
        made._open_array = made
        return made

    def __len__(self) -> int:
        return (self._end - self._start) // self._item.size

    def __iter__(self) -> Iterator[Item]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Item:
        item, found = self._item, self._parts.get(index)
        if item.format and 0 <= index < self._end - self._start:
            found = self._numbers[item.format][self._start + index]
        elif item.open_array:
            raise TypeError(f"the items of an {type(self).__name__} have no declared size: use at()")
        elif found is None:
            found = self._part(index, item, self._place(index, item.size))
        return found  # type: ignore[no-any-return]

    def __setitem__(self, index: int, value: Item) -> None:
        if (kind := self._item.format) and 0 <= index < self._end - self._start:
            self._numbers[kind][self._start + index] = value
        else:
            self._point(self._item, self._place(index, self._item.size), value)

    def at(self, index: int, length: int) -> Item:
        """An item, where each ends in an array of that length."""
        if (index, length) not in self._parts:
            place = self._place(index, size := size_of(self._item.cls, length))
            self._parts[index, length] = self._item.cls(self._buffer, place, place + size)
        found: Item = self._parts[index, length]
        return found

    def _place(self, index: int, size: int) -> int:
        if not 0 <= index * size <= self._end - self._start - size:
            raise IndexError(f"this {type(self).__name__} has no item {index}")
        return self._start + index * size


def _member(name: str, annotation: Any, offset: int) -> Member:
    cls, note = get_args(annotation)[:2] if get_origin(annotation) is Annotated else (annotation, None)
    if annotation in _FORMATS:
        return Member(name, cls, offset, 1, _FORMATS[annotation])
    if not isinstance(cls, _Slotted) or not issubclass(cls, Region):
        raise TypeError(f"{name} must be an int, a float, a bool, a Word, a record or an array, not {annotation}")
    if note == "pointer":
        return Member(name, cls, offset, 1, is_pointer=True)
    if note is None:
        return Member(name, cls, offset, cls._size, open_array=cls._open_array)
    return Member(name, cls, offset, size_of(cls, note))


def _accessor(member: Member) -> property:
    offset, kind = member.offset, member.format

    def read_number(record: Record) -> Any:
        return record._numbers[kind][record._start + offset]

    def write_number(record: Record, number: Any) -> None:
        record._numbers[kind][record._start + offset] = number

    def read_part(record: Record) -> Any:
        return (
            record._parts[offset] if offset in record._parts else record._part(offset, member, record._start + offset)
        )

    def point(record: Record, target: Any) -> None:
        record._point(member, record._start + offset, target)

    return property(read_number, write_number) if kind else property(read_part, point)


Words = Array[int]


def size_of(cls: type[Region], *lengths: int) -> int:
    """In words. The lengths are those of its open array, of the open array in each item of that, and so on."""
    if bool(lengths) != bool(cls._open_array):
        raise TypeError(f"a {cls.__name__} has {'no array that needs' if lengths else 'an array that needs'} a length")
    if not lengths:
        return cls._size
    item = cls._open_array._item
    return cls._size + lengths[0] * int(size_of(item.cls, *lengths[1:]) if item.open_array else item.size)


def offset_of(cls: type[Record], field: str) -> int:
    """In words."""
    return cls._members[field].offset


def address(region: Region) -> int:
    return region._buffer.address + 8 * region._start


def overlay(cls: type[AnyRegion], region: Region, start: int = 0, end: int | None = None) -> AnyRegion:
    """The region's words from `start` on, read as another class. Only CPython minds the `end`."""
    stop = region._end if end is None else min(region._start + end, region._end)
    return cls(region._buffer, region._start + start, stop)


def at_address(cls: type[AnyRegion], address: int) -> AnyRegion:
    """The reverse of `address`."""
    raise TypeError("at_address exists only in compiled code")


# The rest runs only in CPython.


def allocate(cls: type[AnyRegion], *lengths: int, is_large: bool = False) -> AnyRegion:
    """Zeroed. The lengths are as for `size_of`."""
    size = size_of(cls, *lengths)
    return cls(Buffer(zeroed(8 * size, is_large=is_large)), 0, size)


def words_holding(numbers: Sequence[int]) -> Array[int]:
    words = allocate(Words, len(numbers))
    numbers_of(words)[:] = array.array("q", numbers)
    return words


def array_over(numbers: Any) -> "Array[Any]":
    """An array in the memory of a NumPy array of int64 or float64."""
    view = memoryview(numbers)
    if view.itemsize != 8 or not view.c_contiguous:
        raise TypeError("only a contiguous array of 64-bit numbers can be shared with native code")
    cls = Array[float] if view.format == "d" else Array[int]
    return cls(Buffer(view if view.nbytes else zeroed(0)), 0, view.nbytes // 8)


def numbers_of(items: "Array[Any]", count: int | None = None, field: str | None = None) -> Any:
    """A `memoryview` of the first items, or of one field of each. NumPy takes it with no copy."""
    member = items._item if field is None else items._item.cls._members[field]
    size, end = items._item.size, items._end if count is None else items._start + count * items._item.size
    return items._buffer.numbers[member.format][items._start + member.offset : min(end, items._end) : size]


def bytes_of(region: Region) -> memoryview:
    return region._buffer.bytes[8 * region._start : 8 * region._end]


def clear(region: Region) -> None:
    ctypes.memset(address(region), 0, 8 * (region._end - region._start))
