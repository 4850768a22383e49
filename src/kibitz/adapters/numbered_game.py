"""A game as every adapter needs it: numbered actions, arrays of one shape, and rewards."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypedDict, Unpack

from kibitz.adapters.actions import HALVES, PART, WHOLE, Action, Declared, Numbering, Rest, declared, foreseen
from kibitz.adapters.features import (
    Array,
    Encoder,
    Flattener,
    HistoryEncoder,
    NamedEncoder,
    foreseen_events,
    foreseen_features,
)
from kibitz.adapters.rewards import SCORE, WIN, rewards, usual_reward
from kibitz.adapters.trial_games import STEPS_PER_GAME, survey
from kibitz.analysis.plan import Number, read_count
from kibitz.analysis.start import Position, start
from kibitz.engine.stepper.cpython import PythonStepper
from kibitz.engine.stepper.stops import choice_offer
from kibitz.rules.errors import KibitzWarning, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, listed, nearest

VIEW, FEATURES = "view", "features"


class Arguments(TypedDict, total=False):
    """What every adapter takes. docs/research.md explains them."""

    set: Settings
    max_steps: Number
    engine: str | None
    hide: Iterable[str]
    reveal: Iterable[str]
    reward: str | None
    actions: Declared | None
    extra_actions: Declared
    trial_games: Number
    observation: str


class Numbered:
    def __init__(
        self,
        game: GameSource,
        explicit_chance: bool,
        outcomes: Declared | None = None,
        /,
        **arguments: Unpack[Arguments],
    ) -> None:
        _check_arguments(arguments)
        given: dict[str, Any] = dict(arguments)
        reward, actions, games = (given.pop(name, None) for name in ("reward", "actions", "trial_games"))
        if reward not in (None, WIN, SCORE):
            raise UsageError(f'reward must be "win" or "score", not {brief(reward)}')
        self.observation: str = given.pop("observation", VIEW)
        if self.observation not in (VIEW, FEATURES):
            raise UsageError(f'observation must be "view" or "features", not {brief(self.observation)}')
        games = None if games is None else read_count("trial_games", games, 1, 10**9)
        extra = declared("extra_actions", given.pop("extra_actions", ()))
        listing = None if actions is None else declared("actions", actions)
        self.first = start(game, 0, explicit_chance=explicit_chance, **given)
        walk = self.first.walk
        self.name, self.seating = walk.name, walk.seating
        self.survey = found = walk.tried(
            ("survey", games, min(walk.recipe.max_steps, STEPS_PER_GAME + 1)),
            lambda setup, secrets: survey(setup, secrets, games),
        )
        self.reward: str = reward or usual_reward(found.endings, self.seating)
        cards = frozenset(found.cards)
        listing = foreseen(found.actions, cards, found.is_complete) if listing is None else listing
        # A game that ends before any choice still needs one step, which is the first of these.
        self.choices = Numbering(
            [*listing, *extra, *HALVES * (found.may_lack_choices or not listing)], cards, "actions"
        )
        chances = (
            foreseen(found.outcomes, cards, found.is_complete) if outcomes is None else declared("outcomes", outcomes)
        )
        self.chances = Numbering(chances, cards, "outcomes")
        self.flattener = Flattener(found.cards)
        steps = [("so far", str(action)) for action in self.choices.actions if action.kind == PART]
        self.encoder = Encoder([*foreseen_features(found.features, found.cards), *steps])
        self._has_warned = False

    @cached_property
    def named_encoder(self) -> NamedEncoder:
        steps = [f"so far = {action}" for action in self.choices.actions if action.kind != WHOLE]
        return NamedEncoder([*self.first.walk.shapes().names, *steps])

    @property
    def features(self) -> list[str]:
        return (self.encoder if self.observation == VIEW else self.named_encoder).names

    @cached_property
    def history_encoder(self) -> HistoryEncoder:
        return HistoryEncoder(foreseen_events(self.survey.events), self.survey.longest_log)

    def begin(self, seed: int) -> "Turn":
        return Turn(self, self.first.new_game(seed))

    def note_halving(self, ask: str | None, option: object) -> None:
        if not self._has_warned:
            self._has_warned = True
            question = "" if ask is None else f" of {ask!r}"
            warnings.warn(
                f"the option {option}{question} has no number of its own, so it is reached through the two actions "
                "called 'other'.\nTo give it one, add it to extra_actions=, or raise trial_games=.",
                KibitzWarning,
                stacklevel=1,
            )


class Legend:
    """What every adapter tells its user about its numbers."""

    _game: Numbered

    @property
    def actions(self) -> list[Action]:
        """What each action number stands for."""
        return list(self._game.choices.actions)

    @property
    def features(self) -> list[str]:
        """What each entry of an observation stands for."""
        return list(self._game.features)

    @property
    def reward(self) -> str:
        return self._game.reward


class Information(NamedTuple):
    log: list[str]
    text: str


class Turn:
    """A position, and the steps taken so far towards an option that has no number of its own. It never changes."""

    def __init__(self, game: Numbered, position: Position, rest: Rest | None = None, steps: Sequence[str] = ()) -> None:
        self.game, self.position, self._rest, self.steps = game, position, rest, steps
        # A solver comes to the stops that the stepper keeps again and again.
        self._memo: dict[Any, Any] = {}

    @property
    def numbering(self) -> Numbering:
        return self.game.chances if self.position.chance else self.game.choices

    @cached_property
    def legal(self) -> dict[int, Rest]:
        """By rising action number."""
        position, offer = self.position, self.position.stop.offer
        if position.over:
            return {}
        labels: Any = offer.options if offer.labels is None else offer.labels
        if not position.chance and offer.ask in self.game.survey.blind_questions:
            labels = position.walk.look(position.seed, position.stop, _labels_as_seen)
        groups = self.numbering.split(position.chance or offer.ask, labels, self._rest)
        if not position.chance and (half := self.numbering.number(HALVES[0])) in groups and half is not None:
            self.game.note_halving(offer.ask, labels[groups[half].indexes[0]])
        return groups

    @cached_property
    def odds(self) -> list[tuple[int, float]]:
        shares = self.position.stop.offer.probabilities
        weights = {
            action: len(rest.indexes) if shares is None else sum(shares[index] for index in rest.indexes)
            for action, rest in self.legal.items()
        }
        total = sum(weights.values())
        return [(action, weight / total) for action, weight in weights.items()]

    def after(self, action: Any) -> "Turn":
        number = self.numbering.checked(action)
        if (following := self._memo.get(number)) is not None:
            return following  # type: ignore[no-any-return]
        if (rest := self.legal.get(number)) is None:
            legal = listed(f"{each} ({self.numbering.actions[each]})" for each in self.legal)
            taken = f"action {number} ({self.numbering.actions[number]})"
            raise UsageError(f"{taken} is not legal here\n" + (f"Legal are {legal}." if legal else "The game is over."))
        if len(rest.indexes) > 1:
            following = Turn(self.game, self.position, rest, (*self.steps, str(self.numbering.actions[number])))
        else:
            following = Turn(self.game, self.position.copy())
            following.position.apply_index(rest.indexes[0])
        if following.position.stop.is_kept and len(rest.indexes) == 1:
            self._memo[number] = following
        return following

    def rewards(self) -> list[float]:
        stop = self.position.stop
        if stop.scores is None:
            return [0.0] * self.game.seating.players
        return rewards(self.game.reward, stop.scores, stop.winners, stop.terms, self.game.seating)

    def text(self, seat: int) -> str:
        if ("text", seat) not in self._memo:
            self._memo["text", seat] = "\n".join([str(self.position.view(seat)), *self._ending(seat)])
        return self._memo["text", seat]  # type: ignore[no-any-return]

    def array(self, seat: int) -> Array:
        if self.game.observation == FEATURES:
            return self.game.named_encoder.array(self.position.features(seat).view) + self.steps_array(seat)
        features = self.game.flattener.features(self.position.view(seat))
        features |= {("so far", step): value for step, value in self._steps_so_far(seat).items()}
        return self.game.encoder.array(features)

    def steps_array(self, seat: int) -> Array:
        """What the steps so far add to the seat's features."""
        steps = self._steps_so_far(seat).items()
        return self.game.named_encoder.array({f"so far = {step}": value for step, value in steps})

    def _steps_so_far(self, seat: int) -> dict[str, float]:
        found: dict[str, float] = {}
        for number, step in enumerate(self._own_steps(seat), 1):
            # Each step's number is added, so that halves taken in another order differ.
            found[step] = found.get(step, 0.0) + (number if "…" in step else 1.5**number)
        return found

    def information(self, seat: int) -> Information:
        """All that the seat has seen and done. It is made of events alone, so no variable can leak into it."""

        def read(twin: PythonStepper) -> Information:
            log, question = list(twin.views.log(seat)), twin.views.question
            now = [] if question is None else [f"seat {question.seat} {twin.views.offer(question, seat)}"]
            return Information(log, "\n".join([f"seat {seat} knows", *log, *now, *self._ending(seat)]))

        if ("information", seat) not in self._memo:
            position = self.position
            self._memo["information", seat] = position.walk.look(position.seed, position.stop, read)
        return self._memo["information", seat]  # type: ignore[no-any-return]

    def _own_steps(self, seat: int) -> Sequence[str]:
        return self.steps if seat == self.position.seat else ()

    def _ending(self, seat: int) -> list[str]:
        if self.position.over:
            return ["cut short" if self.position.cut_short else f"scores: {self.position.scores}"]
        return [f"so far: {step}" for step in self._own_steps(seat)]


def _labels_as_seen(twin: PythonStepper) -> list[str]:
    assert twin.views.question is not None
    seat, ask, about, options, *_ = twin.views.question
    labels = twin.views.names.of(options, seat, twin.views.known)
    return list(choice_offer(seat, ask, about, options, labels).labels or ())


def _check_arguments(arguments: Arguments) -> None:
    known = list(Arguments.__annotations__)
    for name in arguments:
        if name not in known:
            hint = nearest(name, known) or f"For a parameter of the game, write set={{{name!r}: ...}}."
            raise UsageError(f"an adapter has no argument {name!r}\n{hint}")
