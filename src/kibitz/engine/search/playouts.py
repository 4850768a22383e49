"""Rollouts that a network plays, for `expert:search=N` and `mcts:playout=expert`. Both engines run this source."""

from collections.abc import Sequence
from typing import Any

from kibitz.engine.learned import choices
from kibitz.engine.learned.records import PLAYS, learned_table
from kibitz.engine.observation.account.follower import give_up
from kibitz.engine.observation.features.viewer import Viewer
from kibitz.players.agent import AT_RANDOM
from kibitz.players.search import turns
from kibitz.players.search.arena import GUIDED, StoppedGame, search_arena
from kibitz.players.search.guided_search import best_by_guided_tree, guided_choice


def thinks_by_network(seat: int) -> bool:
    return learned_table().seats[seat].role == PLAYS


def choice_in_rollout(
    game: StoppedGame,
    viewer: Viewer,
    seat: int,
    options: Sequence[Any],
    ask: str | None,
    about: Any,
    lean: Any,
    sealed: bool,
) -> int:
    """The searching seat's network plays for every seat."""
    arena = search_arena()
    is_guided = arena.seats[arena.seat].kind == GUIDED
    index = AT_RANDOM if is_guided else turns.choice_in_rollout(game, seat, options, sealed)
    if index != AT_RANDOM or len(options) == 1:
        return max(index, 0)
    choices.consider(viewer, arena.seat, seat, options, ask, about, lean is not None)
    if is_guided:
        index = guided_choice(arena, game, learned_table().layers, seat, options, choices.stride(len(options)), sealed)
        if arena.is_valued():
            give_up()
    return choices.pick_freely(len(options), game.below(1 << 53) * 2.0**-53) if index == AT_RANDOM else index


def guided_plan(game: StoppedGame, seat: int, options: int, is_open: bool) -> int:
    return best_by_guided_tree(search_arena(), game, learned_table().seats[seat].network, options, is_open)
