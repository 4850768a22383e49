"""How a game unfolds between given players: when it is decided, its comebacks, its kingmaking and its pace."""

from collections.abc import Iterator, Sequence

import numpy as np

from kibitz.analysis.shape import kingmaking, sentences
from kibitz.analysis.shape.chances import Array, Chances, Choices
from kibitz.analysis.shape.results import Calibration, ChanceCurve, Pace, Unfolding
from kibitz.analysis.stats.distributions import student_quantile
from kibitz.analysis.stats.estimates import Estimate, clipped, plain, share, spread, stretched
from kibitz.engine.core.series import Series
from kibitz.engine.training.playtest import Games, Playtest
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import counted

USUAL_SECONDS = 10.0  # for a choice
_DECIDED = 0.9
_MOST_CHANCES = 1_000_000  # by choice and side
_KINGMAKING_DECISIONS, _FEWEST_GAMES, _FITTING_GAMES = 3_000_000, 20, 1000
_POINTS = 21
_OFF = 0.03  # a chance that is shown to be wrong by so much is worth a note


class NothingToWatch(KibitzError):
    pass


def unfold(
    playtest: Playtest, lineup: Sequence[int] | None, agent: str, games: int, seconds: float, tail: float
) -> Unfolding:
    """The first player gives the values. With no lineup it plays too."""
    sides, agents = len(playtest.terms.sides), playtest.practice.setup.agents
    is_slow = any(agents[each].search for each in lineup or ())
    most = max(int(_MOST_CHANCES / (playtest.game_length * sides)), _FEWEST_GAMES)
    count = min(games, most)
    more = count if is_slow or not playtest.practice.is_native else min(max(count, _FITTING_GAMES), most)
    wanted = [Games(0, first + np.arange(size), lineup=lineup) for first, size in ((0, count), (count, more))]
    measured, fitted = (Choices.of(playtest, notes) for notes in playtest.notes(wanted))
    if not len(measured.games) or not len(fitted.games):
        raise NothingToWatch(f"no game played by {agent} both ended and had a choice in it")
    pace, reasons = _pace(playtest, measured, seconds, tail), {}
    notes = [f"{counted(count - len(measured.games), 'game')} had no choice or no end, and are left out."]
    notes *= count > len(measured.games)
    if playtest.terms.for_score:
        reasons = dict.fromkeys(("decided_at", "comebacks", "kingmaking"), sentences.NO_SCALE)
        words = {"pace": sentences.pace(pace)}
        return Unfolding(agent, len(measured.games), None, None, None, pace, [], words, reasons, notes)
    chances = Chances(fitted).of(measured)
    outcome, is_settled = _chance_of_outcome(measured, chances)
    decided_at = _mean(_decided_at(measured, outcome)[is_settled], tail)
    comebacks = _comebacks(measured, outcome, is_settled & (measured.results.max(1) == 1), sides, tail)
    kings = None
    if sides < 3 or is_slow or any(agents[each].aim for each in lineup or ()):
        reasons["kingmaking"] = sentences.TWO_SIDES if sides < 3 else sentences.NO_REPLAYS
    else:
        affordable = _KINGMAKING_DECISIONS / (1 if playtest.practice.is_native else 100) / playtest.game_length
        tried = min(max(round(affordable / kingmaking.REPLAYS_PER_GAME), _FEWEST_GAMES), len(measured.games))
        kings = share(int(kingmaking.kingmade(playtest, wanted[0], measured, chances, tried).sum()), tried, tail)
    reasons |= {
        name: sentences.NO_WINNER for name, each in (("decided_at", decided_at), ("comebacks", comebacks)) if not each
    }
    calibration = list(_calibration(measured, chances, tail))
    return Unfolding(
        agent=agent,
        games=len(measured.games),
        decided_at=decided_at and clipped(decided_at),
        comebacks=comebacks,
        kingmaking=kings,
        pace=pace,
        calibration=calibration,
        sentences=sentences.unfolding(decided_at, comebacks, kings, sides) | {"pace": sentences.pace(pace)},
        reasons=reasons,
        notes=[*notes, *_miscalibration(measured, chances, tail)],
        curves=_curves(measured, outcome, is_settled),
    )


def _chance_of_outcome(choices: Choices, chances: Array) -> tuple[Array, Array]:
    """By choice, that of the side that won, or with one side that of its fate. And by game, whether it had either."""
    if choices.results.shape[1] == 1:
        is_won = choices.results[choices.game_of, 0] > 0
        return np.where(is_won, chances[:, 0], 1 - chances[:, 0]), np.ones(len(choices.games), bool)
    winners = choices.results.argmax(1)[choices.game_of]
    return chances[np.arange(len(chances)), winners], choices.results.max(1) == 1


def _decided_at(choices: Choices, outcome: Array) -> Array:
    return np.maximum.reduceat((choices.places + 1) * (outcome <= _DECIDED), choices.starts) / choices.lengths


def _comebacks(choices: Choices, outcome: Array, is_won: Array, sides: int, tail: float) -> Estimate | None:
    lowest = np.minimum.reduceat(outcome, choices.starts)[is_won]
    return share(int((lowest < sentences.far_behind(sides)).sum()), len(lowest), tail) if len(lowest) else None


def _mean(values: Array, tail: float) -> Estimate | None:
    series, (distinct, counts) = Series(), np.unique(values, return_counts=True)
    series.add(distinct.astype(float).tolist(), counts.tolist())
    return plain(spread(series, tail, floor=0)) if len(values) else None


def _pace(playtest: Playtest, choices: Choices, seconds: float, tail: float) -> Pace:
    seats, places = choices.notes["seat"], choices.places
    is_new_turn = (np.diff(seats, prepend=-1) != 0) | (places == 0)
    waits = np.zeros(len(seats), int)
    for seat in range(playtest.seats):
        own = np.flatnonzero(seats == seat)
        waits[own[1:]] = (np.diff(own) - 1) * (np.diff(choices.game_of[own]) == 0)
    turns, longest = np.add.reduceat(is_new_turn, choices.starts, dtype=int), np.maximum.reduceat(waits, choices.starts)
    made, taken, waited = (_mean(each, tail) for each in (choices.lengths, turns, longest))
    assert made is not None
    is_alone = playtest.seats == 1
    return Pace(made, None if is_alone else taken, None if is_alone else waited, seconds, stretched(made, seconds / 60))


def _calibration(choices: Choices, chances: Array, tail: float) -> Iterator[Calibration]:
    """The positions of one game share its result, so the games are the trials."""
    tenths, won = np.rint(10 * chances).astype(int), choices.results[choices.game_of]
    games = np.broadcast_to(choices.game_of[:, None], chances.shape)
    for tenth in np.unique(tenths).tolist():
        is_in = tenths == tenth
        counts, wins = (np.bincount(games[is_in], each) for each in (None, won[is_in]))
        if (trials := np.count_nonzero(counts)) >= _FEWEST_GAMES:
            mean = float(wins.sum() / counts.sum())
            error = float(np.hypot(np.linalg.norm(wins - mean * counts) / counts.sum(), 1 / trials))
            margin = student_quantile(trials - 1, tail) * error
            yield Calibration(
                float(chances[is_in].mean()), clipped(Estimate(mean, mean - margin, mean + margin)), int(counts.sum())
            )


def _miscalibration(choices: Choices, chances: Array, tail: float) -> Iterator[str]:
    for each in _calibration(choices, chances, tail / 11):
        if not each.won.low - _OFF <= each.chance <= each.won.high + _OFF:
            yield (
                f"The chances are not to be trusted: of the positions given {each.chance:.0%}, "
                f"{each.won.mean:.0%} were won. More --games may mend that."
            )
            return


def _curves(choices: Choices, outcome: Array, is_settled: Array) -> list[ChanceCurve]:
    times = np.rint(np.linspace(0, 1, _POINTS) * (choices.lengths[is_settled, None] - 1)).astype(int)
    curves = outcome[choices.starts[is_settled, None] + times]
    if not len(curves):
        return []
    low, middle, high = np.quantile(curves, [0.1, 0.5, 0.9], axis=0).tolist()
    return [
        ChanceCurve(time, *each)
        for time, *each in zip(np.linspace(0, 1, _POINTS).tolist(), middle, low, high, strict=True)
    ]
