"""`cards` and `report --expert` find what was planted, and nothing else."""

import json
from dataclasses import replace
from math import sqrt
from pathlib import Path

import numpy as np
import pytest

import kibitz
from kibitz.analysis.cards import survey
from kibitz.analysis.plan import make_plan
from kibitz.analysis.runs.learners import Learners
from kibitz.analysis.runs.study import open_study
from kibitz.engine.learned.host import Restriction
from kibitz.engine.learned.records import CHOSE, OFFERED
from kibitz.engine.select import start_engine
from kibitz.engine.training.playtest import Games
from kibitz.engine.training.practice import Practice
from kibitz.report.topics import charts_of, sheets_of
from kibitz.rules.card_edits.catalogue import catalogue_of
from tests.analysis.cards import toys

KINDS = OFFERED, CHOSE
BRIEF = {"effort": 0.03, "games": 500}
GROVE = f"{Path(toys.__file__)}:Grove"


def verdicts(result):
    return {each.card: each.verdict for each in result.cards}


def test_it_finds_a_strong_card_a_dud_and_a_combo_and_the_report_opens_with_them(run, tmp_path):
    result = kibitz.cards(GROVE, **BRIEF)

    planted = {"Titan": "strong", "Lock": "strong", "Key": "strong", "Pebble": "weak"}
    assert verdicts(result) == dict.fromkeys(toys.NAMES, "fine") | planted
    assert result.cards[-1].card == "Pebble"
    assert (
        [each.cards for each in result.pairs if each.verdict == "combo"] == [result.pairs[0].cards] == [["Key", "Lock"]]
    )
    assert kibitz.cards(GROVE, jobs=1, **BRIEF).cards == result.cards
    assert [sheet.name for sheet in sheets_of(result)] == ["cards", "pairs", "run"]
    assert all(chart.to_dict() for chart in charts_of(result))

    printed = run(f"report {GROVE} --expert --effort 0.03 --games 500 --json")

    assert "So far" in printed.stderr
    findings = json.loads(printed.stdout)["findings"]
    problems = [each for each in findings if each["tone"] == "problem"]
    assert len(findings) <= 7 and findings[: len(problems)] == problems
    for name in planted:
        finding = next(each for each in problems if name in each["headline"])
        assert "casual players" in finding["casual"] and finding["command"].startswith("kibitz cards")
    assert "Worth against cost" in (tmp_path / "toys-report.html").read_text(encoding="utf-8")


def test_ctrl_c_keeps_the_learners_that_are_whole(monkeypatch):
    measure = survey.Survey.measure

    def interrupted(self, playtest):
        if self.trials:
            raise KeyboardInterrupt
        measure(self, playtest)

    monkeypatch.setattr(survey.Survey, "measure", interrupted)
    with pytest.raises(kibitz.Interrupted) as caught:
        kibitz.cards(GROVE, **BRIEF)

    result = caught.value.result
    assert (result.interrupted, result.learners, len(result.cards)) == (True, 1, 12)


def test_the_worth_of_a_card_that_is_chosen_by_its_index_is_what_counting_gives_and_its_mend_is_found():
    result = kibitz.cards(toys.Stall, effort=0.01, games=1000, vary="Titan.points=4,12")

    titan, *others = result.cards
    assert (titan.card, titan.verdict, {each.verdict for each in others}) == ("Titan", "strong", {"fine"})
    # Three cards of 4 points and a die, but for the 1 in 140 or so of those games with a row of nothing else.
    assert titan.without.low < 3 * 4 + 3.5 + 8 / 140 < titan.without.high
    assert titan.without.mean == pytest.approx(15.56, abs=5 * 1.8 / sqrt(titan.games))
    assert result.suggested == {"Titan.points": 4}
    assert [each.learners for each in result.prices if each.value == 4] == [3]


def test_a_bar_holds_in_every_form_of_question_and_both_engines_note_the_same(monkeypatch):
    def notes(study, learners):
        titan = 1 + [each.name for each in learners.subjects.listed].index("Titan")
        wanted = [Games(0, np.arange(0, 60, 2), each) for each in (Restriction((titan,)), Restriction((), (titan,)))]
        with learners.playtest(study, "") as playtest:
            found = list(playtest.notes(wanted))
        counts = [
            [int(((each["subject"] == titan) & (each["kind"] == kind)).sum()) for each in found] for kind in KINDS
        ]
        return [each.tolist() for each in found], *counts

    with open_study(toys.Stall, {"in_three_ways": True}, (), make_plan(seed=0), None) as study:
        learners = Learners.of(study, None, 0.004, None)
        assert set(learners.subjects.listed[0].asks) == {"buy", "tuple", "yes"}
        learners.train_another(study)
        for ask in ("buy", "tuple", "yes"):
            listed = tuple(each._replace(asks=(ask,)) for each in learners.subjects.listed)
            learners.subjects = replace(learners.subjects, listed=listed)
            native = _, offers, (barred, owed) = notes(study, learners)
            assert barred == 0 < owed and offers == [owed, owed]
            with monkeypatch.context() as patch:
                patch.setattr(Practice, "_engine_with", lambda self, _: start_engine(self.setup, "python"))
                assert notes(study, learners) == native


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--ask pley", "no question named 'pley'"),
        ("--vary planted=true,false", "cards varies a card's field"),
        ("--vary Titen.cost=1..3", "no card named 'Titen'"),
        ("--effort much", "effort must be a number"),
    ],
)
def test_a_slip_is_refused_before_any_training(flags, message, run):
    printed = run(f"cards {GROVE} {flags}")
    assert printed.exit_code and message in printed.stderr and "Learning" not in printed.stderr


def test_costs_and_kinds_are_found_however_cards_are_written(write):
    rules = write("""
        PRICES = {"Well": 3, "Mill": 5}
        SPELLS = {"Bolt": {"mana_cost": 1, "card type": "spell"}}
        class Mixed(Game):
            def __init__(self):
                super().__init__(1)
                self.market, self.units = Pile(PRICES), [{"name": "Ogre", "Price": 4.5, "kind": "unit"}]
            def play(self):
                return [PRICES["Well"] + len(SPELLS)]
    """)
    namespace = {"__name__": "__main__"}
    exec(compile(rules.read_text(encoding="utf-8"), str(rules), "exec"), namespace)

    found = {name: each[:2] for name, each in catalogue_of(namespace["Mixed"]()).items()}

    assert found == {"Bolt": (1, "spell"), "Mill": (5, None), "Ogre": (4.5, "unit"), "Well": (3, None)}


def test_the_package_of_that_name_is_still_there():
    from kibitz.cards import top

    assert kibitz.cards.top is top and "cards" not in kibitz.__all__
