"""The vector instructions give CPython's very bits, and the learner follows the true gradient."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kibitz.compiler import cache
from kibitz.compiler.block import Block, Executable
from kibitz.compiler.program import Source
from kibitz.engine.learned.host import new_experience
from kibitz.engine.training.optimiser import Optimiser, Rewards, Step
from kibitz.players.learned import ppo, rows
from kibitz.players.learned.experience import PlayedGame
from kibitz.players.learned.network import (
    FIRST_TRAIT,
    HIDDEN_BIAS,
    INPUT_BIAS,
    LEAK,
    VALUE,
    Decision,
    Layers,
    Weights,
    evaluate,
)
from kibitz.players.learned.player import Model, aligned
from kibitz.players.learned.rows import NARROW, WIDE, term
from kibitz.rules.records import Pointer, Registers, allocate, numbers_of, overlay, size_of

INPUTS, TRAITS = 40, 12


class Given(Registers):
    weights: Pointer[Weights]
    decision: Pointer[Decision]
    layers: Pointer[Layers]
    table: int


GIVEN = Given.in_native_code()


def evaluate_given():
    evaluate(GIVEN.weights, GIVEN.decision, GIVEN.layers)


def work_on_rows(table):
    rows.add_scaled(WIDE, table, table + 512, 0.3)
    rows.leak(NARROW, table + 512, table, 0.05)
    rows.adam(NARROW, table + 1024, table + 1280, 0.002, 0.1, 0.01, 0.01)
    rows.set_single(table + 2048, rows.dot(WIDE, table, table + 512))
    rows.clear_row(NARROW, table + 2304)


def work_on_given_rows():
    work_on_rows(GIVEN.table)


@pytest.fixture(scope="module")
def block():
    source = Source((evaluate_given, work_on_given_rows), None, (), rows.NATIVE_ROWS)
    return Block(Executable(cache.compiled(source)), {})


def random_model(random):
    wide, narrow = random.normal(0, 0.2, (INPUTS, WIDE)), random.normal(0, 0.2, (FIRST_TRAIT + TRAITS, NARROW))
    return Model(wide=aligned(wide), narrow=aligned(narrow))


def random_terms(random, first, rows, count):
    return [(first + int(row), float(np.float32(random.normal()))) for row in random.choice(rows, count, False)]


def fill(decision, inputs, options):
    words = [term(*each) for each in inputs]
    for traits in options:
        words += [len(traits), *(term(*each) for each in traits)]
    decision.inputs, decision.options, decision.length = len(inputs), len(options), len(words)
    for at, word in enumerate(words):
        decision.terms[at] = word


def weights_of(model):
    weights = allocate(Weights)
    weights.wide, weights.narrow = model.wide.ctypes.data, model.narrow.ctypes.data
    return weights


def slow_network(wide, narrow, inputs, options):
    """The value and the logarithm of the policy, in doubles."""
    hidden = np.maximum(sum(value * wide[row] for row, value in inputs), 0) @ narrow[:WIDE] + narrow[HIDDEN_BIAS]
    hidden = np.where(hidden > 0, hidden, LEAK * hidden)
    hidden[0] = 1
    scores = np.array([sum(value * (hidden @ narrow[row]) for row, value in traits) for traits in options])
    return hidden @ narrow[VALUE], scores - np.log(np.exp(scores).sum())


@pytest.mark.parametrize("seed", range(5))
def test_both_engines_give_the_same_bits_and_agree_with_plain_matrices(block, seed):
    random = np.random.default_rng(seed)
    model, decision = random_model(random), allocate(Decision, 200)
    inputs, options = (
        random_terms(random, 0, INPUTS, 30),
        [random_terms(random, FIRST_TRAIT, TRAITS, n) for n in range(5)],
    )
    fill(decision, inputs, options)
    given, in_python = block.registers(Given), allocate(Layers)
    given.weights, given.decision, given.layers = weights_of(model), decision, allocate(Layers)

    assert block.run("evaluate_given") is None
    evaluate(given.weights, decision, in_python)

    value, logs = slow_network(model.wide.astype(float), model.narrow.astype(float), inputs, options)
    policy = numbers_of(given.layers.policy, 5).tolist()
    assert (given.layers.value, policy) == (in_python.value, numbers_of(in_python.policy, 5).tolist())
    assert given.layers.value == pytest.approx(value, abs=1e-4)
    assert policy == pytest.approx(np.exp(logs), abs=1e-3)


def test_the_learners_instructions_give_their_twins_bits(block):
    first = np.abs(np.random.default_rng(1).normal(size=(10, NARROW)))
    first[:7] -= 0.7
    natively, in_python = aligned(first), aligned(first)
    block.registers(Given).table = natively.ctypes.data

    assert block.run("work_on_given_rows") is None
    work_on_rows(in_python.ctypes.data)

    assert natively.tobytes() == in_python.tobytes() != aligned(first).tobytes()


def one_choice_games(random, model, count):
    """Each is won or lost at once. Gives the experience, and each game's inputs, options, choice and result."""
    experience, games = new_experience(), []
    for number in range(count):
        game = overlay(PlayedGame, experience.words, experience.used)
        decision = overlay(Decision, experience.words, experience.used + size_of(PlayedGame, 1))
        inputs, options = (
            random_terms(random, 0, INPUTS, 9),
            [random_terms(random, FIRST_TRAIT, TRAITS, 2) for _ in "abc"],
        )
        fill(decision, inputs, options)
        decision.value, logs = slow_network(model.wide.astype(float), model.narrow.astype(float), inputs, options)
        decision.chosen, game.results[0].share = number % 3, float(random.integers(2))
        decision.probability, game.is_finished = float(np.exp(logs[decision.chosen])), True
        game.end = experience.used = experience.used + size_of(PlayedGame, 1) + size_of(Decision, decision.length)
        games.append((inputs, options, decision.chosen, game.results[0].share, decision.value))
    return experience, games


STEP = Step(Rewards(share=1.0), rate=0.01, entropy=0.3, barrier=0.2, value_weight=2.0, decay=0.8, minibatch=512)


def test_adams_step_goes_up_the_gradient_of_the_objective():
    random = np.random.default_rng(2)
    model = random_model(random)
    experience, games = one_choice_games(random, model, 12)
    spread = np.sqrt(np.mean([(won - value) ** 2 for *_, won, value in games]))

    def objective(wide, narrow):
        total = 0.0
        for inputs, options, chosen, won, old_value in games:
            value, logs = slow_network(wide, narrow, inputs, options)
            total += (won - old_value) / spread * logs[chosen] - STEP.entropy * np.exp(logs) @ logs
            total += STEP.barrier * logs.mean()
            total -= STEP.value_weight / 2 * (won - value) ** 2
        return total

    optimiser = Optimiser(model, 1, random)
    assert optimiser.learn([experience], STEP, None, 1) == 12

    tables, largest = [model.wide.astype(float), model.narrow.astype(float)], 0.0
    for table, steps in zip(tables, (optimiser.steps.wide, optimiser.steps.narrow), strict=True):
        for row in range(0, len(table), 3):
            place, start = (row, int(random.integers(table.shape[1]))), objective(*tables)
            table[place] += 1e-6
            slope = (objective(*tables) - start) / 1e-6
            table[place] -= 1e-6
            size = abs(slope) * np.sqrt(ppo.SECOND_MOMENT) + ppo.ADAM_FLOOR
            assert steps[place] == pytest.approx(STEP.rate * ppo.FIRST_MOMENT * slope / size, abs=2e-5)
            largest = max(largest, abs(steps[place]))
    assert largest > STEP.rate / 10
    assert objective(optimiser.model.wide.astype(float), optimiser.model.narrow.astype(float)) > objective(*tables)


def test_a_unit_that_no_decision_uses_is_brought_back():
    random = np.random.default_rng(6)
    model = random_model(random)
    model.wide[:, 5] = 0
    optimiser = Optimiser(model, 1, random)

    optimiser.learn([one_choice_games(random, model, 60)[0]], STEP, None, 1)

    assert not optimiser.steps.wide[:, 5].round(9).any()
    assert optimiser.model.wide[INPUT_BIAS, 5] > STEP.rate


def test_the_number_of_threads_changes_no_bit_of_what_is_learned():
    model = random_model(np.random.default_rng(3))
    learned = set()
    with ThreadPoolExecutor(4) as pool:
        for threads in (1, 2, 5):
            experience, _ = one_choice_games(np.random.default_rng(4), model, 50)
            optimiser = Optimiser(model, 1, np.random.default_rng(5))
            optimiser.learn([experience], STEP, pool, threads)
            learned.add(optimiser.model.wide.tobytes() + optimiser.model.narrow.tobytes())

    assert len(learned) == 1
    assert model.wide.tobytes() + model.narrow.tobytes() not in learned
