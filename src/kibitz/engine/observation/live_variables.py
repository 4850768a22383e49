"""The part of a game's state that lives in the rules' running functions."""

import dis
from collections.abc import Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

from kibitz.compiler.outline import CAPTURED, LIVE, LOOP_VARIABLE
from kibitz.engine.observation.liveness import live_after
from kibitz.rules.seen import Opaque
from kibitz.rules.source.call_stack import Call

_STORES = ("STORE_FAST", "STORE_DEREF", "STORE_FAST_STORE_FAST", "STORE_FAST_LOAD_FAST")


def live_variables(calls: Sequence[Call]) -> dict[str, Any]:
    """Each running function's line, under its name, and its locals that still matter, as "function.name"."""
    variables: dict[str, Any] = {}
    for call in calls:
        function = name = call.code.co_name
        depth = 1
        while function in variables:
            depth += 1
            function = f"{name}#{depth}"
        variables[function] = Opaque(f"line {call.line.line}")
        held = call.locals
        variables.update((f"{function}.{name}", held[name]) for name in roles_of_variables(call) if name in held)
    return variables


def roles_of_variables(call: Call) -> dict[str, int]:
    """The locals that a view shows, in the order of their names."""
    return _roles(call.code, call.offset)


@lru_cache(maxsize=4096)
def _roles(code: CodeType, offset: int) -> dict[str, int]:
    roles = dict.fromkeys(code.co_cellvars, CAPTURED) | dict.fromkeys(_loop_variables(code, offset), LOOP_VARIABLE)
    roles |= dict.fromkeys(live_after(code, offset), LIVE)
    return {name: roles[name] for name in sorted(roles) if name.isidentifier() and name != "__class__"}


def _loop_variables(code: CodeType, offset: int) -> list[str]:
    """Those of the running `for` loops. They stand for how far the loop has got, which cannot be read."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    names: list[str] = []
    for number, step in enumerate(steps):
        if step.opname != "FOR_ITER" or not step.offset <= offset < step.argval:
            continue
        for following in steps[number + 1 :]:
            if following.opname in _STORES:
                targets = following.argval if isinstance(following.argval, tuple) else (following.argval,)
                names += targets[: following.opname.count("STORE")]
            elif following.opname != "UNPACK_SEQUENCE":
                break
    return names
