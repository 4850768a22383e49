"""What inference knows of the whole program so far. The typing rules read it and add to it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from types import FunctionType
from typing import Any

from kibitz.compiler.errors import OutsideSubset, Uncompilable
from kibitz.compiler.front.code import Code, Span, Statement
from kibitz.compiler.front.lowering import lower_function
from kibitz.compiler.infer import objects
from kibitz.compiler.infer.heap import Heap
from kibitz.compiler.infer.typed import Expr, Instance, Role
from kibitz.compiler.infer.types import Field, Type

MOST_INSTANCES = 200_000


class InferenceState(ABC):
    def __init__(self, heap: Heap, overloads: Mapping[Any, Any], call: Callable[..., Expr]) -> None:
        self.heap = heap
        self.overloads = overloads
        self.call = call  # `calls.call`, which applies the rules that in turn need it
        self.is_outlined = False
        self.shared: dict[Hashable, Instance] = {}
        self.pool: dict[Hashable, Instance] = {}
        self.active: list[Instance] = []
        self.handled = Field()  # the classes that except clauses name
        self.raised = Field()
        self.string_ages: dict[str, int] = {}
        self.computed: dict[Hashable, Any] = {}
        self.cached: dict[tuple[Instance, Statement | None], tuple[Instance, Span]] = {}
        self._codes: dict[FunctionType, Code] = {}
        self._instances = 0

    @abstractmethod
    def visit(self, instance: Instance) -> None:
        """Bring its types up to date."""

    def code_of(self, function: FunctionType) -> Code:
        if function not in self._codes:
            source = objects.context_function(function)
            self._codes[function] = lower_function(
                source or function, is_context=source is not None, is_outlined=self.is_outlined
            )
        return self._codes[function]

    def new_instance(self, code: Code, role: Role, types: list[Type], parent: Instance | None, at: Span) -> Instance:
        self._instances += 1
        if self._instances > MOST_INSTANCES:
            raise never_settles(at)
        return Instance(code, role, types, parent, at)


def never_settles(at: Span) -> OutsideSubset:
    return OutsideSubset([Uncompilable(at.file, at.line, "values that nest ever deeper", "Keep them in a list.")])
