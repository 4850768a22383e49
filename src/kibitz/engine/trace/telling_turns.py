"""Finds choices that give a secret away by who is asked. Every seat is told that, whatever the `seen_by`."""

import io
from contextlib import redirect_stdout
from random import Random
from typing import NamedTuple

from kibitz.engine.core.observer import DRAW, ChanceEvent, Question
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.rules.events import SubsetItem
from kibitz.rules.game import Game
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.source.places import Place

_STEPS_IN_A_GAME, _MOST_STEPS = 400, 6000
_MOST_GAMES, _TWINS = 20, 12


class _Turn(NamedTuple):
    """Of two turns, the lesser is the likelier to be a hidden role's."""

    is_open: bool
    file: str
    line: int
    seat: int


class _Twins(SeatViews):
    """Games of one number go alike, but for the secret outcome with the number `changed`."""

    number, changed = 0, -1

    def on_start(self) -> None:
        super().on_start()
        self.secrets_met, self._is_amid_subset = 0, False
        self._chance, self._choices = Random(f"chance {self.number}"), Random(f"choices {self.number}")
        self._asked: tuple[int, ...] = ()
        # By all that a seat had seen, who was asked next and where.
        self.turns: dict[int, _Turn] = {}

    def _index(self, stream: Random, count: int, weights: list[float] | None, is_secret: bool) -> int:
        share, is_secret = stream.random(), is_secret and count > 1
        if is_secret and self.secrets_met == self.changed:
            share = Random(self.table.number).random()
        self.secrets_met += is_secret
        return int(share * count) if weights is None else Random(share).choices(range(count), weights)[0]

    def outcome(self, event: ChanceEvent) -> int:
        is_secret = event.kind == DRAW or event.cup is not None or event.seen_by != ALL_SEATS
        return self._index(self._chance, len(event.outcomes), event.weights, is_secret)

    def on_subset_item(self, event: SubsetItem) -> None:
        self._is_amid_subset = event.place > 0

    def answer(self, question: Question) -> int:
        if self.calls and not self._is_amid_subset:
            turn = _Turn(question.seen_by == ALL_SEATS, self.calls[-1].line.file, self.site, question.seat)
            for seat in range(self.table.players):
                self.turns[hash((seat, self._asked, *self.log(seat)))] = turn
            self._asked += (question.seat,)
        self._is_amid_subset = False
        return self._index(self._choices, len(question.options), question.lean, question.seen_by != ALL_SEATS)


def telling_turns(game: Game) -> list[Place]:
    """Where two trial games that looked the same to some seat went on to ask different seats.

    The game must be in its starting position.
    """
    worker, found = trial_worker(game, _STEPS_IN_A_GAME), set[_Turn]()
    twins = _Twins(worker)

    def play() -> None:
        steps, trials, chooser = 0, 0, Random(0)
        for number in range(_MOST_GAMES):
            twins.number, twins.changed = number, -1
            worker.play_trial(trials)
            turns, secrets = twins.turns, twins.secrets_met
            steps += worker.table.steps
            for twin in range(_TWINS if secrets else 0):
                # Roles are mostly dealt first.
                twins.changed, trials = (
                    chooser.randrange(secrets if twin % 2 else min(secrets, game.players)),
                    trials + 1,
                )
                worker.play_trial(trials)
                for seen, turn in twins.turns.items():
                    if seen in turns and turns[seen].seat != turn.seat:
                        found.add(min(turn, turns[seen]))
                if (steps := steps + worker.table.steps) > _MOST_STEPS:
                    return

    with redirect_stdout(io.StringIO()):
        worker.try_out(play)
    return list(dict.fromkeys(Place(each.file, each.line) for each in sorted(found)))
