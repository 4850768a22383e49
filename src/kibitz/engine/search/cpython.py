"""Search players in CPython, which cannot copy a running game: each rollout first plays it again from the start."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kibitz.engine.core.decision_log import Logged, Watched, read_log, watched_game
from kibitz.engine.core.interface import Batch
from kibitz.engine.core.observer import DRAW, ChanceEvent, Question, TableObserver
from kibitz.engine.core.streams import below, next_word, search_state, streams_from
from kibitz.engine.core.totals import Totals
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.account.records import PASSING
from kibitz.engine.observation.account.tracker import Tracker
from kibitz.engine.observation.account.witness import is_replay
from kibitz.engine.observation.knowledge import Knowledge, Redeal
from kibitz.engine.search import playouts
from kibitz.engine.search.arenas import new_arena, seat_agents
from kibitz.engine.search.cpython_replays import PythonReplays
from kibitz.engine.search.secrecy import replaying
from kibitz.players.agent import AT_RANDOM
from kibitz.players.search import turns
from kibitz.players.search.arena import ENDLESS, IN_TREE, NO_ROLLOUTS, REAL, SearchArena
from kibitz.players.search.tree_search import note_chance
from kibitz.rules.dialect import value_key
from kibitz.rules.game import Ending
from kibitz.rules.table import playing_with

if TYPE_CHECKING:
    from kibitz.engine.learned.cpython import PythonNetworks


class Unplanned(NamedTuple):
    """A search player's choice for which there is no plan yet."""

    seat: int
    options: int
    is_open: bool  # whether nothing is hidden from the seat


class PythonSearch(TableObserver):
    """Plays the real game by the `plans` made so far. At the next search it stops, or goes on as a rollout."""

    def __init__(self, worker: PythonWorker) -> None:
        super().__init__()
        self.worker, self.table = worker, worker.table
        self.players, self.referee = worker.seating.players, worker.referee
        self.plans: list[int] = []
        self.unplanned: Unplanned | None = None
        self.needs_knowledge = False  # even with no search player in a seat
        self._rollout_mode = REAL
        self._watched: dict[int, Watched] = {}
        self._replays: PythonReplays | None = None
        self.networks: PythonNetworks | None = None
        if worker.setup.learned is not None:
            from kibitz.engine.learned import cpython

            self.networks = cpython.PythonNetworks(worker)
            worker.outer_relays.append(self.networks.in_front_of)
        if (secrecy := replaying(worker.setup)) is not None:
            host = None if self.networks is None else self.networks.host
            self._replays = PythonReplays(worker, secrecy, self._begin_rollout, host)

    @cached_property
    def arena(self) -> SearchArena:
        """It can be large, and the twin of a native worker seldom plays."""
        return new_arena(self.worker.setup, self.players)

    @contextmanager
    def during(self, batch: Batch, totals: Totals) -> Iterator[None]:
        self._watched = {}
        self.arena.counts.restore(NO_ROLLOUTS)
        if self.worker.setup.needs_search_arena:
            seat_agents(self.arena, self.worker.setup, self.worker.seating, batch.lineup)
        account = self._replays and self._replays.account
        if self.networks is not None:
            account = self.networks.host
            account.lessons = self.networks.lessons
            account.seat(batch.lineup)
        with playing_with(search_arena=self.arena, account=account):
            yield
        totals.rollouts, totals.discarded, totals.rollout_steps, totals.doubtful_searches = self.arena.counts.saved()
        totals.watched = list(self._watched.values())

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        self.plans = []
        self.arena.begin_game(self.worker.setup.max_steps)
        if not self.arena.is_watched and not any(self.worker.setup.agents[index].search for index in game.lineup):
            return play_once()
        searches: dict[int, list[Logged]] = defaultdict(list)  # by the decision that they come before
        standings: list[float] = []
        # Only the last time through is the whole game, so only that may print.
        with redirect_stdout(io.StringIO()):
            play_once()
            while self.unplanned is not None and not self.worker.is_interrupted:
                decisions = self.table.decisions
                self.plans.append(self.think(game, play_once))
                if self.arena.is_watched:
                    entries, more = read_log(self.arena.log)
                    searches[decisions] += entries
                    standings += more
                play_once()
        ending = play_once()
        if self.arena.is_watched and (judged := self.worker.judged(ending)) is not None:
            entries = [each for place, decision in enumerate(self._decided) for each in [*searches[place], decision]]
            self._watched[game.first] = watched_game(game.first, *judged, entries, standings)
        return ending

    def think(self, game: Batch, play_once: Callable[[], Ending]) -> int:
        """Make the plan for want of which the game has just stopped."""
        assert self.unplanned is not None
        self._play_once = play_once
        if self.arena.is_watched:
            self.arena.log.empty()
        self.arena.stream = search_state(game.seed, game.first, self.table.decisions, self.unplanned.seat)
        seat, options, is_open = self.unplanned
        if self._replays is not None:
            is_open &= not self._replays.deal(seat, options, play_once)
        return turns.think(self, seat, options, is_open)

    def rollout(self) -> bool:
        table, self._rollout_mode = self.table, self.arena.mode
        if self._replays is not None and self._replays.deals:
            self._replays.begin_with(self.below(len(self._replays.deals)))
        try:
            judged = self.worker.judged(self._play_once())
        except Exception:
            return False
        finally:
            self._rollout_mode = REAL
        if judged is None:
            self.arena.steps_taken = ENDLESS
            return False
        self.arena.steps_taken = self.arena.step_limit - (table.max_steps - table.steps)
        self.arena.ending.keep(*judged)
        return True

    def below(self, bound: int) -> int:
        index, self.arena.stream = below(self.arena.stream, bound)
        return index

    def guided_plan(self, seat: int, options: int, is_open: bool) -> int:
        return playouts.guided_plan(self, seat, options, is_open)

    def plan_at_once(self, seat: int) -> int | None:
        """The seat's next plan, if it can be had without stopping the game."""
        return None

    def on_start(self) -> None:
        self._searches_met, self.unplanned = 0, None
        self._decided: list[Logged] = []
        self.known = Knowledge(self.players) if self._replays is None else self._replays.on_start()
        if self.networks is not None and is_replay():
            self.networks.on_replay()
        has_networks = self.networks is not None and self.networks.host.is_needed()
        if self.networks is not None and not is_replay():
            self.known = recall = self.networks.on_start()
            if self._replays is not None:
                self._replays.track_by(recall)
        if self.needs_knowledge or has_networks or any(agent.search for agent in self.table.agents):
            self.table.track(self.known)
        turns.start_afresh()

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        if self.arena.mode >= IN_TREE:
            note_chance(value_key(event.outcomes[index], index) if event.kind == DRAW else index)

    def on_foresee(self, seat: int, options: int) -> None:
        table = self.table
        if table.thinking is not None or turns.is_in_rollout() or not turns.has_to_think(seat, options):
            return
        self._searches_met += 1
        if self._searches_met > len(self.plans) and (plan := self.plan_at_once(seat)) is not None:
            self.plans.append(plan)
        if self._searches_met <= len(self.plans):
            if not turns.adopt(seat, self.plans[self._searches_met - 1], table.max_steps):
                table.steps = table.max_steps
            return
        redeal = Redeal()
        is_open = redeal.plan(self.known, seat)
        if self._rollout_mode == REAL:
            self.unplanned = Unplanned(seat, options, is_open)
            if self.networks is not None:
                self.networks.viewer.recall.keep_memories(seat)
            table.stop()
        self._begin_rollout()
        redeal.deal(self.below)

    def _begin_rollout(self) -> None:
        table = self.table
        bits, self.arena.stream = next_word(self.arena.stream)
        self.arena.mode = self._rollout_mode
        table.dice_state, table.shuffle_state, table.player_state = streams_from(bits)
        table.steps, table.keeps_tallies = max(table.max_steps - self.arena.step_limit, 0), False
        if self.networks is not None and playouts.thinks_by_network(self.arena.seat):
            assert isinstance(self.known, Tracker)
            self.networks.viewer.recall.imagine(self.known)
            table.retrack(self.networks.viewer.recall)
        else:
            table.track(None)
            if self.networks is not None:
                self.networks.host.learned.is_recalling = False
        if self._replays is not None:
            self._replays.account.record.mode = PASSING

    def before_question(self, question: Question) -> int | None:
        if not question.sealed:
            self.on_foresee(question.seat, len(question.options))
        if not turns.is_in_rollout():
            return None
        self.table.take_step()
        seat, ask, about, options, lean, sealed = question[:6]
        if self.networks is not None and playouts.thinks_by_network(self.arena.seat):
            return playouts.choice_in_rollout(self, self.networks.viewer, seat, options, ask, about, lean, sealed)
        index, searcher = turns.choice_in_rollout(self, seat, options, sealed), self.table.agents[self.arena.seat]
        if index == AT_RANDOM and searcher.answer is not None:
            index = self.table.consult(seat, options, ask, about, searcher)
        return self._or_random(index, question)

    def answer(self, question: Question) -> int | None:
        if self.table.agents[question.seat].search is None:
            return None if self.networks is None else self.networks.answer(question)
        index = self._or_random(self.arena.seats[question.seat].plan, question)
        if self.networks is not None:
            self.networks.watch(question, index)
        return index

    def on_choice(self, question: Question, index: int) -> None:
        self._decided.append(Logged(question.seat, len(question.options), index))

    def on_result(self, game: Batch, scores: list[float], winners: int, terms: int) -> None:
        if self.networks is not None:
            self.networks.on_result(game, scores, winners, terms)

    def _or_random(self, index: int, question: Question) -> int:
        return self.table.at_random(len(question.options), question.lean) if index == AT_RANDOM else index


def networks_of(worker: PythonWorker) -> "PythonNetworks":
    """Of a worker whose setup has learned players."""
    return next(each.networks for each in worker.table.observers if isinstance(each, PythonSearch) and each.networks)
