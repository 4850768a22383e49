"""The way into the first pass, from a Python function to its blocks."""

import ast
from types import FunctionType

from kibitz.compiler.front import expressions, functions, scopes, statements, syntax
from kibitz.compiler.front.builder import Builder, Home
from kibitz.compiler.front.code import Code, Operand, Span


class _Lowering(Builder):
    def lower(self, node: ast.expr) -> Operand:
        with self.located(node):
            return expressions.lower(self, node)

    def lower_all(self, body: list[ast.stmt]) -> None:
        for node in body:
            before, self.rebound_midway = self.rebound_midway, scopes.rebound_in(node)
            with self.located(node):
                statements.lower(self, node)
            self.rebound_midway = before


def lower_function(function: FunctionType, *, is_context: bool, is_outlined: bool = False) -> Code:
    found = syntax.definition(function)
    is_library = syntax.is_library(function)
    home = Home(function, found.class_name, is_library, is_outlined and not is_library)
    at = Span(function.__code__.co_filename, found.node.lineno)
    return functions.lower(_Lowering(home, None, at, is_context=is_context), found.node)
