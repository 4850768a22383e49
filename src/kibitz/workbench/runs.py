"""The long work on one game: what is running, what has failed, and what comes after what."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from itertools import count
from typing import Any

from kibitz.rules.errors import KibitzError
from kibitz.workbench.history import NO_VERSION, History, RunKey
from kibitz.workbench.processes import PROGRESS, Process
from kibitz.workbench.snapshots import Snapshot, Source, Subject, is_rules

FIGURES, FINDINGS, _LEARNING, _LOOK = "figures", "findings", "learning", "first look"
_GIVEAWAYS = "giveaways"
RANDOM, NOVICE, CASUAL, EXPERT = "random", "novice", "casual", "expert"
LEARNERS = (NOVICE, CASUAL, EXPERT)
# A move at a table comes before all else, and the first figures before the rest.
_NICENESS = {_LOOK: 0, _GIVEAWAYS: 1, FIGURES: 1, FINDINGS: 5, _LEARNING: 10}
# On a machine with few cores the compiler would slow the first look.
_HEAD_START_SECONDS = 1.5
_numbers = count(1)


@dataclass(frozen=True, slots=True)
class Options:
    effort: float = 1.0
    is_quick: bool = False  # whether an expert is trained only on request
    jobs: int | None = None

    def agent(self, name: str) -> str:
        """A learned player by a name that no strategy can take."""
        return f"kibitz.{name}" + f":effort={self.effort:g}" * (self.effort != 1)


def is_learned(agent: str) -> bool:
    return agent.startswith("kibitz.")


def short_name(agent: str) -> str:
    return agent.removeprefix("kibitz.").partition(":")[0]


@dataclass(slots=True)
class Job:
    number: int
    title: str
    process: Process
    words: str = ""
    share: float | None = None
    tables: int = 0  # that wait for it


class Runs:
    def __init__(self, source: Source, history: History, options: Options, changed: Callable[..., None]) -> None:
        self._source, self._history, self._options, self._changed = source, history, options, changed
        self.stored = dict.fromkeys(history.runs())
        self.jobs: dict[RunKey, Job] = {}
        self.interim: dict[RunKey, dict[str, Any]] = {}
        self.failures: dict[RunKey, str] = {}
        self.cancelled: set[RunKey] = set()
        self._giveaways: dict[int, list[str]] = {}  # by version
        self._plans: dict[Any, asyncio.Task[Any]] = {}

    def snapshot(self, number: int) -> Snapshot:
        version = self._history.versions[number]
        return Snapshot(self._source, self._history.files(version), version.settings, version.seed)

    def work_on(self, version: int, against: int) -> None:
        """Quick figures, then findings, then the same by the expert."""

        async def plan() -> None:
            if await self._figures(version, against, RANDOM) and await self._findings(version, ""):
                expert = self._options.agent(EXPERT)
                if not self._options.is_quick and await self._figures(version, against, expert):
                    await self._findings(version, expert)

        self._follow((version, against), plan)

    def want_figures(self, version: int, against: int, agent: str) -> None:
        self._follow(RunKey(FIGURES, version, against, agent), lambda: self._figures(version, against, agent))

    def want_findings(self, version: int, agent: str) -> None:
        self._follow(RunKey(FINDINGS, version, NO_VERSION, agent), lambda: self._findings(version, agent))

    def giveaways(self, version: int) -> list[str] | None:
        """What a table cannot keep from its seats. None while that is being found."""
        if version not in self._giveaways:
            key = RunKey(_GIVEAWAYS, version, NO_VERSION, "")
            if key in self.failures:
                return []
            if key not in self.jobs:
                self._start(key, "", "table:giveaways", self.snapshot(version))
        return self._giveaways.get(version)

    def is_planned(self, version: int, against: int, agent: str) -> bool:
        """Whether those figures are on their way."""
        is_usual = agent == RANDOM or (agent == self._options.agent(EXPERT) and not self._options.is_quick)
        return RunKey(FIGURES, version, against, agent) in self._plans or (
            is_usual and (version, against) in self._plans
        )

    async def learn_for_table(self, version: int, agent: str) -> None:
        """Raises `KibitzError` if it fails or is cancelled."""
        key = RunKey(_LEARNING, version, NO_VERSION, agent)
        self.cancelled.discard(key)
        job = self._learning(key)
        job.tables += 1
        try:
            if not await self._finished(job):
                raise KibitzError(self.failures.get(key) or f"The training of {short_name(agent)} was cancelled.")
        finally:
            job.tables -= 1

    def cancel(self, number: int) -> None:
        for key, job in list(self.jobs.items()):
            if job.number == number:
                self.cancelled.add(key)
                job.process.result.cancel()

    def forget_setbacks(self) -> None:
        self.cancelled.clear()
        self.failures.clear()

    def stop(self) -> None:
        """All but what a table waits for."""
        for plan in self._plans.values():
            plan.cancel()
        for key, job in list(self.jobs.items()):
            if not job.tables and job.process.result.cancel():
                del self.jobs[key]
        self._plans = {}
        self.cancelled.clear()

    def _follow(self, name: Any, plan: Callable[[], Coroutine[Any, Any, Any]]) -> None:
        def end(task: asyncio.Task[Any]) -> None:
            if self._plans.get(name) is task:
                del self._plans[name]
                self._changed()

        if name not in self._plans:
            self._plans[name] = asyncio.create_task(plan())
            self._plans[name].add_done_callback(end)

    # Each of the next two tells whether it has got its result.

    async def _figures(self, version: int, against: int, agent: str) -> bool:
        key = RunKey(FIGURES, version, against, agent)
        if key in self.stored or key in self.cancelled or key in self.failures:
            return key in self.stored
        if is_learned(agent):
            # The old version's player may have to learn too, and the new figures need not wait for that.
            old_keys = {each.version for each in self.stored if each.agent == agent and each.kind == FIGURES}
            if against and against not in old_keys and not await self._figures(version, NO_VERSION, agent):
                return False
            for number in filter(None, (version, against)):
                lesson = RunKey(_LEARNING, number, NO_VERSION, agent)
                if lesson in self.cancelled or not await self._finished(self._learning(lesson)):
                    if lesson in self.failures:
                        self.failures[key] = self.failures[lesson]
                    return False
        subjects = self._subject(version), self._subject(against) if against else None
        title = f"Figures of version {version}, by {short_name(agent)}"
        if key not in self.jobs and key not in self.interim and not is_learned(agent) and not self._is_compiled(key):
            look = self._start(key._replace(kind=_LOOK), "", "figures:first_look", *subjects, agent)
            await asyncio.wait([look.process.result], timeout=_HEAD_START_SECONDS)
        arguments = *subjects, agent, is_learned(agent), self._options.jobs
        return await self._finished(self._start(key, title, "figures:measure", *arguments))

    async def _findings(self, version: int, agent: str) -> bool:
        key, options = RunKey(FINDINGS, version, NO_VERSION, agent), self._options
        if key in self.stored or key in self.cancelled or key in self.failures:
            return key in self.stored
        title = f"Findings of version {version}" + ", by the expert" * bool(agent)
        effort = options.effort if agent else None
        return await self._finished(
            self._start(key, title, "findings:report", self.snapshot(version), effort, options.jobs)
        )

    def _is_compiled(self, key: RunKey) -> bool:
        """Whether an earlier run has most likely left a program that these versions can share."""

        def program(number: int) -> Any:
            version = self._history.versions[number]
            return version.about["shape"], [digest for name, digest in version.files.items() if is_rules(name)]

        earlier = [each for each in self.stored if (each.kind, each.agent) == (FIGURES, key.agent)]
        last = next((each for each in reversed(earlier) if program(each.version) == program(key.version)), None)
        return last is not None and self._history.shown(last)["engine"] == "native"

    def _learning(self, key: RunKey) -> Job:
        title = f"{short_name(key.agent).capitalize()} learns version {key.version}"
        return self._start(key, title, "figures:learn", self.snapshot(key.version), key.agent, self._options.jobs)

    def _subject(self, number: int) -> Subject:
        return Subject(f"version {number}", self.snapshot(number), self._history.versions[number].about)

    async def _finished(self, job: Job) -> bool:
        await asyncio.wait([result := job.process.result])
        return not result.cancelled() and result.exception() is None

    def _start(self, key: RunKey, title: str, function: str, *arguments: Any) -> Job:
        def hear(kind: str, *values: Any) -> None:
            if kind == PROGRESS:
                job.words, job.share = values
                self._changed("jobs")
            else:
                self._note_interim(key, values[0])

        if key not in self.jobs:
            process = Process(function, *arguments, on_message=hear, niceness=_NICENESS[key.kind])
            self.jobs[key] = job = Job(next(_numbers), title, process)
            process.result.add_done_callback(lambda _: self._end(key, job))
            self._changed()
        return self.jobs[key]

    def _note_interim(self, key: RunKey, shown: dict[str, Any]) -> None:
        self._end_look(key)
        if shown["games"] >= self.interim.get(key, shown)["games"]:
            self.interim[key] = shown
            self._changed()

    def _end_look(self, key: RunKey) -> None:
        if look := self.jobs.get(key._replace(kind=_LOOK)):
            look.process.result.cancel()

    def _end(self, key: RunKey, job: Job) -> None:
        if self.jobs.get(key) is job:
            del self.jobs[key]
            if key.kind == FIGURES:
                self._end_look(key)
        try:
            if not (result := job.process.result).cancelled():
                self._keep(key, result.result())
        except KibitzError as error:
            if key.kind != _LOOK:
                self.failures[key] = str(error)
                self.interim.pop(key, None)
        self._changed()

    def _keep(self, key: RunKey, value: Any) -> None:
        if key.kind == _LOOK:
            self._note_interim(key._replace(kind=FIGURES), value)
        elif key.kind == _GIVEAWAYS:
            self._giveaways[key.version] = value
        elif key.kind != _LEARNING:
            self._history.add_run(key, *value)
            self.stored[key] = None
            self.interim.pop(key, None)
