from itertools import pairwise

import pytest

from kibitz import KibitzError
from tests.fuzz.running import READERS, attempt, make
from tests.recycle import snippets

INPUTS = 40


@pytest.mark.parametrize("name", READERS)
def test_an_input_is_taken_or_refused(name, tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_LOOP_SECONDS", "0.3")
    taken = [attempt(name, make(name, number), tmp_path) for number in range(INPUTS)]

    assert any(taken) and not all(taken)


@pytest.mark.parametrize("grown", ["(union 'U 'U)", "(union (all player 'P 'U))"])
def test_a_union_that_grows_with_each_let_is_stopped(grown, tmp_path):
    def game(lets):
        names = [f"'U{'X' * count}" for count in range(lets + 1)]
        heads = "".join(f"(let {grown.replace(names[0], old)} {new} " for old, new in pairwise(names))
        return snippets.game(f"(do ((let #A 'U {heads} (set #X (size {names[-1]})){')' * lets})))")

    assert snippets.play(tmp_path, game(2), engine="native").seats[0].score.mean == 5 * (16 if "all" in grown else 4)
    with pytest.raises(KibitzError, match=r"game.rcy:5: a union holds up to 100000 cards"):
        snippets.play(tmp_path, game(20))
