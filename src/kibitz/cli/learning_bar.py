"""Shows on standard error how far a player has come with its learning, and how strong it is so far."""

import sys
import time
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from kibitz.cli.progress import SECONDS_BETWEEN_LINES, started_bar
from kibitz.report.formats.safe_text import inert

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_DRAWS = 0.2


class LearningBar(AbstractContextManager["LearningBar"]):
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._drawn: float | None = None

    def __exit__(self, *failure: object) -> None:
        if self._bar is not None:
            self._bar.stop()
        self._bar = self._drawn = None

    def __call__(self, share: float, words: str) -> None:
        now, is_live = time.monotonic(), sys.stderr.isatty()
        if share == 1:
            self.__exit__()
        elif self._drawn is None and not is_live:
            self._drawn = now
        elif self._drawn is None or now - self._drawn > (_SECONDS_BETWEEN_DRAWS if is_live else SECONDS_BETWEEN_LINES):
            self._drawn = now
            if is_live:
                self._bar = self._bar or _start_bar()
                self._bar.update(self._bar.task_ids[0], completed=share, description=inert(words), refresh=True)
            else:
                print(f"Learning the game: {share:.0%}{f', {inert(words)}' * bool(words)}", file=sys.stderr)


def _start_bar() -> "Progress":
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn

    words = TextColumn("{task.description}", markup=False)
    return started_bar(0, 1, TextColumn("Learning"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), words)
