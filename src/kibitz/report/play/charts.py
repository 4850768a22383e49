"""The chart of a review."""

import altair as alt

from kibitz.analysis.playtest.review import Review
from kibitz.report.formats.charts.base import Chart, plot
from kibitz.report.formats.charts.estimates import Measure, curves
from kibitz.report.formats.charts.labels import figures, tip
from kibitz.report.formats.charts.theme import RED
from kibitz.rules.phrases import counted


def review_chart(result: Review) -> Chart:
    is_share = not result.is_for_score
    rows = [{"x": each.number, **figures(each.value, percent=is_share)} for each in result.moments]
    title = "Chance of winning" if is_share else "Final score to expect"
    how = "at random" if result.playout == "random" else f"as {result.playout} does"
    note = f"After each of the seat's choices, from what it knew, if every seat then played {how}. "
    note += f"Each point rests on {counted(result.games, 'game')}, and the band is its interval."
    measure = Measure(title, result.level, is_share)
    chart = curves(rows, "Choice", measure, title=title, note=note, domain=(0, 1) if is_share else None)
    costly = [{"x": each.number} for each in result.mistakes]
    lines = plot(costly).mark_rule(color=RED, strokeDash=[4, 3], strokeWidth=1.5)
    chart.layer = [*chart.layer, *[lines.encode(x=alt.X("x:Q"), tooltip=[tip("x", "A costly choice")])] * bool(costly)]
    return chart
