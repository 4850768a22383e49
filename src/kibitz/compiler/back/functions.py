"""Writes one instance as an LLVM function.

A function that can fail returns a flag before its slots, and the reason waits in a register. A suspension
is such a failure: on the way out each function leaves its live variables in a frame, and on the way back
in it takes them up again and repeats the call that it was in.
"""

from kibitz.compiler import machine
from kibitz.compiler.back import cases, memory, primitives
from kibitz.compiler.back.context import FunctionContext, ProgramContext
from kibitz.compiler.back.conversion import convert, padded, split
from kibitz.compiler.back.layout import INNER_AT, POINT_AT, VARIABLES_AT
from kibitz.compiler.back.outline_shapes import Frame
from kibitz.compiler.back.writer import Function, Slots, call
from kibitz.compiler.errors import OutsideSubset, Uncompilable, Unsupported
from kibitz.compiler.front import flow
from kibitz.compiler.front.code import Branch, Jump, Return, Yield
from kibitz.compiler.infer.inference import UNBOUND
from kibitz.compiler.infer.typed import (
    Build,
    Expr,
    Instance,
    Invoke,
    Known,
    Narrow,
    Part,
    Primitive,
    Read,
    Role,
    Start,
    Switch,
    TypedBlock,
    Variables,
)
from kibitz.compiler.infer.types import NEVER, Generator, Ref, Struct, Type
from kibitz.compiler.outline import CAPTURED, Stop

_NO_FRAME = 0
_LEAST_WORK_TO_RELEASE = 300  # a function that is never inlined counts as 1


class FunctionWriter(FunctionContext):
    def __init__(self, program: ProgramContext, instance: Instance) -> None:
        super().__init__(program, instance)
        self._types: Variables = {}
        self._unsaved: dict[str, Slots] = {}  # variables whose stack slots are out of date
        self._block = self._position = 0
        self._resumptions: list[tuple[int, Variables, str]] = []
        self._profile = None if instance.code.is_library else program.profile
        inputs = [Generator(instance)] if instance.code.is_generator else instance.parameters
        self.parameters = [[self.w.name("%p") for _ in self.layout.widths(each)] for each in inputs]

    def write(self) -> None:
        w, instance = self.w, self.instance
        if self._profile:
            self._profile.enter(w)
        if self.program.can_suspend(instance):
            w.branch(w.test("ne", w.register("frame"), 0), "resume", "afresh")
            w.start("afresh")
        if instance.code.is_generator:
            self._resume_generator(self.parameters[0])
        else:
            self._types = dict(zip(instance.code.inputs, instance.parameters, strict=True))
            self._unsaved = dict(zip(instance.code.inputs, self.parameters, strict=True))
            self._go(instance.code.entry, {})
        for index, block in sorted(instance.blocks.items()):
            self._write_block(index, block)
        if self.program.can_suspend(instance):
            self._write_resumptions()

    def finish(self, function: Function) -> None:
        w = self.w
        work = w.work
        if function.can_fail:
            w.start("fail")
            w.jump("exit")
        w.start("done")
        w.start("exit")
        slots = [f"i1 {w.value('phi i1 [true, %fail], [false, %done]')}"] if function.can_fail else []
        if self._profile:
            self._profile.leave(w)
        slots += [f"i64 {w.get(w.stack_slot(('result', place)))}" for place in range(function.slots)]
        w.give_back(function.result, slots)
        w.work = work

    # Blocks and variables.

    def _write_block(self, index: int, block: TypedBlock) -> None:
        self.w.start(f"block{index}")
        self._block, self._types, self._unsaved = index, dict(self.instance.entries[index]), {}
        statements = self.instance.code.blocks[index].statements
        at, noted = self.instance.code.at, None
        try:
            for position, value in enumerate(block.values):
                self._position = position
                at, target = statements[self._position].at, statements[self._position].target.name
                if self._profile and at != noted and not isinstance(value, (Known, Read)):
                    self._profile.reach(self.w, noted := at)
                if self.program.may_suspend_in(value):
                    for name in sorted(self._live_after().keys() & self._unsaved.keys()):
                        self._save(name, self._unsaved.pop(name))
                slots = self.slots(value)
                if value.type is NEVER:
                    self.w.end("unreachable")
                    return
                self._types[target], self._unsaved[target] = value.type, slots
            self._write_exit(block)
        except Unsupported as problem:
            at = self.instance.called_from if self.instance.code.is_library else at
            raise OutsideSubset([Uncompilable(at.file, at.line, problem.construct, problem.advice)]) from None

    def _write_exit(self, block: TypedBlock) -> None:
        w, value = self.w, block.exit_value
        match self.instance.code.blocks[self._block].exit:
            case Jump() | Branch() if len(block.edges) == 1:
                self._go(*next(iter(block.edges.items())))
            case Branch(_, yes, no) if value:
                labels = w.name("yes"), w.name("no")
                w.branch(w.test("ne", self.word(value), 0), *labels)
                for label, to in zip(labels, (yes, no), strict=True):
                    w.start(label)
                    self._go(to, block.edges[to])
            case Yield(_, resume) if value and block.edges:
                state = self._paused(self.instance, resume, {name: Read(name, of) for name, of in self._types.items()})
                self._return([*self.slots(value), *state], Struct(tuple, (value.type, Generator(self.instance))))
            case Return() if value and value.type is not NEVER:
                self._return(self.slots(value), value.type)
            case _:
                w.fail()

    def _return(self, slots: Slots, of: Type) -> None:
        self._save("result", convert(self.w, slots, of, self.instance.result))
        self.w.jump("done")

    def _go(self, to: int, narrowed: Variables) -> None:
        if to not in self.instance.blocks:
            self.w.end("unreachable")
            return
        for name, wanted in self.instance.entries[to].items():
            its_type = self._types.get(name, UNBOUND)
            if self.layout.widths(wanted) and (name in self._unsaved or its_type != wanted):
                value: Expr = Read(name, its_type) if name in self._types else Known(UNBOUND)
                self._save(name, self.slots_as(Narrow(value, narrowed[name]) if name in narrowed else value, wanted))
        self.w.jump(f"block{to}")

    def _save(self, name: str, slots: Slots) -> None:
        for place, slot in enumerate(slots):
            self.w.put(self.w.stack_slot((name, place)), slot)

    def _read(self, name: str, of: Type) -> Slots:
        if name in self._unsaved:
            return self._unsaved[name]
        return [self.w.get(self.w.stack_slot((name, place))) for place in range(len(self.layout.widths(of)))]

    # Expressions.

    def slots(self, value: Expr) -> Slots:
        match value:
            case Known(of):
                if of is NEVER:
                    self.w.fail()
                return []
            case Read(name, of):
                return self._read(name, of)
            case Part(whole, index):
                assert isinstance(whole.type, Struct)
                return split(self.layout, self.slots(whole), whole.type)[index]
            case Build(parts):
                return [slot for part in parts for slot in self.slots(part)]
            case Narrow():
                return cases.narrowed(self, value)
            case Primitive():
                return padded(primitives.emit(self, value), len(self.layout.widths(value.type)))
            case Invoke():
                return self._invoke(value)
            case Start(generator, arguments):
                inputs = dict(zip(generator.code.inputs, arguments, strict=True))
                return self._paused(generator, generator.code.entry, inputs)
            case Switch():
                return cases.switched(self, value)

    # Generators.

    def _paused(self, generator: Instance, block: int, variables: dict[str, Expr]) -> Slots:
        state_layout = self.layout.generator_state(generator)
        state = ["0"] * len(state_layout.widths)
        if len(state_layout.blocks) > 1:
            state[0] = str(block)
        for name, wanted in generator.entries[block].items():
            for place, slot in enumerate(self.slots_as(variables.get(name, Known(UNBOUND)), wanted)):
                state[state_layout.places[name, place]] = slot
        return state

    def _resume_generator(self, state: Slots) -> None:
        state_layout = self.layout.generator_state(self.instance)
        for (name, place), index in state_layout.places.items():
            self.w.put(self.w.stack_slot((name, place)), state[index])
        blocks = [block for block in state_layout.blocks if block in self.instance.blocks]
        others = [(block, f"block{block}") for block in blocks[1:]]
        self.w.switch(state[0] if others else "0", others, f"block{blocks[0]}")

    # Calls, exceptions and suspension.

    def _invoke(self, invoke: Invoke) -> Slots:
        w, callee = self.w, invoke.instance
        function = self.program.function(callee)
        if function.work == 0 and not function.slots:
            return ["0"] * len(self.layout.widths(invoke.type))
        wanted = [Generator(callee)] if callee.code.is_generator else callee.parameters
        arguments = [
            slot for value, of in zip(invoke.arguments, wanted, strict=True) for slot in self.slots_as(value, of)
        ]
        point = None
        if self.program.can_suspend(callee):
            self._save("%arguments", arguments)
            point = self._resumable_here()
            arguments = [w.get(w.stack_slot(("%arguments", place))) for place in range(len(arguments))]
        is_recursive = callee in self.program.being_written
        if is_recursive:
            depth = w.register("depth")
            w.fail_if(w.test("sge", depth, machine.DEEPEST_RECURSION))
            primitives.poll(w)
            w.set_register("depth", w.value(f"add i64 {depth}, 1"))
        marks = memory.mark(w) if self._gives_memory_back(callee, function) else None
        failed, result = call(w, function, arguments)
        if marks:
            memory.release(w, *marks, failed)
        if is_recursive:
            w.set_register("depth", depth)
        if failed:
            self._stop_exceptions(callee, failed)
        if failed and point is None and self._handler is None:
            w.fail_if(failed)
        elif failed:
            with w.when(failed, is_unlikely=True):
                if point is not None and point[0] != _NO_FRAME:
                    with w.when(w.test("eq", w.register("reason"), machine.SUSPENDED)):
                        self._leave_frame(*point)
                self.unwind()
        return result

    def _stop_exceptions(self, callee: Instance, failed: str) -> None:
        """The rules may not catch what a strategy raises, and a StopIteration does not leave an iterator as one."""
        w = self.w
        stops = self.layout.heap.record_of(StopIteration) if callee.code.is_generator else None
        is_strategy = callee.role is Role.STRATEGY and self.instance.role is Role.RULES
        if not (is_strategy or stops):
            return
        with w.when(failed, is_unlikely=True):
            test = w.test("eq", w.register("reason"), machine.THROWN)
            if stops and not is_strategy:
                is_stop = w.test("eq", w.register("raised_tag"), self.layout.tag(Ref(stops, 0)))
                test = w.value(f"and i1 {test}, {is_stop}")
            with w.when(test):
                w.set_register("reason", machine.FAULT)

    def _gives_memory_back(self, callee: Instance, function: Function) -> bool:
        is_large = function.work == 1 or function.work > _LEAST_WORK_TO_RELEASE
        if not function.allocates or not is_large or self.program.can_suspend(callee):
            return False
        if callee.role is Role.RULES:
            is_users = not callee.code.is_library and not callee.code.is_generator
            return is_users and self.program.keeping.keeps_nothing(callee)
        is_strategy = callee.role is Role.STRATEGY and (not callee.code.is_library or self.instance.role is Role.RULES)
        return is_strategy and not memory.may_be_strategys(callee.result)

    @property
    def _handler(self) -> int | None:
        return self.instance.code.blocks[self._block].handler

    def unwind(self) -> None:
        if self._handler is not None:
            with self.w.when(self.w.test("eq", self.w.register("reason"), machine.THROWN)):
                self._go(self._handler, {})
        self.w.fail()

    def suspend(self) -> None:
        w = self.w
        is_fresh = w.stack_slot("is fresh")
        w.put(is_fresh, "1")
        point = self._resumable_here()
        with w.when(w.test("ne", w.get(is_fresh), 0)):
            w.set_register("reason", machine.SUSPENDED)
            self._leave_frame(*point)

    def _live_after(self) -> Variables:
        code = self.instance.code
        block = code.blocks[self._block]
        live = flow.live_before(block, self._position + 1, code.live) - {block.statements[self._position].target.name}
        live |= code.live[block.handler] if block.handler is not None else set()
        live |= flow.shown_at(block.statements[self._position]).keys()
        return {name: self._types[name] for name in sorted(live) if name in self._types}

    def _frame_here(self, variables: Variables) -> Frame:
        code = self.instance.code
        statement = (block := code.blocks[self._block]).statements[self._position]
        unread = {}
        if code.read is not None:
            read = flow.live_before(block, self._position + 1, code.read, counts_shown=False) - {statement.target.name}
            read |= code.read[block.handler] if block.handler is not None else set()
            roles = flow.shown_at(statement)
            unread = {name: roles.get(name, CAPTURED) for name in variables if name not in read}
        return Frame(code, Stop(statement.at.line, code.at.line, (self._block, self._position)), variables, unread)

    def _resumable_here(self) -> tuple[int, Variables]:
        variables, label = self._live_after(), self.w.name("again")
        self.w.start(label)
        # A function that can stop in only one call, and has nothing to keep there, needs no frame.
        is_bare = self.program.stops_in_one_call(self.instance) and not any(map(self.layout.widths, variables.values()))
        point = _NO_FRAME
        if not is_bare or self.instance.code.read is not None:
            point = self.program.packer.add_frame(list(variables.values()))
            self.program.outliner.frames[point] = self._frame_here(variables)
        self._resumptions.append((point, variables, label))
        return point, variables

    def _leave_frame(self, point: int, variables: Variables) -> None:
        w = self.w
        slots = [slot for name, of in variables.items() for slot in self._read(name, of)]
        frame = memory.allocate(w, VARIABLES_AT + 8 * len(slots))
        for place, slot in enumerate([str(point), w.register("frame"), *slots]):
            w.store(w.pointer(frame, 8 * place), 8, slot, "frame")
        w.set_register("frame", frame)
        w.fail()

    def _write_resumptions(self) -> None:
        w = self.w
        w.start("resume")
        if self._resumptions and self._resumptions[0][0] == _NO_FRAME:
            w.jump(self._resumptions[0][2])
            return
        frame = w.register("frame")
        w.set_register("frame", w.load(w.pointer(frame, INNER_AT), 8, "frame"))
        w.put(w.stack_slot("is fresh"), "0")
        point = w.load(w.pointer(frame, POINT_AT), 8, "frame")
        w.switch(point, [(number, f"from.{label}") for number, _, label in self._resumptions], w.failure())
        for _, variables, label in self._resumptions:
            w.start(f"from.{label}")
            offsets = iter(range(VARIABLES_AT, 1 << 30, 8))
            for name, of in variables.items():
                self._save(name, [w.load(w.pointer(frame, next(offsets)), 8, "frame") for _ in self.layout.widths(of)])
            w.jump(label)
