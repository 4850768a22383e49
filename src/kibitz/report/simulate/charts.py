"""The charts of `simulate`."""

from collections.abc import Iterator, Sequence

from kibitz.analysis.simulate.simulate import Group, Simulation
from kibitz.analysis.stats.estimates import Estimate, Spread
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, curves, intervals
from kibitz.report.formats.charts.histograms import histogram
from kibitz.report.formats.charts.labels import figures, lines_show, side_name, who_played
from kibitz.report.formats.charts.roles import roles_chart
from kibitz.report.simulate import impact_charts

_MOST_ROWS = 30
_MOST_FAMILIES = 6
_MOST_OVERLAID = 4


def charts(result: Simulation) -> list[Chart]:
    note = f"{who_played([seat.agent for seat in result.seats], result.games - result.unfinished)} "
    note += lines_show(result.level)
    is_for_score = len(_sides(result, result)) == 1 and not result.cooperative and result.seats[0].wins > 0
    found: list[Chart] = []
    if not (is_for_score and _sides(result, result)[0][1].mean == 1):
        found.append(_wins(result, note))
    if result.groups:
        found.append(_groups(result, note, by_score=not found))
    for name, roles in result.roles.items():
        found.append(roles_chart(name, {"": roles}, f"{result.game}: wins by {name}", note, result.level))
    if not result.cooperative:
        found.append(_scores(result, note))
    if result.decisions.mean:
        lengths = {"decisions": [result.decisions]}
        title = f"{result.game}: how long is a game?"
        found.append(histogram(lengths, title=title, note=note, across="Decisions in a game", level=result.level))
    return [*impact_charts.charts(result), *found, *_tallies(result, note)]


def _sides(result: Simulation, games: Simulation | Group) -> list[tuple[str, Estimate]]:
    if result.cooperative:
        return [("all seats", games.seats[0].win)]
    if games.teams:
        return [(side_name(team.seats), team.win) for team in games.teams]
    is_mixed = len({seat.agent for seat in games.seats}) > 1
    return [(f"seat {n}" + f" ({seat.agent})" * is_mixed, seat.win) for n, seat in enumerate(games.seats)]


def _wins(result: Simulation, note: str) -> Chart:
    sides = _sides(result, result)
    # Games that nobody won, or that all won together, change what there is to share.
    fair = sum(win.mean for _, win in sides) / len(sides)
    return intervals(
        [{"name": name, **figures(win, percent=True)} for name, win in sides[:_MOST_ROWS]],
        "Team" if result.teams else "Seat",
        Measure("Win share", result.level, percent=True),
        title=f"{result.game}: {'who wins?' if len(sides) > 1 else 'how often is it won?'}",
        note=note + " The dashed line is an even share." * (len(sides) > 1) + _first(sides, "seats"),
        line=(fair, "An even share") if len(sides) > 1 else None,
    )


def _groups(result: Simulation, note: str, by_score: bool) -> Chart:
    is_numeric = result.groups[0].value is not None and len(result.groups) > _MOST_ROWS // 3
    groups = result.groups
    if not is_numeric and len(groups) > _MOST_ROWS:
        groups = sorted(groups, key=lambda group: -group.games)[:_MOST_ROWS]
        note += f" These are the {_MOST_ROWS} commonest of {len(result.groups):,} groups."
    rows = [
        {"name": group.label, "x": group.value, "series": side, **figures(figure, percent=not by_score)}
        for group in groups
        for side, figure in ([("seat 0", group.seats[0].score)] if by_score else _sides(result, group))
    ]
    measure = Measure("Mean score" if by_score else "Win share", result.level, percent=not by_score)
    title = f"{result.game}: {measure.title.lower()} by {result.by}"
    draw = curves if is_numeric else intervals
    return draw(rows, str(result.by), measure, title=title, note=note, series="Seat")


def _scores(result: Simulation, note: str) -> Chart:
    groups: dict[str, list[Spread]] = {}
    for seat in result.seats:
        groups.setdefault(seat.agent, []).append(seat.score)
    if len(groups) > _MOST_OVERLAID:
        groups = {"all": [seat.score for seat in result.seats]}
    note += " Seats are pooled." * (len(groups) < len(result.seats))
    return histogram(groups, title=f"{result.game}: final scores", note=note, across="Score", level=result.level)


def _tallies(result: Simulation, note: str) -> Iterator[Chart]:
    """A plain tally gets its histogram, and a tally with keys gets the mean of each key."""
    families: dict[str, dict[str, Spread]] = {}
    for name, spread in result.tallies.items():
        families.setdefault(name.partition("[")[0] or name, {})[name] = spread
    for family, members in list(families.items())[:_MOST_FAMILIES]:
        if len(members) == 1:
            [(name, spread)] = members.items()
            title = f"{result.game}: {name}"
            yield histogram({name: [spread]}, title=title, note=note, across=f"{name} in a game", level=result.level)
        else:
            rows = [{"name": name, **figures(spread)} for name, spread in members.items()]
            title, noted = f"{result.game}: {family}", note + _first(rows, "keys")
            yield intervals(
                rows[:_MOST_ROWS], "Tally", Measure("Mean in a game", result.level), title=title, note=noted
            )


def _first(rows: Sequence[object], noun: str) -> str:
    return f" These are the first {_MOST_ROWS} of {len(rows):,} {noun}." if len(rows) > _MOST_ROWS else ""
