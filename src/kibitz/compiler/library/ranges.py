"""`range`."""

from collections.abc import Iterator
from typing import Any

from kibitz.compiler.intrinsics import build, is_constant, poll
from kibitz.compiler.library.registry import method, overload
from kibitz.compiler.library.sequences import as_index, place, slice_bounds
from kibitz.rules.dialect import up_to

_SHORT = 1000


@overload(range)
def _range(first: Any, stop: Any = ..., step: Any = 1) -> Any:
    if step == 0:
        raise ValueError
    if stop is ...:
        return build(range, 0, as_index(first), 1)
    return build(range, as_index(first), as_index(stop), as_index(step))


@method("__iter__", range)
def _iter(numbers: range) -> Iterator[int]:
    is_short = is_constant(numbers) and -_SHORT <= numbers.stop - numbers.start <= _SHORT
    is_small = is_constant(numbers) and 0 <= numbers.start < 256 and -1 <= numbers.stop <= 256
    return _count(numbers.start, numbers.stop, numbers.step, is_short, 255 if is_small else 256)


def _count(number: int, stop: int, step: int, is_short: bool, most: int) -> Iterator[int]:
    while number < stop if step > 0 else number > stop:
        if not is_short and (number & 0xFFFF == 0x3FF or step != 1):
            poll()
        current = number
        number += step
        yield up_to(most, current)


@method("__len__", range)
def _len(numbers: range) -> int:
    return max(0, (numbers.stop - numbers.start + numbers.step + (-1 if numbers.step > 0 else 1)) // numbers.step)


@method("__reversed__", range)
def _reversed(numbers: range) -> Iterator[int]:
    step = numbers.step
    return iter(range(numbers.start + (len(numbers) - 1) * step, numbers.start - step, -step))


@method("__getitem__", range)
def _getitem(numbers: range, index: Any) -> Any:
    if not isinstance(index, slice):
        return numbers.start + numbers.step * place(index, len(numbers))
    first, stride, count = slice_bounds(index, len(numbers))
    start, step = numbers.start + numbers.step * first, numbers.step * stride
    return range(start, start + step * count, step)


@method("__contains__", range)
def _contains(numbers: range, number: Any) -> bool:
    if not isinstance(number, (int, float)):
        return False
    is_within = numbers.start <= number < numbers.stop if numbers.step > 0 else numbers.stop < number <= numbers.start
    return is_within and (number - numbers.start) % numbers.step == 0


@method("count", range)
def _count_of(numbers: range, number: Any) -> int:
    return int(number in numbers)


@method("index", range)
def _index(numbers: range, number: Any) -> int:
    if number not in numbers:
        raise ValueError
    return int(number - numbers.start) // numbers.step


@method("__eq__", range)
def _equal(numbers: range, other: Any) -> Any:
    return list(numbers) == list(other) if isinstance(other, range) else NotImplemented
