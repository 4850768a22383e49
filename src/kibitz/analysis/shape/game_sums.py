"""Running sums over watched games. Games are added one by one, so the size of a round cannot show in a result."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from kibitz.analysis.shape.leads import Array, Leads, Scale
from kibitz.analysis.shape.results import LeadHistory, LeadPoint, MeanLead, OptionsAt
from kibitz.analysis.stats.distributions import student_quantile
from kibitz.engine.core.decision_log import Watched
from kibitz.engine.core.series import Series

MOST_DECISIONS = 1000  # in the chart of options
MOST_HISTORIES = 40
MOST_POINTS = 120  # in one history
_DECIDED, _ENOUGH_ROLLOUTS = 0.9, 30
_TIMES = np.linspace(0, 1, 21)


class OptionsRecord:
    def __init__(self) -> None:
        self.convergence = Series()
        self._options = np.zeros(MOST_DECISIONS, int)
        self._squares = np.zeros(MOST_DECISIONS)
        self._games = np.zeros(MOST_DECISIONS, int)

    def add(self, games: Sequence[Watched]) -> None:
        figures = []
        for game in games:
            if options := [decision.options for decision in game.decisions]:
                figures.append(0.5 - _slope(options) / 2)
                self._options[: len(options)] += options[:MOST_DECISIONS]
                self._squares[: len(options)] += np.square(options[:MOST_DECISIONS], dtype=float)
                self._games[: len(options)] += 1
        self.convergence.add(figures, [1] * len(figures))

    def by_decision(self, tail: float) -> list[OptionsAt]:
        found = []
        for index, games in enumerate(self._games[self._games > 0].tolist()):
            mean = int(self._options[index]) / games
            margin = float(_margin(mean, self._squares[index], games, tail))
            found.append(OptionsAt(index, games, mean, max(mean - margin, 1.0), mean + margin))
        return found


def _margin(mean: Array, squares: Array, games: int, tail: float) -> Array:
    """Half the width of Student's interval. One game tells nothing of the spread, and gets a whole unit each way."""
    if games == 1:
        return np.maximum(mean, 1.0)
    return student_quantile(games - 1, tail) * np.sqrt(np.maximum(squares / games - mean * mean, 0) / (games - 1))


def _slope(values: list[int]) -> float:
    """By least squares, against 0, 1, 2… A single value is flat."""
    count = len(values)
    moment = sum((2 * index - count + 1) * value for index, value in enumerate(values))
    return 6 * moment / (count**3 - count) if count > 1 else 0.0


class LeadCurves:
    """The mean lead through a game, by the final rank."""

    def __init__(self) -> None:
        self._curves: dict[int, Array] = defaultdict(lambda: np.zeros(len(_TIMES)))
        self._curve_squares: dict[int, Array] = defaultdict(lambda: np.zeros(len(_TIMES)))
        self._curve_games: Counter[int] = Counter()

    def add(self, game: Watched, numbers: Sequence[int], history: Array, ranks: list[int]) -> None:
        times = _TIMES * (len(game.decisions) - 1)
        curves: dict[int, Array] = defaultdict(float)
        for side, rank in enumerate(ranks):
            part = np.interp(times, numbers, history[:, side]) / ranks.count(rank)
            self._curves[rank] += part
            curves[rank] += part
        for rank, curve in curves.items():
            self._curve_squares[rank] += curve * curve
        self._curve_games.update(set(ranks))

    def mean_leads(self, tail: float) -> list[MeanLead]:
        found = []
        for rank, games in sorted(self._curve_games.items()):
            means = self._curves[rank] / games
            margins = _margin(means, self._curve_squares[rank], games, tail)
            lows, highs = np.maximum(means - margins, 0), np.minimum(means + margins, 1)
            found.append(MeanLead(rank, games, means.tolist(), lows.tolist(), highs.tolist()))
        return found


def _decided_at(chances: Array, window: int) -> float:
    """The part of the game before the winner's chance is high for good. Neighbours are pooled to outweigh noise."""
    sums = np.concatenate([np.cumsum(chances[::-1])[::-1], np.zeros(window)])
    pooled = (sums[: len(chances)] - sums[window:]) / np.minimum(np.arange(len(chances), 0, -1), window)
    return float(np.flatnonzero(pooled <= _DECIDED + 1e-9).max(initial=-1) + 1) / len(chances)


class LeadsRecord:
    def __init__(self, scale: Scale, rollouts: int) -> None:
        self._scale, self._can_correct = scale, rollouts > 1
        self.spread, self.drama, self.security = Series(), Series(), Series()
        self.corrected_spread, self.corrected_drama = Series(), Series()
        self.present_drama = Series() if scale.is_legacy else self.drama
        self.histories: list[LeadHistory] = []
        self.decided_at = Series()
        self.curves, self.corrected_curves = LeadCurves(), LeadCurves()
        self._window = -(-_ENOUGH_ROLLOUTS // rollouts)

    def add(self, games: Sequence[Watched]) -> None:
        figures: dict[Series, list[float]] = defaultdict(list)
        with np.errstate(invalid="ignore", divide="ignore"):
            for game in games:
                for series, figure in self._measure(game).items():
                    figures[series].append(figure)
        for series, values in figures.items():
            series.add(values, [1] * len(values))

    def _measure(self, game: Watched) -> dict[Series, float]:
        if not game.decisions:
            return {}
        numbers: Sequence[int] = range(len(game.decisions))
        leads = Leads(game.decisions, self._scale)
        if (is_blank := np.isnan(leads.history[:, 0])).any():
            # Where every rollout was discarded, nothing is known of the lead.
            if not (numbers := np.flatnonzero(~is_blank).tolist()):
                return {}
            leads = Leads([game.decisions[number] for number in numbers], self._scale)
        ranks = self._scale.final_ranks(game)
        corrected, chances = leads.corrected_history()
        self._chart(game, numbers, leads.history, corrected, ranks)
        figures = {self.spread: leads.spread()}
        if self._can_correct:
            figures[self.corrected_spread] = leads.corrected_spread()
        winners = [side for side, rank in enumerate(ranks) if rank == 1]
        if winners and not self._scale.is_cooperative:
            figures[self.drama], figures[self.security] = leads.drama_and_security(winners)
            figures[self.decided_at] = _decided_at(chances[:, winners].sum(1), self._window)
            if self._scale.is_legacy:
                figures[self.present_drama], _ = leads.drama_and_security(winners, on_present_scale=True)
            if self._can_correct:
                figures[self.corrected_drama] = leads.corrected_drama(winners)
        return figures

    def _chart(self, game: Watched, numbers: Sequence[int], history: Array, corrected: Array, ranks: list[int]) -> None:
        self.curves.add(game, numbers, history, ranks)
        self.corrected_curves.add(game, numbers, corrected, ranks)
        if len(self.histories) < MOST_HISTORIES:
            points = []
            for row in np.linspace(0, len(numbers) - 1, min(len(numbers), MOST_POINTS)).round().astype(int).tolist():
                made = game.decisions[numbers[row]]
                leads = history[row].tolist(), corrected[row].tolist()
                points.append(LeadPoint(numbers[row], made.seat, made.options, made.chosen, *leads))
            self.histories.append(LeadHistory(game.number, len(game.decisions), ranks, points))
