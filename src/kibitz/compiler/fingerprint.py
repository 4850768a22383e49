"""A digest of everything that a program's code can depend on: the functions and the data that it can reach."""

import builtins
import dataclasses
import functools
import gc
import hashlib
import operator
import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CodeType,
    DynamicClassAttribute,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from kibitz.compiler import llvm
from kibitz.compiler.program import Source
from kibitz.rules.source import places
from kibitz.rules.source.function_text import nested_code, source_text
from kibitz.rules.value_order import order_key

_ATOMS = (type(None), bool, int, float, complex, str, bytes, type(Ellipsis))
_PACKAGE = Path(__file__).parents[1]
_COMPILED_PACKAGES = ("rules", "cards", "compiler", "players", "engine")
_FLAGS = [each.name for each in dataclasses.fields(Source) if each.type is bool and each.name != "may_draft"]
# These say where a class was defined, or change as it is used.
_INCIDENTAL = frozenset(
    {"__module__", "__doc__", "__dict__", "__weakref__", "_abc_impl", "__annotations__", "__annotate_func__"}
    | {"__annotations_cache__", "__slotnames__", "__orig_bases__", "__parameters__", "__orig_class__"}
)
# They count only if some code asks for them.
_TOLD_ON_REQUEST = ("__doc__", "__annotations__", "__module__")
# With these, code can ask for an attribute whose name it does not spell out.
_READERS_OF_ANY_NAME = frozenset({"getattr", "hasattr", "attrgetter", "methodcaller", "vars", "__dict__"})
_DATA_LIBRARIES = frozenset({"numpy", "pandas", "scipy", "polars", "networkx", "openpyxl", "yaml", "matplotlib"})
_PLAIN_DATA = (*_ATOMS, list, tuple, dict, set, frozenset)


def surroundings() -> bytes:
    """What any compiled code depends on."""
    return repr((_own_code(), sys.version, llvm.version(), llvm.host())).encode()


class Fingerprint:
    """`objects` lists what was reached, in an order that is the same in every process with the same digest."""

    def __init__(self, source: Source) -> None:
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}
        self._hash = hashlib.sha256(surroundings())
        self._waiting: deque[Any] = deque()
        self._files: set[str] = set()
        self._modules: list[ModuleType] = []
        self._definitions: list[type | FunctionType] = []
        self._attribute_names: dict[str, None] = {"__getattr__": None}
        self._reads_any_name = False
        flags = [getattr(source, name) for name in _FLAGS]
        self._note([source.entries, source.game, source.memories, *flags, list(source.overloads.items())])
        self._drain()
        taken: set[tuple[int, str]] = set()
        while fresh := [(owner, name) for owner, name in self._asked_for() if (id(owner), name) not in taken]:
            taken.update((id(owner), name) for owner, name in fresh)
            self._note([(name, _attribute(owner, name)) for owner, name in fresh])
            self._drain()
        self.digest = self._hash.hexdigest()

    def _asked_for(self) -> Iterator[tuple[Any, str]]:
        """A module or a class may be held under any name, so take from each whatever any code might ask of it."""
        for module in self._modules:
            is_users = _is_users(module.__name__, None) and not _release_of(module.__name__)
            for name, value in list(vars(module).items()):
                if name in self._attribute_names:
                    if is_users or type(value) in _PLAIN_DATA:
                        yield module, name
                elif self._reads_any_name and is_users and not name.startswith("__") and _is_own(module, value):
                    yield module, name
        for name in filter(self._attribute_names.__contains__, _TOLD_ON_REQUEST):
            yield from ((each, name) for each in self._definitions)

    def _drain(self) -> None:
        while self._waiting:
            for part in self._parts(self._waiting.popleft()):
                self._note(part)
            self._hash.update(b";")

    def _note(self, value: Any) -> None:
        if type(value) in _ATOMS:
            text = hex(value) if type(value) is int else repr(value)
        else:
            if id(value) not in self.numbers:
                self.numbers[id(value)] = len(self.objects)
                self.objects.append(value)
                self._waiting.append(value)
            text = f"#{self.numbers[id(value)]}"
        self._hash.update(text.encode(errors="backslashreplace") + b",")

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, type):
            yield from (value.__qualname__, value.__name__)
            module = _module_of(value)
            if _is_users(module, value) and not _release_of(module):
                yield from self._class_parts(value)
            else:
                yield from (module, _release_of(module))
        elif isinstance(value, ModuleType):
            self._modules.append(value)
            yield from (value.__name__, _release_of(value.__name__))
        elif value is sys.modules:
            # The others are all that the process has ever imported.
            yield from (module for name, module in sorted(value.items()) if places.is_users_module(name))
        elif isinstance(value, CodeType):
            yield from (value.co_name, value.co_code, value.co_firstlineno, *value.co_names, *value.co_varnames)
            yield from value.co_consts
        else:
            self._reads_any_name |= isinstance(value, (operator.attrgetter, operator.methodcaller))
            yield type(value)
            yield from _data_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield from (function.__qualname__, function.__name__)
        is_users = is_users_file(code.co_filename)
        if release := _release_of(str(function.__globals__.get("__name__"))):
            yield from (function.__module__, release)
        elif is_users:
            yield code
            if code.co_filename not in self._files:
                self._files.add(code.co_filename)
                yield source_text(code.co_filename)
            names = dict.fromkeys(name for part in nested_code(code) for name in part.co_names)
            texts = (text for part in nested_code(code) for text in part.co_consts if isinstance(text, str))
            self._attribute_names |= names | dict.fromkeys(texts)
            if places.is_users_file(code.co_filename):
                self._definitions.append(function)
                self._reads_any_name |= not _READERS_OF_ANY_NAME.isdisjoint(names)
            for name in names:
                if name in function.__globals__:
                    yield from (name, function.__globals__[name])
                elif name in vars(builtins) and name != "_" and not _is_pythons_own(vars(builtins)[name]):
                    yield from (name, vars(builtins)[name])
        else:
            yield from (function.__module__, vars(function).get("__wrapped__"))
        if is_users or code.co_filename.startswith(str(_PACKAGE)):
            yield from (function.__defaults__, function.__kwdefaults__, vars(function))
            for cell in function.__closure__ or ():
                try:
                    yield cell.cell_contents
                except ValueError:
                    yield "an empty cell"

    def _class_parts(self, cls: type) -> Iterator[Any]:
        self._definitions.append(cls)
        yield from (type(cls), *cls.__bases__)
        for name, value in vars(cls).items():
            if name not in _INCIDENTAL:
                yield from (name, value)


def _module_of(cls: type) -> str:
    """A class that Cython made may have a descriptor there."""
    return cls.__module__ if isinstance(cls.__module__, str) else ""


def _release_of(module: str) -> str | None:
    """The version of the installed library that the module is in, if that is one for data, as an `__init__` may use.

    Such a library reaches thousands of functions, and tables whose order differs in each process.
    """
    package = module.partition(".")[0]
    if package not in _DATA_LIBRARIES or places.is_users_module(package):
        return None
    return str(getattr(sys.modules.get(package), "__version__", "")) or None


def _attribute(owner: Any, name: str) -> Any:
    return vars(owner)[name] if isinstance(owner, ModuleType) else getattr(owner, name, None)


def _is_own(module: ModuleType, value: Any) -> bool:
    """Of an installed library, only plain data and the module's own code: all that it imports could be vast."""
    if places.is_users_module(module.__name__) or type(value) in _PLAIN_DATA:
        return True
    if isinstance(value, FunctionType):
        return value.__globals__ is vars(module)
    return (value if isinstance(value, type) else type(value)).__module__ == module.__name__


def _is_pythons_own(builtin: Any) -> bool:
    return getattr(builtin, "__module__", None) in ("builtins", "io", "_io", "_sitebuiltins")


def _data_parts(value: Any) -> Iterator[Any]:
    match value:
        case dict() | MappingProxyType():
            yield from (part for pair in value.items() for part in pair)
            yield getattr(value, "default_factory", None)
        case set() | frozenset():
            yield from sorted(value, key=order_key)
            if type(value) in (set, frozenset):
                return
        case int():
            yield int.__int__(value)
        case float():
            yield float.__float__(value)
        case str():
            yield str.__str__(value)
        case BaseException():
            yield value.args
        case operator.itemgetter():
            yield from value.__reduce__()[1]
        case list() | tuple() | deque():
            yield from value
            yield getattr(value, "maxlen", None)
        case Iterator() if type(value).__module__ in ("builtins", "itertools") and not isinstance(value, GeneratorType):
            yield from gc.get_referents(value)
            if type(value).__name__ in ("list_iterator", "tuple_iterator", "range_iterator"):
                yield from value.__reduce__()[1:]
        case range() | slice():
            yield from (value.start, value.stop, value.step)
        case MethodType():
            yield from (value.__func__, value.__self__)
        case BuiltinFunctionType() | MethodWrapperType():
            yield from (value.__qualname__, value.__self__)
        case functools.partial():
            yield from (value.func, value.args, value.keywords)
        case property() | DynamicClassAttribute():
            yield from (value.fget, value.fset)
        case staticmethod() | classmethod():
            yield value.__func__
        case functools.cached_property():
            yield value.func
        case dataclasses.Field():
            yield from (value.name, value.default, value.default_factory, value.init, value.compare, value.kw_only)
    cls = type(value)
    if _release_of(_module_of(cls)) and (hasattr(cls, "to_numpy") or hasattr(cls, "tolist")):
        # What a table or an array says of itself leaves out most of its cells.
        cells = value.to_numpy() if hasattr(cls, "to_numpy") else value
        yield re.sub(" at 0x[0-9a-fA-F]+", "", repr(cells.tolist()))
    if (
        isinstance(value, (Enum, SimpleNamespace))
        or _is_users(_module_of(cls), cls)
        or _module_of(cls).startswith("kibitz.")
    ):
        slots = [
            name
            for base in cls.__mro__
            for name, each in vars(base).items()
            if type(each).__name__ == "member_descriptor" and name not in _INCIDENTAL
        ]
        fields = _stored(value, "__dict__", {})
        yield from (part for pair in fields.items() if pair[0] not in _INCIDENTAL for part in pair)
        yield from (_stored(value, name, "unset") for name in slots)
    elif hasattr(value, "__wrapped__"):
        yield value.__wrapped__
    elif not isinstance(value, (dict, list, tuple, deque, property, dataclasses.Field, MethodType, functools.partial)):
        # The compiler may fold what an object of some library's says of itself.
        text = repr(value)
        yield "" if " at 0x" in text else text


def _stored(value: Any, name: str, otherwise: Any) -> Any:
    """A proxy's `__getattr__` would answer for any name, with anything."""
    try:
        return object.__getattribute__(value, name)
    except AttributeError:
        return otherwise


def _is_users(module: str, cls: type | None) -> bool:
    if cls is not None and (cls.__flags__ & 256 or not cls.__flags__ & 512):  # written in C
        return False
    if module in sys.builtin_module_names:
        return module == "builtins" and cls is not None
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is None or is_users_file(file)


@functools.lru_cache(maxsize=1024)
def is_users_file(file: str) -> bool:
    if file.startswith(str(_PACKAGE) + os.sep):
        return file.startswith(str(_PACKAGE / "games") + os.sep)
    is_standard = file.startswith(("<frozen", os.path.dirname(os.__file__) + os.sep)) and "-packages" not in file
    return not is_standard


@functools.cache
def _own_code() -> str:
    """So that no entry outlives a change to kibitz itself."""
    digest = hashlib.sha256()
    for path in sorted(path for name in _COMPILED_PACKAGES for path in (_PACKAGE / name).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
