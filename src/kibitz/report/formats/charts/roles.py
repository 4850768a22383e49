"""The chart of factions and roles."""

from collections.abc import Mapping, Sequence

from kibitz.analysis.runs.roles import Roles
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, intervals
from kibitz.report.formats.charts.labels import figures
from kibitz.report.formats.charts.theme import PALETTE


def roles_chart(
    name: str, by_agent: Mapping[str, Roles], title: str, note: str, level: float, palette: Sequence[str] = PALETTE
) -> Chart:
    """The rows are in the order of the last agent's figures."""
    last = list(by_agent.values())[-1]
    keys = sorted(last.wins, key=lambda key: -last.wins[key].mean)
    rows = [
        {"name": key, "series": agent, **figures(roles.wins[key], percent=True)}
        for key in keys
        for agent, roles in by_agent.items()
        if key in roles.wins
    ]
    return intervals(
        rows,
        name,
        Measure("Win share", level, percent=True),
        title=title,
        note=note + " The dashed line is an even share." * (not last.together),
        line=None if last.together else (last.mean, "An even share"),
        series="Players" * (len(by_agent) > 1),
        palette=palette,
    )
