"""The figures of one variant, and how they differ from another's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from kibitz.analysis.runs.roles import Roles, roles_of
from kibitz.analysis.runs.study import play_to_precision
from kibitz.analysis.simulate.simulate import SeatResult, TeamResult, usual_figures, win_shares
from kibitz.analysis.stats.estimates import Estimate, Spread
from kibitz.analysis.variants.figures import DECISIONS, OPTIONS, ROLE, SCORE, TALLY, TIED, WIN, Figure, role_figure
from kibitz.analysis.variants.paired_difference import difference
from kibitz.analysis.variants.runner import VariantRun, VariantRunner
from kibitz.rules.parameters import split_at_commas
from kibitz.rules.phrases import natural_order


@dataclass(frozen=True, slots=True)
class SeatDifference:
    win: Estimate
    score: Estimate


@dataclass(frozen=True, slots=True)
class Difference:
    """This row less the first, for the seats and teams that both have."""

    seats: list[SeatDifference]
    teams: list[TeamResult]
    tied: Estimate
    decisions: Estimate
    options: Estimate
    tallies: dict[str, Estimate]
    roles: dict[str, dict[str, Estimate]] = field(default_factory=dict)  # their win shares, by tally and key


@dataclass(frozen=True, slots=True)
class Row:
    set: dict[str, Any]
    games: int  # finished or not
    unfinished: int
    engine: str
    cooperative: bool
    seats: list[SeatResult]
    teams: list[TeamResult]
    tied: Estimate
    decisions: Spread
    options: Spread
    tallies: dict[str, Spread]
    difference: Difference | None  # None in the first row
    roles: dict[str, Roles] = field(default_factory=dict)


class Reading(NamedTuple):
    value: Estimate | None  # None for a tally that only the old rules met
    difference: Estimate | None


def rows_of(trials: Sequence[VariantRun]) -> list[Row]:
    """Each is compared with the first, and has every tally: at 0, if it never met it."""
    labels = {label for trial in trials for label in trial.run.totals.tallies}
    return [
        replace(row_of(trial, trials[0], labels), tallies=trial.study.tallies(trial.run.totals, labels))
        for trial in trials
    ]


def row_of(trial: VariantRun, first: VariantRun | None = None, labels: Iterable[str] | None = None) -> Row:
    """`labels` are the tallies to compare. They default to those of either trial."""
    run, totals = trial.run, trial.run.totals
    return Row(
        set=trial.variant.set,
        games=run.played,
        unfinished=totals.unfinished,
        engine=trial.engine,
        cooperative=totals.cooperative == totals.finished,
        **usual_figures(trial.study, run, totals),
        difference=None if first is None or first is trial else _difference(first, trial, labels),
        roles=roles_of(totals, trial.study.plan.tail),
    )


def _difference(first: VariantRun, trial: VariantRun, labels: Iterable[str] | None) -> Difference:
    old, new = first.run.totals, trial.run.totals

    def of(kind: str, seats: tuple[int, ...] = (), label: str = "") -> Estimate:
        return difference(Figure(kind, seats, label), first.sliced, trial.sliced, trial.study.plan.tail)

    before, after = (roles_of(totals, trial.study.plan.tail) for totals in (old, new))
    can_tie = any(totals.players > 1 and totals.cooperative < totals.finished for totals in (old, new))
    compared = old.tallies | new.tallies if labels is None else labels
    return Difference(
        seats=[SeatDifference(of(WIN, (seat,)), of(SCORE, (seat,))) for seat in range(min(old.players, new.players))],
        teams=[TeamResult(list(team), of(WIN, team)) for team in new.teams if team in old.teams],
        tied=of(TIED) if can_tie else Estimate(0.0, 0.0, 0.0),
        decisions=of(DECISIONS),
        options=of(OPTIONS),
        tallies={label: of(TALLY, label=label) for label in sorted(compared, key=natural_order)},
        roles={
            name: {key: of(ROLE, label=f"{name}[{key}]") for key in after[name].wins if key in before[name].wins}
            for name in after
            if name in before
        },
    )


def readings(rows: list[Row]) -> dict[Figure, list[Reading | None]]:
    """Each figure that is worth showing, with what each row has for it. Wins come first, if games can be lost."""
    is_together = all(row.cooperative for row in rows)
    is_alone = is_together or all(len(row.seats) == 1 for row in rows)
    tables = [_readings(row, is_alone, has_scores=not is_together) for row in rows]
    kinds = [WIN, ROLE, TIED, SCORE, DECISIONS, OPTIONS, TALLY]
    figures = sorted(
        {figure for table in tables for figure in table},
        key=lambda figure: (kinds.index(figure.kind), figure.seats, natural_order(figure.label)),
    )
    return {figure: [table.get(figure) for table in tables] for figure in figures}


def _readings(row: Row, is_alone: bool, has_scores: bool) -> dict[Figure, Reading]:
    change, found = row.difference, {}
    changes = dict(enumerate(change.seats)) if change else {}
    is_solitaire = len(row.seats) == 1 and not row.cooperative and row.seats[0].wins == row.games - row.unfinished
    for number, seat in enumerate(row.seats[:1] if is_alone else row.seats):
        seats, moved = () if is_alone else (number,), changes.get(number)
        if not (is_solitaire if is_alone else row.teams):
            found[Figure(WIN, seats)] = Reading(seat.win, moved.win if moved else None)
        if has_scores:
            found[Figure(SCORE, seats)] = Reading(seat.score, moved.score if moved else None)
    if not is_alone:
        by_team = {tuple(team.seats): team.win for team in change.teams} if change else {}
        for team in row.teams:
            found[Figure(WIN, tuple(team.seats))] = Reading(team.win, by_team.get(tuple(team.seats)))
        found[Figure(TIED)] = Reading(row.tied, change.tied if change else None)
    for name, roles in row.roles.items():
        moves = change.roles.get(name, {}) if change else {}
        found |= {role_figure(name, key): Reading(win, moves.get(key)) for key, win in roles.wins.items()}
    found[Figure(DECISIONS)] = Reading(row.decisions, change.decisions if change else None)
    found[Figure(OPTIONS)] = Reading(row.options, change.options if change else None)
    tallied = change.tallies if change else {}
    for label in row.tallies | tallied:
        found[Figure(TALLY, label=label)] = Reading(row.tallies.get(label), tallied.get(label))
    return found


def who_played(rows: Iterable[Row]) -> list[str]:
    """For each seat, its agent. A setting that differs from row to row has dots for its value."""
    seats: dict[int, list[str]] = {}
    for row in rows:
        for number, seat in enumerate(row.seats):
            seats.setdefault(number, []).append(seat.agent)
    return [_common(names) for names in seats.values()]


def _common(names: list[str]) -> str:
    if len(set(names)) == 1:
        return names[0]
    settings = [split_at_commas(name.partition(":")[2]) for name in dict.fromkeys(names)]
    shown = [
        each if all(each in others for others in settings) else f"{each.partition('=')[0]}=…" for each in settings[0]
    ]
    return f"{names[0].partition(':')[0]}:{','.join(shown)}"


def play_in_pairs(runner: VariantRunner, trials: Sequence[VariantRun]) -> None:
    """Give all the same games: the planned number, or as many as the widest win interval needs."""
    runner.prepare(trials)

    def extend_to(games: int) -> None:
        runner.play(trials, games, paired=True)

    def wins() -> list[Estimate]:
        return [win for trial in trials for win in win_shares(trial.study, trial.run)]

    if (precision := runner.plan.precision) is None:
        extend_to(runner.plan.games)
    else:
        play_to_precision(extend_to, wins, precision, runner.plan.games)
