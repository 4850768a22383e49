"""Lowers a function's signature and body, and makes closures during play."""

import ast
import operator

from kibitz.compiler import intrinsics
from kibitz.compiler.front import flow, loops, operands, scopes, syntax
from kibitz.compiler.front.builder import Builder
from kibitz.compiler.front.code import Code, Literal, Operand, Return, Signature, Variable
from kibitz.compiler.outline import CAPTURED

_SOURCE = Variable("%source")


def closure(outer: Builder, node: syntax.FunctionNode) -> Operand:
    defaults = [outer.lower(value) for value in [*node.args.defaults, *node.args.kw_defaults] if value]
    b = type(outer)(outer.home, outer, outer.at)
    return _close(outer, b, lower(b, node), defaults)


def formula(outer: Builder, node: ast.expr, inputs: list[str]) -> Operand:
    """Call the expression as a function of these variables, so that its results can be kept in a table."""
    b = type(outer)(outer.home, outer, outer.at, is_formula=True)
    parameters = ast.arguments([ast.arg(name) for name in inputs], [], None, [], [], None, [])
    function = _close(outer, b, lower(b, ast.copy_location(ast.Lambda(parameters, node), node)), [])
    return outer.call(operator.call, function, *map(outer.read, inputs))


def generator_expression(outer: Builder, node: ast.GeneratorExp) -> Operand:
    source = loops.iterator(outer, node.generators[0].iter)
    b = type(outer)(outer.home, outer, outer.at, rebound_midway=scopes.rebound_in(node))
    b.open_scope([], scopes.target_names(node.generators), [*node.generators, node.elt])
    loops.nested(b, node.generators, _SOURCE, lambda: operands.give(b, b.lower(node.elt)))
    code = _finish(b, "<genexpr>", Signature((_SOURCE.name,), 1, None, (), None, ()), is_generator=True)
    return outer.call(operator.call, _close(outer, b, code, []), source)


def _close(outer: Builder, inner: Builder, code: Code, defaults: list[Operand]) -> Operand:
    captured = [theirs for _, theirs in inner.captures.values()]
    return outer.call(intrinsics.make_closure, Literal(code), *captured, *defaults)


def lower(b: Builder, node: syntax.FunctionNode) -> Code:
    signature = _signature(node.args)
    body: list[ast.stmt] = (
        node.body if isinstance(node, ast.FunctionDef) else [ast.copy_location(ast.Return(node.body), node.body)]
    )
    b.first_parameter = signature.positional[0] if signature.positional else None
    b.global_names = scopes.declared(body, ast.Global)
    b.open_scope(signature.names, scopes.bound_names([*body]), [*body])
    with b.showing(b.home.function.__code__.co_cellvars if b.outer is None else (), CAPTURED):
        b.lower_all(body)
    is_generator = any(isinstance(inner, (ast.Yield, ast.YieldFrom)) for inner in scopes.own_nodes(body))
    return _finish(b, getattr(node, "name", "<lambda>"), signature, is_generator=is_generator)


def _finish(b: Builder, name: str, signature: Signature, *, is_generator: bool) -> Code:
    b.finish(Return(Literal(None)))
    entry = flow.skip_empty_blocks(b.blocks, 0)
    live = flow.live_on_entry(b.blocks)
    return Code(
        name=name,
        at=b.at,
        signature=signature,
        captured=tuple(ours.variable.name for ours, _ in b.captures.values()),
        blocks=b.blocks,
        entry=entry,
        live=live,
        is_generator=is_generator,
        is_library=b.home.is_library,
        read=flow.live_on_entry(b.blocks, counts_shown=False) if b.home.is_outlined else None,
        looped_once=frozenset() if b.home.is_library else flow.looped_once(b.blocks, live) - live[entry],
    )


def _signature(arguments: ast.arguments) -> Signature:
    positional = tuple(argument.arg for argument in [*arguments.posonlyargs, *arguments.args])
    keyword_only = tuple(argument.arg for argument in arguments.kwonlyargs)
    defaulted = positional[len(positional) - len(arguments.defaults) :]
    defaulted += tuple(name for name, value in zip(keyword_only, arguments.kw_defaults, strict=True) if value)
    rest, keyword_rest = (argument.arg if argument else None for argument in (arguments.vararg, arguments.kwarg))
    return Signature(positional, len(arguments.posonlyargs), rest, keyword_only, keyword_rest, defaulted)
