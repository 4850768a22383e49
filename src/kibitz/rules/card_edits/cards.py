"""What counts as a named card, and how one of its fields is changed."""

import dataclasses
import inspect
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from enum import Enum
from typing import Any

from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.source.places import is_users_module

NAME_FIELDS = ["name", "card_name", "cardname", "title", "card_title", "card", "nom", "nombre", "nome", "naam", "titel"]


def folded(name: str) -> str:
    """So that `fire_ball` is Fire Ball."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def is_record_class(cls: type) -> bool:
    is_ours = cls.__module__ == "kibitz_cards" or is_users_module(cls.__module__)
    return is_ours and not issubclass(cls, (Game, Pile, type))


def fields_of(value: Any) -> Mapping[str, Any]:
    """Nothing, unless it could be a card."""
    if type(value) is dict:
        return value if all(type(key) is str for key in value) else {}
    if not is_record_class(type(value)):
        return {}
    if isinstance(value, tuple):
        return dict(zip(getattr(value, "_fields", ()), value, strict=False))
    slots = (name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()))
    names = [*slots, *getattr(value, "__dict__", ())]
    return {name: getattr(value, name) for name in names if name[0] != "_" and hasattr(value, name)}


def name_of(value: Any) -> str | None:
    if isinstance(value, Enum):
        return value.name
    fields = fields_of(value)
    if named := next((fields[each] for each in NAME_FIELDS if isinstance(fields.get(each), str)), None):
        return str(named)
    if fields and inspect.isfunction(type(value).__str__):
        with suppress(Exception):
            return str(value)
    return None


def with_fields(card: Any, changes: Mapping[str, Any], undo: ExitStack) -> Any:
    """A new card if it is a value, which may be a key. Any other is changed in place, until `undo` closes."""
    if isinstance(card, tuple) and not isinstance(card, Enum):
        return card._replace(**changes)  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(card) and not isinstance(card, (type, Enum)):
        with suppress(ValueError, TypeError):
            return dataclasses.replace(card, **changes)
    put: Any = dict.__setitem__ if isinstance(card, dict) else object.__setattr__
    for field, value in changes.items():
        undo.callback(put, card, field, fields_of(card)[field])
        put(card, field, value)
    return card
