"""`routes` tells a circle of ways to win from one that is simply best."""

import kibitz
from kibitz.report.topics import charts_of, sheets_of
from tests.analysis.cards.toys import WAYS, Ways


def test_three_ways_that_beat_each_other_are_three_routes():
    result = kibitz.routes(Ways, effort=0.05)

    assert sorted(each.takes for each in result.routes) == sorted([way] for way in WAYS)
    assert result.dominant is None
    way_of = {each.name: WAYS.index(each.takes[0]) for each in result.routes}
    for each in result.matchups:
        assert each.win.low > 0.5 if way_of[each.opponent] == (way_of[each.route] + 1) % 3 else each.win.high < 0.5
    assert len(sheets_of(result)[1].rows) == len(result.matchups) == 6
    assert charts_of(result)[0].to_dict()


def test_one_that_is_made_best_dominates():
    result = kibitz.routes(Ways, effort=0.03, set={"army_is_best": True})

    assert (result.routes[0].takes, result.dominant) == (["army"], result.routes[0].name)
    assert len(result.routes) > 1
