"""The arguments that every simulation takes, checked. Each may be given as it is typed after its flag."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from kibitz.analysis.stats.distributions import normal_tail
from kibitz.analysis.stats.estimates import UNIFORM, Prior
from kibitz.engine.cluster.addresses import read_address
from kibitz.engine.core.interface import DEFAULT_MAX_STEPS
from kibitz.engine.select import check_engine_name
from kibitz.players.catalogue import AgentSource
from kibitz.players.lessons import checked_effort
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.parameters import whole_number
from kibitz.rules.phrases import brief

Number: TypeAlias = float | str | None
PriorSource: TypeAlias = str | tuple[float, float] | Prior | None
Agents: TypeAlias = AgentSource | Iterable[AgentSource] | None
ClusterSource: TypeAlias = Any  # a scheduler's address, "local", a Dask client, or None

DEFAULT_GAMES = 10_000
MOST_GAMES = 10**15
MOST_SIGMA = 20
_PRIORS = {"uniform": UNIFORM, "jeffreys": Prior(0.5, 0.5)}


@dataclass(frozen=True, slots=True)
class Plan:
    games: int  # with a precision, the most that may be played
    seed: int
    jobs: int | None
    engine: str | None
    tail: float  # the probability that an interval leaves out on each side
    prior: Prior
    precision: float | None
    max_steps: int
    cluster: ClusterSource = None

    @property
    def level(self) -> float:
        return 1 - 2 * self.tail


def make_plan(
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    engine: str | None = None,
    sigma: Number = None,
    prior: PriorSource = None,
    precision: Number = None,
    max_steps: Number = None,
) -> Plan:
    check_engine_name(engine)
    usual_games = DEFAULT_GAMES if precision is None else MOST_GAMES
    return Plan(
        games=usual_games if games is None else read_count("games", games, 1, MOST_GAMES),
        seed=read_seed(seed),
        jobs=None if jobs is None else read_count("jobs", jobs, 1, 10**6),
        engine=engine,
        tail=read_tail(sigma),
        prior=_read_prior(prior),
        precision=None if precision is None else read_real("precision", precision, 1e-7, 1),
        max_steps=DEFAULT_MAX_STEPS if max_steps is None else read_count("max-steps", max_steps, 1, MOST_GAMES),
        cluster=read_address(cluster) if isinstance(cluster, str) else cluster,
    )


def read_count(name: str, value: Any, least: int, most: int) -> int:
    with suppress(ValueError):
        if least <= (number := whole_number(str(value))) <= most:
            return number
    raise UsageError(f"{name} must be a whole number from {least} to {most:,}, not {brief(value)}")


def read_seed(seed: Number) -> int:
    """A fresh seed is short enough to retype."""
    return int.from_bytes(os.urandom(4)) if seed is None else read_count("seed", seed, 0, 2**64 - 1)


def read_effort(effort: Any) -> float:
    try:
        return checked_effort(1.0 if effort is None else float(effort))
    except (ValueError, TypeError):
        raise UsageError(f"effort must be a number, such as 0.5 or 4, not {brief(effort)}") from None
    except KibitzError as error:
        raise UsageError(str(error)) from None


def read_tail(sigma: Number) -> float:
    return 0.025 if sigma is None else normal_tail(read_real("sigma", sigma, 0.01, MOST_SIGMA))


def read_agents(agent: Agents, agents: Agents) -> list[AgentSource]:
    """`agent` and `agents` mean the same."""
    if agent is not None and agents is not None:
        raise UsageError("give agent or agents, not both")
    given: Any = agents if agent is None else agent
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, (str, type)) else [given]


def read_real(name: str, value: Any, least: float, most: float) -> float:
    number = math.nan
    with suppress(ValueError, TypeError, OverflowError):
        number = float(value)
    if isinstance(value, bool) or not least <= number <= most:
        raise UsageError(f"{name} must be a number from {least:g} to {most:g}, not {brief(value)}")
    return number


def _read_prior(prior: Any) -> Prior:
    if prior is None:
        return UNIFORM
    if isinstance(prior, str) and prior.strip().lower() in _PRIORS:
        return _PRIORS[prior.strip().lower()]
    parts = prior.split(",") if isinstance(prior, str) else (prior.a, prior.b) if isinstance(prior, Prior) else prior
    if not isinstance(parts, (list, tuple)) or len(parts) != 2:
        raise UsageError(f"the prior must be uniform, jeffreys or two numbers A,B, not {brief(prior)}")
    return Prior(*(read_real("each number of the prior", part, 1e-6, 1e12) for part in parts))
