"""Did my edit help?"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from kibitz.analysis.plan import Agents, ClusterSource, Number, PriorSource, make_plan, read_agents
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.roles import Roles
from kibitz.analysis.runs.study import Seconds
from kibitz.analysis.stats.estimates import Estimate, Prior
from kibitz.analysis.variants.figures import ROLE, TALLY, WIN, Figure, in_words
from kibitz.analysis.variants.grid import Variant
from kibitz.analysis.variants.paired_difference import difference
from kibitz.analysis.variants.rows import Row, play_in_pairs, readings, row_of, who_played
from kibitz.analysis.variants.runner import VariantRun, VariantRunner, engine_of
from kibitz.engine.cluster.shared_connection import clusters_kept
from kibitz.engine.core.batches import Progress
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.players.catalogue import RANDOM, AgentSource
from kibitz.rules.game import Game
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings, read_settings
from kibitz.rules.phrases import counted, listed

_MOST_TOLD = 8
_LOPSIDED = 3.5  # standard deviations; this is so strict that it takes next to none of the false alarms


@dataclass(frozen=True, slots=True)
class Compared:
    figure: str
    kind: str
    old: Estimate
    new: Estimate
    difference: Estimate
    changed: bool  # by more than chance explains, given how many figures were compared


@dataclass(frozen=True, slots=True)
class Diff(AnalysisResult):
    topic = "diff"

    old: str
    new: str
    games: int  # of each
    seed: int
    stream: int
    engine: str
    level: float
    prior: Prior
    seconds: Seconds
    agents: list[str]  # for each seat
    changed: bool
    identical: bool  # whether every figure came out exactly the same
    findings: list[str]
    figures: list[Compared]
    rows: list[Row]  # the old and the new, as in a sweep
    roles: dict[str, Roles] = field(default_factory=dict)  # under the new rules


@clusters_kept()
def diff(
    old: GameSource,
    new: GameSource,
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
    progress: Progress | None = None,
) -> Diff:
    """Play two versions of a game on the same dice and deals, and say what has changed.

    A setting goes to each version that has its parameter. Raises `KibitzError` for faulty rules or input.
    """
    plan = make_plan(games, seed, jobs, cluster, engine, sigma, prior, precision, max_steps)
    runner = VariantRunner(plan, progress)
    before, after = trials = _trials(runner, old, new, read_settings(set), read_agents(agent, agents) or [RANDOM])
    play_in_pairs(runner, trials)
    return diff_of(before, after, _name(old), _name(new), runner.seconds)


def diff_of(before: VariantRun, after: VariantRun, old: str, new: str, seconds: Seconds) -> Diff:
    """Of two versions that have played the same games. `old` and `new` name them."""
    trials, plan = [before, after], after.study.plan
    # A tally that one version never counts is no 0 there. A key that it never met is.
    ours, theirs = map(_tallies_by_name, trials)
    shared = [label for name in ours.keys() & theirs.keys() for label in ours[name] | theirs[name]]
    rows = [row_of(before), row_of(after, before, shared)]
    compared, remarks = _compared(before, after, rows), _remarks(before, after)
    is_identical = not remarks and before.slices == after.slices and _same_figures(*rows)
    return Diff(
        old=old,
        new=new,
        games=before.played,
        seed=plan.seed,
        stream=STREAM_VERSION,
        engine=engine_of(trials),
        level=plan.level,
        prior=plan.prior,
        seconds=seconds,
        agents=who_played(rows),
        changed=any(remarks.values()) or any(each.changed for each in compared.values()),
        identical=is_identical,
        findings=[*remarks, *_findings(compared, is_identical, has_remarks=bool(remarks))],
        figures=list(compared.values()),
        rows=rows,
        roles=rows[1].roles,
    )


def _trials(
    runner: VariantRunner, old: GameSource, new: GameSource, settings: dict[str, Any], agents: list[AgentSource]
) -> list[VariantRun]:
    known = []
    for game in (old, new):
        with runner.rules(game, agents) as rules:
            known.append(rules.parameters)
    trials = []
    for game, age, own, others in ((old, "old", known[0], known[1]), (new, "new", known[1], known[0])):
        taken = {name: value for name, value in settings.items() if name in own or name not in others}
        trials.append(
            VariantRun(game, Variant({}, taken, agents), runner.plan.seed, f"in the {age} rules, {_name(game)}")
        )
    return trials


def _name(game: GameSource) -> str:
    if isinstance(game, (str, os.PathLike)):
        return os.fspath(game)
    return type(game).__name__ if isinstance(game, Game) else game.__name__


def _same_figures(old: Row, new: Row) -> bool:
    return all(getattr(old, name) == getattr(new, name) for name in ("seats", "decisions", "options", "tallies"))


def _compared(before: VariantRun, after: VariantRun, rows: list[Row]) -> dict[Figure, Compared]:
    """The chance of a false alarm is shared out. The tallies get half, so that many of them cannot hide the rest."""
    tail = before.study.plan.tail
    changes = {
        figure: new.difference
        for figure, (old, new) in readings(rows).items()
        if new and new.difference and (old or figure.kind == TALLY)
    }
    tallies = sum(figure.kind == TALLY for figure in changes)
    compared = {}
    for figure, change in changes.items():
        peers = tallies if figure.kind == TALLY else len(changes) - tallies
        strict = difference(figure, before.sliced, after.sliced, tail / peers / (2 if tallies else 1))
        was, now = (figure.estimate(each.run.totals, tail) for each in (before, after))
        compared[figure] = Compared(figure.name, figure.kind, was, now, change, strict.low > 0 or strict.high < 0)
    return compared


def _tallies_by_name(trial: VariantRun) -> dict[str, dict[str, None]]:
    found: dict[str, dict[str, None]] = {}
    for label in trial.run.totals.tallies:
        found.setdefault(label.partition("[")[0] or label, {})[label] = None
    return found


def _remarks(before: VariantRun, after: VariantRun) -> dict[str, bool]:
    """What differs that is no mean, each with whether that is more than chance."""
    ours, theirs, remarks = before.study.seating, after.study.seating, {}
    old, new = before.run.totals, after.run.totals
    if ours.players != theirs.players:
        remarks[f"The seats go from {ours.players} to {theirs.players}. Those that both have are compared."] = True
    elif {*map(frozenset, ours.teams)} != {*map(frozenset, theirs.teams)}:
        remarks["The teams are not the same."] = True
    if ours.lowest_wins != theirs.lowest_wins:
        remarks[f"The {'lowest' if theirs.lowest_wins else 'highest'} score wins now."] = True
    if (old.cooperative == old.finished) != (new.cooperative == new.finished):
        remarks[f"The game is now {'won or lost by all' if new.cooperative == new.finished else 'scored'}."] = True
    if old.unfinished != new.unfinished:
        text = f"The unfinished games go from {old.unfinished:,} to {new.unfinished:,}. No figure holds them."
        remarks[text] = _is_lopsided(old.unfinished, new.unfinished)
    for age, trial, other in (("old", before, after), ("new", after, before)):
        own, totals = _tallies_by_name(trial), trial.run.totals
        if names := sorted(own.keys() - _tallies_by_name(other).keys()):
            bars = (totals.tallies[label].histogram() for name in names for label in own[name])
            most = max(sum(games for value, games in each if value) for each in bars)
            remarks[f"Only the games of the {age} rules tallied {listed(names)}."] = _is_lopsided(most, 0)
    return remarks


def _is_lopsided(ours: int, theirs: int) -> bool:
    """Whether two counts of games lie too far apart for luck."""
    return (ours - theirs) ** 2 > _LOPSIDED**2 * (ours + theirs)


def _findings(compared: dict[Figure, Compared], is_identical: bool, has_remarks: bool) -> list[str]:
    if is_identical:
        return ["No change: on the same dice and deals, every figure came out exactly the same."]
    changed = [(figure, each) for figure, each in compared.items() if each.changed]
    told = [_sentence(figure, each) for figure, each in changed[:_MOST_TOLD]]
    if untold := [figure.name for figure, _ in changed[_MOST_TOLD:]]:
        told.append(f"There is also a change in {listed(untold)}.")
    if len(changed) < len(compared):
        lead = "No other change" if changed or has_remarks else "No change"
        told.append(f"{lead} stands out from chance, among {counted(len(compared), 'figure')} compared.")
        told += _limit_on_wins([each for figure, each in compared.items() if figure.kind in (WIN, ROLE)])
    return told


def _sentence(figure: Figure, compared: Compared) -> str:
    change = compared.difference
    old, new = (in_words(each.mean, figure.is_share, change.high - change.low) for each in (compared.old, compared.new))
    words = figure.words
    return f"{words[0].upper()}{words[1:]} {'rises' if change.mean > 0 else 'falls'} from {old} to {new}."


def _limit_on_wins(wins: Sequence[Compared]) -> list[str]:
    """So that "no change" is not taken for more than it is."""
    if not wins or any(each.changed for each in wins):
        return []
    most = max(max(-each.difference.low, each.difference.high) for each in wins)
    points = float(f"{100 * most:.2g}")
    return [f"A win share may still have moved by up to about {points:g} point{'s' * (points != 1)}."]
