"""The race, the confirmation and the check of skill, as one result."""

import dataclasses
import math
import warnings
from collections.abc import Sequence

from kibitz.analysis.balance import sentences
from kibitz.analysis.balance.race import Race
from kibitz.analysis.balance.results import Aim, Balance, Candidate
from kibitz.analysis.balance.skill import other_players, recheck
from kibitz.analysis.balance.targets import MET, MISSED, UNCLEAR, Target, Targets, overall, read_targets
from kibitz.analysis.plan import Agents, ClusterSource, Number, make_plan, read_agents
from kibitz.analysis.runs.study import Interrupted
from kibitz.analysis.variants.grid import Vary
from kibitz.analysis.variants.rows import row_of
from kibitz.analysis.variants.runner import VariantRun, VariantRunner, engine_of
from kibitz.engine.cluster.shared_connection import clusters_kept
from kibitz.engine.core.batches import Progress
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.players.catalogue import AgentSource, read_agent
from kibitz.rules.errors import KibitzWarning, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings

MOST_GAMES, MOST_WITH_SEARCH = 40_000, 2_500  # for one setting, unless `games` says otherwise
_SECOND_LOOK = 4  # times the games, for a confirmation that could not tell


@clusters_kept()
def balance(
    game: GameSource,
    vary: Vary = None,
    target: Targets = None,
    agent: Agents = None,
    *,
    agents: Agents = None,
    targets: Targets = None,
    set: Settings = None,
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    engine: str | None = None,
    sigma: Number = None,
    max_steps: Number = None,
    recheck: Agents = None,
    progress: Progress | None = None,
) -> Balance:
    """Find the setting that comes nearest to the targets, and say whether it reaches them.

    `games` is the most that one setting gets. `recheck` names the other players to try the best with, or is "none".
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, once there is a best setting.
    """
    if target is not None and targets is not None:
        raise UsageError("give target or targets, not both")
    wanted = read_targets(targets if target is None else target)
    plan = make_plan(games, seed, jobs, cluster, engine, sigma, max_steps=max_steps)
    runner = VariantRunner(plan, progress)
    trials = runner.grid(game, vary, set, read_agents(agent, agents))
    others = [each for each in read_agents(recheck, None) if each != "none"]
    with runner.rules(game, [*trials[0].variant.agents, *others]) as rules:
        searches = any(read_agent(each, rules).search for each in trials[0].variant.agents)
        for each in others:
            read_agent(each, rules)
    most = plan.games if games is not None else MOST_WITH_SEARCH if searches else MOST_GAMES
    runner.prepare(trials)
    race = Race(runner, trials, wanted, most)
    race.run()
    leader = race.running[0]
    # The leader won partly by luck, so its figures come from games that had no say in that.
    best = VariantRun(
        game, leader.variant, (plan.seed + 1) % 2**64, leader.where, leader.shape, leader.slots, leader.engine
    )
    runner.play([best], most)
    if games is None and _status(wanted, best) == UNCLEAR:
        runner.play([best], _SECOND_LOOK * most)
    result = _result(runner, race, trials, wanted, best)
    changes_rules = any(trial.variant.settings != best.variant.settings for trial in trials) or len(trials) == 1
    try:
        groups = other_players(runner, best) if recheck is None and changes_rules else [[each] for each in others]
        return _with_skill(result, runner, best, wanted, groups)
    except KeyboardInterrupt:
        raise Interrupted(dataclasses.replace(result, interrupted=True)) from None


def _status(targets: Sequence[Target], trial: VariantRun) -> str:
    return overall([target.status(target.estimate(trial.run.totals, trial.study.plan.tail)) for target in targets])


def _result(
    runner: VariantRunner, race: Race, trials: Sequence[VariantRun], targets: Sequence[Target], best: VariantRun
) -> Balance:
    plan, leader = runner.plan, race.running[0]
    aims = [_aim(target, best) for target in targets]
    status = overall([aim.status for aim in aims])
    hopeful = [trial for trial in trials if trial is not leader and race.standings[trial].may_reach]
    if status == MISSED and hopeful:
        status = UNCLEAR
    ranked = sorted(trials, key=lambda trial: (trial is not leader, race.standings[trial].loss.mean))
    ranks = {trial: rank for rank, trial in enumerate(ranked, 1)}
    candidates = [
        Candidate(
            set=trial.variant.set,
            games=trial.played,
            achieved=[target.estimate(trial.run.totals, plan.tail) for target in targets],
            rank=ranks[trial],
            is_close=trial in race.running,
        )
        for trial in trials
    ]
    row = row_of(best)
    return Balance(
        game=best.study.rules.name,
        games=runner.played,
        seed=plan.seed,
        fresh_seed=best.seed,
        stream=STREAM_VERSION,
        engine=engine_of([*trials, best]),
        interrupted=False,
        level=plan.level,
        seconds=runner.seconds,
        agents=[seat.agent for seat in row.seats],
        best=best.variant.set,
        achieved=aims[0].achieved,
        reached=status == MET,
        status=status,
        findings=sentences.findings(status, aims, candidates),
        targets=aims,
        confirmation=row,
        candidates=candidates,
        skill=[],
        changes_with_skill=False,
    )


def _aim(target: Target, best: VariantRun) -> Aim:
    achieved = target.estimate(best.run.totals, best.study.plan.tail)
    low, high = (None if math.isinf(end) else float(f"{end:.12g}") for end in (target.low, target.high))
    if target.is_share:
        low, high = low and max(low, 0.0), high and min(high, 1.0)
    words = target.words(best.run.totals)
    name = "gap" if target.is_fairness else target.figure(best.run.totals).name
    return Aim(target.text, name, words, target.is_share, target.aim, low, high, achieved, target.status(achieved))


def _with_skill(
    result: Balance,
    runner: VariantRunner,
    best: VariantRun,
    targets: Sequence[Target],
    groups: Sequence[Sequence[AgentSource]],
) -> Balance:
    skill = recheck(runner, best, targets, groups)
    if doubt := sentences.doubt(result, skill):
        warnings.warn(doubt, KibitzWarning, stacklevel=1)
    return dataclasses.replace(
        result,
        games=result.games + sum(each.games for each in skill),
        seconds=runner.seconds,
        findings=[*result.findings, *sentences.on_skill(skill, best.run.totals)],
        skill=skill,
        changes_with_skill=bool(doubt),
    )
