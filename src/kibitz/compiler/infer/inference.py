"""Types every function that play can reach, and goes round again until nothing widens."""

import heapq
import re
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any

from kibitz.compiler import intrinsics
from kibitz.compiler.errors import OutsideSubset, Uncompilable, Unsupported, library_in_play, own_fault
from kibitz.compiler.front.code import Branch, Jump, Literal, Move, Operand, Return, Statement, Yield
from kibitz.compiler.infer import (  # noqa: F401 (they register their rules)
    attributes,
    cached_calls,
    calls,
    comparisons,
    containers,
    direct_tables,
    list_simd,
    numbers,
    operators,
    primitives,
)
from kibitz.compiler.infer.heap import Heap
from kibitz.compiler.infer.site import Site
from kibitz.compiler.infer.state import InferenceState, never_settles
from kibitz.compiler.infer.typed import FAIL, Expr, Instance, Known, Narrow, Read, Role, Switch, TypedBlock, Variables
from kibitz.compiler.infer.types import (
    FALSE,
    NEVER,
    NONE,
    TRUE,
    UNKNOWN,
    Const,
    Generator,
    Struct,
    Type,
    Union,
    members,
    union_of,
)
from kibitz.rules.source.places import is_users_file

UNBOUND = Const(intrinsics.Unbound)
MOST_ROUNDS = 200

# What a test's result tells: the variable, its type if the test holds, and its type if not.
Narrowing = tuple[str, Type, Type]


class Inference(InferenceState):
    def __init__(self, heap: Heap, overloads: Mapping[Any, Any], *, is_outlined: bool = False) -> None:
        super().__init__(heap, overloads, calls.call)
        self.is_outlined = is_outlined
        self._visited: set[Instance] = set()
        self._findings: dict[Instance, dict[Statement, Uncompilable]] = {}
        self._literals: dict[Literal, Expr] = {}
        self._after_a_finding: Type = NEVER

    def run(self, entries: Sequence[FunctionType]) -> list[Instance]:
        codes = [self.code_of(entry) for entry in entries]
        roots = [self.new_instance(code, Role.RULES, [], None, code.at) for code in codes]
        self._settle(roots)
        if first := self._reachable_findings():
            # Look past each finding, so that the user hears of them all at once.
            self._after_a_finding = UNKNOWN
            for instance in self._findings:
                instance.is_stale = True
            self._settle(roots)
            raise OutsideSubset(first + self._reachable_findings())
        cached_calls.check_pure(self, self._visited)
        return roots

    def _settle(self, roots: list[Instance]) -> None:
        for _ in range(MOST_ROUNDS):
            self._visited = set()
            for root in roots:
                self.visit(root)
            if not any(instance.is_stale for instance in self._visited):
                return
        raise never_settles(next(instance for instance in self._visited if instance.is_stale).called_from)

    def _reachable_findings(self) -> list[Uncompilable]:
        return [each for instance in self._visited for each in self._findings.get(instance, {}).values()]

    def visit(self, instance: Instance) -> None:
        if instance in self.active or (instance in self._visited and not instance.is_stale):
            return
        self._visited.add(instance)
        self.active.append(instance)
        reader = self.heap.reader
        if not instance.is_stale:
            for callee in list(instance.callees):
                self.visit(callee)
        if instance.is_stale:
            self.heap.reader = instance
            self._analyse(instance)
        self.heap.reader = reader
        self.active.pop()

    def _analyse(self, instance: Instance) -> None:
        instance.is_stale, instance.callees, instance.blocks = False, {}, {}
        self._findings.pop(instance, None)
        code = instance.code
        self._flow(instance, dict(zip(code.inputs, instance.parameters, strict=True)), code.entry)
        pending = [code.entry]
        while pending:
            index = heapq.heappop(pending)
            variables = dict(instance.entries[index])
            following = []
            if (handler := code.blocks[index].handler) is not None:
                following.append((handler, self._flow(instance, variables, handler)))
            instance.blocks[index] = typed = self._type_block(instance, index, variables)
            following += [(to, self._flow(instance, variables | narrowed, to)) for to, narrowed in typed.edges.items()]
            for to, widened in following:
                if (widened or to not in instance.blocks) and to not in pending:
                    heapq.heappush(pending, to)

    def _flow(self, instance: Instance, variables: Variables, to: int) -> bool:
        """Widen the types on entry to a block, and say whether any has changed."""
        entry = instance.entries.setdefault(to, {})
        widened = False
        for name in sorted(instance.code.live[to]):
            old = entry.get(name, NEVER)
            entry[name] = self.heap.join(old, variables.get(name, UNBOUND))
            widened |= entry[name] is not old
        return widened

    def _type_block(self, instance: Instance, index: int, variables: Variables) -> TypedBlock:
        block, typed = instance.code.blocks[index], TypedBlock([])
        narrowings: dict[str, Narrowing] = {}
        for statement in block.statements:
            value = self._type_statement(Site(self, instance, statement), statement, variables)
            typed.values.append(value)
            if value.type is NEVER:
                return typed
            target = statement.target.name
            narrowing = narrowings.get(value.name) if isinstance(value, Read) else _narrowing(value)
            narrowings = {name: told for name, told in narrowings.items() if target not in (name, told[0])}
            if narrowing and narrowing[0] != target:
                narrowings[target] = narrowing
            variables[target] = value.type
        self._type_exit(instance, index, variables, typed, narrowings)
        return typed

    def _type_statement(self, site: Site, statement: Statement, variables: Variables) -> Expr:
        try:
            if isinstance(statement, Move):
                value = self._operand(statement.source, variables)
                target, code = statement.target, site.instance.code
                is_read_once = target.is_temporary or target.name in code.looped_once
                return value if is_read_once or code.is_library else site.lasting(value)
            if isinstance(statement.callee, Literal) and statement.callee.value is intrinsics.is_at_hand:
                return site.known(_is_at_hand(statement.arguments[0], variables))
            if isinstance(statement.callee, Literal) and statement.callee.value is intrinsics.is_bound:
                return site.known(UNBOUND not in _cases(statement.arguments[0], variables))
            callee = self._operand(statement.callee, variables)
            arguments = [self._operand(argument, variables) for argument in statement.arguments]
            keywords = [(name, self._operand(value, variables)) for name, value in statement.keywords]
            return calls.call_as_written(site, callee, arguments, keywords, statement.spread)
        except (OutsideSubset, RecursionError):
            raise
        except Exception as error:
            problem = error if isinstance(error, Unsupported) else own_fault(error)
            if package := self._package_entered():
                problem = library_in_play(package)
            finding = Uncompilable(site.own_line().file, site.at.line, problem.construct, problem.advice)
            self._findings.setdefault(site.instance, {})[statement] = finding
            return Known(self._after_a_finding)

    def _package_entered(self) -> str | None:
        """The installed library that the rules have called into. What fails inside it means nothing to the user."""
        for instance in self.active:
            inside = re.search(r"site-packages[/\\](\w+)", file := instance.code.at.file)
            if inside and not instance.code.is_library and not is_users_file(file):
                return inside[1]
        return None

    def _operand(self, operand: Operand, variables: Variables) -> Expr:
        if isinstance(operand, Literal):
            value = self._literals.get(operand) or self.heap.value_of(operand.value)
            if isinstance(value, Known):
                self._literals[operand] = value
            return value
        its_type = variables.get(operand.name, UNBOUND)
        if not isinstance(its_type, (Const, Union)) or UNBOUND not in members(its_type):
            return Read(operand.name, its_type)
        bound = union_of([member for member in members(its_type) if member != UNBOUND])
        return FAIL if bound is NEVER else Narrow(Read(operand.name, its_type), bound, checks=True)

    def _type_exit(
        self, instance: Instance, index: int, variables: Variables, typed: TypedBlock, narrowings: dict[str, Narrowing]
    ) -> None:
        match block_exit := instance.code.blocks[index].exit:
            case Jump(to):
                typed.edges = {to: {}}
            case Branch(test, yes, no):
                typed.exit_value = value = self._operand(test, variables)
                told = narrowings.get(value.name) if isinstance(value, Read) and yes != no else None
                if value.type != FALSE:
                    typed.edges[yes] = {told[0]: told[1]} if told else {}
                if value.type != TRUE:
                    typed.edges[no] = {told[0]: told[2]} if told else {}
            case Return() if instance.code.is_generator:
                typed.exit_value = Known(NONE)
                self._returns(instance, NONE)
            case Return(operand) | Yield(operand):
                value = self._operand(operand, variables)
                typed.exit_value = value if instance.code.is_library else Site(self, instance, None).lasting(value)
                if isinstance(block_exit, Return):
                    self._returns(instance, typed.exit_value.type)
                elif value.type is not NEVER:
                    self._returns(instance, Struct(tuple, (typed.exit_value.type, Generator(instance))))
                    typed.edges = {block_exit.resume: {}}

    def _returns(self, instance: Instance, result: Type) -> None:
        joined = self.heap.join(instance.result, result)
        if joined is not instance.result:
            instance.result = joined
            for caller in instance.callers:
                caller.is_stale = True


def _is_at_hand(operand: Operand, variables: Variables) -> bool:
    cases = _cases(operand, variables)
    return len(cases) == 1 and UNBOUND not in cases


def _cases(operand: Operand, variables: Variables) -> Sequence[Type]:
    """They are asked of the variable itself, since to read one that has no value is a trap."""
    return members(NEVER if isinstance(operand, Literal) else variables.get(operand.name, UNBOUND))


def _narrowing(test: Expr) -> Narrowing | None:
    match test:
        case Switch(Read(name, Union()) | Narrow(Read(name), Union()), cases):
            if_true = union_of([member for member, case in cases if case.type not in (FALSE, NEVER)])
            if_false = union_of([member for member, case in cases if case.type not in (TRUE, NEVER)])
            return name, if_true, if_false
    return None
