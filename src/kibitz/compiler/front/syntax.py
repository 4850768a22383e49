"""Finds the syntax tree of a function."""

import ast
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from kibitz.compiler.errors import Unsupported
from kibitz.rules.source.function_text import matches_source, source_text

FunctionNode: TypeAlias = ast.FunctionDef | ast.Lambda

_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_BUNDLED_GAMES = _PACKAGE + "games" + os.sep
_WRITTEN = "<kibitz>"


@dataclass(frozen=True, slots=True)
class Definition:
    node: FunctionNode
    class_name: str  # of the class around it, which mangles its private names


def is_library(function: FunctionType) -> bool:
    """Whether kibitz, and not the user, wrote it."""
    file = function.__code__.co_filename
    return file == _WRITTEN or (file.startswith(_PACKAGE) and not file.startswith(_BUNDLED_GAMES))


def write_function(text: str, **names: Any) -> FunctionType:
    """A library function from the text of one `def`, for what depends on a number of fields or arguments."""
    tree = ast.parse(text)
    (node,) = tree.body
    assert isinstance(node, ast.FunctionDef)
    names["__name__"] = __name__
    exec(compile(tree, _WRITTEN, "exec"), names)
    function: FunctionType = names[node.name]
    redefine(function, Definition(node, ""))
    return function


def redefine(function: FunctionType, meant: Definition) -> None:
    """The compiler takes this in place of the function's source."""
    function.__dict__["kibitz_definition"] = meant.node, meant.class_name


def definition(function: FunctionType) -> Definition:
    code = function.__code__
    if "kibitz_definition" in function.__dict__:
        return Definition(*function.__dict__["kibitz_definition"])
    text = source_text(code.co_filename)
    if not text:
        raise Unsupported(f"{function.__name__}, whose source is not to be found", "Keep the rules in a file.")
    if not is_library(function) and not matches_source(function):
        raise Unsupported(f"{function.__name__}, whose file has changed since it was imported", "Import it again.")
    found = _definitions(text, code.co_name == "<lambda>").get((code.co_firstlineno, code.co_name), [])
    if len(found) > 1:
        found = _lambdas_that_hold(code, found)
    if not found:
        raise Unsupported(f"{function.__name__}, which is no plain def or lambda")
    return found[0]


def _lambdas_that_hold(code: CodeType, candidates: list[Definition]) -> list[Definition]:
    """Of several lambdas on one line, those whose body covers all of the code, the innermost first."""
    places = [
        ((line, column), (last_line, last_column))
        for line, last_line, column, last_column in code.co_positions()
        if line and last_line and column is not None and last_column
    ]

    def covers(candidate: Definition) -> bool:
        body = candidate.node.body
        if not isinstance(body, ast.expr) or not places:
            return False
        start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
        return all(start <= first and last <= end for first, last in places)

    return sorted(filter(covers, candidates), key=lambda candidate: -candidate.node.col_offset)


@functools.lru_cache(maxsize=64)
def _definitions(text: str, with_lambdas: bool) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    pending: list[tuple[ast.AST, str]] = [(_tree(text), "")]
    while pending:
        node, class_name = pending.pop()
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            found.setdefault((first_line, node.name), []).append(Definition(node, class_name))
        elif isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(Definition(node, class_name))
        elif isinstance(node, ast.ClassDef):
            class_name = node.name
        pending += [(child, class_name) for child in children(node) if with_lambdas or not isinstance(child, ast.expr)]
    return found


_tree = functools.lru_cache(maxsize=64)(ast.parse)


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, which is much of a compile's time unless its answers are kept."""
    found: list[ast.AST] | None = node.__dict__.get("kibitz_children")
    if found is None:
        found = []
        for held in map(node.__dict__.get, node._fields):
            if isinstance(held, list):
                found += [each for each in held if isinstance(each, ast.AST)]
            elif isinstance(held, ast.AST) and not isinstance(held, ast.expr_context):
                found.append(held)
        if found:
            node.__dict__["kibitz_children"] = found
    return found
