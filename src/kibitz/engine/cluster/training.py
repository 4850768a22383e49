"""Has a cluster play some of a training's games.

The client never waits for it: it plays whatever has not come back when it gets there. A task has one result wherever
it is played, so a slow or dead worker costs only time.
"""

import functools
import pickle
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from kibitz.engine.cluster import process_pool
from kibitz.engine.cluster.runner import Remote, refuse_unlike
from kibitz.engine.cluster.setup_digest import figures_of, numbers_in
from kibitz.engine.cluster.worker_process import RulesClosed
from kibitz.engine.core.interface import Batch, GameFault, Worker
from kibitz.engine.core.totals import Totals
from kibitz.engine.learned.host import Exercise, new_experience
from kibitz.engine.training.practice import FIRST_GUEST, Answer, Practice, Task, play_task, unanswered
from kibitz.players.catalogue import RANDOM, AgentSource
from kibitz.players.learned.inputs import Inputs
from kibitz.players.learned.player import Model
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.lints import warn_of
from kibitz.rules.records import numbers_of

_TASKS_PER_THREAD = 2  # one plays while the other travels


@dataclass(frozen=True, slots=True)
class SentTask:
    batch: Batch
    exercise: bytes  # pickled at once, since the trainer will write over its networks

    @classmethod
    def of(cls, task: Task) -> "SentTask":
        return cls(task.batch, pickle.dumps(replace(task.exercise, experience=None)))

    def play(self, worker: Worker) -> tuple[Totals, bytes]:
        """Gives the words of its experience too."""
        exercise: Exercise = pickle.loads(self.exercise)
        seated = {agent: replace(each, model=_with_known_inputs(each.model)) for agent, each in exercise.seated.items()}
        experience = new_experience()
        totals = play_task(worker, Task(self.batch, replace(exercise, seated=seated, experience=experience)))
        return totals, bytes(numbers_of(experience.words, experience.used))


def _with_known_inputs(model: Model) -> Model:
    """The same objects as last time, so that a worker need not number its features again."""
    return replace(model, inputs=_first_equal(model.inputs), traits=_first_equal(model.traits))


@functools.lru_cache(32)
def _first_equal(inputs: Inputs) -> Inputs:
    return inputs


@dataclass(slots=True)
class _Helper:
    preparing: Future[Any] | None
    sample: tuple[Batch, object]  # with the figures that the client got
    tasks: list[Future[Any]] = field(default_factory=list)


class ClusterHelp:
    def __init__(self, remote: Remote, guests: Sequence[AgentSource], practice: Practice) -> None:
        """`guests` are those from which the table's were built."""
        setup = practice.setup
        strategies = [agent.name for agent in setup.agents[FIRST_GUEST + len(guests) :]]
        agents = [*[RANDOM] * FIRST_GUEST, *guests, *strategies]
        self._practice, self._connection, self._parcel = practice, remote.connection, remote.packer.parcel()
        self._order = remote.packer.order(agents, setup, None if practice.is_native else "python")
        self._numbers = numbers_in(setup)
        self._helpers: dict[str, _Helper] = {}
        self._has_failed = False

    def offer(self, tasks: Sequence[Task]) -> list[Answer]:
        """The last go first, since the client begins with the first."""
        answers: list[Answer] = [unanswered] * len(tasks)
        try:
            for at, name in zip(reversed(range(len(tasks))), self._free_places(tasks[0]), strict=False):
                future = self._connection.submit(name, process_pool.play, self._order.key, [SentTask.of(tasks[at])])
                self._helpers[name].tasks.append(future)
                answers[at] = functools.partial(self._answer, name, future, tasks[at])
        except KibitzError as error:
            self._has_failed = True
            warn_of(f"the training goes on without the cluster: {error}")
        return answers

    def _free_places(self, sample: Task) -> list[str]:
        """Every thread gets a task before any gets a second."""
        threads = {} if self._has_failed else self._connection.workers()
        ready = [name for name in threads if self._is_ready(name, sample)]
        places = [
            (busy / threads[name], name)
            for name in ready
            for busy in range(len(self._helpers[name].tasks), _TASKS_PER_THREAD * threads[name])
        ]
        return [name for _, name in sorted(places)]

    def _is_ready(self, name: str, sample: Task) -> bool:
        helper = self._helpers.get(name) or self._prepare(name, sample)
        try:
            if helper.preparing is not None and helper.preparing.done():
                ready, played = self._connection.reply(name, helper.preparing)
                results = [each if isinstance(each, GameFault) else each[0] for each in played.results]
                refuse_unlike(name, [helper.sample], results, is_same=ready.numbers == self._numbers)
                helper.preparing = None
            if done := [each for each in helper.tasks if each.done()]:
                helper.tasks = [each for each in helper.tasks if each not in done]
                self._connection.reply(name, done[-1])
        except (RulesClosed, OSError):
            del self._helpers[name]
            self._connection.parcels[name] = ""
            return False
        return helper.preparing is None

    def _prepare(self, name: str, sample: Task) -> _Helper:
        task = Task(replace(sample.batch, count=1), replace(sample.exercise, experience=None))
        figures, parcel = figures_of(self._practice.play(task)), self._connection.parcel_for(name, self._parcel)
        future = self._connection.submit(name, process_pool.prepare, parcel, self._order, [SentTask.of(task)])
        self._helpers[name] = _Helper(future, (task.batch, figures))
        return self._helpers[name]

    def _answer(self, name: str, future: Future[Any], task: Task) -> Totals | None:
        """Whatever has gone wrong there, the client plays the task, and meets any fault of the rules itself."""
        experience = task.exercise.experience
        with suppress(KibitzError, RulesClosed, OSError):
            result = self._connection.reply(name, future).results[0] if future.done() else None
            if result is not None and not isinstance(result, GameFault) and experience is not None:
                totals: Totals = result[0]
                words = memoryview(result[1]).cast("q")
                experience.used, numbers_of(experience.words, len(words))[:] = len(words), words
                return totals
        return None
