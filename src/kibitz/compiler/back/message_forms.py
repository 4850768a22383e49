"""Tells the host how to read each kind of message."""

from enum import Enum
from typing import Any

from kibitz.compiler import packed_forms
from kibitz.compiler.back.layout import Layout
from kibitz.compiler.infer.objects import VECTORS
from kibitz.compiler.infer.typed import closure
from kibitz.compiler.infer.types import (
    Const,
    Generator,
    HeapRecord,
    Number,
    Ref,
    Struct,
    Symbols,
    Type,
    Union,
    is_tuple,
    references_in,
)
from kibitz.compiler.intrinsics import Box, Cell


def is_readable(of: Type) -> bool:
    if isinstance(of, Struct):
        return is_tuple(of) or of.cls in (range, slice)
    return of.record.cls not in (Box, Cell) if isinstance(of, Ref) else not isinstance(of, Generator)


def never_changes(record: HeapRecord) -> bool:
    """Whether its objects from before play, and all that they hold, stay as they were."""
    return not any(each.is_mutable for each in closure([record.root()], held_records))


def held_records(record: HeapRecord) -> list[HeapRecord]:
    return [reference.record.root() for field in record.fields.values() for reference in references_in(field.type)]


def forms_of(messages: list[Type], layout: Layout, originals: dict[int, Any]) -> packed_forms.Forms:
    records: dict[int, packed_forms.ObjectForm] = {}
    pending: list[HeapRecord] = []

    def form(of: Type) -> packed_forms.Form:
        if not is_readable(of):
            return packed_forms.Unreadable("function" if isinstance(of, Struct) else "iterator")
        match of:
            case Const(value):
                return packed_forms.Fixed(value)
            case Number(cls) | Symbols(cls):
                enum_members = layout.enum_members(cls) if issubclass(cls, Enum) else ()
                return packed_forms.Scalar(cls, layout.widths(of)[0], enum_members)
            case Struct(type() as cls, parts):
                return packed_forms.Parts(cls, tuple(map(form, parts)))
            case Union(alternatives):
                return packed_forms.OneOf({layout.tag(member): form(member) for member in alternatives})
            case Ref(record, _, None):
                pending.append(record.root())
                return packed_forms.Pointer(record.root().number)
            case Ref(_, _, int(known)):
                # It lies in a field that the host does not read, or it would have an address.
                return packed_forms.Fixed(layout.heap.objects[known])
        return packed_forms.Unreadable("object")

    described = list(map(form, messages))
    while pending:
        if (record := pending.pop()).number not in records:
            shape = layout.shape(record)
            fields = {name: (form(row.type), name in shape.presence) for name, row in shape.fields.items()}
            item = form(shape.item.type) if record.is_vector else None
            records[record.number] = packed_forms.ObjectForm(record.cls, fields, item)
    classes = {each.cls for each in records.values()}
    wanted = {
        address: value
        for address, value in originals.items()
        if type(value) in classes or not isinstance(value, VECTORS)
    }
    return packed_forms.Forms(described, records, wanted)
