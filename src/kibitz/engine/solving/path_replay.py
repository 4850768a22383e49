"""Follows one of the solver's paths in CPython, to get the user's own line, exception and objects."""

import dataclasses
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, NoReturn

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.observer import DRAW, PICK, ChanceEvent, Question
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.find_secrets import find_secrets
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.replay.script import Fork, Script, branches
from kibitz.players.agent import AT_RANDOM
from kibitz.rules.game import Game
from kibitz.rules.source.call_stack import running_place
from kibitz.rules.source.places import Place
from kibitz.rules.value_order import order_key
from kibitz.rules.value_text import written

_NO_LIMIT = 2**62


@dataclass(frozen=True, slots=True)
class PathEnd:
    """Where a path ends. Values are as a designer would write them."""

    place: Place | None
    fields: dict[str, str]
    ask: str | None
    about: str | None
    options: list[str]


@dataclass(frozen=True, slots=True)
class Seen:
    """A question, as the seat that is asked knows it."""

    seat: int
    history: list[str]
    ask: str | None
    about: str | None
    options: list[str]


@dataclass(frozen=True, slots=True)
class PathReplay:
    setup: Setup
    lineup: tuple[int, ...]
    originals: Mapping[int, Any]  # by their native addresses, which order the cards that tie otherwise
    path: Sequence[int]

    def stop(self) -> PathEnd | None:
        """The next stop after the path, or None if the game ends. Raises `GameFault` if the rules fail on the way."""
        return self._follow().reached

    def chosen(self) -> str | None:
        """What the strategy takes, if the path ends by asking it. None if that is a matter of chance."""
        return self._follow().chosen

    def seen_at(self, paths: Iterable[Sequence[int]]) -> Iterator[Seen | None]:
        """For each of these other paths, the question at its end."""
        worker = PythonWorker(dataclasses.replace(self.setup, max_steps=_NO_LIMIT))
        views = SeatViews(worker, find_secrets(self.setup.game, warn=False))
        script = worker.observe(_SolversPath(self, worker.table, notes_fields=False))
        for script.entries in paths:
            with redirect_stdout(io.StringIO()):
                worker.play(Batch(self.lineup, 0, 0, 1))
            if (question := views.question) is None:
                yield None
                continue
            seat, ask, about, options, *_ = question
            labels = views.labels(options, seat) or list(map(str, options))
            yield Seen(seat, list(views.log(seat)), ask, None if about is None else views.name(about, seat), labels)

    def _follow(self) -> "_SolversPath":
        worker = PythonWorker(dataclasses.replace(self.setup, max_steps=_NO_LIMIT))
        worker.occasion = f"The solver met this on a path of {len(self.path)} rolls, draws and choices"
        script = worker.observe(_SolversPath(self, worker.table))
        with redirect_stdout(io.StringIO()):
            worker.play(Batch(self.lineup, 0, 0, 1))
        return script


class _SolversPath(Script[int]):
    """Covers the forks at which `SteppingTable` stops."""

    def __init__(self, replay: PathReplay, table: PythonTable, *, notes_fields: bool = True) -> None:
        super().__init__(replay.path)
        self._table, self._notes_fields = table, notes_fields
        self._addresses = {id(value): address for address, value in replay.originals.items()}
        self.reached: PathEnd | None = None
        self.chosen: str | None = None

    def covers(self, fork: Fork) -> bool:
        return branches(fork) > 1

    def index_of(self, entry: int, fork: Fork) -> int:
        if isinstance(fork, Question) or fork.kind != DRAW:
            return entry
        native_order = [(order_key(card), self._addresses.get(id(card), 0)) for card in fork.outcomes]
        return sorted(range(len(native_order)), key=native_order.__getitem__)[entry]

    def past_the_end(self, fork: Fork) -> NoReturn:
        own = getattr(self._table.game, "__dict__", {}) if self._notes_fields else {}
        fields = {name: written(value) for name, value in own.items() if name not in vars(Game)}
        ask, about, options = (fork.ask, fork.about, fork.options) if isinstance(fork, Question) else (None, None, ())
        topic = None if about is None else written(about)
        self.reached = PathEnd(running_place(), fields, ask, topic, list(map(written, options)))
        self._table.stop()

    def answer(self, question: Question) -> int | None:
        options = question.options
        solved = self.follow(question) if self._table.agents[question.seat].aim else None
        # The branch after the last option is the one in which the seat's strategy is asked.
        if solved is not None and solved < len(options):
            return solved
        is_last = solved is not None and self.followed == len(self.entries)
        index = self._table.ask_agent(question)
        if index == AT_RANDOM:
            return self.follow(ChanceEvent(PICK, options)) or 0
        if is_last:
            self.chosen = written(options[index])
        return index
