"""`itertools`."""

import itertools
import operator
from collections.abc import Iterator
from typing import Any

from kibitz.compiler.heap_intrinsics import load, new, reserve, set_size
from kibitz.compiler.intrinsics import compute, consume, is_constant, is_fixed_tuple, lasting, plus, poll, step
from kibitz.compiler.library.iteration import iterators
from kibitz.compiler.library.lists import reverse_between
from kibitz.compiler.library.registry import METHODS, overload
from kibitz.compiler.simd_intrinsics import store_last

_LONGEST_FIXED = 8


@overload(itertools.chain)
def _chain(*iterables: Any) -> Iterator[Any]:
    return (item for iterable in iterables for item in iterable)


def _from_iterable(cls: type, iterables: Any) -> Iterator[Any]:
    return (item for iterable in iterables for item in iterable)


METHODS[itertools.chain, "from_iterable"] = classmethod(_from_iterable)


@overload(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        poll()
        current = start
        start += step
        yield current


@overload(itertools.repeat)
def _repeat(item: Any, times: Any = None) -> Iterator[Any]:
    item = lasting(item)
    return (item for _ in (_count() if times is None else range(times)))


@overload(itertools.cycle)
def _cycle(iterable: Any) -> Iterator[Any]:
    return _cycled(iter(iterable), [])


def _cycled(items: Any, seen: list[Any]) -> Iterator[Any]:
    for item in consume(items):
        seen.append(item)
        yield item
    while seen:
        poll()
        yield from seen


@overload(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    return _accumulated(iter(iterable), operator.add if func is None else func, initial)


def _accumulated(items: Any, function: Any, total: Any) -> Iterator[Any]:
    if total is None:
        first = step(items)
        if first is None:
            return
        total, items = first
    yield total
    for item in consume(items):
        total = function(total, item)
        yield total


@overload(itertools.islice)
def _islice(iterable: Any, *bounds: Any) -> Iterator[Any]:
    cut = slice(*bounds)
    start, stride = 0 if cut.start is None else cut.start, 1 if cut.step is None else cut.step
    if start < 0 or stride < 1 or (cut.stop is not None and cut.stop < 0):
        raise ValueError
    return _sliced(iter(iterable), 0, start, None if cut.stop is None else max(start, cut.stop), stride)


def _sliced(items: Any, index: int, wanted: int, stop: Any, stride: int) -> Iterator[Any]:
    while stop is None or index < stop:
        advanced = step(items)
        if advanced is None:
            return
        item, items = advanced
        index += 1
        if index > wanted:
            wanted += stride
            yield item


@overload(itertools.pairwise)
def _pairwise(iterable: Any) -> Iterator[Any]:
    return _paired(iter(iterable))


def _paired(items: Any) -> Iterator[Any]:
    first = step(items)
    if first is not None:
        last, items = first
        for item in consume(items):
            pair, last = (last, item), item
            yield pair


@overload(itertools.takewhile)
def _takewhile(test: Any, iterable: Any) -> Iterator[Any]:
    return _taken(test, iter(iterable))


def _taken(test: Any, items: Any) -> Iterator[Any]:
    for item in consume(items):
        if not test(item):
            return
        yield item


@overload(itertools.dropwhile)
def _dropwhile(test: Any, iterable: Any) -> Iterator[Any]:
    return _after_dropping(test, iter(iterable), False)


def _after_dropping(test: Any, items: Any, has_begun: bool) -> Iterator[Any]:
    for item in consume(items):
        if has_begun or not test(item):
            has_begun = True
            yield item


@overload(itertools.filterfalse)
def _filterfalse(test: Any, iterable: Any) -> Iterator[Any]:
    return (item for item in iterable if not (item if test is None else test(item)))


@overload(itertools.compress)
def _compress(data: Any, selectors: Any) -> Iterator[Any]:
    return (item for item, is_wanted in zip(data, selectors, strict=False) if is_wanted)


@overload(itertools.starmap)
def _starmap(function: Any, iterable: Any) -> Iterator[Any]:
    return (lasting(function(*arguments)) for arguments in iterable)


@overload(itertools.zip_longest)
def _zip_longest(*iterables: Any, fillvalue: Any = None) -> Iterator[Any]:
    return _zipped_longest(list(iterators(iterables)), fillvalue)


def _zipped_longest(boxes: Any, filler: Any) -> Iterator[Any]:
    while True:
        advanced = [step(iter(box)) for box in boxes]
        if all(each is None for each in advanced):
            return
        yield tuple(filler if each is None else each[0] for each in advanced)


@overload(itertools.tee)
def _tee(iterable: Any, n: int = 2) -> Any:
    items, seen = lasting(iter(iterable)), new(list)
    return tuple(_read_again(items, seen, 0) for _ in range(n))


def _read_again(items: Any, seen: Any, index: int) -> Iterator[Any]:
    while True:
        if index == len(seen):
            advanced = step(iter(items))
            if advanced is None:
                return
            seen.append(advanced[0])
        index += 1
        yield seen[index - 1]


class _Groups:
    """The reading of a `groupby`, which its groups share."""

    items: Any
    key_of: Any
    ahead: Any  # None, or the next item's key and the item
    number: int


@overload(itertools.groupby)
def _groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    shared = new(_Groups)
    shared.items, shared.key_of, shared.ahead, shared.number = iter(iterable), key, None, 0
    return _groups(shared, None)


def _look_ahead(shared: _Groups) -> Any:
    if shared.ahead is None and (advanced := step(iter(shared.items))) is not None:
        shared.ahead = advanced[0] if shared.key_of is None else shared.key_of(advanced[0]), advanced[0]
    return shared.ahead


def _groups(shared: _Groups, last: Any) -> Iterator[Any]:
    while True:
        shared.number += 1
        while (ahead := _look_ahead(shared)) is not None and last is not None and ahead[0] == last[0]:
            shared.ahead = None
        if ahead is None:
            return
        last = ahead
        yield ahead[0], _group(shared, ahead[0], shared.number)


def _group(shared: _Groups, key: Any, number: int) -> Iterator[Any]:
    while shared.number == number and (ahead := _look_ahead(shared)) is not None and ahead[0] == key:
        shared.ahead = None
        yield ahead[1]


def _picked(pool: Any, indexes: Any, count: int) -> Any:
    """A tuple whose length is known before play needs no memory."""
    if is_constant(count) and count <= _LONGEST_FIXED:
        return _picked_at(pool, indexes, compute(tuple, None, range(count)))
    picked, place = new(tuple), 0
    reserve(picked, count)
    while place < count:
        store_last(picked, place, load(pool, load(indexes, place)))
        place = plus(place, 1)
    set_size(picked, count)
    return picked


def _picked_at(pool: Any, indexes: Any, places: Any) -> Any:
    return (load(pool, load(indexes, places[0])), *_picked_at(pool, indexes, places[1:])) if len(places) else ()


@overload(itertools.combinations)
def _combinations(iterable: Any, r: int) -> Iterator[Any]:
    if r < 0:
        raise ValueError
    return _rising(list(iterable), list(range(r)), r, 1, False)


@overload(itertools.combinations_with_replacement)
def _combinations_with_replacement(iterable: Any, r: int) -> Iterator[Any]:
    if r < 0:
        raise ValueError
    return _rising(list(iterable), [0] * r, r, 0, False)


def _rising(pool: Any, indexes: list[int], count: int, gap: int, has_begun: bool) -> Iterator[Any]:
    while True:
        if has_begun:
            place = count - 1
            while place >= 0 and indexes[place] == len(pool) - 1 - gap * (count - 1 - place):
                place -= 1
            if place < 0:
                return
            indexes[place] += 1
            for later in range(place + 1, count):
                indexes[later] = indexes[later - 1] + gap
        elif count > 0 and indexes[-1] >= len(pool):
            return
        poll()
        has_begun = True
        yield _picked(pool, indexes, count)


@overload(itertools.permutations)
def _permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    pool = list(iterable)
    if r is not None and r < 0:
        raise ValueError
    return _permuted(pool, list(range(len(pool))), len(pool) if r is None else r)


def _permuted(pool: Any, indexes: list[int], count: int) -> Iterator[Any]:
    """The next permutation in order of all the indexes, once the unused ones are made to fall."""
    while count <= len(pool):
        poll()
        yield _picked(pool, indexes, count)
        reverse_between(indexes, count, len(indexes))
        pivot = len(pool) - 2
        while pivot >= 0 and indexes[pivot] > indexes[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        larger = len(pool) - 1
        while indexes[larger] < indexes[pivot]:
            larger -= 1
        indexes[pivot], indexes[larger] = indexes[larger], indexes[pivot]
        reverse_between(indexes, pivot + 1, len(indexes))


def _pools(iterables: Any) -> Any:
    if not is_fixed_tuple(iterables):
        return tuple(list(iterable) for iterable in iterables)
    return (list(iterables[0]), *_pools(iterables[1:])) if len(iterables) else ()


@overload(itertools.product)
def _product(*iterables: Any, repeat: int = 1) -> Iterator[Any]:
    if repeat < 0:
        raise ValueError
    pools = _pools(iterables) * repeat
    sizes = [len(pool) for pool in pools]
    return _counted_through(pools, sizes, [0] * len(sizes), all(sizes))


def _counted_through(pools: Any, sizes: list[int], indexes: list[int], has_more: bool) -> Iterator[Any]:
    while has_more:
        poll()
        items = _one_of_each(pools, indexes, 0)
        place = len(sizes) - 1
        while place >= 0 and indexes[place] == sizes[place] - 1:
            indexes[place] = 0
            place -= 1
        has_more = place >= 0
        if has_more:
            indexes[place] += 1
        yield items


def _one_of_each(pools: Any, indexes: list[int], place: int) -> Any:
    if not is_fixed_tuple(pools):
        return tuple(pool[index] for pool, index in zip(pools, indexes, strict=False))
    return (pools[0][indexes[place]], *_one_of_each(pools[1:], indexes, place + 1)) if len(pools) else ()
