"""The engine for runs in which a solved player has a seat. It solves each lineup when it first plays."""

import dataclasses
import threading
import time
from functools import cached_property

import numpy as np

from kibitz.compiler.block import packing_room
from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.engine import PythonEngine
from kibitz.engine.native import resumable
from kibitz.engine.native.engine import NativeEngine
from kibitz.engine.search.native import NativeSearchWorker
from kibitz.engine.solving.explorer import Limits, NeedsASecret, NeedsTotals, Progress
from kibitz.engine.solving.mixed_solution import MixedSolution
from kibitz.engine.solving.policy_kernel import Policy, PolicyRegisters
from kibitz.engine.solving.solution import Solution
from kibitz.engine.solving.solver import graph_solution, next_manner
from kibitz.engine.solving.solver_program import Manner, compile_solver, find_rewards, solved_seats
from kibitz.players.agent import BEST, Agent
from kibitz.players.catalogue import OPTIMAL
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.lints import warn_of
from kibitz.rules.records import allocate, array_over


def solved_engine(setup: Setup, python: PythonEngine) -> "SolvedEngine":
    """A lineup may need another program. An instrument's owner sets up one block, so there that is settled now."""
    solved = [index for index, agent in enumerate(setup.agents) if agent.aim]
    mixed = [index for index in solved if setup.agents[index].objective.is_mixed]
    is_solo = setup.game.players == 1
    has_secrets = bool(mixed) and (bool(setup.instruments) or mixed == solved)
    takes_out_rewards = not has_secrets and (is_solo or not setup.instruments)
    engine = SolvedEngine(setup, python, Manner(takes_out_rewards, has_secrets, with_batches=True))
    for index in solved if setup.instruments and is_solo else ():
        engine = engine.solved((index,))[0]
    return engine


class SolvedEngine(NativeEngine):
    def __init__(self, setup: Setup, python: PythonEngine, manner: Manner) -> None:
        began = time.perf_counter()
        self._asked_for, self.program = setup, compile_solver(setup, manner)
        self.setup, self.python, self.executable = self.program.setup, python, self.program.executable
        self._seconds = time.perf_counter() - began
        self.limits = Limits()
        self.progress: Progress = lambda task, states: None
        self._solved: dict[tuple[int, ...], tuple[SolvedEngine, Solution, Policy]] = {}
        self._others: dict[Manner, SolvedEngine] = {}
        self._solving = threading.Lock()

    def worker(self) -> "SolvedWorker":
        return SolvedWorker(self)

    def solved(self, lineup: tuple[int, ...]) -> tuple["SolvedEngine", Solution, Policy]:
        """With the engine whose program has solved it."""
        with self._solving:
            if lineup not in self._solved:
                began = time.perf_counter()
                self._solved[lineup] = self._solve(lineup)
                self._seconds += time.perf_counter() - began
            return self._solved[lineup]

    def _solve(self, lineup: tuple[int, ...]) -> tuple["SolvedEngine", Solution, Policy]:
        agents, manner = [self.setup.agents[index] for index in lineup], self.program.manner
        mixed = [index for index, agent in zip(lineup, agents, strict=True) if agent.objective.is_mixed]
        if mixed and not manner.has_secrets:
            return self._other(Manner(has_secrets=True, with_batches=True)).solved(lineup)
        if not any(agent.search or agent.lesson for agent in agents) and (plain := self._without_thinkers) is not None:
            return plain.solved(lineup)
        program = dataclasses.replace(self.program, setup=_as_optimal(self.setup))
        is_alone = len(mixed) == 1 and sum(bool(agent.aim) for agent in agents) == 1
        try:
            solution = graph_solution(
                program, (mixed[0],) * len(lineup) if is_alone else lineup, self.limits, self.progress
            )
        except (NeedsTotals, NeedsASecret) as setback:
            if self._asked_for.instruments and len(lineup) > 1 and isinstance(setback, NeedsASecret):
                raise
            return self._other(next_manner(program, lineup, setback)).solved(lineup)
        if manner.has_secrets and any(agent.search for agent in agents):
            warn_of(_unguarded_secrets(self.setup))
        return self, solution, _policy_of(solution)

    @cached_property
    def _without_thinkers(self) -> "SolvedEngine | None":
        """Search players and learned ones rule out rewards, but only for the lineups in which they sit."""
        setup = self._asked_for
        if not setup.needs_search_arena or setup.is_watched or setup.instruments or not find_rewards(setup).taken_out:
            return None
        agents = tuple(Agent(each.name, None) if each.search or each.lesson else each for each in setup.agents)
        plain = dataclasses.replace(setup, agents=agents, secrecy=None, learned=None)
        return solved_engine(plain, PythonEngine(plain, []))

    def _other(self, manner: Manner) -> "SolvedEngine":
        if manner not in self._others:
            self._others[manner] = other = SolvedEngine(self._asked_for, self.python, manner)
            other.limits, other.progress = self.limits, self.progress
        return self._others[manner]


def _unguarded_secrets(setup: Setup) -> str | None:
    findings = setup.secrecy.findings
    if not (findings.examples or findings.has_secret_outcomes):
        return None
    return (
        "search players and hints can cheat here, since these rules keep a secret outside piles and dice\n"
        "They cannot deal such a secret afresh in a run that has a solved player."
    )


def _policy_of(solution: Solution) -> Policy:
    policy = allocate(Policy)
    if not isinstance(solution, MixedSolution):
        policy.positions, policy.branches = (
            solution.explorer.positions,
            array_over(solution.policy - solution.graph.begin),
        )
        return policy
    keys, firsts, sums, used = [], [], [], 0
    for tree, chances in zip(solution.trees, solution.chances, strict=True):
        running = np.cumsum(chances)
        up_to = running - np.r_[0.0, running[tree.first[tree.owner] - 1]]
        up_to[tree.first[1:] - 1] = np.inf
        keys.append(tree.keys)
        firsts.append(used + tree.first[:-1])
        sums.append(up_to)
        used += tree.sequences
    order = np.argsort(np.concatenate(keys))
    policy.states, policy.chances = len(order), array_over(np.concatenate(sums))
    policy.information, policy.first_chance = (array_over(np.concatenate(each)[order]) for each in (keys, firsts))
    return policy


class SolvedWorker(NativeSearchWorker):
    def __init__(self, engine: SolvedEngine) -> None:
        super().__init__(engine)
        self._engine = engine
        self._solution: Solution | None = None
        self._others: dict[SolvedEngine, SolvedWorker] = {}
        self._policy = self.host.block.registers(PolicyRegisters)
        self._policy.key = packing_room()

    def play(self, batch: Batch) -> Totals:
        block = self.host.block
        block.registers(resumable.StoppingRegisters).stops_at_seats = seats = solved_seats(self._setup, batch.lineup)
        if seats:
            engine, solution, policy = self._engine.solved(batch.lineup)
            if engine is not self._engine:
                if engine not in self._others:
                    self._others[engine] = engine.worker()
                return self._others[engine].play(batch)
            if solution is not self._solution:
                self._solution, self._policy.policy = solution, policy
                block.adopt_strings(solution.explorer.block)
        return super().play(batch)

    def interrupt(self) -> None:
        super().interrupt()
        for other in list(self._others.values()):
            other.interrupt()

    def _tracks_knowledge(self, lineup: tuple[int, ...]) -> bool:
        """Where positions are looked up, nothing is hidden. Only a network needs it then, to count cards."""
        has_networks = self.networks is not None and self.networks.is_needed()
        looks_up = solved_seats(self._setup, lineup) and not self._engine.program.manner.has_secrets
        return has_networks or (super()._tracks_knowledge(lineup) and not looks_up)

    def _replay(self, game: Batch, totals: Totals) -> None:
        if solved_seats(self._setup, game.lineup):
            # CPython would play those seats at random, and the figure would be wrong.
            raise KibitzError(
                f"game {game.first} of seed {game.seed} cannot be played by the solution, which needs native code"
            )
        super()._replay(game, totals)


def _as_optimal(setup: Setup) -> Setup:
    """The solver cannot foresee a search player or a learned one, and so expects the best of it."""
    objective = dataclasses.replace(next(agent.objective for agent in setup.agents if agent.aim), is_mixed=False)
    best = Agent(OPTIMAL, None, aim=BEST, objective=objective)
    return dataclasses.replace(
        setup, agents=tuple(best if each.search or each.lesson else each for each in setup.agents)
    )
