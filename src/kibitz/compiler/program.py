"""What the compiler is asked for, and what it makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from kibitz.compiler.outline import Legend
from kibitz.compiler.packed_forms import Forms
from kibitz.compiler.slots import Patch, Varying
from kibitz.rules.records import Registers


@dataclass(frozen=True, slots=True)
class Source:
    entries: tuple[FunctionType, ...]  # they take and return nothing, and talk through registers
    game: object
    memories: tuple[object, ...]  # beside the game, all else that play may change
    overloads: Mapping[Any, FunctionType]  # what to compile in place of some functions
    merges_equal_objects: bool = False  # frozen ones, where the rules cannot tell; it keeps positions few
    varying: Varying | None = None
    is_outlined: bool = False  # whether frames keep all the variables that a view shows
    makes_all_strings: bool = False  # even those that the rules never look at
    packs_quickly: bool = False  # then positions are larger, and equal ones need not have equal bytes
    may_draft: bool = False  # whether it may start on code that is quickly made
    is_profiled: bool = False  # whether it keeps the running line in `ProfileRegisters`


@dataclass(frozen=True, slots=True)
class Draft:
    """What it takes to tune a program whose code was quickly made."""

    ir: bytes  # compressed
    seconds: float  # that its code took to make


@dataclass(frozen=True, slots=True)
class Program:
    object_code: bytes
    entries: tuple[str, ...]
    image: bytes
    pinned: list[int]
    strings: list[str]
    constant_slots: dict[Any, int]
    forms: Forms
    first_registers: dict[type[Registers], int]
    legend: Legend
    patches: tuple[Patch, ...] = ()
    draft: Draft | None = None
    lines: tuple[tuple[str, int], ...] = ()  # each a file and a line, if it is profiled
    used_fields: frozenset[tuple[str, str]] = frozenset()  # all that the code reads or writes, by their classes' names
