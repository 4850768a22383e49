"""Shows on standard error how far a long run has come. A short one shows nothing."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

_SECONDS_BEFORE_BAR = 1.0
SECONDS_BETWEEN_LINES = 10.0  # in a log, where a bar cannot be redrawn


class ProgressBar(AbstractContextManager["ProgressBar"]):
    def __init__(self) -> None:
        self._since: float | None = None
        self._bar: Progress | None = None

    def __exit__(self, *failure: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def __call__(self, played: int, planned: int) -> None:
        now = time.monotonic()
        self._since = self._since or now
        if not sys.stderr.isatty():
            if now - self._since > SECONDS_BETWEEN_LINES:
                self._since = now
                print(f"Played {played:,} of {planned:,} games", file=sys.stderr)
        elif now - self._since > _SECONDS_BEFORE_BAR:
            self._bar = self._bar or _start_bar(played, planned)
            self._bar.update(self._bar.task_ids[0], completed=played, total=planned, refresh=True)


class ProgressLine(AbstractContextManager["ProgressLine"]):
    """For work whose size is not known beforehand. `words` makes the line from what the analysis reports."""

    def __init__(self, words: Callable[..., str]) -> None:
        self._words = words
        self._since = time.monotonic()
        self._shown = ""

    def __exit__(self, *failure: object) -> None:
        self.clear()

    def clear(self) -> None:
        if self._shown:
            print("\r" + " " * len(self._shown), end="\r", file=sys.stderr, flush=True)
        self._shown = ""

    def __call__(self, *news: object) -> None:
        text, waited = self._words(*news), time.monotonic() - self._since
        if not sys.stderr.isatty():
            if waited > SECONDS_BETWEEN_LINES / 5:
                self._since += waited
                print(text, file=sys.stderr)
        elif waited > _SECONDS_BEFORE_BAR and text != self._shown:
            print("\r" + text.ljust(len(self._shown)), end="", file=sys.stderr, flush=True)
            self._shown = text


def _start_bar(played: int, planned: int) -> "Progress":
    from rich.progress import BarColumn, TextColumn, TimeRemainingColumn

    games = TextColumn("{task.completed:,} of {task.total:,} games")
    return started_bar(played, planned, BarColumn(), games, TimeRemainingColumn())


def started_bar(done: int, whole: int, *columns: "ProgressColumn") -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(
        *columns,
        console=Console(stderr=True, markup=False, highlight=False, emoji=False),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", completed=done, total=whole)
    bar.start()
    return bar
