"""What a table does for the search players. Both engines run this source."""

from collections.abc import Sequence
from typing import Any

from kibitz.players.agent import AT_RANDOM
from kibitz.players.search.arena import (
    AT_RANDOM_NOW,
    BEFORE_FORCED,
    GUIDED,
    MC,
    NO_SEARCH,
    REAL,
    StoppedGame,
    may_grow_trees,
    search_arena,
)
from kibitz.players.search.monte_carlo import best_by_rollouts
from kibitz.players.search.tree_search import best_by_tree, descend

_LEAST_SEARCH_LIMIT = 2000
_STEPS_PER_SEARCH = 50


def is_in_rollout() -> bool:
    return search_arena().mode != REAL


def has_to_think(seat: int, options: int) -> bool:
    """A watched `mc` also looks at a lone option, since that shows who leads."""
    arena = search_arena()
    kind = arena.seats[seat].kind
    arena.seats[seat].plan = AT_RANDOM if arena.has_given_up else 0
    return not arena.has_given_up and kind != NO_SEARCH and (options > 1 or (kind == MC and arena.is_watched))


def think(game: StoppedGame, seat: int, options: int, is_open: bool) -> int:
    """The option to take, or `AT_RANDOM` if no end of the game is in sight."""
    arena = search_arena()
    arena.seat, arena.has_seen_end, arena.has_met_endless = seat, False, False
    if arena.seats[seat].kind == GUIDED:
        plan = game.guided_plan(seat, options, is_open)
    elif not may_grow_trees() or arena.seats[seat].kind == MC:
        plan = best_by_rollouts(arena, game, seat, options)
    else:
        plan = best_by_tree(arena, game, seat, options, is_open)
    return AT_RANDOM if arena.has_met_endless and not arena.has_seen_end else plan


def start_afresh() -> None:
    arena = search_arena()
    arena.mode, arena.has_given_up, arena.searches = REAL, False, 0


def adopt(seat: int, plan: int, max_steps: int) -> bool:
    """Whether the game may go on. A player may put off a loss for ever, and a search is much slower than a step."""
    arena = search_arena()
    arena.searches += 1
    arena.seats[seat].plan, arena.has_given_up = plan, plan == AT_RANDOM
    return arena.searches <= max(_LEAST_SEARCH_LIMIT, max_steps // _STEPS_PER_SEARCH)


def choice_in_rollout(game: StoppedGame, seat: int, options: Sequence[Any], sealed: bool) -> int:
    arena = search_arena()
    if arena.mode == AT_RANDOM_NOW:
        return AT_RANDOM
    if may_grow_trees() and arena.mode != BEFORE_FORCED:
        return descend(arena, game, seat, options, sealed)
    if seat != arena.seat:
        return AT_RANDOM
    arena.mode = AT_RANDOM_NOW
    return arena.forced


def note_decision(seat: int, options: int, chosen: int) -> None:
    if search_arena().is_watched:
        search_arena().log.add_entry(seat, options, chosen, 0)
