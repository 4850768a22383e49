"""Chance, choices and tallies. Both engines run this source."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from kibitz.rules.dialect import keep_secret, secrets_matter, up_to
from kibitz.rules.errors import RulesError
from kibitz.rules.events import SealedOffer, SubsetItem
from kibitz.rules.numpy_values import plain
from kibitz.rules.seats import EVERYONE, Viewers, check_seat, check_viewers, viewer_mask
from kibitz.rules.table import observer, table

Option = TypeVar("Option")

MOST_SIDES = 1 << 62
MOST_ITEMS = 1000  # more items have more subsets than a float can count


def roll(sides: int, *, seen_by: Viewers = EVERYONE) -> int:
    """A fair die, 1 to `sides`. With `seen_by`, the result is a secret of those seats."""
    sides = sides if isinstance(sides, int) else plain(sides)
    if not isinstance(sides, int) or not 1 <= sides <= MOST_SIDES:
        raise RulesError(f"a die needs a whole number of sides, from 1 to 2**62, not {sides!r}")
    if seen_by is not EVERYONE:
        _hide_next(seen_by, 0)
    return up_to(sides, table().chance(sides) + 1)


def pick(options: Iterable[Option], weights: Iterable[float] | None = None, *, seen_by: Viewers = EVERYONE) -> Option:
    """Chance picks one option, each as likely as its weight. With `seen_by`, which one is a secret of those seats."""
    listed = _indexable(options)
    if len(listed) == 0:
        raise RulesError("pick has nothing to pick from", "Skip the pick when the list is empty.")
    if seen_by is not EVERYONE:
        _hide_next(seen_by, 0)
    if (watcher := observer()) is not None:
        watcher.on_pick(listed)
    if weights is None:
        picked = listed[table().chance(len(listed))]
    else:
        picked = listed[table().weighted(_checked_weights(weights, len(listed)))]
    if watcher is not None:
        watcher.on_picked(picked)
    return picked


def choose(
    seat: int, options: Iterable[Option], *, ask: str | None = None, about: Any = None, seen_by: Viewers = EVERYONE
) -> Option:
    """The seat's player picks one option. `ask` names the question, and `about` is a value that goes with it.

    With `seen_by`, which option it takes is a secret of the seat itself and of those seats.
    """
    listed = _checked_options(seat, options, ask)
    if seen_by is not EVERYONE:
        _hide_next(seen_by, 1 << seat)
    return listed[table().decide(seat, listed, ask, about, None, False)]


def choose_together(
    options: Mapping[int, Iterable[Option]], *, ask: str | None = None, about: Any = None, seen_by: Viewers = EVERYONE
) -> dict[int, Option]:
    """Several seats choose at the same time. Takes `{seat: options}`, and returns `{seat: option}`."""
    if not isinstance(options, dict):
        raise RulesError(f"choose_together takes a dict of each seat's options, not a {type(options).__name__}")
    # A pile is read only when its turn comes, so that a look ahead finds it dealt afresh.
    offers = [(seat, _countable(offered)) for seat, offered in options.items()]
    for seat, _ in offers:
        check_seat(seat)
    if len(offers) > 1 and (watcher := observer()) is not None and watcher.settles_hands:
        hands = [watcher.hand_behind(seat, offered) for seat, offered in offers]
        for index, (seat, offered) in enumerate(offers):
            # A shuffled hand must lie in the order in which it will be offered.
            iter(offered)
            watcher.on_sealed_offer(SealedOffer(seat, offered, hands[index] is not None, about))
        for seat, offered in offers:
            table().foresee(seat, len(offered))
        # A look ahead starts here. A copy of a hand that has been dealt afresh would give the true one away.
        for index, hand in enumerate(hands):
            if hand is not None and any(hand[0].count(card) != hand[1].count(card) for card in hand[1]):
                offers[index] = offers[index][0], list(hand[0])
    picks = {}
    for seat, offered in offers:
        listed = _checked_options(seat, offered, ask)
        if seen_by is not EVERYONE:
            _hide_next(seen_by, 1 << seat)
        picks[seat] = listed[table().decide(seat, listed, ask, about, None, len(offers) > 1)]
    return picks


def choose_some(
    seat: int,
    items: Iterable[Option],
    *,
    at_least: int = 0,
    at_most: int | None = None,
    ask: str | None = None,
    seen_by: Viewers = EVERYONE,
) -> list[Option]:
    """The seat's player picks a subset, by answering True or False `about` each item in turn.

    An item whose fate the limits decide is not asked about. To a random player all allowed subsets are equally likely.
    """
    check_seat(seat)
    _check_ask(ask)
    listed = list(items)
    most = len(listed) if at_most is None else at_most
    if not isinstance(at_least, int) or not isinstance(most, int):
        raise RulesError("at_least and at_most must be whole numbers")
    if max(at_least, 0) > min(most, len(listed)):
        raise RulesError(f"seat {seat} cannot choose at least {at_least} and at most {most} of {len(listed)} items")
    if len(listed) > MOST_ITEMS:
        raise RulesError(f"choose_some takes up to {MOST_ITEMS} items, not {len(listed)}")
    taken: list[Option] = []
    for index, item in enumerate(listed):
        needed, room, later = at_least - len(taken), most - len(taken), len(listed) - index - 1
        if room == 0:
            break
        if needed <= later:
            if seen_by is not EVERYONE:
                _hide_next(seen_by, 1 << seat)
            if (watcher := observer()) is not None:
                watcher.on_subset_item(SubsetItem(listed, index, taken, +at_least, +most))
        if needed > later or table().decide(seat, (True, False), ask, item, _lean(later, needed, room), False) == 0:
            taken.append(item)
    return taken


def announce(value: Any, to: Viewers = EVERYONE) -> None:
    """Those seats learn this value, which may have been worked out from secrets."""
    check_viewers(to)
    if (watcher := observer()) is not None:
        watcher.on_announce(value, viewer_mask(to))


def tally(name: str, amount: float = 1, *, at: Any = None, seat: int | None = None) -> None:
    """Add to a statistic of this game: one for each key with `at`, and for each seat with `seat`."""
    if not isinstance(name, str):
        raise RulesError(f"a tally's name must be a string, not {name!r}", "To count by a value, pass it as at=.")
    amount = amount if isinstance(amount, (int, float)) else plain(amount)
    if not isinstance(amount, (int, float)) or not math.isfinite(amount):
        raise RulesError(f"a tally's amount must be a finite number, not {amount!r}", "To count by a value, use at=.")
    if seat is not None:
        check_seat(seat)
    table().count(name, float(amount), at, None if seat is None else int(seat))


def _hide_next(seen_by: Viewers, chooser: int) -> None:
    check_viewers(seen_by)
    viewers = viewer_mask(seen_by) | chooser
    if (watcher := observer()) is not None:
        watcher.on_secret(viewers)
    if secrets_matter():
        keep_secret(~viewers)


def _indexable(options: Iterable[Option]) -> Sequence[Option]:
    if isinstance(options, (list, tuple, range)):
        return options
    if not isinstance(options, Iterable):
        raise RulesError(f"the options must be a list, not {options!r}")
    return list(options)


def _countable(options: Iterable[Option]) -> Collection[Option]:
    return options if isinstance(options, Collection) else _indexable(options)


def _checked_options(seat: int, options: Iterable[Option], ask: str | None) -> Sequence[Option]:
    check_seat(seat)
    _check_ask(ask)
    listed = _indexable(options)
    if len(listed) == 0:
        raise RulesError(
            f"seat {seat} has nothing to choose from",
            'Add an option that is always open, such as "pass", or skip the choice when the list is empty.',
        )
    return listed


def _check_ask(ask: object) -> None:
    if ask is not None and not isinstance(ask, str):
        raise RulesError(f"ask must be a string, not {ask!r}", "Pass other values as about=.")


def _checked_weights(weights: Iterable[float], options: int) -> list[float]:
    checked = []
    total = 0.0
    for weight in weights:
        weight = weight if isinstance(weight, (int, float)) else plain(weight)
        if not isinstance(weight, (int, float)) or not weight >= 0:
            raise RulesError(f"a weight must be a number, 0 or more, not {weight!r}")
        checked.append(float(weight))
        total += weight
    if len(checked) != options:
        raise RulesError(f"pick has {options} options and {len(checked)} weights")
    if not 0 < total < math.inf:
        raise RulesError(f"the weights add up to {total}", "Their sum must be finite and above 0.")
    return checked


def _lean(later: int, needed: int, room: int) -> list[float]:
    """How many allowed subsets hold the next item, and how many do not."""
    if needed <= 0 and room > later:
        return [1.0, 1.0]
    holding = lacking = 0.0
    subsets = 1.0
    for size in range(min(later, room) + 1):
        if needed - 1 <= size < room:
            holding += subsets
        if needed <= size:
            lacking += subsets
        subsets = subsets * (later - size) / (size + 1)
    return [holding, lacking]
