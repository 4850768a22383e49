"""How the compiler reads the Python objects that exist before play."""

import collections
import contextlib
import dataclasses
import functools
import gc
import itertools
import sys
from collections import abc
from collections.abc import Iterable
from enum import Enum
from types import FunctionType, MappingProxyType, MemberDescriptorType, MethodType, SimpleNamespace
from typing import Any

from kibitz.rules.deterministic import OrderedFrozenSet, OrderedSet
from kibitz.rules.value_order import compared_fields, order_key

VECTORS = (list, tuple, dict, set, frozenset, collections.deque)
_MODELLED = {*VECTORS, object, SimpleNamespace, collections.Counter, collections.defaultdict, collections.OrderedDict}
_INTERFACES = {abc.Sequence, *abc.Sequence.__mro__, abc.Iterator, abc.Hashable}
_MOST_COMPARED = 120
_TRANSPARENT_MODULES = ("typing", "abc")

_CONTEXT_CODE = contextlib.contextmanager(lambda: iter([None])).__code__

MISSING: Any = object()


def class_of(value: object) -> type:
    cls = type(value)
    return set if cls is OrderedSet else frozenset if cls is OrderedFrozenSet else cls


def is_foreign(thing: Any) -> bool:
    """Whether a class or a function is Python's own, or was written in C."""
    if isinstance(thing, type) and (thing.__flags__ & 256 or not thing.__flags__ & 512):  # immutable, or static
        return True
    package = (getattr(thing, "__module__", None) or "builtins").partition(".")[0]
    if package not in sys.stdlib_module_names:
        return False
    # A user's file may bear the name of a standard module.
    file = getattr(sys.modules.get(package), "__file__", None)
    return file is None or file.startswith((sys.base_prefix, sys.base_exec_prefix))


@functools.lru_cache(maxsize=1024)
def lives_in_block(cls: type) -> bool:
    """Whether its instances are objects with fields and items that compiled code can hold."""
    if issubclass(cls, (type, Enum)) or cls is object or cls.__module__ in _TRANSPARENT_MODULES:
        return False
    unknown = (base for base in cls.__mro__ if is_foreign(base) and base not in _MODELLED and base not in _INTERFACES)
    return all(base.__module__ in _TRANSPARENT_MODULES or issubclass(base, BaseException) for base in unknown)


def context_function(function: FunctionType) -> FunctionType | None:
    """The generator function that `contextmanager` made this one from, if it did."""
    return vars(function).get("__wrapped__") if function.__code__ is _CONTEXT_CODE else None


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def items_of(vector: Any) -> list[Any]:
    if isinstance(vector, collections.OrderedDict):
        return list(collections.OrderedDict.items(vector))
    if isinstance(vector, dict):
        return list(dict.items(vector))
    if isinstance(vector, (set, frozenset)):
        return sorted(vector, key=order_key)
    return list(list.__iter__(vector) if isinstance(vector, list) else vector)


def class_default(cls: type, name: str) -> Any:
    """The plain class attribute that an instance shows until it has its own."""
    for base in cls.__mro__:
        if name in vars(base):
            value = vars(base)[name]
            return MISSING if hasattr(type(value), "__get__") else value
    return MISSING


def field_of(owner: Any, name: str) -> Any:
    own = getattr(owner, "__dict__", {})
    if name in own:
        return own[name]
    if isinstance(getattr(type(owner), name, None), MemberDescriptorType) or isinstance(owner, collections.deque):
        return getattr(owner, name, MISSING)
    return class_default(type(owner), name)


def own_field_names(owner: Any) -> list[str]:
    slots = [
        name
        for base in type(owner).__mro__
        for name, value in vars(base).items()
        if isinstance(value, MemberDescriptorType) and base not in _MODELLED and hasattr(owner, name)
    ]
    return [*getattr(owner, "__dict__", ()), *slots]


def reachable(roots: Iterable[object]) -> set[int]:
    """The ids of all the data that the roots hold."""
    seen: dict[int, object] = {}
    pending = list(roots)
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, MethodType):
            pending.append(value.__self__)
        elif isinstance(value, functools.partial):
            pending.extend([value.func, *value.args, *value.keywords.values()])
        elif isinstance(value, MappingProxyType):
            pending.extend(gc.get_referents(value))
        elif isinstance(value, dict):
            pending.extend([*value, *dict.values(value)])
        elif isinstance(value, VECTORS):
            pending.extend(value)
        if lives_in_block(class_of(value)):
            pending.extend(field_of(value, name) for name in own_field_names(value))
    return set(seen)


def is_plain_value(value: object) -> bool:
    """Whether it can never change, so that a pure function of it may be computed before play."""
    if isinstance(value, (tuple, frozenset)):
        return all(map(is_plain_value, value))
    return value is None or isinstance(value, (int, float, str, Enum, type, range))


def hash_disagrees(cls: Any, instances: list[Any]) -> bool:
    """Whether a user's class is seen to break the rule that equal objects have equal hashes, which we rely on."""
    if not isinstance(cls.__eq__, FunctionType) or cls.__eq__.__module__.startswith("kibitz.rules."):
        return False
    if cls.__hash__ is object.__hash__:
        return True
    if _hashes_compared_fields(cls):
        return False
    try:
        pairs = itertools.combinations(instances[:_MOST_COMPARED], 2)
        return any(one == other and hash(one) != hash(other) for one, other in pairs)
    except Exception:
        return False


def _hashes_compared_fields(cls: Any) -> bool:
    owners = {next(base for base in cls.__mro__ if name in vars(base)) for name in ("__eq__", "__hash__")}
    is_generated = getattr(getattr(cls.__hash__, "__code__", None), "co_filename", "") == "<string>"
    if len(owners) > 1 or not is_generated or compared_fields(cls) is None:
        return False
    return all(field.compare or not field.hash for field in dataclasses.fields(cls))
