"""What the search players share. Both engines run this source.

A search plays the rest of the game many times over, in *rollouts*, each from a fresh deal of what its seat does not
know. The game's memory is put back before each, so all that a search keeps lies outside it, in the *arena*.
"""

from typing import Protocol

from kibitz.players.search.search_log import SearchLog
from kibitz.players.search.tree import Tree
from kibitz.rules.dialect import apart, shared
from kibitz.rules.judged_ending import JudgedEnding, win_share
from kibitz.rules.records import Array, Pointer, Record, Word
from kibitz.rules.referee import LOWEST_WINS, MOST_MASKED_SEATS, Referee
from kibitz.rules.table import current

MOST_SEATS = MOST_MASKED_SEATS
ENDLESS = -1
_LEAST_STEP_LIMIT, _MOST_STEP_LIMIT = 1000, 2**62

NO_SEARCH, MC, MCTS, GUIDED = range(4)
# Modes. A rollout waits for its seat's first choice, may go down a tree, and ends in random play.
REAL, AT_RANDOM_NOW, BEFORE_FORCED, BEFORE_ROOT, IN_TREE, AT_LEAF = range(6)

NO_ROLLOUTS = 0, 0, 0, 0  # as `RolloutCounts` are saved


class StoppedGame(Protocol):
    """A game that is stopped at a choice."""

    players: int
    referee: Referee  # after a rollout, it knows the teams with which that ended

    def rollout(self) -> bool:
        """Re-deal, play to the end, and put the `ending` and `steps_taken` in the arena. False if there is none."""

    def guided_plan(self, seat: int, options: int, is_open: bool) -> int:
        """Only a table with a network can make one."""

    def below(self, bound: int) -> int:
        """A draw from the search's own stream."""


class RolloutCounts(Record):
    played: int
    discarded: int  # of those, the ones that broke or never ended
    steps: int  # in the others
    doubtful: int  # searches that could not find enough other deals in time

    def saved(self) -> tuple[int, int, int, int]:
        return self.played, self.discarded, self.steps, self.doubtful

    def restore(self, saved: tuple[int, int, int, int]) -> None:
        self.played, self.discarded, self.steps, self.doubtful = saved


class SearchSeat(Record):
    kind: int
    budget: int  # rollouts for each option, or iterations
    exploration: float
    infers: bool
    for_score: bool
    value: float  # in a guided rollout, once it has left the tree
    plan: int  # the option that its latest search settled on


class SearchArena(Record):
    mode: int
    seat: int  # whose search it is
    forced: int  # the option that it takes first
    stream: Word  # the search's own random stream
    counts: RolloutCounts
    steps_taken: int  # by the latest rollout, or ENDLESS
    step_limit: int  # for the next rollout
    longest: int  # the most steps that a sound rollout has taken in this game
    has_seen_end: bool  # these two tell of the rollouts of this search
    has_met_endless: bool
    has_seen_loss: bool  # in a rollout of this game, by a side with no opponent
    has_given_up: bool  # the rest of this game is played at random
    searches: int  # in this game
    unvalued_seats: int  # of a guided rollout: a bit for each that has moved in the tree, until it has a value
    valued_seats: int
    is_watched: bool
    log: Pointer[SearchLog]  # only if it is watched
    ending: Pointer[JudgedEnding]  # of the latest rollout
    tree: Pointer[Tree]
    seats: Array[SearchSeat]

    def begin_game(self, max_steps: int) -> None:
        self.step_limit, self.longest = min(max_steps, _MOST_STEP_LIMIT), 0
        self.has_seen_loss = False

    @apart
    def roll_out(self, game: StoppedGame, mode: int) -> bool:
        self.mode, self.steps_taken = mode, 0
        is_sound = game.rollout()
        if self.is_valued():
            is_sound, self.steps_taken = True, 0
        self.mode = REAL
        self.counts.played += 1
        self.counts.discarded += not is_sound
        if is_sound:
            self.longest = max(self.longest, self.steps_taken)
            self.counts.steps += self.steps_taken
            self.has_seen_end = True
        elif self.steps_taken == ENDLESS:
            # Where one rollout never ends many will, and each would take as long as a thousand others.
            self.step_limit = min(self.step_limit, max(self.step_limit // 2, 4 * self.longest, _LEAST_STEP_LIMIT))
            self.has_met_endless = True
        return is_sound

    def is_valued(self) -> bool:
        """Whether the latest rollout was guided, and needs no ending."""
        return self.valued_seats != 0 and self.unvalued_seats == 0

    @shared
    def is_one_side(self, game: StoppedGame) -> bool:
        """Whether the latest rollout ended with no opponent to beat."""
        return game.referee.side_of(0) == (1 << game.players) - 1

    @shared
    def side_score(self, game: StoppedGame, seat: int) -> float:
        """The total of the seat's side. Higher is better."""
        total, side = 0.0, game.referee.side_of(seat)
        for partner in range(game.players):
            total += self.ending.scores[partner] if side >> partner & 1 else 0.0
        return -total if self.ending.terms & LOWEST_WINS else total

    @shared
    def win_share(self, game: StoppedGame, seat: int) -> float:
        """What the latest ending gives the seat's side."""
        return win_share(self.ending.winners, game.referee.side_of(seat))

    @shared
    def rank(self, game: StoppedGame, seat: int) -> int:
        """From 1. The winners come first, and seats that tie share the better rank."""
        winners, scores, ahead = self.ending.winners, self.ending.scores, 0
        if winners >> seat & 1:
            return 1
        for other in range(game.players):
            lead = scores[other] - scores[seat]
            ahead += bool(winners >> other & 1) | (lead < 0 if self.ending.terms & LOWEST_WINS else lead > 0)
        return max(ahead + 1, min(2, game.players))


def search_arena() -> SearchArena:
    arena: SearchArena = current.search_arena
    return arena


def may_grow_trees() -> bool:
    """Native code knows before play whether `mcts` has a seat, and leaves it out if not."""
    return True
