"""The charts of `track`."""

from functools import partial

from kibitz.analysis.track.track import TrackOdds
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.chances import ChanceBar, columns, visible
from kibitz.report.formats.charts.labels import lines_show
from kibitz.report.track.text import board, jumps
from kibitz.rules.phrases import counted


def charts(result: TrackOdds) -> list[Chart]:
    if not result.tiles:
        return []
    once = [ChanceBar(each.tile, each.p, each.simulated.p if each.simulated else None) for each in result.tiles]
    shown = visible(once)
    note = f"Exact, for {counted(result.throws, 'throw')} of {result.die} on {board(result)}."
    note += f" Jumps: {jumps(result)}." * bool(result.jumps)
    if result.games and result.level:
        note += f" Dots are from {counted(result.games, 'game')}. {lines_show(result.level)}"
    note += " Tiles that are hardly ever reached are left off." * (len(once[shown]) < len(once))
    draw = partial(columns, note=note, across="Tile", level=result.level)
    best = None if result.best is None else (result.best, f"likeliest: tile {result.best}")
    first = draw(once[shown], title="Which tile is landed on most?", values="Chance of a landing", marked=best)
    if not any(each.expected > each.p * (1 + 1e-9) for each in result.tiles):
        return [first]
    times = [
        ChanceBar(each.tile, each.expected, each.simulated.expected if each.simulated else None)
        for each in result.tiles
    ]
    return [first, draw(times[shown], title="How often is each tile landed on?", values="Mean landings", percent=False)]
