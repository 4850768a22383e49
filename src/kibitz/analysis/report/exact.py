"""A bounded attempt at exact values. One program serves all the agents."""

import math
from collections.abc import Sequence
from dataclasses import replace

from kibitz.analysis.report.results import Exact
from kibitz.analysis.report.tournament import Tournament
from kibitz.compiler.errors import OutsideSubset
from kibitz.engine.solving.endings import SCORE, SHARE, Figure
from kibitz.engine.solving.explorer import Limits
from kibitz.engine.solving.solution import Solution
from kibitz.engine.solving.solver_program import Manner, SolverProgram, compile_solver
from kibitz.players.agent import BEST, Agent
from kibitz.players.catalogue import OPTIMAL
from kibitz.rules.errors import KibitzError

TOO_LARGE = "There are no exact values: the game has too many positions. The command solve goes further."
NOT_NATIVE = "Exact values need rules that run on the native engine."
_NOT_TRIED = "There are no exact values: a game this long can seldom be solved. The command solve will try."

_FEWEST_STATES, _MOST_STATES = 500_000, 2_500_000  # where a decision is much work, and where it is little
_SECONDS_OF_DECISIONS = 0.15
_MOST_BYTES = 768 << 20
_ATTEMPTS = 2  # all agents together get this many times the states of one
# Beyond this a game with choices has far too many positions, and its solver takes long to compile.
_HOPELESS_PRICE = 15e-6


def exact_values(games: Tournament, agents: Sequence[int], too_many_options: float) -> tuple[list[Exact], str]:
    """Those of the agents that can be solved, and of optimal play. If there are none, why. Random play is first."""
    study, has_choices = games.study, games.options > games.decisions
    if study.engine.name != "native":
        return [], NOT_NATIVE
    price = games.price(agents[0])
    if has_choices and (price > _HOPELESS_PRICE or games.options >= too_many_options):
        return [], _NOT_TRIED
    most = int(min(max(_SECONDS_OF_DECISIONS * games.decisions / price, _FEWEST_STATES), _MOST_STATES))
    players = [agent for index in agents if not ((agent := study.setup.agents[index]).search or agent.lesson)]
    if has_choices and len(games.sides) <= 2 and OPTIMAL not in (agent.name for agent in players):
        players.insert(1, Agent(OPTIMAL, None, aim=BEST))
    setup = replace(study.setup, agents=tuple(players), is_watched=False, learned=None)
    try:
        program = compile_solver(setup, Manner())
    except OutsideSubset:
        return [], NOT_NATIVE
    found, states = [], 0
    for index in range(len(players)):
        if states > _ATTEMPTS * most:
            break
        try:
            found.append(_solved(games, program, index, Limits(most, _MOST_BYTES)))
            states += found[-1].states
        except KibitzError as error:
            if not found:
                return [], TOO_LARGE if "too large" in str(error) else f"The solver stopped: {error}"
            states += most * ("too large" in str(error))
    return found, ""


def _solved(games: Tournament, program: SolverProgram, agent: int, limits: Limits) -> Exact:
    seats = range(program.setup.game.players)
    solution = Solution(program, (agent,) * len(seats), limits, lambda task, states: None)
    odds = solution.odds(solution.chain)
    goal, means = solution.goal, solution.means(odds)
    shares = (solution.endings.of(Figure(SHARE, tuple(side))) for side in games.sides)
    return Exact(
        agent=program.setup.agents[agent].name,
        aim="" if not goal.weights else "lead" if goal.is_lead else goal.measure,
        states=means.states,
        wins=[min(math.fsum((odds.endings * each).tolist()), 1.0) for each in shares],
        score=math.fsum(means.figures[Figure(SCORE, (seat,))] for seat in seats) / len(seats),
        decisions=means.decisions,
        endless=means.endless,
    )
