"""The first block: the objects that exist before play, as bytes.

After the registers come the objects that play may change, then a copy of them to restart from, then room
for their empty vectors to grow into, then the constants. The heap follows.
"""

from collections import defaultdict
from typing import Any

from kibitz.compiler import machine
from kibitz.compiler.back.layout import CAPACITY_AT, DATA_AT, SIZE_AT, Layout, SlotRow, aligned
from kibitz.compiler.infer import objects
from kibitz.compiler.infer.heap import ITEMS, SIZE
from kibitz.compiler.infer.typed import closure
from kibitz.compiler.infer.types import IN_MODULE, HeapRecord, Ref, Struct, Type, Varied, VariedSymbol
from kibitz.compiler.slots import Patch, SlotWord

START = machine.REGISTERS * 8
_ROOM_WHEN_EMPTY = 64
_MOST_ROOM = 1 << 16  # bytes, for all empty vectors together


class Image:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._heap = layout, layout.heap
        self._addresses: dict[int, int] = {}
        self._tuples: dict[tuple[Type, HeapRecord], int] = {}
        self._unwritten: list[tuple[Any, Ref]] = []
        self._named: set[int] = set()  # the objects whose addresses the code holds
        self._held_for_good: dict[int, list[int]] = defaultdict(list)
        self._empty_data: dict[int, tuple[int, int]] = {}
        self.bytes = bytearray(START)
        self.patches: list[Patch] = []
        references = [(value, self._heap.type_of(value)) for value in list(self._heap.objects.values())]
        self.mutable = [
            (value, reference)
            for value, reference in references
            if isinstance(reference, Ref) and reference.record.is_mutable and reference.origins != IN_MODULE
        ]
        self._place_mutable(references)
        self.mutable_bytes = len(self.bytes) - START
        self.live_stretches = self._live_stretches()
        self._take(self.mutable_bytes)
        empty = [(value, reference) for value, reference in self.mutable if self._starts_empty(value, reference)]
        for value, reference in empty:
            stride = max(1, self._layout.shape(reference.record).stride)
            capacity = max(1, min(_ROOM_WHEN_EMPTY, _MOST_ROOM // len(empty) // stride))
            self._empty_data[id(value)] = self._take(capacity * stride), capacity
        self.room = START + 2 * self.mutable_bytes, len(self.bytes) - START - 2 * self.mutable_bytes  # address and size
        for record in self._heap.records:
            for value in self._heap.interned(record) or ():
                self._address(its_type := self._heap.type_of(value), its_type)

    def address(self, of: Type, as_type: Type) -> int:
        """For the code to hold: of a known object, or of a constant tuple that is wanted as one of any length."""
        if isinstance(of, Ref) and of.known is not None:
            self._named.add(of.known)
        return self._address(of, as_type)

    def address_of(self, value: object) -> int:
        return self._addresses[id(value)]

    def distances(self, owners: list[Any], held: list[Any]) -> set[int | None]:
        """From each owner to what it holds. None stands for a pair that has no place yet."""
        places = [(self._addresses.get(id(a)), self._addresses.get(id(b))) for a, b in zip(owners, held, strict=True)]
        return {None if a is None or b is None else b - a for a, b in places}

    def finish(self) -> None:
        while self._unwritten:
            self._write(*self._unwritten.pop())
        copy = START + self.mutable_bytes
        self.bytes[copy : copy + self.mutable_bytes] = self.bytes[START:copy]

    def originals(self) -> dict[int, Any]:
        return {address: self._heap.objects[key] for key, address in self._addresses.items()}

    def pinned(self) -> set[int]:
        """The ids of the objects that stay where they are. The others are packed as if play had made them."""
        stay = set(self._named)
        for key in self._addresses:
            reference = self._heap.type_of(self._heap.objects[key])
            if isinstance(reference, Ref) and not reference.record.root().is_made_in_play:
                stay.add(key)
        return set(closure(stay, self._held_for_good.__getitem__))

    def _place_mutable(self, references: list[tuple[Any, Type]]) -> None:
        """What an object holds for good comes straight after it, so that code can reckon one address from the other."""
        mutable = {id(value): reference for value, reference in self.mutable}
        for value, reference in references:
            if isinstance(reference, Ref) and not reference.record.root().is_made_in_play:
                record = reference.record
                names = [name for name in self._layout.shape(record).fields if not record.is_written(name)]
                held = [each for name in names if id(each := objects.field_of(value, name)) in mutable]
                held = [each for each in held if mutable[id(each)].record.is_vector]
                if held:
                    self._place(value, reference)
                for each in held:
                    self._place(each, mutable[id(each)])
        for value, reference in self.mutable:
            self._place(value, reference)

    def _live_stretches(self) -> list[tuple[int, int]]:
        """The starts and ends of what a restart has to put back: not the room that a vector has yet to grow into."""
        gaps = []
        for value, reference in self.mutable:
            if capacity := self._layout.fixed_capacity(reference.record):
                shape = self._layout.shape(reference.record)
                items = self._addresses[id(value)] + shape.size
                gaps.append((aligned(items + shape.stride * len(value)), aligned(items + shape.stride * capacity)))
        edges = [START, *(edge for gap in sorted(gaps) for edge in gap), START + self.mutable_bytes]
        return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]

    def _take(self, size: int) -> int:
        address = len(self.bytes)
        self.bytes += bytes(aligned(size))
        return address

    def _starts_empty(self, value: Any, reference: Ref) -> bool:
        may_move = reference.record.is_written(SIZE) and not self._layout.fixed_capacity(reference.record)
        return may_move and not objects.items_of(value)

    def _capacity(self, value: Any, record: HeapRecord) -> int:
        if fixed := self._layout.fixed_capacity(record):
            return fixed
        count = len(objects.items_of(value)) if record.is_vector else 0
        return count + count // 8 + 4 if count and record.is_written(SIZE) else count

    def _place(self, value: Any, reference: Ref) -> None:
        if id(value) in self._addresses:
            return
        shape = self._layout.shape(reference.record)
        self._addresses[id(value)] = self._take(shape.size + shape.stride * self._capacity(value, reference.record))
        self._unwritten.append((value, reference))

    def _address(self, of: Type, as_type: Type) -> int:
        if isinstance(of, Struct) and isinstance(as_type, Ref):
            return self._tuple(of, as_type.record.root())
        assert isinstance(of, Ref) and of.known is not None
        self._place(self._heap.objects[of.known], of)
        return self._addresses[of.known]

    def _tuple(self, of: Struct, record: HeapRecord) -> int:
        if (of, record) not in self._tuples:
            shape, count = self._layout.shape(record), len(of.parts)
            address = self._tuples[of, record] = self._take(shape.size + shape.stride * count)
            self._put_header(address, count, address + shape.size, count)
            for place, part in enumerate(of.parts):
                self._put(address + shape.size + place * shape.stride, shape.item, part, None)
        return self._tuples[of, record]

    def _write(self, value: Any, reference: Ref) -> None:
        record, address = reference.record, self._addresses[id(value)]
        shape = self._layout.shape(record)
        for name, row in shape.fields.items():
            if (held := objects.field_of(value, name)) is not objects.MISSING:
                self._put(address, row, self._heap.type_of(held), None if record.is_written(name) else id(value))
                if name in shape.presence:
                    self.bytes[address + shape.presence[name]] = 1
        if record.is_vector:
            items = objects.items_of(value)
            data, capacity = self._empty_data.get(id(value), (address + shape.size, self._capacity(value, record)))
            self._put_header(address, len(items), data, capacity)
            holder = None if record.is_written(ITEMS) else id(value)
            for place, item in enumerate(items if shape.item.widths else ()):
                self._put(data + place * shape.stride, shape.item, self._heap.type_of(item), holder)

    def _put_header(self, address: int, size: int, data: int, capacity: int) -> None:
        for offset, number in ((SIZE_AT, size), (CAPACITY_AT, capacity), (DATA_AT, data)):
            self._put_slot(address + offset, 4, number)

    def _put(self, address: int, row: SlotRow, of: Type, lasting_holder: int | None) -> None:
        def place(held: Type, as_type: Type) -> int:
            if isinstance(held, (Varied, VariedSymbol)):
                return SlotWord(held.slot)
            if isinstance(held, Ref) and held.known is not None and lasting_holder is not None:
                self._held_for_good[lasting_holder].append(held.known)
            return self._address(held, as_type)

        slots = self._layout.constant(of, row.type, place)
        for offset, width, slot in zip(row.offsets, row.widths, slots, strict=True):
            self._put_slot(address + offset, width, slot)

    def _put_slot(self, address: int, width: int, slot: int) -> None:
        if isinstance(slot, SlotWord):
            copies = (0, self.mutable_bytes) if address < START + self.mutable_bytes else (0,)
            self.patches += [Patch(address + offset, width, int(slot)) for offset in copies]
            return
        self.bytes[address : address + width] = slot.to_bytes(width, "little", signed=width == 8)
