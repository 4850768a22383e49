"""Writes LLVM IR as text. Every value is an i64, and `%m` points at the block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from kibitz.compiler import machine
from kibitz.compiler.back.image import Image
from kibitz.compiler.back.layout import Layout, SlotRow
from kibitz.compiler.infer.types import Type
from kibitz.rules.records import offset_of

Slots = list[str]

_UNLIKELY = "!0"
# Unrolled, a loop whose length is up to chance only gains branches to miss.
_NO_RUNTIME_UNROLLING = "!2"
# Growing a vector changes only what lies under this alias class, so sizes and fields can stay in registers.
STORAGE = "storage"


class Module:
    def __init__(self, layout: Layout, image: Image) -> None:
        self.layout, self.image = layout, image
        self.definitions: list[str] = []
        self._declarations: dict[str, None] = {}
        self._metadata = ['!{!"branch_weights", i32 1, i32 4000}', '!{!"kibitz"}']
        self._metadata += ["distinct !{!2, !3}", '!{!"llvm.loop.unroll.runtime.disable"}']
        self._alias_tags: dict[str, tuple[int, int]] = {}
        self._by_text: dict[str, str] = {}
        self._symbols = 0

    def declare(self, signature: str) -> None:
        self._declarations[f"declare {signature}"] = None

    def alias_tag(self, name: str) -> str:
        """Accesses with different names never overlap, unless one name starts the other."""
        return f", !tbaa !{self._alias_nodes(name)[1]}"

    def _alias_nodes(self, name: str) -> tuple[int, int]:
        if name not in self._alias_tags:
            wider = name.rpartition("/")[0] or (STORAGE if name.startswith(f"{STORAGE} ") else "")
            parent = self._alias_nodes(wider)[0] if wider else 1
            node = len(self._metadata)
            self._metadata += [f'!{{!"{node}", !{parent}, i64 0}}', f"!{{!{node}, !{node}, i64 0}}"]
            self._alias_tags[name] = node, node + 1
        return self._alias_tags[name]

    def new_symbol(self, name: str) -> str:
        self._symbols += 1
        return f"@{name}.{self._symbols}"

    def define(self, name: str, text: str) -> str:
        """Add a definition whose own name is written `@@`. One that is there already, to the letter, serves again."""
        if text not in self._by_text:
            self._by_text[text] = symbol = self.new_symbol(name)
            self.definitions.append(text.replace("@@", symbol))
        return self._by_text[text]

    def text(self) -> str:
        metadata = (f"!{number} = {node}" for number, node in enumerate(self._metadata))
        return "\n".join([*self._declarations, *self.definitions, *metadata])


class Writer:
    """The body of one function."""

    def __init__(self, module: Module) -> None:
        self.module, self.layout = module, module.layout
        self.lines: list[str] = []
        self.label = "start"
        self.is_open = True  # whether the current block still lacks its terminator
        self.can_fail = False
        self.allocates = False
        self.work = 0  # instructions that do something, with those of the functions that will be inlined
        self._stack_slots: dict[object, str] = {}
        self._names = 0
        self._started: set[str] = set()

    def name(self, prefix: str = "%v") -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def do(self, instruction: str) -> None:
        if not self.is_open:
            self.start(self.name("dead"))
        self.lines.append(instruction)
        self.work += 1

    def value(self, instruction: str) -> str:
        name = self.name()
        self.do(f"{name} = {instruction}")
        return name

    def end(self, terminator: str) -> None:
        if self.is_open:
            self.lines.append(terminator)
        self.is_open = False

    def jump(self, label: str) -> None:
        self.end(f"br label %{label}" + self._loop_tag(label))

    def start(self, label: str) -> None:
        self.jump(label)
        self.lines.append(f"{label}:")
        self.label, self.is_open = label, True
        self._started.add(label)

    def branch(self, test: str, yes: str, no: str, *, is_unlikely: bool = False) -> None:
        tags = f", !prof {_UNLIKELY}" * is_unlikely + self._loop_tag(yes, no)
        self.end(f"br i1 {test}, label %{yes}, label %{no}{tags}")

    def _loop_tag(self, *targets: str) -> str:
        return "" if self._started.isdisjoint(targets) else f", !llvm.loop {_NO_RUNTIME_UNROLLING}"

    def switch(self, subject: str, labels: Iterable[tuple[int, str]], otherwise: str) -> None:
        cases = " ".join(f"i64 {number}, label %{label}" for number, label in labels)
        self.end(f"switch i64 {subject}, label %{otherwise} [{cases}]")

    @contextmanager
    def when(self, test: str, *, is_unlikely: bool = False) -> Iterator[None]:
        yes, after = self.name("yes"), self.name("after")
        self.branch(test, yes, after, is_unlikely=is_unlikely)
        self.start(yes)
        yield
        self.start(after)

    @contextmanager
    def counting(self, count: str) -> Iterator[str]:
        counter = self.stack_slot(object())
        again, body, after = self.name("again"), self.name("body"), self.name("after")
        self.put(counter, "0")
        self.start(again)
        index = self.get(counter)
        self.branch(self.test("slt", index, count), body, after)
        self.start(body)
        yield index
        self.put(counter, self.value(f"add i64 {index}, 1"))
        self.jump(again)
        self.start(after)

    def cases(
        self, subject: str, cases: Sequence[tuple[list[int], Callable[[], Slots]]], count: int, *, is_total: bool
    ) -> Slots:
        """A switch whose cases each give `count` slots. Unless it is total, other values fail."""
        labels = [self.name("case") for _ in cases]
        after, arrivals = self.name("after"), []
        numbered = [(number, label) for (numbers, _), label in zip(cases, labels, strict=True) for number in numbers]
        otherwise = labels[-1] if is_total else self.failure()
        self.switch(subject, [each for each in numbered if each[1] != otherwise], otherwise)
        for (_, case), label in zip(cases, labels, strict=True):
            self.start(label)
            slots = case()
            if self.is_open:
                arrivals.append((slots, self.label))
                self.jump(after)
        if not arrivals:
            return ["0"] * count
        self.start(after)
        columns = ([f"[{slots[place]}, %{label}]" for slots, label in arrivals] for place in range(count))
        return [self.value(f"phi i64 {', '.join(column)}") for column in columns]

    def failure(self) -> str:
        """The label at which the function gives up. The reason is in its register by then."""
        self.can_fail = True
        return "fail"

    def fail(self, reason: int | str = machine.FAULT) -> None:
        if reason != machine.FAULT:
            self.set_register("reason", str(reason))
        self.jump(self.failure())

    def fail_if(self, test: str, reason: int = machine.FAULT) -> None:
        if reason == machine.FAULT:
            self.branch(test, self.failure(), fine := self.name("fine"), is_unlikely=True)
            self.start(fine)
        else:
            with self.when(test, is_unlikely=True):
                self.fail(reason)

    def constant(self, of: Type, to: Type) -> Slots:
        """The value that the type `of` tells, in the slots of a wider one."""
        return list(map(str, self.layout.constant(of, to, self.module.image.address)))

    def test(self, comparison: str, left: str, right: str | int) -> str:
        return self.value(f"icmp {comparison} i64 {left}, {right}")

    def stack_slot(self, key: object) -> str:
        return self._stack_slots.setdefault(key, f"%s{len(self._stack_slots)}")

    def get(self, stack_slot: str) -> str:
        self.work -= 1
        return self.value(f"load i64, ptr {stack_slot}")

    def put(self, stack_slot: str, word: str) -> None:
        self.work -= 1
        self.do(f"store i64 {word}, ptr {stack_slot}")

    def as_pointer(self, address: str) -> str:
        """For an address outside the block."""
        return self.value(f"inttoptr i64 {address} to ptr")

    def pointer(self, address: str | int, offset: int = 0, base: str = "%m") -> str:
        if str(address).isdigit():
            return self.value(f"getelementptr inbounds i8, ptr {base}, i64 {int(address) + offset}")
        pointer = self.value(f"getelementptr inbounds i8, ptr {base}, i64 {address}")
        return self.pointer(offset, base=pointer) if offset else pointer

    def load(self, pointer: str, width: int, alias: str | None, manner: str = "", *, is_aligned: bool = True) -> str:
        tag = self.module.alias_tag(alias) if alias else ""
        alignment = width if alias and is_aligned else 1
        word = self.value(f"load {manner} i{8 * width}, ptr {pointer}, align {alignment}{tag}")
        return word if width == 8 else self.value(f"zext i{8 * width} {word} to i64")

    def store(self, pointer: str, width: int, word: str | int, alias: str | None, *, is_aligned: bool = True) -> None:
        tag = self.module.alias_tag(alias) if alias else ""
        narrow = word if width == 8 else self.value(f"trunc i64 {word} to i{8 * width}")
        self.do(f"store i{8 * width} {narrow}, ptr {pointer}, align {width if alias and is_aligned else 1}{tag}")

    def load_row(self, base: str, row: SlotRow, alias: str) -> Slots:
        places = zip(row.offsets, row.widths, strict=True)
        if row.word_bytes:
            word = self.load(base, row.word_bytes, alias)
            shifted = [(self.value(f"lshr i64 {word}, {8 * offset}"), width) for offset, width in places]
            return [self.value(f"and i64 {part}, {256**width - 1}") for part, width in shifted]
        return [
            self.load(self.pointer(offset, base=base) if offset else base, width, alias) for offset, width in places
        ]

    def store_row(self, base: str, row: SlotRow, slots: Slots, alias: str) -> None:
        places = list(zip(row.offsets, row.widths, slots, strict=True))
        if row.word_bytes:
            word = "0"
            for offset, width, slot in places:
                part = self.value(f"shl i64 {self.value(f'and i64 {slot}, {256**width - 1}')}, {8 * offset}")
                word = self.value(f"or i64 {word}, {part}")
            self.store(base, row.word_bytes, word, alias)
            return
        for offset, width, slot in places:
            self.store(self.pointer(offset, base=base) if offset else base, width, slot, alias)

    def register(self, which: str | int) -> str:
        """One of the `MachineRegisters` by its name, or any other by its number."""
        return self.load(self.pointer(register_address(which)), 8, _register_alias(which))

    def set_register(self, which: str | int, word: str | int) -> None:
        self.store(self.pointer(register_address(which)), 8, word, _register_alias(which))

    def intrinsic(self, result: str, name: str, *arguments: tuple[str, str | int]) -> str:
        """Call one of LLVM's own functions. Each argument is a type and a value."""
        self.module.declare(f"{result} @llvm.{name}({', '.join(of for of, _ in arguments)})")
        instruction = f"call {result} @llvm.{name}({', '.join(f'{of} {value}' for of, value in arguments)})"
        if result != "void":
            return self.value(instruction)
        self.do(instruction)
        return ""

    def copy_bytes(self, to: str, source: str, count: str | int) -> None:
        self.intrinsic("void", "memcpy.p0.p0.i64", ("ptr", to), ("ptr", source), ("i64", count), ("i1", "false"))

    def give_back(self, result: str, parts: Sequence[str]) -> None:
        """Return from the function. Each part is a type and a value."""
        whole = "undef"
        for place, part in enumerate(parts):
            whole = self.value(f"insertvalue {result} {whole}, {part}, {place}")
        self.end(f"ret {result} {whole}")

    def definition(self, result: str, parameters: Sequence[str], attributes: str = "") -> str:
        listed = ", ".join([f"ptr nonnull align 64 dereferenceable({machine.LEAST_BLOCK}) %m", *parameters])
        stack = [f"{slot} = alloca i64" for slot in self._stack_slots.values()]
        head = f"define internal fastcc {result} @@({listed}) nounwind {attributes} {{"
        return "\n".join([head, "start:", *stack, *self.lines, "}"])


def register_address(which: str | int) -> int:
    return 8 * (offset_of(machine.MachineRegisters, which) if isinstance(which, str) else which)


def _register_alias(which: str | int) -> str:
    address = register_address(which)
    return f"{STORAGE} top" if address == register_address("heap_top") else f"register {address}"


@dataclass(frozen=True, slots=True)
class Function:
    symbol: str
    can_fail: bool
    slots: int
    work: int = 1  # what a call of it adds to its caller. At 0 it does nothing, and need not be called
    allocates: bool = True
    is_apart: bool = False  # whether it is never inlined

    @property
    def result(self) -> str:
        return "{" + ", ".join(["i1"] * self.can_fail + ["i64"] * self.slots) + "}"


def call(w: Writer, function: Function, arguments: Slots) -> tuple[str | None, Slots]:
    """Whether it failed, and its result."""
    listed = "".join(f", i64 {argument}" for argument in arguments)
    result = w.value(f"call fastcc {function.result} {function.symbol}(ptr %m{listed})")
    parts = [
        w.value(f"extractvalue {function.result} {result}, {place}")
        for place in range(function.can_fail + function.slots)
    ]
    w.allocates |= function.allocates
    w.work += function.work - len(parts) - 1
    return (parts[0], parts[1:]) if function.can_fail else (None, parts)
