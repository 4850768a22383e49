"""The tables of `shape`."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from kibitz.analysis.shape.results import MEASURES, RANK, SCORE, Ladder, Play, Shape
from kibitz.analysis.stats.estimates import Estimate
from kibitz.report.formats.headings import run_heading
from kibitz.report.formats.numbers import fixed, interval_header, mean_cells, percents, seats_in_words, share_cells
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.report.shape import unfolding
from kibitz.rules.phrases import counted

_BLANK = ("", "")
_NOISE = "With few rollouts, noise inflates Spread{}, and the correction errs low. More --rollouts narrow the gap."


@printed
def show(result: Shape) -> Iterator[RenderableType]:
    interval = interval_header(result.level)
    size = f"{counted(result.games, 'game')} for each line-up"
    yield run_heading(result, size, f"The skilled player is {result.skilled.agent}.")
    rows: list[Sequence[str]] = [
        (name.capitalize(), *_measure(figure), *_measure(getattr(result.corrected, name, None)))
        for name in MEASURES
        if (figure := getattr(result, name))
    ]
    if rows:
        yield _filled(["Measure", "Value", interval, "Corrected", interval], rows)
    if result.corrected.spread:
        yield paragraph(_NOISE.format(" and Drama" if result.corrected.drama else ""))
    yield _meanings(result)
    random, skilled = _play(result, result.random), _play(result, result.skilled)
    rows = [(name, *random.get(name, _BLANK), *skilled.get(name, _BLANK)) for name in random | skilled]
    yield table(["Players", "All random", interval, "All skilled", interval], rows)
    if result.ladder:
        yield _ladder(result.ladder, result.played_for, interval)
        yield paragraph(result.ladder.sentence, style="bold")
    if result.notes:
        yield paragraph(*result.notes)
    if result.unfolding:
        yield from unfolding.tables(result.unfolding, result.level)
    else:
        yield paragraph("For comebacks, kingmaking and pace among good players, add: -a expert")


def _meanings(result: Shape) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    for name in MEASURES:
        words = result.sentences.get(name) or f"Not measured. {result.reasons[name]}"
        grid.add_row(paragraph(name.capitalize(), style="bold"), paragraph(words))
    return grid


def _play(result: Shape, play: Play) -> dict[str, Sequence[str]]:
    cells: dict[str, Sequence[str]] = {}
    if result.played_for == SCORE:
        cells |= {f"score of seat {n}": mean_cells(seat.score) for n, seat in enumerate(play.seats)}
    elif result.played_for == RANK:
        wins = [team.win for team in play.teams] or [seat.win for seat in play.seats]
        names = [*(f"wins of {seats_in_words(side)}" for side in result.sides), "tied games"]
        cells |= zip(names, percents([*wins, play.tied]), strict=True)
    else:
        cells["wins"] = share_cells(play.seats[0].win)
    if play.fairness:
        cells[f"fairness, all {'teams' if play.teams else 'seats'}"] = _measure(play.fairness)
    cells["decisions"] = mean_cells(play.decisions)
    return cells


def _ladder(ladder: Ladder, played_for: str, interval: str) -> RenderableType:
    def share(win: Estimate | None) -> tuple[str, str]:
        return share_cells(win) if win else _BLANK

    rungs = ladder.rungs
    if played_for == SCORE:
        rows = [(rung.agent, *mean_cells(rung.score)) for rung in rungs if rung.score]
        return table(["Ladder", "Score", interval], rows)
    if played_for != RANK:
        return table(["Ladder", "Wins", interval], [(rung.agent, *share(rung.win)) for rung in rungs])
    ratings = [(rung.agent, *fixed(rung.rating, 0)) for rung in rungs[1:] if rung.rating]
    return Group(
        table(
            ["Ladder", "Vs lowest", interval, "Vs rung below", interval],
            [(rung.agent, *share(rung.win), *share(rung.step)) for rung in rungs[1:]],
        ),
        paragraph(),
        table(["Ladder", "Rating", interval], [(rungs[0].agent, "0", ""), *ratings]),
    )


def _measure(figure: Estimate | None) -> tuple[str, str]:
    return fixed(figure, 3) if figure else _BLANK


def _filled(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> RenderableType:
    """Without the columns that are empty."""
    kept = [index for index in range(len(headers)) if any(row[index] for row in rows)]
    return table([headers[index] for index in kept], [[row[index] for index in kept] for row in rows])
