"""Writes a whole program: each function once, its callees first."""

import re

from kibitz.compiler.back.context import ProgramContext
from kibitz.compiler.back.functions import FunctionWriter
from kibitz.compiler.back.purity import is_named_by_slots
from kibitz.compiler.back.writer import Function, Writer, call
from kibitz.compiler.infer.heap import Heap
from kibitz.compiler.infer.typed import Instance, closure, reachable

# In instructions. Up to the first size we inline; past the second we forbid it, since LLVM's time grows
# faster than a function's size. LLVM decides between them.
_SMALL, _LARGE = 60, 1500
_SMALL_IN_LIBRARY = 250  # much of such a function folds away once its arguments are known
# LLVM's time on one function grows with the square of its size. Past the first size, with all that could be inlined,
# nothing is. Past the second, in lines of its own, the function is not optimised, though its callees are.
_HUGE, _VAST = 20_000, 20_000
_CALL = re.compile(r"\S+ = call fastcc .*\)")


class ProgramWriter(ProgramContext):
    def __init__(self, heap: Heap, entries: list[Instance]) -> None:
        super().__init__(heap, entries)
        self._recursive: list[Instance] = []
        self._lengths: dict[Instance, int] = {}

    @property
    def lines_in_recursion(self) -> int:
        """Of all the functions that may be on the stack many times."""
        callers = closure(self._recursive, lambda instance: instance.callers)
        return sum(self._lengths.get(each, 0) for each in set(reachable(self._recursive)).intersection(callers))

    def write(self) -> str:
        for entry in self.entries:
            w = Writer(self.module)
            failed, _ = call(w, self.function(entry), [])
            w.end(f"ret i64 {w.value(f'zext i1 {failed} to i64') if failed else 0}")
            text = w.definition("i64", []).replace("internal fastcc ", "", 1)
            self.module.definitions.append(text.replace("@@", f"@{entry.code.name}"))
        self.outliner.finish()
        self.packer.finish()
        return self.module.text()

    def function(self, instance: Instance) -> Function:
        if instance in self.being_written:
            slots = len(self.module.layout.widths(instance.result))
            known_as = self.being_written[instance] or Function(self.module.new_symbol(_name(instance)), True, slots)
            self.being_written[instance] = known_as
            self._recursive.append(instance)
            return known_as
        if instance not in self.functions:
            self.functions[instance] = self._write(instance)
        return self.functions[instance]

    def _write(self, instance: Instance) -> Function:
        self.being_written[instance] = None
        writer = FunctionWriter(self, instance)
        writer.write()
        w, known_as = writer.w, self.being_written.pop(instance)
        is_memoised = not known_as and self.memoiser.is_worth(instance, w.work, self.functions)
        # To copy a remembered result takes memory, which may run out.
        can_fail = w.can_fail or (is_memoised and not is_named_by_slots(instance.result))
        unnamed = known_as or Function("", can_fail, len(self.module.layout.widths(instance.result)))
        writer.finish(unnamed)
        self._lengths[instance] = len(w.lines)
        attribute = "noinline" if known_as or is_memoised else _inlining(instance, w.work)
        if w.work > _HUGE:
            w.lines = [f"{line} noinline" if _CALL.fullmatch(line) else line for line in w.lines]
            attribute += " optnone" * (len(w.lines) > _VAST)
        parameters = [f"i64 {slot}" for slots in writer.parameters for slot in slots]
        text = w.definition(unnamed.result, parameters, attribute)
        if known_as:
            self.module.definitions.append(text.replace("@@", known_as.symbol))
            return known_as
        symbol, is_apart = self.module.define(_name(instance), text), "noinline" in attribute
        work = 1 if is_apart else max(w.work, w.can_fail)
        function = Function(symbol, unnamed.can_fail, unnamed.slots, work, w.allocates, is_apart)
        return self.memoiser.wrapped(instance, function) if is_memoised else function


def _name(instance: Instance) -> str:
    return "f." + re.sub(r"\W", "", instance.code.name, flags=re.ASCII)


def _inlining(instance: Instance, work: int) -> str:
    if instance.is_rare:
        return "noinline cold"
    if work > _LARGE or instance.stays_apart:
        return "noinline"
    is_small = work <= (_SMALL_IN_LIBRARY if instance.code.is_library else _SMALL)
    return "alwaysinline" if is_small or instance.parent is not None else ""
