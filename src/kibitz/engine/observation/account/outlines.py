"""Outlines and keys, for the code that both engines run. Native code has the compiler's intrinsics in their place."""

import struct
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

from kibitz.compiler import outline
from kibitz.compiler.outline import NO_STEP, Legend, Root, Stop, Token
from kibitz.engine.core.streams import scramble
from kibitz.engine.observation.account.records import account
from kibitz.engine.observation.live_variables import roles_of_variables
from kibitz.engine.observation.pending_names import pending_names
from kibitz.engine.observation.views.view import closure_of, is_the_rules_own, named_fields
from kibitz.rules.dice import Dice
from kibitz.rules.game import Game
from kibitz.rules.numpy_values import plain
from kibitz.rules.pile import Pile
from kibitz.rules.records import Array
from kibitz.rules.seen import Opaque, fields_of, is_frozen, is_plain
from kibitz.rules.source.call_stack import Call, users_calls
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.table import current

Hook = Callable[[Any, int], int]

_NUMBERS = {int: outline.NUMBER, bool: outline.TRUTH, float: outline.REAL}


def users_line() -> int:
    calls = users_calls()
    return calls[-1].line_number if calls else 0


def key_of(value: Any) -> int:
    key: int = current.account.outliner.key(value)
    return key


def may_change(value: Any) -> bool:
    return not is_plain(value)


def begin_outline() -> None:
    """No object counts as met any more."""
    current.account.outliner.met = {}


def outline_value(value: Any, at: int) -> int:
    end: int = current.account.outliner.put(value, at, NO_STEP, outline.DEEPEST_VALUE, in_position=False)
    return end


def outline_alone(value: Any, at: int) -> None:
    """In the midst of a position's outline, but with no mention of its objects."""
    outliner = current.account.outliner
    met, outliner.met = outliner.met, {}
    outline_value(value, at)
    outliner.met = met


def outline_part(value: Any, at: int) -> int:
    end: int = current.account.outliner.put(value, at, NO_STEP, outline.DEEPEST_VALUE, in_position=True)
    return end


def outline_position(game: Game, hook: Hook) -> int:
    """In CPython the game must be waiting further up this thread's stack, unless the outliner has its `calls`."""
    end: int = current.account.outliner.position(game, hook)
    return end


def _roles(call: Call) -> dict[str, int]:
    pending = dict.fromkeys(pending_names(call.code, call.offset), outline.LIVE)
    return dict(sorted((roles_of_variables(call) | pending).items())) if pending else roles_of_variables(call)


class PythonOutliner:
    """It cannot see the values that have no name, and it shows constants that native code leaves out."""

    def __init__(self, game: Game) -> None:
        """The game must be in its starting position."""
        self._from_before = {id(value): value for value in find_reachable([game]).values}
        self.legend = Legend([], self._from_before)
        self.met: dict[int, tuple[int, Any]] = {}
        self.calls: Sequence[Call] | None = None
        self._labels: dict[Any, int] = {}
        self._keys: dict[Hashable, int] = {}
        self._keys_by_id: dict[int, int] = {}

    def key(self, value: Any, depth: int = outline.DEEPEST_VALUE) -> int:
        if (key := self._keys_by_id.get(id(value))) is not None:
            return key
        kind, number, parts = self._shape(value, depth, in_position=False)
        key = self._number((kind, number, *(self.key(part, depth - 1) for _, part in parts)))
        if id(value) in self._from_before and (kind == outline.CONSTANT or is_plain(value)):
            self._keys_by_id[id(value)] = key
        return key

    def position(self, game: Game, hook: Hook) -> int:
        self._hook, calls = hook, users_calls() if self.calls is None else self.calls
        at = self.put(game, 0, self._label(Root(outline.GAME)), outline.DEEPEST_POSITION, in_position=True)
        variables = [(call, _roles(call)) for call in calls]
        for are_live in (True, False):
            for call, roles in variables:
                function, held = call.code.co_name, call.locals
                if are_live:
                    stop = self._label(Stop(call.line_number, call.code.co_firstlineno, call.offset))
                    at = self._leaf(at, outline.STOP, self._label(Root(outline.PLACE, function)), stop, 0)
                for name, role in roles.items():
                    if (role == outline.LIVE) == are_live and name in held:
                        step = self._label(Root(role, function, name))
                        at = self.put(held[name], at, step, outline.DEEPEST_POSITION, in_position=True)
        return at

    def put(self, value: Any, at: int, step: int, depth: int, *, in_position: bool) -> int:
        if at >= outline.MOST_TOKENS:
            return at
        if id(value) in self.met:
            return self._leaf(at, outline.MENTION, step, self.met[id(value)][0], self.key(value))
        token = account().tokens[at]
        kind, number, parts = self._shape(value, depth, in_position=in_position)
        is_holder = isinstance(value, (Pile, Dice))
        if in_position and (is_holder or kind >= outline.LIST) and not _goes_by_value(value):
            self.met[id(value)] = at, value
        if in_position and is_holder:
            end = self._hook(value, at)
            token.step = step
            return end
        end = at + 1
        for name, part in parts:
            its_step = NO_STEP if name is None else self._label(name)
            end = self.put(part, end, its_step, depth - 1, in_position=in_position)
        has_no_key = in_position and isinstance(value, (list, deque, dict, set))
        self._leaf(at, kind, step, number, 0 if has_no_key else self.key(value))
        token.end = end
        return end

    def _leaf(self, at: int, kind: int, step: int, value: int, key: int) -> int:
        token = account().tokens[at]
        token.kind, token.step, token.value, token.key, token.end = kind, step, value, key, at + 1
        return at + 1

    def _shape(self, value: Any, depth: int, *, in_position: bool) -> tuple[int, int, Iterable[tuple[Any, Any]]]:
        """A token's kind and value, and its parts with their names."""
        value = value if type(value) in _NUMBERS else plain(value)
        if (cls := type(value)) in _NUMBERS:
            return _NUMBERS[cls], _as_word(value), ()
        if value is None or isinstance(value, (str, Enum)):
            return outline.TEXT if cls is str else outline.LABEL, self._label(value), ()
        if depth < 0:
            return outline.LABEL, self._label(Opaque("more")), ()
        if isinstance(value, (tuple, range)):
            items = value if isinstance(value, tuple) else (value.start, value.stop, value.step)
            return outline.TUPLE, self._label(cls), _unnamed(items)
        if isinstance(value, dict):
            return outline.DICT, len(value), _unnamed(value.items())
        if isinstance(value, (list, deque, bytearray, set, frozenset)):
            return outline.SET if isinstance(value, (set, frozenset)) else outline.LIST, len(value), _unnamed(value)
        if isinstance(value, (FunctionType, MethodType)):
            return outline.OPAQUE, self._label(Opaque(value.__name__)), _unnamed(closure_of(value).values())
        if is_frozen(value):
            return outline.OBJECT, self._label(cls), fields_of(value)
        if id(value) in self._from_before and not (in_position and is_the_rules_own(cls)):
            return outline.CONSTANT, id(value), ()
        if is_the_rules_own(cls):
            return outline.OBJECT, self._label(cls), named_fields(value)
        if hasattr(cls, "tolist"):
            return self._shape(value.tolist(), depth, in_position=in_position)
        if hasattr(cls, "as_integer_ratio"):
            return outline.REAL, _as_word(float(value)), ()
        return outline.LABEL, self._label(Opaque(cls.__name__)), ()

    def _label(self, value: Any) -> int:
        number = self._labels.setdefault((type(value), value), len(self._labels))
        if number == len(self.legend.labels):
            self.legend.labels.append(value)
        return number

    def _number(self, signature: Hashable) -> int:
        if signature not in self._keys:
            self._keys[signature] = scramble(len(self._keys) + 1)
        return self._keys[signature]


class TokenReader:
    """Turns tokens back into values, as far as a name for them needs."""

    def __init__(self, legend: Legend, string: Callable[[int], str]) -> None:
        self.legend, self._string = legend, string

    def value(self, tokens: Array[Token], at: int) -> Any:
        token, labels = tokens[at], self.legend.labels
        kind, number = token.kind, token.value
        if kind <= outline.REAL:
            return (int(number), bool(number), struct.unpack("<d", struct.pack("<q", number))[0])[kind]
        if kind in (outline.TEXT, outline.CONSTANT):
            return self._string(number) if kind == outline.TEXT else self.legend.constants.get(number, Opaque("object"))
        if kind in (outline.LABEL, outline.STOP, outline.OPAQUE):
            return labels[number]
        if kind == outline.MENTION or kind >= outline.FIRST_FREE_KIND:
            return Opaque("object")
        parts = [self.value(tokens, part) for part in parts_of(tokens, at)]
        if kind == outline.TUPLE:
            return range(*parts) if labels[number] is range else tuple.__new__(labels[number], parts)
        if kind != outline.OBJECT:
            return parts if kind == outline.LIST else Opaque("set" if kind == outline.SET else "dict")
        if not is_frozen(made := object.__new__(labels[number])):
            return Opaque(labels[number].__name__)
        for part, held in zip(parts_of(tokens, at), parts, strict=True):
            object.__setattr__(made, labels[tokens[part].step], held)
        return made


def parts_of(tokens: Array[Token], at: int) -> Iterator[int]:
    part = at + 1
    while part < tokens[at].end:
        yield part
        part = tokens[part].end


def _goes_by_value(value: Any) -> bool:
    return isinstance(value, (tuple, frozenset, range)) or is_frozen(value)


def _unnamed(items: Iterable[Any]) -> Iterator[tuple[None, Any]]:
    return ((None, item) for item in items)


def _as_word(number: float) -> int:
    if isinstance(number, float):
        return int(struct.unpack("<q", struct.pack("<d", number))[0])
    return int(number) if -(2**63) <= number < 2**63 else hash(number)
