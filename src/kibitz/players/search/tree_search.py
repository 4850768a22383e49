"""`mcts`: information-set Monte Carlo tree search, with one tree from the searching seat. Both engines run this.

A move's key mixes all options and chance outcomes on the way to it, by their values and not by their places in a
list, since another deal offers other options. Each move counts how often it was on offer.
"""

import math
from collections.abc import Sequence
from typing import Any

from kibitz.players.agent import AT_RANDOM
from kibitz.players.search.arena import (
    AT_LEAF,
    AT_RANDOM_NOW,
    BEFORE_ROOT,
    IN_TREE,
    SearchArena,
    StoppedGame,
    may_grow_trees,
    search_arena,
)
from kibitz.players.search.tree import DEEPEST, FREE, ROOT, PathStep, Tree, TreeMove, mixed, slot_bits
from kibitz.rules.dialect import apart, shared, value_key

_OVERDUE = 1e9  # more promise than a mean and its doubt can give


@apart
def best_by_tree(arena: SearchArena, game: StoppedGame, seat: int, options: int, is_open: bool) -> int:
    tree, stream = arena.tree, arena.stream
    tree.slot_bits, tree.is_open = slot_bits(arena.seats[seat].budget), is_open
    while not _grow(arena, game, seat, options):
        arena.stream, arena.has_seen_end = stream, False
    return _final_choice(tree, game, seat, options)


def _grow(arena: SearchArena, game: StoppedGame, seat: int, options: int) -> bool:
    """False if it has sought rare scores in a game that turns out to be one to win, and must begin again."""
    tree, stream = arena.tree, arena.stream
    tree.empty(game.players)
    for _ in range(arena.seats[seat].budget):
        tree.depth, tree.can_prove = 0, tree.is_open
        # No list outlives a rollout, which puts the game's memory back.
        arena.forced = _select(arena, game, seat, [mixed(ROOT, index) for index in range(options)])
        tree.mode_after_root = arena.mode
        # The nth try of every option meets the same deal and the same dice, so luck cancels when they are compared.
        arena.stream = mixed(stream, tree.path[0].move.tries)
        is_first = not arena.has_seen_end
        if not arena.roll_out(game, BEFORE_ROOT):
            continue
        if arena.seats[seat].for_score:
            tree.is_for_score = True
            if _back_up(arena, game):
                break
            continue
        if is_first:
            # Only an ending shows this, since teams may be settled in play.
            tree.is_for_score = arena.is_one_side(game)
        if tree.is_for_score and (arena.ending.winners <= 0 or not arena.is_one_side(game)):
            arena.has_seen_loss = True
            if tree.seeks_rare_scores:
                return False
            tree.empty(game.players)
        elif _back_up(arena, game):
            break
        tree.seeks_rare_scores = tree.is_for_score and not arena.has_seen_loss
    return True


@shared
def note_chance(outcome: int) -> None:
    if may_grow_trees() and (arena := search_arena()).mode >= IN_TREE:
        arena.tree.path_key = mixed(arena.tree.path_key, outcome)
        _leave_to_chance(arena)


@shared
def _leave_to_chance(arena: SearchArena) -> None:
    arena.tree.path[arena.tree.depth - 1].is_certain = False
    if arena.mode == AT_LEAF:
        arena.mode = AT_RANDOM_NOW


def descend(arena: SearchArena, game: StoppedGame, seat: int, options: Sequence[Any], sealed: bool) -> int:
    """The option to take at a choice in a rollout that has not yet left the tree, or `AT_RANDOM`."""
    tree = arena.tree
    if sealed:
        tree.can_prove = tree.path[tree.depth - 1].is_certain = False
    if arena.mode == BEFORE_ROOT:
        if seat != arena.seat:
            return AT_RANDOM
        arena.mode = tree.mode_after_root
        return arena.forced
    if len(options) == 1:
        return 0
    if arena.mode == AT_LEAF or tree.depth == DEEPEST or (sealed and seat != arena.seat):
        # A pick that is made at the same time must not answer ours, nor ours it.
        _leave_to_chance(arena)
        return AT_RANDOM
    key = mixed(tree.path_key, seat)
    return _select(arena, game, seat, [mixed(key, value_key(option, index)) for index, option in enumerate(options)])


@apart
def _select(arena: SearchArena, game: StoppedGame, seat: int, keys: list[int]) -> int:
    tree, exploration = arena.tree, arena.seats[arena.seat].exploration
    chosen, chosen_key, record = 0, FREE, -math.inf
    untried = unproved = 0
    best_proved: TreeMove | None = None
    for index, key in enumerate(keys):
        move = tree.find(key, game.players)
        if move.key == FREE:
            untried, unproved = untried + 1, unproved + 1
            if game.below(untried) == 0:
                chosen, chosen_key, record = index, key, math.inf
            continue
        move.offers += 1
        if move.is_proved:
            # At the root of a game for a score, the tries are better spent on what is still in doubt.
            is_settled = tree.seeks_rare_scores and tree.depth == 0
            promise = -1.0 if is_settled else tree.scaled(move.proved_rewards[seat])
            if best_proved is None or move.proved_rewards[seat] > best_proved.proved_rewards[seat]:
                best_proved = move
        else:
            unproved += 1
            doubt = math.sqrt(math.log(move.offers) / move.tries)
            promise = (tree.scaled(move.reward / move.visits) if move.visits else 0.0) + exploration * doubt
            if tree.seeks_rare_scores and move.tries < _least_tries(arena, move, len(keys)):
                promise = _OVERDUE - move.tries
        if promise > record:
            chosen, chosen_key, record = index, key, promise
    move, step = tree.find(chosen_key, game.players), tree.path[tree.depth]
    if untried:
        move.key, move.offers, move.is_proved = chosen_key, 1, False
        move.tries, move.visits, move.reward = 0, 0, 0.0
    move.tries += 1
    step.move, step.mover, step.is_certain = move, seat, tree.can_prove
    step.open_rivals = unproved - (not move.is_proved)
    step.best_rival = move if best_proved is None else best_proved
    tree.depth, tree.path_key = tree.depth + 1, chosen_key
    arena.mode = AT_RANDOM_NOW if move.is_proved else AT_LEAF if untried else IN_TREE
    return chosen


def _least_tries(arena: SearchArena, move: TreeMove, options: int) -> float:
    """Scores have no known range, so a move that has looked poor may yet hold a rare large reward."""
    if arena.tree.depth == 0:
        return arena.seats[arena.seat].budget / (2 * options)
    return min(2 * math.sqrt(move.offers), move.offers / (2 * options))


@shared
def _reward(arena: SearchArena, game: StoppedGame, seat: int) -> float:
    return arena.side_score(game, seat) if arena.tree.is_for_score else arena.win_share(game, seat)


def _back_up(arena: SearchArena, game: StoppedGame) -> bool:
    """Whether the best move at the root is now proved."""
    tree = arena.tree
    for seat in range(game.players if tree.is_for_score else 0):
        score = arena.side_score(game, seat)
        tree.lowest, tree.highest = min(tree.lowest, score), max(tree.highest, score)
    last = tree.path[tree.depth - 1]
    leaf = last.move
    if last.is_certain and not leaf.is_proved:
        leaf.is_proved = True
        for seat in range(game.players):
            leaf.proved_rewards[seat] = _reward(arena, game, seat)
    best: TreeMove | None = None
    for depth in range(tree.depth - 1, -1, -1):
        step = tree.path[depth]
        move = step.move
        if best is not None and step.is_certain:
            move.is_proved = True
            for seat in range(game.players):
                move.proved_rewards[seat] = best.proved_rewards[seat]
        move.reward += leaf.proved_rewards[step.mover] if leaf.is_proved else _reward(arena, game, step.mover)
        move.visits += 1
        best = _proved_best(tree, step)
    return best is not None


def _proved_best(tree: Tree, step: PathStep) -> TreeMove | None:
    """The move that the step's seat would surely make, if that is settled."""
    move, rival, seat = step.move, step.best_rival, step.mover
    if not move.is_proved:
        return None
    best = rival if rival.proved_rewards[seat] > move.proved_rewards[seat] else move
    is_outright_win = best.proved_rewards[seat] == 1 and not tree.is_for_score
    return best if step.open_rivals == 0 or is_outright_win else None


def _final_choice(tree: Tree, game: StoppedGame, seat: int, options: int) -> int:
    """The most visited option that is not proved, unless a proved one is at least as good."""
    trusted, most_visits, hope = -1, 0, -math.inf
    proved, certainty, by_mistakes = -1, -math.inf, -math.inf
    for index in range(options):
        move = tree.find(mixed(ROOT, index), game.players)
        if move.key == FREE or move.visits == 0:
            continue
        mean = move.reward / move.visits
        if move.is_proved:
            # Among equals, the mean tells where the others are likeliest to go wrong.
            if (move.proved_rewards[seat], mean) > (certainty, by_mistakes):
                proved, certainty, by_mistakes = index, move.proved_rewards[seat], mean
        elif (move.visits, mean) > (most_visits, hope):
            trusted, most_visits, hope = index, move.visits, mean
    is_sure_loss = certainty == 0 and not tree.is_for_score
    return max(proved if trusted < 0 or (certainty >= hope and not is_sure_loss) else trusted, 0)
