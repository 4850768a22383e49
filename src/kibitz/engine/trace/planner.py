"""What the search players and the solver choose in one game, so that CPython can tell it without their work.

A *plan* is the option that one search settles on. A planner plays the game from its start, by the plans that it has
already, and makes new ones from there. A person sits as a search player whose plans are typed in.
"""

import dataclasses
import io
import threading
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cached_property
from typing import Any

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import trap
from kibitz.engine.core.decision_log import read_log
from kibitz.engine.core.interface import Batch, GameFault, Setup
from kibitz.engine.core.observer import Question
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.learned import choices
from kibitz.engine.native.engine import NativeEngine, NativeWorker
from kibitz.engine.native.instrumentation import Instrument, original
from kibitz.engine.native.resumable import STOPPING
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE
from kibitz.engine.search.cpython import PythonSearch
from kibitz.engine.search.kernel import SearchRegisters
from kibitz.engine.select import start_engine
from kibitz.engine.solving import policy_kernel
from kibitz.players.agent import AT_RANDOM
from kibitz.players.search import turns
from kibitz.players.search.arena import SearchArena, StoppedGame, search_arena
from kibitz.players.search.search_log import ROLLOUTS_FOLLOW
from kibitz.rules.game import Ending
from kibitz.rules.records import Pointer, Registers, Words, allocate, numbers_of

NO_PERSON = -1

_MOST_PLANS = 1 << 24
_PYTHON_HINT = 200  # iterations


class PlanRegisters(Registers):
    known: int  # how many plans there are
    most: int
    person: int
    plans: Pointer[Words]
    solved_picks: Pointer[Words]  # by decision, counted from 1; 0 where there is none


_PLANNING = PlanRegisters.in_native_code()


class Planner:
    def __init__(self, setup: Setup, game: Batch, engine: str | None, person: int = NO_PERSON) -> None:
        self.plans: list[int] = []
        self.addresses: dict[int, int] = {}  # of the cards in native code, by their ids; they order equal cards
        self._setup, self._game, self._engine, self._person = setup, game, engine, person
        self._solved_picks = allocate(Words, _MOST_PLANS)
        self._arena: SearchArena  # of the latest search

    def solved(self, decision: int) -> int | None:
        """The solver's or a learned player's pick at this decision, if the game has been played that far."""
        pick = self._solved_picks[decision] if decision < _MOST_PLANS else 0
        return pick - 1 if pick else None

    def play_on(self) -> None:
        """To the end of the game, or to the person's next choice."""
        self._extend(_MOST_PLANS, self._person)

    def advice(self) -> int | None:
        """What a search would choose in the person's place."""
        # The picks that would follow that choice are not to be kept.
        known, picks, self._solved_picks = len(self.plans), self._solved_picks, allocate(Words, _MOST_PLANS)
        self._extend(known + 1, NO_PERSON)
        self._solved_picks = picks
        plan = self.plans.pop() if len(self.plans) > known else AT_RANDOM
        return None if plan == AT_RANDOM else plan

    def standings(self) -> Any:
        """Of a watched `mc` in the person's place, as in a `Decision`. None if it did not get to search."""
        if self.advice() is None:
            return None
        import numpy as np

        entries, standings = read_log(self._arena.log)
        for entry in entries:
            if entry.chosen == ROLLOUTS_FOLLOW:
                return np.array(standings, float).reshape(entry.options, entry.rollouts, -1)
        return None

    @property
    def is_native(self) -> bool:
        return self._native is not None

    def _extend(self, most: int, stop_at: int) -> None:
        if self._native is None or not self._extend_natively(self._native, most, stop_at):
            worker = PythonWorker(self._for_python())
            self._arena = worker.observe(_PythonPlanner(worker, self.plans, self._solved_picks, most, stop_at)).arena
            with redirect_stdout(io.StringIO()), suppress(GameFault):
                worker.play(self._game)

    def _for_python(self) -> Setup:
        """CPython would take minutes over a hint of the usual size."""
        agents = list(self._setup.agents)
        if self._person != NO_PERSON and (plan := agents[index := self._game.lineup[self._person]].search):
            smaller = dataclasses.replace(plan, budget=min(plan.budget, _PYTHON_HINT))
            agents[index] = dataclasses.replace(agents[index], search=smaller)
        return dataclasses.replace(self._setup, agents=tuple(agents))

    @cached_property
    def _native(self) -> NativeWorker | None:
        overloads: dict[Any, Any] = {
            turns.think: _think_unless_planned,
            policy_kernel.follow_policy: _follow_policy_on_record,
        }
        overloads[choices.note_choice] = _note_choice_on_record
        engine = start_engine(dataclasses.replace(self._setup, instruments=(Instrument(overloads),)), self._engine)
        if not isinstance(engine, NativeEngine):
            return None
        self.addresses = {id(value): at for at, value in engine.executable.program.forms.originals.items()}
        worker = engine.worker()
        registers = worker.host.block.registers(PlanRegisters)
        registers.plans = allocate(Words, _MOST_PLANS)
        worker.on_trap = self._note_trap
        return worker

    def _note_trap(self, *game: object) -> None:
        self._has_trapped = True

    def _extend_natively(self, worker: NativeWorker, most: int, stop_at: int) -> bool:
        """False if CPython has to go on, as it does in a run when native code gives a game up."""
        registers, known = worker.host.block.registers(PlanRegisters), len(self.plans)
        registers.known, registers.most, registers.person = known, most, stop_at
        registers.solved_picks = self._solved_picks
        for number, plan in enumerate(self.plans):
            registers.plans[number] = plan
        self._has_trapped = False
        if self._setup.is_watched:
            self._arena = worker.host.block.registers(SearchRegisters).arena
        _interruptibly(lambda: worker.play(self._game), worker.interrupt)
        self.plans += numbers_of(registers.plans, registers.known)[known:]
        if stop_at != NO_PERSON and AT_RANDOM in self.plans:
            # A search that gives up would leave the person's seat to random play too.
            self.plans[self.plans.index(AT_RANDOM) :] = [0]
        is_solved = any(agent.aim for agent in self._setup.agents)
        return not self._has_trapped or is_solved or len(self.plans) > known


def _interruptibly(work: Callable[[], object], interrupt: Callable[[], None]) -> None:
    """Ctrl-C does not reach a thread while it runs native code."""
    failures: list[BaseException] = []
    ended = threading.Event()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            failures.append(error)
        finally:
            ended.set()

    threading.Thread(target=run, name="kibitz planner", daemon=True).start()
    try:
        while not ended.wait(0.1):
            pass
    except BaseException:
        interrupt()
        ended.wait(1)
        raise
    if failures:
        raise failures[0]


class _PythonPlanner(PythonSearch):
    def __init__(self, worker: PythonWorker, plans: list[int], picks: Words, most: int, stop_at: int) -> None:
        super().__init__(worker)
        self.plans, self._picks, self._most, self._stop_at = plans, picks, most, stop_at

    def on_choice(self, question: Question, index: int) -> None:
        super().on_choice(question, index)
        if self.table.agents[question.seat].lesson and self.table.decisions < _MOST_PLANS:
            self._picks[self.table.decisions] = index + 1

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        self.arena.begin_game(self.worker.setup.max_steps)
        while True:
            ending = play_once()
            if self.unplanned is None or self.unplanned.seat == self._stop_at or len(self.plans) >= self._most:
                return ending
            plan = self.think(game, play_once)
            self.plans.append(plan if self._stop_at == NO_PERSON else max(plan, 0))


_think_afresh = original(turns.think)
_note_choice = original(choices.note_choice)
_look_up_pick = original(policy_kernel.follow_policy)


def _think_unless_planned(game: StoppedGame, seat: int, options: int, is_open: bool) -> int:
    number = search_arena().searches
    if number >= _PLANNING.known:
        if number >= _PLANNING.most or seat == _PLANNING.person:
            trap(OUT_OF_STEPS)
        _PLANNING.plans[number] = _think_afresh(game, seat, options, is_open)
        _PLANNING.known = number + 1
    return _PLANNING.plans[number]


def _follow_policy_on_record() -> None:
    _look_up_pick()
    _record_pick(STOPPING.branch)


def _note_choice_on_record(seat: int, options: int, index: int) -> None:
    _note_choice(seat, options, index)
    _record_pick(index)


def _record_pick(index: int) -> None:
    if TABLE.decisions >= _MOST_PLANS:
        trap(machine.FAULT)
    _PLANNING.solved_picks[TABLE.decisions] = index + 1
