"""Finds the numbers that play only adds to, and rewrites the rules so that a `Reward` stands in for each.

This is sound for three reasons. Only additions, a first assignment and terms of the result are rewritten. Any other use
of a field stays as it was, so `Program.used_fields` shows it, even if it is made by `getattr` or by a copy. And a
`Reward` traps if the order of its uses matters.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from kibitz.compiler.front import scopes, syntax
from kibitz.compiler.infer import objects
from kibitz.compiler.rewards.reward import Reward
from kibitz.compiler.rewards.sums import Sums, Text, Variable, variable_of
from kibitz.rules.game import Game
from kibitz.rules.source.places import Place
from kibitz.rules.state.reachable import find_reachable

_NOT_IN_PLAY = ("__init__", "__post_init__", "__repr__", "__str__")
_CHOICES = ("choose", "choose_some", "choose_together")


@dataclass(frozen=True, slots=True)
class TakenOut:
    variable: Variable
    reward: Reward
    score: float  # its weight in every seat's score
    tallies: tuple[tuple[str, float], ...]  # and in these


class RewardFinder:
    def __init__(self, game: Game, strategies: Iterable[Any], left_in: Collection[Variable] = ()) -> None:
        self.taken_out: list[TakenOut] = []
        self.blocked: dict[str, Place] = {}  # other numbers that grow, as they are written, and what keeps each in
        self.replacements: dict[FunctionType, FunctionType] = {}
        self._game = game
        play = Text.of(inspect.getattr_static(game, "play"))
        if play is None:
            return
        functions = find_reachable([game, *strategies]).functions
        others = (
            Text.of(each) for each in functions if each.__name__ not in _NOT_IN_PLAY and each is not play.function
        )
        play.node.body = [each for statement in play.node.body for each in _one_by_one(statement)]
        self._sums = Sums(game, play)
        self._texts = [play, *filter(None, others)]
        self._mentions = defaultdict[Variable, list[tuple[Text, ast.AST]]](list)
        for text in [*self._texts, *self._sums.helpers.values()]:
            for node in ast.walk(text.node):
                if (variable := variable_of(node)) is not None and (variable.is_field or text is play):
                    self._mentions[variable].append((text, node))
        # If the rules call `play` themselves, what it returns need not be the result.
        if Variable("play", True) not in self._mentions:
            self._find(left_in)

    def _find(self, left_in: Collection[Variable]) -> None:
        sums, changes = self._sums, dict[ast.AST, ast.AST]()
        additions = defaultdict[Variable, list[tuple[Text, _Addition]]](list)
        for text in [*self._texts, *sums.helpers.values()]:
            for addition in filter(None, map(_addition, scopes.own_nodes(text.node.body))):
                if (variable := variable_of(addition.target)) and (variable.is_field or text is sums.play):
                    additions[variable].append((text, addition))
        for variable, its_own in additions.items():
            start = self._start(variable, its_own)
            reward = self._reward(variable, start)
            if reward is None or variable in left_in:
                continue
            if (obstacle := self._obstacle(variable, its_own, start)) is not None:
                self.blocked[ast.unparse(its_own[0][1].target)] = obstacle
                continue
            weights = {outlet: weight for (each, outlet), weight in sums.weights.items() if each == variable}
            tallies = tuple((name, weight) for name, weight in weights.items() if name is not None)
            self.taken_out.append(TakenOut(variable, reward, weights.get(None, 0.0), tallies))
            stand_in = ast.Constant(reward)  # type: ignore[arg-type]
            for _, each in its_own:
                begun = _call(stand_in, "begin", _holder(each.target))
                changes[each.statement] = ast.Expr(_call(begun, "add" if each.is_plus else "subtract", each.amount))
            if start is not None:
                changes[start] = ast.Expr(_call(stand_in, "start_at", start.value))
            changes |= {
                node: _call(stand_in, "read", _holder(node)) for node, each in sums.terms.items() if each == variable
            }
        self._rewrite(changes)

    def _start(self, variable: Variable, additions: list[tuple[Text, "_Addition"]]) -> ast.Assign | None:
        """A statement of `play` itself that gives it a number, before anything can have been added or read."""
        play = self._sums.play
        adders = self._callers({text.node.name for text, _ in additions if text is not play})
        for statement in play.node.body:
            match statement:
                case ast.Assign([target], value) if variable_of(target) == variable:
                    is_number = isinstance(value, ast.Constant) and type(value.value) in (int, float)
                    if variable.is_field:
                        return statement if is_number and self._is_on_the_game(variable, target) else None
                    # Whatever is a term of a score must be a number.
                    return statement if is_number or self._sums.weights.get((variable, None)) else None
            nodes = list(ast.walk(statement))
            may_add = adders and (_names(statement) & adders or any(isinstance(node, ast.Call) for node in nodes))
            may_read = any(node in self._sums.helpers for node in nodes) and variable.is_field
            if may_add or may_read or variable in map(variable_of, nodes):
                break
        return None

    def _is_on_the_game(self, variable: Variable, target: ast.expr) -> bool:
        play = self._sums.play
        owner = play.node.args.args[0].arg
        return ast.unparse(target) == f"{owner}.{variable.name}" and len(play.bindings(owner)) == 1

    def _reward(self, variable: Variable, start: ast.Assign | None) -> Reward | None:
        """None unless it is a plain number with one holder."""
        name = variable.name
        if not variable.is_field:
            return None if start is None else Reward(None, 0)
        holders = [each for each in find_reachable([self._game]).values if _holds(each, name)]
        if start is not None and not holders and inspect.getattr_static(self._game, name, None) is None:
            holders = [self._game]
        if len(holders) != 1 or name.startswith("__") or hasattr(Game, name):
            return None
        holder = holders[0]
        is_plain = inspect.getattr_static(holder, "__setattr__") is vars(object)["__setattr__"]
        is_in_the_game = holder is self._game or (start is None and id(holder) in objects.reachable([self._game]))
        amount = inspect.getattr_static(holder, name) if start is None else 0
        return Reward(holder, amount) if is_plain and is_in_the_game and type(amount) in (int, float) else None

    def _obstacle(
        self, variable: Variable, additions: list[tuple[Text, "_Addition"]], start: ast.Assign | None
    ) -> Place | None:
        sums = self._sums
        allowed: set[ast.AST] = {node for _, each in additions for node in each.mentions}
        allowed |= set(start.targets if start else ())
        terms = {node for node, each in sums.terms.items() if each == variable}
        allowed |= set() if variable in sums.uneven else terms
        copied = {helper.function for helper in sums.helpers.values()}
        # If these do run after all, the compiled program shows it.
        idle = {text for text in self._texts[1:] if text.function in copied or self._is_never_named(text)}
        others = [(text, node) for text, node in self._mentions[variable] if node not in allowed and text not in idle]
        if not variable.is_field:
            others += [(sums.play, node) for node in sums.play.bindings(variable.name) if node not in allowed]
        # Between a read and the end nothing may be added, and the solution's positions must not hold the number.
        adders = self._callers({text.node.name for text, _ in additions})
        others += [(text, each.amount) for text, each in additions if _names(each.amount) & adders]
        late = adders | self._callers(set(_CHOICES))
        others += [(sums.play, step) for step in sums.last_steps if terms and _names(step) & late]
        if not others:
            return None
        text, node = others[0]
        return Place(text.function.__code__.co_filename, getattr(node, "lineno", text.node.lineno))

    def _is_never_named(self, text: Text) -> bool:
        name = text.node.name
        return bool(text.class_name) and not name.endswith("__") and not self._mentions.get(Variable(name, True))

    def _callers(self, names: set[str]) -> set[str]:
        """With the names of all the functions that may lead to these."""
        while more := {text.node.name for text in self._texts if _names(text.node) & names} - names:
            names = names | more
        return names

    def _rewrite(self, changes: dict[ast.AST, ast.AST]) -> None:
        if not changes:
            return
        # The inner helpers were found last.
        for node, helper in reversed(self._sums.helpers.items()):
            owner = node.func if isinstance(node, ast.Call) else node
            callee = ast.Constant(_rewritten(helper, changes))  # type: ignore[arg-type]
            changes[node] = ast.Call(callee, [_holder(owner)], [])
        for text in self._texts:
            if not changes.keys().isdisjoint(ast.walk(text.node)):
                self.replacements[text.function] = _rewritten(text, changes)


@dataclass(frozen=True, slots=True)
class _Addition:
    statement: ast.stmt
    target: ast.expr
    is_plus: bool
    amount: ast.expr
    mentions: tuple[ast.expr, ...]


def _addition(node: ast.AST) -> _Addition | None:
    match node:
        case ast.AugAssign(target, ast.Add() | ast.Sub() as operator, amount):
            return _Addition(node, target, isinstance(operator, ast.Add), amount, (target,))
        case ast.Assign([target], ast.BinOp(old, ast.Add() | ast.Sub() as operator, amount)):
            is_simple = isinstance(target.value if isinstance(target, ast.Attribute) else target, ast.Name)
            has_no_walrus = not any(isinstance(each, ast.NamedExpr) for each in ast.walk(amount))
            if is_simple and has_no_walrus and ast.unparse(old) == ast.unparse(target):
                return _Addition(node, target, isinstance(operator, ast.Add), amount, (target, old))
    return None


def _one_by_one(statement: ast.stmt) -> list[ast.stmt]:
    """`a = b = 0` and `a, b = 0, 1` as plain assignments."""
    match statement:
        case ast.AnnAssign(target, _, ast.expr() as value):
            pairs: list[tuple[ast.expr, ast.expr]] = [(target, value)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            pairs = list(zip(targets, values, strict=True))
        case ast.Assign(targets, value):
            pairs = [(target, value) for target in targets]
        case _:
            return [statement]
    if not all(variable_of(target) and isinstance(value, ast.Constant) for target, value in pairs):
        return [statement]
    return [ast.copy_location(ast.Assign([target], value), statement) for target, value in pairs]


def _holds(value: object, name: str) -> bool:
    return not isinstance(value, type) and type(inspect.getattr_static(value, name, None)) in (int, float)


def _names(node: ast.AST) -> set[str]:
    return {variable.name for variable in map(variable_of, ast.walk(node)) if variable}


def _holder(node: ast.AST) -> ast.expr:
    return node.value if isinstance(node, ast.Attribute) else ast.Constant(None)


def _call(owner: ast.expr, method: str, argument: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(owner, method, ast.Load()), [argument], [])


def _rewritten(text: Text, changes: dict[ast.AST, ast.AST]) -> FunctionType:
    class Rewriter(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return self.generic_visit(ast.copy_location(changes[node], node) if node in changes else node)

    old = text.function
    new = FunctionType(old.__code__, old.__globals__, old.__name__, old.__defaults__, old.__closure__)
    new.__kwdefaults__ = old.__kwdefaults__
    for node in ast.walk(Rewriter().visit(text.node)):
        # What the compiler has noted on a node, such as its children, may no longer hold.
        node.__dict__ = {name: held for name, held in vars(node).items() if not name.startswith("kibitz_")}
    syntax.redefine(new, syntax.Definition(ast.fix_missing_locations(text.node), text.class_name))
    return new
