"""Writes down, for each seat, what it sees happen to cards and dice."""

from typing import Any

from kibitz.engine.core.observer import DRAW, ROLL, ChanceEvent, TableObserver
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.views.labels import OptionLabels
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.seen import is_plain, label


class SeatHistories(TableObserver):
    def __init__(self, table: PythonTable, names: OptionLabels) -> None:
        super().__init__()
        self._table, self._names = table, names

    def on_start(self) -> None:
        names, self.known = self._names, Knowledge(self._table.players)
        self._table.track(self.known)
        self.logs: list[list[str]] = [[] for _ in range(self._table.players)]
        self.holders: dict[int, Any] = {id(holder): holder for holder in names.holders}
        self.card_types = {type(card) for pile in names.holders if isinstance(pile, Pile) for card in pile._cards}
        self._holder_names = dict(names.of_holders)
        self._throwing: Dice | None = None
        self._leaving: tuple[Pile[Any], int] | None = None  # the pile, and who sees the card leave
        self._moving_pile: list[tuple[int, bool]] = []  # who saw each card, and whether it was shuffled
        self._landed: list[tuple[str, int, bool]] = []

    def tell(self, text: str, seats: int = ALL_SEATS, otherwise: str | None = None) -> None:
        for seat, log in enumerate(self.logs):
            if seats >> seat & 1:
                log.append(text)
            elif otherwise is not None:
                log.append(otherwise)

    def unseen_by(self, card: Any) -> int:
        """The seats for which such a card lies in some pile that they do not see."""
        seats = 0
        if type(card) in self.card_types:
            for pile in self.holders.values():
                if pile._viewers != ALL_SEATS and type(pile) is not Dice and card in pile._cards:
                    seats |= ~pile._viewers
        return seats

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        if event.kind == DRAW:
            # A shuffle is settled by one more card, which stays where it is unless it has just been lifted.
            pile = next((pile for pile in self.known.piles if pile._cards is event.cards), None)
            if pile is not None and pile.ordered and (self._leaving is None or self._moving_pile):
                self.tell(f"{self.name_of(pile)} has {self._card(event.outcomes[index])} next", pile._viewers)
        is_plain_roll = event.kind == ROLL and event.cup is None
        if is_plain_roll and self._table.thinking is None and not self.known.is_paused:
            self.tell(f"d{len(event.outcomes)} rolls {index + 1}", event.seen_by)

    def on_shuffle(self, pile: Pile[Any]) -> None:
        if not self.known.is_paused and pile.ordered:
            self.tell(f"{self.name_of(pile)} is shuffled")

    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        if not self.known.is_paused:
            name = self.name_of(pile)
            self.tell(f"{name} shows {', '.join(map(self._card, pile._cards))}", viewers, f"{name} is shown to others")

    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        if not self.known.is_paused:
            name, card = self.name_of(pile), self._card(pile._cards[place])
            self.tell(f"{name} shows one card: {card}", viewers, f"one card of {name} is shown to others")

    def on_announce(self, value: Any, viewers: int) -> None:
        for seat, log in enumerate(self.logs):
            if viewers >> seat & 1:
                log.append(f"announced: {self._names.of([value], seat, self.known)[0]}")

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        if not self.known.is_paused:
            self._leaving = event.pile, _viewers(event.pile, event.place)

    def on_lift_all(self, pile: Pile[Any]) -> None:
        if not self.known.is_paused and pile._cards:
            self._leaving = pile, 0
            self._moving_pile = [(_viewers(pile, at), pile._is_loose(at)) for at in range(len(pile._cards))]

    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        if self.known.is_paused or self._leaving is None:
            return
        pile, place, cards_before = event
        source, seats = self._leaving
        card, seats = self._card(pile._cards[place]), seats | _viewers(pile, place)
        is_under = pile.ordered and place < cards_before
        way = f" from {self.name_of(source)} {'under' if is_under else 'to'} {self.name_of(pile)}"
        if not self._moving_pile:
            self._leaving = None
            self.tell(card + way, seats, "?" + way)
            return
        saw_it_leave, was_shuffled = self._moving_pile[len(self._landed)]
        self._landed.append((card, seats | saw_it_leave, was_shuffled or not pile.ordered))
        if len(self._landed) == len(self._moving_pile):
            self._tell_landed(way)

    def _tell_landed(self, way: str) -> None:
        for seat, log in enumerate(self.logs):
            faces = [(card if seats >> seat & 1 else "?", is_mixed) for card, seats, is_mixed in self._landed]
            mixed = iter(sorted(face for face, is_mixed in faces if is_mixed))
            log.append(", ".join(next(mixed) if is_mixed else face for face, is_mixed in faces) + way)
        self._leaving, self._moving_pile, self._landed = None, [], []

    def on_throw(self, cup: Dice) -> None:
        self._throwing = cup

    def on_show_dice(self, cup: Dice, viewers: int) -> None:
        name, faces = self.name_of(cup), cup._faces
        if self._throwing is cup:
            self.tell(f"{name} rolls {faces}", viewers, f"{name} rolls {len(faces)} hidden")
        else:
            self.tell(f"{name} shows {faces}", viewers, f"{name} is shown to others")
        self._throwing = None

    def _card(self, card: Any) -> str:
        return label(card) if is_plain(card) else self._names.of([card])[0]

    def name_of(self, holder: Pile[Any] | Dice) -> str:
        if id(holder) not in self._holder_names:
            made = len(self._holder_names) - len(self._names.holders)
            self._holder_names[id(holder)] = f"new {'pile' if isinstance(holder, Pile) else 'dice'} {made + 1}"
            self.holders[id(holder)] = holder
            if isinstance(holder, Pile):
                self.card_types.update(map(type, holder._cards))
        return self._holder_names[id(holder)]


def _viewers(pile: Pile[Any], place: int) -> int:
    """Shuffled cards in the open lie face down. Those in a hand are still seen by its holder."""
    return 0 if pile._viewers == ALL_SEATS and pile._is_loose(place) else pile._viewers
