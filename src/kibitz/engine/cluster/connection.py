"""Talks to a scheduler through a Dask client. Each call runs on the client's event loop, so that none can hang."""

import asyncio
import pickle
import time
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

import distributed

from kibitz.engine.cluster import process_pool
from kibitz.engine.cluster.process_pool import SHUTDOWN_SECONDS, STAMP
from kibitz.engine.cluster.unpack import Parcel
from kibitz.rules.errors import KibitzError, RulesError

_POLL_SECONDS = 0.5
WAIT_LONGER = "To wait longer, set KIBITZ_CLUSTER_SECONDS."


class _Call:
    """Runs when it is unpickled. So a task is `pickle.loads` and some bytes, and the scheduler needs no kibitz."""

    def __init__(self, *call: Any) -> None:
        self._call = call

    def __reduce__(self) -> tuple[Any, ...]:
        return process_pool.serve, (STAMP, pickle.dumps(self._call))


class Connection:
    def __init__(self, client: Any, name: str, jobs: int | None, patience: float) -> None:
        """Waits for a first worker. In mid-run, the cluster gets twice the patience."""
        self._client, self._name, self._jobs = client, name, jobs
        self._session = uuid.uuid4().hex
        self.parcels: dict[str, str] = {}  # the digest of the one that each worker was last sent
        self._tasks: set[Future[Any]] = set()
        self._workers: dict[str, int] = self._start(self._poll_workers(patience)).result()
        if not self._workers:
            raise KibitzError(
                f"the scheduler at {name} has no workers\nStart one with: dask worker {name}\n{WAIT_LONGER}"
            )
        self._watching = self._start(self._watch(2 * patience))

    def workers(self) -> dict[str, int]:
        """The threads to use on each, as of the last poll. Ask often: that is how a dead cluster is noticed."""
        if self._client.status != "running":
            raise self._silence()
        if self._watching.done():
            self._watching.result()
        return self._workers

    async def _watch(self, seconds: float) -> None:
        while workers := await self._poll_workers(seconds):
            self._workers = workers
            await asyncio.sleep(_POLL_SECONDS)
        raise KibitzError(f"the scheduler at {self._name} has lost all its workers\n{WAIT_LONGER}")

    async def _poll_workers(self, seconds: float) -> dict[str, int]:
        """Ask until there is a worker, or the time is up. `Client.wait_for_workers` hangs on a silent scheduler."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                threads = await asyncio.wait_for(self._client.nthreads(), seconds)
            except Exception:
                raise self._silence() from None
            workers = {name: min(count, self._jobs or count) for name, count in threads.items() if count}
            if workers or time.monotonic() > deadline:
                return workers
            await asyncio.sleep(_POLL_SECONDS)

    def _silence(self) -> KibitzError:
        return KibitzError(f"the scheduler at {self._name} has stopped answering\nSee its log, and run this again.")

    def parcel_for(self, worker: str, parcel: Parcel) -> Parcel | str:
        """Only its digest, if the worker has been sent it."""
        is_there, self.parcels[worker] = self.parcels.get(worker) == parcel.digest, parcel.digest
        return parcel.digest if is_there else parcel

    def submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Call a function of `process_pool` there. Unlike with `get_executor`, cancelling withdraws the task."""
        call = pickle.dumps(_Call(function, self._session, *arguments))

        async def run() -> Any:
            key = f"kibitz-{function.__name__}-{uuid.uuid4().hex}"
            task = self._client.submit(pickle.loads, call, key=key, workers=[worker])
            try:
                return await task
            finally:
                task.release()

        self._tasks.add(future := self._start(run()))
        future.add_done_callback(self._tasks.discard)
        return future

    def withdraw(self) -> None:
        """Cancel every task, so that a slow worker does not fall ever further behind the rows of a sweep."""
        for future in self._tasks.copy():
            future.cancel()

    def reply(self, worker: str, future: Future[Any]) -> Any:
        """What a finished call gave. Raises `OSError` if the worker or its child died."""
        try:
            reply = future.result()
        except (CancelledError, asyncio.CancelledError, distributed.KilledWorker, OSError):
            raise BrokenPipeError from None
        except ImportError as error:
            raise _unlike(worker, f"cannot import kibitz {STAMP[0]} ({error})") from None
        except Exception as error:
            self.workers()
            raise KibitzError(f"the worker at {worker} failed: {type(error).__name__}: {error}") from None
        if not isinstance(reply, bytes):
            raise _unlike(worker, _difference(reply))
        result = pickle.loads(reply)
        # One machine would have met a `RulesError` too.
        if isinstance(result, KibitzError) and not isinstance(result, RulesError):
            raise KibitzError(f"on the worker at {worker}: {result}")
        if isinstance(result, Exception):
            raise result
        return result

    def stop_games(self) -> None:
        """End this client's processes on the workers, and with them any game in play."""

        async def run() -> None:
            call = pickle.dumps(_Call(process_pool.end, self._session))
            await self._client.run(pickle.loads, call, on_error="ignore")

        if self.parcels and self._client.status == "running":
            with suppress(Exception):
                self._start(run()).result(SHUTDOWN_SECONDS)
        self.parcels, self._session = {}, uuid.uuid4().hex

    def close(self) -> None:
        self._watching.cancel()
        self.stop_games()

    def _start(self, coroutine: Coroutine[Any, Any, Any]) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._client.loop.asyncio_loop)


def _difference(stamp: tuple[str, str, str]) -> str:
    for what, ours, theirs in zip(("kibitz", "Python"), STAMP, stamp, strict=False):
        if ours != theirs:
            return f"has {what} {theirs}, but this machine has {what} {ours}"
    return f"has kibitz {stamp[0]} too, but its source differs from this machine's"


def _unlike(worker: str, how: str) -> KibitzError:
    return KibitzError(
        f"the worker at {worker} {how}\nEvery worker needs the same kibitz and Python as the client. "
        "Install them there, and start it again."
    )
