"""Compiles the rules for the solver, and sets up a block in which that program can run."""

import dataclasses
import threading
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from kibitz.compiler import cache
from kibitz.compiler.block import Block, Executable
from kibitz.compiler.program import Program, Source
from kibitz.compiler.rewards import reward
from kibitz.compiler.rewards.finder import RewardFinder, TakenOut
from kibitz.compiler.rewards.sums import Variable
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.tallies import tally_label
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.learned.native import LearnedRegisters
from kibitz.engine.learned.records import LearnedTable
from kibitz.engine.native import kernel, resumable
from kibitz.engine.native.host import NativeHost
from kibitz.engine.native.instrumentation import HostSide, Instrument
from kibitz.engine.native.resumable import STOPPING, SteppingTable
from kibitz.engine.native.table import UNTOUCHED
from kibitz.engine.observation.account import information
from kibitz.engine.observation.account.host import NATIVE_OVERLOADS, AccountHost, AccountRegisters
from kibitz.engine.observation.account.information import InformationStates, InformingTable
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy
from kibitz.engine.search.kernel import NativeSearchTable, SearchRegisters, with_search_arena, with_thinking
from kibitz.engine.solving import explorer_kernel, induction_kernel, policy_kernel, savings
from kibitz.engine.solving.branches import Branches
from kibitz.players.search.arena import SearchArena
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.records import allocate
from kibitz.rules.table import observer, table


@dataclass(frozen=True, slots=True)
class Manner:
    """What a program is compiled for."""

    takes_out_rewards: bool = False
    has_secrets: bool = False  # then a position includes all that the solved seats have seen
    with_batches: bool = False
    by_induction: bool = False


@dataclass(frozen=True, slots=True)
class SolverProgram:
    executable: Executable
    setup: Setup
    manner: Manner
    taken_out: tuple[TakenOut, ...]

    @property
    def has_rewards(self) -> bool:
        """In the score."""
        return any(each.score for each in self.taken_out)


class Team:
    """The threads that solve one lineup. They agree on the numbers of strings and the slots of tallies."""

    def __init__(self, program: SolverProgram, lineup: tuple[int, ...]) -> None:
        self._program, self._lineup, self._lock = program, lineup, threading.Lock()
        self.tallies = list(program.executable.program.constant_slots)
        self._slots: dict[str, int] = dict(program.executable.program.constant_slots)
        self._first: Block | None = None

    def new_host(self) -> NativeHost:
        """It stops at all chance, and at the solved seats' choices."""
        setup, lineup, known = self._program.setup, self._lineup, set(self._program.executable.program.constant_slots)

        def slot_of(name: str, at: Any, seat: int | None) -> int:
            with self._lock:
                label = tally_label(name, at, seat)
                if (slot := self._slots.setdefault(label, len(self.tallies))) == len(self.tallies):
                    self.tallies.append(label)
            if label not in known:
                known.add(label)
                totals[slot] = UNTOUCHED
            return slot

        host = NativeHost(self._program.executable, setup, {tally_label: slot_of})
        host.seat(lineup, 0)
        block, agents, totals = host.block, [setup.agents[index] for index in lineup], host.table.tallies
        self._first = self._first or block
        block.share_strings(self._first)
        # These stay blank: nobody searches during the walk, or asks a network.
        block.registers(SearchRegisters).arena = allocate(SearchArena, len(lineup))
        block.registers(LearnedRegisters).table = allocate(LearnedTable, len(lineup))
        stopping = block.registers(resumable.StoppingRegisters)
        stopping.stops_at_chance, stopping.stops_at_seats = True, solved_seats(setup, lineup)
        stopping.audited_seats = sum(1 << seat for seat, agent in enumerate(agents) if agent.aim and agent.answer)
        stopping.ending = allocate(JudgedEnding, len(lineup))
        stopping.stop, stopping.branches, stopping.probability, stopping.taken = resumable.CHANCE, 1, 1.0, -1
        return host


def solved_seats(setup: Setup, lineup: tuple[int, ...]) -> int:
    return sum(1 << seat for seat, index in enumerate(lineup) if setup.agents[index].aim)


def compile_solver(setup: Setup, manner: Manner) -> SolverProgram:
    """Raises `OutsideSubset` if the rules or a strategy do not compile."""
    if manner.has_secrets:
        from kibitz.engine.observation.leaks.twin_trials import try_twins

        with PLAYING:
            account = _Account(try_twins(setup.game).choices)
        setup = dataclasses.replace(setup, instruments=(*setup.instruments, account))
    # Search players copy the block, and learned ones read every field.
    wants_rewards = manner.takes_out_rewards and not setup.needs_search_arena and savings.is_on(savings.REWARDS)
    left_in: list[Variable] = []
    with PLAYING:
        while True:
            found = find_rewards(setup, left_in) if wants_rewards else None
            taken_out = tuple(found.taken_out) if found else ()
            source = _source(setup, manner, taken_out)
            if found is not None:
                source = dataclasses.replace(source, overloads={**source.overloads, **found.replacements})
            program = cache.compiled(source)
            if not (used := [each.variable for each in taken_out if _is_used_otherwise(each, program)]):
                return SolverProgram(Executable(program), setup, manner, taken_out)
            left_in += used


def find_rewards(setup: Setup, left_in: Collection[Variable] = ()) -> RewardFinder:
    return RewardFinder(setup.game, [agent.answer for agent in setup.agents], left_in)


def _is_used_otherwise(number: TakenOut, program: Program) -> bool:
    """By the compiled code, or by the host, which would be shown the holder without the number."""
    cls = type(number.reward.holder)
    is_shown = any(form.cls is cls for form in program.forms.records.values())
    return number.variable.is_field and (is_shown or (cls.__name__, number.variable.name) in program.used_fields)


def _source(setup: Setup, manner: Manner, taken_out: tuple[TakenOut, ...]) -> Source:
    native = SteppingTable(setup, may_stop_at_choices=any(agent.aim for agent in setup.agents))
    if setup.needs_search_arena:
        native = NativeSearchTable(setup, for_solver=True)
    rewards = tuple(each.reward for each in taken_out)
    in_score = tuple((each.reward, float(each.score)) for each in taken_out if each.score)
    in_tallies = tuple((each.reward, name, float(weight)) for each in taken_out for name, weight in each.tallies)
    states = InformationStates(TableLayout(setup.game)) if manner.has_secrets else None
    branches = Branches(native, rewards, in_score, in_tallies, states)
    entries = [(induction_kernel.inducing_entry if manner.by_induction else explorer_kernel.exploring_entry)(branches)]
    if manner.with_batches:
        entries.append(kernel.batch_entry(setup, native, with_thinking(native, policy_kernel.solved_chooser(branches))))
    source = resumable.stepping_source(setup, native, *entries, for_solver=states is None)
    if isinstance(native, NativeSearchTable):
        source = with_search_arena(source, native)
    overloads: dict[Any, Any] = {**source.overloads, reward.is_solving: lambda: STOPPING.stops_at_chance}
    source = dataclasses.replace(source, overloads=overloads, memories=(*source.memories, *rewards))
    return source if states is None else _with_information(source, states)


class _Account(Instrument):
    """Tells native code which choices give a hidden card away."""

    def __init__(self, secrecy: ChoiceSecrecy) -> None:
        super().__init__()
        self._secrecy = secrecy

    def host_side(self, setup: Setup) -> HostSide:
        return _AccountSide(AccountHost(self._secrecy))


class _AccountSide(HostSide):
    def __init__(self, account: AccountHost) -> None:
        self._account, self.services = account, account.services()

    def attach(self, block: Block) -> None:
        block.registers(AccountRegisters).account = self._account.record


def _with_information(source: Source, states: InformationStates) -> Source:
    front = InformingTable(source.overloads[table](), states)
    overloads = {
        **source.overloads,
        **NATIVE_OVERLOADS,
        table: lambda: front,
        observer: information.outside_strategies(states),
        information.next_observer: source.overloads[observer],
        information.watched_seats: lambda: STOPPING.stops_at_seats,
    }
    memories = (*source.memories, states)
    return dataclasses.replace(source, overloads=overloads, memories=memories, merges_equal_objects=True)
