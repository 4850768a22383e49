"""The function `shape`."""

from collections.abc import Iterator, Sequence

from kibitz.analysis.plan import Agents, ClusterSource, Number, make_plan, read_agents, read_count
from kibitz.analysis.runs.study import Study, open_study
from kibitz.analysis.shape.ladder import USUAL_RUNGS
from kibitz.analysis.shape.measures import ShapeRuns
from kibitz.analysis.shape.results import LEGACY, MEASURES, PRESENT, RANK, SCALES, SCORE, WIN, Corrected, Shape
from kibitz.engine.core.batches import Progress, Run
from kibitz.engine.core.streams import STREAM_VERSION
from kibitz.players.catalogue import RANDOM, all_strategies
from kibitz.players.search.agents import MOST_BUDGET
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, counted
from kibitz.rules.source.places import located, place_of

USUAL_GAMES = 2000
USUAL_ROLLOUTS = 10
_TRIAL_GAMES = 32  # to learn what the seats play for
_MANY_TIES = 0.5


def shape(
    game: GameSource,
    *,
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
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, which holds the result so far.
    """
    games = USUAL_GAMES if games is None else games
    plan = make_plan(games, seed, jobs, cluster, engine, sigma, max_steps=max_steps)
    budget = USUAL_ROLLOUTS if rollouts is None else read_count("rollouts", rollouts, 1, MOST_BUDGET)
    scale = PRESENT if scale is None else scale
    if scale not in SCALES:
        raise UsageError(f"scale must be {PRESENT} or {LEGACY}, not {brief(scale)}")
    rung_agents = read_agents(rungs, None) or [*(USUAL_RUNGS if ladder else ())]
    if len(rung_agents) == 1:
        raise UsageError("a ladder needs two rungs or more")
    with open_study(game, set, rung_agents, plan, progress) as study:
        if namesake := all_strategies(study.rules).get("mc"):
            cause = "shape needs kibitz's own player mc, and this strategy takes its name"
            raise KibitzError(located(place_of(namesake), cause, "Give it another name."))
        agents = study.start([RANDOM, f"mc:rollouts={budget}", *rung_agents], is_watched=True)
        survey = play_survey(study, agents, budget, scale)
        return study.finish(shape_of(study, survey, budget, scale))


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
        **{name: found[name].figure for name in MEASURES},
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
