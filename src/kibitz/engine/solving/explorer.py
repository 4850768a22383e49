"""Runs the walk over a game's positions, within limits, and says why if it cannot be finished."""

import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, TypeAlias

import numpy as np

from kibitz.compiler import machine
from kibitz.engine.native import resumable
from kibitz.engine.native.host import NativeHost
from kibitz.engine.solving import explorer_kernel, savings
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.endings import Endings
from kibitz.engine.solving.explorer_kernel import LABEL_SHIFT, TARGET_MASK, LabelRow, WalkRegisters
from kibitz.engine.solving.path_replay import PathReplay
from kibitz.engine.solving.row_index import FIRST_BITS, RowIndex
from kibitz.engine.solving.solver_program import SolverProgram, Team
from kibitz.players.catalogue import OPTIMAL
from kibitz.rules import records
from kibitz.rules.address_space import OutOfMemory, address_space_cap
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import counted
from kibitz.rules.records import Words, allocate, numbers_of, overlay
from kibitz.rules.source.places import located, place_of

# Called now and then with what is being done, and how many positions there are.
Progress: TypeAlias = Callable[[str, int], None]

DEFAULT_MAX_STATES = 20_000_000
DEFAULT_MAX_MEMORY = 2 << 30
MOST_STATES = 1 << 30

_EDGES_AT_A_TIME = 1 << 19
_DIVES, _DEEPEST_DIVE = 8, 400
_BYTES_PER_NODE = 150  # beside its row, once the walk and the solving have both had their share
_MOST_THREADS, _WIDE_ENOUGH, _NODES_AT_A_TIME = 16, 1024, 4096  # the last is for each thread
_NEVER = 1 << 62
_SLACK = 2 * machine.LONGEST_PACKED


@dataclass(frozen=True, slots=True)
class Limits:
    states: int = DEFAULT_MAX_STATES
    memory: int = DEFAULT_MAX_MEMORY  # bytes
    threads: int = 1
    small: int | None = None  # the states beyond which there is a better way to solve it

    @property
    def usable_threads(self) -> int:
        """Each one sets room aside, which a cap on address space would count."""
        return self.threads if address_space_cap() is None else 1


class TooWideToMerge(Exception):
    """A step of a throw has more outcomes than a merged edge can name."""


class NotSmall(Exception):
    pass


class Full(KibitzError):
    """The walk has passed a limit."""

    @classmethod
    def of_states(cls, limits: Limits) -> Self:
        return cls(f"it has more than {counted(limits.states, 'state')}")


class MemoryFull(Full):
    @classmethod
    def after(cls, limits: Limits, states: int) -> Self:
        return cls(f"it needs more than {limits.memory / 2**20:,.0f} MB, after {counted(states, 'state')}")


class NeedsTotals(KibitzError):
    """The game can be solved only with its rewards left in the positions, if at all."""


class NeedsASecret(KibitzError):
    """A solved seat chooses while something is hidden from it."""


@dataclass(frozen=True, slots=True)
class Label:
    probability: float
    taken: int
    decisions: int
    earned: float
    tallies: dict[str, float]


def row_index(most_rows: int, most_bytes: int, *, is_large: bool = True) -> RowIndex:
    index = allocate(RowIndex)
    index.slot_bits, index.most_words = FIRST_BITS, most_bytes // 8
    index.slots = allocate(Words, 8 * (most_rows + (1 << FIRST_BITS)), is_large=is_large)
    index.starts = allocate(Words, most_rows + 8, is_large=is_large)
    index.pool = allocate(Words, (most_bytes + _SLACK) // 8 + 1, is_large=is_large)
    return index


def _first(words: Words, count: int) -> Array:
    return np.asarray(numbers_of(words, count))


class Explorer:
    def __init__(self, program: SolverProgram, lineup: tuple[int, ...], limits: Limits, *, may_merge: bool) -> None:
        self._program, self._lineup, self._limits, self._may_merge = program, lineup, limits, may_merge
        self._threads = min(limits.usable_threads, _MOST_THREADS)
        self._walk = walk = allocate(explorer_kernel.Walk)
        self._team, self._hosts = Team(program, lineup), list[NativeHost]()
        self.tallies, self.block = self._team.tallies, self._host(0).block
        most_nodes, most_edges = min(limits.states, limits.memory // _BYTES_PER_NODE), limits.memory // 8
        label_bytes = limits.memory // 8
        try:
            walk.positions = self.positions = row_index(most_nodes + 4, limits.memory)
            walk.labels = row_index(label_bytes // 24 + 64, label_bytes)
            walk.first_edge, walk.stops, walk.lines = (allocate(Words, most_nodes + 8, is_large=True) for _ in range(3))
            walk.information = allocate(Words, most_nodes + 8 if program.manner.has_secrets else 1)
            walk.edges = allocate(Words, most_edges + 2, is_large=True)
            walk.tapes = allocate(records.Array[explorer_kernel.Tape], self._threads)
        except (OutOfMemory, OverflowError):
            if address_space_cap() is not None:
                raise OutOfMemory from None
            raise KibitzError("this machine cannot set that much memory aside\nLower --max-memory.") from None
        walk.most_edges, walk.most_nodes, walk.evidence = most_edges, most_nodes + 2, _NEVER
        self.positions.count = 2

    def _host(self, thread: int) -> NativeHost:
        while len(self._hosts) <= thread:
            self._hosts.append(self._team.new_host())
            registers = self._hosts[-1].block.registers(WalkRegisters)
            registers.walk, registers.thread = self._walk, len(self._hosts) - 1
        return self._hosts[thread]

    def explore(self, progress: Progress) -> None:
        walk = self._walk
        if self._may_merge and savings.is_on(savings.MERGING):
            walk.evidence = explorer_kernel.EVIDENCE
        walk.pause_at_node, walk.pause_at_width = _NEVER, _WIDE_ENOUGH if self._threads > 1 else _NEVER
        with ThreadPoolExecutor(max(self._threads - 1, 1), "kibitz solver") as pool:
            while (waiting := self.positions.count - walk.node) > 0:
                walk.pause_at_edge = walk.edge_count + min(_EDGES_AT_A_TIME, 64 + walk.edge_count)
                is_wide = waiting >= walk.pause_at_width
                self._advance(lambda node: next(self.paths_to([node])), pool if is_wide else None)
                if self._limits.small is not None and self.states > self._limits.small:
                    raise NotSmall
                progress("Exploring", self.states)
        walk.first_edge[walk.node] = walk.edge_count

    def dive(self) -> None:
        """Follow a few paths to their ends. What rules out a solution may lie deeper than the full walk ever gets."""
        chance, labels = random.Random(0), list[Label]()
        edges_of: dict[int, list[int]] = {}
        walk = self._walk
        for _ in range(_DIVES):
            node, path = explorer_kernel.START, list[int]()
            while len(path) < _DEEPEST_DIVE and len(self.edges) < _EDGES_AT_A_TIME:
                if node not in edges_of:
                    first, walk.node, walk.pause_at_node = len(self.edges), node, node + 1
                    while walk.node == node:
                        self._advance(lambda _: path[1:], None)  # noqa: B023
                    edges_of[node] = self.edges[first:].tolist()
                if not edges_of[node]:
                    break
                branch = chance.randrange(len(edges_of[node]))
                label, node = divmod(edges_of[node][branch], 1 << LABEL_SHIFT)
                labels = labels if label < len(labels) else self.labels()
                path.append(branch if labels[label].taken < 0 else labels[label].taken)

    def _advance(self, path_to: Callable[[int], list[int]], pool: Executor | None) -> None:
        """Give some more nodes their edges. A thread's fault counts only once all earlier nodes have theirs."""
        walk, first = self._walk, self._walk.node
        walk.threads = threads = 1 if pool is None else self._threads
        wanted = explorer_kernel.SHARE if pool is None else threads * _NODES_AT_A_TIME
        walk.end_node = min(first + wanted, self.positions.count, walk.pause_at_node)
        hosts = [self._host(thread) for thread in range(threads)]
        if pool is None:
            reasons = [self._run(hosts[0], expands=True, numbers=True)]
        else:
            others = [pool.submit(self._run, host, expands=True, numbers=False) for host in hosts[1:]]
            reasons = [self._run(hosts[0], expands=True, numbers=False), *(each.result() for each in others)]
        is_whole = pool is None and reasons[0] in (None, explorer_kernel.FULL)
        if not is_whole and self._run(hosts[0], expands=False, numbers=True) is not None:
            raise self._too_large()
        if self.bytes_needed > self._limits.memory:
            raise self._too_large()
        for host, tape, reason in zip(hosts, walk.tapes, reasons, strict=False):
            if reason is None or (pool is not None and tape.node != walk.node):
                continue
            if reason == explorer_kernel.FULL:
                raise self._too_large()
            if reason == explorer_kernel.TOO_WIDE:
                raise TooWideToMerge
            if reason != machine.OUT_OF_MEMORY or not host.block.grow():
                path = None if walk.node == explorer_kernel.START else path_to(walk.node) + _steps(tape.taken)
                raise refusal(
                    self._program, self._lineup, reason, path, host.block.registers(resumable.StoppingRegisters)
                )

    def _run(self, host: NativeHost, *, expands: bool, numbers: bool) -> int | None:
        registers = host.block.registers(WalkRegisters)
        registers.expands, registers.numbers = expands, numbers
        return host.run("explore")

    @property
    def states(self) -> int:
        return self.positions.count - 2

    @property
    def bytes_needed(self) -> int:
        return (
            8 * (len(self.edges) + self.positions.starts[self.positions.count]) + _BYTES_PER_NODE * self.positions.count
        )

    @property
    def edges(self) -> Array:
        return _first(self._walk.edges, self._walk.edge_count)

    @property
    def first_edge(self) -> Array:
        return _first(self._walk.first_edge, self.positions.count + 1)

    @property
    def stops(self) -> Array:
        return _first(self._walk.stops, self.positions.count)

    @property
    def information(self) -> Array:
        return _first(self._walk.information, self.positions.count)

    def labels(self) -> list[Label]:
        index, names = self._walk.labels, self.tallies
        rows = (overlay(LabelRow, index.pool, *ends) for ends in pairwise(numbers_of(index.starts, index.count + 1)))
        return [
            Label(
                row.probability,
                row.taken,
                row.decisions,
                row.earned,
                {names[each.slot]: each.total for each in row.tallies},
            )
            for row in rows
        ]

    def endings(self) -> tuple[Array, Endings]:
        """With the nodes at which the game is over."""
        return Endings.among(self.positions, 2, len(self._lineup))

    def first_ways_in(self) -> tuple[Array, Array]:
        """For each node, the edge by which it was found, and the node that this comes from."""
        # Nodes are numbered as they are found, so the first edge to a node is where the running maximum gets to it.
        edges = np.searchsorted(np.maximum.accumulate(self.edges & TARGET_MASK), np.arange(self.positions.count))
        return edges, np.searchsorted(self.first_edge[: self._walk.node + 1], edges, side="right") - 1

    def paths_to(self, nodes: Iterable[int]) -> Iterator[list[int]]:
        """Shortest ones, as the index that is taken at each stop."""
        edges, labels, first_edge, (ways_in, sources) = self.edges, self.labels(), self.first_edge, self.first_ways_in()
        for node in nodes:
            path = []
            while node != explorer_kernel.START:
                edge, node = int(ways_in[node]), int(sources[node])
                taken = labels[edges[edge] >> LABEL_SHIFT].taken
                path += [edge - int(first_edge[node])] if taken < 0 else _taken(taken)[::-1]
            yield path[::-1][1:]

    def replay(self, path: list[int]) -> PathReplay:
        return _replay(self._program, self._lineup, path)

    def _too_large(self) -> Full:
        if self.states > self._limits.states:
            return Full.of_states(self._limits)
        return MemoryFull.after(self._limits, self.states)


def _taken(taken: int) -> list[int]:
    return _steps(taken ^ explorer_kernel.IS_MERGED) if taken & explorer_kernel.IS_MERGED else [taken]


def _steps(packed: int) -> list[int]:
    earlier, last = divmod(packed, 1 << explorer_kernel.STEP_BITS)
    return [*_steps(earlier), last - 1] if packed else []


def _replay(program: SolverProgram, lineup: tuple[int, ...], path: list[int]) -> PathReplay:
    return PathReplay(program.setup, lineup, program.executable.program.forms.originals, path)


def refusal(
    program: SolverProgram,
    lineup: tuple[int, ...],
    reason: int,
    path: list[int] | None,
    stopping: resumable.StoppingRegisters,
) -> KibitzError:
    """Why native code has stopped at the end of this path, or with none at the start. The rules' fault is raised."""
    setup = program.setup
    if reason != explorer_kernel.NEEDS_A_SECRET:
        taken = stopping.branch if stopping.taken < 0 else stopping.taken
        _replay(program, lineup, [] if path is None else [*path, taken]).stop()
        cause = "the game cannot be solved: it may go beyond what native code does, as numbers over 64 bits do"
        size = f"So does a position of more than {machine.LONGEST_PACKED >> 20} MB."
        stuck = KibitzError(
            located(place_of(setup.game.play), cause, size, "Use simulate, which is not bound by that.")
        )
        return NeedsTotals(str(stuck)) if program.taken_out else stuck
    seat = stopping.stop % resumable.SEALED - resumable.FIRST_SEAT
    agent, reached = setup.agents[lineup[seat]], _replay(program, lineup, path or []).stop()
    name = OPTIMAL if agent.answer else agent.name
    if stopping.stop >= resumable.SEALED:
        cause = f"{name} play cannot be solved: seat {seat} chooses at the same time as others here"
        why = "The best play in such a game is a mix of options, and the solver would see the others' picks."
    else:
        cause = f"{name} play cannot be solved: seat {seat} chooses here while cards or dice are hidden from it"
        why = "The solver sees everything, so its optimum would cheat, and no real player could reach it."
        why += "\nA card or throw that was mixed away unseen stays a secret, since the rules may remember it."
        why += " So does any outcome with seen_by=."
    hint = (
        "For two seats that play against each other, use -a equilibrium.\n"
        "One seat's best reply to fixed strategies can be solved too, as in -a optimal -a random. Or use simulate."
    )
    return NeedsASecret(located(reached.place if reached else place_of(setup.game.play), cause, why, hint))
