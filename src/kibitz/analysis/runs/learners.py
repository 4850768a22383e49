"""The players behind `cards`, `routes` and `report --expert`: several learners, each trained with restrictions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kibitz.analysis.runs.study import Study, TaskProgress
from kibitz.engine.core.learning_progress import report_learning, watching_learning, within_learning
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.training.playtest import Games, Playtest
from kibitz.players.agent import Agent, Lesson
from kibitz.players.catalogue import RANDOM
from kibitz.players.learned.player import Player
from kibitz.players.lessons import LEAST_EFFORT
from kibitz.rules.phrases import listed

Results: TypeAlias = NDArray[np.float64]

LEARNERS, _SHARE_OF_AN_EXPERT = 3, 0.28
_MOST_CUT = 0.7  # or a game without chance would be the same every time


@dataclass(slots=True)
class Learners:
    subjects: Subjects
    effort: float
    seed: int
    progress: TaskProgress
    players: list[Player] = field(default_factory=list)
    games: int = 0  # that they have played since their training
    is_native: bool = True

    @classmethod
    def of(cls, study: Study, ask: str | None, effort: float, progress: TaskProgress | None) -> "Learners":
        """None is trained yet."""
        study.seat([RANDOM])
        tell = progress or (lambda task, played, planned: None)
        tell("trial games", 0, 0)
        return cls(study.school().subjects(ask), effort, study.plan.seed, tell)

    def train_another(self, study: Study, start: Player | None = None, stop: float = 1.0) -> None:
        number = len(self.players)
        effort = self.effort if stop < 1 else max(self.effort * _SHARE_OF_AN_EXPERT, LEAST_EFFORT)
        lesson = Lesson(effort, (self.seed * LEARNERS + number) % 2**64, stop=stop)
        with watching_learning(within_learning(f"player {number + 1} of {LEARNERS}" if stop == 1 else "casual")):
            self.players.append(study.school().restricted(lesson, self.subjects, start))
        report_learning(1.0, "")

    def train_all(self, study: Study) -> None:
        while len(self.players) < LEARNERS:
            self.train_another(study)

    @contextmanager
    def playtest(self, study: Study, task: str, guests: Sequence[Agent] = ()) -> Iterator[Playtest]:
        before = self.games

        def count(games: int) -> None:
            self.games += games
            self.progress(task, self.games - before, 0)

        with study.school().practice(Shapes.from_plain(self.players[0].shapes), guests) as practice:
            self.is_native = practice.is_native
            yield Playtest(practice, self.players, self.subjects, self.seed, count, _MOST_CUT)

    def affordable(self, playtest: Playtest, share: float) -> int:
        """So many games as have that share of one player's decisions in training."""
        return round(share * self.players[0].schooling.decisions / playtest.game_length)

    @property
    def beaten_by(self) -> list[str]:
        """The game's strategies, or random play, if they beat most of the players."""
        names = [name for each in self.players for name in each.schooling.beaten_by if not name.startswith("itself")]
        return [name for name in dict.fromkeys(names) if 2 * names.count(name) > len(self.players)]

    def doubts(self) -> Iterator[str]:
        schoolings, more = [each.schooling for each in self.players], f"Try --effort {4 * self.effort:g}."
        if not self.is_native:
            yield "These rules do not compile, so the players had very little training. kibitz check names the lines."
        if self.beaten_by:
            yield f"The learned players play worse than {listed(self.beaten_by)}, so this is not good play. {more}"
        elif any(each.never_wins for each in schoolings):
            yield f"Not all of the learned players found a way to win. {more}"
        elif 2 * sum(each.is_rising for each in schoolings) > len(schoolings):
            yield f"The learned players were still getting stronger, so better play may differ. {more}"


def results_of(playtest: Playtest, wanted: Sequence[Games], worst: float | None = None) -> Iterator[Results]:
    for games, notes in zip(wanted, playtest.notes(wanted), strict=True):
        yield finished(playtest, playtest.results(games, notes), worst)


def finished(playtest: Playtest, results: Any, worst: float | None = None) -> Results:
    """A game that does not end is not won. Where only the score counts, it gets the worst."""
    is_known = ~np.isnan(results)
    if worst is None:
        worst = results[is_known].min() if playtest.terms.for_score and is_known.any() else 0.0
    found: Results = np.where(is_known, results, worst)
    return found
