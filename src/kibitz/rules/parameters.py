"""The parameters of games and strategies, and their values as typed on a command line."""

import ast
import inspect
import math
import re
import sys
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any, TypeAlias

from kibitz.rules.deterministic import fixed_meaning
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.phrases import brief, listed, nearest
from kibitz.rules.source.places import located, place_of

# Values by name, or "NAME=VALUE" texts.
Settings: TypeAlias = Mapping[str, Any] | str | Iterable[str] | None

REQUIRED: Any = inspect.Parameter.empty

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false", type(None): "None"}
_COLLECTIONS = (list, tuple, set, frozenset, Sequence, Iterable, Collection)


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    default: Any
    kind: Any  # its annotation, or else the type that its default suggests


def parameters_of(definition: Callable[..., Any], skip: int = 0) -> dict[str, Parameter]:
    """What can be passed by keyword, after the first `skip` arguments. A class's `**options` go to its bases."""
    functions = [definition]
    if isinstance(definition, type):
        bases = [base for base in definition.__mro__[:-1] if "__init__" in vars(base)]
        functions, skip = [vars(base)["__init__"] for base in bases], skip + 1
    found: dict[str, Parameter] = {}
    for function in functions:
        declared = list(inspect.signature(function).parameters.values())
        for index, each in enumerate(declared):
            if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and index >= skip):
                default = each.default if function is functions[0] or each.default is not REQUIRED else None
                found.setdefault(each.name, Parameter(each.name, default, _kind(each, function)))
        if not any(each.kind is each.VAR_KEYWORD for each in declared):
            break
    return found


def _kind(parameter: inspect.Parameter, function: Any) -> Any:
    annotation = parameter.annotation
    if isinstance(annotation, str):
        namespace = getattr(sys.modules.get(function.__module__), "__dict__", {})
        try:
            annotation = eval(annotation, {**namespace, **getattr(function, "__globals__", {})})
        except Exception:
            annotation = REQUIRED
    if annotation is REQUIRED or annotation is Any:
        return kind_of_value(parameter.default)
    return annotation | None if parameter.default is None and isinstance(annotation, type) else annotation


def kind_of_value(value: Any) -> Any:
    if value is None or value is REQUIRED:
        return Any
    if type(value) is int:
        return int | float
    for collection in (list, tuple, frozenset, set):
        if isinstance(value, collection):
            kinds = {kind_of_value(item) for item in value}
            return types.GenericAlias(collection, (kinds.pop() if len(kinds) == 1 else Any, ...))
    return type(value)


def read_settings(settings: Settings) -> dict[str, Any]:
    if settings is None or isinstance(settings, Mapping):
        return dict(settings or {})
    read: dict[str, Any] = {}
    for text in [settings] if isinstance(settings, str) or not isinstance(settings, Iterable) else settings:
        if not isinstance(text, str):
            raise UsageError(f"a parameter is set as NAME=VALUE, not as {brief(text)}")
        for name, value in _assignments(text):
            if read.setdefault(name, value) != value:
                raise UsageError(f"{name} is set twice, to {read[name]} and to {value}")
    return read


def is_card_field(name: object) -> bool:
    """As in `Hag.cost`, and `Will o' the Wisp.cost`."""
    return isinstance(name, str) and re.fullmatch(r"\s*\w[^=(\[{]*\.[^\W\d][\w -]*", name) is not None


def _assignments(text: str) -> list[tuple[str, str]]:
    """A comma starts a new setting only before `NAME=`, so `faces=1,2,3,bonus=4` holds two."""
    found: list[tuple[str, str]] = []
    for piece in split_at_commas(text):
        name, equals, value = piece.partition("=")
        name = name.strip() if is_card_field(name) else name.strip().replace("-", "_")
        if equals and (name.isidentifier() or is_card_field(name)):
            found.append((name, value.strip()))
        elif found:
            found[-1] = found[-1][0], f"{found[-1][1]},{piece}"
        else:
            raise UsageError(f"a parameter is set as NAME=VALUE, not as {text!r}")
    return found


def split_at_commas(text: str) -> list[str]:
    """Not at those in brackets."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return pieces


def bind(parameters: Mapping[str, Parameter], given: Mapping[str, Any], owner: str, definition: Any) -> dict[str, Any]:
    """The given values, checked, with texts read by their parameters' types."""
    bound = {}
    for name, value in given.items():
        if name not in parameters:
            known = f"Its parameters are: {listed(parameters)}." if parameters else "It has no parameters."
            cause = f"{owner} has no parameter {name!r}"
            raise KibitzError(located(place_of(definition), cause, nearest(str(name), parameters), known))
        try:
            bound[name] = _parse(value, parameters[name].kind) if isinstance(value, str) else value
        except ValueError:
            cause = f"{owner} needs {_wanted(parameters[name].kind)} for {name}, not {value!r}"
            raise KibitzError(located(place_of(definition), cause)) from None
    for name, parameter in parameters.items():
        if parameter.default is REQUIRED and name not in bound:
            cause = f"{owner} needs a value for {name}"
            raise KibitzError(located(place_of(definition), cause, f"Set it as {name}=VALUE, or give it a default."))
    return bound


def _parse(text: str, kind: Any) -> Any:
    origin, inner = typing.get_origin(kind) or kind, typing.get_args(kind)
    word = text.strip()
    if origin in (typing.Union, types.UnionType):
        for member in sorted(inner, key=lambda each: (each is str, each is float, each is bool)):
            with suppress(ValueError):
                return _parse(text, member)
        raise ValueError(text)
    if origin is typing.Annotated:
        return _parse(text, inner[0])
    if origin is typing.Literal:
        return _one_of(word, {str(option): option for option in inner})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _one_of(word, {**{str(member.value): member for member in kind}, **kind.__members__})
    if kind is bool:
        return _one_of(word, _TRUTHS)
    if kind is type(None):
        return _one_of(word, {"none": None, "null": None})
    if kind is int:
        return whole_number(word)
    if kind is float:
        return _real_number(word)
    if kind is str:
        return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else text
    if origin in _COLLECTIONS:
        return _collection(word, origin, inner)
    if isinstance(kind, type) and (issubclass(kind, PurePath) or kind.__name__ in ("Fraction", "Decimal")):
        with suppress(ArithmeticError):
            return kind(word)
        raise ValueError(text)
    value = guessed_value(word)
    if kind is not Any and isinstance(origin, type) and not isinstance(value, origin):
        raise ValueError(text)
    return value


def _one_of(word: str, options: Mapping[str, Any]) -> Any:
    for spelling in (str, str.lower):
        for name, option in options.items():
            if spelling(name) == spelling(word):
                return option
    raise ValueError(word)


def whole_number(text: str) -> int:
    """Also reads 1e7 and 10_000_000. Raises `ValueError`."""
    with suppress(ArithmeticError):
        number = Decimal(text)
        if number.is_finite() and number.adjusted() < 100 and number == number.to_integral_value():
            return int(number)
    raise ValueError(text)


def _real_number(text: str) -> float:
    above, slash, below = text.partition("/")
    with suppress(ZeroDivisionError):
        number = float(above) / float(below) if slash else float(text)
        if not math.isnan(number):
            return number
    raise ValueError(text)


def _collection(text: str, origin: Any, inner: tuple[Any, ...]) -> Any:
    bracketed = text[:1] + text[-1:] in ("[]", "()", "{}") and len(split_at_commas(text)) == 1
    pieces = [piece.strip() for piece in split_at_commas(text[1:-1] if bracketed else text)]
    if not pieces[-1]:
        pieces.pop()
    one_each = origin is tuple and inner and inner[-1] is not ...
    kinds = inner if one_each else [inner[0] if inner else Any] * len(pieces)
    items = [_parse(piece, kind) for piece, kind in zip(pieces, kinds, strict=True)]
    return fixed_meaning(origin)(items) if origin in (tuple, set, frozenset) else items


def guessed_value(text: str) -> Any:
    with suppress(ValueError, SyntaxError, TypeError, RecursionError):
        return ast.literal_eval(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)


def _wanted(kind: Any) -> str:
    origin, inner = typing.get_origin(kind) or kind, typing.get_args(kind)
    if kind == int | float:
        return _WANTED[float]
    if origin in (typing.Union, types.UnionType):
        return listed(map(_wanted, inner), "or")
    if origin is typing.Literal:
        return listed(map(str, inner), "or")
    if isinstance(kind, type) and issubclass(kind, Enum):
        return listed(kind.__members__, "or")
    if origin is tuple and inner and inner[-1] is not ...:
        return f"{len(inner)} values with commas between them"
    if origin in _COLLECTIONS:
        return "a list" + (
            f" with {_wanted(inner[0])} between each two commas" if inner and inner[0] in _WANTED else ""
        )
    return _WANTED.get(kind) or f"a value of type {getattr(origin, '__name__', kind)}"
