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
from kibitz.analysis.solve.regret import Regret, regret_of
from kibitz.compiler import cache
from kibitz.compiler.block import Executable
from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.repeatability import refuse_unrepeatable
from kibitz.engine.select import check_engine_name, natively, python_engine
from kibitz.engine.slips.trials import find_slips
from kibitz.engine.solving.explorer import DEFAULT_MAX_MEMORY, DEFAULT_MAX_STATES, MOST_STATES, Limits, Progress
from kibitz.engine.solving.explorer_kernel import solver_source
from kibitz.engine.solving.graph import graph_passes
from kibitz.engine.solving.solution import Odds, Solution
from kibitz.engine.solving.within_limits import counters_in
from kibitz.players.agent import AT_RANDOM, BEST, Agent
from kibitz.players.catalogue import OPTIMAL, AgentSource
from kibitz.players.factory import AgentBuilder
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.lints import changed_teams, mixed_endings, warn_of
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import counted, listed, natural_order, nearest
from kibitz.rules.referee import NEW_TEAMS
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.places import located

DECISIONS = "decisions"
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
) -> Solved:
    """Exact win shares, scores and tallies. The default agent is `optimal`.

    `regret` names a strategy to hold up against optimal play. `distribution` names a tally.
    `max_memory` is in megabytes. Raises `KibitzError` for faulty rules or input, and for a game that is too large.
    """
    check_engine_name(engine)
    if engine == "python":
        raise KibitzError("solve needs the native engine")
    limits = Limits(
        DEFAULT_MAX_STATES if max_states is None else read_count("max-states", max_states, 1, MOST_STATES),
        DEFAULT_MAX_MEMORY if max_memory is None else read_count("max-memory", max_memory, 1, 1 << 22) << 20,
    )
    seated = read_players(agent, agents) or [OPTIMAL]
    source, settings, opening = read_game(game, set)
    with open_rules(source, [getattr(each, "func", each) for each in (*seated, regret) if callable(each)]) as rules:
        rules.opening = opening
        setup, lineup = _seat(rules, rules.build(settings), seated, regret)
        refuse_unrepeatable(setup)
        for slip in find_slips(setup, settings):
            warn_of(slip)
        began = time.perf_counter()
        with PLAYING, natively("solve"):
            executable = Executable(cache.compiled(solver_source(setup, with_batches=False)))
        graph_passes()
        compiled = time.perf_counter()
        solution = Solution(executable, setup, lineup, limits, progress or (lambda task, states: None))
        odds = solution.odds(solution.chain)
        spread = None if distribution is None else _distribution(solution, odds, distribution)
        together, scored = (float(odds.endings[kind].sum()) for kind in (solution.winners < 0, solution.winners >= 0))
        warn_of(mixed_endings(setup.game, together, together + scored))
        warn_of(changed_teams(setup.game, solution.seating, bool((solution.terms & NEW_TEAMS).any())))
        if solution.explorer.states > _NOTABLE_STATES:
            for counter in counters_in(setup):
                warn_of(None if counter.is_scored else str(counter))
        audit = None if regret is None else regret_of(solution)
        return _result(
            rules.name, solution, odds, spread, audit, Seconds(compiled - began, time.perf_counter() - compiled)
        )


def _seat(
    rules: Rules, game: Game, seated: list[AgentSource], audited: AgentSource | None
) -> tuple[Setup, tuple[int, ...]]:
    seating, builder = seating_of(game), AgentBuilder(rules, game)
    if len(seated) > seating.players:
        raise KibitzError(f"{len(seated)} agents were given, but {rules.name} has {counted(seating.players, 'seat')}")
    distinct = [each for index, each in enumerate(seated) if each not in seated[:index]]
    agents = list(map(builder.build, distinct))
    lineup = [distinct.index(each) for each in seated + seated[-1:] * (seating.players - len(seated))]
    everyone = [*agents, *([] if audited is None else [builder.build(audited)])]
    if searching := [each.name for each in everyone if each.search]:
        raise KibitzError(f"{searching[0]} cannot be solved: its play depends on its rollouts\nUse simulate.")
    if learned := [each.name for each in everyone if each.lesson]:
        raise KibitzError(f"{learned[0]} cannot be solved: its play depends on what it remembers\nUse compare.")
    if live := [each.name for each in everyone if each.external and not each.external.may_compile]:
        raise KibitzError(f"{live[0]} cannot be solved: it runs in Python, and may keep state\nUse simulate.")
    if audited is not None:
        optimal = [seat for seat, index in enumerate(lineup) if agents[index].aim == BEST]
        strategy = everyone[-1]
        if strategy.aim or not optimal:
            raise KibitzError(
                "regret holds a strategy up against optimal play\nName a strategy, and leave optimal a seat."
            )
        agents.append(dataclasses.replace(strategy, answer=strategy.answer or _at_random, aim=BEST))
        is_together = len(seating.sides) == 1 or _ends_together(Setup(game, (Agent("random", None),)))
        side = optimal if is_together else next(side for side in seating.sides if optimal[0] in side)
        lineup = [len(agents) - 1 if seat in side and seat in optimal else index for seat, index in enumerate(lineup)]
    return Setup(game, tuple(agents), opening=rules.opening), tuple(lineup)


def _at_random(game: Game, seat: int, options: object, ask: object, about: object) -> int:
    return AT_RANDOM


def _ends_together(setup: Setup) -> bool:
    return python_engine(setup).worker().play(Batch((0,) * setup.game.players, 0, 0, 1)).cooperative > 0


def _result(
    name: str, solution: Solution, odds: Odds, spread: Distribution | None, audit: Regret | None, seconds: Seconds
) -> Solved:
    def mean(by_ending: np.ndarray) -> float:
        return math.fsum((odds.endings * by_ending).tolist())

    def chance(by_ending: np.ndarray) -> float:
        return min(mean(by_ending), 1.0)

    return Solved(
        game=name,
        states=solution.explorer.states,
        bytes=solution.explorer.bytes_needed,
        seconds=seconds,
        cooperative=len(solution.winners) > 0 and solution.is_cooperative,
        seats=[
            ExactSeat(
                OPTIMAL if each.aim and each.answer else each.name,
                chance(solution.shares((seat,))),
                mean(solution.scores[:, seat]),
            )
            for seat, each in enumerate(solution.agents)
        ],
        teams=[ExactTeam(list(team), chance(solution.shares(team))) for team in solution.seating.teams],
        tied=chance(solution.ties()),
        endless=min(odds.endless, 1.0),
        decisions=odds.decisions,
        tallies={label: odds.tallies[label] for label in sorted(odds.tallies, key=natural_order)},
        distribution=spread,
        regret=audit,
    )


def _distribution(solution: Solution, odds: Odds, tally: str) -> Distribution:
    known = list(dict.fromkeys([*solution.explorer.host.labels, DECISIONS]))
    if tally not in known:
        cause = f"no game has a tally named {tally!r}"
        raise KibitzError(located(None, cause, nearest(str(tally), known), f"There are: {listed(known)}."))
    is_builtin = tally not in solution.explorer.host.labels
    amounts = [label.decisions if is_builtin else label.tallies.get(tally, 0.0) for label in solution.labels]
    found, cut_off = solution.distribution(np.array(amounts, float))
    values = sorted(found)
    chances = np.array([found[value] for value in values])
    rises = min(amounts) >= 0
    at_most, at_least = np.cumsum(chances), np.cumsum(chances[::-1])[::-1] + cut_off * rises
    mean = odds.decisions if is_builtin else odds.tallies.get(tally, 0.0)
    centre = mean / (1 - odds.endless) if values else 0.0
    variance = float(chances @ (np.array(values) - centre) ** 2 / chances.sum()) if values else 0.0
    rows = zip(values, chances.tolist(), np.minimum(at_least, 1).tolist(), np.minimum(at_most, 1).tolist(), strict=True)
    outcomes = [Outcome(int(value) if value.is_integer() else value, *rest) for value, *rest in rows]
    return Distribution(tally, centre, math.sqrt(variance), outcomes, cut_off)
