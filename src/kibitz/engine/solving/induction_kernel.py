"""Backward induction: solves each position as soon as all that follow it are solved. This is compiled with the rules.

A *node* is a row of figures, and then the position itself. No edge is kept. The figures of a node depend only on those
of its successors, taken in the order of its branches. So it does not matter which thread solves it, how often it is
solved, or whether it is kept. How an edge is treated can therefore cost time or memory, but cannot change a figure.
"""

from collections.abc import Callable

from kibitz.compiler.intrinsics import from_word, machine, plus, trap
from kibitz.engine.native.resumable import FIRST_SEAT, STOPPING
from kibitz.engine.native.table import TABLE, UNTOUCHED
from kibitz.engine.solving.branches import EDGE, Branches, EndingRow, is_in_the_dark, is_position
from kibitz.engine.solving.endings import SCORE, SHARE, TIED
from kibitz.engine.solving.explorer_kernel import FULL, NEEDS_A_SECRET
from kibitz.engine.solving.row_index import RowIndex, hash_row
from kibitz.rules.dialect import add_words, apart, multiply_high, multiply_words, rare, shift_word
from kibitz.rules.judged_ending import win_share
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address, at_address, overlay, size_of
from kibitz.rules.referee import ONE_TEAM_WON

# It has met a cycle, play that never stops, or more depth or endings than it has room for.
UNSUITED = NEEDS_A_SECRET + 1

# Where the node at the end of an edge goes: into the table of all threads, into that of its turn, or nowhere.
KEPT, IN_TURN, MERGED = range(3)
LINES = 256  # an edge's class is the lines at which it starts and ends, modulo this
GROUP = 8  # slots in a cache line. A table has a whole number of those
CHUNK = 1 << 15  # words of the pool that a thread takes at a time

_TIE = 1e-12
_LONGEST_MERGE = 6  # steps. It bounds the work that is done twice, where merged steps do meet
_LOW_HALF = 0xFFFFFFFF

Figures = Array[float]


class Memo(Record):
    """Finds nodes by their positions."""

    slots: Pointer[Words]  # each holds the upper half of a hash, and the node's place in the pool
    size: int
    pool: Pointer[Words]


class Shared(Record):
    memo: Memo
    pool_top: int
    pool_end: int
    must_pause: int


class Turn(Record):
    """All that follows a kept node, up to the next ones. It is forgotten once that node is solved."""

    memo: Memo
    count: int
    outer: int  # its address


class Column(Record):
    """A figure of the endings."""

    kind: int
    seats: int  # a bit for each, or for a score the seat itself


class Term(Record):
    column: int
    weight: float


class Edge(Record):
    """After it come its own figures, and then room for the node that it leads to."""

    later: int  # the addresses of its neighbours, or 0
    earlier: int
    probability: float
    taken: int
    kind: int  # its class
    length: int  # of its position
    hash: int
    seats_in_the_dark: int
    node: int  # the address, once that is known
    figures: Figures


class Call(Record):
    """A node that is being solved. After it come its edges."""

    caller: int
    edge: int  # of the caller, that has led here
    node: int
    treatment: int
    kept_call: int  # this call, or the nearest caller, whose node is kept
    is_first: bool  # whether no other thread began on that node before
    merged: int  # steps since a node that is not merged
    stop: int
    first: int  # edge, or 0 until they are made
    last: int
    end: int
    cursor: int  # the edge to look at next
    is_backwards: bool
    has_skipped: bool
    helps: bool  # whether it has run out of edges that no other thread is at


class ClassCounts(Record):
    solved: int
    met: int  # arrivals at a node that was there already


class Thread(Record):
    number: int
    stack_end: int
    chunk: int  # where the next kept node goes, in words of the pool
    chunk_end: int
    turn: int
    turns: Pointer[Words]
    turns_top: int
    turns_end: int
    turn_size: int  # slots that the latest turn would have needed
    endings: Pointer[RowIndex]
    most_endings: int
    columns: Pointer[Array[Column]]
    term_count: int
    terms: Pointer[Array[Term]]
    signs: Pointer[Words]  # by seat
    # These count only what this thread was the first to begin, so their sums over the threads are always the same.
    kept: int
    kept_words: int
    in_turns: int
    merged: int
    largest_turn: int


class InductionRegisters(Registers):
    call: int
    quota: int  # nodes to expand before the host gets a turn
    # A row of figures has the decisions, the tallies, perhaps the rewards, and then the figures of the endings.
    tallies: int
    on_edges: int
    width: int
    forgets: bool
    # The byte in which positions that are met soon after each other differ most often.
    busy_word: int
    busy_shift: int
    busy_unit: int
    shared: Pointer[Shared]
    thread: Pointer[Thread]
    treatments: Pointer[Words]  # by class
    counts: Pointer[Array[ClassCounts]]


INDUCTION = InductionRegisters.in_native_code()


def inducing_entry(branches: Branches) -> Callable[[], None]:
    def induce() -> None:
        while INDUCTION.call != 0:
            call = _call(INDUCTION.call)
            if not call.is_first and _is_solved(_call(call.kept_call).node):
                _leave(_call(call.kept_call))
                continue
            if call.first == 0:
                if INDUCTION.quota == 0 or machine("load_acquire", int, _pause_flag()) != 0:
                    machine("store_release", int, _pause_flag(), 1)
                    return
                INDUCTION.quota = plus(INDUCTION.quota, -1)
                _expand(branches, call)
            if not _descends(call):
                _back_up(call)
                _leave(call)

    return induce


def _pause_flag() -> int:
    return address(overlay(Words, INDUCTION.shared, size_of(Shared) - 1))


def _words(at: int) -> Words:
    return at_address(Words, at)


def _call(at: int) -> Call:
    return at_address(Call, at)


def _edge(at: int) -> Edge:
    return at_address(Edge, at)


def _figures(node: int) -> Figures:
    return at_address(Figures, node)


def _position(node: int) -> Words:
    return overlay(Words, _words(node), INDUCTION.width)


def _own_node(edge: Edge) -> int:
    return address(overlay(Words, edge.figures, INDUCTION.on_edges))


def _is_solved(node: int) -> bool:
    """Until then its first figure, which cannot be negative, is the complement of a thread's number."""
    first: int = machine("load_acquire", int, node)
    return first >= 0


def _expand(branches: Branches, call: Call) -> None:
    thread, is_root = INDUCTION.thread, call.caller == 0
    line = 0 if is_root else multiply_words(_edge(call.edge).kind & (LINES - 1), LINES)
    first = at = address(overlay(Words, call, size_of(Call)))
    branch = last = 0
    TABLE.pulse = plus(TABLE.pulse, 1)
    while branch == 0 or branch < STOPPING.branches:
        edge = _edge(at)
        if at > thread.stack_end:
            trap(UNSUITED)
        node = _own_node(edge)
        row = _position(node)
        edge.length = length = branches.follow(0 if is_root else address(_position(call.node)), branch, row)
        if length == 0:
            trap(UNSUITED)
        edge.probability, edge.taken = STOPPING.probability, branch if STOPPING.taken < 0 else STOPPING.taken
        _take_figures(edge.figures)
        edge.kind = line | STOPPING.line & (LINES - 1)
        edge.seats_in_the_dark = branches.native.secrets.seats_in_the_dark()
        # To read words that have only just been written as bytes would hold the processor up.
        if last != 0:
            _look_ahead(_edge(last), branches.native.players)
        edge.earlier, last = last, at
        edge.later = at = address(overlay(Words, row, length))
        branch = plus(branch, 1)
    _look_ahead(_edge(last), branches.native.players)
    _edge(last).later, call.stop = 0, 0 if is_root else STOPPING.stop
    if not is_root and is_in_the_dark(call.stop, _edge(call.edge).seats_in_the_dark):
        trap(NEEDS_A_SECRET)
    # The threads go their own ways, so as to meet seldom.
    call.is_backwards = thread.number > 0 and (
        thread.number == 1 or _edge(last).hash >> 8 + thread.number % 48 & 1 == 1
    )
    call.first, call.last, call.end, call.cursor = first, last, at, last if call.is_backwards else first
    call.has_skipped = call.helps = False


def _look_ahead(edge: Edge, players: int) -> None:
    """Start fetching what a search for its node will need. The wait for that is most of what a search costs."""
    row = _position(_own_node(edge))
    edge.node, edge.hash = 0, _hash(row, edge.length)
    if not is_position(row):
        _end_at(edge, players)
    elif INDUCTION.treatments[edge.kind] == KEPT:
        memo = INDUCTION.shared.memo
        machine("prefetch", int, address(overlay(Words, memo.slots, _home(edge.hash, memo.size))))


def _hash(row: Words, length: int) -> int:
    """Positions that differ only a little in one byte get slots in one cache line."""
    word, shift = INDUCTION.busy_word if INDUCTION.busy_word < length else 0, INDUCTION.busy_shift & 63
    whole = row[word]
    near = shift_word(whole, shift) & (GROUP - 1)
    row[word] = whole ^ multiply_words(near, INDUCTION.busy_unit)
    bits = hash_row(row, length)
    row[word] = whole
    return bits ^ multiply_words(near, 1 << 32)


def _take_figures(figures: Figures) -> None:
    # The last is overwritten, unless there are rewards.
    figures[plus(INDUCTION.on_edges, -1)] = EDGE.earned
    figures[0], slot = TABLE.decisions, 0
    while slot < INDUCTION.tallies:
        figures[plus(slot, 1)], TABLE.tallies[slot] = TABLE.tallies[slot], UNTOUCHED
        slot = plus(slot, 1)
    TABLE.touched_count = 0


@apart
def _end_at(edge: Edge, players: int) -> None:
    thread, edge.node = INDUCTION.thread, _own_node(edge)
    ending = overlay(EndingRow, _position(edge.node))
    thread.endings.intern(_position(edge.node), edge.length, edge.hash)
    if thread.endings.count > thread.most_endings:
        trap(UNSUITED)
    figures, winners = _figures(edge.node), ending.winners
    for place in range(INDUCTION.on_edges):
        figures[place] = UNTOUCHED if place else 0.0
    for place in range(INDUCTION.on_edges, INDUCTION.width):
        column = thread.columns[place - INDUCTION.on_edges]
        if column.kind == SHARE:
            figures[place] = win_share(winners, column.seats)
        elif column.kind == SCORE:
            figures[place] = ending.scores[column.seats]
        elif column.kind == TIED:
            figures[place] = (
                winners >= 0
                and winners.bit_count() != 1
                and not ending.kind_and_terms >> 1 & ONE_TEAM_WON
                and players > 1
            )
        else:
            figures[place] = winners < 0


def _descends(call: Call) -> bool:
    """Begin on a node that this one still needs, if there is one."""
    while True:
        while call.cursor != 0:
            edge = _edge(call.cursor)
            call.cursor = edge.earlier if call.is_backwards else edge.later
            treatment, is_new = KEPT, False
            if edge.node == 0:
                treatment = KEPT if call.caller == 0 else INDUCTION.treatments[edge.kind]
                if treatment == MERGED and call.merged == _LONGEST_MERGE:
                    treatment = IN_TURN if INDUCTION.forgets else KEPT
                is_new = _places(edge, treatment)
            if is_new:
                _enter(call, edge, treatment, treatment == KEPT or call.is_first)
                return True
            if _is_solved(edge.node) or (edge.node == call.node and call.stop < FIRST_SEAT):
                continue
            if _words(edge.node)[0] == ~INDUCTION.thread.number:
                trap(UNSUITED)
            if call.helps:
                _enter(call, edge, KEPT, False)
                return True
            call.has_skipped = True
        if call.helps or not call.has_skipped:
            return False
        call.helps, call.cursor = True, call.first if call.is_backwards else call.last
        call.is_backwards = not call.is_backwards


def _home(bits: int, size: int) -> int:
    """The upper half of the hash is enough, so slots can be moved without a look at their nodes."""
    line = multiply_high(bits & ~(GROUP * (1 << 32) - 1), shift_word(size, 3))
    return multiply_words(line, GROUP) | shift_word(bits, 32) & (GROUP - 1)


def _next_slot(slot: int, size: int) -> int:
    """In the next cache line, so that a group stays together."""
    following: int = plus(slot, GROUP)
    return following if following < size else plus(slot, 1) & (GROUP - 1)


def _places(edge: Edge, treatment: int) -> bool:
    """Find the edge's node, or make it. Whether it is new."""
    if treatment == MERGED:
        edge.node = _own_node(edge)
        return True
    thread, row, length, bits = INDUCTION.thread, _position(_own_node(edge)), edge.length, edge.hash
    turn = at_address(Turn, thread.turn)
    if treatment == IN_TURN and plus(turn.count, turn.count) >= turn.memo.size:
        _grow(turn)
    memo = INDUCTION.shared.memo if treatment == KEPT else turn.memo
    slots, size, words = memo.slots, memo.size, plus(INDUCTION.width, length)
    slot = _home(bits, size)
    while True:
        at = address(overlay(Words, slots, slot))
        entry = machine("load_acquire", int, at)
        if entry == 0:
            if treatment == KEPT and plus(thread.chunk, words) > thread.chunk_end:
                _take_chunk(words)
            place = thread.chunk if treatment == KEPT else thread.turns_top
            node = address(overlay(Words, memo.pool, place))
            held, index = _position(node), 0
            while index < length:
                held[index] = row[index]
                index = plus(index, 1)
            _words(node)[0], edge.node = ~thread.number, node
            if treatment == IN_TURN:
                slots[slot], turn.count = bits & ~_LOW_HALF | place, plus(turn.count, 1)
                _take_from_turns(words)
                return True
            if machine("compare_and_swap", bool, at, 0, bits & ~_LOW_HALF | place):
                thread.chunk, thread.kept_words = plus(place, words), plus(thread.kept_words, words)
                thread.kept = plus(thread.kept, 1)
                return True
            continue
        if _is_at(edge, memo, entry):
            return False
        slot = _next_slot(slot, size)


def _is_at(edge: Edge, memo: Memo, entry: int) -> bool:
    """Whether this slot has the edge's node. No position is the beginning of another, so lengths need no comparing."""
    if shift_word(entry ^ edge.hash, 32) != 0:
        return False
    node = address(overlay(Words, memo.pool, entry & _LOW_HALF))
    held, row, length, index = _position(node), _position(_own_node(edge)), edge.length, 0
    while index < length and held[index] == row[index]:
        index = plus(index, 1)
    if index < length:
        return False
    edge.node, counts = node, INDUCTION.counts[edge.kind]
    counts.met = plus(counts.met, 1)
    return True


@rare
def _take_chunk(words: int) -> None:
    shared, thread, size = INDUCTION.shared, INDUCTION.thread, max(words, CHUNK)
    at = address(overlay(Words, shared, size_of(Memo)))
    while not machine("compare_and_swap", bool, at, (top := machine("load_acquire", int, at)), top + size):
        pass
    if top + size > shared.pool_end:
        trap(FULL)
    thread.chunk, thread.chunk_end = top, top + size


def _take_from_turns(words: int) -> Words:
    thread = INDUCTION.thread
    taken, thread.turns_top = overlay(Words, thread.turns, thread.turns_top), plus(thread.turns_top, words)
    if thread.turns_top > thread.turns_end:
        trap(FULL)
    return taken


@rare
def _grow(turn: Turn) -> None:
    size = max(3 * turn.memo.size, INDUCTION.thread.turn_size, 2 * GROUP) // GROUP * GROUP
    slots = _take_from_turns(size)
    machine("clear_bytes", int, address(slots), 8 * size)
    _move_slots(turn.memo, 0, turn.memo.size, slots, size)
    turn.memo.slots, turn.memo.size = slots, size


def _move_slots(memo: Memo, first: int, end: int, slots: Words, size: int) -> None:
    old = memo.slots
    for place in range(first, end):
        if (entry := old[place]) != 0:
            slot = _home(entry, size)
            while not machine("compare_and_swap", bool, address(overlay(Words, slots, slot)), 0, entry):
                slot = _next_slot(slot, size)


def _enter(caller: Call, edge: Edge, treatment: int, is_first: bool) -> None:
    INDUCTION.call = at = caller.end
    call, thread = _call(at), INDUCTION.thread
    call.caller, call.edge, call.node, call.first = address(caller), address(edge), edge.node, 0
    call.treatment, call.is_first = treatment, is_first
    call.kept_call = at if treatment == KEPT else caller.kept_call
    call.merged = plus(caller.merged, 1) if treatment == MERGED else 0
    if treatment == KEPT and INDUCTION.forgets:
        turn = overlay(Turn, _take_from_turns(size_of(Turn)))
        turn.memo.pool, turn.memo.size, turn.count = thread.turns, 0, 0
        turn.outer, thread.turn = thread.turn, address(turn)


def _leave(call: Call) -> None:
    thread, INDUCTION.call = INDUCTION.thread, call.caller
    if call.caller == 0:
        return
    counts = INDUCTION.counts[_edge(call.edge).kind]
    counts.solved = plus(counts.solved, 1)
    if call.treatment == MERGED:
        thread.merged = plus(thread.merged, call.is_first)
    elif call.treatment == KEPT and INDUCTION.forgets:
        turn = at_address(Turn, thread.turn)
        start = shift_word(add_words(thread.turn, -address(thread.turns)), 3)
        if call.is_first:
            thread.in_turns, thread.largest_turn = thread.in_turns + turn.count, max(thread.largest_turn, turn.count)
        thread.turn, thread.turns_top, thread.turn_size = turn.outer, start, 3 * turn.count


def _back_up(call: Call) -> None:
    """A tally that is -0.0 all the way has never been added to, and stays so."""
    figures, on_edges, width = _figures(call.node), INDUCTION.on_edges, INDUCTION.width
    if call.stop >= FIRST_SEAT:
        edge = _edge(_best(call))
        after, column = _figures(edge.node), 1
        while column < width:
            figures[column] = after[column] + (edge.figures[column] if column < on_edges else UNTOUCHED)
            column = plus(column, 1)
        decisions = edge.figures[0] + after[0]
    else:
        for column in range(1, width):
            figures[column] = _mean(call, column)
        decisions = _mean(call, 0)
    machine("store_release", int, call.node, from_word(int, decisions + 0.0))


def _mean(call: Call, column: int) -> float:
    """Where chance comes back to the node, it tries again, with all that it gathers each time round."""
    at, total, leaves, is_on_edges = call.first, UNTOUCHED, 0.0, column < INDUCTION.on_edges
    while at != 0:
        edge = _edge(at)
        own = edge.figures[column] if is_on_edges else UNTOUCHED
        if edge.node == call.node:
            total += edge.probability * own
        else:
            total, leaves = total + edge.probability * (own + _figures(edge.node)[column]), leaves + edge.probability
        at = edge.later
    if leaves == 0.0:
        trap(UNSUITED)
    return total / leaves


def _best(call: Call) -> int:
    """The first edge that is as good as any. A choice has no use for its probabilities, so they hold the worths."""
    thread, best, at = INDUCTION.thread, -1e308, call.first
    sign = thread.signs[plus(call.stop, -FIRST_SEAT)]
    while at != 0:
        edge, worth, place = _edge(at), 0.0, 0
        while place < thread.term_count:
            column = thread.terms[place].column
            own = edge.figures[column] if column < INDUCTION.on_edges else 0.0
            worth += thread.terms[place].weight * (own + _figures(edge.node)[column])
            place = plus(place, 1)
        edge.probability = worth = sign * worth
        best, at = worth if worth > best else best, edge.later
    at, enough = call.first, best - _TIE * (abs(best) if abs(best) > 1.0 else 1.0)
    while _edge(at).probability < enough and at != call.last:
        at = _edge(at).later
    return at


class MoveRegisters(Registers):
    """One thread's part in moving the shared slots to a larger table."""

    memo: Pointer[Memo]
    first: int
    end: int
    slots: Pointer[Words]
    size: int


MOVE = MoveRegisters.in_native_code()


def move_slots() -> None:
    _move_slots(MOVE.memo, MOVE.first, MOVE.end, MOVE.slots, MOVE.size)
