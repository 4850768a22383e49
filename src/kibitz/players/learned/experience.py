"""The games that a network learns from: one `PlayedGame` after another, each followed by its decisions."""

from kibitz.rules.records import Array, Record, Words

EXPERIENCE_WORDS = 1 << 24


class SeatResult(Record):
    share: float  # of the win, for its side
    score: float  # its side's mean. Higher is better
    lead: float  # over the other seats, if there are any
    tally: float  # the one that is being climbed
    last_decision: int  # where it begins, or 0


class PlayedGame(Record):
    number: int
    end: int  # the word after its last decision
    is_finished: bool
    results: Array[SeatResult]


class Experience(Record):
    used: int  # words
    latest_game: int  # where it begins
    words: Words
