"""Picks the way to solve a lineup, and the program that this needs."""

import time
from contextlib import suppress
from dataclasses import replace

from kibitz.engine.core.interface import Setup
from kibitz.engine.solving import savings
from kibitz.engine.solving.endings import Means
from kibitz.engine.solving.explorer import Full, Limits, NeedsASecret, NeedsTotals, NotSmall, Progress
from kibitz.engine.solving.graph import graph_passes
from kibitz.engine.solving.induction import Unsuited, by_induction
from kibitz.engine.solving.mixed_solution import MixedSolution, has_a_reply
from kibitz.engine.solving.sequence_form import cfr_passes
from kibitz.engine.solving.solution import Solution
from kibitz.engine.solving.solver_program import Manner, SolverProgram, compile_solver
from kibitz.engine.solving.within_limits import TooLarge, most_memory, too_large
from kibitz.rules.address_space import OutOfMemory
from kibitz.rules.errors import KibitzError

SMALL = 20_000  # states. Up to here the graph is done sooner than induction is compiled
WITH_SECRETS = Manner(has_secrets=True)


def next_manner(program: SolverProgram, lineup: tuple[int, ...], setback: KibitzError) -> Manner:
    """Of the program to try after this one. Raises the setback if there is none."""
    if isinstance(setback, NeedsTotals) and program.taken_out:
        return replace(program.manner, takes_out_rewards=False)
    can_reply = has_a_reply([program.setup.agents[index] for index in lineup])
    if isinstance(setback, NeedsASecret) and can_reply and not program.manner.has_secrets:
        return replace(WITH_SECRETS, with_batches=program.manner.with_batches)
    raise setback


def graph_solution(program: SolverProgram, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> Solution:
    return (MixedSolution if program.manner.has_secrets else Solution)(program, lineup, limits, progress)


class Solver:
    def __init__(self, setup: Setup, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> None:
        self._setup, self._lineup, self._limits, self._progress = setup, lineup, limits, progress
        self.compile_seconds = 0.0
        self.program: SolverProgram

    def solve(self, *, needs_graph: bool) -> Solution | Means:
        """Raises `OutsideSubset` if the rules or a strategy do not compile."""
        agents = [self._setup.agents[index] for index in self._lineup]
        is_mixed = any(agent.objective.is_mixed for agent in agents)
        manner = WITH_SECRETS if is_mixed else Manner(takes_out_rewards=True)
        # Only the graph can show that a strategy with a memory also uses chance.
        needs_graph |= any(agent.aim for agent in agents) and any(agent.memories and not agent.aim for agent in agents)
        earlier: KibitzError | None = None
        while True:
            self.program = self._compiled(manner)
            try:
                return self._solve(needs_graph or manner.has_secrets or not savings.is_on(savings.INDUCTION))
            except (NeedsTotals, NeedsASecret) as setback:
                manner, earlier = next_manner(self.program, self._lineup, setback), setback.with_traceback(None)
            except TooLarge as refusal:
                if isinstance(earlier, NeedsTotals):
                    raise TooLarge(
                        f"{refusal}\nNo reward could be left out, because {str(earlier).splitlines()[0]}."
                    ) from None
                raise

    def _compiled(self, manner: Manner) -> SolverProgram:
        began = time.perf_counter()
        program = compile_solver(self._setup, manner)
        graph_passes()
        if manner.has_secrets:
            cfr_passes()
        self.compile_seconds += time.perf_counter() - began
        return program

    def _solve(self, needs_graph: bool) -> Solution | Means:
        program, lineup, limits, fault = self.program, self._lineup, self._limits, None
        if not needs_graph:
            with suppress(NotSmall):
                return graph_solution(program, lineup, replace(limits, small=SMALL), self._progress)
            inducing, memory = self._compiled(replace(program.manner, by_induction=True)), most_memory(limits)
            try:
                return by_induction(inducing, lineup, replace(limits, memory=memory), self._progress)
            except Full as full:
                raise too_large(program, full, is_capped=memory < limits.memory) from None
            except Unsuited as unsuited:
                fault = unsuited.refusal
            except (OutOfMemory, OverflowError):
                pass
        try:
            return graph_solution(program, lineup, limits, self._progress)
        except TooLarge as refusal:
            # The graph finds the shortest path to a fault, but may not get as deep as induction did.
            raise fault or refusal from None
