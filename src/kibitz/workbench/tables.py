"""The server's side of a table. A move is in the history before any browser hears of it."""

import asyncio
import json
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, Protocol

from kibitz.rules.errors import KibitzError
from kibitz.workbench import limits
from kibitz.workbench.history import PLAYTEST, PRACTICE, Comment, HistoryError, Move, Overtaken, Seat, TableRecord
from kibitz.workbench.pictures import mark_of
from kibitz.workbench.processes import PROGRESS, Process
from kibitz.workbench.project import Project
from kibitz.workbench.runs import LEARNERS, RANDOM, is_learned, short_name

PERSON = ""
LONGEST_PAUSE = 600  # seconds; a longer one is a break, and counts as this much
_IDLE_SECONDS = 120
_STOPPED = "The game has stopped, because of a fault. The designer's page tells what it was."


class Browser(Protocol):
    def send(self, message: str) -> None: ...

    def turn_away(self, reason: str) -> None: ...


def add_table(project: Project, agents: Sequence[Any], kind: str, seed: int | None) -> int:
    """At the current version."""
    if (version := project.version) is None:
        raise KibitzError("The rules have not been read yet.")
    players, strategies = version.about["players"], version.about["strategies"]
    if players > limits.MOST_SEATS:
        raise KibitzError(f"A table has up to {limits.MOST_SEATS} seats, and this game has {players:,}.")
    if len(agents) != players or not all(each in [PERSON, RANDOM, *LEARNERS, *strategies] for each in agents):
        raise KibitzError(f"Each of the {players} seats needs a person, or an agent of this game.")
    if PERSON not in agents or (kind == PRACTICE and agents.count(PERSON) > 1):
        raise KibitzError("Give one seat to yourself." if kind == PRACTICE else "Give at least one seat to a person.")
    names = [each if each not in LEARNERS or each in strategies else project.options.agent(each) for each in agents]
    seats = [Seat(name or None, secrets.token_urlsafe(16) if not name and kind == PLAYTEST else None) for name in names]
    number = project.history.add_table(version.number, kind, secrets.randbits(64) if seed is None else seed, seats)
    project.changed("tables")
    return number


def seconds_of(moves: Sequence[Move]) -> float:
    """From when the first person was asked, to the last move."""
    first = next((move for move in moves if move.seconds is not None), None)
    if first is None:
        return 0.0
    times = sorted(move.made for move in moves if move.made >= first.made)
    gaps = (later - earlier for earlier, later in pairwise(times))
    return sum(min(each, LONGEST_PAUSE) for each in (first.seconds or 0.0, *gaps))


def seats_shown(record: TableRecord) -> list[dict[str, Any]]:
    return [{"name": each.name, "agent": each.agent and short_name(each.agent)} for each in record.seats]


class Table:
    """Its process runs while somebody is at the table, and a little longer."""

    def __init__(self, project: Project, record: TableRecord, on_idle: Callable[[], object]) -> None:
        self.project, self.record, self._on_idle = project, record, on_idle
        self._history, self.number = project.history, record.number
        self.browsers: dict[int, list[Browser]] = defaultdict(list)
        self.rates: dict[int, limits.Rate] = defaultdict(lambda: limits.Rate(limits.MOST_MESSAGES))
        self.pictures: dict[int, dict[str, str]] = defaultdict(dict)  # by seat, those that it has been shown
        self.awaited: Mapping[int, int] = {}  # each seat's turn
        self._all_pictures = self._history.versions[record.version].about["pictures"]
        self._frames: dict[int, str] = {}
        self._headers: dict[int, str] = {}
        self._asked: dict[tuple[int, int], float] = {}  # by seat and turn, when a browser first had the question
        self._moving: set[int] = set()  # the seats whose moves are on their way
        self.fault, self._move_count = record.fault, 0
        self._process: Process | None = None
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._idling = asyncio.get_running_loop().call_later(_IDLE_SECONDS, on_idle)

    def join(self, seat: int, browser: Browser) -> None:
        if len(self.browsers[seat]) >= limits.MOST_CONNECTIONS:
            # A phone that has lost its connection cannot say so, and must be able to come back.
            self.browsers[seat].pop(0).turn_away(f"A seat can be open in {limits.MOST_CONNECTIONS} pages at once.")
        self.browsers[seat].append(browser)
        self._idling.cancel()
        # Only the designer may try a game again that has failed.
        if (self._task is None and self.fault is None) or (self.fault is not None and self.record.kind == PRACTICE):
            self.start()
        self._headers[seat] = self._header(seat)
        browser.send(self._headers[seat])
        if seat in self._frames:
            browser.send(self._frames[seat])
        self._start_clocks()
        self.project.changed("tables")

    def leave(self, seat: int, browser: Browser) -> None:
        self.browsers[seat] = [each for each in self.browsers[seat] if each is not browser]
        if not any(self.browsers.values()):
            self._idling.cancel()
            self._idling = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._on_idle)
        self.project.changed("tables")

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self) -> None:
        """From the moves in the history."""
        self.stop()
        self._frames, self.fault = {}, None
        self._task = asyncio.create_task(self._run())

    def stop(self) -> None:
        for pending in (self._task, self._timer, self._process.result if self._process else None):
            if pending is not None:
                pending.cancel()
        self._process, self.awaited, self._moving = None, {}, set()

    def close(self, reason: str) -> None:
        self.stop()
        browsers, self.browsers = self.browsers, defaultdict(list)
        for browser in [each for seated in browsers.values() for each in seated]:
            browser.turn_away(reason)
        self._idling.cancel()

    def move(self, seat: int, turn: Any, pick: Any) -> None:
        """One for another turn is dropped: a browser that has lost its connection sends its last move again."""
        if self._process is not None and self.awaited.get(seat, ()) == turn and seat not in self._moving:
            self._moving.add(seat)
            self._process.send(seat, turn, pick, time.monotonic() - self._asked.get((seat, turn), time.monotonic()))
            self._set_timer()

    def undo(self, seat: int) -> None:
        if not (steps := [move.step for move in self._history.moves(self.number) if move.seat == seat]):
            raise KibitzError("There is no move to take back.")
        self._history.take_back(self.number, steps[-1])
        self._asked = {}
        self.start()
        self._refresh()

    def rename(self, seat: int, name: Any) -> None:
        self._history.set_name(self.number, seat, limits.checked_text(name, "A name", limits.MOST_NAME))
        self._refresh()

    def comment(self, seat: int, text: Any) -> None:
        if len(self._comments(seat)) >= limits.MOST_COMMENTS:
            raise KibitzError(f"A seat can leave up to {limits.MOST_COMMENTS} comments.")
        if words := limits.checked_text(text, "A comment", limits.MOST_COMMENT):
            step = max((move.step for move in self._history.moves(self.number)), default=0)
            self._history.add_comment(self.number, Comment(seat, step, words, time.time()))
            self._refresh()

    def tell(self, seat: int, message: str) -> None:
        for browser in self.browsers[seat]:
            browser.send(message)

    async def _run(self) -> None:
        record, runs = self.record, self.project.runs
        try:
            for agent in dict.fromkeys(each.agent for each in record.seats if each.agent and is_learned(each.agent)):
                if not self._history.moves(self.number):
                    await runs.learn_for_table(record.version, agent)
            if record.fault is not None:
                self._history.set_fault(self.number, None)
                self._refresh()
            self._move_count = len(moves := self._history.moves(self.number))
            arguments = runs.snapshot(record.version), self._all_pictures, record, moves
            self._process = Process("table:host", *arguments, on_message=self._hear)
            await self._process.result
        except Overtaken as error:
            for seat in self._moving:
                self.tell(seat, json.dumps({"type": "refusal", "text": str(error)}))
            self.start()
        except KibitzError as error:
            self._fail(str(error))

    def _fail(self, fault: str) -> None:
        self.stop()
        self.fault = fault
        # The history itself may be what has failed.
        with suppress(HistoryError):
            self._history.set_fault(self.number, fault)
        self._refresh()

    def _set_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        fault = f"The rules did not answer a move in {limits.ANSWER_SECONDS} seconds."
        self._timer = asyncio.get_running_loop().call_later(limits.ANSWER_SECONDS, self._fail, fault)

    def _hear(self, kind: str, *values: Any) -> None:
        if kind == "update":
            self._update(*values)
        elif kind != PROGRESS:
            self._moving.discard(values[0])
            self.tell(values[0], json.dumps({"type": "refusal", "text": values[1]}))

    def _update(
        self, moves: list[Move], frames: list[tuple[int, str]], awaited: Mapping[int, int] | None, outcome: Any
    ) -> None:
        if moves:
            self._history.add_moves(self.number, moves, self._move_count)
            self._move_count += len(moves)
            self._moving -= {move.seat for move in moves}
        if outcome is not None and self.record.outcome is None:
            self._history.set_outcome(self.number, outcome, seconds_of(self._history.moves(self.number)))
        # In a `choose_together`, the others are still awaited while one seat's move is played.
        moved = {move.seat for move in moves}
        self.awaited = {n: turn for n, turn in self.awaited.items() if n not in moved} if awaited is None else awaited
        if self._timer is not None and awaited is not None and not (self._moving and awaited):
            self._timer.cancel()
        if outcome is not None:
            self._refresh()
        for seat, frame in frames:
            # That nothing has changed for a seat is itself nothing that it should be told.
            if frame != self._frames.get(seat):
                self._frames[seat] = frame
                self._note_pictures(seat, frame)
                self.tell(seat, frame)
        self._start_clocks()
        self.project.changed("tables")

    def _note_pictures(self, seat: int, frame: str) -> None:
        marks = {mark_of(name): name for name in self._all_pictures.values()}
        self.pictures[seat] |= {mark: name for mark, name in marks.items() if f'"picture":"{mark}"' in frame}

    def _start_clocks(self) -> None:
        for seat, turn in self.awaited.items():
            if self.browsers[seat]:
                self._asked.setdefault((seat, turn), time.monotonic())

    def _refresh(self) -> None:
        self.record = self._history.table(self.number) or self.record
        for seat in list(self.browsers):
            if (header := self._header(seat)) != self._headers.get(seat):
                self._headers[seat] = header
                self.tell(seat, header)
        self.project.changed("tables")

    def _comments(self, seat: int) -> list[str]:
        return [each.text for each in self._history.comments(self.number) if each.seat == seat]

    def _header(self, seat: int) -> str:
        """A fault's message quotes the rules, and may name a hidden card."""
        record, about = self.record, self._history.versions[self.record.version].about
        header = {"type": "table", "game": about["name"], "teams": about["teams"], "kind": record.kind}
        header |= {"seat": seat, "seats": seats_shown(record), "comments": self._comments(seat)}
        return json.dumps(header | {"fault": self.fault and (self.fault if record.kind == PRACTICE else _STOPPED)})
