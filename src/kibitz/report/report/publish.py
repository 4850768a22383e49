"""The function `report`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kibitz.analysis.report.report import compose
from kibitz.analysis.report.results import Report
from kibitz.analysis.runs.study import Interrupted
from kibitz.report.formats.page.vega_script import script_prepared
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.output_files import FileName, check_output, write_whole


def report(
    game: GameSource | Sequence[GameSource], *more: GameSource, out: FileName | None = None, **options: Any
) -> Report:
    """Play one game or several in every way that kibitz can, and say what is shown. `out` names the page to write.

    The options are the command's flags: `agents`, `set`, `vary`, `games`, `search_games`, `only_these_seats`, `seed`,
    `jobs`, `engine`, `sigma`, `max_steps`, `expert` and `effort`.
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, which holds the games that are done.
    """
    sources = [*(game if isinstance(game, Sequence) and not isinstance(game, str) else [game]), *more]
    if out is None:
        return compose(sources, **options)
    file = check_output(out, (".html", ".htm"), "--out")
    with script_prepared():
        try:
            return _written(compose(sources, **options), file)
        except Interrupted as interruption:
            raise Interrupted(_written(interruption.result, file)) from None


def _written(result: Report, file: Path) -> Report:
    from kibitz.report.report.page import report_page

    write_whole(file, report_page(result))
    return replace(result, out=str(file))
