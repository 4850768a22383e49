"""Gives each fork of a replay its outcome: from the script, from the history, or afresh. Both engines run this."""

from kibitz.engine.core.streams import index_by_weight
from kibitz.engine.observation.account.records import (
    AFRESH_IF_OFFERED_OTHERS,
    BY_SCRIPT,
    CHOICE,
    DECLARED,
    DRAW,
    NO_SEAT,
    OF_CARDS_OR_DICE,
    PICK,
    SAME_PLACE,
    SEALED_PICK,
    TIE_BREAK,
    Fork,
    account,
)
from kibitz.engine.observation.account.tracker import mixed
from kibitz.rules.dialect import add_words, apart, shared

_MISSING = -1


@apart
def next_outcome(kind: int, count: int, keys: int, weights: list[float] | None) -> int:
    """Adds the fork to the twin. The outcomes' keys are in the account, unless `keys` is 0."""
    notes = account()
    fork = notes.twin.forks[notes.twin.length]
    notes.twin.length, notes.steps = notes.twin.length + 1, notes.steps + 1
    fork.kind, fork.sights, fork.count, fork.offer = kind, notes.seen, count, count
    fork.seat, fork.line, fork.holder, fork.unshown = NO_SEAT, 0, 0, 0
    fork.is_open = fork.is_declared = fork.has_varied = fork.is_sealed = fork.opens_later = fork.is_subset = False
    if kind == CHOICE:
        for index in range(keys):
            fork.offer = add_words(fork.offer, mixed(0, notes.keys[index]))
    if notes.mode == BY_SCRIPT:
        is_scripted = notes.cursor < notes.script.length
        index = notes.script.steps[notes.cursor].index if is_scripted else _afresh(count, weights)
        notes.cursor += 1
        _settle(fork, index, keys, weights)
    elif (at := _counterpart(kind, count)) == _MISSING:
        _settle(fork, _afresh(count, weights), keys, weights)
        fork.has_varied = True
    else:
        _follow(fork, at, keys, weights)
    return fork.index


@shared
def next_look() -> int:
    """The pile that a strategy looks at next, if it does so before the choice in hand. Otherwise 0."""
    notes = account()
    if notes.mode == BY_SCRIPT:
        return notes.script.steps[notes.cursor].look if notes.cursor < notes.script.length else 0
    _catch_up()
    if notes.cursor == notes.history.length:
        return 0
    old = notes.history.forks[notes.cursor]
    return old.holder if old.kind == DRAW and old.sights == notes.seen else 0


@shared
def _catch_up() -> None:
    """A twin may have fewer hidden forks between two sights."""
    notes = account()
    while notes.cursor < notes.history.length and notes.history.forks[notes.cursor].sights < notes.seen:
        notes.cursor += 1


def _counterpart(kind: int, count: int) -> int:
    notes = account()
    _catch_up()
    if notes.cursor == notes.history.length:
        return _MISSING
    old = notes.history.forks[notes.cursor]
    if old.sights != notes.seen or old.kind != kind or (old.count != count and kind not in (PICK, CHOICE)):
        return _MISSING
    notes.cursor += 1
    return notes.cursor - 1


def _follow(fork: Fork, at: int, keys: int, weights: list[float] | None) -> None:
    notes = account()
    change, old = notes.change, notes.history.forks[at]
    place = _MISSING
    for each in range(change.count):
        place = each if change.forks[each] == at else place
    is_hidden = not old.is_open and (old.kind != TIE_BREAK or notes.varies_tie_breaks)
    is_hidden_choice = is_hidden and fork.kind == CHOICE and place == _MISSING
    is_in_range = is_hidden and change.first_sight <= old.sights < change.last_sight
    is_offered_others = change.later_choices == AFRESH_IF_OFFERED_OTHERS and fork.offer != old.offer
    if is_in_range or (place != _MISSING and change.is_redrawn) or (is_hidden_choice and is_offered_others):
        index = _afresh(fork.count, weights)
        if change.must_differ and place != _MISSING and weights is None and fork.count > 1:
            index = (old.index + 1 + notes.below(fork.count - 1)) % fork.count
        _settle(fork, index, keys, weights)
        if place == 0:
            change.one, change.other = old.key, fork.key
    elif is_hidden_choice and change.later_choices == SAME_PLACE and weights is None:
        _settle(fork, old.index, keys, weights)
        notes.odds *= old.count / fork.count
    else:
        wanted = old.key if place == _MISSING else change.keys[place]
        if change.relabels and is_hidden and place == _MISSING and at > change.forks[0]:
            wanted = change.other if wanted == change.one else change.one if wanted == change.other else wanted
        _settle(fork, _index_of(wanted, old, keys, fork.count), keys, weights)
        # A choice that the seat has seen says nothing of how likely it was.
        notes.odds *= fork.chance / old.chance if is_hidden or fork.kind != CHOICE else 1.0
    fork.has_varied = old.has_varied or fork.key != old.key or (is_in_range and change.is_wide)
    if fork.key != old.key:
        notes.causes |= DECLARED if old.is_declared else SEALED_PICK if old.is_sealed else OF_CARDS_OR_DICE


def _index_of(wanted: int, old: Fork, keys: int, count: int) -> int:
    notes = account()
    if not keys:
        return wanted if 0 <= wanted < count else _MISSING
    is_fixed = old.is_open or old.kind == DRAW
    if is_fixed and old.index < keys and notes.keys[old.index] == wanted:
        return old.index
    found, alike = _MISSING, 0
    for index in range(keys):
        if notes.keys[index] == wanted:
            alike += 1
            found = index if alike == 1 or (not is_fixed and notes.below(alike) == 0) else found
    return found


@shared
def _afresh(count: int, weights: list[float] | None) -> int:
    return account().below(count) if weights is None else index_by_weight(account().fraction(), weights)


@shared
def _settle(fork: Fork, index: int, keys: int, weights: list[float] | None) -> None:
    notes = account()
    if not 0 <= index < fork.count or (weights is not None and not weights[index] > 0):
        notes.has_strayed, fork.index, fork.key, fork.chance = True, 0, 0, 1.0
        return
    fork.index, fork.key = index, notes.keys[index] if keys else index
    alike = 0.0 if keys else 1.0 if weights is None else weights[index]
    for other in range(keys):
        if notes.keys[other] == fork.key:
            alike += 1.0 if weights is None else weights[other]
    fork.chance = alike / (fork.count if weights is None else sum(weights, 0.0))
