"""What a table keeps for its learned players, outside the game's own memory. Both engines run this source."""

from typing import Annotated

from kibitz.players.learned.experience import Experience, PlayedGame
from kibitz.players.learned.network import MOST_SCORED, Decision, Layers, Network
from kibitz.rules.records import Array, Pointer, Record, Word, Words, overlay
from kibitz.rules.table import current

# What a seat's network does. A pupil watches its agent's strategy, and is to learn the same choices.
ABSENT, PLAYS, LEARNS, PUPIL = range(4)
LOGGED_TERMS = 1 << 21
SPARE_WORDS = 1 << 21  # after an experience or a log, for the largest decision
KNOWN_BITS, MOST_KNOWN_TERMS = 14, 29
FREE, BARRED, OWED = range(3)  # how a seat stands to a subject
MOST_BARS = 16  # that a seat is told of
SKIPPED = NO_FORK = -1
OFFERED, CHOSE, ENDED = range(3)  # kinds of note
MOST_NOTES = 1 << 19


class LearnedSeat(Record):
    role: int
    network: Pointer[Network]
    side: int  # its lowest seat
    bar_count: int
    bar_columns: Annotated[Words, MOST_BARS]


class Standing(Record):
    """Of one seat to one subject."""

    stamp: int  # the subject has been on offer in the game in hand, if this is its stamp
    state: int


class Given(Record):
    """Of one subject: how each side is to stand to it, and the feature that tells of its bar."""

    tried: int
    others: int
    column: int


class Order(Record):
    """For one game."""

    side: int  # that is tried, or SKIPPED if the game is not wanted
    fork_at: int  # the number of a choice, or NO_FORK
    fork_option: int


class Note(Record):
    kind: int
    game: int
    seat: int
    subject: int  # that was first offered, or was taken
    options: int
    index: int
    value: float  # of the position to the seat. At the end, its side's share of the win
    score: float  # of its side, at the end. Higher is better


class Journal(Record):
    used: int
    latest_game: int  # where its notes begin
    notes: Annotated[Array[Note], MOST_NOTES]


class FeatureLog(Record):
    """The features themselves, from which inputs are chosen."""

    length: int
    terms: Words


class KnownOption(Record):
    """One whose traits are the same in every position."""

    key: Word
    subject: int
    count: int
    terms: Annotated[Words, MOST_KNOWN_TERMS]


class LearnedTable(Record):
    is_recalling: bool  # whether the seats remember what they see
    mover: int
    choices: int  # that networks have made in this game
    row: int  # the address of a single float for each column of the view
    columns: int
    known_options: Pointer[Array[KnownOption]]  # a hash table, in which a newcomer takes the place of another
    layers: Pointer[Layers]
    experience: Pointer[Experience]  # the decision in hand lies after those that are kept
    # Only for training.
    most_choices: int
    longest_opening: int  # of choices that are made at random, and not learned from
    opening: int  # of the game in hand
    is_training: bool
    is_logging: bool
    views: Pointer[FeatureLog]
    options: Pointer[FeatureLog]
    view_of_option: Pointer[FeatureLog]  # it holds plain numbers
    logged: int  # decisions. The next two tell what they have cost
    tokens: int
    traits: int
    met: int  # the first offers of subjects
    # Only for restricted play, and for a journal.
    subject_count: int
    game: int
    stamp: int
    luck: Word
    bar_chance: float  # in training, where restrictions are drawn by lot
    given: Pointer[Array[Given]]
    standings: Pointer[Array[Standing]]
    has_orders: bool
    orders: Pointer[Array[Order]]
    first_game: int  # of those
    is_skipped: bool
    tried_side: int  # these three as in the order of the game in hand
    fork_at: int
    fork_option: int
    is_journaled: bool
    is_noted: bool  # of the choice in hand
    journal: Pointer[Journal]
    subjects: Annotated[Words, MOST_SCORED]  # of the options in hand
    is_narrowed: bool
    places: Annotated[Words, MOST_SCORED]  # then, which of those are left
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
