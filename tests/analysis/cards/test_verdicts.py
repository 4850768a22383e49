"""What is said of a card follows from its peers, and intervals cover the luck of learning."""

from math import sqrt

import numpy as np
import pytest

from kibitz.analysis.cards.trials import Trials, bars_of
from kibitz.analysis.cards.verdicts import Standing, judge
from kibitz.analysis.stats.luck_of_learning import Figure, Measured, Pooled, pooled


def verdicts(*cards):
    """Each is a kind, a cost, how often it is taken, its worth, and perhaps the harm of having to take it."""
    everyone = [
        Standing(number, kind, cost, taken, Pooled(worth, 0.05, 30), Pooled(harm[0], 0.05, 30) if harm else None)
        for number, (kind, cost, taken, worth, *harm) in enumerate(cards)
    ]
    return [judge(each, everyone, 0.025 / len(cards)).verdict for each in everyone]


CURVE = [(None, cost, 0.9, 0.3 * cost) for cost in (1, 2, 3, 4, 5, 6)]
TRADES = [("trade", cost, 0.5, 0.05, 0.0) for cost in (2, 2, 3, 4, 4, 5)]


def test_a_dear_card_may_be_worth_much_and_a_cheap_one_may_not():
    assert verdicts(*CURVE, (None, 6, 0.9, 1.8), (None, 2, 0.9, 1.8)) == ["fine"] * 7 + ["strong"]


def test_a_card_that_nobody_misses_is_weak_where_its_peers_are_missed():
    assert verdicts(*CURVE, (None, 4, 0.9, 0.0))[-1] == "weak"


def test_a_card_is_judged_within_its_own_faction():
    worths, decks = [0.4] * 5 + [1.0] * 6, [range(6), range(6, 12)]
    everyone = [
        Standing(at, None, 3, 0.9, Pooled(worth, 0.05, 30), None, frozenset(decks[at < 6]))
        for at, worth in enumerate([1.0, *worths])
    ]
    assert [judge(each, everyone, 0.002).verdict for each in everyone] == ["strong"] + ["fine"] * 11


def test_two_bars_that_leave_no_option_make_no_combo():
    trials, games = object.__new__(Trials), np.arange(1000)
    trials._for_score, trials.free = False, (games % 10 < 8) * 1.0
    trials._known = dict(zip(bars_of(1, 2), [(games % 10 < 3) * 1.0, trials.free, trials.free], strict=True))
    assert trials.together(1, 2, games).mean == 0


def test_staples_are_no_fault():
    staples = [
        ("land", 2, 0.5, 0.05),
        ("land", 5, 0.8, 0.5),
        ("land", 8, 1, 2.4),
        ("money", 3, 1, 1.3),
        ("money", 6, 1, 1),
    ]
    assert verdicts(*staples, *TRADES, ("trade", 5, 1, 1.1)) == ["fine"] * 11 + ["strong"]


def test_with_no_kinds_the_dearest_card_by_far_may_be_a_staple():
    assert verdicts(*[(None, *each[1:]) for each in TRADES], (None, 8, 1, 2.4))[-1] == "unclear"


def test_a_cheap_card_that_outshines_the_few_dearer_ones_of_its_kind_is_strong():
    assert verdicts(*TRADES, ("relic", 2, 1, 1.5), ("relic", 5, 0.4, 0.1))[-2] == "strong"


@pytest.mark.parametrize(
    ("cost", "harm", "verdict"), [(3, 0.6, "weak"), (3, 0.0, "fine"), (3, -0.6, "unclear"), (0, 0.6, "fine")]
)
def test_a_card_that_is_never_taken_is_dead_only_if_taking_it_hurts(cost, harm, verdict):
    assert verdicts(*TRADES, ("trade", cost, 0.0, 0.0, harm))[-1] == verdict


def test_it_is_not_dead_if_the_first_chance_is_a_bad_time_for_its_peers_too():
    assert verdicts(*[(*each[:4], 0.6) for each in TRADES], ("trade", 3, 0.0, 0.0, 0.6))[-1] == "fine"


@pytest.mark.parametrize("of_learning", [0.0, 0.1, 0.3])
def test_intervals_hold_for_all_cards_at_once_however_far_learners_differ(of_learning):
    random, runs, cards, of_play, misses = np.random.default_rng(1), 400, 16, 0.08, 0
    for _ in range(runs):
        means = random.normal(0, sqrt(of_learning**2 + of_play**2), (cards, 3))
        figures = [Figure([Measured(mean, of_play**2) for mean in each], 0.5) for each in means.tolist()]
        estimates = [each.estimate(0.025 / cards) for each in pooled(figures)]
        misses += any(not each.low <= 0 <= each.high for each in estimates)
    assert misses / runs <= 0.05 + 3 * sqrt(0.05 * 0.95 / runs)
    # Nor are they wide for nothing.
    assert estimates[0].high < 7 * sqrt((of_learning**2 + of_play**2) / 3)
