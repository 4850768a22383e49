"""Turns the outline of a position into one seat's features. Both engines run this source."""

import struct

from kibitz.compiler import outline
from kibitz.engine.observation.account.records import NO_SEAT, account
from kibitz.engine.observation.account.tracker import mixed
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.nodes import (
    NOWHERE,
    add,
    add_cards,
    add_child,
    add_with_traits,
    child,
    features,
    kind_at,
)
from kibitz.rules.dialect import add_words, apart, shared

# The parts of a pile or a cup are runs of the view's `cards`: the value is the first, the step is their number, and the
# key is their group. A card that the seat sees, and that play may change, is a run by itself, with its outline in it.
PILE, DICE, CARDS, UNSEEN_CARDS, UNSEEN_DICE = range(outline.FIRST_FREE_KIND, outline.FIRST_FREE_KIND + 5)
# The value of a pile has these bits, and from there on the seat that alone sees it, counted from 1.
SHOWS_PLACES, FIRST_VIEWER_BIT = 1, 1

LARGEST = 1e9
_MOST_INDEXES, _MOST_IN_A_BAG = 1024, 100


def as_float(bits: int) -> float:
    number: float = struct.unpack("<d", struct.pack("<q", bits))[0]
    return number


@apart
def write_position() -> None:
    state, tokens, at = features(), account().tokens, 0
    while at < state.length:
        state.homes[at], state.owners[at], at = NOWHERE, NO_SEAT, at + 1
    state.stops = at = 0
    while at < state.named_length:
        node = child(nodes.POSITION, nodes.ROOT, tokens[at].step)
        while node != NOWHERE and state.nodes[node].token_stamp == state.view_stamp:
            node = child(node, nodes.AGAIN, 0)
        if tokens[at].kind == outline.STOP:
            state.stops = mixed(state.stops, tokens[at].value)
        write(at, node, NO_SEAT, True)
        at = tokens[at].end


@shared
def is_hidden(node: int) -> bool:
    state = features()
    return bool(state.nodes[node].hidden[state.situation] >> state.seat & 1)


@shared
def relative(seat: int) -> int:
    state = features()
    return seat - state.seat + (state.players if seat < state.seat else 0)


@shared
def _of_team(node: int, team: int) -> int:
    state = features()
    return child(node, nodes.OF_TEAM, (team - state.team_of[state.seat]) % state.teams)


@apart
def write(at: int, node: int, owner: int, is_home: bool) -> None:
    """`is_home` is False for an option, and for a part of the position that an option stands for."""
    state, token = features(), account().tokens[at]
    held, kind = state.nodes[node], token.kind
    if is_home:
        held.token_stamp, held.token = state.view_stamp, at
    if state.is_released and node != NOWHERE:
        state.needs_cpython |= is_hidden(node) or kind == outline.OPAQUE or _is_unseen_card(at)
    if is_hidden(node):
        return
    if is_home:
        state.homes[at] = node
    if kind <= outline.REAL:
        _write_number(at, node)
    elif kind <= outline.CONSTANT:
        add_with_traits(child(node, nodes.IS, kind_at(at)))
    elif kind == outline.MENTION:
        _write_mention(token.value, node, is_home)
    elif kind == outline.STOP:
        add_child(node, nodes.STOP, token.value, 1.0)
    elif kind == outline.LIST:
        _write_list(at, node, owner, is_home)
    elif kind in (outline.SET, outline.DICT):
        _write_members(at, node, owner, is_home)
    elif kind in (outline.TUPLE, outline.OBJECT):
        _write_record(at, node, owner, is_home)
    elif kind in (PILE, DICE):
        _write_pile(at, node, owner, is_home)
    if not is_home and kind <= outline.TUPLE:
        state.is_linked |= held.may_link or kind == outline.MENTION
        for link in range(held.link_count):
            _write_linked(at, node, held.links[link])


def _is_unseen_card(at: int) -> bool:
    """A view hides one wherever it is not known to be named openly."""
    may_be = account().tokens[at].kind in (outline.LABEL, outline.CONSTANT, outline.TUPLE) and not any_part_changes(at)
    return may_be and features().nodes[kind_at(at)].token_stamp == features().view_stamp


@shared
def _number_at(at: int) -> float:
    token = account().tokens[at]
    number = as_float(token.value) if token.kind == outline.REAL else float(token.value)
    return min(max(number, -LARGEST), LARGEST) if number == number else 0.0


def _write_number(at: int, node: int) -> None:
    state, token = features(), account().tokens[at]
    add(node, _number_at(at))
    if state.nodes[node].is_seat and token.kind == outline.NUMBER and 0 <= token.value < state.players:
        add_child(node, nodes.IS_SEAT, relative(token.value), 1.0)


def _write_mention(target: int, node: int, is_home: bool) -> None:
    state = features()
    if (home := state.homes[target] if target < state.length else NOWHERE) != NOWHERE:
        add_child(node, nodes.SAME_AS, home, 1.0)
        if not is_home and state.depth == 0:
            _write_thing(target, node, home)


@shared
def _write_thing(at: int, option: int, home: int) -> None:
    state = features()
    state.depth += 1
    write(at, child(option, nodes.THING, state.nodes[home].generic), NO_SEAT, False)
    state.depth -= 1


def _write_linked(at: int, option: int, holder: int) -> None:
    state, tokens = features(), account().tokens
    if state.nodes[holder].token_stamp != state.view_stamp or is_hidden(holder) or state.depth > 0:
        return
    whole, wanted = tokens[state.nodes[holder].token], tokens[at]
    part, place = state.nodes[holder].token + 1, 0
    index = wanted.value if wanted.kind == outline.NUMBER else -1
    if wanted.kind == outline.TUPLE and outline.LIST <= whole.kind <= outline.DICT:
        _write_around(at, option, holder)
    while part < whole.end:
        count = tokens[part].step if whole.kind >= PILE else 1
        found = part if place <= index < place + count else 0
        if whole.kind == outline.DICT:
            found = tokens[part + 1].end if tokens[part + 1].key == wanted.key else 0
        if found and whole.kind < PILE and (home := state.homes[found]) != NOWHERE:
            if whole.kind == outline.DICT and tokens[found].kind == PILE and _is_stock(found, kind_at(at)):
                _write_stock(found, child(option, nodes.THING, state.nodes[home].generic))
            else:
                _write_thing(found, option, home)
        elif found and tokens[found].kind == CARDS and whole.value & SHOWS_PLACES:
            card = state.cards[tokens[found].value + index - place]
            add_with_traits(child(child(option, nodes.THING, state.nodes[holder].generic), nodes.IS, card.kind))
        part, place = tokens[part].end, place + count


@apart
def _write_around(at: int, option: int, holder: int) -> None:
    """What lies on and next to the square that the tuple names, in a dict, a set or a list of lists."""
    tokens, board = account().tokens, features().nodes[holder].token
    if (first := _square_in(at)) == 0:
        return
    row, column, part, place = tokens[first].value, tokens[first + 1].value, board + 1, 0
    while part < tokens[board].end:
        if tokens[board].kind == outline.LIST:
            cell = part + 1
            for across in range(
                tokens[part].value if tokens[part].kind == outline.LIST and -1 <= place - row <= 1 else 0
            ):
                _write_square(cell, option, holder, place - row, across - column)
                cell = tokens[cell].end
        elif tokens[key := part + (tokens[board].kind == outline.DICT)].end == key + 3 and _square_in(key) != 0:
            down, across = add_words(tokens[key + 1].value, -row), add_words(tokens[key + 2].value, -column)
            # An option that is a dict's very key has its value already.
            if key == part or tokens[key].key != tokens[at].key:
                _write_square(key + 3 if key > part else 0, option, holder, down, across)
        part, place = tokens[part].end, place + 1


@shared
def _square_in(at: int) -> int:
    """The first of two numbers that follow each other in a tuple, or 0."""
    tokens, part = account().tokens, at + 1
    while tokens[at].kind == outline.TUPLE and part + 1 < tokens[at].end:
        if tokens[part].kind == outline.NUMBER and tokens[part + 1].kind == outline.NUMBER:
            return part
        part = tokens[part].end
    return 0


@shared
def _write_square(at: int, option: int, holder: int, down: int, across: int) -> None:
    """A set has nothing there, and `at` is 0."""
    if (down == 0 and -1 <= across <= 1) or (across == 0 and -1 <= down <= 1):
        state, node = features(), option if down == across else child(option, nodes.BESIDE, int(down != 0))
        if at == 0:
            add_child(node, nodes.SAME_AS, holder, 1.0)
        elif (home := state.homes[at]) != NOWHERE:
            _write_thing(at, node, home)
            if account().tokens[at].kind == outline.NUMBER and _is_countable(at):
                # The sum of two neighbours' numbers would not tell what each is.
                add_child(child(node, nodes.THING, state.nodes[home].generic), nodes.EQUALS, kind_at(at), 1.0)


def _write_list(at: int, node: int, owner: int, is_home: bool) -> None:
    state, tokens = features(), account().tokens
    held, count = state.nodes[node], tokens[at].value
    is_by_seat, is_by_team = held.is_by_seat and count == state.players, held.is_by_team and count == state.teams
    part, total = at + 1, 0.0
    if not is_by_seat and not is_by_team:
        add_child(node, nodes.SIZE, 0, float(count))
    for place in range(count):
        if is_by_seat:
            item = child(node, nodes.OF_SEAT, relative(place))
            write(part, item, place if owner == NO_SEAT else owner, is_home)
        elif is_by_team:
            write(part, item := _of_team(node, place), owner, is_home)
        else:
            item = child(node, nodes.INDEX, place) if place < _MOST_INDEXES else child(node, nodes.REST, 0)
            write(part, item, owner, is_home)
        if held.has_bag and not is_hidden(item):
            if _is_countable(part):
                add_child(node, nodes.HAS, kind_at(part), 1.0)
            total += _number_at(part) if tokens[part].kind <= outline.REAL else 0.0
            if place == count - 1 and tokens[part].kind != outline.OBJECT and not any_part_changes(part):
                write(part, child(node, nodes.LAST, 0), owner, False)
        part = tokens[part].end
    if total != 0:
        add_child(node, nodes.TOTAL, 0, total)


@shared
def any_part_changes(at: int) -> bool:
    """Whether it is more than a plain value, so that its key might tell of what is hidden in it."""
    tokens = account().tokens
    for part in range(at, tokens[at].end):
        kind = tokens[part].kind
        if kind > outline.CONSTANT and kind != outline.TUPLE and (kind != outline.OBJECT or part != at):
            return True
    return False


def _is_countable(at: int) -> bool:
    token = account().tokens[at]
    if token.kind == outline.NUMBER:
        return -_MOST_IN_A_BAG <= token.value <= _MOST_IN_A_BAG
    return token.kind not in (outline.REAL, outline.OBJECT) and not any_part_changes(at)


def _write_members(at: int, node: int, owner: int, is_home: bool) -> None:
    state, tokens = features(), account().tokens
    part, is_dict = at + 1, tokens[at].kind == outline.DICT
    while part < tokens[at].end:
        key = tokens[member := part + is_dict]
        if state.nodes[node].is_by_seat and key.kind == outline.NUMBER and 0 <= key.value < state.players:
            add_child(node, nodes.IS_SEAT, relative(key.value), 1.0)
            entry, its_owner = child(node, nodes.OF_SEAT, relative(key.value)), key.value if owner == NO_SEAT else owner
        elif is_dict and state.nodes[node].is_by_team and key.kind == outline.NUMBER and 0 <= key.value < state.teams:
            entry, its_owner = _of_team(node, key.value), owner
        else:
            kind = kind_at(member) if key.key != 0 else NOWHERE
            add_child(node, nodes.HAS, kind, 1.0)
            entry, its_owner = child(node, nodes.KEY, kind) if is_dict else NOWHERE, owner
            if is_dict and is_home and owner == NO_SEAT and not is_hidden(entry) and _is_stock(key.end, kind):
                state.nodes[entry].token_stamp, state.nodes[entry].token = state.view_stamp, key.end
                state.homes[key.end], part = entry, tokens[part].end
                _write_stock(key.end, entry)
                continue
        if is_dict:
            write(key.end, entry, its_owner, is_home)
        part = tokens[part].end


@shared
def _is_stock(at: int, kind: int) -> bool:
    """Whether it is an open pile of nothing but copies of the card that it goes by. Then its size tells all."""
    state, pile, run = features(), account().tokens[at], account().tokens[at + 1]
    if pile.kind != PILE or state.is_released or pile.value >> FIRST_VIEWER_BIT or pile.end != at + 2:
        return False
    others = int(run.kind != CARDS)
    for place in range(run.value, run.value + run.step):
        others |= state.cards[place].kind ^ kind
    return others == 0


@shared
def _write_stock(at: int, node: int) -> None:
    add_child(node, nodes.SIZE, 0, float(account().tokens[at + 1].step))


def _write_record(at: int, node: int, owner: int, is_home: bool) -> None:
    state, tokens = features(), account().tokens
    record = child(node, nodes.CLASS, tokens[at].value)
    if state.nodes[record].is_value and not any_part_changes(at):
        kind = kind_at(at)
        is_card = state.nodes[kind].code != 0
        if is_card or not state.is_released:
            add_child(node, nodes.EQUALS, kind, 1.0)
        if is_card and state.is_released:
            return
    add(record, 1.0)
    part, place = at + 1, 0
    while part < tokens[at].end:
        is_field = tokens[at].kind == outline.OBJECT
        step = child(record, nodes.FIELD, tokens[part].step) if is_field else child(record, nodes.INDEX, place)
        write(part, step, owner, is_home)
        part, place = tokens[part].end, place + 1
    if state.is_released:
        add_child(record, nodes.SIZE, 0, float(place))


def _write_pile(at: int, node: int, owner: int, is_home: bool) -> None:
    state, tokens = features(), account().tokens
    pile, part, count = tokens[at], at + 1, 0
    places = state.nodes[node].places if pile.value & SHOWS_PLACES else 0
    # The top card of a whole hand means nothing.
    has_top = pile.kind == PILE and pile.value & SHOWS_PLACES and (places or pile.value >> FIRST_VIEWER_BIT == 0)
    if owner == NO_SEAT:
        owner = (pile.value >> FIRST_VIEWER_BIT) - 1
    if is_home and pile.kind == PILE:
        state.owners[at] = owner
    totals = owners_node(owner) if is_home and pile.kind == PILE else NOWHERE
    while part < pile.end:
        run = tokens[part]
        if run.kind == CARDS:
            add_cards(node, run.value, run.step)
            if totals != NOWHERE:
                add_cards(totals, run.value, run.step)
            for each in range(min(run.step, places - count)):
                _write_card(part, run.value + each, child(node, nodes.PLACE, count + each), pile.kind == DICE, is_home)
            if run.end == pile.end and has_top:
                add_with_traits(child(child(node, nodes.TOP, 0), nodes.IS, state.cards[run.value + run.step - 1].kind))
        part, count = run.end, count + run.step
    add_child(node, nodes.SIZE, 0, float(count))


def _write_card(run: int, at: int, place: int, is_die: bool, is_home: bool) -> None:
    state, card = features(), features().cards[at]
    if is_die:
        add(place, state.nodes[card.kind].number)
    elif state.is_released:
        state.needs_cpython |= card.code == 0
        add(place, float(card.code))
    elif account().tokens[run].end > run + 1:
        write(run + 1, place, NO_SEAT, is_home)
    else:
        add_with_traits(child(place, nodes.IS, card.kind))


@shared
def owners_node(owner: int) -> int:
    is_counted = owner != NO_SEAT and features().counts_owners
    return child(nodes.OWNERS, nodes.OF_SEAT, relative(owner)) if is_counted else NOWHERE
