"""Finds the functions that depend on their arguments alone and change nothing, and those that keep nothing new."""

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.compiler.back.effects import own_nodes
from kibitz.compiler.infer.heap import ITEMS, SIZE
from kibitz.compiler.infer.typed import Expr, Instance, Invoke, Known, Primitive, Start, closure
from kibitz.compiler.infer.types import (
    BEFORE_PLAY,
    IN_GAME,
    IN_MEMORY,
    Generator,
    HeapRecord,
    Ref,
    Type,
    holds_generator,
    inner_types,
    references_in,
)

# Each changes its first argument.
_WRITES = frozenset(
    {
        "store",
        "store_last",
        "store_field",
        "set_size",
        "reserve",
        "drop_item",
        "copy_items",
        "insert_by_lanes",
        "store_first_bytes",
    }
)
_READS = frozenset({"size", "load", "equal_lanes", "first_bytes", "new_like", "lend", "load_field", "has_field"})
# A dict's links and its direct table are no part of its value.
_HARMLESS = frozenset(
    {"machine", "select", "ignore", "same_bits", "poll", "trap", "new", "throw", "caught", "address_of"}
    | {
        "lane_count",
        "may_repeat",
        "has_room_for_row",
        "has_links",
        "load_link",
        "store_link",
        "load_linked",
        "store_linked",
        "direct_mask",
        "load_direct",
        "store_direct",
    }
)
_ON_MEMORY = frozenset({"prefetch", "add_to_single", "clear_bytes", "store_byte"})


@dataclass(frozen=True, slots=True)
class _Effects:
    """Of one function's own statements."""

    is_refused: bool  # whatever its arguments
    callees: list[Instance]
    changeable_reads: set[HeapRecord]  # of objects from before play
    touched: set[HeapRecord]  # of the objects that it changes, tells apart by identity, or fetches from the game


class Purity:
    """All that such a function can reach is fixed, or made by itself, or is the one list that it is handed."""

    def __init__(self) -> None:
        self._effects: dict[Instance, _Effects] = {}

    def reached(self, instance: Instance, listed: HeapRecord | None) -> list[Instance] | None:
        """All the functions that it runs, or None if it is not pure. `listed` is that list's record."""
        if instance.is_memoised:
            return [instance] if listed is None and all(map(is_fixed, instance.parameters)) else None
        reached, met = [instance], {instance}
        for effects in map(self._of, reached):
            if effects.is_refused or effects.changeable_reads - {listed} or listed in effects.touched:
                return None
            reached += [each for each in dict.fromkeys(effects.callees) if each not in met]
            met.update(effects.callees)
        return reached

    def _of(self, instance: Instance) -> _Effects:
        if instance not in self._effects:
            self._effects[instance] = _effects_of(instance)
        return self._effects[instance]


class Keeping:
    """Which functions leave no trace of the objects that they make, so that their memory can be used again."""

    def __init__(self) -> None:
        self._found: dict[Instance, bool] = {}

    def keeps_nothing(self, instance: Instance) -> bool:
        return _is_from_before_play(instance.result) and self._stores_nothing_new(instance)

    def _stores_nothing_new(self, instance: Instance) -> bool:
        if instance not in self._found:
            self._found[instance] = False  # for a function that calls itself
            self._found[instance] = all(map(self._is_harmless, _nodes_of(instance)))
        return self._found[instance]

    def _is_harmless(self, node: Expr) -> bool:
        if isinstance(node, (Invoke, Start)):
            return self._stores_nothing_new(node.instance)
        if not isinstance(node, Primitive) or node.name in _READS or node.name in _HARMLESS:
            return True
        if node.name not in _WRITES:
            return False
        fields = references_in(node.arguments[0].type)[0].record.root().fields
        name = node.detail if node.name == "store_field" else ITEMS
        return name not in fields or _is_from_before_play(fields[name].type)


def _is_from_before_play(of: Type) -> bool:
    # A tuple is put into memory wherever its length is forgotten.
    return is_named_by_slots(of) and all(each.record.cls is not tuple for each in references_in(of))


def is_named_by_slots(of: Type) -> bool:
    """Whether the same slots always stand for the same objects. A position may put others anywhere on the heap."""
    if isinstance(of, Ref):
        return not of.origins & ~BEFORE_PLAY and not of.record.root().is_made_in_play
    return not isinstance(of, Generator) and all(map(is_named_by_slots, inner_types(of)))


def may_last(of: Type) -> bool:
    """Whether a pure function's result can be handed to every caller, as nothing can change it or tell it apart."""
    made = (each for each in _within(of) if not is_named_by_slots(each))
    return not holds_generator(of) and all(each.record.cls in (tuple, frozenset) for each in made)


def is_fresh_container(of: Type) -> bool:
    """Whether a shallow copy of a pure function's result is as good as another call."""
    if not isinstance(of, Ref) or of.origins & BEFORE_PLAY or of.record.cls not in (list, set, dict):
        return False
    return all(may_last(field.type) for field in of.record.root().fields.values())


def _within(of: Type) -> list[Ref]:
    def held(reference: Ref) -> list[Ref]:
        fields = () if is_named_by_slots(reference) else reference.record.root().fields.values()
        return [each for field in fields for each in references_in(field.type)]

    return closure(references_in(of), held)


def is_fixed(of: Type) -> bool:
    """Whether the same slots always stand for the same value, with all that it holds."""
    records = closure(
        (each.record.root() for each in references_in(of)),
        lambda record: (each.record.root() for held in record.fields.values() for each in references_in(held.type)),
    )
    held = (field.type for record in records for field in record.fields.values())
    return not any(record.is_mutable for record in records) and all(map(is_named_by_slots, [of, *held]))


def _effects_of(instance: Instance) -> _Effects:
    if instance.is_memoised and all(map(is_fixed, instance.parameters)):
        return _Effects(False, [], set(), set())
    effects = _Effects(False, [], set(), set())
    for node in _nodes_of(instance):
        if isinstance(node, (Invoke, Start)):
            effects.callees.append(node.instance)
        if isinstance(node, (Known, Primitive)):
            effects.touched.update(_records(node.type, IN_GAME | IN_MEMORY))
        if isinstance(node, Primitive) and not _note(node, effects):
            return _Effects(True, [], set(), set())
    return effects


def _note(node: Primitive, effects: _Effects) -> bool:
    """False if no pure function may do this."""
    operands = [reference for each in node.arguments for reference in references_in(each.type)]
    if node.name in _WRITES:
        target, read = operands[0], operands[1:] if node.name == "copy_items" else []
        effects.touched.add(target.record.root())
        if target.origins & BEFORE_PLAY:
            return False
    elif node.name in _READS:
        read = operands[:1]
    else:
        if node.name in ("machine", "same_bits", "address_of"):
            effects.touched.update(each.record.root() for each in operands)
        is_on_memory = node.name == "machine" and (node.detail in _ON_MEMORY or " " in node.detail)
        return node.name in _HARMLESS and not is_on_memory and not (node.name == "machine" and references_in(node.type))
    for each in read:
        is_field = node.name in ("load_field", "has_field")
        names = [node.detail] if is_field else [ITEMS, SIZE, *each.record.root().fields]
        if each.origins & (IN_GAME | IN_MEMORY) and any(map(each.record.is_written, names)):
            effects.changeable_reads.add(each.record.root())
    return True


def _records(of: Type, origins: int) -> Iterator[HeapRecord]:
    return (each.record.root() for each in references_in(of) if each.origins & origins)


def _nodes_of(instance: Instance) -> Iterator[Expr]:
    for block in instance.blocks.values():
        for value in [*block.values, *filter(None, [block.exit_value])]:
            yield from own_nodes(value)
