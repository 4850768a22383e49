"""Which local variables a running function may still read."""

import dis
from functools import lru_cache
from types import CodeType

_NEVER_GOES_ON = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")
_READS = ("LOAD_DEREF", "LOAD_CLOSURE", "LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW")
_WRITES = ("STORE_FAST", "STORE_DEREF", "DELETE_FAST", "DELETE_DEREF")


@lru_cache(maxsize=1024)
def live_after(code: CodeType, offset: int) -> frozenset[str]:
    """The names that some path from the instruction at this offset reads before it sets them."""
    steps = list(dis.get_instructions(code))
    numbers = {step.offset: number for number, step in enumerate(steps)}
    uses = [_uses(step) for step in steps]
    _skip_comprehension_variables(steps, uses)
    handlers = {
        number: numbers[entry.target]
        for entry in dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
        for number, step in enumerate(steps)
        if entry.start <= step.offset < entry.end
    }
    first = sum(step.offset <= offset for step in steps)

    def is_live(name: str) -> bool:
        seen, waiting = set(), [first]
        while waiting:
            number = waiting.pop()
            if number in seen or number >= len(steps):
                continue
            seen.add(number)
            waiting += [handlers[number]] if number in handlers else []
            is_read = next((is_read for used, is_read in uses[number] if used == name), None)
            if is_read:
                return True
            if is_read is None:
                step = steps[number]
                if step.opcode in dis.hasjrel:
                    waiting.append(numbers[step.argval])
                if not step.opname.startswith(_NEVER_GOES_ON):
                    waiting.append(number + 1)
        return False

    return frozenset(filter(is_live, {*code.co_varnames, *code.co_cellvars, *code.co_freevars}))


def _skip_comprehension_variables(steps: list[dis.Instruction], uses: list[list[tuple[str, bool]]]) -> None:
    """From Python 3.12 on, a comprehension sets aside any local that has its variable's name, and then puts it back."""
    for number, step in enumerate(steps):
        if step.opname == "LOAD_FAST_AND_CLEAR":
            uses[number] = []
            name = step.argval
            stores = (at for at in range(number + 1, len(steps)) if (name, False) in uses[at])
            loop = next((each for each in steps[number:] if each.opname == "FOR_ITER"), step)
            end = next((at for at in stores if steps[at].offset >= loop.argval), number) if loop is not step else number
            for at in range(number + 1, end + 1):
                uses[at] = [use for use in uses[at] if use[0] != name]


def _uses(step: dis.Instruction) -> list[tuple[str, bool]]:
    """The names that the instruction touches, in order, and whether it reads each."""
    if step.opname in _READS or step.opname in _WRITES:
        return [(step.argval, step.opname in _READS)]
    # From Python 3.13 on, one instruction may do the work of two, as in STORE_FAST_LOAD_FAST.
    verbs = [word == "LOAD" for word in step.opname.split("_") if word in ("LOAD", "STORE")]
    return list(zip(step.argval, verbs, strict=True)) if len(verbs) == 2 and isinstance(step.argval, tuple) else []
