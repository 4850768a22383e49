"""A whole training, stage by stage, and how good its player has become."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.learning_progress import report_learning
from kibitz.engine.core.totals import Totals
from kibitz.engine.endless_games import never_ends
from kibitz.engine.learned.host import Exercise
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.training.aids import Aid, aids_to_try, check_tally, lacks_wins, share_one_fate, strategies_at
from kibitz.engine.training.matches import Examiner, Match, Terms, terms_of
from kibitz.engine.training.practice import AT_RANDOM, Practice, Task
from kibitz.engine.training.schedule import Goal, Schedule, Survey
from kibitz.engine.training.trainer import MOST_CHOICES, Trainer
from kibitz.players.agent import Lesson
from kibitz.players.learned.network import FIRST_TRAIT
from kibitz.players.learned.player import Model, Player, Schooling
from kibitz.rules.errors import KibitzError

# Where the stages end, as shares of the training. Some are followed by a survey, and some leave an earlier self.
_STAGES = (0.015, 0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.85, 1.0)
_SURVEYS = (0.015, 0.05, 0.2, 0.4)
_EARLIER_SELVES = (0.1, 0.4, 0.7)
_BETWEEN_MEASURES = 4  # times the decisions of one match. Or a short training would mostly be measuring itself
REFRESHER = 0.7  # a player that has been trained before goes on from here at the latest
# Under other rules it has things to unlearn, so in as many decisions it goes through the settings from here on.
_RELEARNING = 0.25
_SOFTENING = 0.4  # of the scores of options, so that under new rules it tries again what it had given up
# The share that is spent on copying a teacher. A short training spends more, to copy so many decisions.
_COPYING, _MOST_COPYING, _ENOUGH_COPIES = 0.03, 0.3, 100_000
# Each aid is tried this far, and further while none has led to enough wins.
_TRIALS, _MOST_ON_TRIALS, _ENOUGH_WINS = (0.03, 0.06, 0.12), 0.5, 0.03
_CATCHING_UP = 0.2  # from here on
_FAR_BEHIND = 0.5  # in standard deviations of one game's result, if all of the training were still to come
_CLIMBING = 2  # to find the way by tallies alone takes this much longer
# Where there are secrets, to be foreseeable is a weakness. So it keeps its doubts. Over many choices the faint ones
# add up to a cost, and it keeps only those that are strong, or fewer still if that clearly wins more.
_MIXED_CUT, _FIRM_CUT, _SHARP_CUT = 0.05, 0.3, 0.7
# With nothing hidden, self-play keeps to a few lines, and is lost outside them. So most games open at random.
_OPENING, _LONGEST_OPENING = 0.6, 16  # as a share of a game, and in choices
_FEW_CHOICES = 8  # for a seat
_CLEAR_GAIN, _CLEAR_RISE = 0.06, 0.1  # in standard deviations of one game's result


@dataclass(frozen=True, slots=True)
class Syllabus:
    """The two agents are those of the practice table."""

    lesson: Lesson
    start: Player | None = None
    teacher: int | None = None
    tally: str | None = None
    opponent: int | None = None
    subjects: Subjects = field(default_factory=Subjects)


class Checkpoint(NamedTuple):
    decisions: int
    matches: list[Match]


class Trial(NamedTuple):
    teacher: str | None
    tallies: tuple[str, ...]
    decisions: int
    match: Match


@dataclass(frozen=True, slots=True)
class Outcome:
    player: Player
    terms: Terms
    engine: str
    seconds: float
    curve: list[Checkpoint]
    trials: list[Trial]
    caught_up_with: str | None  # a strategy that it fell behind, and then also copied
    matches: Sequence[Match] = ()  # of the final player, against the agents
    earlier: Sequence[Match] = ()  # and against its earlier selves
    is_interrupted: bool = False


@dataclass(slots=True)
class _Candidate:
    trainer: Trainer
    earlier: dict[float, Model] = field(default_factory=dict)


class Course:
    def __init__(self, practice: Practice, syllabus: Syllabus, schooling: Schooling) -> None:
        """`schooling` tells of the rules."""
        self._practice, self._syllabus, self._schooling = practice, syllabus, schooling
        self._before = syllabus.start.schooling if syllabus.start else Schooling()
        self._seed = (syllabus.lesson.seed + self._before.decisions) % 2**64
        model = syllabus.start.model.copy() if syllabus.start else None
        self._has_other_rules = model is not None and self._before.rules != schooling.rules
        if model is not None and self._has_other_rules:
            model.narrow[FIRST_TRAIT:] *= _SOFTENING
        self._chosen = _Candidate(Trainer(practice, self._seed, model))
        self._curve: list[Checkpoint] = []
        self._trials: list[Trial] = []
        self._caught_up_with: str | None = None
        self._news, self._began = "", time.perf_counter()

    def run(self) -> Outcome:
        """After Ctrl-C it gives what has been learned so far, unless that is nothing."""
        syllabus, trainer = self._syllabus, self._chosen.trainer
        trainer.goal = Goal(subjects=syllabus.subjects)
        try:
            self._plan(survey := trainer.survey(syllabus.teacher))
            is_helped = syllabus.start or syllabus.teacher is not None or syllabus.tally or trainer.goal.for_score
            if not is_helped and trainer.schedule.decisions and lacks_wins(survey.totals):
                self._try_aids()
            self._train(self._chosen, syllabus.lesson.stop, is_measured=True)
            return self._finish()
        except KeyboardInterrupt:
            if not self._chosen.trainer.decisions:
                raise
            return replace(self._outcome(self._player(0.0)), is_interrupted=True)

    def _plan(self, survey: Survey) -> None:
        practice, syllabus, trainer, totals = self._practice, self._syllabus, self._chosen.trainer, survey.totals
        if not totals.finished:
            raise self._too_long(totals)
        terms = terms_of(practice, totals, for_score=syllabus.lesson.for_score)
        is_one_side, for_score = terms.is_one_side, terms.for_score
        is_untold_team = len(practice.seating.sides) > 1 and share_one_fate(totals)
        if syllabus.opponent is not None and is_one_side:
            raise KibitzError("this game has no opponents, so there is no best reply to learn")
        if syllabus.tally is not None:
            check_tally(practice, totals, syllabus.tally)
        if syllabus.start and bool(syllabus.start.score_scale) != for_score:
            # Its habits served another aim, and it would never try what this one needs.
            trainer.model.narrow[FIRST_TRAIT:] = 0
        tallies = (syllabus.tally,) if syllabus.tally else self._before.tallies
        must_mix = practice.has_secrets and not is_one_side and syllabus.opponent is None
        is_open_contest = not (practice.has_secrets or is_one_side) and syllabus.opponent is None
        opening = min(int(trainer.game_length * _OPENING), _LONGEST_OPENING) * is_open_contest
        aims = for_score, tallies, syllabus.opponent, syllabus.teacher, is_untold_team
        trainer.goal, trainer.sides = Goal(*aims, syllabus.subjects, opening, not is_one_side), terms.sides
        effort, begin = syllabus.lesson.effort, min(self._before.progress, REFRESHER)
        if self._has_other_rules and begin > _RELEARNING:
            effort, begin = effort * (1 - begin) / (1 - _RELEARNING), _RELEARNING
        trainer.schedule = Schedule.of(survey, effort, begin, must_mix=must_mix, is_native=practice.is_native)
        self._examiner = Examiner(practice, self._seed, terms)

    def _too_long(self, totals: Totals) -> KibitzError:
        practice, games = self._practice, Batch((AT_RANDOM,) * totals.players, 0, 0, totals.unfinished)
        limit = (
            f"A player can learn only games of up to {MOST_CHOICES:,} choices and {practice.setup.max_steps:,} steps."
        )
        if practice.play(Task(games, Exercise(practice.seated))).finished:
            return KibitzError(f"these games are too long to learn\n{limit}")
        error = never_ends(practice.setup, games)
        error.args = (f"{error}\n{limit}",)
        return error

    def _train(self, candidate: _Candidate, stop: float, *, is_measured: bool) -> None:
        trainer, schedule = candidate.trainer, candidate.trainer.schedule
        if trainer.goal.teacher is not None and trainer.decisions == 0:
            copies = max(_COPYING * schedule.decisions, min(_MOST_COPYING * schedule.decisions, _ENOUGH_COPIES))
            self._run_stage(trainer, round(copies), trainer.goal.teacher)
        for end in sorted({*(each for each in _STAGES if each < stop), stop}) if schedule.decisions else ():
            wanted = round((end - schedule.begin) * schedule.decisions) - trainer.decisions
            if wanted < schedule.round // 2 and (end < stop or trainer.decisions):
                continue
            self._run_stage(trainer, max(wanted, 1), None)
            if end in _EARLIER_SELVES and end < stop:
                candidate.earlier[end] = trainer.model.copy()
            games = self._examiner.games(trainer, 0.002, 100, 1000)
            since = trainer.decisions - (self._curve[-1].decisions if self._curve else 0)
            if is_measured and end < stop and since >= _BETWEEN_MEASURES * games * trainer.game_length:
                matches = self._measure(trainer, trainer.model, _SHARP_CUT, games)
                # Cards are judged only by players that have found their own ways.
                if end >= _CATCHING_UP and trainer.goal.opponent is None and not trainer.goal.subjects.listed:
                    self._catch_up(trainer, matches)
            if end in _SURVEYS and (end < stop or not is_measured):
                trainer.survey()

    def _catch_up(self, trainer: Trainer, matches: list[Match]) -> None:
        """Self-play can settle on a poor way to play. A strategy that is far ahead teaches it, until it is level."""
        examiner, goal = self._examiner, trainer.goal
        has_first_teacher = goal.teacher is not None and self._caught_up_with is None
        teachers = {
            self._name_of(each): each
            for each in ([goal.teacher] if has_first_teacher else strategies_at(self._practice))
        }
        if theirs := [match for match in matches if match.agent in teachers]:
            hardest = min(theirs, key=examiner.lead)
            is_far_behind = examiner.is_clear(hardest, -1, _FAR_BEHIND * (1 - trainer.progress))
            trainer.goal = replace(goal, is_behind=False)
            if is_far_behind or (goal.is_behind and examiner.edge(hardest) < 0):
                trainer.goal = replace(goal, teacher=teachers[hardest.agent], is_behind=True)
                self._caught_up_with = None if has_first_teacher else hardest.agent

    def _run_stage(self, trainer: Trainer, decisions: int, teacher: int | None) -> None:
        begin = trainer.schedule.begin
        for _ in trainer.train(decisions, teacher):
            report_learning(min((trainer.progress - begin) / (self._syllabus.lesson.stop - begin), 0.99), self._news)

    def _measure(self, trainer: Trainer, model: Model, cut: float, games: int) -> list[Match]:
        examiner = self._examiner
        matches = examiner.against_all(trainer, model, cut, games)
        self._curve.append(Checkpoint(trainer.decisions, matches))
        hardest = min(matches, key=examiner.lead)
        figure = hardest.ours.figure(examiner.terms.for_score)[0]
        self._news = f"scores {figure:.4g}" if examiner.terms.for_score else f"wins {figure:.0%}"
        self._news += "" if examiner.terms.is_one_side else f" against {hardest.agent}"
        return matches

    def _try_aids(self) -> None:
        """The best goes on."""
        plain, examiner, self._news = self._chosen.trainer, self._examiner, "trying what helps"
        self._train(self._chosen, _TRIALS[0] / 3, is_measured=False)
        candidates = [self._chosen, *(self._with_aid(plain, aid) for aid in aids_to_try(self._practice, plain.recent))]
        for share in _TRIALS if len(candidates) > 1 else ():
            if self._trials and (share * len(candidates) > _MOST_ON_TRIALS or share > self._syllabus.lesson.stop):
                break
            self._trials = [self._trial(each, min(share, self._syllabus.lesson.stop)) for each in candidates]
            # A win that all share counts for nothing. Of equals, the last has the most to climb.
            shares = [(each.match.ours.figure(False)[0], each.match.theirs.figure(False)[0]) for each in self._trials]
            wins = [ours - theirs * (not examiner.terms.is_one_side) for ours, theirs in shares]
            self._chosen = candidates[max(range(len(wins)), key=lambda at: (wins[at], at))]
            if max(wins) >= _ENOUGH_WINS:
                break
        if (trainer := self._chosen.trainer).goal.tallies:
            trainer.schedule = replace(trainer.schedule, decisions=round(trainer.schedule.decisions * _CLIMBING))

    def _with_aid(self, plain: Trainer, aid: Aid) -> _Candidate:
        trainer = Trainer(self._practice, self._seed)
        trainer.goal, trainer.schedule = replace(plain.goal, tallies=aid.tallies, teacher=aid.teacher), plain.schedule
        trainer.sides = plain.sides
        trainer.survey(aid.teacher)
        return _Candidate(trainer)

    def _trial(self, candidate: _Candidate, share: float) -> Trial:
        self._train(candidate, share, is_measured=False)
        trainer, examiner = candidate.trainer, self._examiner
        match = examiner.match(trainer, trainer.model, _SHARP_CUT, AT_RANDOM, examiner.games(trainer, 0.003, 200, 2000))
        return Trial(self._name_of(trainer.goal.teacher), trainer.goal.tallies, trainer.decisions, match)

    def _name_of(self, agent: int | None) -> str | None:
        return None if agent is None else self._practice.setup.agents[agent].name

    def _finish(self) -> Outcome:
        report_learning(0.99, "measuring its strength")
        trainer, examiner, is_whole = self._chosen.trainer, self._examiner, self._syllabus.lesson.stop == 1
        model, games = trainer.settled_model.as_saved(), examiner.games(trainer, 0.008, 400, 10_000)
        # A player that is on the way keeps all its doubts.
        cut = self._best_cut(model) if is_whole else 0.0
        matches, selves = self._measure(trainer, model, cut, games), []
        for share, earlier in self._chosen.earlier.items():
            match = examiner.match(trainer, model, cut, (earlier.carried(model.inputs, model.traits), cut), games)
            # With no opponents the player has one figure, and the verdict must rest on the one that is shown.
            ours = matches[0].ours if examiner.terms.is_one_side else match.ours
            selves.append(replace(match, agent=f"itself at {share:.0%}", ours=ours))
        player = self._player(cut)
        if is_whole and trainer.decisions:
            schooling = replace(
                player.schooling,
                progress=1.0,
                is_rising=bool(selves) and examiner.is_clear(selves[-1], 1, _CLEAR_RISE),
                beaten_by=tuple(
                    match.agent for match in [*matches, *selves] if examiner.is_clear(match, -1, _CLEAR_GAIN)
                ),
                never_wins=examiner.terms.is_one_side and not examiner.terms.for_score and not matches[0].ours.wins,
            )
            player = replace(player, schooling=schooling)
        return replace(self._outcome(player), matches=matches, earlier=selves)

    def _best_cut(self, model: Model) -> float:
        trainer, examiner = self._chosen.trainer, self._examiner
        if not trainer.schedule.must_mix:
            return 1.0
        is_short = trainer.game_length < _FEW_CHOICES * self._practice.seating.players
        usual, firmer = (_MIXED_CUT, _FIRM_CUT) if is_short else (_FIRM_CUT, _SHARP_CUT)
        match = examiner.match(trainer, model, firmer, (model, usual), examiner.games(trainer, 0.04, 1000, 40_000))
        return firmer if examiner.is_clear(match, 1, _CLEAR_GAIN) else usual

    def _outcome(self, player: Player) -> Outcome:
        engine, seconds = self._practice.engine.name, time.perf_counter() - self._began
        return Outcome(player, self._examiner.terms, engine, seconds, self._curve, self._trials, self._caught_up_with)

    def _player(self, cut: float) -> Player:
        trainer = self._chosen.trainer
        schooling = replace(
            self._schooling,
            decisions=self._before.decisions + trainer.decisions,
            progress=trainer.progress,
            for_score=self._syllabus.lesson.for_score,
            teacher=self._name_of(None if self._caught_up_with else trainer.goal.teacher) or self._before.teacher,
            tallies=trainer.goal.tallies,
        )
        shapes = self._practice.setup.learned.shapes.as_plain()
        model = trainer.settled_model.as_saved()
        return Player(model, shapes, cut, 2 * trainer.longest, *trainer.optimiser.scoring, schooling)
