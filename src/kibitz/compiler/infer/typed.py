"""The typed IR.

A call that may stop or raise (`Invoke`) stands only at the top of a statement's expression, or of a case
in a `Switch` there. All else may nest. So the live variables are all that a paused function needs to keep.
"""

import builtins
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias, TypeVar

from kibitz.compiler.front.code import Code, Span, Statement
from kibitz.compiler.infer.types import NEVER, HeapRecord, Struct, Type, python_class


class _Typed:
    __slots__ = ()
    type: Type

    @property
    def cls(self) -> builtins.type:
        """The class that the value has in CPython."""
        return python_class(self.type)


@dataclass(frozen=True, slots=True)
class Read(_Typed):
    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Known(_Typed):
    """A value that its type alone tells."""

    type: Type


@dataclass(frozen=True, slots=True)
class Part(_Typed):
    whole: "Expr"
    index: int
    type: Type


@dataclass(frozen=True, slots=True)
class Build(_Typed):
    parts: tuple["Expr", ...]
    type: Struct


@dataclass(frozen=True, slots=True)
class Narrow(_Typed):
    """A union's value as fewer members. Unless that is known to hold, it `checks`, and traps."""

    value: "Expr"
    type: Type
    checks: bool = False


@dataclass(frozen=True, slots=True)
class Primitive(_Typed):
    name: str
    arguments: tuple["Expr", ...]
    type: Type
    detail: Any = None


@dataclass(frozen=True, slots=True)
class Invoke(_Typed):
    """Call a function, or advance a generator whose state is the one argument."""

    instance: "Instance"
    arguments: tuple["Expr", ...]
    type: Type


@dataclass(frozen=True, slots=True)
class Start(_Typed):
    """The first state of a generator."""

    instance: "Instance"
    arguments: tuple["Expr", ...]
    type: Type


@dataclass(frozen=True, slots=True)
class Switch(_Typed):
    """A case for each member of a union, or for each value of a scalar. Any other value traps."""

    subject: "Expr"
    cases: tuple[tuple[Type, "Expr"], ...]
    type: Type


Expr: TypeAlias = Read | Known | Part | Build | Narrow | Primitive | Invoke | Start | Switch

# CPython raises here.
FAIL = Known(NEVER)

Variables: TypeAlias = dict[str, Type]
Node = TypeVar("Node")


@dataclass(slots=True)
class TypedBlock:
    """As many of a block's statements as can run, and where it may go next."""

    values: list[Expr]
    exit_value: Expr | None = None  # what it tests, returns or yields
    edges: dict[int, Variables] = field(default_factory=dict)  # with the variables that the test narrows


class Role(Enum):
    RULES = "rules"
    STRATEGY = "strategy"
    UNOBSERVED = "what a strategy's look at a shuffled pile sets off"


@dataclass(slots=True, eq=False, repr=False)
class Instance:
    """A function, specialised for some types of arguments."""

    code: Code
    role: Role
    parameters: list[Type]
    parent: "Instance | None"  # the first caller, of an instance that is made for one call
    called_from: Span  # the nearest line of the user's
    is_rare: bool = False
    stays_apart: bool = False
    is_memoised: bool = False  # whether the library vouches that it is pure, and costly
    is_pooled: bool = False  # whether it serves all calls with just these types, and so is never widened
    is_tied: bool = False  # to its one call, since it makes an object, or goes by the user's line
    result: Type = NEVER
    entries: dict[int, Variables] = field(default_factory=dict)
    blocks: dict[int, TypedBlock] = field(default_factory=dict)
    changes_game: bool = False
    is_stale: bool = True
    callers: dict["Instance", None] = field(default_factory=dict)
    callees: dict["Instance", None] = field(default_factory=dict)
    callee_at: dict[Hashable, "Instance"] = field(default_factory=dict)
    record_at: dict[tuple[Statement | None, type], HeapRecord] = field(default_factory=dict)

    def tie(self) -> None:
        """Those that have shared it must look again."""
        instance: Instance | None = self
        while instance is not None and not instance.is_tied:
            instance.is_tied = True
            for caller in instance.callers if instance.is_pooled else ():
                caller.is_stale = True
            instance = None if instance.is_pooled else instance.parent

    def __repr__(self) -> str:
        return f"<instance of {self.code.name}>"


def part(whole: Expr, index: int) -> Expr:
    if isinstance(whole, Build):
        return whole.parts[index]
    assert isinstance(whole.type, Struct)
    its_type = whole.type.parts[index]
    return Known(its_type) if isinstance(whole, Known) else Part(whole, index, its_type)


def parts(whole: Expr) -> list[Expr]:
    assert isinstance(whole.type, Struct)
    return [part(whole, index) for index in range(len(whole.type.parts))]


def is_pure(expr: Expr) -> bool:
    """Whether it may stand inside another expression."""
    if isinstance(expr, Switch):
        return all(is_pure(case) for _, case in expr.cases)
    return not isinstance(expr, Invoke)


def reachable(roots: list[Instance]) -> list[Instance]:
    return closure(roots, lambda instance: instance.callees)


def closure(roots: Iterable[Node], following: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The roots, and all that any number of steps lead to, in the order in which they are found."""
    found = dict.fromkeys(roots)
    pending = list(found)
    while pending:
        for node in following(pending.pop()):
            if node not in found:
                found[node] = None
                pending.append(node)
    return list(found)
