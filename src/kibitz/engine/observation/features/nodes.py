"""Gives each feature a number. Both engines run this source.

Features form a tree. A *node* is reached from its parent by one step, such as a field, an index or a card. The host
names a node when it is first met, and tells what is to be done with it.
"""

import ctypes
from typing import Annotated, Any

from kibitz.engine.observation.account.outlines import key_of, outline_alone
from kibitz.engine.observation.account.records import account
from kibitz.rules.dialect import add_words, apart, multiply_words, rare, shared, shift_word, word
from kibitz.rules.records import Array, Pointer, Record, Word
from kibitz.rules.table import current

NODE_BITS, MOST_CODES, MOST_CARDS = 17, 1 << 20, 1 << 18
MOST_NODES, MOST_TRAITS, MOST_ENTRIES, MOST_LINKS = 1 << NODE_BITS, 1 << 19, 1 << 19, 3
FIRST_SLOT_BITS, MOST_SLOT_BITS = 16, 19
REMEMBERED = 8  # choices

# The nodes that have no parent. A *kind* is a value, such as a card. Whatever cannot be told is added to NOWHERE.
NOWHERE, KINDS, POSITION, SEAT, TO_MOVE, ASK, ABOUT, TAKEN, STILL_TO_ASK, RECENT, LAST_CHANCE = range(11)
OWNERS, UNSEEN, OPTIONS, ACTIONS, TOP_NODES = range(11, 16)

# Kinds of step, by what the step is. A word that is a key:
KIND = 0
# A label:
ROOT, FIELD, CLASS, STOP = range(1, 5)
# A number. A seat or a team is counted on from the one that looks:
INDEX, OF_SEAT, OF_TEAM, IS_SEAT, PLACE, BESIDE = range(5, 11)
# A kind. Only `IS` brings the kind's traits with it:
KEY, IS, EQUALS, HAS, ASKED, ACTION = range(11, 17)
# A node:
SAME_AS, THING = 17, 18
# Nothing:
AGAIN, SIZE, TOTAL, LAST, TOP, REST, FACE_DOWN, IS_TAKEN, UPPERMOST, ITEM, ALIKE_TAKEN, ALIKE_TO_COME = range(19, 31)

# In place of a column.
LEFT_OUT, NEEDS_CPYTHON = -1, -2
NOT_MET = -1  # in place of a node


class Node(Record):
    # What every step reads comes first, to lie in one line of the processor's cache.
    column: int  # in an observation. For an action, its number
    first_trait: int
    trait_count: int
    token_stamp: int  # `token` is of the view in hand, if this is its stamp
    token: int
    hidden: Annotated[Array[int], 3]  # by situation, a bit for each seat from which it is kept
    is_by_seat: bool  # a list or a dict with an entry for each seat
    is_by_team: bool
    is_seat: bool  # a number that seems to be a seat's
    is_value: bool  # whether what it holds is one of few enough kinds to tell them apart
    has_bag: bool  # a list whose items are also counted, wherever they lie
    places: int  # of a pile, how many of the lowest are told apart
    totals: int  # of a pile, the node under which the traits of its cards are added up, if they are
    by_code: int  # where its table begins in `by_code`, or 0
    code: int  # of a kind that is one of the starting cards, counted from 1
    number: float  # of a kind that is the face of a die
    generic: int  # the same for all nodes whose paths differ only in their indexes, unless something is hidden there
    stamp: int  # `entry` is of the list in hand, if this is its stamp
    entry: int
    link_count: int
    links: Annotated[
        Array[int], MOST_LINKS
    ]  # of an option, the lists, piles and dicts that it is an index, a key or a square of
    may_link: bool  # even if what it points into has not been met yet
    subject: int  # of an option that has it, in restricted play


class Entry(Record):
    node: int
    value: float


class Trait(Record):
    node: int
    column: int
    value: float


class Slot(Record):
    source: int  # the parent and the kind of step, or 0 if the slot is free
    step: Word
    node: int
    column: int  # the node's, or a kind's code


class Card(Record):
    kind: int
    code: int


class Features(Record):
    players: int
    teams: int  # as the game begins
    team_of: Pointer[Array[int]]  # by seat
    is_released: bool  # whether to write what the released observations need, and no more than they tell
    counts_owners: bool
    ages: int  # how many of the choices that a seat remembers are written
    has_met_private: bool  # a pile, a roll or a choice that some seats see and others do not
    has_met_announcement: bool
    slots_used: int
    slot_bits: int
    at: int  # the token of the kind that the host is being asked about
    slots: Pointer[Array[Slot]]
    nodes: Pointer[Array[Node]]
    traits: Pointer[Array[Trait]]
    # So that the cards of a pile are counted with no hashing: for a node that has any, one more than each one's column.
    codes: int
    codes_used: int
    by_code: Pointer[Array[int]]
    imagined: Annotated[Array[int], REMEMBERED + 1]  # the memories that every seat has as a rollout begins
    # Of the view in hand.
    card_count: int
    cards: Pointer[Array[Card]]  # of its piles and cups
    seat: int
    situation: int
    stamp: int
    view_stamp: int
    length: int  # of its outline
    named_length: int  # less the piles that are listed only for their cards to be counted
    depth: int  # 1 while what an option stands for is written
    stops: Word  # a key of where the rules are waiting
    needs_cpython: bool
    row: int  # the address of an array of single floats to write to. If it is 0, entries are listed
    entry_count: int
    entries: Pointer[Array[Entry]]
    is_linked: bool  # whether what has been written of an option depends on the position
    option_count: int
    option_starts: Pointer[Array[int]]  # the entries of the view come before the first option's
    homes: Pointer[Array[int]]  # by token, the node that it was written under
    owners: Pointer[Array[int]]  # by the token of a pile


def features() -> Features:
    found: Features = current.account.features
    return found


def new_node(parent: int, how: int, step: int) -> int:
    node: int = current.account.names.new_node(parent, how, step)
    return node


def add_to_row(row: int, column: int, value: float) -> None:
    ctypes.c_float.from_address(row + 4 * column).value += value


@shared
def _slot(parent: int, how: int, step: int) -> Slot:
    state, source = features(), add_words(multiply_words(parent, 32), add_words(how, 1))
    bits = multiply_words(add_words(multiply_words(source, 0x632BE59BD9B4E019), word(step)), word(0x9E3779B97F4A7C15))
    slots, place = state.slots, shift_word(bits, add_words(64, -state.slot_bits))
    while (slot := slots[place]).source != 0 and (slot.source != source or slot.step != word(step)):
        place = add_words(place, 1)
    return slot


@shared
def child(parent: int, how: int, step: int) -> int:
    slot = _slot(parent, how, step)
    return slot.node if slot.source != 0 else _first_met(parent, how, step)


@shared
def add_child(parent: int, how: int, step: int, value: float) -> None:
    slot, row = _slot(parent, how, step), features().row
    if row != 0 and slot.source != 0 and slot.column >= 0:
        add_to_row(row, slot.column, value)
    else:
        _add_to_any_child(parent, how, step, value)


@apart
def _add_to_any_child(parent: int, how: int, step: int, value: float) -> None:
    add(child(parent, how, step), value)


@rare
def _first_met(parent: int, how: int, step: int) -> int:
    state = features()
    # A collision costs a mispredicted branch, so the table is kept sparse for as long as it can grow.
    if state.slots_used * (32 if state.slot_bits < MOST_SLOT_BITS else 2) >= 1 << state.slot_bits:
        # The host remembers all the nodes, so a full table is only emptied.
        for place in range(2 << state.slot_bits):
            state.slots[place].source = 0
        state.slots_used, state.slot_bits = 0, min(state.slot_bits + 1, MOST_SLOT_BITS)
    node, slot = new_node(parent, how, step), _slot(parent, how, step)
    slot.source, slot.step, slot.node, slot.column = 32 * parent + how + 1, word(step), node, state.nodes[node].column
    slot.column = state.nodes[node].code if how == KIND else slot.column
    state.slots_used += 1
    return node


@shared
def kind_at(at: int) -> int:
    """Of a token that is a value."""
    features().at = at
    return child(KINDS, KIND, account().tokens[at].key)


def kind_of(value: Any, free: int) -> int:
    """The tokens from `free` on may be written over."""
    return slot_of_kind(value, free).node


def slot_of_kind(value: Any, free: int) -> Slot:
    slot = _slot(KINDS, KIND, key := key_of(value))
    if slot.source == 0:
        outline_alone(value, free)
        features().at = free
        _first_met(KINDS, KIND, key)
        return _slot(KINDS, KIND, key)
    return slot


@apart
def add_cards(holder: int, first: int, count: int) -> None:
    """The holder has these of the view's cards."""
    state = features()
    held = state.nodes[holder]
    if held.totals == NOT_MET:
        held.totals = child(holder, TOTAL, 0)
    if held.by_code == 0 and state.codes_used + state.codes < MOST_CODES:
        held.by_code, state.codes_used = state.codes_used + 1, state.codes_used + state.codes
    row, cards, columns, table = state.row, state.cards, state.by_code, held.by_code
    at, end = first, add_words(first, count)
    while at < end:
        card, start = cards[at], at
        # Adding a stock of equal cards one by one would make each wait for the last.
        while (at := add_words(at, 1)) < end and cards[at].kind == card.kind:
            pass
        column, alike = columns[add_words(table, card.code)] if table != 0 else 0, float(at - start)
        if row != 0 and column != 0:
            add_to_row(row, add_words(column, -1), alike)
        else:
            node = child(holder, HAS, card.kind)
            add(node, alike)
            if table != 0 and card.code != 0:
                columns[table + card.code] = max(state.nodes[node].column + 1, 0)
        if held.totals != NOWHERE:
            _add_traits(child(held.totals, IS, card.kind), alike)


@shared
def add(node: int, value: float) -> None:
    state = features()
    held = state.nodes[node]
    if state.row == 0:
        _list_entry(node, value)
    elif held.column >= 0:
        add_to_row(state.row, held.column, value)
    elif held.column == NEEDS_CPYTHON:
        state.needs_cpython = True


@shared
def _list_entry(node: int, value: float) -> None:
    state = features()
    held = state.nodes[node]
    if held.stamp == state.stamp:
        state.entries[held.entry].value += value
    elif node != NOWHERE and state.entry_count < MOST_ENTRIES:
        held.stamp, held.entry = state.stamp, state.entry_count
        state.entries[held.entry].node, state.entries[held.entry].value = node, value
        state.entry_count += 1


@shared
def add_with_traits(node: int) -> None:
    add(node, 1.0)
    _add_traits(node, 1.0)


@shared
def _add_traits(node: int, times: float) -> None:
    state = features()
    first, row, traits = state.nodes[node].first_trait, state.row, state.traits
    for at in range(first, add_words(first, state.nodes[node].trait_count)):
        if row != 0 and traits[at].column >= 0:
            add_to_row(row, traits[at].column, times * traits[at].value)
        else:
            add(traits[at].node, times * traits[at].value)
