"""The charts of `dice`."""

from dataclasses import replace

from kibitz.analysis.dice import DiceOdds
from kibitz.report.formats.charts.base import Chart, plot
from kibitz.report.formats.charts.chances import ChanceBar, bars, columns, visible
from kibitz.report.formats.charts.labels import figures, lines_show
from kibitz.report.formats.charts.theme import BLACK
from kibitz.rules.phrases import counted

_MOST_TARGETS = 100_000


def charts(result: DiceOdds) -> list[Chart]:
    expression = " ".join(result.expression.split())
    rolled = ""
    if result.games and result.level:
        rolled = f" Dots are from {counted(result.games, 'roll')}. {lines_show(result.level)}"
    if result.chance is not None:
        return [_comparison(result, result.chance, expression, rolled)]
    single = [ChanceBar(each.value, each.p, each.simulated.p if each.simulated else None) for each in result.outcomes]
    reached = [
        ChanceBar(each.value, each.at_least, each.simulated.at_least if each.simulated else None)
        for each in result.outcomes
    ]
    shown = visible(single)
    note = f"Exact. Mean {result.mean:,.6g}, standard deviation {result.sd:,.4g}.{rolled}"
    note += " The far tails are left off." * (len(single[shown]) < len(single))
    views = [
        (single[shown], "chance of each result", "Result", "Chance"),
        (_with_every_target(reached[shown]), "chance of reaching a target", "Target", "Chance of at least this"),
    ]
    return [
        columns(rows, title=f"{expression}: {what}", note=note, across=across, values=values, level=result.level)
        for rows, what, across, values in views
    ]


def _with_every_target(reached: list[ChanceBar]) -> list[ChanceBar]:
    """A result that cannot be rolled is as good a target as the next that can, and a gap would read as no chance."""
    if any(each.at % 1 for each in reached) or reached[-1].at - reached[0].at > _MOST_TARGETS:
        return reached
    filled = reached[:1]
    for each in reached[1:]:
        filled += [replace(each, at=target) for target in range(int(filled[-1].at) + 1, int(each.at) + 1)]
    return filled


def _comparison(result: DiceOdds, chance: float, expression: str, rolled: str) -> Chart:
    named = [("holds", chance), ("fails", sum(each.p for each in result.outcomes if not each.value))]
    seen = result.simulated and result.simulated.chance
    if seen:
        fields = figures(seen, percent=True)
        rolled += f" It held in {fields['shown']} of them ({fields['interval']})."
    chart = bars(named, title=expression, note=f"Exact.{rolled}", names="Outcome", values="Chance")
    if not seen:
        return chart
    # Below the bar, where they cannot run into its figure.
    marks = plot([{"name": "holds", **fields}]).encode(y="name:N", color={"value": BLACK})
    whisker = marks.mark_rule(strokeWidth=1.4, yOffset=12).encode(x="low:Q", x2="high:Q")
    dot = marks.mark_point(filled=True, opacity=1, yOffset=12).encode(x="mean:Q")
    return chart.add_layers(whisker, dot)
