"""The host's side of a table's learned players: the columns of their features, and their networks."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.engine.core.interface import Setup
from kibitz.engine.core.tallies import tally_label
from kibitz.engine.learned import choices
from kibitz.engine.learned.records import (
    ABSENT,
    BARRED,
    FREE,
    KNOWN_BITS,
    LOGGED_TERMS,
    OWED,
    PLAYS,
    SPARE_WORDS,
    FeatureLog,
    Given,
    Journal,
    KnownOption,
    LearnedTable,
    Order,
    Standing,
)
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.hosts import ViewHost
from kibitz.engine.observation.features.shapes import Shapes
from kibitz.engine.observation.secrets import Secrets
from kibitz.players.agent import Lesson
from kibitz.players.learned.experience import EXPERIENCE_WORDS, Experience
from kibitz.players.learned.inputs import Inputs, Sample
from kibitz.players.learned.likeness import joins_of
from kibitz.players.learned.network import FIRST_INPUT, FIRST_TRAIT, Joins, Layers, Network
from kibitz.players.learned.player import Model, Player
from kibitz.players.learned.rows import LANES
from kibitz.rules.errors import RulesError
from kibitz.rules.records import Array, Words, address, allocate, array_over, clear, numbers_of, overlay

_MOST_COLUMNS = nodes.MOST_NODES


@dataclass(frozen=True, slots=True)
class LearnedPlayers:
    """A setup's `learned`."""

    secrets: Secrets
    shapes: Shapes
    players: Mapping[Lesson, Player]


@dataclass(frozen=True, slots=True, eq=False)
class Seated:
    """What one agent's network is, and does."""

    model: Model
    role: int = PLAYS
    cut: float = 0.0
    patience: int = 2**62
    scoring: tuple[float, float] = (0.0, 0.0)  # the offset and the scale


class Restriction(NamedTuple):
    """By the numbers of subjects."""

    barred: tuple[int, ...] = ()
    owed: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Restrictions:
    subjects: Subjects = field(default_factory=Subjects)
    sides: Sequence[Sequence[int]] = ()
    bar_chance: float = 0.0  # of each subject that is offered. It takes the place of the next two
    tried: Restriction = field(default_factory=Restriction)  # of the side that a game's order names
    others: Restriction = field(default_factory=Restriction)
    luck: int = 0  # for lots, and for forks
    first_game: int = 0
    orders: NDArray[np.int64] | None = None  # from that game on, a row with the fields of an `Order`


@dataclass(frozen=True, slots=True, eq=False)
class Exercise:
    """How a trainer has a batch played."""

    seated: Mapping[int, Seated]  # by agent
    experience: Experience | None = None
    most_choices: int = 2**62
    tallies: Collection[str] = ()  # the names or labels of those that are climbed
    is_logged: bool = False
    restrictions: Restrictions = field(default_factory=Restrictions)
    journal: Journal | None = None
    longest_opening: int = 0


class Lessons:
    """Tells a worker and its twin in CPython which networks to seat. A trainer sets the `exercise` before a batch."""

    def __init__(self, setup: Setup) -> None:
        players = {index: setup.learned.players.get(agent.lesson) for index, agent in enumerate(setup.agents)}
        seated = {
            index: Seated(each.model, PLAYS, each.cut, each.patience, (each.score_offset, each.score_scale))
            for index, each in players.items()
            if each is not None
        }
        self.exercise = Exercise(seated)


def new_experience() -> Experience:
    return allocate(Experience, EXPERIENCE_WORDS + SPARE_WORDS)


def _age_of(feature: str) -> int:
    """1 if it tells of the latest choice, and 0 if of none."""
    return int(found[1]) + 1 if (found := re.match(r"recent\[(\d)]", feature)) else 0


class LearnedHost(ViewHost):
    def __init__(self, setup: Setup, lessons: Lessons, *, is_native: bool) -> None:
        """The game must be in its starting position."""
        self.is_native, self.lessons, self._shapes = is_native, lessons, setup.learned.shapes
        super().__init__(setup, setup.learned.secrets)
        self.learned = table = allocate(LearnedTable, setup.game.players)
        self._row, self._scratch = allocate(Words, _MOST_COLUMNS // 2 + LANES), new_experience()
        table.layers, table.row = allocate(Layers), address(self._row)
        logs = (allocate(FeatureLog, LOGGED_TERMS + SPARE_WORDS) for _ in range(3))
        table.views, table.options, table.view_of_option = logs
        self._columns: dict[str, int] = {}
        self._codes: dict[tuple[int, int], tuple[Inputs, Any]] = {}  # by an id and a first row
        self._joins: dict[tuple[int, int], Joins] = {}  # by the ids of a model's inputs and traits
        self._tallies: Collection[str] = ()
        self._subjects = Subjects()

    def services(self) -> dict[Any, Any]:
        ours = {nodes.new_node: lambda *step: self.names.new_node(*step), choices.is_climbed: self.is_climbed}
        return super().services() | ours

    def is_climbed(self, name: str, at: Any) -> bool:
        return name in self._tallies or (bool(self._tallies) and tally_label(name, at, None) in self._tallies)

    def refuse_large_position(self) -> None:
        raise RulesError("this position holds too many values for a learned player to take in")

    def seat(self, lineup: Iterable[int]) -> None:
        table, exercise = self.learned, self.lessons.exercise
        models = [each.model for each in exercise.seated.values()]
        is_new = any((id(each.inputs), id(each.traits)) not in self._joins for each in models)
        is_new |= exercise.restrictions.subjects != self._subjects
        if is_new or exercise.is_logged != table.is_logging or not self._columns:
            self._subjects = exercise.restrictions.subjects
            self._number_columns(models, exercise.is_logged)
        if exercise.tallies != self._tallies:
            self._tallies = exercise.tallies
            self.go_by(self.choices)
        table.experience, table.is_training = exercise.experience or self._scratch, exercise.experience is not None
        table.most_choices, table.is_journaled = exercise.most_choices, exercise.journal is not None
        table.longest_opening = exercise.longest_opening
        if exercise.journal is not None:
            table.journal = exercise.journal
        self._restrict(exercise.restrictions)
        networks = {agent: self._network(seated) for agent, seated in exercise.seated.items()}
        for seat, agent in zip(table.seats, lineup, strict=True):
            seat.role = exercise.seated[agent].role if agent in networks else ABSENT
            if agent in networks:
                seat.network = networks[agent]

    def _restrict(self, restrictions: Restrictions) -> None:
        table = self.learned
        table.bar_chance, table.luck = restrictions.bar_chance, restrictions.luck
        table.has_orders, table.first_game = restrictions.orders is not None, restrictions.first_game
        if restrictions.orders is not None:
            table.orders = overlay(Array[Order], array_over(restrictions.orders.reshape(-1)))
        for side in restrictions.sides:
            for seat in side:
                table.seats[seat].side = min(side)
        for name, restriction in (("tried", restrictions.tried), ("others", restrictions.others)):
            states = np.asarray(numbers_of(table.given, field=name))
            states[:] = FREE
            states[list(restriction.owed)], states[list(restriction.barred)] = OWED, BARRED

    def is_needed(self) -> bool:
        return any(seat.role != ABSENT for seat in self.learned.seats)

    def samples(self) -> tuple[Sample, Sample, NDArray[np.int64]]:
        """Of the views and of the options that have been logged, and the number of each option's view."""
        logs, names = (self.learned.views, self.learned.options), list(self._columns)
        views, options = (Sample(names, np.array(numbers_of(log.terms, log.length), np.int64)) for log in logs)
        if not (self.features.has_met_private or self.features.has_met_announcement):
            # What others chose tells of what they know. Where none knows more, the position has all that matters.
            is_old = np.array([_age_of(name) > 1 for name in names])
            views = Sample(names, views.terms[~is_old[views.terms & 0xFFFFFFFF]])
        log = self.learned.view_of_option
        return views, options, np.array(numbers_of(log.terms, log.length), np.int64)

    def _network(self, seated: Seated) -> Network:
        network, model = allocate(Network), seated.model
        network.weights.wide, network.weights.narrow = model.wide.ctypes.data, model.narrow.ctypes.data
        network.inputs = self._codes[id(model.inputs), FIRST_INPUT][1]
        network.traits = self._codes[id(model.traits), FIRST_TRAIT][1]
        network.joins = self._joins[id(model.inputs), id(model.traits)]
        network.cut, network.patience = seated.cut, seated.patience
        network.score_offset, network.score_scale = seated.scoring
        return network

    def _number_columns(self, models: list[Model], is_logging: bool) -> None:
        """Column 0 takes the features that no network wants. While they are logged, each new one gets a column."""
        table, names = self.learned, self.name_by(self._shapes)
        of_views = ["", *sorted({name for model in models for name in model.inputs.names})]
        bars = [each.bar_feature for each in self._subjects.listed]
        of_views += sorted({*bars} - {*of_views}) if is_logging else []
        every_name = dict.fromkeys([*of_views, *sorted({name for model in models for name in model.traits.names})])
        self._columns = columns = {name: column for column, name in enumerate(every_name)}
        table.columns, table.is_logging = len(columns if is_logging else of_views), is_logging
        table.views.length = table.options.length = table.view_of_option.length = 0
        table.logged = table.tokens = table.traits = table.met = 0
        table.subject_count, table.given = len(bars), allocate(Array[Given], len(bars) + 1)
        table.standings = allocate(Array[Standing], len(table.seats) * (len(bars) + 1))
        for number, name in enumerate(bars, 1):
            table.given[number].column = columns.get(name, 0)
        table.known_options = allocate(Array[KnownOption], 1 << KNOWN_BITS)
        clear(self._row)
        self.features.has_met_private = self.features.has_met_announcement = False
        self.features.ages = nodes.REMEMBERED if is_logging else min(max(map(_age_of, of_views)), nodes.REMEMBERED)
        if not self.is_native and not is_logging:
            roots = {name.partition("[")[0].partition(".")[0].partition(" ")[0] for name in of_views}
            names.fields_left_out = set(names.fields_left_out) - (roots - {"piles"})

        def column_of(node: int) -> int:
            name = names.named[node].feature
            self.features.nodes[node].subject = self._subjects.number_at(names.named, node)
            if is_logging and len(columns) < _MOST_COLUMNS:
                columns.setdefault(name, len(columns))
                table.columns = len(columns)
            return columns.get(name, 0)

        names.set_columns(column_of)
        names.unwanted = 0
        self._codes, self._joins = {}, {}
        for model in models:
            if (key := (id(model.inputs), id(model.traits))) not in self._joins:
                self._joins[key] = joins_of(model.inputs, model.traits, columns)
            for inputs, first_row in ((model.inputs, FIRST_INPUT), (model.traits, FIRST_TRAIT)):
                if (id(inputs), first_row) not in self._codes:
                    self._codes[id(inputs), first_row] = inputs, inputs.codes(columns, _MOST_COLUMNS, first_row)
