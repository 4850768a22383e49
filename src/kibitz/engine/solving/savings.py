"""The solver's savings. None changes a figure, and each can be turned off to show that."""

import os

from kibitz.rules.errors import UsageError
from kibitz.rules.phrases import listed

SWITCH = "KIBITZ_SOLVE_WITHOUT"
SAVINGS = REWARDS, INDUCTION, MERGING, FORGETTING = "rewards", "induction", "merging", "forgetting"


def is_on(saving: str) -> bool:
    names = os.environ.get(SWITCH, "").replace(",", " ").split()
    if unknown := [name for name in names if name not in SAVINGS]:
        raise UsageError(f"{SWITCH} takes {listed(SAVINGS)}, not {unknown[0]!r}")
    return saving not in names
