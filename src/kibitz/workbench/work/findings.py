"""The findings and charts of `report`, and the script that draws them."""

from typing import Any

from kibitz.analysis.report.report import compose
from kibitz.report.formats.as_json import as_data
from kibitz.report.formats.page.vega_script import vega_script
from kibitz.report.report.page import chapters
from kibitz.workbench.processes import Channel
from kibitz.workbench.snapshots import Snapshot


def report(channel: Channel, snapshot: Snapshot, effort: float | None, jobs: int | None) -> tuple[Any, Any]:
    """With an effort, the learned players take part."""
    with snapshot.in_force() as game:
        result = compose(
            [game],
            set=snapshot.settings,
            seed=snapshot.seed,
            jobs=jobs,
            only_these_seats=True,
            # Search players would take most of the time, and the expert is to follow.
            search_games=0 if effort is None else None,
            expert=effort is not None,
            effort=None if effort == 1 else effort,
            progress=lambda task, played, planned: channel.progress(task.rpartition(": ")[2], played, planned),
        )
    shown = {"chapter": chapters(result)[0], "more": result.more_findings, "command": result.command}
    return as_data(shown), as_data(result)


def script(channel: Channel) -> str:
    return vega_script()
