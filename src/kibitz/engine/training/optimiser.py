"""The host's side of `players/learned/ppo.py`: it holds a network that is learning, and Adam's memory of it."""

import functools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from kibitz.compiler import cache
from kibitz.compiler.block import Block, Executable
from kibitz.compiler.program import Source
from kibitz.engine.training.whitening import Whitener
from kibitz.players.learned import ppo, products
from kibitz.players.learned.experience import EXPERIENCE_WORDS, Experience
from kibitz.players.learned.inputs import Inputs, Table
from kibitz.players.learned.network import INPUT_BIAS, VALUE, Decision, Layers
from kibitz.players.learned.player import Model, new_table
from kibitz.players.learned.rows import NARROW, NATIVE_ROWS, WIDE
from kibitz.rules.records import Array, Pointer, Words, allocate, array_over, numbers_of

_MOST_DECISIONS = 1 << 18  # in a round
_MOST_MINIBATCH = 4096
_LARGE_PRODUCT = 1 << 22  # multiplications, which are worth waking other threads for
_WEIGHT_DECAY = 0.02
_IDLE, _WAKING = 0.08, 4.0  # a unit that fewer of the decisions use has its bias raised by so many steps
_DISCOUNT = 0.96  # of a gain in a running score, for each of the seat's decisions before it
_MEMORY = 20  # rounds, over which running means are taken


@dataclass(frozen=True, slots=True)
class Rewards:
    """The weight of each figure of a seat's result. All but the share of the win are in standard deviations."""

    share: float = 0.0
    score: float = 0.0
    lead: float = 0.0
    tally: float = 0.0
    gain: float = 0.0  # in a running score, soon after a decision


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
    evenness: float = 0.0
    restraint: float = 0.0  # the share of the way back to its recent mean that the network is moved


@functools.cache
def _program() -> Executable:
    entries = ppo.take_in, ppo.differentiate, ppo.descend, products.multiply
    return Executable(cache.compiled(Source(entries, None, (), NATIVE_ROWS)))  # type: ignore[arg-type]


class Optimiser:
    def __init__(self, model: Model, players: int, random: np.random.Generator) -> None:
        self._random, self._round = random, allocate(ppo.Round)
        batch = self._round
        batch.players, batch.most, batch.ahead = players, _MOST_DECISIONS, allocate(Array[ppo.Ahead], players)
        batch.decisions = allocate(Array[Pointer[Decision]], _MOST_DECISIONS)
        batch.slopes = allocate(Array[ppo.Slopes], _MOST_MINIBATCH)
        batch.share.per_spread, batch.discount = 1.0, _DISCOUNT
        self._figures = {name: _Figure(getattr(batch, name)) for name in ("score", "lead", "tally", "gain")}
        self._blocks = [self._new_block()]
        self._pool: Executor | None = None
        self._threads = 1
        moments = new_table(len(model.wide), 3 * WIDE), new_table(len(model.narrow), 3 * NARROW)
        self._hold(model.copy(), Model(model.inputs, model.traits, *moments))

    def _hold(self, model: Model, moments: Model) -> None:
        self.model, self._moments, batch = model, moments, self._round
        self.steps = Model(wide=new_table(*model.wide.shape), narrow=new_table(*model.narrow.shape))
        self._recent: Model | None = None
        for weights, tables in ((batch.weights, model), (batch.moments, moments), (batch.steps, self.steps)):
            weights.wide, weights.narrow = tables.wide.ctypes.data, tables.narrow.ctypes.data
        batch.wide_rows, batch.narrow_rows = len(model.wide), len(model.narrow)
        self._touched = np.zeros(batch.wide_rows + batch.narrow_rows, np.int64)
        batch.touched, batch.leads = array_over(self._touched), allocate(Array[float], batch.wide_rows)
        self._whiteners = [
            Whitener(batch.wide_rows, WIDE, self.product, self._random),
            Whitener(VALUE, NARROW, self.product, self._random),
            Whitener(batch.narrow_rows - VALUE, NARROW, self.product, None),
        ]

    @property
    def scoring(self) -> tuple[float, float]:
        """The offset and the scale that turn a score into its reward."""
        score = self._round.score
        return score.mean, score.weight * score.per_spread

    def take_inputs(self, inputs: Inputs, traits: Inputs) -> None:
        self._hold(self.model.carried(inputs, traits), self._moments.carried(inputs, traits, rescales=False))

    def keep_score_by(self, leads: NDArray[np.float64]) -> None:
        """What each wide row adds to a seat's running score. It holds until the inputs change."""
        np.asarray(numbers_of(self._round.leads))[:] = leads

    def learn(self, experiences: Sequence[Experience], step: Step, pool: Executor | None, threads: int) -> int:
        """Gives the number of decisions. The pool has a thread for each but the first."""
        batch, self._pool, self._threads = self._round, pool, threads
        while len(self._blocks) < threads:
            self._blocks.append(self._new_block())
        batch.rate, batch.entropy, batch.value_weight = step.rate, step.entropy, step.value_weight
        batch.barrier, batch.decay, batch.copying = step.barrier, step.decay, step.copying
        batch.evenness = step.evenness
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
            self._run("differentiate", threads)
            self._run("descend", threads)
            self._take_steps(end - first)
        self._hold_back(_WEIGHT_DECAY * step.rate * minibatches, step.restraint)
        return count

    def _hold_back(self, decay: float, restraint: float) -> None:
        """The restraint damps the circles of mixed play, as in Lookahead-Minmax (Chavdarova and others, 2021)."""
        self._recent = self._recent or self.model.copy()
        for table, recent in ((self.model.wide, self._recent.wide), (self.model.narrow, self._recent.narrow)):
            table *= 1 - decay
            if restraint:
                ahead = table - recent
                recent += ahead / _MEMORY
                table -= ahead * restraint

    def _take_steps(self, decisions: int) -> None:
        weights, steps = ((each.wide, each.narrow[:VALUE], each.narrow[VALUE:]) for each in (self.model, self.steps))
        first = 0
        for table, its_steps, whitener in zip(weights, steps, self._whiteners, strict=True):
            rows, first = self._touched[first : first + len(table)].nonzero()[0], first + len(table)
            table[rows] += whitener.whitened(rows, its_steps[rows])
        # A unit that is never positive has no slope, and would be lost for good.
        uses = self._touched[len(self.model.wide) :][:WIDE]
        self.model.wide[INPUT_BIAS, uses < _IDLE * decisions] += _WAKING * self._round.rate
        self._touched[:] = 0

    def product(self, left: Table, right: Table) -> Table:
        (rows, depth), columns = left.shape, right.shape[1]
        if rows < products.TILE_ROWS:
            return self.product(np.pad(left, ((0, products.TILE_ROWS - rows), (0, 0))), right)[:rows]
        assert left.dtype == right.dtype == np.float32 and right.flags.c_contiguous
        product = np.empty((rows, columns), np.float32)
        threads = self._threads if product.size * depth > _LARGE_PRODUCT else 1
        for part, block in enumerate(self._blocks[:threads]):
            given = block.registers(products.Factors)
            given.product, given.left, given.right = product.ctypes.data, left.ctypes.data, right.ctypes.data
            given.rows, given.columns, given.depth, given.part, given.parts = rows, columns, depth, part, threads
            given.left_row_step, given.left_column_step = left.strides
        self._run("multiply", threads)
        return product

    def _take_in(self, experiences: Sequence[Experience]) -> None:
        batch = self._round
        batch.count, batch.squared_advantages = 0, 0.0
        batch.worst *= 1 - 1 / _MEMORY
        for experience in experiences:
            self._blocks[0].registers(ppo.PpoRegisters).experience = experience
            self._run("take_in", 1)
        for figure in self._figures.values():
            figure.update()

    def _run(self, entry: str, threads: int) -> None:
        others: list[Callable[[], int | None]] = [
            self._pool.submit(block.run, entry).result for block in self._blocks[1:threads] if self._pool is not None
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

    def update(self) -> None:
        running = self._running
        if results := running.count:
            self.rounds += 1
            mean, share = running.total / results, 1 / min(self.rounds, _MEMORY)
            running.mean += share * (mean - running.mean)
            self._variance += share * (max(running.squares / results - mean * mean, 0.0) - self._variance)
            is_fixed = self._variance <= 1e-12 * running.mean * running.mean
            running.per_spread = 0.0 if is_fixed else 1 / math.sqrt(self._variance)
        running.count, running.total, running.squares = 0, 0.0, 0.0
