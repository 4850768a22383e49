"""The chart of `learn`."""

from kibitz.analysis.learn import Learning
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, curves
from kibitz.report.formats.charts.labels import figures, lines_show
from kibitz.report.formats.charts.settings import MOST_SERIES


def charts(result: Learning) -> list[Chart]:
    is_share, is_opposed = result.played_for == "win", result.even_share is not None
    rows = [
        {"x": point.decisions / 1e6, "series": each.agent, **figures(estimate, percent=is_share)}
        for point in result.curve
        for each in point.against[: MOST_SERIES if is_opposed else 1]
        if (estimate := each.win if is_share else each.score)
    ]
    if not rows:
        return []
    line = (result.even_share, "Even share") if result.even_share and is_share else None
    if not is_opposed:
        theirs = ((each.agent_win if is_share else each.agent_score, each.agent) for each in result.curve[-1].against)
        marks = [(estimate.mean, name) for estimate, name in theirs if estimate]
        line = (min if result.lowest_wins and not is_share else max)(marks, default=None)
    note = f"Fresh games, from every place in turn. {lines_show(result.level, 'Bands')}"
    return [
        curves(
            rows,
            "Millions of decisions learned from",
            Measure("Win share" if is_share else "Mean score", result.level, percent=is_share),
            title=f"{result.game}: how the player learned",
            note=note + (f" Dashed: {line[1].lower() if is_opposed else line[1]}." if line else ""),
            line=line,
            series="Against" * is_opposed,
        )
    ]
