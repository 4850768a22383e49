"""The difference between two runs on the same dice and deals. docs/changing-rules.md gives the method.

Both runs are cut into the same slices of games. Luck that they share cancels within each slice, and the slices are
independent, so their differences give an honest interval. The cuts depend on the number of games alone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from sys import float_info

from kibitz.analysis.runs.roles import role_sums
from kibitz.analysis.stats.distributions import normal_quantile, student_quantile
from kibitz.analysis.stats.estimates import FEW_GAMES, Estimate
from kibitz.analysis.variants.figures import ROLE, Figure, every_figure, role_figure
from kibitz.engine.core.totals import Totals

SLICES = 64


@dataclass(frozen=True, slots=True)
class Slice:
    finished: int
    means: dict[Figure, float]
    # Each one's win share and holders. What is known of a tally that proves to name no role depends on the batches.
    roles: dict[Figure, tuple[float, int]] = field(compare=False)


@dataclass(frozen=True, slots=True)
class Sliced:
    totals: Totals
    slices: Sequence[Slice]


def cuts_between(first: int, stop: int) -> list[int]:
    count = min(SLICES, stop - first)
    return [first + (stop - first) * place // count for place in range(count)]


def slice_of(totals: Totals) -> Slice:
    figures = every_figure(totals) if totals.finished else []
    held = {role_figure(name, key): each for name, keys in role_sums(totals).items() for key, each in keys.items()}
    roles = {figure: (float(each.wins / each.seats), each.seats) for figure, each in held.items()}
    return Slice(totals.finished, {figure: figure.mean(totals) for figure in figures}, roles)


def difference(figure: Figure, old: Sliced, new: Sliced, tail: float) -> Estimate:
    """The new mean less the old."""
    before, after = figure.mean(old.totals), figure.mean(new.totals)
    mean = _finite(after - before)
    pairs = zip(_pulls(figure, old, before), _pulls(figure, new, after), strict=True)
    pulls = [theirs - ours for ours, theirs in pairs]
    size, freedom = math.hypot(*pulls), max(len(pulls) - 1, 1)
    error = student_quantile(freedom, tail) * size * math.sqrt(len(pulls) / freedom)
    lean = size * math.fsum((pull / size) ** 3 for pull in pulls) if 0 < size < math.inf else 0.0
    z_squared, games = normal_quantile(tail) ** 2, min(figure.weight(old.totals), figure.weight(new.totals))
    # However well the games agreed, about this many in as many again might not.
    unseen = z_squared / games * (1.0 if figure.is_share else _step(figure, old.totals, new.totals, mean))

    def margin(reach: float) -> float:
        shift = z_squared / 2 * max(reach, 0.0)
        return max(shift + math.hypot(shift, error), unseen)

    most = 1.0 if figure.is_share else float_info.max
    return Estimate(mean, max(mean - margin(-lean), -most), min(mean + margin(lean), most))


def _pulls(figure: Figure, run: Sliced, mean: float) -> list[float]:
    """How far each slice draws the run's mean its way. Unfinished games have no weight."""
    parts = [
        each.roles.get(figure, (0.0, 0)) if figure.kind == ROLE else (each.means.get(figure, 0.0), each.finished)
        for each in run.slices
    ]
    total = figure.weight(run.totals)
    return [_finite(own - mean) * (weight / total) for own, weight in parts]


def _step(figure: Figure, old: Totals, new: Totals, change: float) -> float:
    """By about how much a game differs, if it differs at all."""
    if step := max(_unrelated(figure, old), _unrelated(figure, new)):
        return max(step, abs(change))
    return max(abs(change), 1.0, abs(figure.mean(old)) * (old.finished < FEW_GAMES))


def _unrelated(figure: Figure, totals: Totals) -> float:
    """The root of E d⁴ / E d², for the difference d of two unrelated games. For a figure of two values, their gap."""
    mean, bars = figure.mean(totals), figure.histogram(totals)
    if len(bars) == 1:
        return 0.0
    scale = max(abs(value / 2 - mean / 2) for value, _ in bars) or 1.0
    second, fourth = (
        math.fsum(games * ((value / 2 - mean / 2) / scale) ** power for value, games in bars) / totals.finished
        for power in (2, 4)
    )
    return _finite(2 * scale * math.sqrt(fourth / second + 3 * second))


def _finite(number: float) -> float:
    return max(min(number, float_info.max), -float_info.max)
