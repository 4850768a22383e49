"""`mc`: tries each option in some random games, and takes the first with the best mean rank. Both engines run this."""

import math

from kibitz.players.search.arena import BEFORE_FORCED, SearchArena, StoppedGame
from kibitz.players.search.search_log import ROLLOUTS_FOLLOW
from kibitz.rules.dialect import apart
from kibitz.rules.game import ALL_WIN


@apart
def best_by_rollouts(arena: SearchArena, game: StoppedGame, seat: int, options: int) -> int:
    rollouts, is_watched = arena.seats[seat].budget, arena.is_watched
    if is_watched:
        arena.log.add_entry(seat, options, ROLLOUTS_FOLLOW, rollouts)
    best, record, record_score = 0, -math.inf, -math.inf
    for option in range(options):
        arena.forced = option
        total, score, sound = 0.0, 0.0, 0
        for _ in range(rollouts):
            is_sound = arena.roll_out(game, BEFORE_FORCED)
            if is_sound:
                total, sound = total + _worth(arena, game, seat), sound + 1
                score += arena.side_score(game, seat) if arena.is_one_side(game) else 0.0
            for other in range(game.players if is_watched else 0):
                arena.log.add_standing(_standing(arena, game, other) if is_sound else math.nan)
        if sound and (total / sound > record or (total / sound == record and score / sound > record_score)):
            best, record, record_score = option, total / sound, score / sound
    return best


def _worth(arena: SearchArena, game: StoppedGame, seat: int) -> float:
    """How many places the seat's side is above last. Whole numbers keep ties exact."""
    if arena.seats[seat].for_score:
        return arena.side_score(game, seat)
    if arena.is_one_side(game):
        return arena.win_share(game, seat) * max(game.players - 1, 1)
    if arena.ending.winners < 0:
        return float(game.players - 1 if arena.ending.winners == ALL_WIN else 0)
    best, side = game.players, game.referee.side_of(seat)
    for partner in range(game.players):
        if side >> partner & 1:
            best = min(best, arena.rank(game, partner))
    return float(game.players - best)


def _standing(arena: SearchArena, game: StoppedGame, seat: int) -> float:
    """The rank, or where the seats do not compete, the score."""
    if arena.ending.winners < 0 or arena.is_one_side(game):
        return arena.ending.scores[seat]
    return float(arena.rank(game, seat))
