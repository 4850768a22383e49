"""Typing rules for equality, identity and truth."""

import operator
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from decimal import Decimal
from enum import Enum
from numbers import Complex
from typing import Any

from kibitz.compiler import heap_intrinsics, intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front.code import Variable
from kibitz.compiler.infer import constant_folding, interning, numbers
from kibitz.compiler.infer.classes import special_method
from kibitz.compiler.infer.operands import are_constant, is_of_subclass, method_of, no_method
from kibitz.compiler.infer.site import Site, rule
from kibitz.compiler.infer.typed import Expr, Known, Narrow, Primitive, is_pure, parts
from kibitz.compiler.infer.types import (
    BOOL,
    FALSE,
    NEVER,
    NONE,
    TRUE,
    Const,
    Number,
    Ref,
    Struct,
    Symbols,
    Type,
    is_tuple,
    kind,
    python_class,
)
from kibitz.compiler.library import protocols


def is_flat(of: Type) -> bool:
    """Whether comparing it needs no call."""
    method = special_method(python_class(of), "__eq__")
    if isinstance(of, Struct):
        return is_tuple(of) and method is special_method(tuple, "__eq__") and all(map(is_flat, of.parts))
    return isinstance(of, (Const, Number, Symbols)) and not method


@rule(intrinsics.is_flat)
def _is_flat(site: Site, value: Expr) -> Expr:
    return site.known(is_flat(value.type))


@rule(heap_intrinsics.are_interned)
def _are_interned(site: Site, first: Expr, *others: Expr) -> Expr:
    return site.known(all(kind(each.type) == kind(first.type) for each in others) and site.heap.is_interned(first.type))


@rule(heap_intrinsics.sorts_by_address)
def _sorts_by_address(site: Site, value: Expr) -> Expr:
    of = value.type
    return site.known(isinstance(of, Ref) and site.heap.is_interned(of) and interning.sorts_as_sets_do(of.record))


def combined(site: Site, name: str, tests: Iterable[Expr]) -> Expr:
    """The `and` or the `or` of pure tests, with no branch."""
    neutral, decisive = (TRUE, FALSE) if name == "and" else (FALSE, TRUE)
    result: Expr = Known(neutral)
    for test in tests:
        if test.type == decisive:
            return Known(decisive)
        if test.type != neutral:
            result = test if result.type == neutral else numbers.binary(site, name, result, test)
    return result


@rule(operator.eq, splits=2)
def equal(site: Site, left: Expr, right: Expr) -> Expr:
    if is_flat(left.type) and is_flat(right.type) and (is_tuple(left.type) or is_tuple(right.type)):
        if not (is_tuple(left.type) and is_tuple(right.type)) or len(parts(left)) != len(parts(right)):
            return Known(FALSE)
        return combined(site, "and", (equal(site, a, b) for a, b in zip(parts(left), parts(right), strict=True)))
    if _are_interned(site, left, right).type == TRUE:
        return Primitive("machine", (left, right), BOOL, "eq")
    forward, backward = method_of(left, "__eq__"), method_of(right, "__eq__")
    if backward and is_of_subclass(right, left):
        return site.ask_methods(backward, forward, right, left, otherwise=operator.is_)
    if forward or backward:
        return site.ask_methods(forward, backward, left, right, otherwise=operator.is_)
    if are_constant(site, left, right):
        return constant_folding.fold(site, operator.eq, [left, right], None)
    if kind(left.type) != kind(right.type):
        left, right = constant_folding.plain(site, left), constant_folding.plain(site, right)
    if numbers.is_number(left) and numbers.is_number(right):
        return numbers.binary(site, "eq", left, right)
    if left.cls is right.cls is str:
        return _same_symbol(site, left, right)
    if isinstance(left.type, Struct) and kind(left.type) == kind(right.type) and not _is_foreign_data(left):
        return site.apply(operator.eq, site.build(tuple, parts(left)), site.build(tuple, parts(right)))
    for value in (left, right):
        if _is_foreign_data(value) and NONE not in (left.type, right.type):
            return no_method("__eq__", value)
    return _is(site, left, right)


def _is_foreign_data(value: Expr) -> bool:
    """Whether it may equal a value of another class, by a rule that we do not know."""
    cls = value.cls
    if issubclass(cls, (Complex, Decimal, Mapping, AbstractSet)) or cls.__module__ == "numpy":
        return not issubclass(cls, Enum) and cls not in (int, float, bool)
    return False


def _symbols(of: Type) -> frozenset[Any] | None:
    return frozenset([of.value]) if isinstance(of, Const) else of.values if isinstance(of, Symbols) else None


def _are_one_of_a_kind(site: Site, left: Expr, right: Expr) -> bool:
    """Whether two strings are one object whenever they are equal."""
    ours, theirs = _symbols(left.type), _symbols(right.type)
    return ours is not None and theirs is not None and not any(map(site.heap.has_twins, ours & theirs))


def _same_symbol(site: Site, left: Expr, right: Expr) -> Expr:
    ours, theirs = _symbols(left.type), _symbols(right.type)
    if ours is not None and theirs is not None and not ours & theirs:
        return Known(FALSE)
    return numbers.binary(site, "eq", numbers.symbol_number(site, left), numbers.symbol_number(site, right))


@rule(operator.ne, splits=2)
def _not_equal(site: Site, left: Expr, right: Expr) -> Expr:
    if method := method_of(left, "__ne__"):
        return site.ask_methods(method, None, left, right, otherwise=protocols.differ)
    if is_flat(left.type) and is_flat(right.type):
        return negated(site, equal(site, left, right))
    return site.apply(protocols.differ, left, right)


@rule(operator.is_, splits=2)
def _is(site: Site, left: Expr, right: Expr) -> Expr:
    if kind(left.type) != kind(right.type) and not (left.cls is right.cls is tuple):
        return Known(FALSE)
    # The library may have been handed `operator.is_` by the rules.
    if not site.instance.code.is_library or isinstance(getattr(site.statement, "callee", None), Variable):
        site.heap.compared_by_identity.add(left.cls)
    match left.type, right.type:
        case Const(ours), Const(theirs) if type(ours) not in (int, float, str):
            return site.known(ours is theirs)
        case Ref(_, _, int(ours)), Ref(_, _, int(theirs)):
            return site.known(ours == theirs)
        case Ref(record), Ref() if record.cls not in (tuple, frozenset):
            return Primitive("machine", (left, right), BOOL, "eq")
    cls = left.cls
    if cls is bool:
        return numbers.binary(site, "eq", left, right)
    if issubclass(cls, Enum) or (cls is str and _are_one_of_a_kind(site, left, right)):
        return _same_symbol(site, left, right)
    if cls is int and any(isinstance(v.type, Number) and v.type.is_byte for v in (left, right)):
        return numbers.binary(site, "eq", left, right)  # CPython keeps one object for each small int
    if is_flat(left.type) and is_flat(right.type) and is_tuple(left.type) and not site.heap.has_twins(cls):
        return equal(site, left, right)
    # A union's members may never be equal, as in `best is choice` where both are usually None.
    if cls is int or (issubclass(cls, (str, tuple, frozenset)) and Narrow in (type(left), type(right))):
        return site.apply(protocols.identical, left, right)
    raise Unsupported(f"`is` between two values of class {cls.__name__}", "Use == or !=.")


@rule(operator.is_not, splits=2)
def _is_not(site: Site, left: Expr, right: Expr) -> Expr:
    is_same = _is(site, left, right)
    return negated(site, is_same) if is_pure(is_same) else site.apply(protocols.distinct, left, right)


def negated(site: Site, test: Expr) -> Expr:
    if isinstance(test.type, Const):
        return site.known(not test.type.value)
    return test if test.type is NEVER else Primitive("machine", (test,), BOOL, "not")


@rule(bool, operator.truth, splits=1)
def _bool(site: Site, value: Expr | None = None) -> Expr:
    if value is None or value.cls is bool:
        return value or Known(FALSE)
    if method := method_of(value, "__bool__"):
        return site.apply(method, value)
    if isinstance(value.type, Number):
        return negated(site, numbers.binary(site, "eq", value, site.known(0)))
    if value.cls is str and not isinstance(value.type, Const):
        return negated(site, _same_symbol(site, value, site.known("")))
    if isinstance(value.type, (Const, Symbols)):
        return constant_folding.fold(site, bool, [value], None)
    if is_tuple(value.type):
        return site.known(bool(parts(value)))
    return site.apply(protocols.has_items, value) if method_of(value, "__len__") else Known(TRUE)


@rule(operator.not_, splits=1)
def _not(site: Site, value: Expr) -> Expr:
    truth = _bool(site, value)
    return negated(site, truth) if is_pure(truth) else site.apply(protocols.is_false, value)
