"""Both engines search alike, and neither is brought down by a rollout."""

import warnings

import pytest

import kibitz
from kibitz.analysis.simulate.simulate import Simulation


def on_both_engines(game: object, agents: list[str], **flags: object) -> tuple[Simulation, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        python, native = (
            kibitz.simulate(game, agents, seed=3, jobs=1, engine=engine, **flags) for engine in ("python", "native")
        )
    for figure in ("seats", "decisions", "options", "tallies", "unfinished", "rollouts", "discarded_rollouts"):
        assert getattr(python, figure) == getattr(native, figure)
    return native, [str(warning.message) for warning in caught]


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("orchard", {"fruit": 3, "ravens": 3}),
        ("pig", {"target": 15}),
        ("connect_four", {"columns": 4, "rows": 4}),
        ("pairs", {}),
        ("hearts", {}),
    ],
)
def test_both_engines_play_the_same_games(game: str, settings: dict[str, int]) -> None:
    agents = ["mcts:iterations=25", "mc:rollouts=1", "random"][: {"orchard": 1, "pig": 2, "connect_four": 2}.get(game)]

    result, warned = on_both_engines(game, agents, set=settings, games=3)

    assert (result.rollouts > 0, result.discarded_rollouts, warned) == (True, 0, [])


def test_rules_that_fall_back_to_python_are_searched(write) -> None:
    path = write("""
        class Fallback(Game):
            def play(self):
                return eval(choose(0, ["1 > 2", "1 < 2"]))
    """)

    with pytest.warns(kibitz.KibitzWarning, match="slower Python engine"):
        result = kibitz.compare(path, ["mc", "mcts"], games=10, seed=1)

    assert [agent.win.mean for agent in result.agents] == [1, 1]
    assert result.rollouts > 0


def test_a_broken_rollout_is_discarded_and_reported(write) -> None:
    path = write("""
        class Broken(Game):
            def __init__(self):
                super().__init__(2)
            def play(self):
                for seat in range(2):
                    if choose(seat, ["safe", "reckless"]) == "reckless":
                        loss = 1 // (roll(2) - 1)
                        return [-loss * (other == seat) for other in range(2)]
                return [0, 0]
    """)

    result, warned = on_both_engines(path, ["mc", "mcts:iterations=20"], games=20)

    assert 0 < result.discarded_rollouts < result.rollouts
    assert sum("were discarded" in text for text in warned) == 2


ENDLESS = """
    class Endless(Game):
        def __init__(self):
            super().__init__(2)
        def play(self):
            for seat in range(2):
                if choose(seat, ["stall", "lose", "win"]) == "stall":
                    break
            else:
                return {ending}
            while True:
                choose(0, [1, 2])
"""


def test_an_option_that_never_ends_is_not_taken(write) -> None:
    path = write(ENDLESS.format(ending="True"))

    result, _ = on_both_engines(path, ["mc", "mcts:iterations=20"], games=2, max_steps=4000)

    assert (result.unfinished, result.discarded_rollouts > 0) == (0, True)


@pytest.mark.parametrize("agent", ["mc", "mcts:iterations=20"])
@pytest.mark.parametrize("rule", ["roll(choose(0, [1, 2])) < 3", "choose(0, ['wait', 'go']) == 'wait'"])
def test_a_game_that_never_ends_is_an_error(write, agent: str, rule: str) -> None:
    path = write(f"""
        class Forever(Game):
            def play(self):
                while {rule}:
                    pass
                return False
    """)

    with pytest.raises(kibitz.KibitzError, match="never ends"):
        kibitz.simulate(path, agent, games=2, seed=1, jobs=1)
