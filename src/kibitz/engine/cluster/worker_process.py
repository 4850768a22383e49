"""The process in which a worker plays. It reads requests from its standard input, and ends when that closes."""

import os
import pickle
import queue
import shutil
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, NoReturn

from kibitz.engine.cluster.setup_digest import numbers_in
from kibitz.engine.cluster.unpack import Mirror, Order
from kibitz.engine.core.interface import Batch, Engine, GameFault, Worker
from kibitz.engine.select import start_engine
from kibitz.rules.errors import KibitzError, KibitzWarning, RulesError

_IDLE_SECONDS = 120  # a client that was killed never says goodbye
_MOST_THREADS = 1024


class Ready(NamedTuple):
    engine: str
    is_parallel: bool
    numbers: str  # as `numbers_in` gives them


class Played(NamedTuple):
    # For each batch, its totals or its `GameFault`. After a fault, its run's later batches repeat it.
    results: list[Any]
    seconds: float


class RulesClosed(Exception):
    """The worker does not have these rules open."""


class _Player:
    def __init__(self, mirror: Mirror, replies: BinaryIO) -> None:
        self._mirror, self._replies = mirror, replies
        self._replying = threading.Lock()
        self._open = ExitStack()
        self._engine: Engine
        self._key = ""  # of the order that is open
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._latest: dict[Worker, Future[None]] = {}  # what each was last given to play
        self._idle: list[Worker] = []

    def is_busy(self) -> bool:
        return not all(playing.done() for playing in self._latest.values())

    def take(self, number: int, request: Order | tuple[str, list[Batch]]) -> None:
        """Batches come with their order's key."""
        if isinstance(request, Order):
            self._reply(number, partial(self._prepare, request))
        elif request[0] != self._key:
            self._reply(number, RulesClosed)
        else:
            worker = self._idle.pop() if self._idle else self._engine.worker()
            self._latest[worker] = self._threads.submit(self._reply, number, partial(self._play, worker, request[1]))

    def _reply(self, number: int, work: Callable[[], object]) -> None:
        try:
            reply = work()
        except RulesError as error:
            reply = RulesError(error.cause, error.hint)
        except BaseException as error:
            text = str(error) if isinstance(error, KibitzError) else f"{type(error).__name__}: {error}"
            reply = KibitzError(self._mirror.with_clients_paths(text))
        with self._replying, suppress(OSError):
            pickle.dump((number, reply), self._replies)
            self._replies.flush()

    def _prepare(self, order: Order) -> Ready:
        self._key = ""
        for worker in self._latest:
            worker.interrupt()
        wait(self._latest.values())
        self._latest, self._idle = {}, []
        self._open.close()
        setup = self._open.enter_context(self._mirror.setup(order))
        numbers = numbers_in(setup)
        self._engine = start_engine(setup, order.engine)
        self._key = order.key
        return Ready(self._engine.name, self._engine.parallel, numbers)

    def _play(self, worker: Worker, batches: list[Any]) -> Played | RulesClosed:
        """A training sends tasks in place of batches, and they play themselves."""
        began = time.perf_counter()
        results: list[Any] = []
        faults: dict[tuple[tuple[int, ...], int], GameFault] = {}
        for task in batches:
            batch = task if isinstance(task, Batch) else task.batch
            run = batch.lineup, batch.seed
            play = partial(worker.play, task) if task is batch else partial(task.play, worker)
            try:
                results.append(faults[run] if run in faults and faults[run].game < batch.first else play())
            except GameFault as fault:
                faults[run] = GameFault(self._mirror.with_clients_paths(str(fault)), fault.game)
                results.append(faults[run])
        self._idle.append(worker)
        # An order that came meanwhile has cut these batches short.
        return Played(results, time.perf_counter() - began) if self._key else RulesClosed()


def main() -> NoReturn:
    # The rules may print, or call input(), so the pipes are moved out of their way.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore", KibitzWarning)  # the client has given them already
    if os.environ.get("KIBITZ_CACHE"):
        os.environ["KIBITZ_CACHE"] = os.path.abspath(os.environ["KIBITZ_CACHE"])
    folder = Path(tempfile.mkdtemp(prefix="kibitz-")).resolve()
    waiting = queue.SimpleQueue[Any]()
    unpacking = threading.Lock()  # or the folder could be made again, just after it is removed

    def leave() -> NoReturn:
        unpacking.acquire()
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os.chdir(folder.parent)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        try:
            while True:
                waiting.put(pickle.load(requests))
        finally:
            leave()

    threading.Thread(target=listen, daemon=True).start()
    try:
        parcel = waiting.get()
        with unpacking:
            player = _Player(Mirror(parcel, folder), replies)
        while True:
            try:
                player.take(*waiting.get(timeout=_IDLE_SECONDS))
            except queue.Empty:
                if not player.is_busy():
                    leave()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        leave()
