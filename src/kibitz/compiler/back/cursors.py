"""Instructions that write and read packed bytes, at a cursor that each function keeps on its stack."""

from kibitz.compiler import machine, packed_forms
from kibitz.compiler.back.writer import Writer

CURSOR = "cursor"


def begin(w: Writer, address: str) -> str:
    w.put(w.stack_slot(CURSOR), address)
    w.set_register("visits_before", w.register("visits"))
    w.set_register("pack_limit", w.value(f"add i64 {address}, {machine.LONGEST_PACKED}"))
    return address


def next_visit(w: Writer) -> str:
    visit = w.value(f"add i64 {w.register('visits')}, 1")
    w.set_register("visits", visit)
    return visit


def is_past_limit(w: Writer) -> str:
    return w.test("ugt", w.get(w.stack_slot(CURSOR)), w.register("pack_limit"))


def check_room(w: Writer) -> None:
    w.fail_if(is_past_limit(w))
    w.store(w.as_pointer(w.get(w.stack_slot(CURSOR))), 8, 0, None)


def words_since(w: Writer, start: str) -> str:
    check_room(w)
    length = w.value(f"sub i64 {w.get(w.stack_slot(CURSOR))}, {start}")
    return w.value(f"lshr i64 {w.value(f'add i64 {length}, 7')}, 3")


def advance(w: Writer, width: int | str) -> str:
    cursor = w.get(w.stack_slot(CURSOR))
    w.put(w.stack_slot(CURSOR), w.value(f"add i64 {cursor}, {width}"))
    return w.as_pointer(cursor)


def put_raw(w: Writer, width: int, word: str) -> None:
    w.store(advance(w, width), width, word, "buffer", is_aligned=False)


def take_raw(w: Writer, width: int) -> str:
    return w.load(advance(w, width), width, "buffer", is_aligned=False)


def put_slot(w: Writer, width: int, word: str) -> None:
    if width == 1:
        put_raw(w, 1, word)
        return
    small = w.value(f"sub i64 {word}, {packed_forms.SMALLEST}")
    is_large = w.test("uge", small, packed_forms.ESCAPE)
    put_raw(w, 1, w.value(f"select i1 {is_large}, i64 {packed_forms.ESCAPE}, i64 {small}"))
    with w.when(is_large, is_unlikely=True):
        put_raw(w, 8, word)


def take_slot(w: Writer, width: int) -> str:
    first = take_raw(w, 1)
    if width == 1:
        return first
    word = w.stack_slot("slot")
    w.put(word, w.value(f"add i64 {first}, {packed_forms.SMALLEST}"))
    with w.when(w.test("eq", first, packed_forms.ESCAPE), is_unlikely=True):
        w.put(word, take_raw(w, 8))
    return w.get(word)
