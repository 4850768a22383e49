"""Packs all that a worker needs to make the client's setup."""

import dataclasses
import hashlib
import os
import pickle
import uuid
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

from kibitz.compiler.errors import Unsupported
from kibitz.compiler.front.syntax import definition
from kibitz.engine.cluster.pickles import Pickler, changes_since_import, goes_by_name
from kibitz.engine.cluster.unpack import Objects, Order, Parcel
from kibitz.engine.cluster.user_files import UserFiles, files_opened
from kibitz.engine.core.interface import Setup
from kibitz.players.catalogue import AgentSource, all_strategies
from kibitz.players.lessons import LEARNERS
from kibitz.rules.decks.files import recorded
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.game_lookup import GameSource, rules_file
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import Settings, read_settings
from kibitz.rules.source.function_text import is_loaded, matches_source, source_text
from kibitz.rules.source.places import Place, is_users_file, short_path
from kibitz.rules.state.reachable import Reachable, find_reachable


class SetupPacker:
    """Make it before the game is built, so that a worker's `__init__` starts from what the client's did."""

    def __init__(self, game: GameSource, settings: Settings, agents: Sequence[AgentSource], undo: ExitStack) -> None:
        """Opens the rules, and notes what they read, until `undo` closes."""
        self._decks, self._opened = undo.enter_context(recorded()), undo.enter_context(files_opened())
        self._held = [agent for agent in agents if callable(agent)]
        self.rules = rules = undo.enter_context(open_rules(game, [getattr(each, "func", each) for each in self._held]))
        self._file = _file_of(rules, game)
        self._files = UserFiles()
        self._texts: dict[str, str] = {}
        objects = Objects(None, read_settings(settings), self._held, {}, [])
        if self._file is None:
            names = {agent.partition(":")[0].strip().replace("-", "_") for agent in agents if isinstance(agent, str)}
            # A learned player may copy any strategy.
            wants_all = not agents or any(name.removeprefix("kibitz.") in LEARNERS for name in names)
            named = {name: each for name, each in all_strategies(rules).items() if name in names or wants_all}
            source = game if isinstance(game, Game) else rules.game_class
            objects = dataclasses.replace(objects, game=source, named_strategies=named)
        self._objects = self._pickled(objects)

    def _pickled(self, objects: Objects) -> bytes:
        found = find_reachable([objects.game, objects.settings, objects.strategies, objects.named_strategies])
        _refuse_stale_code(found)
        pickler = Pickler(found)
        try:
            pickled = pickler.pickled(dataclasses.replace(objects, changes=changes_since_import(found)))
        except Exception as error:
            raise KibitzError(
                f"{self.rules.name} or one of its agents holds what cannot be sent to a cluster: {error}\n"
                "Put the rules and their strategies in a file and pass its path, or play without a cluster."
            ) from None
        for name in sorted(pickler.modules):
            self._files.add_module(name)
        for file in sorted(filter(is_users_file, pickler.code_files)):
            if (text := source_text(file)) is not None:
                self._texts[file] = text
        for function in found.functions:
            # Code that travels whole may import a module of the user's when it runs.
            if function.__code__.co_filename in self._texts:
                with suppress(Unsupported):
                    self._files.add_imports(definition(function).node)
        return pickled

    def parcel(self) -> Parcel:
        """Once the game and its agents are built."""
        if self._file is not None:
            self._files.add_loaded()
            self._files.add_file(self._file)
        for path in sorted(self._opened):
            self._files.add_file(path)
        self._files.refuse_edits()
        decks = {key: deck.data for key, deck in self._decks.items()}
        parts = dict(sorted(self._files.files.items())), self._files.modules, decks, self._texts, os.getcwd()
        return Parcel(hashlib.sha256(pickle.dumps(parts)).hexdigest(), *parts)

    def order(self, agents: Sequence[AgentSource], setup: Setup, engine: str | None) -> Order:
        """`agents` are those from which the setup's were built."""
        named = tuple(agent if isinstance(agent, str) else self._held.index(agent) for agent in agents)
        others = [field.name for field in dataclasses.fields(setup) if field.name not in ("game", "agents")]
        fields: dict[str, Any] = {name: getattr(setup, name) for name in others}
        classes = [name for name, value in self.rules.namespace.items() if value is self.rules.game_class]
        return Order(uuid.uuid4().hex, self._file, "".join(classes[:1]), self._objects, named, fields, engine)


def _file_of(rules: Rules, game: GameSource) -> str | None:
    """The file that was run to open the rules, unless Python had imported them in its ordinary way."""
    if not isinstance(game, (str, os.PathLike)) or not is_loaded(rules.namespace.get("__file__", "")):
        return None
    text = os.fspath(game)
    return str(rules_file(text.rpartition(":")[0] if ":" in rules.name and not os.path.exists(text) else text))


def _refuse_stale_code(found: Reachable) -> None:
    """A worker imports a module's file as it is now."""
    for function in found.functions:
        code = function.__code__
        is_imported = goes_by_name(function) and os.path.isfile(code.co_filename)
        if is_imported and not matches_source(function):
            raise KibitzError(
                f"{Place(code.co_filename, code.co_firstlineno)}: {code.co_name} has changed since it was imported\n"
                f"Workers would play the new text. Import {short_path(code.co_filename)} again, or pass its path."
            )
