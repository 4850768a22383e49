"""Which option is too strong? docs/impact.md says why the figures are what they are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from kibitz.analysis.runs.study import Study
from kibitz.analysis.stats.distributions import normal_quantile
from kibitz.analysis.stats.estimates import Estimate, negated
from kibitz.engine.core.batches import Run
from kibitz.engine.core.impact_sums import ImpactSums
from kibitz.engine.impact import offer_log
from kibitz.engine.impact.figures import PASSED, TAKEN, OptionSums, sums_in
from kibitz.rules.phrases import natural_order

STRONG, WEAK = "strong", "weak"
_GAP_IN_WINS = 0.005  # what an option must be ahead of its rivals by, to stand out
_GAP_IN_SCORES = 0.01  # of their standard deviation, as that is of an even game's wins
_ALWAYS = 0.99  # of the times that its question is asked
_FINEST_SCORES = 1e-9  # the sums lose the squares of smaller differences


@dataclass(frozen=True, slots=True)
class Effect(Estimate):
    """`mean` is `taken` less `passed`. Each of those stands for all of the option's offers."""

    taken: float
    passed: float


@dataclass(frozen=True, slots=True)
class OptionImpact:
    ask: str | None
    option: str
    offered: int  # decisions, in the finished games
    taken: int
    forced: int  # those offers that held nothing else
    win: Effect | None  # None unless chance has both taken it and passed it over
    score: Effect | None
    verdict: str | None  # STRONG or WEAK, if it stands out among the question's options


@dataclass(frozen=True, slots=True)
class Impact:
    measure: str  # "win" or "score": what the order and the verdicts go by
    tested: int  # the intervals of this many options hold all at once
    trials: int
    spoilt_trials: int
    untried_seats: list[int]  # whose strategies' picks could not be tried otherwise
    left_out: list[str | None]  # questions with too many options
    options: list[OptionImpact]  # question by question, the best first

    def effect(self, option: OptionImpact) -> Effect | None:
        return option.win if self.measure == "win" else option.score


def impact_of(study: Study, run: Run) -> Impact:
    totals, sums = run.totals, run.totals.impact or ImpactSums()
    rows = [
        (ask, option, fields)
        for ask in sorted(sums.rows, key=_question_order)
        for option, row in sums.rows[ask].items()
        if (fields := sums_in(row)).offered
    ]
    tested = sum(fields.measured > 0 for _, _, fields in rows)
    z = normal_quantile(study.plan.tail / max(tested, 1))
    has_scores = totals.cooperative < totals.finished and _fit_the_sums(sums.lowest, sums.highest)
    options = [
        OptionImpact(
            ask,
            option,
            offered=round(fields.offered),
            taken=round(fields.taken),
            forced=round(fields.forced),
            win=_effect(fields, "wins", 0.0, 1.0, z),
            score=_effect(fields, "scores", sums.lowest, sums.highest, z) if has_scores else None,
            verdict=None,
        )
        for ask, option, fields in rows
    ]
    wins_say_nothing = totals.shared_by_all == totals.finished and all(
        abs(each.win.mean) < 1e-12 for each in options if each.win
    )
    agents = [study.setup.agents[index] for index in run.lineup]
    impact = Impact(
        measure="score" if wins_say_nothing and (has_scores or len(study.seating.sides) == 1) else "win",
        tested=tested,
        trials=sums.trials,
        spoilt_trials=sums.spoilt_trials,
        untried_seats=[seat for seat, agent in enumerate(agents) if agent.answer and any(each.aim for each in agents)],
        left_out=sorted(sums.crowded, key=_question_order),
        options=[],
    )
    by_question: dict[str | None, list[OptionImpact]] = {}
    for option in options:
        by_question.setdefault(option.ask, []).append(option)
    is_reversed = impact.measure == "score" and study.seating.lowest_wins
    gap = _GAP_IN_WINS if impact.measure == "win" else _GAP_IN_SCORES * study.score(totals, 0).sd
    judged = [_judged(rivals, list(map(impact.effect, rivals)), is_reversed, gap) for rivals in by_question.values()]
    return replace(impact, options=[option for rivals in judged for option in rivals])


def _question_order(ask: str | None) -> tuple[bool, Any, str]:
    return ask is not None, natural_order(ask or ""), ask or ""


def _fit_the_sums(lowest: float, highest: float) -> bool:
    return max(-lowest, highest) <= offer_log.LARGEST_SCORE and not 0 < highest - lowest < _FINEST_SCORES


def _effect(sums: OptionSums, outcome: str, lowest: float, highest: float, z: float) -> Effect | None:
    """The difference of two weighted means. Games are independent, and the offers within one are not."""
    weights = list(sums.weights)
    if not all(weights):
        return None
    means = [min(max(getattr(sums, outcome)[pick] / weights[pick], lowest), highest) for pick in (TAKEN, PASSED)]
    # How far one game's figures move the difference.
    slopes = {
        (outcome, TAKEN): 1 / weights[TAKEN],
        ("weights", TAKEN): -means[TAKEN] / weights[TAKEN],
        (outcome, PASSED): -1 / weights[PASSED],
        ("weights", PASSED): means[PASSED] / weights[PASSED],
    }
    variance = max(math.fsum(slopes[a] * slopes[b] * sums.product(a, b) for a in slopes for b in slopes), 0.0)
    thinness, lost = [], []
    for pick, weight in enumerate(weights):
        # Offers at long odds may not have shown this side at all yet. What they hold could be anything.
        unseen = max(sums.unseen[pick], 0.0) / sums.measured**2
        variance += unseen * max(highest - means[pick], means[pick] - lowest) ** 2
        thinness.append(z * z / 2 * sums.product(("weights", pick), ("weights", pick)) / weight**2)
        lost.append(sums.lost[pick] / (sums.lost[pick] + weight))

    def margin(*room: float) -> float:
        """As in Wilson's interval, few games that agree do not rule out others that differ."""
        shift = thinness[0] * room[0] + thinness[1] * room[1]
        return shift + math.sqrt(shift * shift + z * z * variance) + lost[0] * room[0] + lost[1] * room[1]

    mean, span = means[0] - means[1], highest - lowest
    low = max(mean - margin(means[0] - lowest, highest - means[1]), -span)
    high = min(mean + margin(highest - means[0], means[1] - lowest), span)
    return Effect(mean, low, high, *means)


def _judged(
    rivals: list[OptionImpact], effects: list[Effect | None], is_reversed: bool, gap: float
) -> list[OptionImpact]:
    """One question's options, the best first, with their verdicts."""
    gains = [None if each is None else negated(each) if is_reversed else each for each in effects]
    offers = [option.offered - option.forced for option in rivals]
    strong = _clear_of_most(gains, offers, gap) - _fallbacks(rivals, gains)
    weak = _clear_of_most([None if each is None else negated(each) for each in gains], offers, gap)

    def order(index: int) -> tuple[float, Any, str]:
        gain, name = gains[index], rivals[index].option
        return math.inf if gain is None else -gain.mean, natural_order(name), name

    return [
        replace(rivals[index], verdict=STRONG if index in strong else WEAK if index in weak else None)
        for index in sorted(range(len(rivals)), key=order)
    ]


def _fallbacks(rivals: Sequence[OptionImpact], gains: Sequence[Estimate | None]) -> set[int]:
    """To pass is not strong, nor to take what is always to be had while better can be. It only beats bad options."""
    asked, best = sum(each.taken for each in rivals), max((each.low for each in gains if each), default=0.0)
    is_market = 2 * sum(each.offered < _ALWAYS * asked for each in rivals) > len(rivals)
    return {
        index
        for index, (option, gain) in enumerate(zip(rivals, gains, strict=True))
        if option.option == "None" or (is_market and option.offered >= _ALWAYS * asked and gain and gain.high < best)
    }


def _clear_of_most(gains: Sequence[Estimate | None], offers: Sequence[int], gap: float) -> set[int]:
    """Those whose intervals lie above 0, and a gap above those of most others.

    Lying above 0 is not enough: ten equal cards all do, if the other option is to pass. A rarer rival has a smaller
    vote, or a crowd of rare options with wide intervals would hide everything. If all are rare, 0 has the casting vote.
    """
    candidates = [(index, gain.low - gap) for index, gain in enumerate(gains) if gain is not None and gain.low > 0]
    if not candidates:
        return set()
    import numpy as np

    highs = np.array([math.inf if gain is None else gain.high for gain in gains])
    counts = np.where(np.isfinite(highs), offers, 0)

    def is_clear(index: int, low: float) -> bool:
        votes = np.minimum(counts / offers[index], 1) ** 2
        votes[index] = 0
        casting_vote = max(1 - votes.sum(), 0)
        return bool(2 * (votes[highs < low].sum() + casting_vote * (low > 0)) > votes.sum() + casting_vote)

    return {index for index, low in candidates if is_clear(index, low)}
