"""Calls of functions whose results CPython keeps."""

from collections.abc import Container
from dataclasses import replace
from enum import Enum
from typing import Any

from kibitz.compiler.errors import OutsideSubset, Uncompilable
from kibitz.compiler.front.syntax import write_function
from kibitz.compiler.infer.site import Site
from kibitz.compiler.infer.state import InferenceState
from kibitz.compiler.infer.typed import Expr, Instance, Invoke, reachable
from kibitz.compiler.infer.types import (
    IN_MODULE,
    Const,
    Number,
    Ref,
    Struct,
    Symbols,
    Type,
    Union,
    is_tuple,
    python_class,
)
from kibitz.compiler.library import host
from kibitz.rules import actions


def call_afresh(site: Site, function: Any, arguments: list[Expr], named: dict[str, Expr]) -> Expr:
    """A function whose results CPython keeps. That it depends on its arguments alone is checked later."""
    direct = site.call(site.known(function), arguments, named)
    if isinstance(direct, Invoke):
        site.inference.cached[site.instance, site.statement] = direct.instance, site.own_line()
        if isinstance(direct.type, Ref):
            # Every caller, in every game, gets the same object.
            direct = replace(direct, type=replace(direct.type, origins=direct.type.origins | IN_MODULE))
    return direct


def call_cached(site: Site, function: Any, arguments: list[Expr], named: dict[str, Expr]) -> Expr:
    """A function under `functools.cache`. One that calls itself needs its memory, so the host runs it."""
    direct = call_afresh(site, function.__wrapped__, arguments, named)
    callee = direct.instance if isinstance(direct, Invoke) else None
    reached = reachable([callee]) if callee else []
    is_recursive = callee in site.inference.active or any(callee in each.callees for each in reached)
    if named or not is_recursive or not all(_is_value(each.type) for each in arguments):
        return direct
    names: dict[str, Any] = {"ask": host.ask, "part": host.part_of_result, "is_like": host.is_result_like}
    text = _asking_for(direct.type, (), names)
    if text is None:
        return direct
    key = text, *map(Const, names.values())
    asker = site.once(key, lambda: write_function(f"def cached(function, arguments): return {text}", **names))
    return site.apply(asker, site.known(function), site.build(tuple, arguments))


def check_pure(inference: InferenceState, callers: Container[Instance]) -> None:
    """We call cached functions afresh, which is the same only if they depend on their arguments alone."""
    fields = [each for record in inference.heap.records for each in record.fields.values() if each.is_written]
    state_readers = {reader for each in fields for reader in each.readers if not reader.code.is_library}
    for (caller, _), (function, at) in inference.cached.items():
        reached = reachable([function]) if caller in callers else []
        if any(each in state_readers or each.code.at.file == actions.__file__ for each in reached):
            construct = f"functools.cache on {function.code.name}, which depends on the game's state or on chance"
            advice = (
                "kibitz empties it before each game. To keep an answer for one game, put it in a field of the game."
            )
            raise OutsideSubset([Uncompilable(at.file, at.line, construct, advice)])


def _asking_for(of: Type, path: tuple[int, ...], names: dict[str, Any]) -> str | None:
    """An expression that gets the part of the result at that path from the host, if the host can tell it."""

    def named(value: Any) -> str:
        names[name := f"known{len(names)}"] = value
        return name

    match of:
        case Const(value):
            return named(value)
        case Number(cls) | Symbols(cls) if not issubclass(cls, Enum):
            return f"ask(part, {cls.__name__}, (function, arguments, {path}))"
        case Struct(cls, parts) if cls is tuple:
            items = [_asking_for(part, (*path, place), names) for place, part in enumerate(parts)]
            return None if None in items else f"({''.join(f'{item}, ' for item in items)})"
        case Union(alternatives) if len({python_class(each) for each in alternatives}) == len(alternatives):
            *firsts, last = cases = [_asking_for(each, path, names) for each in alternatives]
            classes = [named(python_class(each)) for each in alternatives]
            tests = [f"ask(is_like, bool, (function, arguments, {path}, {cls}))" for cls in classes]
            choices = "".join(f"{case} if {test} else " for case, test in zip(firsts, tests, strict=False))
            return None if None in cases else f"({choices}{last})"
    return None


def _is_value(of: Type) -> bool:
    match of:
        case Struct(_, parts):
            return is_tuple(of) and all(map(_is_value, parts))
        case Ref(record):
            return record.cls in (tuple, frozenset)
        case Union(alternatives):
            return all(map(_is_value, alternatives))
    return isinstance(of, (Const, Number, Symbols))
