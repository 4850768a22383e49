"""Whether a seat that cannot win picks the winner, by playing its choice both ways, many times over."""

from itertools import permutations

import numpy as np

from kibitz.analysis.shape.chances import Array, Choices
from kibitz.engine.learned.records import ENDED
from kibitz.engine.training.playtest import Games, Playtest

HOPELESS = 0.05
LAST_CHOICES, _OPTIONS = 3, 4  # that are tried in one game, and for one of those
# A first look finds the two options that seem to matter most, and only the second look counts.
_FIRST_LOOK, _SECOND_LOOK, SWING = 3, 16, 0.55
_MOST_OWN_WINS = 0.15
REPLAYS_PER_GAME = LAST_CHOICES * _OPTIONS * _FIRST_LOOK


def kingmade(playtest: Playtest, games: Games, choices: Choices, chances: Array, count: int) -> Array:
    """Of each of the first so many games."""
    found = np.zeros(count, bool)
    is_hopeless = (chances[np.arange(len(chances)), choices.movers] < HOPELESS) & (choices.game_of < count)
    for _ in range(LAST_CHOICES):
        rows = np.flatnonzero(is_hopeless & ~found[np.minimum(choices.game_of, count - 1)])
        rows = rows[np.diff(choices.game_of[rows], append=count) != 0]
        is_hopeless[rows] = False
        if len(rows):
            found[choices.game_of[rows[_picks_the_winner(playtest, games, choices, rows)]]] = True
    return found


def _picks_the_winner(playtest: Playtest, games: Games, choices: Choices, rows: Array) -> Array:
    made, places = choices.notes[rows], np.arange(len(rows))
    steps = np.maximum(np.arange(_OPTIONS)[:, None] * made["options"] // _OPTIONS, np.arange(_OPTIONS)[:, None])
    options = (made["index"] + steps) % made["options"]
    wins = np.stack([_wins(playtest, games, choices, rows, each, range(_FIRST_LOOK)) for each in options])
    wins[:, places, choices.movers[rows]] = 0
    pairs = np.array(list(permutations(range(_OPTIONS), 2)))
    swings = (wins[pairs[:, 0]] - wins[pairs[:, 1]]).transpose(1, 0, 2).reshape(len(rows), -1)
    pair, favoured = np.divmod(swings.argmax(1), wins.shape[2])
    found, likely = np.zeros(len(rows), bool), np.flatnonzero(swings.max(1) > SWING)
    if len(likely):
        lucks, again = range(_FIRST_LOOK, _FIRST_LOOK + _SECOND_LOOK), np.arange(len(likely))
        helped, spited = (
            _wins(playtest, games, choices, rows[likely], options[pairs[pair[likely], which], likely], lucks)
            for which in (0, 1)
        )
        own = np.maximum(helped, spited)[again, choices.movers[rows[likely]]]
        found[likely] = ((helped - spited)[again, favoured[likely]] > SWING) & (own <= _MOST_OWN_WINS)
    return found


def _wins(playtest: Playtest, games: Games, choices: Choices, rows: Array, options: Array, lucks: range) -> Array:
    """By row and side, if that choice takes that option."""
    numbers, forks = choices.games[choices.game_of[rows]], np.stack([choices.places[rows], options], 1)
    wanted = [Games(games.player, numbers, lineup=games.lineup, forks=forks, luck=luck) for luck in lucks]
    found = np.zeros((len(rows), choices.results.shape[1]))
    for notes in playtest.notes(wanted):
        ends, results = notes[notes["kind"] == ENDED], np.zeros_like(found)
        results[np.searchsorted(numbers, ends["game"]), playtest.side_of(ends["seat"])] = ends["value"]
        found += results / len(lucks)
    return found
