"""Lowers statements."""

import ast
import importlib
import operator
from collections.abc import Sequence

from kibitz.compiler import intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front import exceptions, expressions, filters, functions, loops, patterns, scopes
from kibitz.compiler.front.builder import Builder, Loop
from kibitz.compiler.front.code import Jump, Literal, Operand, Return
from kibitz.compiler.library import syntax_support

_IMPORTABLE_IN_PLAY = frozenset(
    {"bisect", "collections", "contextlib", "copy", "dataclasses", "functools", "heapq", "itertools", "kibitz"}
    | {"math", "operator", "statistics", "string"}
)


def lower_all(b: Builder, body: list[ast.stmt]) -> None:
    for node in body:
        before, b.rebound_midway = b.rebound_midway, rebound_in(node)
        with b.located(node):
            _lower(b, node)
        b.rebound_midway = before


def rebound_in(node: ast.AST) -> frozenset[str]:
    """The targets of := in the node's own expressions."""
    own = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt)]
    return frozenset(inner.target.id for inner in scopes.own_nodes(own) if isinstance(inner, ast.NamedExpr))


def _lower(b: Builder, node: ast.stmt) -> None:
    match node:
        case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
            pass
        case ast.Expr(ast.YieldFrom(source)):
            loops.repeat(b, loops.iterator(b, source), lambda item: expressions.give(b, item))
        case ast.Expr(value):
            expressions.lower(b, value)
        case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
            expressions.assign(b, target, expressions.lower(b, value))
        case ast.Assign(targets, value):
            kept = b.keep(expressions.lower(b, value))
            for target in targets:
                expressions.assign(b, target, kept)
        case ast.AugAssign():
            _update(b, node)
        case ast.Delete(targets):
            for target in targets:
                _delete(b, target)
        case ast.If():
            filters.lower_if(b, node, lambda: _if(b, node))
        case ast.While():
            _while(b, node)
        case ast.For():
            _for(b, node)
        case ast.Break() | ast.Continue():
            loop = exceptions.leave(b, to_loop=True)
            assert loop is not None
            b.finish(Jump(loop.after if isinstance(node, ast.Break) else loop.again))
        case ast.Return(value):
            result = expressions.lower(b, value) if value else Literal(None)
            if b.enclosing and not all(isinstance(around, Loop) for around in b.enclosing):
                result = b.keep(result)
                exceptions.leave(b, to_loop=False)
            b.finish(Return(result))
        case ast.FunctionDef(name):
            decorators = [expressions.lower(b, decorator) for decorator in node.decorator_list]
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


def _if(b: Builder, node: ast.If) -> None:
    yes, no, after = b.new_block(), b.new_block(), b.new_block()
    expressions.branch(b, node.test, yes, no, yes)
    lower_all(b, node.body)
    b.finish(Jump(after), no)
    lower_all(b, node.orelse)
    b.go_on_at(after)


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


def unpacked(b: Builder, targets: Sequence[ast.AST], value: Operand) -> list[Operand]:
    """One operand for each target. A starred target gets a list."""
    stars = [place for place, target in enumerate(targets) if isinstance(target, (ast.Starred, ast.MatchStar))]
    if not stars:
        whole = b.call(intrinsics.unpack, value, Literal(len(targets)))
        return [b.call(operator.getitem, whole, Literal(place)) for place in range(len(targets))]
    before, after = stars[0], len(targets) - stars[0] - 1
    whole = b.call(syntax_support.at_least, value, Literal(before + after))
    middle = b.call(list, b.call(operator.getitem, whole, Literal(slice(before, -after or None))))
    ends: list[Operand] = [b.call(operator.getitem, whole, Literal(place)) for place in range(-after, before)]
    return [*ends[after:], middle, *ends[:after]]


def _update(b: Builder, node: ast.AugAssign) -> None:
    in_place = getattr(operator, f"i{expressions.OPERATORS[type(node.op)]}")

    def updated(old: Operand) -> Operand:
        return b.call(in_place, old, expressions.lower(b, node.value))

    match node.target:
        case ast.Name(name):
            b.write(name, updated(b.read(name)))
        case ast.Attribute(owner_node, name):
            owner, field = expressions.lower(b, owner_node), Literal(b.home.mangled(name))
            b.call(setattr, owner, field, updated(b.call(getattr, owner, field)))
        case ast.Subscript(container_node, index_node):
            container, index = expressions.lower(b, container_node), expressions.lower(b, index_node)
            b.call(operator.setitem, container, index, updated(b.call(operator.getitem, container, index)))


def _delete(b: Builder, target: ast.expr) -> None:
    match target:
        case ast.Subscript(container, index):
            b.call(operator.delitem, expressions.lower(b, container), expressions.lower(b, index))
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
    expressions.branch(b, node.test, body, otherwise, body)
    b.enclosing.append(Loop(again, after))
    lower_all(b, node.body)
    b.enclosing.pop()
    b.go_on_at(again)
    if not b.home.is_library:
        b.call(intrinsics.poll)
    b.finish(Jump(test), otherwise)
    lower_all(b, node.orelse)
    b.go_on_at(after)


def _for(b: Builder, node: ast.For) -> None:
    def body(item: Operand) -> None:
        expressions.assign(b, node.target, item)
        lower_all(b, node.body)

    loops.repeat(b, loops.iterator(b, node.iter), body, lambda: lower_all(b, node.orelse))
