"""The table that enters each offer in the log. Both engines run this source."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from kibitz.engine.core.relay import Relay, is_yes_or_no
from kibitz.engine.impact.offer_log import REAL_GAME, offer_log
from kibitz.players.search.turns import is_in_rollout

NO_SLOT = -1  # its question has too many options


class Recorder(Relay, ABC):
    def __init__(self, inner: Any, has_search_arena: bool) -> None:
        super().__init__(inner)
        self.has_search_arena = has_search_arena
        inner.on_random_pick = _note_random_pick

    @abstractmethod
    def question_number(self, ask: str | None) -> int:
        """The number under which the log keeps this question."""

    @abstractmethod
    def slot_of(self, question: int, option: Any, is_about: bool) -> int:
        """The option's place in the log, or `NO_SLOT`."""

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        index: int = self.inner.decide(seat, options, ask, about, lean, sealed)
        if (self.has_search_arena and is_in_rollout()) or not offer_log().is_open:
            return index
        log = offer_log()
        is_random, log.was_at_random = log.was_at_random, False
        is_target = not is_random and log.is_target(+seat, len(options))
        if is_target:
            index = log.trials_pick(len(options))
        if (is_target or log.target == REAL_GAME) and not log.is_crowded[question := self.question_number(ask)]:
            if about is not None and is_yes_or_no(options):
                odds = (1.0, 1.0) if lean is None or is_target else (lean[0], lean[1])
                if (slot := self.slot_of(question, about, True)) != NO_SLOT:
                    log.note(slot, +seat, options[index] is True, odds[0], odds[1], is_random or is_target)
            else:
                self.enter(question, +seat, options, index, is_random or is_target)
        return index

    def enter(self, question: int, seat: int, options: Sequence[Any], index: int, is_random: bool) -> None:
        log, taken = offer_log(), NO_SLOT
        for place, option in enumerate(options):
            slot = self.slot_of(question, option, False)
            if slot == NO_SLOT:
                log.drop_offer()
                return
            log.add_to_offer(slot)
            if place == index:
                taken = slot
        log.close_offer(seat, taken, len(options), is_random)

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        if not offer_log().is_open or offer_log().target == REAL_GAME:
            self.inner.count(name, amount, at, seat)


def _note_random_pick() -> None:
    offer_log().was_at_random = True
