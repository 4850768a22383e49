"""Turns a value's slots into those of a wider type."""

import functools

from kibitz.compiler.back import memory
from kibitz.compiler.back.layout import Layout, member_for
from kibitz.compiler.back.writer import Slots, Writer
from kibitz.compiler.infer.types import NEVER, Generator, Ref, Struct, Type, Union, holds_generator


def convert(w: Writer, slots: Slots, of: Type, to: Type) -> Slots:
    layout = w.layout
    count = len(layout.widths(to))
    if of is to or isinstance(to, Generator):
        return slots
    if of is NEVER or count == 0:
        return ["0"] * count
    if not slots and not holds_generator(of):
        return w.constant(of, to)
    if _only_grows(layout, of, to):
        return padded(slots, count)
    match of, to:
        case Union(alternatives), _:
            cases = [
                ([layout.tag(member)], functools.partial(convert, w, payload(layout, slots, member), member, to))
                for member in alternatives
            ]
            return w.cases(slots[0], cases, count, is_total=True)
        case _, Union():
            member = member_for(of, to)
            return padded([str(layout.tag(member)), *convert(w, slots, of, member)], count)
        case Struct(), Struct(_, theirs):
            ours = zip(split(layout, slots, of), of.parts, theirs, strict=True)
            return [slot for held, our_type, their_type in ours for slot in convert(w, held, our_type, their_type)]
    assert isinstance(of, Struct) and isinstance(to, Ref)
    item = layout.shape(to.record).item.type
    items = [convert(w, held, part, item) for held, part in zip(split(layout, slots, of), of.parts, strict=True)]
    return [memory.make_with_items(w, to.record, items)]


def padded(slots: Slots, count: int) -> Slots:
    return [*slots[:count], *["0"] * (count - len(slots))]


def payload(layout: Layout, slots: Slots, member: Type) -> Slots:
    return slots[1 : 1 + len(layout.widths(member))]


def split(layout: Layout, slots: Slots, whole: Struct) -> list[Slots]:
    remaining = iter(slots)
    return [[next(remaining) for _ in layout.widths(part)] for part in whole.parts]


def _only_grows(layout: Layout, of: Type, to: Type) -> bool:
    """Whether the slots stay as they are, with zeros after them at most."""
    if of == to or not layout.widths(to):
        return True
    match of, to:
        case Union(alternatives), Union():
            return all(
                layout.tag(member) == layout.tag(member_for(member, to))
                and _only_grows(layout, member, member_for(member, to))
                for member in alternatives
            )
        case Struct(_, ours), Struct(_, theirs):
            return all(
                len(layout.widths(a)) == len(layout.widths(b)) and _only_grows(layout, a, b)
                for a, b in zip(ours, theirs, strict=True)
            )
    return bool(layout.widths(of)) and type(of) is type(to)
