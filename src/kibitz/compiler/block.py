"""A block of memory in which a program runs, and the host's side of its calls."""

import ctypes
import struct
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from kibitz.compiler import cache, llvm, machine
from kibitz.compiler.packed_forms import Reader
from kibitz.compiler.program import Program
from kibitz.rules.buffer import Buffer, zeroed
from kibitz.rules.records import Registers, Words, allocate, bytes_of, clear, size_of

FIRST_HEAP, LARGEST_HEAP = machine.LEAST_BLOCK, 1 << 28
_MOST_STRINGS = 100_000
_NEW_STRING = threading.Lock()
_DRAFT_PATIENCE = 2  # times as long as it took to make, which is about a third of the time that tuning takes

AnyRegisters = TypeVar("AnyRegisters", bound=Registers)

_Entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))


def packing_room() -> Words:
    """For any packed value or position."""
    return allocate(Words, 2 * machine.LONGEST_PACKED // 8)


class Executable:
    """A draft is swapped for tuned code once it has run for a while. Both give the same results, on the same memory."""

    def __init__(self, program: Program) -> None:
        self.program, self.draft = program, program.draft
        self.tuning_seconds = 0.0
        self._loaded: list[llvm.Loaded] = []  # another thread may still be running the draft
        self._seconds_in_draft, self._tuning = 0.0, threading.Lock()
        self._load(program.object_code)

    def _load(self, code: bytes) -> None:
        self._loaded.append(llvm.Loaded(code, self.program.entries))
        # ctypes lets go of the GIL for the length of a call.
        self.entries = {name: _Entry(address) for name, address in self._loaded[-1].addresses.items()}

    def note_run(self, seconds: float) -> None:
        self._seconds_in_draft += seconds

    def tune_if_due(self) -> None:
        if self.draft and self._seconds_in_draft > _DRAFT_PATIENCE * self.draft.seconds and not self._tuning.locked():
            self.tune()

    def tune(self) -> None:
        with self._tuning:
            if self.draft is not None:
                began = time.perf_counter()
                self._load(cache.tuned_code(self.draft))
                self.draft, self.tuning_seconds = None, time.perf_counter() - began


class Block:
    """For one thread at a time. `services` are what the host does in place of some functions that it is asked for."""

    def __init__(self, executable: Executable, services: Mapping[Any, Callable[..., Any]]) -> None:
        self._executable, self._program, self._services = executable, executable.program, services
        self._callback = _Callback(self._answer)
        self._escaped: BaseException | None = None
        self.questions = 0  # that the host has been asked
        self._strings = list(self._program.strings)
        self._string_numbers = {text: number for number, text in enumerate(self._strings)}
        self._lasting_strings = len(self._strings)
        self._register_file = machine.RegisterFile(self._program.first_registers)
        self._memory = Buffer(zeroed(8 * machine.REGISTERS))
        self.machine = own = self.registers(machine.MachineRegisters)
        own.memo, own.message = allocate(machine.Memo), packing_room()
        self.message = bytes_of(own.message)
        own.scratch = allocate(Words, machine.LONGEST_PACKED)
        own.host = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._lay_out(FIRST_HEAP)

    def registers(self, cls: type[AnyRegisters]) -> AnyRegisters:
        first = self._register_file.first_of(cls)
        return cls(self._memory, first, first + size_of(cls))

    def _lay_out(self, heap: int) -> None:
        image, own, self._heap = self._program.image, self.machine, heap
        start = len(image) + machine.LASTING_BYTES
        memory = zeroed(start + heap + machine.OVERRUN)
        memory[: len(image)] = image
        memory[: 8 * machine.REGISTERS] = self._memory.bytes[: 8 * machine.REGISTERS]
        self._memory.move_to(memory)
        own.tidies = False  # the heap may have run out in mid-save
        own.heap_start, own.heap_top, own.heap_end = start, start, start + heap
        if own.lasting_top > len(image):
            clear(own.memo)
        own.lasting_top = len(image)
        own.shadow = shadow = allocate(Words, own.heap_end // 8 + 1)
        for address in self._program.pinned:
            shadow[address // 8] = machine.PINNED

    def grow(self) -> bool:
        """Start over with a larger heap, if there may be one. The registers are kept."""
        if self._heap >= LARGEST_HEAP:
            return False
        self._lay_out(self._heap * 4)
        return True

    def run(self, entry: str) -> int | None:
        """None if it returns, and otherwise why it stopped."""
        own = self.machine
        own.reason, own.depth, own.frame = machine.FAULT, 0, 0
        has_failed = self._executable.entries[entry](self._memory.address)
        escaped, self._escaped = self._escaped, None
        if escaped is not None:
            raise escaped
        return own.reason if has_failed else None

    def string(self, number: int) -> str:
        return self._strings[number]

    def reader(self, message: bytes | memoryview) -> Reader:
        return Reader(self._program.forms, self._strings, message)

    def adopt_strings(self, other: "Block") -> None:
        """So that positions that hold strings made in play mean here what they mean there."""
        self._strings, self._string_numbers = list(other._strings), dict(other._string_numbers)
        self._lasting_strings = len(self._strings)
        clear(self.machine.memo)

    def share_strings(self, other: "Block") -> None:
        """The same, for blocks that run side by side. This one has not run yet."""
        self._strings, self._string_numbers = other._strings, other._string_numbers

    def forget_strings(self) -> None:
        """Between games, so that rules that keep a log do not fill the memory."""
        if len(self._strings) > self._lasting_strings + _MOST_STRINGS:
            del self._strings[self._lasting_strings :]
            self._string_numbers = {text: number for number, text in enumerate(self._strings)}
            clear(self.machine.memo)

    def _answer(self, answer: Any) -> int:
        """Whatever goes wrong here is a fault: CPython will meet it again, in its place, when it replays the game."""
        self.questions += 1
        try:
            reader = self.reader(self.message)
            function, cls, arguments = reader.message()
            if not reader.is_whole:
                return 1
            value = self._services.get(function, function)(*arguments)
            if type(value) is not cls:
                return 1
            answer[0] = self._word(value)
        except Exception:
            return 1
        except BaseException as error:
            self._escaped = error
            return 1
        return 0

    def _word(self, value: Any) -> int:
        if isinstance(value, str):
            with _NEW_STRING:
                if value not in self._string_numbers:
                    self._string_numbers[value] = len(self._strings)
                    self._strings.append(value)
                return self._string_numbers[value]
        word: int = struct.unpack("<q", struct.pack("<d" if isinstance(value, float) else "<q", value))[0]
        return word
