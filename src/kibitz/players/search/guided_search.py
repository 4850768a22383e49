"""`expert:search=N`: a tree search that tries what the policy likes, and stops where the value can judge (PUCT).

Both engines run this source. Where anything is hidden, only the seat's own choices are in the tree, since the others
do not know what it knows. They play by the policy.
"""

import math
from collections.abc import Sequence
from typing import Any

from kibitz.players.agent import AT_RANDOM
from kibitz.players.learned.network import Layers, Network
from kibitz.players.search.arena import AT_RANDOM_NOW, BEFORE_ROOT, IN_TREE, SearchArena, StoppedGame
from kibitz.players.search.tree import DEEPEST, FREE, ROOT, mixed, slot_bits
from kibitz.rules.dialect import apart, value_key

_EXPLORATION = 1.0
_DOUBT = 0.1  # the share of the prior that goes to all options alike, so that a blind spot can be found
_CAUTION = 0.05  # an untried option is taken to be this much worse than the position


@apart
def best_by_guided_tree(arena: SearchArena, game: StoppedGame, network: Network, options: int, is_open: bool) -> int:
    tree, budget = arena.tree, arena.seats[arena.seat].budget
    tree.slot_bits, tree.is_open = slot_bits(budget), is_open
    tree.empty(game.players)
    for _ in range(budget):
        tree.depth = arena.unvalued_seats = arena.valued_seats = 0
        if arena.roll_out(game, BEFORE_ROOT):
            for depth in range(tree.depth):
                step = tree.path[depth]
                step.move.reward += _result(arena, game, network, step.mover)
                step.move.visits += 1
    arena.valued_seats, best, most, record = 0, 0, 0, -math.inf
    for index in range(options):
        move = tree.find(mixed(ROOT, index), game.players)
        if move.key != FREE and (move.visits, move.reward) > (most, record):
            best, most, record = index, move.visits, move.reward
    return best


def _result(arena: SearchArena, game: StoppedGame, network: Network, seat: int) -> float:
    if arena.is_valued():
        return arena.seats[seat].value
    if network.score_scale == 0:
        return arena.win_share(game, seat)
    return (arena.side_score(game, seat) - network.score_offset) * network.score_scale


def guided_choice(
    arena: SearchArena, game: StoppedGame, layers: Layers, seat: int, options: Sequence[Any], stride: int, sealed: bool
) -> int:
    """The network has just considered every `stride`th option. `AT_RANDOM` leaves the choice to its policy."""
    tree, scored = arena.tree, range(0, len(options), stride)
    if arena.mode == AT_RANDOM_NOW:
        if arena.unvalued_seats >> seat & 1:
            arena.seats[seat].value = layers.value
            arena.unvalued_seats, arena.valued_seats = arena.unvalued_seats ^ 1 << seat, arena.valued_seats | 1 << seat
        return AT_RANDOM
    if seat != arena.seat and (arena.mode == BEFORE_ROOT or sealed or not tree.is_open):
        return AT_RANDOM
    if arena.mode == BEFORE_ROOT:
        return stride * _select(arena, game, layers, seat, [mixed(ROOT, index) for index in scored])
    key = mixed(tree.path_key, seat)
    return stride * _select(arena, game, layers, seat, [mixed(key, value_key(options[at], at)) for at in scored])


@apart
def _select(arena: SearchArena, game: StoppedGame, layers: Layers, seat: int, keys: list[int]) -> int:
    tree, tries, total = arena.tree, 1, 0.0
    for index, key in enumerate(keys):
        move = tree.find(key, game.players)
        tries, total = tries + (0 if move.key == FREE else move.tries), total + math.sqrt(layers.policy[index])
    chosen, record, urge = 0, -math.inf, _EXPLORATION * math.sqrt(tries)
    for index, key in enumerate(keys):
        move = tree.find(key, game.players)
        prior = (1 - _DOUBT) * math.sqrt(layers.policy[index]) / total + _DOUBT / len(keys)
        mean = layers.value - _CAUTION if move.key == FREE or move.visits == 0 else move.reward / move.visits
        if (promise := mean + urge * prior / (1 if move.key == FREE else 1 + move.tries)) > record:
            chosen, record = index, promise
    move, step = tree.find(keys[chosen], game.players), tree.path[tree.depth]
    arena.mode = AT_RANDOM_NOW if move.key == FREE or tree.depth + 1 == DEEPEST else IN_TREE
    if move.key == FREE:
        move.key, move.tries, move.visits, move.reward = keys[chosen], 0, 0, 0.0
    move.tries += 1
    step.move, step.mover, arena.unvalued_seats = move, seat, arena.unvalued_seats | 1 << seat
    tree.depth, tree.path_key = tree.depth + 1, keys[chosen]
    return chosen
