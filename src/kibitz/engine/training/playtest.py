"""Has finished players play chosen games, with restrictions or forks, and gives back the notes of those games."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.streams import first_state
from kibitz.engine.core.totals import Totals
from kibitz.engine.learned.host import Exercise, Restriction, Restrictions, Seated
from kibitz.engine.learned.records import ENDED, MOST_NOTES, NO_FORK, PLAYS, PUPIL, SKIPPED, Journal, Note
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.training.matches import terms_of
from kibitz.engine.training.practice import AT_RANDOM, LEARNER, Practice, Task
from kibitz.players.learned.player import Player
from kibitz.rules.records import allocate, bytes_of

Notes: TypeAlias = NDArray[np.void]  # with the fields of a `Note`
Numbers: TypeAlias = NDArray[np.int64]

_NOTE = np.dtype([(name, member.format) for name, member in Note._members.items()])
_TASKS_PER_THREAD, _TASK_DECISIONS = 4, 8000
_TRIAL_GAMES, _LEAST_MOST_CHOICES = 40, 200


@dataclass(frozen=True, slots=True, eq=False)
class Games:
    """Each player has games of its own. In each game one side is *tried*, and the sides take that place in turn."""

    player: int
    numbers: Numbers  # rising
    tried: Restriction = field(default_factory=Restriction)
    others: Restriction = field(default_factory=Restriction)
    lineup: Sequence[int] | None = None  # of the table's agents. The player watches those that have no network
    forks: Numbers | None = None  # for each game, the number of a choice and the option that it is to take
    luck: int = 0  # after the forks


class Playtest:
    def __init__(
        self,
        practice: Practice,
        players: Sequence[Player],
        subjects: Subjects,
        seed: int,
        on_games: Callable[[int], None],
        most_cut: float = 1.0,
    ) -> None:
        self.practice, self.players, self.subjects = practice, players, subjects
        self._seed, self._on_games = seed, on_games
        self._seated = [Seated(each.model, PLAYS, min(each.cut, most_cut), each.patience) for each in players]
        self._journals = [allocate(Journal) for _ in range(_TASKS_PER_THREAD * practice.threads)]
        self._most_choices = max(2 * max(each.patience for each in players), _LEAST_MOST_CHOICES)
        self.seats = seats = practice.seating.players
        self._sides: Sequence[Sequence[int]] = practice.seating.sides
        self._task_games = max(MOST_NOTES // (self._most_choices + 1 + seats * (len(subjects.listed) + 1)), 1)
        trial = np.arange(_TRIAL_GAMES if practice.is_native else _TRIAL_GAMES // 8)
        at_random, own = (self.totals(Games(0, trial, lineup=lineup)) for lineup in ([AT_RANDOM] * seats, None))
        self.game_length = max(float(own.decisions.sums()[0]) / max(own.finished, 1), 1.0)
        own.merge(at_random)
        self.terms = terms_of(practice, own, for_score=players[0].schooling.for_score)
        self._sides = self.terms.sides
        self._task_games = min(self._task_games, max(round(_TASK_DECISIONS / self.game_length), 1))

    def side_of(self, seats: Numbers) -> Numbers:
        """Counted from 0."""
        sides = {seat: number for number, side in enumerate(self._sides) for seat in side}
        return np.array([sides[seat] for seat in range(self.seats)])[seats]

    def is_tried(self, notes: Notes) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self.side_of(notes["seat"]) == notes["game"] % len(self._sides)
        return found

    def results(self, games: Games, notes: Notes) -> NDArray[np.float64]:
        """Of the tried side: its share of the win, or its score if it plays for that. NaN in an unfinished game."""
        ends = notes[notes["kind"] == ENDED]
        ends, found = ends[self.is_tried(ends)], np.full(len(games.numbers), np.nan)
        found[np.searchsorted(games.numbers, ends["game"])] = ends["score" if self.terms.for_score else "value"]
        return found

    def notes(self, wanted: Sequence[Games]) -> Iterator[Notes]:
        """For each in turn."""
        for parts in self._play(wanted):
            yield np.concatenate([np.zeros(0, _NOTE), *(notes for notes, _ in parts)])

    def totals(self, *wanted: Games) -> Totals:
        """Of them all. Their numbers must have no gaps."""
        found = Totals(self.seats, self.practice.seating.teams)
        for _, totals in itertools.chain.from_iterable(self._play(wanted)):
            found.merge(totals)
        return found

    def _play(self, wanted: Sequence[Games]) -> Iterator[list[tuple[Notes, Totals]]]:
        played = self._in_rounds((games, part) for games in wanted for part in self._parts(games))
        for games in wanted:
            yield list(itertools.islice(played, len(self._parts(games))))

    def _parts(self, games: Games) -> list[slice]:
        return [slice(first, first + self._task_games) for first in range(0, len(games.numbers), self._task_games)]

    def _in_rounds(self, parts: Iterator[tuple[Games, slice]]) -> Iterator[tuple[Notes, Totals]]:
        while group := list(itertools.islice(parts, len(self._journals))):
            tasks = [self._task(*each, journal) for each, journal in zip(group, self._journals, strict=False)]
            for (games, part), journal, totals in zip(
                group, self._journals, self.practice.begin(tasks)(), strict=False
            ):
                self._on_games(len(games.numbers[part]))
                yield np.frombuffer(bytes_of(journal.notes), _NOTE, journal.used).copy(), totals

    def _task(self, games: Games, part: slice, journal: Journal) -> Task:
        numbers, own = games.numbers[part], self._seated[games.player]
        first, count = int(numbers[0]), int(numbers[-1] - numbers[0]) + 1
        orders: Any = np.tile([SKIPPED, NO_FORK, 0], (count, 1))
        orders[numbers - first, 0] = np.array([min(side) for side in self._sides])[numbers % len(self._sides)]
        if games.forks is not None:
            orders[numbers - first, 1:] = games.forks[part]
        lineup = tuple(games.lineup or [LEARNER] * self.seats)
        # All the players are at hand in every task, so that their features need to be numbered only once.
        seated = {-1 - at: each for at, each in enumerate(self._seated)}
        seated |= {agent: replace(own, role=PUPIL) for agent in lineup} | {LEARNER: own} | dict(self.practice.seated)
        lots = Restrictions(self.subjects, self._sides, 0.0, games.tried, games.others, games.luck, first, orders)
        journal.used = journal.latest_game = 0
        batch = Batch(lineup, first_state(self._seed, games.player, 2), first, count)
        return Task(batch, Exercise(seated, None, self._most_choices, restrictions=lots, journal=journal))
