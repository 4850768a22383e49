"""What a call may do. Only the finished typed IR can tell, since a function's body grows as its types widen."""

from collections.abc import Iterator
from itertools import islice

from kibitz.compiler.infer.typed import Build, Expr, Invoke, Narrow, Part, Primitive, Start, Switch
from kibitz.compiler.infer.types import Struct, Type, members, python_class

_READS = frozenset({"machine", "select", "ignore", "load_field", "has_field", "size", "load"})
_MOST_NODES = 200


def is_a_small_read(call: Expr) -> bool:
    """Whether to make it once more costs little, and changes nothing. A loop or a recursion is not small."""
    nodes = list(islice(_nodes(call), _MOST_NODES + 1))
    return len(nodes) <= _MOST_NODES and all(map(_only_reads, nodes))


def is_plainly_ordered(of: Type) -> bool:
    """Whether to compare two such values runs no code of the user's, cannot raise, and never goes round in a circle."""
    if isinstance(of, Struct):
        return of.cls is tuple and all(map(is_plainly_ordered, of.parts))
    return all(python_class(member) in (int, float, bool) for member in members(of))


def _only_reads(node: Expr) -> bool:
    if isinstance(node, Invoke):
        return not node.instance.code.is_generator and not node.instance.stays_apart
    return node.name in _READS if isinstance(node, Primitive) else not isinstance(node, Start)


def own_nodes(root: Expr) -> Iterator[Expr]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        match node:
            case Part(inner) | Narrow(inner):
                pending.append(inner)
            case Build(parts) | Primitive(_, parts) | Invoke(_, parts) | Start(_, parts):
                pending += parts
            case Switch(subject, cases):
                pending += [subject, *(case for _, case in cases)]


def _nodes(root: Expr) -> Iterator[Expr]:
    """With those of the functions that it calls, for each call."""
    pending = [root]
    while pending:
        for node in own_nodes(pending.pop()):
            yield node
            if isinstance(node, Invoke):
                pending += [value for block in node.instance.blocks.values() for value in block.values]
