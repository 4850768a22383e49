"""The operations that exist only in compiled code.

`infer/` gives each its type, and `back/` its instructions. The lowering and the library are written with them.
Those for objects are in `heap_intrinsics`, and those that take several items at once in `simd_intrinsics`.
"""

from typing import Any

LINKS = 5  # in each entry of a dict or a set


class Intrinsic:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.name} exists only in compiled code")

    def __repr__(self) -> str:
        return f"<intrinsic {self.name}>"


class Unbound:
    """Stands, as a value, for a variable that has none."""


class Cell:
    """Holds a variable that a closure shares with its maker."""

    value: Any


class Box:
    """Holds an iterator that has a name, so that all its holders see it advance."""


# What the lowering needs.
unsupported = Intrinsic("unsupported")  # (Unsupported)
make_tuple = Intrinsic("make_tuple")  # (*items)
make_closure = Intrinsic("make_closure")  # (code, *captured, *defaults)
unpack = Intrinsic("unpack")  # (iterable, count) -> a tuple of that length
is_mixed = Intrinsic("is_mixed")  # (value) -> whether its type is a union
is_at_hand = Intrinsic("is_at_hand")  # (variable) -> whether it is sure to have a value, of just one type
is_bound = Intrinsic("is_bound")  # (variable) -> whether it is sure to have a value
step = Intrinsic("step")  # (iterator) -> None, or (item, the iterator after it)
consume = Intrinsic("consume")  # `for x in consume(it)` advances the variable `it` itself
lasting = Intrinsic("lasting")  # (value) -> it, fit to have several holders even if it is an iterator
handles = Intrinsic("handles")  # (classes): an except clause names them
is_handled = Intrinsic("is_handled")  # (class) -> whether any except clause could catch it
throw = Intrinsic("throw")  # (exception)
caught = Intrinsic("caught")  # () -> the exception on its way up

# Values.
is_fixed_tuple = Intrinsic("is_fixed_tuple")  # (value) -> whether it is a tuple of a length known before play
yields_parts = Intrinsic("yields_parts")  # (value) -> whether it is such a tuple, with no `__iter__` of its own
is_flat = Intrinsic("is_flat")  # (value) -> whether == on it needs no call, branch or look at memory
is_constant = Intrinsic("is_constant")  # (value)
by_case = Intrinsic("by_case")  # (function, *arguments): a call for each mix of the unions' members
parts = Intrinsic("parts")  # (range, slice or named tuple) -> a plain tuple
build = Intrinsic("build")  # (class, *parts): the reverse of `parts`
same_bits = Intrinsic("same_bits")  # (value, another of its type) -> whether no code could tell them apart
select = Intrinsic("select")  # (test, if true, if false), with no branch
plus = Intrinsic("plus")  # (int, int), for sums that cannot overflow
index_below = Intrinsic("index_below")  # (index, size) -> 0 <= index < size
symbol_number = Intrinsic("symbol_number")  # (string or enum member)
check_hashable = Intrinsic("check_hashable")  # (value)
compute = Intrinsic("compute")  # (pure function, result class, *arguments): before play if it can, else by the host
machine = Intrinsic("machine")  # (name, result class, *numbers): one instruction, or one libm call

# The machine.
trap = Intrinsic("trap")  # (reason): leave native code
poll = Intrinsic("poll")  # (): trap if the host asks for it
restart = Intrinsic("restart")  # (): put the first block back
suspend = Intrinsic("suspend")  # (): leave native code, to be resumed from here
attempt = Intrinsic("attempt")  # (function) -> whether it returned; if it was suspended, the next attempt resumes it
as_strategy = Intrinsic("as_strategy")  # (function, *arguments)
game_digest = Intrinsic("game_digest")  # (value) -> a hash of it and the game, or 0 if no strategy could change them
is_borrowed = Intrinsic("is_borrowed")  # (object) -> whether this is a strategy, and it is sure to be the rules' own
in_strategy = Intrinsic("in_strategy")  # ()
call_host = Intrinsic("call_host")  # () -> its answer to the message, as a word
from_word = Intrinsic("from_word")  # (class, word)
tell_host = Intrinsic("tell_host")  # (value) -> how many words of the message buffer it fills
constant_slot = Intrinsic("constant_slot")  # (constant) -> a number that this constant alone has
keep_block = Intrinsic("keep_block")  # (address): copy all that play may change, as it lies
put_block_back = Intrinsic("put_block_back")  # (address)
save_position = Intrinsic("save_position")  # (address, canonical) -> the address after the last byte written
load_position = Intrinsic("load_position")  # (address)

# Outlines. They are written at the machine's `tokens`.
users_line = Intrinsic("users_line")  # () -> the number of the user's line that has led here
key_of = Intrinsic("key_of")  # (value) -> the key that its token has
may_change = Intrinsic("may_change")  # (value) -> whether it is, or holds, an object that play may change
outline_value = Intrinsic("outline_value")  # (value, index) -> the index after its tokens
outline_part = Intrinsic("outline_part")  # the same, as a part of the position that is being outlined
outline_position = Intrinsic("outline_position")  # (game, a function of a pile or cup and an index) -> its length
