"""Instructions for the primitives of the typed IR."""

from kibitz.compiler import machine
from kibitz.compiler.back import instructions, list_simd, memory, outliner  # noqa: F401 (list_simd registers its emitters)
from kibitz.compiler.back.context import EMITTERS, FunctionContext, emits, reference_of
from kibitz.compiler.back.image import START
from kibitz.compiler.back.layout import LINKED_AT, SIZE_AT
from kibitz.compiler.back.writer import STORAGE, Slots, Writer, call, register_address
from kibitz.compiler.infer.typed import Expr, Primitive
from kibitz.compiler.infer.types import Const, Ref, Union, with_addresses


def emit(f: FunctionContext, primitive: Primitive) -> Slots:
    result = EMITTERS[primitive.name](f, f.w, primitive, *primitive.arguments)
    return [result] if isinstance(result, str) else result or []


def _constant(value: Expr) -> int:
    assert isinstance(value.type, Const)
    return int(value.type.value)


@emits
def _machine(f: FunctionContext, w: Writer, p: Primitive, *operands: Expr) -> str:
    return instructions.instruction(w, p.detail, [f.word(operand) for operand in operands])


@emits
def _ignore(f: FunctionContext, w: Writer, p: Primitive, *values: Expr) -> None:
    for value in values:
        f.slots(value)


@emits
def _select(f: FunctionContext, w: Writer, p: Primitive, test: Expr, if_true: Expr, if_false: Expr) -> Slots:
    holds = w.test("ne", f.word(test), 0)
    pairs = zip(f.slots_as(if_true, p.type), f.slots_as(if_false, p.type), strict=True)
    return [w.value(f"select i1 {holds}, i64 {ours}, i64 {theirs}, !unpredictable !{{}}") for ours, theirs in pairs]


@emits
def _new(f: FunctionContext, w: Writer, p: Primitive, *values: Expr) -> str:
    record = reference_of(p).record
    shape = w.layout.shape(record)
    if record.is_vector:
        return memory.make_with_items(w, record, [f.slots_as(value, shape.item.type) for value in values])
    address = memory.make_with_items(w, record, [])
    for name, value in zip(p.detail, values, strict=True):
        memory.store_field(w, address, record, name, f.slots_as(value, shape.fields[name].type))
    return address


@emits
def _new_like(f: FunctionContext, w: Writer, p: Primitive, original: Expr) -> str:
    return memory.duplicate(w, f.word(original), reference_of(p).record)


@emits
def _lend(f: FunctionContext, w: Writer, p: Primitive, original: Expr) -> str:
    record = reference_of(p).record.root()
    return memory.duplicate(w, f.word(original), record) if record.is_touched_by_strategy else f.word(original)


@emits
def _address_of(f: FunctionContext, w: Writer, p: Primitive, value: Expr) -> str:
    return f.word(value) if isinstance(value.type, Ref) else "0"


@emits
def _load_field(f: FunctionContext, w: Writer, p: Primitive, owner: Expr) -> Slots:
    address, record = f.word(owner), reference_of(owner).record
    if held := memory.fixed_field_address(w, address, reference_of(owner), p.detail):
        return [held]
    if (is_set := memory.presence(w, address, record, p.detail)) != "1":
        w.fail_if(w.test("eq", is_set, 0))
    return memory.load_field(w, address, record, p.detail)


@emits
def _has_field(f: FunctionContext, w: Writer, p: Primitive, owner: Expr) -> str:
    return memory.presence(w, f.word(owner), reference_of(owner).record, p.detail)


@emits
def _store_field(f: FunctionContext, w: Writer, p: Primitive, owner: Expr, value: Expr) -> None:
    held = f.shape(owner).fields[p.detail].type
    slots = f.slots_as(value, held)
    memory.store_field(w, f.word(owner), reference_of(owner).record, p.detail, slots)
    f.note_store(f.word(owner), held)


@emits
def _size(f: FunctionContext, w: Writer, p: Primitive, vector: Expr) -> str:
    return f.vector(vector).size()


@emits
def _set_size(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, size: Expr) -> None:
    memory.set_header(w, f.word(vector), SIZE_AT, f.word(size), reference_of(vector).record)
    if issubclass(reference_of(vector).record.cls, (set, frozenset)):
        # A set's items shift when its size changes.
        memory.set_header(w, f.word(vector), LINKED_AT, 0)


@emits
def _reserve(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, capacity: Expr) -> None:
    memory.reserve(w, f.word(vector), reference_of(vector).record, f.word(capacity))


@emits
def _load(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, index: Expr) -> Slots:
    if not f.shape(vector).item.widths:
        return []
    items, place = f.vector(vector), f.word(index)
    held = memory.fixed_item_address(w, items.type, place)
    return [held] if held else items.load(place)


@emits
def _store(f: FunctionContext, w: Writer, p: Primitive, vector: Expr, index: Expr, item: Expr) -> None:
    held = f.shape(vector).item.type
    if slots := f.slots_as(item, held):
        f.vector(vector).store(f.word(index), slots)
        f.note_store(f.word(vector), held)


@emits
def _has_links(f: FunctionContext, w: Writer, p: Primitive, entries: Expr) -> str:
    return str(int(f.shape(entries).links_at is not None))


def _link_pointer(f: FunctionContext, w: Writer, entries: Expr, index: Expr, which: Expr) -> str:
    links = w.pointer(f.shape(entries).links_at or 0, base=f.vector(entries).pointer(f.word(index)))
    return w.value(f"getelementptr inbounds i32, ptr {links}, i64 {f.word(which)}")


@emits
def _load_link(f: FunctionContext, w: Writer, p: Primitive, *place: Expr) -> str:
    return w.value(f"sub i64 {w.load(_link_pointer(f, w, *place), 4, f'{STORAGE} links')}, 1")


@emits
def _store_link(f: FunctionContext, w: Writer, p: Primitive, entries: Expr, index: Expr, which: Expr, to: Expr) -> None:
    w.store(_link_pointer(f, w, entries, index, which), 4, w.value(f"add i64 {f.word(to)}, 1"), f"{STORAGE} links")


@emits
def _load_linked(f: FunctionContext, w: Writer, p: Primitive, entries: Expr) -> str:
    return memory.header(w, f.word(entries), LINKED_AT)


@emits
def _store_linked(f: FunctionContext, w: Writer, p: Primitive, entries: Expr, count: Expr) -> None:
    memory.set_header(w, f.word(entries), LINKED_AT, f.word(count))


@emits
def _direct_mask(f: FunctionContext, w: Writer, p: Primitive, entries: Expr) -> str:
    return str(f.shape(entries).direct_size - 1)


def _direct_pointer(f: FunctionContext, w: Writer, entries: Expr, which: Expr) -> str:
    table = w.pointer(f.word(entries), f.shape(entries).direct_at)
    return w.value(f"getelementptr inbounds i8, ptr {table}, i64 {f.word(which)}")


@emits
def _load_direct(f: FunctionContext, w: Writer, p: Primitive, entries: Expr, which: Expr) -> str:
    return w.load(_direct_pointer(f, w, entries, which), 1, f"{STORAGE} links")


@emits
def _store_direct(f: FunctionContext, w: Writer, p: Primitive, entries: Expr, which: Expr, index: Expr) -> None:
    w.store(_direct_pointer(f, w, entries, which), 1, f.word(index), f"{STORAGE} links")


@emits
def _load_register(f: FunctionContext, w: Writer, p: Primitive, number: Expr) -> str:
    return w.register(_constant(number))


@emits
def _store_register(f: FunctionContext, w: Writer, p: Primitive, number: Expr, word: Expr) -> None:
    w.set_register(_constant(number), f.word(word))


def _word_pointer(f: FunctionContext, w: Writer, address: Expr, index: Expr) -> str:
    return w.value(f"getelementptr inbounds i64, ptr {w.as_pointer(f.word(address))}, i64 {f.word(index)}")


@emits
def _load_word(f: FunctionContext, w: Writer, p: Primitive, address: Expr, index: Expr) -> str:
    return w.load(_word_pointer(f, w, address, index), 8, "buffer")


@emits
def _store_word(f: FunctionContext, w: Writer, p: Primitive, address: Expr, index: Expr, word: Expr) -> None:
    w.store(_word_pointer(f, w, address, index), 8, f.word(word), "buffer")


@emits
def _trap(f: FunctionContext, w: Writer, p: Primitive, reason: Expr) -> None:
    w.fail(_constant(reason) if isinstance(reason.type, Const) else f.word(reason))


@emits
def _poll(f: FunctionContext, w: Writer, p: Primitive) -> None:
    poll(w)


def poll(w: Writer) -> None:
    is_asked = w.load(w.pointer(register_address("interrupt")), 8, "interrupt", "volatile")
    w.fail_if(w.test("ne", is_asked, 0), machine.INTERRUPTED)


@emits
def _restart(f: FunctionContext, w: Writer, p: Primitive) -> None:
    size = w.module.image.mutable_bytes
    memory.fence(w)
    for start, end in w.module.image.live_stretches:
        w.copy_bytes(w.pointer(start), w.pointer(start + size), end - start)
    w.set_register("heap_top", w.register("heap_start"))
    w.set_register("frame", 0)


@emits
def _suspend(f: FunctionContext, w: Writer, p: Primitive) -> None:
    f.suspend()


@emits
def _attempt(f: FunctionContext, w: Writer, p: Primitive) -> str:
    w.set_register("reason", machine.FAULT)
    failed, _ = call(w, f.program.function(p.detail.instance), [])
    return instructions.as_word(w, w.value(f"xor i1 {failed or 'false'}, true"))


@emits
def _same_bits(f: FunctionContext, w: Writer, p: Primitive, left: Expr, right: Expr) -> str:
    are_same = "true"
    for ours, theirs in zip(f.slots_as(left, p.detail), f.slots_as(right, p.detail), strict=True):
        are_same = w.value(f"and i1 {are_same}, {w.test('eq', ours, theirs)}")
    return instructions.as_word(w, are_same)


@emits
def _throw(f: FunctionContext, w: Writer, p: Primitive, exception: Expr) -> None:
    w.set_register("raised_tag", w.layout.tag(exception.type))
    w.set_register("raised", f.word(exception))
    w.set_register("reason", machine.THROWN)
    f.unwind()


@emits
def _caught(f: FunctionContext, w: Writer, p: Primitive) -> Slots:
    w.set_register("reason", machine.FAULT)
    slots = [w.register("raised_tag")] * isinstance(p.type, Union) + [w.register("raised")]
    return slots[: len(w.layout.widths(p.type))]


@emits
def _constant_slot(f: FunctionContext, w: Writer, p: Primitive, key: Expr) -> str:
    assert isinstance(key.type, Const)
    return str(f.program.constant_slots.setdefault(key.type.value, len(f.program.constant_slots)))


@emits
def _tell_host(f: FunctionContext, w: Writer, p: Primitive, value: Expr) -> str:
    readable = with_addresses(value.type)
    return f.program.packer.message(w, f.slots_as(value, readable), readable)


@emits
def _call_host(f: FunctionContext, w: Writer, p: Primitive) -> str:
    answer = w.stack_slot("answer")
    host = w.as_pointer(w.register("host"))
    w.fail_if(w.test("ne", w.value(f"call i64 {host}(ptr {answer})"), 0))
    return w.get(answer)


@emits
def _game_digest(f: FunctionContext, w: Writer, p: Primitive, shown: Expr) -> str:
    return f.program.packer.digest(w, f.slots(shown), shown.type) if f.program.strategy_may_change_game else "0"


@emits
def _save_position(f: FunctionContext, w: Writer, p: Primitive, address: Expr, is_canonical: Expr) -> str:
    return f.program.packer.save(w, f.word(address), f.word(is_canonical), p.detail)


@emits
def _load_position(f: FunctionContext, w: Writer, p: Primitive, address: Expr) -> None:
    _restart(f, w, p)
    f.program.packer.load(w, f.word(address))


@emits
def _key_of(f: FunctionContext, w: Writer, p: Primitive, value: Expr) -> str:
    return f.program.outliner.key(w, f.slots(value), value.type)


@emits
def _may_change(f: FunctionContext, w: Writer, p: Primitive, value: Expr) -> str:
    return str(int(f.program.outliner.shapes.may_change(value.type)))


@emits
def _outline_value(f: FunctionContext, w: Writer, p: Primitive, value: Expr, at: Expr) -> str:
    return f.program.outliner.value(w, f.slots(value), value.type, f.word(at), outliner.VALUE)


@emits
def _outline_part(f: FunctionContext, w: Writer, p: Primitive, value: Expr, at: Expr) -> str:
    return f.program.outliner.value(w, f.slots(value), value.type, f.word(at), outliner.POSITION)


@emits
def _outline_position(f: FunctionContext, w: Writer, p: Primitive, game: Expr) -> str:
    return f.program.outliner.position(w, reference_of(game), p.detail)


@emits
def _keep_block(f: FunctionContext, w: Writer, p: Primitive, address: Expr) -> None:
    kept = w.as_pointer(f.word(address))
    for place, register in enumerate(_KEPT_REGISTERS):
        w.store(w.pointer(8 * place, base=kept), 8, w.register(register), None)
    for ours, theirs, size in _changeable_stretches(w, kept):
        w.copy_bytes(theirs, ours, size)


@emits
def _put_block_back(f: FunctionContext, w: Writer, p: Primitive, address: Expr) -> None:
    kept = w.as_pointer(f.word(address))
    memory.fence(w)
    for place, register in enumerate(_KEPT_REGISTERS):
        w.set_register(register, w.load(w.pointer(8 * place, base=kept), 8, None))
    for ours, theirs, size in _changeable_stretches(w, kept):
        w.copy_bytes(ours, theirs, size)


_KEPT_REGISTERS = ("heap_top", "frame")


def _changeable_stretches(w: Writer, kept: str) -> list[tuple[str, str, str | int]]:
    """Each as where it lies in the block, where it is kept, and its size."""
    image, heap = w.module.image, w.register("heap_start")
    used = w.value(f"sub i64 {w.register('heap_top')}, {heap}")
    stretches: list[tuple[str | int, str | int]] = [(START, image.mutable_bytes), image.room, (heap, used)]
    offsets = (16, 16 + image.mutable_bytes, 16 + image.mutable_bytes + image.room[1])
    return [
        (w.pointer(start), w.pointer(offset, base=kept), size)
        for (start, size), offset in zip(stretches, offsets, strict=True)
    ]
