"""The table at which a network practises: its engine, its threads, and the agents that it may meet."""

import dataclasses
import queue
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from kibitz.compiler.errors import OutsideSubset
from kibitz.engine.core.batches import add_workers, usable_cores
from kibitz.engine.core.interface import Batch, Engine, Setup, Worker
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.learned.host import Exercise, LearnedHost, Lessons
from kibitz.engine.native.engine import NativeEngine
from kibitz.engine.search.cpython import networks_of
from kibitz.engine.search.native import NativeSearchWorker
from kibitz.engine.select import for_search_players, native_engine, start_engine
from kibitz.players.agent import Agent
from kibitz.players.catalogue import RANDOM
from kibitz.rules.errors import KibitzWarning
from kibitz.rules.seat_layout import seating_of

# The first of the agents.
LEARNER, EARLIER, AT_RANDOM, FIRST_GUEST = range(4)
_MOST_THREADS = 32


@dataclass(frozen=True, slots=True)
class Task:
    batch: Batch
    exercise: Exercise


Answer = Callable[[], Totals | None]  # gives a task's totals, and fills its experience, if it has been played elsewhere


def unanswered() -> None:
    return None


class Help(Protocol):
    """Other machines."""

    def offer(self, tasks: Sequence[Task]) -> list[Answer]: ...


class Practice:
    def __init__(self, setup: Setup, strategies: Sequence[Agent], jobs: int | None) -> None:
        """The setup's agents must sit at the table. The strategies do if they keep it native."""
        needed = (Agent("expert", None), Agent("an earlier self", None), Agent(RANDOM, None), *setup.agents)
        self.setup = for_search_players(dataclasses.replace(setup, agents=needed))
        self.engine = self._engine_with(strategies)
        self.seating = seating_of(setup.game)
        self.seated = Lessons(self.setup).exercise.seated  # the learned players among those agents
        self.help: Help | None = None
        self._workers: list[Worker] = []
        add_workers(self.engine, self._workers, min(jobs or usable_cores(), _MOST_THREADS) if self.is_native else 1)
        self.threads = len(self._workers)
        self._idle = queue.SimpleQueue[Worker]()
        for worker in self._workers[1:]:
            self._idle.put(worker)
        self._pool = ThreadPoolExecutor(max(self.threads - 1, 1), "kibitz worker")

    @property
    def is_native(self) -> bool:
        return self.engine.parallel

    @property
    def has_secrets(self) -> bool:
        """Whether, in the latest survey, any seat saw what another did not. A face-down deck is nobody's secret."""
        return self.host.features.has_met_private

    def tally_labels(self) -> list[str]:
        """Those that the rules spell out, whether or not a game has reached them."""
        return list(self.engine.executable.program.constant_slots) if isinstance(self.engine, NativeEngine) else []

    @property
    def host(self) -> LearnedHost:
        """Of the calling thread's worker."""
        return _host_of(self._workers[0])

    def _engine_with(self, strategies: Sequence[Agent]) -> Engine:
        whole = dataclasses.replace(self.setup, agents=(*self.setup.agents, *strategies))
        with suppress(OutsideSubset):
            engine, self.setup = native_engine(whole), whole
            return engine
        # The run that the player is for tells what does not compile.
        with warnings.catch_warnings(action="ignore", category=KibitzWarning):
            if (slower := start_engine(self.setup)).parallel:
                return slower
            self.setup = whole
            return start_engine(whole, "python")

    def play(self, task: Task) -> Totals:
        """On the calling thread."""
        return play_task(self._workers[0], task)

    def begin(self, tasks: Sequence[Task]) -> Callable[[], list[Totals]]:
        """Other threads start on them. The function that is given joins in, and waits for the rest."""
        is_training = tasks[0].exercise.experience is not None
        answers = self.help.offer(tasks) if self.help and is_training else [unanswered] * len(tasks)
        jobs = list(zip(tasks, answers, strict=True))
        futures = [self._pool.submit(self._play_elsewhere, *job) if self.threads > 1 else Future() for job in jobs]
        return partial(self._finish, jobs, futures)

    def _play_elsewhere(self, task: Task, answer: Answer) -> Totals:
        worker = self._idle.get()
        try:
            return answer() or play_task(worker, task)
        finally:
            self._idle.put(worker)

    def _finish(self, jobs: Sequence[tuple[Task, Answer]], futures: list[Future[Totals]]) -> list[Totals]:
        own = {at: answer() or self.play(task) for at, (task, answer) in enumerate(jobs) if futures[at].cancel()}
        return [own[at] if at in own else future.result() for at, future in enumerate(futures)]

    @contextmanager
    def open(self) -> Iterator["Practice"]:
        try:
            yield self
        finally:
            for worker in self._workers:
                worker.interrupt()
            self._pool.shutdown(cancel_futures=True)


def _host_of(worker: Worker) -> LearnedHost:
    if isinstance(worker, PythonWorker):
        return networks_of(worker).host
    assert isinstance(worker, NativeSearchWorker) and worker.networks is not None
    return worker.networks


def play_task(worker: Worker, task: Task) -> Totals:
    _host_of(worker).lessons.exercise = task.exercise
    if task.exercise.experience is not None:
        task.exercise.experience.used = 0
    return worker.play(task.batch)
