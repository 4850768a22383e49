"""The charts of `solve`."""

from kibitz.analysis.solve.solve import Distribution, Solved
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.chances import ChanceBar, bars, columns, visible
from kibitz.report.formats.charts.labels import side_name, who_played
from kibitz.rules.phrases import counted

_MOST_ROWS = 30


def charts(result: Solved) -> list[Chart]:
    kind = "Exact" if result.exploitability is None else "At equilibrium"
    note = f"{kind}, from {counted(result.states, 'state')}. {who_played([seat.agent for seat in result.seats])}"
    found: list[Chart] = []
    if result.distribution is not None and result.distribution.outcomes:
        found.append(_distribution(result.game, result.distribution, note))
    if (regret := result.regret) is not None:
        named = [(regret.agent, regret.achieved), ("best possible", regret.optimal)]
        is_win = regret.measure == "win"
        title, values = f"{result.game}: what does {regret.agent} give away?", "Win share" if is_win else "Mean score"
        values = values if regret.tally is None else f"Mean {regret.tally}"
        source = "Exact." if regret.games is None else f"From the exact losses in {counted(regret.games, 'game')}."
        found.append(bars(named, title=title, note=source, names="Agent", values=values, percent=is_win))
    if wins := _wins(result):
        found.append(bars(wins, title=f"{result.game}: who wins?", note=note, names="Outcome", values="Share of games"))
    if not result.cooperative:
        scores = [(f"seat {number}", seat.score) for number, seat in enumerate(result.seats)]
        title = f"{result.game}: final scores"
        found.append(bars(scores, title=title, note=note, names="Seat", values="Mean score", percent=False))
    counts = list(({"decisions": result.decisions} | result.tallies).items())
    if len(counts) > 1:
        note += f" These are the first {_MOST_ROWS} of {len(counts):,}." * (len(counts) > _MOST_ROWS)
        title = f"{result.game}: what happens in a game?"
        found.append(
            bars(counts[:_MOST_ROWS], title=title, note=note, names="Tally", values="Mean in a game", percent=False)
        )
    return found


def _wins(result: Solved) -> list[tuple[str, float]]:
    endless = [("never ends", result.endless)] if result.endless else []
    if result.cooperative:
        won = result.seats[0].win
        return [("won", won), ("lost", max(1 - won - result.endless, 0)), *endless]
    sides = [(team.seats, team.win) for team in result.teams] or [
        ([n], seat.win) for n, seat in enumerate(result.seats)
    ]
    if len(sides) == 1 and sides[0][1] > 1 - 1e-12:
        return []
    return [*((f"won by {side_name(seats)}", win) for seats, win in sides), *endless]


def _distribution(game: str, spread: Distribution, note: str) -> Chart:
    chances = [ChanceBar(each.value, each.p) for each in spread.outcomes]
    shown = chances[visible(chances)]
    note += f" Mean {spread.mean:,.6g}, standard deviation {spread.sd:,.4g}."
    note += " The far tails are left off." * (len(shown) < len(chances))
    return columns(
        shown, title=f"{game}: {spread.tally}", note=note, across=f"{spread.tally} in a game", values="Chance"
    )
