"""The random streams of a game. Both engines run this source.

A stream's state is one word of SplitMix64. Each game has three streams, made from the run's seed and the
game's number, so that neither an agent's picks nor its look at a shuffled pile can change the dice.
"""

from kibitz.rules.dialect import (
    add_words,
    multiply_high,
    multiply_low,
    multiply_words,
    rare,
    shared,
    shift_word,
    word,
    word_below,
    word_remainder,
)

# Rises when a seed comes to mean other games.
STREAM_VERSION = 1

DICE, SHUFFLES, PLAYERS, SEARCHES = range(4)

# SplitMix64's constants, as signed words: CPython then needs no call of `word` for each draw.
_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_FIRST_MIX, _SECOND_MIX = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64


@shared
def scramble(bits: int) -> int:
    bits = multiply_words(bits ^ shift_word(bits, 30), _FIRST_MIX)
    bits = multiply_words(bits ^ shift_word(bits, 27), _SECOND_MIX)
    return bits ^ shift_word(bits, 31)


@shared
def first_state(seed: int, game: int, stream: int) -> int:
    """Where a stream starts. `seed` is a word."""
    place = add_words(multiply_words(game, 4), stream + 1)
    return scramble(add_words(scramble(seed), multiply_words(place, _GAMMA)))


@shared
def search_state(seed: int, game: int, decision: int, seat: int) -> int:
    """Each search has a stream of its own, which tells nothing of the game's."""
    return first_state(first_state(seed, game, SEARCHES), decision * 64 + seat, SEARCHES)


@shared
def streams_from(bits: int) -> tuple[int, int, int]:
    """New states of a game's three streams, for it to go on with other luck."""
    return bits, scramble(add_words(bits, 1)), scramble(add_words(bits, 2))


@shared
def next_word(state: int) -> tuple[int, int]:
    """A word, and the next state."""
    state = add_words(state, _GAMMA)
    return scramble(state), state


@shared
def below(state: int, bound: int) -> tuple[int, int]:
    """A number under `bound`, with no bias (Lemire's method), and the next state."""
    return below_by(scramble(add_words(state, _GAMMA)), state, bound)


@shared
def below_by(bits: int, state: int, bound: int) -> tuple[int, int]:
    """Like `below`, for a caller that has the stream's next word already."""
    state = add_words(state, _GAMMA)
    number = multiply_high(bits, bound)
    if word_below(multiply_low(bits, bound), bound):
        state = _first_unbiased(state, bound)
        number = multiply_high(scramble(state), bound)
    return number, state


@rare
def _first_unbiased(state: int, bound: int) -> int:
    surplus = word_remainder(word(-bound), bound)
    while word_below(multiply_words(scramble(state), bound), surplus):
        state = add_words(state, _GAMMA)
    return state


@shared
def weighted_index(state: int, weights: list[float]) -> tuple[int, int]:
    """An index as likely as its weight, and the next state."""
    state = add_words(state, _GAMMA)
    return index_by_weight(shift_word(scramble(state), 11) * 2.0**-53, weights), state


def index_by_weight(fraction: float, weights: list[float]) -> int:
    """The weight in which this fraction of their total falls."""
    total = 0.0
    for weight in weights:
        total += weight
    point, chosen = fraction * total, 0
    for index, weight in enumerate(weights):
        if weight > 0:
            chosen = index
            if point < weight:
                break
            point -= weight
    return chosen
