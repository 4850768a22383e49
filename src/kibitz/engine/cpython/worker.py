"""Plays batches of games at a table in CPython, and explains their faults."""

import io
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial
from typing import TypeVar, final

from kibitz.engine.core.interface import Batch, GameFault, Setup
from kibitz.engine.core.observer import TableObserver
from kibitz.engine.core.roles import meetings_in
from kibitz.engine.core.tallies import GroupKey, group_key
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.fault_line import trace_call
from kibitz.engine.cpython.table import GameChanged, OutOfSteps, PythonTable, StrategyFailed
from kibitz.engine.replay.opening import Opening
from kibitz.players.agent import Agent
from kibitz.rules.game import Ending, Game
from kibitz.rules.numpy_values import plain
from kibitz.rules.referee import Referee, Verdict
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.call_stack import run_rules, users_places
from kibitz.rules.source.error_messages import FAULTS, explain, room_to_recurse
from kibitz.rules.source.places import Place, place_of
from kibitz.rules.source.syntax_rewrite import Halt
from kibitz.rules.source.watchdog import Runaway, Watchdog
from kibitz.rules.state.starting_position import StartingPosition
from kibitz.rules.table import Table, playing_with

# Games are played on the user's own objects. Whoever holds this finds them in their starting position.
PLAYING = threading.RLock()

Watcher = TypeVar("Watcher", bound=TableObserver)

OCCASION = "This happened in game {game} of seed {seed}"  # as a fault's message usually says it
_MOST_UNSAVED = 4096  # games in a ledger before it is folded into the totals


def starting_position(setup: Setup) -> StartingPosition:
    with PLAYING:
        strategies = [agent.answer for agent in setup.agents if agent.external is None]
        own_agents = [agent.external.player for agent in setup.agents if agent.external is not None]
        return StartingPosition([setup.game, *(agent.memories for agent in setup.agents)], strategies, own_agents)


class _Ledger:
    """Counts the outcomes of finished games, which is much quicker than adding each to the totals."""

    def __init__(self, players: int) -> None:
        self.winners: Counter[tuple[int, int]] = Counter()  # with the terms
        self.columns: list[list[float]] = [[] for _ in range(players + 2)]
        self.tallies: dict[str, list[float]] = defaultdict(list)

    def record(self, scores: list[float], winners: int, terms: int, table: PythonTable) -> None:
        self.winners[winners, terms] += 1
        for column, value in zip(self.columns, (*scores, table.decisions, table.options), strict=True):
            column.append(float(value))
        for label, total in table.tallies.items():
            self.tallies[label].append(total)

    def save(self, totals: Totals) -> None:
        for (winners, terms), games in self.winners.items():
            totals.add_winners(winners, terms, games)
        series = [*totals.scores, totals.decisions, totals.options, *map(totals.tally, self.tallies)]
        for each, column in zip(series, [*self.columns, *self.tallies.values()], strict=True):
            counts = Counter(column)
            each.add(list(counts), list(counts.values()))


@final
class PythonWorker:
    def __init__(self, setup: Setup, start: StartingPosition | None = None) -> None:
        self.setup = setup
        with PLAYING:
            self.seating = seating_of(setup.game)
        self.referee = Referee(setup.game, self.seating)
        self.start = start or starting_position(setup)
        self.table = PythonTable(setup.game, self.seating.players, setup.max_steps, self.start.constants)
        self.front: Table = self.table  # what the rules talk to: the table, or a relay that stands in front of it
        self.outer_relays: list[Callable[[Table], Table]] = []  # each makes one that stands before the opening too
        self.on_start: Callable[[], None] | None = None  # when the game is in its starting position
        self.patience = 1.0  # the share of the usual time that a loop may run on
        self.occasion = OCCASION
        self.runaways: dict[tuple[tuple[int, ...], int], GameFault] = {}  # by lineup and seed
        self.is_interrupted = False
        self._opening: Opening | None = None
        self._playing = False  # whether play() has yet to return
        self._stop = OutOfSteps()  # what stopped the latest unfinished game

    def observe(self, observer: Watcher) -> Watcher:
        self.table.observers.append(observer)
        return observer

    def interrupt(self) -> None:
        self.is_interrupted = True
        self.table.max_steps = 0

    def progress(self) -> object:
        return self.table.starts, self.table.steps

    def play(self, batch: Batch) -> Totals:
        totals = Totals(self.seating.players, self.seating.teams)
        numbers = range(batch.first, batch.first + batch.count)
        with ExitStack() as stack:
            for observer in self.table.observers:
                stack.enter_context(observer.during(batch, totals))
            stack.enter_context(self._seated())
            earlier = self.runaways.get((batch.lineup, batch.seed))
            if earlier is not None and earlier.game < batch.first:
                raise earlier
            while numbers and not self.is_interrupted:
                for key, ledger in self._play_watched(batch, numbers[:_MOST_UNSAVED], totals).items():
                    ledger.save(totals)
                    if self.setup.split_by is not None:
                        ledger.save(totals.group(key))
                numbers = numbers[_MOST_UNSAVED:]
        return totals

    def try_out(self, play_trials: Callable[[], object]) -> None:
        """For games that only look into the rules, through `play_once`. Their faults are for real games to report."""
        with self._seated(), suppress(*FAULTS, Halt), Watchdog(self.progress, self.patience):
            play_trials()

    def play_trial(self, number: int) -> Verdict | None:
        """Inside `try_out`, with the first agent in every seat. None if the game fails or is stopped.

        Trials have a seed of their own, so that the same rules always get the same verdict.
        """
        with suppress(Exception):
            return self.judged(self.play_once(Batch((0,) * self.seating.players, 0, number, 1), number))
        return None

    def judged(self, ending: Ending) -> Verdict | None:
        """Of the game just played, unless it was stopped."""
        return None if self.table.out_of_steps else self.referee.judge(plain(ending))

    @contextmanager
    def _seated(self) -> Iterator[None]:
        if self.setup.opening:
            self._opening = Opening(self.front, self.setup.needs_search_arena, self.setup.opening)
        front: Table = self._opening or self.front
        for relay in self.outer_relays:
            front = relay(front)
        with PLAYING, room_to_recurse(), playing_with(table=front):
            try:
                yield
            finally:
                self.start.restore()

    def _play_watched(self, batch: Batch, numbers: range, totals: Totals) -> dict[GroupKey, _Ledger]:
        watchdog = Watchdog(self.progress, self.patience)
        try:
            with watchdog:
                return self._play_games(batch, numbers, totals)
        except (*FAULTS, StrategyFailed) as error:
            cause = error.__cause__ if isinstance(error, StrategyFailed) and error.__cause__ else error
            fault = self._fault(error, cause, batch, watchdog)
            if isinstance(cause, Runaway):
                self.runaways[batch.lineup, batch.seed] = fault
            raise fault from cause

    def _play_games(self, batch: Batch, numbers: range, totals: Totals) -> dict[GroupKey, _Ledger]:
        table, split_by = self.table, self.setup.split_by
        ledgers: dict[GroupKey, _Ledger] = defaultdict(lambda: _Ledger(self.seating.players))
        for number in numbers:
            if self.is_interrupted:
                break
            ending = self.play_game(batch, number) if table.observers else self.play_once(batch, number)
            if table.skipped_checks and not table.out_of_steps:
                with redirect_stdout(io.StringIO()):
                    ending = self.play_once(batch, number, thorough=True)
            key = () if split_by is None or table.out_of_steps else group_key(table.tallies, split_by)
            if (judged := self.judged(ending)) is not None:
                ledgers[key].record(*judged, table)
                if table.tallies:
                    totals.meetings.update(meetings_in(table.tallies, *judged[1:], totals.players, totals.teams))
                for observer in table.observers:
                    observer.on_result(Batch(batch.lineup, batch.seed, number, 1), *judged)
            elif not self.is_interrupted:
                totals.note_unfinished(number)
        return ledgers

    def play_game(self, batch: Batch, number: int) -> Ending:
        """Through the observers, which may have to play it more than once."""
        game = Batch(batch.lineup, batch.seed, number, 1)
        play: Callable[[], Ending] = partial(self.play_once, game, number)
        for observer in reversed(self.table.observers):
            play = partial(observer.play, game, play)
        return play()

    def play_once(self, batch: Batch, number: int, *, thorough: bool = False) -> Ending:
        table = self.table
        self.start.start_game()
        table.start([self.setup.agents[index] for index in batch.lineup], batch.seed, number, thorough=thorough)
        if self._opening is not None:
            self._opening.mark.rewind()
        if self.on_start is not None:
            self.on_start()
        self._playing = True
        ending: Ending = False
        try:
            ending = run_rules(self.setup.game.play)
        except OutOfSteps as stop:
            self._stop = stop
        except FAULTS:
            # A `finally` may fail, or loop, on the way out of a game that has been stopped.
            if not table.out_of_steps and table.failure is None:
                raise
        if table.failure is not None:
            raise table.failure
        self._playing = False
        return ending

    def where_stopped(self, batch: Batch) -> list[Place]:
        """The user's calls, outermost first, at which the batch's first game runs out of steps."""
        self._stop = OutOfSteps()
        with suppress(GameFault):
            self.play(Batch(batch.lineup, batch.seed, batch.first, 1))
        return users_places(self._stop)

    def _fault(self, error: BaseException, cause: BaseException, batch: Batch, watchdog: Watchdog) -> GameFault:
        table = self.table
        number, seat, decision = table.number, table.thinking, table.decisions
        when = self.occasion.format(game=number, seed=batch.seed)

        def replay() -> None:
            self.play_once(batch, number, thorough=True)

        if seat is None:
            place = None if self._playing or users_places(cause) else trace_call(replay, lambda: True)
            text = explain(cause, watchdog, place or place_of(self.setup.game.play), f"{when}.")
            return GameFault(text, number)
        agent = table.agents[seat]
        asked = users_places(error) if error is not cause else []
        notes = [f"{when}, with {agent.name} in seat {seat}."]
        place = None
        if not users_places(cause):
            is_spoilt = (lambda: table.change() is not None) if isinstance(cause, GameChanged) else None
            place = trace_call(replay, lambda: table.thinking is not None and table.decisions == decision, is_spoilt)
            if asked and agent.place is not None:
                notes.append(f"The strategy is at {agent.place}, and was asked at {asked[-1]}.")
        return GameFault(explain(cause, watchdog, place or agent.place, *notes), number)


def trial_worker(game: Game, max_steps: int) -> PythonWorker:
    return PythonWorker(Setup(game, (Agent("random", None),), max_steps))
