"""The function `shape`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from kibitz.analysis.plan import Agents, ClusterSource, Number, make_plan, read_agents, read_count, read_real
from kibitz.analysis.runs.arguments import refuse_live_agents
from kibitz.analysis.runs.study import Study, open_study
from kibitz.analysis.shape.ladder import USUAL_RUNGS
from kibitz.analysis.shape.measures import ShapeRuns
from kibitz.analysis.shape.results import (
    LEGACY,
    MEASURES,
    PRESENT,
    RANK,
    SCALES,
    SCORE,
    WIN,
    Corrected,
    Shape,
    Unfolding,
)
from kibitz.engine.core.batches import Progress, Run
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.players.catalogue import RANDOM, AgentSource, all_strategies
from kibitz.players.lessons import EXPERT
from kibitz.players.search.agents import MOST_BUDGET
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, counted, players_in_words
from kibitz.rules.source.places import located, place_of

USUAL_GAMES = 2000
USUAL_ROLLOUTS = 10
_TRIAL_GAMES = 32  # to learn what the seats play for
_SEARCHED_GAMES, _FEWEST_GAMES, _ROLLOUT_DECISIONS = 200, 20, 2e8
_MANY_TIES = 0.5


def shape(
    game: GameSource,
    *,
    agent: Agents = None,
    agents: Agents = None,
    seconds_per_choice: Number = None,
    set: Settings = None,
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    engine: str | None = None,
    sigma: Number = None,
    max_steps: Number = None,
    rollouts: Number = None,
    scale: str | None = None,
    ladder: bool = False,
    rungs: Agents = None,
    progress: Progress | None = None,
) -> Shape:
    """How does a game feel to play? Is it fair, do the choices matter, and can the loser come back?

    A measure that makes no sense for the game is None, and `reasons` says why. `ladder` also sets stronger players
    against weaker ones; `rungs` names your own, weakest first.
    With an `agent` it also says when that player's games are decided, and their pace.
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, which holds the result so far.
    """
    is_sized, games = games is not None, USUAL_GAMES if games is None else games
    plan = make_plan(games, seed, jobs, cluster, engine, sigma, max_steps=max_steps)
    budget = USUAL_ROLLOUTS if rollouts is None else read_count("rollouts", rollouts, 1, MOST_BUDGET)
    scale = PRESENT if scale is None else scale
    if scale not in SCALES:
        raise UsageError(f"scale must be {PRESENT} or {LEGACY}, not {brief(scale)}")
    rung_agents = read_agents(rungs, None) or [*(USUAL_RUNGS if ladder else ())]
    if len(rung_agents) == 1:
        raise UsageError("a ladder needs two rungs or more")
    players = read_agents(agent, agents)
    seconds = None if seconds_per_choice is None else read_real("seconds-per-choice", seconds_per_choice, 0.01, 86_400)
    if seconds is not None and not players:
        raise UsageError("the pace is that of an agent's games\nAdd one, as in -a expert.")
    with open_study(game, set, [*rung_agents, *players], plan, progress) as study:
        if namesake := all_strategies(study.rules).get("mc"):
            cause = "shape needs kibitz's own player mc, and this strategy takes its name"
            raise KibitzError(located(place_of(namesake), cause, "Give it another name."))
        unfolding = _unfolding(study, players, seconds, is_sized, progress) if players else None
        seated = study.start([RANDOM, f"mc:rollouts={budget}", *rung_agents], is_watched=True)
        if unfolding and not is_sized:
            study.plan = replace(plan, games=_affordable_games(study, seated[0], budget))
        found = shape_of(study, play_survey(study, seated, budget, scale), budget, scale)
        if unfolding:
            figures = {name: getattr(unfolding, name) for name in ("decided_at", "comebacks", "kingmaking", "pace")}
            found = replace(found, unfolding=unfolding, **figures)
        return study.finish(found)


def _unfolding(
    study: Study, players: Sequence[AgentSource], seconds: float | None, is_sized: bool, progress: Progress | None
) -> Unfolding:
    from kibitz.analysis.shape.unfolding import USUAL_SECONDS, unfold
    from kibitz.engine.learned.subjects import Subjects
    from kibitz.engine.training.playtest import Playtest
    from kibitz.engine.training.practice import FIRST_GUEST

    lineup = study.fill_seats(study.seat(players))
    guests, name = study.setup.agents, players_in_words(study.names(lineup)).removesuffix(" in every seat")
    refuse_live_agents(guests, "watch")
    if study.setup.learned is None:
        study.seat([f"kibitz.{EXPERT}"])
    learned, is_slow = study.setup.learned, any(each.search for each in guests)
    games = _SEARCHED_GAMES if is_slow and not is_sized else study.plan.games
    with study.school().practice(learned.shapes, guests, learned.players) as practice:
        playtest = Playtest(
            practice, [*learned.players.values()][:1], Subjects(), study.plan.seed, _counter(progress, 2 * games)
        )
        seats = [FIRST_GUEST + each for each in lineup]
        return unfold(playtest, seats, name, games, seconds or USUAL_SECONDS, study.plan.tail)


def _counter(progress: Progress | None, planned: int) -> Callable[[int], None]:
    played = 0

    def count(games: int) -> None:
        nonlocal played
        played += games
        if progress is not None:
            progress(played, max(planned, played))

    return count


def _affordable_games(study: Study, random: int, rollouts: int) -> int:
    """For the published measures, when they are not what was asked for."""
    trial = study.new_run([random] * study.seating.players, study.plan.seed)
    study.try_out(trial, _TRIAL_GAMES)
    decisions, options = (
        float(each.sums()[0]) / trial.totals.finished for each in (trial.totals.decisions, trial.totals.options)
    )
    affordable = _ROLLOUT_DECISIONS / (1 if study.engine.parallel else 100) / max(rollouts * options * decisions, 1)
    return min(max(round(affordable), _FEWEST_GAMES), USUAL_GAMES)


def play_survey(study: Study, agents: Sequence[int], rollouts: int, scale: str) -> ShapeRuns:
    """The study must be watched. `agents` are as `ShapeRuns` takes them."""
    trial = study.new_run([agents[0]] * study.seating.players, study.plan.seed)
    study.try_out(trial, _TRIAL_GAMES)
    survey = ShapeRuns(study, agents, what_is_played_for(study, [trial]), rollouts, scale)
    survey.play()
    # A game that mostly ends with all losing may still have a single winner now and then.
    if survey.played_for == WIN != (played_for := what_is_played_for(study, survey.runs)):
        if study.interrupted:
            raise KeyboardInterrupt
        survey = ShapeRuns(study, agents, played_for, rollouts, scale)
        survey.play()
    return survey


def what_is_played_for(study: Study, runs: Sequence[Run]) -> str:
    if all(run.totals.cooperative == run.totals.finished for run in runs):
        return WIN
    return SCORE if len(study.seating.sides) == 1 else RANK


def shape_of(study: Study, survey: ShapeRuns, rollouts: int, scale: str) -> Shape:
    found, is_ranked = survey.findings(), survey.played_for == RANK
    figures: dict[str, Any] = {name: found[name].figure for name in MEASURES}
    return Shape(
        game=study.rules.name,
        games=survey.skilled.played,
        seed=study.plan.seed,
        stream=STREAM_VERSION,
        engine=study.engine.name,
        unfinished=sum(run.totals.unfinished for run in survey.runs),
        interrupted=study.interrupted,
        cooperative=survey.played_for == WIN,
        level=study.plan.level,
        seconds=study.seconds,
        played_for=survey.played_for,
        sides=[list(side) for side in study.seating.sides] if is_ranked else [list(range(study.seating.players))],
        rollouts=rollouts,
        scale=scale,
        threshold=survey.scale.threshold if is_ranked else None,
        **figures,
        corrected=Corrected(found["spread"].corrected, found["drama"].corrected, found["order"].corrected),
        sentences={name: found[name].words for name in MEASURES if found[name].figure},
        reasons={name: found[name].words for name in MEASURES if not found[name].figure},
        notes=list(_notes(survey)),
        random=survey.summary(survey.random),
        skilled=survey.summary(survey.skilled),
        histories=survey.leads.histories,
        mean_leads=survey.leads.curves.mean_leads(study.plan.tail),
        ladder=survey.ladder.result() if survey.ladder else None,
        corrected_leads=survey.leads.corrected_curves.mean_leads(study.plan.tail),
        decided_at=survey.decided_at(),
    )


def _notes(survey: ShapeRuns) -> Iterator[str]:
    """What would mislead a reader who did not know it."""
    random, skilled = survey.random.totals, survey.skilled.totals
    if skilled.discarded:
        yield (
            f"{skilled.discarded:,} of {skilled.rollouts:,} rollouts broke or never ended, and were discarded. "
            "The leads rest on the others."
        )
    if survey.played_for != RANK:
        return
    if survey.scale.is_legacy:
        yield "The published Spread, Drama and Security are on the legacy scale. Corrected values never are."
    if all(totals.shared_by_all == totals.finished for totals in (random, skilled)):
        yield "All seats tied in every game. If they play together for a score, make them one team."
    elif random.tied > _MANY_TIES * random.finished:
        yield "Most random games have no single winner. A shared win counts only in part, which can keep Order low."
    if undecided := random.finished - int(random.wins(range(random.players))):
        yield f"Nobody won {counted(undecided, 'random game')}. Measures that need a winner skip those."
