"""`Counter`, `defaultdict` and `deque`."""

import operator
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import Any

from kibitz.compiler.heap_intrinsics import load, load_field, new, new_like, size, store, store_field
from kibitz.compiler.intrinsics import is_borrowed, lasting, plus
from kibitz.compiler.library import dicts, lists
from kibitz.compiler.library.registry import method
from kibitz.compiler.library.sequences import push
from kibitz.compiler.library.strategy_reads import TRACES
from kibitz.compiler.library.syntax_support import give_up, pairs_of
from kibitz.rules.dialect import shared


@method("__missing__", Counter)
def _no_count(counts: Any, key: Any) -> int:
    return 0


@shared
def _add_count(counts: Any, key: Any, amount: Any) -> None:
    found = dicts.find(counts, key)
    if found < 0:
        dicts.add_entry(counts, key, 0 + amount)
    else:
        entry = load(counts, found)
        store(counts, found, (entry[0], entry[1] + amount))


def _add_counts(counts: Any, source: Any, named: Any, sign: int) -> None:
    if type(source) is dict and size(counts) == 0:
        for key, amount in source.items():
            push(counts, (key, 0 + sign * amount))
    elif isinstance(source, Mapping):
        for key, amount in source.items():
            _add_count(counts, key, sign * amount)
    elif source is not None:
        for key in source:
            _add_count(counts, key, sign)
    for key, amount in named:
        _add_count(counts, key, sign * amount)


@method("update __init__", Counter)
def _update(counts: Any, source: Any = None, /, **named: Any) -> None:
    _add_counts(counts, source, pairs_of(**named), 1)


@method("subtract", Counter)
def _subtract(counts: Any, source: Any = None, /, **named: Any) -> None:
    _add_counts(counts, source, pairs_of(**named), -1)


@method("copy", Counter)
def _copy_counts(counts: Any) -> Any:
    return type(counts)(counts)


@method("__delitem__", Counter)
def _forget(counts: Any, key: Any) -> None:
    counts.pop(key, None)


@method("total", Counter)
def _total(counts: Any) -> Any:
    return sum(counts.values())


@method("most_common", Counter)
def _most_common(counts: Any, n: Any = None) -> Any:
    ranked = sorted(counts.items(), key=lambda entry: entry[1], reverse=True)
    return ranked if n is None else ranked[: max(n, 0)]


@method("elements", Counter)
def _elements(counts: Any) -> Iterator[Any]:
    return (key for key, count in counts.items() for _ in range(count))


def _positive(pairs: Any) -> Any:
    result = new(Counter)
    for pair in pairs:
        if pair[1] > 0:
            push(result, pair)
    return result


@method("__pos__", Counter)
def _only_positive(counts: Any) -> Any:
    return _positive(counts.items())


@method("__neg__", Counter)
def _only_negative(counts: Any) -> Any:
    return _positive((key, 0 - count) for key, count in counts.items())


def _paired(counts: Any, other: Any) -> Iterator[Any]:
    for key, count in counts.items():
        yield key, count, other.get(key, 0)
    for key, count in other.items():
        if key not in counts:
            yield key, 0, count


def _combined(counts: Any, other: Any, combine: Any) -> Any:
    result = new(Counter)
    for key, ours in counts.items():
        count = combine(ours, other.get(key, 0))
        lists.append_if(result, (key, count), bool(count > 0))
    for key, theirs in other.items():
        count = combine(0, theirs)
        if count > 0 and key not in counts:
            push(result, (key, count))
    return result


def _multiset_operator(name: str, combine: Any) -> None:
    @method(f"__{name}__", Counter)
    def operate(counts: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return _combined(counts, other, combine)

    @method(f"__i{name}__", Counter)
    def operate_in_place(counts: Any, other: Any) -> Any:
        result = _combined(counts, other, combine)
        counts.clear()
        for entry in result.items():
            push(counts, entry)
        return counts


_multiset_operator("add", operator.add)
_multiset_operator("sub", operator.sub)
_multiset_operator("or", max)
_multiset_operator("and", min)


def _multiset_comparison(name: str, test: Any, is_strict: bool) -> None:
    @method(name, Counter)
    def compare(counts: Any, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        holds = all(test(ours, other.get(key, 0)) for key, ours in counts.items()) and all(
            test(0, theirs) or key in counts for key, theirs in other.items()
        )
        return holds and (not is_strict or any(ours != theirs for _, ours, theirs in _paired(counts, other)))


_multiset_comparison("__eq__", operator.eq, False)
_multiset_comparison("__le__", operator.le, False)
_multiset_comparison("__ge__", operator.ge, False)
_multiset_comparison("__lt__", operator.le, True)
_multiset_comparison("__gt__", operator.ge, True)


@method("__ne__", Counter)
def _counts_differ(counts: Any, other: Any) -> bool:
    return not counts == other  # noqa: SIM201


@method("__init__", defaultdict)
def _init_defaults(entries: Any, factory: Any = None, source: Any = (), /, **named: Any) -> None:
    if factory is not None and not callable(factory):
        raise TypeError
    store_field(entries, "default_factory", factory)
    dicts.update(entries, source, **named)


@method("__missing__", defaultdict)
def _make_default(entries: Any, key: Any) -> Any:
    factory = load_field(entries, "default_factory")
    if factory is None:
        raise KeyError
    entries[key] = value = lasting(factory())
    if is_borrowed(entries) and _is_as_made(value, value):
        TRACES.append(lambda: _forget_default(entries, key, value))
    return value


def _is_as_made(value: Any, default: Any) -> Any:
    if isinstance(default, (list, set, dict, deque)):
        return value is default and not value
    return isinstance(default, (int, float, str, type(None))) and value == default


def _forget_default(entries: Any, key: Any, default: Any) -> None:
    if key in entries and _is_as_made(entries.get(key), default):
        del entries[key]


@method("copy", defaultdict, deque)
def _copy(original: Any) -> Any:
    return new_like(original)


@method("__init__", deque)
def _init_deque(items: Any, iterable: Any = (), maxlen: Any = None) -> None:
    if maxlen is not None and maxlen < 0:
        raise ValueError
    store_field(items, "maxlen", maxlen)
    _extend(items, iterable)


def _is_overfull(items: Any) -> Any:
    most = load_field(items, "maxlen")
    return most is not None and size(items) > most


@method("append", deque)
def _append(items: Any, item: Any) -> None:
    push(items, item)
    if _is_overfull(items):
        lists.remove_at(items, 0)


@method("appendleft", deque)
def _appendleft(items: Any, item: Any) -> None:
    lists.insert_at(items, 0, item)
    if _is_overfull(items):
        lists.pop(items)


@method("insert", deque)
def _insert(items: Any, index: Any, item: Any) -> None:
    lists.insert(items, index, item)
    if _is_overfull(items):
        give_up()


@method("extend", deque)
def _extend(items: Any, more: Any) -> None:
    for item in list(more) if isinstance(more, deque) else more:
        _append(items, item)


@method("__iadd__", deque)
def _add_in_place(items: Any, more: Any) -> Any:
    _extend(items, more)
    return items


@method("__add__", deque)
def _add(items: Any, more: Any) -> Any:
    return _add_in_place(new_like(items), more) if isinstance(more, deque) else NotImplemented


@method("extendleft", deque)
def _extendleft(items: Any, more: Any) -> None:
    for item in list(more) if isinstance(more, deque) else more:
        _appendleft(items, item)


@method("pop", deque)
def _pop(items: Any) -> Any:
    return lists.pop(items)


@method("popleft", deque)
def _popleft(items: Any) -> Any:
    return lists.pop(items, 0)


@method("rotate", deque)
def _rotate(items: Any, places: int = 1) -> None:
    for index, item in enumerate(list(items)):
        store(items, (index + places) % size(items), item)


@method("__iter__", deque)
def _iter(items: Any) -> Iterator[Any]:
    return _while_unchanged(items, size(items), 0)


def _while_unchanged(items: Any, count: int, index: int) -> Iterator[Any]:
    while True:
        if size(items) != count:
            give_up()
        if index == count:
            return
        index = plus(index, 1)
        yield load(items, plus(index, -1))
