"""The tables of `solve`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from kibitz.analysis.solve.regret import Mistake, Regret
from kibitz.analysis.solve.solve import Distribution, Solved
from kibitz.analysis.solve.strategy import Strategy
from kibitz.report.formats.headings import heading, timing
from kibitz.report.formats.numbers import seats_in_words
from kibitz.report.formats.plain_tables import grid
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.rules.phrases import counted

_WORTH_A_ROW = 5e-7
_LONGEST_FIELD = 200
_MOST_SITUATIONS, _WORTH_A_MENTION = 40, 5e-4


@printed
def show(result: Solved) -> Iterator[RenderableType]:
    endless = f"The game never ends with probability {result.endless:.10g}. Those games count for nothing below."
    kind = "exact" if result.exploitability is None else "at equilibrium"
    title = f"{result.game}: {kind}, from {counted(result.states, 'state')}"
    yield heading(title, f"Solved in {timing(result.seconds)}.", endless if result.endless else "")
    rows = [(str(number), seat.agent, _percent(seat.win)) for number, seat in enumerate(result.seats)]
    if len(result.seats) > 1 and not result.cooperative:
        rows.append(("", "tied games", _percent(result.tied)))
    if len(result.seats) == 1 and not result.cooperative and result.seats[0].win > 1 - 1e-12:
        yield paragraph(f"Played by {result.seats[0].agent}, for a score.")
    else:
        yield table(["Seat", "Agent", "Wins"], rows, words=2)
    if result.teams:
        yield table(["Team", "Wins"], [(seats_in_words(team.seats), _percent(team.win)) for team in result.teams])
    scores = [] if result.cooperative else [(f"score of seat {n}", seat.score) for n, seat in enumerate(result.seats)]
    figures = [*scores, ("decisions", result.decisions), *result.tallies.items()]
    yield table(["Per game", "Mean"], [(name, _number(mean)) for name, mean in figures])
    if result.strategy is not None:
        yield from _strategy(result.strategy, result.exploitability)
    if result.distribution is not None:
        yield from _distribution(result.distribution)
    if result.regret is not None:
        yield from _regret(result.regret)


def _strategy(strategy: Strategy, exploitability: float | None) -> Iterator[RenderableType]:
    aim = {"win": "the win", "score": "the score", "tally": "the tally"}[strategy.measure]
    shown = sorted(strategy.situations, key=lambda each: -each.visits)[:_MOST_SITUATIONS]
    notes = []
    if exploitability is not None:
        gain = _amount(exploitability, strategy.measure)
        notes.append(f"Exploitability: a best reply to equilibrium gains {gain}, as a mean over the two seats.")
    if len(shown) < strategy.information_states:
        notes.append(f"Here are the {len(shown)} most frequent. --json and --csv have {len(strategy.situations):,}.")
    yield heading(f"The play is for {aim}, in {counted(strategy.information_states, 'situation')}.", *notes)
    rows = []
    for each in sorted(shown, key=strategy.situations.index):
        question = "".join(f" {text}" for text in (each.ask, each.about) if text)
        pairs = zip(each.options, each.chances, strict=True)
        plays = ", ".join(f"{option} {chance:.1%}" for option, chance in pairs if chance >= _WORTH_A_MENTION)
        plays = f"{question.strip()}: {plays}" if question else plays
        rows.append((str(each.seat), each.summary or "nothing", plays, f"{each.visits:.1%}"))
    yield table(["Seat", "Has seen", "Takes", "Games"], rows, words=3)


def _amount(amount: float, measure: str, tally: str | None = None) -> str:
    if measure == "win":
        return f"{100 * amount:.4g} points of win share"
    return f"{amount:.4g} of {tally or 'score'}"


def _percent(share: float) -> str:
    return f"{100 * share:.8f}%" if share == 0 or share >= 1e-7 else f"{100 * share:.3g}%"


def _number(value: float) -> str:
    return f"{value:,.10f}" if value == 0 or 1e-5 <= abs(value) < 1e4 else f"{value:,.12g}"


def _distribution(spread: Distribution) -> Iterator[RenderableType]:
    shown = [each for each in spread.outcomes if min(each.at_least, each.at_most) >= _WORTH_A_ROW]
    left_out = len(shown) < len(spread.outcomes) or spread.cut_off > 0
    yield paragraph(
        f"{spread.tally}: mean {spread.mean:.10g}, standard deviation {spread.sd:.10g}",
        "The far tails, of less than one game in a million, are in --json." if left_out else "",
    )
    columns = [
        ["Value", *(f"{each.value:,.10g}" for each in shown)],
        ["Chance", *(f"{each.p:.4%}" for each in shown)],
        ["At least", *(f"{each.at_least:.4%}" for each in shown)],
        ["At most", *(f"{each.at_most:.4%}" for each in shown)],
    ]
    yield Text("\n".join(grid(columns, [each.p for each in shown])), no_wrap=True)


def _regret(regret: Regret) -> Iterator[RenderableType]:
    is_win = regret.measure == "win"

    def gap(amount: float) -> str:
        return _amount(amount, regret.measure, regret.tally)

    if not regret.mistakes and not regret.loss:
        how = "here: it is optimal" if regret.games is None else f"in {counted(regret.games, 'game')}"
        yield paragraph(f"{regret.agent} gives nothing away {how}.", style="bold")
        return
    theirs, best = (f"{each:.4%}" if is_win else f"{each:.6g}" for each in (regret.achieved, regret.optimal))
    yield heading(
        f"{regret.agent} gives away {gap(regret.loss)}: {theirs}, where optimal has {best}.",
        ""
        if regret.games is None
        else f"That is from {counted(regret.games, 'game')}, and is within {gap(regret.margin)} at 95% confidence.",
        f"It goes wrong in {counted(regret.mistakes, 'position')}. These cost it most:"
        if regret.positions
        else "No single choice is to blame: it goes round in a circle, for ever or nearly so.",
    )
    for mistake in regret.positions:
        yield _mistake(mistake, gap(mistake.loss))


def _mistake(mistake: Mistake, loss: str) -> RenderableType:
    question = "".join(f" {word} {text}" for word, text in (("on", mistake.ask), ("about", mistake.about)) if text)
    move = "picks by chance" if mistake.chosen is None else f"takes {mistake.chosen}"
    fields = [
        f"  {name} = {text[:_LONGEST_FIELD]}{'…' * (len(text) > _LONGEST_FIELD)}"
        for name, text in mistake.position.items()
    ]
    where = f"{mistake.line}: " if mistake.line else ""
    return paragraph(
        f"{where}seat {mistake.seat}{question} {move}, and {mistake.best} is best.",
        *fields,
        f"  This loses {loss}, {mistake.visits:.3g} times a game.",
    )
