"""What is kept from each seat beyond piles and dice. `find_secrets` works it out, and views and features go by it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy

# Where a seat stands. What is kept from it in one of these is kept from it in the later ones too.
TO_MOVE, WAITING, AT_THE_END = range(3)

# Steps of a mask: the seat's own entry of a list or a dict that has one for each seat, and every other entry.
OWN, ANY = "[own]", "[any]"
# Nested dicts, by the steps of a path. True hides all that lies there.
Mask = Any

_DEPTH = re.compile(r"#\d+")


class SecretPart(NamedTuple):
    path: tuple[str | int, ...]  # a field or a "function.variable", and then attributes, seats, OWN and ANY
    situation: int
    seats: int  # a bit for each from which it is kept


@dataclass(frozen=True)
class Secrets:
    choices: ChoiceSecrecy = field(default_factory=ChoiceSecrecy)
    parts: tuple[SecretPart, ...] = ()
    variables: frozenset[str] | None = None  # the only local variables that may be shown; None for all
    naming_cards: frozenset[str] = frozenset()  # fields and variables that name hidden cards openly
    fixed: Mapping[str, str] = field(default_factory=dict)  # fields that seem never to change, and their text
    secret_fields: tuple[str, ...] = ()  # those that are masked during play, though the rules have not asked for it
    names: frozenset[str] = frozenset()  # all the fields, variables and questions that trial games have met
    _masks: dict[tuple[int, int], Mask] = field(default_factory=dict, init=False, compare=False, repr=False)

    def masks(self, seat: int, situation: int) -> Mask:
        """By the names of the fields and variables."""
        if (seat, situation) not in self._masks:
            paths = [each.path for each in self.parts if each.situation <= situation and each.seats >> seat & 1]
            masks = _mask_of_paths([*((name,) for name in self.choices.hidden), *paths])
            self._masks[seat, situation] = {name: masks[name] for name in masks if name not in self.choices.revealed}
        return self._masks[seat, situation]

    def has_tried(self, name: str) -> bool:
        """Whether trial games would have found a secret in this variable."""
        if self.variables is None or name in self.variables or (name[0] == "<" and "." not in name):
            return True
        return any(_is_same_variable(name, other) for other in self.variables)


def mask_of(name: str, masks: Mask) -> Mask:
    if name in masks or not (name[0] == "<" or "#" in name):
        return masks.get(name)
    return any(_is_same_variable(name, other) for other in masks) or None


def part_of(mask: Mask, step: Any, is_own: bool) -> Mask:
    """Of an item of a list or a dict."""
    general = mask.get(OWN if is_own else ANY)
    return _joined(general, mask[step]) if type(step) is int and step in mask else general


def _is_same_variable(name: str, other: str) -> bool:
    """Only some versions of Python give a comprehension a function of its own, and native code gives it none."""
    if name[0] == "<" and "." in name:
        return other.endswith("." + name.rpartition(".")[2])
    return "#" in name and _DEPTH.sub("", name) == other


def _mask_of_paths(paths: Iterable[tuple[str | int, ...]]) -> Mask:
    whole: Mask = {}
    for path in paths:
        mask: Mask = True
        for step in reversed(path):
            mask = {step: mask}
        whole = _joined(whole, mask)
    return whole


def _joined(one: Mask, other: Mask) -> Mask:
    if one is True or other is True or not one or not other:
        return one is True or other is True or one or other
    return {step: _joined(one.get(step), other.get(step)) for step in one | other}
