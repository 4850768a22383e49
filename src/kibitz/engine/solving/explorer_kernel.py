"""Walks all of a game's positions, breadth first. This is compiled with the rules.

A node is a row of the index of positions, whose first byte says what it is. An edge is one word: the node
that it leads to, and above that its label. A label is a row of another index.
"""

from collections.abc import Callable
from typing import Annotated

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import plus, trap
from kibitz.engine.native.resumable import SEALED, STOPPING
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE, clear_tallies, is_touched, tally_slot, used_tallies
from kibitz.engine.solving.branches import EDGE, Branches, is_in_the_dark, is_position
from kibitz.engine.solving.row_index import RowIndex, hash_row
from kibitz.rules.dialect import add_words, apart, multiply_words, shift_word
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address, at_address, overlay, size_of

FULL, TOO_WIDE, NEEDS_A_SECRET = range(OUT_OF_STEPS + 1, OUT_OF_STEPS + 4)  # the second is of a step of a throw

# The first two nodes have no rows worth reading. Play that runs on with nothing to branch at goes to the second.
START, ENDLESS = 0, 1
ENDED = -1  # in `stops`
LABEL_SHIFT = 32
TARGET_MASK = (1 << LABEL_SHIFT) - 1
_WAITING_WORDS = 128

# A throw is a run of chance on one line. Its steps are merged once so many have all led to new positions.
THROW_LINES, EVIDENCE, LONGEST_THROW, MOST_OUTCOMES = 1 << 12, 4096, 6, 1 << 14
_OUTCOMES_COMPARED = 512
STEP_BITS = 10  # for each step that a merged edge's `taken` holds, plus one. The first is the highest
_RAREST_STEP = 5e-4  # that is gone on from, which bounds the work on one node
IS_MERGED = 1 << 62


class TallyAmount(Record):
    slot: int
    total: float


class LabelRow(Record):
    probability: float
    taken: int
    decisions: int
    earned: float
    tallies: Array[TallyAmount]


class Arrival(Record):
    """A row that waits for its number."""

    edge: int
    length: int
    hash: int
    line: int  # if it is a further step of a throw, and otherwise 0
    stops_at: int  # the line
    knowledge: int  # the seats that are in the dark, or in a program with secrets the mover's information state
    row: Words


class ThrowStep(Record):
    position: int  # the address of its row
    end: int  # of that row
    branch: int  # to take next
    branches: int
    probability: float
    taken: int


class Outcome(Record):
    """Of a throw."""

    edge: int  # whose label has no probability yet
    probability: float
    taken: int


class Throws(Record):
    evidence: int  # that is needed
    line: int  # of the node at hand
    taken: int  # the steps to the one at hand, for a message
    new_positions: Annotated[Words, THROW_LINES]  # by line. It is negative once a step has led to an older one
    steps: Annotated[Array[ThrowStep], LONGEST_THROW]
    outcomes: Annotated[Array[Outcome], MOST_OUTCOMES]
    rows: Pointer[Words]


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
    throws: Pointer[Throws]
    # By node.
    first_edge: Pointer[Words]  # until it is expanded, the line at which it has stopped
    stops: Pointer[Words]  # until it is expanded, the `knowledge` of its arrival; then its kind of stop
    information: Pointer[Words]  # of the seat to move, in a program with secrets


WALK = WalkRegisters.in_native_code()


def exploring_entry(branches: Branches) -> Callable[[], None]:
    def explore() -> None:
        positions = WALK.positions
        while True:
            node = WALK.node
            must_pause = WALK.edge_count >= WALK.pause_at_edge or node == WALK.pause_at_node
            if must_pause or node == positions.count:
                _number_arrivals()
                if must_pause or node == positions.count:
                    return
            line, WALK.first_edge[node] = WALK.first_edge[node], WALK.edge_count
            if node == START or (node != ENDLESS and is_position(positions.row(node))):
                _expand(branches, node, line)
            else:
                WALK.stops[node] = ENDED
            WALK.node = node + 1

    return explore


def _expand(branches: Branches, node: int, line: int) -> None:
    """One loop serves plain nodes and throws, so that the rules are compiled into it once."""
    throws, step, depth, outcomes, stop = WALK.throws, WALK.throws.steps[0], 0, 0, 0
    is_throw = line > 0 and throws.new_positions[line & (THROW_LINES - 1)] >= throws.evidence
    throws.line = line
    if is_throw:
        _number_arrivals()
    step.position, step.end = 0 if node == START else address(WALK.positions.row(node)), address(throws.rows)
    step.branch, step.branches, step.probability, step.taken = 0, 1, 1.0, 0
    while depth > 0 or step.branch < step.branches:
        if step.branch == step.branches:
            depth = plus(depth, -1)
            step = throws.steps[depth]
            continue
        TABLE.pulse, throws.taken = add_words(TABLE.pulse, 1), step.taken
        clear_tallies()
        arrival, branch = overlay(Arrival, WALK.arrivals, WALK.arrived_words), step.branch
        arrival.length = branches.follow(step.position, branch, arrival.row)
        step.branch, step.branches, stop = plus(branch, 1), STOPPING.branches, stop if depth else STOPPING.stop
        if step.branches > WALK.most_edges - WALK.edge_count - outcomes:
            trap(FULL)
        goes_on = line > 0 and STOPPING.line == line and arrival.length > 0 and TABLE.decisions == 0
        arrival.line, arrival.stops_at = line if goes_on and not is_throw else 0, STOPPING.line
        if branches.states is None:
            arrival.knowledge = branches.native.secrets.seats_in_the_dark()
        else:
            arrival.knowledge = branches.states.of_mover
        if not is_throw:
            _add_edge(arrival, _label(STOPPING.probability, STOPPING.taken))
            continue
        probability = step.probability * STOPPING.probability
        index = branch if STOPPING.taken < 0 else STOPPING.taken
        if index + 1 >> STEP_BITS:
            trap(TOO_WIDE)
        taken = step.taken << STEP_BITS | index + 1
        if goes_on and depth + 1 < LONGEST_THROW and probability > _RAREST_STEP and _is_bare(arrival):
            depth, row = depth + 1, at_address(Words, step.end)
            for word in range(arrival.length):
                row[word] = arrival.row[word]
            step = throws.steps[depth]
            step.position, step.end = address(row), address(overlay(Words, row, arrival.length))
            step.branch, step.branches, step.probability, step.taken = 0, 1, probability, taken
        else:
            outcomes = _add_outcome(arrival, outcomes, probability, taken)
    _add_edges_of_throw(outcomes)
    if branches.states is not None:
        WALK.information[node] = WALK.stops[node]
    elif is_in_the_dark(stop, WALK.stops[node]):
        trap(NEEDS_A_SECRET)
    WALK.stops[node] = stop & (SEALED - 1)


def _add_edge(arrival: Arrival, label: int) -> None:
    """The row that it arrives at waits for its number, while its slot is fetched."""
    arrival.edge, arrival.hash = WALK.edge_count, hash_row(arrival.row, arrival.length)
    WALK.positions.expect(arrival.hash)
    WALK.arrived_words = plus(WALK.arrived_words, size_of(Arrival, arrival.length))
    WALK.edges[arrival.edge], WALK.edge_count = multiply_words(label, 1 << LABEL_SHIFT), plus(arrival.edge, 1)
    if WALK.arrived_words > _WAITING_WORDS:
        _number_arrivals()


@apart
def _is_bare(arrival: Arrival) -> bool:
    """Whether the step to it has gathered nothing, and it is a small position."""
    index = 0
    while index < used_tallies() and not is_touched(tally_slot(index)):
        index += 1
    is_small = arrival.length < machine.LONGEST_PACKED // 8 // LONGEST_THROW
    return index == used_tallies() and EDGE.earned == 0 and is_small and is_position(arrival.row)


@apart
def _add_outcome(arrival: Arrival, count: int, probability: float, taken: int) -> int:
    """Outcomes that lead to one position, and gather the same, become one. Gives the new count."""
    _add_edge(arrival, _label(0.0, -1))
    _number_arrivals()
    WALK.edge_count -= 1
    edge, outcomes = WALK.edges[WALK.edge_count], WALK.throws.outcomes
    for place in range(count - 1, max(count - _OUTCOMES_COMPARED, 0) - 1, -1):
        if outcomes[place].edge == edge:
            outcomes[place].probability += probability
            return count
    if count == MOST_OUTCOMES:
        _add_edges_of_throw(count)
        count = 0
    outcomes[count].edge, outcomes[count].probability, outcomes[count].taken = edge, probability, taken
    return count + 1


@apart
def _add_edges_of_throw(count: int) -> None:
    labels = WALK.labels
    for place in range(count):
        outcome, row = WALK.throws.outcomes[place], labels.row(labels.count)
        number = shift_word(outcome.edge, LABEL_SHIFT)
        length = labels.starts[number + 1] - labels.starts[number]
        for index in range(length):
            row[index] = labels.row(number)[index]
        overlay(LabelRow, row).probability, overlay(LabelRow, row).taken = (
            outcome.probability,
            IS_MERGED | outcome.taken,
        )
        label = labels.intern(row, length, hash_row(row, length))
        WALK.edges[WALK.edge_count] = label << LABEL_SHIFT | outcome.edge & TARGET_MASK
        WALK.edge_count += 1
        if labels.is_full():
            trap(FULL)


@apart
def _number_arrivals() -> None:
    positions, start = WALK.positions, 0
    while start < WALK.arrived_words:
        arrival, count = overlay(Arrival, WALK.arrivals, start), positions.count
        length = arrival.length
        node = positions.intern(arrival.row, length, arrival.hash) if length else ENDLESS
        if arrival.line:
            seen, line = WALK.throws.new_positions, arrival.line & (THROW_LINES - 1)
            seen[line] = plus(seen[line], 1) if node == count and seen[line] >= 0 else -1
        if node == count:
            WALK.stops[node], WALK.first_edge[node] = arrival.knowledge, arrival.stops_at
            if count >= WALK.most_nodes or positions.is_full():
                trap(FULL)
        WALK.edges[arrival.edge] |= node
        start = plus(start, size_of(Arrival, length))
    WALK.arrived_words = 0
    if WALK.labels.is_full():
        trap(FULL)


@apart
def _label(probability: float, taken: int) -> int:
    row = WALK.labels.row(WALK.labels.count)
    label, index, count = overlay(LabelRow, row), 0, 0
    label.probability, label.taken, label.decisions = probability, taken, TABLE.decisions
    label.earned = EDGE.earned
    while index < used_tallies():
        if is_touched(slot := tally_slot(index)):
            label.tallies[count].slot, label.tallies[count].total = slot, TABLE.tallies[slot]
            count = plus(count, 1)
        index = plus(index, 1)
    length = size_of(LabelRow, count)
    return WALK.labels.intern(row, length, hash_row(row, length))
