"""What the code for one expression needs of the function and of the program around it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from kibitz.compiler.back import memory
from kibitz.compiler.back.conversion import convert
from kibitz.compiler.back.image import Image
from kibitz.compiler.back.layout import Layout, RecordLayout
from kibitz.compiler.back.line_profile import LineProfile
from kibitz.compiler.back.memoisation import Memoiser
from kibitz.compiler.back.outliner import Outliner
from kibitz.compiler.back.packer import Packer
from kibitz.compiler.back.purity import Keeping
from kibitz.compiler.back.writer import Function, Module, Slots, Writer
from kibitz.compiler.infer.heap import Heap
from kibitz.compiler.infer.typed import Expr, Instance, Invoke, Primitive, Role, Switch, closure, reachable
from kibitz.compiler.infer.types import Const, Ref, Type

Emitter = Callable[..., Slots | str | None]
EMITTERS: dict[str, Emitter] = {}


def emits(function: Emitter) -> Emitter:
    """Write the primitive of the function's name with it. It takes `(context, writer, primitive, *arguments)`."""
    EMITTERS[function.__name__.lstrip("_")] = function
    return function


def reference_of(value: Expr) -> Ref:
    assert isinstance(value.type, Ref)
    return value.type


class ProgramContext(ABC):
    def __init__(self, heap: Heap, entries: list[Instance]) -> None:
        layout = Layout(heap)
        self.entries, self.module = entries, Module(layout, Image(layout))
        self.packer = Packer(self.module, self.function)
        self.outliner = Outliner(self.module, self.function)
        self.memoiser, self.keeping = Memoiser(self.module), Keeping()
        self.constant_slots: dict[Any, int] = {}
        self.profile: LineProfile | None = None
        self.functions: dict[Instance, Function] = {}
        self.being_written: dict[Instance, Function | None] = {}  # with the name that its callees know it by
        instances = reachable(entries)
        self.strategy_may_change_game = any(instance.changes_game for instance in instances)
        self._suspending = _suspending(instances)

    @abstractmethod
    def function(self, instance: Instance) -> Function:
        """Write it, unless that is done or under way."""

    def can_suspend(self, instance: Instance) -> bool:
        return instance in self._suspending

    def may_suspend_in(self, value: Expr) -> bool:
        return any(map(self._is_stop, _leaves(value)))

    def stops_in_one_call(self, instance: Instance) -> bool:
        stops = list(filter(self._is_stop, _leaves_of(instance)))
        return len(stops) == 1 and isinstance(stops[0], Invoke)

    def _is_stop(self, value: Expr) -> bool:
        return _is_suspension(value) or (isinstance(value, Invoke) and self.can_suspend(value.instance))


class FunctionContext(ABC):
    def __init__(self, program: ProgramContext, instance: Instance) -> None:
        self.program, self.instance = program, instance
        self.w, self.layout = Writer(program.module), program.module.layout

    @abstractmethod
    def slots(self, value: Expr) -> Slots:
        """Write the code that works the value out."""

    @abstractmethod
    def unwind(self) -> None:
        """Something has failed: go to this block's handler if it is an exception, and else fail too."""

    @abstractmethod
    def suspend(self) -> None: ...

    def slots_as(self, value: Expr, wanted: Type) -> Slots:
        return convert(self.w, self.slots(value), value.type, wanted)

    def word(self, value: Expr) -> str:
        """The one slot of a number, a symbol or a reference, which is made up if its type says all."""
        slots = self.slots(value)
        if isinstance(value.type, Const):
            return str(self.layout.word(value.type.value))
        if isinstance(value.type, Ref) and not slots:
            return str(self.w.module.image.address(value.type, value.type))
        return slots[0] if slots else "0"

    def vector(self, value: Expr) -> memory.Vector:
        return memory.Vector(self.w, self.word(value), reference_of(value))

    def shape(self, value: Expr) -> RecordLayout:
        return self.layout.shape(reference_of(value).record)

    def note_store(self, address: str, of: Type) -> None:
        if self.instance.role is not Role.RULES and memory.may_be_strategys(of):
            memory.note_keeper(self.w, address)


def _suspending(instances: list[Instance]) -> set[Instance]:
    callers: dict[Instance, list[Instance]] = {instance: [] for instance in instances}
    found = []
    for instance in instances:
        for value in _leaves_of(instance):
            if isinstance(value, Invoke):
                callers[value.instance].append(instance)
            elif _is_suspension(value):
                found.append(instance)
    return set(closure(found, callers.__getitem__))


def _is_suspension(value: Expr) -> bool:
    return isinstance(value, Primitive) and value.name == "suspend"


def _leaves_of(instance: Instance) -> Iterator[Expr]:
    return (leaf for block in instance.blocks.values() for each in block.values for leaf in _leaves(each))


def _leaves(value: Expr) -> Iterator[Expr]:
    if isinstance(value, Switch):
        for _, case in value.cases:
            yield from _leaves(case)
    else:
        yield value
