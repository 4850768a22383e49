"""The table at which a game waits to be looked at. Both engines run this source."""

import ctypes
from collections.abc import Sequence
from typing import Any

from kibitz.engine.core.relay import Relay
from kibitz.engine.observation.account.records import NO_SEAT, account
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.nodes import child, features, kind_of
from kibitz.engine.observation.features.viewer import MOST_OPTIONS, Viewer
from kibitz.rules.dialect import shared
from kibitz.rules.records import Pointer, Record, Words
from kibitz.rules.table import current

LOOK_AGAIN = -1  # in place of a choice
_UNSCRIPTED = -1


class Look(Record):
    """What is wanted of the game when it next waits, and what it then tells."""

    viewer: int  # NO_SEAT for the seat to move
    wants_options: bool
    stops_at_chance: bool  # once the script has run out
    mask: int  # the address of a byte for each action, or 0
    options_of_actions: Pointer[Words]
    choice: int
    mover: int
    option_count: int
    lacks_actions: bool  # whether some option has no number of its own


def look() -> Look:
    found: Look = current.account.look
    return found


def stop_for_view() -> None:
    """Native code can outline a position only once the rules have been suspended."""
    current.account.write_view()


def stop_for_choice() -> None:
    current.account.at_stop()


def set_byte(address: int, index: int) -> None:
    ctypes.c_byte.from_address(address + index).value = 1


class FeatureTable(Relay):
    def __init__(self, inner: Any, viewer: Viewer) -> None:
        super().__init__(inner)
        self.viewer = viewer

    @property
    def observer(self) -> Any:
        return self.viewer.recall

    @shared
    def write_view(self) -> None:
        seat = look().mover if look().viewer == NO_SEAT else look().viewer
        self.viewer.write_view(max(seat, 0), look().mover)

    def chance(self, outcomes: int) -> int:
        index = self._or_scripted(super().chance(outcomes), +outcomes)
        self.viewer.recall.after_roll(+outcomes, index)
        return index

    def weighted(self, weights: list[float]) -> int:
        return self._or_scripted(super().weighted(weights), len(weights))

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        return self._or_scripted(super().draw(cards, start, count), count)

    @shared
    def _or_scripted(self, drawn: int, outcomes: int) -> int:
        index = _scripted()
        if index == _UNSCRIPTED and look().stops_at_chance and outcomes > 1:
            give_up_at_chance()
        return drawn if index == _UNSCRIPTED else index

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        self.inner.count_decision(options)
        index = _scripted()
        while index < 0:
            look().mover, look().option_count = +seat, len(options)
            stop_for_view()
            self.viewer.write_question(+seat, ask, about, lean is not None)
            if look().wants_options and features().seat == seat:
                self.viewer.write_options(options, ask, about, lean is not None)
            if look().mask != 0:
                _mark_actions(options, ask)
            stop_for_choice()
            index = look().choice
        self.viewer.recall.after_answer(+seat, options, index, ask, about, lean, sealed)
        return index


def give_up_at_chance() -> None:
    """Leave the game, for its view to be written as if it had ended."""
    current.account.at_chance()


@shared
def _scripted() -> int:
    notes = account()
    if notes.cursor >= notes.script.length:
        return _UNSCRIPTED
    notes.cursor += 1
    return notes.script.steps[notes.cursor - 1].index


def _mark_actions(options: Sequence[Any], ask: str | None) -> None:
    """Equal options are one action, which takes the first of them."""
    question, wanted = child(nodes.ACTIONS, nodes.ASKED, kind_of(ask, 0)), look()
    wanted.lacks_actions = len(options) > MOST_OPTIONS
    for last in range(-1 if wanted.lacks_actions else len(options) - 1, -1, -1):
        action = features().nodes[child(question, nodes.ACTION, kind_of(options[last], 0))].column
        if action < 0:
            wanted.lacks_actions = True
            return
        wanted.options_of_actions[action] = last
        set_byte(wanted.mask, action)
