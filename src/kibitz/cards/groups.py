"""Sets, runs and other groups of cards. Each is a new list, and no card moves."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Any

from kibitz.cards.limits import MOST_CARDS_FOR_SUBSETS, MOST_ITEMS
from kibitz.rules.errors import RulesError
from kibitz.rules.pile import Pile

_HIGHEST_TUPLE_SCORE = 12


def in_every(lists: list[list[Any]]) -> list[Any]:
    return [card for card in _distinct(lists) if all(card in cards for cards in lists)]


def in_only_one(lists: list[list[Any]]) -> list[Any]:
    return [card for card in _distinct(lists) if sum(card in cards for cards in lists) == 1]


def few_enough(cards: list[Any]) -> list[Any]:
    if len(cards) > MOST_ITEMS:
        raise RulesError(f"a union holds up to {MOST_ITEMS} cards, not {len(cards)}")
    return cards


def _distinct(lists: list[list[Any]]) -> list[Any]:
    seen = []
    for cards in lists:
        for card in cards:
            if card not in seen:
                seen.append(card)
    return seen


def partition(cards: Iterable[Any], key: Callable[[Any], str]) -> list[list[Any]]:
    """One group for each key, in order of first appearance."""
    groups: list[list[Any]] = []
    for card in cards:
        for group in groups:
            if key(group[0]) == key(card):
                group.append(card)
                break
        else:
            groups.append([card])
    return groups


def subsets(cards: Iterable[Any], *, empty: bool = True) -> Iterator[list[Any]]:
    """Subset k holds card i if bit i of k is set."""
    listed = list(cards)
    if len(listed) > MOST_CARDS_FOR_SUBSETS:
        raise RulesError(f"subsets takes up to {MOST_CARDS_FOR_SUBSETS} cards, not {len(listed)}")
    for bits in range(0 if empty else 1, 1 << len(listed)):
        yield [card for index, card in enumerate(listed) if bits >> index & 1]


def tuples(cards: Iterable[Any], size: int, points: list[int]) -> list[list[Any]]:
    """Every way to take `size` cards of equal points, by rising points. Points run from 0 to 12."""
    if size < 1:
        raise RulesError(f"a tuple holds 1 card or more, not {size}")
    listed = cards if isinstance(cards, Pile) else list(cards)
    seen = repeated = 0
    for card in listed:
        score = points[card.number]
        if not 0 <= score <= _HIGHEST_TUPLE_SCORE:
            raise RulesError(f"tuples takes cards that score 0 to {_HIGHEST_TUPLE_SCORE}, and one scores {score}")
        repeated |= seen & 1 << score
        seen |= 1 << score
    wanted = seen if size == 1 else repeated
    groups: list[list[Any]] = []
    for score in range(wanted.bit_length()):
        if wanted >> score & 1:
            for group in combinations([card for card in listed if points[card.number] == score], size):
                _add(groups, list(group))
    return groups


def end_run(cards: Iterable[Any], at_least: int, points: list[int]) -> list[Any]:
    """The most cards from the start of `cards` that make a run, sorted. Empty if they are too few."""
    taken: list[Any] = []
    low = high = longest = 0
    for card in cards:
        score = points[card.number]
        if any(points[other.number] == score for other in taken):
            break
        low, high = (min(low, score), max(high, score)) if taken else (score, score)
        taken.append(card)
        if high - low + 1 == len(taken) >= at_least:
            longest = len(taken)
    return sorted(taken[:longest], key=lambda card: points[card.number])


def largest_runs(cards: Iterable[Any], at_least: int, points: list[int]) -> list[list[Any]]:
    """The runs that cannot be made longer, with one card for each score in every way, lowest card first."""
    return _runs(cards, at_least, points, False)


def all_runs(cards: Iterable[Any], at_least: int, points: list[int]) -> list[list[Any]]:
    """The largest runs and the runs within them, by their highest card and then their lowest."""
    return _runs(cards, at_least, points, True)


def _runs(cards: Iterable[Any], at_least: int, points: list[int], inner_too: bool) -> list[list[Any]]:
    rising = sorted(cards, key=lambda card: points[card.number])
    scores = [points[card.number] for card in rising]
    # The cards of the k-th distinct score are rising[edges[k] : edges[k + 1]].
    edges = [index for index in range(len(scores)) if index == 0 or scores[index] != scores[index - 1]]
    distinct = len(edges)
    edges.append(len(scores))
    groups: list[list[Any]] = []
    first = 0
    for last in range(distinct):
        at_gap = last + 1 == distinct or scores[edges[last + 1]] != scores[edges[last]] + 1
        for start in range(first, last + 2 - max(at_least, 1)):
            if inner_too or (at_gap and start == first):
                _add_runs(groups, rising, edges, start, last)
        if at_gap:
            first = last + 1
    return groups


def _add_runs(groups: list[list[Any]], rising: list[Any], edges: list[int], start: int, last: int) -> None:
    picks = edges[start : last + 1]
    while True:
        _add(groups, [rising[index] for index in picks])
        digit = len(picks) - 1
        while digit >= 0 and picks[digit] + 1 == edges[start + digit + 1]:
            picks[digit] = edges[start + digit]
            digit -= 1
        if digit < 0:
            return
        picks[digit] += 1


def _add(groups: list[list[Any]], group: list[Any]) -> None:
    if len(groups) == MOST_ITEMS:
        raise RulesError(f"these cards make more than {MOST_ITEMS} groups")
    groups.append(group)
