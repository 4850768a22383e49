"""Who sits where, for `solve`."""

from dataclasses import replace

from kibitz.engine.core.interface import Batch, Setup
from kibitz.engine.select import python_engine
from kibitz.players.agent import AT_RANDOM, BEST, Agent, Objective
from kibitz.players.catalogue import OPTIMAL, AgentSource
from kibitz.players.factory import AgentBuilder
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.game import Game
from kibitz.rules.loading.open_rules import Rules
from kibitz.rules.phrases import counted
from kibitz.rules.seat_layout import seating_of


def seat_agents(
    rules: Rules, game: Game, seated: list[AgentSource], audited: AgentSource | None, objective: Objective | None
) -> tuple[Setup, tuple[int, ...]]:
    seating, builder = seating_of(game), AgentBuilder(rules, game)
    if len(seated) > seating.players:
        raise KibitzError(f"{len(seated)} agents were given, but {rules.name} has {counted(seating.players, 'seat')}")
    distinct = [each for index, each in enumerate(seated) if each not in seated[:index]]
    agents = list(map(builder.build, distinct))
    if objective is not None:
        agents = _aiming_for(objective, agents)
    lineup = [distinct.index(each) for each in seated + seated[-1:] * (seating.players - len(seated))]
    everyone = [*agents, *([] if audited is None else [builder.build(audited)])]
    if searching := [each.name for each in everyone if each.search]:
        raise KibitzError(f"{searching[0]} cannot be solved: its play depends on its rollouts\nUse simulate.")
    if learned := [each.name for each in agents if each.lesson]:
        raise KibitzError(
            f"{learned[0]} cannot be solved: its play depends on what it remembers\n"
            f"Use --regret {learned[0]}, or compare."
        )
    if live := [each.name for each in everyone if each.external and not each.external.may_compile]:
        raise KibitzError(f"{live[0]} cannot be solved: it runs in Python, and may keep state\nUse simulate.")
    if audited is not None:
        optimal = [seat for seat, index in enumerate(lineup) if agents[index].aim == BEST]
        optimal = [seat for seat in optimal if not agents[lineup[seat]].objective.is_mixed] or optimal
        strategy = everyone[-1]
        if strategy.aim or not optimal:
            raise KibitzError(
                "regret holds a strategy up against optimal play\nName a strategy, and leave optimal a seat."
            )
        answer = strategy.answer or (None if strategy.lesson else _at_random)
        aims_for = replace(agents[lineup[optimal[0]]].objective, is_mixed=False)
        agents.append(replace(strategy, answer=answer, aim=BEST, objective=aims_for))
        is_together = len(seating.sides) == 1 or _ends_together(Setup(game, (Agent("random", None),)))
        side = optimal if is_together else next(side for side in seating.sides if optimal[0] in side)
        lineup = [len(agents) - 1 if seat in side and seat in optimal else index for seat, index in enumerate(lineup)]
    return Setup(game, tuple(agents), opening=rules.opening), tuple(lineup)


def _aiming_for(objective: Objective, agents: list[Agent]) -> list[Agent]:
    plain = [agent.name == OPTIMAL and bool(agent.aim) for agent in agents]
    if not any(plain):
        raise UsageError(f"--{objective.measure} tells optimal what to play for, and no seat has plain optimal")
    name = f"{OPTIMAL}:{objective.measure}={objective.tally}"
    return [
        replace(each, name=name, objective=objective) if is_it else each
        for each, is_it in zip(agents, plain, strict=True)
    ]


def _at_random(game: Game, seat: int, options: object, ask: object, about: object) -> int:
    return AT_RANDOM


def _ends_together(setup: Setup) -> bool:
    return python_engine(setup).worker().play(Batch((0,) * setup.game.players, 0, 0, 1)).cooperative > 0
