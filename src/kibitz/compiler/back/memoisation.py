"""Puts a table in front of each costly pure function of few inputs. It is filled as play goes on.

A row of the table has the function's number, its arguments' slots and its result's. Each call has one place, which a
later call may take over. A function that is seldom found there stops looking. One that returns a container makes it in
the *lasting* stretch before the heap, which no restart empties.
"""

from collections.abc import Iterable

from kibitz.compiler import machine
from kibitz.compiler.back import memory
from kibitz.compiler.back.instructions import low_bits
from kibitz.compiler.back.purity import Purity, is_fresh_container, is_named_by_slots, may_last
from kibitz.compiler.back.writer import Function, Module, Slots, Writer, call
from kibitz.compiler.infer.typed import Instance
from kibitz.compiler.infer.types import Number, Ref, Symbols, Type, references_in
from kibitz.rules.records import offset_of

_LEAST_WORK = 200  # in instructions, of a function with a loop
_LONGEST_LIST = 7  # of bytes, which with its size fills a word
_MOST_DEBT = 1 << 15  # misses more than hits
_MULTIPLIER = 0x9E3779B97F4A7C15 - 2**64
_SPARE_BYTES = 1 << 12  # of the lasting stretch, so that an argument is sure to fit
_ALIAS = "memo"


class Memoiser:
    def __init__(self, module: Module) -> None:
        self._module, self._purity, self._count = module, Purity(), 0

    def is_worth(self, instance: Instance, work: int, written: dict[Instance, Function]) -> bool:
        if instance.code.is_generator or (instance.code.is_library and not instance.is_memoised):
            return False
        layout, lists = self._module.layout, [each for each in instance.parameters if self._is_short_list(each)]
        others = [each for each in instance.parameters if not self._is_short_list(each)]
        slots = sum(len(layout.widths(each)) for each in [*instance.parameters, instance.result])
        if len(lists) > 1 or slots >= machine.ROW_WORDS or not all(map(is_named_by_slots, others)):
            return False
        if not may_last(instance.result) and not is_fresh_container(instance.result):
            return False
        listed = next((each.record.root() for of in lists for each in references_in(of)), None)
        # It may hand back a copy of a tuple that it was given, but a list would have to be that very list.
        apart = others if listed is None or listed.cls is tuple else [*others, instance.result]
        if any(each.record.root() is listed for of in apart for each in references_in(of)):
            return False
        reached = self._purity.reached(instance, listed) or []
        if instance.is_memoised:
            return bool(reached)
        is_large = work >= _LEAST_WORK or any(each in written and written[each].is_apart for each in reached)
        is_costly = is_large or any(each.is_memoised for each in reached)
        return is_costly and any(each.code.is_generator for each in reached)

    def _is_short_list(self, of: Type) -> bool:
        """Whether its items, if they are few, are the key in place of its address."""
        if not isinstance(of, Ref) or of.known is not None or of.record.cls not in (list, tuple):
            return False
        shape = self._module.layout.shape(of.record)
        return shape.stride == 1 and isinstance(shape.item.type, (Number, Symbols))

    def wrapped(self, instance: Instance, inner: Function) -> Function:
        w = Writer(self._module)
        self._count += 1
        makes_result = not is_named_by_slots(instance.result)
        parameters = [[w.name("%p") for _ in w.layout.widths(each)] for each in instance.parameters]
        arguments = [slot for slots in parameters for slot in slots]
        memo = w.as_pointer(w.register("memo"))
        debt = w.pointer(8 * (offset_of(machine.Memo, "debts") + self._count % machine.MEMO_DEBTS), base=memo)
        if not instance.is_memoised:
            with w.when(w.test("sgt", w.load(debt, 8, _ALIAS), _MOST_DEBT)):
                w.jump("plain")
        keys = [str(self._count)]
        for of, slots in zip(instance.parameters, parameters, strict=True):
            keys += [_packed(w, slots[0], of)] if isinstance(of, Ref) and self._is_short_list(of) else slots
        cells = _row(w, memo, keys)
        is_found = "true"
        for key, cell in zip(keys, cells, strict=False):
            is_found = w.value(f"and i1 {is_found}, {w.test('eq', w.load(cell, 8, _ALIAS), key)}")
        if not instance.is_memoised:
            change = w.value(f"select i1 {is_found}, i64 -1, i64 1")
            w.store(debt, 8, w.value(f"add i64 {w.load(debt, 8, _ALIAS)}, {change}"), _ALIAS)
        with w.when(w.value(f"xor i1 {is_found}, true"), is_unlikely=True):
            if makes_result:
                result = _made_to_last(w, inner, zip(instance.parameters, parameters, strict=True))
            else:
                result = _called(w, inner, arguments, gives_back=True)
            for word, cell in zip([*keys, *result], cells, strict=False):
                w.store(cell, 8, word, _ALIAS)
        result = [w.load(cell, 8, _ALIAS) for cell in cells[len(keys) :][: inner.slots]]
        if isinstance(instance.result, Ref) and not may_last(instance.result):
            result = [memory.duplicate(w, result[0], instance.result.record)]
        _return(w, inner, "false", result)
        w.start("plain")
        _return(w, inner, "false", _called(w, inner, arguments, gives_back=not makes_result))
        if w.can_fail:
            w.start("fail")
            _return(w, inner, "true", ["0"] * inner.slots)
        text = w.definition(inner.result, [f"i64 {each}" for each in arguments], "alwaysinline")
        return Function(self._module.define("memoised", text), inner.can_fail, inner.slots, w.work, makes_result)


def _packed(w: Writer, address: str, of: Ref) -> str:
    items = memory.Vector(w, address, of)
    with w.when(w.test("ugt", size := items.size(), _LONGEST_LIST)):
        w.jump("plain")
    word = w.load(items.pointer("0"), 8, items.alias, is_aligned=False)
    word = w.value(f"and i64 {word}, {low_bits(w, w.value(f'shl i64 {size}, 3'))}")
    return w.value(f"or i64 {word}, {w.value(f'shl i64 {size}, 56')}")


def _row(w: Writer, memo: str, keys: Slots) -> list[str]:
    """A pointer to each word of the row in which these keys belong."""
    bits = w.value(f"mul i64 {keys[0]}, {_MULTIPLIER}")
    for place, key in enumerate(keys[1:], 2):
        factor = (pow(_MULTIPLIER, place, 2**64) + 2**63) % 2**64 - 2**63
        # A float's bits differ most at the top.
        folded = w.value(f"xor i64 {key}, {w.value(f'lshr i64 {key}, 32')}")
        bits = w.value(f"add i64 {bits}, {w.value(f'mul i64 {folded}, {factor}')}")
    offset = w.value(f"mul i64 {w.value(f'lshr i64 {bits}, {64 - machine.ROW_BITS}')}, {8 * machine.ROW_WORDS}")
    first = 8 * offset_of(machine.Memo, "rows")
    return [w.pointer(offset, first + 8 * place, base=memo) for place in range(machine.ROW_WORDS)]


def _made_to_last(w: Writer, inner: Function, parameters: Iterable[tuple[Type, Slots]]) -> Slots:
    start, top, end = map(w.register, ("heap_start", "heap_top", "heap_end"))
    lasting, limit = w.register("lasting_top"), w.value(f"sub i64 {start}, {_SPARE_BYTES}")
    # Within another such call, or once the stretch is full, nothing more is kept.
    with w.when(w.value(f"or i1 {w.test('ult', top, start)}, {w.test('uge', lasting, limit)}")):
        w.jump("plain")
    marks = memory.mark(w)
    w.set_register("heap_top", lasting)
    w.set_register("heap_end", w.value(f"sub i64 {start}, 8"))
    arguments = []
    for of, slots in parameters:
        is_short_tuple = isinstance(of, Ref) and of.record.cls is tuple and not is_named_by_slots(of)
        arguments += [memory.duplicate(w, slots[0], of.record)] if isinstance(of, Ref) and is_short_tuple else slots
    failed, result = call(w, inner, arguments)
    w.set_register("lasting_top", w.register("heap_top"))
    w.set_register("heap_top", top)
    w.set_register("heap_end", end)
    memory.set_oldest_keeper(w, marks[1])
    with w.when(failed or "false", is_unlikely=True):
        # It has changed nothing, and on the heap it may have room, or else fail as it should.
        w.set_register("reason", machine.FAULT)
        w.jump("plain")
    return result


def _called(w: Writer, inner: Function, arguments: Slots, *, gives_back: bool) -> Slots:
    """It gives its memory back if the result holds none of it."""
    top = w.register("heap_top")
    failed, result = call(w, inner, arguments)
    if failed:
        with w.when(failed, is_unlikely=True):
            _return(w, inner, "true", result)
    if inner.allocates and gives_back:
        w.set_register("heap_top", top)
        memory.fence(w)
    return result


def _return(w: Writer, function: Function, failed: str, slots: Slots) -> None:
    w.give_back(function.result, [f"i1 {failed}"] * function.can_fail + [f"i64 {slot}" for slot in slots])
