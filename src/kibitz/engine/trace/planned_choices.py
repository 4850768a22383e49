"""Plays a game in CPython with the choices that a planner has made for the search players and the solver."""

from collections.abc import Callable
from typing import Any

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.observer import Question
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.search.cpython import PythonSearch
from kibitz.engine.trace.planner import Planner
from kibitz.rules.errors import RulesError
from kibitz.rules.game import Ending
from kibitz.rules.pile import sort_stretch
from kibitz.rules.value_order import comes_before


class PlannedChoices(PythonSearch):
    """The game stops, with `unplanned` set, at a search for which there is no plan yet."""

    def __init__(self, worker: PythonWorker, planner: Planner) -> None:
        super().__init__(worker)
        self._planner, self.plans, self.needs_knowledge = planner, planner.plans, True

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        # The run that is retold tracked who knows what only if a search player or a learned one had a seat.
        agents = [self.worker.setup.agents[index] for index in game.lineup]
        self.settles_hands = any(agent.search or agent.lesson for agent in agents)
        return play_once()

    def answer(self, question: Question) -> int | None:
        if not self.table.agents[question.seat].aim or len(question.options) == 1:
            return super().answer(question)
        index = self._planner.solved(self.table.decisions)
        if index is None or index >= len(question.options):
            raise RulesError("CPython has lost track of the game that the solver played")
        sort_shuffled_cards(self.known, self._planner.addresses)
        return index


def sort_shuffled_cards(known: Knowledge, addresses: dict[int, int]) -> None:
    """As native code does to look a position up in a solution. The cards that are drawn later depend on it."""

    def packs_before(left: Any, right: Any) -> bool:
        is_lower = addresses.get(id(left), 0) < addresses.get(id(right), 0)
        return comes_before(left, right) or (is_lower and not comes_before(right, left))

    for pile in known.piles:
        sort_stretch(pile._cards, pile._base, pile._base + pile._loose, packs_before)
