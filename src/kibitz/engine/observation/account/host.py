"""The host's side of an account, and what native code has in place of the account's calls on CPython."""

from collections.abc import Callable
from typing import Any

from kibitz.compiler import intrinsics, outline
from kibitz.compiler.block import Block
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.machine import MACHINE
from kibitz.compiler.outline import Legend, Token
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.native.table import OUT_OF_STEPS
from kibitz.engine.observation import choice_secrecy
from kibitz.engine.observation.account import follower, outlines, records, witness
from kibitz.engine.observation.account.outlines import PythonOutliner, TokenReader
from kibitz.engine.observation.account.records import Account, History, IndexScript, KeySet
from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy
from kibitz.rules.records import Array, Pointer, Registers, Word, address, allocate, clear


class AccountRegisters(Registers):
    account: Pointer[Account]


_REGISTERS = AccountRegisters.in_native_code()


class AccountHost:
    reader: TokenReader
    # Only in CPython.
    outliner: PythonOutliner
    table: PythonTable
    at_stop: Callable[[], None]  # of a replay

    def __init__(self, secrecy: ChoiceSecrecy) -> None:
        self.choices = secrecy
        self.values: dict[int, Any] = {}  # by key, some that have been remembered
        self._block: Block | None = None
        self.record = record = allocate(Account)
        record.script, record.histories = allocate(IndexScript), allocate(Array[History], 2)
        record.sights, record.keys = (allocate(Array[Word], n) for n in (records.MOST_SIGHTS, records.MOST_KEYS))
        record.tokens, record.candidates = new_tokens(), allocate(Array[int], records.MOST_FORKS)
        record.in_option, record.unknown, record.unplaced = (allocate(KeySet) for _ in range(3))
        record.unplaced.empty()
        record.most_forks, record.leaky = records.MOST_FORKS, allocate(Array[bool], records.MOST_LINES)

    def services(self) -> dict[Any, Callable[..., Any]]:
        return {
            choice_secrecy.question_secrecy: lambda line, ask: self.choices.of_question(line, ask),
            choice_secrecy.is_open_word: lambda line, word: word in self.choices.stand_ins[line],
            witness.remember_value: self.remember,
        }

    def attach(self, block: Block, legend: Legend) -> None:
        self._block, self.reader = block, TokenReader(legend, block.string)
        block.registers(AccountRegisters).account = self.record

    def sit_at(self, table: PythonTable) -> None:
        """The game must be in its starting position."""
        self.table, self.outliner = table, PythonOutliner(table.game)
        self.reader = TokenReader(self.outliner.legend, self.outliner.legend.labels.__getitem__)

    def go_by(self, secrecy: ChoiceSecrecy) -> None:
        self.choices = secrecy
        if self._block is not None:
            clear(self._block.machine.memo)

    def remember(self, key: int) -> int:
        self.values[key % 2**64] = self.reader.value(self.record.tokens, 0)
        return 0


def new_tokens() -> Array[Token]:
    return allocate(Array[Token], 2 * outline.MOST_TOKENS)


def _begin_outline() -> None:
    MACHINE.tokens, MACHINE.first_outlined = address(records.account().tokens), MACHINE.visits + 1
    MACHINE.visits += 2 * outline.MOST_TOKENS


def _outline_alone(value: Any, at: int) -> None:
    first = MACHINE.first_outlined
    _begin_outline()
    intrinsics.outline_value(value, at)
    MACHINE.first_outlined = first


NATIVE_OVERLOADS: dict[Any, Any] = {
    records.account: lambda: _REGISTERS.account,
    outlines.users_line: intrinsics.users_line,
    outlines.key_of: intrinsics.key_of,
    outlines.may_change: intrinsics.may_change,
    outlines.begin_outline: _begin_outline,
    outlines.outline_value: intrinsics.outline_value,
    outlines.outline_alone: _outline_alone,
    outlines.outline_part: intrinsics.outline_part,
    outlines.outline_position: intrinsics.outline_position,
    choice_secrecy.question_secrecy: lambda line, ask: ask_host(choice_secrecy.question_secrecy, int, (line, ask)),
    choice_secrecy.is_open_word: lambda line, word: ask_host(choice_secrecy.is_open_word, bool, (line, word)),
    witness.remember_value: lambda key: ask_host(witness.remember_value, int, (key,)),
    follower.wait_here: intrinsics.suspend,
    follower.give_up: lambda: intrinsics.trap(OUT_OF_STEPS),
    follower.is_in_strategy: intrinsics.in_strategy,
}
