"""Passes over the blocks of one function."""

import builtins
from collections import Counter
from collections.abc import Iterator

from kibitz.compiler.front.code import (
    BasicBlock,
    Branch,
    Call,
    Exit,
    Jump,
    Literal,
    Move,
    Operand,
    Return,
    Statement,
    Variable,
    Yield,
)


def skip_empty_blocks(blocks: list[BasicBlock], entry: int) -> int:
    """Point every jump past blocks that only jump, and return the new entry.

    A generator that starts where it resumes then needs no word to say where it is.
    """

    def end(index: int) -> int:
        seen = set()
        while not blocks[index].statements and isinstance(jump := blocks[index].exit, Jump) and index not in seen:
            seen.add(index)
            index = jump.to
        return index

    for block in blocks:
        match block.exit:
            case Jump(to):
                block.exit = Jump(end(to))
            case Branch(test, yes, no):
                block.exit = Branch(test, end(yes), end(no))
            case Yield(value, resume):
                block.exit = Yield(value, end(resume))
    return end(entry)


def successors(block_exit: Exit) -> tuple[int, ...]:
    match block_exit:
        case Jump(to) | Yield(_, to):
            return (to,)
        case Branch(_, yes, no):
            return yes, no
    return ()


def live_on_entry(blocks: list[BasicBlock], *, counts_shown: bool = True) -> list[frozenset[str]]:
    live: list[frozenset[str]] = [frozenset()] * len(blocks)
    changed = True
    while changed:
        changed = False
        for index in reversed(range(len(blocks))):
            names = live_before(blocks[index], 0, live, counts_shown=counts_shown)
            if names != live[index]:
                live[index], changed = frozenset(names), True
    return live


def live_before(block: BasicBlock, position: int, live: list[frozenset[str]], *, counts_shown: bool = True) -> set[str]:
    """The variables that may yet be read, just before the block's statement at `position`."""
    names = {name for index in successors(block.exit) for name in live[index]}
    match block.exit:
        case Branch(Variable(name)) | Return(Variable(name)) | Yield(Variable(name)):
            names.add(name)
    for statement in reversed(block.statements[position:]):
        names.discard(statement.target.name)
        names.update(operand.name for operand in _operands(statement) if isinstance(operand, Variable))
        if counts_shown and isinstance(statement, Call) and statement.shown:
            names.update(shown_at(statement))
    if block.handler is not None and position == 0:
        names |= live[block.handler]
    return names


def looped_once(blocks: list[BasicBlock], live: list[frozenset[str]]) -> frozenset[str]:
    """The variables that are set in one place, and whose value is only ever looped over, once."""
    stores, looped, otherwise_used = Counter[str](), set[str](), set[str]()
    for block in blocks:
        for position, statement in enumerate(block.statements):
            stores[statement.target.name] += 1
            match statement:
                case Call(_, Literal(builtins.iter), (Variable(name),)) if not name.startswith("%"):
                    later = live_before(block, position + 1, live)
                    is_last = name not in later and block.handler is None
                    (looped if is_last else otherwise_used).add(name)
                case _:
                    otherwise_used.update(each.name for each in _operands(statement) if isinstance(each, Variable))
        match block.exit:
            case Branch(Variable(name)) | Return(Variable(name)) | Yield(Variable(name)):
                otherwise_used.add(name)
    return frozenset(name for name in looped - otherwise_used if stores[name] == 1)


def shown_at(statement: Statement) -> dict[str, int]:
    return dict(statement.shown) if isinstance(statement, Call) else {}


def _operands(statement: Statement) -> Iterator[Operand]:
    if isinstance(statement, Move):
        yield statement.source
    else:
        yield statement.callee
        yield from statement.arguments
        yield from (operand for _, operand in statement.keywords)
