"""The charts of `shape`."""

from collections.abc import Callable, Mapping
from functools import partial

from kibitz.analysis.shape.results import MEASURES, RANK, Ladder, Shape
from kibitz.analysis.stats.estimates import Estimate
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, intervals
from kibitz.report.formats.charts.histograms import histogram
from kibitz.report.formats.charts.labels import figures, lines_show, side_name
from kibitz.report.shape import unfolding
from kibitz.report.shape.lead_charts import lead_charts, options_chart
from kibitz.rules.phrases import counted, listed


def charts(result: Shape) -> list[Chart]:
    plays, level, game = (result.random, result.skilled), result.level, result.game
    note = f"{counted(result.games, 'game')} for each line-up. {lines_show(level)}"
    lengths = {play.agent: [play.decisions] for play in plays}
    options = {play.agent: play.options_by_decision for play in plays}
    found = [
        *(unfolding.charts(result.unfolding, level, game) if result.unfolding else ()),
        measures_chart({game: result}, f"{game}: the measures"),
        _seats(result, note) if result.played_for == RANK else None,
        options_chart(options, f"{game}: do the options narrow?", level),
        histogram(lengths, title=f"{game}: how long is a game?", note=note, across="Decisions in a game", level=level),
        *lead_charts(result, game),
        _ladder(result, result.ladder) if result.ladder else None,
    ]
    return [chart for chart in found if chart is not None]


def measures_chart(shapes: Mapping[str, Shape], title: str) -> Chart | None:
    """One game's measures beside their corrected values, or several games' beside each other."""
    first = next(iter(shapes.values()))
    sources: dict[str, Callable[[str], Estimate | None]] = {label: each.best_figure for label, each in shapes.items()}
    if len(shapes) == 1:
        sources = {
            "as defined": partial(getattr, first),
            "corrected": lambda name: getattr(first.corrected, name, None),
        }
    rows = [
        {"name": name.capitalize(), "series": series, **figures(figure)}
        for name in MEASURES
        for series, source in sources.items()
        if (figure := source(name)) and 0 <= figure.mean <= 1
    ]
    if not rows:
        return None
    skilled = listed(dict.fromkeys(shape.skilled.agent for shape in shapes.values()), "or")
    note = f"Fairness and Convergence are from random play, and the others from {skilled}. {lines_show(first.level)}"
    note += " Corrected values allow for the noise of few rollouts, and for the seat." * (len(shapes) == 1)
    note += " Spread and Drama are corrected for the noise of few rollouts." * (len(shapes) > 1)
    return intervals(
        rows,
        "Measure",
        Measure("Value, from 0 to 1", first.level),
        title=title,
        note=note,
        series="Game" if len(shapes) > 1 else "Value",
        domain=(0, 1),
    )


def _seats(result: Shape, note: str) -> Chart:
    rows = [
        {"name": side_name(side), "series": play.agent, **figures(win, percent=True)}
        for play in (result.random, result.skilled)
        for side, win in zip(result.sides, [t.win for t in play.teams] or [s.win for s in play.seats], strict=True)
    ]
    is_always_won = abs(sum(row["mean"] for row in rows) - 2) < 1e-9
    return intervals(
        rows,
        "Seat",
        Measure("Win share", result.level, percent=True),
        title=f"{result.game}: who wins?",
        note=note + " The dashed line is the fair share." * is_always_won,
        line=(1 / len(result.sides), "The fair share") if is_always_won else None,
        series="Players",
    )


def _ladder(result: Shape, ladder: Ladder) -> Chart | None:
    rungs = ladder.rungs
    if result.played_for == RANK:
        values, named = f"Rating above {rungs[0].agent}", [(rung.agent, rung.rating) for rung in rungs[1:]]
    else:
        values = "Win share" if result.cooperative else "Mean score"
        named = [(rung.agent, rung.score or rung.win) for rung in rungs]
    rows = [{"name": name, **figures(figure, percent=result.cooperative)} for name, figure in named[::-1] if figure]
    if not rows:
        return None
    return intervals(
        rows,
        "Player",
        Measure(values, result.level, percent=result.cooperative),
        title=f"{result.game}: how far does skill pay?",
        note=f"{ladder.sentence} {lines_show(result.level)}",
        line=(0, rungs[0].agent) if result.played_for == RANK else None,
    )
