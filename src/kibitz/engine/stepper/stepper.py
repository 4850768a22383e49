"""One game's rules, ready to be played from any of their stops."""

import io
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from kibitz.compiler.errors import OutsideSubset
from kibitz.engine.core.disk_cache import cached, rules_digest
from kibitz.engine.core.interface import GameFault, Setup
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.observation.find_secrets import find_secrets, warn_of
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.view import named_fields
from kibitz.engine.repeatability import refuse_unrepeatable, refuse_unrepeatable_in_python
from kibitz.engine.select import natively_if_possible
from kibitz.engine.slips.trials import find_slips
from kibitz.engine.stepper.cpython import PythonStepper
from kibitz.engine.stepper.kept_rules import KeptRules
from kibitz.engine.stepper.native import UNREAD, NativeStepper
from kibitz.engine.stepper.stops import CUT_SHORT, ENDED, Move, Offer, Stop, Trail, chance_offer, choice_offer, detached
from kibitz.players.agent import Agent
from kibitz.released import stored_in
from kibitz.rules.errors import KibitzError, KibitzWarning, UsageError
from kibitz.rules.game import Game
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.loading.open_rules import open_rules
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import listed, nearest
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.error_messages import explain
from kibitz.rules.source.places import place_of

if TYPE_CHECKING:
    from kibitz.engine.observation.features.hosts import FeatureHost, NativeFeatures, SeatFeatures
    from kibitz.engine.observation.features.shapes import Shapes

Value = TypeVar("Value")

# A solver goes through a small game again and again, so the first stops of the tree are kept.
_MOST_KEPT, _DEEPEST_KEPT = 30_000, 40


@stored_in("kibitz.engine.walking.walk")
@dataclass(frozen=True, slots=True)
class Recipe:
    """All that makes a walk, in this process or another."""

    source: GameSource
    settings: Settings
    max_steps: int
    engine: str | None
    explicit_chance: bool
    hide: tuple[str, ...] = ()
    reveal: tuple[str, ...] = ()


class Stepper:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.mark = recipe, os.urandom(16)
        with open_rules(recipe.source) as rules, PLAYING:
            self.name, game = rules.name, rules.build(recipe.settings)
            self.seating = seating_of(game)
            self._setup = Setup(game, (Agent("random", None),), recipe.max_steps)
            refuse_unrepeatable(self._setup)
            for slip in find_slips(self._setup, recipe.settings):
                warnings.warn(slip, KibitzWarning, stacklevel=1)
            self.digest = rules_digest(game)
            self._native = natively_if_possible(
                partial(NativeStepper, self._setup, recipe.explicit_chance), recipe.engine
            )
            if self._native is None:
                refuse_unrepeatable_in_python(self._setup)
            self._twin = PythonStepper(self._setup, recipe.explicit_chance)
            arguments = rules.arguments(recipe.settings)
            usual = (
                {}
                if isinstance(recipe.source, Game)
                else {name: each.default for name, each in rules.parameters.items()}
            )
            self.arguments = usual | arguments
            given = [*arguments.values(), *[game] * isinstance(recipe.source, Game)]
            self._rules = KeptRules(game, rules.admit(game), given)
        self._rules.closed()
        self.engine = "python" if self._native is None else "native"
        self._lock = threading.RLock()
        self._screen: Secrets | None = None
        self._root: Stop | None = None
        self._kept = 0
        self._feature_hosts: dict[bool, FeatureHost] = {}  # by whether native code was asked for
        weakref.finalize(self, self._twin.dismiss).atexit = False

    def first(self, seed: int) -> Stop:
        if self._root is not None:
            return self._root
        stop = self._advance(seed, None, Trail(None, 0, 0))
        if self.recipe.explicit_chance:
            self._root, stop.is_kept = stop, True
        return stop

    def after(self, seed: int, stop: Stop, move: Move) -> Stop:
        if stop.is_kept and (known := stop.memo.get(move)) is not None:
            return known  # type: ignore[no-any-return]
        following = self._advance(seed, stop, stop.trail.then(move))
        if stop.is_kept and self._kept < _MOST_KEPT and stop.trail.length < _DEEPEST_KEPT:
            stop.memo[move], following.is_kept = following, True
            self._kept += 1
        return following

    def look(self, seed: int, stop: Stop, read: Callable[[PythonStepper], Value], *, screened: bool = True) -> Value:
        """Read the twin as it stands at this stop."""
        if screened:
            self.screen()
        with self._twin_at(seed, stop.trail, may_print=False) as twin:
            question, offer = twin.views.question, stop.offer
            if (question.seat if question else None) != offer.seat or (
                question and len(question.options) != len(offer.options)
            ):
                raise KibitzError(
                    f"{self.name} has gone another way when it was played again with the same dice and choices\n"
                    "Keep all that play changes in the game's own fields, and not in a module's variables."
                )
            return read(twin)

    def screen(self) -> Secrets:
        if self._screen is None:
            hide, reveal = self.recipe.hide, self.recipe.reveal
            with self.at_the_start():
                screen = find_secrets(self._setup.game, hide, reveal, warn=False, natively=self._native is not None)
                _check_names([*hide, *reveal], screen, self._setup.game)
                self._twin.views.secrets = self._screen = screen
            warn_of(screen, hide)
        return self._screen

    def tried(self, purpose: Any, find: Callable[[Setup, Secrets], Value]) -> Value:
        """What `find` learns by playing these rules in CPython, or has learnt before in any process."""
        screen = self.screen()
        with self.at_the_start():
            return self.remembered(purpose, lambda: find(self._setup, screen))

    def remembered(self, purpose: Any, find: Callable[[], Value]) -> Value:
        return cached(self.digest, (purpose, self.recipe.hide, self.recipe.reveal, self.engine), find)

    def native_features(self) -> "NativeFeatures | None":
        """A new host, if the rules compile."""
        from kibitz.engine.observation.features.hosts import NativeFeatures

        if self._native is not None:
            screen = self.screen()
            with self.at_the_start(), suppress(OutsideSubset):
                return NativeFeatures(self._setup, screen)
        return None

    def shapes(self) -> "Shapes":
        return self._feature_host(natively=True).names.shapes

    def features(self, seed: int, stop: Stop, seat: int) -> "SeatFeatures":
        path = self.look(seed, stop, lambda twin: [step.index for step in twin.path])
        for natively in (True, False):
            host = self._feature_host(natively=natively)
            with self._lock if host.is_native else self.at_the_start():
                if (found := host.features_after(path, seat)) is not None:
                    return found
        raise KibitzError(f"a position of {self.name} holds too many values to be written as features")

    def _feature_host(self, *, natively: bool) -> "FeatureHost":
        from kibitz.engine.observation.features.hosts import TRIAL_STEPS, PythonFeatures
        from kibitz.engine.observation.features.survey import survey

        if natively not in self._feature_hosts:
            screen = self.screen()
            native, shapes = (self.native_features(), None) if natively else (None, self.shapes())
            with self.at_the_start():
                host = native or PythonFeatures(self._setup, screen)
                purpose = "shapes", min(self.recipe.max_steps, TRIAL_STEPS), host.is_native
                host.name_by(shapes or self.remembered(purpose, partial(survey, host)))
            self._feature_hosts[natively] = host
        return self._feature_hosts[natively]

    @contextmanager
    def at_the_start(self) -> Iterator[None]:
        """The rules are in force, and their game is in its starting position."""
        with self._rules.with_texts():
            self._twin.go_back()
            yield

    def _advance(self, seed: int, before: Stop | None, trail: Trail) -> Stop:
        stop = None
        if self._native is not None and (before is None or before.packed is not None):
            with self._lock:
                stop = self._native.advance(seed, before, trail)
            if stop is not None and stop.offer is not UNREAD:
                return stop
        with self._twin_at(seed, trail, may_print=self._native is None) as twin:
            if stop is not None:
                stop.offer = _offer_of(twin)
                return stop
            scores, winners, terms = twin.ending or (None, 0, 0)
            final = None if scores is None else tuple(float(score) + 0.0 for score in scores)
            return Stop(trail, _offer_of(twin), dict(twin.table.tallies), final, winners, terms)

    @contextmanager
    def _twin_at(self, seed: int, trail: Trail, may_print: bool) -> Iterator[PythonStepper]:
        twin, played_with = self._twin, 0 if self.recipe.explicit_chance else seed
        with self._rules.in_force():
            is_news = may_print and (trail.length == 0 or twin.lag(played_with, trail) == 1)
            with nullcontext() if is_news else redirect_stdout(io.StringIO()):
                twin.go_to(played_with, trail)
            if (error := twin.error) is None:
                yield twin
                return
        raise self._fault(error, seed, trail) from error

    def _fault(self, error: BaseException, seed: int, trail: Trail) -> GameFault:
        when = f"This happened at move {trail.length} of seed {seed}."
        with ExitStack() as reopened:
            # Only open rules can be quoted, and traced back to a RECYCLE file.
            with suppress(KibitzError), warnings.catch_warnings(action="ignore"):
                reopened.enter_context(open_rules(self.recipe.source))
            return GameFault(explain(error, self._twin.minder, place_of(self._setup.game.play), when))


def _offer_of(twin: PythonStepper) -> Offer:
    views = twin.views
    if views.question is not None:
        (seat, ask, about, *_), options = views.question, views.true_options
        labels = views.labels(options, seat)
        return choice_offer(seat, ask, detached(about, views.game), detached(options, views.game), labels)
    if (chance := twin.chance_now) is not None:
        outcomes = detached(chance.outcomes, views.game)
        return chance_offer(chance._replace(outcomes=outcomes), views.labels(chance.outcomes))
    return Offer(CUT_SHORT if twin.ending is None else ENDED)


def _check_names(names: list[str], screen: Secrets, game: Game) -> None:
    known = sorted({*screen.names, *(name for name, _ in named_fields(game))})
    for name in names:
        if name not in known:
            hint = nearest(name, known) or f"They have {listed(known)}."
            raise UsageError(f"the rules have no field, variable or question named {name!r}\n{hint}")
