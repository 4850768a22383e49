"""`math`. Its other functions run on the host."""

import math
from typing import Any

from kibitz.compiler.intrinsics import machine
from kibitz.compiler.library.numbers import float_power, libm
from kibitz.compiler.library.registry import memoised, overload
from kibitz.compiler.library.sequences import as_index
from kibitz.rules.dialect import shared


def _real(number: Any) -> float:
    if isinstance(number, str):
        raise TypeError
    return float(number)


def _from_libm(name: str) -> None:
    @overload(getattr(math, name))
    def function(number: Any) -> Any:
        return libm(name, _real(number))


for _name in ("sqrt", "exp", "log2", "log10", "sin", "cos", "tan", "tanh", "atan"):
    _from_libm(_name)


@overload(math.log)
def _log(number: Any, base: Any = None) -> Any:
    return libm("log", _real(number)) if base is None else libm("log", _real(number)) / libm("log", _real(base))


@overload(math.pow)
def _pow(base: Any, exponent: Any) -> Any:
    return float_power(_real(base), _real(exponent))


@overload(math.fabs)
def _fabs(number: Any) -> float:
    return abs(_real(number))


@overload(math.copysign)
def _copysign(size: Any, sign: Any) -> Any:
    return machine("float_copysign", float, _real(size), _real(sign))


@overload(math.floor)
def _floor(number: Any) -> int:
    return +number if isinstance(number, int) else int(machine("float_floor", float, _real(number)))


@overload(math.ceil)
def _ceil(number: Any) -> int:
    return -_floor(-number)


@overload(math.trunc)
def _trunc(number: Any) -> int:
    return +number if isinstance(number, int) else int(_real(number))


@overload(math.isfinite)
def _isfinite(number: Any) -> bool:
    return isinstance(number, int) or abs(_real(number)) < math.inf


@overload(math.isinf)
def _isinf(number: Any) -> bool:
    return abs(_real(number)) == math.inf


@overload(math.isnan)
def _isnan(number: Any) -> bool:
    return _real(number) != _real(number)


@overload(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    gap = abs(_real(a) - _real(b))
    return _real(a) == _real(b) or (math.isfinite(gap) and gap <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


@overload(math.prod)
def _prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


@overload(math.gcd)
def _gcd(*numbers: Any) -> int:
    result = 0
    for number in numbers:
        other = abs(as_index(number))
        while other:
            result, other = other, result % other
    return result


@overload(math.lcm)
def _lcm(*numbers: Any) -> int:
    result = 1
    for number in numbers:
        result = abs(number) // _gcd(result, number) * result if result and number else 0
    return result


@overload(math.perm)
@memoised
@shared
def _perm(items: int, taken: Any = None) -> int:
    taken = items if taken is None else taken
    if items < 0 or taken < 0:
        raise ValueError
    return math.prod(range(items - taken + 1, items + 1)) if taken <= items else 0


@overload(math.factorial)
def _factorial(number: int) -> int:
    return _perm(number)


@overload(math.comb)
@memoised
@shared
def _comb(items: int, taken: int) -> int:
    if items < 0 or taken < 0:
        raise ValueError
    result = 1
    for done in range(min(taken, items - taken)):
        common = _gcd(result, done + 1)
        result = result // common * ((items - done) // ((done + 1) // common))
    return result if taken <= items else 0


@overload(math.isqrt)
@shared
def _isqrt(number: int) -> int:
    if as_index(number) < 0:
        raise ValueError
    root = int(math.sqrt(number))
    return root - (root * root > number)
