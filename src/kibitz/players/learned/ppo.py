"""Proximal policy optimisation (Schulman and others, 2017). It is only ever compiled, and knows no game.

Each minibatch takes two passes. `differentiate` works out what each decision asks of the layers, and `descend` adds
that up by rows and finds the steps of Adam. Either can be cut into parts for several threads, and no bit changes.
"""

import math
from typing import Annotated

from kibitz.players.learned.experience import Experience, PlayedGame, SeatResult
from kibitz.players.learned.network import GAIN, LEAK, TAUGHT, VALUE, Decision, Layers, Weights, evaluate
from kibitz.players.learned.rows import (
    NARROW,
    WIDE,
    adam,
    add_scaled,
    clear_row,
    dot,
    leak,
    row_of,
    set_single,
    sum_rows,
    term,
    value_of,
)
from kibitz.rules.dialect import add_words, multiply_words, shared
from kibitz.rules.records import Array, Pointer, Record, Registers, Words, address, overlay, size_of

CLIP = 0.2  # how far one round may move an option's probability
MOST_RATIO = 3.0
USUAL_CHANCE, LEAST_CHANCE = 0.3, 0.01  # of an option, for `evenness`
MOST_SPREADS = 20.0  # that a figure can lie from its mean, as a reward
# A game that is broken off is worse than any that ends, and its whole length is to blame. Or a seat would stall.
STALLING_COST, STALLING_DECAY = 0.25, 0.99
GAIN_SIZE = 0.5  # the spread of the gains in a running score, as the network gives them
FIRST_MOMENT, SECOND_MOMENT, ADAM_FLOOR = 0.1, 0.01, 0.5


class Slopes(Record):
    """What one decision of the minibatch asks of the layers."""

    wide: Annotated[Words, WIDE // 2]  # single floats, as are the next two
    narrow: Annotated[Words, NARROW // 2]
    narrow_layer: Annotated[Words, NARROW // 2]
    decision: Pointer[Decision]
    pulls: Pointer[Words]  # terms: how much each trait's score is to rise, and the value
    pull_count: int
    active_count: int
    active: Annotated[Words, WIDE + 4]


class Running(Record):
    """A figure of the seats' results, and its part in their rewards."""

    weight: float
    mean: float
    per_spread: float
    # Of this round's games.
    count: int
    total: float
    squares: float

    @shared
    def note(self, figure: float) -> None:
        self.count += 1
        self.total += figure
        self.squares += figure * figure

    @shared
    def reward(self, figure: float) -> float:
        self.note(figure)
        return self.weight * min(max((figure - self.mean) * self.per_spread, -MOST_SPREADS), MOST_SPREADS)


class Ahead(Record):
    """What came after a decision of one seat."""

    reward: float
    lead: float  # at its next decision
    points: float  # that it then gained, the later ones for less
    gain: float  # the same, but scaled, and in part as the network foresaw it


class Round(Record):
    players: int
    weights: Weights
    moments: Weights  # three rows for each of the weights'
    steps: Weights  # those of Adam, for the rows that the minibatch has touched
    wide_rows: int
    narrow_rows: int
    touched: Pointer[Words]  # how often, by row. The wide ones come first
    # Settings.
    rate: float
    entropy: float  # the weight of its bonus
    barrier: float  # the weight of the mean logarithm of the policy, which keeps any option from being given up
    # An unlikely option's slope is faint, so it is slow to come back. At 1 this makes every option's pull as noisy as
    # the next, half way to the natural gradient. The policy at which the pulls cancel is the same.
    evenness: float
    value_weight: float
    decay: float  # the lambda of generalised advantage estimation
    copying: float  # the weight of a teacher's choice, which is simply right
    share: Running
    score: Running
    lead: Running
    tally: Running
    worst: float  # of the rewards of late
    gain: Running  # in a running score. Its weight is 0 if there is none
    discount: float
    leads: Pointer[Array[float]]  # by wide row, what it adds to that score
    # The decisions.
    count: int
    most: int
    squared_advantages: float
    decisions: Pointer[Array[Pointer[Decision]]]
    order: Pointer[Words]
    ahead: Pointer[Array[Ahead]]  # by seat
    slopes: Pointer[Array[Slopes]]


class PpoRegisters(Registers):
    round: Pointer[Round]
    experience: Pointer[Experience]
    layers: Pointer[Layers]
    pulls: Pointer[Words]
    first: int  # of the minibatch, in the round's order
    size: int
    part: int
    parts: int


PPO = PpoRegisters.in_native_code()


def take_in() -> None:
    """List the experience's decisions, and give each its target: the reward, and the values that came after it."""
    batch, words, at = PPO.round, PPO.experience.words, 0
    while at < PPO.experience.used:
        game, first = overlay(PlayedGame, words, at), batch.count
        at += size_of(PlayedGame, batch.players)
        while at < game.end and batch.count < batch.most:
            batch.decisions[batch.count] = decision = overlay(Decision, words, at)
            batch.count, at = batch.count + 1, at + size_of(Decision, decision.length)
        for seat in range(batch.players):
            ahead = batch.ahead[seat]
            ahead.reward = _reward(batch, game.results[seat]) if game.is_finished else batch.worst - STALLING_COST
            ahead.lead, ahead.points, ahead.gain = game.results[seat].lead, 0.0, 0.0
        for number in range(batch.count - 1, first - 1, -1):
            decision = batch.decisions[number]
            ahead = batch.ahead[decision.seat]
            decision.target, decision.advantage = ahead.reward, ahead.reward - decision.value
            ahead.reward = decision.value + (batch.decay if game.is_finished else STALLING_DECAY) * decision.advantage
            decision.gain_target = decision.gain
            if batch.gain.weight and game.is_finished:
                _add_gain(batch, decision, ahead)
            batch.squared_advantages += decision.advantage * decision.advantage
        at = game.end


def _add_gain(batch: Round, decision: Decision, ahead: Ahead) -> None:
    lead = 0.0
    for at in range(decision.inputs):
        lead += batch.leads[row_of(decision.terms[at])] * value_of(decision.terms[at])
    points, ahead.lead = ahead.lead - lead, lead
    ahead.points = points + batch.discount * ahead.points
    batch.gain.note(ahead.points)
    scaled = min(max(points * batch.gain.per_spread, -MOST_SPREADS), MOST_SPREADS)
    decision.gain_target = GAIN_SIZE * scaled + batch.discount * ahead.gain
    ahead.gain = decision.gain + batch.decay * (decision.gain_target - decision.gain)
    decision.advantage += batch.gain.weight * (decision.gain_target - decision.gain)


def _reward(batch: Round, result: SeatResult) -> float:
    scores = batch.score.reward(result.score) + batch.lead.reward(result.lead)
    reward = batch.share.reward(result.share) + scores + batch.tally.reward(result.tally)
    batch.worst = min(batch.worst, reward)
    return reward


def differentiate() -> None:
    batch, pulls = PPO.round, 0
    per_spread = 1 / math.sqrt(batch.squared_advantages / batch.count + 1e-12)
    for place in range(PPO.size * PPO.part // PPO.parts, PPO.size * (PPO.part + 1) // PPO.parts):
        slopes = batch.slopes[place]
        slopes.decision, slopes.pulls = (
            batch.decisions[batch.order[PPO.first + place]],
            overlay(Words, PPO.pulls, pulls),
        )
        evaluate(batch.weights, slopes.decision, PPO.layers)
        _pull_on_scores(batch, slopes, per_spread)
        _pull_on_layers(batch.weights, slopes)
        pulls += slopes.pull_count


def _pull_on_scores(batch: Round, slopes: Slopes, per_spread: float) -> None:
    decision, layers, pulls = slopes.decision, PPO.layers, slopes.pulls
    advantage = decision.advantage * per_spread
    push = batch.copying
    if decision.probability != TAUGHT:
        ratio = layers.policy[decision.chosen] / decision.probability
        is_clipped = ratio > 1 + CLIP if advantage > 0 else ratio < 1 - CLIP
        push = 0.0 if is_clipped else advantage * min(ratio, MOST_RATIO)
    mean_score, lift = 0.0, batch.barrier / decision.options
    for option in range(decision.options):
        mean_score += layers.policy[option] * layers.scores[option]
    total = 0.0
    for option in range(decision.options):
        cost = batch.barrier + batch.entropy * (layers.scores[option] - mean_score)
        pull = lift - layers.policy[option] * (push + cost) + (push if option == decision.chosen else 0.0)
        if batch.evenness:
            pull *= 1 + batch.evenness * (math.sqrt(USUAL_CHANCE / (layers.policy[option] + LEAST_CHANCE)) - 1)
        layers.scores[option], total = pull, total + pull
    at = decision.inputs
    for option in range(decision.options):
        pull = layers.scores[option] - layers.policy[option] * total
        end = add_words(add_words(at, 1), decision.terms[at])
        while (at := add_words(at, 1)) < end:
            layers.traits[row_of(decision.terms[at])].pull += pull * value_of(decision.terms[at])
    for place in range(layers.row_count):
        pulls[place] = term(layers.rows[place], layers.traits[layers.rows[place]].pull)
    pulls[layers.row_count] = term(VALUE, batch.value_weight * (decision.target - layers.value))
    pulls[layers.row_count + 1] = term(GAIN, batch.value_weight * (decision.gain_target - layers.gain))
    slopes.pull_count = layers.row_count + (2 if batch.gain.weight else 1)


def _pull_on_layers(weights: Weights, slopes: Slopes) -> None:
    layers, wide, narrow = PPO.layers, address(slopes.wide), address(slopes.narrow)
    sum_rows(NARROW, narrow, weights.narrow, address(slopes.pulls), slopes.pull_count)
    leak(NARROW, narrow, address(layers.narrow), LEAK)
    set_single(narrow, 0.0)
    clear_row(NARROW, address(slopes.narrow_layer))
    add_scaled(NARROW, address(slopes.narrow_layer), address(layers.narrow), 1.0)
    clear_row(WIDE, wide)
    slopes.active_count = count = layers.active_count
    slopes.active[count - 1] = layers.active[count - 1]
    for at in range(count - 1):
        slopes.active[at] = unit = layers.active[at]
        slope = dot(NARROW, narrow, _row_at(weights.narrow, row_of(unit), NARROW))
        set_single(_row_at(wide, row_of(unit), 1), slope)


def descend() -> None:
    """A part has a stretch of each table's rows."""
    batch, part, parts = PPO.round, PPO.part, PPO.parts
    low, high = batch.wide_rows * part // parts, batch.wide_rows * (part + 1) // parts
    for place in range(PPO.size):
        slopes = batch.slopes[place]
        _add(WIDE, batch.moments.wide, 0, slopes.decision.terms, slopes.decision.inputs, slopes.wide, low, high)
    _step(WIDE, batch.steps.wide, batch.moments.wide, 0, low, high)
    low, high = batch.narrow_rows * part // parts, batch.narrow_rows * (part + 1) // parts
    moments, first = batch.moments.narrow, batch.wide_rows
    for place in range(PPO.size):
        slopes = batch.slopes[place]
        _add(NARROW, moments, first, slopes.active, slopes.active_count, slopes.narrow, low, high)
        _add(NARROW, moments, first, slopes.pulls, slopes.pull_count, slopes.narrow_layer, low, high)
    _step(NARROW, batch.steps.narrow, moments, first, low, high)


def _add(width: int, moments: int, first: int, terms: Words, count: int, slope: Words, low: int, high: int) -> None:
    touched = overlay(Words, PPO.round.touched, first)
    for at in range(count):
        if low <= (row := row_of(terms[at])) < high:
            add_scaled(width, _row_at(moments, row, 3 * width), address(slope), value_of(terms[at]))
            touched[row] = add_words(touched[row], 1)


def _step(width: int, steps: int, moments: int, first: int, low: int, high: int) -> None:
    touched, rate = overlay(Words, PPO.round.touched, first), PPO.round.rate
    for row in range(low, high):
        if touched[row]:
            clear_row(width, step := _row_at(steps, row, width))
            adam(width, step, _row_at(moments, row, 3 * width), rate, FIRST_MOMENT, SECOND_MOMENT, ADAM_FLOOR)


def _row_at(table: int, row: int, width: int) -> int:
    return add_words(table, multiply_words(row, 4 * width))
