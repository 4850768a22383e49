"""The tables of `learn`."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from kibitz.analysis.learn import Against, Aid, Learning
from kibitz.report.formats.headings import heading
from kibitz.report.formats.numbers import cells, interval_header
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.rules.phrases import counted, listed


@printed
def show(result: Learning) -> Iterator[RenderableType]:
    aim = f"a best reply to {result.reply_to}" if result.reply_to else "by self-play"
    yield heading(
        f"{result.game}: learned {aim}, seed {result.seed}",
        f"{counted(result.decisions, 'decision')} in {result.seconds:.0f} s on the {result.engine} engine, "
        f"for the {result.played_for}.",
        f"It started from {result.started_from}." if result.started_from else "",
        f"It fell behind {result.caught_up_with}, and then also learned by copying it."
        if result.caught_up_with
        else "",
        f"Early on it also climbed {listed(result.climbed)}." if result.climbed else "",
        f"Saved in {result.out}. To seat it: -a expert:file={result.out}" if result.out else "",
        "Interrupted: its training is not finished." if result.interrupted else "",
    )
    interval = interval_header(result.level)
    if result.trials:
        yield paragraph("Random play hardly ever wins, so it tried what helps.")
        wins = cells([each.win for each in result.trials], True)
        yield table(
            ["Trial", "Wins", interval], [(_aid(each), *win) for each, win in zip(result.trials, wins, strict=True)]
        )
    matches = [*result.against, *result.earlier]
    if matches:
        yield _alone(result, matches, interval) if result.even_share is None else _opposed(result, matches, interval)
    if matches and result.even_share is not None:
        yield paragraph(f"These are fresh games, from every place in turn. An even share is {result.even_share:.0%}.")
    if unfinished := sum(each.unfinished for each in matches):
        yield paragraph(f"Unfinished, and left out of the figures: {counted(unfinished, 'game')}.")
    yield paragraph(result.verdict, style="bold")


def _aid(aid: Aid) -> str:
    return f"copy {aid.copies}" if aid.copies else f"climb {listed(aid.climbs)}" if aid.climbs else "the win alone"


def _opposed(result: Learning, matches: Sequence[Against], interval: str) -> RenderableType:
    wins, scores = cells([each.win for each in matches], True), cells([each.score for each in matches], False)
    rows = [
        (each.agent, *win, *score, f"{each.games:,}") for each, win, score in zip(matches, wins, scores, strict=True)
    ]
    return table(["Against", "Wins", interval, "Score", interval, "Games"], rows)


def _alone(result: Learning, matches: Sequence[Against], interval: str) -> RenderableType:
    is_share, first = result.played_for == "win", matches[0]
    figures = [first.win if is_share else first.score]
    figures += [each.agent_win if is_share else each.agent_score for each in matches]
    names = ["the learned player", *(each.agent for each in matches)]
    rows = [(name, *figure) for name, figure in zip(names, cells(figures, is_share), strict=True)]
    return table(["Player", "Wins" if is_share else "Score", interval], rows)
