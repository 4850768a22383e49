"""A game that is played one step at a time."""

import operator
import os
import weakref
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from kibitz.analysis.plan import MOST_GAMES, Number, read_count, read_seed
from kibitz.engine.core.interface import DEFAULT_MAX_STEPS
from kibitz.engine.observation.views.view import View
from kibitz.engine.select import check_engine_name
from kibitz.engine.stepper.stepper import Recipe, Stepper
from kibitz.engine.stepper.stops import CHOICE, CUT_SHORT, ENDED, Move, Reseed, Step, Stop
from kibitz.released import stored_in
from kibitz.rules.errors import UsageError
from kibitz.rules.game import ALL_LOSE
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import brief, counted, listed
from kibitz.rules.seen import is_plain, label
from kibitz.rules.value_text import written

if TYPE_CHECKING:
    from kibitz.engine.observation.features.hosts import SeatFeatures

_MOST_SPELT_OUT = 1 << 20

# By their marks, so that unpickling many positions opens their rules once.
_steppers: "weakref.WeakValueDictionary[bytes, Stepper]" = weakref.WeakValueDictionary()


def start(
    game: GameSource,
    seed: Number = None,
    *,
    set: Settings = None,
    max_steps: Number = None,
    engine: str | None = None,
    explicit_chance: bool = False,
    hide: Iterable[str] = (),
    reveal: Iterable[str] = (),
) -> "Position":
    """Set the table, and play on to the first choice. The dice are those of game 0 of `simulate` with this seed.

    With `explicit_chance` the game also stops at each roll, pick and draw, whose outcome the caller gives.
    `hide` and `reveal` name fields, variables and questions that views must keep secret, or may show.
    """
    check_engine_name(engine)
    number = read_seed(seed)
    limit = DEFAULT_MAX_STEPS if max_steps is None else read_count("max-steps", max_steps, 1, MOST_GAMES)
    if isinstance(game, (str, os.PathLike)) and os.path.isfile(game):
        game = os.path.abspath(game)
    walk = Stepper(
        Recipe(game, set, limit, engine, bool(explicit_chance), _names("hide", hide), _names("reveal", reveal))
    )
    _steppers[walk.mark] = walk
    return Position(walk, number, walk.first(number))


class Position:
    """A game at a choice, at its end, or with explicit chance at a roll, pick or draw. It knows every secret.

    Give an agent only its seat's `view`.
    """

    __slots__ = ("seed", "stop", "walk")

    def __init__(self, walk: Stepper, seed: int, stop: Stop) -> None:
        self.walk, self.seed, self.stop = walk, seed, stop

    # The question.

    @property
    def seat(self) -> int | None:
        """Who is to choose. None at chance, and once the game is over."""
        return self.stop.offer.seat

    @property
    def ask(self) -> str | None:
        return self.stop.offer.ask

    @property
    def about(self) -> Any:
        return self.stop.offer.about

    @property
    def options(self) -> Sequence[Any]:
        """A list in the rules' own order, or a range if it is huge. At chance, the distinct outcomes."""
        options = self.stop.offer.options
        return list(options) if len(options) <= _MOST_SPELT_OUT else options

    @property
    def labels(self) -> list[str]:
        """The text of each option, which is the same in every position and every process."""
        offer = self.stop.offer
        return list(offer.labels if offer.labels is not None else map(str, self._spelt_out()))

    @property
    def chance(self) -> str | None:
        """At chance, "roll", "pick" or "draw". Otherwise None."""
        kind = self.stop.offer.kind
        return None if kind in (CHOICE, ENDED, CUT_SHORT) else kind

    @property
    def probabilities(self) -> list[float] | None:
        """At chance, one for each option. Otherwise None."""
        offer = self.stop.offer
        if self.chance is None:
            return None
        return list(offer.probabilities or [1 / len(offer.options)] * len(self._spelt_out()))

    # Moving.

    def apply(self, option: Any) -> None:
        """Take one of the options, given by value, by label or as it prints, and play on to the next stop."""
        self.apply_index(self._index_of(option))

    def apply_index(self, index: int) -> None:
        """Take `options[index]`. If the rules then fail, the position stays as it was."""
        offer = self.stop.offer
        self._check_not_over()
        if not hasattr(index, "__index__") or not 0 <= (place := operator.index(index)) < len(offer.options):
            raise UsageError(f"the index must be from 0 to {len(offer.options) - 1}, not {brief(index)}")
        self.stop = self.walk.after(self.seed, self.stop, place if offer.moves is None else offer.moves[place])

    def copy(self, seed: Number = None) -> "Position":
        """A copy meets the same dice and draws, unless it is given a seed for those still to come."""
        twin = Position(self.walk, self.seed, self.stop)
        if seed is not None and not self.over:
            twin.stop = self.walk.after(self.seed, self.stop, Reseed(read_seed(seed)))
        return twin

    def new_game(self, seed: Number = None) -> "Position":
        """Like `start` with the same arguments and another seed, and much quicker."""
        number = read_seed(seed)
        return Position(self.walk, number, self.walk.first(number))

    # What a seat knows.

    def view(self, seat: int | None = None) -> View:
        """What a seat can see now. The default is the seat to move."""
        number = self._seat(seat)
        return self.walk.look(self.seed, self.stop, lambda twin: twin.views.view(number))

    def history(self, seat: int | None = None) -> list[str]:
        """All that a seat has seen happen so far, one event to a line."""
        number = self._seat(seat)
        return self.walk.look(self.seed, self.stop, lambda twin: list(twin.views.log(number)))

    def features(self, seat: int | None = None) -> "SeatFeatures":
        """What a seat knows as named numbers, for a learner: of its `view`, and of each of its `options`."""
        return self.walk.features(self.seed, self.stop, self._seat(seat))

    # The end.

    @property
    def over(self) -> bool:
        """Whether the game has ended, or has been cut short."""
        return self.stop.offer.kind in (ENDED, CUT_SHORT)

    @property
    def cut_short(self) -> bool:
        """Whether it passed `max_steps`. Then it has no scores."""
        return self.stop.offer.kind == CUT_SHORT

    @property
    def scores(self) -> list[float] | None:
        return None if self.stop.scores is None else list(self.stop.scores)

    @property
    def winners(self) -> list[int] | None:
        """The seats that share the win: all or none if the rules return a bool."""
        if self.stop.scores is None:
            return None
        mask = 0 if self.stop.winners == ALL_LOSE else self.stop.winners
        return [seat for seat in range(self.players) if mask >> seat & 1]

    @property
    def tallies(self) -> dict[str, float]:
        return dict(self.stop.tallies)

    # What it takes to come here again.

    @property
    def players(self) -> int:
        return self.walk.seating.players

    @property
    def engine(self) -> str:
        """The one that plays on from here."""
        return self.walk.engine if self.stop.packed is not None or self.over else "python"

    @property
    def source(self) -> GameSource:
        return self.walk.recipe.source

    @property
    def settings(self) -> Settings:
        return self.walk.recipe.settings

    @property
    def max_steps(self) -> int:
        return self.walk.recipe.max_steps

    @property
    def path(self) -> tuple[Step, ...]:
        """Every roll, pick, draw and choice since the start."""
        return self.walk.look(self.seed, self.stop, lambda twin: tuple(twin.path), screened=False)

    @property
    def packed(self) -> bytes | None:
        """The native state. None once the game is over, and on the Python engine."""
        return self.stop.packed

    def __copy__(self) -> "Position":
        return self.copy()

    def __deepcopy__(self, memo: Any) -> "Position":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.walk.mark, self.walk.recipe, self.seed, self.stop.trail.since(0)[1])

    def __repr__(self) -> str:
        if self.over:
            state = "cut short" if self.cut_short else f"over, with scores {self.scores}"
        else:
            who = f"a {self.chance} has" if self.chance else f"seat {self.seat} has"
            state = f"{who} {counted(len(self.stop.offer.options), 'option')}"
        return f"<{self.walk.name} after {counted(self.stop.trail.length, 'move')}: {state}>"

    def _spelt_out(self) -> Sequence[Any]:
        options = self.stop.offer.options
        if len(options) > _MOST_SPELT_OUT:
            raise UsageError(f"there are {counted(len(options), 'option')} here, which is too many to list")
        return options

    def _check_not_over(self) -> None:
        if self.over:
            raise UsageError("the game is over\nFor another, call new_game().")

    def _seat(self, seat: Any) -> int:
        number: Any = self.seat if seat is None else seat
        if number is None and self.players == 1:
            return 0
        if not hasattr(number, "__index__") or not 0 <= operator.index(number) < self.players:
            given = "and no seat is to move" if seat is None else f"not {brief(seat)}"
            raise UsageError(f"give a seat from 0 to {self.players - 1}, {given}")
        return operator.index(number)

    def _index_of(self, option: Any) -> int:
        self._check_not_over()
        offer = self.stop.offer
        if offer.labels is None:
            with suppress(ValueError, TypeError):
                number = int(option) if isinstance(option, (str, float)) else operator.index(option)
                if number == option or str(number) == option:
                    return offer.options.index(number)
            raise UsageError(f"{brief(option)} is not one of the options, which are {offer.options}")
        for index, offered in enumerate(offer.options):
            if offered is option:
                return index
        equal = [index for index, offered in enumerate(offer.options) if _are_equal(offered, option)]
        if equal:
            return next((index for index in equal if type(offer.options[index]) is type(option)), equal[0])
        # A file's classes are made anew each time that it is opened, so values from another start are not equal.
        name = option if isinstance(option, str) else label(option) if is_plain(option) else None
        if name in offer.labels:
            return offer.labels.index(name)
        named = {offer.labels[index]: index for index in self._called(option)} if isinstance(option, str) else {}
        if len(named) > 1:
            raise UsageError(f"{brief(option)} could be {listed(named, 'or')}\nGive one of those labels.")
        if named:
            return offer.labels.index(next(iter(named)))
        raise UsageError(f"{brief(option)} is not one of the options, which are {listed(offer.labels)}")

    def _called(self, name: str) -> list[int]:
        """The options that print so, or else those that have this name."""
        options = list(enumerate(self.stop.offer.options))
        printed = [index for index, each in options if is_plain(each) and written(each) == name]
        return printed or [index for index, each in options if _are_equal(getattr(each, "name", None), name)]


def _are_equal(offered: Any, option: Any) -> bool:
    try:
        return bool(offered == option)
    except Exception:
        return False


def _names(argument: str, given: Any) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise UsageError(f"{argument} takes the names of fields, variables and questions, not {brief(given)}")
    return tuple(sorted(name.removeprefix("self.") for name in names))


@stored_in("kibitz.analysis.starting")
def _replayed(mark: bytes, recipe: Recipe, seed: int, moves: list[Move]) -> Position:
    if (walk := _steppers.get(mark)) is None:
        walk = _steppers[mark] = Stepper(recipe)
    stop = walk.first(seed)
    for move in moves:
        stop = walk.after(seed, stop, move)
    return Position(walk, seed, stop)
