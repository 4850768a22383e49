"""Finds the numbers, strings and enum members that exist before play, and puts slots in place of some for a while."""

import functools
import hashlib
from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum, Flag
from types import CellType, FunctionType
from typing import Any, NamedTuple

from kibitz.compiler.fingerprint import Fingerprint, is_users_file
from kibitz.compiler.infer.objects import class_of, is_named_tuple, lives_in_block, own_field_names
from kibitz.compiler.program import Source
from kibitz.compiler.slots import NUMBERS, NumberNeeded, OpenRange, Places, Slot
from kibitz.rules.source.function_text import nested_code
from kibitz.rules.value_order import order_key


class _Group(NamedTuple):
    """Some of what one object holds."""

    owner: object
    held: list[Any]
    refill: Callable[[list[Any]], object] | None  # None if the owner cannot change, and must be made anew
    is_keys: bool = False


class ConstantScan:
    """Two games with one `shape` have their `values` in the same places.

    That only suggests what to leave out. Whether two games do share a program is for its fingerprint to say.
    """

    def __init__(self, roots: tuple[object, ...]) -> None:
        self._objects = Fingerprint(Source((), roots, (), {})).objects
        groups = [*(group for each in self._objects for group in _groups_of(each)), *_globals_in(self._objects)]
        # Dicts change first and are put back last, while their keys still have the hashes that they went in with.
        self._groups = sorted(groups, key=lambda group: not isinstance(group.owner, dict))
        self._places = [
            (number, place)
            for number, group in enumerate(self._groups)
            for place, value in enumerate(group.held)
            if _is_word(value) and not group.is_keys
        ]
        self.values: list[Any] = [self._groups[number].held[place] for number, place in self._places]
        outline = self._places, [len(group.held) for group in self._groups], [type(each) for each in self.values]
        self.shape = hashlib.sha256(repr(outline).encode()).hexdigest()

    @contextmanager
    def with_slots(self, places: Places) -> Iterator[dict[int, Any]]:
        """Yields what each stand-in stands for, by its id. Raises `NumberNeeded` if a set's order would be lost."""
        slots = {
            self._places[place]: Slot(index, type(self.values[place]), texts)
            for index, (place, texts) in enumerate(places)
        }
        originals: dict[int, Any] = {id(slot): self.values[places[slot.index][0]] for slot in slots.values()}
        fixed = {id(group.owner): number for number, group in enumerate(self._groups) if group.refill is None}

        def contents(number: int) -> list[Any] | None:
            """None if it stays as it is."""
            old = self._groups[number].held
            new = [slots[number, place] if (number, place) in slots else made(each) for place, each in enumerate(old)]
            return None if all(a is b for a, b in zip(old, new, strict=True)) else new

        def made(value: Any) -> Any:
            return made_anew(fixed[id(value)]) if id(value) in fixed else value

        @functools.cache
        def made_anew(number: int) -> Any:
            owner: Any = self._groups[number].owner
            if (new := contents(number)) is None:
                return owner
            stand_in = OpenRange(*new) if type(owner) is range else tuple.__new__(type(owner), new)
            originals[id(stand_in)] = owner
            return stand_in

        orders = self._orders_of_sets()
        with ExitStack() as undo:
            for number, group in enumerate(self._groups):
                if group.refill is not None and (new := contents(number)) is not None:
                    undo.callback(group.refill, group.held)
                    group.refill(new)
            if self._orders_of_sets() != orders:
                raise NumberNeeded
            yield originals

    def _orders_of_sets(self) -> list[Any]:
        return [sorted(map(order_key, each)) for each in self._objects if isinstance(each, (set, frozenset))]


def _is_word(value: Any) -> bool:
    if type(value) is str or (isinstance(value, Enum) and not isinstance(value, Flag)):
        return True
    return type(value) in NUMBERS and (type(value) is float or -(2**63) <= value < 2**63)


def _groups_of(owner: Any) -> Iterator[_Group]:
    cls = type(owner)
    if cls is tuple or is_named_tuple(cls):
        yield _Group(owner, list(owner), None)
    elif cls is range:
        yield _Group(owner, [owner.start, owner.stop, owner.step], None)
    elif cls is FunctionType:
        yield _fields(owner, ["__defaults__"])
        yield from (_fields(cell, ["cell_contents"]) for cell in owner.__closure__ or () if cell != CellType())
    elif cls is functools.partial:
        yield _Group(owner, [owner.args], lambda new: owner.__setstate__((owner.func, *new, owner.keywords, None)))
    elif lives_in_block(class_of(owner)):
        if isinstance(owner, dict):
            yield _entries(owner, dict.items(owner))
            if not isinstance(owner, OrderedDict):
                yield _Group(owner, list(dict.keys(owner)), functools.partial(_change_keys, owner), is_keys=True)
        elif isinstance(owner, (list, deque)):
            base: Any = list if isinstance(owner, list) else deque
            held = list(base.__iter__(owner))
            yield _Group(owner, held, lambda new: [base.__setitem__(owner, *pair) for pair in enumerate(new)])
        own = getattr(owner, "__dict__", {})
        if names := own_field_names(owner):
            yield _entries(own, own.items())._replace(owner=None)
            yield _fields(owner, names[len(own) :])


def _globals_in(objects: Iterable[Any]) -> Iterator[_Group]:
    """An `__init__` may set them."""
    used: dict[int, tuple[dict[str, Any], dict[str, None]]] = {}
    for function in objects:
        if type(function) is FunctionType and is_users_file(function.__code__.co_filename):
            names = (name for code in nested_code(function.__code__) for name in code.co_names)
            _, known = used.setdefault(id(function.__globals__), (function.__globals__, {}))
            known.update(dict.fromkeys(filter(function.__globals__.__contains__, names)))
    return (_entries(namespace, [(name, namespace[name]) for name in names]) for namespace, names in used.values())


def _fields(owner: object, names: list[str]) -> _Group:
    def refill(new: list[Any]) -> None:
        for name, value in zip(names, new, strict=True):
            object.__setattr__(owner, name, value)

    return _Group(owner, [getattr(owner, name) for name in names], refill)


def _entries(owner: dict[Any, Any], entries: Collection[tuple[Any, Any]]) -> _Group:
    keys = [key for key, _ in entries]
    return _Group(owner, [value for _, value in entries], lambda new: dict.update(owner, zip(keys, new, strict=True)))


def _change_keys(owner: dict[Any, Any], keys: list[Any]) -> None:
    entries = dict(zip(keys, dict.values(owner), strict=True))
    dict.clear(owner)
    dict.update(owner, entries)
