"""The untyped IR: blocks of calls and moves."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias


@dataclass(frozen=True, slots=True)
class Span:
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Variable:
    name: str

    @property
    def is_temporary(self) -> bool:
        """A temporary is read once, so it may hold an iterator by value."""
        return self.name.startswith("%")


@dataclass(frozen=True, slots=True, eq=False)
class Literal:
    value: Any


Operand: TypeAlias = Variable | Literal


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    target: Variable
    source: Operand
    at: Span


@dataclass(frozen=True, slots=True, eq=False)
class Call:
    target: Variable
    callee: Operand
    arguments: tuple[Operand, ...]
    at: Span
    keywords: tuple[tuple[str | None, Operand], ...] = ()  # None stands for **
    spread: bool = False  # the one argument is a tuple of them all
    shown: tuple[tuple[str, int], ...] = ()  # variables that an outline shows even if nothing reads them, by role


Statement: TypeAlias = Move | Call


@dataclass(frozen=True, slots=True)
class Jump:
    to: int


@dataclass(frozen=True, slots=True)
class Branch:
    test: Operand
    yes: int
    no: int


@dataclass(frozen=True, slots=True)
class Return:
    value: Operand


@dataclass(frozen=True, slots=True)
class Yield:
    value: Operand
    resume: int


@dataclass(frozen=True, slots=True)
class Trap:
    """CPython raises here, and nothing catches it."""


Exit: TypeAlias = Jump | Branch | Return | Yield | Trap


@dataclass(slots=True)
class BasicBlock:
    statements: list[Statement] = field(default_factory=list)
    exit: Exit = field(default_factory=Trap)
    handler: int | None = None  # a block with a handler holds one call and nothing else


@dataclass(frozen=True, slots=True)
class Signature:
    positional: tuple[str, ...]
    positional_only: int
    rest: str | None
    keyword_only: tuple[str, ...]
    keyword_rest: str | None
    defaulted: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        rests = (name for name in (self.rest, self.keyword_rest) if name)
        return (*self.positional, *self.keyword_only, *rests)


@dataclass(frozen=True, slots=True, eq=False)
class Code:
    """One function. Its inputs are the captured variables, then the parameters."""

    name: str
    at: Span
    signature: Signature
    captured: tuple[str, ...]
    blocks: list[BasicBlock]
    entry: int
    live: list[frozenset[str]]  # on entry to each block
    is_generator: bool
    is_library: bool
    read: list[frozenset[str]] | None = None  # as `live`, less those that are only shown. None if it is not outlined
    looped_once: frozenset[str] = frozenset()  # variables that, like temporaries, may hold an iterator by value

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.captured + self.signature.names

    def __repr__(self) -> str:
        return f"<code {self.name}>"
