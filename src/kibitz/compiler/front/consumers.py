"""Lowers `sum`, `min`, `max`, `any`, `all` and `next` of a generator expression as plain loops.

A generator with a filter or an inner loop is a state machine, in which LLVM no longer sees the loops.
"""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from kibitz.compiler import intrinsics, simd_intrinsics
from kibitz.compiler.front import functions, loops, operands, scopes
from kibitz.compiler.front.builder import Builder
from kibitz.compiler.front.code import Branch, Jump, Literal, Operand, Variable
from kibitz.compiler.library import folds, list_simd, syntax_support
from kibitz.rules.deterministic import plain_sum

_IN_FORMULAS = (sum, plain_sum, min, max, any, all, range, abs, pow, round, int, float)


def lower_call(b: Builder, callee: Operand, call: ast.Call, as_usual: Callable[[], Operand]) -> Operand:
    """`as_usual` lowers it as any other call."""
    if isinstance(callee, Literal) and (callee.value is min or callee.value is max) and _are_two_values(call):
        return b.call(folds.lesser if callee.value is min else folds.greater, *map(b.lower, call.args))
    fuse = _fuser(callee.value, call) if isinstance(callee, Literal) else None
    if fuse is None:
        return as_usual()
    result, usual, fused, after = b.temporary("$"), b.new_block(), b.new_block(), b.new_block()
    if not b.is_formula and (inputs := _inputs_of_formula(b, call)) is not None:
        # A formula reads all its inputs, even those that the loop would never come to.
        in_place = b.new_block()
        for name in inputs:
            b.require(b.call(intrinsics.is_bound, b.read(name)), in_place)
        b.move(result, functions.formula(b, call, inputs))
        b.finish(Jump(after), in_place)
    # A generator turns a StopIteration into another error, which only matters if something could catch it.
    b.finish(Branch(b.call(intrinsics.is_handled, Literal(StopIteration)), usual, fused), usual)
    b.move(result, as_usual())
    b.finish(Jump(after), fused)
    fuse(_Fusion(b, call, result, after))
    b.go_on_at(after)
    return result


def _are_two_values(call: ast.Call) -> bool:
    return len(call.args) == 2 and not call.keywords and not any(isinstance(each, ast.Starred) for each in call.args)


def _fuser(function: Any, call: ast.Call) -> "Callable[[_Fusion], None] | None":
    if not call.args or not isinstance(call.args[0], ast.GeneratorExp):
        return None
    if any(isinstance(node, (ast.NamedExpr, ast.Starred, ast.Yield)) for node in ast.walk(call)):
        return None
    named, others = {keyword.arg for keyword in call.keywords}, len(call.args) - 1
    if (function is min or function is max) and not others and named <= {"key", "default"}:
        return lambda fusion: fusion.best(function.__name__)
    if function is next and others <= 1 and not named:
        return _Fusion.first
    if others or named:
        return None
    if function is any or function is all:
        return lambda fusion: fusion.until(function is any)
    return _Fusion.total if function is sum or function is plain_sum else None


def _inputs_of_formula(b: Builder, call: ast.Call) -> list[str] | None:
    """The variables of a loop over ranges that does costly arithmetic and nothing else. None for any other loop."""
    assert isinstance(call.args[0], ast.GeneratorExp)
    own, inputs, is_costly = scopes.target_names(call.args[0].generators), set[str](), False
    for node in ast.walk(call):
        match node:
            case ast.comprehension(iter=source) if not isinstance(source, ast.Call):
                return None
            case ast.Call(callee):
                function = _constant(b, callee, own)
                is_math = getattr(function, "__module__", None) == "math"
                if not is_math and not any(function is each for each in _IN_FORMULAS):
                    return None
                is_costly |= is_math or function is pow
            case ast.Attribute(owner) if _constant(b, owner, own) is not math:
                return None
            case ast.Subscript() | ast.Lambda() | ast.ListComp() | ast.SetComp() | ast.DictComp():
                return None
            case ast.GeneratorExp() if node is not call.args[0]:
                return None
            case ast.Name(name) if b.place(name) is not None:
                if name in own:
                    return None
                inputs.add(name)
            case ast.Pow():
                is_costly = True
    return sorted(inputs) if is_costly and not b.home.is_library else None


def _constant(b: Builder, node: ast.expr, own: set[str]) -> Any:
    match node:
        case ast.Name(name) if name not in own and b.place(name) is None:
            found = b.home.lookup(b.home.mangled(name))
            return found and found.value
        case ast.Attribute(owner, name) if _constant(b, owner, own) is math:
            return getattr(math, name, None)
    return None


def _is_between_names(test: ast.Compare) -> bool:
    sides = [test.left, *test.comparators]
    return len(sides) == 2 and all(isinstance(side, (ast.Name, ast.Constant)) for side in sides)


def _sides(test: ast.expr) -> list[ast.expr] | None:
    """Of a test for equality between constants, names and their fields."""
    match test:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            if all(isinstance(_owner(side), (ast.Name, ast.Constant)) for side in (left, right)):
                return [left, right]
    return None


def _owner(side: ast.expr) -> ast.expr:
    return side.value if isinstance(side, ast.Attribute) else side


class _Fusion:
    def __init__(self, b: Builder, call: ast.Call, result: Variable, after: int) -> None:
        assert isinstance(call.args[0], ast.GeneratorExp)
        self.b, self.call, self.node, self.result, self.after = b, call, call.args[0], result, after
        self.generators = self.node.generators

    def total(self) -> None:
        b, last = self.b, self.generators[-1]
        b.move(self.result, Literal(0))
        match self.node.elt, last.ifs:
            case ast.Constant(1 | True) | ast.Name(), [test] if loops.is_plain(test):
                self.generators = [*self.generators[:-1], ast.comprehension(last.target, last.iter, [], 0)]
                self._loop(self._source(), lambda: self._add_if(test))
            case _:
                self._loop(self._source(), self._add)

    def _add(self) -> None:
        self.b.move(self.result, self.b.call(operator.add, self.result, self._item()))

    def _add_if(self, test: ast.expr) -> None:
        """With no branch to mispredict, unless the test may tell us the item's type."""
        b = self.b
        if isinstance(self.node.elt, ast.Name) and self.node.elt.id not in scopes.target_names(self.generators):
            is_mixed: Operand = Literal(True)  # it may have no value yet
        else:
            is_mixed = b.call(intrinsics.is_mixed, self._item())
        mixed, plain, passed, after = b.new_block(), b.new_block(), b.new_block(), b.new_block()
        b.finish(Branch(is_mixed, mixed, plain), plain)
        truth = b.call(bool, b.lower(test))
        b.move(self.result, b.call(folds.add_if, self.result, self._item(), truth))
        b.finish(Jump(after), mixed)
        operands.branch(b, test, passed, after, passed)
        self._add()
        b.go_on_at(after)

    def until(self, decisive: bool) -> None:
        b, first = self.b, self.generators[0]
        # An iterator in this variable is advanced by one loop only, so it needs no box.
        items = b.move(b.temporary(), operands.read_only(b, first.iter))
        source, is_settled = b.call(iter, items), b.move(b.temporary("$"), Literal(False))
        sides = _sides(self.node.elt) if len(self.generators) == 1 and not first.ifs else None
        is_short = b.keep(b.call(folds.is_short, items)) if sides else Literal(False)

        def test() -> None:
            in_turn, found, more = b.new_block(), b.new_block(), b.new_block()
            if sides:
                self._search_at_once(items, sides, decisive)
                # To go on to the end of a short list costs less than to stop at a place that is up to chance.
                b.require(is_short, in_turn)
                self._unless_harmless(sides, in_turn)
                truth = b.call(bool if decisive else operator.not_, self._item())
                b.move(is_settled, b.call(operator.or_, is_settled, truth))
            b.finish(Jump(more if sides else in_turn), in_turn)
            operands.branch(b, self.node.elt, *((found, more) if decisive else (more, found)), found)
            b.move(self.result, Literal(decisive))
            b.finish(Jump(self.after), more)

        self._loop(source, test)
        b.move(self.result, is_settled if decisive else b.call(operator.not_, is_settled))

    def _search_at_once(self, items: Operand, sides: list[ast.expr], decisive: bool) -> None:
        """At the first item of `any(card.suit == led for card in hand)`, settle it for all of them."""
        b, target = self.b, self.generators[0].target
        ours = [side for side in sides if ast.unparse(_owner(side)) == ast.unparse(target)]
        if not isinstance(target, ast.Name) or len(ours) != 1:
            return
        other, otherwise = sides[ours[0] is sides[0]], b.new_block()
        self._unless_harmless(sides, otherwise)
        field = Literal(b.home.mangled(ours[0].attr) if isinstance(ours[0], ast.Attribute) else None)
        search = items, b.read(target.id), field, b.keep(b.lower(other))
        b.require(b.call(folds.is_searchable, *search), otherwise)
        assert isinstance(self.node.elt, ast.Compare)
        seeks_equal = isinstance(self.node.elt.ops[0], ast.Eq) == decisive
        found = b.call(folds.any_equals if seeks_equal else folds.any_differs, *search)
        b.move(self.result, found if decisive else b.call(operator.not_, found))
        b.finish(Jump(self.after), otherwise)

    def _unless_harmless(self, sides: list[ast.expr], otherwise: int) -> None:
        """Each side must be a plain value that can be read without running any code. The types alone tell."""
        b = self.b
        for side in sides:
            if isinstance(side, ast.Attribute):
                name = Literal(b.home.mangled(side.attr))
                b.require(b.call(folds.is_stored, b.lower(side.value), name), otherwise)
            b.require(b.call(intrinsics.is_flat, b.lower(side)), otherwise)

    def first(self) -> None:
        b = self.b
        match self.node:
            case ast.GeneratorExp(
                ast.Name(name),
                [ast.comprehension(ast.Name(target), ast.Name() | ast.Attribute() as held, [ast.Compare() as test])],
            ) if name == target and _is_between_names(test):
                self._first_of_few(b.keep(b.lower(held)), test)
            case _:
                source = self._source()
                defaults = self._defaults()
                self._loop(source, self._take)
                b.move(self.result, defaults[0] if defaults else b.call(syntax_support.give_up))

    def _first_of_few(self, items: Operand, test: ast.Compare) -> None:
        """Which seat holds a card is up to chance. Where asking does no harm, ask them all, and have no branch."""
        b, source = self.b, self.b.call(iter, items)
        defaults, found = self._defaults(), b.move(b.temporary("$"), Literal(None))
        self.generators = [ast.comprehension(self.generators[0].target, self.generators[0].iter, [], 0)]

        def ask() -> None:
            sides = [b.lower(side) for side in (test.left, *test.comparators)]
            is_search = Literal(isinstance(test.ops[0], (ast.In, ast.NotIn)))
            all_, in_turn, passed, after = b.new_block(), b.new_block(), b.new_block(), b.new_block()
            b.finish(Branch(b.call(folds.may_ask_all, items, is_search, *sides), all_, in_turn), all_)
            b.move(found, b.call(folds.first_so_far, found, self._item(), b.call(bool, b.lower(test))))
            b.finish(Jump(after), in_turn)
            operands.branch(b, test, passed, after, passed)
            self._take()
            b.go_on_at(after)

        self._loop(source, ask)
        b.move(self.result, b.call(folds.first_found, found, *defaults))

    def _defaults(self) -> list[Operand]:
        return [self.b.keep(self.b.lower(default)) for default in self.call.args[1:]]

    def _take(self) -> None:
        self.b.move(self.result, self._item())
        self.b.finish(Jump(self.after))

    def best(self, way: str) -> None:
        b, last = self.b, self.generators[-1]
        source = self._source()
        named = {keyword.arg: b.keep(b.lower(keyword.value)) for keyword in self.call.keywords}
        beats, key = Literal(operator.lt if way == "min" else operator.gt), named.get("key", Literal(None))
        leader = b.move(b.temporary("$"), Literal(None))

        def challenge(item: Operand) -> None:
            b.move(leader, b.call(folds.challenged, leader, b.keep(item), beats, key))

        is_bare = isinstance(self.node.elt, ast.Name) and ast.unparse(last.target) == self.node.elt.id and not last.ifs
        if is_bare and len(self.generators) > 1 and "key" not in named:
            self._best_of_rows(source, way == "min", challenge)
        else:
            self._loop(source, lambda: challenge(self._item()))
        b.move(self.result, b.call(folds.winner, leader, *([named["default"]] if "default" in named else [])))

    def _best_of_rows(self, source: Variable, is_least: bool, challenge: Callable[[Operand], None]) -> None:
        """In `min(card for hand in hands for card in hand)`, hands of bytes are compared a word at a time."""
        b, (*self.generators, last) = self.b, self.generators
        word, sizes = b.move(b.temporary("$"), Literal(-is_least)), b.move(b.temporary("$"), Literal(0))

        def take_row() -> None:
            with b.located(last.iter):
                row = b.move(b.temporary(), b.call(list_simd.underlying, operands.read_only(b, last.iter)))
            in_turn, after = b.new_block(), b.new_block()
            b.require(b.call(operator.not_, b.call(intrinsics.is_mixed, row)), in_turn)
            b.require(b.call(simd_intrinsics.holds_bytes, row), in_turn)
            offered = b.call(list_simd.challengers, row, Literal(is_least))
            b.move(word, b.call(list_simd.better_bytes, word, offered, Literal(is_least)))
            b.move(sizes, b.call(operator.or_, sizes, b.call(len, row)))
            b.finish(Jump(after), in_turn)
            with b.located(last.iter):
                items = b.call(iter, row)
            loops.repeat(b, items, take_item)
            b.go_on_at(after)

        def take_item(item: Operand) -> None:
            operands.assign(b, last.target, item)
            challenge(self._item())

        self._loop(source, take_row)
        none = b.new_block()
        b.require(b.call(bool, sizes), none)
        challenge(b.call(list_simd.best_byte, word, Literal(is_least)))
        b.go_on_at(none)

    def _source(self) -> Variable:
        return loops.iterator(self.b, self.generators[0].iter)

    def _item(self) -> Operand:
        return self.b.lower(self.node.elt)

    def _loop(self, source: Variable, innermost: Callable[[], object]) -> None:
        self.b.open_scope([], scopes.target_names(self.node.generators), [*self.node.generators, self.node.elt])
        loops.nested(self.b, self.generators, source, innermost)
        self.b.scopes.pop()
