"""The table of `diff`."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from kibitz.analysis.diff import Compared, Diff
from kibitz.analysis.variants.figures import ROLE, TALLY, TIED, WIN
from kibitz.report.formats.headings import variants_heading
from kibitz.report.formats.numbers import cells, interval_header
from kibitz.report.formats.role_tables import role_tables
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.rules.phrases import counted

_MOST_TALLIES = 12


@printed
def show(result: Diff) -> Iterator[RenderableType]:
    yield variants_heading(result, f"From {result.old} to {result.new}: {counted(result.games, 'game')} each")
    tallies = [each for each in result.figures if each.kind == TALLY]
    hidden = {id(each) for each in sorted(tallies, key=lambda each: not each.changed)[_MOST_TALLIES:]}
    shown = [each for each in result.figures if id(each) not in hidden and not _is_never_tied(each)]
    yield table(["Figure", "Old", "New", "Change", interval_header(result.level), ""], map(_line, shown))
    if result.roles:
        yield paragraph("Under the new rules:")
        yield from role_tables(result.roles, result.level)
    if hidden:
        yield paragraph(f"--csv and --json have {counted(len(hidden), 'more figure')}.")
    yield paragraph(*result.findings, style="bold")


def _line(compared: Compared) -> Sequence[str]:
    is_share = compared.kind in (WIN, ROLE, TIED)
    (old, _), (new, _) = cells([compared.old, compared.new], is_share)
    [change] = cells([compared.difference], is_share, is_change=True)
    return compared.figure, old, new, *change, "changed" * compared.changed


def _is_never_tied(compared: Compared) -> bool:
    return compared.kind == TIED and compared.old.mean == compared.new.mean == 0
