"""What an outline shows of each kind of object, and of each frame."""

import dataclasses
import functools
import os
from typing import NamedTuple

from kibitz.compiler import outline
from kibitz.compiler.back.layout import Layout
from kibitz.compiler.back.message_forms import held_records
from kibitz.compiler.front.code import Code
from kibitz.compiler.infer.heap import TIDY
from kibitz.compiler.infer.typed import Variables, closure
from kibitz.compiler.infer.types import HeapRecord, Type, references_in
from kibitz.compiler.intrinsics import Box, Cell
from kibitz.compiler.outline import Root, Stop
from kibitz.rules.value_text import attributes_of

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
# What these hold as they wait for an answer is the question, and no part of the game.
_TABLES = tuple(os.path.join(_PACKAGE, name, "") for name in ("rules", "engine", "players"))


class Frame(NamedTuple):
    code: Code
    stop: Stop
    variables: Variables
    unread: dict[str, int]  # the role of each that is kept only to be shown


def roots_of(frame: Frame, roles: tuple[int, ...]) -> list[tuple[Root, str | None]]:
    """Those with one of the roles, each with its variable."""
    code = frame.code
    if code.at.file.startswith(_TABLES):
        return []
    roots: list[tuple[Root, str | None]] = [] if code.is_library else [(Root(outline.PLACE, code.name), None)]
    for variable in frame.variables:
        name = variable.removeprefix("^").partition(".")[0]
        if name.isidentifier() and not code.is_library:
            roots.append((Root(frame.unread.get(variable, outline.LIVE), code.name, name), variable))
        else:
            roots.append((Root(outline.PENDING, "" if code.is_library else code.name, variable), variable))
    return [(root, variable) for root, variable in roots if root.role in roles]


class ObjectShapes:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.is_constant = functools.cache(self._is_constant)

    def has_hook(self, record: HeapRecord) -> bool:
        return hasattr(record.cls, TIDY)

    def has_identity(self, record: HeapRecord) -> bool:
        is_frozen = getattr(getattr(record.cls, "__dataclass_params__", None), "frozen", False)
        return not is_frozen and not issubclass(record.cls, (tuple, frozenset, Cell, Box))

    def goes_by_address(self, record: HeapRecord, *, in_position: bool) -> bool:
        if issubclass(record.cls, (tuple, frozenset)) or (record.is_vector and not in_position):
            return False
        return self.is_constant(record) if in_position else not record.root().is_made_in_play

    def may_change(self, of: Type) -> bool:
        return any(self.has_identity(each.record) and not self.is_constant(each.record) for each in references_in(of))

    def kind_of(self, record: HeapRecord) -> int:
        if not record.is_vector:
            return outline.OBJECT
        kinds = ((dict, outline.DICT), ((set, frozenset), outline.SET), (tuple, outline.TUPLE))
        return next((kind for classes, kind in kinds if issubclass(record.cls, classes)), outline.LIST)

    def fields_of(self, record: HeapRecord, *, in_position: bool) -> list[str]:
        """In the order in which they were set, but for a list of all piles, which would give each pile its name."""
        record, fields = record.root(), self._layout.shape(record).fields
        if record.is_vector:
            return []
        declared = dataclasses.fields(record.cls) if dataclasses.is_dataclass(record.cls) else ()
        names = [*(each.name for each in declared), *(name for each in record.objects for name in attributes_of(each))]
        ordered = sorted((name for name in dict.fromkeys([*names, *fields]) if name in fields), key="piles".__eq__)
        # A constant tells one of several objects from the others.
        if record.is_made_in_play or not in_position or len(record.objects) > 1:
            return ordered
        return [name for name in ordered if record.is_written(name) or not self._holds_constants(fields[name].type)]

    def _holds_constants(self, of: Type) -> bool:
        return not any(self._reaches_change(each.record) for each in references_in(of))

    def _is_constant(self, record: HeapRecord) -> bool:
        return not record.root().is_made_in_play and not self._reaches_change(record)

    def _reaches_change(self, record: HeapRecord) -> bool:
        """Of its objects from before play. What those hold for good is from before play too."""
        return any(each.is_mutable or self.has_hook(each) for each in closure([record.root()], held_records))
