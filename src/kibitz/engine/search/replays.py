"""Deals by replay, for a search that patching the piles would not keep honest. Both engines run this source."""

from typing import Protocol

from kibitz.engine.core.streams import scramble
from kibitz.engine.observation.account.records import MOST_FORKS, MOST_LINES, PASSING, RECORDING, account
from kibitz.engine.observation.account.tracker import Tracker
from kibitz.engine.observation.account.twins import Replayable, forget_the_truth, list_hidden, next_deal, replay_script
from kibitz.players.search.arena import MC, search_arena
from kibitz.rules.dialect import apart

MOST_DEALS = 128


class Dealer(Replayable, Protocol):
    def keep_deal(self, number: int) -> bool:
        """Of the replay that has just stopped, for rollouts to start from. False if there is no room."""


def begin_recording() -> None:
    notes = account()
    notes.mode, notes.script.length, notes.choices_made = RECORDING, 0, 0


def needs_replays(tracker: Tracker, seat: int) -> bool:
    """At the real game's latest choice."""
    has_missed_an_outcome = bool(tracker.kept_from >> seat & 1)
    return search_arena().seats[seat].infers or has_missed_an_outcome or account().leaky[account().line % MOST_LINES]


@apart
def make_deals(game: Dealer, seat: int, options: int) -> int:
    """Gives their number. With none, the piles are patched after all."""
    notes, arena, deals = account(), search_arena(), 0
    notes.seat, notes.stream, notes.stop_at = seat, scramble(arena.stream), notes.choices_made
    if notes.script.length >= MOST_FORKS or not replay_script(game):
        arena.counts.doubtful += 1
    elif list_hidden(notes.history, False):
        arena.counts.doubtful += not forget_the_truth(game)
        rollouts = arena.seats[seat].budget * (options if arena.seats[seat].kind == MC else 1)
        while deals < min(rollouts, MOST_DEALS) and next_deal(game) and game.keep_deal(deals):
            deals += 1
    notes.mode = PASSING
    return deals
