"""Reads off a card what a player would see printed on it."""

import re
import zlib
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

from kibitz.report.play.scene import Face
from kibitz.report.play.tabletop import Tabletop
from kibitz.rules.card_edits.cards import NAME_FIELDS, fields_of
from kibitz.rules.card_edits.catalogue import COSTS, KINDS, is_about
from kibitz.rules.seen import HIDDEN, SeenObject, is_plain, label
from kibitz.rules.value_text import attributes_of

PICTURE_FIELDS = ("picture", "image", "art_file", "artwork")
COLOURS = ("blue", "orange", "green", "purple", "red", "teal", "gold", "pink", "brown", "grey")
_COLOUR_WORDS = {each: each for each in (*COLOURS, "black", "white")}
_COLOUR_WORDS |= {"yellow": "gold", "amber": "gold", "gray": "grey", "silver": "grey", "pearl": "white", "ruby": "red"}
_COLOUR_WORDS |= {"jade": "green", "emerald": "green", "cobalt": "blue", "sapphire": "blue", "violet": "purple"}
SUITS = "♣♦♠♥"
_SUIT_WORDS = {
    word: sign
    for sign, name in zip(SUITS, ("club", "diamond", "spade", "heart"), strict=True)
    for word in (sign, name, f"{name}s", name[0])
}
RANKS = ("2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A")
_RANK_NAMES = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
_RANK_WORDS = dict(zip(_RANK_NAMES, RANKS, strict=True)) | {"t": "10", "one": "1"}
_COURTS = {"11": "J", "12": "Q", "13": "K", "14": "A", "1": "A"}
_WRITTEN_CARD = re.compile(r"(10|[2-9TJQKA]) ?([♣♦♠♥CDSH])")
_LONG_TEXT = 24


def in_words(name: str) -> str:
    """`hearts_broken` and `HEARTS_BROKEN` as a person would write them."""
    words = name.replace("_", " ").strip() or name
    return words.capitalize() if words.isupper() and len(words) > 2 else words


def colour_of(text: str) -> str:
    return _COLOUR_WORDS.get(text.lower()) or COLOURS[zlib.crc32(text.encode(errors="replace")) % len(COLOURS)]


class Faces:
    def __init__(self, tabletop: Tabletop, cards: Iterable[Any], pictures: Mapping[str, str]) -> None:
        """`cards` are those with which the game starts, and `pictures` go by their names."""
        self._name, self._pictures, self._has_courts = tabletop.name, pictures, False
        self._is_numbered = tabletop.has_numbered_cards
        self._colours: dict[str, str] = {}
        self._known: dict[str, Face] = {}
        kinds = {label(card): card for card in cards if is_plain(card)}
        self.types = {type(card) for card in kinds.values()}
        ranks = {face.rank for face in map(self.of, kinds.values()) if face.suit}
        self._has_courts = "13" in ranks and ranks <= {*RANKS, *_COURTS} and not {"1", "14"} <= ranks
        self._known = {}
        self.by_name = {self._name(card): self.of(card) for card in kinds.values()}

    def of(self, card: Any) -> Face:
        if not is_plain(card):
            return self._read(card)
        if (key := label(card)) not in self._known:
            self._known[key] = self._read(card)
        return self._known[key]

    def _read(self, card: Any) -> Face:
        fields = self._fields(card)
        title = next((fields.pop(each) for each in NAME_FIELDS if isinstance(fields.get(each), str)), None)
        if (is_object := type(card) is SeenObject) and title is None:
            # A unit in play goes by the card that it was made from.
            inner = next((name for name, part in fields.items() if type(part) in self.types - {int}), None)
            title = card._kibitz_class if inner is None else self._name(fields.pop(inner))
        name = title or self._name(card)
        if title is None and (playing_card := self._playing_card(card, name, fields)) is not None:
            return playing_card
        shown = {key: self._name(part) for key, part in fields.items() if part or is_about(key, COSTS) or is_object}
        if title is None and len(fields) == 1 and name in shown.values():
            shown = {}
        cost = shown.pop(next((key for key in shown if is_about(key, COSTS)), ""), "")
        marks = (key for key in shown if is_about(key, {"colour", "color", "suit"}) or is_about(key, KINDS))
        kind = shown.pop(next((key for key in marks if not shown[key].isdigit()), ""), "")
        if title is None and fields and name.endswith(")"):
            name = f"{type(card).__name__} {shown.pop('number', '')}".strip()
        text = " ".join(shown.pop(key) for key in list(shown) if len(shown[key]) > _LONG_TEXT)
        printed = tuple((in_words(key), "" if fields[key] is True else words) for key, words in shown.items())
        colour = self._colour(kind or (name if not fields and not isinstance(card, int) else ""))
        picture = self._pictures.get(name, "")
        name = _RANK_WORDS.get(name.lower(), in_words(name)) if len(name) > 1 and title is None else name
        return Face(name, "", "", cost, in_words(kind), printed, text, colour, picture)

    def _fields(self, card: Any) -> dict[str, Any]:
        fields = fields_of(card) if isinstance(card, (Enum, dict)) else attributes_of(card)
        left_out = (*PICTURE_FIELDS, *["number"] * self._is_numbered)
        return {key: part for key, part in fields.items() if key[0] != "_" and key not in left_out and part != ""}

    def _playing_card(self, card: Any, name: str, fields: dict[str, Any]) -> Face | None:
        rank: Any = next((fields[each] for each in ("rank", "value", "number") if each in fields), None)
        suit: Any = fields.get("suit")
        if type(card) is tuple and len(card) == 2:
            rank, suit = card
        elif (rank is None or _sign(suit) is None) and (written := _WRITTEN_CARD.fullmatch(name)):
            rank, suit = written.groups()
        if rank is None or rank is HIDDEN or (sign := _sign(suit)) is None:
            return None
        index = _RANK_WORDS.get(self._name(rank).lower(), self._name(rank))
        index = _COURTS.get(index, index) if self._has_courts else index
        plain = ("rank", "value", "number", "suit", "color", "colour")
        others = tuple((in_words(key), self._name(part)) for key, part in fields.items() if key not in plain and part)
        colour = "red" if sign in "♦♥" else "black"
        return Face(f"{index}{sign}", index, sign, fields=others, colour=colour, picture=self._pictures.get(name, ""))

    def _colour(self, kind: str) -> str:
        """The kinds that a game starts with get different colours, as long as those last."""
        if not kind:
            return ""
        if kind not in self._colours:
            named = _COLOUR_WORDS.get(kind.lower())
            self._colours[kind] = named or COLOURS[len(self._colours) % len(COLOURS)]
        return self._colours[kind]


def _sign(suit: Any) -> str | None:
    words = (suit.name, suit.value) if isinstance(suit, Enum) else (suit,)
    return next(
        (_SUIT_WORDS[each.lower()] for each in words if type(each) is str and each.lower() in _SUIT_WORDS), None
    )
