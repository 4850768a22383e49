"""The sheets of `simulate`."""

from collections.abc import Iterator

from kibitz.analysis.simulate.impact import Impact
from kibitz.analysis.simulate.simulate import Group, Simulation
from kibitz.report.formats.records import per_game, run_record, seat_records, team_records
from kibitz.report.formats.role_tables import matchup_records, role_records
from kibitz.report.formats.sheets import Cell, Record, Sheet, fields, interval, sheets_from


def sheets(result: Simulation) -> list[Sheet]:
    groups = result.groups
    found = sheets_from(
        seats=seat_records(result.seats),
        teams=team_records(result.teams),
        per_game=_per_game(result),
        groups=({"by": result.by, "group": each.label, **fields(each, "games", "share")} for each in groups),
        group_seats=(record for each in groups for record in seat_records(each.seats, group=each.label)),
        group_teams=(record for each in groups for record in team_records(each.teams, group=each.label)),
        group_per_game=(record for each in groups for record in _per_game(each, group=each.label)),
        run=run_record(result),
        roles=role_records(result.roles),
        matchups=matchup_records(result.roles),
    )
    return found if result.impact is None else [_impact(result.impact), *found]


def _per_game(games: Simulation | Group, **labels: Cell) -> Iterator[Record]:
    figures = [("tied", games.tied), ("decisions", games.decisions), ("options", games.options)]
    return per_game([*figures, *games.tallies.items()], **labels)


def _impact(impact: Impact) -> Sheet:
    """It has its columns even if nobody had a choice."""
    counts = ["ask", "option", "offered", "taken", "forced"]
    columns = [*counts, *interval("win_effect", None), *interval("score_effect", None), "verdict"]
    records = (
        fields(each, *counts, "verdict") | interval("win_effect", each.win) | interval("score_effect", each.score)
        for each in impact.options
    )
    return Sheet("impact", columns, [[record[column] for column in columns] for record in records])
