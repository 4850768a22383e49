"""Trains one network: rounds of self-play, each learned from while the next is played."""

import gc
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kibitz.engine.core.ctrl_c import ctrl_c_deferred
from kibitz.engine.core.interface import Batch
from kibitz.engine.core.series import Series
from kibitz.engine.core.streams import first_state
from kibitz.engine.core.totals import Totals
from kibitz.engine.learned.host import Exercise, Restrictions, Seated, new_experience
from kibitz.engine.learned.records import LEARNS, LOGGED_TERMS, PUPIL
from kibitz.engine.training.optimiser import Optimiser
from kibitz.engine.training.practice import EARLIER, LEARNER, Practice, Task
from kibitz.engine.training.running_score import RunningScore
from kibitz.engine.training.schedule import LONG_GAME, TAUGHT_UNTIL, Goal, Schedule, Survey
from kibitz.players.learned.inputs import Table
from kibitz.players.learned.likeness import sample_likenesses
from kibitz.players.learned.network import FIRST_INPUT, HIDDEN_BIAS
from kibitz.players.learned.player import Model

# None of these may follow the number of threads, or the player would too.
_TASKS = 8  # in a round
_ROUNDS_IN_FLIGHT = 2
_SURVEY_GAMES = 30
_LEAST_MOST_CHOICES, MOST_CHOICES = 200, 20_000
_FAR_LONGER = 4  # times the usual length of a long game
_MOST_EARLIER_SELVES = 6
_BARS, _MOST_BAR_CHANCE = 1.2, 0.25  # for one seat, in a game that has restrictions
_PLAIN_OPENINGS = 3  # one task in so many has no random ones
_ROUNDS_BETWEEN_SAMPLES = 4  # of the networks whose mean is taken


class _Round(NamedTuple):
    model: Model
    tasks: list[Task]
    finish: Callable[[], list[Totals]]


def _median(parts: Sequence[Series]) -> int:
    values, counts = zip(*sorted(pair for each in parts for pair in each.histogram()), strict=True)
    return int(values[np.searchsorted(np.cumsum(counts), sum(counts) / 2)])


class Trainer:
    def __init__(self, practice: Practice, seed: int, model: Model | None = None) -> None:
        self.practice, self.goal = practice, Goal()
        self.schedule = Schedule.before_planning(is_native=practice.is_native)
        self._players, self._seed = practice.seating.players, first_state(seed, 0, 0)
        self._random = np.random.default_rng(seed)
        self._is_blank = model is None
        self.optimiser = Optimiser(model or Model(), self._players, self._random)
        self._running_score = RunningScore(self._players)
        self._earlier: deque[Model] = deque(maxlen=_MOST_EARLIER_SELVES)
        self._experiences = deque([new_experience() for _ in range(_TASKS)] for _ in range(_ROUNDS_IN_FLIGHT))
        self._spare_models: list[Model] = []
        self._mean: Model | None = None
        self._weight = 0.0  # of all that are in the mean
        self.decisions = self._games = self._rounds = 0
        self.longest = 0  # the most decisions in a finished game, but for freaks
        self.game_length = 1.0  # the decisions that one game has given of late
        self.sides: Sequence[Sequence[int]] = practice.seating.sides
        self._bar_chance = _MOST_BAR_CHANCE
        self.recent = self._no_totals()  # of some of the latest stage's games

    @property
    def model(self) -> Model:
        return self.optimiser.model

    @property
    def settled_model(self) -> Model:
        return self._mean or self.model

    @property
    def progress(self) -> float:
        return self.schedule.progress(self.decisions)

    @property
    def most_choices(self) -> int:
        """A game in which networks make more is broken off."""
        return max(_FAR_LONGER * self.longest, _LEAST_MOST_CHOICES) if self.longest else MOST_CHOICES

    def _no_totals(self) -> Totals:
        return Totals(self._players, self.practice.seating.teams)

    def survey(self, teacher: int | None = None) -> Survey:
        """Play some games, and take as inputs the features that they show."""
        table, totals = self.practice.host.learned, self._play_logged(teacher)
        views, options, view_of_option = self.practice.host.samples()
        self._note([totals])
        self.game_length = max(table.logged / (totals.finished + totals.unfinished), 0.1)
        seats = (totals.finished + totals.unfinished) * self._players
        self._bar_chance = min(_BARS * seats / max(table.met, 1), _MOST_BAR_CHANCE)
        inputs, traits = self.model.inputs.fitted_to(views), self.model.traits.fitted_to(options, are_traits=True)
        likenesses = sample_likenesses(views, options, view_of_option, inputs, traits)
        traits = traits.fitted_to(likenesses, are_traits=True)
        self.optimiser.take_inputs(inputs, traits)
        self.optimiser.keep_score_by(self._running_score.fit(inputs))
        self.goal = replace(self.goal, has_running_score=bool(self._running_score.weights))
        self._earlier = deque((each.carried(inputs, traits) for each in self._earlier), _MOST_EARLIER_SELVES)
        self._spare_models, self._mean, self._weight = [], None, 0.0
        if self._is_blank:
            self._is_blank = False
            self._scatter(self.model.wide[FIRST_INPUT:], 0.03)
            self._scatter(self.model.narrow[:HIDDEN_BIAS], 0.15)
        count, features = max(table.logged, 1), len(views.terms) / max(views.size, 1)
        more_traits = len(likenesses.terms) / max(likenesses.size, 1) * options.size / max(views.size, 1)
        rows = inputs.rows + traits.rows
        return Survey(table.tokens / count, features, table.traits / count + more_traits, rows, totals)

    def _play_logged(self, teacher: int | None) -> Totals:
        table, totals, games = self.practice.host.learned, self._no_totals(), 1
        enough = self.schedule.surveyed
        least_games = _SURVEY_GAMES if self.practice.is_native else 3
        while games > 0:
            task = self._task(games, self._games // games, self.model, teacher, meets_earlier=False)
            exercise = replace(task.exercise, experience=self._experiences[0][0], is_logged=True)
            totals.merge(self.practice.play(Task(task.batch, exercise)))
            if max(table.views.length, table.options.length) >= LOGGED_TERMS or totals.unfinished >= least_games:
                break
            played = totals.finished + totals.unfinished
            wanted = min(max(math.ceil(enough * played / max(table.logged, 1)), least_games), enough)
            games = min(wanted - played, 4 * played)
        return totals

    def _scatter(self, table: Table, most: float) -> None:
        table[:] = (2 * self._random.random(table.shape) - 1) * most

    def train(self, decisions: int, teacher: int | None = None) -> Iterator[None]:
        """One stage. It yields after each round."""
        target, in_flight, size = self.decisions + decisions, deque[_Round](), self.schedule.round
        self.recent = self._no_totals()
        # Playing takes a little longer than learning.
        learners = max(self.practice.threads // 2, 1)
        with ThreadPoolExecutor(learners, "kibitz learner") as pool:
            while self.decisions < target or in_flight:
                while len(in_flight) < _ROUNDS_IN_FLIGHT and self.decisions + size * len(in_flight) < target:
                    in_flight.append(self._begin_round(teacher))
                model, tasks, finish = in_flight.popleft()
                played, length, imitates = finish(), self.game_length, teacher is not None
                experiences = [task.exercise.experience for task in tasks if task.exercise.experience]
                with ctrl_c_deferred():
                    step = self.schedule.step(self.decisions, self.goal, length, self._players, imitates=imitates)
                    count = self.optimiser.learn(experiences, step, pool, learners)
                    self.decisions += max(count, size // 16)
                    if self.schedule.is_settling(self.decisions) and self._rounds % _ROUNDS_BETWEEN_SAMPLES == 0:
                        self._add_to_mean(step.rate)
                if length > LONG_GAME:
                    self._running_score.note(experiences)
                self._spare_models.append(model)
                self.game_length = max(count / sum(task.batch.count for task in tasks), 0.1)
                self._note(played)
                self.recent.merge(played[-1])
                gc.collect(0)
                yield
        self._earlier.append(self.model.copy())

    def _add_to_mean(self, rate: float) -> None:
        """Each counts for as much as it has moved, or the last place on the circle would count for most."""
        self._mean, self._weight = self._mean or self.model.copy(), self._weight + rate
        for mean, latest in ((self._mean.wide, self.model.wide), (self._mean.narrow, self.model.narrow)):
            mean += (latest - mean) * np.float32(rate / (self._weight or 1))

    def _note(self, played: Sequence[Totals]) -> None:
        """A game that ended after going round in circles must not raise the limit, or the next would run longer."""
        finished = [totals.decisions for totals in played if totals.finished]
        if lengths := sorted(int(each.bounds()[1]) for each in finished):
            longest = min(lengths[-1], _FAR_LONGER * lengths[(len(lengths) - 1) // 2])
            if self.goal.is_opposed:
                # A seat that is losing would drag a game out for as long as it may, and hope for a mistake.
                longest = min(longest, max(_FAR_LONGER * _median(finished), _LEAST_MOST_CHOICES))
            self.longest = max(self.longest, longest)

    def _begin_round(self, teacher: int | None) -> _Round:
        model = self._spare_models.pop() if self._spare_models else self.model.copy()
        model.wide[:], model.narrow[:] = self.model.wide, self.model.narrow
        games, experiences = math.ceil(self.schedule.round / _TASKS / self.game_length), self._experiences[0]
        self._experiences.rotate()
        self._rounds += 1
        tasks = []
        for number, experience in enumerate(experiences):
            # Games against earlier selves keep it from going round in circles, but would skew where it ends.
            meets_earlier = number == 0 and self.progress < 0.5
            # Its teacher goes on showing it some games. Or it might forget how to win, and have nothing to learn from.
            is_shown = number % 2 == 1 if self.goal.is_behind else number == 1 and self.progress < TAUGHT_UNTIL
            shown_by = self.goal.teacher if is_shown else teacher
            task = self._task(games, self._rounds + number, model, shown_by, meets_earlier=meets_earlier)
            tasks.append(Task(task.batch, replace(task.exercise, experience=experience)))
        return _Round(model, tasks, self.practice.begin(tasks))

    def _task(self, games: int, turn: int, model: Model, teacher: int | None, *, meets_earlier: bool) -> Task:
        sides, seated = self.practice.seating.sides, dict(self.practice.seated)
        ours, theirs = LEARNER, LEARNER if self.goal.opponent is None else self.goal.opponent
        if teacher is not None:
            ours, theirs = teacher, teacher
        elif meets_earlier and self._earlier and self.goal.opponent is None:
            theirs, seated[EARLIER] = EARLIER, Seated(self._earlier[self._random.integers(len(self._earlier))])
        seated[ours] = Seated(model, LEARNS if teacher is None else PUPIL)
        lineup = tuple(ours if seat in sides[turn % len(sides)] else theirs for seat in range(self._players))
        batch, self._games = Batch(lineup, self._seed, self._games, games), self._games + games
        # A teacher cannot be restricted.
        lots = Restrictions(self.goal.subjects, self.sides, self._bar_chance * (teacher is None), luck=self._seed)
        exercise = Exercise(seated, None, self.most_choices, self.goal.tallies, restrictions=lots)
        is_varied = teacher is None and turn % _PLAIN_OPENINGS != 0
        return Task(batch, replace(exercise, longest_opening=self.goal.longest_opening * is_varied))
