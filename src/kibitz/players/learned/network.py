"""The network: from what a seat sees, a value and a chance for each option. Both engines run this source.

The inputs are summed into a wide layer, and its positive units into a narrow one. An option's score is the narrow
layer times the sum of its traits' rows. So each layer is a sum of rows, and only the rows in use cost anything.
"""

from typing import Annotated

from kibitz.players.learned.rows import (
    LANES,
    NARROW,
    WIDE,
    dot,
    leak,
    lowest_bit,
    positive_lanes,
    row_of,
    set_single,
    single_at,
    sum_rows,
    term,
    value_of,
)
from kibitz.rules.dialect import add_words, apart, multiply_words, shared
from kibitz.rules.records import Array, Pointer, Record, Words, address

MOST_ROWS = 1 << 15  # for the views, and again for the options
MOST_SCORED = 4096  # options. Of more, some are taken at even steps
# The wide table has a bias and then the inputs. The narrow one has a row for each wide unit, and then these.
INPUT_BIAS, FIRST_INPUT = 0, 1
HIDDEN_BIAS, VALUE, GAIN, FIRST_TRAIT = WIDE, WIDE + 1, WIDE + 2, WIDE + 3
MOST_JOINS = 1 << 16
LEAK = 0.05
TAUGHT = -1.0  # in place of the probability of a choice that a teacher made


class Weights(Record):
    wide: int  # the addresses of the two tables
    narrow: int


class Decision(Record):
    seat: int
    inputs: int
    options: int
    length: int  # of the terms
    chosen: int
    probability: float  # of that, when it was chosen
    value: float  # as it was then thought to be
    gain: float  # likewise
    target: float
    gain_target: float
    advantage: float
    terms: Words  # the inputs, and then for each option the number of its traits and their terms


class Trait(Record):
    """A row of the narrow table. Many options may share it, and it is worked on once."""

    stamp: int  # the rest is of the decision in hand, if this is its stamp
    score: float
    pull: float  # for the learner
    unused: int


class Layers(Record):
    """Those of the decision in hand."""

    wide: Annotated[Words, WIDE // 2]  # single floats, as is the next
    narrow: Annotated[Words, NARROW // 2]
    value: float
    gain: float  # how much the running score will soon rise. It serves only in training
    active_count: int
    active: Annotated[Words, WIDE + 1]  # terms: the positive wide units, and the bias
    scores: Annotated[Array[float], MOST_SCORED]  # the highest is 0
    policy: Annotated[Array[float], MOST_SCORED]
    stamp: int
    traits: Annotated[Array[Trait], FIRST_TRAIT + MOST_ROWS]
    row_count: int
    rows: Annotated[Words, MOST_ROWS]  # of the traits that its options have


class Code(Record):
    """How one feature becomes inputs: a row for the bucket that its value is in, and a row for its size."""

    first_row: int  # 0 if it is not used
    last_bucket: float
    per_unit: float
    offset: float
    size_row: int  # 0 if it has had only one value
    centre: float
    per_scale: float
    unused: int  # makes it one line of the processor's cache


class Join(Record):
    """An option with some trait gets a likeness, which has the value of a feature of the view."""

    seen: int  # a column, as is the next
    likeness: int
    also: int  # a row that the option must have too, or 0
    less: float  # is taken from the value


class Span(Record):
    first: int
    end: int


class Joins(Record):
    count: int
    listed: Pointer[Array[Join]]
    by_row: Array[Span]  # of the narrow table


class Network(Record):
    weights: Weights
    inputs: Pointer[Array[Code]]  # by the column of a feature
    traits: Pointer[Array[Code]]
    joins: Pointer[Joins]
    cut: float  # it takes no option that is less likely than this, beside the likeliest
    patience: int  # after so many choices in one game it may be going round in circles, and makes no cut
    score_offset: float
    score_scale: float  # these turn a score into a value. It is 0 if a value is a share of the win


@shared
def encode(code: Code, value: float, terms: Words, at: int) -> int:
    """Gives the place after its terms. It writes two whatever it needs, which saves branches."""
    bucket = int(min(max(value * code.per_unit + code.offset, 0.0), code.last_bucket))
    terms[at] = term(add_words(code.first_row, bucket), 1.0)
    at = add_words(at, +(code.first_row != 0))
    size = min(max((value - code.centre) * code.per_scale, -4.0), 4.0)
    terms[at] = term(code.size_row, size)
    return add_words(at, +(size != 0.0))


@shared
def encode_likenesses(joins: Joins, codes: Array[Code], view: int, terms: Words, first: int, end: int) -> int:
    """Of the option that has those terms, and after them. `view` is the address of a single float by column."""
    at = end
    for place in range(first, end):
        span = joins.by_row[row_of(terms[place])]
        for number in range(span.first, span.end):
            join = joins.listed[number]
            value = single_at(add_words(view, multiply_words(join.seen, 4)))
            if value != 0.0 and (join.also == 0 or _has_row(terms, first, end, join.also)):
                at = encode(codes[join.likeness], value - join.less, terms, at)
    return at


def _has_row(terms: Words, first: int, end: int, row: int) -> bool:
    return any(row_of(terms[place]) == row for place in range(first, end))


@apart
def evaluate(weights: Weights, decision: Decision, layers: Layers) -> None:
    wide, narrow, terms = address(layers.wide), address(layers.narrow), address(decision.terms)
    sum_rows(WIDE, wide, weights.wide, terms, decision.inputs)
    count = 0
    for first in range(0, WIDE, LANES):
        lanes = positive_lanes(wide + 4 * first)
        while lanes != 0:
            unit = add_words(first, lowest_bit(lanes))
            layers.active[count] = term(unit, single_at(add_words(wide, multiply_words(unit, 4))))
            count, lanes = add_words(count, 1), lanes & add_words(lanes, -1)
    layers.active[count], layers.active_count = term(HIDDEN_BIAS, 1.0), count + 1
    sum_rows(NARROW, narrow, weights.narrow, address(layers.active), count + 1)
    leak(NARROW, narrow, narrow, LEAK)
    # A unit that is always 1 gives each trait a bias.
    set_single(narrow, 1.0)
    layers.value = dot(NARROW, narrow, weights.narrow + 4 * NARROW * VALUE)
    layers.gain = dot(NARROW, narrow, weights.narrow + 4 * NARROW * GAIN)
    at, top, count = decision.inputs, -1e30, 0
    layers.stamp = stamp = layers.stamp + 1
    for option in range(decision.options):
        end, score = add_words(add_words(at, 1), decision.terms[at]), 0.0
        while (at := add_words(at, 1)) < end:
            trait = layers.traits[row := row_of(decision.terms[at])]
            if trait.stamp != stamp:
                trait.score = dot(NARROW, narrow, add_words(weights.narrow, multiply_words(row, 4 * NARROW)))
                trait.stamp, trait.pull, layers.rows[count], count = stamp, 0.0, row, add_words(count, 1)
            score += trait.score * value_of(decision.terms[at])
        layers.scores[option], top = score, max(top, score)
    layers.row_count = count
    total = 0.0
    for option in range(decision.options):
        layers.scores[option] = score = max(layers.scores[option] - top, -30.0)
        layers.policy[option] = odds = _exponential(score)
        total += odds
    share = 1 / total
    for option in range(decision.options):
        layers.policy[option] *= share


def _exponential(power: float) -> float:
    """From -30 to 0. The C library's last bit differs from one machine to another."""
    small = power * (1 / 32)
    root = 1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small * (1 / 24))))
    root *= root
    root *= root
    root *= root
    root *= root
    return root * root


@apart
def sampled(layers: Layers, options: int, cut: float, fraction: float) -> int:
    """An option, as likely as the policy makes it. The fraction is a random one."""
    policy, top, total, chosen = layers.policy, 0.0, 0.0, 0
    for option in range(options):
        top = max(top, policy[option])
    least = top * cut
    for option in range(options):
        total += policy[option] if policy[option] >= least else 0.0
    point = fraction * total
    for option in range(options):
        if policy[option] >= least:
            chosen, point = option, point - policy[option]
            if point < 0:
                break
    return chosen
