"""Reads the ends of `play` as sums: which variables are terms of the result, and with what weights."""

import ast
import copy
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front import scopes, syntax
from kibitz.rules.actions import tally
from kibitz.rules.game import Game, Result

_DEEPEST_HELPER = 4


class Variable(NamedTuple):
    """A field goes by its name alone, whatever holds it. Of local variables, only those of `play` count."""

    name: str
    is_field: bool


# By a variable and an outlet, which is a tally's name, or None for every seat's score.
Weights: TypeAlias = dict[tuple[Variable, str | None], float]


@dataclass(eq=False)
class Text:
    """A function, with a syntax tree of its own that may be changed."""

    function: FunctionType
    node: ast.FunctionDef
    class_name: str

    @classmethod
    def of(cls, function: Any) -> "Text | None":
        try:
            found = syntax.definition(function) if isinstance(function, FunctionType) else None
        except Unsupported:
            return None
        if found is None or not isinstance(found.node, ast.FunctionDef) or syntax.is_library(function):
            return None
        return cls(function, copy.deepcopy(found.node), found.class_name)

    def bindings(self, name: str) -> list[ast.AST]:
        return [node for node in ast.walk(self.node) if _binds(node, name)]

    def means(self, node: ast.expr, value: object) -> bool:
        """Whether it is a global name for the value."""
        if not isinstance(node, ast.Name) or self.bindings(node.id) or node.id in self.function.__code__.co_freevars:
            return False
        return self.function.__globals__.get(node.id) is value


@dataclass
class Sums:
    game: Game
    play: Text
    weights: Weights = field(default_factory=dict)
    terms: dict[ast.expr, Variable] = field(default_factory=dict)
    # The methods that work out part of the result. Each use gets a copy, so other callers still read the field.
    helpers: dict[ast.expr, Text] = field(default_factory=dict)
    uneven: set[Variable] = field(default_factory=set)  # those whose weight depends on the seat or on the ending
    last_steps: list[ast.AST] = field(default_factory=list)  # what may run after a term has been read

    def __post_init__(self) -> None:
        self.weights = self._agreed([self._ending(*each) for each in _returns(self.play.node.body)])

    def _ending(self, before: list[ast.stmt], value: ast.expr | None) -> Weights:
        if value is None:
            return {}
        value = _spelt_out(self.play, before, value)
        self.last_steps.append(value)
        found = self._scores(value)
        for statement in reversed(before):
            match statement:
                case ast.Expr(ast.Call(callee, arguments, keywords)) if self.play.means(callee, tally):
                    self.last_steps.append(statement)
                case _:
                    break
            match arguments:
                case [ast.Constant(str(name)), amount] if not keywords:
                    terms = self._sum(self.play, amount, 0)
                    found = _added(found, {(variable, name): weight for (variable, _), weight in terms.items()}, 1)
        return found

    def _scores(self, node: ast.expr) -> Weights:
        """What is added to all the scores alike changes no winner."""
        match node:
            case ast.List(items) | ast.Tuple(items):
                return self._agreed([self._sum(self.play, item, 0) for item in items])
            case ast.ListComp(item):
                return self._sum(self.play, item, 0)
            case ast.BinOp(ast.List() as repeated, ast.Mult()):
                return self._scores(repeated)
            case ast.IfExp(_, one, other):
                return self._agreed([self._scores(one), self._scores(other)])
            case ast.Call(callee, [scores]) if self.play.means(callee, Result):
                return self._scores(scores)
        return {}

    def _sum(self, text: Text, node: ast.expr, depth: int) -> Weights:
        if depth < _DEEPEST_HELPER and (helper := self._helper(text, node)) is not None:
            self.helpers[node] = helper
            self.last_steps.append(helper.node)
            found = [
                {} if value is None else self._sum(helper, _spelt_out(helper, before, value), depth + 1)
                for before, value in _returns(helper.node.body)
            ]
            return self._agreed(found)
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                sign = 1 if isinstance(operator, ast.Add) else -1
                return _added(self._sum(text, left, depth), self._sum(text, right, depth), sign)
            case ast.BinOp(term, ast.Mult(), factor) if _number(factor):
                return _added({}, self._sum(text, term, depth), _number(factor))
            case ast.BinOp(factor, ast.Mult(), term) if _number(factor):
                return _added({}, self._sum(text, term, depth), _number(factor))
            case ast.BinOp(term, ast.Div(), divisor) if _number(divisor):
                return _added({}, self._sum(text, term, depth), 1 / _number(divisor))
            case ast.UnaryOp(ast.USub(), term):
                return _added({}, self._sum(text, term, depth), -1)
            case ast.IfExp(_, one, other):
                return self._agreed([self._sum(text, one, depth), self._sum(text, other, depth)])
        if (variable := variable_of(node)) is None or not (variable.is_field or text is self.play):
            return {}
        self.terms[node] = variable
        return {(variable, None): 1.0}

    def _helper(self, text: Text, node: ast.expr) -> Text | None:
        """The game's own method or property, if that is what this is sure to call."""
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner), name), [], []):
                found = inspect.getattr_static(self.game, name, None)
            case ast.Attribute(ast.Name(owner), name):
                found = inspect.getattr_static(self.game, name, None)
                found = found.fget if type(found) is property else None
            case _:
                return None
        is_self = [each.arg for each in text.node.args.args[:1]] == [owner] and len(text.bindings(owner)) == 1
        helper = Text.of(found) if is_self and name not in getattr(self.game, "__dict__", {}) else None
        return None if helper is None or inspect.isgeneratorfunction(found) else helper

    def _agreed(self, cases: list[Weights]) -> Weights:
        for key in {key for case in cases for key in case}:
            if len({case.get(key, 0.0) for case in cases}) > 1:
                self.uneven.add(key[0])
        return cases[0] if cases else {}


def variable_of(node: ast.AST) -> Variable | None:
    if isinstance(node, ast.Attribute):
        return Variable(node.attr, True)
    return Variable(node.id, False) if isinstance(node, ast.Name) else None


def _added(first: Weights, second: Weights, factor: float) -> Weights:
    return first | {key: first.get(key, 0.0) + factor * weight for key, weight in second.items()}


def _number(node: ast.expr) -> float:
    """Its value if it is written out, and otherwise 0."""
    match node:
        case ast.Constant(int(value) | float(value)):
            return value
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(operand)
    return 0


def _returns(body: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], ast.expr | None]]:
    """Each with the statements before it in its block. One in `try` or `with` may not be the end, so has no value."""
    for place, statement in enumerate(body):
        if isinstance(statement, ast.Return):
            yield body[:place], statement.value
        elif isinstance(statement, (ast.If, ast.For, ast.While)):
            yield from _returns(statement.body)
            yield from _returns(statement.orelse)
        elif isinstance(statement, ast.Match):
            yield from (each for case in statement.cases for each in _returns(case.body))
        else:
            yield from (([], None) for node in scopes.own_nodes([statement]) if isinstance(node, ast.Return))


def _spelt_out(text: Text, before: list[ast.stmt], value: ast.expr) -> ast.expr:
    """`final = a + b` and then `return [final]` is read as `return [a + b]`."""
    match before[-1:], value:
        case [ast.Assign([ast.Name(name)], meant)], ast.Name(used) | ast.List([ast.Name(used)]) if name == used:
            if sum(variable_of(node) == Variable(name, False) for node in ast.walk(text.node)) == 2:
                return meant if isinstance(value, ast.Name) else ast.List([meant], ast.Load())
    return value


def _binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name and not isinstance(node.ctx, ast.Load)
    if isinstance(node, (ast.Global, ast.Nonlocal)):
        return name in node.names
    return not isinstance(node, ast.keyword) and any(
        getattr(node, part, None) == name for part in ("arg", "name", "asname", "rest")
    )
