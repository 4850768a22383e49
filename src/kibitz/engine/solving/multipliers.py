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
        yield f"These multiply its positions most. In a few random games they took this many values: {named}."
    blocked = find_rewards(program.setup).blocked
    for name, place in blocked.items():
        if (name if "." in name else f"play.{name}") in most or name.rpartition(".")[0] not in ("", "self"):
            yield f"{place}: because of this line, {name} is part of each position, and no reward on the way."
    if program.manner.has_secrets:
        yield "With secrets, a position includes all that a seat has seen. If nothing is hidden, use optimal."
    yield (
        "A field that only counts or logs makes every path a state of its own: use tally for it. "
        "Mark a pile whose order never matters with ordered=False."
    )
    # A tally cannot stand in for a number that the result depends on in some other way than as a sum.
    yield from (str(each) for each in counters_in(program) if not (each.is_scored and each.name in blocked))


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
            if "." in name and not name.startswith("<") and not name.endswith("._") and value is not self._game:
                self.seen[name].add(hash(written(value)))
