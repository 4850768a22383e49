"""The charts of `routes`."""

from kibitz.analysis.routes.results import Routes
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, intervals
from kibitz.report.formats.charts.labels import figures, lines_show


def charts(result: Routes, *, is_named: bool = True) -> list[Chart]:
    is_share = result.played_for == "win"
    rows = [
        {"name": each.name, "series": "free players", **figures(each.win, percent=is_share)} for each in result.routes
    ]
    rows += [
        {"name": each.route, "series": each.opponent, **figures(each.win, percent=True)} for each in result.matchups
    ]
    return [
        intervals(
            rows,
            "Route",
            Measure("Win share" if is_share else "Score", result.level, percent=is_share),
            title=f"{result.game}: how does each route fare?" if is_named else "How does each route fare?",
            note="A side that keeps to the route"
            + ", against each of these" * bool(result.matchups)
            + f". {lines_show(result.level)}",
            line=(result.even_share, "An even share") if result.even_share else None,
            series="Against" * bool(result.matchups),
        )
    ]
