"""The locals that a statement has read and not yet used, as `row` is in `row[choose(seat, places)]`."""

import ast
from functools import lru_cache
from itertools import islice
from types import CodeType

from kibitz.rules.source.function_text import syntax_tree

_CALLING = (ast.Call, ast.ListComp, ast.SetComp, ast.DictComp)


@lru_cache(maxsize=4096)
def pending_names(code: CodeType, offset: int) -> frozenset[str]:
    """Native code keeps them under their names while the call at this offset waits, and CPython on its stack."""
    _, line, _, column = next(islice(code.co_positions(), max(offset, 0) // 2, None), (None,) * 4)
    tree = syntax_tree(code.co_filename)
    if tree is None:
        return frozenset()
    parents, calls = _index(tree)
    node, names = calls.get((line, column)), set[str]()
    while isinstance(node, (ast.expr, ast.keyword, ast.comprehension)):
        if isinstance(parent := parents[node], (ast.Lambda, ast.GeneratorExp)):
            break
        operands = _operands(parent)
        for each in operands[: operands.index(node)] if node in operands else ():
            value = each.value if isinstance(each, (ast.keyword, ast.FormattedValue)) else each
            names.update([value.id] if isinstance(value, ast.Name) else [])
        node = parent
    return frozenset(names)


def _operands(node: ast.AST) -> list[ast.AST]:
    """In the order in which they are worked out, where all are kept until the last is there."""
    match node:
        case ast.BinOp(first, _, last) | ast.Subscript(first, last) | ast.Compare(first, _, [last]):
            return [first, last]
        case ast.AugAssign(ast.Subscript(container, index), _, value):
            return [container, index, value]
        case ast.AugAssign(ast.Attribute(first) | first, _, last) | ast.Assign([last], first):
            return [first, last]
        case ast.Call(function, arguments, keywords):
            return [function, *_unless_spread(arguments), *keywords]
        case ast.Tuple(items) | ast.List(items) | ast.Set(items) | ast.JoinedStr(items):
            return [*_unless_spread(items)]
    return []


def _unless_spread(items: list[ast.expr]) -> list[ast.expr]:
    return [] if any(isinstance(item, ast.Starred) for item in items) else items


@lru_cache(maxsize=32)
def _index(tree: ast.Module) -> tuple[dict[ast.AST, ast.AST], dict[tuple[int | None, int | None], ast.AST]]:
    """Each node's parent, and the calls by where they end."""
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    return parents, {(node.end_lineno, node.end_col_offset): node for node in parents if isinstance(node, _CALLING)}
