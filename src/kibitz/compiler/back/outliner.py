"""Writes the functions that outline values and positions, and that work out a value's key."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from kibitz.compiler import machine, outline
from kibitz.compiler.back import memory
from kibitz.compiler.back.conversion import payload, split
from kibitz.compiler.back.layout import INNER_AT, POINT_AT, VARIABLES_AT
from kibitz.compiler.back.outline_shapes import Frame, ObjectShapes, roots_of
from kibitz.compiler.back.writer import Function, Module, Slots, Writer, call
from kibitz.compiler.infer.typed import Expr, Instance, Invoke
from kibitz.compiler.infer.types import (
    BY_RULES,
    Const,
    Generator,
    HeapRecord,
    Number,
    Ref,
    Struct,
    Symbols,
    Type,
    Union,
    is_tuple,
)
from kibitz.compiler.intrinsics import Box, Cell, Unbound
from kibitz.compiler.outline import NO_STEP, Legend, Root, Token
from kibitz.rules.records import offset_of, size_of
from kibitz.rules.seen import Opaque

# A position takes in all that can change. A value only names the objects from before play.
KEY, VALUE, POSITION = "key", "value", "position"

_AT = "at"
_NUMBERS = {int: outline.NUMBER, bool: outline.TRUTH, float: outline.REAL}
_SPREAD, _MIX = 0x632BE59BD9B4E019, -7046029254386353131


class _Walk(NamedTuple):
    w: Writer
    manner: str
    depth: str  # how many more objects may be entered


class Outliner:
    def __init__(self, module: Module, function_of: Callable[[Instance], Function]) -> None:
        self._module, self._function_of, self._layout = module, function_of, module.layout
        self.shapes = ObjectShapes(self._layout)
        self.frames: dict[int, Frame] = {}  # by their points
        self._labels: list[Any] = []
        self._label_numbers: dict[Hashable, int] = {}
        self._symbols: dict[tuple[str, HeapRecord], str] = {}
        self._unwritten: list[tuple[str, HeapRecord]] = []
        self._hooks: dict[HeapRecord, Function] = {}
        self._game: Ref | None = None

    def key(self, w: Writer, slots: Slots, of: Type) -> str:
        return self._put(_Walk(w, KEY, str(outline.DEEPEST_VALUE)), slots, of, NO_STEP)

    def value(self, w: Writer, slots: Slots, of: Type, at: str, manner: str) -> str:
        """Gives the index after its last token."""
        w.put(w.stack_slot(_AT), at)
        self._put(_Walk(w, manner, str(outline.DEEPEST_VALUE)), slots, of, NO_STEP)
        return w.get(w.stack_slot(_AT))

    def position(self, w: Writer, game: Ref, hooks: tuple[Expr, ...]) -> str:
        """Each hook outlines the objects of one record, in place of their fields."""
        self._game = game
        for hook in hooks:
            if isinstance(hook, Invoke):
                (holder,) = (each.type for each in hook.arguments if isinstance(each.type, Ref) and not each.type.known)
                self._hooks[holder.record.root()] = self._function_of(hook.instance)
        return w.value("call fastcc i64 @outline.position(ptr %m, i64 0, i64 0, i64 0, i64 0)")

    def finish(self) -> None:
        if self._game is not None:
            with self._function("@outline.position") as w:
                self._put_position(_Walk(w, POSITION, str(outline.DEEPEST_POSITION)), self._game)
        while self._unwritten:
            manner, record = self._unwritten.pop()
            with self._function(self._symbols[manner, record]) as w:
                self._put_object(_Walk(w, manner, w.value("sub i64 %depth, 1")), record)

    def legend(self) -> Legend:
        return Legend(self._labels, self._module.image.originals() if self._labels else {})

    def _label(self, value: Any, identity: Any = None) -> int:
        if isinstance(value, Enum):
            return self._first_member(type(value)) + self._layout.word(value)
        identity = identity or (type(value), value)
        if identity not in self._label_numbers:
            self._label_numbers[identity] = len(self._labels)
            self._labels.append(value)
        return self._label_numbers[identity]

    def _first_member(self, cls: type) -> int:
        if (Enum, cls) not in self._label_numbers:
            self._label_numbers[Enum, cls] = len(self._labels)
            self._labels += self._layout.enum_members(cls)
        return self._label_numbers[Enum, cls]

    # A function for a key returns that. The others return the index after their last token.

    @contextmanager
    def _function(self, symbol: str) -> Iterator[Writer]:
        w = Writer(self._module)
        w.put(w.stack_slot(_AT), "%at")
        yield w
        w.start("done")
        w.end(f"ret i64 {w.get(w.stack_slot(_AT))}")
        text = w.definition("i64", ["i64 %at", "i64 %object", "i64 %step", "i64 %depth"], "noinline" * (w.work > 60))
        self._module.definitions.append(text.replace("@@", symbol))

    def _call(self, walk: _Walk, record: HeapRecord, address: str, step: int | str) -> str:
        w, key = walk.w, (walk.manner, record.root())
        if key not in self._symbols:
            self._symbols[key] = self._module.new_symbol(f"outline.{walk.manner}")
            self._unwritten.append(key)
        at = "0" if walk.manner == KEY else w.get(w.stack_slot(_AT))
        arguments = f"i64 {at}, i64 {address}, i64 {step}, i64 {walk.depth}"
        result = w.value(f"call fastcc i64 {self._symbols[key]}(ptr %m, {arguments})")
        if walk.manner == KEY:
            return result
        w.put(w.stack_slot(_AT), result)
        return w.load(_field(w, at, "key"), 8, "buffer")

    # Each of these gives the value's key.

    def _put(self, walk: _Walk, slots: Slots, of: Type, step: int | str) -> str:
        w, layout = walk.w, self._layout
        match of:
            case Const(value) if type(value) in _NUMBERS or type(value) is str:
                return _leaf(walk, _NUMBERS.get(type(value), outline.TEXT), step, str(layout.word(value)))
            case Const(value) if value is Unbound:
                return _leaf(walk, outline.LABEL, step, str(self._label(outline.UNSET)))
            case Const(value):
                is_plain = value is None or isinstance(value, Enum)
                shown = value if is_plain else Opaque(str(getattr(value, "__name__", type(value).__name__)))
                return _leaf(walk, outline.LABEL, step, str(self._label(shown, id(value))))
            case Number(cls):
                return _leaf(walk, _NUMBERS[cls], step, slots[0])
            case Symbols(cls) if cls is not str:
                return _leaf(walk, outline.LABEL, step, w.value(f"add i64 {slots[0]}, {self._first_member(cls)}"))
            case Symbols(_, _, unmade_at) if not unmade_at:
                return _leaf(walk, outline.TEXT, step, slots[0])
            case Struct(cls, parts):
                is_value = is_tuple(of) or cls is range
                label = self._label(cls) if is_value else self._label(Opaque(getattr(cls, "name", "function")), cls)
                with _holding(walk, outline.TUPLE if is_value else outline.OPAQUE, step, str(label)) as add:
                    for held, part in zip(split(layout, slots, of), parts, strict=True):
                        add(self._put(walk, held, part, NO_STEP))
                return add(None)
            case Union(alternatives):
                cases = [
                    ([layout.tag(each)], partial(self._put_as_slots, walk, payload(layout, slots, each), each, step))
                    for each in alternatives
                ]
                return w.cases(slots[0], cases, 1, is_total=True)[0]
            case Generator(instance):
                return self._put_generator(walk, slots, instance, step)
            case Ref(record):
                address = slots[0] if slots else str(self._module.image.address(of, of))
                by_address = self.shapes.goes_by_address(record, in_position=walk.manner == POSITION)
                if by_address and (walk.manner == KEY or self.shapes.is_constant(record)):
                    return _leaf(walk, outline.CONSTANT, step, address)
                return self._call(walk, record, address, step)
        # A string that nothing looks at is never made.
        return _leaf(walk, outline.LABEL, step, str(self._label(Opaque("text"))))

    def _put_as_slots(self, walk: _Walk, slots: Slots, of: Type, step: int | str) -> Slots:
        return [self._put(walk, slots, of, step)]

    def _put_generator(self, walk: _Walk, slots: Slots, instance: Instance, step: int | str) -> str:
        layout, state = self._layout, self._layout.generator_state(instance)
        with _holding(walk, outline.OPAQUE, step, str(self._label(Opaque("iterator")))) as add:

            def put_variables(block: int) -> Slots:
                add(_leaf(walk, outline.NUMBER, NO_STEP, str(block)))
                for name, held in instance.entries[block].items():
                    places = range(len(layout.widths(held)))
                    add(self._put(walk, [slots[state.places[name, place]] for place in places], held, NO_STEP))
                return []

            cases = [([block], partial(put_variables, block)) for block in state.blocks]
            walk.w.cases(slots[0] if len(cases) > 1 else "0", cases, 0, is_total=True)
        return add(None)

    def _put_object(self, walk: _Walk, record: HeapRecord) -> None:
        w, shapes = walk.w, self.shapes

        def finish(key: str) -> None:
            if walk.manner == KEY:
                w.put(w.stack_slot(_AT), key)
            w.jump("done")

        with w.when(w.test("slt", walk.depth, 0), is_unlikely=True):
            finish(_leaf(walk, outline.LABEL, "%step", str(self._label(Opaque("more")))))
        if walk.manner != KEY and shapes.has_identity(record):
            self._mention_if_met(walk, record)
        if shapes.goes_by_address(record, in_position=walk.manner == POSITION):
            finish(_leaf(walk, outline.CONSTANT, "%step", "%object"))
        elif walk.manner == POSITION and record in self._hooks:
            self._call_hook(walk, record)
        elif record.cls in (Cell, Box) or shapes.has_hook(record):
            self._put_wrapped(walk, record, finish)
        else:
            finish(self._put_contents(walk, record))

    def _mention_if_met(self, walk: _Walk, record: HeapRecord) -> None:
        w = walk.w
        shadow = w.as_pointer(w.value(f"add i64 {w.register('shadow')}, %object"))
        mark, first = w.load(shadow, 8, None), w.register("first_outlined")
        index = w.value(f"sub i64 {w.value(f'and i64 {mark}, {machine.PINNED - 1}')}, {first}")
        with w.when(w.test("ult", index, 2 * outline.MOST_TOKENS)):
            key = self._put(walk._replace(manner=KEY), ["%object"], Ref(record, BY_RULES), NO_STEP)
            _leaf(walk, outline.MENTION, "%step", index, key)
            w.jump("done")
        if walk.manner == POSITION:
            _mark(w, "%object")

    def _call_hook(self, walk: _Walk, record: HeapRecord) -> None:
        w = walk.w
        # A loop over a pile holds the pile's own list.
        for name, row in self._layout.shape(record).fields.items():
            if isinstance(row.type, Ref) and row.type.record.is_vector:
                slots = memory.load_field(w, "%object", record, name)
                _mark(w, slots[0] if slots else str(self._module.image.address(row.type, row.type)))
        failed, (end,) = call(w, self._hooks[record], ["%object", "%at"])
        w.store(_field(w, "%at", "step"), 8, "%step", "buffer")
        w.put(w.stack_slot(_AT), w.value(f"select i1 {failed or 'false'}, i64 {outline.MOST_TOKENS}, i64 {end}"))

    def _put_wrapped(self, walk: _Walk, record: HeapRecord, finish: Callable[[str], None]) -> None:
        """A cell or a box is no more than what it holds. What a pile holds is for its hook alone."""
        w, fields = walk.w, self._layout.shape(record).fields
        for name in () if self.shapes.has_hook(record) else fields:
            with w.when(w.test("ne", memory.presence(w, "%object", record, name), 0)):
                finish(self._put(walk, memory.load_field(w, "%object", record, name), fields[name].type, "%step"))
        finish(
            _leaf(
                walk,
                outline.LABEL,
                "%step",
                str(self._label(Opaque(record.cls.__name__) if self.shapes.has_hook(record) else outline.UNSET)),
            )
        )

    def _put_contents(self, walk: _Walk, record: HeapRecord) -> str:
        w, shape, kind = walk.w, self._layout.shape(record), self.shapes.kind_of(record)
        vector = memory.Vector(w, "%object", Ref(record, BY_RULES)) if record.is_vector else None
        is_counted = vector is not None and kind != outline.TUPLE
        value = vector.size() if vector and is_counted else str(self._label(record.cls))
        own_key = None
        if walk.manner == POSITION and self.shapes.has_identity(record):
            own_key = "0" if vector else self._put(walk._replace(manner=KEY), ["%object"], Ref(record, 0), NO_STEP)
        with _holding(walk, kind, "%step", value, own_key) as add:
            for name in self.shapes.fields_of(record, in_position=walk.manner == POSITION):
                with w.when(w.test("ne", memory.presence(w, "%object", record, name), 0)):
                    slots = memory.load_field(w, "%object", record, name)
                    add(self._put(walk, slots, shape.fields[name].type, self._label(name)))
            if vector is not None:
                with w.counting(vector.size()) as index:
                    add(self._put(walk, vector.load(index) if shape.item.widths else [], shape.item.type, NO_STEP))
                    _leave_if_full(walk)
        return add(None)

    def _put_position(self, walk: _Walk, game: Ref) -> None:
        w = walk.w
        self._put(walk, [], game, self._label(Root(outline.GAME)))
        # An object is listed where it is first met, which had better be under a name that is in use.
        for roles in ((outline.PLACE, outline.LIVE), (outline.PENDING,), (outline.LOOP_VARIABLE, outline.CAPTURED)):
            current, again = w.stack_slot("frame"), w.name("frames")
            w.put(current, w.register("frame"))
            w.start(again)
            frame = w.get(current)
            with w.when(w.test("ne", frame, 0)):
                point = w.load(w.pointer(frame, POINT_AT), 8, "frame")
                shown = [(number, each) for number, each in self.frames.items() if roots_of(each, roles)]
                cases = [([number], partial(self._put_frame, walk, frame, each, roles)) for number, each in shown]
                w.cases(point, [*cases, ([0], list)], 0, is_total=True)
                _leave_if_full(walk)
                w.put(current, w.load(w.pointer(frame, INNER_AT), 8, "frame"))
                w.jump(again)

    def _put_frame(self, walk: _Walk, address: str, frame: Frame, roles: tuple[int, ...]) -> Slots:
        w, offset, slots = walk.w, VARIABLES_AT, {}
        for name, of in frame.variables.items():
            places = [offset + 8 * place for place in range(len(self._layout.widths(of)))]
            slots[name], offset = places, offset + 8 * len(places)
        for root, variable in roots_of(frame, roles):
            if variable is None:
                _leaf(walk, outline.STOP, self._label(root), str(self._label(frame.stop)))
            else:
                held = [w.load(w.pointer(address, place), 8, "frame") for place in slots[variable]]
                self._put(walk, held, frame.variables[variable], self._label(root))
        return []


def _field(w: Writer, index: str, name: str) -> str:
    token = w.value(f"add i64 {w.register('tokens')}, {w.value(f'mul i64 {index}, {8 * size_of(Token)}')}")
    return w.pointer(8 * offset_of(Token, name), base=w.as_pointer(token))


def _mark(w: Writer, address: str) -> None:
    """Note that the object is met at the function's first token."""
    shadow = w.as_pointer(w.value(f"add i64 {w.register('shadow')}, {address}"))
    pin = w.value(f"and i64 {w.load(shadow, 8, None)}, {machine.PINNED}")
    visit = w.value(f"add i64 {w.register('first_outlined')}, %at")
    w.store(shadow, 8, w.value(f"or i64 {visit}, {pin}"), None)


def _mixed(w: Writer, key: str | int, word: str) -> str:
    product = w.value(f"mul i64 {w.value(f'xor i64 {key}, {word}')}, {_MIX}")
    return w.value(f"xor i64 {product}, {w.value(f'lshr i64 {product}, 32')}")


def _first_key(w: Writer, kind: int, value: str) -> str:
    """Whoever needs its bits to be well spread has to mix them."""
    return w.value(f"xor i64 {(kind + 1) * _SPREAD % 2**63}, {value}")


def _begin(w: Writer, kind: int, step: int | str, value: str) -> str:
    at = w.get(w.stack_slot(_AT))
    w.put(w.stack_slot(_AT), w.value(f"add i64 {at}, 1"))
    for name, word in (("kind", kind), ("step", step), ("value", value)):
        w.store(_field(w, at, name), 8, word, "buffer")
    return at


def _end(w: Writer, at: str, key: str) -> None:
    w.store(_field(w, at, "key"), 8, key, "buffer")
    w.store(_field(w, at, "end"), 8, w.get(w.stack_slot(_AT)), "buffer")


def _leaf(walk: _Walk, kind: int, step: int | str, value: str, key: str | None = None) -> str:
    key = key or _first_key(walk.w, kind, value)
    if walk.manner != KEY:
        _end(walk.w, _begin(walk.w, kind, step, value), key)
    return key


@contextmanager
def _holding(
    walk: _Walk, kind: int, step: int | str, value: str, own_key: str | None = None
) -> Iterator[Callable[[str | None], str]]:
    """Around a value's parts. It yields a function that mixes a part's key in, and gives the key so far."""
    w, key = walk.w, walk.w.stack_slot(object())
    w.put(key, own_key or _mixed(w, _SPREAD, _first_key(w, kind, value)))

    def add(part: str | None) -> str:
        if part is not None and own_key is None:
            w.put(key, _mixed(w, w.get(key), part))
        return w.get(key)

    at = None if walk.manner == KEY else _begin(w, kind, step, value)
    yield add
    if at is not None:
        _end(w, at, w.get(key))


def _leave_if_full(walk: _Walk) -> None:
    if walk.manner != KEY:
        w = walk.w
        is_full = w.test("sge", w.get(w.stack_slot(_AT)), outline.MOST_TOKENS)
        w.branch(is_full, "done", more := w.name("more"), is_unlikely=True)
        w.start(more)
