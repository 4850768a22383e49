"""Asks CPython for the value of a pure function, and remembers the answer."""

import functools
import operator
from typing import Any

from kibitz.compiler.intrinsics import call_host, from_word, tell_host
from kibitz.compiler.library.registry import memoised
from kibitz.compiler.machine import MACHINE, MEMO_KEY_WORDS, MEMO_SLOTS, MemoSlot
from kibitz.rules.dialect import multiply_words, rare, shared, shift_word, word


@memoised
def ask(function: Any, result: type, arguments: Any) -> Any:
    return from_word(result, _answer(tell_host((function, result, arguments))))


def ask_or_raise(function: Any, result: type, arguments: Any) -> Any:
    if ask(raises_value_error, bool, (function, arguments)):
        raise ValueError
    return ask(function, result, arguments)


def ask_for_strings(function: Any, result: type, arguments: Any) -> Any:
    count = ask(count_results, int, (function, arguments))
    return tuple(ask(one_result, str, (function, arguments, index)) for index in range(count))


@shared
def _answer(words: int) -> int:
    memo, message = MACHINE.memo, MACHINE.message
    bits = index = 0
    while index < words:
        bits = multiply_words(bits ^ shift_word(bits, 32) ^ message[index], word(0x9E3779B97F4A7C15))
        index += 1
    place = shift_word(bits, 40) % MEMO_SLOTS
    while (slot := memo.slots[place]).message_start != 0:
        if slot.hash == bits:
            index = 0
            while index < words and memo.messages[slot.message_start + index] == message[index]:
                index += 1
            if index == words:
                return slot.answer
        place = (place + 1) % MEMO_SLOTS
    return _ask_and_remember(words, bits, slot)


@rare
def _ask_and_remember(words: int, bits: int, slot: MemoSlot) -> int:
    memo, message = MACHINE.memo, MACHINE.message
    answer: int = call_host()
    if memo.slots_used * 2 > MEMO_SLOTS or memo.words_used + words > MEMO_KEY_WORDS:
        memo.slots_used = memo.words_used = 0
        for place in range(MEMO_SLOTS):
            memo.slots[place].message_start = 0
        return answer
    slot.hash, slot.message_start, slot.answer = bits, 1 + memo.words_used, answer
    for index in range(words):
        memo.messages[slot.message_start + index] = message[index]
    memo.slots_used += 1
    memo.words_used += words
    return answer


# The rest runs in CPython.


def call_by_name(function: Any, names: tuple[str, ...], *values: Any) -> Any:
    first_named = len(values) - len(names)
    return function(*values[:first_named], **dict(zip(names, values[first_named:], strict=True)))


def call_as_tuple(function: Any, *arguments: Any) -> tuple[Any, ...]:
    return tuple(function(*arguments))


def count_results(function: Any, arguments: tuple[Any, ...]) -> int:
    return len(function(*arguments))


def one_result(function: Any, arguments: tuple[Any, ...], index: int) -> Any:
    return function(*arguments)[index]


def part_of_result(function: Any, arguments: tuple[Any, ...], path: tuple[int, ...]) -> Any:
    return functools.reduce(operator.getitem, path, function(*arguments))


def is_result_like(function: Any, arguments: tuple[Any, ...], path: tuple[int, ...], cls: type) -> bool:
    return type(part_of_result(function, arguments, path)) is cls


def raises_value_error(function: Any, arguments: tuple[Any, ...]) -> bool:
    try:
        function(*arguments)
    except ValueError:
        return True
    return False
