"""Keeps the user's running line in a register, at which another thread looks now and then."""

from kibitz.compiler.back.writer import Writer, register_address
from kibitz.compiler.front.code import Span
from kibitz.compiler.machine import ProfileRegisters, RegisterFile


class LineProfile:
    def __init__(self, registers: RegisterFile) -> None:
        self.lines: dict[Span, int] = {}
        self._address = register_address(registers.first_of(ProfileRegisters))

    def enter(self, w: Writer) -> None:
        w.put(w.stack_slot(self), w.load(w.pointer(self._address), 8, "line"))

    def reach(self, w: Writer, at: Span) -> None:
        self._store(w, self.lines.setdefault(at, len(self.lines) + 1))

    def leave(self, w: Writer) -> None:
        """What the caller does next counts for the caller's line."""
        self._store(w, w.get(w.stack_slot(self)))

    def _store(self, w: Writer, line: int | str) -> None:
        # It counts as no work, so that the same functions are inlined as without it.
        work = w.work
        w.do(f"store volatile i64 {line}, ptr {w.pointer(self._address)}, align 8{w.module.alias_tag('line')}")
        w.work = work
