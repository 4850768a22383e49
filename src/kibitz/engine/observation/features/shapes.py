"""What trial games have shown of a game's features. It holds nothing of the rules' own making, so it can be cached."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kibitz.engine.observation.features.nodes import MOST_LINKS

_SETS = ("by_seat", "seats", "bags", "short_piles", "countless")
_LATER = ("by_team", "totalled")  # which a saved player may lack


@dataclass(frozen=True, slots=True)
class Shapes:
    """The first six are by generic names, in which each index is `[]`."""

    by_seat: frozenset[str] = frozenset()  # lists, sets and dicts with an entry for each seat
    by_team: frozenset[str] = frozenset()
    seats: frozenset[str] = frozenset()  # numbers that are seats
    bags: frozenset[str] = frozenset()  # lists whose items are also counted
    short_piles: frozenset[str] = frozenset()  # open ones, whose every place is told
    countless: frozenset[str] = frozenset()  # records that take too many values to tell them apart
    counts_owners: bool = False  # whether a seat may have several piles
    links: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # from an option to what it is an index of
    names: tuple[str, ...] = ()  # of the features of views
    totalled: frozenset[str] = frozenset()  # piles whose cards' traits are added up

    def as_plain(self) -> dict[str, Any]:
        """As a saved player holds them, which needs no `names`."""
        links = {option: list(self.links[option]) for option in sorted(self.links)}
        sets = {name: sorted(getattr(self, name)) for name in (*_SETS, *_LATER)}
        sets = {name: members for name, members in sets.items() if members or name in _SETS}
        return sets | {"counts_owners": self.counts_owners, "links": links}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> "Shapes":
        by_seat, seats, bags, short_piles, countless = (frozenset(map(str, plain[name])) for name in _SETS)
        links = {option: tuple(map(str, holders[:MOST_LINKS])) for option, holders in plain["links"].items()}
        by_team, totalled = (frozenset(map(str, plain.get(name, ()))) for name in _LATER)
        counts_owners = bool(plain["counts_owners"])
        return cls(by_seat, by_team, seats, bags, short_piles, countless, counts_owners, links, (), totalled)
