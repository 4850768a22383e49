"""Shares a schedule among a cluster's workers. The client has an engine too, to check them and to explain faults."""

import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from typing import Any

from kibitz.engine.cluster import process_pool
from kibitz.engine.cluster.connection import Connection
from kibitz.engine.cluster.pack import SetupPacker
from kibitz.engine.cluster.setup_digest import figures_of, numbers_in
from kibitz.engine.cluster.worker_process import Played, Ready, RulesClosed
from kibitz.engine.core.batches import Progress, Schedule
from kibitz.engine.core.interface import Batch, Engine, GameFault, Setup
from kibitz.engine.core.totals import Totals
from kibitz.engine.runner import Runner
from kibitz.players.catalogue import AgentSource
from kibitz.rules.errors import KibitzError, KibitzWarning

_STRETCH_SECONDS = 0.5
_MOST_TASKS_A_SECOND = 100  # more would keep the scheduler and the client from keeping up
_TASKS_PER_THREAD = 2  # one plays while the other travels
_MOST_GROWTH = 16
_SAMPLE_SECONDS, _SAMPLE_GAMES = 0.05, 256
_OVERDUE = 10  # times as long as a stretch should take
_MOST_CRASHES = 4  # in a row, on one worker
_TICK = 0.1
_WHY_UNLIKE = (
    "The rules may depend on something that was not sent: the clock, an environment variable, a library's version, "
    "or an object that was changed after its module was imported."
)


class _RemoteFault(GameFault):
    def __init__(self, fault: GameFault, batch: Batch, worker: str) -> None:
        cause = f"game {fault.game} of seed {batch.seed} plays here, but failed on the worker at {worker}"
        super().__init__(f"{cause}:\n{fault}", fault.game)
        self.alone = Batch(batch.lineup, batch.seed, fault.game, 1)


def refuse_unlike(
    worker: str, sample: Sequence[tuple[Batch, object]], results: Sequence[Totals | GameFault], *, is_same: bool
) -> None:
    """The sample has the client's figures. `is_same` tells whether the worker's rules hold the client's numbers."""
    for (batch, figures), result in zip(sample, results, strict=True):
        if isinstance(result, GameFault):
            raise KibitzError(str(_RemoteFault(result, batch, worker)))
        if figures_of(result) != figures:
            raise KibitzError(f"the worker at {worker} plays the same games to other results\n{_WHY_UNLIKE}")
    if not is_same:
        raise KibitzError(f"the rules hold other numbers on the worker at {worker} than here\n{_WHY_UNLIKE}")


@dataclass(slots=True, eq=False)
class _Stretch:
    numbers: range
    batches: list[tuple[int, Batch]]  # each with its run's index
    due: float = 0.0  # after this time, it is given out again


@dataclass(slots=True)
class _RemoteWorker:
    name: str
    is_ready: bool = False
    speed: float = 0.0  # game numbers a second, on one thread
    most: int = 0  # the largest stretch that its speed can be trusted for
    crashes: int = 0
    tasks: dict[Future[Any], _Stretch | None] = field(default_factory=dict)  # None prepares it

    def time(self, numbers: int, played: Played) -> None:
        self.speed = numbers / max(played.seconds, 1e-6)
        self.most = max(self.most, numbers * _MOST_GROWTH)

    def give_back(self) -> None:
        for future, stretch in self.tasks.items():
            future.cancel()
            if stretch is not None:
                stretch.due = 0.0
        self.tasks = {}


@dataclass(frozen=True, slots=True)
class Remote:
    """A cluster, and the rules that are open for it."""

    connection: Connection
    packer: SetupPacker

    def runner(self, engine: Engine, setup: Setup, agents: Sequence[AgentSource], progress: Progress) -> Runner:
        return _ClusterRunner(engine, setup, agents, progress, self)


class _ClusterRunner(Runner):
    """It places each task itself. Dask would not size one by its worker's speed, nor wait for a worker's check."""

    def __init__(
        self, engine: Engine, setup: Setup, agents: Sequence[AgentSource], progress: Progress, remote: Remote
    ) -> None:
        """`agents` are those from which the setup's were built. They may repeat, as the setup's do not."""
        if not engine.parallel and (live := [agent.name for agent in setup.agents if agent.external]):
            raise KibitzError(
                f"the agent {live[0]} is a live Python object, which cannot be shared among a cluster's workers\n"
                "Mark it with @strategy if it keeps nothing from game to game, or play without a cluster."
            )
        self._numbers = numbers_in(setup)
        super().__init__(engine, setup, 1, progress)
        self._connection = remote.connection
        self._parcel = remote.packer.parcel()
        distinct = [agent for index, agent in enumerate(agents) if agent not in agents[:index]]
        self._order = remote.packer.order(distinct, setup, "python" if engine.name == "python" else None)
        self._remotes: dict[str, _RemoteWorker] = {}
        self._sample: list[tuple[Batch, object]] = []  # with the figures that the client got
        self._sample_games = 1
        self._awaited: list[_Stretch] = []  # in the order of their games

    def play(self, schedule: Schedule, report: Callable[[], None]) -> None:
        self._awaited = []
        try:
            if not self._sample:
                self._play_sample(schedule)
            while self._awaited or schedule.remaining() > 0:
                self._give_out(schedule)
                self._take_in(schedule)
                report()
        except BaseException:
            self._connection.withdraw()
            self._connection.stop_games()
            self._remotes = {}
            raise
        for worker in self._remotes.values():
            # One that is still compiling may be of use in the next round.
            if worker.is_ready:
                worker.give_back()
        if isinstance(fault := schedule.failure, _RemoteFault):
            # Here the message has the user's own paths.
            self._workers[0].play(fault.alone)
            raise KibitzError(str(fault))

    def _play_sample(self, schedule: Schedule) -> None:
        """The client plays the first few games. Each worker must match them before it gets any of its own."""
        began, most = time.perf_counter(), max(min(_SAMPLE_GAMES, schedule.remaining() // 8), 1)
        done = 0
        while done < most and (numbers := schedule.take(min(max(3 * done, 1), most - done), 1)):
            results = []
            for index, batch in schedule.batches(numbers):
                is_wanted = not self._sample or time.perf_counter() - began < _SAMPLE_SECONDS
                try:
                    results.append((index, totals := self._workers[0].play(batch)))
                except GameFault as fault:
                    schedule.note(fault, index)
                    continue
                if is_wanted:
                    self._sample.append((batch, figures_of(totals)))
            schedule.merge(numbers, results)
            done += len(numbers)
            if time.perf_counter() - began > _SAMPLE_SECONDS:
                break
        self._sample_games = max(done, 1)

    def _give_out(self, schedule: Schedule) -> None:
        threads = self._connection.workers()
        for name in self._remotes.keys() - threads.keys():
            self._remotes.pop(name).give_back()
        for name in threads:
            worker = self._remotes.setdefault(name, _RemoteWorker(name))
            if not worker.is_ready and not worker.tasks:
                self._prepare(worker)
        # Round by round, so that every thread has a stretch before any has a second.
        for share in range(1, _TASKS_PER_THREAD + 1):
            for name, worker in self._remotes.items():
                while worker.is_ready and len(worker.tasks) < share * threads[name]:
                    if not self._give_stretch(schedule, worker, sum(threads.values())):
                        break

    def _prepare(self, worker: _RemoteWorker) -> None:
        parcel = self._connection.parcel_for(worker.name, self._parcel)
        sample = [batch for batch, _ in self._sample]
        worker.tasks[self._connection.submit(worker.name, process_pool.prepare, parcel, self._order, sample)] = None

    def _give_stretch(self, schedule: Schedule, worker: _RemoteWorker, threads: int) -> bool:
        """Whether there was one to give."""
        now, seconds = time.monotonic(), max(_STRETCH_SECONDS, threads / _MOST_TASKS_A_SECOND)
        # A worker that has frozen holds up every merge, and Dask takes minutes to give up on it.
        overdue = (each for each in self._awaited if each.due < now and each not in worker.tasks.values())
        if (stretch := next(overdue, None)) is None:
            if not (numbers := schedule.take(max(min(int(worker.speed * seconds), worker.most), 1), threads)):
                return False
            self._awaited.append(stretch := _Stretch(numbers, list(schedule.batches(numbers))))
        stretch.due = now + _OVERDUE * max(seconds, len(stretch.numbers) / worker.speed)
        batches = [batch for _, batch in stretch.batches]
        worker.tasks[self._connection.submit(worker.name, process_pool.play, self._order.key, batches)] = stretch
        return True

    def _take_in(self, schedule: Schedule) -> None:
        owners = {future: worker for worker in self._remotes.values() for future in worker.tasks}
        if not owners:
            time.sleep(_TICK)
        for future in wait(owners, _TICK, FIRST_COMPLETED).done:
            if future not in (worker := owners[future]).tasks:
                continue
            try:
                reply = self._connection.reply(worker.name, future)
            except (RulesClosed, OSError) as trouble:
                self._start_again(worker, has_crashed=isinstance(trouble, OSError))
                continue
            if (stretch := worker.tasks.pop(future)) is None:
                self._check(worker, *reply)
            else:
                self._merge(schedule, worker, stretch, reply)

    def _check(self, worker: _RemoteWorker, ready: Ready, played: Played) -> None:
        refuse_unlike(worker.name, self._sample, played.results, is_same=ready.numbers == self._numbers)
        if ready.engine != self._engine.name:
            message = "the rules do not compile on the workers, which use the much slower Python engine."
            warnings.warn(message, KibitzWarning, stacklevel=1)
        worker.is_ready = True
        worker.time(self._sample_games, played)

    def _merge(self, schedule: Schedule, worker: _RemoteWorker, stretch: _Stretch, played: Played) -> None:
        worker.crashes = 0
        worker.time(len(stretch.numbers), played)
        if stretch not in self._awaited:
            return
        results: list[tuple[int, Totals]] = []
        for (index, batch), result in zip(stretch.batches, played.results, strict=True):
            if isinstance(result, GameFault):
                schedule.note(_RemoteFault(result, batch, worker.name), index)
            else:
                results.append((index, result))
        schedule.merge(stretch.numbers, results)
        self._awaited = [each for each in self._awaited if each is not stretch and schedule.needs(each.numbers.start)]

    def _start_again(self, worker: _RemoteWorker, has_crashed: bool) -> None:
        worker.crashes += has_crashed
        if worker.crashes >= _MOST_CRASHES:
            self._connection.workers()
            raise KibitzError(
                f"the process that plays on the worker at {worker.name} keeps dying\n"
                "It may be out of memory. See that worker's log."
            )
        worker.give_back()
        worker.is_ready = False
        self._connection.parcels[worker.name] = ""
