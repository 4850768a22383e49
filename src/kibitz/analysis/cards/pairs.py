"""Seeks pairs of cards that are strong only together. Many get a few games, and the likeliest get many fresh ones."""

from collections.abc import Mapping, Sequence
from itertools import combinations, islice
from statistics import fmean
from typing import TypeAlias

from kibitz.analysis.cards.trials import Trials, bars_of
from kibitz.analysis.stats.luck_of_learning import Measured
from kibitz.engine.training.playtest import Playtest

Two: TypeAlias = tuple[int, int]  # subjects

_ROUNDS = (48, 12, 4)  # how many pairs each has at most. They get equal parts of the games
FEWEST_GAMES = 20


def likely_pairs(trials: Sequence[Trials], merits: Mapping[int, float], games: int) -> list[Two]:
    """To bar either card of a combo spoils it, so both must have much merit. `games` are for each learner."""
    best = sorted(merits, key=lambda each: -merits[each])
    ranked = sorted(combinations(best, 2), key=lambda pair: -merits[pair[0]] - 2 * merits[pair[1]])
    most = min(max(games // len(_ROUNDS) // FEWEST_GAMES, _ROUNDS[-1]), _ROUNDS[0])
    return list(islice((pair for pair in ranked if is_common(trials, pair)), most))


def is_common(trials: Sequence[Trials], pair: Two) -> bool:
    return all(len(each.with_offers(pair, 2 * FEWEST_GAMES)) == 2 * FEWEST_GAMES for each in trials)


def race(
    playtest: Playtest, trials: Sequence[Trials], pairs: list[Two], games: int
) -> dict[Two, tuple[list[Measured], int]]:
    """Of those that are left at the end: each learner's figure, and their games. None of those has picked a pair."""
    used = 0
    for left in _ROUNDS[1:]:
        if len(pairs) > left:
            used = max(games // len(_ROUNDS) // len(pairs), FEWEST_GAMES, used)
            measured = _measure(playtest, trials, pairs, 0, used)
            pairs = sorted(pairs, key=lambda pair: -fmean(each.mean for each in measured[pair][0]))[:left]
    return _measure(
        playtest, trials, pairs, used, max(games // len(_ROUNDS) // max(len(pairs), 1), FEWEST_GAMES), is_last=True
    )


def _measure(
    playtest: Playtest, trials: Sequence[Trials], pairs: list[Two], used: int, games: int, *, is_last: bool = False
) -> dict[Two, tuple[list[Measured], int]]:
    measures: dict[Two, list[Measured]] = {pair: [] for pair in pairs}
    played = dict.fromkeys(pairs, 0)
    for each in trials:
        offers = {}
        for pair in pairs:
            # At least half of a pair's games are kept for the last round.
            numbers = each.with_offers(pair, len(each.free))
            kept_from = min(used if is_last else games, len(numbers) // 2)
            offers[pair] = numbers[kept_from : kept_from + games] if is_last else numbers[:kept_from]
        each.play(playtest, [(bars, offers[pair]) for pair in pairs for bars in bars_of(*pair)])
        for pair in pairs:
            measures[pair].append(each.together(*pair, offers[pair]))
            played[pair] += len(offers[pair])
    return {pair: (measures[pair], played[pair]) for pair in pairs}
