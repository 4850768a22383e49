"""Makes the changes as early as it can, so that whatever `__init__` works out from a card follows them."""

import copy
import functools
import inspect
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from kibitz.rules.card_edits.cards import NAME_FIELDS, fields_of, folded, is_record_class, name_of, with_fields
from kibitz.rules.card_edits.substitution import substitute
from kibitz.rules.errors import KibitzError
from kibitz.rules.parameters import Parameter, bind, kind_of_value, parameters_of
from kibitz.rules.phrases import listed, nearest
from kibitz.rules.pile import Pile
from kibitz.rules.state.contents import Variables
from kibitz.rules.state.reachable import Reachable

COPIES, MOST_COPIES = "copies", 100_000

_at_work: ContextVar["CardEditor | None"] = ContextVar("card editor", default=None)


class UnknownCard(KibitzError):
    def __init__(self, message: str, *, has_cards: bool = False) -> None:
        super().__init__(message)
        self.has_cards = has_cards


def editor_at_work() -> "CardEditor | None":
    return _at_work.get()


class CardEditor:
    def __init__(self, settings: Mapping[str, Any], undo: ExitStack) -> None:
        """The settings are all named CARD.FIELD. What was there before the game was made is put back by `undo`."""
        self._undo = undo
        self._older: set[int] = set()
        self._edits: dict[str, dict[str, tuple[str, Any]]] = {}  # by card and field: the setting's name, and its value
        for label, value in settings.items():
            card, _, field = label.rpartition(".")
            earlier, _ = self._edits.setdefault(folded(card), {}).setdefault(folded(field), (label, value))
            if earlier != label:
                raise KibitzError(f"{earlier} and {label} are the same setting")
        self._done: set[str] = set()
        self._met: dict[str, dict[str, None]] = {}  # the fields of each card, by its name
        self.classes: set[type] = set()  # of the cards whose fields were changed
        self.older_fields: set[str] = set()  # those changed in cards that were made before `__init__`

    def _changes(self, name: str | None, fields: Mapping[str, Any], cls: type) -> dict[str, Any]:
        if name is None:
            return {}
        self._met.setdefault(name, {}).update(dict.fromkeys(fields))
        changes, edits = {}, self._edits.get(folded(name), {})
        for field in [each for each in fields if folded(each) in edits]:
            label, value = edits[folded(field)]
            declared = _parameters(cls).get(field)
            kind = kind_of_value(fields[field]) if declared is None or declared.kind is Any else declared.kind
            changes[field] = _read(name, field, kind, value)
            self._done.add(label)
            self.classes.add(cls)
        return changes

    def edited(self, card: Any, key: str | None = None) -> Any:
        """`key` names a card that has no name of its own."""
        fields = fields_of(card)
        changes = self._changes(name_of(card) or (key if fields else None), fields, type(card))
        changes = {field: value for field, value in changes.items() if repr(value) != repr(fields[field])}
        return with_fields(card, changes, self._undo_for(card)) if changes else card

    def _undo_for(self, holder: Any) -> ExitStack:
        """What the new game alone holds stays as it is."""
        return self._undo if id(holder) in self._older or isinstance(holder, Variables) else ExitStack()

    def made(self, make: Callable[[], Any]) -> Any:
        return self.edited(make())

    def copies(self, card: Any) -> int | None:
        """How many there are to be of it, if that is set."""
        name = name_of(card) or (str(card) if type(card) in (str, int) else None)
        if name is None:
            return None
        self._met.setdefault(name, {})
        if COPIES in map(folded, fields_of(card)) or (edit := self._edits.get(folded(name), {}).get(COPIES)) is None:
            return None
        count = _read(name, COPIES, int, edit[1])
        if type(count) is not int or not 0 <= count <= MOST_COPIES:
            raise KibitzError(f"{edit[0]} must be a whole number from 0 to {MOST_COPIES:,}, not {count}")
        self._done.add(edit[0])
        return count

    def edit_older_cards(self, found: Reachable) -> None:
        """Before `__init__` runs, in all that it can reach."""
        self._older = set(map(id, found.values))
        substitute(found, self.edited, self._undo_for)
        self.older_fields = {label.rpartition(".")[2] for label in self._done}

    @contextmanager
    def editing_new_cards(self, found: Reachable) -> Iterator[None]:
        """Those that are read from a sheet, or made by any of these classes."""
        with ExitStack() as undo:
            undo.callback(_at_work.reset, _at_work.set(self))
            for cls in [each for each in found.values if isinstance(each, type) and is_record_class(each)]:
                name = "__new__" if issubclass(cls, tuple) else "__init__"
                if name in vars(cls) and set(NAME_FIELDS) & set(_parameters(cls)):
                    undo.callback(setattr, cls, name, vars(cls)[name])
                    setattr(cls, name, self._editing(getattr(cls, name), cls))
            yield

    def _editing(self, make: Callable[..., Any], cls: type) -> Callable[..., Any]:
        signature = inspect.signature(make)

        @functools.wraps(make)
        def edit(*arguments: Any, **keywords: Any) -> Any:
            try:
                call = signature.bind(*arguments, **keywords)
            except TypeError:
                return make(*arguments, **keywords)
            call.apply_defaults()
            fields = dict(list(call.arguments.items())[1:])
            name = next((fields[each] for each in NAME_FIELDS if isinstance(fields.get(each), str)), None)
            call.arguments.update(self._changes(name, fields, cls))
            return make(*call.args, **call.kwargs)

        return edit

    def finish(self, found: Reachable) -> None:
        """`found` is all that the new game can reach. Raises `KibitzError` for a setting that has changed nothing."""
        substitute(found, self.edited, self._undo_for)
        piles = [each for each in found.values if isinstance(each, Pile)]
        self._recount([pile._cards for pile in piles], piles)
        self._recount([each for each in found.values if type(each) is list], [])
        for label in [label for edits in self._edits.values() for label, _ in edits.values()]:
            if label not in self._done:
                raise self._unknown(label)

    def _recount(self, holders: Sequence[list[Any]], piles: Sequence[Pile[Any]]) -> None:
        """Each holder of a card gets so many, unless a sheet or an earlier kind of holder has seen to it."""
        settled = {name for name, edits in self._edits.items() if edits.get(COPIES, ("",))[0] in self._done}
        loose = [pile for pile in piles if pile._loose == len(pile._cards) > 0]
        for cards in holders:
            places: dict[str, list[int]] = {}
            for place, card in enumerate(cards):
                if self.copies(card) is not None and (name := folded(name_of(card) or str(card))) not in settled:
                    places.setdefault(name, []).append(place)
            if places:
                self._undo_for(cards).callback(cards.__setitem__, slice(None), cards[:])
                cards[:] = self._recounted(cards, list(places.values()))
        for pile in loose:
            self._undo_for(pile).callback(setattr, pile, "_loose", pile._loose)
            pile._loose = len(pile._cards)
        for pile in piles:
            if pile._base + pile._loose > len(pile._cards):
                raise KibitzError("copies cannot be taken from a pile that __init__ has shuffled and then added to")

    def _recounted(self, cards: list[Any], groups: list[list[int]]) -> list[Any]:
        runs = [[card] for card in cards]
        for places in groups:
            card = cards[places[-1]]
            count = self.copies(card) or 0
            for place in places[count:]:
                runs[place] = []
            # A card that play may change has to be its own object.
            is_value = isinstance(card, Hashable) and copy.copy(card) == card
            runs[places[-1]] += [card if is_value else copy.copy(card) for _ in range(count - len(places))]
        return [card for run in runs for card in run]

    def _unknown(self, label: str) -> KibitzError:
        card, _, field = label.rpartition(".")
        name = next((each for each in self._met if folded(each) == folded(card)), None)
        if name is None:
            known = f"Its cards are: {listed(self._met)}." if self._met else "It starts with no card that has a name."
            hints = filter(None, [nearest(card, self._met), known])
            message = "\n".join([f"{label} cannot be set: the game has no card named {card!r}", *hints])
            return UnknownCard(message, has_cards=any(self._met.values()))
        if folded(field) == COPIES:
            return KibitzError(f"{label} cannot be set: as the game starts, {name} is in no pile or list")
        fields = [*self._met[name], COPIES]
        hints = filter(None, [nearest(field, fields), f"These can be set: {listed(fields)}."])
        return KibitzError("\n".join([f"the card {name} has no field {field!r}", *hints]))


def _read(card: str, field: str, kind: Any, value: Any) -> Any:
    return bind({field: Parameter(field, None, kind)}, {field: value}, f"the card {card}", None)[field]


def _parameters(cls: type) -> dict[str, Parameter]:
    if issubclass(cls, tuple):
        return parameters_of(cls.__new__, 1) if inspect.isfunction(cls.__new__) else {}
    return parameters_of(cls) if inspect.isfunction(cls.__init__) else {}
