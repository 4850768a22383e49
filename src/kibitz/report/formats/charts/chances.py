"""Exact figures as bars, with simulated ones on top where there are both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import altair as alt

from kibitz.analysis.stats.estimates import Estimate
from kibitz.report.formats.charts.base import axis, colours, distinct, layers, plot, titled
from kibitz.report.formats.charts.labels import estimate_tips, figures, label, text, tip
from kibitz.report.formats.charts.theme import BLACK, BLUE, ORANGE, ROW_HEIGHT, SKY

EXACT, SIMULATED = "exact", "simulated"

_MOST_BARS = 600
_ROOMY = 60  # bars, beyond which the marks on them must be small
_UNSEEN = 1e-3  # of the tallest bar


@dataclass(frozen=True, slots=True)
class ChanceBar:
    at: float
    exact: float
    simulated: Estimate | None = None


def visible(chances: Sequence[ChanceBar]) -> slice:
    """Without the far tails of a long list, whose bars would be too low to see."""
    least = _UNSEEN * max(each.exact for each in chances) * (len(chances) > _ROOMY)
    shown = [index for index, each in enumerate(chances) if each.exact >= least]
    return slice(shown[0], shown[-1] + 1)


def columns(
    chances: Sequence[ChanceBar],
    *,
    title: str,
    note: str,
    across: str,
    values: str,
    level: float | None = None,
    percent: bool = True,
    marked: tuple[float, str] | None = None,
) -> alt.LayerChart:
    """A bar at each value. `marked` is one to pick out, and what to call it."""
    span = chances[-1].at - chances[0].at
    if len(chances) > _MOST_BARS:
        stretches = groupby(chances, lambda each: (each.at - chances[0].at) / span * _MOST_BARS // 1)
        chances = [max(stretch, key=lambda each: each.exact) for _, stretch in stretches]
        note += " There are too many values to draw: each bar is the tallest of its neighbours."
    gap = max(min((b.at - a.at for a, b in pairwise(chances)), default=1), span / _MOST_BARS)
    is_roomy = span / gap < _ROOMY
    half = gap * (0.42 if is_roomy else 0.5)
    rows = [
        {"at": each.at, "left": each.at - half, "right": each.at + half, "exact": each.exact}
        | {"kind": marked[1] if marked and each.at == marked[0] else EXACT, "words": exactly(each.exact, percent)}
        | (figures(each.simulated, percent=percent) if each.simulated else {})
        for each in chances
    ]
    simulated = [{**row, "kind": SIMULATED} for row in rows if "mean" in row]
    paints = {EXACT: SKY if simulated else BLUE} | ({marked[1]: ORANGE} if marked else {})
    paints |= {SIMULATED: BLACK} if simulated else {}
    colour = colours("kind", list(paints), palette=list(paints.values()))
    tips = [tip("at", across, ",.12~r"), tip("words", values)]
    tips += estimate_tips("Simulated", level) if simulated and level else []
    is_whole = all(each.at % 1 == 0 for each in chances)
    ticks = axis(whole=is_whole)
    ticks.grid, ticks.tickCount, ticks.labelOverlap = False, min(math.ceil(span / gap) + 1, 16), True
    if gap != 1:
        # Vega's own ticks fall on round numbers, which may lie between the bars.
        places = round(span / gap) + 1
        ticks.values = [chances[0].at + gap * place for place in range(0, places, math.ceil(places / 16))]
    scale = alt.Scale(domain=[chances[0].at - 0.8 * gap, chances[-1].at + 0.8 * gap], nice=False)
    bars = plot(rows).mark_rect()
    bars = bars.encode(
        x=alt.X("left:Q", title=label(across), scale=scale, axis=ticks),
        x2="right:Q",
        y=alt.Y("exact:Q", title=label(values), axis=axis(percent=percent)),
        y2=alt.datum(0),
        color=colour,
        tooltip=tips,
    )
    if not simulated:
        return titled(layers(bars), title, note)
    base = plot(simulated).encode(x="at:Q", color=colour, tooltip=tips)
    whiskers = base.mark_rule(strokeWidth=1.4 if is_roomy else 0.6).encode(y="low:Q", y2="high:Q")
    dots = base.mark_point(filled=True, opacity=1, size=22 if is_roomy else 5).encode(y="mean:Q")
    return titled(layers(bars, whiskers, dots), title, note)


def bars(
    named: Sequence[tuple[str, float]], *, title: str, note: str, names: str, values: str, percent: bool = True
) -> alt.LayerChart:
    """A bar for each name, from the top down, with its figure at the end."""
    rows = [
        {"name": name, "exact": value, "end": max(value, 0), "words": exactly(value, percent)} for name, value in named
    ]
    order = alt.Scale(domain=[text(name) for name in distinct(rows, "name")], paddingInner=0.3)
    base = plot(rows).encode(
        y=alt.Y("name:N", title=label(names), scale=order), tooltip=[tip("name", names), tip("words", values)]
    )
    least, most = min(0, *(value for _, value in named)), max(0, *(value for _, value in named))
    room = most + (most - least or 1) * 0.25
    scale = alt.Scale(domain=[least, min(room, 1) if percent else room], nice=False)
    along = alt.X("exact:Q", title=label(values), scale=scale, axis=axis(percent=percent))
    # On a phone there is no room beyond a long bar.
    is_long, words = alt.datum.end > least + (scale.domain[1] - least) / 2, base.encode(x="end:Q", text="words:N")
    inside = words.mark_text(align="right", dx=-5, color="white").transform_filter(is_long)
    beyond = words.mark_text(align="left", dx=5).transform_filter(~is_long)
    marks = layers(base.mark_bar().encode(x=along), inside, beyond)
    return titled(marks, title, note, height=max(len(rows), 2) * ROW_HEIGHT)


def exactly(value: float, percent: bool) -> str:
    if not percent:
        return f"{value:,.6g}"
    return ">99.9999%" if 0.9999995 <= value < 1 else f"{100 * value:.6g}%"
