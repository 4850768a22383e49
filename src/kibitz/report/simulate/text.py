"""The tables of `simulate`."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from kibitz.analysis.simulate.simulate import Simulation
from kibitz.report.formats.headings import prior_note, run_heading
from kibitz.report.formats.numbers import amount, interval_header, mean_cells, percents, seats_in_words, share_cells
from kibitz.report.formats.role_tables import role_tables
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.rules.phrases import counted


@printed
def show(result: Simulation) -> Iterator[RenderableType]:
    interval = interval_header(result.level)
    yield run_heading(result, counted(result.games, "game"), prior_note(result.prior))
    wins = percents([seat.win for seat in result.seats])
    rows = [(str(number), seat.agent, *wins[number]) for number, seat in enumerate(result.seats)]
    if len(result.seats) > 1 and not result.cooperative:
        rows.append(("", "tied games", *share_cells(result.tied)))
    is_solitaire = len(result.seats) == 1 and not result.cooperative and result.seats[0].wins == result.games
    if is_solitaire:
        yield paragraph(f"Played by {result.seats[0].agent}, for a score.")
    else:
        yield table(["Seat", "Agent", "Wins", interval], rows, words=2)
    if result.teams:
        shares = zip(result.teams, percents([team.win for team in result.teams]), strict=True)
        yield table(["Team", "Wins", interval], [(seats_in_words(team.seats), *cells) for team, cells in shares])
    yield from role_tables(result.roles, result.level)
    tallies = {label: each for label, each in result.tallies.items() if label.partition("[")[0] not in result.roles}
    scores = [] if result.cooperative else [(f"score of seat {n}", seat.score) for n, seat in enumerate(result.seats)]
    figures = [*scores, ("decisions", result.decisions), ("options", result.options), *tallies.items()]
    yield table(["Per game", "Mean", interval, "SD"], [(name, *amount(each, each.sd)) for name, each in figures])
    if result.by is not None:
        yield _groups(result, result.by, is_solitaire)
    if result.impact is not None:
        from kibitz.report.simulate.impact_text import impact_tables

        yield from impact_tables(result.impact, result.level, all(seat.agent == "random" for seat in result.seats))


def _groups(result: Simulation, by: str, is_solitaire: bool) -> RenderableType:
    rows: list[Sequence[str]] = []
    for group in result.groups:
        if is_solitaire:
            lines = [("", *mean_cells(group.seats[0].score))]
        else:
            sides = [(seats_in_words(team.seats), team.win) for team in group.teams]
            sides = sides or [(seats_in_words([number]), seat.win) for number, seat in enumerate(group.seats)]
            sides = [("all", sides[0][1])] if result.cooperative else sides
            lines = [
                (name, *cells) for (name, _), cells in zip(sides, percents([win for _, win in sides]), strict=True)
            ]
        rows += [(group.label, f"{group.games:,}", *lines[0]), *(("", "", *line) for line in lines[1:])]
    return table([f"By {by}", "Games", "", "Score" if is_solitaire else "Wins", interval_header(result.level)], rows)
