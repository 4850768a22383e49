"""What compiled code and its host agree on: the registers at the start of the block, and why code stops."""

from typing import Annotated

from kibitz.rules.records import Array, Pointer, Record, Registers, Words, size_of

REGISTERS = 128

# A fault is whatever CPython must look at: it may raise, or go on with a bigger int.
FAULT, THROWN, SUSPENDED, OUT_OF_MEMORY, INTERRUPTED = range(5)
FIRST_FREE_REASON = 16

DEEPEST_RECURSION = 400

# In bytes. So much of a block can always be read, which lets LLVM load a field before it knows that it needs to.
LEAST_BLOCK = 1 << 24

# In bytes. A wide load may read this far past the last object.
OVERRUN = 512

LASTING_BYTES = 1 << 22
MEMO_SLOTS = 1 << 15
MEMO_KEY_WORDS = 1 << 18
ROW_BITS, ROW_WORDS, MEMO_DEBTS = 13, 8, 256

# In bytes. A buffer for packed values needs twice this, since the limit is checked only now and then.
LONGEST_PACKED = 1 << 22

# Each object has a word in the shadow of the block: its last visit, and this bit if code may hold its address.
PINNED = 1 << 62


class MemoSlot(Record):
    hash: int
    message_start: int  # 0 if the slot is free
    answer: int


class Memo(Record):
    """What pure functions have returned, and what the host has answered to messages."""

    rows: Annotated[Words, ROW_WORDS << ROW_BITS]  # as `back/memoisation.py` lays them out
    debts: Annotated[Words, MEMO_DEBTS]
    slots_used: int
    words_used: int
    slots: Annotated[Array[MemoSlot], MEMO_SLOTS]
    messages: Annotated[Words, 1 + MEMO_KEY_WORDS]


class MachineRegisters(Registers):
    heap_top: int
    heap_start: int
    heap_end: int
    lasting_top: int  # in the stretch before the heap, which holds the tuples that memoised functions have made
    reason: int
    frame: int  # the outermost frame of a suspended run
    depth: int
    interrupt: bool
    raised_tag: int
    raised: int
    visits: int  # numbers the objects as they are packed; it never goes back
    visits_before: int
    first_outlined: int  # the visit of the latest outline's first token
    tokens: int  # the address of the first
    tidies: bool
    oldest_keeper: int  # the lowest address of an object that may hold what the call at hand has made
    pack_limit: int
    host: int  # the address of the function that answers messages
    shadow: Pointer[Words]
    scratch: Pointer[Words]
    message: Pointer[Words]
    memo: Pointer[Memo]


MACHINE = MachineRegisters.in_native_code()


class ProfileRegisters(Registers):
    line: int  # the user's line that is running: its place in `Program.lines` counted from 1, or 0 for none


class RegisterFile:
    """Gives each class of registers a stretch of its own. The machine's come first."""

    def __init__(self, firsts: dict[type[Registers], int] | None = None) -> None:
        self.firsts = {MachineRegisters: 0} | (firsts or {})

    def first_of(self, cls: type[Registers]) -> int:
        if cls not in self.firsts:
            free = max(first + size_of(each) for each, first in self.firsts.items())
            if free + size_of(cls) > REGISTERS:
                raise OverflowError(f"the block has no room for {cls.__name__}")
            self.firsts[cls] = free
        return self.firsts[cls]
