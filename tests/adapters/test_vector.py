"""Native code steps, numbers and observes games just as a `Turn` does."""

import copy
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest

import kibitz
from kibitz import Game, choose, roll
from tests.games import small_games as games

pytest.importorskip("pettingzoo")

from kibitz.adapters import pettingzoo, vector

ONE_TRICK = Path(__file__).parents[1] / "games" / "one_trick.rcy"


class Overflow(Game):
    """Native code has to hand some of its games to CPython."""

    def play(self):
        total = 1
        for _ in range(4):
            total *= choose(0, [2, 2**40]) * roll(2)
        return [total % 7]


class Silent(Game):
    def play(self):
        return roll(2) == 1 or choose(0, [True, False])


def any_legal(masks, generator):
    return (masks * (1 + generator.random(masks.shape))).argmax(1)


CASES = [
    ("hearts", {}),
    ("pig", {"max_steps": 12}),
    (ONE_TRICK, {}),
    (games.Melds, {}),
    (games.Fleet, {}),
    (Overflow, {}),
    (Silent, {}),
    ("kuhn_poker", {"engine": "python"}),
]


@pytest.mark.parametrize(("game", "arguments"), CASES)
def test_each_game_of_a_vector_is_the_one_that_its_seed_begins(game, arguments):
    with warnings.catch_warnings(action="ignore"):
        env = vector.env(game, 3, trial_games=20, **arguments)
        generator, ended = np.random.default_rng(1), 0
        observations, info = env.reset(seed=5)
        turns, has_ended = [env._game.begin(5 + number) for number in range(3)], [False] * 3
        for _ in range(60):
            assert observations in env.observation_space
            for number, turn in enumerate(turns):
                assert turn.position.seat in (None, info["seat"][number])
                assert np.array_equal(observations[number], turn.array(info["seat"][number]))
                assert info["action_mask"][number].nonzero()[0].tolist() == (list(turn.legal) or [0])
            actions, seats = any_legal(info["action_mask"], generator), info["seat"]
            observations, rewards, terminations, truncations, info = env.step(actions)
            for number, turn in enumerate(turns):
                if has_ended[number]:
                    turn = env._game.begin(turn.position.seed + 3)
                elif not turn.position.over:
                    turn = turn.after(actions[number])
                turns[number], has_ended[number] = turn, turn.position.over and not has_ended[number]
                paid = turn.rewards() if has_ended[number] else [0] * turn.position.players
                assert info["rewards"][number].tolist() == pytest.approx(paid)
                assert rewards[number] == pytest.approx(paid[seats[number]])
                assert truncations[number] == (has_ended[number] and turn.position.cut_short)
                assert terminations[number] == (has_ended[number] and not turn.position.cut_short)
            ended += sum(has_ended)

    assert ended >= 3


def test_a_bad_action_is_refused_and_moves_no_game():
    env = vector.env("kuhn_poker", 2)
    with pytest.raises(kibitz.UsageError, match="call reset"):
        env.step([0, 0])
    _, info = env.reset(seed=1)
    legal, illegal = info["action_mask"].argmax(1), info["action_mask"].argmin(1)
    for actions, cause in [
        ([legal[0], illegal[1]], "in game 1"),
        ([-1, 99], "in game 0"),
        ([0.5, 1], "whole"),
        ([0], "2 games"),
    ]:
        with pytest.raises(kibitz.UsageError, match=cause):
            env.step(actions)

    assert env.step(legal)[4]["seat"].tolist() == [1, 1]


@pytest.mark.parametrize("game", ["hearts", "pig", "connect_four", "kuhn_poker", ONE_TRICK, games.Melds, Overflow])
@pytest.mark.parametrize("observation", ["view", "features"])
def test_pettingzoo_gives_what_cpython_would(game, observation):
    with warnings.catch_warnings(action="ignore"):
        env, generator, natively = pettingzoo.env(game, observation=observation), np.random.default_rng(2), 0
        for seed in (100, 101):
            env.reset(seed=seed)
            turn = env._game.begin(seed)
            for step, _ in enumerate(env.agent_iter(60)):
                seen, reward, terminated, _, info = env.last()
                if terminated:
                    assert reward == turn.rewards()[int(env.agent_selection[-1])]
                    position = turn.position
                    assert info == {"scores": position.scores, "winners": position.winners, "tallies": position.tallies}
                    env.step(None)
                    continue
                other, play = step % turn.position.players, env._play
                assert np.array_equal(seen["observation"], turn.array(turn.position.seat))
                assert np.array_equal(env.observe(f"player_{other}")["observation"], turn.array(other))
                assert seen["action_mask"].nonzero()[0].tolist() == list(turn.legal)
                natively += play._native_array(other) is not None and (observation != "view" or bool(play._baselines))
                action = any_legal(seen["action_mask"][None], generator)[0]
                env.step(action)
                turn = turn.after(action)

    assert natively or game in (games.Melds, Overflow)


def test_a_copy_of_an_environment_goes_on_by_itself():
    env = pettingzoo.env("kuhn_poker")
    env.reset(seed=3)
    env.step(env.last()[0]["action_mask"].argmax())
    before = env.last()[0]["observation"]
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert np.array_equal(twin.last()[0]["observation"], before)
        twin.step(twin.last()[0]["action_mask"].argmax())
        twin.reset(seed=3)

    assert np.array_equal(env.last()[0]["observation"], before)


class Brittle(Game):
    def play(self):
        return [1 // choose(0, [0, 1])]


def test_a_move_at_which_the_rules_fail_is_not_made():
    env = pettingzoo.env(Brittle)
    env.reset(seed=1)
    with pytest.raises(kibitz.KibitzError, match="ZeroDivisionError"):
        env.step(0)
    env.step(1)

    assert env.last()[1] == 1
