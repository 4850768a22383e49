"""The tables of `sweep`."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import RenderableType

from kibitz.analysis.stats.estimates import stretched
from kibitz.analysis.sweep import Sweep
from kibitz.analysis.variants.figures import DECISIONS, ROLE, SCORE, TALLY, TIED, WIN, Figure
from kibitz.analysis.variants.grid import label_of, value_text
from kibitz.analysis.variants.rows import Reading, Row, readings
from kibitz.report.formats.headings import prior_note, variants_heading
from kibitz.report.formats.numbers import cells, interval_header
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.rules.phrases import counted

Readings = Mapping[Figure, Sequence[Reading | None]]

_MOST_TALLIES = 4
_MOST_SETTINGS = 40  # with more, only the main table is shown
_TITLES = {WIN: "Wins", ROLE: "Wins", SCORE: "Score", TIED: "Tied"}


@printed
def show(result: Sweep) -> Iterator[RenderableType]:
    rows, found = result.rows, shown_readings(result.rows)
    yield variants_heading(
        result,
        f"{result.game}: {counted(len(rows), 'setting')}, {counted(result.games, 'game')} each",
        f"Each change is from {label_of(rows[0].set)}, on the same dice and deals." * (len(rows) > 1),
        "A win share's change is that of its gap from the even share." * (len(set(map(even_share, rows))) > 1),
        prior_note(result.prior),
        "Interrupted: these are the settings played so far." * result.interrupted,
    )
    main, *others = groups(found)
    shown = others if len(rows) <= _MOST_SETTINGS else []
    spare_tallies = max(sum(figure.kind == TALLY for figure in found) - _MOST_TALLIES, 0)
    for group in [main, *shown]:
        yield _table(result, {figure: found[figure] for figure in group})
    if left_out := sum(map(len, others)) - sum(map(len, shown)) + spare_tallies:
        yield paragraph(f"--csv and --json have {counted(left_out, 'more figure')}.")
    if unfinished := [(label_of(row.set), f"{row.unfinished:,}") for row in rows if row.unfinished]:
        yield table(["Left out of the figures", "Unfinished games"], unfinished)


def even_share(row: Row) -> float:
    return 1 / len(row.teams or row.seats)


def shown_readings(rows: list[Row]) -> Readings:
    """With more seats every share falls, which is no news. Nor is how often a role is dealt."""
    roles = {name for row in rows for name in row.roles}
    found = {
        figure: column
        for figure, column in readings(rows).items()
        if figure.kind != TALLY or figure.label.partition("[")[0] not in roles
    }
    for figure, column in found.items():
        for place, (row, reading) in enumerate(zip(rows, column, strict=True)):
            if reading and reading.difference and _is_contested(figure, row):
                change = stretched(reading.difference, 1, even_share(rows[0]) - even_share(row))
                column[place] = reading._replace(difference=change)
    return found


def _is_contested(figure: Figure, row: Row) -> bool:
    return not row.roles[figure.role[0]].together if figure.kind == ROLE else figure.kind == WIN and bool(figure.seats)


def groups(found: Readings) -> list[list[Figure]]:
    """The figures to show, the main ones first, in groups of one scale. Of many tallies, those that moved most."""
    by_kind = [[figure for figure in found if figure.kind == kind] for kind in (WIN, ROLE, SCORE)]
    plain = [figure for figure in found if figure.kind in (TIED, DECISIONS) and _occurs(found[figure])]
    tallies = [figure for figure in found if figure.kind == TALLY]
    kept = sorted(tallies, key=lambda figure: -_movement(found[figure]))[:_MOST_TALLIES]
    return [*filter(None, by_kind), *([figure] for figure in plain), *([each] for each in tallies if each in kept)]


def _occurs(column: Sequence[Reading | None]) -> bool:
    return any(each and each.value and each.value.mean for each in column)


def _movement(column: Sequence[Reading | None]) -> float:
    changes = [each.difference for each in column if each and each.difference]
    return max((abs(each.mean) / (each.high - each.low) for each in changes if each.low < each.high), default=0.0)


def _table(result: Sweep, found: Readings) -> RenderableType:
    first, interval = next(iter(found)), interval_header(result.level)
    lines = [
        (place, figure, reading)
        for place in range(len(result.rows))
        for figure, column in found.items()
        if (reading := column[place])
    ]
    values = cells([reading.value for *_, reading in lines], first.is_share)
    changes = cells([reading.difference for *_, reading in lines], first.is_share, is_change=True)
    has_gaps = all(_is_contested(figure, result.rows[place]) for place, figure, _ in lines)
    has_sides, body, latest = bool(first.seats) or first.kind == ROLE, [], None
    for (place, figure, reading), value, change in zip(lines, values, changes, strict=True):
        setting = [value_text(each) * (place != latest) for each in result.rows[place].set.values()]
        side = [figure.role[1] if figure.kind == ROLE else "+".join(map(str, figure.seats))] * has_sides
        gap = f"{100 * (reading.value.mean - even_share(result.rows[place])):+z.1f}" if reading.value else ""
        body.append([*setting, *side, *[gap] * has_gaps, *value, *change])
        latest = place
    whose = "Role" if first.kind == ROLE else "Seats" if len(first.seats) > 1 else "Seat"
    names = [*result.varied, *[whose] * has_sides]
    headers = [*names, *["From even"] * has_gaps, _TITLES.get(first.kind, first.name), interval, "Change", interval]
    return table(headers, body, words=len(names))
