"""The tables, records and chart of factions and roles, which several commands share."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType

from kibitz.analysis.runs.roles import Roles
from kibitz.report.formats.numbers import interval_header, percents
from kibitz.report.formats.sheets import Cell, Record, interval
from kibitz.report.formats.terminal import paragraph, table

_MOST_COLUMNS = 8


def role_tables(roles: Mapping[str, Roles], level: float) -> Iterator[RenderableType]:
    for name, each in roles.items():
        keys = sorted(each.wins, key=lambda key: -each.wins[key].mean)
        shown = keys if each.matchups and len(keys) <= _MOST_COLUMNS else []
        met = {(one.role, one.opponent): f"{one.win.mean:.0%}" for one in each.matchups}
        rows = [
            (key, *cells, *(met.get((key, other), "") for other in shown))
            for key, cells in zip(keys, percents([each.wins[key] for key in keys]), strict=True)
        ]
        word = "with" if each.together else "vs"
        yield table([name, "Wins", interval_header(level), *(f"{word} {key}" for key in shown)], rows)
        if each.matchups:
            widest = max(max(one.win.high - one.win.mean, one.win.mean - one.win.low) for one in each.matchups)
            reach = f"Each pair's figure is good to {100 * widest:.2g} points. " * bool(shown)
            yield paragraph(f"{reach}--csv and --json have every pair, with its interval.")


def role_records(roles: Mapping[str, Roles], **labels: Cell) -> Iterator[Record]:
    for name, each in roles.items():
        yield from ({**labels, "tally": name, "role": key, **interval("win", win)} for key, win in each.wins.items())


def matchup_records(roles: Mapping[str, Roles], **labels: Cell) -> Iterator[Record]:
    for name, each in roles.items():
        for one in each.matchups:
            yield {**labels, "tally": name, "role": one.role, "opponent": one.opponent, **interval("win", one.win)}
