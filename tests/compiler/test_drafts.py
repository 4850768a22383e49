"""A run starts on code that is quickly made, and no figure shows when the tuned code takes over."""

import pytest

import kibitz
from kibitz.compiler import block, llvm

RULES = """
    class Drift(Game):
        def play(self):
            total = 0.0
            for step in range(40):
                total = total * 0.93 + choose(0, [0.1, 0.7]) * roll(6) / 3
            return [total]
"""


@pytest.fixture
def made(monkeypatch, compiles):
    """The kinds of code that are made during the test, which starts with an empty cache."""
    monkeypatch.delenv("KIBITZ_TUNE")
    kinds = []
    for name in ("draft_code", "object_code"):
        make = getattr(llvm, name)
        monkeypatch.setattr(llvm, name, lambda text, name=name, make=make: kinds.append(name) or make(text))
    return kinds


def score(rules):
    return kibitz.simulate(rules, games=5000, seed=1, engine="native", jobs=2).seats[0].score


def test_the_figures_are_the_same_before_during_and_after_the_swap(write, made, compiles, monkeypatch):
    rules = write(RULES)
    monkeypatch.setattr(block, "_DRAFT_PATIENCE", 1e9)
    on_the_draft = score(rules)
    assert made == ["draft_code"]

    monkeypatch.setattr(block, "_DRAFT_PATIENCE", 0)
    assert score(rules) == on_the_draft
    assert score(rules) == on_the_draft
    assert (made, len(compiles)) == (["draft_code", "object_code"], 1)


@pytest.mark.parametrize(("terms", "kind"), [(1, "draft_code"), (200, "object_code")])
def test_a_long_function_that_calls_itself_gets_no_draft(write, made, monkeypatch, terms, kind):
    monkeypatch.setattr(block, "_DRAFT_PATIENCE", 1e9)
    rules = write(f"""
        def steps(left):
            return 0 if left <= 0 else {"left * left + " * terms} steps(left - roll(6))
        class Walk(Game):
            def play(self):
                return [steps(20)]
    """)
    score(rules)
    assert made == [kind]
