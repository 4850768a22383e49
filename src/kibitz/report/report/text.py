"""The findings of `report`, for the terminal."""

from collections.abc import Iterator

from rich.console import Console, Group, RenderableType
from rich.table import Table

from kibitz.analysis.report.results import PROBLEM, Finding, Report
from kibitz.players.catalogue import RANDOM
from kibitz.report.formats.terminal import paragraph, printed
from kibitz.rules.phrases import counted


@printed
def show(result: Report) -> Iterator[RenderableType]:
    stopped = "Interrupted: these are the games that were done." * result.interrupted
    yield paragraph(f"{result.game}: seed {result.seed}", stopped, style="bold")
    if len(result.profiles) == 1:
        yield _findings(result.findings)
    else:
        for about in dict.fromkeys(finding.about for finding in result.findings):
            own = _findings([finding for finding in result.findings if finding.about == about])
            yield Group(paragraph(about or "Side by side", style="bold"), own)
    if result.more_findings:
        yield paragraph(f"The page and --json have {counted(len(result.more_findings), 'more finding')}.")
    if not any(profile.expert for profile in result.profiles) and not result.interrupted:
        yield paragraph("These players are simple. To judge the game and its cards by good play, add: --expert")
    notes = dict.fromkeys(note for profile in result.profiles for note in profile.notes)
    if notes and result.out:
        yield paragraph(f"The page has {counted(len(notes), 'note')} on what was left out or is in doubt.")
    if result.out:
        yield paragraph(f"The page is in {result.out}", style="bold")


def show_first_findings(result: Report) -> None:
    """On standard error, since they will be outdated."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    console.print(paragraph("So far, among simple players:", style="bold"), _findings(result.findings))
    console.print(paragraph("Now three players learn the game. After Ctrl-C, whatever is whole is kept."))


def _findings(findings: list[Finding]) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    for finding in findings:
        caution = finding.caution and f"Changes with skill. {finding.caution}"
        more = [caution]
        if finding.command and finding.tone == PROBLEM:
            lines = [each for each in finding.evidence if each.players != RANDOM] or finding.evidence
            more = [f"How sure: {lines[0].words}.", finding.casual, f"Try: {finding.command}"]
        grid.add_row(paragraph("!" if finding.tone == PROBLEM else "-"), paragraph(finding.headline, *more))
    return grid
