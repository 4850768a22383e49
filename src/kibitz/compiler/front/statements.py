"""Lowers statements."""

import ast
import importlib
import operator

from kibitz.compiler import intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front import exceptions, expressions, functions, loops, operands, patterns
from kibitz.compiler.front.builder import Builder, Loop
from kibitz.compiler.front.code import Jump, Literal, Operand, Return
from kibitz.compiler.library import lists
from kibitz.compiler.outline import LOOP_VARIABLE

_IMPORTABLE_IN_PLAY = frozenset(
    {"bisect", "collections", "contextlib", "copy", "dataclasses", "functools", "heapq", "itertools", "kibitz"}
    | {"math", "operator", "statistics", "string"}
)


def lower(b: Builder, node: ast.stmt) -> None:
    match node:
        case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
            pass
        case ast.Expr(ast.YieldFrom(source)):
            loops.repeat(b, loops.iterator(b, source), lambda item: operands.give(b, item))
        case ast.Expr(value):
            b.lower(value)
        case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
            operands.assign(b, target, b.lower(value))
        case ast.Assign(targets, value):
            kept = b.keep(b.lower(value))
            for target in targets:
                operands.assign(b, target, kept)
        case ast.AugAssign():
            _update(b, node)
        case ast.Delete(targets):
            for target in targets:
                _delete(b, target)
        case ast.If():
            _if(b, node)
        case ast.While():
            _while(b, node)
        case ast.For():
            _for(b, node)
        case ast.Break() | ast.Continue():
            loop = exceptions.leave(b, to_loop=True)
            assert loop is not None
            b.finish(Jump(loop.after if isinstance(node, ast.Break) else loop.again))
        case ast.Return(value):
            result = b.lower(value) if value else Literal(None)
            if not all(isinstance(around, Loop) for around in b.enclosing):
                result = b.keep(result)
                exceptions.leave(b, to_loop=False)
            b.finish(Return(result))
        case ast.FunctionDef(name):
            decorators = [b.lower(decorator) for decorator in node.decorator_list]
            function = functions.closure(b, node)
            for decorator in reversed(decorators):
                function = b.call(operator.call, decorator, function)
            b.write(name, function)
        case ast.Match():
            patterns.lower_match(b, node)
        case ast.Raise():
            exceptions.lower_raise(b, node)
        case ast.Assert():
            exceptions.lower_assert(b, node)
        case ast.Try():
            exceptions.lower_try(b, node)
        case ast.With(items, body):
            exceptions.lower_with(b, items, body)
        case ast.Import() | ast.ImportFrom():
            _import(b, node)
        case ast.ClassDef():
            b.refuse(Unsupported("a class defined during play", "Move it to the top of the file."))
        case _:
            b.refuse(Unsupported(f"the statement `{ast.unparse(node).splitlines()[0]}`"))


def _import(b: Builder, node: ast.Import | ast.ImportFrom) -> None:
    """Only of modules that the rules have no part in, since the cache would not notice a change to another."""
    for alias in node.names:
        module = alias.name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")
        if module not in _IMPORTABLE_IN_PLAY:
            b.refuse(Unsupported(f"importing {module} during play", "Move the import to the top of the file."))
            continue
        value: Operand = Literal(importlib.import_module(module))
        if isinstance(node, ast.ImportFrom):
            value = b.call(getattr, value, Literal(alias.name))
        b.write(alias.asname or alias.name, value)


def _update(b: Builder, node: ast.AugAssign) -> None:
    in_place = getattr(operator, f"i{expressions.OPERATORS[type(node.op)]}")

    def updated(old: Operand) -> Operand:
        return b.call(in_place, old, b.lower(node.value))

    match node.target:
        case ast.Name(name):
            b.write(name, updated(b.read(name)))
        case ast.Attribute(owner_node, name):
            owner, field = b.lower(owner_node), Literal(b.home.mangled(name))
            b.call(setattr, owner, field, updated(b.call(getattr, owner, field)))
        case ast.Subscript(container_node, index_node):
            container, index = b.lower(container_node), b.lower(index_node)
            b.call(operator.setitem, container, index, updated(b.call(operator.getitem, container, index)))


def _delete(b: Builder, target: ast.expr) -> None:
    match target:
        case ast.Subscript(container, index):
            b.call(operator.delitem, b.lower(container), b.lower(index))
        case ast.Name(name) if (place := b.place(name)) and not place.is_cell:
            b.keep(place.variable)
            b.move(place.variable, Literal(intrinsics.Unbound))
        case ast.Tuple(items) | ast.List(items):
            for item in items:
                _delete(b, item)
        case _:
            b.refuse(Unsupported(f"del {ast.unparse(target)}", "Set it to None."))


def _while(b: Builder, node: ast.While) -> None:
    test, body, again, otherwise, after = (b.new_block() for _ in range(5))
    b.go_on_at(test)
    operands.branch(b, node.test, body, otherwise, body)
    b.enclosing.append(Loop(again, after))
    b.lower_all(node.body)
    b.enclosing.pop()
    b.go_on_at(again)
    if not b.home.is_library:
        b.call(intrinsics.poll)
    b.finish(Jump(test), otherwise)
    b.lower_all(node.orelse)
    b.go_on_at(after)


def _for(b: Builder, node: ast.For) -> None:
    def body(item: Operand) -> None:
        operands.assign(b, node.target, item)
        with b.showing((each.id for each in ast.walk(node.target) if isinstance(each, ast.Name)), LOOP_VARIABLE):
            b.lower_all(node.body)

    loops.repeat(b, loops.iterator(b, node.iter), body, lambda: b.lower_all(node.orelse))


def _if(b: Builder, node: ast.If) -> None:
    """In a loop, `if test: items.append(item)` needs no branch to mispredict."""
    tests, parts = _filtered_append(node)
    nodes = [inner for part in parts for inner in ast.walk(part)]
    names = [inner.id for inner in nodes if isinstance(inner, ast.Name)]
    is_simple = all(isinstance(inner, (ast.Name, ast.Constant, ast.Tuple, ast.Load)) for inner in nodes)
    if not (parts and is_simple and _are_local(b, names) and all(map(loops.is_plain, tests))):
        _plain_if(b, node)
        return
    items, item = parts
    usual, after = b.new_block(), b.new_block()
    # The item is made even if the test fails, so that must be harmless; and the test may tell no variable's type.
    for name in names:
        b.require(b.call(intrinsics.is_at_hand, b.read(name)), usual)
    b.require(b.call(lists.is_list, b.lower(items)), usual)
    test = tests[0] if len(tests) == 1 else ast.copy_location(ast.BoolOp(ast.And(), tests), node)
    truth = b.call(bool, b.lower(test))
    b.call(lists.append_if, b.lower(items), b.lower(item), truth)
    b.finish(Jump(after), usual)
    _plain_if(b, node)
    b.go_on_at(after)


def _filtered_append(node: ast.stmt) -> tuple[list[ast.expr], list[ast.expr]]:
    """The tests around an append, and its list and item. Those two are left out if it is anything else."""
    match node:
        case ast.If(ast.Compare() as test, [only], []):
            tests, parts = _filtered_append(only)
            return [test, *tests], parts
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as items, "append"), [item], [])):
            return [], [items, item]
    return [], []


def _are_local(b: Builder, names: list[str]) -> bool:
    is_in_loop = any(isinstance(around, Loop) for around in b.enclosing)
    return is_in_loop and all((place := b.place(name)) and not place.is_cell for name in names)


def _plain_if(b: Builder, node: ast.If) -> None:
    yes, no, after = b.new_block(), b.new_block(), b.new_block()
    operands.branch(b, node.test, yes, no, yes)
    b.lower_all(node.body)
    b.finish(Jump(after), no)
    b.lower_all(node.orelse)
    b.go_on_at(after)
