"""What each seat remembers for its features: the cards, and the latest choices that it saw. Both engines run this."""

from collections.abc import Sequence
from typing import Any

from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account.outlines import users_line
from kibitz.engine.observation.account.records import NO_SEAT
from kibitz.engine.observation.account.tracker import TableLayout, Tracker
from kibitz.engine.observation.features.nodes import MOST_NODES, NODE_BITS, NOWHERE, REMEMBERED, features, kind_of
from kibitz.engine.observation.knowledge import KNOWN
from kibitz.rules.dialect import apart, shared
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift, SealedOffer, SubsetItem
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS

# What an answer was.
AN_OPTION, TAKES_ITEM, LEAVES_ITEM = range(3)
MOST_SEATS = 62


def memory_of(seat: int, answer: int, ask: int, value: int) -> int:
    """Of a choice, or with no seat of an announcement. `ask` and `value` are kinds, or NOWHERE if they were unseen."""
    return 1 + (((value * MOST_NODES + ask) * 4 + answer) * 64 + seat + 1)


def parts_of_memory(memory: int) -> tuple[int, int, int, int]:
    memory -= 1
    return (memory & 63) - 1, memory >> 6 & 3, memory >> 8 & (MOST_NODES - 1), memory >> 8 + NODE_BITS


class Recall(Tracker):
    def __init__(self, layout: TableLayout) -> None:
        super().__init__(layout, is_strict=True)
        self.recent = [0] * (layout.players * REMEMBERED)  # by seat, the latest first
        self.last_chance = [NOWHERE] * layout.players  # the latest roll or pick that each has seen
        self.sealed: list[tuple[int, int]] = []  # seats, with what they will remember once all have chosen
        # Of a `choose_some`.
        self.taken: list[int] = []
        self.still_to_ask: list[int] = []
        self.is_plain_roll = True
        self.hand = 0  # the viewers of the pile that a card is being moved from by its name

    def start(self) -> None:
        super().start()
        self.is_strict = not features().is_released

    @apart
    def imagine(self, dealt_by: Tracker) -> None:
        """Before a rollout, in which no seat may remember more of the real game than the searching one does."""
        self.groups, self.piles, self.cups = dealt_by.groups, dealt_by.piles, dealt_by.cups
        self.last_group, self.holder_count = dealt_by.last_group, dealt_by.holder_count
        self.seals = max(self.seals, dealt_by.seals)
        for other in range(self.players):
            self.last_chance[other] = features().imagined[REMEMBERED]
            for age in range(REMEMBERED):
                self.recent[other * REMEMBERED + age] = features().imagined[age]

    @apart
    def keep_memories(self, seat: int) -> None:
        """Outside the game's own memory, for `imagine`."""
        features().imagined[REMEMBERED] = self.last_chance[seat]
        for age in range(REMEMBERED):
            features().imagined[age] = self.recent[seat * REMEMBERED + age]

    @apart
    def forget(self) -> None:
        """All that play has added to it and to the piles, as if nothing had been tracked."""
        for pile in [*self.layout.piles, *self.piles]:
            pile._tokens.clear()
            pile._is_enlisted, pile._number = False, 0
        for cup in [*self.layout.cups, *self.cups]:
            cup._is_enlisted, cup._number = False, 0
        self.groups, self.piles, self.cups, self.taken, self.still_to_ask = [], [], [], [], []
        self.recent, self.last_chance = [0] * len(self.recent), [NOWHERE] * self.players
        self.last_group = self.holder_count = self.hand = self.kept_from = 0
        self.is_plain_roll = True

    def group_at(self, pile: Pile[Any], place: int, seat: int, sees: bool) -> int:
        return KNOWN if sees and not pile._is_loose(place) else self.group_of(pile, place, seat)

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        super().on_lift(event)
        self.hand = event.pile._viewers if event.could_be_any and not self.is_paused else 0

    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        super().on_lay(event)
        if self.hand != 0 and event.pile._viewers & ~self.hand and not event.pile._is_loose(event.place):
            self._learn_pick(event.pile._viewers & ~self.hand, kind_of(event.pile._cards[event.place], 0))
        self.hand = 0

    @apart
    def _learn_pick(self, seats: int, card: int) -> None:
        """A card that is played in the open tells what its holder had picked."""
        for seat in range(self.players):
            for at in range(seat * REMEMBERED, (seat + 1) * REMEMBERED if seats >> seat & 1 else 0):
                chooser, answer, ask, value = parts_of_memory(self.recent[at])
                if self.recent[at] and value == NOWHERE and chooser != NO_SEAT and self.hand >> chooser & 1:
                    self.recent[at] = memory_of(chooser, answer, ask, card)
                    break

    @shared
    def note_viewers(self, viewers: int) -> None:
        some, everyone = viewers & (1 << self.players) - 1, (1 << self.players) - 1
        features().has_met_private |= some != 0 and some != everyone

    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        super().on_show(pile, viewers)
        self.note_viewers(viewers)

    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        super().on_show_card(pile, place, viewers)
        self.note_viewers(viewers)

    def on_throw(self, cup: Dice) -> None:
        super().on_throw(cup)
        self.is_plain_roll = False

    def on_show_dice(self, cup: Dice, viewers: int) -> None:
        self.is_plain_roll = True
        self.note_viewers(viewers)

    def on_unseen_roll(self) -> None:
        self.next_viewers = 0

    def on_pick(self, options: Any) -> None:
        self.is_plain_roll = False

    def on_picked(self, option: Any) -> None:
        self.is_plain_roll, line = True, users_line()
        secrecy = choice_secrecy.question_secrecy(line, None)
        self._note_chance(self.viewers_of(option, NO_SEAT, line, secrecy), kind_of(option, 0))

    def after_roll(self, sides: int, index: int) -> None:
        if self.is_plain_roll:
            self._note_chance(self.next_viewers, kind_of(index + 1, 0) if sides <= 100 else NOWHERE)

    @shared
    def _note_chance(self, viewers: int, kind: int) -> None:
        self.forget_secret()
        self.note_viewers(viewers)
        for seat in range(0 if self.is_paused else self.players):
            if viewers >> seat & 1:
                self.last_chance[seat] = kind

    def on_announce(self, value: Any, viewers: int) -> None:
        kind, no_ask = kind_of(value, 0), kind_of(None, 0)
        self.note_viewers(viewers)
        features().has_met_announcement = True
        for seat in range(self.players):
            if viewers >> seat & 1:
                self._remember(seat, memory_of(NO_SEAT, AN_OPTION, no_ask, kind))

    def on_sealed_offer(self, event: SealedOffer) -> None:
        self.seals += 1

    def on_subset_item(self, event: SubsetItem) -> None:
        self.taken = [kind_of(item, 0) for item in event.taken]
        self.still_to_ask = [kind_of(item, 0) for item in event.items[event.place + 1 :]]

    def after_answer(
        self, seat: int, options: Sequence[Any], index: int, ask: str | None, about: Any, lean: Any, is_sealed: bool
    ) -> None:
        answer = AN_OPTION if lean is None else TAKES_ITEM if index == 0 else LEAVES_ITEM
        value, line = options[index] if lean is None else about, users_line()
        secrecy = choice_secrecy.question_secrecy(line, ask)
        viewers = self.viewers_of(value, seat, line, secrecy)
        hearers = 1 << seat if secrecy & choice_secrecy.HAS_PRIVATE_ASK else ALL_SEATS
        self._note_choice(seat, answer, kind_of(ask, 0), hearers, kind_of(value, 0), viewers, is_sealed)

    @apart
    def _note_choice(
        self, chooser: int, answer: int, ask: int, hearers: int, value: int, viewers: int, is_sealed: bool
    ) -> None:
        self.forget_secret()
        self.note_viewers(1 << chooser if is_sealed else viewers)
        for seat in range(self.players):
            is_seen = viewers >> seat & 1
            # How many items were asked about would tell where the chosen ones lie.
            if is_seen or answer == AN_OPTION:
                memory = memory_of(
                    chooser, answer, ask if hearers >> seat & 1 else NOWHERE, value if is_seen else NOWHERE
                )
                if is_sealed:
                    self.sealed.append((seat, memory))
                else:
                    self._remember(seat, memory)
        self.seals -= is_sealed
        if self.seals == 0 and self.sealed:
            for seat, memory in self.sealed:
                self._remember(seat, memory)
            self.sealed.clear()

    @shared
    def _remember(self, seat: int, memory: int) -> None:
        for at in range((seat + 1) * REMEMBERED - 1, seat * REMEMBERED, -1):
            self.recent[at] = self.recent[at - 1]
        self.recent[seat * REMEMBERED] = memory
