"""The engine for runs in which `optimal` or `worst` has a seat. It solves each lineup when it first plays."""

import dataclasses
import threading
import time

from kibitz.compiler.block import packing_room
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.engine import PythonEngine
from kibitz.engine.native import resumable
from kibitz.engine.native.engine import NativeEngine
from kibitz.engine.search.native import NativeSearchWorker
from kibitz.engine.solving import explorer_kernel
from kibitz.engine.solving.explorer import Limits, solved_seats
from kibitz.engine.solving.solution import Solution
from kibitz.players.agent import BEST, Agent
from kibitz.players.catalogue import OPTIMAL
from kibitz.rules.errors import KibitzError
from kibitz.rules.records import array_over


class SolvedEngine(NativeEngine):
    may_draft = False

    def __init__(self, setup: Setup, python: PythonEngine) -> None:
        super().__init__(setup, python)
        self._solutions: dict[tuple[int, ...], Solution] = {}
        self._solving = threading.Lock()

    def source(self) -> Source:
        return explorer_kernel.solver_source(self.setup, with_batches=True)

    def worker(self) -> "SolvedWorker":
        return SolvedWorker(self)

    def solution(self, lineup: tuple[int, ...]) -> Solution:
        with self._solving:
            if lineup not in self._solutions:
                began = time.perf_counter()
                self._solutions[lineup] = Solution(
                    self.executable, _as_optimal(self.setup), lineup, Limits(), lambda *_: None
                )
                self._seconds += time.perf_counter() - began
            return self._solutions[lineup]


class SolvedWorker(NativeSearchWorker):
    def __init__(self, engine: SolvedEngine) -> None:
        super().__init__(engine)
        self._engine = engine
        self._solution: Solution | None = None
        self._walk = self.host.block.registers(explorer_kernel.WalkRegisters)
        self._walk.key = packing_room()

    def play(self, batch: Batch) -> Totals:
        block, walk = self.host.block, self._walk
        block.registers(resumable.StoppingRegisters).stops_at_seats = seats = solved_seats(self._setup, batch.lineup)
        if seats and (solution := self._engine.solution(batch.lineup)) is not self._solution:
            self._solution = solution
            block.adopt_strings(solution.explorer.host.block)
            walk.positions = solution.explorer.positions
            walk.policy, walk.first_edge = array_over(solution.policy), array_over(solution.graph.begin)
        return super().play(batch)

    def _tracks_knowledge(self, lineup: tuple[int, ...]) -> bool:
        """Where a solution exists, nothing is hidden. Only a network needs it then, to count cards."""
        has_networks = self.networks is not None and self.networks.is_needed()
        return has_networks or (super()._tracks_knowledge(lineup) and not solved_seats(self._setup, lineup))

    def _replay(self, game: Batch, totals: Totals) -> None:
        if solved_seats(self._setup, game.lineup):
            # CPython would play those seats at random, and the figure would be wrong.
            raise KibitzError(
                f"game {game.first} of seed {game.seed} cannot be played by the solution, which needs native code"
            )
        super()._replay(game, totals)


def _as_optimal(setup: Setup) -> Setup:
    """The solver cannot foresee a search player or a learned one, and so expects the best of it."""
    agents = (Agent(OPTIMAL, None, aim=BEST) if agent.search or agent.lesson else agent for agent in setup.agents)
    return dataclasses.replace(setup, agents=tuple(agents))
