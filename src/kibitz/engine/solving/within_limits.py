"""Makes a walk within the limits, and under any cap on address space. Says what to do if the game is too large."""

import gc
from collections.abc import Callable
from dataclasses import replace

from kibitz.engine.solving.explorer import Explorer, Full, Limits, MemoryFull, TooWideToMerge
from kibitz.engine.solving.multipliers import what_multiplies
from kibitz.engine.solving.solver_program import SolverProgram
from kibitz.rules.address_space import HOW_TO_LIFT, address_space_cap, address_space_left, cap_in_words
from kibitz.rules.errors import KibitzError

_FIRST_MEMORY, _GROWTH = 4 << 20, 6
_SPACE_PER_BYTE = 4.5  # of the limit on memory: what an explorer reserves, and then what solving takes
_SPACE_BESIDE = 150 << 20  # for the game's block, and the libraries that have yet to load


class TooLarge(KibitzError):
    pass


def explored(
    program: SolverProgram, lineup: tuple[int, ...], limits: Limits, walk: Callable[[Explorer], None]
) -> Explorer:
    """An explorer reserves room for the largest game that its limits allow. So under a cap they start low, and rise."""
    most, may_merge = most_memory(limits), True
    memory = most if address_space_cap() is None else min(_FIRST_MEMORY, most)
    while True:
        try:
            walk(explorer := Explorer(program, lineup, replace(limits, memory=memory), may_merge=may_merge))
            return explorer
        except TooWideToMerge:
            may_merge = False
            continue
        except Full as full:
            if memory == most or not isinstance(full, MemoryFull):
                raise too_large(program, full, is_capped=most < limits.memory) from None
        del explorer
        gc.collect()
        memory = min(memory * _GROWTH, most)


def most_memory(limits: Limits) -> int:
    if (cap := address_space_cap()) is None:
        return limits.memory
    return min(limits.memory, max(int((address_space_left(cap) - _SPACE_BESIDE) / _SPACE_PER_BYTE), _FIRST_MEMORY))


def too_large(program: SolverProgram, cause: Full, *, is_capped: bool) -> TooLarge:
    way_out = "raise --max-states."
    if isinstance(cause, MemoryFull):
        way_out = f"lift the cap: {cap_in_words()}.\n{HOW_TO_LIFT}" if is_capped else "raise --max-memory."
    lines = [
        f"the game is too large to solve: {cause}",
        f"Use simulate, or solve a smaller game with --set, or {way_out}",
        *what_multiplies(program),
    ]
    return TooLarge("\n".join(lines))
