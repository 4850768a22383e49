"""Tells cards from the other rows of a table: totals, headings and notes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from kibitz.rules.card_edits.cards import NAME_FIELDS
from kibitz.rules.decks.card_table import CardColumn, CardTable
from kibitz.rules.decks.grid import SheetRow, the_same_for, written
from kibitz.rules.decks.numbers import is_word
from kibitz.rules.decks.summary_signs import SummaryFinder, Verdict

# Whether rows are summaries, by their names or their numbers.
Answers: TypeAlias = Mapping[str | int, bool]

_MARK_IT = "To mark a heading or a note, start it with '# '."
_NAME_THEM = "If this row is a card, name the columns in a row above it."


def only_cards(table: CardTable, count: CardColumn | None, totals: bool | Answers | None) -> CardTable:
    unused = {row.number: row for row in table.rows if _is_unused(table, row)}
    table.grid.leave_out([*unused.values()], "it holds only zeros and empty tick boxes", "Clear it if it is no card.")
    rows, bare = _without_notes(table, [row for row in table.rows if row.number not in unused], count)
    cards = _without_summaries(replace(table, rows=rows), count, totals)
    kept = [row for row in cards if row.number in bare]
    table.grid.warn_of_rows(kept, "was read as a card, though the rest of its row is empty", _MARK_IT)
    if not cards:
        raise table.grid.error(table.header, "there are no cards below this header", _NAME_THEM)
    return replace(table, rows=cards)


def _is_unused(table: CardTable, row: SheetRow) -> bool:
    """Tick boxes and formulas often run on below the last card."""
    cells = [row[column.index] for column in table.columns]
    return "" in cells[:1] and all(written(cell).upper() in ("", "0", "FALSE") for cell in cells)


def _without_notes(table: CardTable, rows: list[SheetRow], count: CardColumn | None) -> tuple[list[SheetRow], set[int]]:
    """A lone piece of text is no card if it has no count, or if it stands apart below the table.

    Gives the other rows, and the numbers of those among them that may still be headings.
    """
    full = [row for row in rows if len(row.filled) > 1]
    if not full:
        return rows, set()
    kept: list[SheetRow] = []
    notes, bare = [], set()
    for row in rows:
        is_lone = len(row.filled) == 1 and is_word(row[row.filled[0]])
        is_apart = row.number > full[-1].number and row.number > kept[-1].number + 1
        is_narrow = is_lone and len(table.columns) > 2
        if (is_lone and is_apart) or (is_narrow and count is not None):
            notes.append(row)
            continue
        if is_narrow:
            bare.add(row.number)
        kept.append(row)
    table.grid.leave_out(notes, "it seems a heading or a note", f"If it is a card, fill in its other cells. {_MARK_IT}")
    return kept, bare


def _without_summaries(table: CardTable, count: CardColumn | None, totals: bool | Answers | None) -> list[SheetRow]:
    answers = totals if isinstance(totals, Mapping) else {}
    finder = SummaryFinder(table, count)
    found: dict[Verdict, dict[int, SheetRow]] = {verdict: {} for verdict in Verdict}
    names = [column.index for column in table.columns if column.field in NAME_FIELDS]
    for place, row in enumerate(table.rows):
        # A row's label is its first word, which is not its name if a column such as Type comes first.
        keys: list[str | int] = [row.number, *(written(row[index]) for index in names), finder.labels[place].text]
        answer = next((answers[each] for each in keys if each in answers), None)
        verdict = finder.judge(place, expects_total=totals is True and not found[Verdict.SUMMARY])
        if answer is not None:
            verdict = Verdict.SUMMARY if answer else Verdict.CARD
        elif totals is False:
            verdict = Verdict.ODD_CARD if verdict == Verdict.SUMMARY else Verdict.CARD
        elif totals is True and verdict == Verdict.DOUBT:
            verdict = Verdict.SUMMARY
        finder.record(row, verdict)
        # A row that the caller left out by its name needs no warning. A number may have come to mean another row.
        if not answer or row.number in answers:
            found[verdict][place] = row
    card_names = {finder.labels[place].text for place in found[Verdict.CARD]} | {""}

    def key(place: int) -> str | int:
        name = finder.labels[place].text
        return table.rows[place].number if name in card_names else name

    def option(verdict: Verdict, is_summary: bool) -> str:
        """What to pass to settle the first row that has this verdict, and to leave the others as they are."""
        settled = dict.fromkeys(map(key, found[Verdict.SUMMARY]), True) if totals is True else dict(answers)
        return f"totals={settled | {key(min(found[verdict])): is_summary}}"

    if doubts := [*found[Verdict.DOUBT].values()]:
        is_simple = totals is None and len(doubts) == 1
        leave = "totals=True" if is_simple else option(Verdict.DOUBT, True)
        keep = "totals=False" if is_simple and not found[Verdict.SUMMARY] else option(Verdict.DOUBT, False)
        raise table.grid.error(
            doubts[0],
            f"{doubts[0].title} could be a card or a row of totals, averages or the like",
            f"Pass {leave} to leave it out, or {keep} to keep it.",
            f"{the_same_for(doubts[1:])} If none of these is a card, pass totals=True." if doubts[1:] else "",
        )
    if summaries := [*found[Verdict.SUMMARY].values()]:
        leave, keep = option(Verdict.SUMMARY, True), option(Verdict.SUMMARY, False)
        fix = f"If it is a card, pass {keep}. If not, {leave} confirms it."
        table.grid.leave_out(summaries, "it seems a row of totals, averages or the like", fix)
    elif totals is True:
        fix = 'If there is one, give its name, as in totals={"All": True}. If not, do not pass totals.'
        table.grid.warn(None, "no row looks like one of totals, so every row was read as a card", fix)
    if odd := [*found[Verdict.ODD_CARD].values()]:
        fix = f"Pass {option(Verdict.ODD_CARD, True)} to leave it out, or {option(Verdict.ODD_CARD, False)} to keep it."
        table.grid.warn_of_rows(odd, "was read as a card, though it may be a row of totals, averages or the like", fix)
    return finder.cards
