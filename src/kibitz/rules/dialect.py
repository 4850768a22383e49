"""The private dialect of the code that both engines run.

Each function here is the Python twin of a compiler primitive. A *word* is 64 bits: unsigned in CPython and
signed in native code, so words are touched only by these functions and by `^`. `records.py` lays words out in memory.
"""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, TypeVar

from kibitz.rules.value_order import DATACLASS, comes_before, compared_fields, family

Function = TypeVar("Function", bound=Callable[..., Any])

WORD_MASK = (1 << 64) - 1


def shared(function: Function) -> Function:
    """Compile one copy for each mix of argument types, and not one for each call.

    For kibitz's own functions that return no container of their own making and need no constant argument.
    """
    function.__dict__["kibitz_shared"] = True
    return function


def rare(function: Function) -> Function:
    """Like `shared`, and keep the code out of its callers' way."""
    function.__dict__["kibitz_rare"] = True
    return shared(function)


def apart(function: Function) -> Function:
    """Like `shared`, and never inlined: for large functions, whose copies would slow the compiler."""
    function.__dict__["kibitz_apart"] = True
    return shared(function)


def unobserved(function: Function) -> Function:
    """What this function stores does not change the game, so a strategy may call it."""
    function.__dict__["kibitz_unobserved"] = True
    return shared(function)


def private_list(options: Iterable[Any]) -> list[Any]:
    """A list that its receiver may change. Native code skips the copy when the receiver never does."""
    return list(options)


def index_of(items: Iterable[Any], wanted: Any) -> int:
    """Of the first equal item, or -1."""
    for index, item in enumerate(items):
        if item == wanted:
            return index
    return -1


def insert_in_order(items: list[Any], item: Any) -> int:
    """After any that tie with it. Returns its index."""
    index = len(items)
    while index > 0 and comes_before(item, items[index - 1]):
        index -= 1
    items.insert(index, item)
    return index


def pour(source: list[Any], to: list[Any], count: int) -> None:
    """Move the last items to the end of another list, last first. The source has that many."""
    for _ in range(count):
        to.append(source.pop())


def up_to(most: int, number: int) -> int:
    """The number, which is sure to be from 0 to `most`. Native code may then keep it in a byte."""
    return number


def word(number: int) -> int:
    return number & WORD_MASK


def add_words(left: int, right: int) -> int:
    return (left + right) & WORD_MASK


def multiply_words(left: int, right: int) -> int:
    return (left * right) & WORD_MASK


def multiply_high(left: int, right: int) -> int:
    """The upper word of the 128-bit product."""
    return (left * right) >> 64


def multiply_low(left: int, right: int) -> int:
    """The lower word. Beside `multiply_high`, the two take one instruction."""
    return (left * right) & WORD_MASK


def shift_word(bits: int, places: int) -> int:
    """Shift right, bringing in zeros."""
    return bits >> places


def word_below(left: int, right: int) -> bool:
    return left < right


def word_remainder(left: int, right: int) -> int:
    return left % right


def packs_before(left: Any, right: Any) -> bool:
    """The order of a position's shuffled cards. Native code also orders the plain objects that tie here."""
    return comes_before(left, right)


def piles_may_be_large() -> bool:
    """A game with few cards is compiled with this as False, and so without the code that only many cards repay."""
    return True


def piles_may_lag() -> bool:
    """Whether a pile may have a `Backlog`. True only for native code in which nothing but piles reads their cards."""
    return False


def secrets_matter() -> bool:
    """Whether to track who knows what. Only the solver compiles this as True, so it costs other runs nothing."""
    return False


def note_secrets(before: int, after: int) -> int:
    """Tell the solver that a pile or cup now keeps a secret from other seats. Gives `after`, less absent seats."""
    return after


def keep_secret(from_seats: int) -> None:
    """Tell the solver of an outcome that these seats have not seen, and that the rules may hold in any variable."""


def report_secrets(hidden_from: int, unknown_to: int, is_in_no_order: bool, missed_by: int) -> None:
    """Tell the solver of one pile or cup. The numbers have a bit for each seat."""


def value_key(value: Any, otherwise: int) -> int:
    """A word that equal options or cards share in every deal. `otherwise` stands in for a plain object."""
    return word(hash(repr(_outline(value, otherwise))))


def _outline(value: Any, otherwise: int) -> Any:
    if isinstance(value, Enum):
        return "member", getattr(value, "_sort_order_", value.value)
    if value is None or isinstance(value, (str, int, float)):
        return +value if isinstance(value, int) else value
    if family(type(value))[0] == DATACLASS:
        return "fields", [_outline(getattr(value, name), otherwise) for name in compared_fields(type(value)) or ()]
    if isinstance(value, (tuple, list, frozenset)):
        return [_outline(item, otherwise) for item in value]
    return "object", otherwise
