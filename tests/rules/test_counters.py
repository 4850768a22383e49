"""A variable that only counts multiplies the solver's positions. `check` and `solve` name it."""

import pytest

import kibitz
from kibitz import KibitzError, KibitzWarning

RULES = """
class Sixes(Game):
    def __init__(self):
        super().__init__(1)
        self.turns, self.throws, self.log = 0, [0], []

    def play(self):
        count = 0
        while {goes_on}:
            {counts}
        {after}
        return {result}
"""


def rules(counts, after="pass", goes_on="roll(6) != 6", result="True"):
    return RULES.format(counts=counts, after=after, goes_on=goes_on, result=result)


def doubts(path):
    return [note for note in kibitz.check(path, games=20, seed=1, engine="python").notes if note.kind == "doubt"]


@pytest.mark.parametrize(
    ("counts", "after", "name"),
    [
        ("self.turns += 1", "print(self.turns)", "self.turns"),
        ("self.turns = self.turns + 1", "tally('turns', self.turns**2)", "self.turns"),
        ("self.throws[0] += 1", "print(self.throws)", "self.throws"),
        ("self.log.append(1)", "tally('turns', len(self.log))", "self.log"),
    ],
)
def test_check_names_the_field_and_its_line(write, counts, after, name):
    [note] = doubts(write(rules(counts, after)))
    assert note.line == 10
    assert f"no rule depends on {name}" in note.message
    assert "Write tally(" in note.message


@pytest.mark.parametrize(
    "text",
    [
        rules("self.turns += 1", goes_on="self.turns < 3"),
        rules("self.turns += 1", result="[self.turns]"),
        rules("self.turns += 1", after="assert getattr(self, 'turns') >= 0"),
        rules("self.log.append(1)", after="assert len(self.log) < 1000"),
    ],
    ids=["ends the game", "is the score", "is read by name", "is measured"],
)
def test_a_field_that_the_rules_read_draws_no_word(write, text):
    assert doubts(write(text)) == []


@pytest.mark.parametrize("after", ["pass", "tally('turns', self.turns)"])
def test_a_reward_draws_no_word(write, after):
    assert doubts(write(rules("self.turns += 1", after))) == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rules("self.throws[0] += 1"), "no rule depends on self.throws"),
        (rules("count += 1", "tally('turns', count**2)"), "no rule depends on count"),
        (rules("self.throws[0] += 1", result="[self.throws[0]]"), "only the result depends on self.throws"),
    ],
    ids=["field", "local", "score"],
)
def test_a_refusal_to_solve_names_it(write, text, words):
    with pytest.raises(KibitzError, match=f"(?s)too large to solve.*rules.py:10: {words}"):
        kibitz.solve(write(text), max_states=200)


def test_a_large_solve_warns_and_the_advice_shrinks_it(write):
    four_times = "(count := count + 1) <= 4"
    with pytest.warns(KibitzWarning, match="rules.py:10: no rule depends on self.log"):
        logged = kibitz.solve(write(rules("self.log.append(roll(12))", goes_on=four_times)))
    tallied = kibitz.solve(write(rules("tally('log', roll(12))", goes_on=four_times)))
    assert tallied.states < 10 < 12**3 < logged.states
