"""The steps of the loops that `front/consumers.py` writes."""

from typing import Any

from kibitz.compiler.intrinsics import compute, is_constant, is_fixed_tuple, is_handled, is_mixed, parts, select
from kibitz.compiler.library.list_simd import count_by_lanes, has_by_lanes
from kibitz.compiler.library.syntax_support import give_up
from kibitz.compiler.simd_intrinsics import anything, has_lanes
from kibitz.rules.pile import Pile

FEW, _SHORT = 8, 16


def add_if(total: Any, item: Any, is_wanted: bool) -> Any:
    if type(total) is int and type(item) is int:
        return total + select(is_wanted, item, 0)
    return total + item if is_wanted else total


def lesser(first: Any, second: Any) -> Any:
    return second if second < first else first


def greater(first: Any, second: Any) -> Any:
    return second if second > first else first


def challenged(leader: Any, item: Any, beats: Any, key: Any) -> Any:
    """A leader is None, or the best item so far and its key."""
    rank = item if key is None else key(item)
    if leader is None or beats(rank, leader[1]):
        return item, rank
    return leader


def winner(leader: Any, *default: Any) -> Any:
    if leader is not None:
        return leader[0]
    if len(default) == 0:
        raise ValueError
    return default[0]


def may_ask_all(items: Any, is_search: bool, left: Any, right: Any) -> Any:
    """Whether the items are few, and the comparison can neither fail nor do anything. The types alone tell."""
    if is_mixed(items) or is_mixed(left) or is_mixed(right):
        return False
    if type(items) is not list or not is_constant(len(items)) or len(items) > FEW:
        return False
    if is_search:
        return has_lanes(right._cards, left) if type(right) is Pile else type(right) is list and has_lanes(right, left)
    return type(left) is int and type(right) is int


def first_so_far(found: Any, item: Any, is_match: bool) -> Any:
    """`found` is None, or whether any item has matched, and the first that did."""
    if found is None:
        return is_match, item
    return found[0] | is_match, select(found[0], found[1], item)


def first_found(found: Any, *default: Any) -> Any:
    if found is not None and found[0]:
        return found[1]
    return default[0] if len(default) else give_up()


def is_short(items: Any) -> Any:
    return not is_mixed(items) and (type(items) is list or type(items) is Pile) and len(items) <= _SHORT


def is_searchable(items: Any, item: Any, field: str | None, value: Any) -> Any:
    """Whether wide instructions can compare each item, or that field of it, with the value. The types alone tell."""
    if is_mixed(items) or is_mixed(item) or is_mixed(value) or (type(items) is not list and type(items) is not Pile):
        return False
    if field is not None and not (is_fixed_tuple(item) and compute(_place_of, None, type(item), field) >= 0):
        return False
    return has_lanes(_held(items), _wanted(item, field, value))


def any_equals(items: Any, item: Any, field: str | None, value: Any) -> bool:
    return has_by_lanes(_held(items), _wanted(item, field, value))


def any_differs(items: Any, item: Any, field: str | None, value: Any) -> bool:
    return count_by_lanes(_held(items), _wanted(item, field, value)) < len(items)


def _held(items: Any) -> Any:
    if type(items) is not Pile:
        return items
    items._catch_up()
    return items._cards


def _wanted(item: Any, field: str | None, value: Any) -> Any:
    return value if field is None else _one_part(parts(item), compute(_place_of, None, type(item), field), value)


def _one_part(model: Any, place: int, value: Any) -> Any:
    return (value if place == 0 else anything, *_one_part(model[1:], place - 1, value)) if len(model) else ()


def _place_of(cls: Any, field: str) -> int:
    """This runs in CPython."""
    fields = getattr(cls, "_fields", ())
    return fields.index(field) if field in fields else -1


def is_stored(owner: Any, name: str) -> Any:
    """A missing field is a trap, unless the rules may catch that."""
    return not is_handled(AttributeError) and not is_mixed(owner) and compute(_reads_plainly, None, type(owner), name)


def _reads_plainly(cls: Any, name: str) -> bool:
    """This runs in CPython."""
    if hasattr(cls, "__getattr__") or cls.__getattribute__ not in (object.__getattribute__, tuple.__getattribute__):
        return False
    return not hasattr(cls, name) or type(getattr(cls, name)).__name__ == "_tuplegetter"
