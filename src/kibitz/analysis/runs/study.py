"""What the analyses that play games share: one game on one engine, and runs played to a size or a precision."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from kibitz.analysis.plan import Plan
from kibitz.analysis.runs.trace_command import replayable, to_watch
from kibitz.analysis.stats.estimates import Estimate, Spread, spread
from kibitz.compiler.slots import Places
from kibitz.engine.cluster.shared_connection import open_remotely
from kibitz.engine.core.batches import Progress, Run
from kibitz.engine.core.ctrl_c import ctrl_c_deferred
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.shared_programs import SharingSetup
from kibitz.engine.core.totals import Series, Totals
from kibitz.engine.cpython.engine import PythonEngine
from kibitz.engine.repeatability import refuse_unrepeatable, refuse_unrepeatable_in_python
from kibitz.engine.runner import Runner
from kibitz.engine.select import for_search_players, start_engine
from kibitz.engine.slips.trials import find_slips
from kibitz.engine.unasked_questions import questions_never_asked
from kibitz.players.catalogue import AgentSource
from kibitz.players.factory import AgentBuilder
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.loading.lints import changed_teams, mixed_directions, mixed_endings, warn_of
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import counted, natural_order
from kibitz.rules.referee import MOST_MASKED_SEATS
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.places import located, place_of_field

if TYPE_CHECKING:
    from kibitz.engine.cluster.runner import Remote
    from kibitz.engine.training.teaching import Firsts, School

Result = TypeVar("Result")
# Called with what is being done, and the games played and planned for it, which are 0 if that is not known.
TaskProgress: TypeAlias = Callable[[str, int, int], None]

_FIRST_ROUND = 200  # games, before a precision is first tested
_NOTABLE_REPLAYS = 0.01
_NOTABLE_DISCARDS = 0.01
_NOTABLE_DOUBTS = 0.01  # searches in a game
_WATCHED_BYTES = 64 << 20  # about as much as a round of watched games may hold
_WATCHED_GAMES = 4, 4096  # the least and the most in such a round


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` holds the figures of the games that were played until then."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


@dataclass(frozen=True, slots=True)
class Seconds:
    compile: float
    run: float


class Study:
    def __init__(
        self, rules: Rules, settings: Settings, plan: Plan, progress: Progress | None, remote: "Remote | None" = None
    ) -> None:
        self.rules, self.settings, self.plan = rules, settings, plan
        self.game = rules.build(settings)
        self.seating = self._first_seating = seating_of(self.game)
        self.has_new_teams = False  # whether any game so far has ended with other teams than it began with
        self._directions: set[bool] = set()  # the values of `lowest_wins` with which they have ended
        self.interrupted = False
        self.setup: Setup  # once the agents are seated
        self.firsts: Firsts = {}  # the studies of one game's versions share them
        self._progress, self._remote = progress, remote
        self._watching: list[tuple[Run, int]] = []  # each run, and the games planned for it
        self._seconds_playing = 0.0
        self._has_warned_of_discards = self._has_warned_of_doubts = False
        self._has_sought_leaks = False
        self._told: set[str] = set()

    def start(
        self,
        agents: Sequence[AgentSource],
        split_by: str | None = None,
        is_watched: bool = False,
        impact: bool = False,
        slots: Places = (),
    ) -> list[int]:
        """Start the engine. Returns each agent's index in the setup, which holds it once however often it is named."""
        lineup = self.seat(agents, slots)
        self.setup = replace(self.setup, split_by=split_by, is_watched=is_watched, impact=impact)
        self.engine = start_engine(self.setup, self.plan.engine)
        if self.engine.name == "python":
            refuse_unrepeatable_in_python(self.setup)
        self._first_compile = self.engine.compile_seconds
        if self._remote is None:
            self._runner = Runner(self.engine, self.setup, self.plan.jobs, self._show_progress)
        else:
            self._runner = self._remote.runner(self.engine, self.setup, agents, self._show_progress)
        return lineup

    def seat(self, agents: Sequence[AgentSource], slots: Places = ()) -> list[int]:
        """Make the setup, and start no engine."""
        distinct = [agent for index, agent in enumerate(agents) if agent not in agents[:index]]
        builder = AgentBuilder(self.rules, self.game)
        built = tuple(map(builder.build, distinct))
        self.setup = SharingSetup(self.game, built, self.plan.max_steps, opening=self.rules.opening, slots=slots)
        self._in_doubt = builder.in_doubt
        refuse_unrepeatable(self.setup)
        for slip in find_slips(self.setup, self.settings):
            warn_of(slip)
        if any(agent.lesson for agent in built):
            self.setup = self.school().seated(self.setup, self.firsts)
        self.setup = for_search_players(self.setup)
        return [distinct.index(agent) for agent in agents]

    def school(self, guests: Sequence[AgentSource] = ()) -> "School":
        """`guests` are the agents that its training will be told to meet."""
        from kibitz.engine.training.teaching import School

        find_help = None
        if self._remote is not None:
            from kibitz.engine.cluster.training import ClusterHelp

            find_help = partial(ClusterHelp, self._remote, guests)
        return School(self.rules, self.game, self.settings, self.plan.jobs, find_help)

    def check_seats(self, agents: int, hint: str = "") -> None:
        if agents > (players := self.seating.players):
            cause = f"{agents} agents were given, but {self.rules.name} has {counted(players, 'seat')}"
            raise KibitzError(f"{cause}\n{hint}".strip())

    def fill_seats(self, agents: list[int]) -> tuple[int, ...]:
        """The agents fill the seats in order, and the last repeats."""
        self.check_seats(len(agents))
        return (*agents, *agents[-1:] * (self.seating.players - len(agents)))

    def names(self, agents: Iterable[int]) -> list[str]:
        return [self.setup.agents[index].name for index in agents]

    def new_run(self, lineup: Iterable[int], seed: int) -> Run:
        return Run(tuple(lineup), seed, Totals(self.seating.players, self.seating.teams))

    def extend(self, runs: Sequence[Run], targets: Sequence[int]) -> None:
        began = time.perf_counter()
        try:
            with replayable(self, runs):
                self._runner.extend(runs, targets)
        finally:
            self._seconds_playing += time.perf_counter() - began
            self._note_terms(runs)

    def _note_terms(self, runs: Sequence[Run]) -> None:
        """If all games set `lowest_wins` alike, the analyses go by that."""
        for totals in (run.totals for run in runs):
            self.has_new_teams |= totals.with_new_teams > 0
            games = {True: totals.with_lowest_wins, False: totals.finished - totals.with_lowest_wins}
            self._directions |= {direction for direction in games if games[direction]}
        self.seating = self._first_seating
        if len(self._directions) == 1:
            self.seating = replace(self.seating, lowest_wins=True in self._directions)

    def try_out(self, run: Run, games: int) -> None:
        """Play a few games, and more if none of them finishes."""
        with replayable(self, [run]):
            self._runner.open(run, self.plan.games)
        self.extend([run], [max(run.played, min(games, self.plan.games))])

    def play(self, contests: Sequence[Sequence[Run]], wins: Callable[[], Iterable[Estimate]]) -> None:
        """Give each contest the planned games, shared evenly among its runs. `wins` are held to the precision."""
        runs = [run for contest in contests for run in contest]

        def extend_to(games: int) -> None:
            shares = [len(range(index, games, len(contest))) for contest in contests for index in range(len(contest))]
            self.extend(runs, shares)

        try:
            if self.plan.precision is None:
                extend_to(self.plan.games)
            else:
                play_to_precision(extend_to, wins, self.plan.precision, self.plan.games, math.lcm(*map(len, contests)))
        except KeyboardInterrupt:
            if not all(run.totals.finished for run in runs):
                raise
            self.interrupted = True
        self.warn(runs)

    def watch(self, contests: Sequence[tuple[Sequence[Run], int]], fold: Callable[[Run], None]) -> None:
        """Give each run of a contest that contest's games, in rounds. `fold` sees the watched games before they go."""
        self._watching = [(run, games) for runs, games in contests for run in runs]
        everything, most = [run for run, _ in self._watching], max(games for _, games in contests)

        def drain(runs: Sequence[Run]) -> None:
            began = time.perf_counter()
            with ctrl_c_deferred():
                for run in runs:
                    fold(run)
                    run.totals.watched = []
            self._seconds_playing += time.perf_counter() - began

        try:
            for run in everything:
                self.try_out(run, 1)
                drain([run])
            done = 1
            while done < most:
                fitting = _WATCHED_BYTES / max(sum(map(_watched_bytes, runs)) for runs, _ in contests)
                done = min(done + max(min(int(fitting), 7 * done, _WATCHED_GAMES[1]), _WATCHED_GAMES[0]), most)
                for runs, games in contests:
                    self.extend(runs, [max(run.played, -(-games * done // most)) for run in runs])
                    drain(runs)
                    self._show_progress(0, 0)
        except KeyboardInterrupt:
            if not all(run.totals.finished for run in everything):
                raise
            self.interrupted = True
            drain(everything)
        self.warn(everything)
        if self.has_new_teams:
            warn_of(
                located(
                    place_of_field(type(self.game), "teams"),
                    "the teams change in play, and the measures of a game's shape cannot follow that",
                    "They take the sides to be as __init__ left them, so partners may count as rivals.",
                )
            )

    def _show_progress(self, played: int, planned: int) -> None:
        if self._watching:
            played = sum(run.played for run, _ in self._watching)
            planned = sum(max(run.played, games) for run, games in self._watching)
        if self._progress is not None:
            self._progress(played, planned)

    def warn(self, runs: Sequence[Run], looks_further: bool = True) -> None:
        """Of what the runs showed. To look further takes trial games, for leaks and for questions never asked."""
        self._has_sought_leaks |= not looks_further
        played = sum(run.played for run in runs)
        if unfinished := sum(run.totals.unfinished for run in runs):
            first = next(run for run in runs if run.totals.unfinished)
            warn_of(
                f"{unfinished:,} of {counted(played, 'game')} passed {counted(self.plan.max_steps, 'step')}, and "
                f"{'was' if unfinished == 1 else 'were'} left unfinished.\n"
                f"The figures are those of the finished games only. The first was game "
                f"{first.totals.first_unfinished} of seed {first.seed}.\n"
                "If games really are this long, raise --max-steps.\n"
                + to_watch(self, first.lineup, first.seed, first.totals.first_unfinished or 0)
            )
        replayed = sum(run.totals.replayed for run in runs)
        if replayed > max(played * _NOTABLE_REPLAYS, 10):
            is_crowd = self.seating.players > MOST_MASKED_SEATS
            cause = f"some uses of over {MOST_MASKED_SEATS} seats" if is_crowd else "numbers over 64 bits"
            warn_of(
                f"{replayed:,} of {counted(played, 'game')} went beyond what native code does, as {cause} "
                "do, and were played again in Python. The figures are right, but came slowly."
            )
        together, finished = sum(run.totals.cooperative for run in runs), sum(run.totals.finished for run in runs)
        warn_of(mixed_endings(self.game, together, finished))
        warn_of(changed_teams(self.game, self.seating, self.has_new_teams))
        if len(self._directions) > 1 and all(run.totals.shared_by_all == run.totals.finished for run in runs):
            warn_of(mixed_directions(self.game))
        self._warn_of_state()
        self.warn_of_search(runs)
        if looks_further and not self.interrupted:
            for doubt in questions_never_asked(self.setup, runs[0].lineup, runs[0].seed, self._in_doubt):
                cause = f"the strategy {doubt.strategy} answers {doubt.spellings[0]!r}, which no trial game asked"
                warn_of(located(doubt.place, cause, "If the name is mistyped, the strategy plays that part at random."))

    def _warn_of_state(self) -> None:
        """Of what has been put back between games, once each."""
        # A native engine has CPython play the games that it cannot finish.
        python = getattr(self.engine, "python", self.engine)
        outside = python.start.outside if isinstance(python, PythonEngine) else None
        for message in outside.warnings() if outside else ():
            if message not in self._told:
                self._told.add(message)
                warn_of(message)

    def warn_of_search(self, runs: Sequence[Run]) -> None:
        """Of what makes search players' figures doubtful. Each warning comes once in a study."""
        seats = {seat for run in runs for seat, index in enumerate(run.lineup) if self.setup.agents[index].search}
        if seats and not self._has_sought_leaks and not self.interrupted:
            self._has_sought_leaks = True
            self._warn_of_secrets(0)
            if self._only_shares_a_score(runs):
                warn_of(
                    "every seat got the same score in every game, and search players play for their rank.\n"
                    "If the seats are meant to raise one score together, put them all in one team: self.teams."
                )
        doubtful = sum(run.totals.doubtful_searches for run in runs)
        if doubtful > sum(run.played for run in runs) * _NOTABLE_DOUBTS and not self._has_warned_of_doubts:
            self._has_warned_of_doubts = True
            self._warn_of_secrets(doubtful)
        rollouts, discarded = sum(run.totals.rollouts for run in runs), sum(run.totals.discarded for run in runs)
        if discarded > rollouts * _NOTABLE_DISCARDS and not self._has_warned_of_discards:
            self._has_warned_of_discards = True
            warn_of(
                f"{discarded:,} of the search players' {counted(rollouts, 'rollout')} broke or never ended, and "
                f"{'was' if discarded == 1 else 'were'} discarded, so their play may be skewed.\n"
                "A rollout breaks if the rules count on a hidden card to be where it was before the choice.\n"
                "A search in which no rollout ends leaves the rest of its game to random play."
            )

    def _warn_of_secrets(self, doubtful_searches: int) -> None:
        from kibitz.engine.search.secrecy import doubts_about_deals, open_stores

        for message in (
            doubts_about_deals(self.setup, doubtful_searches) if doubtful_searches else open_stores(self.setup)
        ):
            warn_of(message)

    def _only_shares_a_score(self, runs: Sequence[Run]) -> bool:
        if self.seating.players == 1 or self.seating.teams or self.has_new_teams:
            return False
        is_shared = all(run.totals.shared_by_all == run.totals.finished for run in runs)
        return is_shared and any(spread(run.totals.scores[0], self.plan.tail).sd > 0 for run in runs)

    @property
    def seconds(self) -> Seconds:
        compiling = self.engine.compile_seconds
        return Seconds(compiling, max(self._seconds_playing - (compiling - self._first_compile), 0.0))

    def stop(self) -> None:
        """Let go of the engine and its memory. Figures can still be worked out."""
        del self.engine, self._runner

    def finish(self, result: Result) -> Result:
        if self.interrupted:
            raise Interrupted(result)
        return result

    def score(self, totals: Totals, seat: int) -> Spread:
        if totals.cooperative == totals.finished:
            return spread(totals.scores[seat], self.plan.tail, floor=0, ceiling=1)
        return spread(totals.scores[seat], self.plan.tail)

    def tallies(self, totals: Totals, labels: Iterable[str]) -> dict[str, Spread]:
        return {
            label: spread((totals.tallies.get(label) or Series()).padded(totals.finished), self.plan.tail)
            for label in sorted(labels, key=natural_order)
        }


@contextmanager
def open_study(
    game: GameSource, settings: Settings, agents: Sequence[AgentSource], plan: Plan, progress: Progress | None
) -> Iterator[Study]:
    if plan.cluster is not None:
        with open_remotely(plan.cluster, plan.jobs, game, settings, agents) as remote:
            yield Study(remote.packer.rules, settings, plan, progress, remote)
        return
    with open_rules(game, [getattr(agent, "func", agent) for agent in agents if callable(agent)]) as rules:
        yield Study(rules, settings, plan, progress)


def play_to_precision(
    extend_to: Callable[[int], None], wins: Callable[[], Iterable[Estimate]], precision: float, most: int, step: int = 1
) -> None:
    """The sizes of the rounds depend on the figures alone, and never on the clock."""
    wanted: float = _FIRST_ROUND
    while True:
        games = min(math.ceil(wanted / step) * step, most)
        extend_to(games)
        widest = max(win.high - win.low for win in wins())
        if widest <= precision:
            return
        if games == most:
            warn_of(f"after {counted(games, 'game')} a win interval is still {widest:.2g} wide, not {precision:g}")
            return
        # Few games say little of how many are needed, so the estimate is approached in steps.
        wanted = games * min(max(1.01 * (widest / precision) ** 2, 1.05), 8)


def _watched_bytes(run: Run) -> float:
    """Roughly what one of its games holds: a number for each seat in each rollout, and the objects around them."""
    totals = run.totals
    return 500 + (8 * totals.players * totals.rollouts + 300 * float(totals.decisions.sums()[0])) / totals.finished
