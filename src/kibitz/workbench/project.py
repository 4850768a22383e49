"""One game at the workbench: watches its files, makes a version of each change, and tells its pages."""

import asyncio
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kibitz.rules.errors import KibitzError
from kibitz.workbench.history import NO_VERSION, History, RunKey, Version, history_file
from kibitz.workbench.limits import ANSWER_SECONDS
from kibitz.workbench.processes import PROGRESS, Process
from kibitz.workbench.runs import FIGURES, RANDOM, Options, Runs
from kibitz.workbench.snapshots import Snapshot, Source

_POLL_SECONDS = 0.08
_GRACE_SECONDS = 20  # for which work goes on once the last page has closed
_RULES_AND_DECKS = (".py", ".rcy", ".csv", ".tsv", ".txt", ".json", ".xlsx", ".ods")
_MOST_NEIGHBOURS = 500


class Project:
    def __init__(self, source: Source, options: Options) -> None:
        self.source, self.options = source, options
        try:
            self.history = History(history_file(source))
        except OSError as error:
            raise KibitzError(f"cannot keep a history for {source.key}: {error}") from None
        self.runs = Runs(source, self.history, options, self.changed)
        self.current, self.against = self.history.latest()
        version = self.version
        # What the controls say, which is ahead of the current version while it is read, or if that fails.
        self.settings, self.seed = (dict(version.settings), version.seed) if version else ({}, 0)
        self.parameters: list[dict[str, Any]] = version.about["parameters"] if version else []
        self.fault: str | None = None
        self._pages: dict[object, Callable[[str | None], None]] = {}
        self._reading: asyncio.Task[None] | None = None
        self._watching: asyncio.Task[None] | None = None
        self._parting: asyncio.TimerHandle | None = None
        self._stamps: dict[str, Any] = {}

    @property
    def version(self) -> Version | None:
        return self.history.versions.get(self.current)

    @property
    def is_reading(self) -> bool:
        return self._reading is not None

    def join(self, page: object, on_change: Callable[[str | None], None]) -> None:
        """`on_change` is given the part of the page that has changed, or None if any may have."""
        self._pages[page] = on_change
        if self._parting is not None:
            self._parting.cancel()
        if self._watching is None:
            self._watching = asyncio.create_task(self._watch())
            self.read()

    def leave(self, page: object) -> None:
        if self._pages.pop(page, None) and not self._pages:
            self._parting = asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._rest)

    def changed(self, part: str | None = None) -> None:
        for on_change in self._pages.values():
            on_change(part)

    def set(self, settings: dict[str, str], seed: int) -> None:
        self.settings, self.seed = settings, seed
        self.read()

    def resume(self) -> None:
        self.runs.forget_setbacks()
        self.read()

    def read(self) -> None:
        if self._reading is not None:
            self._reading.cancel()
        self._reading = asyncio.create_task(self._read())
        self.changed()

    def _rest(self) -> None:
        for task in filter(None, (self._watching, self._reading)):
            task.cancel()
        self._watching = self._reading = None
        self.runs.stop()

    async def _read(self) -> None:
        def hear(kind: str, *values: Any) -> None:
            self.parameters = self.parameters if kind == PROGRESS else values[0]

        # A mistake may lie in a file that no version has yet, so after one the neighbours are watched too.
        self._stamps = _stamps([*self._files(), *_neighbours(self._files())])
        process = Process("describe:describe", self.source, self.settings, self.seed, on_message=hear)
        try:
            self._adopt(*await asyncio.wait_for(process.result, ANSWER_SECONDS))
        except TimeoutError:
            self.fault = f"{self.source.key} has not loaded and played a game in {ANSWER_SECONDS} seconds."
        except KibitzError as error:
            self.fault = str(error)
        self._reading = None
        self.changed()

    def _adopt(self, snapshot: Snapshot, about: dict[str, Any]) -> None:
        has_failed = RunKey(FIGURES, self.current, self.against, RANDOM) in self.runs.failures
        before = self.against if has_failed else self.current
        version = self.history.add_version(snapshot, about, before)
        if version.number != self.current:
            against = NO_VERSION if before == version.number else before
            self.history.set_latest(version.number, against)
            self.current, self.against = version.number, against
            self.runs.stop()
        self.fault, self.settings = None, dict(version.settings)
        self._stamps = _stamps(self._files())
        # One that was saved while it was being read must be read again.
        for name, data in snapshot.files.items():
            with suppress(OSError):
                if Path(path := self.source.path_of(name)).read_bytes() != data:
                    self._stamps[path] = None
        self.runs.work_on(self.current, self.against)

    def _files(self) -> list[str]:
        return [str(self.source.file), *map(self.source.path_of, self.version.files if self.version else ())]

    async def _watch(self) -> None:
        earlier = None
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            now = _stamps(self._stamps)
            # An editor may save in several steps, so a change counts once it has stood still.
            if now != self._stamps and now == earlier:
                self._stamps = now
                self.read()
            earlier = now


def _stamps(paths: Iterable[str]) -> dict[str, Any]:
    stamps: dict[str, Any] = {}
    for path in paths:
        stamps[path] = "missing"
        with suppress(OSError):
            status = os.stat(path)
            # A folder's own time would change with each write to the history.
            stamps[path] = _listing(path) if os.path.isdir(path) else (status.st_mtime_ns, status.st_size)
    return stamps


def _listing(folder: str) -> list[str]:
    return sorted(name for name in os.listdir(folder) if name.lower().endswith(_RULES_AND_DECKS))[:_MOST_NEIGHBOURS]


def _neighbours(files: Iterable[str]) -> Iterable[str]:
    for folder in dict.fromkeys(map(os.path.dirname, files)):
        with suppress(OSError):
            yield from (folder, *(os.path.join(folder, name) for name in _listing(folder)))
