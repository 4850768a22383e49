"""Runs backward induction on several threads, and works out which positions need not be kept."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kibitz.compiler import machine
from kibitz.compiler.block import Block
from kibitz.engine.native import resumable
from kibitz.engine.native.table import UNTOUCHED
from kibitz.engine.solving import explorer_kernel, savings
from kibitz.engine.solving import induction_kernel as kernel
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.endings import SCORE, Endings, Figure, Means, all_figures
from kibitz.engine.solving.explorer import Full, Limits, MemoryFull, Progress, refusal, row_index
from kibitz.engine.solving.goal import DECISIONS, Contest, Goal
from kibitz.engine.solving.graph import graph_passes
from kibitz.engine.solving.induction_kernel import GROUP, IN_TURN, KEPT, LINES, MERGED, Call, Edge
from kibitz.engine.solving.solver_program import SolverProgram, Team
from kibitz.rules import records
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import counted
from kibitz.rules.records import Words, address, allocate, array_over, numbers_of, overlay, size_of

# Positions that are forgotten take no memory, but they do take time.
VISITS_PER_STATE = 20
PILOTS = 1 << 17, 1 << 21  # nodes. The longer one is for a game that has proved too large after the shorter

_FIRST_ROUND, _LONGEST_ROUND = 64, 1 << 16  # nodes for each thread
_MOST_COLUMNS, _MOST_ENDINGS, _MOST_THREADS = 40, 100_000, 64
_MOST_POOL = (1 << 32) - 1  # words
_SLACK = machine.LONGEST_PACKED // 4 + (1 << 10)  # words
_SLOTS_PER_NODE = 2  # at least
_SHORTEST_TURN = 64  # nodes, on average
_TRIALS, _SAMPLE = 4, 256
_EVIDENCE = 128  # a class of edges is merged if it has led to this part of the pilot's nodes, and never met one


class Unsuited(Exception):
    """The game needs the whole graph. If the rules or the agents were to blame, `refusal` says how."""

    def __init__(self, refusal: KibitzError | None = None) -> None:
        self.refusal = refusal


@dataclass(frozen=True, slots=True)
class _Columns:
    """The figures that each node holds. They are guessed from the endings so far, and a wrong guess starts over."""

    tallies: int = 0
    of_endings: tuple[Figure, ...] = ()
    terms: tuple[tuple[int, float], ...] = ()
    signs: tuple[int, ...] = ()


def by_induction(program: SolverProgram, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> Means:
    """Raises `Full` beyond the limits. The pilots run on one thread, so their advice never depends on the threads."""
    induction = _Induction(program, lineup, limits, progress)
    try:
        return _solve(induction)
    finally:
        induction.release()


def _solve(induction: "_Induction") -> Means:
    keep_all = np.full(LINES * LINES, KEPT)
    failure: Full | None = None
    for pilot in PILOTS:
        try:
            if induction.run(keep_all, 1, pilot):
                return induction.means()
            induction.find_busy_byte()
            treatments = _treatments(induction, pilot)
        except Full as full:
            raise failure or full from None
        if failure is not None and not (treatments == IN_TURN).any():
            break
        try:
            induction.run(treatments, min(induction.limits.usable_threads, _MOST_THREADS))
            return induction.means()
        except Full as full:
            failure = full.with_traceback(None)
        if (treatments == IN_TURN).any():
            break
    assert failure is not None
    raise failure


def _treatments(induction: "_Induction", pilot: int) -> Array:
    """For each class of edges, after a pilot that has kept all."""
    solved, met = induction.counts()
    is_merged = (met == 0) & (solved * _EVIDENCE >= pilot) & savings.is_on(savings.MERGING)
    for starts in _starts_of_turns(solved, met)[: _TRIALS * savings.is_on(savings.FORGETTING)]:
        treatments = np.where(starts, KEPT, np.where(is_merged, MERGED, IN_TURN))
        # If turns share much that is forgotten, the same work gets through fewer of them.
        if induction.run(treatments, 1, pilot):
            continue
        if 1.25 * induction.counts()[0][starts].sum() >= solved[starts].sum():
            return treatments
    return np.where(is_merged, MERGED, KEPT)


def _starts_of_turns(solved: Array, met: Array) -> list[Array]:
    """Sets of classes that seldom lead to a new node, the rarest first: all the ways to a line, or just one."""
    sources, targets = np.divmod(classes := np.arange(LINES * LINES), LINES)
    found: dict[bytes, Array] = {}
    for each in np.flatnonzero((solved > 0) & (met > 0) & (solved * _SHORTEST_TURN <= solved.sum())).tolist():
        for starts in ((targets == targets[each]) & (sources != targets), classes == each):
            if starts[each] and 2 <= solved[starts].sum() <= solved.sum() / _SHORTEST_TURN:
                found.setdefault(np.flatnonzero(starts & (solved + met > 0)).tobytes(), starts)
    return sorted(found.values(), key=lambda starts: solved[starts].sum())


class _Induction:
    def __init__(self, program: SolverProgram, lineup: tuple[int, ...], limits: Limits, progress: Progress) -> None:
        self.program, self.lineup, self.limits, self._progress = program, lineup, limits, progress
        self.contest = Contest(program.setup.game, [program.setup.agents[index] for index in lineup])
        self.team = Team(program, lineup)
        self.labels = self.team.tallies
        self._workers: list[_Worker] = []
        self._running: list[_Worker] = []
        self._columns, self._known = _Columns(signs=(0,) * len(lineup)), (-1, -1)
        self._pool: Words | None = None
        self._busy_byte = 1

    def release(self) -> None:
        """Blocks wait for the garbage collector, and would hold on to the tables until then."""
        for worker in self._workers:
            worker.registers.shared = worker.registers.thread = None  # type: ignore[assignment]
        vars(self).clear()

    def run(self, treatments: Array, threads: int, most_nodes: int | None = None) -> bool:
        """From the start. Whether it has solved the game, before each thread has expanded so many nodes."""
        while len(self._workers) < threads:
            self._workers.append(_Worker(self, len(self._workers)))
        self._running, self._forgets = self._workers[:threads], bool((treatments == IN_TURN).any())
        with ThreadPoolExecutor(max(threads - 1, 1), "kibitz solver") as pool:
            while (has_solved := self._attempt(treatments, pool, most_nodes)) is None:
                pass
        return has_solved

    def _attempt(self, treatments: Array, pool: ThreadPoolExecutor, most_nodes: int | None) -> bool | None:
        """None if the columns have turned out to be wrong."""
        columns, self._shared = self._columns, allocate(kernel.Shared)
        shared, workers = self._shared, self._running
        shared.pool_top = 1
        shared.pool_end = min(self.limits.memory // 8 + 2 * len(workers) * kernel.CHUNK, _MOST_POOL)
        self._pool = self._pool or allocate(
            Words, min(self.limits.memory // 8 + 2 * _MOST_THREADS * kernel.CHUNK, _MOST_POOL) + _SLACK, is_large=True
        )
        shared.memo.pool, shared.memo.slots = self._pool, allocate(Words, 1)
        for worker in workers:
            worker.start(shared, columns, treatments, self._forgets, self._busy_byte)
        done, quota = 0, _FIRST_ROUND if most_nodes else _LONGEST_ROUND
        while busy := [worker for worker in workers if worker.registers.call]:
            if done == most_nodes:
                return False
            quota = min(quota, most_nodes - done) if most_nodes else quota
            self._make_room(self._sum("kept") + len(workers) * (quota + 2), pool)
            shared.must_pause = 0
            others = [pool.submit(worker.work, quota) for worker in busy[1:]]
            try:
                reasons = [busy[0].work(quota), *(each.result() for each in others)]
            finally:
                shared.must_pause = 1
            for worker, reason in zip(busy, reasons, strict=True):
                if reason is not None:
                    raise self._stopped(worker, reason)
            self._check_limits()
            self._progress("Solving", self._states)
            if self._revise_columns() != columns:
                return None
            done, quota = done + quota, min(4 * quota, _LONGEST_ROUND)
        return True

    def _make_room(self, nodes: int, pool: ThreadPoolExecutor) -> None:
        memo, workers = self._shared.memo, self._running
        if nodes * _SLOTS_PER_NODE > memo.size:
            slots = allocate(Words, 2 * _SLOTS_PER_NODE * nodes // GROUP * GROUP, is_large=True)
            parts = list(pairwise(memo.size * part // len(workers) for part in range(len(workers) + 1)))
            others = [
                pool.submit(each.move_slots, memo, part, slots)
                for each, part in zip(workers[1:], parts[1:], strict=True)
            ]
            workers[0].move_slots(memo, parts[0], slots)
            for each in others:
                each.result()
            memo.slots, memo.size = slots, len(slots)

    def _sum(self, count: str) -> int:
        return sum(getattr(worker.thread, count) for worker in self._running)

    @property
    def _states(self) -> int:
        return self._sum("kept") + self._sum("in_turns")

    @property
    def _bytes(self) -> int:
        """With the most slots that the kept nodes can have, and the largest turn."""
        kept, largest = self._sum("kept"), max(worker.thread.largest_turn for worker in self._running)
        words = self._sum("kept_words") + 2 * _SLOTS_PER_NODE * kept
        return int(8 * words * (1 + largest / max(kept, 1)))

    def _check_limits(self) -> None:
        visited, most = self._states + self._sum("merged"), self.limits.states
        if self._forgets and visited > VISITS_PER_STATE * most:
            raise Full(f"it has more than {counted(VISITS_PER_STATE * most, 'state')}, with those inside its turns")
        if (self._sum("kept") if self._forgets else visited) > most:
            raise Full.of_states(self.limits)
        if self._bytes > self.limits.memory:
            raise MemoryFull.after(self.limits, self._states)

    def _stopped(self, worker: "_Worker", reason: int) -> Exception:
        if reason == explorer_kernel.FULL:
            return MemoryFull.after(self.limits, self._states)
        if reason == kernel.UNSUITED:
            return Unsuited()
        stopping = worker.host.block.registers(resumable.StoppingRegisters)
        try:
            return Unsuited(refusal(self.program, self.lineup, reason, worker.path(), stopping))
        except KibitzError as fault:
            return Unsuited(fault)

    def _revise_columns(self) -> _Columns:
        known = sum(worker.thread.endings.count for worker in self._workers), len(self.labels)
        if known == self._known:
            return self._columns
        parts = [Endings.among(worker.thread.endings, 0, len(self.lineup))[1] for worker in self._workers]
        table = np.concatenate([np.c_[each.winners, each.terms, each.scores.view(np.int64)] for each in parts])
        table = np.unique(table, axis=0)
        self._known, self._endings = known, Endings(table[:, 0], table[:, 1], table[:, 2:].copy().view(np.float64))
        try:
            self.goal = self.contest.goal(self._endings, self.program.has_rewards) if len(table) else Goal("", ())
        except KibitzError as error:
            raise Unsuited(error) from None
        # A figure that is always the same, or always like another, needs no column of its own.
        self._places: dict[Figure, int] = {}
        firsts: dict[bytes, Figure] = {}
        on_edges = 1 + len(self.labels) + self.program.has_rewards
        for figure in all_figures(self.contest.seating):
            if len(np.unique(values := self._endings.of(figure))) > 1:
                self._places[figure] = self._places.get(
                    firsts.setdefault(values.tobytes(), figure), on_edges + len(firsts) - 1
                )
        terms = [(self._places[figure], weight) for figure, weight in self.goal.weights if figure in self._places]
        terms += [(on_edges - 1, self.goal.reward_weight)] * self.program.has_rewards
        counted_slots = [1 + self.labels.index(label) for label in self.goal.counted(self.labels)]
        terms += [(slot, self.goal.tally_weight) for slot in counted_slots or [0] * (self.goal.tally == DECISIONS)]
        if on_edges + len(firsts) > _MOST_COLUMNS:
            raise Unsuited
        signs = self.goal.signs or self._columns.signs
        self._columns = _Columns(len(self.labels), tuple(firsts.values()), tuple(terms), signs)
        return self._columns

    def find_busy_byte(self) -> None:
        """In a position's first two words: the one with which the latest nodes would have touched the fewest lines."""
        assert self._pool is not None
        slots = np.asarray(numbers_of(self._shared.memo.slots))
        starts = np.sort(slots[slots != 0] & _MOST_POOL)[-_SAMPLE:] + self._workers[0].registers.width
        rows = np.asarray(numbers_of(self._pool))[starts[:, None] + np.arange(2)]

        def lines(byte: int) -> int:
            grouped = rows.copy()
            grouped[:, byte // 8] &= ~((GROUP - 1) << byte % 8 * 8)
            return len(np.unique(grouped[:, 0] * 1_000_003 + grouped[:, 1]))

        self._busy_byte = min(range(1, 16), key=lines)

    def counts(self) -> tuple[Array, Array]:
        """By class of edge, the nodes that it has led to and that are solved, and its arrivals at older ones."""
        solved, met = (np.array(numbers_of(self._workers[0].counts, field=name)) for name in ("solved", "met"))
        return solved, met

    def means(self) -> Means:
        self.goal.check_tally(self.labels)
        found, endings = self._workers[0].root_figures(), self._endings
        earned = found[len(self.labels) + 1] if self.program.has_rewards else 0.0
        figures = {
            figure: (found[self._places[figure]] if figure in self._places else float(endings.of(figure)[0]))
            + (earned if figure.kind == SCORE else 0.0)
            for figure in all_figures(self.contest.seating)
        }
        totals = zip(self.labels, found[1:], strict=False)
        tallies = {label: total for label, total in totals if total or not np.signbit(total)}
        return Means(endings, figures, 0.0, found[0], tallies, self._states + len(endings.winners), self._bytes)


class _Worker:
    def __init__(self, induction: _Induction, number: int) -> None:
        self._has_rewards, players = induction.program.has_rewards, len(induction.lineup)
        self.host = induction.team.new_host()
        self._mover = Block(graph_passes(), {})
        self.registers = self.host.block.registers(kernel.InductionRegisters)
        self.registers.thread = self.thread = thread = allocate(kernel.Thread)
        memory = min(induction.limits.memory // 8, _MOST_POOL)
        self._stack = allocate(Words, memory // 8 + _SLACK)
        thread.number, thread.stack_end = number, address(self._stack) + memory
        thread.turns, thread.turns_end = allocate(Words, memory // 2 + _SLACK, is_large=True), memory // 2
        thread.most_endings = _MOST_ENDINGS
        thread.endings = row_index(_MOST_ENDINGS + 2, 8 * (_MOST_ENDINGS + 2) * (players + 2), is_large=False)

    def start(self, shared: kernel.Shared, columns: _Columns, treatments: Array, forgets: bool, busy_byte: int) -> None:
        own, thread = self.registers, self.thread
        own.shared, own.treatments, own.forgets = shared, array_over(treatments), forgets
        own.busy_word, own.busy_shift, own.busy_unit = busy_byte // 8, busy_byte % 8 * 8, 1 << busy_byte % 8 * 8
        own.counts = self.counts = allocate(records.Array[kernel.ClassCounts], LINES * LINES)
        own.tallies, own.on_edges = columns.tallies, 1 + columns.tallies + self._has_rewards
        own.width = own.on_edges + len(columns.of_endings)
        thread.columns = allocate(records.Array[kernel.Column], len(columns.of_endings) + 1)
        for column, (kind, seats) in zip(thread.columns, columns.of_endings, strict=False):
            column.kind, column.seats = kind, seats[0] if kind == SCORE else sum(1 << seat for seat in seats)
        thread.terms, thread.term_count = (
            allocate(records.Array[kernel.Term], len(columns.terms) + 1),
            len(columns.terms),
        )
        for term, (place, weight) in zip(thread.terms, columns.terms, strict=False):
            term.column, term.weight = place, weight
        thread.signs = records.words_holding(columns.signs)
        thread.chunk = thread.chunk_end = thread.turn_size = 0
        thread.turns_top, thread.turn = size_of(kernel.Turn), address(thread.turns)
        thread.kept = thread.kept_words = thread.in_turns = thread.merged = thread.largest_turn = 0
        root = overlay(Call, self._stack, _MOST_COLUMNS)
        root.node, root.first, root.is_first = address(self._stack), 0, True
        own.call = root.kept_call = address(root)

    def work(self, quota: int) -> int | None:
        self.registers.quota = quota
        while True:
            for slot in range(_MOST_COLUMNS):
                self.host.table.tallies[slot] = UNTOUCHED
            reason = self.host.run("induce")
            if reason != machine.OUT_OF_MEMORY or not self.host.block.grow():
                self.registers.shared.must_pause |= reason is not None
                return reason
            self.registers.quota += 1

    def move_slots(self, memo: kernel.Memo, part: tuple[int, int], slots: Words) -> None:
        registers = self._mover.registers(kernel.MoveRegisters)
        registers.memo, (registers.first, registers.end), registers.slots, registers.size = (
            memo,
            part,
            slots,
            len(slots),
        )
        self._mover.run("move_slots")
        registers.memo = registers.slots = None  # type: ignore[assignment]

    def root_figures(self) -> list[float]:
        found: list[float] = numbers_of(overlay(records.Array[float], self._stack), self.registers.width).tolist()
        return found

    def path(self) -> list[int] | None:
        """To the node at hand, as the index that is taken at each stop. None at the start of the game."""
        base, taken = address(self._stack), []
        call = overlay(Call, self._stack, (self.registers.call - base) // 8)
        while call.caller:
            taken.append(overlay(Edge, self._stack, (call.edge - base) // 8).taken)
            call = overlay(Call, self._stack, (call.caller - base) // 8)
        return taken[::-1][1:] if taken else None
