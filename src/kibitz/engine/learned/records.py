"""What a table keeps for its learned players, outside the game's own memory. Both engines run this source."""

from typing import Annotated

from kibitz.players.learned.experience import Experience, PlayedGame
from kibitz.players.learned.network import Decision, Layers, Network
from kibitz.rules.records import Array, Pointer, Record, Word, Words, overlay
from kibitz.rules.table import current

# What a seat's network does. A pupil watches its agent's strategy, and is to learn the same choices.
ABSENT, PLAYS, LEARNS, PUPIL = range(4)
LOGGED_TERMS = 1 << 21
SPARE_WORDS = 1 << 21  # after an experience or a log, for the largest decision
KNOWN_BITS, MOST_KNOWN_TERMS = 14, 30


class LearnedSeat(Record):
    role: int
    network: Pointer[Network]


class FeatureLog(Record):
    """The features themselves, from which inputs are chosen."""

    length: int
    terms: Words


class KnownOption(Record):
    """One whose traits are the same in every position."""

    key: Word
    count: int
    terms: Annotated[Words, MOST_KNOWN_TERMS]


class LearnedTable(Record):
    is_recalling: bool  # whether the seats remember what they see
    mover: int
    choices: int  # that networks have made in this game
    row: int  # the address of a single float for each column. They are 0 between views
    columns: int
    known_options: Pointer[Array[KnownOption]]  # a hash table, in which a newcomer takes the place of another
    layers: Pointer[Layers]
    experience: Pointer[Experience]  # the decision in hand lies after those that are kept
    # Only for training.
    most_choices: int
    is_training: bool
    is_logging: bool
    views: Pointer[FeatureLog]
    options: Pointer[FeatureLog]
    logged: int  # decisions. The next two tell what they have cost
    tokens: int
    traits: int
    seats: Array[LearnedSeat]


def learned_table() -> LearnedTable:
    found: LearnedTable = current.account.learned
    return found


def game_in_hand() -> PlayedGame:
    experience = learned_table().experience
    return overlay(PlayedGame, experience.words, experience.latest_game)


def decision_in_hand() -> Decision:
    experience = learned_table().experience
    return overlay(Decision, experience.words, experience.used)
