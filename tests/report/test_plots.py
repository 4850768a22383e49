"""What the charts hold, and the files that they go to."""

from itertools import pairwise
from xml.etree import ElementTree

import pytest

import kibitz
from kibitz.report.formats.charts.theme import spec_of
from kibitz.report.plots import charts_of, check_plot_path, save_plot, svg_of
from tests.analysis.report.toys import GOLF, GRAB, LEAP, LOADED, TEAMS

SMALL = {"games": 60, "seed": 1, "engine": "python"}


def rows_of(chart, field):
    """The first of the chart's tables that has this field."""
    return next(rows for rows in spec_of(chart)["datasets"].values() if rows and field in rows[0])


def words_in(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


RESULTS = {
    "simulate": lambda write: kibitz.simulate(write(LOADED), by="pips", **SMALL),
    "simulate teams": lambda write: kibitz.simulate(write(TEAMS), **SMALL),
    "simulate one game": lambda write: kibitz.simulate(write(GOLF), **SMALL | {"games": 1}),
    "compare": lambda write: kibitz.compare(write(GRAB), rotate=True, prior="jeffreys", **SMALL),
    "compare pairs": lambda write: kibitz.compare(write(GRAB), round_robin=True, sigma=20, **SMALL),
    "compare scores": lambda write: kibitz.compare(write(GOLF), **SMALL),
    "shape": lambda write: kibitz.shape(write(GRAB), rungs=["random", "keen"], **SMALL | {"games": 10}),
    "shape together": lambda write: kibitz.shape(write(LEAP), rungs=["random", "humble"], **SMALL | {"games": 10}),
    "shape by luck": lambda write: kibitz.shape(write(LOADED), **SMALL),
    "solve": lambda write: kibitz.solve(write(LEAP), regret="proud", distribution="decisions"),
    "dice": lambda write: kibitz.dice("d2000"),
    "dice comparison": lambda write: kibitz.dice("2d10>=11", games=100, seed=1),
    "dice constant": lambda write: kibitz.dice("3"),
    "draw": lambda write: kibitz.draw(deck=60, cards=7, want=["4>=1", "4>=1"]),
    "track": lambda write: kibitz.track(die="d6", throws=9, tiles=8, loop=True, games=50, seed=1),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_chart_is_valid_and_has_marks_and_two_titled_axes(name, write):
    charts = charts_of(RESULTS[name](write))
    assert charts
    for chart in charts:
        chart.to_dict(validate=True)
        svg = svg_of(chart)
        assert svg.count("role-axis-title") == 2 and "role-mark" in svg and "NaN" not in svg
        assert "tooltip" in chart.to_json(validate=False)


def test_dice_show_the_simulated_chances_beside_the_exact_ones():
    result = kibitz.dice("2d10", games=1000, seed=1)
    single, at_least = (rows_of(chart, "exact") for chart in charts_of(result))

    assert [row["exact"] for row in single] == pytest.approx([(10 - abs(total - 11)) / 100 for total in range(2, 21)])
    assert [row["mean"] for row in single] == [outcome.simulated.p.mean for outcome in result.outcomes]
    assert next(row["exact"] for row in at_least if row["at"] == 11) == pytest.approx(0.55)


def test_a_posterior_curve_has_an_area_of_one_and_its_shading_that_of_the_interval(write):
    chart = charts_of(kibitz.compare(write(LEAP), "humble", **SMALL))[0]
    tables = [rows for rows in spec_of(chart)["datasets"].values() if len(rows) > 1]
    areas = [
        sum((b["share"] - a["share"]) * (a["density"] + b["density"]) / 2 for a, b in pairwise(rows)) for rows in tables
    ]
    assert sorted(areas) == pytest.approx([0.95, 1], abs=0.002)


@pytest.mark.parametrize("score", ["roll(100)", "5 * roll(100) - 300", "roll(100) / 2", "roll(2000) * 1e12"])
def test_bins_hold_equally_many_values_so_a_flat_law_looks_flat(score, write):
    rules = f"\nclass Flat(Game):\n    def play(self):\n        return [{score}]\n"
    games = 10_000
    rows = rows_of(charts_of(kibitz.simulate(write(rules), games=games, seed=1, engine="python"))[0], "values")
    inner = [row["mean"] for row in rows[1:-1]]
    even = sum(inner) / len(inner)

    assert 15 < len(rows) <= 42 and sum(row["mean"] for row in rows) == pytest.approx(1, abs=0.002)
    assert inner == pytest.approx([even] * len(inner), abs=5 * (even / games) ** 0.5)


def test_options_and_leads_have_students_intervals(write):
    rules = "\nclass Wide(Game):\n    def play(self):\n        return choose(0, range(roll(3))) == 0 and roll(2) == 1\n"
    result = kibitz.shape(write(rules), games=400, seed=1, engine="python")
    [at] = result.random.options_by_decision

    # A d3 has a variance of 2/3, and the sample's is within a tenth of that.
    assert (at.high - at.low) / 2 == pytest.approx(1.966 * (2 / 3 / 400) ** 0.5, rel=0.1)
    assert all(mean.lows[0] < mean.leads[0] < mean.highs[0] for mean in result.mean_leads)


def test_names_stay_text_in_pictures(odd_rules, tmp_path):
    result = kibitz.simulate(odd_rules, ["longest:mood=\ud800\uffff", "random"], by="picked", **SMALL)
    save_plot(result, tmp_path / "plot.svg")
    save_plot(result, tmp_path / "plot.PNG")
    svg = (tmp_path / "plot.svg").read_text(encoding="utf-8")

    assert "<script" not in svg and "<img" not in svg and "\x1b" not in svg
    for name in ("<script>", "</script>", "=1+1", "[bold]", r"\ud800", odd_rules.stem):
        assert any(name in words for words in words_in(svg)), name
    assert (tmp_path / "plot.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_plot_path_is_checked_without_touching_it(tmp_path):
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(kibitz.UsageError, match=r"\.png, \.svg or \.html"):
        check_plot_path(tmp_path / "plot.jpg")
    with pytest.raises(kibitz.KibitzError, match="a folder"):
        check_plot_path(tmp_path / "folder.png")
    with pytest.raises(kibitz.KibitzError, match="no folder"):
        check_plot_path(tmp_path / "gone" / "plot.png")
    check_plot_path(tmp_path / "plot.png")
    assert [path.name for path in tmp_path.iterdir()] == ["folder.png"]


def test_every_target_has_a_bar_and_labels_stand_at_the_bars():
    _, reaching = charts_of(kibitz.dice("d6!"))
    odd, _ = charts_of(kibitz.dice("2*d6+1"))

    chances = {row["at"]: row["exact"] for row in rows_of(reaching, "exact")}
    assert chances[6] == chances[7] == pytest.approx(1 / 6)
    assert words_in(svg_of(odd))[:6] == ["3", "5", "7", "9", "11", "13"]


def test_a_tracks_caption_tells_of_its_loop_and_jumps():
    chart, *_ = charts_of(kibitz.track(die="d6", throws=2, tiles=8, loop=True, jump="3:7"))

    assert "on a loop of 8 tiles" in (note := " ".join(chart.title.subtitle)) and "Jumps: 3 to 7" in note
