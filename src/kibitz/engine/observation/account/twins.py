"""Finds twins of a history: others that look the same to a seat. Both engines run this source.

A twin comes of a small change to the hidden forks, and a replay that keeps the rest. To deal, the changes are chained,
and each is taken or not by the rule of Metropolis and Hastings. So in the long run each twin is as frequent as chance
makes it, if hidden choices are random. Any change must be as likely to be proposed as the one that undoes it.
"""

from typing import Protocol

from kibitz.engine.observation.account.records import (
    BY_HISTORY,
    BY_SCRIPT,
    DRAW,
    MOST_CHANGED,
    TIE_BREAK,
    Fork,
    History,
    account,
)
from kibitz.rules.dialect import apart, shared

_LEAST_CHANGES, _CHANGES_PER_FORK, _MOST_FORKS_MIXED = 48, 12, 64  # before the first deal
_CHANGES_PER_DEAL = 4
_MOST_STEPS = 2_000_000  # in the replays for one search
_TRIES_AT_STUCK = 4000
_FEW_CARDS = 6


class Replayable(Protocol):
    def replay(self) -> bool:
        """Play from the start as the account says. Whether it came to its stop."""


@apart
def replay_script(game: Replayable) -> bool:
    """The script's game becomes the history, and its sights those that twins must give."""
    notes = account()
    notes.mode, notes.sight_count = BY_SCRIPT, 0
    has_stopped = game.replay()
    adopt_twin()
    return has_stopped


@shared
def adopt_twin() -> None:
    account().followed ^= 1


@apart
def replay_changed(game: Replayable) -> bool:
    account().mode = BY_HISTORY
    return game.replay()


@shared
def change_nothing() -> None:
    change = account().change
    change.count = change.first_sight = change.last_sight = change.later_choices = 0
    change.is_redrawn = change.must_differ = change.relabels = change.is_wide = False


@apart
def propose_change(only_unplaced: bool) -> int:
    """Gives the number of forks that it has picked among, or 0 if it has gone by their sights."""
    notes, change = account(), account().change
    change_nothing()
    change.later_choices = notes.below(3)
    count, way = list_hidden(notes.history, only_unplaced), notes.below(16)
    if way < 3 or count == 0:
        _propose_range(0 if way == 0 else notes.below(notes.sight_count + 1), way == 0)
        return 0
    recent = min(count, 8 << notes.below(5))
    change.is_redrawn, change.relabels = way < 9 or recent == 1, notes.below(4) > 0
    change.count = min(recent, 1 if way < 7 else 2 if way < 14 else MOST_CHANGED)
    for each in range(change.count):
        other = count - recent + notes.below(recent - each)
        change.forks[each], notes.candidates[other] = notes.candidates[other], notes.candidates[count - 1 - each]
    for each in range(change.count):
        change.keys[each] = notes.history.forks[change.forks[(each + 1) % change.count]].key
    change.one, change.other = change.keys[0], change.keys[change.count - 1]
    change.relabels &= change.count < MOST_CHANGED
    return count


@shared
def _propose_range(sight: int, is_whole: bool) -> None:
    notes, change = account(), account().change
    width = notes.sight_count + 1 if is_whole else 2 << notes.below(7)
    change.first_sight = 0 if is_whole else sight - notes.below(width)
    change.last_sight = change.first_sight + width
    inside = outside = 0
    for at in range(notes.history.length):
        if _is_hidden(fork := notes.history.forks[at]):
            is_inside = change.first_sight <= fork.sights < change.last_sight
            inside, outside = inside + is_inside, outside + (not is_inside)
    change.is_wide = inside > 1 or outside == 0


@shared
def list_hidden(history: History, only_unplaced: bool) -> int:
    """Put the hidden forks among the account's candidates. An unplaced card is one that the seat has still not seen."""
    notes, count = account(), 0
    for at in range(history.length):
        fork = history.forks[at]
        if _is_hidden(fork) and (not only_unplaced or fork.kind != DRAW or notes.unplaced.has(fork.key)):
            notes.candidates[count] = at
            count += 1
    return count


def _is_hidden(fork: Fork) -> bool:
    return not fork.is_open and fork.count > 1 and (fork.kind != TIE_BREAK or account().varies_tie_breaks)


@apart
def step_chain(game: Replayable) -> None:
    notes, only_unplaced = account(), account().below(4) > 0
    count = propose_change(only_unplaced)
    if replay_changed(game):
        count_now = list_hidden(notes.twin, only_unplaced) if count else 0
        # Where a change alters how many forks are hidden, only the simplest kind is sure to have a way back.
        if count_now != count:
            is_simple = notes.change.count == 1 and not only_unplaced and max(count, count_now) <= 8 and count_now > 0
            notes.odds *= count / count_now if is_simple else 0.0
        if notes.odds >= 1 or notes.fraction() < notes.odds:
            adopt_twin()


@apart
def forget_the_truth(game: Replayable) -> bool:
    """Walk the chain until it no longer tells where it began. False if that cannot be done in time."""
    notes = account()
    notes.steps = 0
    if list_hidden(notes.history, False) == 0:
        return True
    for _ in range(_LEAST_CHANGES + _CHANGES_PER_FORK * min(list_hidden(notes.history, True), _MOST_FORKS_MIXED)):
        if notes.steps > _MOST_STEPS:
            return False
        step_chain(game)
    for _ in range(_TRIES_AT_STUCK):
        if (sight := _stuck_sight()) < 0:
            return True
        if notes.steps > _MOST_STEPS:
            break
        change_nothing()
        notes.change.later_choices = notes.below(3)
        _propose_range(sight, notes.below(8) == 0)
        if replay_changed(game) and notes.fraction() < notes.odds:
            adopt_twin()
    return False


@apart
def next_deal(game: Replayable) -> bool:
    """Leave the game at its stop in a further twin."""
    notes = account()
    for _ in range(_CHANGES_PER_DEAL if notes.steps <= 2 * _MOST_STEPS else 0):
        step_chain(game)
    change_nothing()
    return replay_changed(game)


@shared
def _stuck_sight() -> int:
    """Of a secret that has been the same in every twin so far, or -1. The last few cards may well be forced."""
    notes, sight = account(), -1
    stuck = cards = varied_cards = 0
    for each in range(list_hidden(notes.history, True)):
        fork = notes.history.forks[notes.candidates[each]]
        if fork.kind == DRAW:
            cards, varied_cards = cards + 1, varied_cards + fork.has_varied
        elif fork.is_declared and not fork.has_varied:
            stuck += 1
            sight = fork.sights if notes.below(stuck) == 0 else sight
    if sight < 0 and cards >= _FEW_CARDS and varied_cards == 0:
        return notes.history.forks[notes.candidates[notes.below(cards)]].sights
    return sight
