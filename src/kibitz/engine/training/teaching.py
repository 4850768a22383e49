"""Gives a setup its learned players: from their files, from the cache, or by training them."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TypeAlias

from kibitz.engine.core.disk_cache import cached, rules_digest
from kibitz.engine.core.interface import GameFault, Setup
from kibitz.engine.core.learning_progress import report_learning
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.learned.host import LearnedPlayers
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.observation.features.names import CardNames
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.find_secrets import find_secrets
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.training.census import Census, subjects_of
from kibitz.engine.training.course import Course, Outcome, Syllabus
from kibitz.engine.training.practice import Help, Practice
from kibitz.engine.training.shapes import feature_host, find_shapes
from kibitz.players.agent import Agent, Lesson
from kibitz.players.catalogue import required_parameters, strategies_of
from kibitz.players.factory import AgentBuilder
from kibitz.players.learned import files
from kibitz.players.learned.player import Player, Schooling
from kibitz.rules.card_edits.catalogue import catalogue_of
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.lints import warn_of
from kibitz.rules.loading.open_rules import Rules, card_edits
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import counted, listed
from kibitz.rules.pile import Pile
from kibitz.rules.source.function_text import source_text
from kibitz.rules.source.gc_pause import no_collections
from kibitz.rules.state.reachable import find_reachable
from kibitz.rules.value_text import written

MOST_STRATEGIES = 8  # that a player is measured against
# By lesson and number of seats: the digest of a run's first version, and its player. The others' go on from that one.
Firsts: TypeAlias = dict[tuple[Lesson, int], tuple[str, Player]]


class School:
    """For one game, which must be in its starting position."""

    def __init__(
        self,
        rules: Rules,
        game: Game,
        settings: Settings,
        jobs: int | None,
        find_help: Callable[[Practice], Help] | None = None,
    ) -> None:
        self._rules, self._game, self._settings, self._jobs, self._find_help = rules, game, settings, jobs, find_help

    @cached_property
    def _secrets(self) -> Secrets:
        return find_secrets(self._game, warn=False)

    @cached_property
    def _strategies(self) -> list[Agent]:
        """Those of the game that can play as they are."""
        builder, agents = AgentBuilder(self._rules, self._game), []
        for name, strategy in strategies_of(self._rules).items():
            with suppress(KibitzError):
                agents += [] if required_parameters(strategy) else [builder.build(name)]
        return agents[:MOST_STRATEGIES]

    @cached_property
    def _digest(self) -> str:
        with PLAYING:
            return rules_digest(self._game, *((each.name, each.answer, each.memories) for each in self._strategies))

    @cached_property
    def _blank_schooling(self) -> Schooling:
        """Its digest is the same in every version of Python and of kibitz, as that of the cache is not."""
        with PLAYING:
            found, cards = find_reachable([self._game]), CardNames(self._game)
            codes = [type(self._game).play.__code__, *(function.__code__ for function in found.functions)]
            texts = sorted(map(_rules_in, {code.co_filename for code in codes}))
            arguments = {name: each.default for name, each in self._rules.parameters.items()}
            given = arguments | self._rules.arguments(self._settings) | card_edits(self._settings)
            piles = [sorted(map(cards.full, each._cards)) for each in found.values if isinstance(each, Pile)]
            facts = texts, [(name, written(value)) for name, value in given.items()], sorted(piles)
        return Schooling(
            type(self._game).__name__, self._game.players, hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
        )

    def seated(self, setup: Setup, firsts: Firsts) -> Setup:
        """With its `learned`. Warns of whatever is known against those players."""
        players = {}
        for agent in setup.agents:
            if agent.lesson is not None and agent.lesson not in players:
                players[agent.lesson] = player = self._player(agent.lesson, firsts)
                warn_of(weakness(agent, player.schooling))
        if not players:
            return setup
        # One table names its features in one way. That must suit those who have learned these very rules.
        first = min(players, key=lambda lesson: players[lesson].schooling.rules != self._blank_schooling.rules)
        shapes = _shapes(players[first], first)
        _warn_of_other_shapes(players, shapes)
        return dataclasses.replace(setup, learned=LearnedPlayers(self._secrets, shapes, players))

    def _player(self, lesson: Lesson, firsts: Firsts) -> Player:
        if lesson.file is not None:
            return self._from_file(lesson.file)
        if (key := (lesson, self._game.players)) not in firsts or lesson.stop < 1:
            firsts[key] = self._digest, self._taught(Syllabus(lesson), lesson)
        digest, first = firsts[key]
        return first if digest == self._digest else self._taught(Syllabus(lesson, first), (lesson, digest))

    def _taught(self, syllabus: Syllabus, purpose: object) -> Player:
        def learn() -> bytes:
            if (outcome := self.teach(syllabus)).is_interrupted:
                raise KeyboardInterrupt
            return files.as_bytes(outcome.player)

        return files.from_bytes(cached(self._digest, purpose, learn), "the cache")

    def _from_file(self, path: str) -> Player:
        player, ours = files.load(path), self._blank_schooling
        theirs, refresher = player.schooling, f"kibitz learn GAME --from {path} --out FILE"
        if (theirs.game, theirs.players) != (ours.game, ours.players):
            learned, wanted = (f"{each.game} with {counted(each.players, 'seat')}" for each in (theirs, ours))
            raise KibitzError(f"{path}: this player learned {learned}, not {wanted}\nTo carry it over: {refresher}")
        if theirs.rules != ours.rules:
            warn_of(
                f"{path}: this player learned {ours.game} with other rules, parameters or cards, and may play these "
                f"badly.\nTo bring it up to date: {refresher}"
            )
        return player

    def teach(self, syllabus: Syllabus, guests: Sequence[Agent] = (), learned: LearnedPlayers | None = None) -> Outcome:
        """The syllabus counts the guests from `FIRST_GUEST`. `learned` has the players of any that have a lesson."""
        report_learning(0.0, "compiling")
        try:
            return self._teach(syllabus, guests, learned)
        finally:
            report_learning(1.0, "")

    def _teach(self, syllabus: Syllabus, guests: Sequence[Agent], learned: LearnedPlayers | None) -> Outcome:
        start, players = syllabus.start, learned.players if learned else {}
        is_same = start is not None and start.schooling.rules == self._blank_schooling.rules
        shapes = Shapes.from_plain(start.shapes) if start and is_same else find_shapes(self._game, self._secrets)
        _warn_of_other_shapes(players, shapes)
        # A full collection goes over all that the compiler has left, and naming features would bring on many.
        with self.practice(shapes, guests, players) as practice, no_collections():
            practice.help = self._find_help(practice) if self._find_help else None
            return Course(practice, syllabus, self._blank_schooling).run()

    @contextmanager
    def practice(
        self, shapes: Shapes, guests: Sequence[Agent] = (), players: Mapping[Lesson, Player] | None = None
    ) -> Iterator[Practice]:
        setup = Setup(self._game, tuple(guests), learned=LearnedPlayers(self._secrets, shapes, players or {}))
        others = [each for each in self._strategies if each.name not in [guest.name for guest in guests]]
        try:
            with Practice(setup, others, self._jobs).open() as practice:
                yield practice
        except GameFault as fault:
            hint = "That was a practice game of a player that was learning, and --trace cannot replay it."
            raise KibitzError(f"{fault}\n{hint} kibitz check may find the same fault.") from fault

    def subjects(self, ask: str | None) -> Subjects:
        """Those of the question, or with None those that a designer most likely has in mind."""
        shapes = find_shapes(self._game, self._secrets)
        with PLAYING:
            cards = list(catalogue_of(self._game))
            questions = cached(
                self._game,
                ("questions", cards),
                lambda: Census(feature_host(self._game, self._secrets), shapes, set(cards)).questions(),
            )
        return subjects_of(questions, cards, ask)

    def restricted(self, lesson: Lesson, subjects: Subjects, start: Player | None = None) -> Player:
        """A player that has also learned to do without each subject."""
        origin = start and (start.schooling.rules, start.schooling.decisions)
        return self._taught(Syllabus(lesson, start, subjects=subjects), (lesson, subjects, origin))

    def remember(self, lesson: Lesson, player: Player) -> None:
        """So that the agent with this lesson need not learn it again."""
        cached(self._digest, lesson, lambda: files.as_bytes(player))


def _rules_in(file: str) -> list[str]:
    return [line.rstrip() for line in (source_text(file) or "").splitlines() if line.strip()[:1] not in ("", "#")]


def _warn_of_other_shapes(players: Mapping[Lesson, Player], shapes: Shapes) -> None:
    for lesson, player in players.items():
        if lesson.file is not None and player.shapes != shapes.as_plain():
            warn_of(
                f"{lesson.file}: this player knows the game's features by other names than the player that it meets, "
                "so it plays worse here than it would alone.\n"
                f"To bring it up to date: kibitz learn GAME --from {lesson.file} --out FILE"
            )


def _shapes(player: Player, lesson: Lesson) -> Shapes:
    try:
        return Shapes.from_plain(player.shapes)
    except (KeyError, TypeError, AttributeError):
        raise KibitzError(f"{lesson.file}: this saved player is damaged") from None


def weakness(agent: Agent, schooling: Schooling) -> str | None:
    name, advice = agent.name, "To train it for longer, use expert:effort=4. To see how it learns: kibitz learn GAME"
    if schooling.beaten_by and agent.search:
        cause = f"Without its search, {name} plays worse than {listed(schooling.beaten_by)}."
        advice = "To see whether the search makes up for that, let them meet in kibitz compare."
    elif schooling.beaten_by:
        cause = f"{name} plays worse than {listed(schooling.beaten_by)}, so its figures are not those of good play."
        advice = f"To let it think ahead, use expert:search=200.\n{advice}"
    elif schooling.never_wins:
        cause = f"{name} has found no way to win, which does not show that there is none."
    elif schooling.is_rising:
        cause = f"{name} was still getting stronger when its training ended, so better play may give other figures."
    else:
        return None
    return f"{cause}\n{advice}"
