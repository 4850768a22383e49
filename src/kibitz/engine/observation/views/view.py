"""What one seat can see of a game that CPython is playing."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from operator import is_
from types import FunctionType, MethodType
from typing import Any

from kibitz.engine.core.observer import Question
from kibitz.engine.observation.knowledge import KNOWN, Knowledge
from kibitz.engine.observation.secrets import AT_THE_END, TO_MOVE, WAITING, Mask, Secrets, mask_of, part_of
from kibitz.rules.dice import Dice
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.seen import (
    HIDDEN,
    Attribute,
    Opaque,
    Path,
    SeenObject,
    SeenPile,
    fields_of,
    home_of,
    in_order,
    is_frozen,
    is_plain,
    label,
)
from kibitz.rules.source.places import is_users_module
from kibitz.rules.state.contents import ATOMS, UNSET, contents
from kibitz.rules.value_text import attributes_of

_DEEPEST = 40
NAMELESS: Path = (None,)


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """A copy of all that one seat knows of the table. The game's fields are its attributes too."""

    seat: int
    to_move: int | None
    ask: str | None
    about: Any  # these two are the seat's own, and empty while another seat chooses
    options: Sequence[Any]
    fields: dict[str, Any]
    variables: dict[str, Any]  # the rules' locals, as "function.name"
    fixed: Mapping[str, str]

    def __getattr__(self, name: str) -> Any:
        if name != "fields" and name in self.fields:
            return self.fields[name]
        raise AttributeError(f"the view has no field {name!r}")

    def lines(self) -> dict[str, str]:
        """The text of each field and variable, less those that never change and lists of what is shown elsewhere."""
        shown = ((name, label(value, (name,))) for name, value in self.items())
        return {name: text for name, text in shown if self.fixed.get(name) != text}

    def items(self) -> list[tuple[str, Any]]:
        pairs = [*self.fields.items(), *self.variables.items()]
        return [(name, value) for name, value in pairs if name != "piles" or not _only_mentions(value)]

    def __str__(self) -> str:
        lines = [f"seat {self.seat} sees", *(f"{name}: {text}" for name, text in self.lines().items())]
        if self.to_move is not None:
            lines.append(f"seat {self.to_move} chooses" + ("" if self.ask is None else f": {label(self.ask)}"))
        if self.about is not None:
            lines.append(f"about: {label(self.about)}")
        if self.options:
            lines.append(f"options: {label(self.options)}")
        return "\n".join(lines)

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def view_of(
    game: Game,
    seat: int,
    known: Knowledge | None,
    question: Question | None = None,
    variables: Mapping[str, Any] | None = None,
    screen: Secrets | None = None,
) -> View:
    """Changes nothing, and settles no shuffle. With no `known`, a seat knows only the piles and dice that it sees."""
    screen = screen or Secrets()
    is_mover = question is not None and question.seat == seat
    masks = screen.masks(seat, AT_THE_END if question is None else TO_MOVE if is_mover else WAITING)
    copier = SeatCopier(game, seat, known)
    in_doubt = copier.hidden_cards()

    def seen(name: str, value: Any) -> Any:
        copier.in_doubt = () if name in screen.naming_cards or name in screen.choices.revealed else in_doubt
        return copier.copy(value, (name,), mask_of(name, masks))

    fields = {name: seen(name, value) for name, value in named_fields(game)}
    shown = {
        name: seen(name, value)
        for name, value in (variables or {}).items()
        if value is not game and screen.has_tried(name) and mask_of(name, masks) is not True
    }
    if question is None:
        return View(seat, None, None, None, [], fields, shown, screen.fixed)
    copier.in_doubt = ()
    about = copier.copy(question.about, NAMELESS) if is_mover else None
    options = copier.copy_options(question.options) if is_mover else []
    return View(seat, int(question.seat), question.ask, about, options, fields, shown, screen.fixed)


def named_fields(value: Any) -> list[tuple[str, Any]]:
    """A pile takes its name from where it is first met, so a list of all piles comes last."""
    return sorted(attributes_of(value).items(), key=lambda pair: pair[0] == "piles")


def _only_mentions(value: Any) -> bool:
    return isinstance(value, list) and all((home_of(item) or ("piles",))[0] != "piles" for item in value)


class SeatCopier:
    """Copies values as one seat sees them."""

    def __init__(self, game: Game, seat: int, known: Knowledge | None) -> None:
        self._seat, self._known, self._players = seat, known, game.players
        self.met: dict[int, Any] = {id(game): SeenObject(type(game).__name__, ())}
        self.in_doubt: Any = ()  # cards that a variable must not give away

    def unknown_cards(self) -> Iterator[tuple[Any, Pile[Any], int]]:
        """Each card that the seat does not know, with its pile and its place there."""
        for pile in self._known.piles if self._known else ():
            for place, (card, is_known) in enumerate(zip(pile._cards, self.knows(pile), strict=True)):
                if not is_known:
                    yield card, pile, place

    def hidden_cards(self) -> set[Any]:
        """Those whose place the seat does not know, with their types. Numbers and words may mean anything."""
        return {
            (type(card), card)
            for card, _, _ in self.unknown_cards()
            if type(card) not in ATOMS and type(card).__hash__ is not None and is_plain(card)
        }

    def copy_options(self, options: Sequence[Any]) -> Sequence[Any]:
        if isinstance(options, range) and len(options) > 1000:
            return options
        return [self.copy(option, NAMELESS) for option in options]

    def copy(self, value: Any, path: Path, mask: Mask = None) -> Any:
        if mask is True:
            return HIDDEN
        cls = type(value)
        if cls in ATOMS:
            return Opaque("object") if cls is object else value
        if is_plain(value):
            if self.in_doubt and cls.__hash__ is not None and (cls, value) in self.in_doubt:
                return HIDDEN
            if mask or not self.in_doubt:
                return HIDDEN if mask else value
            if not isinstance(value, tuple) or not any(isinstance(part, (tuple, Enum)) for part in value):
                return value
        if id(value) in self.met:
            return self.met[id(value)]
        if len(path) > _DEEPEST:
            return Opaque("more")
        if isinstance(value, (Pile, Dice)):
            seen = self._pile(value, path) if isinstance(value, Pile) else self._dice(value, path)
            return self.met.setdefault(id(value), seen) if path[0] is not None else seen
        if isinstance(value, (list, tuple, deque)):
            items = self._items(value, enumerate(value), path, mask)
            if not isinstance(value, tuple):
                return items
            return value if all(map(is_, items, value)) else tuple.__new__(cls, items)
        if isinstance(value, dict):
            keys = [self._key(key) for key in value]
            return dict(zip(keys, self._items(value, zip(keys, value.values(), strict=True), path, mask), strict=True))
        if isinstance(value, (set, frozenset)):
            return frozenset(map(self._key, value))
        return self._object(value, path, mask)

    def _items(self, holder: Any, pairs: Iterable[tuple[Any, Any]], path: Path, mask: Mask) -> list[Any]:
        if not mask:
            return [item if type(item) is int else self.copy(item, (*path, step)) for step, item in pairs]
        return [self.copy(item, (*path, step), part_of(mask, step, self._is_own(step, holder))) for step, item in pairs]

    def _is_own(self, step: Any, holder: Any) -> bool:
        return type(step) is int and step == self._seat and (isinstance(holder, dict) or len(holder) == self._players)

    def _key(self, key: Any) -> Any:
        return key if is_plain(key) else Opaque(label(self.copy(key, NAMELESS)))

    def _object(self, value: Any, path: Path, mask: Mask) -> Any:
        if isinstance(value, (FunctionType, MethodType, type)):
            function: Any = getattr(value, "__func__", value)
            name = function.__name__
            if name == "<lambda>":
                name = f"lambda at line {function.__code__.co_firstlineno}"
            if not (fields := closure_of(function)):
                return Opaque(name)
        elif isinstance(value, Fraction):
            return float(value)
        elif "numpy" in sys.modules and isinstance(value, (sys.modules["numpy"].ndarray, sys.modules["numpy"].generic)):
            return self.copy(value.tolist(), path, mask)
        elif isinstance(value, bytearray):
            return self.copy(list(value), path, mask)
        elif is_the_rules_own(type(value)):
            name, fields = type(value).__name__, dict(fields_of(value) if is_frozen(value) else named_fields(value))
        else:
            return Opaque(type(value).__name__)
        seen = SeenObject(name, path)
        # One with no name is written out wherever it occurs, so it must not hold itself.
        self.met[id(value)] = Opaque(name) if path[0] is None else seen
        for name, part in fields.items():
            vars(seen)[name] = self.copy(part, (*path, Attribute(name)), mask.get(name) if mask else None)
        if path[0] is None:
            del self.met[id(value)]
        return seen

    def knows(self, pile: Pile[Any]) -> list[bool]:
        """For each place, whether the seat knows the card there."""
        known, count = self._known, len(pile._cards)
        if known is not None and known.is_paused:
            # The rules are trying out a move that they will take back.
            return [False] * count
        if pile._viewers >> self._seat & 1:
            knows = [True] * count
        elif known is None:
            return [False] * count
        else:
            knows = [known.groups[token * known.players + self._seat] == KNOWN for token in pile._tokens]
            knows += [True] * (count - len(knows))
        knows[pile._base : pile._base + pile._loose] = [False] * pile._loose
        return knows

    def _pile(self, pile: Pile[Any], path: Path) -> SeenPile:
        knows, doubted, self.in_doubt = self.knows(pile), self.in_doubt, ()
        cards = [self.copy(card, NAMELESS) if is_known else HIDDEN for card, is_known in zip(pile._cards, knows)]  # noqa: B905
        among: list[Any] = []
        if pile._viewers >> self._seat & 1:
            if pile._loose and self._knows_the_shuffled(pile):
                among = [self.copy(card, NAMELESS) for card in pile._cards[pile._base : pile._base + pile._loose]]
        elif pile._viewers or not pile.ordered:
            # Where a known card lies in another's hand would tell of the cards around it.
            cards, among = [HIDDEN] * len(cards), [card for card in cards if card is not HIDDEN]
        self.in_doubt = doubted
        return SeenPile(path, tuple(cards), tuple(in_order(among)))

    def _knows_the_shuffled(self, pile: Pile[Any]) -> bool:
        """What is left of an open stock would tell what has been dealt from it face down."""
        known = self._known
        if known is None or known.is_paused or pile._viewers != -1:
            return pile._viewers != -1 and not (known and known.is_paused)
        groups = known.groups[self._seat :: known.players]
        shuffled = {groups[token] for token in pile._tokens[pile._base : pile._base + pile._loose]}
        return not any(
            groups[token] in shuffled and not is_known
            for other in known.piles
            if other is not pile
            for token, is_known in zip(other._tokens, self.knows(other), strict=False)
        )

    def _dice(self, dice: Dice, path: Path) -> SeenPile:
        unknown = dice._unknown if self._known is not None else ~dice._viewers
        faces = [HIDDEN] * len(dice._faces) if unknown >> self._seat & 1 else dice._faces
        return SeenPile(path, tuple(faces), is_dice=True)


def closure_of(function: Any) -> dict[str, Any]:
    names = getattr(getattr(function, "__code__", None), "co_freevars", ())
    cells = zip(names, (contents(cell)[0] for cell in getattr(function, "__closure__", None) or ()), strict=False)
    return {name: held for name, held in cells if held is not UNSET and name != "__class__"}


def is_the_rules_own(cls: type) -> bool:
    is_ours = cls.__module__.startswith("kibitz.cards") or cls.__module__ == "types"
    return not issubclass(cls, Enum) and (is_ours or is_users_module(cls.__module__))
