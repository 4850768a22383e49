"""Learned players in CPython, where a view is read from the rules' own frames."""

from functools import cached_property

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.observer import Question
from kibitz.engine.core.streams import streams_from
from kibitz.engine.cpython.worker import PLAYING, PythonWorker
from kibitz.engine.learned import choices, restrictions
from kibitz.engine.learned.host import LearnedHost, Lessons
from kibitz.engine.learned.records import PUPIL
from kibitz.engine.observation.features.recall import Recall
from kibitz.engine.observation.features.viewer import Viewer
from kibitz.players.agent import AT_RANDOM
from kibitz.rules.table import Table


class PythonNetworks:
    def __init__(self, worker: PythonWorker) -> None:
        self._worker, self.lessons = worker, Lessons(worker.setup)
        self._relay: choices.RecallTable
        self.viewer: Viewer

    @cached_property
    def host(self) -> LearnedHost:
        """The twin of a native worker seldom needs one."""
        with PLAYING:
            host = LearnedHost(self._worker.setup, self.lessons, is_native=False)
            host.sit_at(self._worker.table)
        host.write_view = lambda: choices.write_view(self.viewer)  # type: ignore[attr-defined]
        return host

    def in_front_of(self, front: Table) -> Table:
        self._relay = choices.RecallTable(front, Recall(self.host.layout))
        return self._relay

    def on_start(self) -> Recall:
        self.on_replay()
        self.viewer.recall.start()
        choices.begin_game(self._worker.table.number, self._worker.seating.players)
        return self.viewer.recall

    def on_replay(self) -> None:
        self._relay.recall = Recall(self.host.layout)
        self.viewer = Viewer(self._worker.setup.game, self._relay.recall)
        self.host.learned.is_recalling = self.host.is_needed()

    def answer(self, question: Question) -> int | None:
        """In the real game."""
        table, seat, options = self._worker.table, question.seat, len(question.options)
        if not choices.has_network(seat, options):
            return None
        self._consider(question)
        if self.host.learned.seats[seat].role != PUPIL:
            index = choices.pick(seat, options, table.player_state, table.decisions)
        elif (index := table.ask_agent(question)) == AT_RANDOM:
            index = table.at_random(options, question.lean)
        if restrictions.is_at_fork():
            index = self.host.learned.fork_option
            table.dice_state, table.shuffle_state, table.player_state = streams_from(restrictions.luck_after_fork())
        choices.note_choice(seat, options, index)
        return index

    def watch(self, question: Question, index: int) -> None:
        """A choice that a search has made."""
        if self.host.learned.is_journaled and choices.has_network(question.seat, len(question.options)):
            self._consider(question)
            choices.note_choice(question.seat, len(question.options), index)

    def _consider(self, question: Question) -> None:
        seat, is_subset = question.seat, question.lean is not None
        choices.consider(self.viewer, seat, seat, question.options, question.ask, question.about, is_subset)

    def on_result(self, game: Batch, scores: list[float], winners: int, terms: int) -> None:
        choices.end_game(scores, winners, terms, self._worker.referee)
