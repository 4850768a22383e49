"""Are my rules sound?"""

import dataclasses
import inspect
import io
import math
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, redirect_stdout, suppress
from dataclasses import dataclass

from kibitz.analysis.check import findings
from kibitz.analysis.check.findings import Finding
from kibitz.analysis.check.profile import Profile, profiles
from kibitz.analysis.plan import Agents, Number, Plan, make_plan, read_agents
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.trace_command import replay_command
from kibitz.compiler.errors import OutsideSubset
from kibitz.compiler.rewards.finder import RewardFinder
from kibitz.engine.checks.fault_search import Hunt, hunt_all
from kibitz.engine.checks.line_coverage import LineCoverage
from kibitz.engine.checks.module_changes import find_module_changes
from kibitz.engine.checks.native_coverage import Marks, marked
from kibitz.engine.checks.trials import Trials
from kibitz.engine.checks.unrun_statements import Coverage
from kibitz.engine.core.batches import Progress, usable_cores
from kibitz.engine.core.interface import DEFAULT_MAX_STEPS, Batch, Engine, GameFault, Setup, Worker
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.engine.endless_games import never_ends
from kibitz.engine.observation.leaks.twin_trials import find_leaks
from kibitz.engine.repeatability import Unrepeatable, refuse_unrepeatable
from kibitz.engine.select import native_engine, python_engine, start_engine
from kibitz.engine.slips.trials import find_slips
from kibitz.players.catalogue import RANDOM, AgentSource, read_agent, required_parameters, strategies_of
from kibitz.players.factory import AgentBuilder
from kibitz.rules.dice import Dice
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.game import Game
from kibitz.rules.loading.counters import idle_counters
from kibitz.rules.loading.fixed_chance import fixed_chance
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.loading.lints import absent_viewer, mixed_endings, warn_of
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import Settings
from kibitz.rules.pile import Pile
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.places import Place, place_of
from kibitz.rules.state.reachable import Reachable, find_reachable
from kibitz.rules.strategies import strategy_mark

# Work is measured in lines of the rules, and not by the clock, so that a seed repeats a check.
_LINES_AT_LOAD = 300_000
_LINES_FOLLOWED = 150_000  # by random players, and as many again by all strategies
_LINES_HUNTED = {"native": 250_000_000, "python": 5_000_000}  # likewise
_LINES_IN_A_CONSULTATION = 300  # what CPython spends on checking a strategy, for each choice
_LEAST_GAMES, _MOST_GAMES = 20, 1_000_000
_SECONDS_HUNTED = 5.0  # likewise; it binds only where a line is far slower than most
# The followed games have a seed of their own, so that the same rules always get the same marks, and one compile.
_TRIAL_SEED = 0
_LONGER = {"native": 20, "python": 2}  # how much longer an unfinished game is given
_UNFINISHED_RETRIED = 3
_STEPS_TO_THE_LOOP = 10_000
_FEW_CRASHES = 0.01  # as a share of the games. With more, a profile would be of the recovery from them
_CRASHES = 200  # a hunt ends at its share of these, since each is played again in CPython


@dataclass(frozen=True, slots=True)
class Lineup:
    agents: list[str]  # by seat
    games: int
    crashed: int
    unfinished: int


@dataclass(frozen=True, slots=True)
class Check(AnalysisResult):
    topic = "check"

    game: str
    sound: bool  # whether no fault was found
    faults: list[Finding]
    notes: list[Finding]  # what may well be meant
    games: int
    seed: int
    stream: int
    engine: str
    seconds: float
    lineups: list[Lineup]
    statements: int  # in the rules' functions
    statements_run: int
    games_followed: int  # in which it was noted which statements ran
    choices_watched: int  # by strategies, for peeks
    profiles: list[Profile] = dataclasses.field(default_factory=list)  # if they were asked for


def check(
    game: GameSource,
    agent: Agents = None,
    *,
    agents: Agents = None,
    set: Settings = None,
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    engine: str | None = None,
    max_steps: Number = None,
    progress: Progress | None = None,
    profile: bool = False,
) -> Check:
    """Look for crashes, endless games, lines that never run, secrets that leak and strategies that peek.

    Random players are always tried. `agents` are the strategies to try: by default, all of the game's.
    `games` is for each lineup. By default it is as many as take a few seconds, compiling apart.
    `profile` also finds which lines take the time in native code.
    """
    plan = make_plan(games=games, seed=seed, jobs=jobs, engine=engine, max_steps=max_steps)
    if profile and plan.engine == "python":
        raise UsageError("--profile times native code, and cannot go with --engine python")
    named, follower = read_agents(agent, agents), LineCoverage()
    with ExitStack() as stack:
        # The rules may print in every one of a million games.
        stack.enter_context(redirect_stdout(_Nowhere()))
        with follower.following(_LINES_AT_LOAD):
            rules = stack.enter_context(open_rules(game, [getattr(a, "func", a) for a in named if callable(a)]))
            checker = _Checker(rules, set, plan, follower, progress)
            checker.seat(named)
        result = checker.run(is_sized=games is not None)
        if profile and any(each.crashed > each.games * _FEW_CRASHES for each in result.lineups):
            warn_of("the lines were not timed, since many games crash. Mend that first.")
        elif profile:
            return dataclasses.replace(result, profiles=profiles(checker.setup, plan))
        return result


def _finishes(worker: Worker, game: Batch) -> bool:
    try:
        return worker.play(game).finished > 0
    except GameFault:
        return False


def _fault_in(worker: Worker, game: Batch) -> GameFault | None:
    try:
        worker.play(game)
    except GameFault as fault:
        return fault
    return None


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


class _Checker:
    def __init__(
        self, rules: Rules, settings: Settings, plan: Plan, follower: LineCoverage, progress: Progress | None
    ) -> None:
        self._began = time.perf_counter()
        self._rules, self._settings, self._plan, self._progress = rules, settings, plan, progress
        self._follower = follower
        self._game = rules.build(settings, warns=False)
        self._players = seating_of(self._game).players
        self._found: list[Finding] = []
        self._peekers: dict[tuple[str, str], tuple[int, ...]] = {}  # the lineup in which each peek was seen
        self._seated: list[object] = []  # the strategies

    def seat(self, named: Sequence[AgentSource]) -> None:
        builder = AgentBuilder(self._rules, self._game)
        agents = [builder.build(RANDOM)]
        for source in dict.fromkeys(named or strategies_of(self._rules)):
            request = read_agent(source, self._rules)
            if request.search or request.aim or request.lesson:
                raise UsageError(f"check plays with random players and strategies, and not with {request.name}")
            if request.strategy is None:
                continue
            needed = required_parameters(request.strategy)
            if needed and not named:
                self._found.append(findings.untried(request.name, needed[0], place_of(request.strategy)))
                continue
            try:
                agents.append(builder.build(source))
                self._seated.append(request.strategy)
            except KibitzError as error:
                if named:
                    raise
                self._found.append(findings.unusable(request.name, error))
        self.setup = Setup(self._game, tuple(agents), self._plan.max_steps)

    def run(self, *, is_sized: bool) -> Check:
        try:
            refuse_unrepeatable(self.setup, always=True)
        except Unrepeatable as error:
            self._found.append(findings.unrepeatable(error))
        trials = Trials(self.setup, self._follower)
        costs = {lineup: self._try_out(lineup, trials) for lineup in self._lineups()}
        self._found += self._peeks(trials)
        reached = find_reachable([self._game, self._rules.game_class, *self._seated, *self.setup.agents])
        coverage = Coverage(self._follower, reached.functions, self._left_out())
        with ExitStack() as marking:
            engine, marks = self._start_engine(coverage, marking)
            hunts = [self._plan_hunt(lineup, cost[engine.name], engine, is_sized) for lineup, cost in costs.items()]
            hunt_all(engine, hunts, self._plan.max_steps, self._plan.jobs or usable_cores(), self._progress)
            endless = self._endless_games(engine, hunts)
        self._found[:0] = findings.merged([*self._crashes(hunts, bool(marks)), *self._unfinished(hunts, endless)])
        self._found += map(findings.leak, find_leaks(self._game))
        self._found += map(findings.doubt, filter(None, self._doubts(hunts)))
        if engine.name == "python":
            self._found += map(findings.module_change, find_module_changes(self.setup))
        self._found += map(findings.doubt, find_slips(self.setup, self._settings, is_thorough=True))
        self._found += map(findings.doubt, fixed_chance(find_reachable([self._game])))
        self._found += map(findings.doubt, self._idle_counters(reached))
        followed = self._complete(coverage, marks, trials, hunts)
        self._found += map(findings.unrun, coverage.stretches())
        statements = [is_met for _, _, is_met in coverage.statements()]
        faults = [each for each in self._found if each.kind in findings.FAULTS]
        return Check(
            game=self._rules.name,
            sound=not faults,
            faults=faults,
            notes=[each for each in self._found if each.kind not in findings.FAULTS],
            games=sum(hunt.played for hunt in hunts),
            seed=self._plan.seed,
            stream=STREAM_VERSION,
            engine=engine.name,
            seconds=time.perf_counter() - self._began,
            lineups=[Lineup(self._names(hunt.lineup), hunt.played, hunt.crashed, hunt.unfinished) for hunt in hunts],
            statements=len(statements),
            statements_run=sum(statements),
            games_followed=followed,
            choices_watched=trials.peek_finder.choices_watched,
        )

    def _lineups(self) -> list[tuple[int, ...]]:
        """A strategy meets its own kind, and random players from either side."""
        lineups = [(0,) * self._players]
        for index in range(1, len(self.setup.agents)):
            lineups += [(index,) * self._players, (index, *[0] * (self._players - 1))]
            lineups.append((0, *[index] * (self._players - 1)))
        return list(dict.fromkeys(lineups))

    def _names(self, lineup: Sequence[int]) -> list[str]:
        return [self.setup.agents[index].name for index in lineup]

    def _command(self, lineup: Sequence[int], seed: int, number: int) -> str:
        return replay_command(self._rules, self._settings, self._names(lineup), seed, self._plan.max_steps, number)

    def _part(self, lineup: tuple[int, ...]) -> float:
        return 1 / (len(self._lineups()) - 1) if any(lineup) else 1

    def _try_out(self, lineup: tuple[int, ...], trials: Trials) -> dict[str, float]:
        """What one game costs on each engine, in lines."""
        games, choices, peeks = trials.games, trials.peek_finder.choices_watched, set(trials.peek_finder.peeks)
        lines = trials.try_out(lineup, _TRIAL_SEED, int(_LINES_FOLLOWED * max(self._part(lineup), 1 / 3)))
        self._peekers |= dict.fromkeys(trials.peek_finder.peeks.keys() - peeks, lineup)
        consultations = (trials.peek_finder.choices_watched - choices) / (trials.games - games)
        return {"native": lines, "python": lines + _LINES_IN_A_CONSULTATION * consultations}

    def _start_engine(self, coverage: Coverage, marking: ExitStack) -> tuple[Engine, Marks | None]:
        """It plays marked rules, if any line has yet to run. None for the marks if they keep them from compiling."""
        if not coverage.stretches():
            return start_engine(self.setup, self._plan.engine), {}
        if self._plan.engine != "python":
            marks = marking.enter_context(marked(coverage))
            with suppress(OutsideSubset):
                return native_engine(self.setup), marks
            # A refusal must name the lines as they were written.
            marking.close()
            if (engine := start_engine(self.setup, self._plan.engine)).name == "native":
                return engine, None
        marks = marking.enter_context(marked(coverage))
        return python_engine(self.setup), marks

    def _plan_hunt(self, lineup: tuple[int, ...], cost: float, engine: Engine, is_sized: bool) -> Hunt:
        # With one seed, every lineup would get the same dice.
        seed, part = (self._plan.seed + self._lineups().index(lineup)) % 2**64, self._part(lineup)
        if is_sized:
            return Hunt(lineup, seed, self._plan.games, math.inf, 10 * _CRASHES)
        fitting = min(_LINES_HUNTED[engine.name] / cost, _MOST_GAMES) * part
        games = max(int(float(f"{fitting:.1g}")), _LEAST_GAMES)
        return Hunt(lineup, seed, games, _SECONDS_HUNTED * part, max(int(_CRASHES * part), 10))

    def _doubts(self, hunts: Sequence[Hunt]) -> list[str | None]:
        finished = sum(hunt.played - hunt.crashed - hunt.unfinished for hunt in hunts)
        return [absent_viewer(self._game), mixed_endings(self._game, sum(hunt.cooperative for hunt in hunts), finished)]

    def _idle_counters(self, reached: Reachable) -> list[str]:
        """They matter only to the solver, and not where seats keep secrets, since a position then holds its history."""
        if self._players > 1 and any(isinstance(each, (Pile, Dice)) and each._viewers > 0 for each in reached.values):
            return []
        if not (found := [each for each in idle_counters(reached) if each.is_field and not each.is_scored]):
            return []
        taken_out = RewardFinder(self._game, [agent.answer for agent in self.setup.agents]).taken_out
        rewards = {each.variable.name for each in taken_out if each.variable.is_field}
        return [str(each) for each in found if each.name.rpartition(".")[2] not in rewards]

    def _peeks(self, trials: Trials) -> Iterator[Finding]:
        for key, peek in trials.peek_finder.peeks.items():
            yield findings.peek(peek, self._command(self._peekers[key], _TRIAL_SEED, peek.game))

    def _crashes(self, hunts: Sequence[Hunt], were_marked: bool) -> Iterator[tuple[object, Finding]]:
        told = set()
        for hunt in hunts:
            for kind, crash in hunt.crashes.items():
                game = Batch(hunt.lineup, hunt.seed, crash.first.game, 1)
                if were_marked and kind not in told:
                    # Its message names a line of the marked text.
                    crash.first = _fault_in(python_engine(self.setup).worker(), game) or crash.first
                told.add(kind)
                command = self._command(hunt.lineup, hunt.seed, game.first)
                yield kind, findings.crash(crash, self._names(hunt.lineup), hunt.played, command)

    def _endless_games(self, engine: Engine, hunts: Sequence[Hunt]) -> dict[tuple[int, ...], Batch]:
        """One for each lineup that has any. A game that ends when it is given longer is only long."""
        if not any(hunt.unfinished for hunt in hunts):
            return {}
        steps = max(self._plan.max_steps, DEFAULT_MAX_STEPS) * _LONGER[engine.name]
        patient, endless = dataclasses.replace(self.setup, max_steps=steps), {}
        worker = (native_engine(patient) if engine.name == "native" else python_engine(patient)).worker()
        for hunt in hunts:
            games = (Batch(hunt.lineup, hunt.seed, number, 1) for number in hunt.some_unfinished[:_UNFINISHED_RETRIED])
            if game := next((game for game in games if not _finishes(worker, game)), None):
                endless[hunt.lineup] = game
        return endless

    def _unfinished(
        self, hunts: Sequence[Hunt], endless: dict[tuple[int, ...], Batch]
    ) -> Iterator[tuple[object, Finding]]:
        for hunt in (hunt for hunt in hunts if hunt.unfinished):
            game, names = endless.get(hunt.lineup), self._names(hunt.lineup)
            command = self._command(hunt.lineup, hunt.seed, hunt.some_unfinished[0] if game is None else game.first)
            if game is None:
                yield findings.LONG, findings.long(hunt, names, self._plan.max_steps, command)
            else:
                error = never_ends(self.setup, game, _STEPS_TO_THE_LOOP)
                yield error.loops, findings.endless(error, hunt, names, command)

    def _complete(self, coverage: Coverage, marks: Marks | None, trials: Trials, hunts: Sequence[Hunt]) -> int:
        """Add the lines that the hunts have run. Returns the number of games of which the coverage tells."""
        # A game that does not finish keeps no tallies, and so no marks.
        broken = {kind: (hunt, crash.first.game) for hunt in hunts for kind, crash in hunt.crashes.items()}
        broken |= {hunt.lineup: (hunt, hunt.some_unfinished[0]) for hunt in hunts if hunt.unfinished}
        for hunt, number in broken.values():
            trials.follow(Batch(hunt.lineup, hunt.seed, number, 1))
        if marks is None:
            return trials.games
        for filename, lines in (marks[name] for hunt in hunts for name in hunt.tallies if name in marks):
            for line in lines:
                coverage.note_run(filename, line)
        return trials.games + sum(hunt.played - hunt.crashed - hunt.unfinished for hunt in hunts)

    def _left_out(self) -> list[Place]:
        """Other games, strategies that have no seat, and the methods of another file's game that this one replaces."""
        family = self._rules.game_class.__mro__
        bases = [base for base in family if base.__module__ != family[0].__module__ and issubclass(base, Game)]
        homes = [self._rules.namespace, *(getattr(sys.modules.get(base.__module__), "__dict__", {}) for base in bases)]
        values = [each for home in homes for each in home.values() if callable(each)]
        games = [each for each in values if isinstance(each, type) and issubclass(each, Game)]
        others: list[object] = [each for each in games if each not in family]
        others += [each for each in values if strategy_mark(each) and each not in self._seated]
        methods = [(name, each) for base in bases for name, each in vars(base).items() if inspect.isfunction(each)]
        others += [each for name, each in methods if getattr(family[0], name) is not each]
        return [place for each in others if (place := place_of(each)) is not None]
