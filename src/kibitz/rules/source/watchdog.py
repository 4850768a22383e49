"""Stops the user's code when it runs on and on without getting anywhere."""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from kibitz.rules.errors import UsageError
from kibitz.rules.source.call_stack import Call, our_caller, users_calls_in_thread
from kibitz.rules.source.gc_pause import no_collections
from kibitz.rules.source.places import Place, enclosing_loop
from kibitz.rules.source.syntax_rewrite import Halt
from kibitz.rules.source.thread_clock import clock_of_this_thread

LOOP_SECONDS = 3.0
_TICK = 0.02

_is_awake = threading.Event()
_is_awake.set()


class Runaway(Halt):
    """Raised in the watched thread."""


def loop_seconds() -> float:
    """How much processor time the user's code may take between two signs of progress."""
    text = os.environ.get("KIBITZ_LOOP_SECONDS")
    try:
        seconds = float(text) if text else LOOP_SECONDS
    except ValueError:
        seconds = 0
    if not seconds > 0:
        raise UsageError(f"KIBITZ_LOOP_SECONDS must be a number above 0, not {text!r}")
    return seconds


@contextmanager
def watchdogs_asleep() -> Iterator[None]:
    """For a process whose only game waits for a person, and should cost nothing meanwhile."""
    _is_awake.clear()
    try:
        yield
    finally:
        _is_awake.set()


class Watchdog:
    """While it is entered, raises `Runaway` in this thread if `progress()` stays the same for too long."""

    def __init__(self, progress: Callable[[], object] = lambda: None, patience: float = 1.0) -> None:
        self.seconds = loop_seconds() * patience
        self._progress = progress
        self._done = threading.Event()
        # The user's calls that have been on the stack throughout the stall, and the lines at which each was seen.
        self._stuck: list[tuple[Call, set[int]]] = []
        self._stopped = self._stuck.copy()  # the same, at the moment when it was first stopped

    def __enter__(self) -> Self:
        self.watch_this_thread(our_caller())
        self._watcher = threading.Thread(target=self._watch, name="kibitz watchdog", daemon=True)
        self._watcher.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._done.set()
        self._watcher.join()

    def watch_this_thread(self, base: Call) -> None:
        """Only the user's calls inside `base` can be stopped."""
        self._thread, self._clock, self._base = threading.get_ident(), clock_of_this_thread(), base

    def loop(self) -> Place | None:
        """The loop that ran on, which may lie some calls above the line that was stopped."""
        for call, lines in reversed(self._stopped):
            if place := enclosing_loop(call.code.co_filename, min(lines), max(lines)):
                return place
        return None

    def _watch(self) -> None:
        with no_collections():
            seen, now, stalled = self._progress(), self._clock(), 0.0
        while _is_awake.wait() and not self._done.wait(_TICK):
            # A finaliser could let the watched thread run on, and free a frame while CPython 3.11 is reading it.
            with no_collections():
                before, now, progress = now, self._clock(), self._progress()
                calls = users_calls_in_thread(self._thread, self._base) if progress == seen else []
            if not calls:
                seen, stalled, self._stuck = progress, 0.0, []
                continue
            self._note(calls)
            # One long pause is no loop: in a large process, a garbage collection can take seconds.
            stalled += min(now - before, self.seconds / 3)
            if stalled > self.seconds:
                # It is raised again at each tick, in case the rules swallow it.
                self._stopped = self._stopped or self._stuck
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(Runaway))

    def _note(self, calls: list[Call]) -> None:
        kept = [entry for entry, call in zip(self._stuck, calls, strict=False) if entry[0] == call]
        self._stuck = kept or [(call, set()) for call in calls]
        for call, lines in self._stuck:
            lines.add(call.line.line)
