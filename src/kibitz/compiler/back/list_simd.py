"""Instructions that work on several items of a vector at once.

A game's lists are short, and their lengths are up to chance. So a loop over one costs less in its steps than in the
mispredicted branch that ends it, and one wide instruction has no such branch. A wide load may run past a vector's
end, by less than `machine.OVERRUN` bytes, and those lanes are masked. A wide store stays within the capacity.

A load must wait if it is wider than a store that it overlaps, and that has not reached the cache. So a vector of
bytes is added to a word at a time, and is read as one word while it fits in one.
"""

from collections.abc import Iterator

from kibitz.compiler.back import conversion, effects
from kibitz.compiler.back.bounds import WIDEST_STORE
from kibitz.compiler.back.context import FunctionContext, emits
from kibitz.compiler.back.instructions import as_word, low_bits
from kibitz.compiler.back.layout import HASHED, Layout, RecordLayout, member_for
from kibitz.compiler.back.memory import ITEMS_ALIAS, Vector
from kibitz.compiler.back.writer import STORAGE, Writer
from kibitz.compiler.infer.list_simd import ANYTHING
from kibitz.compiler.infer.typed import Expr, Primitive
from kibitz.compiler.infer.types import INT, NONE, Const, Ref, Struct, Type, Union
from kibitz.compiler.simd_intrinsics import ROW_LANES

_ROW_MASK = f"<{ROW_LANES} x i1>"
_WIDEST_REPEATED = 16  # bytes in an item; a few more than there are may be loaded


@emits
def _may_repeat(f: FunctionContext, w: Writer, p: Primitive, vector: Expr) -> str:
    is_narrow = f.shape(vector).stride <= _WIDEST_REPEATED
    return str(int(is_narrow and effects.is_a_small_read(p.detail) and effects.is_plainly_ordered(p.detail.type)))


def _lanes(shape: RecordLayout, is_long: bool) -> int:
    return {0: 32, 1: 32 if is_long else 8, 2: 16, 4: 16, 8: 8 if is_long else 4}.get(shape.stride, 4)


@emits
def _lane_count(f: FunctionContext, w: Writer, p: Primitive, vector: Expr) -> str:
    return str(_lanes(f.shape(vector), p.detail))


@emits
def _equal_lanes(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, index: Expr, wanted: Expr) -> str:
    """A bit for each item from `index` on that equals the wanted one."""
    items, first, shape = f.vector(vector), f.word(index), f.shape(vector)
    lanes, unit = _lanes(shape, p.detail), min(shape.stride, 8)
    places = iter(zip(shape.item.offsets, shape.item.widths, strict=True))
    patterns: dict[int, tuple[str, int]] = {}  # for each word of an item: what it should hold, and in which bits
    can_match = "true"
    for held, word, its_width in _pairs(w, shape.item.type, wanted.type, iter(f.slots(wanted))):
        if word is None:
            for _ in w.layout.widths(held):
                next(places)
            continue
        if not w.layout.widths(held):
            test = w.test("eq", word, _constant_word(w, held))
        else:
            offset, width = next(places)
            which, shift, ones = offset // 8, 8 * (offset % 8), (1 << 8 * width) - 1
            test = w.test("ule", word, ones) if width < its_width else "true"
            pattern, mask = patterns.get(which, ("0", 0))
            patterns[which] = w.value(f"or i64 {pattern}, {w.value(f'shl i64 {word}, {shift}')}"), mask | ones << shift
        can_match = w.value(f"and i1 {can_match}, {test}")
    equal = "splat (i1 true)"
    if patterns:
        lane, words = f"i{8 * unit}", shape.stride // unit
        whole, column = f"<{lanes * words} x {lane}>", f"<{lanes} x {lane}>"
        loaded = _load(w, whole, items.pointer(first), items)
        for which, (pattern, mask) in patterns.items():
            picked = ", ".join(f"i32 {item * words + which}" for item in range(lanes))
            part = w.value(f"shufflevector {whole} {loaded}, {whole} poison, <{lanes} x i32> <{picked}>")
            part = w.value(f"and {column} {part}, splat ({lane} {_signed(mask, unit)})")
            same = w.value(f"icmp eq {column} {part}, {_splat(w, pattern, lanes, unit)}")
            equal = w.value(f"and <{lanes} x i1> {equal}, {same}")
    bits = w.value(f"zext i{lanes} {w.value(f'bitcast <{lanes} x i1> {equal} to i{lanes}')} to i64")
    return w.value(f"select i1 {can_match}, i64 {bits}, i64 0")


def _pairs(w: Writer, held: Type, wanted: Type, slots: Iterator[str]) -> Iterator[tuple[Type, str | None, int]]:
    """Each part of an item, with the word and the width of that part of the wanted value, unless any will do."""
    if wanted == ANYTHING:
        yield held, None, 0
    elif isinstance(held, Union):
        member = member_for(wanted, held)
        yield INT, str(w.layout.tag(member)), 0
        if wanted != NONE:
            yield from _pairs(w, member, wanted, slots)
    elif isinstance(held, Struct) and isinstance(wanted, Struct):
        for ours, theirs in zip(held.parts, wanted.parts, strict=True):
            yield from _pairs(w, ours, theirs, slots)
    elif widths := w.layout.widths(wanted):
        yield held, next(slots), widths[0]
    else:
        yield held, str(_constant_word(w, wanted)), 8


def _constant_word(w: Writer, of: Type) -> int:
    if isinstance(of, Ref):
        return w.module.image.address(of, of)
    assert isinstance(of, Const)
    return w.layout.word(of.value)


@emits
def _first_bytes(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, index: Expr, count: Expr) -> str:
    """A word of `count` bytes from `index` on, which are 7 at most. The others are 255 if it is filled, or else 0."""
    items, is_filled = f.vector(vector), p.detail
    word = _load_word(w, items.pointer(f.word(index)), items)
    mask = low_bits(w, w.value(f"shl i64 {f.word(count)}, 3"))
    return w.value(f"or i64 {word}, {w.value(f'xor i64 {mask}, -1')}" if is_filled else f"and i64 {word}, {mask}")


@emits
def _store_first_bytes(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, word: Expr) -> None:
    """Any vector's items begin a word of their own."""
    items = f.vector(vector)
    w.store(items.pointer("0"), 8, f.word(word), items.alias)


@emits
def _store_last(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, index: Expr, item: Expr) -> None:
    """Store an item that has none after it."""
    held = f.shape(vector).item.type
    if not (slots := f.slots_as(item, held)):
        return
    items, place = f.vector(vector), f.word(index)
    if items.shape.stride != 1:
        items.store(place, slots)
    else:
        after = w.name("after")
        with w.when(w.test("uge", place, 8), is_unlikely=True):
            items.store(place, slots)
            w.jump(after)
        pointer, shift = items.pointer("0"), w.value(f"shl i64 {place}, 3")
        kept = w.value(f"and i64 {_load_word(w, pointer, items)}, {low_bits(w, shift)}")
        w.store(pointer, 8, w.value(f"or i64 {kept}, {w.value(f'shl i64 {slots[0]}, {shift}')}"), items.alias)
        w.start(after)
    f.note_store(f.word(vector), held)


@emits
def _has_room_for_row(f: FunctionContext, w: Writer, p: Primitive, vector: Expr) -> str:
    return as_word(w, _holds_a_row(w, f.vector(vector)))


def _holds_a_row(w: Writer, items: Vector) -> str:
    return w.test("sge", items.room("0"), ROW_LANES * items.shape.stride)


@emits
def _insert_by_lanes(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, item: Expr) -> str:
    items, row = f.vector(vector), _row_type(f.shape(vector))
    pointer, new = items.pointer("0"), _splat(w, f.word(item), ROW_LANES, items.shape.stride)
    old = _load(w, row, pointer, items)
    is_before = w.value(f"icmp ule {row} {old}, {new}")
    is_before = w.value(f"and {_ROW_MASK} {is_before}, {_lanes_below(w, items.size(), items)}")
    raised = _shifted(w, row, old, -1)
    suffix = f"v{ROW_LANES}i{8 * items.shape.stride}"
    later = w.intrinsic(row, f"umax.{suffix}", (row, raised), (row, new))
    _store_row(w, items, pointer, w.value(f"select {_ROW_MASK} {is_before}, {row} {old}, {row} {later}"))
    bits = w.value(f"zext i{ROW_LANES} {w.value(f'bitcast {_ROW_MASK} {is_before} to i{ROW_LANES}')} to i64")
    return w.intrinsic("i64", "ctpop.i64", ("i64", bits))


def _row_type(shape: RecordLayout) -> str:
    return f"<{ROW_LANES} x i{8 * shape.stride}>"


def _lanes_below(w: Writer, count: str, items: Vector) -> str:
    unit = items.shape.stride
    numbers = ", ".join(f"i{8 * unit} {lane}" for lane in range(ROW_LANES))
    return w.value(f"icmp sgt {_row_type(items.shape)} {_splat(w, count, ROW_LANES, unit)}, <{numbers}>")


def _shifted(w: Writer, row: str, lanes: str, step: int) -> str:
    """Each lane gets the one `step` further on, or else 0."""
    order = ", ".join(f"i32 {lane + step if lane + step >= 0 else ROW_LANES}" for lane in range(ROW_LANES))
    return w.value(f"shufflevector {row} {lanes}, {row} zeroinitializer, <{ROW_LANES} x i32> <{order}>")


def _store_row(w: Writer, items: Vector, pointer: str, lanes: str) -> None:
    w.do(f"store {_row_type(items.shape)} {lanes}, ptr {pointer}, align 1{w.module.alias_tag(items.alias)}")


@emits
def _drop_item(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, index: Expr, last_index: Expr) -> None:
    """Move the items after `index` down by one."""
    items, place, last = f.vector(vector), f.word(index), f.word(last_index)
    after = w.name("after")
    if items.shape.stride == 1:
        with w.when(w.test("ult", last, 8)):
            pointer = items.pointer("0")
            word, below = _load_word(w, pointer, items), low_bits(w, w.value(f"shl i64 {place}, 3"))
            above = w.value(f"and i64 {w.value(f'lshr i64 {word}, 8')}, {w.value(f'xor i64 {below}, -1')}")
            w.store(pointer, 8, w.value(f"or i64 {w.value(f'and i64 {word}, {below}')}, {above}"), items.alias)
            w.jump(after)
    elif items.shape.stride in (2, 4):
        with w.when(w.value(f"and i1 {w.test('ult', last, ROW_LANES)}, {_holds_a_row(w, items)}")):
            pointer, row = items.pointer("0"), _row_type(items.shape)
            old, stays = _load(w, row, pointer, items), _lanes_below(w, place, items)
            lowered = _shifted(w, row, old, 1)
            _store_row(w, items, pointer, w.value(f"select {_ROW_MASK} {stays}, {row} {old}, {row} {lowered}"))
            w.jump(after)
    _copy_forwards(w, items, place, items, w.value(f"add i64 {place}, 1"), w.value(f"sub i64 {last}, {place}"))
    w.start(after)


def _load_word(w: Writer, pointer: str, vector: Vector) -> str:
    return w.load(pointer, 8, vector.alias, is_aligned=False)


@emits
def _copy_items(
    f: FunctionContext, w: Writer, p: Primitive, to: Expr, at: Expr, source: Expr, start: Expr, count: Expr
) -> None:
    """What lies after the last copied item is lost."""
    copy = _copy_reversed if p.detail else _copy_forwards
    copy(w, f.vector(to), f.word(at), f.vector(source), f.word(start), f.word(count))
    f.note_store(f.word(to), f.shape(to).item.type)


def _copy_forwards(w: Writer, to: Vector, at: str, source: Vector, start: str, count: str) -> None:
    """Within one vector, items may move down."""
    if not to.shape.item.widths:
        return
    if not _hold_alike(w.layout, to.shape, source.shape):
        with w.counting(count) as step:
            _copy_item(w, to, w.value(f"add i64 {at}, {step}"), source, w.value(f"add i64 {start}, {step}"))
        return
    target, origin = to.pointer(at), source.pointer(start)
    size = w.value(f"mul i64 {count}, {to.shape.stride}")
    room = to.room(at)
    # The entries of a dict or a set take their links with them.
    wide, widest = (STORAGE, STORAGE) if issubclass(to.record.cls, HASHED) else (to.alias, ITEMS_ALIAS)
    after = w.name("after")
    if to.shape.stride == 1:
        with w.when(w.test("ult", w.value(f"add i64 {w.value(f'add i64 {at}, {count}')}, -1"), 7)):
            first, shift = to.pointer("0"), w.value(f"shl i64 {at}, 3")
            kept = w.value(f"and i64 {_load_word(w, first, to)}, {low_bits(w, shift)}")
            added = w.value(f"shl i64 {_load_word(w, origin, source)}, {shift}")
            w.store(first, 8, w.value(f"or i64 {kept}, {added}"), to.alias)
            w.jump(after)
    for chunk in (8, WIDEST_STORE) if to.shape.stride == 1 else (WIDEST_STORE,):
        with w.when(w.value(f"and i1 {w.test('ule', size, chunk)}, {w.test('sge', room, chunk)}")):
            row = "i64" if chunk == 8 else f"<{chunk} x i8>"
            w.do(f"store {row} {_load(w, row, origin, source)}, ptr {target}, align 1{w.module.alias_tag(wide)}")
            w.jump(after)
    w.do(f"call fastcc void {_move_bytes(w)}(ptr {target}, ptr {origin}, i64 {size}){w.module.alias_tag(widest)}")
    w.start(after)


def _copy_reversed(w: Writer, to: Vector, at: str, source: Vector, start: str, count: str) -> None:
    stride, end, after = to.shape.stride, w.value(f"add i64 {start}, {count}"), w.name("after")
    if not to.shape.item.widths:
        return
    if stride in (1, 2, 4, 8) and _hold_alike(w.layout, to.shape, source.shape):
        lanes, room = WIDEST_STORE // stride, to.room(at)
        with w.when(w.value(f"and i1 {w.test('ule', count, lanes)}, {w.test('sge', room, WIDEST_STORE)}")):
            row, order = f"<{lanes} x i{8 * stride}>", ", ".join(f"i32 {lane}" for lane in range(lanes)[::-1])
            # This load ends with the last item. The registers lie before every vector, so it starts within the block.
            first = w.pointer(-WIDEST_STORE, base=source.pointer(end))
            tag = w.module.alias_tag(to.alias)
            loaded = _load(w, row, first, source)
            turned = w.value(f"shufflevector {row} {loaded}, {row} poison, <{lanes} x i32> <{order}>")
            w.do(f"store {row} {turned}, ptr {to.pointer(at)}, align 1{tag}")
            w.jump(after)
    last = w.value(f"sub i64 {end}, 1")
    with w.counting(count) as step:
        _copy_item(w, to, w.value(f"add i64 {at}, {step}"), source, w.value(f"sub i64 {last}, {step}"))
    w.start(after)


def _copy_item(w: Writer, to: Vector, at: str, source: Vector, index: str) -> None:
    to.store(at, conversion.convert(w, source.load(index), source.shape.item.type, to.shape.item.type))


def _hold_alike(layout: Layout, ours: RecordLayout, theirs: RecordLayout) -> bool:
    return ours.stride == theirs.stride and _lie_alike(layout, theirs.item.type, ours.item.type)


def _move_bytes(w: Writer) -> str:
    w.module.declare("void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)")
    body = "call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %source, i64 %size, i1 false)\nret void"
    return w.module.define(
        "move", f"define internal fastcc void @@(ptr %to, ptr %source, i64 %size) nounwind noinline {{\n{body}\n}}"
    )


def _lie_alike(layout: Layout, ours: Type, theirs: Type) -> bool:
    """Whether a value has the same bytes in both types. `theirs` holds `ours`."""
    if layout.widths(ours) != layout.widths(theirs):
        return False
    if isinstance(ours, Struct) and isinstance(theirs, Struct):
        return all(_lie_alike(layout, a, b) for a, b in zip(ours.parts, theirs.parts, strict=True))
    return ours == theirs or (type(ours) is type(theirs) and not isinstance(ours, Union))


def _load(w: Writer, row: str, pointer: str, vector: Vector) -> str:
    return w.value(f"load {row}, ptr {pointer}, align 1{w.module.alias_tag(vector.alias)}")


def _splat(w: Writer, word: str, lanes: int, unit: int) -> str:
    lane = f"i{8 * unit}"
    row = f"<{lanes} x {lane}>"
    narrow = word if unit == 8 else w.value(f"trunc i64 {word} to {lane}")
    first = w.value(f"insertelement {row} poison, {lane} {narrow}, i64 0")
    return w.value(f"shufflevector {row} {first}, {row} poison, <{lanes} x i32> zeroinitializer")


def _signed(bits: int, unit: int) -> int:
    return bits - (bits >> (8 * unit - 1) << 8 * unit)
