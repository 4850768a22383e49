"""One game in CPython that waits for people, any number of them, and can be played again from its picks."""

import io
from collections.abc import Callable, Collection, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.core.observer import Question
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.live_variables import live_variables
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.observation.views.view import SeatCopier, View, view_of
from kibitz.engine.search.cpython import PythonSearch
from kibitz.players.agent import AT_RANDOM
from kibitz.rules.errors import RulesError
from kibitz.rules.events import SealedOffer, SubsetItem
from kibitz.rules.game import Ending
from kibitz.rules.referee import Verdict
from kibitz.rules.seen import label

# An option's index, or for the whole of a `choose_some` the indexes of the items that are taken.
Pick: TypeAlias = int | list[int]


class Turn(NamedTuple):
    """What a person is asked."""

    step: int  # the number of the decision in its game, from 1
    view: View  # for a `choose_some`, its options are the items
    limits: tuple[int, int] | None = None  # on the number of those that may be taken

    def allows(self, pick: Any) -> bool:
        indexes = range(len(self.view.options))
        if self.limits is None:
            return type(pick) is int and pick in indexes
        is_set = type(pick) is list and all(type(each) is int and each in indexes for each in pick)
        return is_set and self.limits[0] <= len(set(pick)) == len(pick) <= self.limits[1]


class Made(NamedTuple):
    """A decision that lies behind."""

    step: int
    seat: int
    index: int  # type: ignore[assignment]
    options: int
    ask: str | None
    chosen: str  # its label
    item: int | None  # of a `choose_some`, that was asked about


class LiveGame(SeatViews):
    """`picks` answer for any seat, by step. Without one an agent chooses for itself, and a person stops the game."""

    def __init__(self, setup: Setup, game: Batch, people: Collection[int], secrets: Secrets) -> None:
        self._worker, self._batch, self.people = PythonWorker(setup), game, people
        super().__init__(self._worker, secrets)
        self._networks = None if setup.learned is None else self._worker.observe(PythonSearch(self._worker))
        self._worker.on_start = self._track_strictly
        # A move that is made at once would tell the other people that there was no choice.
        self._asks_for_forced_moves = len(people) > 1 and secrets.variables is not None
        self.picks: dict[int, Pick] = {}
        self.at_question: Callable[[], None] = lambda: None  # it may add picks, or stop the game
        self.at_end: Callable[[], None] = lambda: None
        self.after_choice: Callable[[Made], None] = lambda made: None

    def play_through(self) -> Verdict | None:
        """From the start. None if it has stopped. Raises `GameFault` if the rules fail."""
        self._verdict: Verdict | None = None
        # What the rules print is meant for their author, and may be secret.
        with redirect_stdout(io.StringIO()):
            self._worker.play(self._batch)
        return self._verdict

    @property
    def step(self) -> int:
        return self.table.decisions

    @property
    def verdict(self) -> Verdict | None:
        return self._verdict

    def turns(self) -> dict[int, Turn]:
        """By seat, for the people who have to choose now. In a `choose_together` they need not wait for each other."""
        question, turns = self.question, {}
        if question is None or not self._awaits(question.seat, self.step, len(question.options)):
            return {}
        turns[question.seat] = self.turn()
        for step, (seat, options, _, about) in self._sealed_offers.items():
            if step > self.step and self._awaits(seat, step, len(options)):
                asked = Question(seat, question.ask, about, options if isinstance(options, range) else list(options))
                view = view_of(self.game, seat, self.known, asked, live_variables(self.calls), self.secrets)
                turns[seat] = Turn(step, view)
        return turns

    def turn(self) -> Turn:
        """Of the seat that is being asked."""
        assert self.question is not None
        view, subset = self.view(self.question.seat), self._subset
        if subset is None:
            return Turn(self.step, view)
        items = SeatCopier(self.game, view.seat, self.known).copy_options(subset.items)
        limits = max(subset.at_least, 0), min(subset.at_most, len(items))
        return Turn(self.step, replace(view, about=None, options=items), limits)

    @property
    def is_amid_subset(self) -> bool:
        return self._subset is not None and self._subset.place > 0

    def _awaits(self, seat: int, step: int, options: int) -> bool:
        if seat not in self.people or step in self.picks or (self.is_amid_subset and self._taken is not None):
            return False
        return options > 1 or (options == 1 and self._asks_for_forced_moves)

    def _track_strictly(self) -> None:
        """The usual tracker now and then tells a seat a little more than it has seen."""
        known = self._networks.known if self._networks else Knowledge(self.table.players, is_strict=True)
        self.known = self.histories.known = known
        self.table.track(known)

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        ending = play_once()
        self.question, self._verdict = None, self._worker.judged(ending)
        if self._verdict is not None:
            self.at_end()
        return ending

    def on_start(self) -> None:
        super().on_start()
        self.made: list[Made] = []
        self.named: list[list[Any]] = [[] for _ in range(self.table.players)]  # by seat, what its log has named
        self._subset: SubsetItem | None = None
        self._taken: list[int] | None = None
        self._sealed_offers: dict[int, SealedOffer] = {}  # by step

    def on_subset_item(self, event: SubsetItem) -> None:
        self._subset = event

    def on_sealed_offer(self, event: SealedOffer) -> None:
        self._sealed_offers[self.step + 1 + len(self._sealed_offers)] = event._replace(seat=int(event.seat))

    def answer(self, question: Question) -> int | None:
        self.at_question()
        if self._awaits(question.seat, self.step, len(question.options)):
            self.table.stop()
        pick, agent = self.picks.get(self.step), self.table.agents[question.seat]
        if self._subset is not None:
            self._taken = self._taken if self.is_amid_subset else pick if isinstance(pick, list) else None
            pick = pick if self._taken is None else int(self._subset.place not in self._taken)
        if question.seat in self.people or agent.lesson is not None:
            pick = 0 if len(question.options) == 1 else pick
        elif pick is not None and self.table.ask_agent(question) == AT_RANDOM:
            # It chooses again, so that its memory and the random streams go as they went.
            self.table.at_random(len(question.options), question.lean)
        if isinstance(pick, list) or (pick is not None and pick >= len(question.options)):
            raise RulesError("the stored moves do not fit these rules")
        return pick

    def on_choice(self, question: Question, index: int) -> None:
        assert self.question is not None
        seat, subset, seen = question.seat, self._subset, self.question.options[index]
        chosen = self.name(seen if subset is None else question.about, seat)
        item = None if subset is None else subset.place
        super().on_choice(question, index)
        self.made.append(Made(self.step, seat, index, len(question.options), question.ask, chosen, item))
        self._subset = None
        self._sealed_offers.pop(self.step, None)
        self.after_choice(self.made[-1])

    def name(self, value: Any, seat: int) -> str:
        self.named[seat].append(value)
        return super().name(value, seat)

    def offer(self, question: Question, seen_by: int) -> str:
        """A seat's own choices read as the others' do."""
        about = f" about {self.name(question.about, seen_by)}" if question.lean is not None else ""
        return f"chooses{'' if question.ask is None else ' ' + label(question.ask)}{about}"


def plans_of(made: Sequence[Made], seats: Collection[int], *, with_forced: bool) -> list[int]:
    """With these a `Planner` plays the same game, if search players have those seats."""
    return [each.index for each in made if each.seat in seats and (with_forced or each.options > 1)]
