"""What the rollouts of one game say: who led at each decision, and how much the choice mattered."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from kibitz.engine.core.decision_log import Decision, Watched
from kibitz.rules.game import ALL_LOSE, ALL_WIN
from kibitz.rules.referee import LOWEST_WINS
from kibitz.rules.seat_layout import Seating

Array: TypeAlias = Any

# An estimate often lands on the threshold itself, and rounding must not put it below.
_SLACK = 1e-9
# For a standard normal Z: the mean of √max(Z, 0), over the mean of exp(-Z² / 2).
_ROOT_OF_NOISE = math.gamma(0.75) / (2**0.25 * math.sqrt(math.pi))


@dataclass(frozen=True, slots=True)
class Scale:
    """Turns standings into ranks of sides, and ranks into estimates from 0 to 1."""

    seating: Seating
    is_cooperative: bool  # then there is one side, whose rank is 1 for a win and 2 for a loss
    is_legacy: bool

    @property
    def last(self) -> int:
        return 2 if self.is_cooperative else len(self.seating.sides)

    @property
    def threshold(self) -> float:
        return (1 + (self.last - 2) / (self.last - 1)) / 2

    def side_of(self, seats: Array) -> Array:
        sides = np.zeros(self.seating.players, int)
        for index, side in enumerate(() if self.is_cooperative else self.seating.sides):
            sides[list(side)] = index
        return sides[seats]

    def ranks(self, standings: Array) -> Array:
        """The last axis goes from seats to sides. A standing of 0 is a game that all have lost."""
        if self.is_cooperative:
            return np.where(standings[..., :1] == 1, 1.0, 2.0)
        if self.seating.teams:
            best = np.stack([standings[..., list(team)].min(-1) for team in self.seating.teams], -1)
            ahead = (best[..., None, :] < best[..., None]).sum(-1)
            standings = np.where(best > 1, np.maximum(ahead + 1, 2), best)
        return np.where(standings == 0, self.last, standings)

    def final_ranks(self, game: Watched) -> list[int]:
        if game.winners in (ALL_WIN, ALL_LOSE):
            return [int(rank) for rank in self.ranks(np.array(game.scores))]
        sign = -1 if game.terms & LOWEST_WINS else 1
        keys = [(1, 0.0) if game.winners >> seat & 1 else (0, sign * score) for seat, score in enumerate(game.scores)]
        standings = [1 if key[0] else max(1 + sum(other > key for other in keys), 2) for key in keys]
        return [int(rank) for rank in self.ranks(np.array(standings))]

    def scaled(self, rank: Array) -> Array:
        return (self.last - rank) / (self.last - 1)


class Leads:
    """The options of all the decisions lie end to end along the first axis of its arrays.

    A discarded rollout counts for nothing, and a mean of no rollouts is NaN. Use it with NumPy's warnings off.
    """

    def __init__(self, decisions: Sequence[Decision], scale: Scale) -> None:
        self._scale = scale
        standings = np.concatenate([decision.standings for decision in decisions])
        self._counts = np.array([decision.options for decision in decisions])
        self._starts = np.cumsum(self._counts) - self._counts
        self._sound = ~np.isnan(standings[:, :, 0])
        self._ranks = np.where(self._sound[:, :, None], scale.ranks(standings), 0.0)
        choosers = np.repeat(scale.side_of([decision.seat for decision in decisions]), self._counts)
        rows = np.arange(len(standings))
        self._own = self._ranks[rows, :, choosers]
        played = self._sound.sum(1)[:, None]
        estimates = present = scale.scaled(self._ranks.sum(1) / played)
        if scale.is_legacy:
            estimates = scale.scaled(played / (self._sound[:, :, None] / np.maximum(self._ranks, 1)).sum(1))
        self._own_estimates = estimates[rows, choosers]
        chosen = self._starts + [decision.chosen for decision in decisions]
        self.history, self._present_history = estimates[chosen], present[chosen]

    def spread(self) -> float:
        return float(np.mean(self._greatest(self._own_estimates) + self._greatest(-self._own_estimates)))

    def drama_and_security(self, winners: list[int], *, on_present_scale: bool = False) -> tuple[float, float]:
        deficits = self._scale.threshold - (self._present_history if on_present_scale else self.history)[:, winners]
        behind = deficits > _SLACK
        roots = np.sqrt(deficits * behind).sum(0) / np.maximum(behind.sum(0), 1)
        return float(roots.mean()), 1 - float(behind.mean())

    def corrected_spread(self) -> float:
        """Each rollout in turn measures the gap between the options that the other rollouts put first and last."""
        others = (self._own.sum(1)[:, None] - self._own) / (self._sound.sum(1)[:, None] - self._sound)

        def held_out(merit: Array) -> Array:
            picked = self._is_greatest(merit) & self._sound
            return np.add.reduceat(self._own * picked, self._starts) / np.add.reduceat(picked, self._starts, dtype=int)

        gaps = held_out(others) - held_out(-others)
        measured = np.maximum((~np.isnan(gaps)).sum(1), 1)
        return float(np.mean(np.nansum(gaps, 1) / measured)) / (self._scale.last - 1)

    def corrected_history(self) -> tuple[Array, Array]:
        """By decision and side: the lead, and the chance of coming first.

        The option that was played looked best partly by luck. Here each rollout in turn measures the option that the
        other rollouts put first.
        """
        others = (self._own.sum(1)[:, None] - self._own) / (self._sound.sum(1)[:, None] - self._sound)
        is_unknown = np.repeat(np.isnan(self._greatest(others)), self._counts, axis=0)
        picked = (self._is_greatest(-others) | is_unknown) & self._sound
        weights = picked / np.repeat(np.maximum(np.add.reduceat(picked, self._starts, dtype=int), 1), self._counts, 0)
        total = np.add.reduceat(weights.sum(1), self._starts)[:, None]

        def mean(values: Array) -> Array:
            return np.add.reduceat(np.einsum("or,ors->os", weights, values), self._starts) / total

        is_first = self._ranks == 1
        chances = mean(is_first / np.maximum(is_first.sum(2, keepdims=True), 1))
        return np.where(total > 0, self._scale.scaled(mean(self._ranks)), self._present_history), np.nan_to_num(chances)

    def corrected_drama(self, winners: list[int]) -> float:
        """One half of the rollouts finds where a winner trails, and the other half measures by how much."""
        deficits = (self._scale.threshold - self._scale.scaled(self._ranks[:, :, winners])) * self._sound[:, :, None]
        played = self._sound.sum(1)[:, None]
        variance = np.maximum((deficits**2).sum(1) - deficits.sum(1) ** 2 / played, 0) / np.maximum(played - 1, 1)
        middle, total = self._sound.shape[1] // 2, 0.0
        halves = slice(middle), slice(middle, None)
        for finding, measuring in (halves, halves[::-1]):
            # The option that was played was picked for its luck in both halves, so the finding half picks afresh.
            best = self._is_greatest(-self._own[:, finding].sum(1) / self._sound[:, finding].sum(1))
            rows = np.minimum.reduceat(np.where(best, np.arange(len(best)), len(best) - 1), self._starts)
            found = deficits[rows, finding].sum(1) / self._sound[rows, finding].sum(1)[:, None]
            count = self._sound[rows, measuring].sum(1)[:, None]
            behind = (found > _SLACK) & (count > 0) & best[rows, None]
            figures = [np.sqrt(found), found, deficits[rows, measuring].sum(1) / count, variance[rows] / count]
            sums = np.where(behind, figures, 0.0).sum(1).T.tolist()
            total += sum(_drama(times, *each) for times, each in zip(behind.sum(0).tolist(), sums, strict=True))
        return total / (2 * len(winners))

    def _greatest(self, values: Array) -> Array:
        return np.fmax.reduceat(values, self._starts)

    def _is_greatest(self, values: Array) -> Array:
        return values == np.repeat(self._greatest(values), self._counts, axis=0)


def _drama(times: int, roots: float, found: float, measured: float, variance: float) -> float:
    """From sums over the `times` decisions at which the winner was found to trail."""
    if not times:
        return 0.0
    deficit, error = measured / times, math.sqrt(variance) / times
    root = math.sqrt(deficit) if deficit > _SLACK else 0.0
    if error > _SLACK:
        # Noise about a deficit of 0 has a root too. This takes off as much on average, and fades where all is clear.
        root -= _ROOT_OF_NOISE * math.sqrt(error) * math.exp(-((deficit / error) ** 2) / 2)
    # Drama is a mean of roots, which is less than the root of the mean by this factor.
    return root * roots / math.sqrt(found * times)
