"""Finds out which options name a square, and of which board."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.names import Named

Square = tuple[float, float]

_AROUND = ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))
_MOSTLY = 0.5


class Boards:
    """A board is a dict or a set of pairs that the squares on offer mostly touch, or a list of lists that they fill."""

    def __init__(self, named: Sequence[Named]) -> None:
        self._named = named
        self._offers: Counter[int] = Counter()  # by option, as are the next three
        self._touches: dict[int, Counter[int]] = defaultdict(Counter)
        self._corners: dict[int, Square] = {}  # the highest row and column
        self.coordinates: dict[int, tuple[int, int]] = {}  # the nodes of its row and its column
        self._grids: dict[int, Square] = {}  # by list, its last row and column

    def note(self, options: Iterable[tuple[list[int], list[float]]], view: Mapping[int, float]) -> None:
        offered = [each for listed, values in options for each in self._squares_in(listed, values)]
        boards = self._boards_in(view) if offered else {}
        for option, (row, column) in offered:
            self._offers[option] += 1
            highest = self._corners.get(option, (row, column))
            self._corners[option] = max(highest[0], row), max(highest[1], column)
            around = [(row + down, column + across) for down, across in _AROUND]
            self._touches[option].update(board for board, squares in boards.items() if not squares.isdisjoint(around))

    def links(self) -> dict[int, list[str]]:
        found = {}
        for option, offers in self._offers.items():
            shares = {board: touches / offers for board, touches in self._touches[option].items()}
            shares |= {grid: 1.0 for grid, corner in self._grids.items() if corner == self._corners[option]}
            ranked = sorted(
                (-share, self._named[board].name, self._named[board].generic)
                for board, share in shares.items()
                if share > _MOSTLY
            )
            # Each seat's own board would share its features with the others'.
            best = {generic: name for _, name, generic in reversed(ranked)}
            if ranked:
                found[option] = [name for _, name, generic in ranked if best[generic] == name]
        return found

    def _squares_in(self, listed: list[int], values: list[float]) -> Iterator[tuple[int, Square]]:
        """Of each tuple in an option, the first two numbers that follow each other."""
        named, tuples = self._named, defaultdict[int, dict[int, int]](dict)
        for node in listed:
            if named[node].how == nodes.INDEX and named[named[node].parent].how == nodes.CLASS:
                tuples[named[named[node].parent].parent][named[node].step] = node
        for option, parts in tuples.items():
            if (at := next((at for at in sorted(parts) if at + 1 in parts), None)) is not None:
                self.coordinates[option] = row, column = parts[at], parts[at + 1]
                yield option, (values[listed.index(row)], values[listed.index(column)])

    def _boards_in(self, view: Mapping[int, float]) -> dict[int, set[Square]]:
        named, boards = self._named, defaultdict[int, set[Square]](set)
        sizes = {named[node].parent: value for node, value in view.items() if named[node].how == nodes.SIZE}
        for node, size in sizes.items():
            if named[node].how == nodes.INDEX and named[node].step == 0 and named[node].parent in sizes:
                self._grids[named[node].parent] = sizes[named[node].parent] - 1, size - 1
        for node in view:
            key, holder = named[node].step, named[node].parent
            is_square = isinstance(key, tuple) and list(map(type, key)) == [int, int]
            if named[node].how == nodes.HAS and is_square and holder not in sizes and self._is_in_position(holder):
                boards[holder].add((key[0], key[1]))
        return boards

    def _is_in_position(self, node: int) -> bool:
        while node >= nodes.TOP_NODES:
            node = self._named[node].parent
        return node == nodes.POSITION
