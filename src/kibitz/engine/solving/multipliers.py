"""Finds what makes a game's positions many, for the message that refuses it."""

import io
from collections import defaultdict
from collections.abc import Iterator
from contextlib import redirect_stdout

from kibitz.engine.core.observer import ChanceEvent, Question, TableObserver
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.live_variables import live_variables
from kibitz.engine.observation.views.view import named_fields
from kibitz.engine.solving.solver_program import SolverProgram, find_rewards
from kibitz.rules.game import Game
from kibitz.rules.loading.counters import IdleCounter, idle_counters
from kibitz.rules.phrases import listed
from kibitz.rules.source.call_stack import users_calls
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.value_text import written

_MOST_STEPS, _STEPS_PER_GAME = 3000, 600
_NAMED, _FEWEST_VALUES = 4, 5


def counters_in(program: SolverProgram) -> list[IdleCounter]:
    """Those that the positions still hold."""
    setup, gone = program.setup, {(each.variable.name, each.variable.is_field) for each in program.taken_out}
    found = idle_counters(find_reachable([setup.game, *(agent.answer for agent in setup.agents)]))
    return [each for each in found if (each.name.rpartition(".")[2], each.is_field) not in gone]


def what_multiplies(program: SolverProgram) -> Iterator[str]:
    gone = {f"{'self' if each.variable.is_field else 'play'}.{each.variable.name}" for each in program.taken_out}
    counts = {name: len(seen) for name, seen in _Values(program.setup.game).seen.items() if name not in gone}
    most = sorted((name for name in counts if counts[name] >= _FEWEST_VALUES), key=lambda name: -counts[name])
    if most:
        named = listed([f"{_as_written(name)} ({counts[name]:,})" for name in most[:_NAMED]])
        yield f"These multiply its positions most. A few random games gave them so many values: {named}."
    for name, place in find_rewards(program.setup).blocked.items():
        if (name if "." in name else f"play.{name}") in most[:_NAMED]:
            yield f"{place}: because of this line, {name} is part of each position, and no reward on the way."
    if program.manner.has_secrets:
        yield "With secrets, a position includes all that a seat has seen. If nothing is hidden, use optimal."


def _as_written(name: str) -> str:
    function, _, variable = name.partition(".")
    return name if function == "self" else f"{variable} in {function}()"


class _Values(TableObserver):
    def __init__(self, game: Game) -> None:
        super().__init__()
        self.seen = defaultdict[str, set[int]](set)
        self._game, self._steps, worker = game, 0, trial_worker(game, _STEPS_PER_GAME)
        worker.observe(self)

        def play() -> None:
            for number in range(_MOST_STEPS):
                if self._steps < _MOST_STEPS:
                    worker.play_trial(number)

        with redirect_stdout(io.StringIO()):
            worker.try_out(play)

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        self._look()

    def on_question(self, question: Question) -> None:
        self._look()

    def _look(self) -> None:
        self._steps += 1
        fields = {f"self.{name}": value for name, value in named_fields(self._game)}
        for name, value in (fields | live_variables(users_calls())).items():
            if "." in name and value is not self._game:
                self.seen[name].add(hash(written(value)))
