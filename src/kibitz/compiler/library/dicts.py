"""Dicts, as vectors of pairs in the order of their arrival. Those with no direct table are searched, or hashed."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from types import MappingProxyType
from typing import Any

from kibitz.compiler.heap_intrinsics import (
    has_direct_table,
    has_links,
    load,
    load_linked,
    new,
    new_like,
    set_size,
    size,
    store,
    store_linked,
)
from kibitz.compiler.intrinsics import build, by_case, check_hashable, is_flat, is_mixed, lasting, parts, plus, select
from kibitz.compiler.library import direct_tables, sets
from kibitz.compiler.library.hash_tables import find_by_hash
from kibitz.compiler.library.lists import insert_at, remove_at
from kibitz.compiler.library.registry import METHODS, method, overload
from kibitz.compiler.library.sequences import push, push_vector
from kibitz.compiler.library.syntax_support import give_up, pairs_of
from kibitz.rules.dialect import add_words, apart, shared

_DICTS = (dict, OrderedDict)
_KEYS: type = type({}.keys())
_VALUES: type = type({}.values())
_ITEMS: type = type({}.items())
_READERS = ("__contains__", "__getitem__", "__iter__", "__len__", "copy", "get", "items", "keys", "values")
_FEW, _FEW_TUPLES = 8, 2
_NO_DEFAULT = ...


@shared
def find(entries: Any, key: Any) -> int:
    if has_direct_table(entries) and is_mixed(key):
        found: int = by_case(find, entries, key)
        return found
    check_hashable(key)
    if not direct_tables.may_find_directly(entries, key):
        return _search(entries, key)
    return (
        direct_tables.find_directly(entries, key) if direct_tables.is_direct(entries) else _search_apart(entries, key)
    )


@shared
def _search(entries: Any, key: Any) -> int:
    index: int = size(entries)
    if has_links(entries) and index > (_FEW_TUPLES if isinstance(key, tuple) else _FEW):
        return find_by_hash(entries, key)
    found: int = -1
    while index > 0:
        index = add_words(index, -1)
        if is_flat(key):
            found = select(bool(load(entries, index)[0] == key), index, found)
        elif load(entries, index)[0] == key:
            return index
    return found


@apart
def _search_apart(entries: Any, key: Any) -> int:
    return _search(entries, key)


@shared
def add_entry(entries: Any, key: Any, value: Any) -> None:
    """Of a key that has just been looked for."""
    push(entries, (key, value))
    if has_direct_table(entries):
        direct_tables.note_added(entries)


def _remove_entry(entries: Any, index: int) -> Any:
    entry, was_direct = load(entries, index), load_linked(entries) == size(entries)
    remove_at(entries, index)
    if has_direct_table(entries) and was_direct:
        direct_tables.note_removed(entries, index)
    else:
        store_linked(entries, 0)
    return entry


@method("__getitem__", dict)
def _getitem(entries: Any, key: Any) -> Any:
    found = find(entries, key)
    if found >= 0:
        return load(entries, found)[1]
    if hasattr(entries, "__missing__"):
        return entries.__missing__(key)
    raise KeyError


@method("__setitem__", *_DICTS)
@shared
def put(entries: Any, key: Any, value: Any) -> None:
    found = find(entries, key)
    if found < 0:
        add_entry(entries, key, value)
    else:
        store(entries, found, (load(entries, found)[0], value))


@method("get", dict)
def _get(entries: Any, key: Any, default: Any = None) -> Any:
    found = find(entries, key)
    return load(entries, found)[1] if found >= 0 else default


@method("setdefault", *_DICTS)
def _setdefault(entries: Any, key: Any, default: Any = None) -> Any:
    found = find(entries, key)
    if found >= 0:
        return load(entries, found)[1]
    default = lasting(default)
    add_entry(entries, key, default)
    return default


@method("pop", *_DICTS)
def _pop(entries: Any, key: Any, default: Any = _NO_DEFAULT) -> Any:
    found = find(entries, key)
    if found >= 0:
        return _remove_entry(entries, found)[1]
    if default is _NO_DEFAULT:
        raise KeyError
    return default


@method("__delitem__", *_DICTS)
def _delitem(entries: Any, key: Any) -> None:
    _pop(entries, key)


@method("popitem", *_DICTS)
def _popitem(entries: Any, last: bool = True) -> Any:
    if size(entries) == 0:
        raise KeyError
    return _remove_entry(entries, size(entries) - 1 if last else 0)


@method("move_to_end", OrderedDict)
def _move_to_end(entries: Any, key: Any, last: bool = True) -> None:
    found = find(entries, key)
    if found < 0:
        raise KeyError
    entry = _remove_entry(entries, found)
    insert_at(entries, size(entries) if last else 0, entry)
    store_linked(entries, 0)


@method("clear", *_DICTS)
def _clear(entries: Any) -> None:
    set_size(entries, 0)
    store_linked(entries, 0)


@method("__contains__", dict)
def _contains(entries: Any, key: Any) -> bool:
    return find(entries, key) >= 0


def _proxy_reader(name: str) -> None:
    @method(name, MappingProxyType)
    def read(proxy: Any, *arguments: Any) -> Any:
        return getattr(parts(proxy)[0], name)(*arguments)


def _keyword_reader(name: str) -> Any:
    return lambda named, *arguments: getattr(dict(**named), name)(*arguments)


# The methods of what `**name` gathers, which is no object in the block.
KEYWORD_READERS = {name: _keyword_reader(name) for name in _READERS}
for _name in _READERS:
    _proxy_reader(_name)


@method("update __init__", *_DICTS)
def update(entries: Any, source: Any = (), /, **named: Any) -> None:
    if type(source) is dict and size(entries) == 0:
        push_vector(entries, source)
    else:
        for key, value in source.items() if hasattr(source, "keys") else source:
            put(entries, key, value)
    for key, value in pairs_of(**named):
        put(entries, key, value)


@overload(dict)
def _dict(source: Any = (), /, **named: Any) -> Any:
    entries = new(dict)
    if isinstance(source, dict):
        push_vector(entries, source)
        update(entries, **named)
    else:
        update(entries, source, **named)
    return entries


@method("copy", *_DICTS)
def _copy(entries: Any) -> Any:
    return new_like(entries) if isinstance(entries, (OrderedDict, defaultdict)) else dict(entries)


def _fromkeys(cls: Any, keys: Any, value: Any = None) -> Any:
    entries, value = cls(), lasting(value)
    for key in keys:
        entries[key] = value
    return entries


METHODS[dict, "fromkeys"] = METHODS[OrderedDict, "fromkeys"] = classmethod(_fromkeys)


@method("__or__", *_DICTS, defaultdict)
def _merged(entries: Any, other: Any) -> Any:
    return _merge_in_place(_copy(entries), other) if isinstance(other, dict) else NotImplemented


@method("__ior__", *_DICTS)
def _merge_in_place(entries: Any, other: Any) -> Any:
    update(entries, other)
    return entries


@method("__eq__", *_DICTS)
def _equal(entries: Any, other: Any) -> Any:
    if not isinstance(other, dict):
        return NotImplemented
    if isinstance(entries, OrderedDict) and isinstance(other, OrderedDict):
        return list(entries.items()) == list(other.items())
    return len(entries) == len(other) and all(key in other and other[key] == value for key, value in entries.items())


def _walk(entries: Any, view: type, count: int, index: int, stop: int, stride: int) -> Iterator[Any]:
    while True:
        if size(entries) != count:
            give_up()
        if index == stop:
            return
        entry = load(entries, index)
        index = plus(index, stride)
        yield entry if view is _ITEMS else entry[0] if view is _KEYS else entry[1]


@method("__iter__", *_DICTS)
def _iter(entries: Any) -> Iterator[Any]:
    return _walk(entries, _KEYS, size(entries), 0, size(entries), 1)


@method("__reversed__", *_DICTS)
def _reversed(entries: Any) -> Any:
    return reversed(entries.keys())


def _view(name: str, cls: type) -> None:
    @method(name, *_DICTS)
    def view(entries: Any) -> Any:
        return build(cls, entries)

    @method("__iter__", cls)
    def iterate(viewed: Any) -> Iterator[Any]:
        (entries,) = parts(viewed)
        return _walk(entries, cls, size(entries), 0, size(entries), 1)

    @method("__reversed__", cls)
    def iterate_backwards(viewed: Any) -> Iterator[Any]:
        (entries,) = parts(viewed)
        return _walk(entries, cls, size(entries), size(entries) - 1, -1, -1)

    @method("__len__", cls)
    def count(viewed: Any) -> Any:
        return size(parts(viewed)[0])


_view("keys", _KEYS)
_view("values", _VALUES)
_view("items", _ITEMS)


@method("__contains__", _KEYS)
def _has_key(keys: Any, key: Any) -> bool:
    return key in parts(keys)[0]


method("isdisjoint", _KEYS, _ITEMS)(sets.isdisjoint)


@method("__contains__", _ITEMS)
def _has_item(items: Any, item: Any) -> bool:
    return any(each == item for each in items)


def _set_operator(name: str, reflects: bool) -> None:
    operate = METHODS[set, f"__{name}__"]

    @method(f"__{name}__", _KEYS, _ITEMS)
    def forward(viewed: Any, other: Any) -> Any:
        if not reflects and not isinstance(other, (set, frozenset, _KEYS, _ITEMS)):
            return NotImplemented
        return operate(set(viewed), set(other))

    def backward(viewed: Any, other: Any) -> Any:
        return operate(set(other), set(viewed))

    if reflects:
        method(f"__r{name}__", _KEYS, _ITEMS)(backward)


for _name in ("or", "and", "sub", "xor", "eq", "lt", "le", "gt", "ge"):
    _set_operator(_name, _name in ("or", "and", "sub", "xor"))
