"""What is the exact answer?"""

import dataclasses
import math
import time
from dataclasses import dataclass

import numpy as np

from kibitz.analysis.plan import Agents, Number, read_count
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.arguments import GameOrPosition, read_game, read_players
from kibitz.analysis.runs.study import Seconds
from kibitz.analysis.solve.regret import Regret, regret_of, sampled_regret
from kibitz.analysis.solve.seats import seat_agents
from kibitz.analysis.solve.strategy import Strategy, strategy_of
from kibitz.engine.core.batches import usable_cores
from kibitz.engine.core.interface import Setup
from kibitz.engine.repeatability import refuse_unrepeatable
from kibitz.engine.select import check_engine_name, native_engine, natively
from kibitz.engine.slips.trials import find_slips
from kibitz.engine.solving.endings import SCORE, SHARE, TIED, TOGETHER, Figure, Means
from kibitz.engine.solving.explorer import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, MOST_STATES, Limits, Progress
from kibitz.engine.solving.goal import DECISIONS, no_such_tally
from kibitz.engine.solving.mixed_solution import MixedSolution
from kibitz.engine.solving.multipliers import counters_in
from kibitz.engine.solving.solution import Odds, Solution
from kibitz.engine.solving.solver import Solver
from kibitz.engine.solving.solver_program import SolverProgram
from kibitz.players.agent import FEWEST, MOST, Objective
from kibitz.players.catalogue import OPTIMAL, AgentSource
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.lints import changed_teams, mixed_endings, warn_of
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, natural_order
from kibitz.rules.referee import NEW_TEAMS
from kibitz.rules.seat_layout import seating_of

_NOTABLE_STATES = 1000


@dataclass(frozen=True, slots=True)
class ExactSeat:
    agent: str
    win: float
    score: float


@dataclass(frozen=True, slots=True)
class ExactTeam:
    seats: list[int]
    win: float


@dataclass(frozen=True, slots=True)
class Outcome:
    value: float
    p: float
    at_least: float
    at_most: float


@dataclass(frozen=True, slots=True)
class Distribution:
    tally: str
    mean: float
    sd: float
    outcomes: list[Outcome]
    cut_off: float  # the probability of the values that are too far out to list


@dataclass(frozen=True, slots=True)
class Solved(AnalysisResult):
    topic = "solve"

    game: str
    states: int
    bytes: int
    seconds: Seconds
    cooperative: bool
    seats: list[ExactSeat]
    teams: list[ExactTeam]
    tied: float
    endless: float  # the probability that the game never ends; such games count for nothing in the other figures
    decisions: float
    tallies: dict[str, float]
    distribution: Distribution | None
    regret: Regret | None
    exploitability: float | None = None  # of `equilibrium`: what a best reply gains from it, as a mean over the seats
    strategy: Strategy | None = None  # in a game with secrets


def solve(
    game: GameOrPosition,
    agent: Agents = None,
    *,
    agents: Agents = None,
    set: Settings = None,
    regret: AgentSource | None = None,
    distribution: str | None = None,
    max_states: Number = None,
    max_memory: Number = None,
    engine: str | None = None,
    progress: Progress | None = None,
    fewest: str | None = None,
    most: str | None = None,
    jobs: Number = None,
) -> Solved:
    """Exact win shares, scores and tallies. The default agent is `optimal`.

    `regret` names a strategy to hold up against optimal play. `distribution` names a tally.
    With `fewest` or `most`, optimal play is that which makes the mean of this tally least or greatest.
    `max_memory` is in megabytes. Raises `KibitzError` for faulty rules or input, and for a game that is too large.
    """
    check_engine_name(engine)
    if engine == "python":
        raise KibitzError("solve needs the native engine")
    limits = Limits(
        DEFAULT_MAX_STATES if max_states is None else read_count("max-states", max_states, 1, MOST_STATES),
        DEFAULT_MAX_MEMORY if max_memory is None else read_count("max-memory", max_memory, 1, 1 << 22) << 20,
        usable_cores() if jobs is None else min(read_count("jobs", jobs, 1, 10**6), 4 * usable_cores()),
    )
    seated, objective = read_players(agent, agents) or [OPTIMAL], _objective(fewest, most)
    source, settings, opening = read_game(game, set)
    with open_rules(source, [getattr(each, "func", each) for each in (*seated, regret) if callable(each)]) as rules:
        rules.opening = opening
        setup, lineup = seat_agents(rules, rules.build(settings), seated, regret, objective)
        refuse_unrepeatable(setup)
        for slip in find_slips(setup, settings):
            warn_of(slip)
        tell, audit, began = progress or (lambda task, states: None), None, time.perf_counter()
        found: Solution | Means
        with natively("solve"):
            if any(each.lesson for each in setup.agents):
                found, audit, compiling = _with_learned_regret(rules, settings, setup, lineup, limits, tell)
                program = found.program
            else:
                solver = Solver(setup, lineup, limits, tell)
                found = solver.solve(needs_graph=regret is not None or distribution is not None)
                program, compiling = solver.program, solver.compile_seconds
        spread = strategy = exploitability = None
        if isinstance(found, Solution):
            odds = found.odds(found.chain)
            spread = None if distribution is None else _distribution(found, odds, distribution)
            audit = audit or (None if regret is None else regret_of(found))
            strategy = strategy_of(found, odds) if isinstance(found, MixedSolution) else None
            exploitability, found = found.exploitability, found.means(odds)
        _warn(program, found)
        result = _result(rules.name, setup, lineup, found, Seconds(compiling, time.perf_counter() - began - compiling))
        return dataclasses.replace(
            result, distribution=spread, regret=audit, exploitability=exploitability, strategy=strategy
        )


def _objective(fewest: object, most: object) -> Objective | None:
    if fewest is not None and most is not None:
        raise UsageError("give --fewest or --most, and not both")
    if (tally := most if fewest is None else fewest) is None:
        return None
    if not isinstance(tally, str) or not tally:
        raise UsageError(f"{MOST if fewest is None else FEWEST} takes the name of a tally, not {brief(tally)}")
    return Objective(MOST if fewest is None else FEWEST, tally)


def _with_learned_regret(
    rules: Rules, settings: Settings, setup: Setup, lineup: tuple[int, ...], limits: Limits, tell: Progress
) -> tuple[Solution, Regret, float]:
    """With the seconds that went on learning."""
    from kibitz.engine.solving.learned_audit import LearnedAudit
    from kibitz.engine.training.teaching import School

    audit, seats = (
        LearnedAudit(setup, lineup, limits, tell),
        [n for n, at in enumerate(lineup) if setup.agents[at].lesson],
    )
    began = time.perf_counter()
    trained = School(rules, setup.game, settings, limits.threads, None).seated(setup, {})
    learning, sample = time.perf_counter() - began, audit.sample(trained, native_engine)
    return audit.solution, sampled_regret(audit.solution, setup.agents[lineup[seats[0]]].name, seats, sample), learning


def _warn(program: SolverProgram, means: Means) -> None:
    game = program.setup.game
    warn_of(mixed_endings(game, means.figures[Figure(TOGETHER)], 1 - means.endless) if _is_mixed(means) else None)
    has_new_teams = bool((means.endings.terms & NEW_TEAMS).any())
    warn_of(changed_teams(game, means.endings.judged(seating_of(game)), has_new_teams))
    if means.states > _NOTABLE_STATES and not program.manner.has_secrets:
        for counter in counters_in(program):
            warn_of(None if counter.is_scored else str(counter))


def _is_mixed(means: Means) -> bool:
    """Whether some games end with a bool, and some with scores."""
    return 0 < means.figures[Figure(TOGETHER)] < 1 - means.endless - 1e-12 and not means.endings.is_cooperative


def _result(name: str, setup: Setup, lineup: tuple[int, ...], means: Means, seconds: Seconds) -> Solved:
    def chance(kind: int, *seats: int) -> float:
        return min(means.figures[Figure(kind, seats)], 1.0) + 0.0

    agents = [setup.agents[index] for index in lineup]
    return Solved(
        game=name,
        states=means.states,
        bytes=means.bytes,
        seconds=seconds,
        cooperative=len(means.endings.winners) > 0 and means.endings.is_cooperative,
        seats=[
            ExactSeat(
                OPTIMAL if each.aim and (each.answer or each.lesson) else each.name,
                chance(SHARE, seat),
                means.figures[Figure(SCORE, (seat,))] + 0.0,
            )
            for seat, each in enumerate(agents)
        ],
        teams=[ExactTeam(list(team), chance(SHARE, *team)) for team in seating_of(setup.game).teams],
        tied=chance(TIED),
        endless=means.endless,
        decisions=means.decisions,
        tallies={label: means.tallies[label] for label in sorted(means.tallies, key=natural_order)},
        distribution=None,
        regret=None,
    )


def _distribution(solution: Solution, odds: Odds, tally: str) -> Distribution:
    labels = solution.explorer.tallies
    if tally not in (*labels, DECISIONS):
        raise no_such_tally(tally, labels)
    is_builtin, amounts = tally not in labels, solution.amounts(tally)
    found, cut_off = solution.distribution(amounts)
    values = sorted(found)
    chances = np.array([found[value] for value in values])
    rises = bool(amounts.min() >= 0)
    at_most, at_least = np.cumsum(chances), np.cumsum(chances[::-1])[::-1] + cut_off * rises
    mean = odds.decisions if is_builtin else odds.tallies.get(tally, 0.0)
    centre = mean / (1 - odds.endless) if values else 0.0
    variance = float(chances @ (np.array(values) - centre) ** 2 / chances.sum()) if values else 0.0
    rows = zip(values, chances.tolist(), np.minimum(at_least, 1).tolist(), np.minimum(at_most, 1).tolist(), strict=True)
    outcomes = [Outcome(int(value) if value.is_integer() else value, *rest) for value, *rest in rows]
    return Distribution(tally, centre, math.sqrt(variance), outcomes, cut_off)
