"""Walks all of a game's positions, breadth first. This is compiled with the rules.

A node is a row of the index of positions, whose first byte says what it is. An edge is one word: the node
that it leads to, and above that its label. A label is a row of another index.

Any number of threads play on from the nodes, each writing to a *tape* of its own. Then one thread numbers what they
have found, in the order of the nodes. So the graph does not depend on the threads.
"""

from collections.abc import Callable
from typing import Annotated

from kibitz.compiler import machine
from kibitz.compiler.intrinsics import plus, trap
from kibitz.engine.native.resumable import SEALED, STOPPING
from kibitz.engine.native.table import OUT_OF_STEPS, TABLE, clear_tallies, is_touched, tally_slot, used_tallies
from kibitz.engine.solving.branches import EDGE, Branches, is_in_the_dark, is_position
from kibitz.engine.solving.row_index import RowIndex, hash_row
from kibitz.rules.dialect import add_words, apart, multiply_words
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address, at_address, overlay, size_of

FULL, TOO_WIDE, NEEDS_A_SECRET = range(OUT_OF_STEPS + 1, OUT_OF_STEPS + 4)  # the second is of a throw

# The first two nodes have no rows worth reading. Play that runs on with nothing to branch at goes to the second.
START, ENDLESS = 0, 1
ENDED = -1  # in `stops`
LABEL_SHIFT = 32
TARGET_MASK = (1 << LABEL_SHIFT) - 1

SHARE = 32  # nodes in a row that go to one thread
TAPE_WORDS = 1 << 20  # after which a thread stops. A throw may go on to twice that
_LOOK_AHEAD = 8  # arrivals whose slots are being fetched

# A throw is a run of chance on one line. Once so many of its first steps have all led to new positions, they are merged
# with the following ones, up to the first step that has ever led to an older position.
THROW_LINES, EVIDENCE, LONGEST_THROW = 1 << 10, 1024, 6
STEP_BITS = 10  # for each step that a merged edge's `taken` holds, plus one. The first is the highest
IS_MERGED = 1 << 62  # in `taken`
_STEP_SHIFT, _MERGED_SHIFT = 32, 40  # in `lines`
_OUTCOMES_COMPARED = 512
_RAREST_STEP = 5e-4  # that is gone on from, which bounds the work on one node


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
    """An edge on a tape. After its row comes its label."""

    end: int  # the address
    length: int  # of the row, or -1 where this only says that a node has no more edges
    label_length: int
    hash: int
    line: int  # of its stop, or 0 if that is no chance
    step: int  # how many steps of a throw have led here, if each had a node
    knowledge: int  # the seats in the dark, or with secrets the mover's information state. Or else the node's stop
    row: Words


class ThrowStep(Record):
    position: int  # the address of its row
    end: int  # of that row
    branch: int  # to take next
    branches: int
    probability: float
    taken: int


class Tape(Record):
    written: int  # addresses
    read: int
    fetched: int
    node: int  # at hand
    taken: int  # the steps of its throw so far, for a message
    steps: Annotated[Array[ThrowStep], LONGEST_THROW]
    outcomes: Annotated[Words, _OUTCOMES_COMPARED]  # the addresses of the throw's latest arrivals
    rows: Annotated[Words, machine.LONGEST_PACKED // 8]  # of its steps
    words: Annotated[Words, 2 * TAPE_WORDS + machine.LONGEST_PACKED // 4]


class Walk(Record):
    node: int  # the next to be given its edges
    branch: int  # how many of them it has
    edge_count: int
    end_node: int  # of those that are being expanded
    threads: int
    pause_at_edge: int
    pause_at_node: int
    pause_at_width: int  # of nodes that wait, which more threads could then share
    most_edges: int
    most_nodes: int
    evidence: int  # that merging needs
    new_positions: Annotated[Words, THROW_LINES * LONGEST_THROW]  # by line and step; -1 once one has been older
    tapes: Pointer[Array[Tape]]
    positions: Pointer[RowIndex]
    labels: Pointer[RowIndex]
    edges: Pointer[Words]
    # By node.
    first_edge: Pointer[Words]
    lines: Pointer[Words]  # with its step in a throw, and how many steps after it are to be merged
    stops: Pointer[Words]  # until it is expanded, the `knowledge` of its arrival; then its kind of stop
    information: Pointer[Words]  # of the seat to move, in a program with secrets


class WalkRegisters(Registers):
    walk: Pointer[Walk]
    thread: int
    expands: bool
    numbers: bool


WALK = WalkRegisters.in_native_code()


def exploring_entry(branches: Branches) -> Callable[[], None]:
    def explore() -> None:
        """A thread that both expands and numbers goes on until it is to pause."""
        walk = WALK.walk
        while True:
            if WALK.expands:
                _expand_share(branches, walk.tapes[WALK.thread])
            if WALK.numbers:
                _number_arrivals(branches.states is not None)
            waiting = min(walk.positions.count, walk.pause_at_node) - walk.node
            is_due = walk.edge_count >= walk.pause_at_edge or not 0 < waiting < walk.pause_at_width
            if is_due or not (WALK.expands and WALK.numbers):
                return
            walk.end_node = walk.node + min(waiting, SHARE)

    return explore


def _expand_share(branches: Branches, tape: Tape) -> None:
    walk = WALK.walk
    tape.written = tape.read = tape.fetched = address(tape.words)
    for first in range(walk.node + WALK.thread * SHARE, walk.end_node, walk.threads * SHARE):
        for node in range(first, min(first + SHARE, walk.end_node)):
            tape.node, stop = node, ENDED
            if node == START or (node != ENDLESS and is_position(walk.positions.row(node))):
                stop = _expand(branches, tape, node)
                if stop == ENDED:
                    return
                if branches.states is None and is_in_the_dark(stop, walk.stops[node]):
                    trap(NEEDS_A_SECRET)
                stop &= SEALED - 1
            mark = at_address(Arrival, tape.written)
            mark.length, mark.knowledge = -1, stop
            mark.end = tape.written = address(mark.row)


def _expand(branches: Branches, tape: Tape, node: int) -> int:
    """The node's kind of stop, or ENDED if the tape is full before it is done."""
    walk, step, depth, outcomes, stop = WALK.walk, tape.steps[0], 0, 0, 0
    line, merged, written = walk.lines[node] & TARGET_MASK, walk.lines[node] >> _MERGED_SHIFT, tape.written
    is_throw, next_step = merged > 0, plus(walk.lines[node] >> _STEP_SHIFT & 255, 1)
    step.position, step.end = 0 if node == START else address(walk.positions.row(node)), address(tape.rows)
    step.branch = walk.branch if node == walk.node else 0
    step.branches, step.probability, step.taken = plus(step.branch, 1), 1.0, 0
    full = address(overlay(Words, tape.words, TAPE_WORDS))
    if written > full:
        return ENDED
    while depth > 0 or step.branch < step.branches:
        if step.branch == step.branches:
            depth = plus(depth, -1)
            step = tape.steps[depth]
            continue
        if written > full and not is_throw:
            return ENDED
        TABLE.pulse, tape.taken = add_words(TABLE.pulse, 1), step.taken
        clear_tallies()
        arrival, branch = at_address(Arrival, written), step.branch
        arrival.length = length = branches.follow(step.position, branch, arrival.row)
        step.branch, step.branches, stop = plus(branch, 1), STOPPING.branches, stop if depth else STOPPING.stop
        if step.branches > walk.most_edges:
            trap(FULL)
        arrival.line = STOPPING.line if STOPPING.line > 0 else 0
        goes_on = line > 0 and arrival.line == line and length > 0 and TABLE.decisions == 0
        arrival.step = next_step if goes_on and not is_throw and next_step < LONGEST_THROW else 0
        if branches.states is None:
            arrival.knowledge = branches.native.secrets.seats_in_the_dark()
        else:
            arrival.knowledge = branches.states.of_mover
        label = _write_label(arrival)
        if not is_throw:
            tape.written = written = arrival.end
            continue
        index = branch if label.taken < 0 else label.taken
        if index + 1 >> STEP_BITS or written > full + 8 * TAPE_WORDS:
            trap(TOO_WIDE)
        label.probability *= step.probability
        label.taken = IS_MERGED | step.taken << STEP_BITS | index + 1
        if goes_on and depth < merged and _is_a_bare_step(arrival, label):
            depth, row = depth + 1, at_address(Words, step.end)
            for word in range(length):
                row[word] = arrival.row[word]
            step = tape.steps[depth]
            step.position, step.end = address(row), address(overlay(Words, row, length))
            step.branch, step.branches, step.probability, step.taken = 0, 1, label.probability, label.taken ^ IS_MERGED
        elif _is_a_new_outcome(arrival, tape, outcomes):
            written, outcomes = arrival.end, outcomes + 1
    # A throw counts only when it is whole.
    tape.written = written
    return stop


def _label_of(arrival: Arrival) -> LabelRow:
    return overlay(LabelRow, arrival.row, arrival.length)


def _write_label(arrival: Arrival) -> LabelRow:
    label, index, count = _label_of(arrival), 0, 0
    label.probability, label.taken = STOPPING.probability, STOPPING.taken
    label.decisions, label.earned = TABLE.decisions, EDGE.earned
    while index < used_tallies():
        if is_touched(slot := tally_slot(index)):
            label.tallies[count].slot, label.tallies[count].total = slot, TABLE.tallies[slot]
            count = plus(count, 1)
        index = plus(index, 1)
    arrival.label_length = size_of(LabelRow, count)
    arrival.end = address(overlay(Words, label, arrival.label_length))
    return label


def _is_a_bare_step(arrival: Arrival, label: LabelRow) -> bool:
    """Whether it has gathered nothing, and has led to a small position that is not too rare."""
    is_small = arrival.length < machine.LONGEST_PACKED // 8 // LONGEST_THROW and is_position(arrival.row)
    is_bare = arrival.label_length == size_of(LabelRow, 0) and label.earned == 0
    return is_small and is_bare and label.probability > _RAREST_STEP


@apart
def _is_a_new_outcome(arrival: Arrival, tape: Tape, count: int) -> bool:
    """Outcomes of a throw that lead to one position, and gather the same, become one."""
    length, arrival.hash = arrival.length, hash_row(arrival.row, arrival.length)
    for place in range(min(count, _OUTCOMES_COMPARED)):
        other = at_address(Arrival, tape.outcomes[place])
        if other.hash == arrival.hash and other.length == length and other.label_length == arrival.label_length:
            # All but the label's first two words, which are its probability and its path.
            words = range(length + arrival.label_length)
            if all(other.row[word] == arrival.row[word] or 0 <= word - length < 2 for word in words):
                _label_of(other).probability += _label_of(arrival).probability
                return False
    tape.outcomes[count % _OUTCOMES_COMPARED] = address(arrival)
    return True


@apart
def _number_arrivals(has_secrets: bool) -> None:
    """As far as the tapes go with no gap."""
    walk, first = WALK.walk, WALK.walk.node
    while walk.node < walk.end_node:
        node, tape = walk.node, walk.tapes[(walk.node - first) // SHARE % walk.threads]
        if walk.branch == 0:
            walk.first_edge[node] = walk.edge_count
        while True:
            if tape.read == tape.written:
                return
            for _ in range(_LOOK_AHEAD if tape.fetched == tape.read else 1):
                _fetch_slot(tape)
            arrival = at_address(Arrival, tape.read)
            tape.read = arrival.end
            if arrival.length < 0:
                break
            _add_edge(arrival)
        if has_secrets:
            walk.information[node] = walk.stops[node]
        walk.stops[node], walk.node, walk.branch = arrival.knowledge, node + 1, 0


def _fetch_slot(tape: Tape) -> None:
    if tape.fetched != tape.written:
        arrival = at_address(Arrival, tape.fetched)
        arrival.hash, tape.fetched = hash_row(arrival.row, arrival.length), arrival.end
        WALK.walk.positions.expect(arrival.hash)


def _add_edge(arrival: Arrival) -> None:
    walk, label = WALK.walk, overlay(Words, _label_of(arrival))
    positions, count = walk.positions, walk.positions.count
    node = positions.intern(arrival.row, arrival.length, arrival.hash) if arrival.length else ENDLESS
    seen = overlay(Words, walk.new_positions, multiply_words(arrival.line & (THROW_LINES - 1), LONGEST_THROW))
    if (step := arrival.step) > 0:
        seen[step] = plus(seen[step], 1) if node == count and seen[step] >= 0 else -1
    if node == count:
        step, merged = step if seen[step] > 0 else 0, 0
        while step == 0 and seen[1] >= walk.evidence and merged + 1 < LONGEST_THROW and seen[merged + 1] > 0:
            merged += 1
        walk.stops[node], walk.lines[node] = arrival.knowledge, arrival.line | step << _STEP_SHIFT
        walk.lines[node] |= merged << _MERGED_SHIFT if arrival.line > 0 else 0
    number = walk.labels.intern(label, arrival.label_length, hash_row(label, arrival.label_length))
    walk.edges[walk.edge_count] = multiply_words(number, 1 << LABEL_SHIFT) | node
    walk.edge_count, walk.branch = plus(walk.edge_count, 1), plus(walk.branch, 1)
    is_full = positions.count > walk.most_nodes or positions.is_full() or walk.labels.is_full()
    if is_full or walk.edge_count > walk.most_edges:
        trap(FULL)
