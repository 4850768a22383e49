"""Games with secrets: equilibria, best replies, and their play."""

import math
from pathlib import Path

import pytest

import kibitz
from kibitz import Game, KibitzError, choose_together, roll, strategy
from kibitz.games.kuhn_poker import KuhnPoker

LEDUC = Path(__file__).resolve().parents[4] / "shared" / "games" / "leduc.py"


def test_kuhn_poker_has_its_known_value_and_strategy(cli):
    solved = kibitz.solve("kuhn_poker", "equilibrium")
    assert solved.seats[0].score == pytest.approx(-1 / 18, abs=1e-5)
    assert 0 <= solved.exploitability < 1e-5
    takes = {each.summary: dict(zip(each.options, each.chances, strict=True)) for each in solved.strategy.situations}
    assert len(takes) == solved.strategy.information_states == 12
    # The second seat's strategy is unique.
    assert takes["Card.QUEEN from deck to hands[1]; seat 0: bet"]["call"] == pytest.approx(1 / 3, abs=1e-3)
    assert takes["Card.JACK from deck to hands[1]; seat 0: check"]["bet"] == pytest.approx(1 / 3, abs=1e-3)
    assert "fold 66.7%, call 33.3%" in cli("solve", "kuhn_poker", "-a", "equilibrium").stdout


def test_kuhn_poker_is_as_exploitable_as_openspiel_measures():
    pytest.importorskip("pyspiel")
    from benchmarks.exploitability import exploitability_of_table

    solved = kibitz.solve("kuhn_poker", "equilibrium")
    assert exploitability_of_table("kuhn_poker", solved.strategy) == pytest.approx(solved.exploitability, abs=1e-10)


@pytest.mark.skipif(not LEDUC.exists(), reason="../shared is not beside the checkout")
def test_leduc_is_as_exploitable_as_openspiel_measures():
    pytest.importorskip("pyspiel")
    from benchmarks.exploitability import exploitability_of_table

    solved = kibitz.solve(LEDUC, "equilibrium")
    assert solved.seats[0].score == pytest.approx(-0.085606424, abs=1e-4)
    assert solved.exploitability < 1e-4
    assert exploitability_of_table(LEDUC, solved.strategy) == pytest.approx(solved.exploitability, abs=1e-10)


def test_plain_solve_names_equilibrium():
    with pytest.raises(KibitzError, match=r"(?s)kuhn_poker.py:\d+: .* hidden.*-a equilibrium"):
        kibitz.solve("kuhn_poker")


@strategy
def never_bluffs(game, seat, options):
    return options[game.hands[seat].top == 3]


def test_a_best_reply_in_kuhn_poker_and_the_regret_of_a_strategy():
    solved = kibitz.solve(KuhnPoker, ["random", "optimal"], regret=never_bluffs)
    assert solved.seats[1].score == pytest.approx(5 / 12, abs=1e-12)
    regret = solved.regret
    # A king wins 1.75 on average, a queen gets -0.5 and a jack -1.
    assert (regret.measure, regret.achieved) == ("score", pytest.approx(1 / 12))
    assert sum(each.cost for each in regret.positions) == pytest.approx(regret.loss) == 1 / 3


class Duel(Game):
    """Rock, paper, scissors, in which a win by rock pays double. The words are made in play."""

    def __init__(self):
        super().__init__(2)

    def play(self):
        words = [f"sign {number}" * roll(1) for number in range(3)]
        ours, theirs = map(words.index, choose_together({0: words, 1: words}).values())
        won = (ours - theirs + 1) % 3 - 1
        stake = 2 if {ours, theirs} == {0, 2} else 1
        return [won * stake, -won * stake]


def test_choices_made_together_are_mixed_and_played_so():
    games, solved = 20_000, kibitz.solve(Duel, "equilibrium")
    assert [each.chances for each in solved.strategy.situations] == [pytest.approx([1 / 4, 1 / 2, 1 / 4], abs=1e-4)] * 2
    played = kibitz.simulate(Duel, "equilibrium", games=games, seed=1, jobs=1)
    assert played.tied.mean == pytest.approx(3 / 8, abs=5 * math.sqrt(3 / 8 * 5 / 8 / games))
    for_the_win = kibitz.solve(Duel, "equilibrium:for=win")
    assert for_the_win.strategy.situations[1].chances == pytest.approx([1 / 3] * 3, abs=1e-4)


def test_a_best_reply_is_played_in_a_simulation_and_gains_nothing_from_equilibrium():
    games = 20_000
    played = kibitz.simulate("kuhn_poker", ["random", "optimal"], games=games, seed=1, jobs=1)
    # No hand is worth more than 2.
    assert played.seats[1].score.mean == pytest.approx(5 / 12, abs=5 * 2 / math.sqrt(games))
    assert kibitz.solve("kuhn_poker", ["optimal", "equilibrium"]).seats[0].score == pytest.approx(-1 / 18, abs=1e-5)


def test_what_has_no_equilibrium_is_refused():
    with pytest.raises(KibitzError, match=r"two seats .* has 1 seat"):
        kibitz.solve("orchard", "equilibrium")
    with pytest.raises(KibitzError, match="settled the hidden cards"):
        kibitz.solve(kibitz.start("kuhn_poker", 1), "equilibrium")
