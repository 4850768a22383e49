"""Writes the functions that pack values into bytes, and that unpack positions.

A *position* is the changeable part of the first block, the frames of a suspended run, and all that these
reach, in the order in which they reach it. Garbage, spare room and addresses are left out, so equal
positions have equal bytes. A *message* is one value, with all that the host needs to read it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from kibitz.compiler import machine, packed_forms
from kibitz.compiler.back import cursors, memory, message_forms
from kibitz.compiler.back.conversion import padded, payload, split
from kibitz.compiler.back.layout import HASHED, INNER_AT, LINKED_AT, POINT_AT, SIZE_AT, VARIABLES_AT
from kibitz.compiler.back.writer import Function, Module, Slots, Writer, call, register_address
from kibitz.compiler.infer.heap import ITEMS, SIZE
from kibitz.compiler.infer.typed import Expr, Instance, Invoke
from kibitz.compiler.infer.types import BY_RULES, IN_GAME, Generator, HeapRecord, Ref, Struct, Type, Union, inner_types

_POSITION, _MESSAGE, _UNPACK = "pack", "describe", "unpack"
# Tuples are packed by value. But one that a frame holds may still be being filled, by way of another frame.
_FRAME, _UNPACK_FRAME = "pack.held", "unpack.held"
_PINNED, _UNPACK_PINNED = "pack.pinned", "unpack.pinned"
_BY_VALUE = (tuple, frozenset)
_FEW_OBJECTS = 4
_SURELY_FITS = 256  # bytes of items that need no check against the limit

Key = TypeVar("Key")


class Packer:
    def __init__(self, module: Module, function_of: Callable[[Instance], Function]) -> None:
        self._module, self._function_of = module, function_of
        self._layout, self._image = self._module.layout, self._module.image
        self._frames: list[list[Type]] = []
        self._messages: list[Type] = []
        self._symbols: dict[tuple[str, HeapRecord], str] = {}
        self._unwritten: list[tuple[str, HeapRecord]] = []
        self._tidiers: dict[HeapRecord, Function] = {}
        self._wanted: dict[str, Callable[[Writer], None]] = {}
        self._staying: list[tuple[Any, Ref]] = []
        self.pinned: list[int] = []
        self.copies_items = False  # as they lie, which is quicker but takes more room

    def add_frame(self, variables: list[Type]) -> int:
        self._frames.append(variables)
        return len(self._frames)

    def message(self, w: Writer, slots: Slots, of: Type) -> str:
        """Fill the message buffer, and give its length in words."""
        if of not in self._messages:
            self._messages.append(of)
        start = cursors.begin(w, w.register("message"))
        cursors.put_raw(w, 4, str(self._messages.index(of)))
        self._put(w, slots, of, _MESSAGE)
        return cursors.words_since(w, start)

    def digest(self, w: Writer, slots: Slots, of: Type) -> str:
        start = cursors.begin(w, w.register("message"))
        self._call(w, self._want("pack.game", lambda inner: self._put_pinned(inner, IN_GAME)), "0")
        self._put(w, slots, of, _POSITION)
        words, bits = cursors.words_since(w, start), w.stack_slot("digest")
        w.put(bits, words)
        with w.counting(words) as index:
            word = w.load(w.value(f"getelementptr i64, ptr {w.as_pointer(start)}, i64 {index}"), 8, None)
            mixed = w.value(f"mul i64 {w.value(f'xor i64 {w.get(bits)}, {word}')}, -7046029254386353131")
            w.put(bits, w.value(f"xor i64 {mixed}, {w.value(f'lshr i64 {mixed}, 32')}"))
        return w.get(bits)

    def save(self, w: Writer, address: str, is_canonical: str, tidiers: tuple[Expr, ...]) -> str:
        for tidy in tidiers:
            if isinstance(tidy, Invoke) and isinstance(owner := tidy.arguments[0].type, Ref):
                function = self._function_of(tidy.instance)
                if function.work:
                    self._tidiers[owner.record.root()] = function
        cursors.begin(w, address)
        w.set_register("tidies", is_canonical)
        self._call(w, self._want("pack.position", self._put_position), "0")
        w.set_register("tidies", 0)
        cursors.check_room(w)
        return w.get(w.stack_slot(cursors.CURSOR))

    def load(self, w: Writer, address: str) -> None:
        w.put(w.stack_slot(cursors.CURSOR), address)
        w.set_register("visits_before", w.register("visits"))
        self._take_call(w, self._want("unpack.position", self._take_position))

    def finish(self) -> None:
        """What is pinned, and which frames there are, is known only now that all the code is written."""
        self._image.finish()
        stay = self._image.pinned()
        self._staying = [(value, reference) for value, reference in self._image.mutable if id(value) in stay]
        self.pinned = sorted(self._image.address_of(self._layout.heap.objects[key]) for key in stay)
        for symbol, write in self._wanted.items():
            with self._function(symbol) as w:
                write(w)
        while self._unwritten:
            manner, record = self._unwritten.pop()
            with self._function(self._symbols[manner, record]) as w:
                if manner == _PINNED:
                    self._put_contents(w, "%object", Ref(record, IN_GAME), _POSITION, record.is_written)
                elif manner == _UNPACK_PINNED:
                    self._take_one_pinned(w, Ref(record, IN_GAME))
                else:
                    (self._take_object if manner in (_UNPACK, _UNPACK_FRAME) else self._put_object)(w, record, manner)

    def forms(self) -> packed_forms.Forms:
        return message_forms.forms_of(self._messages, self._layout, self._image.originals())

    # The functions take a cursor and a word, and return the cursor and a word.

    def _want(self, name: str, write: Callable[[Writer], None]) -> str:
        self._wanted[f"@{name}"] = write
        return f"@{name}"

    def _symbol(self, manner: str, record: HeapRecord) -> str:
        if record.cls not in _BY_VALUE:
            manner = {_FRAME: _POSITION, _UNPACK_FRAME: _UNPACK}.get(manner, manner)
        key = manner, record.root()
        if key not in self._symbols:
            self._symbols[key] = self._module.new_symbol(manner)
            self._unwritten.append(key)
        return self._symbols[key]

    @contextmanager
    def _function(self, symbol: str) -> Iterator[Writer]:
        w = Writer(self._module)
        w.put(w.stack_slot(cursors.CURSOR), "%cursor")
        w.put(w.stack_slot("result"), "0")
        yield w
        w.start("done")
        pair = w.value(f"insertvalue {{i64, i64}} undef, i64 {w.get(w.stack_slot(cursors.CURSOR))}, 0")
        pair = w.value(f"insertvalue {{i64, i64}} {pair}, i64 {w.get(w.stack_slot('result'))}, 1")
        w.end(f"ret {{i64, i64}} {pair}")
        if w.can_fail:
            w.start("fail")
            w.jump("done")
        # With few objects, one fused routine is quickest. With many, it would take long to compile.
        is_apart = len(self._staying) > _FEW_OBJECTS
        text = w.definition("{i64, i64}", ["i64 %cursor", "i64 %object"], "noinline" * is_apart)
        self._module.definitions.append(text.replace("@@", symbol))

    def _call(self, w: Writer, symbol: str, word: str) -> str:
        cursor = w.stack_slot(cursors.CURSOR)
        pair = w.value(f"call fastcc {{i64, i64}} {symbol}(ptr %m, i64 {w.get(cursor)}, i64 {word})")
        w.put(cursor, w.value(f"extractvalue {{i64, i64}} {pair}, 0"))
        return w.value(f"extractvalue {{i64, i64}} {pair}, 1")

    def _take_call(self, w: Writer, symbol: str) -> str:
        word = self._call(w, symbol, "0")
        w.fail_if(w.test("eq", w.register("reason"), machine.OUT_OF_MEMORY))
        return word

    # Packing.

    def _put(self, w: Writer, slots: Slots, of: Type, manner: str) -> None:
        layout = self._layout
        if not slots or (manner == _MESSAGE and not message_forms.is_readable(of)):
            return
        match of:
            case Struct(_, parts):
                for held, part in zip(split(layout, slots, of), parts, strict=True):
                    self._put(w, held, part, manner)
            case Union(alternatives):
                cursors.put_slot(w, 2, slots[0])
                by_tag = {layout.tag(member): member for member in alternatives}
                _each(w, slots[0], by_tag, 0, lambda held: self._put(w, payload(layout, slots, held), held, manner))
            case Generator(instance):
                state_layout = layout.generator_state(instance)
                if len(state_layout.blocks) > 1:
                    cursors.put_slot(w, 2, slots[0])

                def put_variables(block: int) -> None:
                    for name, held in instance.entries[block].items():
                        places = range(len(layout.widths(held)))
                        self._put(w, [slots[state_layout.places[name, place]] for place in places], held, manner)

                _each(w, slots[0], {block: block for block in state_layout.blocks}, 0, put_variables)
            case Ref(record) if manner != _MESSAGE and not record.root().is_made_in_play:
                cursors.put_raw(w, 4, slots[0])
            case Ref(record):
                self._call(w, self._symbol(manner, record), slots[0])
            case _:
                cursors.put_slot(w, layout.widths(of)[0], slots[0])

    def _put_object(self, w: Writer, record: HeapRecord, manner: str) -> None:
        if record.cls not in _BY_VALUE or manner == _FRAME:
            self._put_identity(w, record, manner)
        manner = _POSITION if manner == _FRAME else manner
        if manner == _POSITION and record in self._tidiers:
            self._tidy(w, "%object", record)
        w.branch(cursors.is_past_limit(w), "done", "room", is_unlikely=True)
        w.start("room")
        self._put_contents(w, "%object", Ref(record, BY_RULES), manner, lambda name: True)

    def _put_identity(self, w: Writer, record: HeapRecord, manner: str) -> None:
        """Ends the function, unless the object's contents must follow."""

        def refer(marker: int, number: str) -> None:
            cursors.put_raw(w, 1, str(marker))
            cursors.put_raw(w, 4, number)

        shadow = w.as_pointer(w.value(f"add i64 {w.register('shadow')}, %object"))
        mark = w.load(shadow, 8, None)
        visit = w.value(f"and i64 {mark}, {machine.PINNED - 1}")
        is_first_made = w.test("ult", "%object", w.register("heap_start"))
        if manner == _POSITION or (manner == _MESSAGE and message_forms.never_changes(record)):
            with w.when(w.test("uge", mark, machine.PINNED) if manner == _POSITION else is_first_made):
                refer(packed_forms.AT_ADDRESS, "%object")
                w.jump("done")
        before = w.register("visits_before")
        with w.when(w.test("ugt", visit, before)):
            refer(packed_forms.SEEN_BEFORE, w.value(f"sub i64 {w.value(f'sub i64 {visit}, {before}')}, 1"))
            w.jump("done")
        marked = w.value(f"or i64 {cursors.next_visit(w)}, {w.value(f'and i64 {mark}, {machine.PINNED}')}")
        w.store(shadow, 8, marked, None)
        if manner == _MESSAGE:
            with w.when(is_first_made):
                refer(packed_forms.CHANGED_AT_ADDRESS, "%object")
                w.jump("contents")
        cursors.put_raw(w, 1, str(packed_forms.INLINE))
        w.start("contents")

    def _put_contents(self, w: Writer, address: str, of: Ref, manner: str, is_wanted: Callable[[str], bool]) -> None:
        record, shape = of.record, self._layout.shape(of.record)
        if record.is_vector and manner == _POSITION and is_wanted(SIZE):
            cursors.put_slot(w, 4, memory.Vector(w, address, of).size())
        for name in filter(is_wanted, shape.fields):
            is_set = memory.presence(w, address, record, name)
            if name in shape.presence:
                cursors.put_raw(w, 1, is_set)
            with w.when(w.test("ne", is_set, 0)):
                self._put(w, memory.load_field(w, address, record, name), shape.fields[name].type, manner)
        if record.is_vector and is_wanted(ITEMS):
            vector = memory.Vector(w, address, of)
            count = vector.size()
            if manner == _MESSAGE:
                cursors.put_slot(w, 4, count)
            elif self._is_copied(record):
                size = w.value(f"mul i64 {count}, {shape.stride}")
                packed = cursors.advance(w, size)
                w.branch(cursors.is_past_limit(w), "done", room := w.name("room"), is_unlikely=True)
                w.start(room)
                w.copy_bytes(packed, vector.pointer("0"), size)
                return
            with w.counting(count) as index:
                self._put(w, vector.load(index), shape.item.type, manner)
                if not (count.isdigit() and int(count) * shape.stride < _SURELY_FITS):
                    w.branch(cursors.is_past_limit(w), "done", more := w.name("more"), is_unlikely=True)
                    w.start(more)

    def _is_copied(self, record: HeapRecord) -> bool:
        return self.copies_items and record.cls is list and _is_flat(self._layout.shape(record).item.type)

    def _tidy(self, w: Writer, address: str, record: HeapRecord) -> None:
        with w.when(w.test("ne", w.register("tidies"), 0)):
            call(w, self._tidiers[record], [address])

    def _put_pinned(self, w: Writer, origins: int) -> None:
        for value, reference in self._staying:
            if reference.origins & origins:
                self._call(w, self._symbol(_PINNED, reference.record), str(self._image.address_of(value)))

    def _put_position(self, w: Writer) -> None:
        for value, reference in self._staying:
            if reference.record.root() in self._tidiers:
                self._tidy(w, str(self._image.address_of(value)), reference.record.root())
        self._put_pinned(w, -1)
        current = w.stack_slot("frame")
        w.put(current, w.register("frame"))
        w.start("frames")
        frame = w.get(current)
        with w.when(w.test("ne", frame, 0)):
            point = w.load(w.pointer(frame, POINT_AT), 8, "frame")
            cursors.put_slot(w, 4, point)

            def put_variables(variables: list[Type]) -> None:
                whole = Struct(tuple, tuple(variables))
                places = range(len(self._layout.widths(whole)))
                slots = [w.load(w.pointer(frame, VARIABLES_AT + 8 * place), 8, "frame") for place in places]
                self._put(w, slots, whole, _FRAME)

            _each(w, point, dict(enumerate(self._frames, 1)), 0, put_variables)
            w.put(current, w.load(w.pointer(frame, INNER_AT), 8, "frame"))
            w.jump("frames")
        cursors.put_slot(w, 4, "0")

    # Unpacking.

    def _take(self, w: Writer, of: Type, manner: str = _UNPACK) -> Slots:
        layout, count = self._layout, len(self._layout.widths(of))
        if count == 0:
            return []
        match of:
            case Struct(_, parts):
                return [slot for part in parts for slot in self._take(w, part, manner)]
            case Union(alternatives):
                tag = cursors.take_slot(w, 2)
                by_tag = {layout.tag(member): member for member in alternatives}
                return [tag, *_each(w, tag, by_tag, count - 1, lambda member: self._take(w, member, manner))]
            case Generator(instance):
                state_layout = layout.generator_state(instance)
                resumes_at = cursors.take_slot(w, 2) if len(state_layout.blocks) > 1 else "0"

                def take_variables(block: int) -> Slots:
                    state = [resumes_at, *["0"] * (count - 1)]
                    for name, held in instance.entries[block].items():
                        for place, slot in enumerate(self._take(w, held, manner)):
                            state[state_layout.places[name, place]] = slot
                    return state

                return _each(w, resumes_at, {block: block for block in state_layout.blocks}, count, take_variables)
            case Ref(record) if not record.root().is_made_in_play:
                return [cursors.take_raw(w, 4)]
            case Ref(record):
                return [self._take_call(w, self._symbol(manner, record))]
        return [cursors.take_slot(w, layout.widths(of)[0])]

    def _take_object(self, w: Writer, record: HeapRecord, manner: str) -> None:
        def visited(number: str) -> str:
            return w.as_pointer(w.value(f"add i64 {w.register('scratch')}, {w.value(f'shl i64 {number}, 2')}"))

        has_identity = record.cls not in _BY_VALUE or manner == _UNPACK_FRAME
        if has_identity:
            marker = cursors.take_raw(w, 1)
            with w.when(w.test("ne", marker, packed_forms.INLINE)):
                w.put(w.stack_slot("result"), number := cursors.take_raw(w, 4))
                with w.when(w.test("eq", marker, packed_forms.SEEN_BEFORE)):
                    w.put(w.stack_slot("result"), w.load(visited(number), 4, None))
                w.jump("done")
        count = cursors.take_slot(w, 4) if record.is_vector else 0
        address = memory.make(w, record, count, count)
        w.put(w.stack_slot("result"), address)
        if has_identity:
            number = w.value(f"sub i64 {w.register('visits')}, {w.register('visits_before')}")
            w.store(visited(number), 4, address, None)
            cursors.next_visit(w)
        self._take_contents(w, address, Ref(record, BY_RULES), lambda name: True)

    def _take_contents(self, w: Writer, address: str, of: Ref, is_wanted: Callable[[str], bool]) -> None:
        record, shape = of.record, self._layout.shape(of.record)
        for name in filter(is_wanted, shape.fields):
            is_set = cursors.take_raw(w, 1) if name in shape.presence else "1"
            with w.when(w.test("ne", is_set, 0)):
                memory.store_field(w, address, record, name, self._take(w, shape.fields[name].type))
        if record.is_vector and is_wanted(ITEMS):
            vector = memory.Vector(w, address, of)
            if self._is_copied(record):
                size = w.value(f"mul i64 {vector.size()}, {shape.stride}")
                w.copy_bytes(vector.pointer("0"), cursors.advance(w, size), size)
                return
            with w.counting(vector.size()) as index:
                vector.store(index, self._take(w, shape.item.type))

    def _take_one_pinned(self, w: Writer, of: Ref) -> None:
        if of.record.is_written(SIZE):
            memory.reserve(w, "%object", of.record, count := cursors.take_slot(w, 4))
            memory.set_header(w, "%object", SIZE_AT, count)
            if issubclass(of.record.cls, HASHED):
                memory.set_header(w, "%object", LINKED_AT, 0)
        self._take_contents(w, "%object", of, of.record.is_written)

    def _take_position(self, w: Writer) -> None:
        for value, reference in self._staying:
            self._call(w, self._symbol(_UNPACK_PINNED, reference.record), str(self._image.address_of(value)))
        w.fail_if(w.test("eq", w.register("reason"), machine.OUT_OF_MEMORY))
        link = w.stack_slot("link")
        w.put(link, str(register_address("frame")))
        w.start("frames")
        point = cursors.take_slot(w, 4)
        with w.when(w.test("ne", point, 0)):

            def take_variables(variables: list[Type]) -> None:
                slots = self._take(w, Struct(tuple, tuple(variables)), _UNPACK_FRAME)
                frame = memory.allocate(w, VARIABLES_AT + 8 * len(slots))
                for place, slot in enumerate([point, "0", *slots]):
                    w.store(w.pointer(frame, 8 * place), 8, slot, "frame")
                w.store(w.pointer(w.get(link)), 8, frame, None)
                w.put(link, w.value(f"add i64 {frame}, {INNER_AT}"))

            _each(w, point, dict(enumerate(self._frames, 1)), 0, take_variables)
            w.jump("frames")


def _is_flat(of: Type) -> bool:
    """Whether its slots mean the same wherever the objects that play has made lie."""
    if isinstance(of, Ref):
        return not of.record.root().is_made_in_play
    return not isinstance(of, Generator) and all(map(_is_flat, inner_types(of)))


def _each(w: Writer, subject: str, keys: dict[int, Key], count: int, case: Callable[[Key], Slots | None]) -> Slots:
    if len(keys) <= 1:
        return padded([slot for key in keys.values() for slot in case(key) or []], count)
    cases = [([number], partial(lambda key: padded(case(key) or [], count), key)) for number, key in keys.items()]
    return w.cases(subject, cases, count, is_total=True)
