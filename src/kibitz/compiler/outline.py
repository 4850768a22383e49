"""An *outline* lists a value, or a whole position, as a row of tokens. Each part comes straight after its holder.

Unlike packed bytes it has names, and it reads the same whatever the types were. Native code and CPython both write it.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from kibitz.rules.records import Record, Word
from kibitz.rules.seen import Opaque

MOST_TOKENS = 1 << 16  # an outline that reaches this is cut short. A buffer needs twice as many
DEEPEST_POSITION, DEEPEST_VALUE = 40, 5

# Kinds of token, by what the value is. These have no parts.
NUMBER, TRUTH, REAL = range(3)  # the number, or a float's bits
TEXT, LABEL = 3, 4  # the number of a string, or of a label
CONSTANT = 5  # the address of an object from before play
MENTION = 6  # the index of the token at which this object was first met
STOP = 7  # the label of a `Stop`
# Of these, the number of parts. A dict's are its (key, value) pairs.
LIST, SET, DICT = range(8, 11)
# Of these, the label of their class. An opaque value is an iterator or a closure.
TUPLE, OBJECT, OPAQUE = range(11, 14)
FIRST_FREE_KIND = 14

NO_STEP = -1
UNSET = Opaque("unset")  # the label of a variable that has no value yet

# Roles of a root of a position. A pending value has no name: it is part of an expression or of a loop that is running.
GAME, PLACE, LIVE, PENDING, LOOP_VARIABLE, CAPTURED = range(6)


class Token(Record):
    kind: int
    step: int  # the label of a field's name or of a `Root`
    value: int
    key: Word  # equal values have the same key. It is 0 for a list, a set or a dict in a position
    end: int  # the index after its last part


class Root(NamedTuple):
    """The last two roles are of variables that the rules will not read again."""

    role: int
    function: str = ""
    name: str = ""


class Stop(NamedTuple):
    """Where one of the rules' functions is waiting."""

    line: int
    first_line: int  # of the function
    point: Any  # tells the calls in one line apart


@dataclass(frozen=True, slots=True)
class Legend:
    """What the numbers in tokens stand for."""

    labels: list[Any]
    constants: dict[int, Any]  # by address
