"""Views from a few random games, which show what moves on a game's table and what stays."""

import io
from collections import Counter
from contextlib import redirect_stdout

from kibitz.engine.core.observer import Question
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.observation.views.view import View
from kibitz.rules.game import Game

_MOST_GAMES, _STEPS_IN_A_GAME, _MOST_STEPS = 8, 800, 2000
_VIEWS_OF_A_QUESTION, _DECISIONS_BETWEEN_VIEWS = 3, 20


class _Sampler(SeatViews):
    def on_start(self) -> None:
        super().on_start()
        self.views: list[View] = []
        self._asked = Counter[int]()  # by line

    def on_question(self, question: Question) -> None:
        super().on_question(question)
        self._asked[self.site] += 1
        if self._asked[self.site] <= _VIEWS_OF_A_QUESTION or self.table.decisions % _DECISIONS_BETWEEN_VIEWS == 0:
            self.views.append(self.view(question.seat))


def trial_views(game: Game, secrets: Secrets) -> list[list[View]]:
    """For each game, some views of the seat to move. The game must be in its starting position."""
    worker, games = trial_worker(game, _STEPS_IN_A_GAME), list[list[View]]()
    sampler = _Sampler(worker, secrets)

    def play() -> None:
        steps = 0
        while len(games) < _MOST_GAMES and steps < _MOST_STEPS:
            worker.play_trial(len(games))
            games.append(sampler.views)
            steps += worker.table.steps

    with redirect_stdout(io.StringIO()):
        worker.try_out(play)
    return games
