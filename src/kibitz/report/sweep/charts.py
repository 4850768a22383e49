"""The charts of `sweep`."""

from kibitz.analysis.stats.estimates import Estimate
from kibitz.analysis.sweep import Sweep
from kibitz.analysis.variants.figures import ROLE, SCORE, TIED, WIN, Figure
from kibitz.analysis.variants.grid import label_of
from kibitz.report.formats.charts import settings
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure
from kibitz.report.formats.charts.labels import lines_show, side_name, who_played
from kibitz.report.sweep.text import Readings, groups, shown_readings
from kibitz.rules.phrases import counted, listed

_SAME = Estimate(0.0, 0.0, 0.0)
_TITLES = {WIN: "Win share", ROLE: "Win share of each role", SCORE: "Mean score", TIED: "Share of tied games"}


def charts(result: Sweep) -> list[Chart]:
    found = shown_readings(result.rows)
    main, *others = groups(found)
    drawn = [_chart(result, found, main), *(_chart(result, found, group) for group in others)]
    if any(each and each.difference for figure in main for each in found[figure]):
        drawn.insert(1, _chart(result, found, main, of_changes=True))
    return drawn


def _series(figure: Figure) -> str:
    return figure.role[1] if figure.kind == ROLE else side_name(figure.seats) if figure.seats else ""


def _chart(result: Sweep, found: Readings, group: list[Figure], of_changes: bool = False) -> Chart:
    first, across = group[0], settings.across_of([row.set for row in result.rows])
    if first.kind == WIN and len(group) == 2 and len(result.varied) > 1:
        group = group[:1]  # the other side has the rest
    points = [
        settings.Point(row.set, _series(figure), estimate)
        for figure in group
        for row, reading in zip(result.rows, found[figure], strict=True)
        if reading and (estimate := (reading.difference if row.difference else _SAME) if of_changes else reading.value)
    ]
    values = _TITLES.get(first.kind, f"{first.name} per game")
    title, line = f"{result.game}: {values[0].lower()}{values[1:]} by {listed(result.varied)}", None
    sides = {len(row.teams or row.seats) for row in result.rows}
    if of_changes:
        title, values = f"Change from {label_of(result.rows[0].set)}", f"Change in {values.lower()}"
        values = (
            "Change in the gap from an even share" if first.kind == WIN and first.seats and len(sides) > 1 else values
        )
        line = 0.0, "No change"
    elif first.kind == WIN and first.seats and len(sides) == 1:
        line = 1 / sides.pop(), "Fair share"
    note = (
        f"{counted(result.games, 'game')} for each setting, on the same dice and deals. {who_played(result.agents)} "
        f"{lines_show(result.level, 'Bands' if across else 'Lines')}{f' Dashed: {line[1].lower()}.' if line else ''}"
    )
    measure = Measure(values, result.level, percent=first.is_share)
    return settings.chart(points, across, measure, title=title, note=note, line=line)
