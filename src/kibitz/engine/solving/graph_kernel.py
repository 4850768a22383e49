"""The passes over a graph of positions. These are compiled once, for all games.

A node's edges run from `begin` to `end`, so narrowing those to one edge fixes a choice. The passes go by
strongly connected components: an acyclic part takes one look, and only cycles are iterated.
"""

from kibitz.compiler.intrinsics import plus
from kibitz.engine.solving.explorer_kernel import LABEL_SHIFT, TARGET_MASK
from kibitz.rules.dialect import shared, shift_word
from kibitz.rules.records import Array, Pointer, Record, Registers, Words


class TarjanCall(Record):
    node: int
    next_edge: int
    rank: int  # that the node was given when it was reached


class KahanSum(Record):
    total: float
    lost: float  # to rounding


class GraphRegisters(Registers):
    nodes: int
    components: int
    cursor: int  # the component at hand
    sweeps: int  # of that component, so far
    work_left: int  # nodes to look at before the host gets a turn
    tolerance: float
    gathers: bool  # whether edges have gains. Play is then taken to end
    edges: Pointer[Words]
    order: Pointer[Words]  # the nodes by component, the last to be played first
    bounds: Pointer[Words]  # where each component starts in `order`
    stack: Pointer[Words]
    calls: Pointer[Array[TarjanCall]]
    # By label.
    probability: Pointer[Array[float]]
    gain: Pointer[Array[float]]
    is_cut: Pointer[Words]  # what takes such an edge leaves the flow
    label_flow: Pointer[Array[KahanSum]]
    # By node.
    begin: Pointer[Words]
    end: Pointer[Words]
    sign: Pointer[Words]  # 1 takes the highest value, -1 the lowest, and 0 is chance
    rank: Pointer[Words]  # 0 until it is reached, and in the end FINISHED plus its component
    policy: Pointer[Words]
    can_end: Pointer[Words]
    value: Pointer[Array[float]]
    mass: Pointer[Array[float]]
    visits: Pointer[Array[float]]


GRAPH = GraphRegisters.in_native_code()

FINISHED = 1 << 40
TIE, SETTLED = 1e-12, 1e-15
PATIENCE = 1023  # sweeps of one component, after which the host may solve it directly
_RESIDUE, _GROWTH = 1e-17, 1 + 1e-6


def _target(edge: int) -> int:
    return GRAPH.edges[edge] & TARGET_MASK


def _label(edge: int) -> int:
    return shift_word(GRAPH.edges[edge], LABEL_SHIFT)


def find_components() -> None:
    """The nodes that no cycle leads to keep nearly the order in which they lie, which spares the caches."""
    nodes = GRAPH.nodes
    peeled = _peel(nodes)
    for root in range(nodes if peeled < nodes else 0):
        if GRAPH.rank[root] == 0:
            _find_cycles(root)
    first = GRAPH.components
    for place in range(peeled):
        GRAPH.rank[GRAPH.order[nodes - peeled + place]] = FINISHED + first + place
        GRAPH.bounds[first + place + 1] = nodes - peeled + place + 1
    GRAPH.components = first + peeled


def _peel(nodes: int) -> int:
    """Kahn's method, which fills `order` from its end. `stack` starts at 0, and counts the edges into each node."""
    for node in range(nodes):
        edge = GRAPH.begin[node]
        while edge < GRAPH.end[node]:
            GRAPH.stack[_target(edge)] = plus(GRAPH.stack[_target(edge)], _target(edge) != node)
            edge = plus(edge, 1)
    free = done = nodes
    for scanned in range(nodes):
        if GRAPH.stack[scanned] == 0:
            free -= 1
            GRAPH.order[free] = scanned
        while done > free:
            done -= 1
            node = GRAPH.order[done]
            GRAPH.rank[node] = FINISHED
            edge = GRAPH.begin[node]
            while edge < GRAPH.end[node]:
                target = _target(edge)
                GRAPH.stack[target] = plus(GRAPH.stack[target], -1)
                # A later node is left for the scan to find.
                if target <= scanned and GRAPH.stack[target] == 0:
                    free -= 1
                    GRAPH.order[free] = target
                edge = plus(edge, 1)
    return nodes - free


def _find_cycles(entered: int) -> None:
    """Tarjan's method."""
    calls = stacked = numbered = 0
    components = GRAPH.components
    ordered = GRAPH.bounds[components]
    while entered >= 0 or calls:
        if entered >= 0:
            numbered += 1
            GRAPH.rank[entered] = numbered
            GRAPH.stack[stacked] = entered
            call = GRAPH.calls[calls]
            call.node, call.next_edge, call.rank = entered, GRAPH.begin[entered], numbered
            calls, stacked, entered = calls + 1, stacked + 1, -1
        call = GRAPH.calls[calls - 1]
        node, edge = call.node, call.next_edge
        while edge < GRAPH.end[node] and (rank := GRAPH.rank[_target(edge)]) != 0:
            GRAPH.rank[node] = min(rank, GRAPH.rank[node])
            edge = plus(edge, 1)
        if edge < GRAPH.end[node]:
            call.next_edge = edge
            entered = _target(edge)
            continue
        calls -= 1
        if GRAPH.rank[node] == call.rank:
            member = -1
            while member != node:
                stacked -= 1
                member = GRAPH.stack[stacked]
                GRAPH.rank[member] = FINISHED + components
                GRAPH.order[ordered] = member
                ordered += 1
            components += 1
            GRAPH.bounds[components] = ordered
    GRAPH.components = components


def iterate_values() -> None:
    """Gauss-Seidel, from `cursor` up."""
    while GRAPH.cursor < GRAPH.components and GRAPH.work_left > 0:
        first, last = GRAPH.bounds[GRAPH.cursor], GRAPH.bounds[GRAPH.cursor + 1]
        change, largest, is_growing, place = 0.0, 0.0, False, first
        while place < last:
            node = GRAPH.order[place]
            value = _backed_up(node)
            change, largest = max(change, abs(value - GRAPH.value[node])), max(largest, abs(value))
            is_growing |= abs(value) > _GROWTH * abs(GRAPH.value[node])
            GRAPH.value[node] = value
            place = plus(place, 1)
        # Where a cycle is very hard to leave, values that have hardly begun to grow change very little.
        is_growing &= GRAPH.sweeps < PATIENCE
        is_settled = change <= max(GRAPH.tolerance, SETTLED * largest) and not is_growing
        _after_sweep(last - first, last - first == 1 or is_settled, 1)


def _after_sweep(nodes: int, is_settled: bool, direction: int) -> None:
    GRAPH.work_left -= nodes
    GRAPH.sweeps = 0 if is_settled else GRAPH.sweeps + 1
    GRAPH.cursor += direction * is_settled
    if GRAPH.sweeps == PATIENCE:
        GRAPH.work_left = 0


@shared
def _backed_up(node: int) -> float:
    """An edge back to the node itself is no way on: chance tries again, and a choice of it for ever is worth 0."""
    edge, end, sign = GRAPH.begin[node], GRAPH.end[node], GRAPH.sign[node]
    if edge == end:
        return GRAPH.value[node]
    if sign:
        best = -1e308
        while edge < end:
            if not GRAPH.gathers or _target(edge) != node:
                best = max(best, sign * _worth(node, edge))
            edge = plus(edge, 1)
        return sign * best
    total = leaves = 0.0
    while edge < end:
        probability = GRAPH.probability[_label(edge)] * (_target(edge) != node)
        total += probability * GRAPH.value[_target(edge)]
        if GRAPH.gathers:
            total += GRAPH.probability[_label(edge)] * GRAPH.gain[_label(edge)]
        leaves += probability
        edge = plus(edge, 1)
    return total / leaves if leaves else 0.0


def _worth(node: int, edge: int) -> float:
    if GRAPH.gathers:
        return GRAPH.gain[_label(edge)] + GRAPH.value[_target(edge)]
    return 0.0 if _target(edge) == node else GRAPH.value[_target(edge)]


def choose_policy() -> None:
    """Of the best options, the first from which the game can get to an end without coming back first.

    A side that is behind would rather play for ever, so it counts as getting there only if all its best options do.
    """
    for component in range(GRAPH.components):
        first, last = GRAPH.bounds[component], GRAPH.bounds[component + 1]
        has_grown = True
        while has_grown:
            has_grown = False
            for place in range(first, last):
                node = GRAPH.order[place]
                if not GRAPH.can_end[node] and _choose(node):
                    GRAPH.can_end[node] = 1
                    has_grown = last - first > 1


def _choose(node: int) -> bool:
    sign, chosen, tolerance = GRAPH.sign[node], -1, GRAPH.tolerance
    best = -1e308 if sign else 0.0
    for edge in range(GRAPH.begin[node], GRAPH.end[node] if sign else 0):
        best = max(best, sign * _worth(node, edge))
    wants_an_end: bool = GRAPH.gathers or best >= -tolerance
    for edge in range(GRAPH.begin[node], GRAPH.end[node]):
        if sign * _worth(node, edge) >= best - tolerance:
            if (GRAPH.can_end[_target(edge)] != 0) == wants_an_end:
                GRAPH.policy[node] = edge
                return wants_an_end
            chosen = edge if chosen < 0 else chosen
    GRAPH.policy[node] = chosen
    return not wants_an_end


def push_mass() -> None:
    """Turn `mass` into expected `visits`, from `cursor` down. Mass that can never leave a component stays there."""
    while GRAPH.cursor >= 0 and GRAPH.work_left > 0:
        first, last = GRAPH.bounds[GRAPH.cursor], GRAPH.bounds[GRAPH.cursor + 1]
        if last - first == 1:
            _push(GRAPH.order[first])
            _after_sweep(1, True, -1)
            continue
        waiting = 0.0
        for place in range(first, last):
            waiting += GRAPH.mass[GRAPH.order[place]]
        if GRAPH.sweeps == 0:
            GRAPH.tolerance = _RESIDUE * waiting
            if waiting == 0 or not _has_exit(first, last):
                _after_sweep(last - first, True, -1)
                continue
        is_settled = waiting <= GRAPH.tolerance
        for place in range(last - 1, first - 1, -1):
            if is_settled:
                GRAPH.mass[GRAPH.order[place]] = 0.0
            else:
                _push(GRAPH.order[place])
        _after_sweep(last - first, is_settled, -1)


def _has_exit(first: int, last: int) -> bool:
    for place in range(first, last):
        node = GRAPH.order[place]
        for edge in range(GRAPH.begin[node], GRAPH.end[node]):
            if GRAPH.rank[_target(edge)] != GRAPH.rank[node]:
                return True
    return False


@shared
def _push(node: int) -> None:
    visits, begin, end = GRAPH.mass[node], GRAPH.begin[node], GRAPH.end[node]
    if visits == 0:
        return
    if begin < end:
        leaves, has_exit, edge = 0.0, False, begin
        while edge < end:
            is_exit = _target(edge) != node
            leaves += GRAPH.probability[_label(edge)] * (is_exit | GRAPH.is_cut[_label(edge)])
            has_exit |= is_exit
            edge = plus(edge, 1)
        if not has_exit:
            return
        visits, edge = visits / leaves, begin
        while edge < end:
            if not GRAPH.is_cut[_label(edge)]:
                arrival = visits * GRAPH.probability[_label(edge)]
                GRAPH.mass[_target(edge)] += arrival
            edge = plus(edge, 1)
    GRAPH.mass[node] = 0.0
    GRAPH.visits[node] += visits


def sum_label_flows() -> None:
    """How often each label is passed, weighted by the `value` of where it leads. Kahan's sums keep millions exact."""
    for place in range(GRAPH.bounds[GRAPH.components]):
        node = GRAPH.order[place]
        edge, visits = GRAPH.begin[node], GRAPH.visits[node]
        while edge < GRAPH.end[node]:
            flow = GRAPH.label_flow[_label(edge)]
            term = visits * GRAPH.probability[_label(edge)] * GRAPH.value[_target(edge)] + flow.lost
            before = flow.total
            flow.total, flow.lost = before + term, term - (before + term - before)
            edge = plus(edge, 1)
