"""A game's named cards, with the price and the kind of each."""

from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Any, NamedTuple

from kibitz.rules.card_edits.cards import NAME_FIELDS, fields_of, folded, name_of
from kibitz.rules.game import Game
from kibitz.rules.phrases import natural_order
from kibitz.rules.pile import Pile
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.value_text import written

COSTS = {"cost", "costs", "price", "prices", "kosten", "preis", "coût", "prix", "coste", "costo", "precio", "prijs"}
_LIKE_COSTS = {"mana", "energy", "cmc"}
_RANKS = {"rank", "suit", "value", "number", "colour", "color"}
KINDS = {"kind", "type", "category", "class", "typ", "art", "tipo", "soort"}


class CardFacts(NamedTuple):
    cost: float | None
    kind: str | None
    cost_field: str | None  # if `--set` can change it
    numbers: Mapping[str, float]  # all its fields that are
    is_ranked: bool = False  # whether it is only a rank or a suit, as in a standard deck, with no name or cost


def catalogue_of(game: Game) -> dict[str, CardFacts]:
    """The game must be in its starting position."""
    found = find_reachable([game])
    cards: dict[str, Mapping[str, Any]] = {}
    for name, fields in named_cards(found.values):
        cards[name] = cards.get(name) or fields
    tables = [(name, space[name]) for space, name in found.globals] + list(getattr(game, "__dict__", {}).items())
    prices: Any = next((table for name, table in tables if is_about(name, COSTS) and _is_of_numbers(table)), {})
    cards = {name: {} for name in prices} | cards
    return {name: _facts(cards[name], prices.get(name)) for name in sorted(cards, key=natural_order)}


def named_cards(values: list[Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    attributes = {id(vars(each)) for each in values if isinstance(getattr(each, "__dict__", None), dict)}
    for value in values:
        if isinstance(value, Pile):
            words = (each for each in value._cards if type(each) is str or isinstance(each, Enum))
            yield from ((name_of(each) or str(each), fields_of(each)) for each in words)
        elif id(value) not in attributes and (fields := fields_of(value)):
            if (name := name_of(value)) and not any(isinstance(each, Pile) for each in fields.values()):
                yield name, fields
            elif type(value) is dict:
                yield from ((key, fields_of(each)) for key, each in fields.items() if _is_nameless_card(each))


def _is_nameless_card(value: Any) -> bool:
    return name_of(value) is None and any(type(each) in (int, float) for each in fields_of(value).values())


def _is_of_numbers(table: Any) -> bool:
    return type(table) is dict and all(type(key) is str and type(each) in (int, float) for key, each in table.items())


def is_about(field: str, words: set[str]) -> bool:
    return not words.isdisjoint(folded(field).split())


def _facts(fields: Mapping[str, Any], listed_price: float | None) -> CardFacts:
    numbers = {name: value for name, value in fields.items() if type(value) in (int, float) and abs(value) < 1e300}
    price = next((name for words in (COSTS, _LIKE_COSTS) for name in numbers if is_about(name, words)), None)
    kinds = (value for name, value in fields.items() if is_about(name, KINDS) and isinstance(value, (str, Enum)))
    kind = next(map(written, kinds), None)
    cost = listed_price if price is None else numbers[price]
    is_ranked = cost is None and bool(fields) and set(map(folded, fields)).isdisjoint(map(folded, NAME_FIELDS))
    return CardFacts(cost, kind, price, numbers, is_ranked and any(is_about(name, _RANKS) for name in fields))
