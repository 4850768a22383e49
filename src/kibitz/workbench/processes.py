"""Runs a function of `work/` in a process of its own, which a crash or an endless loop cannot get out of."""

import asyncio
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any

from kibitz.engine.core.learning_progress import watching_learning
from kibitz.rules.errors import KibitzError

PROGRESS, _DONE, _FAILED = "progress", "done", "failed"
_SECONDS_BETWEEN_REPORTS = 0.25
_starting = threading.Lock()
_running: set["Process"] = set()


class Channel:
    """The child's end."""

    def __init__(self, connection: Any) -> None:
        self._connection, self._reported, self._lock = connection, 0.0, threading.Lock()
        self._words = ""

    def send(self, kind: str, *values: Any) -> None:
        with self._lock:
            self._connection.send((kind, *values))

    def receive(self) -> Any:
        try:
            return self._connection.recv()
        except (EOFError, OSError):
            os._exit(0)

    def progress(self, words: str, done: float = 0, planned: float = 0) -> None:
        if words != self._words or time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported, self._words = time.monotonic(), words
            self.send(PROGRESS, words, done / planned if planned else None)


@cache
def _context() -> Any:
    """A child that is forked from a process with the libraries loaded starts in milliseconds, and shares them."""
    # Or a file of the user's, such as token.py, would stand in for a module of Python's.
    os.environ["PYTHONSAFEPATH"] = "1"
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["kibitz.workbench.work.preload", "kibitz.cli"])
    return context


class Process:
    """`result` is a future. Cancelling it kills the process, and no message comes after that."""

    def __init__(self, function: str, *arguments: Any, on_message: Callable[..., None], niceness: int = 0) -> None:
        """`function` is as "figures:measure"."""
        self._loop, self._on_message = asyncio.get_running_loop(), on_message
        self.result: asyncio.Future[Any] = self._loop.create_future()
        self.result.add_done_callback(lambda _: self.kill())
        self._connection, theirs = _context().Pipe()
        self._scratch, self._is_killed = tempfile.mkdtemp(prefix="kibitz-"), False
        task = theirs, self._scratch, niceness, function, arguments
        self._process = _context().Process(target=_serve, args=task, daemon=True)
        self._thread = threading.Thread(target=self._listen, args=(theirs,), daemon=True)
        _running.add(self)
        self._thread.start()

    def send(self, *message: Any) -> None:
        with suppress(OSError):
            self._connection.send(message)

    def kill(self) -> None:
        self._is_killed = True
        if self in _running and self._process.pid is not None:
            self._process.kill()

    def _listen(self, theirs: Any) -> None:
        with suppress(EOFError, OSError, RuntimeError):
            with _starting, theirs:
                self._process.start()
            while not self._is_killed:
                self._loop.call_soon_threadsafe(self._hear, *self._connection.recv())
        if self._process.pid is not None:
            self._process.join(0 if self._is_killed else 1)
            self._process.kill()
            self._process.join()
        shutil.rmtree(self._scratch, ignore_errors=True)
        _running.discard(self)
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._hear, _FAILED, _last_words(self._process.exitcode))

    def _hear(self, kind: str, *values: Any) -> None:
        if self.result.done():
            return
        if kind == _DONE:
            self.result.set_result(values[0])
        elif kind == _FAILED:
            self.result.set_exception(KibitzError(values[0]))
        else:
            try:
                self._on_message(kind, *values)
            except KibitzError as error:
                self.result.set_exception(error)


def warm_up() -> None:
    Process("preload:nothing", on_message=print).result.add_done_callback(
        lambda done: done.cancelled() or done.exception()
    )


def stop_all() -> None:
    for process in (running := list(_running)):
        process.result.cancel()
        process.kill()
    for process in running:
        process._thread.join(5)


def _last_words(status: int | None) -> str:
    if status is None:
        return "A process for the rules could not be started."
    how = f"signal {-status}" if status < 0 else f"exit status {status}"
    return f"The process that ran the rules has stopped, with {how}.\nThey may have crashed it, or used up the memory."


def _serve(connection: Any, scratch: str, niceness: int, function: str, arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, args=(scratch,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    # What the rules print would bury the address, and may give a playtest's secrets away.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    warnings.simplefilter("ignore")
    tempfile.tempdir, channel = scratch, Channel(connection)
    try:
        with watching_learning(lambda share, words: channel.progress(words or "learning", share, share < 1)):
            channel.send(_DONE, resolve_name(f"kibitz.workbench.work.{function}")(channel, *arguments))
    except KibitzError as error:
        channel.send(_FAILED, str(error))
    except MemoryError:
        channel.send(_FAILED, "The rules have used up the memory.")
    except Exception as error:
        channel.send(_FAILED, f"kibitz has failed here, which is no fault of the rules: {error!r}")
        raise


def _end_with_the_server(scratch: str) -> None:
    if (server := multiprocessing.parent_process()) is not None:
        server.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)
