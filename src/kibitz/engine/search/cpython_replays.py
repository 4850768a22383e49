"""Deals by replay in CPython, where a deal is the script of a twin."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from kibitz.engine.cpython.worker import PLAYING, PythonWorker
from kibitz.engine.observation.account.follower import Follower
from kibitz.engine.observation.account.host import AccountHost
from kibitz.engine.observation.account.records import BY_SCRIPT, DRAW
from kibitz.engine.observation.account.tracker import Tracker
from kibitz.engine.observation.account.witness import Witness
from kibitz.engine.search.replays import begin_recording, make_deals, needs_replays
from kibitz.engine.search.secrecy import SearchSecrecy
from kibitz.rules.game import Ending
from kibitz.rules.table import Table


class _Deal(NamedTuple):
    steps: list[tuple[int, int]]  # as in a script
    choices: int


class PythonReplays:
    def __init__(
        self, worker: PythonWorker, secrecy: SearchSecrecy, begin_rollout: Callable[[], None], host: AccountHost | None
    ) -> None:
        self.account, self._begin_rollout = secrecy.new_account(host), begin_rollout
        with PLAYING:
            self._layout = secrecy.layout(worker.setup)
            self.account.sit_at(worker.table)
        self.account.at_stop = self._at_stop
        self._follower = Follower(worker.table, Witness(self._layout))
        worker.outer_relays.append(self._in_front_of)
        self.deals: list[_Deal] = []
        self._is_replay = self._goes_on = False  # of the next play from the start

    def _in_front_of(self, front: Table) -> Table:
        self._follower.inner = front
        return self._follower

    def on_start(self) -> Witness:
        self._follower.witness = self._follower.tracker = witness = Witness(self._layout)
        if self._is_replay:
            self._follower.begin_replay()
        else:
            begin_recording()
        self._is_replay = False
        return witness

    def track_by(self, tracker: Tracker) -> None:
        """The real game, in place of the witness."""
        self._follower.tracker = tracker

    def deal(self, seat: int, options: int, play_once: Callable[[], Ending]) -> int:
        """The real game has just stopped for this seat to search. Gives the number of deals."""
        self.deals, self._play_once = [], play_once
        return make_deals(self, seat, options) if needs_replays(self._follower.tracker, seat) else 0

    def replay(self) -> bool:
        self._is_replay, self._goes_on = True, False
        with suppress(Exception):
            self._play_once()
        return self.account.record.has_stopped

    def keep_deal(self, number: int) -> bool:
        twin = self.account.record.twin
        forks = (twin.forks[at] for at in range(twin.length))
        steps = [(fork.index, fork.holder if fork.kind == DRAW else 0) for fork in forks]
        self.deals.append(_Deal(steps, self.account.record.choices))
        return True

    def begin_with(self, number: int) -> None:
        """The next play from the start is a rollout of this deal."""
        record, (steps, choices) = self.account.record, self.deals[number]
        for at, (index, look) in enumerate(steps):
            record.script.steps[at].index, record.script.steps[at].look = index, look
        record.script.length, record.mode, record.stop_at = len(steps), BY_SCRIPT, choices
        self._is_replay = self._goes_on = True

    def _at_stop(self) -> None:
        if not self._goes_on:
            self.account.table.stop()
        self._begin_rollout()
