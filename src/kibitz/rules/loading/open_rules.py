"""Opens a game's rules for play, and closes them again."""

import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.fixed_chance import fixed_chance
from kibitz.rules.loading.game_lookup import Found, GameSource, find_game
from kibitz.rules.loading.imported_rules import adopt
from kibitz.rules.loading.lints import absent_viewer, warn_of
from kibitz.rules.loading.outside_chance import refuse_randomness, shared_generators_unused
from kibitz.rules.parameters import Parameter, Settings, bind, is_card_field, parameters_of, read_settings
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.error_messages import guarded
from kibitz.rules.source.places import located, place_of
from kibitz.rules.state.reachable import Reachable, find_reachable

# Open rules have changed `sys.modules`, and perhaps the user's own functions, so threads take turns.
_OPEN = threading.RLock()


class Rules:
    """A game's class and module, with the fixed meanings in force."""

    def __init__(self, found: Found, position: Game | None, undo: ExitStack) -> None:
        self.name = found.name
        self.game_class = found.game_class
        self.namespace = found.namespace
        self.opening: tuple[int, ...] = ()  # the steps that lead to a position in mid-game
        self._position = position
        self._undo = undo
        self._card_edits = undo.enter_context(ExitStack())  # those of the latest game that was built

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {} if self.game_class.__init__ is Game.__init__ else parameters_of(self.game_class)

    def admit(self, *parts: Any) -> Reachable:
        """Make all that these parts can reach fit for play, or say why it is not."""
        found = find_reachable(parts)
        refuse_randomness(found, lambda: place_of(self.game_class))
        adopt(found, self._undo)
        return found

    def arguments(self, settings: Settings) -> dict[str, Any]:
        given = read_settings(settings)
        if self._position is None:
            cls = self.game_class
            given = {name: value for name, value in given.items() if not _is_of_a_card(name)}
            return bind(self.parameters, given, cls.__name__, cls if cls.__init__ is Game.__init__ else cls.__init__)
        if given:
            raise KibitzError("parameters cannot be set on a game that is already built\nPass its class instead.")
        return {}

    def build(self, settings: Settings = None, *, warns: bool = True) -> Game:
        """The game, ready to play: newly made with these parameters, or the instance that was given."""
        cls, arguments = self.game_class, self.arguments(settings)
        _check_play(cls)
        game = self._position
        if game is None:
            self._card_edits.close()
            before = self.admit(cls, arguments)
            if cls.__init__ is Game.__init__:
                arguments = {"players": cls.players}
            make = partial(guarded, lambda: cls(**arguments), lambda: place_of(cls))
            with shared_generators_unused(make):
                edits = card_edits(settings)
                game = self._with_edits(make, edits, before, warns) if edits else make()
        found = self.admit(game)
        guarded(lambda: seating_of(game), lambda: place_of(cls))
        if warns:
            for doubt in (absent_viewer(game, found), *fixed_chance(found)):
                warn_of(doubt)
        return game

    def _with_edits(self, make: Callable[[], Game], edits: dict[str, Any], before: Reachable, warns: bool) -> Game:
        from kibitz.rules.card_edits.blind_spots import blind_spots
        from kibitz.rules.card_edits.editor import CardEditor

        editor = CardEditor(edits, self._card_edits)
        editor.edit_older_cards(before)
        with editor.editing_new_cards(before):
            game = make()
        editor.finish(found := find_reachable([game]))
        for doubt in blind_spots(editor, found, type(game).play) if warns else ():
            warn_of(doubt)
        return game


def card_edits(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in read_settings(settings).items() if _is_of_a_card(name)}


def _is_of_a_card(name: object) -> bool:
    """A key of a dict can name cards that a line of settings cannot, such as `Gem (rare).cost`."""
    return isinstance(name, str) and bool(card := name.rpartition(".")[0]) and is_card_field(f"card{name[len(card) :]}")


@contextmanager
def open_rules(source: GameSource, strategies: Iterable[object] = ()) -> Iterator[Rules]:
    """Build and play within the `with`. After it, the user's modules and objects are as they were.

    `strategies` are any that the caller holds as objects, and not by name.
    """
    with _OPEN, ExitStack() as undo:
        yield Rules(find_game(source, strategies, undo), source if isinstance(source, Game) else None, undo)


def _check_play(cls: type[Game]) -> None:
    if cls.play is Game.play:
        hint = "Add `def play(self):`, which plays one game and returns the scores."
        raise KibitzError(located(place_of(cls), f"{cls.__name__} has no play() method", hint))
    if inspect.iscoroutinefunction(cls.play):
        raise KibitzError(located(place_of(cls.play), "play() cannot be async"))
