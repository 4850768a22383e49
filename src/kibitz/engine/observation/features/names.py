"""The host's side of the tree of features: it names each new node, and says how it is to be written."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.compiler import outline
from kibitz.engine.observation.account.outlines import TokenReader
from kibitz.engine.observation.account.records import NO_SEAT
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.nodes import NOWHERE, Features
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.leaks.findings import name_of
from kibitz.engine.observation.secrets import OWN, Mask, Secrets, mask_of, part_of
from kibitz.engine.observation.views.labels import OptionLabels
from kibitz.engine.observation.views.view import is_the_rules_own
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.records import Array
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.seen import Opaque, is_plain, label
from kibitz.rules.value_text import attributes_of

SHORT_PILE = 8
_TOP_NAMES = {
    nodes.SEAT: "seat",
    nodes.TO_MOVE: "to move",
    nodes.ASK: "ask",
    nodes.ABOUT: "about",
    nodes.TAKEN: "taken so far",
    nodes.STILL_TO_ASK: "still to ask about",
    nodes.RECENT: "recent",
    nodes.LAST_CHANCE: "last chance",
    nodes.OWNERS: "all piles",
    nodes.UNSEEN: "unseen",
    nodes.OPTIONS: "option",
}
_WORDS = {nodes.SIZE: " size", nodes.LAST: "[-1]", nodes.TOP: " top", nodes.REST: "[...]", nodes.AGAIN: "'"}
_WORDS |= {
    nodes.TOTAL: " total",
    nodes.FACE_DOWN: " face down",
    nodes.IS_TAKEN: " taken",
    nodes.UPPERMOST: " uppermost",
}
_WORDS |= {nodes.ITEM: " item", nodes.ALIKE_TAKEN: " alike so far", nodes.ALIKE_TO_COME: " alike to come"}
_ITEMS = (nodes.INDEX, nodes.OF_SEAT, nodes.OF_TEAM, nodes.KEY, nodes.PLACE, nodes.LAST, nodes.REST)
_DEEPEST_TRAIT, _MOST_ADDED, _MOST_COUNTED = 2, 10_000, 20
_FEW_TRAITS = 3  # of a plain card


@dataclass(slots=True)
class Named:
    """One node."""

    parent: int
    how: int
    step: Any  # what the step's number stands for
    name: str
    generic: str
    masks: list[list[Mask]] | None = None  # by situation and by seat, if any hides a part of it

    @property
    def feature(self) -> str:
        """A record's parts have its name, and not its class, in theirs."""
        return f"{self.name} is a {self.step.__name__}" * bool(self.name) if self.how == nodes.CLASS else self.name


class CardNames:
    """A card goes by its name alone where that is enough, so that its features outlast a change to its other fields."""

    def __init__(self, game: Game) -> None:
        """The game must be in its starting position."""
        self._labels = OptionLabels(game)
        piles = [holder for holder in self._labels.holders if isinstance(holder, Pile)]
        self._cards = [card for pile in piles for card in pile._cards]  # which keeps their ids their own
        self._at_the_start = {id(card): self._labels.of([card])[0] for card in self._cards}
        cards = {self.full(card): card for card in self._cards}
        self.codes = {text: code for code, text in enumerate(cards, 1)}
        names = {text: name for text, card in cards.items() if not isinstance(card, str) and (name := _own_name(card))}
        uses = Counter(names.values())
        self._short = {text: label(name) for text, name in names.items() if uses[name] == 1}
        self.all_short = [self._short.get(text, text) for text in cards]
        self.by_name = {names[text]: cards[text] for text in self._short}
        parts = [_parts_of(card) for card in cards.values()]
        self.mere_names = {"name", *_serial_numbers(parts)}
        self.are_plain = all(len(each.keys() - self.mere_names) <= _FEW_TRAITS for each in parts)

    def full(self, value: Any) -> str:
        """As in the labels of options."""
        return self._at_the_start.get(id(value)) or self._labels.of([value])[0]

    def has_home(self, value: Any) -> bool:
        """Whether it is a pile or an object that goes by where it was as the game began."""
        return self._labels.has_home(value)

    def short(self, value: Any) -> str:
        return self._short.get(text := self.full(value), text)


def _own_name(card: Any) -> str | None:
    name = attributes_of(card).get("name") if is_the_rules_own(type(card)) else None
    return name if isinstance(name, str) else None


def _serial_numbers(cards: Sequence[Mapping[Any, Any]]) -> Iterator[Any]:
    """The fields that only number the cards, as in RECYCLE."""
    for name in cards[0] if cards else ():
        numbers = {each[name] for each in cards if type(each.get(name)) is int}
        if len(numbers) == len(cards) == max(numbers) - min(numbers) + 1:
            yield name


class FeatureNames:
    def __init__(
        self, state: Features, reader: TokenReader, tokens: Array[outline.Token], cards: CardNames, secrets: Secrets
    ) -> None:
        self._state, self._reader, self._tokens, self.cards, self.secrets = state, reader, tokens, cards, secrets
        self.shapes = Shapes()
        self.fields_left_out: Collection[str] = ()
        self.column_of: Callable[[int], int] = lambda node: nodes.LEFT_OUT
        self.unwanted: int | None = None  # a column that nothing reads
        tops = (_TOP_NAMES.get(top, "") for top in range(nodes.TOP_NODES))
        self.named = [Named(NOWHERE, nodes.ROOT, None, name, name) for name in tops]
        self.by_name: dict[str, int] = {}
        self._children: dict[tuple[int, int, Any], int] = {}
        self._generics: dict[str, int] = {}
        self._trait_count = 0
        for top in range(nodes.TOP_NODES):
            state.nodes[top].column = nodes.LEFT_OUT
        for situation in range(3):
            state.nodes[NOWHERE].hidden[situation] = ALL_SEATS

    def set_columns(self, column_of: Callable[[int], int]) -> None:
        """Before any node has been met."""
        self.column_of = column_of
        self._state.nodes[nodes.ABOUT].column = column_of(nodes.ABOUT)

    def new_node(self, parent: int, how: int, step: int) -> int:
        if how == nodes.KIND:
            value = self._reader.value(self._tokens, self._state.at)
            return self._node(parent, how, value, self.cards.full(value))
        if how <= nodes.STOP:
            return self._node(parent, how, self._reader.legend.labels[step], step)
        if nodes.KEY <= how <= nodes.ACTION:
            return self._node(parent, how, self.named[step].step if step else Opaque("hidden"), step)
        return self._node(parent, how, step, step)

    def _node(self, parent: int, how: int, step: Any, identity: Any) -> int:
        if parent == NOWHERE or (len(self.named) == nodes.MOST_NODES and (parent, how, identity) not in self._children):
            return NOWHERE
        if (parent, how, identity) not in self._children:
            self._children[parent, how, identity] = self._make(parent, how, step)
        return self._children[parent, how, identity]

    def _make(self, parent: int, how: int, step: Any) -> int:
        is_nothing = (
            isinstance(step, Game)
            or (isinstance(step, Opaque) and step == outline.UNSET)
            or (how == nodes.SAME_AS and not self.named[step].name)
        )
        # Most questions have no name, and are about nothing.
        is_unasked = step is None and (parent in (nodes.ASK, nodes.ABOUT) or self.named[parent].parent == nodes.RECENT)
        if is_unasked and (how == nodes.ASKED or parent < nodes.TOP_NODES) and not self._state.is_released:
            return NOWHERE
        if (is_nothing and how != nodes.KIND) or (how == nodes.ROOT and not self._is_shown(step)):
            return NOWHERE
        above, text = self.named[parent], self._text(parent, how, step)
        generic = above.generic + ("[]" if how in _ITEMS else text)
        named = Named(parent, how, step, above.name + text, generic, self._masks(parent, how, step))
        if how == nodes.FIELD and above.name == "":
            if step in self.fields_left_out:
                return NOWHERE
            named.name = named.generic = step
        # Several steps may lead to one name, as two lines' calls do.
        if how not in (nodes.KIND, nodes.ACTION, nodes.ROOT, nodes.CLASS) and named.name in self.by_name:
            return self.by_name[named.name]
        node = len(self.named)
        self.named.append(named)
        if how not in (nodes.KIND, nodes.ACTION, nodes.CLASS):
            self.by_name[named.name] = node
        self._describe(node, named)
        return node

    def _is_shown(self, root: outline.Root) -> bool:
        if root.role == outline.GAME:
            return True
        is_in_use = root.role != outline.PENDING and (root.role != outline.CAPTURED or self._state.is_released)
        return is_in_use and self.secrets.has_tried(name_of(root))

    def _text(self, parent: int, how: int, step: Any) -> str:
        if how == nodes.ROOT:
            return "" if step.role == outline.GAME else name_of(step)
        if how == nodes.FIELD:
            return f".{step}"
        if how == nodes.STOP:
            # Counted from the function's first line, so that it outlasts a change to other functions.
            return f" at line +{step.line - step.first_line}"
        if how == nodes.INDEX:
            names = getattr(self.named[parent].step, "_fields", ()) if self.named[parent].how == nodes.CLASS else ()
            return f".{names[step]}" if names else f" = {step}" if parent == nodes.SEAT else f"[{step}]"
        if how in (nodes.OF_SEAT, nodes.IS_SEAT):
            seat = "nobody" if step == NO_SEAT else f"+{step}" if step else "me"
            return f"[{seat}]" if how == nodes.OF_SEAT else f" is {seat}"
        if how == nodes.BESIDE:
            return " above or below" if step else " beside"
        if how == nodes.OF_TEAM:
            return f"[team +{step}]" if step else "[my team]"
        if how == nodes.ASKED and parent == nodes.OPTIONS:
            return "" if step is None else f"({label(step)})"
        if nodes.KEY <= how <= nodes.ASKED:
            words = {nodes.KEY: "[{}]", nodes.HAS: " has {}", nodes.ASKED: " ask = {}"}.get(how, " = {}")
            return words.format(self.cards.short(step))
        if how in (nodes.SAME_AS, nodes.THING):
            target = self.named[step]
            return (
                f" is {target.name}"
                if how == nodes.SAME_AS
                else f" → {target.name if target.masks else target.generic}"
            )
        return f"[{step}]" if how == nodes.PLACE else _WORDS.get(how, "")

    def _masks(self, parent: int, how: int, step: Any) -> list[list[Mask]] | None:
        players, above = self._state.players, self.named[parent]
        if how == nodes.THING:
            return self.named[int(step)].masks
        if how == nodes.ROOT and step.role == outline.GAME:
            masks = [[self.secrets.masks(seat, situation) for seat in range(players)] for situation in range(3)]
        elif how == nodes.ROOT:
            whole = [[self.secrets.masks(seat, situation) for seat in range(players)] for situation in range(3)]
            masks = [[mask_of(name_of(step), mask) for mask in row] for row in whole]
        elif above.masks is None or how in (nodes.CLASS, nodes.AGAIN):
            return above.masks
        else:
            masks = [[self._part(mask, above, how, step, seat) for seat, mask in enumerate(row)] for row in above.masks]
        return masks if any(any(row) for row in masks) else None

    def _part(self, mask: Mask, above: Named, how: int, step: Any, seat: int) -> Mask:
        if not mask or mask is True:
            return mask
        if how == nodes.FIELD:
            return mask.get(step)
        if how == nodes.OF_SEAT:
            return part_of(mask, (seat + step) % self._state.players, step == 0)
        if how == nodes.OF_TEAM:
            step = (self._state.team_of[seat] + step) % self._state.teams
        if how in (nodes.LAST, nodes.REST):
            return True
        if how not in _ITEMS:
            return None
        return part_of(mask, step, False) or (mask.get(OWN) if type(step) is int and step == seat else None)

    def _describe(self, node: int, named: Named) -> None:
        record, shapes, is_released = self._state.nodes[node], self.shapes, self._state.is_released
        for situation, row in enumerate(named.masks or ()):
            record.hidden[situation] = sum(1 << seat for seat, mask in enumerate(row) if mask is True)
        record.generic = node if named.masks else self._generics.setdefault(named.generic, node)
        record.is_by_seat, record.is_seat = named.generic in shapes.by_seat, named.generic in shapes.seats
        record.is_seat |= named.how == nodes.THING and self._state.nodes[named.step].is_seat
        record.is_by_team = named.generic in shapes.by_team
        record.may_link = named.name in shapes.links
        record.totals = nodes.NOT_MET if named.generic in shapes.totalled else NOWHERE
        record.has_bag = named.generic in shapes.bags
        record.places = nodes.MOST_NODES if is_released else SHORT_PILE * (named.generic in shapes.short_piles)
        if named.how == nodes.KIND:
            record.code = self.cards.codes.get(self.cards.full(named.step), 0)
            record.number = float(named.step) if type(named.step) is int and abs(named.step) < 2**62 else 0.0
        elif named.how == nodes.CLASS:
            is_value = issubclass(named.step, (tuple, range)) or _is_frozen_class(named.step)
            record.is_value = is_value and named.masks is None and named.generic not in shapes.countless
        elif named.how == nodes.IS and not is_released:
            self._give_traits(node, named)
        record.column = self.column_of(node)
        self.link(node)

    def link(self, node: int) -> None:
        """An option and what it points into may be met in either order."""
        name, links = self.named[node].name, self.shapes.links
        pairs = [(name, holder) for holder in links.get(name, ())]
        pairs += [(option, name) for option, holders in links.items() if name in holders]
        for option, holder in pairs if self.by_name.get(name) == node else ():
            if option in self.by_name and holder in self.by_name:
                record = self._state.nodes[self.by_name[option]]
                if self.by_name[holder] not in list(record.links)[: record.link_count]:
                    record.links[record.link_count] = self.by_name[holder]
                    record.link_count += 1

    def _give_traits(self, node: int, named: Named) -> None:
        value = self.cards.by_name.get(named.step, named.step) if isinstance(named.step, str) else named.step
        traits = (
            list(self._traits(named.parent, value, _DEEPEST_TRAIT)) if is_plain(value) or self._is_card(value) else []
        )
        traits += [(named.parent, float(value))] if type(value) is int and abs(value) <= _MOST_ADDED else []
        record = self._state.nodes[node]
        traits = [(trait, amount) for trait, amount in traits if self._state.nodes[trait].column != self.unwanted]
        if self.named[named.parent].how == nodes.TOTAL:
            # The rounding of other sums would tell in what order hidden cards lie.
            traits = [(trait, amount) for trait, amount in traits if amount % 1 == 0 and 0 < abs(amount) <= _MOST_ADDED]
        if self._trait_count + len(traits) <= nodes.MOST_TRAITS:
            record.first_trait, record.trait_count = self._trait_count, len(traits)
            for trait, amount in traits:
                kept = self._state.traits[self._trait_count]
                kept.node, kept.column, kept.value = trait, self._state.nodes[trait].column, amount
                self._trait_count += 1

    def _is_card(self, value: Any) -> bool:
        return is_the_rules_own(type(value)) and not isinstance(value, Game)

    def _counts_numbers(self, parent: int, field: Any) -> bool:
        """How many sevens a hand holds matters, where a card is little more than its number."""
        return self.named[parent].how == nodes.TOTAL and self.cards.are_plain and field not in self.cards.mere_names

    def _traits(self, parent: int, value: Any, depth: int) -> Iterator[tuple[int, float]]:
        for name, part in _parts_of(value).items() if depth else ():
            node = self._node(parent, nodes.FIELD if isinstance(name, str) else nodes.INDEX, name, ("trait", name))
            if type(part) in (int, bool, float):
                yield node, min(max(float(part), -1e9), 1e9) if part == part else 0.0
                if type(part) is int and abs(part) <= _MOST_COUNTED and self._counts_numbers(parent, name):
                    yield self._node(node, nodes.EQUALS, part, label(part)), 1.0
            elif is_plain_atom(part):
                yield from [(self._node(node, nodes.EQUALS, part, label(part)), 1.0)] * (name != "name")
            elif is_plain(part):
                yield from self._traits(node, part, depth - 1)


def _parts_of(value: Any) -> Mapping[Any, Any]:
    return dict(enumerate(value)) if type(value) is tuple else {} if is_plain_atom(value) else attributes_of(value)


def is_plain_atom(value: Any) -> bool:
    return is_plain(value) and not isinstance(value, tuple) and not _is_frozen_class(type(value))


def _is_frozen_class(cls: type) -> bool:
    return bool(getattr(getattr(cls, "__dataclass_params__", None), "frozen", False))
