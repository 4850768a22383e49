"""The native engine for runs with a search player, or whose games are watched."""

from typing import TYPE_CHECKING

from kibitz.compiler.block import LARGEST_HEAP
from kibitz.compiler.program import Source
from kibitz.engine.core.decision_log import read_log, watched_game
from kibitz.engine.core.interface import Batch
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.learned.native import attach
from kibitz.engine.native import resumable
from kibitz.engine.native.engine import NativeEngine, NativeWorker
from kibitz.engine.search import kernel
from kibitz.engine.search.arenas import new_arena, seat_agents
from kibitz.engine.search.cpython import networks_of
from kibitz.engine.search.secrecy import replaying
from kibitz.players.search.arena import NO_ROLLOUTS
from kibitz.rules.records import Words, allocate

if TYPE_CHECKING:
    from kibitz.engine.learned.host import LearnedHost


class NativeSearchEngine(NativeEngine):
    def source(self) -> Source:
        return kernel.search_source(self.setup)

    def worker(self) -> "NativeSearchWorker":
        return NativeSearchWorker(self)


class NativeSearchWorker(NativeWorker):
    def __init__(self, engine: NativeEngine) -> None:
        secrecy = replaying(engine.setup)
        self.networks: LearnedHost | None = None
        if engine.setup.learned is not None:
            from kibitz.engine.learned import host

            with PLAYING:
                self.networks = host.LearnedHost(engine.setup, host.Lessons(engine.setup), is_native=True)
        self._account = self.networks if secrecy is None else secrecy.new_account(self.networks)
        super().__init__(engine, {} if self._account is None else self._account.services())
        block = self.host.block
        if self.networks is not None:
            attach(self.networks, block, engine.executable.program)
            networks_of(self.python).lessons = self.networks.lessons
        self._search = registers = block.registers(kernel.SearchRegisters)
        registers.arena = new_arena(self._setup, self._seating.players)
        block.registers(resumable.StoppingRegisters).ending = registers.arena.ending
        if any(agent.search or agent.aim for agent in self._setup.agents):
            registers.kept = allocate(Words, (len(engine.executable.program.image) + LARGEST_HEAP + 64) // 8)
        if self._account is not None and secrecy is not None:
            self._account.attach(block, engine.executable.program.legend)
            registers.deals = allocate(kernel.Deals)

    def play(self, batch: Batch) -> Totals:
        if not self._setup.needs_search_arena:
            return super().play(batch)
        arena = self._search.arena
        seat_agents(arena, self._setup, self._seating, batch.lineup)
        if self.networks is not None:
            self.networks.seat(batch.lineup)
        self._search.wants_knowledge = self._tracks_knowledge(batch.lineup)
        totals = Totals(self._seating.players, self._seating.teams)
        size = 1 if self._setup.is_watched else max(batch.count, 1)
        for first in range(batch.first, batch.first + batch.count, size):
            arena.counts.restore(NO_ROLLOUTS)
            self._search.counted_game = -1
            part = super().play(Batch(batch.lineup, batch.seed, first, size))
            part.rollouts += arena.counts.played
            part.discarded += arena.counts.discarded
            part.rollout_steps += arena.counts.steps
            part.doubtful_searches += arena.counts.doubtful
            if self._setup.is_watched and part.finished and not part.replayed:
                part.watched.append(watched_game(first, *arena.ending.judged(totals.players), *read_log(arena.log)))
            totals.merge(part)
        return totals

    def _replay(self, game: Batch, totals: Totals) -> None:
        self._search.arena.counts.restore(self._search.counts_before.saved())
        super()._replay(game, totals)

    def _tracks_knowledge(self, lineup: tuple[int, ...]) -> bool:
        has_networks = self.networks is not None and self.networks.is_needed()
        return has_networks or any(self._setup.agents[index].search for index in lineup)
