"""A game of many deals is learned from its running score."""

import numpy as np
import pytest

import kibitz
from kibitz.engine.training import running_score, schedule
from kibitz.engine.training.running_score import RunningScore
from tests.engine.training import toys


def test_the_score_is_told_from_what_only_goes_with_it():
    random = np.random.default_rng(0)
    views = random.normal(size=(400, 30))
    views[:, 7] = views[:, 2] - views[:, 5] + random.normal(size=400)
    leads = 3 * views[:, 2] - 3 * views[:, 5] + 10

    weights = running_score._few_that_explain(views, leads, 4)

    assert weights == pytest.approx({7: 0, 2: 3, 5: -3}, abs=1e-6)
    assert running_score._few_that_explain(views, leads + random.normal(0, 5, 400), 4) == {}


def test_it_finds_the_score_and_learns_more_with_it_than_without(monkeypatch):
    found, fit = [], RunningScore.fit
    monkeypatch.setattr(RunningScore, "fit", lambda self, inputs: found.append(self) or fit(self, inputs))

    helped = kibitz.learn(toys.ManyDeals, effort=0.02).against[0].score
    monkeypatch.setattr(schedule, "GAIN_WEIGHT", 0.0)
    alone = kibitz.learn(toys.ManyDeals, effort=0.02).against[0].score

    assert found[0].weights == pytest.approx({"points[me]": 1, "points[+1]": -1}, abs=0.1)
    assert helped.low > alone.high
