"""Loops that any version of kibitz can run. As a program, it times one of them, once for each line that it reads."""

import itertools
import sys
import time
from collections.abc import Callable
from random import Random

import kibitz

Timer = Callable[[], float]

TURN_SECONDS = 0.1


def timer(work: Callable[[], int]) -> Timer:
    """`work` tells how many steps it has made."""

    def rate() -> float:
        steps, began = 0, time.thread_time()
        while (seconds := time.thread_time() - began) < TURN_SECONDS:
            steps += work()
        return steps / seconds

    return rate


def pettingzoo(name: str) -> Timer:
    from kibitz.adapters.pettingzoo import env

    game, random, seeds = env(name), Random(1), itertools.count()

    def play() -> int:
        game.reset(seed=next(seeds))
        steps = 0
        for _ in game.agent_iter():
            seen, _, has_ended, is_cut_short, _ = game.last()
            is_over = has_ended or is_cut_short
            game.step(None if is_over else random.choice(seen["action_mask"].nonzero()[0]))
            steps += not is_over
        return steps

    return timer(play)


def moves(name: str) -> Timer:
    first, random = kibitz.start(name, 1), Random(1)

    def play() -> int:
        position, steps = first.copy(), 0
        while not position.over:
            position.apply_index(random.randrange(len(position.options)))
            steps += 1
        return steps

    return timer(play)


def simulate(name: str, agent: str, games: str) -> Timer:
    def rate() -> float:
        result = kibitz.simulate(name, agent, games=games, seed=1, engine="native", jobs=1)
        return result.games / result.seconds.run

    return rate


if __name__ == "__main__":
    loops: dict[str, Callable[..., Timer]] = {loop.__name__: loop for loop in (pettingzoo, moves, simulate)}
    timed = loops[sys.argv[1]](*sys.argv[2:])
    for _ in sys.stdin:
        print(timed(), flush=True)
