"""The course of a game: the options on offer, and who leads."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median

import altair as alt

from kibitz.analysis.shape.results import LeadHistory, OptionsAt, Shape
from kibitz.analysis.stats.estimates import Estimate
from kibitz.report.formats.charts.base import Chart, Row, axis, colours, layers, plot, reference, titled
from kibitz.report.formats.charts.estimates import Measure, curves
from kibitz.report.formats.charts.labels import figures, lines_show, side_name, tip, who_played
from kibitz.report.formats.charts.theme import BLUE, GREY, ORANGE, PALETTE
from kibitz.rules.phrases import counted

_FEW_GAMES, _FEW_OF_THE_GAMES = 5, 0.05  # later decisions rest on a few odd games
_MOST_LINES, _MOST_POINTS = 40, 16  # in the chart of many games
_CLEAR_LEAD = "Halfway between first and second place"


def options_chart(
    plays: Mapping[str, Sequence[OptionsAt]], title: str, level: float, palette: Sequence[str] = PALETTE
) -> Chart | None:
    rows = []
    for agent, course in plays.items():
        least = min(max(_FEW_GAMES, _FEW_OF_THE_GAMES * course[0].games), course[0].games) if course else 0
        rows += [
            {"series": agent, "x": at.decision + 1, "games": at.games, **figures(Estimate(at.mean, at.low, at.high))}
            for at in course
            if at.games >= least
        ]
    if not rows:
        return None
    played = " and ".join(f"{counted(each[0].games, 'game')} by {agent}" for agent, each in plays.items() if each)
    return curves(
        rows,
        "Decision",
        Measure("Options on offer", level),
        title=title,
        note=f"{played}. {lines_show(level, 'Bands')} A line ends where few games last so long.",
        series="Players",
        palette=palette,
        domain=(0, 1.1 * max(row["high"] for row in rows)),
        tips=[tip("games", "Games this long", ",")],
    )


def lead_charts(shape: Shape, prefix: str) -> list[Chart]:
    if not shape.histories:
        return []
    return [_one_game(shape, prefix), _many_games(shape, prefix), _by_rank(shape, prefix)]


def _title(prefix: str, words: str) -> str:
    return f"{prefix}: {words}" if prefix else words.capitalize()


def _lead_axis(shape: Shape) -> str:
    return (
        "Chance of winning, by random play from here" if shape.cooperative else "Lead (0 a sure last, 1 a sure first)"
    )


def _lines(shape: Shape, rows: Sequence[Row], along: alt.X, colour: alt.Color) -> alt.Chart:
    up = alt.Y("lead:Q", title=_lead_axis(shape), scale=alt.Scale(domain=[0, 1]), axis=axis())
    return plot(rows).encode(x=along, y=up, color=colour)


def _threshold(shape: Shape) -> list[alt.Chart]:
    return [] if shape.threshold is None else [reference(shape.threshold, _CLEAR_LEAD, along="y")]


def _one_game(shape: Shape, prefix: str) -> Chart:
    usual = median(history.decisions for history in shape.histories)
    game = min(shape.histories, key=lambda each: (each.ranks.count(1) != 1, abs(each.decisions - usual)))
    names = [side_name(side) + " (won)" * (rank == 1) for side, rank in zip(shape.sides, game.ranks, strict=True)]
    rows = [
        {"side": name, "decision": point.decision + 1, "lead": lead, "won": rank == 1, "chooser": f"seat {point.seat}"}
        for point in game.points
        for name, rank, lead in zip(names, game.ranks, point.corrected, strict=True)
    ]
    along = alt.X("decision:Q", title="Decision", scale=alt.Scale(nice=False, zero=False), axis=axis(whole=True))
    colour = colours("side", names)
    tips = [tip("side", "Side"), tip("decision", "Decision"), tip("chooser", "Made by"), tip("lead", "Lead", ".2f")]
    marks = _threshold(shape)
    for has_won, width, opacity in ((False, 1.3, 0.75), (True, 3.2, 1)):
        if some := [row for row in rows if row["won"] == has_won]:
            lines = _lines(shape, some, along, colour)
            marks.append(lines.mark_line(strokeWidth=width, opacity=opacity, strokeJoin="round"))
    points = _lines(shape, rows, along, colour).mark_point(filled=True, opacity=1, size=60)
    marks.append(points.encode(tooltip=tips, fillOpacity=alt.value(int(len(game.points) == 1))))
    note = (
        f"Game {game.game}, of usual length. {who_played([shape.skilled.agent])} Each point rests on "
        f"{counted(shape.rollouts, 'rollout')}, so small wiggles are noise."
        + " The winner's line is thick, and above the dashes a side is set to win."
        * (shape.threshold is not None)
    )
    return titled(layers(*marks), _title(prefix, "the lead in one game"), note)


def _many_games(shape: Shape, prefix: str) -> Chart:
    won, lost = ("won", "lost") if shape.cooperative else ("winners", "the rest")
    games = shape.histories[: max(_MOST_LINES // len(shape.sides), 1)]
    along = alt.X("time:Q", title="From the first decision to the last", axis=axis(percent=True))
    colour = colours("kind", [won, lost], palette=[BLUE, ORANGE if shape.cooperative else GREY])
    tips = [tip("game", "Game"), tip("side", "Side"), tip("rank", "Final rank")]
    marks = []
    for kind, opacity in ((lost, 0.28), (won, 0.6)):
        rows = [
            {**row, "kind": kind}
            for game in games
            for row in _course(shape, game)
            if (row["rank"] == 1) == (kind == won)
        ]
        lines = _lines(shape, rows, along, colour).mark_line(strokeWidth=1.1, opacity=opacity, strokeJoin="round")
        marks += [lines.encode(detail=["game:N", "side:N"], tooltip=tips)] * bool(rows)
    line = "one game" if shape.cooperative else "one side in one game"
    note = f"{who_played([shape.skilled.agent], len(games))} Each line is {line}."
    return titled(layers(*marks, *_threshold(shape)), _title(prefix, "the lead in many games"), note)


def _course(shape: Shape, game: LeadHistory) -> list[Row]:
    """Each point is the mean of a stretch of decisions, since one by itself is mostly noise."""
    stride = -(-len(game.points) // _MOST_POINTS)
    stretches = [game.points[first : first + stride] for first in range(0, len(game.points), stride)]
    # A game of one decision is drawn flat, from end to end.
    times = [(fmean(point.decision for point in each) / max(game.decisions - 1, 1), each) for each in stretches]
    times = times if game.decisions > 1 else [(time, game.points) for time in (0.0, 1.0)]
    return [
        {"game": game.game, "side": side_name(side), "rank": rank, "time": round(time, 4)}
        | {"lead": round(fmean(point.corrected[place] for point in points), 3)}
        for time, points in times
        for place, (side, rank) in enumerate(zip(shape.sides, game.ranks, strict=True))
    ]


def _by_rank(shape: Shape, prefix: str) -> Chart:
    rows = [
        {"series": ("won", "lost")[mean.rank - 1] if shape.cooperative else f"rank {mean.rank}", "games": mean.games}
        | {"x": step / (len(mean.leads) - 1), **figures(Estimate(*figure))}
        for mean in shape.corrected_leads
        for step, figure in enumerate(zip(mean.leads, mean.lows, mean.highs, strict=True))
    ]
    played = who_played([shape.skilled.agent], shape.games - shape.skilled.unfinished)
    return curves(
        rows,
        "From the first decision to the last",
        Measure(_lead_axis(shape), shape.level),
        title=_title(prefix, "when is the game decided?"),
        note=f"The mean lead, by how the game ended. {played} {lines_show(shape.level, 'Bands')}",
        across_percent=True,
        series="Result",
        line=None if shape.threshold is None else (shape.threshold, _CLEAR_LEAD),
        domain=(0, 1),
        tips=[tip("games", "Games", ",")],
    )
