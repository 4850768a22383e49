"""Finds out by trial games which lists go by seat, what options point at, and which features there are.

The trials have a seed of their own and a budget in views, so the same rules give the same shapes in every process.
"""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.boards import Boards
from kibitz.engine.observation.features.hosts import FeatureHost
from kibitz.engine.observation.features.names import SHORT_PILE, FeatureNames
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.rules.phrases import natural_order

_MOST_FEATURES, _MOST_ALIKE, _MOST_VALUES = 10_000, 2000, 300
_MOST_OPTION_VALUES = 2000  # parts that are scored one by one cannot tell a good pair from a bad
_MOST_ENTRIES_PER_VIEW = 150  # a larger view counts as several
_NO_SEATS = {-1, -2, -3}  # such as an empty square, or a wall
_CATEGORIES = (nodes.HAS, nodes.IS, nodes.EQUALS)


def survey(host: FeatureHost, *, foresees_names: bool = True) -> Shapes:
    shapes = _Ranges(host).shapes()
    host.name_by(shapes)
    shapes = dataclasses.replace(shapes, links=_Links(host).links())
    if not foresees_names:
        return shapes
    names, seen = host.name_by(shapes), Counter[int]()
    play_views(host, 2, 1.0, lambda: seen.update(host.entries()[0]))
    return dataclasses.replace(shapes, names=_foreseen(names, seen))


def play_views(host: FeatureHost, phase: int, share: float, note: Callable[[], object]) -> None:
    views_left = host.most_trial_views * share

    def on_view() -> bool:
        nonlocal views_left
        note()
        views_left -= max(host.features.entry_count / _MOST_ENTRIES_PER_VIEW, 1)
        return views_left > 0

    host.play_trials(phase << 32, on_view)


class _Ranges:
    def __init__(self, host: FeatureHost) -> None:
        self._host, self._players = host, host.features.players
        self._names = host.name_by(Shapes(counts_owners=False))
        self._pairs: set[tuple[int, float]] = set()

    def shapes(self) -> Shapes:
        host, named, players = self._host, self._names.named, self._players
        play_views(
            host, 0, 0.3, lambda: self._pairs.update(zip(*host.entries(0, host.features.entry_count), strict=True))
        )
        numbers: dict[str, set[float]] = defaultdict(set)
        sizes: dict[str, set[float]] = defaultdict(set)
        members: dict[str, set[object]] = defaultdict(set)
        values: dict[str, set[str]] = defaultdict(set)
        for node, value in self._pairs:
            how, parent = named[node].how, named[named[node].parent].generic
            if how == nodes.SIZE:
                sizes[parent].add(value)
            elif how == nodes.HAS:
                members[parent].add(self._host.cards.full(named[node].step))
            elif how == nodes.EQUALS:
                values[parent].add(self._host.cards.full(named[node].step))
            elif how in (nodes.ROOT, nodes.FIELD, nodes.INDEX, nodes.KEY, nodes.ASKED) or node == nodes.ABOUT:
                numbers[named[node].generic].add(value)
        lists = {named[each.parent].generic for each in named if each.how == nodes.INDEX} & sizes.keys()

        def with_one_for_each(count: int) -> set[str]:
            numbered = set(map(str, range(count)))
            found = {name for name in lists if sizes[name] == {count}}
            found |= {name for name, held in members.items() if held == numbered and name not in sizes}
            return found if count > 1 else set()

        by_seat = with_one_for_each(players)
        by_team = with_one_for_each(host.features.teams) - by_seat
        piles = sizes.keys() - lists
        owned = {name for name in piles if any(name.startswith(f"{each}[]") for each in by_seat)}
        return Shapes(
            by_seat=frozenset(by_seat),
            by_team=frozenset(by_team),
            seats=frozenset(
                name for name, held in numbers.items() if players > 1 and held - _NO_SEATS == set(range(players))
            ),
            bags=frozenset(
                name for name in lists - by_seat - by_team if len(sizes[name]) > 1 or self._holds_dice(name, numbers)
            ),
            short_piles=frozenset(name for name in piles if 1 < max(sizes[name]) <= SHORT_PILE),
            countless=frozenset(
                name
                for name, held in values.items()
                if len(held) > (_MOST_OPTION_VALUES if name.startswith(named[nodes.OPTIONS].name) else _MOST_VALUES)
            ),
            counts_owners=len(owned) > 1,
            totalled=self._totalled({name for name in piles if max(sizes[name]) > 1}, owned),
        )

    def _totalled(self, piles: set[str], owned: set[str]) -> frozenset[str]:
        """Plain cards matter for their suits and numbers. Of richer ones, only what a seat owns is worth adding up."""
        named = self._names.named
        if self._host.cards.are_plain:
            return frozenset({*piles, named[nodes.UNSEEN].name})
        return frozenset({f"{named[nodes.OWNERS].name}[]"} if len(owned) > 1 else owned)

    def _holds_dice(self, name: str, numbers: dict[str, set[float]]) -> bool:
        """Or other small numbers that matter more for what they are than for where they lie."""
        held = numbers.get(f"{name}[]", ())
        return len(held) > 2 and min(held) == 1 and max(held) == len(held) <= 20


@dataclasses.dataclass(slots=True)
class _Fit:
    """How well an option's values have fitted one list, pile or dict."""

    offers: int = 0
    whole: int = 0  # of those, the ones that went up to its last item
    sizes: set[float] = dataclasses.field(default_factory=set)


class _Links:
    """An option points into a list if it is always one of its indexes, and the options grow with the list."""

    def __init__(self, host: FeatureHost) -> None:
        self._host, self._named = host, host.names.named
        self._fits: dict[int, dict[int, _Fit]] = {}  # by option, and by the holders that it has always fitted
        self._keys: dict[int, Counter[int]] = defaultdict(Counter)  # by option, the offers whose values a dict has held
        self._dicts: set[int] = set()
        self._nodes_met = 0
        self._offers: Counter[int] = Counter()
        self._boards = Boards(self._named)

    def links(self) -> dict[str, tuple[str, ...]]:
        play_views(self._host, 1, 0.2, self._note)
        found = {}
        for option, holders in self._keys.items():
            dicts = sorted(
                self._named[each].name for each, offers in holders.items() if offers > 0.9 * self._offers[option]
            )
            if 0 < len(dicts) <= nodes.MOST_LINKS:
                found[self._named[option].name] = tuple(dicts)
        for option, fits in self._fits.items():
            plain = [
                (-fit.whole / fit.offers, self._named[holder].name) for holder, fit in fits.items() if _is_plain(fit)
            ]
            # A list that grows with the options leaves no doubt.
            best = [name for share, name in sorted(plain) if share == min(plain)[0]]
            if 0 < len(best) <= nodes.MOST_LINKS:
                found[self._named[option].name] = tuple(best)
        for option, boards in self._boards.links().items():
            found[self._named[option].name] = tuple(dict.fromkeys([*found.get(self._named[option].name, ()), *boards]))[
                : nodes.MOST_LINKS
            ]
            # A row or a column fits many lists by chance.
            for part in self._boards.coordinates[option]:
                found.pop(self._named[part].name, None)
        return found

    def _note(self) -> None:
        named = self._named
        offered: dict[tuple[int, bool], list[Any]] = defaultdict(list)  # by option, and whether its values are keys
        options = self._host.option_entries()
        for listed, values in options:
            for node, value in zip(listed, values, strict=True):
                if named[node].how in (nodes.IS, nodes.EQUALS):
                    offered[named[node].parent, True].append(self._host.cards.short(named[node].step))
                elif named[node].how in (nodes.ASKED, nodes.INDEX, nodes.FIELD) and self._is_offered(node):
                    offered[node, False].append(value)
        view = dict(zip(*self._host.entries(), strict=True)) if offered else {}
        self._boards.note(options, view)
        sizes = {named[node].parent: value for node, value in view.items() if named[node].how == nodes.SIZE}
        keys: dict[int, set[str]] = defaultdict(set)
        self._dicts.update(each.parent for each in named[self._nodes_met :] if each.how == nodes.KEY)
        self._nodes_met = len(named)
        for node in view:
            if named[node].how == nodes.HAS and named[node].parent in self._dicts:
                keys[named[node].parent].add(self._host.cards.short(named[node].step))
        for (option, are_keys), offer in offered.items():
            if are_keys:
                self._fit_keys(option, set(offer), keys)
            else:
                self._fit_indexes(option, offer, sizes)

    def _is_offered(self, node: int) -> bool:
        """Whether the number is in the option itself, and not a trait of its card."""
        return self._named[node].how == nodes.ASKED or self._named[self._named[node].parent].how == nodes.CLASS

    def _fit_indexes(self, option: int, values: list[float], sizes: dict[int, float]) -> None:
        fits = self._fits.setdefault(option, {holder: _Fit() for holder in sizes})
        lowest, highest = min(values), max(values)
        for holder, fit in list(fits.items()):
            if lowest < 0 or highest >= sizes.get(holder, 0):
                del fits[holder]
            else:
                fit.offers, fit.whole = fit.offers + 1, fit.whole + (highest + 1 == sizes[holder])
                fit.sizes.add(sizes[holder])

    def _fit_keys(self, option: int, values: set[str], keys: dict[int, set[str]]) -> None:
        # One option, such as "pass", may be no key.
        if len(values) > 1:
            self._offers[option] += 1
            self._keys[option].update(holder for holder, held in keys.items() if len(values - held) <= 1)


def _is_plain(fit: _Fit) -> bool:
    if len(fit.sizes) > 1:
        return fit.whole > 0.5 * fit.offers
    return fit.whole > 0 and min(fit.sizes) > 2


def _foreseen(names: FeatureNames, seen: Counter[int]) -> tuple[str, ...]:
    """What one item of a list has held, the others may hold, and where many cards have lain so may the rest."""
    named, cards = names.named, names.cards
    counts: Counter[str] = Counter()
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    places: dict[tuple[str, str], set[str]] = defaultdict(set)
    for node, count in seen.items():
        counts[named[node].feature] += count
        if named[node].how in _CATEGORIES:
            parent = named[named[node].parent]
            kind = parent.generic, " has " if named[node].how == nodes.HAS else " = "
            values[kind].add(cards.short(named[node].step))
            places[kind].add(parent.name)
    every_card = set(cards.all_short)
    for kind, texts in values.items():
        texts |= every_card if 4 * len(texts & every_card) > len(every_card) else set()
        if len(texts) * len(places[kind]) <= _MOST_ALIKE:
            counts.update({f"{place}{kind[1]}{text}": 0 for place in places[kind] for text in texts})
    ranked = sorted(counts.keys() - {""}, key=lambda name: (-counts[name], name))
    return tuple(sorted(ranked[:_MOST_FEATURES], key=natural_order))
