"""Instructions for objects: making them, and reaching their fields and items.

Memory comes from bumping a pointer, and is all given back when the next game starts. A strategy's larger calls
give back theirs as they return, unless an older object has come to hold some of it. So do the rules' calls that store
no reference.
"""

from itertools import pairwise

from kibitz.compiler import machine
from kibitz.compiler.back.bounds import WIDEST_STORE
from kibitz.compiler.back.layout import CAPACITY_AT, DATA_AT, HASHED, LINKED_AT, SIZE_AT, aligned
from kibitz.compiler.back.writer import STORAGE, Module, Slots, Writer, register_address
from kibitz.compiler.infer import objects
from kibitz.compiler.infer.heap import ITEMS, SIZE
from kibitz.compiler.infer.types import BEFORE_PLAY, BY_STRATEGY, Generator, HeapRecord, Ref, Type, inner_types

_HEADER_ALIASES = {SIZE_AT: "size", CAPACITY_AT: f"{STORAGE} capacity", DATA_AT: f"{STORAGE} data", LINKED_AT: "linked"}
ITEMS_ALIAS = f"{STORAGE} items"
_KEEPER_ALIAS = f"{STORAGE} keeper"
_FIRST_ITEMS, _FIRST_BYTES = 8, 64  # the least room that an empty vector starts with
_MOST_ITEMS = 1 << 30
_MOST_OBJECTS = 256  # whose addresses are searched for a rule


def allocate(w: Writer, size: str | int) -> str:
    w.allocates = True
    address = w.register("heap_top")
    end = w.value(f"add nuw i64 {address}, {size}")
    w.fail_if(w.test("ugt", end, w.register("heap_end")), machine.OUT_OF_MEMORY)
    w.set_register("heap_top", end)
    return address


def may_be_strategys(of: Type) -> bool:
    """Whether such a value may hold the address of something that a strategy has made."""
    if isinstance(of, Ref):
        # A tuple is put into memory wherever its length is forgotten.
        return bool(of.origins & BY_STRATEGY) or of.record.cls is tuple
    return isinstance(of, Generator) or any(map(may_be_strategys, inner_types(of)))


def _oldest_keeper(w: Writer) -> str:
    return w.load(w.pointer(register_address("oldest_keeper")), 8, _KEEPER_ALIAS)


def set_oldest_keeper(w: Writer, address: str) -> None:
    w.store(w.pointer(register_address("oldest_keeper")), 8, address, _KEEPER_ALIAS)


def note_keeper(w: Writer, address: str) -> None:
    oldest = _oldest_keeper(w)
    set_oldest_keeper(w, w.value(f"select i1 {w.test('ult', address, oldest)}, i64 {address}, i64 {oldest}"))


def mark(w: Writer) -> tuple[str, str]:
    """Before a call that may give its memory back."""
    top, keeper = w.register("heap_top"), _oldest_keeper(w)
    set_oldest_keeper(w, top)
    return top, keeper


def release(w: Writer, top: str, keeper: str, failed: str | None) -> None:
    """After that call. If it has failed, an exception may be on its way up."""
    is_kept = w.value(f"or i1 {w.test('ult', _oldest_keeper(w), top)}, {failed or 'false'}")
    w.set_register("heap_top", w.value(f"select i1 {is_kept}, i64 {w.register('heap_top')}, i64 {top}"))
    note_keeper(w, keeper)
    fence(w)


def fence(w: Writer) -> None:
    """After memory is given back. The same bytes will be used as other types, so nothing may move across this."""
    w.do('fence syncscope("singlethread") seq_cst')


def bytes_for(w: Writer, count: str, stride: int | str, header: int = 0) -> str:
    size = w.value(f"add i64 {w.value(f'mul i64 {count}, {stride}')}, {header + 7}")
    return w.value(f"and i64 {size}, -8")


def header(w: Writer, address: str, offset: int, record: HeapRecord | None = None) -> str:
    return w.load(w.pointer(address, offset), 4, _within(_HEADER_ALIASES[offset], record))


def set_header(w: Writer, address: str, offset: int, word: str | int, record: HeapRecord | None = None) -> None:
    w.store(w.pointer(address, offset), 4, word, _within(_HEADER_ALIASES[offset], record))


def _within(alias: str, record: HeapRecord | None) -> str:
    """Objects of different records are never the same object."""
    return alias if record is None else f"{alias}/{record.root().number}"


def make(w: Writer, record: HeapRecord, size: str | int, capacity: str | int) -> str:
    """An object with no field set, and a vector's items still to be stored."""
    shape = w.layout.shape(record)
    if isinstance(capacity, int):
        address = allocate(w, aligned(shape.size + capacity * shape.stride))
    else:
        address = allocate(w, bytes_for(w, capacity, shape.stride, shape.size))
    if record.is_vector:
        set_header(w, address, SIZE_AT, size, record)
        set_header(w, address, CAPACITY_AT, capacity)
        set_header(w, address, DATA_AT, w.value(f"add nuw i64 {address}, {shape.size}"))
    if issubclass(record.cls, HASHED):
        set_header(w, address, LINKED_AT, 0)
    for name in shape.presence:
        set_presence(w, address, record, name, 0)
    return address


def make_with_items(w: Writer, record: HeapRecord, items: list[Slots]) -> str:
    shape = w.layout.shape(record)
    is_empty = record.is_vector and not items
    address = make(
        w, record, len(items), max(_FIRST_ITEMS, _FIRST_BYTES // max(1, shape.stride)) if is_empty else len(items)
    )
    for place, item in enumerate(items):
        w.store_row(w.pointer(address, shape.size + place * shape.stride), shape.item, item, _item_alias(w, record))
    for name, row in shape.fields.items():
        if (default := objects.class_default(record.cls, name)) is not objects.MISSING:
            store_field(w, address, record, name, w.constant(w.layout.heap.type_of(default), row.type))
    return address


def duplicate(w: Writer, address: str, record: HeapRecord) -> str:
    shape = w.layout.shape(record)
    if not record.is_vector:
        twin = allocate(w, shape.size)
        w.copy_bytes(w.pointer(twin), w.pointer(address), shape.size)
        return twin
    count = header(w, address, SIZE_AT)
    twin = allocate(w, bytes_for(w, count, shape.stride, shape.size))
    data = w.value(f"add nuw i64 {twin}, {shape.size}")
    w.copy_bytes(w.pointer(twin), w.pointer(address), shape.size)
    w.copy_bytes(w.pointer(data), w.pointer(header(w, address, DATA_AT)), w.value(f"mul i64 {count}, {shape.stride}"))
    set_header(w, twin, CAPACITY_AT, count)
    set_header(w, twin, DATA_AT, data)
    return twin


class Vector:
    """A list, a tuple, a dict or a set, at an address in the block."""

    def __init__(self, w: Writer, address: str, of: Ref) -> None:
        self.w, self.address, self.type = w, address, of
        self.record, self.shape = of.record, w.layout.shape(of.record)
        self.alias = _item_alias(w, of.record)
        # It was made before play and never changes its size, so its items follow its header.
        self._is_as_first_made = not of.origins & ~BEFORE_PLAY and not of.record.is_written(SIZE)

    def size(self) -> str:
        if self._is_as_first_made:
            sizes = {len(objects.items_of(each)) for each in self.record.root().objects}
            if len(sizes) == 1:
                return str(sizes.pop())
        return header(self.w, self.address, SIZE_AT, self.record)

    def room(self, index: str) -> str:
        """How many bytes a store at this index is sure to have."""
        if self.w.layout.fixed_capacity(self.record):
            return str(WIDEST_STORE)
        items = self.w.value(f"sub i64 {header(self.w, self.address, CAPACITY_AT)}, {index}")
        return self.w.value(f"mul i64 {items}, {self.shape.stride}")

    def pointer(self, index: str) -> str:
        w, address = self.w, self.address
        follows_header = self._is_as_first_made or w.layout.fixed_capacity(self.record)
        data = w.pointer(address, self.shape.size) if follows_header else w.pointer(header(w, address, DATA_AT))
        return w.value(f"getelementptr inbounds [{self.shape.stride} x i8], ptr {data}, i64 {index}")

    def load(self, index: str) -> Slots:
        return self.w.load_row(self.pointer(index), self.shape.item, self.alias)

    def store(self, index: str, slots: Slots) -> None:
        self.w.store_row(self.pointer(index), self.shape.item, slots, self.alias)


def _item_alias(w: Writer, record: HeapRecord) -> str:
    return f"{ITEMS_ALIAS}/{w.layout.shape(record).item.widths}"


def reserve(w: Writer, address: str, record: HeapRecord, capacity: str) -> None:
    if (bound := w.layout.size_bound(record)) is not None:
        w.fail_if(w.test("ugt", capacity, bound))
        return
    w.allocates = True
    with w.when(w.test("ugt", capacity, header(w, address, CAPACITY_AT)), is_unlikely=True):
        count, stride = header(w, address, SIZE_AT, record), w.layout.shape(record).stride
        arguments = f"i64 {address}, i64 {count}, i64 {capacity}, i64 {stride}"
        failed = w.value(f"call fastcc i1 {_grow(w.module)}(ptr %m, {arguments}){w.module.alias_tag(STORAGE)}")
        w.fail_if(failed, machine.OUT_OF_MEMORY)


def _grow(module: Module) -> str:
    w = Writer(module)
    capacity = w.value("add i64 %needed, %size")
    top, data = w.register("heap_top"), header(w, "%vector", DATA_AT)
    # The newest thing on the heap grows where it lies.
    room = bytes_for(w, header(w, "%vector", CAPACITY_AT), "%stride")
    is_newest = w.test("eq", w.value(f"add i64 {data}, {room}"), top)
    is_newest = w.value(f"and i1 {is_newest}, {w.test('ugt', data, w.register('heap_start'))}")
    address = w.value(f"select i1 {is_newest}, i64 {data}, i64 {top}")
    end = w.value(f"add i64 {address}, {bytes_for(w, capacity, '%stride')}")
    is_too_much = f"or i1 {w.test('ugt', '%needed', _MOST_ITEMS)}, {w.test('ugt', end, w.register('heap_end'))}"
    with w.when(w.value(is_too_much)):
        w.end("ret i1 true")
    w.set_register("heap_top", end)
    with w.when(w.value(f"xor i1 {is_newest}, true")):
        w.copy_bytes(w.pointer(address), w.pointer(data), w.value("mul i64 %size, %stride"))
    set_header(w, "%vector", CAPACITY_AT, capacity)
    set_header(w, "%vector", DATA_AT, address)
    note_keeper(w, "%vector")
    w.end("ret i1 false")
    parameters = ["i64 %vector", "i64 %size", "i64 %needed", "i64 %stride"]
    return module.define("grow", w.definition("i1", parameters, "noinline"))


def _field_alias(record: HeapRecord, name: str) -> str:
    return f"field {record.cls.__qualname__}.{name}"


def load_field(w: Writer, address: str, record: HeapRecord, name: str) -> Slots:
    row = w.layout.shape(record).fields[name]
    return w.load_row(w.pointer(address), row, _field_alias(record, name)) if row.widths else []


def store_field(w: Writer, address: str, record: HeapRecord, name: str, slots: Slots) -> None:
    shape = w.layout.shape(record)
    if slots:
        w.store_row(w.pointer(address), shape.fields[name], slots, _field_alias(record, name))
    if name in shape.presence:
        set_presence(w, address, record, name, 1)


def presence(w: Writer, address: str, record: HeapRecord, name: str) -> str:
    offset = w.layout.shape(record).presence.get(name)
    return "1" if offset is None else w.load(w.pointer(address, offset), 1, f"{_field_alias(record, name)} is set")


def set_presence(w: Writer, address: str, record: HeapRecord, name: str, is_set: str | int) -> None:
    pointer = w.pointer(address, w.layout.shape(record).presence[name])
    w.store(pointer, 1, is_set, f"{_field_alias(record, name)} is set")


# Where references that play never changes have addresses that follow a rule, arithmetic takes the place of a load.


def fixed_item_address(w: Writer, vector: Ref, index: str) -> str | None:
    """Of an item of a known vector, if its items lie at even steps."""
    item = w.layout.shape(vector.record).item.type
    if vector.known is None or vector.record.is_written(ITEMS) or not _is_address(item):
        return None
    items = objects.items_of(w.layout.heap.objects[vector.known])
    references = [w.layout.heap.type_of(value) for value in items] if len(items) <= _MOST_OBJECTS else []
    addresses = [w.module.image.address(each, each) for each in references if isinstance(each, Ref)]
    steps = {after - before for before, after in pairwise(addresses)}
    if len(steps) != 1:
        return None
    return w.value(f"add nsw i64 {addresses[0]}, {w.value(f'mul nsw i64 {index}, {steps.pop()}')}")


def fixed_field_address(w: Writer, owner: str, of: Ref, name: str) -> str | None:
    """Of what a field holds, if that lies equally far from each object that has the field."""
    record = of.record.root()
    shape = w.layout.shape(record)
    if record.is_made_in_play or record.is_written(name) or name in shape.presence:
        return None
    if not _is_address(shape.fields[name].type):
        return None
    held = [objects.field_of(each, name) for each in record.objects]
    if any(each is objects.MISSING for each in held):
        return None
    distances = w.module.image.distances(record.objects, held)
    return None if None in distances or len(distances) != 1 else w.value(f"add nsw i64 {owner}, {distances.pop()}")


def _is_address(of: Type) -> bool:
    # A tuple may be held by value in one place, and by address in another.
    return isinstance(of, Ref) and of.known is None and of.record.cls is not tuple
