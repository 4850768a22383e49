"""One open page of a table. A playtester's can do no more than `SeatPage` does."""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Any

from kibitz.rules.errors import KibitzError
from kibitz.workbench.game_page import jobs_shown
from kibitz.workbench.history import PRACTICE, TableRecord
from kibitz.workbench.processes import Process
from kibitz.workbench.project import Project
from kibitz.workbench.runs import EXPERT, short_name
from kibitz.workbench.tables import PERSON, Browser, Table, add_table, seats_shown
from kibitz.workbench.workbench import Workbench

_NICENESS = 2


class SeatPage:
    def __init__(self, table: Table, seat: int, browser: Browser) -> None:
        self.table, self.seat, self._browser = table, seat, browser
        table.join(seat, browser)

    def close(self) -> None:
        self.table.leave(self.seat, self._browser)

    def hear(self, message: Mapping[str, Any]) -> None:
        match message:
            case {"type": "move", "turn": int(turn), "pick": int(pick) | list(pick)}:
                self.table.move(self.seat, turn, pick)
            case {"type": "name", "text": text}:
                self.table.rename(self.seat, text)
            case {"type": "comment", "text": text}:
                self.table.comment(self.seat, text)
            case _:
                raise KibitzError("A seat can only move, give a name, or leave a comment.")


class DesignersTablePage:
    """Replays and reviews any table. At a practice table it also has the person's seat, with undo and hints."""

    def __init__(self, bench: Workbench, project: Project, number: int, browser: Browser) -> None:
        self._project, self._history, self._number, self._browser = project, project.history, number, browser
        self._work: dict[str, asyncio.Future[Any]] = {}
        self._jobs: list[dict[str, Any]] = []
        record, self._seat = self._record, None
        person = next(number for number, seat in enumerate(record.seats) if seat.agent is None)
        if record.kind == PRACTICE:
            self._seat = SeatPage(bench.table(project, number), person, browser)
        else:
            name = self._history.versions[record.version].about["name"]
            self._send("table", game=name, kind="replay", seat=person, seats=seats_shown(record), comments=[])
        project.join(self, self._show_jobs)

    def close(self) -> None:
        self._project.leave(self)
        self._cancel(*self._work)
        if self._seat is not None:
            self._seat.close()

    def hear(self, message: Mapping[str, Any]) -> None:
        match message:
            case {"type": "replay", "seat": int(seat)} if seat in range(len(self._record.seats)):
                self._replay(seat)
            case {"type": "review", "seat": int(seat)} if seat in range(len(self._record.seats)):
                (self._review_by_expert if message.get("by_expert") else self._review)(seat)
            case {"type": "cancel", "job": int(number)}:
                self._project.runs.cancel(number)
            case {"type": "cancel", "job": str(name)}:
                self._cancel(name)
            case {"type": "undo"} if self._seat is not None:
                self._cancel(*self._work)
                self._seat.table.undo(self._seat.seat)
            case {"type": "again"} if self._seat is not None:
                agents = [short_name(each.agent) if each.agent else PERSON for each in self._record.seats]
                self._send("again", number=add_table(self._project, agents, PRACTICE, None))
            case {"type": "hint"} if self._seat is not None:
                self._hint(self._seat.table, self._seat.seat)
            case _ if self._seat is not None:
                self._cancel(*["hint"] * (message.get("type") == "move"))
                self._seat.hear(message)
            case _:
                raise KibitzError("The workbench does not know that request.")

    @property
    def _record(self) -> TableRecord:
        if (record := self._history.table(self._number)) is None:
            raise KibitzError("There is no such table.")
        return record

    def _send(self, name: str, /, **values: Any) -> None:
        self._browser.send(json.dumps({"type": name, **values}))

    def _show_jobs(self, part: str | None) -> None:
        """Those that this table may be waiting for."""
        waited_for = {job.number for job in self._project.runs.jobs.values() if job.tables}
        if (jobs := [each for each in jobs_shown(self._project) if each["number"] in waited_for]) != self._jobs:
            self._jobs = jobs
            self._send("jobs", jobs=jobs)

    def _hint(self, table: Table, seat: int) -> None:
        def show(hint: dict[str, Any]) -> None:
            self._history.note_help(self._number)
            self._send("hint", turn=turn, pick=hint["pick"], agent=short_name(hint["agent"]))

        if (turn := table.awaited.get(seat)) is None:
            raise KibitzError("It is not your turn.")
        self._start("hint", show, *self._game(), seat, self._project.options.agent(EXPERT))

    def _review_by_expert(self, seat: int) -> None:
        async def learn() -> None:
            await self._project.runs.learn_for_table(self._record.version, self._project.options.agent(EXPERT))

        self._follow("review", asyncio.create_task(learn()), lambda _: self._review(seat, is_wanted_afresh=True))

    def _review(self, seat: int, is_wanted_afresh: bool = False) -> None:
        def show(review: dict[str, Any]) -> None:
            self._send("review", seat=seat, **review)

        def keep(review: dict[str, Any]) -> None:
            self._history.set_review(self._number, seat, review)
            show(review)

        if not is_wanted_afresh and (review := self._history.review(self._number, seat)):
            show(review)
        else:
            self._start("review", keep, *self._game(), seat, self._project.options.agent(EXPERT))

    def _replay(self, seat: int) -> None:
        def show(frames: list[str]) -> None:
            comments = [each._asdict() for each in self._history.comments(self._number)]
            facts = {"type": "replay", "seat": seat, "moves": [each._asdict() for each in moves], "comments": comments}
            self._browser.send(f'{json.dumps(facts)[:-1]},"frames":[{",".join(frames)}]}}')

        snapshot, record, moves = self._game()
        pictures = self._history.versions[record.version].about["pictures"]
        self._start("replay", show, snapshot, pictures, record, moves, seat)

    def _game(self) -> tuple[Any, TableRecord, list[Any]]:
        return self._project.runs.snapshot(self._record.version), self._record, self._history.moves(self._number)

    def _start(self, name: str, on_result: Callable[[Any], None], *arguments: Any) -> None:
        def hear(kind: str, words: str, share: float | None) -> None:
            self._send("work", name=name, words=words, share=share)

        self._follow(
            name, Process(f"afterwards:{name}", *arguments, on_message=hear, niceness=_NICENESS).result, on_result
        )

    def _follow(self, name: str, work: asyncio.Future[Any], on_result: Callable[[Any], None]) -> None:
        def end(work: asyncio.Future[Any]) -> None:
            if self._work.get(name) is work:
                del self._work[name]
                self._send("work", name=name, is_over=True)
            try:
                if not work.cancelled():
                    on_result(work.result())
            except KibitzError as error:
                self._send("failure", name=name, text=str(error))

        self._cancel(name)
        self._work[name] = work
        work.add_done_callback(end)
        self._send("work", name=name)

    def _cancel(self, *names: str) -> None:
        for work in filter(None, map(self._work.get, names)):
            work.cancel()
