"""The tables and charts of how a game unfolds, for `shape -a AGENT` and `report --expert`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table

from kibitz.analysis.shape.results import Unfolding
from kibitz.analysis.stats.estimates import Estimate
from kibitz.report.formats.numbers import cells, fixed, interval_header, share_cells
from kibitz.report.formats.terminal import paragraph, table
from kibitz.rules.phrases import counted

if TYPE_CHECKING:
    from kibitz.report.formats.charts.base import Chart

NAMES = {"decided_at": "Decided", "comebacks": "Comebacks", "kingmaking": "Kingmaking", "pace": "Pace"}


def figures_of(unfolding: Unfolding) -> Iterator[tuple[str, Estimate, bool]]:
    """Each with its name, and whether it is a share."""
    pace = unfolding.pace
    shares = [(name, getattr(unfolding, name)) for name in ("decided_at", "comebacks", "kingmaking")]
    counts = [(name, getattr(pace, name)) for name in ("choices", "turns", "longest_wait", "minutes")]
    for found, is_share in ((shares, True), (counts, False)):
        yield from ((name, estimate, is_share) for name, estimate in found if estimate)


def meaning(unfolding: Unfolding, name: str) -> str:
    return unfolding.sentences.get(name) or f"Not measured. {unfolding.reasons[name]}"


def tables(unfolding: Unfolding, level: float) -> Iterator[RenderableType]:
    interval = interval_header(level)
    yield paragraph(f"Played by {unfolding.agent}, in {counted(unfolding.games, 'game')}:", style="bold")
    rows = [
        (name.replace("_", " "), *(share_cells(estimate) if is_share else fixed(estimate, 1)))
        for name, estimate, is_share in figures_of(unfolding)
    ]
    yield table(["Figure", "Value", interval], rows)
    grid = Table.grid(padding=(0, 2))
    for name, title in NAMES.items():
        grid.add_row(paragraph(title, style="bold"), paragraph(meaning(unfolding, name)))
    yield grid
    if unfolding.calibration:
        checks = [
            (f"{each.chance:.0%}", *won, f"{each.positions:,}")
            for each, won in zip(
                unfolding.calibration, cells([each.won for each in unfolding.calibration], True), strict=True
            )
        ]
        yield table(["Chance given", "Won", interval, "Positions"], checks, words=0)
    if unfolding.notes:
        yield paragraph(*unfolding.notes)


def charts(unfolding: Unfolding, level: float, prefix: str) -> "list[Chart]":
    from kibitz.report.formats.charts.estimates import Measure, curves
    from kibitz.report.formats.charts.labels import figures, lines_show, who_played

    def title(words: str) -> str:
        return f"{prefix}: {words}" if prefix else words.capitalize()

    played, found = who_played([unfolding.agent], unfolding.games), list["Chart"]()
    if unfolding.curves:
        rows = [
            {"x": each.time, **figures(Estimate(each.median, each.low, each.high), percent=True)}
            for each in unfolding.curves
        ]
        found.append(
            curves(
                rows,
                "From the first choice to the last",
                Measure("Chance of the outcome that came", 0.8, percent=True),
                title=title("when is it decided?"),
                note=f"{played} The line is the middle game, and the band holds eight in ten. Dashed: decided.",
                across_percent=True,
                line=(0.9, "Decided"),
                domain=(0, 1),
            )
        )
    if len(unfolding.calibration) > 1:
        rows = [
            {"x": each.chance, "series": "won", **figures(each.won, percent=True)} for each in unfolding.calibration
        ]
        rows += [
            {"x": each, "series": "if true", **figures(Estimate(each, each, each), percent=True)} for each in (0, 1)
        ]
        found.append(
            curves(
                rows,
                "Chance given",
                Measure("Share won", level, percent=True),
                title=title("are those chances true?"),
                note=f"{played} {lines_show(level, 'Bands')}",
                across_percent=True,
                series="Line",
                domain=(0, 1),
            )
        )
    return found
