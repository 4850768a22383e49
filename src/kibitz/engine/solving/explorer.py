"""Runs the walk over a game's positions, within limits, and says why if it cannot be finished."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from kibitz.compiler import machine
from kibitz.compiler.block import Executable, packing_room
from kibitz.engine.core.interface import Setup
from kibitz.engine.learned.native import LearnedRegisters
from kibitz.engine.learned.records import LearnedTable
from kibitz.engine.native import resumable
from kibitz.engine.native.host import NativeHost
from kibitz.engine.search import kernel
from kibitz.engine.solving import explorer_kernel
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.explorer_kernel import LABEL_SHIFT, TARGET_MASK, EndingRow, LabelRow
from kibitz.engine.solving.path_replay import PathReplay
from kibitz.engine.solving.row_index import FIRST_BITS, RowIndex
from kibitz.players.catalogue import OPTIMAL
from kibitz.players.search.arena import SearchArena
from kibitz.rules.address_space import OutOfMemory, address_space_cap
from kibitz.rules.errors import KibitzError
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.phrases import counted
from kibitz.rules.records import Words, allocate, numbers_of, offset_of, overlay
from kibitz.rules.source.places import located, place_of

# Called now and then with what is being done, and how many positions there are.
Progress: TypeAlias = Callable[[str, int], None]

DEFAULT_MAX_STATES = 20_000_000
DEFAULT_MAX_MEMORY = 2 << 30
MOST_STATES = 1 << 30

_EDGES_AT_A_TIME = 1 << 19
_DIVES, _DEEPEST_DIVE = 8, 400
_BYTES_PER_NODE = 150  # beside its row, once the walk and the solving have both had their share
_SLACK = 2 * machine.LONGEST_PACKED


class Full(KibitzError):
    """The walk has passed a limit."""


class MemoryFull(Full):
    pass


@dataclass(frozen=True, slots=True)
class Limits:
    states: int = DEFAULT_MAX_STATES
    memory: int = DEFAULT_MAX_MEMORY  # bytes


@dataclass(frozen=True, slots=True)
class Label:
    probability: float
    taken: int
    decisions: int
    tallies: dict[str, float]


def _row_index(most_rows: int, most_bytes: int) -> RowIndex:
    index = allocate(RowIndex)
    index.slot_bits, index.most_words = FIRST_BITS, most_bytes // 8
    index.slots = allocate(Words, 8 * (most_rows + (1 << FIRST_BITS)), is_large=True)
    index.starts = allocate(Words, most_rows + 8, is_large=True)
    index.pool = allocate(Words, (most_bytes + _SLACK) // 8 + 1, is_large=True)
    return index


def _first(words: Words, count: int) -> Array:
    return np.asarray(numbers_of(words, count))


class Explorer:
    def __init__(self, executable: Executable, setup: Setup, lineup: tuple[int, ...], limits: Limits) -> None:
        self._setup, self._lineup, self._limits = setup, lineup, limits
        self._originals = executable.program.forms.originals
        self.host = NativeHost(executable, setup)
        self.host.seat(lineup, 0)
        most_nodes, most_edges = min(limits.states, limits.memory // _BYTES_PER_NODE), limits.memory // 8
        label_bytes, block = limits.memory // 8, self.host.block
        self._walk = walk = block.registers(explorer_kernel.WalkRegisters)
        try:
            walk.positions = self.positions = _row_index(most_nodes + 4, limits.memory)
            walk.labels = _row_index(label_bytes // 24 + 64, label_bytes)
            walk.first_edge, walk.stops = (allocate(Words, most_nodes + 8, is_large=True) for _ in range(2))
            walk.edges = allocate(Words, most_edges + 2, is_large=True)
        except (OutOfMemory, OverflowError):
            if address_space_cap() is not None:
                raise OutOfMemory from None
            raise KibitzError("this machine cannot set that much memory aside\nLower --max-memory.") from None
        walk.arrivals, walk.most_edges, walk.most_nodes = packing_room(), most_edges, most_nodes + 2
        self.positions.count = 2
        # These stay blank: nobody searches during the walk, or asks a network.
        block.registers(kernel.SearchRegisters).arena = allocate(SearchArena, len(lineup))
        block.registers(LearnedRegisters).table = allocate(LearnedTable, len(lineup))
        agents = [setup.agents[index] for index in lineup]
        self._stopping = stopping = block.registers(resumable.StoppingRegisters)
        stopping.stops_at_chance, stopping.stops_at_seats = True, solved_seats(setup, lineup)
        stopping.audited_seats = sum(1 << seat for seat, agent in enumerate(agents) if agent.aim and agent.answer)
        stopping.ending = allocate(JudgedEnding, len(lineup))
        stopping.stop, stopping.branches, stopping.probability, stopping.taken = resumable.CHANCE, 1, 1.0, -1

    def explore(self, progress: Progress) -> None:
        node = explorer_kernel.START
        while node < self.positions.count:
            node = self._expand(node, min(_EDGES_AT_A_TIME, 64 + len(self.edges)), self.path_to)
            progress("Exploring", self.states)
        self._walk.first_edge[node] = len(self.edges)

    def dive(self) -> None:
        """Follow a few paths to their ends. What rules out a solution may lie deeper than the full walk ever gets."""
        chance, labels = random.Random(0), list[Label]()
        edges_of: dict[int, list[int]] = {}
        for _ in range(_DIVES):
            node, path = explorer_kernel.START, list[int]()
            while len(path) < _DEEPEST_DIVE and len(self.edges) < _EDGES_AT_A_TIME:
                if node not in edges_of:
                    first = len(self.edges)
                    self._expand(node, 1, lambda _: path[1:], only=True)  # noqa: B023
                    edges_of[node] = self.edges[first:].tolist()
                if not edges_of[node]:
                    break
                branch = chance.randrange(len(edges_of[node]))
                label, node = divmod(edges_of[node][branch], 1 << LABEL_SHIFT)
                labels = labels if label < len(labels) else self.labels()
                path.append(branch if labels[label].taken < 0 else labels[label].taken)

    def _expand(self, node: int, edges: int, path_to: Callable[[int], list[int]], *, only: bool = False) -> int:
        """Expand nodes from this one on until there are so many more edges, and say which is next."""
        walk, stopping = self._walk, self._stopping
        while True:
            walk.node, walk.pause_at_edge = node, walk.edge_count + edges
            walk.pause_at_node = node + 1 if only else MOST_STATES + 3
            reason = self.host.run("explore")
            node = walk.node
            if reason == machine.OUT_OF_MEMORY and self.host.block.grow():
                self._walk.edge_count = self._walk.first_edge[node]
            elif reason == explorer_kernel.FULL or self.bytes_needed > self._limits.memory:
                raise self._too_large()
            elif reason == explorer_kernel.NEEDS_A_SECRET:
                raise self._needs_a_secret(path_to(node), stopping.stop)
            elif reason is not None:
                taken = stopping.branch if stopping.taken < 0 else stopping.taken
                raise self._stuck([*path_to(node), taken] if node != explorer_kernel.START else [])
            else:
                return node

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

    def labels(self) -> list[Label]:
        index, names = self._walk.labels, self.host.labels
        rows = (overlay(LabelRow, index.pool, *ends) for ends in pairwise(numbers_of(index.starts, index.count + 1)))
        return [
            Label(row.probability, row.taken, row.decisions, {names[each.slot]: each.total for each in row.tallies})
            for row in rows
        ]

    def endings(self) -> tuple[Array, Array, Array, Array]:
        """The nodes at which the game is over, who won at each and on what terms, and a row of scores for each."""
        starts = _first(self.positions.starts, self.positions.count + 1)
        words = _first(self.positions.pool, starts[-1])
        kinds = words[starts[2:-1] + offset_of(EndingRow, "kind_and_terms")]
        nodes = 2 + np.flatnonzero(kinds & 1 == explorer_kernel.IS_ENDING)
        winners = words[starts[nodes] + offset_of(EndingRow, "winners")]
        scores = words[starts[nodes, None] + offset_of(EndingRow, "scores") + np.arange(len(self._lineup))]
        return nodes, winners, kinds[nodes - 2] >> 1, scores.view(np.float64)

    def path_to(self, node: int) -> list[int]:
        """A shortest one, as the index that is taken at each stop."""
        edges, labels = self.edges, self.labels()
        first_edge = self.first_edge[: self._walk.node + 1]
        # Nodes are numbered as they are found, so the first edge to a node is where the running maximum gets to it.
        highest = np.maximum.accumulate(edges & TARGET_MASK)
        path = []
        while node != explorer_kernel.START:
            edge = int(np.searchsorted(highest, node))
            node = int(np.searchsorted(first_edge, edge, side="right")) - 1
            taken = labels[edges[edge] >> LABEL_SHIFT].taken
            path.append(edge - int(first_edge[node]) if taken < 0 else taken)
        return path[::-1][1:]

    def replay(self, path: list[int]) -> PathReplay:
        return PathReplay(self._setup, self._lineup, self._originals, path)

    def _stuck(self, path: list[int]) -> KibitzError:
        self.replay(path).stop()
        cause = "the game cannot be solved: it may go beyond what native code does, as numbers over 64 bits do"
        size = f"So does a position of more than {machine.LONGEST_PACKED >> 20} MB."
        advice = "Use simulate, which is not bound by that."
        return KibitzError(located(place_of(self._setup.game.play), cause, size, advice))

    def _needs_a_secret(self, path: list[int], stop: int) -> KibitzError:
        seat = stop % resumable.SEALED - resumable.FIRST_SEAT
        agent, reached = self._setup.agents[self._lineup[seat]], self.replay(path).stop()
        name = OPTIMAL if agent.answer else agent.name
        if stop >= resumable.SEALED:
            cause = f"{name} play cannot be solved: seat {seat} chooses at the same time as others here"
            why = "The best play in such a game is a mix of options, and the solver would see the others' picks."
        else:
            cause = f"{name} play cannot be solved: seat {seat} chooses here while cards or dice are hidden from it"
            why = "The solver sees everything, so its optimum would cheat, and no real player could reach it."
            why += "\nA card or throw that was mixed away unseen stays a secret, since the rules may remember it."
            why += " So does any outcome with seen_by=."
        hint = "Fixed strategies can be solved: try -a random, or a strategy's name. Or use simulate."
        return KibitzError(located(reached.place if reached else place_of(self._setup.game.play), cause, why, hint))

    def _too_large(self) -> Full:
        if self.states > self._limits.states:
            return Full(f"it has more than {counted(self._limits.states, 'state')}")
        megabytes = self._limits.memory / 2**20
        return MemoryFull(f"it needs more than {megabytes:,.0f} MB, after {counted(self.states, 'state')}")


def solved_seats(setup: Setup, lineup: tuple[int, ...]) -> int:
    return sum(1 << seat for seat, index in enumerate(lineup) if setup.agents[index].aim)
