"""The arithmetic that takes more than one instruction, and the builtins for numbers."""

import math
from typing import Any

from kibitz.compiler.intrinsics import compute, is_constant, machine
from kibitz.compiler.library.registry import memoised, method, overload
from kibitz.compiler.library.syntax_support import give_up
from kibitz.rules.dialect import shared


def libm(name: str, *arguments: float) -> Any:
    """CPython may raise where a result is not finite, so let it see those."""
    result = machine(name, float, *arguments)
    if not math.isfinite(result):
        give_up()
    return result


@shared
def natural_power(base: int, exponent: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def int_power(base: int, exponent: int) -> float:
    return natural_power(+base, +exponent) if exponent >= 0 else float_power(float(base), float(exponent))


@memoised
@shared
def float_power(base: float, exponent: float) -> Any:
    return libm("pow", base, exponent)


@shared
def float_modulo(left: float, right: float) -> Any:
    remainder = libm("fmod", left, right)
    if remainder == 0:
        return math.copysign(0.0, right)
    return remainder + right if (remainder < 0) != (right < 0) else remainder


@shared
def float_floor_divide(left: float, right: float) -> Any:
    remainder = libm("fmod", left, right)
    quotient = (left - remainder) / right
    if remainder != 0 and (remainder < 0) != (right < 0):
        quotient -= 1.0
    if quotient == 0:
        return math.copysign(0.0, left / right)
    whole = libm("float_floor", quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


@overload(divmod)
def _divmod(left: Any, right: Any) -> Any:
    return left // right, left % right


@overload(pow)
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else compute(pow, int, base, exp, mod)


@overload(int)
def _int(value: Any = 0, base: Any = None) -> Any:
    if base is not None:
        return compute(int, int, value, base)
    if isinstance(value, int):
        return +value
    if isinstance(value, str) or is_constant(value):
        return compute(int, int, value)
    if isinstance(value, float):
        return machine("to_int", int, +value)
    if not hasattr(value, "__int__"):
        raise TypeError
    return value.__int__()


@overload(float)
def _float(value: Any = 0.0) -> Any:
    if isinstance(value, str) or is_constant(value):
        return compute(float, float, value)
    if isinstance(value, (int, float)):
        return +value if isinstance(value, float) else machine("to_float", float, +value)
    if not hasattr(value, "__float__"):
        raise TypeError
    return value.__float__()


@overload(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    if not isinstance(number, (int, float)):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if ndigits is None:
        return +number if isinstance(number, int) else int(machine("float_nearest", float, number))
    if isinstance(number, int):
        return +number if ndigits >= 0 else compute(round, int, number, ndigits)
    return _round_to_places(number, ndigits)


@shared
def _round_to_places(number: float, places: int) -> Any:
    scale = float(natural_power(10, places)) if 0 <= places <= 15 else math.inf
    scaled = number * scale
    if not abs(scaled) < 2.0**50:
        return compute(round, float, number, places)
    whole = machine("float_nearest", float, scaled)
    # The product may have been rounded onto a half. What it lost says on which side the true one lies.
    lost = machine("float_fma", float, number, scale, -scaled)
    if abs(scaled - whole) == 0.5 and lost != 0:
        whole = math.copysign(scaled + math.copysign(0.5, lost), number)
    return whole / scale


@method("bit_length", int)
def _bit_length(number: int) -> Any:
    return 64 - machine("leading_zeros", int, abs(number))


@method("bit_count", int)
def _bit_count(number: int) -> Any:
    return machine("count_ones", int, abs(number))


@method("is_integer", float)
def _is_integer(number: float) -> Any:
    return math.isfinite(number) and machine("float_floor", float, number) == number
