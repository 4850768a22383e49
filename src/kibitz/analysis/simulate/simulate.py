"""Who wins, and how long does it take?"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

from kibitz.analysis.plan import Agents, ClusterSource, Number, PriorSource, make_plan
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.arguments import GameOrPosition, read_game, read_players
from kibitz.analysis.runs.roles import Roles, roles_of
from kibitz.analysis.runs.study import Seconds, Study, open_study
from kibitz.analysis.stats.estimates import Estimate, Prior, Spread, share, spread
from kibitz.engine.core.batches import Progress, Run
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.engine.core.tallies import GroupKey, belongs_to
from kibitz.engine.core.totals import Totals
from kibitz.players.catalogue import RANDOM
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, listed, natural_order, nearest
from kibitz.rules.source.places import located

if TYPE_CHECKING:
    from kibitz.analysis.simulate.find import Finds
    from kibitz.analysis.simulate.impact import Impact
    from kibitz.analysis.simulate.trace import Trace


@dataclass(frozen=True, slots=True)
class SeatResult:
    agent: str
    wins: float
    win: Estimate
    score: Spread


@dataclass(frozen=True, slots=True)
class TeamResult:
    seats: list[int]
    win: Estimate


@dataclass(frozen=True, slots=True)
class Group:
    """The finished games in which the tally named by `by` had one value."""

    label: str
    value: float | None  # None for a tally with keys
    key: dict[str, float]  # the tally's labels that were not 0
    games: int
    share: Estimate
    seats: list[SeatResult]
    teams: list[TeamResult]
    tied: Estimate
    decisions: Spread
    options: Spread
    tallies: dict[str, Spread]


@dataclass(frozen=True, slots=True)
class Simulation(AnalysisResult):
    topic = "simulate"

    game: str
    games: int  # finished or not
    seed: int
    stream: int
    engine: str
    unfinished: int
    rollouts: int  # by search players
    discarded_rollouts: int
    interrupted: bool
    cooperative: bool
    level: float
    prior: Prior
    seconds: Seconds
    seats: list[SeatResult]
    teams: list[TeamResult]
    tied: Estimate
    decisions: Spread
    options: Spread
    tallies: dict[str, Spread]
    by: str | None
    groups: list[Group]
    impact: "Impact | None" = None
    roles: dict[str, Roles] = field(default_factory=dict)  # by their tallies


@overload
def simulate(
    game: GameOrPosition, agent: Agents = None, *, trace: None = None, find: None = None, **flags: Any
) -> Simulation: ...
@overload
def simulate(game: GameOrPosition, agent: Agents = None, *, trace: int | str, **flags: Any) -> "Trace": ...
@overload
def simulate(game: GameOrPosition, agent: Agents = None, *, find: str, **flags: Any) -> "Finds": ...
@overload
def simulate(game: GameOrPosition, agent: Agents = None, **flags: Any) -> "Simulation | Trace | Finds": ...
def simulate(  # type: ignore[misc]
    game: GameOrPosition,
    agent: Agents = None,
    *,
    agents: Agents = None,
    set: Settings = None,
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    engine: str | None = None,
    sigma: Number = None,
    prior: PriorSource = None,
    precision: Number = None,
    max_steps: Number = None,
    by: str | None = None,
    impact: bool = False,
    trace: Number = None,
    find: str | None = None,
    progress: Progress | None = None,
) -> "Simulation | Trace | Finds":
    """Play a game many times: who wins, and how long does it take?

    One agent fills every seat. Several fill the seats in order, and the last repeats.
    `impact` adds what each option does. `trace` tells one game instead, and `find` lists those that meet a condition.
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, which holds the result so far.
    """
    plan = make_plan(games, seed, jobs, cluster, engine, sigma, prior, precision, max_steps)
    if by is not None and not (isinstance(by, str) and by):
        raise UsageError(f"by must be a tally's name, not {brief(by)}")
    seated = read_players(agent, agents) or [RANDOM]
    source, settings, opening = read_game(game, set)
    if trace is not None or find is not None:
        _check_alone(
            opening, trace=trace, find=find, by=by, impact=impact or None, precision=precision, cluster=cluster
        )
        if find is None:
            from kibitz.analysis.simulate import trace as tracing

            return tracing.trace(source, settings, seated, plan, trace)
        from kibitz.analysis.simulate import find as finding

        return finding.find(source, settings, seated, plan, find, progress)
    with open_study(source, settings, seated, plan, progress) as study:
        study.rules.opening = opening
        study.check_seats(len(seated), "To try each in turn, use compare.")
        lineup = study.fill_seats(study.start(seated, by, impact=bool(impact)))
        run = study.new_run(lineup, plan.seed)
        study.play([[run]], lambda: win_shares(study, run))
        return study.finish(_result(study, run, by))


def _check_alone(opening: tuple[int, ...], **flags: object) -> None:
    first, *others = (name for name, value in flags.items() if value is not None)
    if others:
        raise UsageError(f"{first} cannot be used together with {others[0]}")
    if opening:
        raise UsageError(f"{first} plays games from their start, and so takes no position")


def _result(study: Study, run: Run, by: str | None) -> Simulation:
    totals, plan = run.totals, study.plan
    return Simulation(
        game=study.rules.name,
        games=run.played,
        seed=plan.seed,
        stream=STREAM_VERSION,
        engine=study.engine.name,
        unfinished=totals.unfinished,
        rollouts=totals.rollouts,
        discarded_rollouts=totals.discarded,
        interrupted=study.interrupted,
        cooperative=totals.cooperative == totals.finished,
        level=plan.level,
        prior=plan.prior,
        seconds=study.seconds,
        **usual_figures(study, run, totals),
        by=by,
        groups=[] if by is None else _groups(study, run, by),
        impact=_impact(study, run) if study.setup.impact else None,
        roles=roles_of(totals, plan.tail),
    )


def _impact(study: Study, run: Run) -> "Impact":
    from kibitz.analysis.simulate.impact import impact_of

    return impact_of(study, run)


def usual_figures(study: Study, run: Run, totals: Totals) -> dict[str, Any]:
    """The fields that a simulation, each of its groups and each row of a sweep have in common."""
    return {
        "seats": seat_results(study, run, totals),
        "teams": team_results(study, totals),
        "tied": tied_share(study, run, totals),
        "decisions": spread(totals.decisions, study.plan.tail, floor=0),
        "options": spread(totals.options, study.plan.tail, floor=0),
        "tallies": study.tallies(totals, totals.tallies),
    }


def _win(study: Study, totals: Totals, seats: tuple[int, ...]) -> Estimate:
    return share(totals.wins(seats), totals.finished, study.plan.tail, study.plan.prior)


def win_shares(study: Study, run: Run) -> list[Estimate]:
    """Those of the seats and the teams, which a precision applies to."""
    sides = [*((seat,) for seat in range(len(run.lineup))), *study.seating.teams]
    return [_win(study, run.totals, side) for side in sides]


def seat_results(study: Study, run: Run, totals: Totals) -> list[SeatResult]:
    return [
        SeatResult(agent, float(totals.wins([seat])), _win(study, totals, (seat,)), study.score(totals, seat))
        for seat, agent in enumerate(study.names(run.lineup))
    ]


def team_results(study: Study, totals: Totals) -> list[TeamResult]:
    return [TeamResult(list(team), _win(study, totals, team)) for team in study.seating.teams]


def tied_share(study: Study, run: Run, totals: Totals) -> Estimate:
    if run.totals.cooperative == run.totals.finished or totals.players == 1:
        return Estimate(0.0, 0.0, 0.0)
    return share(totals.tied, totals.finished, study.plan.tail)


def _groups(study: Study, run: Run, by: str) -> list[Group]:
    labels = [label for label in run.totals.tallies if belongs_to(label, by)]
    if not labels:
        names = sorted({label.partition("[")[0] for label in run.totals.tallies})
        known = f"The tallies are: {listed(names)}." if names else f"Count it in the rules: tally({by!r}, value)."
        raise KibitzError(located(None, f"no game had a tally named {by!r}", nearest(by, names), known))
    is_plain = labels == [by]

    def order(key: GroupKey) -> Any:
        return dict(key).get(by, 0.0) if is_plain else [(natural_order(label), total) for label, total in key]

    return [
        Group(
            label=_group_label(key, by, is_plain),
            value=dict(key).get(by, 0.0) if is_plain else None,
            key=dict(key),
            games=totals.finished,
            share=share(totals.finished, run.totals.finished, study.plan.tail),
            **usual_figures(study, run, totals),
        )
        for key, totals in sorted(run.totals.groups.items(), key=lambda entry: order(entry[0]))
    ]


def _group_label(key: GroupKey, by: str, is_plain: bool) -> str:
    def number(total: float) -> str:
        return repr(total).removesuffix(".0")

    if is_plain:
        return number(dict(key).get(by, 0.0))
    parts = []
    for label, total in sorted(key, key=lambda pair: natural_order(pair[0])):
        name = label[len(by) + 1 : -1].replace("][", " in ") or by
        parts.append(name if total == 1 and not name.startswith("seat ") else f"{name}: {number(total)}")
    return ", ".join(parts) or "none"
