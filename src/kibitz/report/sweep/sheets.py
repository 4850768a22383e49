"""The sheets of `sweep`."""

from collections.abc import Iterator

from kibitz.analysis.sweep import Sweep
from kibitz.analysis.variants.figures import TALLY
from kibitz.analysis.variants.grid import label_of
from kibitz.analysis.variants.rows import Row, readings
from kibitz.report.formats.records import setting
from kibitz.report.formats.role_tables import matchup_records
from kibitz.report.formats.sheets import Record, Sheet, fields, figure, interval, sheets_from

_ENDINGS = ("", "_low", "_high", "_sd", "_change", "_change_low", "_change_high")


def sheets(result: Sweep) -> list[Sheet]:
    run = fields(result, "game", "games", "interrupted", "seed", "engine", "level", "agents")
    matchups = (each for row in result.rows for each in matchup_records(row.roles, setting=label_of(row.set)))
    return sheets_from(rows=_rows(result.rows), run=[run], matchups=matchups)


def _rows(rows: list[Row]) -> Iterator[Record]:
    """One for each setting, with the columns of each figure and of its change from the first."""
    found, names = readings(rows), {}
    taken = {"games", "unfinished", "mean"}
    for each in found:
        is_taken = each.kind == TALLY and any(each.name + ending in taken for ending in _ENDINGS)
        names[each] = f"tally:{each.name}" if is_taken else each.name
        taken |= {names[each] + ending for ending in _ENDINGS}
    for place, row in enumerate(rows):
        record = setting(row.set, taken) | fields(row, "games", "unfinished")
        for each, column in found.items():
            reading, name = column[place], names[each]
            record |= figure(name, reading.value) if reading and reading.value else interval(name, None)
            record |= interval(f"{name}_change", reading.difference if reading else None)
        yield record
