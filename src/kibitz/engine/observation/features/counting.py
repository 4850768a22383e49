"""What a seat can work out of the cards that it does not see. Both engines run this source.

It knows which cards each group holds. So if all of a group's places are in one pile, it knows that the pile has those
cards, and if they are in one seat's piles, that the seat owns them.
"""

from typing import Annotated

from kibitz.engine.observation.account.records import NO_SEAT, account
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.nodes import NOWHERE, add_cards, child, features
from kibitz.engine.observation.features.writer import PILE, SHOWS_PLACES, UNSEEN_CARDS, owners_node
from kibitz.rules.dialect import apart, shared
from kibitz.rules.records import Array, Record
from kibitz.rules.table import current

MOST_GROUPS = 1 << 16


class Group(Record):
    number: int
    stamp: int
    home: int  # the node of the one pile that has all its places, or NOWHERE
    pile: int  # that pile's token
    owner: int
    size: int
    is_uppermost: bool  # whether the top card of its pile is one of them, and the pile holds others too


class Groups(Record):
    slots: Annotated[Array[Group], 2 * MOST_GROUPS]


def groups() -> Groups:
    found: Groups = current.account.groups
    return found


@shared
def _group(number: int) -> Group:
    place, stamp = number & (2 * MOST_GROUPS - 1), features().view_stamp
    while (group := groups().slots[place]).stamp == stamp and group.number != number:
        place = (place + 1) & (2 * MOST_GROUPS - 1)
    return group


@apart
def count_unseen_cards() -> None:
    state, tokens, pile, first = features(), account().tokens, 0, features().length
    for at in range(state.length):
        if tokens[at].kind == PILE:
            pile = at
        elif tokens[at].kind == UNSEEN_CARDS:
            first = min(first, at)
            _add_to_group(at, pile)
    for at in range(first, state.length):
        if (run := tokens[at]).kind == UNSEEN_CARDS:
            group = _group(run.key)
            totals = owners_node(group.owner)
            if totals != NOWHERE:
                add_cards(totals, run.value, run.step)
            if group.home != NOWHERE or totals == NOWHERE:
                add_cards(nodes.UNSEEN if group.home == NOWHERE else group.home, run.value, run.step)
            if group.home != NOWHERE and group.is_uppermost:
                add_cards(child(group.home, nodes.UPPERMOST, 0), run.value, run.step)


def _add_to_group(at: int, pile: int) -> None:
    state, tokens = features(), account().tokens
    run, group = tokens[at], _group(tokens[at].key)
    if group.stamp != state.view_stamp:
        group.number, group.stamp, group.size, group.is_uppermost = run.key, state.view_stamp, 0, False
        group.pile, group.home, group.owner = pile, state.homes[pile], state.owners[pile]
    elif group.pile != pile:
        group.home = NOWHERE
        group.owner = group.owner if group.owner == state.owners[pile] else NO_SEAT
    group.size += run.step
    if run.end == tokens[pile].end and tokens[pile].value & SHOWS_PLACES:
        group.is_uppermost = group.size < run.value + run.step - tokens[pile + 1].value
