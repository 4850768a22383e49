"""Tries one input at a time, and tells a refusal from a fault."""

import random
import signal
import traceback
import warnings
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from kibitz import KibitzError
from tests.fuzz import flags, odds, recycle, sheets

PATIENCE = 20  # seconds of processor time for one input
LONGEST_MESSAGE = 3000


class Reader(NamedTuple):
    make: Callable[[random.Random], Any]
    read: Callable[[Any, Path], object]  # is given a scratch folder too


READERS = {
    "recycle": Reader(recycle.make, recycle.read),
    "dice": Reader(odds.make_dice, odds.read_dice),
    "draw": Reader(odds.make_draw, odds.read_draw),
    "track": Reader(odds.make_track, odds.read_track),
    "sheets": Reader(sheets.make, sheets.read),
    **{name: Reader(flags.maker(name), read) for name, read in flags.READ.items()},
}


class Hang(BaseException):
    pass


def make(name, number):
    """An input is known by its reader and its number."""
    return READERS[name].make(random.Random(f"{name} {number}"))


def attempt(name, given, folder, patience=None):
    """Whether the input was taken. Raises whatever a user should never see."""
    with _limited(patience), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", RuntimeWarning)
        try:
            READERS[name].read(given, folder)
        except KibitzError as refusal:
            assert 0 < len(str(refusal)) < LONGEST_MESSAGE + 3 * len(repr(given)), "the message is empty, or too long"
            return False
    return True


def kind_of(fault):
    """Faults of one class from one line are taken to be one."""
    frames = [frame for frame in traceback.extract_tb(fault.__traceback__) if "kibitz" in Path(frame.filename).parts]
    where = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else str(fault)[:40]
    return f"{type(fault).__name__} at {where}"


@contextmanager
def _limited(seconds):
    def stop(*_):
        raise Hang

    if seconds is None:
        yield
        return
    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
