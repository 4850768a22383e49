"""What the account keeps outside the game, so that it outlasts a replay. Both engines run this source."""

from typing import Annotated

from kibitz.compiler.outline import Token
from kibitz.engine.core.streams import below, next_word
from kibitz.rules.dialect import multiply_words, shared, shift_word, word
from kibitz.rules.records import Array, Pointer, Record, Word
from kibitz.rules.table import current

MOST_FORKS, MOST_SIGHTS, MOST_NOTES, MOST_KEYS = 1 << 15, 1 << 18, 1 << 16, 1 << 14
MOST_CHANGED, MOST_LINES = 3, 1 << 16

# Kinds of fork. A tie-break is a roll of RECYCLE's that no seat sees.
DRAW, ROLL, TIE_BREAK, PICK, CHOICE = range(5)
NO_SEAT = -1
# Kinds of secret.
DECLARED, OF_CARDS_OR_DICE, SEALED_PICK = 1, 2, 4

# What the table in front of the rules does.
PASSING, RECORDING, BY_SCRIPT, BY_HISTORY = range(4)
# How a twin makes the hidden choices that come after its change.
SAME_OPTION, SAME_PLACE, AFRESH_IF_OFFERED_OTHERS = range(3)


class Fork(Record):
    """A draw, a roll, a pick or a choice."""

    kind: int
    sights: int  # how many the seat had seen before it. By this, twins find their way back into step
    count: int
    index: int
    key: Word  # of the outcome
    offer: Word  # of all the outcomes that it could have had
    chance: float  # of this outcome, if a choice is taken to be random
    is_open: bool  # whether the seat has seen the outcome, then or since
    is_declared: bool  # a secret by `seen_by=` or `hide=`
    has_varied: bool  # in the twins that have led to this one
    holder: int  # the cup that was thrown, or the pile that a strategy looked at
    # Of a choice or a pick.
    seat: int
    line: int
    ask: Word
    about: Word
    is_sealed: bool
    opens_later: bool  # when all the sealed choices have been made
    is_subset: bool
    unshown: int  # how many of the hidden cards in it have yet to be moved in the seat's sight


class CardNote(Record):
    """A hidden card that an option held, or that the rules have moved by its name."""

    key: Word
    fork: int  # the option's, or else the latest
    is_move: bool
    is_moved: bool  # of a card that an option held
    sights: int
    viewers: int  # of the pile that a move takes it from
    is_seen: bool  # whether the seat saw it land


class History(Record):
    length: int
    note_count: int
    forks: Annotated[Array[Fork], MOST_FORKS]
    notes: Annotated[Array[CardNote], MOST_NOTES]


class ScriptStep(Record):
    index: int
    look: int  # if it is a strategy that has settled a shuffled card, the number of the pile


class IndexScript(Record):
    length: int
    steps: Annotated[Array[ScriptStep], MOST_FORKS]


class Change(Record):
    """How a twin is to differ from the history that it follows."""

    count: int
    forks: Annotated[Array[int], MOST_CHANGED]
    keys: Annotated[Array[Word], MOST_CHANGED]  # the outcomes that those forks get, unless they are redrawn
    is_redrawn: bool
    must_differ: bool
    first_sight: int  # the hidden forks from this one, and before the next, are redrawn too
    last_sight: int
    is_wide: bool  # whether those are several, or all
    relabels: bool  # whether the two cards that have changed places go on in each other's roles
    one: Word
    other: Word
    later_choices: int


class KeySlot(Record):
    key: Word
    stamp: int


class KeySet(Record):
    stamp: int
    size: int
    mask: int
    slots: Annotated[Array[KeySlot], MOST_KEYS]

    def empty(self, most: int = MOST_KEYS) -> None:
        """With room for so many. A small set stays in the processor's nearest cache."""
        self.stamp, self.size, self.mask = self.stamp + 1, 0, 63 if most < 16 else MOST_KEYS - 1

    @shared
    def add(self, key: int) -> None:
        slot = self._slot(key)
        if slot.stamp != self.stamp and 2 * self.size < MOST_KEYS:
            slot.key, slot.stamp = key, self.stamp
            self.size += 1

    @shared
    def has(self, key: int) -> bool:
        return self._slot(key).stamp == self.stamp

    def _slot(self, key: int) -> KeySlot:
        place = shift_word(multiply_words(key, word(0x9E3779B97F4A7C15)), 40) & self.mask
        while self.slots[place].stamp == self.stamp and self.slots[place].key != key:
            place = (place + 1) & self.mask
        return self.slots[place]


class Account(Record):
    mode: int
    seat: int  # whose sights are noted
    stream: Word
    steps: int  # spent on replays
    is_probing: bool  # whether the secrecy of choices is still being found out, and none is seen meanwhile
    varies_tie_breaks: bool
    script: Pointer[IndexScript]
    histories: Pointer[Array[History]]
    followed: int  # which of those two is the history
    change: Change
    sights: Pointer[Array[Word]]  # of the history
    sight_count: int
    choices_made: int  # in the script
    stop_at: int  # a replay of the script stops after so many choices, and a twin at its last sight
    stops_before_sealed: bool  # whether it stops before all the choices of a `choose_together`, or at one of them
    most_forks: int
    leaky: Pointer[Array[bool]]  # by line, whether a secret may lie in a variable when a seat chooses there
    # Of the replay in hand.
    seen: int
    choices: int
    mover: int  # of the latest question
    line: int
    cursor: int
    has_strayed: bool
    has_stopped: bool
    odds: float  # how much likelier its kept outcomes are than in the history
    causes: int  # which kinds of secret have turned out otherwise
    # Room to work in.
    tokens: Pointer[Array[Token]]
    keys: Pointer[Array[Word]]
    candidates: Pointer[Array[int]]
    in_option: Pointer[KeySet]
    unknown: Pointer[KeySet]  # the cards that the seat cannot place now
    unplaced: Pointer[KeySet]  # and those at the history's stop

    @property
    def history(self) -> History:
        """The one that twins follow."""
        return self.histories[self.followed]

    @property
    def twin(self) -> History:
        """The one that is being played."""
        return self.histories[self.followed ^ 1]

    @shared
    def below(self, bound: int) -> int:
        index, self.stream = below(self.stream, bound)
        return index

    @shared
    def fraction(self) -> float:
        bits, self.stream = next_word(self.stream)
        return shift_word(bits, 11) * 2.0**-53


def account() -> Account:
    found: Account = current.account.record
    return found
