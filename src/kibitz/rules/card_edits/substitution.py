"""Puts changed cards in the places of the old ones, wherever those are held."""

from collections.abc import Callable
from contextlib import ExitStack
from enum import Enum
from typing import Any

from kibitz.rules.pile import Pile
from kibitz.rules.state.contents import ATOMS, Variables, layout
from kibitz.rules.state.reachable import Reachable


def substitute(
    found: Reachable, edited: Callable[[Any, str | None], Any], undo_for: Callable[[Any], ExitStack]
) -> None:
    """`edited` is given each value, with its key if a dict holds it under a text."""
    # An object's own attributes are a dict too.
    attributes = {id(vars(each)) for each in found.values if isinstance(getattr(each, "__dict__", None), dict)}
    tables = [each for each in found.values if isinstance(each, dict) and id(each) not in attributes]
    keys = {id(item): key for table in tables for key, item in dict.items(table) if type(key) is str}
    new: dict[int, Any] = {}

    def renewed(value: Any) -> Any:
        if type(value) in ATOMS or id(value) in attributes:
            return value
        if id(value) not in new:
            new[id(value)] = _rebuilt(edited(value, keys.get(id(value))), renewed)
        return new[id(value)]

    changed = set()
    # What is held comes before its holder, which may have it as a key.
    for holder in [*map(renewed, reversed(found.values)), Variables(found.globals)]:
        cls: Any = type(holder)
        accessors = layout(cls)
        items = accessors.read(holder) if accessors.write is not None else []
        others = list(map(renewed, items))
        if accessors.write and any(a is not b or id(a) in changed for a, b in zip(items, others, strict=True)):
            undo_for(holder).callback(accessors.write, holder, items)
            accessors.write(holder, others)
            changed.add(id(holder))
    for pile in found.values:
        if isinstance(pile, Pile) and not pile.ordered and id(pile._cards) in changed:
            pile._cards[:] = Pile(pile._cards, ordered=False)._cards


def _rebuilt(value: Any, renewed: Callable[[Any], Any]) -> Any:
    if not isinstance(value, (tuple, frozenset)) or isinstance(value, Enum):
        return value
    items = list(map(renewed, value))
    if all(a is b for a, b in zip(items, value, strict=True)):
        return value
    return tuple.__new__(type(value), items) if isinstance(value, tuple) else type(value)(items)
