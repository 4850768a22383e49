"""RECYCLE offers face-down cards as options. A seat must see only their places."""

from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.cards.card_game import CardGame
from kibitz.engine.observation.secrets import TO_MOVE, Secrets
from kibitz.engine.observation.views.seat_history import SeatHistories
from kibitz.engine.observation.views.view import SeatCopier
from kibitz.rules.game import Game


def blind_options(
    game: Game, seat: int, options: Sequence[Any], histories: SeatHistories, secrets: Secrets
) -> Sequence[Any]:
    """The options themselves, if the seat may see all of them."""
    if not isinstance(game, CardGame) or isinstance(options, range):
        return options
    copier = SeatCopier(game, seat, histories.known)
    places = {card: (pile, place) for card, pile, place in copier.unknown_cards()}
    if places.keys().isdisjoint(_cards(options, histories)):
        return options
    # A list that all can see names its cards openly, and their places are the secret.
    for name in secrets.naming_cards - secrets.masks(seat, TO_MOVE).keys() - {"cards"}:
        for card in _cards(getattr(game, name, None), histories):
            places.pop(card, None)

    def seen(value: Any) -> Any:
        if type(value) in (tuple, list):
            return type(value)(map(seen, value))
        if type(value) in histories.card_types and value in places:
            pile, place = places[value]
            return f"card {place} of {histories.name_of(pile)}"
        return value

    return list(map(seen, options))


def _cards(value: Any, histories: SeatHistories) -> Iterator[Any]:
    if type(value) in histories.card_types:
        yield value
    elif type(value) in (tuple, list, dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _cards(part, histories)
