"""Finds methods, and makes instances."""

import dataclasses
import functools
from enum import Enum, EnumType, Flag
from types import FunctionType
from typing import Any

from kibitz.compiler import heap_intrinsics, intrinsics
from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front.syntax import write_function
from kibitz.compiler.infer import constant_folding, objects, refusals
from kibitz.compiler.infer.objects import MISSING
from kibitz.compiler.infer.site import SPREAD, Site
from kibitz.compiler.infer.typed import FAIL, Expr
from kibitz.compiler.library import all_modules, instances, registry  # noqa: F401 (it fills the registry)
from kibitz.rules.dialect import shared

FROZEN: Any = object()
_BY_ADDRESS = {"sorts_by_address": heap_intrinsics.sorts_by_address, "address_of": heap_intrinsics.address_of}
_COMPARISONS = {"__eq__": "==", "__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}


@dataclasses.dataclass(frozen=True, slots=True)
class Foreign:
    """An attribute of one of Python's own classes, for which the library has no twin."""

    owner: type
    value: Any


@functools.lru_cache(maxsize=8192)
def class_attribute(cls: type, name: str, after: type | None = None) -> Any:
    """What the class gives for that name, with the library's twins in place of Python's own methods."""
    bases = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    for base in bases:
        if (base, name) in registry.METHODS:
            return registry.METHODS[base, name]
        if name not in vars(base):
            continue
        value = vars(base)[name]
        if name == "__init__" and (value is object.__init__ or getattr(value, "__module__", "") == "typing"):
            continue  # what a Protocol gives its subclasses
        # An enum class is given copies of some methods of its bases.
        is_copied = isinstance(base, EnumType) and isinstance(value, FunctionType) and value.__module__ == "enum"
        if objects.is_foreign(base) or is_copied:
            return Foreign(base, value)
        if isinstance(value, FunctionType) and dataclasses.is_dataclass(base) and _is_generated(value):
            return _dataclass_method(base, name) or Foreign(base, value)
        if objects.is_named_tuple(base) and name in ("_replace", "_asdict", "_make"):
            return _named_tuple_method(base, name)
        return value
    return MISSING


def special_method(cls: type, name: str) -> FunctionType | None:
    """An operator's method, if it is one that we can compile."""
    found = class_attribute(cls, name)
    return found if isinstance(found, FunctionType) else None


def construct(site: Site, cls: type, arguments: list[Expr], named: dict[str, Expr]) -> Expr:
    if SPREAD in named and issubclass(cls, (tuple, Enum)):
        raise refusals.of_spread()
    if isinstance(cls, EnumType):
        if class_attribute(cls, "_missing_").__class__ is not Foreign or issubclass(cls, Flag):
            return constant_folding.fold(site, cls, arguments, None)
        return site.call(site.known(instances.member_with_value), [site.known(cls), *arguments], named)
    if objects.is_named_tuple(cls):
        return _named_tuple(site, cls, arguments, named)
    if not objects.lives_in_block(cls):
        raise refusals.of_call(cls)
    if not isinstance(class_attribute(cls, "__new__"), Foreign) or special_method(type(cls), "__call__"):
        raise Unsupported(f"making a {cls.__name__}, which has its own __new__ or metaclass", "Use __init__.")
    if getattr(cls, "__abstractmethods__", None):
        return FAIL
    return site.call(site.known(instances.construct), [site.known(cls), *arguments], named)


def _named_tuple(site: Site, cls: Any, arguments: list[Expr], named: dict[str, Expr]) -> Expr:
    if not _is_generated(cls.__new__):
        raise Unsupported(f"making a {cls.__name__}, which has its own __new__")
    given = dict(zip(cls._fields, arguments, strict=False))
    values = {name: site.known(value) for name, value in cls._field_defaults.items()} | given | named
    if len(given) < len(arguments) or given.keys() & named.keys() or values.keys() != set(cls._fields):
        return FAIL
    site.heap.note_twins(cls)
    return site.build(cls, (site.lasting(values[name]) for name in cls._fields))


def _is_generated(function: FunctionType) -> bool:
    return function.__code__.co_filename == "<string>"


def _named_tuple_method(cls: Any, name: str) -> Any:
    if name == "_make":
        text = f"def _make(cls, items): return cls(*unpack(items, {len(cls._fields)}))"
        return classmethod(write_function(text, unpack=intrinsics.unpack))
    if name == "_asdict":
        pairs = ", ".join(f"{field!r}: self.{field}" for field in cls._fields)
        return write_function(f"def _asdict(self): return {{{pairs}}}")
    parameters = ", ".join(f"{field}=_same" for field in cls._fields)
    values = ", ".join(f"_self.{field} if {field} is _same else {field}" for field in cls._fields)
    text = f"def _replace(_self, /, *, {parameters}): return _type(_self)({values})"
    return write_function(text, _same=Ellipsis, _type=type)


def _dataclass_method(cls: Any, name: str) -> Any:
    if name in ("__setattr__", "__delattr__"):
        return FROZEN
    if name == "__init__":
        return shared(_dataclass_init(cls))
    if name not in _COMPARISONS:
        return None
    lines = [f"def {name}(self, other):", "  if type(other) is not type(self): return NotImplemented"]
    if name == "__eq__":
        lines.append("  if self is other: return True")
    lines.append("  if type(self) is cls and sorts_by_address(self):")
    lines.append(f"    return address_of(self) {_COMPARISONS[name]} address_of(other)")
    lines.append(f"  return key(self) {_COMPARISONS[name]} key(other)")
    compared = tuple(field.name for field in dataclasses.fields(cls) if field.compare)
    return shared(write_function("\n".join(lines), key=field_reader(compared), cls=cls, **_BY_ADDRESS))


@functools.lru_cache(maxsize=1024)
def field_reader(names: tuple[str, ...]) -> FunctionType:
    """A function from an object to the tuple of those fields."""
    return shared(write_function(f"def fields_of(owner): return ({''.join(f'owner.{name}, ' for name in names)})"))


def _dataclass_init(cls: Any) -> FunctionType:
    names: dict[str, Any] = {"_store": heap_intrinsics.store_field, "_unset": Ellipsis}
    real_fields = {field.name for field in dataclasses.fields(cls)}
    code = cls.__init__.__code__
    accepted = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    parameters, body = {}, []
    for name, field in cls.__dataclass_fields__.items():
        has_factory = field.default_factory is not dataclasses.MISSING
        has_default = field.default is not dataclasses.MISSING
        names[f"_for_{name}"] = field.default_factory if has_factory else field.default
        parameters[name] = name + ("=_unset" if has_factory else f"=_for_{name}" if has_default else "")
        if name in accepted:
            value = f"_for_{name}() if {name} is _unset else {name}" if has_factory else name
        else:
            value = f"_for_{name}()" if has_factory else f"_for_{name}" if has_default else ""
        if name in real_fields and value:
            body.append(f"  _store(_self, {name!r}, {value})")
    if hasattr(cls, "__post_init__"):
        passed_on = [name for name in cls.__dataclass_fields__ if name in accepted and name not in real_fields]
        body.append(f"  _self.__post_init__({', '.join(passed_on)})")
    listed = [parameters[name] for name in accepted]
    if code.co_kwonlyargcount:
        listed.insert(code.co_argcount - 1, "*")
    return write_function("\n".join([f"def __init__(_self, {', '.join(listed)}):", *body, "  pass"]), **names)


def sets_all_fields(cls: type) -> set[str]:
    """The fields that every instance has by the time that any code of the user's can see it."""
    if not dataclasses.is_dataclass(cls) or not _is_generated(cls.__init__):  # type: ignore[arg-type]
        return set()
    return {field.name for field in dataclasses.fields(cls) if field.init}
