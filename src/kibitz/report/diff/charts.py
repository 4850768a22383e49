"""The charts of `diff`."""

from collections.abc import Sequence

from kibitz.analysis.diff import Compared, Diff
from kibitz.analysis.variants.figures import DECISIONS, OPTIONS, ROLE, SCORE, TALLY, TIED, WIN
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, intervals
from kibitz.report.formats.charts.labels import figures, lines_show, tip, who_played
from kibitz.report.formats.charts.theme import GREY, RED

_GROUPS = {"win share": (WIN, ROLE, TIED), "mean score": (SCORE,), "mean per game": (DECISIONS, OPTIONS, TALLY)}
_MOST_ROWS = 30
_VERDICTS = {True: "changed", False: "within chance"}


def charts(result: Diff) -> list[Chart]:
    groups = {name: [each for each in result.figures if each.kind in kinds] for name, kinds in _GROUPS.items()}
    return [_chart(result, name, group) for name, group in groups.items() if group]


def _chart(result: Diff, name: str, group: Sequence[Compared]) -> Chart:
    is_share, shown = group[0].kind in (WIN, ROLE, TIED), sorted(group, key=lambda each: not each.changed)[:_MOST_ROWS]
    rows = [
        {
            "name": each.figure,
            "series": _VERDICTS[each.changed],
            "old": figures(each.old, percent=is_share)["shown"],
            "new": figures(each.new, percent=is_share)["shown"],
            **figures(each.difference, percent=is_share),
        }
        for each in shown
    ]
    note = f"From {result.old} to {result.new}. {who_played(result.agents, result.games)} {lines_show(result.level)}"
    verdicts = dict.fromkeys(each.changed for each in shown)
    return intervals(
        rows,
        "Figure",
        Measure("New less old", result.level, percent=is_share),
        title=f"Change in {name}",
        note=note + f" Only {len(shown)} of {len(group):,} figures are drawn." * (len(shown) < len(group)),
        line=(0, "No change"),
        series="Verdict",
        palette=[RED if changed else GREY for changed in verdicts],
        tips=[tip("old", "Old"), tip("new", "New")],
    )
