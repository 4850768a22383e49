"""How well can this game be played?"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.analysis.plan import ClusterSource, Number, Plan, make_plan, read_effort
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.arguments import refuse_live_agents
from kibitz.analysis.runs.study import Interrupted, Study, open_study
from kibitz.analysis.stats.estimates import Estimate, plain, share, spread
from kibitz.engine.core.learning_progress import LearningProgress, watching_learning
from kibitz.engine.training.course import Outcome, Syllabus
from kibitz.engine.training.matches import Match, Record
from kibitz.engine.training.practice import FIRST_GUEST
from kibitz.players.agent import Agent, Lesson
from kibitz.players.catalogue import AgentSource, all_strategies
from kibitz.players.learned import files
from kibitz.players.learned.player import Player
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.output_files import check_writable, write_whole
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, listed, nearest


@dataclass(frozen=True, slots=True)
class Against:
    """The learned player takes each place in turn, with the agent in all the others.

    Where there are no opponents, each of them plays the whole game by itself.
    """

    agent: str
    games: int  # that finished
    unfinished: int
    win: Estimate | None  # these four are None if no game finished
    score: Estimate | None
    agent_win: Estimate | None
    agent_score: Estimate | None


@dataclass(frozen=True, slots=True)
class Point:
    decisions: int
    against: list[Against]


@dataclass(frozen=True, slots=True)
class Aid:
    """One that was tried, in a game where random play hardly ever wins."""

    copies: str | None
    climbs: list[str]
    decisions: int
    win: Estimate | None


@dataclass(frozen=True, slots=True)
class Learning(AnalysisResult):
    topic = "learn"

    game: str
    seed: int
    effort: float
    engine: str
    interrupted: bool
    level: float
    decisions: int  # that it has learned from, with those of the player that it went on from
    seconds: float  # of learning and measuring, without compiling
    played_for: str  # "win" or "score"
    lowest_wins: bool
    even_share: float | None  # None where there are no opponents
    reply_to: str | None
    started_from: str | None  # a file, or the strategy that it copied at first
    caught_up_with: str | None  # a strategy that it fell far behind, and then also copied
    climbed: list[str]
    trials: list[Aid]
    curve: list[Point]
    against: list[Against]
    earlier: list[Against]  # its own earlier selves
    still_rising: bool
    beaten_by: list[str]
    out: str | None
    verdict: str


def learn(
    game: GameSource,
    *,
    out: str | os.PathLike[str] | None = None,
    effort: Number = None,
    from_: AgentSource | os.PathLike[str] | None = None,
    toward: str | None = None,
    against: AgentSource | None = None,
    for_: str | None = None,
    set: Settings = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    sigma: Number = None,
    progress: LearningProgress | None = None,
) -> Learning:
    """Teach a player the game by self-play, and say how good it is.

    With no other arguments this is the agent `expert`. `from_` is a saved player to go on from, or a strategy to copy
    at first. `toward` is a tally to climb early on. With `against`, it learns the best reply to that agent.
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, and `out` keeps what was learned.
    """
    plan = make_plan(seed=0 if seed is None else seed, jobs=jobs, cluster=cluster, sigma=sigma)
    if for_ not in (None, "win", "score"):
        raise UsageError(f"for must be win or score, not {brief(for_)}")
    if toward is not None and not (isinstance(toward, str) and toward):
        raise UsageError(f"toward must be a tally's name, not {brief(toward)}")
    times_usual = read_effort(effort)
    file = None if out is None else _check_out(out)
    given: list[AgentSource] = ["expert", *(each for each in (from_, against) if callable(each))]
    with open_study(game, set, given, plan, None) as study, watching_learning(progress):
        start, teacher = _read_start(study, from_)
        for_score = start.schooling.for_score if start and for_ is None else for_ == "score"
        lesson = Lesson(times_usual, plan.seed, for_score)
        sources = [each for each in (teacher, against) if each is not None]
        places = [FIRST_GUEST + index for index in study.seat(sources or ["random"])]
        guests = study.setup.agents if sources else ()
        refuse_live_agents(guests, "learn from")
        syllabus = Syllabus(lesson, start, places[0] if teacher else None, toward, places[-1] if against else None)
        school = study.school([each for at, each in enumerate(sources) if each not in sources[:at]])
        outcome = school.teach(syllabus, guests, study.setup.learned)
        if file is not None:
            write_whole(file, files.as_bytes(outcome.player))
        if syllabus == Syllabus(lesson) and not outcome.is_interrupted:
            school.remember(lesson, outcome.player)
        opponent = guests[places[-1] - FIRST_GUEST] if against else None
        origin = outcome.player.schooling.teacher if start is None else os.fspath(from_)  # type: ignore[arg-type]
        result = _result(study, lesson, outcome, opponent, origin, None if out is None else os.fspath(out))
    if outcome.is_interrupted:
        raise Interrupted(result)
    return result


def _check_out(out: str | os.PathLike[str]) -> Path:
    """A slip of the hand must not put a player in the place of the rules or the deck."""
    file = check_writable(out)
    if file.exists() and file.stat().st_size and not files.is_a_player(file):
        raise KibitzError(f"{file}: this file is not a saved player, and is left as it is\nGive --out another name.")
    return file


def _read_start(study: Study, source: Any) -> tuple[Player | None, AgentSource | None]:
    """A saved player, or a strategy."""
    if source is None or callable(source):
        return None, source
    if not isinstance(source, (str, os.PathLike)):
        raise UsageError(f"from must be a saved player or a strategy, not {brief(source)}")
    strategies, name = all_strategies(study.rules), os.fspath(source)
    if isinstance(source, str) and name.partition(":")[0].strip().replace("-", "_") in strategies:
        return None, source
    if not os.path.exists(os.path.expanduser(name)):
        hints = [nearest(name, strategies), f"Its strategies are: {listed(strategies)}." * bool(strategies)]
        raise KibitzError(
            "\n".join([f"{name} is neither a file nor a strategy of {study.rules.name}", *filter(None, hints)])
        )
    return files.load(name), None


def _result(
    study: Study, lesson: Lesson, outcome: Outcome, opponent: Agent | None, origin: str | None, out: str | None
) -> Learning:
    plan, schooling = study.plan, outcome.player.schooling
    return Learning(
        game=study.rules.name,
        seed=lesson.seed,
        effort=lesson.effort,
        engine=outcome.engine,
        interrupted=outcome.is_interrupted,
        level=plan.level,
        decisions=schooling.decisions,
        seconds=outcome.seconds,
        played_for="score" if outcome.terms.for_score else "win",
        lowest_wins=outcome.terms.lowest_wins,
        even_share=None if outcome.terms.is_one_side else 1 / len(study.seating.sides),
        reply_to=None if opponent is None else opponent.name,
        started_from=origin,
        caught_up_with=outcome.caught_up_with,
        climbed=list(schooling.tallies),
        trials=[
            Aid(each.teacher, list(each.tallies), each.decisions, _figures(each.match.ours, plan)[0])
            for each in outcome.trials
        ],
        curve=[Point(each.decisions, [_against(match, plan) for match in each.matches]) for each in outcome.curve],
        against=[_against(match, plan) for match in outcome.matches],
        earlier=[_against(match, plan) for match in outcome.earlier],
        still_rising=schooling.is_rising,
        beaten_by=list(schooling.beaten_by),
        out=out,
        verdict=_verdict(outcome, lesson.effort, out, opponent),
    )


def _against(match: Match, plan: Plan) -> Against:
    ours, theirs = _figures(match.ours, plan), _figures(match.theirs, plan)
    return Against(match.agent, match.ours.games, match.ours.unfinished, *ours, *theirs)


def _figures(record: Record, plan: Plan) -> tuple[Estimate | None, Estimate | None]:
    if not record.games:
        return None, None
    return share(record.wins, record.games, plan.tail), plain(spread(record.scores, plan.tail))


def _verdict(outcome: Outcome, effort: float, out: str | None, opponent: Agent | None) -> str:
    schooling, more = outcome.player.schooling, f"--effort {4 * effort:g}"
    if outcome.is_interrupted:
        return f"To go on, add: --from {out}" if out else "Nothing was saved, since there was no --out."
    if not schooling.decisions:
        return "No seat had a choice to make, so there is nothing to learn."
    if opponent is not None:
        return f"What it gains from {opponent.name} is open to anyone who knows its ways. More may be possible."
    if schooling.beaten_by:
        cures = f"Try {more}, start --from a strategy, or seat it with search=200."
        return f"It plays worse than {listed(schooling.beaten_by)}. {cures}"
    if schooling.never_wins:
        return "It has found no way to win. Start it --from a strategy, or have it climb --toward a tally."
    if schooling.is_rising:
        return f"It was still getting stronger at the end. For a better player, try {more}."
    return "These games show no agent to be much better, and no clear gain from the last part of its training."
