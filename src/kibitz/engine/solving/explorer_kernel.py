"""Walks all of a game's positions, breadth first, and plays by the solution. This is compiled with the rules.

A node is a row of the index of positions, whose first byte says what it is. An edge is one word: the node
that it leads to, and above that its label. A label is a row of another index.
"""

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import attempt, keep_block, plus, put_block_back, restart, save_position, trap
from kibitz.compiler.machine import MACHINE
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Setup
from kibitz.engine.native import kernel, resumable
from kibitz.engine.native.resumable import FIRST_SEAT, SEALED, STOPPING, SteppingTable
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE, clear_tallies, is_touched, tally_slot, used_tallies
from kibitz.engine.search.kernel import SEARCH, NativeSearchTable, with_search_arena, with_thinking
from kibitz.engine.solving.row_index import RowIndex, hash_row
from kibitz.rules.dialect import add_words, apart, multiply_words, shift_word
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address, overlay, size_of

FULL, NEEDS_A_SECRET = OUT_OF_STEPS + 1, OUT_OF_STEPS + 2

# The first two nodes have no rows worth reading. Play that runs on with nothing to branch at goes to the second.
START, ENDLESS = 0, 1
IS_POSITION, IS_ENDING = 0, 1
ENDED = -1  # in `stops`
LABEL_SHIFT = 32
TARGET_MASK = (1 << LABEL_SHIFT) - 1
_WAITING_WORDS = 128


class EndingRow(Record):
    kind_and_terms: int  # the kind is its lowest bit
    winners: int
    scores: Array[float]


class TallyAmount(Record):
    slot: int
    total: float


class LabelRow(Record):
    probability: float
    taken: int
    decisions: int
    tallies: Array[TallyAmount]


class Arrival(Record):
    """A row that waits for its number."""

    edge: int
    length: int
    hash: int
    seats_in_the_dark: int
    row: Words


class WalkRegisters(Registers):
    node: int  # the next to expand
    edge_count: int
    pause_at_edge: int
    pause_at_node: int
    most_edges: int
    most_nodes: int
    positions: Pointer[RowIndex]
    labels: Pointer[RowIndex]
    edges: Pointer[Words]
    arrivals: Pointer[Words]  # one `Arrival` after another
    arrived_words: int
    key: Pointer[Words]  # the row of the position at which the policy is wanted
    # By node.
    first_edge: Pointer[Words]
    stops: Pointer[Words]  # until it is expanded, the seats that are in the dark; then its kind of stop
    policy: Pointer[Words]  # the edge to take


WALK = WalkRegisters.in_native_code()


def solver_source(setup: Setup, *, with_batches: bool) -> Source:
    native = SteppingTable(setup, may_stop_at_choices=any(agent.aim for agent in setup.agents))
    if setup.needs_search_arena:
        native = NativeSearchTable(setup, for_solver=True)

    def explore() -> None:
        positions = WALK.positions
        while True:
            node = WALK.node
            must_pause = WALK.edge_count >= WALK.pause_at_edge or node == WALK.pause_at_node
            if must_pause or node == positions.count:
                _number_arrivals()
                if must_pause or node == positions.count:
                    return
            WALK.first_edge[node] = WALK.edge_count
            if node == START or (node != ENDLESS and _is_position(positions.row(node))):
                _expand(native, node)
            else:
                WALK.stops[node] = ENDED
            WALK.node = node + 1

    def at_solved_choice() -> None:
        if isinstance(native, NativeSearchTable) and native.viewer is not None:
            # Packing sorts the shuffled cards, and a game that is retold counts on that.
            _save(WALK.key)
            # The position must be as the solver saw it, and the solver tracked nothing.
            keep_block(address(SEARCH.kept))
            frame, MACHINE.frame = MACHINE.frame, 0
            native.viewer.recall.forget()
            MACHINE.frame = frame
            follow_policy()
            put_block_back(address(SEARCH.kept))
        else:
            follow_policy()

    batches = [kernel.batch_entry(setup, native, with_thinking(native, at_solved_choice))] if with_batches else []
    source = resumable.stepping_source(setup, native, explore, *batches, for_solver=True)
    return with_search_arena(source, native) if isinstance(native, NativeSearchTable) else source


def _expand(native: SteppingTable, node: int) -> None:
    branch = 0
    while branch == 0 or branch < STOPPING.branches:
        STOPPING.branch, TABLE.pulse = branch, WALK.edge_count
        TABLE.steps_left, TABLE.decisions = TABLE.max_steps, 0
        clear_tallies()
        if node == START:
            restart()
        else:
            resumable.resume_from(add_words(address(WALK.positions.row(node)), 1))
        _add_edge(native)
        if STOPPING.branches > WALK.most_edges - WALK.edge_count:
            trap(FULL)
        branch = plus(branch, 1)
    stop = STOPPING.stop
    if stop >= FIRST_SEAT and (stop >= SEALED or WALK.stops[node] >> (stop - FIRST_SEAT) & 1):
        trap(NEEDS_A_SECRET)
    WALK.stops[node] = stop


def _is_position(row: Words) -> bool:
    return overlay(EndingRow, row).kind_and_terms & 1 == IS_POSITION


def _add_edge(native: SteppingTable) -> None:
    """Play on to the next stop. The row that it arrives at waits for its number, while its slot is fetched."""
    arrival, edge, length = overlay(Arrival, WALK.arrivals, WALK.arrived_words), WALK.edge_count, 0
    if attempt(native.play_to_ending):
        row, length = overlay(EndingRow, arrival.row), size_of(EndingRow, native.players)
        row.kind_and_terms, row.winners = IS_ENDING | STOPPING.ending.terms << 1, STOPPING.ending.winners
        for seat in range(native.players):
            row.scores[seat] = STOPPING.ending.scores[seat]
    elif MACHINE.reason == machine.SUSPENDED:
        length = _save(arrival.row)
    elif MACHINE.reason != OUT_OF_STEPS:
        trap(MACHINE.reason)
    bits = hash_row(arrival.row, length)
    WALK.positions.expect(bits)
    arrival.edge, arrival.length, arrival.hash = edge, length, bits
    arrival.seats_in_the_dark = native.secrets.seats_in_the_dark()
    WALK.arrived_words = plus(WALK.arrived_words, size_of(Arrival, length))
    WALK.edges[edge] = multiply_words(_label(), 1 << LABEL_SHIFT)
    WALK.edge_count = plus(edge, 1)
    if WALK.arrived_words > _WAITING_WORDS:
        _number_arrivals()


@apart
def _number_arrivals() -> None:
    positions, start = WALK.positions, 0
    while start < WALK.arrived_words:
        arrival, count = overlay(Arrival, WALK.arrivals, start), positions.count
        length = arrival.length
        node = positions.intern(arrival.row, length, arrival.hash) if length else ENDLESS
        if node == count:
            WALK.stops[node] = arrival.seats_in_the_dark
            if count >= WALK.most_nodes or positions.is_full():
                trap(FULL)
        WALK.edges[arrival.edge] |= node
        start = plus(start, size_of(Arrival, length))
    WALK.arrived_words = 0
    if WALK.labels.is_full():
        trap(FULL)


def _save(row: Words) -> int:
    """Write the position as a row, and give its length."""
    resumable.forget_secrets()
    overlay(EndingRow, row).kind_and_terms = IS_POSITION
    return shift_word(add_words(save_position(add_words(address(row), 1), True), plus(7, -address(row))), 3)


def _label() -> int:
    row = WALK.labels.row(WALK.labels.count)
    label, index, count = overlay(LabelRow, row), 0, 0
    label.probability, label.taken, label.decisions = STOPPING.probability, STOPPING.taken, TABLE.decisions
    while index < used_tallies():
        if is_touched(slot := tally_slot(index)):
            label.tallies[count].slot, label.tallies[count].total = slot, TABLE.tallies[slot]
            count = plus(count, 1)
        index = plus(index, 1)
    length = size_of(LabelRow, count)
    return WALK.labels.intern(row, length, hash_row(row, length))


def follow_policy() -> None:
    length = _save(WALK.key)
    node = WALK.positions.find(WALK.key, length, hash_row(WALK.key, length))
    if node < 0:
        trap(machine.FAULT)
    STOPPING.branch = WALK.policy[node] - WALK.first_edge[node]
