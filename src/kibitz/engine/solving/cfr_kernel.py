"""Predictive CFR+ (Farina, Kroer and Sandholm, 2021) and best replies, in sequence form. Compiled once, for all games.

A *sequence* is a seat's latest option, with the information state at which it was taken. Sequence 0 is that of a seat
that has not chosen yet. A *plan* gives each sequence the chance that its seat takes all the options that lead to it.
"""

from kibitz.compiler.intrinsics import plus
from kibitz.rules.dialect import shared
from kibitz.rules.records import Array, Pointer, Record, Registers, Words

Floats = Array[float]

_TIE = 1e-12


class Side(Record):
    sign: float
    states: int
    # By information state. Each comes after the one of its parent.
    parent: Pointer[Words]  # the sequence that leads to it
    first: Pointer[Words]  # of its own sequences, and then their end
    # By sequence.
    utility: Pointer[Floats]
    regret: Pointer[Floats]
    chance: Pointer[Floats]  # of the option, at its state
    plan: Pointer[Floats]
    average: Pointer[Floats]  # the weighted sum of the plans so far
    reply: Pointer[Floats]  # as `chance`, for the best reply
    sequences: Pointer[Words]  # by cell


class CfrRegisters(Registers):
    iteration: int
    last_iteration: int
    cells: int
    payoffs: Pointer[Floats]  # by cell, which is a pair of sequences after which the game can end
    sides: Pointer[Array[Side]]


CFR = CfrRegisters.in_native_code()


def minimise_regret() -> None:
    while CFR.iteration < CFR.last_iteration:
        CFR.iteration += 1
        for number in range(2):
            side, other = CFR.sides[number], CFR.sides[1 - number]
            _find_utilities(side, other, other.plan, 1.0)
            _match_regrets(side)
            _make_plan(side, float(CFR.iteration) * CFR.iteration)


def find_replies() -> None:
    """To the other side's average. Each side's first utility becomes what its reply is worth."""
    for number in range(2):
        side, other = CFR.sides[number], CFR.sides[1 - number]
        _find_utilities(side, other, other.average, 1 / other.average[0])
        for state in range(side.states - 1, -1, -1):
            first, end, best, largest = side.first[state], side.first[state + 1], -1e308, 0.0
            for sequence in range(first, end):
                best, largest = max(best, side.utility[sequence]), max(largest, abs(side.utility[sequence]))
            is_taken = False
            for sequence in range(first, end):
                side.reply[sequence] = is_best = not is_taken and side.utility[sequence] >= best - _TIE * largest
                is_taken |= is_best
            side.utility[side.parent[state]] += best


@shared
def _find_utilities(side: Side, other: Side, plan: Floats, scale: float) -> None:
    utility, ours, theirs, payoffs, cell = side.utility, side.sequences, other.sequences, CFR.payoffs, 0
    for sequence in range(side.first[side.states]):
        utility[sequence] = 0.0
    scale *= side.sign
    while cell < CFR.cells:
        utility[ours[cell]] += scale * payoffs[cell] * plan[theirs[cell]]
        cell = plus(cell, 1)


def _match_regrets(side: Side) -> None:
    """The next policy takes it that the latest regrets will come again."""
    utility, regret, chance = side.utility, side.regret, side.chance
    for state in range(side.states - 1, -1, -1):
        first, end, value, total = side.first[state], side.first[plus(state, 1)], 0.0, 0.0
        for sequence in range(first, end):
            value += chance[sequence] * utility[sequence]
        utility[side.parent[state]] += value
        for sequence in range(first, end):
            latest = utility[sequence] - value
            regret[sequence] = max(regret[sequence] + latest, 0.0)
            chance[sequence] = max(regret[sequence] + latest, 0.0)
            total += chance[sequence]
        for sequence in range(first, end):
            chance[sequence] = chance[sequence] / total if total > 0 else 1 / (end - first)


def _make_plan(side: Side, weight: float) -> None:
    plan, average = side.plan, side.average
    average[0] += weight
    for state in range(side.states):
        reach = plan[side.parent[state]]
        for sequence in range(side.first[state], side.first[plus(state, 1)]):
            plan[sequence] = reach * side.chance[sequence]
            average[sequence] += weight * plan[sequence]
