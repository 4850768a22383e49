"""Lowers expressions. Each gives the operand that holds its value."""

import ast
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from kibitz.compiler import heap_intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front import consumers, functions, loops, operands
from kibitz.compiler.front.builder import Builder
from kibitz.compiler.front.code import Branch, Call, Jump, Literal, Operand
from kibitz.compiler.library import sequences, strings, syntax_support
from kibitz.rules import actions

_FEW_OPTIONS = 4

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Invert: "invert",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}


def lower(b: Builder, node: ast.expr) -> Operand:
    match node:
        case ast.Constant(value):
            return b.home.constant(value)
        case ast.Name(name):
            return b.read(name)
        case ast.Attribute(owner, name):
            return b.call(getattr, b.lower(owner), Literal(b.home.mangled(name)))
        case ast.Subscript(container, index):
            return b.call(operator.getitem, b.lower(container), b.lower(index))
        case ast.Slice(start, stop, stride):
            return b.call(slice, *(b.lower(part) if part else Literal(None) for part in (start, stop, stride)))
        case ast.BinOp(left, op, right):
            return b.call(_operator(op), b.lower(left), b.lower(right))
        case ast.UnaryOp(ast.Not(), operand):
            return b.call(operator.not_, b.lower(operand))
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value) | float(value))):
            return Literal(-value)
        case ast.UnaryOp(op, operand):
            return b.call(_operator(op), b.lower(operand))
        case ast.BoolOp(op, values):
            return _first_to_decide(b, [partial(b.lower, value) for value in values], stop_on=isinstance(op, ast.Or))
        case ast.Compare():
            return _first_to_decide(b, _comparisons(b, node), stop_on=False)
        case ast.IfExp():
            return _conditional(b, node)
        case ast.NamedExpr(ast.Name(name), value):
            kept = b.keep(b.lower(value))
            b.write(name, kept)
            return kept
        case ast.Call():
            return _call(b, node)
        case ast.Tuple(items):
            return operands.tuple_of(b, items)
        case ast.List(items) if any(isinstance(item, ast.Starred) for item in items):
            return _spread_list(b, items)
        case ast.List(items):
            return b.call(heap_intrinsics.new, Literal(list), *map(b.lower, items))
        case ast.Set(items):
            return b.call(set, operands.tuple_of(b, items))
        case ast.Dict():
            return _dict(b, node)
        case ast.ListComp() | ast.SetComp() | ast.DictComp():
            return loops.comprehension(b, node)
        case ast.GeneratorExp():
            return functions.generator_expression(b, node)
        case ast.Lambda():
            return functions.closure(b, node)
        case ast.JoinedStr():
            return _formatted(b, node)
        case ast.Yield(value):
            return operands.give(b, b.lower(value) if value else Literal(None))
        case ast.YieldFrom():
            return b.refuse(Unsupported("using the value of `yield from`", "Keep the result in a field."))
    return b.refuse(Unsupported(f"the expression `{ast.unparse(node)}`"))


def _operator(op: ast.AST) -> Any:
    return getattr(operator, f"__{OPERATORS[type(op)]}__")


def _first_to_decide(b: Builder, values: list[Callable[[], Operand]], *, stop_on: bool) -> Operand:
    if len(values) == 1:
        return values[0]()
    result, after = b.temporary("$"), b.new_block()
    for value in values[:-1]:
        more = b.new_block()
        truth = b.call(bool, b.move(result, value()))
        b.finish(Branch(truth, *((after, more) if stop_on else (more, after))), more)
    b.move(result, values[-1]())
    b.go_on_at(after)
    return result


def _comparisons(b: Builder, node: ast.Compare) -> list[Callable[[], Operand]]:
    sides = [b.lower(node.left)]

    def compare(op: ast.cmpop, right_node: ast.expr) -> Operand:
        left = sides[-1]
        is_search = isinstance(op, (ast.In, ast.NotIn))
        right = operands.read_only(b, right_node) if is_search and len(node.ops) == 1 else b.lower(right_node)
        sides.append(right)
        if is_search:
            found = b.call(operator.contains, right, left)
            return found if isinstance(op, ast.In) else b.call(operator.not_, found)
        if isinstance(op, (ast.Is, ast.IsNot)):
            return b.call(operator.is_ if isinstance(op, ast.Is) else operator.is_not, left, right)
        return b.call(_operator(op), left, right)

    return [partial(compare, op, right) for op, right in zip(node.ops, node.comparators, strict=True)]


def _conditional(b: Builder, node: ast.IfExp) -> Operand:
    result, yes, no, after = b.temporary(), b.new_block(), b.new_block(), b.new_block()
    operands.branch(b, node.test, yes, no, yes)
    b.move(result, b.lower(node.body))
    b.finish(Jump(after), no)
    b.move(result, b.lower(node.orelse))
    b.go_on_at(after)
    return result


def _call(b: Builder, node: ast.Call) -> Operand:
    callee = b.lower(node.func)
    if isinstance(callee, Literal) and callee.value is super and not node.args and b.first_parameter:
        return b.call(super, b.read("__class__"), b.read(b.first_parameter))
    return consumers.lower_call(b, callee, node, lambda: _plain_call(b, callee, node))


def _plain_call(b: Builder, callee: Operand, node: ast.Call) -> Operand:
    spread = any(isinstance(argument, ast.Starred) for argument in node.args)
    arguments = [operands.tuple_of(b, node.args)] if spread else [_argument(b, callee, each) for each in node.args]
    keywords = tuple((keyword.arg, b.lower(keyword.value)) for keyword in node.keywords)
    return b.add(Call(b.temporary(), callee, tuple(arguments), b.at, keywords, spread))


def _argument(b: Builder, callee: Operand, node: ast.expr) -> Operand:
    """Options that are written out in the call need no list."""
    only_reads = isinstance(callee, Literal) and (callee.value is actions.choose or callee.value is actions.pick)
    if only_reads and isinstance(node, ast.List) and 0 < len(node.elts) <= _FEW_OPTIONS:
        classes = {type(item.value) if isinstance(item, ast.Constant) else None for item in node.elts}
        if len(classes) == 1 and None not in classes:
            return operands.read_only(b, node)
    return b.lower(node)


def _spread_list(b: Builder, items: list[ast.expr]) -> Operand:
    result = b.call(heap_intrinsics.new, Literal(list))
    for item in items:
        if isinstance(item, ast.Starred):
            b.call(sequences.push_all, result, b.lower(item.value))
        else:
            b.call(sequences.push, result, b.lower(item))
    return result


def _dict(b: Builder, node: ast.Dict) -> Operand:
    keys = [key for key in node.keys if isinstance(key, ast.Constant)]
    if len({key.value for key in keys}) == len(node.keys):
        pairs = [operands.tuple_of(b, [key, value]) for key, value in zip(keys, node.values, strict=True)]
        return b.call(heap_intrinsics.new, Literal(dict), *pairs)
    result = b.call(heap_intrinsics.new, Literal(dict))
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            b.call(syntax_support.merge_into, result, b.lower(value))
        else:
            b.call(operator.setitem, result, b.lower(key), b.lower(value))
    return result


def _formatted(b: Builder, node: ast.JoinedStr) -> Operand:
    values: list[Operand] = []

    def template(joined: ast.JoinedStr) -> str:
        text = ""
        for part in joined.values:
            if isinstance(part, ast.Constant):
                text += str(part.value).replace("{", "{{").replace("}", "}}")
            elif isinstance(part, ast.FormattedValue):
                text += "{" + str(len(values)) + (f"!{chr(part.conversion)}" if part.conversion >= 0 else "")
                values.append(b.lower(part.value))
                text += f":{template(part.format_spec)}}}" if isinstance(part.format_spec, ast.JoinedStr) else "}"
        return text

    return b.call(strings.format_text, Literal(template(node)), *values)
