"""Pure functions that only CPython knows: computed before play where the arguments are few, else by the host."""

import math
import operator
from collections.abc import Callable
from enum import Enum
from typing import Any

from kibitz.compiler import intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.infer.heap import ITEMS, MOST_STRINGS
from kibitz.compiler.infer.objects import MISSING
from kibitz.compiler.infer.site import Site, rule
from kibitz.compiler.infer.typed import FAIL, Expr, Primitive
from kibitz.compiler.infer.types import BOOL, Const, Ref, Symbols, Type, members, python_class
from kibitz.compiler.library import host, strings
from kibitz.rules.value_order import order_key

# A string that is made from strings that were made from strings, and so on, is taken to have no end of forms.
OLDEST_STRING = 4
LONGEST_RESULT = 10_000
_value_of = operator.attrgetter("_value_")


def _values(of: Type) -> list[Any] | None:
    if isinstance(of, Symbols) and of.values is not None:
        return sorted(of.values, key=order_key)
    return [False, True] if of == BOOL else None


def for_each_value(site: Site, subject: Expr, case: Callable[[Any], Expr]) -> Expr:
    return site.switch(subject, map(Const, _values(subject.type) or ()), lambda key: case(site.constant(key)))


def plain(site: Site, value: Expr) -> Expr:
    """The number or string that a member of an IntEnum or a StrEnum also is. Any other value as it stands."""
    cls = value.cls
    if issubclass(cls, Enum) and issubclass(cls, (int, float, str)):
        return fold(site, _value_of, [value], None)
    return value


def fold(site: Site, function: Any, arguments: list[Expr], result: type | None) -> Expr:
    """`result` is the class of the function's results, or None if the host may not be asked."""
    return site.split_all(arguments, len(arguments), lambda values: _fold(site, function, values, result))


def _fold(site: Site, function: Any, arguments: list[Expr], result: type | None) -> Expr:
    constants = [site.constant(value.type) for value in arguments]
    pairs = zip(constants, arguments, strict=True)
    choices = [_values(each.type) if value is MISSING else [value] for value, each in pairs]
    ages = site.inference.string_ages
    age = max((ages.get(value, 0) for choice in choices for value in choice or () if type(value) is str), default=0)
    count = math.prod(len(choice) if choice else MOST_STRINGS + 1 for choice in choices)
    is_endless = result in (str, tuple) and age >= OLDEST_STRING
    if count > MOST_STRINGS * (1 if result else 8) or is_endless:
        if result is None:
            raise Unsupported(f"{getattr(function, '__name__', 'this')} of a value that is known only during play")
        if _is_sure_to_give_text(site, function, constants, arguments) and not site.heap.is_looked_at(site.own_line()):
            # A log that nothing reads would otherwise cost a call of the host for each line.
            return Primitive("machine", (site.known(0),), Symbols(str, None, frozenset([site.at])), "pos")
        ask = host.ask_for_strings if result is tuple else host.ask
        if function in (int, float, str.index) and site.is_handled(ValueError):
            ask = host.ask_or_raise
        return site.apply(ask, site.known(function), site.known(result), site.build(tuple, arguments))

    def expand(values: list[Any]) -> Expr:
        if (place := len(values)) == len(arguments):
            return _evaluate(site, function, values, age + 1)
        if constants[place] is not MISSING:
            return expand([*values, constants[place]])
        return for_each_value(site, arguments[place], lambda value: expand([*values, value]))

    return expand([])


def _is_sure_to_give_text(site: Site, function: Any, constants: list[Any], arguments: list[Expr]) -> bool:
    classes = [value.cls for value in arguments]
    if function is str.join and isinstance(pieces := arguments[1].type, Ref):
        return all(python_class(piece) is str for piece in members(site.heap.read(pieces.record, ITEMS).type))
    if function is str.format and type(constants[0]) is str:
        samples = [cls() if cls in (int, float, bool, str) else object() for cls in classes[1:]]
        try:
            return bool(constants[0].format(*samples))
        except Exception:
            return False
    return (function, classes) == (operator.add, [str, str]) or (function in (str, repr) and len(classes) == 1)


def _evaluate(site: Site, function: Any, values: list[Any], age: int) -> Expr:
    def run() -> Any:
        try:
            return MISSING if _is_huge(function, values) else function(*values)
        except Exception as error:
            return error

    key = function, *(id(value) if isinstance(value, slice) else site.heap.type_of(value) for value in values)
    value = run() if any(isinstance(each, slice) for each in values) else site.once(key, run)
    if value is MISSING:
        return FAIL
    if isinstance(value, Exception):
        return site.raising(type(value))
    for text in value if isinstance(value, tuple) else [value]:
        if type(text) is str and text not in site.heap.strings:
            site.inference.string_ages[text] = age
            site.heap.note_twins(text)
    return site.known(value)


def _is_huge(function: Any, values: list[Any]) -> bool:
    repeats = function is operator.mul and any(isinstance(value, str) for value in values)
    grows = repeats or function in (operator.pow, operator.lshift, math.factorial, math.comb, math.perm)
    return grows and any(isinstance(value, int) and value > LONGEST_RESULT for value in values[-1 - repeats :])


@rule(intrinsics.compute)
def _compute(site: Site, function: Expr, result: Expr, *arguments: Expr) -> Expr:
    return fold(site, site.constant(function.type), list(arguments), site.constant(result.type))


def call_foreign(site: Site, function: Any, arguments: list[Expr], named: dict[str, Expr]) -> Expr | None:
    """A call of one of Python's pure functions for which the library has no twin, or None."""
    result = strings.result_class(function)
    if result is None:
        return None
    if not named:
        return fold(site, function, arguments, result)
    names = site.known(tuple(named))
    return fold(site, host.call_by_name, [site.known(function), names, *arguments, *named.values()], result)
