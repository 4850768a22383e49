"""One statement that is being typed, and what the typing rules can do there."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from kibitz.compiler import intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front.code import Code, Span, Statement
from kibitz.compiler.infer.heap import Heap
from kibitz.compiler.infer.objects import MISSING, is_plain_value
from kibitz.compiler.infer.state import InferenceState
from kibitz.compiler.infer.typed import FAIL, Build, Expr, Instance, Known, Narrow, Primitive, Role, Switch
from kibitz.compiler.infer.types import (
    BY_RULES,
    BY_STRATEGY,
    IN_GAME,
    NEVER,
    Bound,
    Const,
    Generator,
    Keywords,
    Ref,
    Struct,
    Super,
    Type,
    Union,
    depth,
    is_tuple,
    members,
    references_in,
)
from kibitz.compiler.library import protocols, syntax_support
from kibitz.rules.errors import KibitzError

DEEPEST_NESTING = 10
SPREAD = "**"  # among the keywords of a call: a dict to spread


@dataclass(frozen=True, slots=True)
class Rule:
    function: Callable[..., Expr]
    splits: int  # how many of the first arguments it wants free of unions


RULES: dict[Any, Rule] = {}
RuleFunction = TypeVar("RuleFunction", bound=Callable[..., Expr])


def rule(*callees: Any, splits: int = 0) -> Callable[[RuleFunction], RuleFunction]:
    """Type calls of these with a function `(site, *arguments)`."""

    def register(function: RuleFunction) -> RuleFunction:
        RULES.update(dict.fromkeys(callees, Rule(function, splits)))
        return function

    return register


@dataclass(frozen=True, slots=True)
class Site:
    inference: InferenceState
    instance: Instance
    statement: Statement | None

    @property
    def heap(self) -> Heap:
        return self.inference.heap

    @property
    def at(self) -> Span:
        """The user's line that this stands for."""
        if self.statement is None or self.instance.code.is_library or "site-packages" in self.statement.at.file:
            return self.instance.called_from
        return self.statement.at

    def own_line(self) -> Span:
        """As `at`, for a type or a value that depends on it."""
        self.instance.tie()
        return self.at

    def known(self, value: Any) -> Expr:
        return self.heap.value_of(value)

    def constant(self, of: Type) -> Any:
        """The one value of this type, or MISSING."""
        match of:
            case Const(value):
                return value
            case Struct(type() as cls, parts) if is_tuple(of) or cls in (range, slice):
                values = [self.constant(part) for part in parts]
                if all(value is not MISSING for value in values):
                    return tuple.__new__(cls, values) if is_tuple(of) else cls(*values)
            case Ref(_, _, int(known)) if is_plain_value(self.heap.objects[known]):
                return self.heap.objects[known]
        return MISSING

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """The same object at each look at the statement, or its type would never settle."""
        if key not in self.inference.computed:
            self.inference.computed[key] = make()
        return self.inference.computed[key]

    def call(self, callee: Expr, arguments: list[Expr], named: dict[str, Expr]) -> Expr:
        return self.inference.call(self, callee, arguments, named)

    def apply(self, function: Any, *arguments: Expr) -> Expr:
        return self.call(self.known(function), list(arguments), {})

    def ask_methods(self, forward: Any, backward: Any, left: Expr, right: Expr, otherwise: Any = None) -> Expr:
        methods = self.known(forward), self.known(backward)
        return self.apply(protocols.binary, *methods, left, right, self.known(otherwise))

    def raising(self, cls: type) -> Expr:
        """CPython is sure to raise this here."""
        return self.apply(syntax_support.raise_bare, self.known(cls)) if self.is_handled(cls) else FAIL

    def is_handled(self, cls: type) -> bool:
        """Whether any except clause could catch it. Our own errors are always for CPython to word."""
        handled = self.heap.watch(self.inference.handled).type
        named = tuple(member.value for member in members(handled) if isinstance(member, Const))
        return issubclass(cls, named) and not issubclass(cls, KibitzError)

    def build(self, cls: type | Code | Bound | Keywords | Super, parts: Iterable[Expr]) -> Expr:
        listed = tuple(parts)
        built = Struct(cls, tuple(part.type for part in listed))
        if depth(built) > DEEPEST_NESTING:
            raise Unsupported("tuples or functions that nest ever deeper", "Keep them in a list.")
        return Known(built) if all(isinstance(part, Known) for part in listed) else Build(listed, built)

    def switch(self, subject: Expr, keys: Iterable[Type], case: Callable[[Type], Expr]) -> Expr:
        """A case outside the subset only traps, if others work: unions hold mixes that play never makes."""
        cases = []
        result: Type = NEVER
        refusal = None
        for key in keys:
            try:
                value = case(key)
            except Unsupported as problem:
                refusal, value = problem, FAIL
            cases.append((key, value))
            result = self.heap.join(result, value.type)
        if refusal and result is NEVER:
            raise refusal
        return Switch(subject, tuple(cases), result)

    def split(self, value: Expr, case: Callable[[Expr], Expr]) -> Expr:
        if not isinstance(value.type, Union):
            return case(value)
        return self.switch(
            value,
            value.type.members,
            lambda member: case(Known(member) if isinstance(member, Const) else Narrow(value, member)),
        )

    def split_all(self, values: list[Expr], count: int, case: Callable[[list[Expr]], Expr]) -> Expr:
        for place, value in enumerate(values[:count]):
            if isinstance(value.type, Union):
                before, after = values[:place], values[place + 1 :]
                return self.split(value, lambda one: self.split_all([*before, one, *after], count, case))  # noqa: B023
        return case(values)

    def allocate(self, cls: type) -> Ref:
        key = self.statement, cls
        self.instance.tie()
        if key not in self.instance.record_at:
            self.instance.record_at[key] = self.heap.new_record(cls)
        record = self.instance.record_at[key].root()
        record.note_made_in_play()
        return Ref(record, self.origin)

    @property
    def origin(self) -> int:
        return BY_RULES if self.instance.role is Role.RULES else BY_STRATEGY

    def lasting(self, value: Expr) -> Expr:
        """The value, fit to have several holders: an iterator goes into a box."""
        if not any(isinstance(member, Generator) for member in members(value.type)):
            return value
        box = self.allocate(intrinsics.Box)

        def boxed(one: Expr) -> Expr:
            if not isinstance(one.type, Generator):
                return one
            self.heap.widen(box.record, "state", one.type)
            return Primitive("new", (one,), box, ("state",))

        return self.split(value, boxed)

    def write(self, target: Ref, name: str, value: Expr | None = None) -> None:
        """Note a store to an object's field, items or size."""
        self.heap.mark_written(target, name)
        if value is not None:
            self.heap.widen(target.record, name, value.type)
        if self.instance.role is Role.STRATEGY:
            self.instance.changes_game |= bool(target.origins & (IN_GAME | BY_RULES))
            for reference in (target, *references_in(value.type if value else NEVER)):
                reference.record.root().is_touched_by_strategy = True
