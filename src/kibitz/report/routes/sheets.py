"""The sheets of `routes`."""

from kibitz.analysis.routes.results import Routes
from kibitz.report.formats.sheets import Sheet, fields, sheets_from


def sheets(result: Routes) -> list[Sheet]:
    run = "game", "seed", "effort", "engine", "level", "played_for", "learners", "games", "dominant", "verdict"
    return sheets_from(
        routes=(fields(each, "name", "share", "win") | {"takes": "; ".join(each.takes)} for each in result.routes),
        matchups=(fields(each, "route", "opponent", "win") for each in result.matchups),
        run=[fields(result, *run)],
    )
