"""Notes what happens in games between learned players, for the analyses. Both engines run this source."""

from kibitz.engine.learned.records import CHOSE, ENDED, MOST_NOTES, learned_table
from kibitz.rules.dialect import shared


@shared
def begin_game(number: int) -> None:
    journal = learned_table().journal
    # A game that is begun again, with more memory or in CPython, takes the place of its first try.
    if journal.used > journal.latest_game and journal.notes[journal.latest_game].game == number:
        journal.used = journal.latest_game
    journal.latest_game = journal.used


@shared
def write(kind: int, seat: int, subject: int) -> None:
    table = learned_table()
    if table.is_journaled and table.journal.used < MOST_NOTES:
        note = table.journal.notes[table.journal.used]
        note.kind, note.game, note.seat, note.subject = kind, table.game, seat, subject
        note.options, note.index, note.value, note.score = 0, 0, 0.0, 0.0
        table.journal.used += 1


@shared
def write_choice(seat: int, subject: int, options: int, index: int, value: float) -> None:
    write(CHOSE, seat, subject)
    note = learned_table().journal.notes[learned_table().journal.used - 1]
    note.options, note.index, note.value = options, index, value


@shared
def write_result(seat: int, share: float, score: float) -> None:
    write(ENDED, seat, 0)
    note = learned_table().journal.notes[learned_table().journal.used - 1]
    note.value, note.score = share, score
