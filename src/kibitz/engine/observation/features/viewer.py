"""Writes all of one seat's features of a game that is waiting. Both engines run this source."""

from collections.abc import Sequence
from typing import Any

from kibitz.compiler.outline import MOST_TOKENS
from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account.outlines import (
    begin_outline,
    may_change,
    outline_part,
    outline_position,
    outline_value,
    users_line,
)
from kibitz.engine.observation.account.records import NO_SEAT, account
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.counting import count_unseen_cards
from kibitz.engine.observation.features.nodes import (
    NOWHERE,
    REMEMBERED,
    add_child,
    child,
    features,
    kind_at,
    kind_of,
    slot_of_kind,
)
from kibitz.engine.observation.features.recall import TAKES_ITEM, Recall, parts_of_memory
from kibitz.engine.observation.features.writer import (
    CARDS,
    DICE,
    FIRST_VIEWER_BIT,
    PILE,
    SHOWS_PLACES,
    UNSEEN_CARDS,
    UNSEEN_DICE,
    relative,
    write,
    write_position,
)
from kibitz.engine.observation.knowledge import KNOWN
from kibitz.engine.observation.secrets import AT_THE_END, TO_MOVE, WAITING
from kibitz.rules.dialect import add_words, apart, shared
from kibitz.rules.dice import Dice
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile

MOST_OPTIONS = 1 << 14  # that get features


class Viewer:
    def __init__(self, game: Game, recall: Recall) -> None:
        self.game, self.recall = game, recall

    @apart
    def write_view(self, seat: int, mover: int) -> None:
        """All but the question. There is no mover at the end, nor at chance."""
        state = features()
        state.seat, state.situation = seat, AT_THE_END if mover == NO_SEAT else TO_MOVE if mover == seat else WAITING
        state.view_stamp = state.stamp = state.stamp + 1
        state.entry_count = state.card_count = state.option_count = state.depth = 0
        state.needs_cpython = False
        begin_outline()
        state.length = outline_position(self.game, self.outline_holder)
        # The cards of a pile that the rules have dropped are unseen all the same.
        state.named_length = state.length
        if state.length < MOST_TOKENS and not state.is_released:
            state.length = outline_part(self.recall.piles, state.length)
        if state.length >= MOST_TOKENS:
            return
        write_position()
        if not state.is_released:
            count_unseen_cards()
            add_child(nodes.SEAT, nodes.INDEX, seat, 1.0)
            if mover != NO_SEAT:
                add_child(nodes.TO_MOVE, nodes.IS_SEAT, relative(mover), 1.0)
            self._write_memories(seat)

    @shared
    def outline_holder(self, holder: Any, at: int) -> int:
        state, tokens, viewers = features(), account().tokens, holder._viewers
        sees = bool(viewers >> state.seat & 1)
        self.recall.note_viewers(viewers)
        if state.card_count + len(holder) > nodes.MOST_CARDS:
            return MOST_TOKENS
        if isinstance(holder, Dice):
            end = self._outline_dice(holder, at + 1)
            tokens[at].kind, tokens[at].value = DICE, SHOWS_PLACES
        else:
            end = self._outline_cards(holder, at + 1, sees)
            # Where a known card lies in another's hand would tell of the cards around it.
            shows_places = (holder.ordered and (sees or not viewers)) or (sees and state.is_released)
            only_viewer = viewers.bit_length() if viewers > 0 and viewers & (viewers - 1) == 0 else 0
            tokens[at].kind, tokens[at].value = PILE, bool(shows_places) | only_viewer << FIRST_VIEWER_BIT
        tokens[at].key, tokens[at].end = 0, end
        return end

    def _outline_dice(self, cup: Dice, at: int) -> int:
        state = features()
        for face in cup._faces:
            _list_card(face, at)
        count = len(cup._faces)
        return _add_run(
            at, UNSEEN_DICE if cup._unknown >> state.seat & 1 else CARDS, state.card_count - count, count, 0
        )

    def _outline_cards(self, pile: Pile[Any], at: int, sees: bool) -> int:
        state, recall = features(), self.recall
        seat, first, count = state.seat, state.card_count, len(pile._cards)
        state.needs_cpython |= state.is_released and sees and pile._loose > 0
        are_apart = False
        for card in pile._cards:
            _list_card(card, at)
            are_apart |= sees and may_change(card)
        if sees and not pile._loose and not are_apart:
            return _add_run(at, CARDS, first, count, KNOWN)
        start = 0
        while start < count and at < MOST_TOKENS:
            group, end = recall.group_at(pile, start, seat, sees), start + 1
            while end < count and not are_apart and recall.group_at(pile, end, seat, sees) == group:
                end += 1
            run, at = at, _add_run(at, CARDS if group == KNOWN else UNSEEN_CARDS, first + start, end - start, group)
            if are_apart and group == KNOWN:
                account().tokens[run].end = at = outline_part(pile._cards[start], at)
            start = end
        return at

    def _write_memories(self, seat: int) -> None:
        no_ask = kind_of(None, features().length)
        if (kind := self.recall.last_chance[seat]) != NOWHERE:
            add_child(nodes.LAST_CHANCE, nodes.EQUALS, kind, 1.0)
        for age in range(features().ages):
            if (memory := self.recall.recent[seat * REMEMBERED + age]) == 0:
                return
            chooser, answer, ask, value = parts_of_memory(memory)
            node = child(nodes.RECENT, nodes.INDEX, age)
            add_child(node, nodes.IS_SEAT, NO_SEAT if chooser == NO_SEAT else relative(chooser), 1.0)
            if ask != no_ask:
                add_child(node, nodes.ASKED, ask, 1.0)
            add_child(node, nodes.EQUALS, value, 1.0)
            if answer == TAKES_ITEM:
                add_child(node, nodes.IS_TAKEN, 0, 1.0)

    def write_question(self, mover: int, ask: str | None, about: Any, is_subset: bool) -> None:
        """After the view."""
        state = features()
        if state.length >= MOST_TOKENS:
            return
        is_ours = mover == state.seat
        if is_ours or not choice_secrecy.question_secrecy(users_line(), ask) & choice_secrecy.HAS_PRIVATE_ASK:
            add_child(nodes.ASK, nodes.EQUALS, kind_of(ask, state.length), 1.0)
        if is_ours and outline_value(about, state.length) < MOST_TOKENS:
            write(state.length, nodes.ABOUT, NO_SEAT, False)
        if is_ours and is_subset and not state.is_released:
            self._write_subset()

    @shared
    def _write_subset(self) -> None:
        for kind in self.recall.taken:
            add_child(nodes.TAKEN, nodes.HAS, kind, 1.0)
        for kind in self.recall.still_to_ask:
            add_child(nodes.STILL_TO_ASK, nodes.HAS, kind, 1.0)

    def write_options(self, options: Sequence[Any], ask: str | None, about: Any, is_subset: bool) -> None:
        """After the question, for the seat that is asked. They are always listed as entries."""
        state, question = features(), self.begin_options(ask)
        state.option_count = min(len(options), MOST_OPTIONS) if state.length < MOST_TOKENS else 0
        for index in range(state.option_count):
            state.option_starts[index] = state.entry_count
            self.write_option(question, index, options[index], about, is_subset)
        state.option_starts[state.option_count] = state.entry_count

    def begin_options(self, ask: str | None) -> int:
        """Gives the node that they are written under."""
        question = child(nodes.OPTIONS, nodes.ASKED, kind_of(ask, features().length))
        if self.recall.layout.offers_unseen_cards:
            self.recall.list_unknown(features().seat, account().unknown)
        return question

    def write_option(self, question: int, index: int, option: Any, about: Any, is_subset: bool) -> None:
        state = features()
        state.stamp, state.is_linked = state.stamp + 1, is_subset or self.recall.layout.offers_unseen_cards
        if (end := outline_value(option, state.length)) < MOST_TOKENS:
            self._write_option(question, index, end)
        if is_subset and index == 0 and outline_value(about, state.length) < MOST_TOKENS:
            self._write_item(question)

    @shared
    def _write_item(self, question: int) -> None:
        """To say yes is to take the item, which has just been outlined."""
        state = features()
        kind = kind_at(state.length)
        write(state.length, child(question, nodes.ITEM, 0), NO_SEAT, False)
        add_child(question, nodes.ALIKE_TAKEN, 0, float(self.recall.taken.count(kind)))
        add_child(question, nodes.ALIKE_TO_COME, 0, float(self.recall.still_to_ask.count(kind)))

    @shared
    def _write_option(self, question: int, index: int, end: int) -> None:
        state, tokens = features(), account().tokens
        for at in range(state.length, end if self.recall.layout.offers_unseen_cards else 0):
            if account().unknown.has(tokens[at].key):
                add_child(child(question, nodes.FACE_DOWN, 0), nodes.INDEX, index, 1.0)
                return
        write(state.length, question, NO_SEAT, False)


def _list_card(card: Any, free: int) -> None:
    state, slot = features(), slot_of_kind(card, free)
    listed = state.cards[state.card_count]
    listed.kind, listed.code, state.card_count = slot.node, slot.column, add_words(state.card_count, 1)


@shared
def _add_run(at: int, kind: int, first: int, count: int, group: int) -> int:
    state, token = features(), account().tokens[at]
    token.kind, token.value, token.step, token.key, token.end = kind, first, count, group, at + 1
    for card in range(first, first + count if state.is_released and kind == UNSEEN_CARDS else first):
        state.nodes[state.cards[card].kind].token_stamp = state.view_stamp
    return at + (count > 0)
