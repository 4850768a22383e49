"""What trial games have shown of a game's features. It holds nothing of the rules' own making, so it can be cached."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Shapes:
    """The first five are by generic names, in which each index is `[]`."""

    by_seat: frozenset[str] = frozenset()  # lists, sets and dicts with an entry for each seat
    seats: frozenset[str] = frozenset()  # numbers that are seats
    bags: frozenset[str] = frozenset()  # lists whose items are also counted
    short_piles: frozenset[str] = frozenset()  # open ones, whose every place is told
    countless: frozenset[str] = frozenset()  # records that take too many values to tell them apart
    counts_owners: bool = False  # whether a seat may have several piles
    links: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # from an option to what it is an index of
    names: tuple[str, ...] = ()  # of the features of views
