"""Sorts the fields and variables of a view into piles, dice, boards, tracks and plain values."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from kibitz.cards.card_game import CardGame
from kibitz.engine.observation.views.view import View
from kibitz.engine.trace.names import fields_of, is_record
from kibitz.report.play.boards import Grid, grid_of
from kibitz.report.play.faces import COLOURS, RANKS, SUITS, Faces, colour_of, in_words
from kibitz.report.play.field_hints import PLACE_NAMES, FieldHints, is_place
from kibitz.report.play.scene import BOARD, CARDS, DICE, MARKET, TRACK, VALUE, Block, Face, Item
from kibitz.report.play.tabletop import Tabletop
from kibitz.rules.game import Game
from kibitz.rules.seen import (
    HIDDEN,
    Attribute,
    Opaque,
    Path,
    SeenObject,
    SeenPile,
    home_of,
    in_order,
    is_plain,
    label,
    parts_of,
    path_text,
)
from kibitz.rules.value_text import attributes_of

_MOST_PARTS, _MOST_ENTRIES, _WIDEST_SQUARE = 200, 400, 24
_MOST_DICE, _WIDEST_FACE = 30, 10
_LONGEST_NAME, _LONGEST_TEXT = 60, 600
_EMPTY = ("none", "''", "' '", ".", "-", "_", "empty")
_HEAP = re.compile(r"discard|played|spent|scrap|trash|deck|stock|grave|burn|clear|waste|draw|won|tricks|used")
_DICE = re.compile(r"(\w+_)?(dice|die|rolls?|rolled|throw|thrown)")
_ONE_EACH = re.compile(r"(score|bid|pawn|position|role|faction|total|board|cup|hand|deck|discard|plate|tableau|pile)s")


class BlockMaker:
    """For one game, which must be in its starting position."""

    def __init__(self, game: Game, tabletop: Tabletop, faces: Faces, hints: FieldHints) -> None:
        self._tabletop, self._faces, self._hints, self._players = tabletop, faces, hints, game.players
        self._ours = {PLACE_NAMES, *attributes_of(game).keys() - fields_of(game).keys()}
        self._owners = {
            name: each.seen_by for name, each in fields_of(game).items() if type(getattr(each, "seen_by", "")) is int
        }
        self.resized: Collection[str] = ()  # the patterns of the lists whose lengths change
        self.numbers: dict[str | None, set[int]] = {}  # that have been met, by field or question
        self._seats: dict[Path | None, int] = {}  # of the objects that stand for seats, by their homes
        self._card_count = len(game.cards) if isinstance(game, CardGame) else None
        self.places: dict[str, tuple[int | None, str]] = {}  # each pile's seat and title, by its name in a log
        self.grids: dict[str, Grid] = {}  # of the latest view
        self._blanks: dict[str, str | None] = {}  # by a board's pattern, the number that stands for an empty square

    def blocks(self, view: View) -> list[Block]:
        self._view, self.grids = view, {}
        made = (block for name, value in view.items() if self._shows(name, value) for block in self._root(name, value))
        # A variable may repeat a field, or another function's variable.
        distinct: dict[Any, Block] = {}
        for each in made:
            distinct.setdefault((str(each.contents) if each.kind == VALUE else each.key, each.title, each.seat), each)
        self._name_repeated_cards(distinct.values())
        return list(distinct.values())

    def _name_repeated_cards(self, blocks: Collection[Block]) -> None:
        """A variable that holds a card of some pile must not look like one card more."""
        held = {self._key((name,)) for name, value in self._view.variables.items() if self._is_card(value)}
        piled = {item.label for each in blocks if each.kind == CARDS and each.key not in held for item in each.items}
        for block in blocks:
            if block.key in held and block.items[0].label in piled:
                block.kind, block.items[0].face = VALUE, None

    def note_numbers(self, name: str | None, values: Iterable[Any]) -> None:
        if numbers := {each for each in values if type(each) is int and each >= 0}:
            self.numbers.setdefault(name, set()).update(numbers)

    def _shows(self, name: str, value: Any) -> bool:
        function, _, variable = name.rpartition(".")
        if name in self._ours or variable.startswith("_") or type(value) is Opaque:
            return False
        if not function:
            return True
        is_mention = (home := home_of(value)) is not None and home != (name,)
        is_asked = isinstance(value, list) and bool(value) and label(value) == label(self._view.options)
        is_mover = variable in ("seat", "player", "me") and value == self._view.to_move
        is_idle = value is None or value is HIDDEN or variable in ("options", "i", "j", "k")
        return not (is_mention or is_mover or is_idle or (is_asked and not _DICE.fullmatch(variable)))

    def _root(self, name: str, value: Any) -> Iterator[Block]:
        return self._walk(value, (name,), self._title(name.rpartition(".")[2]), self._owners.get(name))

    def _title(self, field: str) -> str:
        return self._hints.title(field) or in_words(field)

    def _walk(self, value: Any, path: Path, title: str, seat: int | None) -> Iterator[Block]:
        field, parts = _field(path), None if is_plain(value) and type(value) is not tuple else parts_of(value)

        def block(kind: str, items: list[Item]) -> Block:
            return Block(kind, self._key(path), title or self._title(field), seat, items, pattern=_pattern(path))

        if (home := home_of(value)) is not None and home != path and home[:1] != (None,):
            yield block(VALUE, [self.item(value)])
        elif type(value) is SeenPile:
            yield self._pile(block(DICE if value.is_dice else CARDS, []), value, field)
        elif type(value) is SeenObject and value._kibitz_class == "Row":
            for index, pile in enumerate(vars(value)["_piles"]):
                yield from self._walk(pile, (*path, index), f"{title} {index}", seat) if pile else ()
        elif type(value) is SeenObject and value._kibitz_class == "Turns":
            return
        elif parts is None or self._is_card(value):
            self.note_numbers(field, [value] if is_place(field) else [])
            is_die = (
                _DICE.fullmatch(field) and not field.endswith(("dice", "s")) and type(value) is int and 1 <= value <= 6
            )
            yield block(DICE if is_die else CARDS if self._is_card(value) else VALUE, [self.item(value, field)])
        elif seat is None and self._is_per_seat(value, parts, field):
            for number, part in parts.items():
                if is_whole_seat := type(part) is SeenObject:
                    self._seats[home_of(part)] = number
                own = "" if is_whole_seat else title[:-1] if _ONE_EACH.fullmatch(title) else title
                yield from self._walk(part, (*path, number), own, number)
        elif type(value) is SeenObject:
            for step, part in islice(parts.items(), _MOST_PARTS):
                is_own_number = step in ("seat", "index", "number", "id") and part == seat
                if not step.startswith("_") and not is_own_number and type(part) is not Opaque:
                    yield from self._walk(part, (*path, step), f"{title} {self._title(step)}".strip(), seat)
        elif (board := self._board(block(BOARD, []), value, path)) is not None:
            yield board
        elif self._is_market(value):
            yield self._market(block(MARKET, []), value, path)
        elif parts and all(
            home_of(part) not in (None, (*path, step)) and home_of(part) != (None,) for step, part in parts.items()
        ):
            yield block(VALUE, [self._listed(parts.values(), field)])
        elif any(map(_holds_piles, parts.values())):
            for step, part in islice(parts.items(), _MOST_PARTS):
                name = self._hints.names(field).get(step) or f"{title} {self._tabletop.name(step)}"
                yield from self._walk(part, (*path, step), name.strip(), seat)
        else:
            made = block(*self._collection(value, parts, field, _pattern(path)))
            # RECYCLE keeps a number for each of its cards in a list.
            made.is_fixed = len(parts) == self._card_count and isinstance(value, list)
            # Nobody reads so much between two moves: it is the rules' own record, as of past positions.
            made.is_fixed |= any(
                len(item.name) > _LONGEST_NAME or len(item.text) > _LONGEST_TEXT for item in made.items
            )
            yield made

    def _key(self, path: Path) -> str:
        return self._tabletop.shortened(path_text(path))

    def _is_card(self, value: Any) -> bool:
        if type(value) in (int, str, tuple, bool) or value is HIDDEN:
            return False
        return type(value) in self._faces.types

    def _is_per_seat(self, value: Any, parts: Mapping[Any, Any], field: str) -> bool:
        if type(value) is SeenObject or list(parts) != list(range(self._players)):
            return False
        return self._hints.is_per_seat(field) or (self._players > 1 and all(map(_has_seat, parts.values(), parts)))

    def item(self, value: Any, field: str | None = None) -> Item:
        if value is HIDDEN:
            return Item("?")
        if type(value) is SeenObject and home_of(value) in self._seats:
            value, field = self._seats[home_of(value)], "seat"
        if type(value) is int and 0 <= value < self._players > 1 and self._hints.is_seat(field):
            return Item(f"seat {value}", seat=value, label=label(value))
        if isinstance(value, (list, frozenset)):
            return self._listed(value if isinstance(value, list) else in_order(value), field, label(value))
        named = self._hints.names(field).get(value) if type(value) in (int, str) else None
        text = ("no", "yes")[value] if type(value) is bool else named or self._tabletop.name(value)
        return Item(text, face=self._faces.of(value) if self._is_card(value) else None, label=label(value))

    def _listed(self, values: Iterable[Any], field: str | None, whole: str = "") -> Item:
        items = [self.item(each, field) for each in values]
        texts = (f"[{item.text}]" if item.label.startswith("[") else item.text for item in items)
        return items[0] if len(items) == 1 and not whole else Item(", ".join(texts) or "none", label=whole)

    def words(self, value: Any) -> str:
        """With a playing card as it is printed, and a record as its bare values."""
        if self._is_card(value):
            return face.name if (face := self._faces.of(value)).suit else self._tabletop.name(value)
        text = self.item(value).text
        is_written_out = is_record(value) and is_plain(value) and text.startswith(f"{type(value).__name__}(")
        return " ".join(map(self.words, attributes_of(value).values())) if is_written_out else text

    def card(self, card: Any, field: str | None = None) -> Item:
        named = self._hints.names(field).get(card) if type(card) in (int, str) else None
        face = self._faces.of(card) if named is None else Face(named)
        text = named or (face.name if type(card) is SeenObject else self._tabletop.name(card))
        return Item(text, face=face, is_object=type(card) is SeenObject, label=label(card))

    def _pile(self, block: Block, pile: SeenPile, field: str) -> Block:
        self.places[block.key] = block.seat, block.title
        self.note_numbers(field, () if pile.is_dice else pile.cards)
        for is_hidden, run in groupby(pile.cards, lambda card: card is HIDDEN):
            cards = list(run)
            if is_hidden:
                block.items.append(Item(count=len(cards)))
            else:
                block.items += [Item(str(each)) if pile.is_dice else self.card(each, field) for each in cards]
        for _, same in groupby((self.card(each, field) for each in pile.among), lambda item: item.face):
            first, *others = same
            block.among.append(replace(first, count=1 + len(others)))
        block.is_hand = "hand" in field.lower() and (block.seat is not None or self._players == 1)
        block.is_heap = not block.is_hand and _HEAP.search(field.lower()) is not None
        if block.is_hand and all(item.face and item.face.rank in RANKS for item in block.items):
            block.items.sort(key=_by_suit)
        return block

    def _is_market(self, value: Any) -> bool:
        """A stack or a number for each kind of card."""
        if not isinstance(value, dict) or not value:
            return False
        if all(type(each) is int for each in value.values()):
            return all(map(self._is_card, value))
        return all(
            type(pile) is SeenPile
            and not pile.is_dice
            and all(
                self._tabletop.name(key) in (self._tabletop.name(card), getattr(card, "name", 0)) for card in pile[-1:]
            )
            and all(card == pile[0] for card in pile)
            for key, pile in value.items()
        ) and any(value.values())

    def _market(self, block: Block, value: Mapping[Any, Any], path: Path) -> Block:
        for key, pile in value.items():
            self.places[self._key((*path, key))] = block.seat, block.title
            item = self.card(pile[-1] if type(pile) is SeenPile and pile else key)
            item.name, item.count = self._tabletop.name(key), pile if type(pile) is int else len(pile)
            if not item.count and item.name in self._faces.by_name:
                item.face = self._faces.by_name[item.name]
            block.items.append(item)
        return block

    def _collection(self, value: Any, parts: Mapping[Any, Any], field: str, pattern: str) -> tuple[str, list[Item]]:
        values, names = list(parts.values()), self._hints.names(field)
        if values and len(values) <= _MOST_PARTS and all(self._looks_like_a_card(each) for each in values):
            cards = [Item() if each is HIDDEN else self.card(each) for each in values]
            for key, card in zip(parts, cards, strict=True) if isinstance(value, dict) else ():
                card.name = self._tabletop.name(key)
            if any(card.face for card in cards):
                return CARDS, cards
        is_thrown = _DICE.fullmatch(field) and not isinstance(value, dict) and 0 < len(values) <= _MOST_DICE
        if is_thrown and all(is_plain(each) and len(self._tabletop.name(each)) <= _WIDEST_FACE for each in values):
            return DICE, [Item("" if each is HIDDEN else self._tabletop.name(each)) for each in values]
        self.note_numbers(field, values if pattern in self.resized or len({*map(label, values)}) == len(values) else ())
        keeps_length = type(value) is list and pattern not in self.resized and len(values) > 1
        if not values or len(values) > _MOST_ENTRIES or not (isinstance(value, dict) or keeps_length):
            is_named = bool(names) and len(values) <= _MOST_PARTS
            return VALUE, [self.item(each, field) for each in values] if is_named else [self._listed(values, field)][
                : len(values)
            ]
        names_entries = isinstance(value, dict) or len(names) == len(values) != self._players
        guessed = {} if names or isinstance(value, dict) else self._hints.guessed_names(len(values))
        entries = [self.item(each, None if names_entries else field) for each in values]
        for key, entry in zip(parts, entries, strict=True):
            entry.name = (names_entries and names.get(key)) or self._tabletop.name(key)
            entry.name = guessed[key] if guessed else entry.name
        return TRACK, entries

    def _looks_like_a_card(self, value: Any) -> bool:
        is_named = is_record(value) and isinstance(getattr(value, "name", None), str)
        is_thing = type(value) is SeenObject and not _holds_piles(value)
        return value is HIDDEN or self._is_card(value) or is_named or is_thing

    def _board(self, block: Block, value: Any, path: Path) -> Block | None:
        view = self._view
        if isinstance(value, dict):
            self._tabletop.learn(islice(value, _MOST_ENTRIES))
        offered = islice(view.options, _MOST_ENTRIES) if block.seat in (None, view.seat) else ()
        grid = grid_of(value, path_text(path), view.fields, self._tabletop.name, offered)
        if grid is None:
            return None
        if block.pattern not in self._blanks:
            # It fills most of the board when that is first seen. Any other number is a piece.
            [(usual, count)] = Counter(label(each) for _, each in grid.squares).most_common(1)
            is_blank = usual in ("0", "-1", "False") and 2 * count > len(grid.squares) > 3
            self._blanks[block.pattern] = usual if is_blank else None
        block.items = [self._square(*each, self._blanks[block.pattern]) for each in grid.squares]
        if max(len(item.text) for item in block.items) > _WIDEST_SQUARE:
            return None
        block.rows, block.columns, self.grids[block.key] = grid.rows, grid.columns, grid
        return block

    def _square(self, index: Any, value: Any, blank: str | None) -> Item:
        top = value[-1] if isinstance(value, (list, SeenPile)) and value else value
        text = self._faces.of(top).name if type(top) is SeenObject else self.words(top)
        square = Item(name=self._tabletop.name(index), label=label(top))
        if text.lower() in _EMPTY or label(value) == blank or (isinstance(top, SeenPile) and not top):
            return square
        square.text, square.count = text, len(value) if isinstance(value, (list, SeenPile)) else 1
        marks = [getattr(top, each, None) for each in ("owner", "seat", "player", "side")]
        owner = next((each for each in [*marks, *[top] * (blank != "0")] if type(each) is int), -1)
        if 0 <= owner < self._players:
            square.seat = owner
        square.colour = COLOURS[(top - 1) % len(COLOURS)] if type(top) is int else colour_of(text.split(" ")[0])
        return square


def _field(path: Path) -> str:
    """The last name in it."""
    return str(next(step for step in reversed(path) if type(step) is Attribute or step is path[0])).rpartition(".")[2]


def _pattern(path: Path) -> str:
    return "".join([path[0], *(f".{step}" if type(step) is Attribute else "[]" for step in path[1:])])


def _holds_piles(value: Any, depth: int = 0) -> bool:
    parts = None if is_plain(value) or depth > 3 else parts_of(value)
    return type(value) is SeenPile or any(_holds_piles(part, depth + 1) for part in (parts or {}).values())


def _has_seat(value: Any, seat: int) -> bool:
    return type(value) is SeenObject and (vars(value).get("seat") == seat or "hand" in vars(value))


def _by_suit(item: Item) -> tuple[int, int]:
    assert item.face is not None
    return SUITS.index(item.face.suit), RANKS.index(item.face.rank)
