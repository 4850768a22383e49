"""Finds chance that does not come from kibitz. It would break seeds and look-ahead."""

import ast
import dis
import functools
import inspect
import io
import random
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from types import CodeType, ModuleType
from typing import Any

from kibitz.rules.errors import KibitzError
from kibitz.rules.source.call_stack import Call, users_calls, users_lines_followed
from kibitz.rules.source.function_text import nested_code, source_text, syntax_tree
from kibitz.rules.source.places import Place, is_users_module, located, place_in
from kibitz.rules.state.contents import contents
from kibitz.rules.state.reachable import Reachable
from kibitz.rules.state.variable_uses import root_name

_SOURCES = ("random", "_random", "secrets", "numpy.random")
_FUNCTIONS = {"uuid1": "uuid.uuid1", "urandom": "os.urandom", "getrandom": "os.getrandom", "uuid4": "uuid.uuid4"}
# Methods that draw on a library's own chance unless they are given a seed, by the library.
_SAMPLING = {"pandas": ("sample",), "polars": ("sample",), "scipy": ("rvs",), "statistics": ("samples",)}
_SAMPLING_METHODS = frozenset(name for names in _SAMPLING.values() for name in names)
SEEDS = ("random_state", "seed", "rng")
_UNUSED = None  # the state of a generator that has not been drawn on since it was imported


def refuse_randomness(found: Reachable, fallback: Callable[[], Place | None]) -> None:
    for function in found.functions:
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        enclosed = {name: contents(cell)[0] for name, cell in cells}
        for code in nested_code(function.__code__):
            for place, source in _uses(code, function.__globals__, enclosed):
                raise _refusal(place, source)
    libraries = libraries_in(found.values)
    own = [function.__code__ for function in found.functions]
    for function in found.functions:
        _refuse_sampling(nested_code(function.__code__), function.__globals__, libraries, own)
    for value in found.values:
        if not isinstance(value, (type, ModuleType)) and (held := _source(value)):
            raise _refusal(fallback(), held)


def refuse_randomness_at_import(module: CodeType, namespace: Mapping[str, Any]) -> None:
    """Look at the code that ran as a file was loaded: all but its functions and its `if __name__ == …` blocks."""
    tree = syntax_tree(module.co_filename)
    unrun = [
        range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
        for node in (tree.body if tree else [])
        if isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)
    ]
    for code in _run_at_once(module):
        for place, source in _uses(code, namespace, {}):
            if not any(place.line in lines for lines in unrun):
                raise _refusal(place, source)
    _refuse_sampling(_run_at_once(module), namespace, libraries_in(namespace.values()), [*nested_code(module)], unrun)


@contextmanager
def shared_generators_unused(again: Callable[[], object]) -> Iterator[None]:
    """Refuse code that draws on Python's or NumPy's shared generator through some library.

    It is then run `again`, line by line. If no line is to blame, it was another thread, or a library being imported.
    """
    before = _generator_states()
    yield
    if _generator_states() == before:
        return
    states, blamed = _generator_states(), list[tuple[Place, str]]()
    running: Place | None = None

    def follow(call: Call, event: str) -> bool:
        nonlocal states, running
        now = _generator_states()
        blamed.extend((running, name) for name in now if running is not None and now[name] != states[name])
        states, running = now, (users_calls(call)[-2:][0] if event == "return" else call).line
        return not blamed

    with redirect_stdout(io.StringIO()), users_lines_followed(follow):
        again()
    if blamed:
        place, name = blamed[0]
        raise _refusal_of(place, f"this draws on `{name}`, which")


def _generator_states() -> dict[str, object]:
    states: dict[str, object] = {"random": random.getstate(), "numpy.random": _UNUSED}
    if (module := sys.modules.get("numpy.random")) is not None:
        _, words, position, *_ = module.get_state()
        if position != _first_position(module):
            states["numpy.random"] = words.tobytes(), position
    return states


@functools.cache
def _first_position(numpy_random: Any) -> int:
    return int(numpy_random.RandomState().get_state()[2])


def library_of(value: Any) -> str:
    """The top package of a module, of a function or a class, or of any other value's class."""
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0]
    owner = value if inspect.isroutine(value) or isinstance(value, type) else type(value)
    return str(getattr(owner, "__module__", None) or "builtins").partition(".")[0]


def libraries_in(values: Iterable[Any]) -> set[str]:
    return {*map(library_of, values)}


def sampling_calls(
    filename: str, namespace: Mapping[str, Any], libraries: Collection[str], own: Iterable[CodeType]
) -> Iterator[tuple[ast.Call, str, str]]:
    """Each with the method's name and its library. `own` is the user's code, which may have a method of that name."""
    methods = {name: each for each, names in _SAMPLING.items() if each in libraries for name in names}
    if not any(f".{name}" in (source_text(filename) or "") for name in methods):
        return
    own_methods = {code.co_name for code in own if code.co_qualname.rpartition(".")[0][-1:] not in ("", ">")}
    for node in ast.walk(syntax_tree(filename) or ast.Pass()):
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=name)) if name in methods:
                root = namespace.get(root_name(owner) or "")
                is_own = isinstance(owner, ast.Name) and isinstance(root, ModuleType) and is_users_module(root.__name__)
                if library_of(root) == methods[name] or not (is_own or name in own_methods):
                    yield node, name, methods[name]


def _refuse_sampling(
    codes: Iterable[CodeType],
    namespace: Mapping[str, Any],
    libraries: Collection[str],
    own: Collection[CodeType],
    unrun: Iterable[range] = (),
) -> None:
    for code in (code for code in codes if not _SAMPLING_METHODS.isdisjoint(code.co_names)):
        lines = {line for _, _, line in code.co_lines()}.difference(*unrun)
        for call, name, library in sampling_calls(code.co_filename, namespace, libraries, own):
            if call.lineno in lines and not any(map(_is_a_seed, call.keywords)):
                source = f"`{name}()` draws on the chance of {library}, which"
                raise _refusal_of(Place(code.co_filename, call.lineno), source)


def _is_a_seed(argument: ast.keyword) -> bool:
    return argument.arg in (*SEEDS, None) and ast.unparse(argument.value) != "None"


def _run_at_once(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if not isinstance(inner, CodeType):
            continue
        if not inner.co_flags & inspect.CO_OPTIMIZED or inner.co_name.endswith(("comp>", "genexpr>")):
            yield from _run_at_once(inner)


def _uses(code: CodeType, namespace: Mapping[str, Any], enclosed: Mapping[str, Any]) -> Iterator[tuple[Place, str]]:
    """Follow each dotted name, as far as it runs through modules."""
    value: Any = None
    local = dict(enclosed)
    for step in dis.get_instructions(code):
        source, name = None, step.argval
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = namespace.get(name)
        elif step.opname.startswith(("LOAD_DEREF", "LOAD_FAST")):
            value = local.get(name)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM") and isinstance(value, ModuleType):
            source = _source_named(f"{value.__name__}.{name}")
            value = vars(value).get(name)
        elif step.opname == "IMPORT_NAME" and code.co_flags & inspect.CO_OPTIMIZED:
            value = ModuleType(name)
        elif step.opname in ("STORE_FAST", "STORE_DEREF"):
            local[name], value = value, None
        elif step.opname != "EXTENDED_ARG":
            value = None
        if source := source or (None if value is None else _source(value)):
            yield place_in(code, step.offset), source


def _source(value: Any) -> str | None:
    if isinstance(value, ModuleType):
        return _source_named(value.__name__)
    if inspect.isroutine(value) or isinstance(value, type):
        module = getattr(value, "__module__", None) or ""
        if module in ("posix", "nt", "uuid"):
            return _FUNCTIONS.get(value.__name__)
        return _source_named(module) or _source_named(type(getattr(value, "__self__", None)).__module__)
    return _source_named(type(value).__module__)


@functools.cache
def _source_named(module: str) -> str | None:
    return next((name.lstrip("_") for name in _SOURCES if f"{module}.".startswith(f"{name}.")), None)


def _refusal(place: Place | None, source: str) -> KibitzError:
    return _refusal_of(place, f"`{source}`")


def _refusal_of(place: Place | None, subject: str) -> KibitzError:
    return KibitzError(
        located(
            place,
            f"{subject} cannot be used in rules or strategies: it would break seeds and look-ahead",
            "Use kibitz's own chance, in play(): roll(6) for a die, pick(options) for one of several things,",
            "and a Pile's shuffle() for cards.",
        )
    )
