"""The flags --csv and --plot."""

import re
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from kibitz.rules.errors import KibitzError, UsageError

STANDARD_OUTPUT = "-"

# A word with an ending, which is no flag and no game.
_FILE_NAME = re.compile(r"(?!-).*\.(?!py$|rcy$)[a-z]+", re.IGNORECASE)


def with_csv_value(arguments: Sequence[str]) -> list[str]:
    """Typer has no flags whose value may be left out, so a bare --csv is given one."""
    words = list(arguments)
    for place, word in enumerate(words[: words.index("--")] if "--" in words else words):
        following = "".join(words[place + 1 : place + 2])
        if word == "--csv" and following != STANDARD_OUTPUT and not _FILE_NAME.fullmatch(following):
            words[place] = f"--csv={STANDARD_OUTPUT}"
    return words


class Exports:
    """Making one checks the paths, so that no run is wasted."""

    def __init__(self, plot: str | None, csv: str | None, as_json: bool) -> None:
        self.prints_csv = csv == STANDARD_OUTPUT
        self._csv: Path | None = None
        self._plot: Path | None = None
        if self.prints_csv and as_json:
            raise UsageError("--csv and --json cannot share standard output. Name a file, as in --csv results.csv.")
        if csv is not None and not self.prints_csv:
            from kibitz.rules.output_files import check_output

            self._csv = check_output(csv, [".csv"], "--csv")
        if plot is not None:
            from kibitz.report.plots import check_plot_path

            self._plot = check_plot_path(plot)

    def guard(self) -> AbstractContextManager[None]:
        """Within the `with`, rules may not take their cards from the file that the results will replace."""
        if self._csv is None or not self._csv.exists():
            return nullcontext()
        from kibitz.rules.decks.files import about_to_replace

        return about_to_replace(self._csv)

    def write(self, result: Any) -> None:
        if self.prints_csv or self._csv is not None:
            self._write_csv(result)
        if self._plot is not None:
            from kibitz.report.plots import save_plot

            save_plot(result, self._plot)

    def _write_csv(self, result: Any) -> None:
        from kibitz.report.formats.as_csv import as_csv, csv_file
        from kibitz.report.topics import sheets_of
        from kibitz.rules.output_files import write_whole

        sheets = sheets_of(result)
        if not sheets:
            raise KibitzError("this result has no table to write as CSV. Leave out --csv, or use --json.")
        if self._csv is not None:
            write_whole(self._csv, csv_file(sheets))
            return
        seed = getattr(result, "seed", None)
        if seed is not None and not any("seed" in sheet.columns for sheet in sheets):
            print(f"Seed {seed}", file=sys.stderr)
        print(as_csv(sheets), end="", flush=True)
