"""The games that people have played, for the designer's page."""

from typing import Any

from kibitz.analysis.plan import read_tail
from kibitz.analysis.playtest.results import Outcome, figures_of, mean_of
from kibitz.report.formats.numbers import cells
from kibitz.workbench.history import PLAYTEST, TableRecord
from kibitz.workbench.project import Project
from kibitz.workbench.runs import FIGURES, short_name
from kibitz.workbench.tables import LONGEST_PAUSE, seats_shown
from kibitz.workbench.workbench import Workbench

_MOST_LISTED = 200


def tables_shown(bench: Workbench, project: Project) -> list[dict[str, Any]]:
    """The latest first."""
    counts, shown = project.history.move_counts(), []
    for record in project.history.tables()[: -_MOST_LISTED - 1 : -1]:
        table, seats = bench.tables.get((project.source.key, record.number)), seats_shown(record)
        for number, (seat, stored) in enumerate(zip(seats, record.seats, strict=True)):
            if stored.token and record.outcome is None:
                seat["links"] = bench.seat_links(project.source.key, stored.token)
                seat["is_here"] = bool(table and table.browsers[number])
                seat["is_awaited"] = bool(table and number in table.awaited)
        facts = {name: getattr(record, name) for name in ("number", "version", "kind", "made", "seconds")}
        facts["fault"] = (table and table.fault) or record.fault
        comments = [{"seat": each.seat, "text": each.text} for each in project.history.comments(record.number)]
        facts |= {"seats": seats, "moves": counts.get(record.number, 0), "comments": comments}
        shown.append(facts | {"ending": record.outcome and Outcome(**record.outcome).ending})
    return shown


def people_shown(project: Project, version: int) -> dict[str, Any] | None:
    """A column for each line-up that had people in it, and one for each agent that has been simulated."""
    groups: dict[str, list[TableRecord]] = {}
    for record in project.history.tables():
        if record.version == version and record.outcome is not None and not record.was_helped:
            seats = [short_name(each.agent) if each.agent else "person" for each in record.seats]
            title = "People" if set(seats) == {"person"} else ", ".join(seats)
            groups.setdefault(title if record.kind == PLAYTEST else f"Practice: {title}", []).append(record)
    if not groups:
        return None
    keys = {key.agent: key for key in project.runs.stored if key.kind == FIGURES and key.version == version}
    runs = {short_name(agent): project.history.shown(key) for agent, key in keys.items()}
    columns = [_people(project, title, records) for title, records in groups.items()]
    for agent, run in runs.items():
        figures = {row["name"]: row["now"] for row in run["rows"] if row["kind"] != "tally"}
        columns.append({"title": agent, "games": run["games"], "figures": figures, "is_simulated": True})
    names = dict.fromkeys(name for column in columns[len(groups) :] or columns for name in column["figures"])
    rows = [name for name in names if name in columns[0]["figures"] and name not in ("minutes", "seconds")]
    return {"columns": columns, "rows": [*rows, "minutes", "seconds"]}


def _people(project: Project, title: str, records: list[TableRecord]) -> dict[str, Any]:
    tail = read_tail(None)
    estimates = figures_of([Outcome(**each.outcome) for each in records if each.outcome], tail)
    estimates["minutes"] = mean_of([(each.seconds or 0) / 60 for each in records], tail)
    thinking = [
        [move.seconds for move in project.history.moves(each.number) if move.seconds is not None] for each in records
    ]
    if means := [sum(min(each, LONGEST_PAUSE) for each in game) / len(game) for game in thinking if game]:
        estimates["seconds"] = mean_of(means, tail)
    figures = {name: cells([each], name.startswith("win"))[0] for name, each in estimates.items()}
    if len(records) == 1:
        # One game has no spread to make an interval from.
        figures |= {name: (f"{each.mean:,.3g}", "") for name, each in estimates.items() if not name.startswith("win")}
    return {"title": title, "games": len(records), "figures": figures}
