"""Writes the blocks of one function, and knows what its names stand for."""

import ast
import builtins
import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from kibitz.compiler import heap_intrinsics, intrinsics
from kibitz.compiler.errors import Unsupported, outliving_change
from kibitz.compiler.front import scopes
from kibitz.compiler.front.code import (
    BasicBlock,
    Branch,
    Call,
    Exit,
    Jump,
    Literal,
    Move,
    Operand,
    Span,
    Trap,
    Variable,
)
from kibitz.rules.source.function_text import nested_code


@dataclass(frozen=True)
class Home:
    """The Python function whose text is being lowered, with the functions inside it."""

    function: FunctionType
    class_name: str
    is_library: bool
    is_outlined: bool = False  # whether its frames keep all the variables that a view shows

    def lookup(self, name: str, *, is_global: bool = False) -> Literal | None:
        code = self.function.__code__
        if name in code.co_freevars and self.function.__closure__ and not is_global:
            try:
                return Literal(self.function.__closure__[code.co_freevars.index(name)].cell_contents)
            except ValueError:
                return None
        for names in (self.function.__globals__, vars(builtins)):
            if name in names:
                return Literal(names[name])
        return None

    def constant(self, value: Any) -> Literal:
        """A string is the very object that CPython uses, since `is` can tell."""
        if type(value) is str and not self.is_library:
            return Literal(self._strings.get(value, value))
        return Literal(value)

    @functools.cached_property
    def _strings(self) -> dict[str, str]:
        held = [each for code in nested_code(self.function.__code__) for each in code.co_consts if type(each) is str]
        return {each: each for each in reversed(held)}

    def is_builtin(self, name: str) -> bool:
        found = self.lookup(name)
        return found is not None and getattr(found.value, "__module__", "") in ("builtins", "collections")

    def mangled(self, name: str) -> str:
        if self.class_name and name.startswith("__") and not name.endswith("__"):
            return f"_{self.class_name.lstrip('_')}{name}"
        return name


@dataclass(frozen=True, slots=True)
class NamePlace:
    variable: Variable
    is_cell: bool


@dataclass(frozen=True, slots=True)
class Loop:
    again: int
    after: int


@dataclass(frozen=True, slots=True)
class Cleanup:
    """A `finally`, or the end of a `with`, that a jump out of it must run."""

    lower: Callable[[], object]
    outer_handler: int | None


@dataclass(slots=True)
class Builder(ABC):
    """Constructs nest, so each lowers its parts through the builder, which `lowering` completes."""

    home: Home
    outer: "Builder | None"
    at: Span
    blocks: list[BasicBlock] = field(default_factory=lambda: [BasicBlock()])
    current: int = 0
    scopes: list[dict[str, NamePlace]] = field(default_factory=list)  # the function's, then its comprehensions'
    captures: dict[str, tuple[NamePlace, Variable]] = field(default_factory=dict)  # our place, and the maker's variable
    global_names: set[str] = field(default_factory=set)
    enclosing: list[Loop | Cleanup] = field(default_factory=list)
    handler: int | None = None
    being_handled: Operand | None = None
    first_parameter: str | None = None
    rebound_midway: frozenset[str] = frozenset()  # by a := in the statement at hand
    is_context: bool = False  # under `contextmanager`
    is_formula: bool = False  # a loop that has been made a function of its own
    names_made: int = 0
    shown: dict[str, int] = field(default_factory=dict)  # as for a `Call`

    @abstractmethod
    def lower(self, node: ast.expr) -> Operand:
        """The operand that holds the expression's value."""

    @abstractmethod
    def lower_all(self, body: list[ast.stmt]) -> None: ...

    def new_block(self) -> int:
        self.blocks.append(BasicBlock())
        return len(self.blocks) - 1

    def finish(self, block_exit: Exit, then: int | None = None) -> None:
        """End the current block, and go on in `then`, or in a block that nothing reaches."""
        self.blocks[self.current].exit = block_exit
        self.current = self.new_block() if then is None else then

    def go_on_at(self, block: int) -> None:
        self.finish(Jump(block), block)

    def require(self, holds: Operand, otherwise: int) -> None:
        """Go on in a new block if the bool holds, and else go to `otherwise`."""
        more = self.new_block()
        self.finish(Branch(holds, more, otherwise), more)

    def temporary(self, prefix: str = "%") -> Variable:
        self.names_made += 1
        return Variable(f"{prefix}{self.names_made}")

    def move(self, target: Variable, source: Operand) -> Variable:
        self.blocks[self.current].statements.append(Move(target, source, self.at))
        return target

    def keep(self, value: Operand) -> Operand:
        """The value as it is now, fit to be read many times."""
        return value if isinstance(value, Literal) else self.move(self.temporary("$"), value)

    def call(self, function: Any, *arguments: Operand) -> Variable:
        return self.add(Call(self.temporary(), Literal(function), arguments, self.at))

    def add(self, call: Call) -> Variable:
        if self.shown:
            call = dataclasses.replace(call, shown=tuple(self.shown.items()))
        if self.handler is not None:
            self.go_on_at(self.new_block())
            self.blocks[self.current].handler = self.handler
        self.blocks[self.current].statements.append(call)
        if self.handler is not None:
            self.go_on_at(self.new_block())
        return call.target

    def refuse(self, problem: Unsupported) -> Variable:
        """A construct outside the subset counts only if play can reach it."""
        return self.call(intrinsics.unsupported, Literal(problem))

    @contextmanager
    def located(self, node: ast.expr | ast.stmt | ast.pattern) -> Iterator[None]:
        before, self.at = self.at, Span(self.at.file, node.lineno)
        try:
            yield
        finally:
            self.at = before

    @contextmanager
    def showing(self, names: Iterable[str], role: int) -> Iterator[None]:
        """Within it, calls keep these variables for an outline to show."""
        before = self.shown
        if self.home.is_outlined:
            places = (scope[name] for name in names for scope in self.scopes[:1] if name in scope)
            self.shown = before | {place.variable.name: role for place in places}
        try:
            yield
        finally:
            self.shown = before

    def open_scope(self, parameters: Iterable[str], names: set[str], body: list[ast.AST]) -> None:
        parameters = list(parameters)

        def is_builtin(name: str) -> bool:
            return name not in names and name not in parameters and self.home.is_builtin(name)

        shared = set() if self.home.is_library else scopes.shared_names(body, parameters, is_builtin)
        scope = {}
        for name in sorted({*parameters, *names}):
            variable = self.temporary(f"{name}.") if self.scopes else Variable(name)
            scope[name] = NamePlace(variable, name in shared)
            if name in shared:
                cell = self.call(heap_intrinsics.new, Literal(intrinsics.Cell))
                if name in parameters:
                    self.call(heap_intrinsics.store_field, cell, Literal("value"), variable)
                self.move(variable, cell)
        self.scopes.append(scope)

    def place(self, name: str) -> NamePlace | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        if name in self.global_names or self.outer is None:
            return None
        if name not in self.captures:
            theirs = self.outer.place(name)
            if theirs is None:
                return None
            self.captures[name] = NamePlace(Variable(f"^{name}"), theirs.is_cell), theirs.variable
        return self.captures[name][0]

    def read(self, name: str) -> Operand:
        place = self.place(name)
        if place is None:
            constant = self.home.lookup(self.home.mangled(name), is_global=name in self.global_names)
            if constant is None:
                self.finish(Trap())
            return constant or Literal(None)
        if place.is_cell:
            return self.call(heap_intrinsics.load_field, place.variable, Literal("value"))
        return self.keep(place.variable) if name in self.rebound_midway else place.variable

    def write(self, name: str, value: Operand) -> None:
        place = self.place(name)
        if place is None:
            self.refuse(outliving_change(f"setting {name}"))
        elif place.is_cell:
            self.call(heap_intrinsics.store_field, place.variable, Literal("value"), value)
        else:
            self.move(place.variable, value)
