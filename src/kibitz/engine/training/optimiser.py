"""The host's side of `players/learned/ppo.py`: it holds a network that is learning, and Adam's memory of it."""

import functools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields

import numpy as np

from kibitz.compiler import cache
from kibitz.compiler.block import Block, Executable
from kibitz.compiler.program import Source
from kibitz.players.learned import ppo
from kibitz.players.learned.experience import EXPERIENCE_WORDS, Experience
from kibitz.players.learned.inputs import Inputs
from kibitz.players.learned.network import Decision, Layers
from kibitz.players.learned.player import Model, new_table
from kibitz.players.learned.rows import NARROW, NATIVE_ROWS, WIDE
from kibitz.rules.records import Array, Pointer, Words, allocate, array_over

_MOST_DECISIONS = 1 << 18  # in a round
_MOST_MINIBATCH = 4096
_MEMORY = 20  # rounds, over which the mean and the spread of a figure are taken


@dataclass(frozen=True, slots=True)
class Rewards:
    """The weight of each figure of a seat's result. All but the share of the win are in standard deviations."""

    share: float = 0.0
    score: float = 0.0
    lead: float = 0.0
    tally: float = 0.0


@dataclass(frozen=True, slots=True)
class Step:
    """How to learn from one round."""

    rewards: Rewards
    rate: float
    entropy: float
    barrier: float
    value_weight: float
    decay: float
    minibatch: int
    copying: float = 0.0


@functools.cache
def _program() -> Executable:
    entries = ppo.take_in, ppo.differentiate, ppo.descend
    return Executable(cache.compiled(Source(entries, None, (), NATIVE_ROWS)))  # type: ignore[arg-type]


class Optimiser:
    def __init__(self, model: Model, players: int, random: np.random.Generator) -> None:
        self._random, self._round = random, allocate(ppo.Round)
        batch = self._round
        batch.players, batch.most, batch.returns = players, _MOST_DECISIONS, allocate(Array[float], players)
        batch.decisions = allocate(Array[Pointer[Decision]], _MOST_DECISIONS)
        batch.slopes = allocate(Array[ppo.Slopes], _MOST_MINIBATCH)
        batch.share.per_spread = 1.0
        self._figures = {name: _Figure(getattr(batch, name)) for name in ("score", "lead", "tally")}
        self._blocks: list[Block] = []
        moments = new_table(len(model.wide), 3 * WIDE), new_table(len(model.narrow), 3 * NARROW)
        self._hold(model.copy(), Model(model.inputs, model.traits, *moments))

    def _hold(self, model: Model, moments: Model) -> None:
        self.model, self._moments, batch = model, moments, self._round
        for weights, tables in ((batch.weights, model), (batch.moments, moments)):
            weights.wide, weights.narrow = tables.wide.ctypes.data, tables.narrow.ctypes.data
        batch.wide_rows, batch.narrow_rows = len(model.wide), len(model.narrow)
        batch.touched = allocate(Words, batch.wide_rows + batch.narrow_rows)

    @property
    def scoring(self) -> tuple[float, float]:
        """The offset and the scale that turn a score into its reward."""
        score = self._round.score
        return score.mean, score.weight * score.per_spread

    def take_inputs(self, inputs: Inputs, traits: Inputs) -> None:
        self._hold(self.model.carried(inputs, traits), self._moments.carried(inputs, traits, rescales=False))

    def learn(self, experiences: Sequence[Experience], step: Step, pool: Executor | None, threads: int) -> int:
        """Gives the number of decisions. The pool has a thread for each but the first."""
        batch = self._round
        while len(self._blocks) < threads:
            self._blocks.append(self._new_block())
        batch.rate, batch.entropy, batch.value_weight = step.rate, step.entropy, step.value_weight
        batch.barrier, batch.decay, batch.copying = step.barrier, step.decay, step.copying
        for figure in fields(Rewards):
            getattr(batch, figure.name).weight = getattr(step.rewards, figure.name)
        # The first round has to be read once to know how large its figures are.
        for _ in range(1 if self._figures["score"].rounds else 2):
            self._take_in(experiences)
        count, registers = batch.count, [block.registers(ppo.PpoRegisters) for block in self._blocks[:threads]]
        minibatches = max(round(count / step.minibatch), 1)
        batch.order = array_over(self._random.permutation(count).astype(np.int64))
        for number in range(minibatches if count else 0):
            first, end = (count * each // minibatches for each in (number, number + 1))
            for part, each in enumerate(registers):
                each.first, each.size, each.part, each.parts = first, end - first, part, threads
            self._run("differentiate", pool, threads)
            self._run("descend", pool, threads)
        return count

    def _take_in(self, experiences: Sequence[Experience]) -> None:
        batch = self._round
        batch.count, batch.results, batch.squared_advantages = 0, 0, 0.0
        batch.worst *= 1 - 1 / _MEMORY
        for experience in experiences:
            self._blocks[0].registers(ppo.PpoRegisters).experience = experience
            self._run("take_in", None, 1)
        for figure in self._figures.values():
            figure.update(batch.results)

    def _run(self, entry: str, pool: Executor | None, threads: int) -> None:
        others: list[Callable[[], int | None]] = [
            pool.submit(block.run, entry).result for block in self._blocks[1:threads] if pool is not None
        ]
        if any(reason is not None for reason in [self._blocks[0].run(entry), *(result() for result in others)]):
            raise ArithmeticError(f"the learner has failed in {entry}")

    def _new_block(self) -> Block:
        block = Block(_program(), {})
        registers = block.registers(ppo.PpoRegisters)
        registers.round, registers.layers = self._round, allocate(Layers)
        registers.pulls = allocate(Words, 32 * EXPERIENCE_WORDS)
        return block


class _Figure:
    """Keeps a figure's running mean and spread, so that a reward has the same size in every game."""

    def __init__(self, running: ppo.Running) -> None:
        self._running, self.rounds = running, 0
        self._variance = 0.0

    def update(self, results: int) -> None:
        running = self._running
        if results:
            self.rounds += 1
            mean, share = running.total / results, 1 / min(self.rounds, _MEMORY)
            running.mean += share * (mean - running.mean)
            self._variance += share * (max(running.squares / results - mean * mean, 0.0) - self._variance)
            is_fixed = self._variance <= 1e-12 * running.mean * running.mean
            running.per_spread = 0.0 if is_fixed else 1 / math.sqrt(self._variance)
        running.total = running.squares = 0.0
