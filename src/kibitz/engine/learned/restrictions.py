"""Restricted play (Jaffe and others, 2012): a seat is barred from a subject, or owes it. Both engines run this source.

A seat that owes a subject must take it once. It learns of a restriction only when the subject is first on offer. Until
then its game is the same as without it, so the two can be compared in just the games in which it mattered.
"""

from kibitz.engine.core.streams import first_state, scramble
from kibitz.engine.learned import journal
from kibitz.engine.learned.records import (
    BARRED,
    FREE,
    MOST_BARS,
    NO_FORK,
    OFFERED,
    OWED,
    SKIPPED,
    Standing,
    decision_in_hand,
    learned_table,
)
from kibitz.engine.observation.features.nodes import add_to_row
from kibitz.rules.dialect import add_words, apart, shared, shift_word


@apart
def begin_game(number: int, players: int) -> None:
    table = learned_table()
    table.game, table.stamp, table.tried_side, table.fork_at = number, table.stamp + 1, SKIPPED, NO_FORK
    for seat in range(players):
        table.seats[seat].bar_count = 0
    table.is_skipped = table.is_noted = False
    if table.has_orders:
        order = table.orders[number - table.first_game]
        table.tried_side, table.fork_at, table.fork_option = order.side, order.fork_at, order.fork_option
        table.is_skipped = order.side == SKIPPED


@shared
def show_bars(seat: int) -> None:
    """As a part of its view."""
    table = learned_table()
    for at in range(table.seats[seat].bar_count):
        add_to_row(table.row, table.seats[seat].bar_columns[at], 1.0)


@apart
def narrow(seat: int) -> None:
    """Drop from the decision in hand the options that the seat may not take, unless that would leave none."""
    table, decision, owed, allowed = learned_table(), decision_in_hand(), 0, 0
    for option in range(decision.options):
        state = _meet(seat, table.subjects[option]).state
        owed = table.subjects[option] if owed == 0 and state == OWED else owed
        allowed += state != BARRED
    table.is_narrowed = owed != 0 or 0 < allowed < decision.options
    if not table.is_narrowed:
        return
    source = target = decision.inputs
    kept = 0
    for option in range(decision.options):
        subject, size = table.subjects[option], decision.terms[source] + 1
        if subject == owed if owed != 0 else _standing(seat, subject).state != BARRED:
            for at in range(size):
                decision.terms[target + at] = decision.terms[source + at]
            table.places[kept], kept, target = option, kept + 1, target + size
        source += size
    decision.options, decision.length = kept, target
    _standing(seat, owed).state = FREE


@shared
def _standing(seat: int, subject: int) -> Standing:
    table = learned_table()
    return table.standings[seat * (table.subject_count + 1) + subject]


@shared
def _meet(seat: int, subject: int) -> Standing:
    table, standing = learned_table(), _standing(seat, subject)
    if subject != 0 and standing.stamp != table.stamp:
        holder, table.met = table.seats[seat], table.met + 1
        given = table.given[subject]
        state = given.tried if holder.side == table.tried_side else given.others
        standing.stamp, standing.state = table.stamp, state if table.bar_chance == 0 else _drawn(holder.side, subject)
        if standing.state == BARRED and holder.bar_count < MOST_BARS:
            holder.bar_columns[holder.bar_count] = given.column
            holder.bar_count += 1
        journal.write(OFFERED, seat, subject)
    return standing


def _drawn(side: int, subject: int) -> int:
    """In training. Every other game has no restrictions, and partners have the same."""
    table = learned_table()
    of_game = first_state(table.luck, table.game, 0)
    fraction = shift_word(scramble(add_words(of_game, subject * 64 + side)), 11) * 2.0**-53
    if of_game & 1 or fraction >= 1.5 * table.bar_chance:
        return FREE
    return BARRED if fraction < table.bar_chance else OWED


@shared
def is_at_fork() -> bool:
    """Whether the choice in hand is to go another way, and with other luck from here on."""
    return learned_table().choices == learned_table().fork_at


@shared
def luck_after_fork() -> int:
    return first_state(learned_table().luck, learned_table().game, 0)
