"""The table at which CPython plays. The native kernel draws from the same streams in the same order."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NoReturn, final

from kibitz.engine.core.observer import DRAW, PICK, ROLL, ChanceEvent, Question, TableObserver
from kibitz.engine.core.streams import DICE, PLAYERS, SHUFFLES, below, first_state, weighted_index
from kibitz.engine.core.tallies import MOST_TALLIES, tally_label
from kibitz.engine.core.totals import too_many_tallies
from kibitz.engine.cpython.broadcast import Broadcast
from kibitz.players.agent import AT_RANDOM, Agent
from kibitz.rules.dice import Dice
from kibitz.rules.errors import RulesError
from kibitz.rules.events import Observer
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.source.syntax_rewrite import Halt
from kibitz.rules.state.snapshot import Snapshot
from kibitz.rules.state.strategy_changes import erase_traces, find_change

# Checking a strategy costs as much as the game is large, and a game that never ends may grow as it goes. So beyond
# both of these the checks are put off, and a game that does end is played again with all of them.
_CHECKED_DECISIONS = 500
_CHECKED_VALUES = 100_000


class OutOfSteps(Halt):
    """The game has passed its limit, or the run has been interrupted."""


class StrategyFailed(Halt):
    """A strategy raised the cause of this exception. It is no business of the rules' own `try`."""


class GameChanged(RulesError):
    pass


@final
class PythonTable:
    """Whatever else is to happen at it is the work of its `observers`."""

    def __init__(self, game: Game, players: int, max_steps: int, constants: Collection[int]) -> None:
        self.game = game
        self.players = players
        self.max_steps = max_steps
        self.constants = constants  # the ids of the objects that cannot change
        self.observers: list[TableObserver] = []
        self.labels: set[str] = set()
        self.questions: set[str | None] = set()
        self.on_random_pick: Callable[[], None] | None = None
        self.starts = 0
        self.start((), 0, 0)

    def start(self, agents: Sequence[Agent], seed: int, number: int, *, thorough: bool = False) -> None:
        self.agents = agents
        self.number = number
        self.starts += 1
        self.dice_state = first_state(seed, number, DICE)
        self.shuffle_state = first_state(seed, number, SHUFFLES)
        self.player_state = first_state(seed, number, PLAYERS)
        self.steps = self.decisions = self.options = 0
        self.tallies: dict[str, float] = {}
        self.keeps_tallies = True
        self.picks: list[int] = []  # the index taken at each decision, if the table has observers
        self.thinking: int | None = None  # the seat whose strategy is running
        self.out_of_steps = False
        self.failure: StrategyFailed | None = None
        self.is_thorough, self.skipped_checks = thorough, False
        self._check_budget = math.inf if thorough else _CHECKED_VALUES
        self._broadcast: Broadcast | None = None
        for observer in self.observers:
            observer.on_start()

    def track(self, known: Observer[Pile[Any], Dice] | None) -> None:
        """Piles and dice report only to a table that tracks who knows what. That lasts until the next start."""
        self._broadcast = None if known is None else Broadcast(self.observers, known)

    def retrack(self, known: Observer[Pile[Any], Dice]) -> None:
        """In mid-game, where the rules may be holding the `observer`."""
        assert self._broadcast is not None
        self._broadcast.hand_over(known)

    @property
    def observer(self) -> Broadcast | None:
        return self._broadcast if self.thinking is None else None

    def stop(self) -> NoReturn:
        """Leave the game unfinished."""
        self.out_of_steps = True
        raise OutOfSteps

    def take_step(self) -> None:
        if self.steps >= self.max_steps:
            self.stop()
        self.steps += 1

    def chance(self, outcomes: int) -> int:
        if self.thinking is None:
            self.take_step()
        if self.observers:
            return self._observed(ChanceEvent(ROLL, range(1, outcomes + 1)))
        return self._uniform(outcomes)

    def weighted(self, weights: list[float]) -> int:
        if self.thinking is None:
            self.take_step()
        if self.observers:
            return self._observed(ChanceEvent(PICK, range(len(weights)), weights))
        return self._by_weight(weights)

    def draw(self, cards: list[Any], start: int, count: int) -> int:
        if self.thinking is None:
            self.take_step()
        if self.observers:
            return self._observed(ChanceEvent(DRAW, cards[start : start + count], cards=cards))
        index, self.shuffle_state = below(self.shuffle_state, count)
        return index

    def _uniform(self, outcomes: int) -> int:
        if self.thinking is not None:
            return self.at_random(outcomes, None)
        index, self.dice_state = below(self.dice_state, outcomes)
        return index

    def _by_weight(self, weights: list[float]) -> int:
        if self.thinking is not None:
            return self.at_random(len(weights), weights)
        index, self.dice_state = weighted_index(self.dice_state, weights)
        return index

    def _observed(self, event: ChanceEvent) -> int:
        if (broadcast := self.observer) is not None:
            event = broadcast.described(event)
        for observer in self.observers:
            if (index := observer.outcome(event)) is not None:
                break
        else:
            if event.kind == DRAW:
                index, self.shuffle_state = below(self.shuffle_state, len(event.outcomes))
            else:
                index = self._uniform(len(event.outcomes)) if event.weights is None else self._by_weight(event.weights)
        for observer in self.observers:
            observer.on_chance(event, index)
        return index

    def foresee(self, seat: int, options: int) -> None:
        for observer in self.observers:
            observer.on_foresee(int(seat), options)

    def decide(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, lean: list[float] | None, sealed: bool
    ) -> int:
        if self.thinking is not None:
            raise RulesError("a strategy cannot call choose", "Return one of the options. For chance, use pick.")
        if self.observers:
            seen_by = ALL_SEATS if self._broadcast is None else self._broadcast.next_seen_by()
            return self._observed_choice(Question(int(seat), ask, about, options, lean, sealed, seen_by), seat)
        self._count_decision(options, ask)
        index = AT_RANDOM if self.agents[seat].answer is None else self.consult(seat, options, ask, about)
        return self.at_random(len(options), lean) if index == AT_RANDOM else index

    def _observed_choice(self, question: Question, seat: int) -> int:
        """`seat` is as the rules gave it, which may be as a member of an enum."""
        for observer in self.observers:
            if (index := observer.before_question(question)) is not None:
                return index
        options, self.seat_asked = question.options, seat
        self._count_decision(options, question.ask)
        for observer in self.observers:
            observer.on_question(question)
        for observer in self.observers:
            if (index := observer.answer(question)) is not None:
                break
        else:
            index = self.ask_agent(question)
        if index == AT_RANDOM:
            if self.on_random_pick is not None:
                self.on_random_pick()
            index = self.at_random(len(options), question.lean)
        self.picks.append(index)
        for observer in self.observers:
            observer.on_choice(question, index)
        return index

    def _count_decision(self, options: Sequence[Any], ask: str | None) -> None:
        self.take_step()
        self.decisions += 1
        self.options += len(options)
        self.questions.add(ask)

    def at_random(self, options: int, lean: list[float] | None) -> int:
        state = self.player_state
        index, self.player_state = below(state, options) if lean is None else weighted_index(state, lean)
        return index

    def ask_agent(self, question: Question) -> int:
        """The index that the seat's own agent gives, or `AT_RANDOM`."""
        if self.agents[question.seat].answer is None:
            return AT_RANDOM
        return self.consult(self.seat_asked, question.options, question.ask, question.about)

    def consult(
        self, seat: int, options: Sequence[Any], ask: str | None, about: Any, agent: Agent | None = None
    ) -> int:
        agent = agent or self.agents[seat]
        assert agent.answer is not None
        # The options may be objects that only the rules' local variables hold.
        self._shown = [("game", self.game), ("options", options), ("about", about)]
        self.skipped_checks = self.decisions > _CHECKED_DECISIONS and self._check_budget < 0
        self._before = Snapshot(() if self.skipped_checks else (self.game, options, about), self.constants)
        self._check_budget -= self._before.size
        self.thinking = seat
        try:
            index = agent.answer(self.game, seat, options, ask, about)
            if self._before.touched():
                if change := self.change():
                    raise GameChanged(
                        f"the strategy {agent.name} changed the game: {change}",
                        "A strategy may only read the game. To try something out, work on a copy.",
                    )
                erase_traces(self._before)
        except Exception as error:
            self.failure = StrategyFailed()
            raise self.failure from error
        self.thinking = None
        return index

    def change(self) -> str | None:
        """How the running strategy has changed the game so far."""
        return find_change(self._before, self._shown) if self._before.touched() else None

    def count(self, name: str, amount: float, at: Any, seat: int | None) -> None:
        if not self.keeps_tallies:
            return
        label = tally_label(name, at, seat)
        if label not in self.labels:
            if len(self.labels) >= MOST_TALLIES:
                raise too_many_tallies(label)
            self.labels.add(label)
        total = self.tallies[label] = self.tallies.get(label, 0.0) + amount
        if math.isinf(total):
            raise RulesError(f"the tally {label} has grown too large to hold")
        for observer in self.observers:
            observer.on_tally(label, amount)
