"""Finds the line at which a secret got into a variable, by playing two twins line by line in CPython."""

import io
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

from kibitz.compiler import outline
from kibitz.engine.core.observer import Question
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.leaks.findings import OFFERS, Example
from kibitz.engine.replay.script import Fork, Script
from kibitz.rules.dice import Dice
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.source.call_stack import Call, users_calls, users_lines_followed
from kibitz.rules.source.places import Place, is_users_file, located
from kibitz.rules.state.contents import ATOMS, contents

_NOTHING = object()
_MOST_LEAKS, _MOST_STEPS, _RECENT_LINES = 5, 10_000, 200


@dataclass(frozen=True, slots=True)
class Leak:
    name: str
    place: Place  # of the assignment
    seat: int  # who should not know it
    choice: Place  # at which that seat's look ahead would use it
    example: Example

    def message(self, outcome: str, why: str, advice: str = "") -> str:
        cause = f"a secret is copied into {self.name}"
        if self.example.root.role == outline.PLACE:
            cause = "a secret decides which branch runs"
        when = f"It is still there when seat {self.seat} chooses at {self.choice}."
        return located(self.place, cause + outcome, f"{when} {why}", advice)


def locate_leaks(game: Game, examples: Sequence[Example]) -> list[Leak]:
    """One for each line. The game must be in its starting position."""
    found: dict[str, Leak] = {}
    with redirect_stdout(io.StringIO()):
        for example in examples:
            if len(found) < _MOST_LEAKS and (leak := _located(game, example)) is not None:
                found.setdefault(str(leak.place), leak)
    return sorted(found.values(), key=lambda leak: (leak.place.file, leak.place.line))


def _located(game: Game, example: Example) -> Leak | None:
    root, trails = example.root, [_Trail(game, example) for _ in example.scripts]
    calls, _ = (_play(game, script, trail.follow) for script, trail in zip(example.scripts, trails, strict=True))
    if not calls:
        return None
    choice = calls[-1][1]
    place = next((line for function, line in reversed(calls) if function == root.function), choice)
    if root.role == outline.PLACE:
        name, place = "the branch that is running", _parting_line(trails[0].lines, trails[1].lines) or place
    elif root.role in (OFFERS, outline.PENDING):
        name = "the options of choose_together" if root.role == OFFERS else "a value that is being worked out"
    else:
        # An assignment that leaves the value as it was cannot be seen, but it does so in one game at most.
        name = f"self.{example.steps[0]}" if root.role == outline.GAME else root.name
        place = max((trail.last_change for trail in trails), key=lambda change: change[0])[1] or choice
    return Leak(name, place, example.seat, choice, example)


def _parting_line(ours: list[Place], theirs: list[Place]) -> Place | None:
    """The last that both games have run before they stand at different ones."""
    for at in range(len(ours) - 1, -1, -1):
        if ours[at] in theirs[-_RECENT_LINES:] and ours[at] != ours[-1]:
            return ours[at]
    return None


class _UpToTheChoice(Script[int]):
    def __init__(self, entries: Sequence[int], table: PythonTable) -> None:
        super().__init__(entries)
        self._table = table
        self.calls: list[tuple[str, Place]] = []

    def on_start(self) -> None:
        super().on_start()
        self._table.track(Knowledge(self._table.players))

    def past_the_end(self, fork: Fork) -> None:
        if isinstance(fork, Question):
            self.calls = [(call.code.co_name, call.line) for call in users_calls()]
        self._table.stop()


def _play(game: Game, script: Sequence[int], follow: Callable[[Call, str], bool]) -> list[tuple[str, Place]]:
    worker = trial_worker(game, _MOST_STEPS)
    followed = worker.observe(_UpToTheChoice(script, worker.table))

    def play() -> None:
        with users_lines_followed(lambda call, event: not worker.table.out_of_steps and follow(call, event)):
            worker.play_trial(0)

    worker.try_out(play)
    return followed.calls


def _is_plain(value: Any) -> bool:
    return type(value) in ATOMS or isinstance(value, (Enum, range, type))


def _parts(value: Any) -> dict[Any, Any]:
    if _is_plain(value) or isinstance(value, (Pile, Dice)):
        return {}
    if isinstance(value, dict):
        return dict(enumerate(value.values()))
    if isinstance(value, (list, tuple, set, frozenset, deque)):
        return dict(enumerate(value))
    if isinstance(value, MethodType):
        return {0: value.__self__}
    if isinstance(value, FunctionType):
        return dict(enumerate(part for cell in value.__closure__ or () for part in contents(cell)))
    if not is_users_file(getattr(sys.modules.get(type(value).__module__), "__file__", None) or "<rules>"):
        return {}
    slots = [name for cls in type(value).__mro__ for name in vars(cls).get("__slots__", ())]
    return {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})


class _Trail:
    """Follows a game line by line, and keeps the last line after which the example's value was another."""

    def __init__(self, game: Game, example: Example) -> None:
        self._game, self._example = game, example
        self._value: Any = _NOTHING
        self._running: dict[Call, Place] = {}
        self.lines: list[Place] = []
        self.last_change: tuple[int, Place | None] = (0, None)  # when, and where

    def follow(self, call: Call, event: str) -> bool:
        if not call.is_written_by_hand:
            return False
        self.lines.append(call.line)
        calls = users_calls(call)
        value = self._read(calls)
        if value is not _NOTHING and value != self._value:
            # A function's arguments, and all else that has changed as it starts, are its caller's doing.
            doer = calls[-2] if event == "call" and len(calls) > 1 else call
            self.last_change = len(self.lines), self._running.get(doer, doer.line)
        self._value = value
        self._running[call] = call.line
        return True

    def _read(self, calls: list[Call]) -> Any:
        root = self._example.root
        value: Any = self._game
        if root.role != outline.GAME:
            holders = (call.locals for call in calls if call.code.co_name == root.function)
            value = next((held[root.name] for held in holders if root.name in held), _NOTHING)
        for step in self._example.steps:
            value = _parts(value).get(step, _NOTHING)
        if value is _NOTHING or _is_plain(value) or isinstance(value, (tuple, Pile, Dice)):
            return value
        return id(value), len(_parts(value))
