"""Whether a card is worth too much or too little for its kind and its cost. All figures are in log-odds."""

import math
from collections.abc import Sequence
from itertools import combinations
from statistics import median
from typing import NamedTuple

from kibitz.analysis.cards.results import COMBO, FINE, MUCH, STAPLE, STRONG, UNCLEAR, WEAK
from kibitz.analysis.stats.estimates import Estimate
from kibitz.analysis.stats.luck_of_learning import Pooled

SELDOM = 0.25  # of the games in which it is on offer
_LITTLE = MUCH / 4
_SPREADS = 2.5  # of its peers, by which a strong card stands out
_FEWEST_PEERS, _MOST_PEERS = 3, 80
_FAR_DEARER = 1.25


class Standing(NamedTuple):
    """What is known of one card."""

    subject: int
    kind: str | None
    cost: float | None
    taken: float
    worth: Pooled
    harm: Pooled | None  # of having to take it
    strangers: frozenset[int] = frozenset()  # the cards that a seat hardly ever meets in a game with it


class Judgement(NamedTuple):
    expected: float
    excess: Estimate
    verdict: str
    reason: str
    is_staple: bool = False


def judge(card: Standing, everyone: Sequence[Standing], tail: float) -> Judgement:
    """`tail` allows for the number of cards."""
    others = [each for each in everyone if each.subject != card.subject]
    peers = [each for each in others if each.kind == card.kind]
    expected, error, spread = _expectation(card, peers if len(peers) >= _FEWEST_PEERS else others)
    excess, worth = card.worth.less(expected, error).estimate(tail), card.worth.estimate(tail)
    much = max(MUCH, _SPREADS * spread)

    def verdict(name: str, reason: str, is_staple: bool = False) -> Judgement:
        return Judgement(expected, excess, name, reason, is_staple)

    if excess.mean > much and _is_staple(card, peers):
        if len(peers) >= _FEWEST_PEERS:
            return verdict(UNCLEAR, "much needed, but no card like it costs as much: a staple, or too strong", True)
        return verdict(FINE, STAPLE, True)
    if excess.mean > much and excess.low > _LITTLE:
        return verdict(STRONG, "worth far more than others of its kind and cost")
    if card.harm is not None and card.harm.estimate(tail).high < -_LITTLE:
        return verdict(UNCLEAR, "the players overlook it: a seat that must take it does better")
    is_idle = card.taken < SELDOM and worth.mean < _LITTLE
    if is_idle and card.harm is not None:
        if card.cost == 0 and any(each.cost for each in others):
            return verdict(FINE, "free and seldom taken, as a starting card or a penalty is")
        if card.harm.less(*_usual_harm(card, peers)).estimate(tail).low > _LITTLE / 2:
            return verdict(WEAK, "dead: good players pass it over, and a seat that must take it does worse")
    if excess.high < 0 and worth.mean < expected / 3 and expected > 2 * _LITTLE:
        return verdict(WEAK, "a seat hardly misses it, unlike others of its kind and cost")
    if is_idle and (card.harm is None or card.harm.mean - _usual_harm(card, peers)[0] > 2 * _LITTLE):
        return verdict(UNCLEAR, "seldom taken, but not shown to be bad")
    if excess.mean > MUCH or excess.high > much + MUCH:
        return verdict(UNCLEAR, "it may be too strong, but that is not shown")
    if worth.mean < expected / 3 and expected > 2 * _LITTLE:
        return verdict(UNCLEAR, "it may be too weak, but that is not shown")
    return verdict(FINE, "worth about what others of its kind and cost are")


def _is_staple(card: Standing, peers: Sequence[Standing]) -> bool:
    """Where it has few peers, only a cheap card that puts the dearer ones in the shade is more than needed."""
    dearer = [each for each in peers if card.cost is None or each.cost is None or each.cost * _FAR_DEARER >= card.cost]
    if len(peers) >= _FEWEST_PEERS:
        return not dearer
    return not dearer or any(each.worth.mean > card.worth.mean / 4 for each in dearer)


def _usual_harm(card: Standing, peers: Sequence[Standing]) -> tuple[float, float]:
    """The first chance may be a bad time to take any card, even one that is liked."""
    liked = min(SELDOM, max((each.taken for each in peers), default=0) / 2)
    harms = [each.harm for each in peers if each.harm is not None and each.taken >= liked > 0]
    if not harms:
        return 0.0, 0.0
    # Of two in the middle, a card that is taken now and then gets the benefit of the doubt.
    usual = sorted(harms)[(len(harms) - (card.taken < SELDOM / 5)) // 2]
    return (usual.mean, usual.error / math.sqrt(len(harms))) if usual.mean > 0 else (0.0, 0.0)


def _expectation(card: Standing, peers: Sequence[Standing]) -> tuple[float, float, float]:
    """At its cost, with its error and the peers' spread about it. The line is Theil and Sen's, which ignores a few."""
    if not peers:
        return 0.0, 0.0, 0.0
    priced = [(each.cost, each.worth.mean) for each in peers if each.cost is not None]
    priced = priced[:: len(priced) // _MOST_PEERS + 1]
    slopes = [(one - other) / (at - there) for (at, one), (there, other) in combinations(priced, 2) if at != there]
    slope = max(median(slopes), 0.0) if slopes else 0.0

    def at_our_cost(each: Standing) -> float:
        return each.worth.mean + (0.0 if card.cost is None or each.cost is None else slope * (card.cost - each.cost))

    # A faction with one great card misses its others less, so each is judged within its own deck.
    company = [each for each in peers if each.subject not in card.strangers]
    peers = company if len(company) > _FEWEST_PEERS else peers
    worths = list(map(at_our_cost, peers))
    middle = median(worths)
    spread = 1.48 * median(abs(each - middle) for each in worths)
    error = 1.25 * max(spread, median(each.worth.error for each in peers)) / math.sqrt(len(peers))
    return max(middle, 0.0), error, spread * (len(peers) >= _FEWEST_PEERS)


def judge_pair(together: Estimate, worths: Sequence[float]) -> str:
    if together.low > _LITTLE and together.mean > max(MUCH, min(worths) / 3):
        return COMBO
    return FINE if together.high < MUCH else UNCLEAR
