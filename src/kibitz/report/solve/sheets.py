"""The sheets of `solve`."""

from kibitz.analysis.solve.regret import Mistake
from kibitz.analysis.solve.solve import Distribution, Solved
from kibitz.analysis.solve.strategy import Situation
from kibitz.report.formats.records import seat_records, team_records
from kibitz.report.formats.sheets import Record, Sheet, fields, sheets_from


def sheets(result: Solved) -> list[Sheet]:
    regret = result.regret
    figures = [("tied", result.tied), ("endless", result.endless), ("decisions", result.decisions)]
    figures += result.tallies.items()
    figures += [] if result.exploitability is None else [("exploitability", result.exploitability)]
    sampled = () if regret is None or regret.games is None else ("games", "margin")
    return sheets_from(
        seats=seat_records(result.seats),
        teams=team_records(result.teams),
        per_game=({"figure": name, "mean": mean} for name, mean in figures),
        distribution=_distribution(result.distribution),
        regret=[fields(regret, "agent", "measure", "optimal", "achieved", "loss", "mistakes", *sampled)]
        if regret
        else [],
        mistakes=map(_mistake, regret.positions if regret else []),
        strategy=(row for each in (result.strategy.situations if result.strategy else []) for row in _options(each)),
    )


def _options(situation: Situation) -> list[Record]:
    record = fields(situation, "seat", "summary", "ask", "about", "visits")
    pairs = zip(situation.options, situation.chances, strict=True)
    return [record | {"option": option, "chance": chance} for option, chance in pairs]


def _mistake(mistake: Mistake) -> Record:
    position = "; ".join(f"{name} = {text}" for name, text in mistake.position.items())
    record = fields(mistake, "seat", "line", "ask", "about", "chosen", "best", "loss", "visits", "cost")
    return record | {"position": position}


def _distribution(spread: Distribution | None) -> list[Record]:
    if spread is None:
        return []
    return [{"figure": spread.tally, **fields(each, "value", "p", "at_least", "at_most")} for each in spread.outcomes]
