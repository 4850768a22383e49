"""Turns the features that have just been written into the terms of a decision. Both engines run this source."""

from kibitz.compiler.outline import MOST_TOKENS
from kibitz.engine.learned.records import (
    KNOWN_BITS,
    LOGGED_TERMS,
    MOST_KNOWN_TERMS,
    SPARE_WORDS,
    FeatureLog,
    KnownOption,
    decision_in_hand,
    learned_table,
)
from kibitz.engine.observation.features.nodes import features
from kibitz.players.learned.network import INPUT_BIAS, Network, encode, encode_likenesses
from kibitz.players.learned.rows import LANES, clear_row, lowest_bit, nonzero_lanes, single_at, term
from kibitz.rules.dialect import add_words, apart, multiply_words, rare, shared, shift_word
from kibitz.rules.table import current


def too_large() -> None:
    current.account.refuse_large_position()


@apart
def begin_decision(network: Network, seat: int) -> None:
    table, decision = learned_table(), decision_in_hand()
    if features().length >= MOST_TOKENS:
        too_large()
    if table.is_logging:
        _log_view()
    terms, codes, row, at = decision.terms, network.inputs, table.row, 1
    terms[0] = term(INPUT_BIAS, 1.0)
    # In the order of the columns, which tells nothing of how hidden cards lie.
    for first in range(0, table.columns, LANES):
        lanes = nonzero_lanes(add_words(row, multiply_words(first, 4)))
        while lanes != 0:
            column = add_words(first, lowest_bit(lanes))
            place, lanes = add_words(row, multiply_words(column, 4)), lanes & add_words(lanes, -1)
            at = encode(codes[column], single_at(place), terms, at)
    decision.seat, decision.inputs, decision.length, decision.options = seat, at, at, 0


@apart
def add_likenesses(network: Network, start: int) -> None:
    """To the latest option, which begins there."""
    decision = decision_in_hand()
    if decision.length > SPARE_WORDS // 2:
        too_large()
    view, first = learned_table().row, add_words(start, 1)
    decision.length = encode_likenesses(network.joins, network.traits, view, decision.terms, first, decision.length)
    decision.terms[start] = decision.length - first


@shared
def clear_view() -> None:
    table = learned_table()
    for first in range(0, table.columns, LANES):
        clear_row(LANES, add_words(table.row, multiply_words(first, 4)))


@shared
def _known(key: int) -> KnownOption:
    return learned_table().known_options[shift_word(key, 64 - KNOWN_BITS)]


@shared
def add_known_option(key: int) -> bool:
    """False if it has to be written."""
    known, decision = _known(key), decision_in_hand()
    if known.key != key:
        return False
    start, count = decision.length, known.count
    decision.terms[start], learned_table().subjects[decision.options] = count, known.subject
    for at in range(count):
        decision.terms[add_words(add_words(start, 1), at)] = known.terms[at]
    decision.length, decision.options = add_words(add_words(start, 1), count), add_words(decision.options, 1)
    return True


@apart
def add_written_option(network: Network, key: int, subject: int) -> None:
    """With a key that is not 0, it is kept if it can be. With no subject, it has the first that is in its features."""
    state, decision, is_logging = features(), decision_in_hand(), learned_table().is_logging
    if decision.length + 2 * state.entry_count > SPARE_WORDS // 2:
        too_large()
    if is_logging:
        _log_option()
    for entry in range(state.entry_count if learned_table().subject_count else 0):
        subject = subject or state.nodes[state.entries[entry].node].subject
    start, at, learned_table().subjects[decision.options] = decision.length, decision.length + 1, subject
    for entry in range(state.entry_count):
        if (value := state.entries[entry].value) != 0.0:
            at = encode(
                network.traits[max(state.nodes[state.entries[entry].node].column, 0)], value, decision.terms, at
            )
    decision.terms[start] = count = at - start - 1
    decision.length, decision.options, state.entry_count = at, decision.options + 1, 0
    if key != 0 and count <= MOST_KNOWN_TERMS and not state.is_linked and not is_logging:
        known = _known(key)
        known.key, known.subject, known.count = key, subject, count
        for place in range(count):
            known.terms[place] = decision.terms[start + 1 + place]


@rare
def _log_view() -> None:
    table = learned_table()
    table.logged, table.tokens = table.logged + 1, table.tokens + features().length
    if table.views.length < LOGGED_TERMS:
        _log(table.views, 0)
        for first in range(0, table.columns, LANES):
            lanes = nonzero_lanes(table.row + 4 * first)
            while lanes != 0:
                column, lanes = first + lowest_bit(lanes), lanes & add_words(lanes, -1)
                if column > 0:
                    _log(table.views, term(column, single_at(table.row + 4 * column)))


@rare
def _log_option() -> None:
    table, state = learned_table(), features()
    # One that has to be written every time costs more.
    table.traits += (state.entry_count + 1) * (2 if state.is_linked else 1)
    if table.options.length < LOGGED_TERMS:
        _log(table.options, 0)
        _log(table.view_of_option, table.logged - 1)
        for at in range(state.entry_count):
            if (column := state.nodes[state.entries[at].node].column) > 0 and state.entries[at].value != 0.0:
                _log(table.options, term(column, state.entries[at].value))


@shared
def _log(log: FeatureLog, word: int) -> None:
    log.terms[log.length] = word
    log.length += 1
