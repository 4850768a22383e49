"""The tables of `routes`."""

from collections.abc import Iterator

from rich.console import RenderableType

from kibitz.analysis.routes.results import Route, Routes
from kibitz.report.formats.headings import learners_heading
from kibitz.report.formats.numbers import cells, interval_header
from kibitz.report.formats.terminal import paragraph, printed, table


@printed
def show(result: Routes) -> Iterator[RenderableType]:
    is_share, interval = result.played_for == "win", interval_header(result.level)
    yield learners_heading(result, "the ways to win")
    wins = cells([each.win for each in result.routes], is_share)
    rows = [
        (each.name, takings(each), f"{each.share:.0%}", *win) for each, win in zip(result.routes, wins, strict=True)
    ]
    yield table(["Route", "Takes, in a game", "Chosen", "Wins" if is_share else "Score", interval], rows, words=2)
    yield paragraph(method(result))
    if result.matchups:
        wins = cells([each.win for each in result.matchups], is_share)
        meetings = [(each.route, each.opponent, *win) for each, win in zip(result.matchups, wins, strict=True)]
        yield table(["Route", "Against", "Wins", interval], meetings, words=2)
    if result.notes:
        yield paragraph(*result.notes)
    yield paragraph(result.verdict, style="bold")


def takings(route: Route) -> str:
    return ", ".join(f"{times:.1f} {name}" for name, times in zip(route.takes, route.times, strict=True))


def method(result: Routes) -> str:
    rivals = f" against free players, where {result.even_share:.0%} is even" if result.even_share else ""
    return f"Chosen: how often free players go that way. The last figure is of a side that keeps to the route{rivals}."
