"""A view, or a seat's history, as an array of one fixed shape."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kibitz.engine.observation.views.view import View
from kibitz.rules.phrases import natural_order
from kibitz.rules.seen import HIDDEN, Opaque, Path, SeenObject, SeenPile, fields_of, home_of, is_frozen, is_plain, label

# A place in the view, and either nothing (a number lies there) or the text of a value that may be there.
Feature: TypeAlias = tuple[str, str | None]
Array: TypeAlias = NDArray[np.float32]

LARGEST = 1e9

_MOST_FEATURES, _MOST_ALIKE, _MOST_EVENTS = 10_000, 2000, 1500
_SPARE, _DIGEST = 16, 4
_INDEX = re.compile(r"\[\d+\]")
_OFFER = re.compile(r"^(seat \d+ chooses.*?) from (?:\[.*\]|\d+ options #\w+|range\([^)]*\)): ")


class Flattener:
    def __init__(self, cards: Sequence[str]) -> None:
        self._numbers = {card: number for number, card in enumerate(cards, 1)}
        self._found: dict[Feature, float] = {}

    def features(self, view: View) -> dict[Feature, float]:
        found = self._found = {("seat", str(view.seat)): 1.0, ("to move", str(view.to_move)): 1.0}
        found["ask", label(view.ask)] = 1.0
        self._add(view.about, "about", (None,))
        for name, value in view.items():
            if name not in view.fixed or view.fixed[name] != label(value, (name,)):
                self._add(value, name, (name,))
        return found

    def _add(self, value: Any, place: str, path: Path) -> None:
        found, cls = self._found, type(value)
        if cls is int or cls is bool or cls is float:
            found[place, None] = min(max(value, -LARGEST), LARGEST) if value == value else 0.0
        elif cls is Opaque or ((home := home_of(value)) is not None and home != path and home[:1] != (None,)):
            found[place, label(value)] = 1.0
        elif cls is SeenPile:
            self._add_cards(value.cards, value.among, place, value.is_dice)
        elif cls is list and value and all(type(item) is not int and self._is_card(item) for item in value):
            self._add_cards(value, (), place, False)
        elif cls is list or (isinstance(value, tuple) and not self._is_card(value)):
            if cls is list or cls is tuple:
                found[f"{place} size", None] = len(value)
            else:
                found[place, cls.__name__] = 1.0
            for index, item in enumerate(value):
                self._add(item, f"{place}[{index}]", (*path, index))
        elif cls is dict:
            for key, item in value.items():
                found[f"{place} has", label(key)] = 1.0
                self._add(item, f"{place}[{label(key)}]", (*path, key))
        elif isinstance(value, frozenset):
            found.update(((f"{place} has", label(item)), 1.0) for item in value)
        elif cls is SeenObject or (is_frozen(value) and is_plain(value) and not self._is_card(value)):
            found[place, value._kibitz_class if cls is SeenObject else cls.__name__] = 1.0
            for name, part in vars(value).items() if cls is SeenObject else fields_of(value):
                self._add(part, f"{place}.{name}", (*path, name))
        else:
            found[place, label(value)] = 1.0

    def _is_card(self, value: Any) -> bool:
        return bool(self._numbers) and is_plain(value) and label(value) in self._numbers

    def _add_cards(self, cards: Sequence[Any], among: Sequence[Any], place: str, is_dice: bool) -> None:
        found, has = self._found, f"{place} has"
        found[f"{place} size", None] = len(cards)
        for index, card in enumerate((*cards, *among)):
            if card is HIDDEN:
                continue
            text = label(card)
            found[has, text] = found.get((has, text), 0.0) + 1
            if index < len(cards):
                number = card if is_dice else self._numbers.get(text) or -1 - _crc(text) % 1000
                found[f"{place}[{index}] number", None] = number
        if cards and cards[-1] is not HIDDEN and not is_dice:
            found[f"{place} top", label(cards[-1])] = 1.0


def foreseen_features(seen: Counter[Feature], cards: Sequence[str]) -> list[Feature]:
    """What one item of a list has held, the others may hold, and where one card has lain so may the rest."""
    values: dict[str, set[str]] = defaultdict(set)
    places: dict[str, set[str]] = defaultdict(set)
    for place, value in seen:
        if value is not None:
            values[_INDEX.sub("", place)].add(value)
            places[_INDEX.sub("", place)].add(place)
    likely: set[Feature] = set()
    for kind, texts in values.items():
        if 4 * len(texts.intersection(cards)) > len(cards) or any("(" in text and text in cards for text in texts):
            texts |= set(cards)
        if len(texts) * len(places[kind]) <= _MOST_ALIKE:
            likely.update((place, text) for place in places[kind] for text in texts)
    ranked = sorted(likely | seen.keys(), key=lambda feature: (-seen[feature], feature[0], feature[1] or ""))
    return sorted(ranked[:_MOST_FEATURES], key=lambda feature: natural_order(_name(feature)))


class Encoder:
    """What no trial game has shown is added into a few spare entries, so that it still makes a difference."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self._places = {feature: place for place, feature in enumerate(features)}
        self.names = [*map(_name, features), *(f"spare {number}" for number in range(_SPARE))]

    def column(self, feature: Feature) -> int | None:
        return self._places.get(feature)

    def array(self, found: Mapping[Feature, float]) -> Array:
        array = np.zeros(len(self.names), np.float32)
        places: list[Any] = list(map(self._places.get, found))
        if None not in places:
            array[places] = list(found.values())
            return array
        for place, (feature, value) in zip(places, found.items(), strict=True):
            if place is None:
                bits = _crc(_name(feature))
                array[-1 - bits % _SPARE] += (value + 0.5) * (0.5 + (bits >> 8) / 2**24)
            else:
                array[place] = value
        return np.clip(array, -LARGEST, LARGEST, out=array)


class NamedEncoder:
    """For a seat's features. What no trial game has shown is added into a few spare entries."""

    def __init__(self, names: Sequence[str]) -> None:
        self._columns = {name: column for column, name in enumerate(names)}
        self.names = [*names, *(f"spare {number}" for number in range(_SPARE))]

    def column(self, name: str) -> int:
        return self._columns.get(name, len(self._columns) + _crc(name) % _SPARE)

    def array(self, found: Mapping[str, float]) -> Array:
        array = np.zeros(len(self.names), np.float32)
        for name, value in found.items():
            array[self.column(name)] += value
        return array


def event_of(line: str) -> str:
    """A line of a seat's history, without the options that were not taken."""
    return _OFFER.sub(r"\1: ", line) if line.startswith("seat ") else line


def foreseen_events(seen: Counter[str]) -> list[str]:
    return sorted(sorted(seen, key=lambda event: (-seen[event], event))[:_MOST_EVENTS], key=natural_order)


class HistoryEncoder:
    """When each event last happened, and a digest that tells apart the histories which that does not."""

    def __init__(self, events: Iterable[str], usual_length: int) -> None:
        self._places, self._length = {event: place for place, event in enumerate(events)}, max(usual_length, 1)
        self.sizes = {"events": len(self._places), "digest": _DIGEST}

    def array(self, log: Sequence[str], whole_text: str) -> Array:
        array = np.zeros(sum(self.sizes.values()), np.float32)
        for number, line in enumerate(log, 1):
            if (place := self._places.get(event_of(line))) is not None:
                array[place] = number / self._length
        digest = blake2b(whole_text.encode(errors="backslashreplace"), digest_size=2 * _DIGEST).digest()
        array[-_DIGEST:] = np.frombuffer(digest, "<u2") / 2**16
        return array


def _name(feature: Feature) -> str:
    place, value = feature
    return place if value is None else f"{place} {value}" if place.endswith((" has", " top")) else f"{place} = {value}"


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="backslashreplace"))
